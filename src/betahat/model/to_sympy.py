"""Our nodes as plain SymPy objects, for users who go on with SymPy's own tools."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp

from betahat.model import walk
from betahat.model.algebra import Determinant, Negated, Over, Plus, Power, Times, Trace, Transposed
from betahat.model.atoms import Argument, Eye, Named, Ones, Unit, Variable, Zeros
from betahat.model.base import Expr, Node, Shorthand, is_scalar, shape, written
from betahat.model.elements import ARITHMETIC, MOST_TERMS, RANGES, Element, Sum
from betahat.model.from_sympy import Unsupported
from betahat.model.indexing import Blocks, Column, Diagonal, Entry, Row, SumOver, Table
from betahat.model.structure import Kronecker


def element(node: Expr, i: Expr, j: Expr) -> Expr:
    """Entry (i, j), counting from 0, multiplied out."""
    if isinstance(node, Variable) and node.name == "X" and node.labels.intercept and j == 0:
        return sp.S.One
    if isinstance(node, (Variable, Named)):
        # x̄ is its own entry, but β̂ and ε are vectors even when they have one row.
        scalar = isinstance(node, Named) and is_scalar(node) and not node.name.startswith(("beta", "epsilon"))
        return Element(node if scalar else Entry(node, i + 1, j + 1))
    if is_scalar(node):
        return _scalar(node)
    if isinstance(node, Times):
        return _product_element(node, i, j)
    if isinstance(node, Transposed):
        return element(node.arg, j, i)
    if isinstance(node, (Row, Column)):
        return element(node.matrix, *((node.index - 1, i) if isinstance(node, Row) else (i, node.index - 1)))
    if isinstance(node, Plus):
        return sp.Add(*(element(term, i, j) for term in node.args))
    if isinstance(node, Negated):
        return -element(node.arg, i, j)
    if isinstance(node, Over):
        return element(node.numerator, i, j) / _scalar(node.denominator)
    if isinstance(node, (Eye, Ones, Zeros, Blocks, Table, Unit)):
        return _matrix(node)[i, j]
    if isinstance(node, Power) and all(side.is_Integer for side in (*node.shape, node.exponent, i, j)):
        return (node.base.as_explicit() ** node.exponent)[i, j]
    return Element(Entry(node, i + 1, j + 1))


def _product_element(node: Expr, i: Expr, j: Expr) -> Expr:
    *head, right = node.args
    left = Times(*head) if len(head) > 1 else head[0]
    if is_scalar(left) or is_scalar(right):
        return sp.Mul(*(_scalar(side) if is_scalar(side) else element(side, i, j) for side in (left, right)))
    length = shape(left)[1]
    if length.is_Integer and length <= MOST_TERMS:
        return sp.Add(*(element(left, i, inner) * element(right, inner, j) for inner in sp.Range(length)))
    inner = sp.Dummy("l", integer=True)
    return Sum(element(left, i, inner - 1) * element(right, inner - 1, j), (inner, 1, length))


def _of_matrices(node: Expr) -> bool:
    return not all(map(is_scalar, node.operands))


_SCALARS: dict[type, Callable[[Expr], Expr]] = {
    Times: lambda node: _product_element(node, sp.S.Zero, sp.S.Zero),
    Trace: lambda node: sp.Trace(_matrix(node.arg)) if _of_matrices(node) else _scalar(node.arg),
    Determinant: lambda node: sp.Determinant(_matrix(node.arg)) if _of_matrices(node) else _scalar(node.arg),
    Entry: lambda node: element(node.matrix, node.row - 1, node.col - 1),
    **dict.fromkeys(RANGES, lambda node: RANGES[type(node)](_scalar(node.body), node.args[1:])),
    **dict.fromkeys([Variable, Argument], lambda node: element(node, sp.S.Zero, sp.S.Zero)),
    Named: Element,
    Blocks: lambda node: _scalar(node.args[0]),
    **dict.fromkeys([Eye, Ones, Unit], lambda node: sp.S.One),
    Zeros: lambda node: sp.S.Zero,
}


def _matrix_product(node: Expr) -> Expr:
    *head, right = node.args
    left = Times(*head) if len(head) > 1 else head[0]
    return _plain(left) * _plain(right)


def _table(node: Expr) -> Expr:
    entry = _scalar(node.body).subs({index: index + 1 for index in node.bound})
    return sp.FunctionMatrix(*node.shape, sp.Lambda(node.bound, entry))


def _unit(node: Expr) -> Expr:
    i, j = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
    return sp.FunctionMatrix(*node.shape, sp.Lambda((i, j), sp.KroneckerDelta(i + 1, node.index)))


def _grid(node: Expr) -> Expr:
    if _of_matrices(node):
        return sp.BlockMatrix([[_matrix(cell) for cell in row] for row in node.grid])
    return sp.ImmutableMatrix([[_scalar(cell) for cell in row] for row in node.grid])


_MATRICES: dict[type, Callable[[Expr], Expr]] = {
    Plus: lambda node: sp.MatAdd(*(_matrix(term) for term in node.args if not is_scalar(term))),
    Negated: lambda node: -_matrix(node.arg),
    Times: _matrix_product,
    Over: lambda node: _matrix(node.numerator) / _scalar(node.denominator),
    Power: lambda node: sp.MatPow(_matrix(node.base), _scalar(node.exponent)).doit(deep=False),
    Transposed: lambda node: _matrix(node.arg).T,
    SumOver: lambda node: sp.Sum(_matrix(node.body), node.args[1:]),
    Variable: lambda node: sp.MatrixSymbol(node.name, *node.shape),
    Eye: lambda node: sp.Identity(node.rows),
    Ones: lambda node: sp.OneMatrix(*node.shape),
    Zeros: lambda node: sp.ZeroMatrix(*node.shape),
    Unit: _unit,
    Diagonal: lambda node: sp.DiagMatrix(_matrix(node.arg)),
    Table: _table,
    Blocks: _grid,
    Kronecker: lambda node: sp.KroneckerProduct(*map(_matrix, node.args)),
}


def _convert(node: Expr, table: dict[type, Callable[[Expr], Expr]]) -> Expr:
    if type(node) in table:
        return table[type(node)](node)
    if isinstance(node, Shorthand):
        return _convert(node.meaning, table)
    raise Unsupported(f"{node} has no plain SymPy form; simplify it first")


def _scalar(node: Expr) -> Expr:
    if type(node) in ARITHMETIC and not _of_matrices(node):
        return ARITHMETIC[type(node)](*map(_scalar, node.args))
    return _convert(node, _SCALARS) if isinstance(node, Node) else node


def _matrix(node: Expr) -> Expr:
    return sp.ImmutableMatrix([[_scalar(node)]]) if is_scalar(node) else _convert(node, _MATRICES)


def _plain(node: Expr) -> Expr:
    return _scalar(node) if is_scalar(node) else _matrix(node)


def to_sympy(expr: Any, unfold: bool = False) -> Expr:
    """The same value in SymPy's own classes, which may reorder and cancel. `unfold` also replaces names such as x̄."""
    node = written(expr)
    return _plain(walk.unfold(node) if unfold else node)
