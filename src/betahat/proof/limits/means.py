"""The sum of a function of one row and of statistics: its series, and the moments that must be finite."""

from __future__ import annotations

from collections.abc import Mapping

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.model.algebra import Unary, zero_like
from betahat.model.base import ONE, Shape
from betahat.model.operators import Moment
from betahat.proof.limits.rows import is_long, opened
from betahat.proof.limits.sample import Sample, observed
from betahat.proof.limits.series import LINEAR, Noise, Series, added, multiplied, put, transposed
from betahat.proof.verdict import Undecided

ROW = sp.Symbol("#row", integer=True)  # The index of the sum that is being expanded.


class Held(Unary):
    """A random term that is the same for every row."""

    def _conform(self) -> Shape:
        return m.shape(self.arg)


def on_own_row(body: Expr, index: Expr) -> Expr:
    """The index of a moment only names a typical row, so it stays."""
    return m.replace(body, {index: ROW, **{node: node for node in m.nodes_of(Moment, body) if not node.given}})


def on_row(expr: Expr) -> Expr:
    """With an index that a reader can see."""
    return m.replace(expr, {ROW: m.fresh_index(*observed(expr))})


def is_square(body: Expr) -> bool:
    """Such as xᵢ² or xᵢxᵢ', whose mean it is seldom worth trying to prove zero."""
    if isinstance(body, m.Times):
        return body.args == (body.args[0], transposed(body.args[0]))
    return isinstance(body, m.Power) and body.exponent == 2


def _taken_out(error: Expr, held: Expr, others: Mapping[Expr, Expr]) -> Expr:
    """The mean of what is linear in a held term: each entry of that term times the mean of its coefficient."""
    rows, cols = m.shape(held)
    j = m.fresh_index(error, *sp.symbols("i j", integer=True))
    l = m.fresh_index(error, j, *sp.symbols("i j", integer=True))
    units = [ONE if side is ONE else m.Unit(index, side) for index, side in ((j, rows), (l, cols))]
    coefficient = put(error, {**others, held: multiplied(units[0], transposed(units[1]))})
    entry = held.arg if m.is_scalar(held) else m.Entry(held.arg, 1 if rows is ONE else j, 1 if cols is ONE else l)
    result = m.Times(entry, m.Expectation(on_row(coefficient)))
    for index, side in ((j, rows), (l, cols)):
        result = result if side is ONE else m.SumOver(result, index, 1, side)
    return result


def total(body: Series, errors: bool) -> Series:
    """The body is a polynomial in the statistics, so its expansion holds for all rows at once."""
    if m.nodes_of(Held, body.lead):
        raise Undecided("we cannot expand a sum whose terms share a factor that stays random")
    error = None
    if errors and body.error is not None:
        zeros = {held: zero_like(held) for held in m.nodes_of(Held, body.error)}
        if m.is_zero(put(body.error, zeros)):
            noise = Noise(body.lead) if ROW in m.free(body.lead) else zero_like(body.lead)
            error = added(noise, *(_taken_out(body.error, held, zeros) for held in zeros))
    return Series(body.power + 1, m.Expectation(on_row(body.lead)), error)


def _degree(node: Expr, sample: Sample, factors: list[Expr]) -> int:
    """As a polynomial in functions of the row, which are added to the factors."""
    if ROW not in m.free(node):
        return 0
    if not sample.is_observation(node) and any(is_long(part, sample.n) for part in getattr(node, "operands", ())):
        return _degree(opened(node, sample.n), sample, factors)  # A residual is a polynomial in its row.
    if isinstance(node, m.Power) and node.exponent.is_Integer and node.exponent > 0:
        return int(node.exponent) * _degree(node.base, sample, factors)
    if isinstance(node, m.Over) and ROW not in m.free(node.denominator):
        return _degree(node.numerator, sample, factors)
    if not sample.is_observation(node) and isinstance(node, (m.Times, m.Kronecker, m.Plus, m.Blocks, m.Named, *LINEAR)):
        degrees = [_degree(part, sample, factors) for part in node.operands]
        return sum(degrees) if isinstance(node, (m.Times, m.Kronecker)) else max(degrees)
    factors.append(node)
    return 1


def require(orders: dict[Expr, int], body: Expr, sample: Sample, order: int) -> None:
    """By Hölder's inequality, a product of d factors has this moment if each has d times as many."""
    factors: list[Expr] = []
    order *= _degree(body, sample, factors)
    for factor in factors:
        orders[factor] = max(order, orders.get(factor, 0))


def finite_moments(orders: Mapping[Expr, int]) -> list[str]:
    names: dict[int, list[str]] = {}
    for factor, order in orders.items():
        names.setdefault(order, []).append(m.text(on_row(factor)))
    return [f"the moments of {', '.join(sorted(names[order]))} are finite to order {order}" for order in sorted(names)]
