"""What an answer of any kind earns for one thing that the problem asks."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

COMPLETE, SLIPPED, LEAPT, UNFINISHED, NO_WORK = "complete", "slip", "leap", "unfinished", "no work"
WRONG_ANSWER, BACKWARDS = "wrong answer", "backwards"
REACHED = (COMPLETE, SLIPPED)
ALL, HALF, NOTHING = Fraction(1), Fraction(1, 2), Fraction(0)
SLIP_OR_METHOD = "we cannot tell a slip from a wrong method"


@dataclass(frozen=True)
class Credit:
    """`share` is what it earns, slips included, and `note` explains that to the student. `doubt` is why a person must
    look, `mistakes` names the slips that were charged, and `restated` is whether it only states the claim."""

    outcome: str
    share: Fraction
    note: str
    doubt: str = ""
    mistakes: tuple[str, ...] = ()
    restated: bool = False
