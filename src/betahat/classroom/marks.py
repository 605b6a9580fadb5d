"""What marking answers. These are plain values, so that they pass between processes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from math import floor
from typing import Any

from betahat.classroom.submissions.identities import Identity

MISSING, FAILED, BY_HAND = "missing", "not marked", "by hand"


def hundredths(value: Fraction) -> Fraction:
    """Halves go to the student."""
    return Fraction(floor(value * 100 + Fraction(1, 2)), 100)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def shown(value: Fraction | None) -> str:
    return "" if value is None else f"{float(value):.2f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Decision:
    """A person's mark. It is `outdated` once the student has handed in something else."""

    score: Fraction
    comment: str = ""
    outdated: bool = False


@dataclass(frozen=True)
class Mark:
    """One problem. With any `doubts` it has no score, and `suggested` is only what the checked work has earned.

    `met` are the places of the milestones that it shows. It is `restated` if the answer only states the one claim.
    Where a person has marked it, `overruled` is what it would have been.
    """

    problem: str
    points: Fraction
    suggested: Fraction
    outcome: str
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    mistakes: tuple[str, ...] = ()
    comment: str = ""
    overruled: Mark | None = None
    met: tuple[int, ...] = ()
    restated: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "suggested", min(hundredths(self.suggested), self.points))

    @property
    def score(self) -> Fraction | None:
        return None if self.doubts else self.suggested

    @property
    def result(self) -> str:
        if self.doubts and self.outcome == BY_HAND:
            return f"for review (out of {shown(self.points)})"
        if self.doubts:
            return f"for review ({shown(self.suggested)} of {shown(self.points)} suggested)"
        return f"{shown(self.suggested)} of {shown(self.points)}"

    @property
    def tone(self) -> str:
        """The status of a step whose colour it takes."""
        if self.doubts:
            return "undecided"
        return "proved" if self.suggested == self.points else "tested" if self.suggested else "wrong"

    @property
    def explanation(self) -> list[str]:
        return [*self.notes, *filter(None, [self.comment]), *(f"For review: {doubt}." for doubt in self.doubts)]

    def doubted(self, *doubts: str) -> Mark:
        return replace(self, doubts=(*self.doubts, *doubts))

    def decided(self, decision: Decision | None) -> Mark:
        if decision is None:
            return self
        if decision.outdated:
            comment = f" ({decision.comment})" if decision.comment else ""
            return self.doubted(f"the files have changed since a person gave this {shown(decision.score)}{comment}")
        notes = ("A person read this answer and marked it.",)
        return replace(self, suggested=decision.score, notes=notes, doubts=(), comment=decision.comment, overruled=self)

    def to_json(self) -> dict[str, Any]:
        return {
            "problem": self.problem,
            "points": float(self.points),
            "score": None if self.doubts else float(self.suggested),
            "suggested": None if self.doubts and self.outcome == BY_HAND else float(self.suggested),
            "outcome": self.outcome,
            "notes": list(self.notes),
            "review": list(self.doubts),
            "mistakes": list(self.mistakes),
            "by_hand": self.overruled is not None,
            "comment": self.comment,
        }


@dataclass(frozen=True)
class Marks:
    """One submission. It has no total while any problem is for review."""

    student: str
    problems: tuple[Mark, ...]
    files: tuple[str, ...] = ()
    identities: tuple[Identity, ...] = ()

    @property
    def points(self) -> Fraction:
        return sum((mark.points for mark in self.problems), Fraction(0))

    @property
    def suggested(self) -> Fraction:
        return sum((mark.suggested for mark in self.problems), Fraction(0))

    @property
    def review(self) -> tuple[Mark, ...]:
        return tuple(mark for mark in self.problems if mark.doubts)

    @property
    def total(self) -> Fraction | None:
        return None if self.review else self.suggested

    @property
    def result(self) -> str:
        waiting = f" suggested, with {counted(len(self.review), 'problem')} for review" if self.review else ""
        return f"{shown(self.suggested)} of {shown(self.points)}{waiting}"

    def decided(self, decisions: Mapping[str, Decision]) -> Marks:
        return replace(self, problems=tuple(mark.decided(decisions.get(mark.problem)) for mark in self.problems))

    def __str__(self) -> str:
        lines = []
        for mark in self.problems:
            lines += [f"Problem {mark.problem}: {mark.result}", *(f"  {line}" for line in mark.explanation)]
        return "\n".join([*lines, f"Total: {self.result}"])

    def to_json(self) -> dict[str, Any]:
        return {
            "student": self.student,
            "identities": list(map(asdict, self.identities)),
            "files": list(self.files),
            "total": None if self.review else float(self.suggested),
            "suggested": float(self.suggested),
            "points": float(self.points),
            "problems": [mark.to_json() for mark in self.problems],
        }
