"""Consistency from a variance that tends to zero, where the rows are not a random sample."""

import numpy as np
import pytest
import sympy as sp

import betahat as bh
from betahat.model import Eye, Ones

m, normal, general = (bh.LinearModel(errors=kind) for kind in ("spherical", "normal", "general"))
n, X, Q, z = m.n, m.X, bh.Variable("Q", m.p, m.p), bh.Variable("z", m.n)
mu, c = sp.symbols("mu c", positive=True)
STEADY = [(bh.Plim(X.T * X / n), Q), sp.Q.positive_definite(Q)]
mean = m.sum(z.at(m.i)) / n


@pytest.mark.parametrize(
    ("statistic", "limit", "model", "assume", "status"),
    [
        (m.beta_hat, m.beta, m, STEADY, "proved"),
        (m.beta_hat, 2 * m.beta, m, STEADY, "wrong"),
        (m.beta_hat, m.beta, m, [], "undecided"),
        (m.beta_hat, m.beta, general, STEADY, "undecided"),
        (X.T * m.epsilon / n, 0, m, STEADY, "proved"),
        (X.T * m.epsilon / sp.sqrt(n), 0, m, STEADY, "undecided"),
        (m.s_squared, m.sigma**2, normal, [], "proved"),
        (m.s_squared, m.sigma**2, m, [], "undecided"),
        (mean, mu, bh.Context(), [bh.Random(z, mu * Ones(n), c * Eye(n))], "proved"),
        (mean, mu, bh.Context(), [bh.Random(z, mu * Ones(n), c * Eye(n)), (c, n)], "undecided"),
        (mean, mu, bh.Context(), [bh.Random(z, mu * Ones(n), c * Ones(n, n))], "undecided"),
    ],
    ids=str,
)
def test_only_a_vanishing_variance_gives_a_limit(statistic, limit, model, assume, status):
    verdict = bh.prove(statistic, limit, model, assume, relation="->p")
    assert verdict.status == status
    assert ("Chebyshev's inequality" in verdict.theorems) == (status == "proved")


def test_a_simulation_agrees_for_a_fixed_periodic_design():
    rng, rows = np.random.default_rng(0), 400_000
    design = np.column_stack([np.ones(rows), np.sin(np.arange(rows))])
    estimate, (rss,), *_ = np.linalg.lstsq(design, design @ [2, -1] + 3 * rng.standard_normal(rows))
    limits = [bh.simplify(bh.Plim(statistic), normal, STEADY) for statistic in (m.beta_hat, m.s_squared)]
    assert limits == [m.beta, m.sigma**2]
    assert [*estimate, rss / (rows - 2)] == pytest.approx([2, -1, 9], rel=0.02)
