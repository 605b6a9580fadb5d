"""Sorting the symbols of a statement into sizes, free indices and variables."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.model.indexing import Binder
from betahat.model.operators import Moment


@dataclass
class Symbols:
    """`dimensions` are the sides of every matrix and the limits of every sum, and `sizes` the symbols that count."""

    dimensions: set[Expr] = field(default_factory=set)
    sizes: list[Expr] = field(default_factory=list)
    indices: dict[Expr, list[tuple[Expr, Expr]]] = field(default_factory=dict)  # Each use: the index and its length.
    positions: set[tuple[Expr, Expr]] = field(default_factory=set)  # The uses that hold no index symbol.
    variables: list[Expr] = field(default_factory=list)
    has_moments: bool = False


def free_in(exprs: Iterable[Expr]) -> frozenset[Expr]:
    return frozenset().union(*map(m.free, exprs))


def bound_in(exprs: Iterable[Expr]) -> set[Expr]:
    """The indices of the sums, products and tables."""
    return {index for node in m.nodes_of(Binder, *exprs) for index in node.bound}


def by_name(symbols: Iterable[Expr]) -> list[Expr]:
    """A fixed order, so that seeded trials do not depend on hashing."""
    return sorted(symbols, key=lambda symbol: (symbol.name, type(symbol).__name__))


def _uses(node: Expr) -> Iterable[tuple[Expr, Expr]]:
    if isinstance(node, m.Entry):
        return zip(node.args[1:], m.shape(node.matrix), strict=True)
    if isinstance(node, (m.Row, m.Column)):
        return [(node.index, m.shape(node.matrix)[isinstance(node, m.Column)])]
    return [node.args] if isinstance(node, m.Unit) else ()


def _free_uses(symbol: Expr, exprs: Iterable[Expr]) -> set[tuple[Expr, Expr]]:
    """A sum over the same letter does not limit the free index."""
    parts = {part for part in exprs if isinstance(part, m.Node) and symbol in part.free}
    parts = {part for part in parts if not (isinstance(part, Binder) and symbol in part.bound)}
    own = {use for part in parts for use in _uses(part)}
    return own | _free_uses(symbol, (inner for part in parts for inner in part.operands)) if parts else own


def symbols_of(*exprs: Expr) -> Symbols:
    found = Symbols()
    uses: set[tuple[Expr, Expr]] = set()
    limits: set[Expr] = set()
    bound: set[Expr] = set()
    for node in m.subexpressions(*exprs):
        if not isinstance(node, m.Node):
            continue
        found.dimensions.update(node.shape)
        uses.update(_uses(node))
        if isinstance(node, Binder):
            limits.update(node.args[1 + len(node.bound) :])
            bound.update(node.bound)
        elif isinstance(node, Moment):
            found.has_moments = True
    loose = free_in(exprs)
    sizes = {symbol for dimension in found.dimensions for symbol in dimension.free_symbols}
    sizes |= {symbol for limit in limits for symbol in limit.free_symbols if symbol in loose and symbol not in bound}
    outside = {symbol: _free_uses(symbol, exprs) for symbol in loose & bound}
    for index, length in uses:
        symbols = index.free_symbols - sizes
        if not symbols:
            found.positions.add((index, length))
        for symbol in symbols & loose:
            if (index, length) in outside.get(symbol, uses):
                found.indices.setdefault(symbol, []).append((index, length))
    rest = loose - sizes - found.indices.keys()
    counts = {symbol for symbol in rest if isinstance(symbol, sp.Symbol) and symbol.is_integer and symbol.is_positive}
    found.sizes, found.variables = by_name(sizes | counts), by_name(rest - counts)
    found.indices = {symbol: found.indices[symbol] for symbol in by_name(found.indices)}
    found.dimensions |= {limit for limit in limits if limit.is_Integer or not limit.is_nonpositive}
    return found


def is_size_or_index(name: Expr) -> bool:
    return bool(name.is_Symbol and name.is_integer)


def is_index(name: Expr) -> bool:
    """An index such as i. Sizes are integers too, but are known to be positive."""
    return bool(name.is_Symbol and name.is_integer and not name.is_positive)
