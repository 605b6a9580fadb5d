"""Each row is a name, a statistic, its limit, a near miss, a model and further assumptions."""

# ruff: noqa: E501

import pickle

import numpy as np
import pytest
import sympy as sp
from pairs_limits import KINDS, Simulation, judged

import betahat as bh
from betahat import IID, ChiSquare, Converges, Cov, E, Normal, Plim, Var, Variable
from betahat.model import (
    Abs,
    Differ,
    Distribution,
    Exp,
    Eye,
    Log,
    PositiveDefinite,
    SumOver,
    Trace,
    blocks,
    sqrt,
)

fixed, random, endogenous = (bh.LinearModel(regressors=kind) for kind in ("fixed", "random", "endogenous"))
simple, tied = (bh.LinearModel(k=1, regressors=kind) for kind in ("random", "endogenous"))
small = bh.LinearModel(n=10, regressors="random")
n, p, i, sigma = random.n, random.p, random.i, random.sigma
X, y, beta, b, eps = random.X, random.y, random.beta, random.beta_hat, random.epsilon
x_i, e_i, root = random.row(i), eps.at(i), sqrt(n)
lam, c, s_u, s_v, s_x = sp.symbols("lambda c sigma_u sigma_v sigma_x", positive=True)
alpha, slope, mu, theta, t_hat = sp.symbols("alpha b mu theta t", real=True)
q = sp.Symbol("q", integer=True, positive=True)
Z, W = Variable("Z", n, p), Variable("W", n, q)
u, v, w, x, z, C, Y = (Variable(name, n) for name in ("u", "v", "w", "x", "z", "C", "Y"))
Q, S, gamma, delta = Variable("Q", p, p), Variable("S", p, p), Variable("gamma", p), Variable("delta", q)
g, G, V = Variable("g", 2), Variable("G", 2), Variable("V", 2, 2)
none = bh.Context()


def total(body):
    return SumOver(body, i, 1, n)


def mean(vector):
    return total(vector.at(i)) / n


def cross(first, second):
    return total((first.at(i) - mean(first)) * (second.at(i) - mean(second)))


def iid(*variables):
    return [IID(variable) for variable in variables]


def row(matrix):
    return bh.model.Row(matrix, i)


def cov(first, second):
    return Cov(first.at(i), second.at(i))


M, meat = E(x_i * x_i.T), E(x_i * x_i.T * e_i**2)
exogenous = [(E(x_i * e_i), 0)]
inverse = (X.T * X).inv()
white = inverse * total(random.residuals.at(i) ** 2 * x_i * x_i.T) * inverse
A, B = E(x_i * row(W).T), E(row(W) * row(W).T)
D, R, fit = E(row(Z) * x_i.T), Variable("R", q, p), bh.Regression(y, X)
P = W * (W.T * W).inv() * W.T
two_stage = (X.T * P * X).inv() * X.T * P * y
ratio, gradient = G.at(1) / G.at(2), blocks([[1 / G.at(2)], [-G.at(1) / G.at(2) ** 2]])
x_1, y_i, b_1 = simple.x(i), simple.y.at(i), simple.coefficient(1)
greene = [(Plim(X.T * X / n), Q), PositiveDefinite(Q)]
scalar = [Converges(root * (t_hat - theta), Normal(0, c))]
sample = [IID(x), (E(x.at(i)), mu), (Var(x.at(i)), s_x**2)]
keynes = [*iid(C, Y, z, u), (C, alpha * fixed.ones + slope * Y + u), (Y, C + z)]
keynes += [(cov(z, u), 0), (Var(z.at(i)), s_x**2), (Var(u.at(i)), s_u**2), Differ(slope, 1)]
mismeasured = [*iid(z, u, v), (x, z + v), (Y, alpha * fixed.ones + slope * z + u), (cov(z, u), 0), (cov(z, v), 0)]
mismeasured += [(cov(u, v), 0), (Var(z.at(i)), s_x**2), (Var(v.at(i)), s_v**2)]

# fmt: off
IN_PROBABILITY = [
    ("least squares", b, beta, 2 * beta, random, []),
    ("orthogonal errors", b, beta, M * beta, endogenous, exogenous),
    ("endogeneity", b, beta + M.inv() * E(x_i * e_i), beta, endogenous, []),
    ("a slope", simple.s_xy() / simple.s_xx(), b_1, simple.coefficient(0), simple, []),
    ("a slope as an entry", tied.estimate(1), Cov(x_1, y_i) / Var(x_1), E(x_1 * y_i) / E(x_1**2), tied, []),
    ("s²", random.s_squared, sigma**2, sigma**2 * (n - p) / n, random, []),
    ("s", sqrt(random.s_squared), sigma, sigma**2, random, []),
    ("R²", simple.r_squared, b_1**2 * Var(x_1) / (b_1**2 * Var(x_1) + sigma**2), b_1 * Var(x_1) / (b_1 * Var(x_1) + sigma**2), simple, []),
    ("ridge", (X.T * X + lam * Eye(p)).inv() * X.T * y, beta, (M + lam * Eye(p)).inv() * M * beta, random, []),
    ("a growing penalty", (total(x_i * x_i.T) + c * n * Eye(p)).inv() * total(x_i * y.at(i)), (Q + c * Eye(p)).inv() * Q * beta, (Q + c * Eye(p)).inv() * beta, endogenous, [*exogenous, (Q, M)]),
    ("a penalty defined from n", (X.T * X + lam * Eye(p)).inv() * X.T * y, (M + c * Eye(p)).inv() * M * beta, beta, random, [(lam, c * n)]),
    ("attenuation", cross(x, Y) / cross(x, x), slope * s_x**2 / (s_x**2 + s_v**2), slope, none, mismeasured),
    ("simultaneity", cross(Y, C) / cross(Y, Y), slope + (1 - slope) * s_u**2 / (s_x**2 + s_u**2), slope + s_u**2 / (s_x**2 + s_u**2), none, keynes),
    ("an omitted variable", (Z.T * Z).inv() * Z.T * (Z * gamma + W * delta + u), gamma + E(row(Z) * row(Z).T).inv() * E(row(Z) * row(W).T) * delta, gamma, none, [*iid(Z, W, u), (E(row(Z) * u.at(i)), 0)]),
    ("instruments", (Z.T * X).inv() * Z.T * y, beta, M.inv() * E(x_i * y.at(i)), endogenous, [IID(Z), (E(row(Z) * e_i), 0)]),
    ("an invalid instrument", cross(z, slope * x + u) / cross(z, x), slope + cov(z, u) / cov(z, x), slope, none, iid(x, z, u)),
    ("two stages", two_stage, beta, beta + M.inv() * E(x_i * e_i), endogenous, [IID(W), (E(row(W) * e_i), 0)]),
    ("White's estimator", n * white, M.inv() * meat * M.inv(), M.inv() * meat, endogenous, exogenous),
    ("the usual variance", n * random.s_squared * inverse, sigma**2 * M.inv(), sigma**2 * M, random, []),
    ("a variance that vanishes", bh.Var(b, X), 0, sigma**2 * M.inv(), random, []),
    ("a slower rate", n ** sp.Rational(1, 4) * (mean(x) - mu), 0, mu, none, sample),
    ("a function of a mean", Exp(mean(x)), Exp(mu), Exp(mu + s_x**2 / 2), none, sample),
    ("a centring matrix", x.T * fixed.centering * x / (n - 1), s_x**2, s_x**2 + mu**2, none, sample),
    ("a trace", Trace(fixed.residual_maker) / n, 1, 0, fixed, []),
    ("assumed limits", b, beta, Q * beta, fixed, [*greene, (Plim(X.T * eps / n), 0)]),
    ("an assumed bias", b, beta + Q.inv() * gamma, beta, endogenous, [*greene, (Plim(X.T * eps / n), gamma)]),
    ("s² from assumed limits", fixed.s_squared, sigma**2, 0, fixed, [*greene, (Plim(X.T * eps / n), 0), (Plim(eps.T * eps / n), sigma**2)]),
    ("any estimator", t_hat**2, theta**2, theta**2 + c, none, scalar),
    ("continuity", Log(t_hat), Log(c), c, none, [(Plim(t_hat), c)]),
]
IN_LAW = [
    ("a mean", root * (mean(x) - mu), Normal(0, s_x**2), Normal(0, s_x), none, sample),
    ("a studentised mean", (mean(x) - mu) / sqrt(cross(x, x) / (n - 1) / n), Normal(0, 1), Normal(0, s_x**2), none, sample),
    ("a squared mean", root * (mean(x) ** 2 - mu**2), Normal(0, 4 * mu**2 * s_x**2), Normal(0, 2 * mu * s_x**2), none, sample),
    ("a variance", root * (cross(x, x) / n - s_x**2), Normal(0, E((x.at(i) - mu) ** 4) - s_x**4), Normal(0, 2 * s_x**4), none, sample),
    ("the score", X.T * eps / root, Normal(0, meat), Normal(0, M), endogenous, exogenous),
    ("the sandwich", root * (b - beta), Normal(0, M.inv() * meat * M.inv()), Normal(0, M.inv() * meat), endogenous, exogenous),
    ("homoskedasticity", root * (b - beta), Normal(0, sigma**2 * M.inv()), Normal(0, sigma**2 * M), random, []),
    ("the simple slope", root * (simple.s_xy() / simple.s_xx() - b_1), Normal(0, sigma**2 / Var(x_1)), Normal(0, sigma**2 / E(x_1**2)), simple, []),
    ("a t ratio", (random.estimate(1) - random.coefficient(1)) / sqrt(random.s_squared * inverse.at(2, 2)), Normal(0, 1), Normal(0, sigma**2), random, []),
    ("a robust t ratio", gamma.T * (b - beta) / sqrt(gamma.T * white * gamma), Normal(0, 1), Normal(0, 2), endogenous, exogenous),
    ("s² itself", root * (random.s_squared - sigma**2), Normal(0, 2 * sigma**4), Normal(0, 3 * sigma**4), bh.LinearModel(regressors="random", errors="normal"), []),
    ("a biased ridge", root * ((X.T * X + c * root * Eye(p)).inv() * X.T * y - beta), Normal(-c * M.inv() * beta, sigma**2 * M.inv()), Normal(0, sigma**2 * M.inv()), random, []),
    ("two stages", root * ((P * X).T * X).inv() * (P * X).T * u, Normal(0, c * (A * B.inv() * A.T).inv()), Normal(0, c * M.inv()), none, [*iid(X, W, u), bh.Independent(W, u), (E(u.at(i)), 0), (Var(u.at(i)), c)]),
    ("instruments", root * ((Z.T * X).inv() * Z.T * y - beta), Normal(0, D.inv() * E(e_i**2 * row(Z) * row(Z).T) * D.T.inv()), Normal(0, D.inv() * E(e_i**2 * row(Z) * row(Z).T) * D.inv()), endogenous, [IID(Z), (E(row(Z) * e_i), 0)]),
    ("a t ratio under the null", fit.t(1), Normal(0, 1), Normal(1, 1), random, [(random.coefficient(1), 0)]),
    ("a Wald statistic", fit.wald(R, R * beta), ChiSquare(q), ChiSquare(p), random, []),
    ("a squared ratio", n * (mean(x) - mu) ** 2 / s_x**2, ChiSquare(1), ChiSquare(2), none, sample),
    ("an assumed score", root * (b - beta), Normal(0, sigma**2 * Q.inv()), Normal(0, sigma**2 * Q), fixed, [*greene, Converges(X.T * eps / root, Normal(0, sigma**2 * Q))]),
    ("an assumed sandwich", root * (b - beta), Normal(0, Q.inv() * S * Q.inv()), Normal(0, Q.inv() * S), endogenous, [*greene, Converges(X.T * eps / root, Normal(0, S))]),
    ("the delta method", root * (Exp(t_hat) - Exp(theta)), Normal(0, c * Exp(2 * theta)), Normal(0, c * Exp(theta)), none, scalar),
    ("a reciprocal", root * (1 / t_hat - 1 / theta), Normal(0, c / theta**4), Normal(0, c / theta**2), none, scalar),
    ("a ratio", root * (g.at(1) / g.at(2) - ratio), Normal(0, (V.at(1, 1) - 2 * ratio * V.at(1, 2) + ratio**2 * V.at(2, 2)) / G.at(2) ** 2), Normal(0, (V.at(1, 1) + ratio**2 * V.at(2, 2)) / G.at(2) ** 2), none, [Converges(root * (g - G), Normal(0, V))]),
]
# Each row is a statistic, a limit, a model, assumptions, and the status.
OTHERS = [
    (n * (b - beta), Normal(0, sigma**2 * M.inv()), random, [], "wrong"),
    (b - beta, Normal(0, sigma**2 * M.inv()), random, [], "wrong"),
    (root * b, Normal(beta, sigma**2 * M.inv()), random, [], "wrong"),
    (root * (b - beta), Normal(0, sigma**2 * inverse), random, [], "wrong"),
    (root * (b - beta), 0, random, [], "wrong"),
    (root * (b - beta), Normal(0, M.inv() * meat * M.inv()), endogenous, [], "wrong"),
    (root * (b - beta), Normal(0, E(e_i**2) * M.inv()), endogenous, exogenous, "wrong"),
    (root * (b - beta), Normal(0, sigma**2 * Plim(X.T * X / n).inv()), random, [], "proved"),
    (root * (mean(x) - mu) / s_x, bh.StudentT(5), none, sample, "wrong"),
    (root * (mean(x) - mu) / s_x, bh.StudentT(n - 1), none, sample, "undecided"),
    (root * (random.s_squared - sigma**2), Normal(0, E(e_i**4) - sigma**4), random, [], "proved"),
    (total(x.at(i)), mu, none, sample, "wrong"),
    (b, beta, bh.LinearModel(regressors="random", errors="heteroskedastic"), [], "proved"),
    (b, beta, bh.LinearModel(regressors="random", errors="general"), [], "undecided"),
    (b, beta, fixed, [], "undecided"),
    (b, beta, random, [(Var(eps, X), c * Eye(n) + fixed.ones * fixed.ones.T)], "undecided"),
    (b, beta, random, [(Cov(e_i, eps.at(random.j)), c), Differ(i, random.j)], "undecided"),
    (b, E(beta), random, [bh.Random(beta, mean=gamma, covariance=Q)], "undecided"),
    (b, 2 * beta, fixed, [(Plim(n), 1), *greene], "undecided"),
    (Q.at(1, 1), 1, fixed, greene, "undecided"),
    (small.beta_hat, small.beta, small, [], "undecided"),
    (random.residuals, eps, random, [], "undecided"),
    (x.at(1), mu, none, sample, "undecided"),
    (total(i * x.at(i)) / n**2, mu / 2, none, sample, "proved"),
    (total(i * x.at(i)) / n**2, mu, none, sample, "wrong"),
    (SumOver(x.at(i) * x.at(i - 1), i, 2, n) / n, mu**2, none, sample, "undecided"),
    (total(Abs(x.at(i) - mean(x))) / n, E(Abs(x.at(i) - mu)), none, sample, "undecided"),
    (1 / (n * mean(x)), 0, none, [IID(x), (E(x.at(i)), 0)], "undecided"),
    ((1 + 1 / n) ** n, 1, none, [], "undecided"),
    (n * (1 - (n - p) / n), p, random, [], "proved"),
    (p / n, 0, random, [(2 * random.k, n)], "undecided"),
    (lam / n, 0, none, [lam > n], "undecided"),
    (lam / n, 0, none, [(lam / n, c)], "undecided"),
    (t_hat, mu, none, [*sample, (t_hat, mean(x))], "proved"),
    (t_hat, mu, none, [*sample, (t_hat * n, total(x.at(i)))], "undecided"),
    (root * (t_hat - alpha), Normal(0, 2 * c), none, [*scalar, Converges(root * (alpha - theta), Normal(0, c))], "undecided"),
    (root * (t_hat - theta) / sqrt(alpha), Normal(0, 1), none, [*scalar, (Plim(alpha), c)], "proved"),
    (root * (alpha * t_hat - c * theta), Normal(0, c**3), none, [*scalar, (Plim(alpha), c)], "undecided"),
    (root * Abs(t_hat), Normal(0, c), none, [Converges(root * t_hat, Normal(0, c))], "undecided"),
]
# fmt: on
ROWS = [pytest.param(*row[1:], id=row[0]) for row in (*IN_PROBABILITY, *IN_LAW)]
# The simulated population meets the assumptions of these. A variance given X is not a statistic that it can compute.
SIMULATED = [
    row
    for row in ROWS
    if row.values[3] in (random, endogenous, simple, tied) and row.values[4] in ([], exogenous)
    if not bh.model.nodes_of(bh.model.Variance, row.values[0])
]


def tends(statistic, limit, model, assume=()):
    return bh.prove(statistic, limit, model, assume, relation="->d" if isinstance(limit, Distribution) else "->p")


@pytest.mark.parametrize(("statistic", "limit", "miss", "model", "assume"), ROWS)
def test_a_limit_is_proved_and_its_near_miss_refuted(statistic, limit, miss, model, assume):
    assert tends(statistic, limit, model, assume).status == "proved"
    assert tends(statistic, miss, model, assume).status == "wrong"


@pytest.mark.parametrize(("statistic", "limit", "model", "assume", "status"), OTHERS)
def test_rates_ties_and_what_is_outside_the_theory(statistic, limit, model, assume, status):
    assert tends(statistic, limit, model, assume).status == status


@pytest.mark.parametrize(("statistic", "limit", "miss", "model", "assume"), SIMULATED)
def test_a_simulation_reaches_the_limit(statistic, limit, miss, model, assume):
    rng = np.random.default_rng(0)
    width = 2 if model.k == 1 else 3
    rows = np.column_stack([np.ones(KINDS), rng.normal(1, 1, (KINDS, width - 1))]).repeat(3, axis=0)
    errors, chances = np.tile([-2.0, 0, 4], KINDS), np.tile([2 / 6, 3 / 6, 1 / 6], KINDS) / KINDS
    coefficients = np.arange(1.0, width + 1)[:, None]
    values = {model.X: rows, model.y: rows @ coefficients + errors[:, None], model.beta: coefficients, sigma: 2}
    values |= {random.k: width - 1, q: 2, lam: 3, c: 2, gamma: rng.normal(size=(3, 1)), R: rng.normal(size=(2, 3))}
    assert Simulation(values, chances, rng).distance(statistic, limit) < 1


@pytest.mark.parametrize("seed", range(30))
def test_a_simulation_bears_out_the_verdict_on_a_random_statistic(seed):
    assert judged(seed)[2]


def test_a_verdict_names_its_theorems_and_its_regularity():
    consistent, normal = tends(b, beta, random), tends(root * (b - beta), Normal(0, sigma**2 * M.inv()), random)
    assert consistent.theorems == ("the law of large numbers", "Slutsky's theorem")
    assert "the central limit theorem" in normal.theorems
    assert {"the rows of X are i.i.d.", f"{M} is invertible"} <= set(consistent.facts)
    assert f"the moments of {x_i}, y_i are finite to order 2" in consistent.conditions
    assert f"the moments of {x_i}, y_i are finite to order 4" in normal.conditions


@pytest.mark.parametrize(("factor", "order"), [(1, 2), (x_i * x_i.T, 4)])
def test_a_residual_counts_towards_the_moments_that_must_be_finite(factor, order):
    i = random.i
    mean = random.sum(random.residuals.at(i) ** 2 * factor) / random.n
    verdict = tends(mean, bh.E(random.epsilon.at(i) ** 2 * factor), random)
    assert verdict.conditions[-1].endswith(f"order {order}")
    assert "the model has an intercept" not in verdict.facts


@pytest.mark.parametrize("law", [ChiSquare(1), Normal(0, V), 0])
def test_an_assumed_law_must_be_normal_and_fit(law):
    with pytest.raises(bh.BetahatError):
        Converges(root * t_hat, law)


def test_an_assumed_law_prints_and_pickles():
    assert str(scalar[0]) == "√n(t − θ) tends in distribution to N(0, c)"
    assert bh.latex(scalar[0]).endswith("N(0, c)")
    assert pickle.loads(pickle.dumps(scalar)) == scalar


def test_assumed_limits_leave_exact_algebra_alone():
    assert bh.prove(X.T * random.residuals, 0, random, greene).theorems == ()
    assert bh.prove(X.T * random.residuals, 0, random, greene)


def test_a_limit_is_simplified_and_explained():
    assert bh.simplify(Plim(random.s_squared), random) == sigma**2
    chain = bh.explain(Plim(b), random)
    assert chain.result == beta and len(chain.steps) > 1
