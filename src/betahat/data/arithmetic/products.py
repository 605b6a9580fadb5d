"""Matrix products of columns, done by FLINT on integers wherever both sides are exact."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import add

from flint import arb_mat, fmpq, fmpq_mat, fmpz_mat

from betahat.data.arithmetic.precision import Grid, Matrix, Value, is_exact
from betahat.data.arithmetic.vectors import Exact, Vector, balls

# The places of some vectors, a matrix with one row for each, and what each row must be divided by.
_Stack = tuple[list[int], Matrix, list[int]]


def _stacks(vectors: Sequence[Vector]) -> list[_Stack]:
    exact = {place: vector for place, vector in enumerate(vectors) if isinstance(vector, Exact)}
    inexact = {place: vector for place, vector in enumerate(vectors) if not isinstance(vector, Exact)}
    stacks: list[_Stack] = []
    if exact:
        entries = list(chain.from_iterable(vector.numerators for vector in exact.values()))
        rows = fmpz_mat(len(exact), len(entries) // len(exact), entries)
        stacks.append((list(exact), rows, [vector.denominator for vector in exact.values()]))
    if inexact:
        stacks.append((list(inexact), arb_mat(list(inexact.values())), [1] * len(inexact)))
    return stacks


def inner_products(left: Sequence[Vector], right: Sequence[Vector]) -> Grid:
    """Entry (i, j) is left[i]'right[j]."""
    grid: Grid = [[None] * len(right) for _ in left]
    left_stacks = _stacks(left)
    for columns, second, column_scales in left_stacks if right is left else _stacks(right):
        transposed = second.transpose()
        for rows, first, row_scales in left_stacks:
            exact = isinstance(first, fmpz_mat) and isinstance(second, fmpz_mat)
            product = first * transposed if exact else arb_mat(first) * arb_mat(transposed)
            for row, row_scale, entries in zip(rows, row_scales, product.tolist(), strict=True):
                for column, scale, entry in zip(columns, column_scales, entries, strict=True):
                    grid[row][column] = fmpq(entry, row_scale * scale) if exact else entry / (row_scale * scale)
    return grid


def summed(grids: Iterable[Grid]) -> Grid:
    return reduce(lambda first, second: [list(map(add, *rows)) for rows in zip(first, second, strict=True)], grids)


def combinations(multiples: Sequence[Sequence[Value]], vectors: Sequence[Vector]) -> list[Vector]:
    """For each row of multiples, the sum of the vectors times those multiples."""
    stacks = _stacks(vectors)
    if all(isinstance(vector, Exact) for vector in vectors) and is_exact(multiples):
        _, rows, scales = stacks[0]
        scaled = fmpq_mat([[entry / scale for entry, scale in zip(row, scales, strict=True)] for row in multiples])
        numerators, denominator = scaled.numer_denom()
        return [Exact(list(map(int, row)), int(denominator)) for row in (numerators * rows).tolist()]
    return (arb_mat([list(row) for row in multiples]) * arb_mat([balls(vector) for vector in vectors])).tolist()
