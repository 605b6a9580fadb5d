"""The value of an expression at given numbers: the interpreter behind the trials. It knows nothing of normal forms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import pairwise
from operator import add, mul

import sympy as sp
from flint import arb, fmpq

from betahat import model as m
from betahat.model import Expr
from betahat.model.operators import Moment, varied
from betahat.proof.laws import NEEDS_NORMAL, Laws
from betahat.proof.ratio import MOST_BITS
from betahat.proof.trials import eigen, jets
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import ONE, ZERO, Monomial, Number, Undefined
from betahat.proof.trials.quantiles import quantile
from betahat.proof.verdict import Undecided

MOST_STEPS = 500_000
_PRODUCTS_IN_A_STEP = 100  # Of entries, within one product of matrices.
Values = Mapping[Expr, Grid]


@dataclass
class Budget:
    """The steps that are left to all the trials of one statement."""

    steps_left: float = MOST_STEPS

    def spend(self, steps: float) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Undecided(f"the trials passed the limit of {MOST_STEPS:,} steps")


@dataclass
class Setting:
    """What the scopes of one evaluation share. `outcomes` are equally likely values of the opaque variables."""

    laws: Laws
    outcomes: Sequence[Values] = ()
    budget: Budget = field(default_factory=Budget)
    indeterminates: int = 0
    averaged: set[Expr] = field(default_factory=set)  # Opaque variables whose invented distribution mattered.
    made_independent: set[frozenset[Expr]] = field(default_factory=set)  # Pairs that nothing says are independent.
    as_normal: bool = False  # Whether higher moments are those of a normal law, though none is assumed.

    def fresh(self, count: int) -> range:
        self.indeterminates += count
        return range(self.indeterminates - count + 1, self.indeterminates + 1)


class Scope:
    """Values of variables. What does not depend on a scope's own variables is worked out once, in its parent.

    So is an unconditional moment, where the scope `is_outcome`: one of those that a moment averages over.
    """

    def __init__(self, values: Values, setting: Setting, parent: Scope | None = None, is_outcome: bool = False) -> None:
        self.known, self.setting, self.parent = dict(values), setting, parent
        self.own, self.is_outcome = frozenset(values), is_outcome
        if parent and not self.own.isdisjoint(setting.laws.parameters):
            self.own = self.own.union(setting.laws.means)

    def within(self, values: Values) -> Scope:
        return Scope(values, self.setting, self)

    def value(self, expr: Expr) -> Grid:
        found = self.known.get(expr)
        if found is None:
            leaf = not isinstance(expr, m.Node) or isinstance(expr, m.Variable)
            averaged = self.is_outcome and isinstance(expr, Moment) and not expr.given
            if self.parent and (leaf or averaged or self.own.isdisjoint(expr.free)):
                return self.parent.value(expr)
            found = self.known[expr] = _leaf(expr) if leaf else self._compute(expr)
        return found

    def _compute(self, node: Expr) -> Grid:
        rule = _RULES.get(type(node))
        if not rule and isinstance(node, (m.Plim, m.Probability)):
            raise Undecided(f"{m.text(node)} has no value in one sample")
        try:
            result = rule(self, node) if rule else self.value(node.meaning)
        except Undefined as error:
            error.culprit = node if error.culprit is None else error.culprit
            raise
        terms = len(jets.terms_of(result.rows[-1][-1]))
        self.setting.budget.spend(2 + len(result.rows) * len(result.rows[0]) * (terms if terms > 1 else 1 / 8))
        return result

    def scalar(self, expr: Expr) -> Number:
        return self.value(expr).scalar

    def integer(self, size: Expr) -> int:
        """A size or an index, which is plain SymPy arithmetic."""
        if size.is_Integer:
            return size.p
        if size.is_Add or size.is_Mul:
            return reduce(add if size.is_Add else mul, map(self.integer, size.args))
        if size.is_Pow and size.exp.is_Integer and size.exp > 0:
            return self.integer(size.base) ** size.exp.p
        value = self.scalar(size) if size.is_Symbol else None
        if not isinstance(value, fmpq) or value.q != 1:
            raise Undecided(f"{size} is not a whole number, so it cannot be a size or an index")
        return int(value.p)

    def build(self, node: Expr, entry: Callable[[int, int], Number]) -> Grid:
        return Grid.build(self.integer(node.shape[0]), self.integer(node.shape[1]), entry)

    def place(self, index: Expr, length: int) -> int:
        position = self.integer(index)
        if not 1 <= position <= length:
            raise Undefined("an index out of range")
        return position - 1


def whole(value: int) -> Grid:
    return Grid.of(fmpq(value))


def _times(scope: Scope, node: Expr) -> Grid:
    """One that ends in a column is taken from the right, so that (X'X)⁻¹X'y needs no long matrix of fractions."""
    factors = [*map(scope.value, node.args)]
    if factors[-1].shape[1] == 1 and all(left.shape[1] == right.shape[0] for left, right in pairwise(factors)):
        return reduce(lambda column, matrix: matrix * column, reversed(factors))
    return reduce(mul, factors)


def _leaf(expr: Expr) -> Grid:
    if expr.is_Rational:
        return Grid.of(fmpq(expr.p, expr.q))
    if expr is sp.pi:
        return Grid.of(arb.pi())
    raise Undecided(f"{m.text(expr)} has no value")


def _power(scope: Scope, node: Expr) -> Grid:
    if isinstance(node.base, m.Norm) and node.exponent.is_Integer and node.exponent.p % 2 == 0:
        return scope.value(m.Power(node.base.square, node.exponent // 2))  # No root, so it stays a polynomial.
    base, exponent = scope.value(node.base), scope.scalar(node.exponent)
    if m.is_scalar(node.base):
        return Grid.of(jets.power(base.scalar, exponent))
    if not isinstance(exponent, fmpq) or exponent.q != 1:
        scope.setting.budget.spend(base.shape[0] ** 3)
        return eigen.applied(lambda value: jets.power(value, exponent), base)
    if exponent < 0:
        base = base.inverse()
    result = base if exponent else Grid.identity(base.shape[0])
    for bit in bin(abs(int(exponent.p)))[3:]:
        if not result.exact or max(value.height_bits() for value in result) > MOST_BITS / 10:
            scope.setting.budget.spend(MOST_STEPS if result.exact else 1000)
        scope.setting.budget.spend(base.shape[0] ** 3 // _PRODUCTS_IN_A_STEP)
        result = result * result * base if bit == "1" else result * result
    return result


def _entry(scope: Scope, node: Expr) -> Grid:
    rows = scope.value(node.matrix).rows
    return Grid.of(rows[scope.place(node.row, len(rows))][scope.place(node.col, len(rows[0]))])


def _unit(scope: Scope, node: Expr) -> Grid:
    place = scope.place(node.index, scope.integer(node.shape[0]))
    return scope.build(node, lambda i, _: ONE if i == place else ZERO)


def _over_range(scope: Scope, node: Expr, combine: Callable[[Grid, Grid], Grid], start: Grid) -> Grid:
    lower, upper = scope.integer(node.lower), scope.integer(node.upper)
    if upper < lower - 1:
        raise Undefined("a range that runs backwards")
    scope.setting.budget.spend(upper - lower + 1)
    terms = (scope.within({node.index: whole(index)}).value(node.body) for index in range(lower, upper + 1))
    return reduce(combine, terms, start)


def _table(scope: Scope, node: Expr) -> Grid:
    row, col = node.bound
    return scope.build(node, lambda i, j: scope.within({row: whole(i + 1), col: whole(j + 1)}).scalar(node.body))


def _diagonal(scope: Scope, node: Expr) -> Grid:
    rows = scope.value(node.arg).rows
    return scope.build(node, lambda i, j: rows[i][0] if i == j else ZERO)


def _blocks(scope: Scope, node: Expr) -> Grid:
    bands = (zip(*(scope.value(cell).rows for cell in band), strict=True) for band in node.grid)
    return Grid([[value for piece in row for value in piece] for band in bands for row in band])


def _gradient(scope: Scope, node: Expr) -> Grid:
    variable = varied(node.wrt)
    point = scope.value(variable)
    tag = -scope.setting.fresh(1)[0]

    def slope(expr: Expr, row: int, col: int) -> Grid:
        step = Grid.build(*point.shape, lambda i, j: jets.indeterminate(tag) if (i, j) == (row, col) else ZERO)
        moved = scope.within({variable: point + step}).value(expr)
        return moved.map(lambda value: jets.reduced(value, lambda part: ONE if part else ZERO, range(tag, tag + 1)))

    wrt, flipped = node.wrt, False
    while isinstance(wrt, m.Transposed):
        wrt, flipped = wrt.arg, not flipped
    if isinstance(wrt, m.Entry):
        return slope(node.arg, scope.place(wrt.row, point.shape[0]), scope.place(wrt.col, point.shape[1]))
    if m.is_scalar(wrt):
        return slope(node.arg, 0, 0) * slope(wrt, 0, 0).inverse()
    if m.is_scalar(node.arg):
        result = Grid.build(*point.shape, lambda i, j: slope(node.arg, i, j).scalar)
        return result.T if flipped else result
    result = Grid([list(slope(node.arg, i, j)) for i in range(point.shape[0]) for j in range(point.shape[1])])
    return result if m.shape(node.wrt)[1] == 1 else result.T


def _average_errors(scope: Scope, expr: Expr, groups: Sequence[Sequence[Expr]]) -> Grid:
    """Each group in turn is its means plus indeterminates, whose moments follow from its covariances."""
    if not groups:
        return scope.value(expr)
    group, setting, laws = groups[-1], scope.setting, scope.setting.laws
    shapes = {variable: scope.value(variable).shape for variable in group}
    cells = [(variable, place) for variable, (height, width) in shapes.items() for place in range(height * width)]
    errors = setting.fresh(len(cells))
    normal = setting.as_normal or (len(group) == 1 and group[0] in laws.normal)

    @cache
    def block(u: Expr, v: Expr) -> Grid:
        found = laws.covariance(u, v)
        return scope.value(found[0]) if found else whole(0)

    def covariance(first: int, second: int) -> Number:
        (u, row), (v, col) = cells[first - errors.start], cells[second - errors.start]
        return block(u, v).scalar if block(u, v).shape == (1, 1) else block(u, v).rows[row][col]

    def moment(monomial: Monomial) -> Number:
        if len(monomial) > 2 and not normal:
            raise Undecided(NEEDS_NORMAL)
        if len(monomial) % 2 or not monomial:
            return ZERO if monomial else ONE
        setting.budget.spend(len(monomial) / 8)
        first, *rest = monomial
        pairs = ((covariance(first, other), rest[:place] + rest[place + 1 :]) for place, other in enumerate(rest))
        return sum((value * moment(tuple(others)) for value, others in pairs if not value == 0), ZERO)  # noqa: SIM201

    noise = map(jets.indeterminate, errors)
    values = {v: Grid.build(*shapes[v], lambda *_: next(noise)) + scope.value(laws.means[v].mean) for v in group}
    return _average_errors(scope.within(values), expr, groups[:-1]).map(lambda v: jets.reduced(v, moment, errors))


def _expectation(scope: Scope, node: Expr) -> Grid:
    setting, laws = scope.setting, scope.setting.laws
    groups = laws.averaged(node)
    setting.made_independent.update(pair for pair, fact in laws.independence(node).items() if fact is None)
    unknown = laws.involved(node).intersection(laws.opaque)
    if not unknown:
        return _average_errors(scope, node.arg, groups)
    if not setting.outcomes or any(not m.free(condition).isdisjoint(laws.means) for condition in node.given):
        raise Undecided(f"the moments of {min(map(m.text, unknown))} are unknown")
    outcomes = laws.jointly(setting.outcomes, node.free | laws.involved(node))
    scopes = [Scope(outcome, setting, scope, is_outcome=True) for outcome in outcomes]
    values = [_average_errors(inner, node.arg, groups) for inner in scopes]
    if all(value == values[0] for value in values):
        return values[0]
    setting.averaged |= unknown
    matching = [
        value
        for inner, value in zip(scopes, values, strict=True)
        if all(inner.value(condition) == scope.value(condition) for condition in node.given)
    ]
    if not matching:
        raise Undefined("a condition of probability zero")
    return reduce(add, matching) * Grid.of(fmpq(1, len(matching)))


_RULES: dict[type, Callable[[Scope, Expr], Grid]] = {
    m.Eye: lambda scope, node: Grid.identity(scope.integer(node.shape[0])),
    m.Zeros: lambda scope, node: scope.build(node, lambda *_: ZERO),
    m.Ones: lambda scope, node: scope.build(node, lambda *_: ONE),
    m.Unit: _unit,
    m.Plus: lambda scope, node: reduce(add, map(scope.value, node.args)),
    m.Negated: lambda scope, node: -scope.value(node.arg),
    m.Times: _times,
    m.Over: lambda scope, node: scope.value(node.numerator) * scope.value(node.denominator).map(jets.reciprocal),
    m.Power: _power,
    m.Transposed: lambda scope, node: scope.value(node.arg).T,
    m.Trace: lambda scope, node: Grid.of(scope.value(node.arg).trace()),
    m.Determinant: lambda scope, node: Grid.of(scope.value(node.arg).determinant()),
    m.Log: lambda scope, node: scope.value(node.arg).map(jets.log),
    m.Exp: lambda scope, node: scope.value(node.arg).map(jets.exp),
    m.Entry: _entry,
    m.SumOver: lambda scope, node: _over_range(scope, node, add, scope.build(node, lambda *_: ZERO)),
    m.ProductOver: lambda scope, node: _over_range(scope, node, mul, whole(1)),
    m.Table: _table,
    m.Diagonal: _diagonal,
    m.Blocks: _blocks,
    m.Kronecker: lambda scope, node: Grid.kronecker(*map(scope.value, node.args)),
    m.Vec: lambda scope, node: Grid([[value] for value in scope.value(node.arg).T]),
    m.Rank: lambda scope, node: whole(scope.value(node.arg).rank()),
    m.Quantile: lambda scope, node: Grid.of(quantile(node.distribution.name, *map(scope.scalar, node.operands))),
    m.Gradient: _gradient,
    m.At: lambda scope, node: scope.within({node.variable: scope.value(node.value)}).value(node.body),
    m.Expectation: _expectation,
}


def evaluate(expr: Expr, known: Values, assumptions: Sequence[m.Assumption] = (), steps: float = MOST_STEPS) -> Grid:
    """`known` may give the value of any subexpression, not only of variables and sizes."""
    return Scope(known, Setting(Laws(assumptions), budget=Budget(steps))).value(m.written(expr))
