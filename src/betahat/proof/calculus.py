"""Derivatives and moments, rewritten as plain algebra before the normal forms see them.

Both come from the differential. A gradient is Σₐ eₐ·df[eₐ]. For f a polynomial in y, with mean μ and covariance C,
let Δf = Σₐ d²f[eₐ, Ceₐ]; then E f = Σᵣ (Δʳf)(μ)/(2ʳr!), which past degree two needs normal errors.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.indexing import Binder
from betahat.model.operators import Moment, varied
from betahat.proof.laws import NEEDS_NORMAL, Laws
from betahat.proof.verdict import Undecided

HIGHEST_MOMENT = 6
_LINEAR = (m.Negated, m.Transposed, m.Trace, m.Entry, m.Diagonal, m.SumOver, m.Table)


def _index() -> Expr:
    return sp.Dummy("a", integer=True)


def _zero(like: Expr) -> Expr:
    return m.Zeros(*m.shape(like))


def _total(terms: list[Expr], like: Expr) -> Expr:
    return m.Plus(*terms) if len(terms) > 1 else terms[0] if terms else _zero(like)


def differential(expr: Expr, variable: Expr, direction: Expr) -> Expr:
    """The derivative of `expr` as `variable` moves along `direction`."""

    @cache
    def d(node: Expr) -> Expr:
        if variable not in m.free(node):
            return _zero(node)
        if node == variable:
            return direction
        if isinstance(node, Binder) and not m.free(direction).isdisjoint(node.bound):
            new = {index: _index() for index in node.bound}
            node = type(node)(m.replace(node.body, new), *new.values(), *node.args[1 + len(new) :])
        if isinstance(node, (*_LINEAR, m.Blocks)):
            return node.with_operands(*map(d, node.operands))
        if isinstance(node, m.Expectation):
            return node.with_operands(d(node.arg), *node.given)
        if type(node) in _DIFFERENTIALS:
            return _DIFFERENTIALS[type(node)](node, d, lambda part: variable in m.free(part))
        if isinstance(node, m.Shorthand):
            return d(node.meaning)
        raise Undecided(f"cannot differentiate {node}")

    return d(expr)


Rule = Callable[[Expr], Expr]
Varies = Callable[[Expr], bool]


def _d_times(node: Expr, d: Rule, varies: Varies) -> Expr:
    args = node.args
    return _total([m.Times(*args[:i], d(arg), *args[i + 1 :]) for i, arg in enumerate(args) if varies(arg)], node)


def _d_over(node: Expr, d: Rule, varies: Varies) -> Expr:
    top, bottom = node.args
    return m.Over(m.Plus(d(top), m.Negated(m.Times(d(bottom), node))) if varies(bottom) else d(top), bottom)


def _d_power(node: Expr, d: Rule, varies: Varies) -> Expr:
    base, exponent = node.args
    if isinstance(base, m.Norm) and exponent.is_Integer and exponent.p % 2 == 0:
        return d(m.Power(base.square, exponent // 2))
    if varies(exponent):
        return m.Times(d(m.Times(exponent, m.Log(base))), node)
    if exponent == 0 or exponent == 1:
        return d(base) if exponent == 1 else _zero(node)
    if m.is_scalar(base):
        return m.Times(exponent, m.Power(base, exponent - 1), d(base))
    if exponent == -1:
        return m.Negated(m.Times(node, d(base), node))
    if not exponent.is_Integer or abs(exponent) > 16:
        raise Undecided(f"cannot differentiate {node}")
    return d(m.Times(*[base if exponent > 0 else m.Power(base, -1)] * abs(exponent.p)))


_DIFFERENTIALS: dict[type, Callable[[Expr, Rule, Varies], Expr]] = {
    m.Plus: lambda node, d, varies: _total([d(term) for term in node.args if varies(term)], node),
    m.Times: _d_times,
    m.Over: _d_over,
    m.Power: _d_power,
    m.Log: lambda node, d, _: m.Over(d(node.arg), node.arg),
    m.Exp: lambda node, d, _: m.Times(d(node.arg), node),
    m.Determinant: lambda node, d, _: m.Times(node, m.Trace(m.Times(m.Power(node.arg, -1), d(node.arg)))),
    m.ProductOver: lambda node, d, _: m.Times(node, m.SumOver(m.Over(d(node.body), node.body), *node.args[1:])),
}


def degree(expr: Expr, *variables: Expr) -> int:
    """An upper bound on the total degree of a polynomial."""

    @cache
    def of(node: Expr) -> int:
        if node in variables or m.free(node).isdisjoint(variables):
            return int(node in variables)
        if isinstance(node, m.Times):
            return sum(map(of, node.args))
        if isinstance(node, (*_LINEAR, m.Plus, m.Blocks)) or (isinstance(node, m.Over) and not of(node.denominator)):
            return max(map(of, node.operands))
        if isinstance(node, m.Power) and node.exponent.is_Integer and node.exponent.p >= 0:
            if isinstance(node.base, m.Norm) and node.exponent.p % 2 == 0:
                return of(node.base.arg) * node.exponent.p
            return of(node.base) * node.exponent.p
        if isinstance(node, m.Shorthand):
            return of(node.meaning)
        raise Undecided("this moment is of something that is not a polynomial in the errors")

    return of(expr)


def _gradient(body: Expr, wrt: Expr) -> Expr:
    variable = varied(wrt)
    rows, cols = m.shape(variable)
    if isinstance(wrt, m.Transposed):
        inner = _gradient(body, wrt.arg)
        return inner if m.is_scalar(wrt) else m.Transposed(inner)
    if isinstance(wrt, m.Entry):
        return differential(body, variable, m.Unit(wrt.row, rows) * m.Unit(wrt.col, cols).T)
    if m.is_scalar(wrt):
        slope = differential(body, variable, sp.S.One)
        return slope if wrt == variable else m.Over(slope, differential(wrt, variable, sp.S.One))
    a, b = _index(), _index()
    if cols != 1 and rows != 1:
        cell = m.Unit(a, rows) * m.Unit(b, cols).T
        return m.SumOver(m.SumOver(m.Times(differential(body, variable, cell), cell), b, 1, cols), a, 1, rows)
    unit = m.Unit(a, rows * cols)
    slope = differential(body, variable, unit if cols == 1 else unit.T)
    result = m.SumOver(m.Times(unit, slope if m.shape(body)[0] == 1 else m.Transposed(slope)), a, 1, rows * cols)
    return result if cols == 1 else m.Transposed(result)


class Lowering:
    """Removes `Gradient`, `At` and every moment that the laws determine. `used` collects the laws that it needed."""

    def __init__(self, laws: Laws) -> None:
        self.laws = laws
        self.used: set[Assumption] = set()
        self.done: dict[Expr, Expr] = {}

    def __call__(self, node: Expr) -> Expr:
        if not isinstance(node, m.Node) or not node.operands:
            return node
        if node not in self.done:
            self.done[node] = self._lower(node)
        return self.done[node]

    def _lower(self, node: Expr) -> Expr:
        if isinstance(node, Moment):
            return self._moment(node.with_operands(*map(self, node.operands)))
        if isinstance(node, (m.Gradient, m.At)):
            body = self(node.args[0])
            variable = varied(node.args[1])
            if variable in self.laws.opaque and m.nodes_of(Moment, body):
                raise Undecided(f"cannot vary {variable} inside a moment that averages over it")
            return (
                _gradient(body, node.wrt)
                if isinstance(node, m.Gradient)
                else m.replace(body, {variable: self(node.value)})
            )
        operands = tuple(map(self, node.operands))
        return node if operands == node.operands else node.with_operands(*operands)

    def _moment(self, node: Expr) -> Expr:
        laws = self.laws
        variables = laws.averaged(node)
        involved = node.free | (laws.parameters if variables else frozenset())
        self.used.update(fact for variable, fact in laws.fixed.items() if variable in involved and not node.given)
        unknown = involved.intersection(laws.opaque).difference(node.given)
        if isinstance(node, m.Covariance):
            pair = node.args[0], node.args[node.arity - 1]
            if (
                unknown
                or any(degree(side, variable) > 1 for side in pair for variable in variables)
                or len(variables) > 1
            ):
                return self(node.meaning)
            return _total([self._covariance(*pair, variable) for variable in variables], node)
        result = node.arg
        for variable in variables:
            result = self._average(result, variable)
        if unknown and any(condition in laws.means for condition in node.given):
            raise Undecided(f"the moments of {min(map(m.text, unknown))} are unknown")
        return m.Expectation(result, *node.given) if unknown else result

    def _directions(self, variable: Expr) -> tuple[Expr, Expr, Expr]:
        fact = self.laws.covariance(variable)
        self.used.add(fact)
        a = _index()
        unit = m.Unit(a, m.shape(variable)[0])
        return a, unit, m.Times(fact.covariance, unit)

    def _covariance(self, first: Expr, second: Expr, variable: Expr) -> Expr:
        """Of two affine functions, which needs no mean."""
        a, unit, image = self._directions(variable)
        term = m.Times(differential(first, variable, image), m.Transposed(differential(second, variable, unit)))
        return m.SumOver(term, a, 1, m.shape(variable)[0])

    def _average(self, expr: Expr, variable: Expr) -> Expr:
        highest = degree(expr, variable)
        if highest > 2:
            if variable not in self.laws.normal:
                raise Undecided(NEEDS_NORMAL)
            if highest > HIGHEST_MOMENT:
                raise Undecided(f"moments are limited to order {HIGHEST_MOMENT}")
            self.used.add(self.laws.normal[variable])
        terms = [expr]
        for order in range(1, highest // 2 + 1):
            a, unit, image = self._directions(variable)
            second = differential(differential(terms[-1], variable, unit), variable, image)
            terms.append(m.Over(m.SumOver(second, a, 1, m.shape(variable)[0]), 2 * order))
        fact = self.laws.means[variable]
        self.used.add(fact)
        mean = fact.mean if m.shape(fact.mean) == m.shape(variable) else m.Plus(fact.mean, _zero(variable))
        return m.replace(_total(terms, expr), {variable: mean})
