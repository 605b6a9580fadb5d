"""The textbook formulas through which earlier numbers determine later ones.

No formula says what it is equal to: `identities` finds that out. So an entry may be useless here, but not false.
"""

from __future__ import annotations

from betahat import model as m
from betahat.model import Expr, LinearModel

MOST_PREDICTORS = 6


def _line(model: LinearModel) -> list[Expr]:
    n, x, y = model.n, model.x(model.i), model.y.at(model.i)
    Sx, Sxx, Sxy, Syy = (model.sum(body) for body in (x, x**2, x * y, y**2))
    slope, spreads = model.estimate(1), (model.s_squared, m.Power(model.sigma, 2))
    if not model.intercept:
        return [Sx / n, Sxy / Sxx, Syy - slope * Sxy, *(spread / Sxx for spread in spreads)]
    x_bar, y_bar, sxx, sxy, syy = model.x_bar(), model.y_bar, model.s_xx(), model.s_xy(), model.s_yy()
    r = model.named("r", sxy / m.sqrt(sxx * syy))
    means = [Sx / n, Sxx - n * x_bar**2, Sxy - n * x_bar * y_bar, sxx / (n - 1), sxy / (n - 1)]
    slopes = [sxy / sxx, r * m.sqrt(m.Over(syy / (n - 1), sxx / (n - 1))), m.Over(sxy / (n - 1), sxx / (n - 1))]
    fit = [y_bar - slope * x_bar, slope * sxy, slope**2 * sxx, r.definition, r**2, 1 / n + (x - x_bar) ** 2 / sxx]
    factors = [1 / sxx, 1 / n + x_bar**2 / sxx, -x_bar / sxx]
    return means + slopes + fit + [m.Times(spread, factor) for spread in spreads for factor in factors]


def _matrices(model: LinearModel) -> list[Expr]:
    X, y = model.X, model.y
    inverse, products = (X.T * X).inv(), X.T * y
    found = [inverse, m.Times(inverse, products), y.T * y - m.Times(model.beta_hat.T, products)]
    return found + [m.Times(spread, inverse) for spread in (model.s_squared, m.Power(model.sigma, 2))]


def _variation(model: LinearModel) -> list[Expr]:
    n, p, k, total, R2 = model.n, model.p, model.k, model.ss_total, model.r_squared
    df, all_df = m.minus(n, p), m.minus(n, int(model.intercept))
    return [
        *([df, m.minus(p, int(model.intercept))] if p.free_symbols else [df]),
        model.ss_regression + model.ss_residual,
        model.ss_residual / df,
        model.ss_residual / n,
        model.ss_regression / k,
        model.ss_regression / total,
        1 - model.ss_residual / total,
        model.ms_regression / model.s_squared,
        m.Over(df, k) * (1 / (1 - R2) - 1),
        1 - (1 - R2) * all_df / df,
    ]


def formulas(model: LinearModel) -> list[Expr]:
    """In the order in which a calculation by hand would use them."""
    if model.q != 1 or model.k == 0:
        return []
    y = model.y.at(model.i)
    found = [model.sum(y) / model.n, model.sum(y**2) - model.n * model.y_bar**2, model.s_yy() / (model.n - 1)]
    found += _line(model) if model.k == 1 else []
    if model.k.is_Integer and model.k <= MOST_PREDICTORS:
        terms = [model.estimate(j) * model.x(model.i, j) for j in range(1, model.k + 1)]
        found += [m.plus(*([model.estimate(0)] if model.intercept else []), *terms), y - model.fitted.at(model.i)]
    return found + _variation(model) + _matrices(model)
