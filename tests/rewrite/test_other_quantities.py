"""`simplify` and `explain` on other fits, population moments, groups, limits and spectra."""

import pytest
import sympy as sp

import betahat as bh
from betahat import Cov, E, Plim, Random, Regression, Var, Variable

m, line = bh.LinearModel(), bh.LinearModel(k=1)
endogenous, quadratic = bh.LinearModel(k=1, regressors="endogenous"), bh.LinearModel(formula="y ~ x + I(x^2)")
X, y, i, c = m.X, m.y, m.i, sp.Symbol("c", positive=True)
A, x, u, groups = Variable("A", m.p, m.p), Variable("x", 1), Variable("u", 1), bh.Groups(m.n)


@pytest.mark.parametrize(
    ("expr", "setting", "assume", "expected"),
    [
        (Regression(y, X * A).beta_hat, m, [], "A⁻¹β̂"),
        (Regression(c * y, X).beta_hat, m, [], "cβ̂"),
        (Regression(c * y, X).r_squared, m, [], "R²"),
        (Cov(x, 2 * x + u), bh.Context(), [Random(x), Random(u)], "2·Var(x) + Cov(x, u)"),
        (Plim(endogenous.estimate(1)), endogenous, [], "Cov(x_i, y_i)/Var(x_i)"),
        (line.estimate(1), line, [bh.Dummy(line.x(i))], "ȳ_1 − ȳ_0"),
        (groups.ss_within(y) + groups.ss_between(y), m, [groups], "SST"),
        (Regression(y, X, penalty=c).hat_matrix.trace(), m, [bh.SVD(X)], "Σ_{i=1..k + 1} d_i²/(c + d_i²)"),
        (bh.Rank(m.hat_matrix), m, [], "k + 1"),
        (bh.gradient(E(quadratic.y.at(i)), quadratic.value("x", i)), quadratic, [], "β_1 + 2β_2·x_i"),
    ],
    ids=str,
)
def test_both_end_at_the_closed_form(expr, setting, assume, expected):
    assert str(bh.simplify(expr, setting, assume)) == expected
    chain = bh.explain(expr, setting, assume)
    assert str(chain.result) == expected
    assert all(step.verdict for step in chain.steps)


def test_a_rescaled_fit_is_given_in_the_models_own_names():
    assert bh.simplify(Regression(c * y, X).r_squared, m) == m.r_squared != Regression(c * y, X).r_squared


def test_a_second_moment_that_is_known_is_worked_out():
    assert bh.simplify(E(x * x), bh.Context(), [Random(x, 0, c)]) == c
    assert bh.simplify(Var(x), bh.Context(), [Random(x)]) == Var(x)
