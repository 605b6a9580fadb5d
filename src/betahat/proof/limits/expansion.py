"""The series of a statistic: each mean is its moment plus a normal error over √n, and the rest is calculus.

Invariant: a lead is dropped only if it is proved to be zero, and inverted only if it can have an inverse.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.algebra import zero_like
from betahat.model.base import ONE
from betahat.model.operators import Moment
from betahat.proof import algebra, theorems
from betahat.proof.limits import means
from betahat.proof.limits.means import ROW, Held
from betahat.proof.limits.rows import halves, is_long, opened
from betahat.proof.limits.sample import Sample
from betahat.proof.limits.series import (
    LINEAR,
    Noise,
    Series,
    exact,
    inverse,
    linear,
    multiplied,
    product,
    rebuilt,
    smooth,
    transposed,
)
from betahat.proof.normal.attempts import vanishes
from betahat.proof.restating import prepare
from betahat.proof.verdict import PROVED, Undecided, Verdict, all_of

HIGHEST_POWER = 12
Known = tuple[Expr, Series, Verdict]  # A statistic, the series that an assumed limit gives it, and the grounds.


class Unknown(Undecided):
    """A part has no series, however many terms are kept."""


class Expansion:
    """With `errors`, second terms are kept too, which needs the central limit theorem wherever a lead cancels."""

    def __init__(self, sample: Sample, facts: Sequence[Assumption], known: Sequence[Known], errors: bool) -> None:
        self.sample, self.n, self.facts, self.known, self.errors = sample, sample.n, tuple(facts), known, errors
        self.verdicts: list[Verdict] = []
        self.summands: list[tuple[Expr, Expr]] = []  # Each beside its noise.
        self.orders: dict[Expr, int] = {}  # Of the moments that must be finite.
        self.done: dict[Expr, Series] = {}

    def use(self, *facts: Assumption, conditions: tuple[str, ...] = ()) -> None:
        self.verdicts.append(Verdict(PROVED, facts, conditions))

    @property
    def grounds(self) -> Verdict:
        return all_of(self.verdicts, conditions=means.finite_moments(self.orders))

    def of(self, node: Expr) -> Series:
        if node not in self.done:
            self.done[node] = self._of(node)
        return self.done[node]

    def _of(self, node: Expr) -> Series:
        if self.sample.is_row(node, ROW):
            return exact(node)
        if node == self.n:
            return exact(ONE, ONE)
        if is_long(node, self.n):
            raise Undecided(f"{m.text(node)} has no limit, since its size grows with {self.n}")
        if assumed := self._assumed(node):
            return assumed
        if isinstance(node, Moment):
            return self._moment(node)
        if not isinstance(node, m.Node) or not node.operands or self.sample.is_observation(node):
            raise self._unknown(node)
        if any(is_long(part, self.n) for part in node.operands):
            return self.of(opened(node, self.n))
        if isinstance(node, m.SumOver) and (node.lower, node.upper) == (ONE, self.n):
            return self._total(node)
        if isinstance(node, m.Shorthand) and not isinstance(node, LINEAR):
            return self.of(node.meaning)
        places = node.args[len(node.operands) :]
        if not all(self.sample.is_row(m.written(place)) and not place.has(ROW) for place in places):
            raise self._unknown(node)
        if isinstance(node, (*LINEAR, m.Plus, m.Blocks)):
            series = linear(partial(rebuilt, node), [self._part(part, node) for part in node.operands])
            return self.trimmed(series) if isinstance(node, m.Plus) and ROW not in node.free else series
        if isinstance(node, (m.Times, m.Over, m.Kronecker)):
            return self._product(node)
        if isinstance(node, m.Power) and node.exponent.is_Integer and 0 < node.exponent <= HIGHEST_POWER:
            return reduce(product, [self.of(node.base)] * int(node.exponent))
        if type(node) not in _FUNCTIONS or ROW in node.free:
            raise self._unknown(node)
        return _FUNCTIONS[type(node)](self, node)

    def _unknown(self, node: Expr) -> Unknown:
        shown = m.text(means.on_row(node))
        if not self.sample.is_observation(node):
            return Unknown(f"we know no limit for {shown}")
        if node.args[1] != ROW:
            return Unknown(f"{shown} is a single observation, and not part of a mean over all rows")
        return Unknown(f"a mean of {shown} has a limit only if one is assumed, or if the rows are i.i.d.")

    def _part(self, part: Expr, whole: Expr) -> Series:
        """Where a statistic meets a row, its random terms are marked, to be taken out of the mean."""
        series = self.of(part)
        if ROW not in whole.free or ROW in m.free(part):
            return series
        lead = Held(series.lead) if m.nodes_of(Noise, series.lead) else series.lead
        plain = series.error is None or m.is_zero(series.error)
        return Series(series.power, lead, series.error if plain else Held(series.error))

    def _product(self, node: Expr) -> Series:
        """Where it seems to grow, as β̂₁/se does, a factor may tend to zero."""
        parts, times = (node.args, m.Kronecker) if isinstance(node, m.Kronecker) else (halves(node), multiplied)
        left, right = (self._part(part, node) for part in parts)
        if left.power + right.power > 0 and ROW not in node.free:
            left, right = (self.trimmed(side) if side.power == 0 else side for side in (left, right))
        return product(left, right, times)

    def _assumed(self, node: Expr) -> Series | None:
        for statistic, series, grounds in self.known:
            for change in (lambda same: same, transposed) if m.free(statistic) == m.free(node) else ():
                other = change(statistic)
                if m.shape(other) == m.shape(node) and (other == node or _agree(other, node)):
                    self.verdicts.append(grounds)
                    return linear(change, [series])
        return None

    def _moment(self, node: Expr) -> Series:
        value = prepare.normal_form(node, self.facts)
        if any(not self.sample.is_row(part) for part in m.nodes_of(Moment, value)) or not self.holds(node, value):
            raise self._unknown(node)
        return self.of(value)

    def _total(self, node: Expr) -> Series:
        if ROW in node.free:
            raise Undecided("a double sum over the observations is not a mean")
        body = means.on_own_row(node.body, node.index)
        series = self.of(body)
        if ROW not in m.free(body):
            return product(exact(ONE, ONE), series)
        data = sorted(m.free(body) & self.sample.iid.keys(), key=str)
        self.use(*(self.sample.iid[name] for name in data), theorems.LARGE_NUMBERS)
        means.require(self.orders, body, self.sample, 1)
        self.summands.append((body, Noise(series.lead)))
        series = means.total(series, self.errors)
        return series if means.is_square(body) else self.trimmed(series)

    def holds(self, lhs: Expr, rhs: Expr) -> bool:
        if verdict := algebra.proof(lhs, rhs, self.facts):
            self.verdicts.append(verdict)
        return bool(verdict)

    def trimmed(self, series: Series) -> Series:
        """Without a lead that is zero."""
        if not self.errors or series.lead.is_Rational and series.lead or m.nodes_of(Noise, series.lead):
            return series
        if not m.is_zero(series.lead) and not self.holds(series.lead, zero_like(series.lead)):
            return series
        noises = [] if series.error is None else m.nodes_of(Noise, series.error)
        for body, noise in self.summands:
            if noise in noises:
                means.require(self.orders, body, self.sample, 2)
                self.use(theorems.CENTRAL_LIMIT)
        if noises and not isinstance(series.error, Noise):
            self.use(theorems.DELTA_METHOD)
        return series.shifted

    def invertible(self, node: Expr) -> Series:
        return self.regular(self.of(node), node)

    def regular(self, series: Series, node: Expr) -> Series:
        lead = series.lead
        if not (lead.is_Atom and lead.is_nonzero):
            undefined = m.is_zero(lead) or m.nodes_of(Noise, lead)
            identity = ONE if m.is_scalar(lead) else m.Eye(lead.shape[0])
            if undefined or not self.holds(m.Times(m.Power(lead, -1), lead), identity):
                singular = "zero" if m.is_scalar(node) else "singular"
                raise Undecided(f"we found no population in which the limit of {m.text(node)} is not {singular}")
        return series

    def bounded(self, node: Expr) -> Series:
        series = self.of(node)
        if series.power > 0:
            raise Undecided(f"{m.text(node)} may grow without bound")
        return series.at(sp.S.Zero)


def _agree(first: Expr, second: Expr) -> bool:
    return not m.nodes_of(Moment, first, second) and vanishes(m.minus(first, second), ())


def _power(expansion: Expansion, node: Expr) -> Series:
    base, exponent = node.args
    if not m.free(exponent):
        exponent = m.to_sympy(exponent, unfold=True)
    if not exponent.is_Rational:
        if not m.is_scalar(base):
            raise Undecided("the power of a matrix must be a number")
        return expansion.of(m.Exp(m.Times(node.exponent, m.Log(base))))
    if exponent.is_Integer and -HIGHEST_POWER <= exponent < 0:
        return reduce(product, [inverse(expansion.invertible(base))] * int(-exponent))
    series = expansion.of(base)
    if series.lead is ONE:
        return smooth(series, series.power * exponent, ONE, exponent)
    power, value = series.power * exponent, m.Power(series.lead, exponent)
    if exponent > 0 and series.error is None:
        return Series(power, value, None)  # A root is continuous at zero, though it has no derivative there.
    expansion.invertible(base)
    if not m.is_scalar(base):
        return Series(power, value, None)
    return smooth(series, power, value, m.Over(m.Times(exponent, value), series.lead))


def _log(expansion: Expansion, node: Expr) -> Series:
    series = expansion.invertible(node.arg)
    if series.power:
        raise Undecided(f"{m.text(node)} may grow without bound")
    return smooth(series, series.power, m.Log(series.lead), m.Power(series.lead, -1))


def _exp(expansion: Expansion, node: Expr) -> Series:
    series = expansion.bounded(node.arg)
    return smooth(series, series.power, m.Exp(series.lead), m.Exp(series.lead))


def _determinant(expansion: Expansion, node: Expr) -> Series:
    series = expansion.of(node.arg)
    power = series.power * m.shape(node.arg)[0]
    if not power.is_Rational:
        raise Undecided(f"the order of {m.text(node)} depends on its size")
    return Series(power, m.Determinant(series.lead), None)


_FUNCTIONS: dict[type, Callable[[Expansion, Expr], Series]] = {
    m.Power: _power,
    m.Log: _log,
    m.Exp: _exp,
    m.Determinant: _determinant,
}
