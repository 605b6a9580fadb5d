"""Typical statements about limits."""

import sympy as sp

import betahat as bh
from betahat.model import sqrt


def statements():
    fixed, m, loose = (bh.LinearModel(regressors=kind) for kind in ("fixed", "random", "endogenous"))
    simple = bh.LinearModel(k=1, regressors="random")
    n, i, X, b, beta = m.n, m.i, m.X, m.beta_hat, m.beta
    x, e = m.row(i), m.epsilon.at(i)
    M, Q, z = bh.E(x * x.T), bh.Variable("Q", m.p, m.p), bh.Variable("z", n)
    t, theta, v = *sp.symbols("t theta", real=True), sp.Symbol("v", positive=True)
    mean, assumed = m.sum(z.at(i)) / n, [(bh.Plim(X.T * X / n), Q), (bh.Plim(X.T * m.epsilon / n), 0)]
    normal = [bh.Converges(sqrt(n) * (t - theta), bh.Normal(0, v))]
    return [
        ("consistency", b, "->p", beta, m, []),
        ("consistency of s²", m.s_squared, "->p", m.sigma**2, m, []),
        ("consistency of the slope", simple.s_xy() / simple.s_xx(), "->p", simple.coefficient(1), simple, []),
        ("the bias under endogeneity", b, "->p", beta + M.inv() * bh.E(x * e), loose, []),
        ("consistency from assumed limits", b, "->p", beta, fixed, assumed),
        (
            "the limit law of a mean",
            sqrt(n) * (mean - bh.E(z.at(i))),
            "->d",
            bh.Normal(0, bh.Var(z.at(i))),
            bh.Context(),
            [bh.IID(z)],
        ),
        ("asymptotic normality", sqrt(n) * (b - beta), "->d", bh.Normal(0, m.sigma**2 * M.inv()), m, []),
        ("the delta method", sqrt(n) * (t**2 - theta**2), "->d", bh.Normal(0, 4 * theta**2 * v), bh.Context(), normal),
    ]
