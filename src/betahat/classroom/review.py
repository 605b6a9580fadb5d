"""The marks that a person has entered in review.csv. Each stands until the student's files change."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from unicodedata import normalize

from betahat.classroom.assignment import Assignment
from betahat.classroom.gradebook import REVIEW, from_cell, recorded
from betahat.classroom.marks import Decision, shown
from betahat.errors import BetahatError
from betahat.files import read_text

LARGEST_FILE = 50_000_000
_NUMBER = re.compile(r"\d{1,5}(?:[.,]\d{1,2})?|[.,]\d{1,2}")


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """A spreadsheet may have saved it with semicolons or tabs."""
    text = read_text(path, LARGEST_FILE).removeprefix("\ufeff")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        header = [name.strip().lower() for name in next(reader, [])]
        if header and not {"student", "problem"} <= set(header):
            raise csv.Error("the first row must name the columns student, problem and mark")
        for row in reader:
            if any(map(str.strip, row[len(header) :])):
                raise csv.Error(f"there are more cells than columns; put a cell that holds {delimiter!r} in quotes")
            yield reader.line_num, dict(zip(header, map(from_cell, row), strict=False))
    except csv.Error as error:
        raise BetahatError(f"{path}, line {reader.line_num}: {error}") from None


def decisions(output: Path, assignment: Assignment, digests: Mapping[str, str]) -> dict[str, dict[str, Decision]]:
    """By student and problem. `digests` are those of the files that each student has now."""
    found: dict[str, dict[str, Decision]] = {student: {} for student in digests}
    if not (path := output / REVIEW).is_file():
        return found
    points, earlier = {problem.id: problem.points for problem in assignment.problems}, recorded(output, "submitted")
    students = {normalize("NFC", student.strip()): student for student in digests}
    for line, row in _rows(path):
        if not (mark := row.get("mark")):
            continue
        student, problem = students.get(normalize("NFC", row.get("student", ""))), row.get("problem", "")
        if student is None or problem not in points:
            what = "student" if student is None else "problem"
            raise BetahatError(f"{path}, line {line}: there is no {what} {row.get(what, '')!r}; mend or delete the row")
        if not _NUMBER.fullmatch(mark) or (score := Fraction(mark.replace(",", "."))) > points[problem]:
            due = f"a number from 0 to {shown(points[problem])}, with at most two decimals"
            raise BetahatError(f"{path}, line {line}: the mark must be {due}, not {mark!r}")
        if problem in found[student]:
            raise BetahatError(f"{path}, line {line}: {student} already has a mark for problem {problem}")
        outdated = earlier.get(student, digests[student]) != digests[student]
        found[student][problem] = Decision(score, row.get("comment", ""), outdated)
    return found
