"""Searching a tree and substituting in it, with due respect for bound indices and variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count

import sympy as sp

from betahat.model.atoms import Named, Unit, Variable
from betahat.model.base import Expr, Node, free, shape, size
from betahat.model.indexing import Binder, Column, Entry, Row
from betahat.model.operators import At, Gradient, varied


def subexpressions(*roots: Expr, through_names: bool = True) -> Iterator[Expr]:
    """Each distinct subexpression once, parents first, from left to right."""
    seen = set()
    stack = list(reversed(roots))
    while stack:
        expr = stack.pop()
        if expr not in seen:
            seen.add(expr)
            yield expr
            if isinstance(expr, Node) and (through_names or not isinstance(expr, Named)):
                stack.extend(reversed(expr.operands))


@lru_cache(maxsize=256, typed=True)
def _parts(*roots: Expr) -> tuple[Expr, ...]:
    return tuple(subexpressions(*roots))


def nodes_of(kind: type | tuple[type, ...], *roots: Expr) -> list[Expr]:
    """The subexpressions of this class, or of one of these classes."""
    return [node for node in _parts(*roots) if isinstance(node, kind)]


def shown_nodes_of(kind: type | tuple[type, ...], *roots: Expr | None) -> list[Expr]:
    """The same, without looking inside names. A side that could not be built is None, and has none."""
    built = (root for root in roots if root is not None)
    return [node for node in subexpressions(*built, through_names=False) if isinstance(node, kind)]


def fresh_index(*exprs: Expr) -> Expr:
    """An index that is free in none of the expressions."""
    taken = {symbol.name for expr in exprs for symbol in free(expr)}
    names = (letter + "'" * primes for primes in count() for letter in "ijlmrst")
    return sp.Symbol(next(name for name in names if name not in taken), integer=True)


def replace(expr: Expr, mapping: Mapping[Expr, Expr]) -> Expr:
    """Put each value for its key, all at once. A key is a variable, an index or any subexpression.

    Sizes are left alone. A name whose definition changes gives way to the changed definition, unless only its own
    indices changed. A derivative whose variable is replaced becomes that derivative `At` the value.
    """
    needs = [free(key) for key in mapping]
    done: dict[Expr, Expr] = dict(mapping)

    def visit(node: Expr) -> Expr:
        if node not in done:
            touched = isinstance(node, Node) and any(need <= node.free for need in needs)
            done[node] = rebuild(node) if touched else node
        return done[node]

    def rebuild(node: Expr) -> Expr:
        if isinstance(node, Binder):
            return _under_binder(node, mapping)
        if isinstance(node, At):
            return _at(node.body, node.variable, visit(node.value), mapping)
        if isinstance(node, Gradient):
            variable = varied(node.wrt)
            if variable in mapping:
                return _at(node, variable, mapping[variable], mapping)
            if any(variable in free(value) for key, value in mapping.items() if key in node.free):
                return _held_fixed(node, mapping)
        if isinstance(node, Unit):
            return Unit(_index(node.index, mapping), node.args[1])
        operands = [visit(operand) for operand in node.operands]
        if isinstance(node, (Entry, Row, Column)):
            return type(node)(*operands, *(_index(index, mapping) for index in node.args[1:]))
        if isinstance(node, Named) and operands[0] != node.definition:
            indices = tuple(_index(index, mapping) for index in node.indices)
            return operands[0] if indices == node.indices else Named(operands[0], node.name, node.labels, indices)
        return node.with_operands(*operands)

    return visit(expr)


def entry_of(table: Expr, row: Expr, col: Expr) -> Expr:
    """The general entry of a `Table`, at these indices."""
    return replace(table.body, dict(zip(table.bound, (row, col), strict=True)))


def _index(index: Expr, mapping: Mapping[Expr, Expr]) -> Expr:
    return index.xreplace({symbol: size(mapping[symbol]) for symbol in index.free_symbols if symbol in mapping})


def _outside(mapping: Mapping[Expr, Expr], *bound: Expr) -> dict[Expr, Expr]:
    return {key: value for key, value in mapping.items() if free(key).isdisjoint(bound)}


def _under_binder(node: Expr, mapping: Mapping[Expr, Expr]) -> Expr:
    inner = _outside(mapping, *node.bound)
    incoming = [value for key, value in inner.items() if free(key) <= free(node.body)]
    bound: list[Expr] = []
    for index in node.bound:
        if any(index in free(value) for value in incoming):  # It would capture an index of the value.
            inner[index] = fresh_index(node.body, *incoming, *node.bound, *bound)
        bound.append(inner.get(index, index))
    limits = (_index(limit, mapping) for limit in node.args[1 + len(bound) :])
    return node.func(replace(node.body, inner), *bound, *limits)


def _at(body: Expr, variable: Expr, value: Expr, mapping: Mapping[Expr, Expr]) -> Expr:
    inner = {key: new for key, new in _outside(mapping, variable).items() if free(key) <= free(body)}
    if any(variable in free(new) for new in inner.values()):
        return _held_fixed(body, {**inner, variable: value})
    return At(replace(body, inner), variable, value)


def _held_fixed(body: Expr, mapping: Mapping[Expr, Expr]) -> Expr:
    """Substitute from outside, so that a derivative in the body does not see the values vary."""
    variables = {key: value for key, value in mapping.items() if free(key) == {key} and key in free(body)}
    stand_ins = {key: stand_in(key) for key in variables}
    for key, other in stand_ins.items():
        body = At(body, key, other)
    for key, other in stand_ins.items():
        body = At(body, other, variables[key])
    return body


def stand_in(variable: Expr) -> Expr:
    """A new variable of the same shape, equal to no other."""
    return Variable(f"{variable.name}#{sp.Dummy().dummy_index}", *shape(variable))


def unfold(expr: Expr) -> Expr:
    """Replace every name by its definition."""
    if isinstance(expr, Named):
        return unfold(expr.definition)
    return expr.with_operands(*map(unfold, expr.operands)) if isinstance(expr, Node) and expr.operands else expr
