"""How fair the marks of a class are: `python tests/support/fairness.py FOLDER`.

The folder holds sheet.toml, submissions/ and marks.csv, which has a fair mark for each student and problem. A mark
that ends in * is for a proof that works backwards, and is left out of the count.
"""

import csv
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from betahat.classroom.assignments.assignment import load_assignment
from betahat.classroom.marking import mark


def answers(folder):
    """Each student, the mark that is given, and the fair one."""
    assignment = load_assignment(folder / "sheet.toml")
    with open(folder / "marks.csv", newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            (path,) = (path for path in (folder / "submissions").iterdir() if path.stem == row["student"])
            for problem, given in zip(assignment.problems, mark(assignment, path).problems, strict=True):
                if not problem.by_hand and not row[problem.id].endswith("*"):
                    yield row["student"], given, Fraction(row[problem.id])


@dataclass(frozen=True)
class Fairness:
    """The share marked without review, the share of those within an eighth, and the most that one is too high."""

    marked: float
    close: float
    excess: float


def fairness(rows):
    errors = [(given.score - fair) / given.points for _, given, fair in rows if given.score is not None]
    close = sum(abs(error) <= Fraction(1, 8) for error in errors)
    return Fairness(len(errors) / len(rows), close / len(errors), float(max(errors)))


if __name__ == "__main__":
    rows = list(answers(Path(sys.argv[1])))
    for student, given, fair in rows:
        if given.score is None or abs(given.score - fair) > given.points / 8:
            print(f"{student} {given.problem}: {given.result}, fair {float(fair):g}.", *given.explanation)
    found = fairness(rows)
    print(f"{len(rows)} answers: {found.marked:.0%} marked, {found.close:.0%} of those within an eighth,", end=" ")
    print(f"the worst {found.excess:.0%} too high")
