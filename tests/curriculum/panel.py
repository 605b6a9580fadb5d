import sympy as sp
from exercise import columns, correlation, i, j, mean, positive, real, sizes, total

import betahat as bh
from betahat import Cov, E, Var
from betahat.model import (
    Eye,
    Ones,
    SumOver,
)


def panel_1(s):
    (N, T), beta = sizes("N T"), real("beta")
    p = bh.Panel(N, T)
    x, u, a = p.variable("x"), p.variable("u"), bh.Variable("a", N)
    y = beta * x + a * Ones(1, T) + u
    dx, dy, du = (v.at(p.i, p.t) - p.mean(v) for v in (x, y, u))
    s.true(p.mean(y), beta * p.mean(x) + a.at(p.i) + p.mean(u))
    s.true(dy, beta * dx + du)
    s.true(p.sum(dx * dy) / p.sum(dx**2), beta + p.sum(dx * u.at(p.i, p.t)) / p.sum(dx**2))


def panel_3(s):
    m, rho, v = sizes("m"), real("rho"), positive("sigma") ** 2
    y = bh.Variable("y", m)
    s.given(bh.Random(y, covariance=v * ((1 - rho) * Eye(m) + rho * Ones(m, m))))
    different = total(total((1 - Eye(m).at(i, j)) * Cov(y.at(i), y.at(j)), m, j), m)  # The sum over i ≠ j.
    split, slip = 1 / m**2 * (total(Var(y.at(i)), m) + different), 1 / m**2 * (m * v + m * (m - 1) / 2 * rho * v)
    s.true(Var(mean(y)), split)
    s.false(split, slip, line=4)
    s.true(slip, v / m * (1 + (m - 1) / 2 * rho))


def panel_5(s):
    """The steps are about one unit in two periods, so only their three variables are declared."""
    (a, u_t, u_s), (s_a, s_u) = columns("a_i u_t u_s", 1), positive("sigma_a sigma_u")
    s.given(bh.Random(a, 0, s_a**2), bh.Random(u_t, 0, s_u**2), bh.Random(u_s, 0, s_u**2))
    s.given((Cov(a, u_t), 0), (Cov(a, u_s), 0), (Cov(u_t, u_s), 0))
    v_t, v_s = a + u_t, a + u_s
    s.true(Var(v_t), s_a**2 + s_u**2)
    s.true(Cov(v_t, v_s), E((a + u_t) * (a + u_s)), s_a**2)
    s.true(correlation(v_t, v_s), s_a**2 / (s_a**2 + s_u**2))


def panel_7(s):
    (M, T, K), kron = sizes("M T K"), bh.Kronecker
    X, Sigma, y = bh.Variable("X", T, K), bh.Variable("Sigma", M, M), bh.Variable("y", M * T)
    s.given(sp.Q.positive_definite(Sigma))
    Z, W = kron(Eye(M), X), kron(Sigma, Eye(T)).inv()
    s.true(Z.T * W * Z, kron(Sigma.inv(), X.T * X))
    s.true(
        (Z.T * W * Z).inv() * Z.T * W * y,
        kron(Sigma, (X.T * X).inv()) * kron(Sigma.inv(), X.T) * y,
        kron(Eye(M), (X.T * X).inv() * X.T) * y,
    )


def panel_9(s):
    (last, u), rho, sigma = columns("epsilon u", 1), real("rho"), positive("sigma_u")
    now = rho * last + u
    s.given(
        rho > -1, rho < 1, bh.Random(last), bh.Random(u, covariance=sigma**2), (Cov(u, last), 0), (Var(now), Var(last))
    )
    gamma = Var(now)
    s.true(gamma, rho**2 * gamma + sigma**2)
    s.false(gamma, sigma**2 / (1 - rho) ** 2, line=5)
    s.true(Cov(now, last), rho * gamma)


def panel_11(s):
    T, t = sizes("T t")
    e = bh.Variable("e", T).at

    def later(body):
        return SumOver(body, t, 2, T)

    S = total(e(t) ** 2, T, t)
    r = later(e(t) * e(t - 1)) / S
    ends = ((S - e(1) ** 2) + (S - e(T) ** 2) - 2 * r * S) / S
    s.true(
        later((e(t) - e(t - 1)) ** 2) / S,
        (later(e(t) ** 2) + later(e(t - 1) ** 2) - 2 * later(e(t) * e(t - 1))) / S,
        ends,
    )
    s.false(ends, 2 - r - (e(1) ** 2 + e(T) ** 2) / S, line=6)
