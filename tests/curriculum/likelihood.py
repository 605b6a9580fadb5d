import sympy as sp
from exercise import columns, i, n, positive, real, sizes, total

import betahat as bh
from betahat import E, Var, gradient
from betahat.model import (
    Exp,
    Eye,
    Log,
    Norm,
    Row,
)


def likelihood_1(s):
    m, g = s.model(intercept=False, errors="normal"), positive("g")
    X, v = m.X, m.sigma**2
    V = (X.T * X / v + X.T * X / (g * v)).inv()
    s.true(V, g / (1 + g) * v * (X.T * X).inv())
    s.true(V * X.T * m.y / v, g / (1 + g) * (X.T * X).inv() * X.T * m.y, g / (1 + g) * m.beta_hat)


def likelihood_3(s):
    (N, M), (beta, best) = sizes("N M"), positive("beta beta_ML")
    t, Phi, w = bh.Variable("t", N), bh.Variable("Phi", N, M), bh.Variable("w", M)
    squares = total((t.at(i) - w.T * Row(Phi, i)) ** 2, N)
    E_D = squares / 2
    s.true(gradient(N / 2 * Log(beta) - N / 2 * Log(2 * sp.pi) - beta * E_D, beta), N / (2 * beta) - E_D)
    s.given((N / (2 * best) - E_D, 0))
    s.true(1 / best, 2 * E_D / N)
    s.false(2 * E_D / N, 2 / N * squares, line=7)


def likelihood_5(s):
    (N, M), beta = sizes("N M"), positive("beta")
    t, Phi, S0, (w, m0) = bh.Variable("t", N), bh.Variable("Phi", N, M), bh.Variable("S_0", M, M), columns("w m_0", M)
    s.given(sp.Q.positive_definite(S0))
    S = (S0.inv() + beta * Phi.T * Phi).inv()
    m, c = S * (S0.inv() * m0 + beta * Phi.T * t), beta * t.T * t + m0.T * S0.inv() * m0
    s.true(
        beta * Norm(t - Phi * w) ** 2 + (w - m0).T * S0.inv() * (w - m0),
        w.T * S.inv() * w - 2 * w.T * S.inv() * m + c,
        (w - m).T * S.inv() * (w - m) - m.T * S.inv() * m + c,
    )


def likelihood_7(s):
    (X, Y), (beta, best), v = columns("x y", n), real("beta b"), positive("sigma") ** 2
    x, y = X.at(i), Y.at(i)
    s.given(x > 0)
    density = (2 * sp.pi * v * x**2) ** sp.Rational(-1, 2) * Exp(-((y - beta * x) ** 2) / (2 * v * x**2))
    l = total(Log(density))
    s.true(l, -n / 2 * Log(2 * sp.pi * v) - total(Log(x)) - 1 / (2 * v) * total((y - beta * x) ** 2 / x**2))
    s.false(gradient(l, beta), 1 / v * total((y - beta * x) / x**2), line=5)
    s.given((1 / v * total((y - best * x) / x**2), 0))
    s.true(best, total(y / x**2) / total(1 / x))


def likelihood_9(s):
    m = s.model(intercept=False, errors="normal")
    X, e, v = m.X, m.y - m.X * m.beta, m.sigma**2
    score = gradient(-n / 2 * Log(2 * sp.pi * v) - e.T * e / (2 * v), m.beta)
    s.true(score, 1 / v * X.T * e)
    s.true(Var(1 / v * X.T * e), 1 / v * X.T * X)
    s.true(gradient(score, m.beta), -1 / v * X.T * X)
    s.true(E(gradient(score, v)), -1 / v**2 * X.T * E(e), 0)


def likelihood_11(s):
    k, gamma = sizes("k"), positive("gamma")
    X, y, beta = bh.Variable("X", n, k), bh.Variable("y", n), bh.Variable("beta", k)
    s.given(bh.Random(y, X * beta, gamma * Eye(n), normal=True))
    Q = (y - X * beta).T * (y - X * beta)
    score = gradient(-n / 2 * Log(2 * sp.pi * gamma) - Q / (2 * gamma), gamma)
    s.true(score, -n / (2 * gamma) + Q / (2 * gamma**2))
    s.false(gradient(score, gamma), n / (2 * gamma**2) - Q / (2 * gamma**3), line=4)
    s.true(E(Q), n * gamma)
    s.false(-E(gradient(score, gamma)), 0)
