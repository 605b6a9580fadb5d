"""A matrix of trial numbers. A scalar is 1×1."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import add, mul

import sympy as sp
from flint import fmpq, fmpq_mat

from betahat.model import Expr
from betahat.proof.trials.jets import ONE, ZERO, Jet, Number, Undefined, constant_term, negligible, reciprocal
from betahat.proof.verdict import Undecided

MOST_CELLS = 250_000


@dataclass(frozen=True, slots=True)
class Grid:
    rows: list[list[Number]]

    @staticmethod
    def of(value: Number) -> Grid:
        return Grid([[value]])

    @staticmethod
    def build(height: int, width: int, entry: Callable[[int, int], Number]) -> Grid:
        """`entry` takes a row and a column, counting from 0."""
        if height < 1 or width < 1:
            raise Undefined("an empty matrix")
        if height * width > MOST_CELLS:
            raise Undecided(f"a {height}×{width} matrix is past the limit of {MOST_CELLS:,} entries")
        return Grid([[entry(i, j) for j in range(width)] for i in range(height)])

    @staticmethod
    def identity(size: int) -> Grid:
        return Grid.build(size, size, lambda i, j: ONE if i == j else ZERO)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def scalar(self) -> Number:
        return self.rows[0][0]

    @property
    def exact(self) -> bool:
        return {type(value) for row in self.rows for value in row} == {fmpq}

    @property
    def T(self) -> Grid:
        return Grid([list(column) for column in zip(*self.rows, strict=True)])

    def __iter__(self) -> Iterator[Number]:
        return (value for row in self.rows for value in row)

    def map(self, function: Callable[[Number], Number]) -> Grid:
        return Grid([[function(value) for value in row] for row in self.rows])

    def with_column(self, place: int, column: Iterable[Number]) -> Grid:
        """`place` counts from 0."""
        return Grid([[*row[:place], entry, *row[place + 1 :]] for row, entry in zip(self.rows, column, strict=True)])

    def __neg__(self) -> Grid:
        return self.map(lambda value: -value)

    def __add__(self, other: Grid) -> Grid:
        if self.shape != other.shape:  # Only the number 0 may be added to a matrix.
            return other if self.shape == (1, 1) else self
        return Grid([list(map(add, *pair)) for pair in zip(self.rows, other.rows, strict=True)])

    def __sub__(self, other: Grid) -> Grid:
        return self + -other

    def __mul__(self, other: Grid) -> Grid:
        if (1, 1) in (self.shape, other.shape):
            factor, matrix = (self.scalar, other) if self.shape == (1, 1) else (other.scalar, self)
            return matrix.map(lambda value: value * factor)
        if len(self.rows) * len(other.rows[0]) > MOST_CELLS:
            raise Undecided(f"a product is past the limit of {MOST_CELLS:,} entries")
        if self.exact and other.exact:
            return Grid((fmpq_mat(self.rows) * fmpq_mat(other.rows)).tolist())
        columns = other.T.rows
        return Grid([[sum(map(mul, row, column), ZERO) for column in columns] for row in self.rows])

    def kronecker(self, other: Grid) -> Grid:
        (rows, cols), (height, width) = self.shape, other.shape
        return Grid.build(
            rows * height,
            cols * width,
            lambda i, j: self.rows[i // height][j // width] * other.rows[i % height][j % width],
        )

    def rank(self) -> int:
        """Balls can show only that it is full."""
        if self.exact:
            return fmpq_mat(self.rows).rank()
        gram = self * self.T if self.shape[0] < self.shape[1] else self.T * self
        with suppress(Undefined):
            if all(type(value) is not Jet for value in self) and gram.determinant() > 0:
                return gram.shape[0]
        raise Undecided("a rank that may not be full needs a matrix of rational numbers")

    def trace(self) -> Number:
        return sum((row[i] for i, row in enumerate(self.rows)), ZERO)

    def determinant(self) -> Number:
        return fmpq_mat(self.rows).det() if self.exact else self._eliminate()[0]

    def inverse(self) -> Grid:
        if not self.exact:
            return self._eliminate()[1]
        try:
            return Grid(fmpq_mat(self.rows).inv().tolist())
        except ZeroDivisionError:
            raise Undefined("the inverse of a singular matrix") from None

    def _eliminate(self) -> tuple[Number, Grid]:
        """The determinant and the inverse, by Gauss–Jordan elimination."""
        size, determinant = len(self.rows), ONE
        rows = [left + right for left, right in zip(self.rows, Grid.identity(size).rows, strict=True)]
        for step in range(size):
            found = next((i for i in range(step, size) if abs(constant_term(rows[i][step])) > 0), None)
            if found is None:
                raise Undefined("the inverse of a singular matrix")
            rows[step], rows[found] = rows[found], rows[step]
            determinant = rows[step][step] * determinant * (1 if found == step else -1)
            scale = reciprocal(rows[step][step])
            pivot = [value * scale for value in rows[step]]
            rows = [[a - row[step] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
            rows[step] = pivot
        return determinant, Grid([row[size:] for row in rows])

    def definite(self, strict: bool) -> bool:
        """Whether an exact matrix is symmetric with positive (or, unless strict, zero) eigenvalues."""
        if self != self.T:
            return False
        coefficients = fmpq_mat((-self).rows).charpoly().coeffs()
        return all(value > 0 if strict else value >= 0 for value in coefficients)

    def to_sympy(self) -> Expr:
        values = self.map(lambda v: sp.Rational(int(v.p), int(v.q)) if type(v) is fmpq else _float(v))
        return values.scalar if self.shape == (1, 1) else sp.ImmutableMatrix(values.rows)


def _float(ball: Number) -> Expr:
    return sp.Float(0) if negligible(ball) else sp.Float(ball.mid().str(20, radius=False), 20)
