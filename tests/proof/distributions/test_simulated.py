"""The second engine for laws: seeded samples."""

import numpy as np
import pytest
import sympy as sp
from pairs_laws import DRAWS, quantiles, run, samples

import betahat as bh
from betahat.model import sqrt


def test_no_verdict_disagrees_with_the_simulation():
    counts, faults = run(range(40))
    assert not faults
    assert counts[True, "proved"] > 10
    assert counts[False, "wrong"] > 10


@pytest.mark.parametrize(("lower", "upper"), [(1, 9), (3, 8), (5, 7), (8, 2)])
@pytest.mark.parametrize("law", ["t", "chi2"])
def test_an_interval_covers_as_often_as_is_proved(law, lower, upper):
    """The bounds are at two of the simulation's levels, of which there are nine."""
    levels = [sp.Rational(level, 1000) for level in (2, 10, 50, 200, 500, 800, 950, 990, 998)]
    m, world = bh.LinearModel(n=6, k=1, errors="normal"), samples("I", 6, 1)
    exact = [(bh.StudentT if law == "t" else bh.ChiSquare)(4).quantile(level) for level in levels]

    def bounds(mean, rss, sigma, points, root):
        low, high = points[lower - 1], points[upper - 1]
        if law == "t":
            return mean - high * root(rss / 24), 0, mean - low * root(rss / 24)
        return rss / high, sigma**2, rss / low

    proved = bh.simplify(bh.Probability(*bounds(m.ones.T * m.epsilon / 6, m.ss_residual, m.sigma, exact, sqrt)), m)
    mean, rss = world.vectors["errors"].mean(axis=1), world.quadratic("M", "y")
    left, target, right = bounds(mean, rss, world.sigma, quantiles(law, (4,)), np.sqrt)
    assert np.mean((left <= target) & (target <= right)) == pytest.approx(float(proved), abs=2.5 / DRAWS**0.5)
