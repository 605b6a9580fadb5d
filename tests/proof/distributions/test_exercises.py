"""Textbook exercises on distributions, each with the line at which it may go wrong."""

import pytest
import sympy as sp

import betahat as bh
from betahat.model import Eye, Ones, Rank, Variable, Zeros, sqrt

m = bh.LinearModel(errors="normal")
n, k, p, X, y, sigma, H, M = m.n, m.k, m.p, m.X, m.y, m.sigma, m.hat_matrix, m.residual_maker
mu, y0 = sp.symbols("mu y0", real=True)
z, x0, RSS = m.epsilon / sigma, Variable("x0", p), m.ss_residual
Q, h0, miss = (
    (m.beta_hat - m.beta).T * X.T * X * (m.beta_hat - m.beta),
    x0.T * (X.T * X).inv() * x0,
    y0 - x0.T * m.beta_hat,
)
SSR, centred = y.T * (H - Ones(n, n) / n) * y, y.T * m.centering * y

sample = bh.Context().assume(bh.Random(y, mu, sigma**2, normal=True, iid=True))
no_slopes = bh.Context(m).assume((m.centering * X * m.beta, Zeros(n)))
new = bh.Context(m).assume(bh.Random(y0, x0.T * m.beta, sigma**2, normal=True), bh.Independent(y0, y))
groups, w = bh.Groups(n), Variable("w", n)
alike = bh.Context().assume(
    groups, n > groups.r, groups.r > 1, bh.Random(w, mu * m.ones, sigma**2 * Eye(n), normal=True)
)
anova = groups.ss_between(w) / (groups.r - 1) / (groups.ss_within(w) / (n - groups.r))


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "context", "status"),
    [
        (Q / sigma**2, "~", bh.ChiSquare(p), m, "proved"),
        (Q, "independent", RSS, m, "proved"),
        (Q / (p * m.s_squared), "~", bh.FisherF(p, n - p), m, "proved"),
        (z, "~", bh.Normal(0, Eye(n)), m, "proved"),
        (z.T * M * z, "~", bh.ChiSquare(Rank(M)), m, "proved"),
        (m.y_bar, "independent", centred, sample, "proved"),
        (centred / sigma**2, "~", bh.ChiSquare(n - 1), sample, "proved"),
        (SSR / sigma**2, "~", bh.ChiSquare(k), no_slopes, "proved"),
        (RSS / sigma**2, "~", bh.ChiSquare(n - k), no_slopes, "wrong"),
        (SSR / k / (RSS / (n - k)), "~", bh.FisherF(k, n - k), no_slopes, "wrong"),
        (bh.Var(m.s_squared), "=", 2 * sigma**4 / (n - p), m, "proved"),
        (bh.Var(m.s_squared), "=", 2 * sigma**2, m, "wrong"),
        (miss, "~", bh.Normal(0, sigma**2 * h0), new, "wrong"),
        (miss / sqrt(m.s_squared * h0), "~", bh.StudentT(n - p), new, "wrong"),
        (miss / sqrt(m.s_squared * (1 + h0)), "~", bh.StudentT(n - p), new, "proved"),
        (anova, "~", bh.FisherF(groups.r - 1, n - groups.r), alike, "proved"),
        (anova, "~", bh.FisherF(groups.r, n - groups.r), alike, "wrong"),
    ],
)
def test_an_exercise(lhs, relation, rhs, context, status):
    verdict = bh.prove(lhs, rhs, context, relation=relation)
    assert verdict.status == status, verdict
