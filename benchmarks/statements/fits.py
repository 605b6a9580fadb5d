"""Typical true statements about fits side by side."""

import sympy as sp

import betahat as bh
from betahat import Regression, Variable
from betahat.model import Eye, Zeros, blocks, sqrt


def statements():
    m = bh.LinearModel()
    X, y, n, p, fit = m.X, m.y, m.n, m.p, m.fit
    q, lam = sp.Symbol("q", integer=True, positive=True), sp.Symbol("lambda", positive=True)
    A, R, r, Z = Variable("A", p, p), Variable("R", q, p), Variable("r", q), Variable("Z", n, q)
    restricted, partial = Regression(y, X, restrictions=(R, r)), Regression(m.residuals, m.residual_maker * Z)
    augmented = Regression(blocks([[y], [Zeros(p)]]), blocks([[X], [sqrt(lam) * Eye(p)]]))
    e, h = m.residuals.at(m.i), fit.leverage(m.i)
    equations = [
        ("reparametrising", Regression(y, X * A).beta_hat, A.inv() * m.beta_hat),
        ("Frisch–Waugh–Lovell", Regression(y, [X, Z]).coefficients_of(Z), partial.beta_hat),
        ("the multiplier", X.T * restricted.residuals, R.T * restricted.multiplier),
        ("F from RSS", fit.f_against(restricted), fit.f(R, r)),
        ("the deleted residual", fit.without(m.i).residuals.at(m.i), e / (1 - h)),
        ("Cook's distance", fit.cooks_distance(m.i), e**2 * h / (p * m.s_squared * (1 - h) ** 2)),
        ("ridge by augmenting", Regression(y, X, penalty=lam).beta_hat, augmented.beta_hat),
        ("2SLS as two fits", Regression(y, X, instruments=Z).beta_hat, Regression(y, Regression(X, Z).fitted).beta_hat),
    ]
    return [(name, lhs, "=", rhs, m, []) for name, lhs, rhs in equations]
