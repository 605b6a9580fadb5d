"""Exact numbers in place of the data. Roots and logarithms stay exact, and what has no value stays a symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from math import inf, prod
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat

from betahat import model as b
from betahat.api.proving import understood
from betahat.data.arithmetic.dependence import dependences
from betahat.data.arithmetic.numbers import integer_ratio
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.model.atoms import check_index
from betahat.model.design_values import in_columns, values_of
from betahat.model.elements import is_error, owner, plain, unwrapped
from betahat.model.explicit import OPERATIONS, applied, as_matrix
from betahat.model.linear_model import model_or_generic
from betahat.model.replacing import with_columns
from betahat.model.to_sympy import element
from betahat.proof import Grid, Undecided, Undefined, normal_form
from betahat.proof.laws import Laws
from betahat.proof.trials.evaluate import Budget, Scope, Setting, whole
from betahat.proof.trials.grid import MOST_CELLS


def _listed(value: Any) -> Any:
    if type(value) in (list, float, int):
        return value
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)) else value


def _number(entry: Any) -> fmpq:
    return fmpq(*integer_ratio(b.written(entry) if isinstance(entry, sp.Float) else entry))


def _number_or_formula(entry: Any) -> Any:
    if not isinstance(entry, sp.Expr):
        return fmpq(*integer_ratio(entry))
    if entry.is_Number or entry is sp.zoo:
        return _number(entry)
    if entry.is_Matrix and not b.is_scalar(entry := b.written(entry)):
        raise BetahatError(f"{entry} is a matrix; give its entries")
    formula = plain(unwrapped(entry))
    return formula.xreplace({number: b.written(number) for number in formula.atoms(sp.Float)})


def _exact(entry: Any) -> Expr:
    return in_sympy(_number_or_formula(entry))


def in_sympy(cell: Any) -> Expr:
    return sp.Rational.from_coprime_ints(int(cell.p), int(cell.q)) if isinstance(cell, fmpq) else cell


def _as_expression(grid: Grid) -> Expr:
    cells = [*map(in_sympy, grid)]
    return cells[0] if len(cells) == 1 else sp.ImmutableMatrix(*grid.shape, cells, copy=False)


def grid_of(value: Any, name: str, cell: Callable[[Any], Any] = _number) -> Grid:
    """A number, a flat list (a column) or a list of rows."""
    listed = _listed(value)
    rows = [row if type(row) is list else [row] for row in (map(_listed, listed) if type(listed) is list else [listed])]
    if len({*map(len, rows)}) != 1:
        raise BetahatError(f"{name} must have at least one row, and the same number of entries in each")
    return Grid([[*map(cell, row)] for row in rows])


def _fit_size(known: dict[Expr, Grid], side: Expr, count: int, name: str) -> None:
    """Learn a generic size from the numbers, or check a known one against them."""
    if side.is_Integer and side.p == count:
        return
    for symbol in side.free_symbols - known.keys():
        if (side - symbol).is_Integer:
            known[symbol] = whole(count - int(side - symbol))
    expected = side.xreplace({symbol: known[symbol].to_sympy() for symbol in side.free_symbols & known.keys()})
    if expected != count:
        raise BetahatError(f"{name} where the model has {expected}")


def _given(
    m: LinearModel, predictors: Any, response: Any, values: Mapping[Any, Any]
) -> tuple[dict[Expr, Grid], dict[Expr, Expr]]:
    """The quantities that are all numbers, and those that have formulas."""
    known: dict[Expr, Grid] = {}
    formulas: dict[Expr, Expr] = {}
    read = partial(grid_of, cell=_number_or_formula)
    given = [(b.written(key), read(value, b.text(key)), b.text(key)) for key, value in values.items()]
    if response is not None:
        given.insert(0, (m.y, read(response, "the response"), "the response"))
    if predictors is not None:
        rows = read(predictors, "the predictors").rows
        _fit_size(known, m.k, len(rows[0]), f"each row has {len(rows[0])} predictors")
        given.insert(0, (m.X, Grid([[fmpq(1)] * m.intercept + row for row in rows]), "the table of predictors"))
    wholes = {key for key, _, _ in given}
    for key, grid, name in given:
        for side, count, kind in zip(b.shape(key), grid.shape, ("rows", "columns"), strict=True):
            _fit_size(known, side, count, f"{name} has {count} {kind}")
        if isinstance(key, b.Entry) and key.matrix in wholes:
            raise BetahatError(f"{name} is given twice: alone, and in {b.text(key.matrix)}")
        if isinstance(key, b.Entry) or {*map(type, grid)} != {fmpq}:
            formulas[key] = _as_expression(grid)
        else:
            known[key] = grid
    return known, formulas


def _refuse_huge(tree: Expr) -> None:
    """Before any work, since a model's n alone can ask for a billion symbols."""
    for node in b.nodes_of((b.Variable, b.SumOver, b.ProductOver), tree):
        sides = node.shape if isinstance(node, b.Variable) else [node.upper - node.lower + 1]
        if all(side.is_Integer for side in sides) and prod(map(int, sides)) > MOST_CELLS:
            raise Undecided(f"{b.text(node)} is past the limit of {MOST_CELLS:,} entries")


@dataclass(frozen=True)
class _Values:
    """What is all numbers goes to the exact evaluator, and the rest to SymPy."""

    scope: Scope
    have: frozenset[Expr]
    formulas: Mapping[Expr, Expr]

    def of(self, node: Expr) -> Expr:
        if node in self.formulas:
            return self.formulas[node]
        numerical = node in self.have or (b.free(node) <= self.have and not self._holds_formula(node))
        if numerical and (grid := self.scope.value(node)).exact:
            return _as_expression(grid)
        if not isinstance(node, b.Node):
            return node
        value = self._computed(node)
        for key, cell in self.formulas.items():
            if isinstance(key, b.Entry) and key.matrix == node and key.row.is_Integer and key.col.is_Integer:
                patched = sp.Matrix(as_matrix(value))
                patched[self.scope.place(key.row, patched.rows), self.scope.place(key.col, patched.cols)] = cell
                value = cell if b.is_scalar(node) else patched.as_immutable()
        return value

    def _holds_formula(self, node: Expr) -> bool:
        return bool(self.formulas) and not {*map(owner, self.formulas)}.isdisjoint(b.subexpressions(node))

    def _is_unknown(self, node: Expr) -> bool:
        """A matrix whose entries stay symbols."""
        if node in self.have or node in self.formulas:
            return False
        return isinstance(node, b.Variable) or (is_error(node) and not node.free <= self.have | self.formulas.keys())

    def _index(self, index: Expr) -> Expr:
        return index.xreplace({symbol: self.of(symbol) for symbol in index.free_symbols})

    def _computed(self, node: Expr) -> Expr:
        scope = self.scope
        if isinstance(node, b.Entry) and self._is_unknown(node.matrix):
            entry = b.Entry(node.matrix, self._index(node.row), self._index(node.col))
            for index, length in zip(entry.args[1:], b.shape(node.matrix), strict=True):
                check_index(index, self._index(length))
            return self.formulas.get(entry, plain(entry))
        if isinstance(node, b.Entry):
            matrix = as_matrix(self.of(node.matrix))
            return matrix[scope.place(node.row, matrix.rows), scope.place(node.col, matrix.cols)]
        if self._is_unknown(node):
            entries = sp.ImmutableMatrix(*map(scope.integer, node.shape), partial(element, node))
            return entries[0, 0] if entries.shape == (1, 1) else entries
        if isinstance(node, (b.SumOver, b.ProductOver)):
            if not b.free(node.upper - node.lower) <= self.have and b.is_scalar(node):
                return plain(node).subs({key: self.of(key) for key in (*self.formulas, *self.have)})
            places = range(scope.integer(node.lower), scope.integer(node.upper) + 1)
            formulas = {key: value for key, value in self.formulas.items() if node.index not in b.free(key)}
            inner = (_Values(scope.within({node.index: whole(i)}), self.have | {node.index}, formulas) for i in places)
            return reduce(add if isinstance(node, b.SumOver) else mul, [values.of(node.body) for values in inner])
        if type(node) in OPERATIONS:
            return applied(node, self.of)
        if isinstance(node, b.Shorthand):
            return self.of(node.meaning)
        raise Undecided(f"{node} has no exact value")


def _explained(error: Undefined, m: LinearModel, known: Mapping[Expr, Grid]) -> BetahatError:
    found = dependences(fmpq_mat(known[m.X].rows)) if m.X in known and error.culprit is not None else []
    if not found or m.X not in b.free(error.culprit):
        return BetahatError(
            f"{b.text(error.culprit)} has no value here: it is {error}" if error.culprit else str(error)
        )
    rows, cols = known[m.X].shape
    if rows < cols:
        return BetahatError(f"X'X has no inverse: {cols} coefficients need at least {cols} observations, not {rows}")
    names = ["1"] * m.intercept + list(m.names or (f"x{j}" for j in range(1, cols + 1 - m.intercept)))
    relations = "; ".join(one.describe(names, 0 if m.intercept else None) for one in found)
    return BetahatError(f"the columns of X are linearly dependent, so X'X has no inverse: {relations}")


def substitute(
    expr: Any,
    m: LinearModel | None = None,
    predictors: Any = None,
    response: Any = None,
    values: Mapping[Any, Any] | None = None,
    *,
    notation: Any = None,
) -> Expr:
    """The exact value at the data. `predictors` has one row for each observation, without the column of ones.

    `values` gives any other quantity its value, as in `{m.beta: [2, 20], m.sigma: 0.5}`. A number may be a formula.
    The variables of a model's formula go by name, in either: `{"x": [1, 2, 4], "g": ["a", "b", "a"]}`.
    """
    m = model_or_generic(m)
    if isinstance(expr, sp.Eq):
        return sp.Eq(*(substitute(side, m, predictors, response, values) for side in expr.args), evaluate=False)
    (tree,), assumptions, _ = understood([expr], m, notation=notation)
    values = dict(values or {})
    if isinstance(predictors, Mapping):
        predictors, values = None, {**predictors, **values}
    if named := {key: _listed(values.pop(key)) for key in list(values) if isinstance(key, str)}:
        derived = values_of(m.meanings, named, _exact, m.i)
        values = {key: value for key, value in derived.items() if response is None or key != m.y} | values
    elif m.design and (predictors is not None or m.X in values):
        tree = in_columns(tree, m.meanings)
    elif m.design:
        tree = with_columns(tree, values)
    known, formulas = _given(m, predictors, response, values)
    scope = Scope(known, Setting(Laws(assumptions), budget=Budget(inf)))
    try:
        _refuse_huge(tree)
        if b.nodes_of((b.Expectation, b.Covariance, b.Gradient), tree):
            tree = normal_form(tree, assumptions)
        return _Values(scope, frozenset(known), formulas).of(tree)
    except Undefined as error:
        raise _explained(error, m, known) from None
    except Undecided as limit:
        raise BetahatError(f"cannot substitute: {limit}") from None
