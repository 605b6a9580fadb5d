"""Quantiles and their levels. A symbol in a level, unless it is a count, is between 0 and 1."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp

from betahat import model as m
from betahat.errors import BetahatError
from betahat.model import Assumption, Distribution, Expr
from betahat.proof.facts import found_in
from betahat.proof.verdict import Undecided


def is_symmetric(law: Distribution) -> bool:
    return law.name == "t" or (law.name == "N" and law.parameters[0] == 0)


def level_of(quantile: Expr) -> Expr:
    level = m.to_sympy(quantile.level, unfold=True)
    if level.is_number and not 0 < level < 1:
        raise BetahatError(f"the level of a quantile must be between 0 and 1, not {m.text(quantile.level)}")
    return level


def _rates(level: Expr) -> list[Expr]:
    return sorted((name for name in level.free_symbols if not name.is_integer), key=str)


def sign(value: Expr) -> int:
    """Of a formula in levels: 1 if it is never negative, −1 if it always is, and otherwise 0."""
    counts = {
        name: 1 + sp.Dummy(nonnegative=True) for name in value.free_symbols if name.is_integer and name.is_positive
    }
    value = sp.factor(value.xreplace(counts | {rate: 1 / (1 + sp.Dummy(positive=True)) for rate in _rates(value)}))
    return 1 if value.is_nonnegative else -1 if value.is_negative else 0


def ranges(level: Expr) -> list[Assumption]:
    """What makes it a level."""
    unsettled = [gap for gap in (level, 1 - level) if sign(gap) < 1]
    found = [bound for rate in _rates(level) for bound in (m.Greater(rate, 0), m.Greater(1, rate))]
    return [*found, *(m.Greater(gap, 0) for gap in unsettled)]


def standard(quantile: Expr) -> Expr:
    """In variables that stand for quantiles, so that those of a symmetric law, and of t² and F, are related."""
    law, level = quantile.distribution, sp.expand(level_of(quantile))
    if law.name == "F" and law.parameters[0] == 1:
        return m.Power(standard(m.StudentT(law.parameters[1]).quantile((1 + level) / 2)), 2)
    if law == m.ChiSquare(1):
        return m.Power(standard(m.Normal(0, 1).quantile((1 + level) / 2)), 2)
    if is_symmetric(law) and (level - sp.S.Half).could_extract_minus_sign():
        return m.Negated(standard(law.quantile(1 - level)))
    return m.Variable(m.text(law.quantile(level)), 1)


def defined(
    exprs: Sequence[Expr], assumptions: Sequence[Assumption]
) -> tuple[list[Expr], list[Assumption], list[Assumption]]:
    """With each letter that is assumed to equal a quantile replaced by it; the other assumptions; and those."""
    definitions = [fact for fact in assumptions if found_in(m.Quantile, fact)]
    others = [fact for fact in assumptions if fact not in definitions]
    for fact in definitions:
        letter, rest = fact.operands[0], [other for other in assumptions if other is not fact]
        if not isinstance(fact, m.Equal) or m.free(letter) != {letter} or any(letter in other.names for other in rest):
            raise Undecided(f"we cannot use the assumption {fact}")
        exprs = [m.replace(expr, {letter: fact.rhs}) for expr in exprs]
    return list(exprs), others, definitions
