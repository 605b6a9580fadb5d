"""Entries, sums over an index, and matrices given by their entries or blocks. Indices count from 1."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import sympy as sp

from betahat.model.algebra import Transposed, Unary, times
from betahat.model.atoms import Unit, check_index
from betahat.model.base import (
    ONE,
    SCALAR,
    Expr,
    Node,
    Shape,
    ShapeError,
    Shorthand,
    described,
    free,
    is_scalar,
    shape,
    size,
    written,
)


class _Indexed(Node):
    """One operand, followed by indices and sizes."""

    def __new__(cls, operand: Any, *indices: Any) -> Any:
        return cls._make(written(operand), *map(size, indices))

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.args[:1]

    @cached_property
    def free(self) -> frozenset[Expr]:
        return frozenset().union(*map(free, self.args))


class Entry(_Indexed):
    """`Entry(matrix, row, col=1)`."""

    def __new__(cls, matrix: Any, row: Any, col: Any = 1) -> Any:
        return super().__new__(cls, matrix, row, col)

    matrix = property(lambda self: self.args[0])
    row = property(lambda self: self.args[1])
    col = property(lambda self: self.args[2])

    def _conform(self) -> Shape:
        for index, length in zip(self.args[1:], shape(self.matrix), strict=True):
            check_index(index, length)
        return SCALAR


class _Line(_Indexed, Shorthand):
    matrix = property(lambda self: self.args[0])
    index = property(lambda self: self.args[1])

    def _conform(self) -> Shape:
        return shape(self.meaning)


class Row(_Line):
    """`Row(matrix, i)`: the i-th row, stood up as a column vector, as xᵢ is."""

    def _meaning(self) -> Expr:
        return times(Transposed(self.matrix), Unit(self.index, shape(self.matrix)[0]))


class Column(_Line):
    """`Column(matrix, j)`: the j-th column."""

    def _meaning(self) -> Expr:
        return times(self.matrix, Unit(self.index, shape(self.matrix)[1]))


class Binder(_Indexed):
    """A body in which some indices are bound. An inner binder may reuse an index; the innermost one wins."""

    body = property(lambda self: self.args[0])

    @property
    def bound(self) -> tuple[Expr, ...]:
        return self.args[1:2]

    @cached_property
    def free(self) -> frozenset[Expr]:
        limits = self.args[1 + len(self.bound) :]
        return (free(self.body) - set(self.bound)).union(*map(free, limits))


class _Range(Binder):
    index = property(lambda self: self.args[1])
    lower = property(lambda self: self.args[2])
    upper = property(lambda self: self.args[3])


class SumOver(_Range):
    """`SumOver(body, index, lower, upper)`. The body may be a matrix."""

    def _conform(self) -> Shape:
        return shape(self.body)


class ProductOver(_Range):
    """`ProductOver(body, index, lower, upper)`, of a scalar body."""

    def _conform(self) -> Shape:
        if not is_scalar(self.body):
            raise ShapeError(f"a product over an index needs scalar factors, not {described(self.body)}")
        return SCALAR


class Table(Binder):
    """`Table(body, i, j, rows, cols)`: the matrix whose general entry is the scalar `body`."""

    @property
    def bound(self) -> tuple[Expr, ...]:
        return self.args[1:3]

    def _conform(self) -> Shape:
        if not is_scalar(self.body):
            raise ShapeError(f"an entry must be a scalar, not {described(self.body)}")
        return self.args[3], self.args[4]


def column_of(body: Any, index: Expr, length: Any) -> Expr:
    """The vector whose entry `index` is `body`."""
    is_entry = isinstance(body, Entry) and body.row == index and index not in free(body.matrix)
    if is_entry and shape(body.matrix) == (length, ONE):
        return body.matrix
    return Table(body, index, sp.Symbol("_", integer=True), length, 1)


class Diagonal(Unary):
    """The square matrix with a column vector on its diagonal."""

    def _conform(self) -> Shape:
        rows, cols = shape(self.arg)
        if cols is not ONE:
            raise ShapeError(f"a diagonal is built from a column vector, not {described(self.arg)}")
        return rows, rows


class Blocks(Node):
    """A matrix written out cell by cell. A cell is a scalar or a matrix. Build it with `blocks`."""

    width = property(lambda self: int(self.args[-1]))

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.args[:-1]

    @property
    def grid(self) -> list[tuple[Expr, ...]]:
        cells, width = self.operands, self.width
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    @property
    def heights(self) -> list[Expr]:
        return [shape(row[0])[0] for row in self.grid]

    @property
    def widths(self) -> list[Expr]:
        return [shape(cell)[1] for cell in self.args[: self.width]]

    def _conform(self) -> Shape:
        heights, widths = self.heights, self.widths
        for row, height in zip(self.grid, heights, strict=True):
            for cell, top, width in zip(row, self.args, widths, strict=False):
                if shape(cell) != (height, width):
                    neighbour = row[0] if shape(cell)[0] != height else top
                    raise ShapeError(f"the block {described(cell)} does not line up with {described(neighbour)}")
        return sp.Add(*heights), sp.Add(*widths)


def blocks(grid: Sequence[Sequence[Any]]) -> Expr:
    """A matrix from its rows of cells."""
    if not grid or not grid[0] or any(len(row) != len(grid[0]) for row in grid):
        raise ShapeError("every row of a matrix needs the same number of entries")
    return Blocks(*(cell for row in grid for cell in row), len(grid[0]))
