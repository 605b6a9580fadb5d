"""A user's own SymPy objects, tied to the model: a symbol with the name of one of its quantities means that one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model import Entry, Expr, LinearModel, Node, Variable, nodes_of, subexpressions, written
from betahat.model.atoms import UNLABELLED
from betahat.model.base import described
from betahat.model.indexing import Binder, ProductOver, SumOver


def _swapped(trees: list[Expr], mapping: dict[Expr, Expr]) -> list[Expr]:
    """Leaves replaced as they stand, whatever binds their indices."""

    @cache
    def visit(node: Expr) -> Expr:
        if isinstance(node, Node) and node.operands:
            return node.with_operands(*map(visit, node.operands))
        return mapping.get(node, node)

    return [visit(tree) for tree in trees] if mapping else trees


def _counts(nodes: list[Expr], m: LinearModel) -> dict[Expr, Expr]:
    """Symbols named n, k, p or sigma that are neither indices nor the model's own."""
    plain = {arg for node in nodes for arg in (node, *node.args) if isinstance(arg, (sp.Symbol, sp.Add, sp.Mul))}
    if not plain:
        return {}
    counts = {"n": m.n, "k": m.k, "p": m.p, "sigma": m.sigma}
    taken = {index for node in nodes if isinstance(node, Binder) for index in node.bound}
    loose = {symbol for arg in plain for symbol in arg.free_symbols} - taken - m.n.free_symbols - m.k.free_symbols
    return {s: counts[s.name] for s in loose if type(s) is sp.Symbol and counts.get(s.name, s) != s}


def _variables(nodes: list[Expr], m: LinearModel, ours: bool) -> dict[Expr, Expr]:
    """The model's X, y and β for plain variables of the same name and shape. With `ours`, a misfit is an error."""
    own = {"X": m.X, "y": m.y, "beta": m.beta}
    same: dict[Expr, Expr] = {}
    for node in nodes:
        if isinstance(node, Variable) and own.get(node.name, node) != node:
            labelled, fits = node.labels != UNLABELLED, node.shape == own[node.name].shape
            if labelled or (ours and not fits):
                raise BetahatError(f"{described(node)} belongs to another model than {m!r}; pass that model")
            same[node] = own[node.name] if fits else node
    return same


def _span(ends: list[Expr], sign: int, name: str) -> Expr:
    """The least or the greatest of some limits."""
    for end in ends:
        if all((sign * (end - other)).is_nonnegative for other in ends):
            return end
    raise BetahatError(f"cannot tell the length of {name}: its index runs to {' and '.join(map(str, ends))}")


def _fixed(indexed: list[Expr], node: Expr, axis: int) -> list[Expr]:
    """The entries of the same base that have a number for this index."""
    same = [other for other in indexed if other.base == node.base]
    if any(len(other.indices) != len(node.indices) for other in same):
        raise BetahatError(f"{node.base} is used with different numbers of indices")
    return [other for other in same if other.indices[axis].is_Integer]


def _entries(nodes: list[Expr], m: LinearModel) -> dict[Expr, Expr]:
    """Each `Indexed` as an entry of a variable that is just large enough for every sum over it."""
    indexed = [node for node in nodes if isinstance(node, sp.Indexed)]
    ranges: dict[tuple[str, int], set[tuple[Expr, ...]]] = {}
    for node in nodes if indexed else ():
        for part in subexpressions(node.body) if isinstance(node, (SumOver, ProductOver)) else ():
            for axis, index in enumerate(part.indices) if isinstance(part, sp.Indexed) else ():
                if index.has(node.index):
                    ends = (index.xreplace({node.index: end}) for end in (node.lower, node.upper))
                    ranges.setdefault((part.base.name, axis), set()).add(tuple(ends))
    found = {}
    for node in indexed:
        if len(node.indices) > 2:
            raise BetahatError(f"{node} has more than two indices")
        name, places, lengths = node.base.name, [], []
        for axis, index in enumerate(node.indices):
            lowers, uppers = zip(*ranges.get((name, axis), [(sp.S.One, m.n)]), strict=True)
            first = _span([*lowers, *(other.indices[axis] for other in _fixed(indexed, node, axis))], -1, name)
            last = _span([*uppers, *([m.n] if all((m.n - upper).is_Integer for upper in uppers) else [])], 1, name)
            places.append(index - first + 1)
            lengths.append(last - first + 1)
        found[node] = Entry(Variable(name, lengths[0], lengths[1] if lengths[1:] else 1), *places)
    return found


def bind(values: Sequence[Any], m: LinearModel | None) -> list[Expr]:
    trees = [written(value) for value in values]
    nodes = nodes_of(object, *trees)
    if m is None:
        return _swapped(trees, _entries(nodes, LinearModel()))
    if counts := _counts(nodes, m):
        trees = [tree.xreplace(counts) for tree in trees]
        nodes = list(subexpressions(*trees))
    entries = _entries(nodes, m)
    same = _variables(
        [*nodes, *(entry.matrix for entry in entries.values())], m, any(isinstance(v, Node) for v in values)
    )
    entries = {node: entry.with_operands(same.get(entry.matrix, entry.matrix)) for node, entry in entries.items()}
    return _swapped(trees, entries | same)
