"""From the values of a formula's variables to those of X, y and the weights, as exact SymPy numbers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from statistics import median
from typing import Any

import sympy as sp

from betahat.errors import BetahatError, unknown
from betahat.formula import Expression, Operation, leaves
from betahat.formula.syntax import COMPARISONS
from betahat.model.base import Expr, is_scalar, written
from betahat.model.design import Input, is_statistic
from betahat.model.design_facts import weights
from betahat.model.elements import plain
from betahat.model.indexing import Entry
from betahat.model.meanings import OPERATIONS, Meanings, input_of
from betahat.model.walk import nodes_of


def _variance(values: Sequence[Expr]) -> Expr:
    mean = sp.Add(*values) / len(values)
    return sp.Add(*((value - mean) ** 2 for value in values)) / (len(values) - 1)


_STATISTICS: dict[str, Callable[..., Expr]] = {
    "sum": lambda values: sp.Add(*values),
    "mean": lambda values: sp.Add(*values) / len(values),
    "var": _variance,
    "sd": lambda values: sp.sqrt(_variance(values)),
    "median": median,
    "min": min,
    "max": max,
}
_CONDITIONS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "&": lambda first, second: first != 0 and second != 0,
    "|": lambda first, second: first != 0 or second != 0,
    "!": lambda test: test == 0,
    "is.na": lambda _: False,
}


def _inputs(own: Meanings, name: str, cells: Sequence[Any], number: Callable[[Any], Expr]) -> dict[Input, list[Expr]]:
    """A factor's cells give the indicator of each level."""
    design = own.design
    if not (indicators := design.indicators(name)):
        return {design.input(name): [*map(number, cells)]}
    for level in map(str, cells) if name in design.levels else ():
        if level not in design.levels[name]:
            raise unknown(f"level of {name}", level, design.levels[name])
    numbers = {design.input(name): [*map(number, cells)]} if name in design.names.values() else {}
    return numbers | {part: [sp.Integer(str(cell) == part.level) for cell in cells] for part in indicators}


def values_of(own: Meanings, given: Mapping[str, Any], number: Callable[[Any], Expr], i: Expr) -> dict[Expr, Any]:
    """Each variable is given a list, for all the observations; or each one value, for observation i.

    What cannot be worked out from them stays a symbol.
    """
    known: dict[Input, list[Expr]] = {}
    for name, cells in given.items():
        known |= _inputs(own, name, cells if isinstance(cells, list) else [cells], number)
    sizes = {
        len(cells) if isinstance(cells, list) else None
        for name, cells in given.items()
        if own.design.indicators(name) or not is_statistic(own.design.input(name))
    }
    if len(sizes) > 1 or 0 in sizes:
        raise BetahatError("give each variable one value, or each a list of the same length")
    count = next(iter(sizes), None)
    rows = [i] if count is None else [*sp.Range(1, count + 1)]

    @cache
    def value(node: Any, row: int) -> Expr:
        if node in known:
            return known[node][0 if is_statistic(node) else row]
        if not isinstance(node, Operation):
            return plain(own.at(node, rows[row]))
        if is_statistic(node) and row:
            return value(node, 0)
        if is_statistic(node):
            cells = [value(node.operands[0], place) for place in range(count or 0)]
            whole = own.design.complete and cells and all(cell.is_number for cell in cells)
            return _STATISTICS[node.name](cells) if whole else plain(own.at(node, 1))
        if node.name == "ifelse" and (test := value(node.operands[0], row)).is_number:
            return value(node.operands[1 if test != 0 else 2], row)
        operands = [value(operand, row) for operand in node.operands] if node.name not in ("ifelse", "poly") else []
        if node.name in OPERATIONS:
            found = plain(OPERATIONS[node.name](*map(written, operands)))
            if found.is_number and not found.is_real:
                raise BetahatError(f"{own.at(node, rows[row])} has no value")
            return found
        if node.name in _CONDITIONS and all(operand.is_number for operand in operands):
            return sp.Integer(bool(_CONDITIONS[node.name](*operands)))
        return plain(own.at(node, rows[row]))

    def column(expression: Expression) -> list[Expr]:
        return [value(expression, row) for row in range(1 if is_statistic(expression) else len(rows))]

    columns = {place: column(expression) for place, expression in (own.inputs | own.columns | weights(own)).items()}
    if not known.keys() >= {*leaves(own.design.formula.target.expression)}:
        del columns[own.y, 1]  # Or ε would be worked out from symbols.
    if count is None:
        entries = {v.at(1 if v.rows == 1 else i, j): cells[0] for (v, j), cells in columns.items()}
        return {entry: cell for entry, cell in entries.items() if cell != entry}
    X = [[1] * count] * own.design.intercept + [columns.pop(place) for place in own.columns if place[0] == own.X]
    return {own.X: [*map(list, zip(*X, strict=True))], **{variable: cells for (variable, _), cells in columns.items()}}


def in_columns(expr: Expr, own: Meanings) -> Expr:
    """A scalar with the entries of X and y for their meanings, in whatever form SymPy has left those."""
    entries = (entry for entry in nodes_of(Entry, expr) if input_of(entry) and entry.matrix in own.other_variables)
    rows = dict.fromkeys(entry.row for entry in entries if entry.matrix.rows == own.n)
    if not rows or not is_scalar(expr):
        return expr
    offset, response = own.design.formula.offset, own.design.formula.response.expression
    derived = sorted(own.derived.items(), key=lambda item: -getattr(item[1], "size", 1))
    pairs = [(own.at(column, row), v.at(row, j)) for (v, j), column in derived for row in rows]
    pairs += [(own.at(response, row), own.y.at(row) + own.at(offset.expression, row)) for row in rows if offset]
    return written(plain(expr).subs([(plain(meant), plain(entry)) for meant, entry in pairs]))
