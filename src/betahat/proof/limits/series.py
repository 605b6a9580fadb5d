"""The first two terms of a statistic as n grows, and their arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.model.algebra import HALF, Unary, zero_like
from betahat.model.base import ONE, Shape

LINEAR = (m.Negated, m.Transposed, m.Trace, m.Entry, m.Row, m.Column, m.Diagonal, m.Vec, m.SumOver, m.Table)


class Noise(Unary):
    """The normal limit of √n times the error in the mean of a function of one row; or an assumed normal limit."""

    def _conform(self) -> Shape:
        return m.shape(self.arg)


@dataclass(frozen=True)
class Series:
    """n^power · (lead + error/√n + o_p(1/√n)); with no `error`, n^power · (lead + o_p(1)). The lead may be zero."""

    power: sp.Rational
    lead: Expr
    error: Expr | None

    @property
    def shifted(self) -> Series:
        """The same value, given that the lead is zero."""
        if self.error is None:
            return Series(self.power, zero_like(self.lead), None)
        return Series(self.power - HALF, self.error, None)

    def at(self, power: Expr) -> Series:
        """The same value against a power that is no smaller."""
        gap, nothing = power - self.power, zero_like(self.lead)
        return Series(power, nothing, None if gap < HALF else self.lead if gap == HALF else nothing) if gap else self


def exact(value: Expr, power: Expr = sp.S.Zero) -> Series:
    return Series(power, value, zero_like(value))


def added(*terms: Expr) -> Expr:
    kept = [term for term in terms if not m.is_zero(term)]
    return m.plus(*kept) if kept else max(terms, key=lambda term: not m.is_scalar(term))


def multiplied(left: Expr, right: Expr) -> Expr:
    if left is ONE or right is ONE:
        return right if left is ONE else left
    if m.is_zero(left) or m.is_zero(right):
        return zero_like(m.Times(left, right))
    if -ONE in (left, right):
        return negated(right if left == -ONE else left)
    divides = isinstance(right, m.Power) and right.exponent == -1 and m.is_scalar(right)
    return m.Over(left, right.base) if divides else m.Times(left, right)


def negated(value: Expr) -> Expr:
    return value.arg if isinstance(value, m.Negated) else m.Negated(value)


def transposed(value: Expr) -> Expr:
    return value if m.is_scalar(value) else value.arg if isinstance(value, m.Transposed) else m.Transposed(value)


def rebuilt(node: Expr, *operands: Expr) -> Expr:
    """With other operands, and without the terms that are plainly zero."""
    if isinstance(node, m.Plus):
        return added(*operands)
    result = node.with_operands(*operands)
    factors = operands if isinstance(node, m.Times) else operands[:1] if isinstance(node, (m.Over, *LINEAR)) else ()
    return zero_like(result) if any(map(m.is_zero, factors)) else result


def put(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Parts replaced as they stand, whatever binds their indices."""
    done = dict(values)

    def visit(node: Expr) -> Expr:
        if node not in done:
            old = node.operands if isinstance(node, m.Node) else ()
            new = tuple(map(visit, old))
            done[node] = node if new == old else rebuilt(node, *new)
        return done[node]

    return visit(expr)


def linear(operation: Callable[..., Expr], parts: Sequence[Series]) -> Series:
    """Of an operation that is linear in all its operands together, such as a sum or a matrix of blocks."""
    power = max(part.power for part in parts)
    parts = [part.at(power) for part in parts]
    errors = [part.error for part in parts]
    known = all(error is not None for error in errors)
    return Series(power, operation(*(part.lead for part in parts)), operation(*errors) if known else None)


def product(left: Series, right: Series, times: Callable[[Expr, Expr], Expr] = multiplied) -> Series:
    error = None
    if left.error is not None and right.error is not None:
        error = added(times(left.error, right.lead), times(left.lead, right.error))
    return Series(left.power + right.power, times(left.lead, right.lead), error)


def inverse(series: Series) -> Series:
    """The lead must have an inverse."""
    lead, error = ONE if series.lead is ONE else m.Power(series.lead, -1), series.error
    if error is not None and not m.is_zero(error):
        error = m.Negated(multiplied(multiplied(lead, error), lead))
    return Series(-series.power, lead, error)


def smooth(series: Series, power: Expr, value: Expr, slope: Expr) -> Series:
    """A function of a scalar, from its value and its derivative at the lead."""
    return Series(power, value, None if series.error is None else multiplied(series.error, slope))
