"""Least squares from the sums of products, in one pass over the rows and with no n×n matrix.

The normal equations are ill conditioned only in floating point. Here they are solved exactly or, when the data are
irrational, in balls at a precision that rises until every result has its digits.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce

from flint import arb_mat, fmpq, fmpq_mat

from betahat.data import vectors
from betahat.data.block import Block
from betahat.data.dependence import Dependence, DependentColumns, apparent_dependences, dependences
from betahat.data.design import Design
from betahat.data.precision import PRECISIONS, Grid, Value, is_exact, is_settled, is_zero, matrix
from betahat.data.products import combinations, inner_products
from betahat.errors import BetahatError
from betahat.precision import working

# Above this many columns an exact inverse takes far longer than the fit, so it waits until it is asked for.
_LARGEST_EAGER_INVERSE = 30
_WORTH_NUMPY = 200_000  # With fewer cells than this, importing NumPy takes longer than it saves.


@dataclass(frozen=True)
class Solution:
    """Working numbers, to be used at `bits` of precision. `gram` is [X y]'W[X y]; `diagonal` is that of (X'WX)⁻¹."""

    bits: int
    gram: Grid
    coefficients: list[Value]
    diagonal: list[Value]
    ss_regression: Value
    ss_residual: Value
    ss_total: Value

    @cached_property
    def inverse(self) -> Grid:
        with working(self.bits):
            return matrix(_xtx(self.gram)).inv().tolist()

    def fitted(self, X: list[vectors.Vector]) -> vectors.Vector:
        return combinations([self.coefficients], X)[0]

    def spread(self, X: list[vectors.Vector]) -> vectors.Vector:
        """x'(X'WX)⁻¹x for each row x."""
        return reduce(vectors.add, map(vectors.multiply, X, combinations(self.inverse, X)))


def _xtx(gram: Grid) -> Grid:
    return [row[:-1] for row in gram[:-1]]


def solve(design: Design) -> Solution:
    n, p = len(design.sample), len(design.regressors)
    if n < p:
        left_out = f" ({count} more lack a value)" if (count := len(design.sample.incomplete)) else ""
        raise BetahatError(
            f"{p} coefficients need at least {p} rows, but the fit has {n}{left_out}: "
            "X'X is singular, and many fits pass through every point"
        )
    gram: Grid = []
    for bits in PRECISIONS:
        with working(bits):
            gram = gram if gram and is_exact(gram) else _gram(design)
            _refuse_exact_dependence(design, gram)
            try:
                solution = _solve(gram, bits, design.intercept, saturated=n == p)
            except ZeroDivisionError:
                if bits == PRECISIONS[-1] and (found := apparent_dependences(arb_mat(_xtx(gram)))):
                    raise _dependent(design, found) from None
                continue
        if solution:
            return solution
    raise BetahatError(f"the values span too wide a range to be fitted with {PRECISIONS[-1]:,} bits; rescale them")


def _gram(design: Design) -> Grid:
    is_large = len(design.sample) * (len(design.regressors) + 1) > _WORTH_NUMPY
    total: Grid = []
    for block in design.sample.blocks:
        part = (is_large and _in_bulk(design, block)) or _cell_by_cell(design, block)
        total = [list(map(lambda a, b: a + b, *rows)) for rows in zip(total, part, strict=True)] if total else part
    return total


def _in_bulk(design: Design, block: Block) -> Grid | None:
    from betahat.data import bulk

    columns, weights = [*design.regressors, design.formula.target], design.formula.weights
    return bulk.gram(block, [column.expression for column in columns], weights.expression if weights else None)


def _cell_by_cell(design: Design, block: Block) -> Grid:
    X, y, weights = design.columns(block)
    columns = [*X, y]
    return inner_products(columns, columns if weights is None else [vectors.multiply(weights, c) for c in columns])


def _refuse_exact_dependence(design: Design, gram: Grid) -> None:
    places = [place for place in range(len(gram) - 1) if isinstance(gram[place][place], fmpq)]
    exact = [[gram[row][column] for column in places] for row in places]
    if places and is_exact(exact) and (found := dependences(fmpq_mat(exact))):
        moved = [Dependence(places[d.column], tuple((places[j], size) for j, size in d.multiples)) for d in found]
        raise _dependent(design, moved)


def _dependent(design: Design, found: list[Dependence]) -> DependentColumns:
    names = [regressor.label for regressor in design.regressors]
    return DependentColumns(found, names, ones=0 if design.intercept else None)


def _solve(gram: Grid, bits: int, intercept: bool, saturated: bool) -> Solution | None:
    """None if this precision is not enough."""
    xtx, xty, yty = _xtx(gram), [row[-1] for row in gram[:-1]], gram[-1][-1]
    p = len(xtx)
    inverse = (matrix(xtx) if p <= _LARGEST_EAGER_INVERSE else arb_mat(xtx)).inv()
    if is_exact([*xtx, xty]):
        coefficients = fmpq_mat(xtx).solve(fmpq_mat(p, 1, xty)).entries()
    else:
        coefficients = (arb_mat(inverse) * arb_mat(p, 1, xty)).entries()
    ss_total = yty - xty[0] * xty[0] / xtx[0][0] if intercept else yty
    ss_residual = fmpq(0) if saturated else yty - sum(b * c for b, c in zip(coefficients, xty, strict=True))
    ss_regression = fmpq(0) if intercept and p == 1 else ss_total - ss_residual
    found = [*coefficients, *(inverse[j, j] for j in range(p)), ss_regression, ss_residual, ss_total]
    if not all(is_settled(value, bits) for value in found):
        return None
    found = [fmpq(0) if is_zero(value) else value for value in found]
    return Solution(bits, gram, found[:p], found[p : 2 * p], *found[2 * p :])
