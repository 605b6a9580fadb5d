"""Least squares from the sums of products, in one pass over the rows and with no n×n matrix.

The normal equations are ill conditioned only in floating point. Here they are solved exactly or, when the data are
irrational, in balls at a precision that rises until every result has its digits.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import mul

from flint import arb_mat, ctx, fmpq, fmpq_mat

from betahat.data.arithmetic import matrices, vectors
from betahat.data.arithmetic.dependence import Dependence, DependentColumns, apparent_dependences, dependences
from betahat.data.arithmetic.precision import PRECISIONS, Grid, Value, is_exact, matrix, precisely, settled
from betahat.data.arithmetic.products import combinations, inner_products, summed
from betahat.data.block import Block
from betahat.data.design import Design, evaluate
from betahat.data.packed import is_large
from betahat.data.sample import Sample
from betahat.errors import BetahatError
from betahat.formula import Factor
from betahat.precision import working

# Above this many columns an exact inverse takes far longer than the fit, so it waits until it is asked for.
LARGEST_EAGER_INVERSE = 30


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

    def solved() -> Solution:
        gram = sums_of_products(design, [*design.regressors, design.formula.target])
        _refuse_exact_dependence(design, gram)
        try:
            return _solve(gram, design.intercept, saturated=n == p)
        except ZeroDivisionError:
            if ctx.prec == PRECISIONS[-1] and (found := apparent_dependences(arb_mat(_xtx(gram)))):
                raise dependent_columns(design, found) from None
            raise

    return precisely(solved)


def sums_of_products(design: Design, columns: Sequence[Factor]) -> Grid:
    """Z'WZ for these columns Z, at the working precision. The rows are not read again for sums that are known."""
    weights, wanted = design.formula.weights, [column.expression for column in columns]
    for bits, weighting, places, gram in design.sample.known:
        if bits in (None, ctx.prec) and weighting == weights and None not in (own := [*map(places.get, wanted)]):
            return matrices.part(gram, own, own)
    distinct = list(dict(zip(wanted, columns, strict=True)).values())
    gram = _gram(design.sample, distinct, weights)
    places = {column.expression: place for place, column in enumerate(distinct)}
    design.sample.known.append((None if is_exact(gram) else ctx.prec, weights, places, gram))
    own = [places[expression] for expression in wanted]
    return matrices.part(gram, own, own)


def _gram(sample: Sample, factors: Sequence[Factor], weights: Factor | None) -> Grid:
    plainly = partial(_of_block, factors=factors, weights=weights)
    if not is_large(len(sample) * len(factors)):
        return summed(map(plainly, sample.blocks))
    from betahat.data import bulk

    columns, weighting = [factor.expression for factor in factors], weights.expression if weights else None
    return bulk.summed_over(sample.blocks, lambda block: bulk.gram(block, columns, weighting), plainly)


def _of_block(block: Block, factors: Sequence[Factor], weights: Factor | None) -> Grid:
    columns = evaluate(block, [*factors, weights] if weights else factors)
    if not weights:
        return inner_products(columns, columns)
    *columns, w = columns
    return inner_products(columns, [vectors.multiply(w, column) for column in columns])


def regressed(design: Design, columns: Sequence[Factor], on: Sequence[Factor]) -> tuple[Grid, list[Value]]:
    """For each column, its least-squares multiples of the others, and the sum of squares that they leave."""
    size = len(on)
    units = dict(zip((factor.expression for factor in on), matrices.identity(size), strict=True))
    others = [column for column in columns if column.expression not in units]
    found = {expression: (unit, fmpq(0)) for expression, unit in units.items()}
    if others:
        gram = sums_of_products(design, [*on, *others])
        first, rest = range(size), range(size, len(gram))
        multiples = matrices.solved(matrices.part(gram, first, first), matrices.part(gram, first, rest))
        for column, at, row in zip(others, rest, matrices.transposed(multiples), strict=True):
            found[column.expression] = row, gram[at][at] - sum(map(mul, row, gram[at]))
    pairs = [found[column.expression] for column in columns]
    return [row for row, _ in pairs], [remainder for _, remainder in pairs]


def _refuse_exact_dependence(design: Design, gram: Grid) -> None:
    places = [place for place in range(len(gram) - 1) if isinstance(gram[place][place], fmpq)]
    exact = [[gram[row][column] for column in places] for row in places]
    if places and is_exact(exact) and (found := dependences(fmpq_mat(exact))):
        moved = [Dependence(places[d.column], tuple((places[j], size) for j, size in d.multiples)) for d in found]
        raise dependent_columns(design, moved)


def dependent_columns(design: Design, found: list[Dependence]) -> DependentColumns:
    names = [regressor.label for regressor in design.regressors]
    return DependentColumns(found, names, ones=0 if design.intercept else None)


def _solve(gram: Grid, intercept: bool, saturated: bool) -> Solution:
    xtx, xty, yty = _xtx(gram), [row[-1] for row in gram[:-1]], gram[-1][-1]
    p = len(xtx)
    if (is_rational := is_exact([*xtx, xty])) and p > LARGEST_EAGER_INVERSE:
        diagonal = matrices.inverse_diagonal(xtx)
    else:
        inverse = (matrix(xtx) if p <= LARGEST_EAGER_INVERSE else arb_mat(xtx)).inv()
        diagonal = [inverse[j, j] for j in range(p)]
    if is_rational:
        coefficients = fmpq_mat(xtx).solve(fmpq_mat(p, 1, xty)).entries()
    else:
        coefficients = (arb_mat(inverse) * arb_mat(p, 1, xty)).entries()
    ss_total = yty - xty[0] * xty[0] / xtx[0][0] if intercept else yty
    ss_residual = fmpq(0) if saturated else yty - sum(b * c for b, c in zip(coefficients, xty, strict=True))
    ss_regression = fmpq(0) if intercept and p == 1 else ss_total - ss_residual
    found = settled([*coefficients, *diagonal, ss_regression, ss_residual, ss_total])
    return Solution(ctx.prec, gram, found[:p], found[p : 2 * p], *found[2 * p :])
