"""SymPy's `subs` and `xreplace` on our nodes. A key is found wherever the value depends on it: inside a name, and
inside the matrix that it is an entry of. A name that changes gives way to its changed definition.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Transposed
from betahat.model.atoms import Argument, Named, Unit, Variable, is_dummy
from betahat.model.base import Expr, Node, ShapeError, described, free, is_scalar, shape, written
from betahat.model.elements import MOST_TERMS, is_error, owner, parameters, plain, unwrapped
from betahat.model.explicit import is_written_out, worked_out
from betahat.model.indexing import Entry, Table, blocks
from betahat.model.meanings import spelled
from betahat.model.operators import Gradient, Moment
from betahat.model.walk import nodes_of, replace, subexpressions

Rule = Mapping[Any, Any]
_OF_THE_MODEL = ("X", "y", "beta", "sigma")  # A moment depends on these in ways that its operands do not show.


def settled(node: Expr) -> Expr:
    """A scalar as plain SymPy, and a matrix of numbers worked out."""
    if is_scalar(node):
        return plain(node)
    return worked_out(node) if not node.free and is_written_out(node) else node


def subs(node: Expr, old: Expr, new: Expr) -> Expr:
    if is_scalar(node):
        return in_scalar(node, {old: new}, lambda expr: expr._subs(old, new))
    result = _in_node(node, {old: new})
    return node if result == node else settled(result)


def xreplace(node: Expr, rule: Rule) -> Expr:
    result = in_scalar(node, rule) if is_scalar(node) else _in_node(node, rule)
    return node if result == node else result


def in_scalar(node: Expr, rule: Rule, change: Callable[[Expr], Expr] | None = None) -> Expr:
    """As plain SymPy. `change` applies the rule to a plain expression."""
    if node in rule:
        value = unwrapped(rule[node])
        if getattr(value, "is_Matrix", False) and not is_scalar(written(value)):
            raise ShapeError(f"cannot put {described(written(value))} for {described(node)}")
        return plain(written(value)) if getattr(value, "is_Matrix", False) else sp.sympify(value, strict=True)
    if (through := with_columns(node, rule)) != node:
        changed = change(plain(through)) if change else plain(through).xreplace(rule)
        return plain(node) if changed == plain(through) else changed
    resized = _sizes(node, rule)
    rule = {key: new for key, new in rule.items() if key in resized or _may_hold(node, key)}
    if not rule:
        return plain(node)
    opened = plain(node)
    whole = resized or any(Argument.is_meant(unwrapped(key), new) for key, new in rule.items())
    if not whole and isinstance(node, Named) and not is_error(node) and not rule.keys() & _indices(node):
        opened = plain(node.definition)
    elif whole or opened == node or any(_is_part(unwrapped(key), node) for key in rule):
        return plain(_in_node(node, rule))
    changed = change(opened) if change else opened.xreplace(rule)
    return plain(node) if changed == opened else changed


def with_columns(node: Expr, rule: Rule) -> Expr:
    """A column of a formula follows the variable that it is made from."""
    found = spelled(node, map(unwrapped, rule), lambda part: is_error(part) or isinstance(part, Moment))
    if found is not node and len(nodes_of(Table, found)) > len(nodes_of(Table, node)):
        raise BetahatError(
            f"to put a variable's value into {node}, fix a small n, or give all its values to substitute"
        )
    return found


def _may_hold(node: Expr, key: Any) -> bool:
    """A symbol that is only a bound index is not the same as one outside."""
    return not isinstance(key, sp.Symbol) or key in node.free or key in parameters(node)


def _indices(name: Expr) -> set[Expr]:
    return {symbol for index in name.indices for symbol in index.free_symbols}


def _is_part(key: Any, node: Expr) -> bool:
    """A compound part as it was written, which SymPy's arithmetic may take apart."""
    return isinstance(key, Node) and is_scalar(key) and plain(key) != key and key in set(subexpressions(node))


def _sizes(node: Expr, rule: Rule) -> dict[Expr, Expr]:
    symbols = [key for key in rule if isinstance(key, sp.Symbol)]
    sides = {side for part in subexpressions(node) for side in shape(part)} if symbols else ()
    found = {key: sp.sympify(rule[key], strict=True) for key in symbols if any(side.has(key) for side in sides)}
    for key, value in found.items():
        if value.is_number and not (value.is_Integer and value >= 0):
            raise BetahatError(f"{key} is a size, so it must be a whole number, not {value}")
    return found


def _in_node(node: Expr, rule: Rule) -> Expr:
    if any(map(is_dummy, rule.values())) and nodes_of(Gradient, node):  # Code has no form for a derivative.
        node = written(node.doit())
    node = with_columns(node, rule)
    sizes, parts = _sizes(node, rule), dict.fromkeys(subexpressions(node))
    mapping: dict[Expr, Expr] = {}
    entries: dict[Expr, dict[Expr, Expr]] = {}
    for key, value in ((unwrapped(key), value) for key, value in rule.items() if key not in sizes):
        if isinstance(key, Entry) and isinstance(key.matrix, (Variable, Named)) and not _is_symbol(node):
            if key.matrix in parts:
                entries.setdefault(key.matrix, {})[key] = mapping[key] = _fitted(key, value)
        elif key in parts or key in free(node):
            mapping[key] = _fitted(key, value)
    for moment in (part for part in parts if isinstance(part, Moment) and part not in mapping):
        inside = {*subexpressions(moment), *parameters(moment)}
        for key in (key for key in map(unwrapped, rule) if owner(key) in inside):
            if any(leaf.name in _OF_THE_MODEL for leaf in free(key)):
                raise BetahatError(f"cannot put a value for {key} inside {moment}; simplify it first")
    if mapping:
        unchanged = {part: part for part in parts if _stays(part, mapping, entries)}
        patched = {matrix: _patched(matrix, values) for matrix, values in entries.items()}
        node = replace(node, unchanged | patched | mapping)
    return node.xreplace(sizes)


def _is_symbol(node: Expr) -> bool:
    """An entry that depends on no other."""
    return isinstance(node, Entry) and (isinstance(node.matrix, Variable) or is_error(node))


def _stays(part: Expr, mapping: Rule, entries: Rule) -> bool:
    """The other entries of a matrix; and ε, unless code is to compute it."""
    if isinstance(part, Entry):
        return part.matrix in entries and not any(index.has(*mapping) for index in part.args[1:])
    return is_error(part) and not any(isinstance(value, Argument) for value in mapping.values())


def _fitted(key: Expr, value: Any) -> Expr:
    if Argument.is_meant(key, value):
        return Argument(value, key)
    value = written(value)
    if shape(value) != shape(key):
        hint = "" if all(side.is_Integer for side in shape(key)) else "; fix the sizes, or use betahat.substitute"
        raise ShapeError(f"cannot put {described(value)} for {described(key)}{hint}")
    return value


def _patched(matrix: Expr, values: Rule) -> Expr:
    """The matrix with these values for some of its entries."""
    rows, cols = shape(matrix)
    places = [index for entry in values for index in entry.args[1:]]
    if all(count.is_Integer for count in (rows, cols, *places)) and rows * cols <= MOST_TERMS:
        cells = ([matrix[i, j] for j in range(cols)] for i in range(rows))
        return blocks([[values.get(cell, cell) for cell in row] for row in cells])
    result = matrix
    for entry, value in values.items():
        place = Unit(entry.row, rows) if cols == 1 else Unit(entry.row, rows) * Transposed(Unit(entry.col, cols))
        result += (value - entry) * place
    return result
