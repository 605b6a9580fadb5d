"""Typical true statements about random variables and i.i.d. rows."""

import sympy as sp

import betahat as bh
from betahat import Cov, E, Random, Var
from betahat.model import SumOver


def statements():
    m = bh.LinearModel(regressors="random")
    i, n, row, error = m.i, m.n, m.row(m.i), m.epsilon.at(m.i)
    x, y, u, v = bh.Variable("x", 1), bh.Variable("y", 1), bh.Variable("u", 1), bh.Variable("v", n)
    mu, sigma = sp.Symbol("mu", real=True), sp.Symbol("sigma", positive=True)
    population = bh.Context().assume(Random(x), Random(y))
    independent = bh.Context().assume(bh.Independent(x, u))
    skedastic = bh.Context().assume(Random(x), Random(u, 0, sigma**2 * x**2, given=x))
    sample = bh.Context().assume(Random(v, mu, sigma**2, iid=True))
    equations = [
        ("best linear predictor", Cov(x, y - Cov(x, y) / Var(x) * x), 0, population),
        ("iterated expectations", E(x * (y - E(y, x))), 0, population),
        ("total variance", Var(y), E(Var(y, x)) + Var(E(y, x)), population),
        ("variance of a sum", Var(x + u), Var(x) + Var(u), independent),
        ("conditional variance", Var(x * u), sigma**2 * E(x**4), skedastic),
        ("variance of a mean", Var(SumOver(v.at(i), i, 1, n) / n), sigma**2 / n, sample),
        ("identification", E(row * row.T).inv() * E(row * m.y.at(i)), m.beta, m),
        ("homoskedastic sandwich", E(row * row.T * error**2), m.sigma**2 * E(row * row.T), m),
    ]
    return [(name, lhs, "=", rhs, context, []) for name, lhs, rhs, context in equations]
