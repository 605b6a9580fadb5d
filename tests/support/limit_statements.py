"""Statements about limits: (name, statistic, limit, near miss, model, assumptions). A limit may be a law."""

import sympy as sp

import betahat as bh
from betahat import IID, ChiSquare, Converges, Cov, E, Normal, Plim, Var, Variable
from betahat.model import Abs, Differ, Exp, Eye, Log, Nonsingular, PositiveDefinite, SumOver, Trace, blocks, sqrt

fixed, random, endogenous = (bh.LinearModel(regressors=kind) for kind in ("fixed", "random", "endogenous"))
simple, tied = (bh.LinearModel(k=1, regressors=kind) for kind in ("random", "endogenous"))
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
    ("s² itself", root * (random.s_squared - sigma**2), Normal(0, E(e_i**4) - sigma**4), Normal(0, 2 * sigma**4), random, []),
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
# fmt: on
