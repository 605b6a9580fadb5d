"""Eigenvalues, singular values and QR of an exact matrix, as balls that hold the true factors."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from flint import arb, arb_mat, fmpq, fmpq_mat

from betahat.precision import working
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import BITS, ZERO, Number, Undefined, power
from betahat.proof.verdict import Undecided

LARGEST = 40
_HALF = fmpq(1, 2)


def _diagonal(values: list[Number]) -> Grid:
    return Grid.build(len(values), len(values), lambda i, j: values[i] if i == j else ZERO)


def orthonormal(matrix: Grid) -> Grid:
    """By Gram–Schmidt, with the roots taken last."""
    done: list[tuple[list[Number], Number]] = []
    for column in matrix.T.rows:
        for earlier, square in done:
            share = sum((a * b for a, b in zip(earlier, column, strict=True)), ZERO) / square
            column = [b - share * a for a, b in zip(earlier, column, strict=True)]
        done.append((column, sum((value * value for value in column), ZERO)))
        if not done[-1][1] > 0:
            raise Undefined("columns that are not independent")
    scales = (power(square, -_HALF) for _, square in done)
    return Grid([[value * scale for value in column] for (column, _), scale in zip(done, scales, strict=True)]).T


def _eigenvalues(matrix: Grid) -> list[tuple[Number, int]]:
    """With their multiplicities, the largest first. The rational ones are exact."""
    found = []
    for factor, count in fmpq_mat(matrix.rows).charpoly().factor()[1]:
        roots = [-factor[0] / factor[1]] if factor.degree() == 1 else [root.real for root, _ in factor.complex_roots()]
        found += [(root, count) for root in roots]
    return sorted(found, key=lambda pair: arb(pair[0]).mid(), reverse=True)


def eigen(matrix: Grid, rng: Random, ordered: bool = True) -> tuple[Grid, Grid]:
    """T and the column λ. Multiplying by A − μI for every other eigenvalue μ takes any vector into an eigenspace."""
    size = matrix.shape[0]
    if not matrix.exact or matrix != matrix.T or size > LARGEST:
        raise Undecided(f"eigenvalues need a symmetric matrix of rational numbers, with at most {LARGEST} rows")
    with working(BITS + 32 * size):
        values, whole, columns = _eigenvalues(matrix), arb_mat(matrix.rows), []
        for place, (value, count) in enumerate(values):
            space = arb_mat(size, count, [rng.randint(-999, 999) for _ in range(size * count)])
            for other, _ in values[:place] + values[place + 1 :]:
                space = whole * space - space * arb(other)
            columns += [(column, [value]) for column in orthonormal(Grid(space.tolist())).T.rows]
    if not ordered:
        rng.shuffle(columns)
    return Grid([column for column, _ in columns]).T, Grid([value for _, value in columns])


def applied(function: Callable[[Number], Number], matrix: Grid) -> Grid:
    """The symmetric matrix with the same eigenvectors, and the function of each eigenvalue."""
    entries = [row[i] for i, row in enumerate(matrix.rows)]
    if all(value == 0 for i, row in enumerate(matrix.rows) for j, value in enumerate(row) if i != j):
        return _diagonal([*map(function, entries)])
    if matrix.exact and matrix != matrix.T:
        raise Undecided("a fractional power of a matrix needs a matrix that is assumed positive definite")
    vectors, values = eigen(matrix, Random(0))
    return vectors * _diagonal([*map(function, values)]) * vectors.T


def svd(matrix: Grid, rng: Random) -> tuple[Grid, Grid, Grid]:
    """U, the column d and V, of a matrix with independent columns."""
    right, squares = eigen(matrix.T * matrix, rng)
    values = squares.map(lambda square: power(square, _HALF))
    return matrix * right * _diagonal([power(value, fmpq(-1)) for value in values]), values, right


def qr(matrix: Grid) -> tuple[Grid, Grid]:
    basis = orthonormal(matrix)
    rows = (basis.T * matrix).rows
    return basis, Grid.build(len(rows), len(rows), lambda i, j: rows[i][j] if i <= j else ZERO)
