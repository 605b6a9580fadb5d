"""From a subscript to the place that it names in a column or a matrix."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import (
    INDEX_LETTERS,
    OBSERVATION_LETTERS,
    index_parts,
    inside,
)
from betahat.checker.meanings.scope import Scope, Unknown, index_symbol
from betahat.checker.setting.usage import PASSAGE
from betahat.model import Expr, ShapeError
from betahat.reader import syntax as s


def index_value(scope: Scope, node: s.Node) -> Expr | None:
    """A subscript as a number, an index or a size; None if it is a label."""
    if isinstance(node, s.Group) and isinstance(inside(node), s.Sum):
        node = inside(node)
    if isinstance(node, s.Number):
        return sp.Integer(node.digits) if node.digits.isdigit() else None
    if isinstance(node, s.Name) and node.font != "roman":
        if node.text in scope.bound:
            return scope.bound[node.text]
        size = scope.size(node.text) if node.text not in "km" or scope.line.has_dots else None
        return index_symbol(node.text) if size is None and node.text in INDEX_LETTERS else size
    if isinstance(node, s.Sum) and set(node.signs) <= {"+", "-"} and (terms := _values(scope, node.terms)):
        return sp.Add(*(-term if sign == "-" else term for sign, term in zip(node.signs, terms, strict=True)))
    return None


def _values(scope: Scope, nodes: Sequence[s.Node]) -> list[Expr] | None:
    """None if any is a label."""
    values = [value for node in nodes if (value := index_value(scope, node)) is not None]
    return values if len(values) == len(nodes) else None


def indices(scope: Scope, index: s.Node | None, pair: bool = False) -> list[Expr] | None:
    """With `pair`, the digits of x₁₂ are two indices."""
    if pair and isinstance(index, s.Number) and len(index.digits) == 2 and index.digits.isdigit():
        return [sp.Integer(digit) for digit in index.digits]
    values = _values(scope, index_parts(index))
    return None if values and len(values) > 2 else values


def entry(matrix: Expr, *place: Expr) -> Expr:
    try:
        return matrix if m.is_scalar(matrix) and set(place) == {1} else m.Entry(matrix, *place)
    except ShapeError as error:
        raise Unknown(f"in the model as we read it, {error}") from None


def coefficient_place(scope: Scope, number: Expr, letter: str = "b") -> Expr:
    """In a passage, only the letters of coefficients count from the intercept's number, and all others from 1."""
    shifts = letter in ("b", scope.letters.coefficient) or not scope.usage.has(PASSAGE)
    return number + int(shifts and scope.m.intercept and not scope.choices.first)


def is_observation(node: s.Node | None) -> bool:
    return isinstance(node, s.Name) and node.text in {*OBSERVATION_LETTERS, "n", "N"}
