"""Exact numbers in place of the data. Roots and logarithms stay exact, and what has no value stays a symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from math import inf, prod
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat

from betahat import model as b
from betahat.api import understood
from betahat.data.dependence import dependences
from betahat.data.numbers import integer_ratio
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.model.linear_model import model_or_generic
from betahat.model.to_sympy import Element
from betahat.proof import Grid, Undecided, Undefined, normal_form
from betahat.proof.evaluate import Budget, Scope, Setting, whole
from betahat.proof.grid import MOST_CELLS
from betahat.proof.laws import Laws


def _listed(value: Any) -> Any:
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)) else value


def _number(entry: Any) -> fmpq:
    return fmpq(*integer_ratio(float(entry) if isinstance(entry, sp.Float) else entry))


def grid_of(value: Any, name: str) -> Grid:
    """A number, a flat list (a column) or a list of rows."""
    listed = _listed(value)
    rows = [_listed(row) for row in listed] if isinstance(listed, list) else [listed]
    rows = [row if isinstance(row, list) else [row] for row in rows]
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        raise BetahatError(f"{name} must have at least one row, and the same number of entries in each")
    return Grid(rows).map(_number)


def _fit_size(known: dict[Expr, Grid], side: Expr, count: int, name: str) -> None:
    """Learn a generic size from the numbers, or check a known one against them."""
    for symbol in side.free_symbols - known.keys():
        if (side - symbol).is_Integer:
            known[symbol] = whole(count - int(side - symbol))
    expected = side.xreplace({symbol: known[symbol].to_sympy() for symbol in side.free_symbols & known.keys()})
    if expected != count:
        raise BetahatError(f"{name} where the model has {expected}")


def _known(m: LinearModel, predictors: Any, response: Any, values: Mapping[Any, Any]) -> dict[Expr, Grid]:
    known: dict[Expr, Grid] = {}
    given = [(b.written(key), grid_of(value, b.text(key)), b.text(key)) for key, value in values.items()]
    if response is not None:
        given.insert(0, (m.y, grid_of(response, "the response"), "the response"))
    if predictors is not None:
        rows = grid_of(predictors, "the predictors").rows
        _fit_size(known, m.k, len(rows[0]), f"each row has {len(rows[0])} predictors")
        given.insert(0, (m.X, Grid([[fmpq(1)] * m.intercept + row for row in rows]), "the table of predictors"))
    for key, grid, name in given:
        for side, count, kind in zip(b.shape(key), grid.shape, ("rows", "columns"), strict=True):
            _fit_size(known, side, count, f"{name} has {count} {kind}")
        known[key] = grid
    return known


def _product(left: Expr, right: Expr) -> Expr:
    result = left * right
    return result[0, 0] if result.is_Matrix and result.shape == (1, 1) else result


def _matrix(value: Expr) -> Expr:
    return value if value.is_Matrix else sp.ImmutableMatrix([[value]])


_OPERATIONS: dict[type, Callable[..., Expr]] = {
    b.Plus: lambda *terms: reduce(add, [term for term in terms if term != 0] or [sp.S.Zero]),
    b.Negated: lambda value: -value,
    b.Times: lambda *factors: reduce(_product, factors),
    b.Over: lambda top, bottom: top / bottom,
    b.Power: lambda base, exponent: base**exponent,
    b.Transposed: lambda value: value.T if value.is_Matrix else value,
    b.Trace: lambda value: _matrix(value).trace(),
    b.Determinant: lambda value: _matrix(value).det(),
    b.Log: sp.log,
    b.Exp: sp.exp,
    b.Diagonal: lambda column: sp.ImmutableMatrix(sp.diag(*_matrix(column))),
}


def _refuse_huge(tree: Expr) -> None:
    """Before any work, since a model's n alone can ask for a billion symbols."""
    for node in b.subexpressions(tree):
        terms = [node.upper - node.lower + 1] if isinstance(node, (b.SumOver, b.ProductOver)) else []
        sides = node.shape if isinstance(node, b.Variable) else terms
        if all(side.is_Integer for side in sides) and prod(sides) > MOST_CELLS:
            raise Undecided(f"{b.text(node)} is past the limit of {MOST_CELLS:,} entries")


def _value(scope: Scope, node: Expr, have: frozenset[Expr]) -> Expr:
    if (node in have or b.free(node) <= have) and (grid := scope.value(node)).exact:
        return grid.to_sympy()
    if not isinstance(node, b.Node):
        return node
    if isinstance(node, b.Variable) or (isinstance(node, b.Named) and not node.free <= have and node.name == "epsilon"):
        rows, cols = map(scope.integer, node.shape)
        entries = sp.ImmutableMatrix(rows, cols, lambda i, j: Element(node, i, j))
        return entries[0, 0] if entries.shape == (1, 1) else entries
    if isinstance(node, (b.SumOver, b.ProductOver)):
        places = range(scope.integer(node.lower), scope.integer(node.upper) + 1)
        terms = [_value(scope.within({node.index: whole(i)}), node.body, have | {node.index}) for i in places]
        return reduce(add if isinstance(node, b.SumOver) else mul, terms)
    if isinstance(node, b.Entry):
        matrix = _matrix(_value(scope, node.matrix, have))
        return matrix[scope.place(node.row, matrix.rows), scope.place(node.col, matrix.cols)]
    if isinstance(node, b.Blocks):
        bands = [sp.Matrix.hstack(*(_matrix(_value(scope, cell, have)) for cell in band)) for band in node.grid]
        return sp.ImmutableMatrix(sp.Matrix.vstack(*bands))
    if type(node) in _OPERATIONS:
        return _OPERATIONS[type(node)](*(_value(scope, operand, have) for operand in node.operands))
    if isinstance(node, b.Shorthand):
        return _value(scope, node.meaning, have)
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

    `values` gives any other quantity its numbers, as in `{m.beta: [2, 20], m.sigma: 0.5}`.
    """
    m = model_or_generic(m)
    if isinstance(expr, sp.Eq):
        return sp.Eq(*(substitute(side, m, predictors, response, values) for side in expr.args), evaluate=False)
    (tree,), assumptions, _ = understood([expr], m, notation=notation)
    known = _known(m, predictors, response, values or {})
    scope = Scope(known, Setting(Laws(assumptions), budget=Budget(inf)))
    try:
        _refuse_huge(tree)
        if any(isinstance(node, (b.Expectation, b.Covariance, b.Gradient)) for node in b.subexpressions(tree)):
            tree = normal_form(tree, assumptions)
        return _value(scope, tree, frozenset(known))
    except Undefined as error:
        raise _explained(error, m, known) from None
    except Undecided as limit:
        raise BetahatError(f"cannot substitute: {limit}") from None
