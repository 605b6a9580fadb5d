"""What the inverses and quotients of a derivation ask for. The core proves an equation only where these exist.

Invariant: each divisor is among the assumptions, or is proved positive from them, or is listed as a condition itself.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from betahat.model import (
    Assumption,
    Determinant,
    Diagonal,
    Expr,
    Greater,
    Named,
    Nonsingular,
    Over,
    PositiveDefinite,
    Power,
    Quantile,
    Times,
    Transposed,
    Variable,
    Zeros,
    free,
    is_scalar,
    is_zero,
    shape,
    subexpressions,
    written,
)
from betahat.model.assumptions import FULL_RANK
from betahat.model.views import View
from betahat.proof import decide
from betahat.rewrite import Distribution, Known


def _factors(divisor: Expr) -> Iterator[Expr]:
    """The simplest parts that are all invertible just when the divisor is."""
    inner = divisor.meaning if isinstance(divisor, (Named, View)) else divisor
    if isinstance(inner, (Over, Power, Transposed, Diagonal)):
        yield from _factors(inner.args[0])
    elif isinstance(inner, Times) and all(rows == cols for rows, cols in map(shape, inner.args)):
        for factor in inner.args:
            yield from _factors(factor)
    elif isinstance(inner, Quantile) and inner.distribution.name in ("chi2", "F"):  # Always positive.
        return
    elif free(divisor) and not getattr(divisor, "is_positive", False):
        yield divisor


def _divisors(exprs: Iterable[Expr]) -> Iterator[Expr]:
    for part in subexpressions(*exprs):
        if isinstance(part, Over):
            yield from _factors(part.args[1])
        elif isinstance(part, Power) and part.args[1].is_Rational and part.args[1] < 0:
            yield from _factors(part.args[0])


def _grants_inverse(fact: Assumption) -> bool:
    is_positive = isinstance(fact, Greater) and fact.strict and is_zero(fact.rhs)
    return is_positive or isinstance(fact, (PositiveDefinite, Nonsingular))


@lru_cache(maxsize=256)
def _positive(divisor: Expr, assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...] | None:
    verdict = decide(divisor, Zeros(*shape(divisor)), assumptions, ">")
    return verdict.used if verdict else None


def _needs(divisor: Expr, known: Known, granted: Sequence[Assumption]) -> Sequence[Assumption]:
    if stated := [fact for fact in granted if fact.operands[0] == divisor]:
        return stated[:1]
    if not is_scalar(divisor) and not any(isinstance(name, Variable) for name in free(divisor)):
        return _needs(Determinant(divisor), known, granted)
    # A search that fails is slow, and it would fail on the responses, on a bare matrix and on a product of matrices.
    of_responses = known.model is not None and known.model.y in free(divisor)
    if not of_responses and (is_scalar(divisor) or not isinstance(divisor, (Times, Variable))):
        used = _positive(divisor, known.assumptions)
        return [Nonsingular(divisor)] if used is None else used
    alike = (fact for fact in granted if not is_scalar(divisor) and shape(fact.operands[0]) == shape(divisor))
    own = next((fact for fact in alike if known.holds(divisor, fact.operands[0])), Nonsingular(divisor))
    # AX has an inverse only if X has full column rank.
    ranks = (fact for fact in granted if fact.name == FULL_RANK and isinstance(divisor, Times))
    return [*(fact for fact in ranks if fact.operands[0].args[-1] == divisor.args[-1]), own]


def existence(formulas: Iterable[tuple[Known, Any]], listed: Sequence[Assumption]) -> list[Assumption]:
    """The assumptions under which the formulas have values. One that is `listed` is not put again in other words."""
    groups: dict[tuple[Assumption, ...], tuple[Known, list[Expr]]] = {}
    for known, formula in formulas:
        if not isinstance(formula, Distribution):
            groups.setdefault(known.assumptions, (known, []))[1].append(written(formula))
    found: list[Assumption] = []
    for known, exprs in sorted(groups.values(), key=lambda group: len(group[0].assumptions)):
        for divisor in sorted(dict.fromkeys(_divisors(exprs)), key=lambda part: len(str(part))):
            found += _needs(divisor, known, [*filter(_grants_inverse, (*known.assumptions, *listed, *found))])
    return found
