"""The marks of a class, and the files that are written from them."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from betahat.classroom.assignments.assignment import Assignment
from betahat.classroom.folders import digest_of, replace_files
from betahat.classroom.marks import BY_HAND, Mark, Marks, counted, shown
from betahat.classroom.records.uploads import Upload
from betahat.classroom.submissions.identities import name_key
from betahat.files import write_file

GRADEBOOK, REVIEW, SUMMARY, RECORD, FEEDBACK = "gradebook.csv", "review.csv", "summary.html", "marks.json", "feedback"
ASIDE, UPLOAD = "set-aside.csv", "upload.csv"
_FORMULA = r"\s*[=+\-@＝＋－＠]"


def _cell(text: str) -> str:
    """A spreadsheet takes a cell that opens with an apostrophe as text. A lone dash is Moodle's word for "never"."""
    return text if text == "-" else re.sub(rf"(^|[;\t\r\n])(?={_FORMULA})", r"\1'", text)


def from_cell(cell: str) -> str:
    """Without the apostrophes that kept it from being a formula."""
    return re.sub(rf"(^|[;\t\r\n])'(?={_FORMULA})", r"\1", cell).strip()


def _table(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(cell) for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()  # Without the mark, Excel garbles accented names.


def page_names(students: Iterable[str]) -> dict[str, str]:
    """A file name for each that is safe on any system, and distinct even where case is ignored."""
    names, taken = {}, set()
    for student in students:
        stem = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", student)).strip("-")[:50] or "student"
        candidates = (f"{stem}{f'-{number}' * (number > 1)}.html" for number in count(1))
        names[student] = next(name for name in candidates if name.casefold() not in taken)
        taken.add(names[student].casefold())
    return names


class Stamp(NamedTuple):
    """The start of three digests: of a row's student and problem id, of what the problem asks, and of the files."""

    row: str
    problem: str
    files: str

    @staticmethod
    def of(student: str, id: str, problem: str, files: str) -> Stamp:
        row = hashlib.sha256(f"{name_key(student)} {id}".encode()).hexdigest()
        return Stamp(row[:6], problem[:8], files[:10])

    @staticmethod
    def read(text: str) -> Stamp | None:
        found = re.fullmatch(r"s(\w{6})-(\w{8})-(\w{10})", text)
        return Stamp(*found.groups()) if found else None

    def is_for(self, student: str, id: str) -> bool:
        return self == Stamp.of(student, id, self.problem, self.files)

    def has_problem(self, digest: str) -> bool:
        return digest.startswith(self.problem)

    def has_files(self, digest: str) -> bool:
        return digest.startswith(self.files)

    def __str__(self) -> str:
        return "s" + "-".join(self)  # No spreadsheet takes it for a number or a date.


class Aside(NamedTuple):
    """A person's mark that does not count now."""

    student: str
    problem: str
    why: str
    mark: str
    comment: str
    stamp: str


@dataclass(frozen=True)
class Gradebook:
    """`students` are in order of name. `ignored` are the entries of the folder that are nobody's work.

    `submitted` has the digest of each student's files, and `upload` says how a platform takes the totals.
    """

    assignment: Assignment
    students: tuple[Marks, ...]
    ignored: tuple[str, ...] = ()
    aside: tuple[Aside, ...] = ()
    submitted: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    upload: Upload | None = field(default=None, repr=False, compare=False)

    def __getitem__(self, student: str) -> Marks:
        return {marks.student: marks for marks in self.students}[student]

    def __iter__(self) -> Iterator[Marks]:
        return iter(self.students)

    def __len__(self) -> int:
        return len(self.students)

    @property
    def review(self) -> list[tuple[str, Mark]]:
        return [(marks.student, mark) for marks in self.students for mark in marks.review]

    @property
    def mistakes(self) -> Counter[tuple[str, str]]:
        """How many students made each mistake, by problem and name."""
        marks = (mark for student in self.students for mark in student.problems)
        return Counter((mark.problem, name) for mark in marks for name in dict.fromkeys(mark.mistakes))

    def __str__(self) -> str:
        waiting = sum(bool(marks.review) for marks in self.students)
        rest = f"{waiting} with {counted(len(self.review), 'answer')} for review" if waiting else "none for review"
        return f"{counted(len(self), 'submission')}: {len(self) - waiting} fully marked, {rest}"

    def gradebook_csv(self) -> str:
        def row(marks: Marks) -> list[str]:
            numbers: list[Fraction | None] = [
                *(mark.score for mark in marks.problems),
                marks.total,
                marks.points,
                marks.suggested,
            ]
            return [marks.student, *map(shown, numbers), " ".join(mark.problem for mark in marks.review)]

        names = [problem.name for problem in self.assignment.problems]
        return _table(
            [["student", *names, "total", "out of", "suggested total", "to review"], *map(row, self.students)]
        )

    def review_csv(self) -> str:
        """It keeps the marks that a person has entered, as the next run reads them from here."""
        asked = {problem.id: problem.digest for problem in self.assignment.problems}

        def row(student: str, mark: Mark) -> list[str]:
            ours, by_hand = mark.overruled or mark, mark.score if mark.overruled else None
            numbers = map(shown, (None if ours.outcome == BY_HAND else ours.suggested, ours.points))
            stamp = Stamp.of(student, mark.problem, asked[mark.problem], self.submitted.get(student, ""))
            return [
                student,
                mark.problem,
                *numbers,
                "; ".join(ours.doubts),
                shown(by_hand),
                mark.comment,
                str(stamp) if stamp.files else "",
            ]

        rows = (row(own.student, mark) for own in self for mark in own.problems if mark.doubts or mark.overruled)
        return _table([["student", "problem", "suggested", "out of", "why", "mark", "comment", "stamp"], *rows])

    def to_json(self) -> dict[str, Any]:
        students = [marks.to_json() for marks in self.students]
        return {"format": 1, "assignment": self.assignment.title, "students": students, "ignored": list(self.ignored)}


def recorded(output: Path) -> dict[str, Any]:
    """The last run's marks.json."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((output / RECORD).read_bytes()))
    return {}


def publish(book: Gradebook, draft: Path, output: Path, whole: bool) -> None:
    """Put a finished draft in place. A file that someone has edited is kept beside the new one.

    A draft that is not `whole` holds only the feedback that has changed.
    """
    write_file(draft / GRADEBOOK, book.gradebook_csv())
    write_file(draft / REVIEW, book.review_csv())
    if book.aside:
        write_file(draft / ASIDE, _table([Aside._fields, *book.aside]))
    if book.upload:
        write_file(draft / UPLOAD, _table(book.upload.table(book)))
    paths = sorted((path for path in draft.rglob("*") if path.is_file()), key=lambda path: (path.name != ASIDE, path))
    written = {path.relative_to(draft).as_posix(): digest_of(path) for path in paths}
    problems = {problem.id: problem.digest for problem in book.assignment.problems}
    earlier = found if isinstance(found := recorded(output).get("written"), dict) else {}
    staying = {name: digest for name, digest in earlier.items() if not whole and name.startswith(FEEDBACK)}
    record = {**book.to_json(), "written": staying | written, "submitted": book.submitted, "problems": problems}
    write_file(draft / RECORD, json.dumps(record, indent=1))
    changes: dict[str, Path | None] = {}
    for name in (*written, *[ASIDE] * (not book.aside), *[UPLOAD] * (not book.upload and UPLOAD in earlier)):
        now = digest_of(target) if (target := output / name).is_file() else None
        if now not in (None, earlier.get(name), written.get(name)):
            spares = (target.with_stem(f"{target.stem}-edited-{number}") for number in count(1))
            changes[next(spare for spare in spares if not spare.exists()).relative_to(output).as_posix()] = target
        if now != written.get(name):
            changes[name] = draft / name if name in written else None
    for page in (output / FEEDBACK).glob("*") if whole else ():  # Ours, for a student who is no longer there.
        if (name := f"{FEEDBACK}/{page.name}") not in written and name in earlier and earlier[name] == digest_of(page):
            changes = {name: None, **changes}  # First, as a new page may differ from it only in case.
    replace_files(output, {**changes, RECORD: draft / RECORD})
