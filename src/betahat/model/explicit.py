"""Working out an expression whose matrices are given by their entries, in SymPy's explicit matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from operator import add

import sympy as sp
from sympy.matrices.exceptions import NonInvertibleMatrixError

from betahat.errors import BetahatError
from betahat.model import algebra as a
from betahat.model.atoms import Named, Variable
from betahat.model.base import Expr, Node, Shorthand, described, is_scalar, shape
from betahat.model.elements import MOST_TERMS, owner, plain
from betahat.model.indexing import Blocks, Diagonal, Entry, SumOver, Table
from betahat.model.operators import At, Gradient, Moment
from betahat.model.structure import Kronecker, Rank, Vec
from betahat.model.to_sympy import element
from betahat.model.views import View
from betahat.model.walk import entry_of, replace


def _product(left: Expr, right: Expr) -> Expr:
    result = left * right
    return result[0, 0] if result.is_Matrix and result.shape == (1, 1) else result


def as_matrix(value: Expr) -> Expr:
    return value if value.is_Matrix else sp.ImmutableMatrix([[value]])


def _joined(width: int, *cells: Expr) -> Expr:
    bands = (sp.Matrix.hstack(*map(as_matrix, cells[start : start + width])) for start in range(0, len(cells), width))
    whole = sp.ImmutableMatrix(sp.Matrix.vstack(*bands))
    return whole[0, 0] if whole.shape == (1, 1) else whole


def _rank(value: Expr) -> Expr:
    if not all(entry.is_Rational for entry in as_matrix(value).flat()):
        raise BetahatError("a rank turns on the values of the entries, so each must be a rational number")
    return sp.Integer(as_matrix(value).rank())


OPERATIONS: dict[type, Callable[..., Expr]] = {
    a.Plus: lambda *terms: reduce(add, [term for term in terms if term != 0] or [sp.S.Zero]),
    a.Negated: lambda value: -value,
    a.Times: lambda *factors: reduce(_product, factors),
    a.Over: lambda top, bottom: top / bottom,
    a.Power: lambda base, exponent: base**exponent,
    a.Transposed: lambda value: value.T if value.is_Matrix else value,
    a.Trace: lambda value: as_matrix(value).trace(),
    a.Determinant: lambda value: as_matrix(value).det(),
    a.Log: sp.log,
    a.Exp: sp.exp,
    Diagonal: lambda column: sp.ImmutableMatrix(sp.diag(*as_matrix(column))),
    Blocks: _joined,
    Kronecker: lambda *factors: _joined(1, sp.kronecker_product(*map(as_matrix, factors))),
    Vec: lambda value: _joined(1, as_matrix(value).vec()),
    Rank: _rank,
}


def applied(node: Expr, value_of: Callable[[Expr], Expr]) -> Expr:
    """One of the `OPERATIONS`, on the values of its operands."""
    settings = [node.width] if isinstance(node, Blocks) else []
    try:
        return OPERATIONS[type(node)](*settings, *map(value_of, node.operands))
    except NonInvertibleMatrixError:
        raise BetahatError(f"{described(node.base)} has no inverse") from None


def _is_whole(node: Expr) -> bool:
    """A variable, a name that depends on one, or an entry of either."""
    return isinstance(owner(node), (Variable, Named)) and bool(owner(node).free)


def _parts(node: Expr) -> Iterator[Expr]:
    yield node
    for operand in node.operands if isinstance(node, Node) and not _is_whole(node) else ():
        yield from _parts(operand)


def is_written_out(node: Expr) -> bool:
    """Whether every matrix in it has a fixed size and is given by its entries."""
    return not any(
        isinstance(part, (Moment, Gradient, At))
        or (_is_whole(part) and not is_scalar(part))
        or not all(side.is_Integer and side <= MOST_TERMS for side in (*shape(part), *_limits(part)))
        for part in _parts(node)
    )


def _limits(node: Expr) -> tuple[Expr, ...]:
    return node.args[2:] if isinstance(node, SumOver) else ()


@lru_cache(maxsize=1024)
def worked_out(node: Expr) -> Expr:
    """A scalar or an explicit matrix, for a node that `is_written_out`."""
    if not isinstance(node, Node) or _is_whole(node):
        return plain(node)
    if type(node) in OPERATIONS:
        return applied(node, worked_out)
    if isinstance(node, Shorthand):
        return worked_out(node.meaning)
    if isinstance(node, Entry):
        return as_matrix(worked_out(node.matrix))[node.row - 1, node.col - 1]
    if isinstance(node, SumOver):
        terms = (worked_out(replace(node.body, {node.index: at})) for at in sp.Range(node.lower, node.upper + 1))
        return OPERATIONS[a.Plus](*terms)
    if isinstance(node, Table):
        cells = ((i + 1, j + 1) for i in sp.Range(node.rows) for j in sp.Range(node.cols))
        return _joined(node.cols, *(worked_out(entry_of(node, *at)) for at in cells))
    return element(node, sp.S.Zero, sp.S.Zero) if is_scalar(node) else node.as_explicit()


def opened(node: Expr) -> Expr | None:
    """A product or an entry in plain arithmetic, unless that takes a symbolic inverse, which may be huge."""
    for part in _parts(node):
        inverse = isinstance(part, (a.Power, a.Determinant)) and not is_scalar(part.args[0])
        if isinstance(part, (Moment, Gradient, At)) or ((inverse or isinstance(part, View)) and part.free):
            return None
    if is_written_out(node) and not _is_whole(node):
        return worked_out(node)
    return element(node.matrix, node.row - 1, node.col - 1) if isinstance(node, Entry) else None
