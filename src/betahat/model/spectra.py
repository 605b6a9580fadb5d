"""Decompositions of a matrix. Each is a few new variables, with the hypotheses that tie them to the matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

from betahat.errors import BetahatError
from betahat.model.algebra import Times, Transposed
from betahat.model.assumptions import Assumption, Equal, Greater, Nonsingular, symmetric
from betahat.model.atoms import Eye, Named, Variable
from betahat.model.base import Expr, ShapeError, described, free, shape, written
from betahat.model.indexing import Column, Diagonal
from betahat.model.text import text
from betahat.model.walk import nodes_of


@dataclass(frozen=True)
class Factored(Equal):
    """A matrix, on the left, as the product of its factors. `method` is "SVD", "Eigen" or "QR"."""

    method: str = ""

    @property
    def factors(self) -> list[Expr]:
        return nodes_of(Variable, self.rhs)


@dataclass(frozen=True)
class Pattern(Assumption):
    """A hypothesis about the arrangement of a matrix's entries."""

    matrix: Expr

    def fits(self, rows: Sequence[Sequence[Any]]) -> bool:
        raise NotImplementedError


@dataclass(frozen=True)
class Descending(Pattern):
    def fits(self, rows: Sequence[Sequence[Any]]) -> bool:
        return all(upper[0] >= lower[0] for upper, lower in pairwise(rows))

    def _form(self) -> str:
        return "the entries of {} are in descending order"


@dataclass(frozen=True)
class Triangular(Pattern):
    def fits(self, rows: Sequence[Sequence[Any]]) -> bool:
        return all(row[i] > 0 and all(value == 0 for value in row[:i]) for i, row in enumerate(rows))

    def _form(self) -> str:
        return "{} is upper triangular with a positive diagonal"


def _orthonormal(matrix: Expr) -> list[Assumption]:
    rows, cols = shape(matrix)
    columns = Equal(Times(Transposed(matrix), matrix), Eye(cols))
    return [columns, Equal(Times(matrix, Transposed(matrix)), Eye(rows))] if rows == cols else [columns]


def _diagonal(values: Expr) -> Expr:
    """Named by the capital of the vector's name."""
    return Named(Diagonal(values), values.name[0].upper() + values.name[1:])


@dataclass(frozen=True)
class _Decomposition:
    """`names` has one name for each factor, with spaces between. Two decompositions need different names."""

    matrix: Expr
    _: KW_ONLY
    names: str = ""
    usual: ClassVar[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", written(self.matrix))
        object.__setattr__(self, "names", self.names or self.usual)
        count = len(self.usual.split())
        if not isinstance(self.names, str) or not len(self.names.split()) == len(set(self.names.split())) == count:
            raise BetahatError(f"names must be {count} different names, such as {self.usual!r}, not {self.names!r}")
        if taken := free(self.matrix).intersection(self._factored().factors):
            raise BetahatError(f"{min(map(text, taken))} is already in {self.matrix}; give other names=")

    def _factor(self, place: int, rows: Expr, cols: Any = 1) -> Expr:
        return Variable(self.names.split()[place], rows, cols)

    def _factored(self) -> Factored:
        raise NotImplementedError


@dataclass(frozen=True)
class SVD(_Decomposition):
    """The thin singular value decomposition UDV' of a matrix of full rank, with d₁ ≥ d₂ ≥ … > 0.

    It has one value for each column, or for each row of a matrix that is evidently wider than tall.
    """

    usual = "U d V"

    @property
    def rank(self) -> Expr:
        rows, cols = shape(self.matrix)
        return rows if (cols - rows).is_positive else cols

    U = property(lambda self: self._factor(0, shape(self.matrix)[0], self.rank))
    d = property(lambda self: self._factor(1, self.rank))
    V = property(lambda self: self._factor(2, shape(self.matrix)[1], self.rank))
    D = property(lambda self: _diagonal(self.d))

    def u(self, j: Any) -> Expr:
        return Column(self.U, j)

    def v(self, j: Any) -> Expr:
        return Column(self.V, j)

    def _factored(self) -> Factored:
        return Factored(self.matrix, Times(self.U, self.D, Transposed(self.V)), method="SVD")

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        return *_orthonormal(self.U), *_orthonormal(self.V), self._factored(), Greater(self.d, 0), Descending(self.d)


@dataclass(frozen=True, kw_only=True)
class Eigen(_Decomposition):
    """A symmetric matrix as TΛT', with T orthogonal and the eigenvalues `values`; if `ordered`, the largest first."""

    ordered: bool = False
    usual = "T lambda"

    T = property(lambda self: self._factor(0, *shape(self.matrix)))
    values = property(lambda self: self._factor(1, shape(self.matrix)[0]))
    Lambda = property(lambda self: _diagonal(self.values))

    def vector(self, j: Any) -> Expr:
        return Column(self.T, j)

    def _factored(self) -> Factored:
        if shape(self.matrix)[0] != shape(self.matrix)[1]:
            raise ShapeError(f"{described(self.matrix)} is not square, so it has no eigenvalues")
        return Factored(self.matrix, Times(self.T, self.Lambda, Transposed(self.T)), method="Eigen")

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        order = [Descending(self.values)] if self.ordered else []
        return *_orthonormal(self.T), self._factored(), symmetric(self.matrix), *order


@dataclass(frozen=True)
class QR(_Decomposition):
    """A matrix of full column rank as QR: Q has orthonormal columns, and R is upper triangular."""

    usual = "Q R"

    Q = property(lambda self: self._factor(0, *shape(self.matrix)))
    R = property(lambda self: self._factor(1, shape(self.matrix)[1], shape(self.matrix)[1]))

    def _factored(self) -> Factored:
        if (shape(self.matrix)[1] - shape(self.matrix)[0]).is_positive:
            raise ShapeError(f"{described(self.matrix)} has more columns than rows, so it has no thin QR")
        return Factored(self.matrix, Times(self.Q, self.R), method="QR")

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        return *_orthonormal(self.Q), self._factored(), Nonsingular(self.R), Triangular(self.R)
