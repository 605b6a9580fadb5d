"""Derivatives and moments, rewritten as plain algebra before the normal forms see them.

Both come from the differential. A gradient is Σₐ eₐ·df[eₐ]. For f a polynomial in y, with mean μ and covariance C,
let Δf = Σₐ d²f[eₐ, Ceₐ]; then E f = Σᵣ (Δʳf)(μ)/(2ʳr!), which past degree two needs normal errors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from itertools import product

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.indexing import Binder
from betahat.model.operators import Moment, varied
from betahat.proof.laws import NEEDS_NORMAL, Laws, common_variance
from betahat.proof.verdict import Undecided

HIGHEST_MOMENT = 6
_LINEAR = (m.Negated, m.Transposed, m.Trace, m.Entry, m.Diagonal, m.SumOver, m.Table, m.Vec)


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
Group = Sequence[Expr]  # Random variables that are averaged together.
Move = tuple[Expr, Expr]  # A variable and a direction.


def _d_times(node: Expr, d: Rule, varies: Varies) -> Expr:
    args = node.args
    return _total([node.func(*args[:i], d(arg), *args[i + 1 :]) for i, arg in enumerate(args) if varies(arg)], node)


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
    m.Kronecker: _d_times,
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
        if isinstance(node, Moment) and not node.given:
            return 0
        if isinstance(node, (m.Times, m.Kronecker)):
            return sum(map(of, node.args))
        if isinstance(node, (*_LINEAR, m.Plus, m.Blocks)) or (isinstance(node, m.Over) and not of(node.denominator)):
            return max(map(of, node.operands))
        if isinstance(node, m.Power) and node.exponent.is_Integer and node.exponent.p >= 0:
            if isinstance(node.base, m.Norm) and node.exponent.p % 2 == 0:
                return of(node.base.arg) * node.exponent.p
            return of(node.base) * node.exponent.p
        if isinstance(node, m.Shorthand):
            return of(node.meaning)
        if isinstance(node, m.Gradient) and varied(node.wrt) not in variables:
            return of(node.arg)
        if any(map(of, node.operands)):  # A function of moments, as a correlation is, is a constant too.
            raise Undecided("this moment is of something that is not a polynomial in the errors")
        return 0

    return of(expr)


def order(moment: Expr, *variables: Expr) -> int:
    """The degree of what a moment averages."""
    factors = (moment.arg, moment.arg) if isinstance(moment, m.Variance) else moment.args[: moment.arity]
    return sum(degree(factor, *variables) for factor in factors)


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
            for moment in m.nodes_of(Moment, body):
                if variable in self.laws.random or not self.laws.involved(moment).isdisjoint(self.laws.means):
                    raise Undecided(f"cannot vary {variable} inside a moment that is not known")
            return (
                _gradient(body, node.wrt)
                if isinstance(node, m.Gradient)
                else m.replace(body, {variable: self(node.value)})
            )
        operands = tuple(map(self, node.operands))
        return node if operands == node.operands else node.with_operands(*operands)

    def _moment(self, node: Expr) -> Expr:
        """What the laws do not determine stays an expectation."""
        laws = self.laws
        involved = laws.involved(node)
        own = (law for table in (laws.means, laws.covariances) for name, law in table.items() if name in involved)
        names = node.free.union(*(law.names for law in own))
        self.used.update(fact for variable, fact in laws.fixed.items() if variable in names and not node.given)
        used: set[Assumption] = set()
        try:
            groups = laws.averaged(node)
            for variables, fact in laws.independence(node).items():
                if fact is not None:
                    used.add(fact)
                elif len(variables) == 2 or order(node, *variables) + len(node.given) > 2:
                    raise Undecided("the variables may be dependent")
            if isinstance(node, m.Covariance):
                result = self._covariance(node, groups, used)
            else:
                result = reduce(partial(self._average, used=used), groups, node.arg)
        except Undecided:
            return self(node.meaning) if isinstance(node, m.Covariance) else node
        self.used |= used
        return result if involved.isdisjoint(laws.opaque) else m.Expectation(result, *node.given)

    def _paired(self, term: Callable[..., Expr], pairs: Iterable[Group], used: set[Assumption]) -> list[Expr]:
        """For each pair u and v, Σₐ of the term as u moves along Cov(u, v)eₐ and v along eₐ."""
        terms = []
        for u, v in pairs:
            if found := self.laws.covariance(u, v):
                used.add(found[1])
                terms.append(_over_entries(term, u, v, found[0]))
        return terms

    def _covariance(self, node: Expr, groups: Sequence[Group], used: set[Assumption]) -> Expr:
        """Of two affine functions, which needs no mean."""
        sides = node.args[0], node.args[node.arity - 1]
        variables = [variable for group in groups for variable in group]
        conditional = any(self.laws.ancestors(variable).difference(node.given) for variable in variables)
        unknown = not self.laws.involved(node).isdisjoint(self.laws.opaque)
        if conditional or unknown or any(degree(side, *variables) > 1 for side in sides):
            raise Undecided("it is not a covariance of affine functions")

        def term(u: Move, v: Move) -> Expr:
            return m.Times(differential(sides[0], *u), m.Transposed(differential(sides[1], *v)))

        pairs = product(*([variable for variable in variables if variable in m.free(side)] for side in sides))
        return _total(self._paired(term, pairs, used), node)

    def _average(self, expr: Expr, group: Group, used: set[Assumption]) -> Expr:
        group = [variable for variable in group if variable in m.free(expr)]
        highest = degree(expr, *group)
        if highest > 2:
            if len(group) > 1 or group[0] not in self.laws.normal or highest > HIGHEST_MOMENT:
                raise Undecided(NEEDS_NORMAL)
            used.add(self.laws.normal[group[0]])
        pairs = [(u, v) for u, v in product(group, group) if u != v or degree(expr, u) > 1]
        terms = [expr]
        for step in range(1, highest // 2 + 1):
            seconds = self._paired(partial(_second_differential, terms[-1]), pairs, used)
            terms.append(m.Over(_total(seconds, expr), 2 * step))
        laws = [self.laws.means[variable] for variable in group]
        used.update(laws)
        return m.replace(_total(terms, expr), {law.variable: shaped(law.mean, law.variable) for law in laws})


def _over_entries(term: Callable[[Move, Move], Expr], u: Expr, v: Expr, covariance: Expr) -> Expr:
    a, b, (rows, cols) = _index(), _index(), m.shape(v)
    if m.is_scalar(v):
        return term((u, covariance), (v, sp.S.One))
    if cols == 1:
        unit = m.Unit(a, rows)
        return m.SumOver(term((u, m.Times(covariance, unit)), (v, unit)), a, 1, rows)
    if (variance := common_variance(v, covariance)) is None:
        raise Undecided(f"the entries of {m.text(v)} may be correlated")
    cell = m.Unit(a, rows) * m.Unit(b, cols).T
    return m.SumOver(m.SumOver(term((u, m.Times(variance, cell)), (v, cell)), b, 1, cols), a, 1, rows)


def _second_differential(expr: Expr, u: Move, v: Move) -> Expr:
    return differential(differential(expr, *v), *u)


def shaped(value: Expr, like: Expr) -> Expr:
    """The number 0 as a matrix of zeros, where one is meant."""
    return value if m.shape(value) == m.shape(like) else m.Plus(value, _zero(like))
