"""The marks that a person has entered in review.csv. Each counts only for its own problem and files.

Every row that we write has a stamp that names both, so an old copy of the file cannot revive a mark. A row without one
is about what the last run marked. A mark that does not apply waits in set-aside.csv, and returns if it applies again.
"""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from betahat.classroom.assignments.assignment import Assignment, Problem
from betahat.classroom.marks import Decision, shown
from betahat.classroom.records.gradebook import ASIDE, REVIEW, Aside, Stamp, from_cell, recorded
from betahat.classroom.records.spreadsheets import read_spreadsheet
from betahat.classroom.submissions.files import Submission
from betahat.classroom.submissions.identities import name_key
from betahat.errors import BetahatError

_HEADINGS = {"student", "problem", "mark"}
_NUMBER = re.compile(r"\d{1,5}(?:[.,]\d{1,2})?|[.,]\d{1,2}")
_WORD = re.compile(r"[^\W_]+")
_NEW_FILES = "the student's files have changed"


def score_of(text: str, problem: Problem) -> Fraction:
    if not _NUMBER.fullmatch(text) or (score := Fraction(text.replace(",", "."))) > problem.points:
        due = f"a number from 0 to {shown(problem.points)}, with at most two decimals"
        raise BetahatError(f"the mark must be {due}, not {text!r}")
    return score


class _Row(NamedTuple):
    where: str
    student: str
    problem: str
    mark: str
    comment: str
    stamp: Stamp | None

    def error(self, cause: str) -> BetahatError:
        return BetahatError(f"{self.where}: {cause}")


def _cells(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Where each row stands, and its cells by their headings. A list that is pasted below may bring its own."""
    rows, delimiter = read_spreadsheet(path, [_HEADINGS])
    header: list[str] = []
    for row in rows:
        where = f"{path}, line {row.line}"
        if _HEADINGS.issubset(row.names):
            if row.names.count("mark") > 1:
                raise BetahatError(f"{where}: two columns are named mark")
            header = row.names
        elif not header:
            raise BetahatError(f"{where}: the first row must name the columns student, problem and mark")
        elif any(row.cells[len(header) :]):
            advice = f"put a cell that holds {delimiter!r} in quotes"
            raise BetahatError(f"{where}: there are more cells than columns; {advice}")
        else:
            yield where, dict(zip(header, map(from_cell, row.cells), strict=False))


def _rows(path: Path) -> Iterator[_Row]:
    """Those that have a mark. The stamp of a row that was copied for another student or problem says nothing."""
    for where, cells in _cells(path) if path.is_file() else ():
        student, problem, mark, comment, text = (
            cells.get(name, "") for name in ("student", "problem", "mark", "comment", "stamp")
        )
        row, stamp = _Row(where, student, problem, mark, comment, None), Stamp.read(text)
        if mark and text and not stamp:
            raise row.error(f"{text!r} is no stamp; empty that cell, and put a comment that holds a comma in quotes")
        if mark:
            yield row._replace(stamp=stamp) if stamp and stamp.is_for(student, problem) else row


def _outline(title: Any, points: Any) -> str:
    """All that a marks.json without `problems` tells of one."""
    return hashlib.sha256(repr((title, float(points))).encode()).hexdigest()


def _last_run(output: Path, submissions: Sequence[Submission]) -> tuple[dict[str, str], dict[str, str]]:
    """The digests of the problems and of the students' files."""
    record = recorded(output)
    try:
        problems = record.get("problems") or {
            own["problem"]: _outline(record["assignment"], own["points"]) for own in record["students"][0]["problems"]
        }
        # A record without `problems` also leaves typed answers out of its digests.
        fuller = {replace(own, typed=()).digest(): own.digest() for own in submissions if own.typed and own.files}
        fuller = {} if "problems" in record else fuller
        return dict(problems), {name_key(name): fuller.get(own, own) for name, own in record["submitted"].items()}
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}, {}


class Review:
    """`decisions` are by student and problem, and `aside` are the marks that do not count."""

    def __init__(
        self, output: Path, assignment: Assignment, submissions: Sequence[Submission], digests: Mapping[str, str]
    ) -> None:
        self.title, self.problems = assignment.title, {own.id: own for own in assignment.problems}
        self.students, self.digests = {name_key(own.student): own for own in submissions}, digests
        self.last_problems, self.last_files = _last_run(output, submissions)
        self.decisions: dict[str, dict[str, Decision]] = defaultdict(dict)
        self.aside: list[Aside] = []
        for row in _rows(output / REVIEW):
            self._take(row, row.stamp or self._implied(row), entered=True)
        newly, self.aside = self.aside, []
        for row in reversed(list(_rows(output / ASIDE))):
            self._take(row, row.stamp, entered=False)
        self.aside = list(dict.fromkeys([*reversed(self.aside), *newly]))

    def _implied(self, row: _Row) -> Stamp:
        student, problem = self.students.get(name_key(row.student)), self.problems.get(row.problem)
        files = self.last_files.get(name_key(row.student), student and self.digests[student.student])
        asked = self.last_problems.get(row.problem, problem and problem.digest)
        if not files or not asked:
            what = f"problem {row.problem!r}" if files else f"student {row.student!r}"
            raise row.error(f"there is no {what}; mend or delete the row")
        return Stamp.of(row.student, row.problem, asked, files)

    def _student(self, name: str, stamp: Stamp) -> str | None:
        """One who is now called otherwise is known by the same work, in files whose names hold the old name."""
        if own := self.students.get(name_key(name)):
            return own.student
        same = [
            own.student
            for own in self.students.values()
            if stamp.has_files(self.digests[own.student])
            and set(_WORD.findall(name)) <= set(_WORD.findall(" ".join(own.sources)))
        ]
        return same[0] if len(same) == 1 else None

    def _lapse(self, student: str | None, id: str, stamp: Stamp | None) -> str:
        """Why a mark does not count, if it does not."""
        if not stamp:
            return "another mark took its place"
        if not (problem := self.problems.get(id)):
            return "there is no such problem now"
        if not any(map(stamp.has_problem, (problem.digest, _outline(self.title, problem.points)))):
            return "the problem has changed"
        if student is None:
            return "there is no such student now"
        return "" if stamp.has_files(self.digests[student]) else _NEW_FILES

    def _take(self, row: _Row, stamp: Stamp | None, entered: bool) -> None:
        student = stamp and self._student(row.student, stamp)
        why = self._lapse(student, row.problem, stamp)
        if student and why in ("", _NEW_FILES):
            try:
                score, own = score_of(row.mark, self.problems[row.problem]), self.decisions[student]
            except BetahatError as error:
                raise row.error(str(error)) from None
            if row.problem not in own or own[row.problem].outdated and not why:
                own[row.problem] = Decision(score, row.comment, outdated=bool(why))
            elif not why and entered:
                raise row.error(f"{student} already has a mark for problem {row.problem}")
            elif not why:
                stamp, why = None, self._lapse(student, row.problem, None)
        if why:
            self.aside.append(Aside(row.student, row.problem, why, row.mark, row.comment, str(stamp or "")))
