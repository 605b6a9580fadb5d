"""The ridge estimates as the penalty grows, from the fit's sums of products alone."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, copysign, log10, sqrt
from typing import Any

import sympy as sp
from flint import arb_mat

from betahat.pictures.view import NoPicture, View
from betahat.precision import working
from betahat.typeset.document import Figure, prose
from betahat.typeset.picture import MOST_SERIES, Axis, Line

_MOST_PREDICTORS, _MOST_DECADES, _STEPS = 30, 12, 60


def _correlations(view: View) -> list[list[float]]:
    """Of the predictors and, last, the response. Without an intercept they are taken about zero."""
    fit = view.fit
    rows = [*((*row, last) for row, last in zip(fit.xtx, fit.xty, strict=True)), (*fit.xty, fit.yty)]
    sums = [[Fraction(value) for value in row] for row in rows]
    if fit.intercept:
        ones = sums[0]
        sums = [[value - row[0] * ones[j] / ones[0] for j, value in enumerate(row) if j] for row in sums[1:]]
    if not fit.ss_total or any(row[j] <= 0 for j, row in enumerate(sums)):
        raise NoPicture("the response or a predictor hardly varies, so it cannot be standardised")
    return [
        [copysign(sqrt(value**2 / (row[i] * sums[j][j])), (value > 0) - 0.5) for j, value in enumerate(row)]
        for i, row in enumerate(sums)
    ]


def ridge_path(view: View, penalty: Any) -> Figure:
    penalty = sp.Symbol("lambda", positive=True) if penalty is None else penalty
    fit, k = view.fit, view.fit.df_regression
    if not 1 <= k <= _MOST_PREDICTORS:
        raise NoPicture(f"a ridge path is drawn for 1 to {_MOST_PREDICTORS} predictors")
    *rows, _ = _correlations(view)
    gram, moments = arb_mat([row[:-1] for row in rows]), arb_mat([row[-1:] for row in rows])
    identity = arb_mat([[i == j for j in range(k)] for i in range(k)])

    def slopes(power: float) -> list[float]:
        """Columns of unit variance have n times their correlations for their sums of products."""
        with working(128):
            return list(
                map(float, (gram + identity * (10**power / fit.n)).solve(moments, algorithm="approx").entries())
            )

    # From where the slopes are all but zero, down to where they have stopped changing.
    high = ceil(log10(10 * fit.n * k))
    for low in range(high - 3, high - _MOST_DECADES - 1, -1):
        here, further = slopes(low), slopes(low - 1)
        if max(abs(a - b) for a, b in zip(here, further, strict=True)) <= 0.02 * max(map(abs, further)):
            break
    powers = [low + (high - low) * step / _STEPS for step in range(_STEPS + 1)]
    paths = (list(zip(powers, path, strict=True)) for path in zip(*map(slopes, powers), strict=True))
    lines = [Line(path, j, "own") if k <= MOST_SERIES else Line(path, 0, "thin") for j, path in enumerate(paths)]
    names = [view.m.estimate(j + 1) for j in range(k)] if view.made_up else fit.terms[fit.intercept :]
    key = [(name, [line]) for name, line in zip(names, lines, strict=True) if k <= MOST_SERIES]
    caption = prose(
        "The ridge path. As {} grows, the slopes go from their least-squares values towards zero. The predictors and "
        "the response are {}.",
        penalty,
        "standardised, and the intercept is not penalised" if fit.intercept else "scaled to a mean square of one",
    )
    marks = [Line([(low, 0), (high, 0)], style="thin"), *lines]
    return view.figure("ridge-path", caption, marks, Axis(penalty, logarithmic=True), "Standardised slope", key)
