"""An interval's probability. Each bound is solved for its quantile, which leaves a pivot that must have that law."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Distribution, Expr
from betahat.proof import algebra
from betahat.proof.calculus import degree, differential
from betahat.proof.distributions.families import decide_law
from betahat.proof.distributions.quantiles import defined, is_symmetric, level_of, ranges, sign, standard
from betahat.proof.laws import Laws
from betahat.proof.verdict import Undecided, Verdict, all_of

_Q = sp.Dummy("q", positive=True)
_pivot_law = lru_cache(maxsize=64)(decide_law)  # Each line of a chain of probabilities is a side of two equations.


@dataclass(frozen=True)
class _Event:
    """That the pivot is `below` the quantile of its law at this level, or else above it."""

    pivot: Expr
    law: Distribution
    level: Expr
    below: bool

    def mirrored(self) -> _Event:
        """The same event, if the law is symmetric."""
        return _Event(m.Negated(self.pivot), self.law, 1 - self.level, not self.below)


def _root_of(expr: Expr) -> Expr | None:
    """Its square, if it is a product of roots and of positive symbols."""
    if isinstance(expr, m.Power) and expr.exponent == sp.S.Half:
        return expr.base
    if isinstance(expr, (m.Named, m.Abs, m.Norm)):
        return _root_of(expr.meaning)
    if isinstance(expr, (m.Times, m.Over)):
        squares = [_root_of(part) for part in expr.args]
        return None if None in squares else type(expr)(*squares)
    return m.Power(expr, 2) if not isinstance(expr, m.Node) and expr.is_positive else None


class _Coverage:
    """`grounds` collects the verdicts that the probabilities rest on, and `ranges` what their levels must satisfy."""

    def __init__(self, assumptions: Sequence[Assumption]) -> None:
        self.assumptions = tuple(assumptions)
        self.grounds: list[Verdict] = []
        self.ranges: list[Assumption] = []

    def holds(self, lhs: Expr, rhs: Expr, relation: str = "=") -> bool:
        verdict = algebra.decide(lhs, rhs, self.assumptions, relation)
        self.grounds += [verdict] if verdict else []
        return bool(verdict)

    def event(self, low: Expr, high: Expr) -> _Event:
        """That low ≤ high. It, or its square, is linear in a quantile or in the reciprocal of a positive one."""
        if len(quantiles := m.nodes_of(m.Quantile, low, high)) != 1:
            raise Undecided("we work out a probability only where each bound has one quantile in it")
        quantile, law = quantiles[0], quantiles[0].distribution
        if not Laws(self.assumptions).random.isdisjoint(m.free(quantile.level)):
            raise Undecided("the level of a quantile is random")
        positive = law.name in ("chi2", "F")
        sides = [m.replace(side, {quantile: _Q}) for side in (low, high)]
        squares = [_root_of(side) for side in sides]
        for pair in (sides, squares) if positive and None not in squares else (sides,):
            gap = m.minus(pair[1], pair[0])
            divisors = [node for node in m.nodes_of(m.Over, gap) if _is_multiple(node)]
            flipped = {node: m.times(_Q, m.replace(node, {_Q: sp.S.One})) for node in divisors}
            inverse = bool(positive and flipped and _Q not in m.free(m.replace(gap, dict.fromkeys(flipped, sp.S.One))))
            if _is_affine(gap := m.replace(gap, flipped) if inverse else gap):
                parts = m.replace(gap, {_Q: sp.S.Zero}), differential(gap, _Q, sp.S.One)
                rest, slope = parts[::-1] if inverse else parts
                negated, size = _unsigned(slope)
                pivot = m.Over(rest if negated else m.Negated(rest), size)
                return _Event(pivot, law, level_of(quantile), self._is_positive(size) != negated)
        raise Undecided(f"we cannot solve a bound for {m.text(quantile)}")

    def _is_positive(self, slope: Expr) -> bool:
        """It is the divisor of a pivot, so it is not zero."""
        if _root_of(slope) is not None:
            return True
        for relation in (">=", "<="):
            if algebra.plausible(slope, 0, self.assumptions, relation) and self.holds(slope, sp.S.Zero, relation):
                return relation == ">="
        raise Undecided("we cannot tell which way a bound moves with its quantile")

    def _require_law(self, event: _Event) -> None:
        verdict = _pivot_law(event.pivot, event.law, self.assumptions)
        if not verdict:
            raise Undecided(f"the level is exact only if the pivot has the law {event.law}, but {verdict.reason}")
        self.grounds.append(verdict)
        self.ranges += [m.Greater(event.law.parameters[1], 0)] if event.law.name == "N" else []

    def probability(self, node: Expr) -> Expr:
        bounds = node.args
        if len(bounds) == 2 and isinstance(bounds[0], m.Abs) and _root_of(bounds[1]) is None:
            bounds = (m.Negated(bounds[1]), bounds[0].arg, bounds[1])
        first, *others = events = [self.event(*pair) for pair in pairwise(bounds)]
        self._require_law(first)
        for event in events:
            self.ranges += ranges(event.level)
        if not others:
            return first.level if first.below else 1 - first.level
        second = others[0].mirrored() if others[0].below == first.below and is_symmetric(first.law) else others[0]
        alike = zip((first.pivot, *first.law.parameters), (second.pivot, *second.law.parameters), strict=False)
        if second.below == first.below or second.law.name != first.law.name or not all(self.holds(*p) for p in alike):
            raise Undecided("the two bounds do not come from one pivot and one law")
        between = sp.expand((first.level - second.level) * (1 if first.below else -1))
        self.ranges += [m.Greater(between, 0, strict=False)] if not sign(between) else []
        return sp.S.Zero if sign(between) < 0 else between


def _is_multiple(node: Expr) -> bool:
    """Whether the quantile is one factor of its denominator, and is nowhere else in it."""
    factors = node.denominator.args if isinstance(node.denominator, m.Times) else (node.denominator,)
    return [factor for factor in factors if _Q in m.free(factor)] == [_Q] and _Q not in m.free(node.numerator)


def _unsigned(expr: Expr) -> tuple[bool, Expr]:
    """Whether a product has a minus sign, and the product without that and its ones."""
    if isinstance(expr, m.Negated):
        negated, size = _unsigned(expr.arg)
        return not negated, size
    if isinstance(expr, m.Times):
        signs, sizes = zip(*map(_unsigned, expr.args), strict=True)
        return sum(signs) % 2 == 1, m.times(*(size for size in sizes if size != 1))
    return False, expr


def _is_affine(expr: Expr) -> bool:
    try:
        return degree(expr, _Q) == 1
    except Undecided:
        return False


def without_probabilities(
    exprs: Sequence[Expr], assumptions: Sequence[Assumption]
) -> tuple[list[Expr], tuple[Assumption, ...], Verdict]:
    """With each probability as a formula in its levels, whose ranges join the assumptions and the conditions."""
    exprs, assumptions, definitions = defined(exprs, assumptions)
    coverage = _Coverage(assumptions)
    values = {node: m.written(coverage.probability(node)) for node in m.nodes_of(m.Probability, *exprs)}
    exprs = [m.replace(expr, values) for expr in exprs]
    if left := m.nodes_of((m.Probability, m.Quantile), *exprs):  # A trial cannot value these, so none may refute.
        quantiles = m.nodes_of(m.Quantile, *exprs)
        coverage.ranges += [bound for node in quantiles for bound in ranges(level_of(node))]
        exprs = [m.replace(expr, {node: standard(node) for node in quantiles}) for expr in exprs]
        if len(exprs) != 2 or m.nodes_of((m.Probability, m.Quantile), *exprs) or not coverage.holds(exprs[0], exprs[1]):
            raise Undecided(f"{m.text(left[0])} has no formula that we know")
    bounds = tuple(dict.fromkeys(fact for fact in coverage.ranges if fact.names))
    return exprs, (*assumptions, *bounds), all_of(coverage.grounds, *definitions, *bounds)
