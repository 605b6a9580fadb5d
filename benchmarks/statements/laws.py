"""Typical true statements about laws, independence and coverage."""

import sympy as sp

import betahat as bh
from betahat.model import sqrt


def statements():
    m, alpha = bh.LinearModel(errors="normal"), sp.Symbol("alpha", positive=True)
    df, inverse, miss = m.n - m.p, (m.X.T * m.X).inv(), m.beta_hat - m.beta
    t, chi = miss.at(m.j) / sqrt(m.s_squared * inverse.at(m.j, m.j)), bh.ChiSquare(df)
    low, high = (m.ss_residual / chi.quantile(level) for level in (1 - alpha / 2, alpha / 2))
    return [
        ("the estimator is normal", m.beta_hat, "~", bh.Normal(m.beta, m.sigma**2 * inverse), m, []),
        ("the residuals are normal", m.residuals, "~", bh.Normal(0, m.sigma**2 * m.residual_maker), m, []),
        ("RSS is χ²", m.ss_residual / m.sigma**2, "~", chi, m, []),
        ("estimator and residuals", m.beta_hat, "independent", m.residuals, m, []),
        ("estimator and s²", m.beta_hat, "independent", m.s_squared, m, []),
        ("the t statistic", t, "~", bh.StudentT(df), m, []),
        ("the F pivot", miss.T * m.X.T * m.X * miss / (m.p * m.s_squared), "~", bh.FisherF(m.p, df), m, []),
        ("the interval for σ²", bh.Probability(low, m.sigma**2, high), "=", 1 - alpha, m, []),
    ]
