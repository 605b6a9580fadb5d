"""The marks of a class, and the files that are written from them."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

from betahat.classroom.assignment import Assignment
from betahat.classroom.marks import Mark, Marks, counted, shown
from betahat.files import write_file

GRADEBOOK, REVIEW, SUMMARY, RECORD, FEEDBACK = "gradebook.csv", "review.csv", "summary.html", "marks.json", "feedback"
_FORMULA = r"\s*[=+\-@＝＋－＠]"


def _cell(text: str) -> str:
    """A spreadsheet takes a cell that opens with an apostrophe as text."""
    return re.sub(rf"(^|[;\t\r\n])(?={_FORMULA})", r"\1'", text)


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


@dataclass(frozen=True)
class Gradebook:
    """`students` are in order of name. `ignored` are the entries of the folder that are nobody's work."""

    assignment: Assignment
    students: tuple[Marks, ...]
    ignored: tuple[str, ...] = ()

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

        def row(student: str, mark: Mark) -> list[str]:
            ours, by_hand = mark.overruled or mark, mark.score if mark.overruled else None
            numbers = map(shown, (ours.suggested, ours.points))
            return [student, mark.problem, *numbers, "; ".join(ours.doubts), shown(by_hand), mark.comment]

        rows = (row(own.student, mark) for own in self for mark in own.problems if mark.doubts or mark.overruled)
        return _table([["student", "problem", "suggested", "out of", "why", "mark", "comment"], *rows])

    def to_json(self) -> dict[str, Any]:
        students = [marks.to_json() for marks in self.students]
        return {"format": 1, "assignment": self.assignment.title, "students": students, "ignored": list(self.ignored)}


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def recorded(output: Path, key: str) -> dict[str, str]:
    """The digests that the last run noted: of the files `written`, or of what each student `submitted`."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads((output / RECORD).read_bytes())[key])
    return {}


def publish(book: Gradebook, submitted: Mapping[str, str], draft: Path, output: Path) -> None:
    """Move a finished draft into place. A file that someone has edited is kept beside the new one."""
    write_file(draft / GRADEBOOK, book.gradebook_csv())
    write_file(draft / REVIEW, book.review_csv())
    written = {path.relative_to(draft).as_posix(): _digest(path) for path in sorted(draft.rglob("*")) if path.is_file()}
    write_file(draft / RECORD, json.dumps({**book.to_json(), "written": written, "submitted": submitted}, indent=1))
    earlier = recorded(output, "written")
    (output / FEEDBACK).mkdir(exist_ok=True)
    for name in (*written, RECORD):
        if (
            (target := output / name).is_file()
            and name != RECORD
            and _digest(target) not in (earlier.get(name), written[name])
        ):
            spares = (target.with_stem(f"{target.stem}-edited-{number}") for number in count(1))
            write_file(next(spare for spare in spares if not spare.exists()), target.read_bytes())
        os.replace(draft / name, target)
    for page in (output / FEEDBACK).glob("*.html"):  # Ours, for a student who is no longer there.
        if (name := f"{FEEDBACK}/{page.name}") not in written and earlier.get(name) == _digest(page):
            page.unlink()
