"""Typical true statements about the columns of a formula."""

import sympy as sp

import betahat as bh


def statements():
    square, logs = (bh.LinearModel(formula=text) for text in ("y ~ x + I(x**2)", "log(wage) ~ log(x) + x:z"))
    groups = bh.LinearModel(formula="y ~ g", levels={"g": ["a", "b", "c"]})
    i, total, beta = square.i, square.sum, square.coefficient
    x, gram = square.value("x", i), square.X.T * square.X
    wage, u, z = (logs.value(name, i) for name in ("wage", "x", "z"))
    equations = [
        ("residuals and a square", total(square.residuals.at(i) * x**2), 0, square),
        ("the mean of a quadratic", bh.E(square.y.at(i)), beta(0) + beta(1) * x + beta(2) * x**2, square),
        ("a moment in X'X", gram.at(1, 3), total(x**2), square),
        ("unbiasedness", bh.E(square.beta_hat), square.beta, square),
        ("residuals and a logarithm", total(logs.residuals.at(i) * sp.log(u)), 0, logs),
        ("residuals and a product", total(logs.residuals.at(i) * u * z), 0, logs),
        ("the variance of a logged response", bh.Var(sp.log(wage)), logs.sigma**2, logs),
        ("residuals in the base group", total(groups.residuals.at(i) * groups.value("g[a]", i)), 0, groups),
    ]
    return [(name, lhs, "=", rhs, m, []) for name, lhs, rhs, m in equations]
