"""The marking rule: its settings, and its text as students read it. `answers/` applies it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from betahat.fields import Fields

REVIEW = "review"
BARE = Fraction(5, 8)  # Markers give a right number with no working from a half to three quarters.
NUMBERS = (
    "The numbers that a problem asks for share its points. Each must be right to the digits shown, and without "
    f"working or code it earns {BARE} of its share. A wrong one earns half of its share if only its arithmetic "
    "slipped, and a quarter for other working. A later one that follows correctly from it loses nothing. With any "
    "wrong answer, the problem earns at most half."
)


@dataclass(frozen=True)
class Rule:
    """Shares of the points, and how many kinds of fact make a leap. With no share, a backward proof goes to review."""

    slip: Fraction = Fraction(1, 4)
    unfinished: Fraction = Fraction(1, 2)
    leap: int = 3
    backwards: Fraction | None = None

    def sentences(self) -> list[str]:
        backwards = "is read by a person" if self.backwards is None else f"earns {float(self.backwards):.0%}"
        return [
            "Full marks need correct steps that lead from the question to the answer without a leap.",
            "The kinds of fact are: cancelling an inverse, the rules for means and variances, the assumptions on the "
            "errors, the intercept, and differentiation. Definitions, listed facts, earlier problems and what you "
            "have shown are free to use. So are H' = H, HH = H, HX = X, and the mean and variance of β̂, unless they "
            "give the claim away.",
            f"A step is a leap if it uses {self.leap} or more kinds. So is the step that reaches the answer, if it "
            "does all that the problem asks.",
            "Restating the claim, assuming it, defining it, or adding true but unrelated lines earns nothing.",
            f"Each slip costs {float(self.slip):.0%}, and lines that follow correctly from it cost nothing more. "
            "A wrong final answer halves the mark.",
            f"Work that stops short earns up to {float(self.unfinished):.0%}, for the kinds of fact that it has used. "
            "Where a problem has milestones, it earns those that it has shown.",
            f"A proof that works backwards from the claim {backwards}.",
            "A person reads every answer that has a leap, or that turns on something we could not read or decide.",
        ]

    def for_problem(self, table: Fields) -> Rule:
        if (leap := table.get("leap", int, self.leap)) < 2:
            raise table.error("leap", "leap must be 2 or more")
        return replace(self, leap=leap)


def rule_of(marking: Fields) -> Rule:
    marking.only("slip", "unfinished", "leap", "backwards")
    backwards = marking.values.get("backwards", REVIEW)
    if backwards != REVIEW and (type(backwards) not in (int, float) or not 0 <= backwards <= 1):
        raise marking.error("backwards", f'backwards must be "{REVIEW}", or a share from 0 to 1')
    return Rule(
        marking.number("slip", 1, Rule.slip),
        marking.number("unfinished", 1, Rule.unfinished),
        backwards=None if backwards == REVIEW else Fraction(str(backwards)),
    ).for_problem(marking)
