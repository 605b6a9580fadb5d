"""Typical true statements about dummies, groups and panels."""

import betahat as bh


def statements():
    m = bh.LinearModel(k=1)
    y, d, G = m.y, bh.Dummy(m.x(m.i)), bh.Groups(m.n)
    u, x, z = bh.Variable("u", m.n), bh.Variable("x", m.n), bh.Dummy("z", m.n)
    wald = (z.mean(u, 1) - z.mean(u, 0)) / (z.mean(x, 1) - z.mean(x, 0))
    within = bh.Regression(G.within(u), G.within(x)).beta_hat
    p, free = bh.Panel(), bh.Context()
    X, U, at = p.variable("x"), p.variable("u"), (p.i, p.t)
    demeaned = p.within(X).at(*at)
    return [
        ("a dummy's slope", m.estimate(1), "=", d.mean(y, 1) - d.mean(y, 0), m, [d]),
        ("its variance", bh.Var(m.estimate(1)), "=", m.sigma**2 * (1 / d.n0 + 1 / d.n1), m, [d]),
        ("Wald's estimator", bh.Regression(u, [1, x], instruments=[1, z.values]).estimate(1), "=", wald, free, [z]),
        ("cell means", bh.Regression(u, G.D).beta_hat.at(G.g), "=", G.mean(u), free, [G]),
        ("SST = SSW + SSB", G.ss_total(u), "=", G.ss_within(u) + G.ss_between(u), free, [G]),
        ("tr(P) = r", G.projection.trace(), "=", G.r, free, [G]),
        ("the within estimator", bh.Regression(u, [G.D, x]).coefficients_of(x), "=", within, free, [G]),
        ("one factor demeaned", p.sum(demeaned * p.within(U).at(*at)), "=", p.sum(demeaned * U.at(*at)), free, []),
    ]
