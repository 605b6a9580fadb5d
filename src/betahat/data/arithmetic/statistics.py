"""The constants that a formula takes from a whole column, as for `mean(x)`, `scale(x)` and `poly(x, 2)`."""

from collections.abc import Callable
from itertools import accumulate, repeat

from flint import arb, fmpq

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import Value, matrix, root
from betahat.data.arithmetic.vectors import Exact, Vector


def _sum(x: Vector) -> Value:
    return fmpq(sum(x.numerators), x.denominator) if isinstance(x, Exact) else sum(x)


def _variance(x: Vector) -> Value:
    if len(x) < 2:
        raise vectors.Undefined(0, "needs at least two values")
    return (_sum(vectors.multiply(x, x)) - _sum(x) * _sum(x) / len(x)) / (len(x) - 1)


def _ranked(x: Vector, *places: int) -> Value:
    """The mean of the values at these places in order of size."""
    ordered = sorted(x.numerators) if isinstance(x, Exact) else sorted(x, key=arb.mid)
    chosen = [ordered[place] for place in places]
    return _sum(Exact(chosen, x.denominator) if isinstance(x, Exact) else chosen) / len(places)


STATISTICS: dict[str, Callable[[Vector], Value]] = {
    "sum": _sum,
    "mean": lambda x: _sum(x) / len(x),
    "var": _variance,
    "sd": lambda x: root(_variance(x)),
    "min": lambda x: _ranked(x, 0),
    "max": lambda x: _ranked(x, -1),
    "median": lambda x: _ranked(x, (len(x) - 1) // 2, len(x) // 2),
}


def powers(x: Vector, degree: int) -> list[Vector]:
    """1, x, x² and so on."""
    ones: Vector = Exact([1] * len(x))
    return list(accumulate(repeat(x, degree), vectors.multiply, initial=ones))


def orthonormal(x: Vector, degree: int) -> list[Value]:
    """The multiples of `powers` that make a column of length 1, orthogonal to every lower power.

    With S the matrix of the sums of xⁱ⁺ʲ, they are the last column of S⁻¹ over the root of its last entry.
    """
    sums, size = list(map(_sum, powers(x, 2 * degree))), degree + 1
    S = matrix([sums[row : row + size] for row in range(size)])
    try:
        column = S.solve(type(S)(size, 1, [0] * degree + [1])).entries()
    except ZeroDivisionError:
        raise vectors.Undefined(0, f"needs at least {size} distinct values") from None
    return [entry / root(column[-1]) for entry in column]
