"""One line of a derivation. Its status is the proof core's answer and nothing else."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from betahat.errors import BetahatError
from betahat.model import Assumption, Expectation, Expr, Variance, free
from betahat.model import assumptions as facts
from betahat.proof import Verdict, decide
from betahat.proof.theorems import Theorem
from betahat.proof.verdict import UNDECIDED
from betahat.rewrite.needs import needs
from betahat.rewrite.words import Spelling, Words, as_written, plain

RELATIONS = ("=", "<", "<=", ">", ">=")
LIMITS = ("->p", "->d")
SOLVING = "solving"  # The name of a standing equation among the assumptions.
WIDEST_COLUMN = 50  # In plain text, reasons line up after formulas that are no wider.

_SHORT_NAMES = {
    facts.FULL_RANK: "full rank",
    facts.INTERCEPT: "intercept",
    facts.MEAN_ZERO_ERRORS: "mean-zero errors",
    facts.ERROR_COVARIANCE: "error covariance",
    facts.NORMAL_ERRORS: "normal errors",
    facts.FIXED_X: "fixed regressors",
    facts.RANDOM_X: "random regressors",
}


@lru_cache(maxsize=1 << 12)
def _verdict(lhs: Expr, relation: str, rhs: Any, assumptions: tuple[Assumption, ...]) -> Verdict:
    if relation in (*RELATIONS, *LIMITS, "~", "independent"):
        return decide(lhs, rhs, assumptions, relation)
    raise BetahatError(f"{plain((lhs, relation, rhs))} is not a statement that can be proved; mark it as Cited")


@dataclass(frozen=True)
class Step:
    """`lhs relation rhs`, under `assumptions`. The relations "~" and "->d" have a `Distribution` on the right."""

    lhs: Expr
    relation: str
    rhs: Any
    reason: Words
    assumptions: tuple[Assumption, ...] = field(repr=False)
    routine: bool = False
    basis: tuple[tuple[Expr, str, Expr], ...] | None = field(default=None, repr=False)  # All that the move relies on.

    @property
    def statement(self) -> tuple[Expr, str, Any]:
        return self.lhs, self.relation, self.rhs

    @property
    def verdict(self) -> Verdict:
        return _verdict(*self.statement, self.assumptions)

    @property
    def status(self) -> str:
        return self.verdict.status

    @property
    def used(self) -> tuple[Assumption, ...]:
        """The assumptions that the proof of this step needed, without the theorems."""
        return tuple(fact for fact in self.verdict.used if not isinstance(fact, Theorem))

    @property
    def facts(self) -> tuple[str, ...]:
        return self.verdict.facts

    def require_proof(self) -> None:
        """Raises `BetahatError` unless the step is proved, and so is every statement that its reason makes."""
        for statement in (self.statement, *self.reason.statements):
            if not (verdict := _verdict(*statement, self.assumptions)):
                hint = "; mark it as Cited" if statement[1] not in RELATIONS and verdict.status == UNDECIDED else ""
                raise BetahatError(f"cannot print {plain(statement)}, which is not proved ({verdict!r}){hint}")

    def remark(self, named: Iterable[Assumption], show: Spelling = as_written) -> str:
        """For plain text: the reason with these assumptions, or with what is wrong."""
        reason = plain(self.reason, show)
        if not self.verdict:
            return f"{reason} [NOT PROVED; {self.verdict!r}]"
        names = ", ".join(plain(short_name(fact), show) for fact in named)
        return f"{reason} [{names}]" if names else reason

    def __str__(self) -> str:
        return f"{plain(self.statement)}    {self.remark(to_name([self])[0])}"


def _needed(step: Step) -> tuple[Assumption, ...]:
    """Of the statement, however it was found. An equation being solved is no assumption; n > p goes without saying."""
    used = tuple(fact for fact in step.used if fact.name not in (SOLVING, facts.SAMPLE_SIZE))
    return needs(*step.statement, used, step.assumptions) if used and step.relation in RELATIONS else used


def _for_the_move(step: Step) -> list[Assumption]:
    """Routine algebra needs nothing, and a substitution only what its equations need."""
    if step.basis is None:
        return [] if step.routine else [*_needed(step)]
    equations = (Step(*statement, Words(), step.assumptions) for statement in step.basis)
    found = dict.fromkeys(fact for equation in equations for fact in _needed(equation) if _bears_on(fact, equation))
    return [fact for fact in step.used if fact in found]


def _bears_on(fact: Assumption, equation: Step) -> bool:
    return bool(fact.name) or free(fact.operands[0]) <= free(equation.lhs) | free(equation.rhs)


def to_name(steps: Iterable[Step]) -> list[tuple[Assumption, ...]]:
    """For each step of a chain, the assumptions to print beside it. Each is named once, where it is first needed."""
    found: list[tuple[Assumption, ...]] = []
    named: set[Assumption] = set()
    for step in steps:
        own = [] if named.issuperset(step.used) else [fact for fact in _for_the_move(step) if fact not in named]
        named.update(own)
        stated = [(lhs, rhs) for lhs, _, rhs in step.reason.statements]
        stated += [(lhs.arg, rhs) for lhs, rhs in stated if isinstance(lhs, (Expectation, Variance))]
        shown = (fact for fact in own if fact.name or fact.operands not in stated)
        # A random sample is one assumption to the reader, and one for each variable to the core.
        found.append(tuple({(fact.name, fact.words) if fact.name else fact: fact for fact in shown}.values()))
    return found


def short_name(fact: Assumption) -> str | Assumption:
    """A word or two for an assumption of the model; any other stands for itself."""
    return _SHORT_NAMES.get(fact.name, fact)


def table(rows: Sequence[str], steps: Sequence[Step], show: Spelling) -> str:
    """For plain text: each row beside the remark on its step."""
    width = max((_width(row) for row in rows if _width(row) <= WIDEST_COLUMN), default=0)
    return "\n".join(
        f"{row}{' ' * (width - _width(row))}    {step.remark(named, show)}"
        for row, step, named in zip(rows, steps, to_name(steps), strict=True)
    )


def _width(row: str) -> int:
    """On a terminal, where an accent takes no room."""
    return sum(not unicodedata.combining(character) for character in row)
