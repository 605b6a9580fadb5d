"""What a `Regression` is given, checked and made into expressions. Each error names the argument by its `role`."""

from __future__ import annotations

from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Over, Times, is_zero
from betahat.model.atoms import Named, Ones, Variable
from betahat.model.base import ONE, Expr, Shape, ShapeError, described, is_scalar, shape, shape_text, size, written
from betahat.model.indexing import Blocks, Column, blocks


def expression(value: Any, role: str) -> Expr:
    if not isinstance(value, (sp.Expr, sp.MatrixBase, int, float)) or isinstance(value, bool):
        raise BetahatError(f"{role} must be an expression, not {type(value).__name__}")
    return written(value)


def shaped(value: Any, role: str, *shapes: Shape) -> Expr:
    value = expression(value, role)
    if shape(value) not in shapes:
        raise ShapeError(f"{role} must be {' or '.join(map(shape_text, shapes))}, not {described(value)}")
    return value


def index_in(value: Any, length: Expr, shift: int = 0) -> Expr:
    index = size(shaped(value, "an index", (ONE, ONE))) + shift
    if index.is_Number and (not index.is_Integer or index < 1) or (index - length).is_positive:
        raise ShapeError(f"index {value} is outside the range {1 - shift} to {length - shift}")
    return index


def side_by_side(value: Any, rows: Expr, role: str) -> Expr:
    """One matrix from a list of columns and blocks."""
    parts = [expression(part, role) for part in (value if isinstance(value, (list, tuple)) else [value])]
    parts = [Ones(rows) if part is ONE else part for part in parts]
    for part in parts:
        if shape(part)[0] != rows:
            raise ShapeError(f"{described(part)} in {role} must have the {rows} rows of the response")
    if not parts:
        raise BetahatError(f"{role} must have at least one column")
    return parts[0] if len(parts) == 1 else blocks([parts])


def shows_ones(design: Expr, first: bool = False) -> bool:
    """Whether it is written with a column of ones (as its `first`), perhaps rescaled or times a square matrix."""
    if isinstance(design, Blocks):
        grid = [row[:1] if first else row for row in design.grid]
        stacked = first or len(grid) > 1
        whole = any(all(shows_ones(cell, stacked) for cell in column) for column in zip(*grid, strict=True))
        cells = [(i == j, cell) for i, row in enumerate(design.grid) for j, cell in enumerate(row)]
        diagonal = design.width == len(grid) and all(shows_ones(cell) if own else is_zero(cell) for own, cell in cells)
        return whole or (diagonal and not first)
    if isinstance(design, Times):
        factors = [factor for factor in design.args if not is_scalar(factor)]
        return bool(factors) and shape(factors[0]) == shape(design) and shows_ones(factors[0], first)
    if isinstance(design, Column):
        return design.index is ONE and shows_ones(design.matrix, first=True)
    if isinstance(design, (Variable, Named)) and design.name == "X" and design.labels.intercept:
        return True
    if isinstance(design, (Named, Over)):
        return shows_ones(design.args[0], first)
    return isinstance(design, Ones) or design is ONE
