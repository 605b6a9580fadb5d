"""Small matrices of working numbers, as lists of rows. A result is exact if all that it comes from is."""

from collections.abc import Sequence
from functools import reduce
from operator import mul

from flint import arb_mat, fmpq, fmpq_mat

from betahat.data.arithmetic.dependence import Dependence, apparent_dependences, dependences
from betahat.data.arithmetic.precision import Grid, Matrix, Value, is_exact, look_again


def _alike(*grids: Grid) -> list[Matrix]:
    return list(map(fmpq_mat if all(map(is_exact, grids)) else arb_mat, grids))


def product(*grids: Grid) -> Grid:
    return reduce(mul, _alike(*grids)).tolist()


def solved(left: Grid, right: Grid) -> Grid:
    """left⁻¹ right."""
    first, second = _alike(left, right)
    return first.solve(second).tolist()


def inverse_diagonal(grid: Grid) -> list[Value]:
    """Of a symmetric matrix, in balls. By its blocks [A B; B' C] and S = C − B'A⁻¹B, at half the inverse's cost."""
    first, second = range(len(grid) // 2), range(len(grid) // 2, len(grid))
    A, B, C = (arb_mat(part(grid, *sides)) for sides in ((first, first), (first, second), (second, second)))
    A_inverse = A.inv()
    multiples = A_inverse * B
    S_inverse = (C - B.transpose() * multiples).inv()
    pairs = zip((multiples * S_inverse).tolist(), multiples.tolist(), strict=True)
    upper = [sum(map(mul, *pair), A_inverse[j, j]) for j, pair in enumerate(pairs)]
    return upper + [S_inverse[j, j] for j in range(len(second))]


def transposed(grid: Sequence[Sequence[Value]]) -> Grid:
    return list(map(list, zip(*grid, strict=True)))


def column(values: Sequence[Value]) -> Grid:
    return [[value] for value in values]


def flat(grid: Grid) -> list[Value]:
    return [entry for row in grid for entry in row]


def identity(size: int) -> Grid:
    return [[fmpq(int(i == j)) for j in range(size)] for i in range(size)]


def part(grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> Grid:
    return [[grid[i][j] for j in columns] for i in rows]


def quadratic(vector: Sequence[Value], grid: Grid) -> Value:
    """v'Av."""
    return product([list(vector)], grid, column(vector))[0][0]


def dependent(gram: Grid) -> list[Dependence]:
    """Of the columns that have these sums of products, each that the earlier ones span."""
    if is_exact(gram):
        return dependences(fmpq_mat(gram))
    if found := apparent_dependences(arb_mat(gram)):
        look_again()
    return found


def solutions(rows: Grid) -> Grid:
    """A basis of the v for which each of these independent rows times v is zero.

    Each has a 1 at a place where the others have 0. The places that are solved for come as early as they can.
    """
    size = len(rows[0])
    gram = product(transposed(rows), rows)
    found = dependences(fmpq_mat(gram)) if is_exact(gram) else apparent_dependences(arb_mat(gram))
    free = [dependence.column for dependence in found]
    bound = [place for place in range(size) if place not in free]
    if len(bound) != len(rows):
        raise ZeroDivisionError
    if not free:
        return []
    multiples = solved(*(part(rows, range(len(rows)), places) for places in (bound, free)))
    basis = part(identity(size), free, range(size))
    for place, row in zip(bound, multiples, strict=True):
        for vector, multiple in zip(basis, row, strict=True):
            vector[place] = -multiple
    return basis
