"""Solving an equation for something that occurs in it linearly, times a scalar that cannot be zero."""

from __future__ import annotations

from functools import lru_cache

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.facts import is_evidently_positive
from betahat.proof.normal.attempts import Search, reduced, vanishes
from betahat.proof.verdict import Undecided


def cannot_be_zero(slope: Expr, assumptions: tuple[Assumption, ...]) -> bool:
    top = slope.numerator if isinstance(slope, m.Over) else slope
    if is_evidently_positive(top) or is_evidently_positive(m.Negated(top)):
        return True
    return bool(assumptions) and Search([top], assumptions).within(lambda f: f.nonzero(f.number_of(top, {})), 1, {})


@lru_cache(maxsize=1024)
def solution(gap: Expr, variable: Expr, target: Expr, assumptions: tuple[Assumption, ...] = ()) -> Expr | None:
    """The value of `target`, which is the variable or an entry of it, that makes the gap zero."""
    if m.shape(gap) != m.shape(target):
        return None
    try:
        rest, shifted = (m.replace(gap, {variable: fill(*m.shape(variable))}) for fill in (m.Zeros, m.Ones))
        slope = reduced(m.Entry(m.minus(shifted, rest), 1, 1), assumptions)
        if cannot_be_zero(slope, assumptions) and vanishes(
            m.minus(gap, m.Plus(m.Times(slope, target), rest)), assumptions
        ):
            return reduced(m.Over(m.Negated(rest), slope), assumptions)
    except Undecided:
        pass
    return None
