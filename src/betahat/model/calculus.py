"""SymPy's `diff`, `doit`, `expand` and `simplify` on our nodes.

Scalar arithmetic is left to SymPy, and matrix algebra goes to the proof core. A node does not know its model, so
nothing is assumed, and a moment stays as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.hooks import hook
from betahat.model.algebra import Times, Trace
from betahat.model.atoms import Named, Variable
from betahat.model.base import Expr, Node, is_scalar, shape, written
from betahat.model.elements import MOST_TERMS, is_error, owner, plain, unwrapped
from betahat.model.explicit import is_written_out, worked_out
from betahat.model.indexing import Binder, Entry
from betahat.model.meanings import input_of, meaning, through_columns, varying
from betahat.model.operators import At, Gradient, Moment, varied
from betahat.model.replacing import settled
from betahat.model.walk import nodes_of, replace, shown_nodes_of, stand_in, subexpressions


def _holding(parts: Sequence[Expr], node: Expr, work: Callable[[Expr], Expr]) -> Expr:
    """Work on the node while these parts of it pass for variables."""
    variables = {part: stand_in(part if isinstance(part, Named) else Variable("part", *shape(part))) for part in parts}
    return replace(work(replace(node, variables)), {variable: part for part, variable in variables.items()})


def _through_columns(node: Expr, wrt: Expr) -> Expr:
    return varying(node, wrt, lambda part: isinstance(part, Moment) or (isinstance(part, Entry) and is_error(part)))


def _by_column(node: Expr, column: Expr, meant: Expr) -> Expr:
    """By a derived column, such as log(xᵢ), through the one variable that it is made from."""
    inputs = [entry for entry in nodes_of(Entry, meant) if column.row == entry.row]
    if len(inputs) != 1:
        raise BetahatError(f"{column} is made from several variables; differentiate by one of them")
    return plain(node).diff(plain(inputs[0])) / plain(meant).diff(plain(inputs[0]))


def _gradient(node: Expr, wrt: Expr) -> Expr:
    if isinstance(name := owner(wrt), Named):
        variable = stand_in(name)
        slope = _gradient(replace(node, {name: variable}), replace(wrt, {name: variable}))
        return replace(slope, {variable: name})
    if nodes_of(Moment, node):
        return Gradient(node, wrt)
    node = _through_columns(node, wrt)
    gradient = Gradient(node, wrt)
    constants = [name for name in nodes_of(Named, node) if varied(wrt) not in name.free and not name.indices]
    errors = [entry for entry in nodes_of(Entry, node) if is_error(entry) and not entry.free & _bound(node)]
    return _holding([*constants, *errors], gradient, lambda held: hook("reduced")(held, tidy=True))


def _bound(node: Expr) -> set[Expr]:
    return {index for binder in nodes_of(Binder, node) for index in binder.bound}


def by_matrix(expr: Expr, wrt: Expr) -> Expr:
    """The derivative of a plain scalar by a matrix: entry by entry, if its size is fixed."""
    if not all(side.is_Integer for side in wrt.shape) or wrt.rows * wrt.cols > MOST_TERMS:
        return _gradient(written(expr), wrt)
    slopes = wrt.as_explicit().applyfunc(lambda entry: sp.S.Zero if entry.is_Number else expr.diff(entry))
    return slopes[0, 0] if is_scalar(wrt) else slopes


def of_scalar(node: Expr, wrt: Expr) -> Expr | None:
    """The derivative of one factor of a plain expression, by a symbol or an `Element`. None leaves it unevaluated."""
    if (opened := plain(node)) != node:
        return opened.diff(wrt)
    by = unwrapped(wrt)
    if node == by:
        return sp.S.One
    if input_of(node) and (meant := meaning(by)) is not None:
        return _by_column(node, by, meant)
    if (through := _through_columns(node, by)) != node:
        return plain(through).diff(wrt)
    if isinstance(node, Entry) and isinstance(by, Entry) and node.matrix == by.matrix:
        return sp.KroneckerDelta(node.row, by.row) * sp.KroneckerDelta(node.col, by.col)
    source = owner(by) if isinstance(owner(by), Named) else varied(by)
    if any(index.has(by) for index in node.args[1:] if isinstance(node, Entry)):
        return None
    if is_error(node) or (source not in set(subexpressions(node)) and not nodes_of(Moment, node)):
        return sp.S.Zero
    return plain(node.definition).diff(wrt) if isinstance(node, Named) else settled(_gradient(node, by))


def diff(node: Expr, variables: Sequence[Any], evaluate: bool) -> Expr:
    """By each variable in turn. As in SymPy, `x, 2` and `(x, 2)` mean twice."""
    order: list[Expr] = []
    for item in (part for one in variables for part in (one if isinstance(one, (tuple, list, sp.Tuple)) else [one])):
        if isinstance(item, (int, sp.Integer)) and order:
            order[-1:] *= int(item)
        else:
            order.append(written(item))
    if not variables:
        raise BetahatError(f"say what to differentiate {node} by")
    for wrt in order:
        node = written(node)
        if not evaluate or nodes_of(Moment, node):
            node = Gradient(node, wrt)
        elif is_scalar(node) and isinstance(wrt, (Entry, Named, sp.Symbol)) and is_scalar(wrt):
            node = plain(node).diff(plain(wrt))
        else:
            node = settled(_gradient(node, wrt))
    return node


def _opened(node: Expr) -> Expr | None:
    """A scalar that is more than one atom to SymPy."""
    return opened if is_scalar(node) and (opened := plain(node)) != node else None


def doit(node: Expr, **hints: Any) -> Expr:
    """Takes derivatives and sums, and works out matrices that are given by their entries. Names stay."""
    if (opened := _opened(node)) is not None:
        return opened.doit(**hints)
    if shown_nodes_of((Gradient, At), node) and not nodes_of(Moment, node):
        return settled(hook("reduced")(through_columns(node), tidy=True))
    return worked_out(node) if not _is_atom(node) and is_written_out(node) else settled(node)


def expand(node: Expr, **hints: Any) -> Expr:
    if (opened := _opened(node)) is not None:
        return opened.expand(**hints)
    return _rearranged(node, (Named, Moment, Gradient, At), tidy=False)


def simplify(node: Expr, **options: Any) -> Expr:
    """Where matrices are multiplied, SymPy's simplification cannot see what cancels."""
    if (opened := _opened(node)) is not None and not _multiplies_matrices(node):
        return sp.simplify(opened, **options)
    return _rearranged(through_columns(node), (Moment,), tidy=True)


def _multiplies_matrices(node: Expr) -> bool:
    return not all(is_scalar(arg) for part in shown_nodes_of((Times, Trace), node) for arg in part.args)


def _is_atom(node: Expr) -> bool:
    return not isinstance(node, Node) or isinstance(owner(node), (Variable, Named, Moment))


def _rearranged(node: Expr, held: tuple[type, ...], tidy: bool) -> Expr:
    if _is_atom(node):
        return settled(node)
    result = _holding(nodes_of(held, node), node, lambda expr: hook("reduced")(expr, tidy))
    return result if _multiplies_matrices(result) and result.free else settled(result)
