"""From a fit's sums of products: its spectrum, ridge regression, and the posterior under a normal prior."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from betahat.data.arithmetic.matrices import flat, identity, product, solved, transposed
from betahat.data.arithmetic.numbers import exact, integer_ratio
from betahat.data.arithmetic.precision import PRECISIONS, Grid, precisely, rational_matrix, results, root, settled
from betahat.data.arithmetic.products import summed
from betahat.data.estimates import Rows, as_rows
from betahat.data.fitting import Fit
from betahat.data.solution import sums_of_products
from betahat.errors import BetahatError
from betahat.formula.restrictions import read_restrictions
from betahat.formula.syntax import split
from betahat.precision import working
from betahat.rounding import Number


class Posterior(NamedTuple):
    """`prior` is the precision of the prior."""

    prior: Rows
    means: tuple[Number, ...]
    deviations: tuple[Number, ...]


def _rational(value: Any) -> fmpq:
    return fmpq(*integer_ratio(value))


def _sums(fit: Fit) -> tuple[Grid, Grid]:
    """X'WX and X'Wy."""
    *rows, _ = sums_of_products(fit.design, [*fit.design.regressors, fit.design.formula.target])
    return [row[:-1] for row in rows], [row[-1:] for row in rows]


def _times(multiple: Any, grid: Grid) -> Grid:
    return [[multiple * entry for entry in row] for row in grid]


def eigenvalues(fit: Fit) -> list[Number]:
    """Of X'WX, largest first."""
    polynomial = rational_matrix(fit.xtx).charpoly()
    with working(PRECISIONS[0]):
        roots = results(value.real for value, count in polynomial.complex_roots() for _ in range(count))
    return sorted(roots, reverse=True)


def ridge(fit: Fit, penalty: Fraction) -> tuple[Number, ...]:
    def estimates() -> tuple[Number, ...]:
        xx, xy = _sums(fit)
        return results(settled(flat(solved(summed([xx, _times(_rational(penalty), identity(fit.p))]), xy))))

    return precisely(estimates)


def posterior(fit: Fit, prior: Any = None) -> Posterior:
    """With s² for σ². The `prior` is "x = 1 ± 0.5, …", which is flat for all else; or one standard deviation for
    every coefficient about zero; or None for the prior of unit information, N(0, n s²(X'WX)⁻¹)."""
    rows = None if prior is None else _standardised(str(prior), fit.terms)

    def found() -> Posterior:
        (xx, xy), variance = _sums(fit), _rational(fit.s_squared)
        if rows is None:
            precision, pull = _times(1 / (fit.n * variance), xx), [[fmpq(0)]] * fit.p
        else:
            *sums, _ = product(transposed(rows), rows)
            precision, pull = [row[:-1] for row in sums], [row[-1:] for row in sums]
        covariance = solved(summed([_times(1 / variance, xx), precision]), identity(fit.p))
        means = settled(flat(product(covariance, summed([_times(1 / variance, xy), pull]))))
        variances = settled(covariance[j][j] for j in range(fit.p))
        return Posterior(as_rows(precision), results(means), results(map(root, variances)))

    return precisely(found)


def _standardised(prior: str, terms: tuple[str, ...]) -> Grid:
    """Rows [R r] for which Rβ − r is standard normal."""
    if "=" not in prior:
        return [[entry / _deviation(prior) for entry in (*row, fmpq(0))] for row in identity(len(terms))]
    rows = []
    for part in filter(None, split(prior, r"[;\n]|,(?![^\[]*\])")):
        equation, *deviation = re.split(r"±|\+/?-", part)
        if len(deviation) != 1:
            raise BetahatError(f"a prior has a mean and a standard deviation, as in 'x = 1 ± 0.5', not {part[:60]!r}")
        rows += _times(
            1 / _deviation(*deviation), [[*map(_rational, row)] for row in read_restrictions(equation, terms)]
        )
    return rows


def _deviation(text: str) -> fmpq:
    try:
        if exact(text) > 0:
            return _rational(text)
    except BetahatError:
        pass
    raise BetahatError(
        f"a prior's standard deviation is a positive number, as in 'x = 1 ± 0.5', not {text.strip()[:40]!r}"
    )
