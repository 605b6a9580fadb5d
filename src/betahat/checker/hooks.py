"""What the judge hands to the naming of mistakes and to arithmetic, and what it takes back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy as sp

from betahat.checker.report import Step
from betahat.model import Assumption, Expr, LinearModel, Named
from betahat.proof.verdict import Verdict

Builder = Callable[[Any], Expr | None]


@dataclass(frozen=True)
class Slip:
    """A wrong step. A side with a shape error is None in `step`, but its syntax is always there.

    `meaning` builds any syntax tree with the symbols of this step, or returns None if that cannot be done.
    `holds` says whether two sides are equal in the way that this step had to be: always, or on the solutions of the
    equation being solved. `before` is the previous equation, as (lhs, rhs), where there is one.
    """

    step: Step
    left: Any
    right: Any
    meaning: Builder
    holds: Callable[[Expr, Expr], bool]
    before: tuple[Expr, Expr] | None = None


@dataclass(frozen=True)
class Mistake:
    """`lhs` and `rhs` are the repaired step. `span` is the reader's span of the offending part, where it is known.

    It is found from `edit`: that part of the expression, what should stand there, and its side.
    """

    name: str
    message: str
    lhs: Expr | None = None
    rhs: Expr | None = None
    span: Any = None
    edit: tuple[Any, Expr, int] | None = None


@dataclass(frozen=True)
class Figures:
    """A step that may be arithmetic. `relation` is = ≈ < <= > or >=, and `identity` its verdict as plain algebra.

    `subject` is the first member of the chain; the step `opens` the chain when that is its own left side. `stated`
    means that the text presents it as data or as an assumption ("given", "suppose"), rather than as a result.
    """

    lhs: Expr
    rhs: Expr
    relation: str
    subject: Expr
    opens: bool
    stated: bool
    model: LinearModel
    assumptions: tuple[Assumption, ...]
    identity: Callable[[], Verdict]


def decimal(digits: str) -> Expr:
    """A decimal as it was typed, such as "1.690": it means its exact value and remembers its places."""
    value = Fraction(digits)
    return Named(sp.Rational(value.numerator, value.denominator), digits)


def is_decimal(expr: Expr) -> bool:
    return isinstance(expr, Named) and expr.definition.is_Rational and expr.name[0] in "0123456789."
