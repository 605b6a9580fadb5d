"""What the proof core answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from betahat.model import Assumption, Expr, text
from betahat.proof.theorems import Theorem

PROVED, TESTED, WRONG, UNDECIDED = "proved", "tested", "wrong", "undecided"
MOST_SHOWN = 150
LONGEST_SHOWN = 10**100


class Undecided(Exception):
    """An engine met something outside its theory, or a limit. The message says which."""


@dataclass(frozen=True)
class Counterexample:
    """Values that satisfy every assumption, and the two sides there. A side with a log or a root is a `Float`."""

    values: Mapping[Expr, Expr]
    lhs: Expr
    rhs: Expr

    def __str__(self) -> str:
        values = ", ".join(f"{text(key)} = {_shown(value)}" for key, value in self.values.items())
        sides = f"the left side is {_shown(self.lhs)} and the right side is {_shown(self.rhs)}"
        return f"with {values}, {sides}" if values else sides


def _shown(value: Expr) -> str:
    if value.is_Matrix and len(value) > MOST_SHOWN:
        return f"a {value.rows}×{value.cols} matrix"
    if value.is_Matrix:
        return "[" + "; ".join(", ".join(map(_shown, row)) for row in value.tolist()) + "]"
    if value.is_Rational and max(abs(value.p), value.q) > LONGEST_SHOWN:
        return f"about {value.evalf(12)}"
    return f"{value:.6g}" if value.is_Float else str(value)


@dataclass(frozen=True)
class Verdict:
    """`used` are the assumptions that a proof needed, and `conditions` the divisors and inverses that must exist.

    `reason` says why a statement is wrong without a counterexample (its shapes, a singular inverse), or not proved.
    """

    status: str
    used: tuple[Assumption, ...] = ()
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    reason: str = ""

    @property
    def facts(self) -> tuple[str, ...]:
        return (*dict.fromkeys(map(str, self.used)), *self.conditions)

    @property
    def theorems(self) -> tuple[str, ...]:
        """Those among the facts that were taken as axioms."""
        return tuple(str(fact) for fact in self.used if isinstance(fact, Theorem))

    @property
    def message(self) -> str:
        if self.status == PROVED:
            return "given that " + "; ".join(self.facts) if self.facts else "from the algebra alone"
        return "; ".join(str(part) for part in (self.reason, self.counterexample) if part)

    def __bool__(self) -> bool:
        return self.status == PROVED

    def __repr__(self) -> str:
        return f"{self.status}: {self.message}"


def all_of(verdicts: Iterable[Verdict], *used: Assumption, conditions: Iterable[str] = ()) -> Verdict:
    """The verdict on what holds exactly when all of these do, given the further facts: the worst of them."""
    verdicts = list(verdicts)
    for status in (WRONG, UNDECIDED, TESTED):
        for verdict in verdicts:
            if verdict.status == status:
                return verdict
    facts = (*(fact for verdict in verdicts for fact in verdict.used), *used)
    needed = (*(condition for verdict in verdicts for condition in verdict.conditions), *conditions)
    return Verdict(PROVED, tuple(dict.fromkeys(facts)), tuple(dict.fromkeys(needed)))
