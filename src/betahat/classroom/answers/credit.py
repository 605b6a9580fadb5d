"""What an answer of any kind earns for one thing that the problem asks."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

COMPLETE, SLIPPED, LEAPT, UNFINISHED, NO_WORK = "complete", "slip", "leap", "unfinished", "no work"
WRONG_ANSWER, BACKWARDS = "wrong answer", "backwards"
ALL, HALF, NOTHING = Fraction(1), Fraction(1, 2), Fraction(0)


@dataclass(frozen=True)
class Credit:
    """`share` is what it earns, slips included, and `note` explains that to the student. `doubt` is why a person must
    look, and `mistakes` names the slips that were charged."""

    outcome: str
    share: Fraction
    note: str
    doubt: str = ""
    mistakes: tuple[str, ...] = ()
