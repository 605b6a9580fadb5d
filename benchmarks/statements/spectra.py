"""Typical true statements about decompositions, rank, Kronecker products and stationary errors."""

import sympy as sp

import betahat as bh
from betahat.model import Eye, PositiveDefinite, SumOver, Trace


def statements():
    m = bh.LinearModel()
    X, n, p, j = m.X, m.n, m.p, m.j
    g, lam = sp.Symbol("g", integer=True, positive=True), sp.Symbol("lambda", positive=True)
    rho, svd, eigen = sp.Symbol("rho", real=True), bh.SVD(X), bh.Eigen(X.T * X)
    A, B, Sigma = bh.Variable("A", g, n), bh.Variable("B", p, g), bh.Variable("Sigma", g, g)
    Z, W = bh.Kronecker(Eye(g), X), bh.Kronecker(Sigma, Eye(n)).inv()
    d, e, serial = svd.d.at(j), m.epsilon.at, bh.LinearModel(covariance=m.sigma**2 * bh.AR1(n, rho))
    smoother, ols = X * (X.T * X + lam * Eye(p)).inv() * X.T, (X.T * X).inv() * X.T
    return [
        ("H = UU'", m.hat_matrix, "=", svd.U * svd.U.T, m, [svd]),
        ("ridge's degrees of freedom", Trace(smoother), "=", SumOver(d**2 / (d**2 + lam), j, 1, p), m, [svd]),
        ("tr (X'X)⁻¹", Trace((X.T * X).inv()), "=", SumOver(1 / eigen.values.at(j), j, 1, p), m, [eigen]),
        ("the rank of M", bh.Rank(m.residual_maker), "=", n - p, m, []),
        ("vec of a product", bh.Vec(A * X * B), "=", bh.Kronecker(B.T, A) * bh.Vec(X), m, []),
        ("the trace of a Kronecker product", Trace(bh.Kronecker(Sigma, m.hat_matrix)), "=", p * Trace(Sigma), m, []),
        ("SUR", (Z.T * W * Z).inv() * Z.T * W, "=", bh.Kronecker(Eye(g), ols), m, [PositiveDefinite(Sigma)]),
        ("AR(1), lag one", bh.Cov(e(m.i), e(m.i - 1)), "=", rho * m.sigma**2 / (1 - rho**2), serial, []),
    ]
