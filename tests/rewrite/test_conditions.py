import pytest
import sympy as sp

from betahat import model as m
from betahat.model import Cov, E, LinearModel, Var, Variable
from betahat.proof import decide
from betahat.rewrite.conditions import condition, supposing
from betahat.typeset import latex

full, line = LinearModel(), LinearModel(k=1)
bare, origin = LinearModel(intercept=False), LinearModel(k=1, intercept=False)
general, uneven = LinearModel(errors="general"), LinearModel(errors="heteroskedastic")
drawn, endogenous = LinearModel(regressors="random"), LinearModel(regressors="endogenous")
n, p, i, X, y, sigma = full.n, full.p, full.i, full.X, full.y, full.sigma
A, B, C = Variable("A", n, n), Variable("B", n, n), Variable("C", p, n)
a, b, x, u = Variable("a", n), Variable("b", n), Variable("x", 1), Variable("u", 1)
q = sp.Symbol("q", integer=True, positive=True)
Z, W, gamma = Variable("Z", n, p), Variable("W", n, q), Variable("gamma", q)
lam = sp.Symbol("lambda", real=True)
inverse, ridge = (X.T * X).inv(), (X.T * X + lam * m.Eye(p)).inv() * X.T * y
plane, tied = LinearModel(k=2), LinearModel(k=1, regressors="endogenous")
apart = m.Eye(n) - W * (W.T * W).inv() * W.T
random = [m.IsRandom(x), m.IsRandom(u)]

CASES = [
    (line.s_xx(), line.sum(line.x(i) ** 2), line, [], "x̄ = 0"),
    (Cov(line.estimate(0), line.estimate(1)), 0, line, [], "x̄ = 0"),
    (line.estimate(0), line.y_bar, line, [m.Differ(line.x_bar(), 0)], "S_xy = 0"),
    (line.ss_residual, line.ss_total, line, [], "S_xy = 0"),
    (E(full.beta_hat + C * y), full.beta, full, [], "CX = 0"),
    (Var(full.beta_hat + C * y), sigma**2 * (inverse + C * C.T), full, [], "CX = 0"),
    ((A + B) ** 2, A**2 + 2 * A * B + B**2, None, [], "AB = BA"),
    (a.T * A * B * b, a.T * B * A * b, None, [], "AB = BA"),
    (m.gradient(a.T * A * a, a), 2 * A * a, None, [], "A' = A"),
    (a.T * A * b, b.T * A * a, None, [], "A' = A"),
    (a.T * A * A * a, a.T * A * a, None, [], "AA = A"),
    (m.Norm(A * a) ** 2, a.T * a, None, [], "A'A = I"),
    ((Z.T * Z).inv() * Z.T * (Z * full.beta + W * gamma), full.beta, None, [], "Z'W = 0"),
    (Var(x + u), Var(x) + Var(u), None, random, "Cov(x, u) = 0"),
    (E(x * u), E(x) * E(u), None, random, "Cov(x, u) = 0"),
    (ridge, full.beta_hat, full, [], "λ = 0"),
    (bare.beta_hat, bare.X.T * bare.y, bare, [], "X'X = I"),
    (Var(full.beta_hat), inverse, full, [], "σ = 1"),
    (E(full.ss_residual), (n - 2) * sigma**2, full, [], "k = 1"),
    (bare.sum(bare.residuals.at(i)), 0, bare, [], "the model has an intercept"),
    (origin.sum(origin.residuals.at(i)), 0, origin, [], "the model has an intercept"),
    (Var(full.ss_residual), 2 * (n - p) * sigma**4, full, [], "the errors are normal"),
    (Var(general.beta_hat), sigma**2 * inverse, general, [], "Ω = I"),
    (Var(uneven.beta_hat), sigma**2 * inverse, uneven, [], "every error has the variance σ²"),
    (Var(drawn.beta_hat), sigma**2 * inverse, drawn, [], "X is fixed"),
    (E(endogenous.beta_hat, X), full.beta, endogenous, [], "E(ε | X) = 0"),
    (m.Plim(tied.estimate(1)), tied.coefficient(1), tied, [], "Cov(x_i, ε_i) = 0"),
    (Cov(plane.estimate(1), plane.estimate(2)), 0, plane, [], "S_{1,2} = 0"),
    (E(line.estimate(1)), line.coefficient(1), line, [m.Equal(E(line.y), line.X * line.beta + lam * a)], "λ = 0"),
    ((Z.T * apart * Z).inv() * Z.T * apart * a, (Z.T * Z).inv() * Z.T * a, None, [], "W'Z = 0"),
    # It holds already; it is its own condition; the assumptions forbid the condition; the condition is absurd.
    (E(full.beta_hat), full.beta, full, [], None),
    (A * B, B * A, None, [], None),
    (A * B - B * A, 0, None, [], None),
    (Cov(x, u), 0, None, random, None),
    (ridge, full.beta_hat, full, [m.Greater(lam, 0)], None),
    (line.s_xx(), line.sum(line.x(i) ** 2), line, [m.Equal(line.x_bar(), 3)], None),
    (full.beta_hat, X.T * y, full, [], None),
    (Var(full.y_bar), sigma**2, full, [], None),
    (Var(y.at(i)), 2 * sigma**2, full, [], None),
    (y.T * y, 2 * y.T * y, full, [], None),
    (A * a, 2 * A * a + a, None, [m.Equal(A, m.Eye(n))], None),
    (full.ss_residual, 0, full, [], None),
    (origin.sum(origin.x(i) ** 2), origin.sum(origin.x(i)), origin, [], None),
    (u**2, u, None, [m.HasLaw(u, m.ChiSquare(3))], None),
    (X, y, full, [], None),
]


@pytest.mark.parametrize(("lhs", "rhs", "model", "assume", "expected"), CASES)
def test_the_condition(lhs, rhs, model, assume, expected):
    assumptions = (*(model.assumptions if model else ()), *assume)
    found = condition(lhs, rhs, assumptions, model)
    assert (found and str(found)) == expected
    if found:
        assert decide(lhs, rhs, supposing(assumptions, found))
        assert all(map(latex, found.operands))
