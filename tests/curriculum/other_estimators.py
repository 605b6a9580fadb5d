import sympy as sp
from exercise import columns, i, n, positive, real, sizes, total

import betahat as bh
from betahat import E, Var, gradient
from betahat.model import (
    Ones,
    SumOver,
)


def other_estimators_1(s):
    W, X, Y = columns("w x y", n)
    w, x, y, fit = W.at(i), X.at(i), Y.at(i), bh.Regression(Y, [1, X], weights=W)
    s.given(w > 0)
    b0, b1, x_w, y_w = fit.estimate(0), fit.estimate(1), total(w * x) / total(w), total(w * y) / total(w)
    s.true(total(w * (y - b0 - b1 * x)), 0)
    s.true(total(w * x * (y - b0 - b1 * x)), 0)
    s.true(b0, y_w - b1 * x_w)
    s.true(b1, total(w * (x - x_w) * (y - y_w)) / total(w * (x - x_w) ** 2))


def other_estimators_3(s):
    b, (beta, c), v = bh.Variable("b", 1), real("beta c"), positive("v")
    s.given(bh.Random(b, beta, v))
    mse = E((c * b - beta) ** 2)
    s.true(mse, c**2 * v + (1 - c) ** 2 * beta**2)
    s.true(gradient(mse, c), 2 * c * v - 2 * (1 - c) * beta**2)
    s.given((2 * c * v - 2 * (1 - c) * beta**2, 0))
    s.true(c, beta**2 / (beta**2 + v))
    s.true(mse, v * beta**2 / (beta**2 + v))


def other_estimators_5(s):
    m, t = sizes("m"), sp.Symbol("t", integer=True)
    squares = SumOver(t**2, t, -m, m)
    s.true(SumOver(t**3, t, -m, m), 0)
    s.true(squares, 2 * total(t**2, m, t))
    s.false(2 * total(t**2, m, t), m * (m + 1) * (2 * m + 1) / 6, line=6)
    s.false(1 / (2 * m + 1) * squares, m * (m + 1) / 6)


def other_estimators_7(s):
    (X, U), (b0, b1) = columns("x u", n), real("beta_0 beta_1")
    s.given(bh.Random(U, 0))
    x, u, y = X.at(i), U.at(i), (b0 * Ones(n) + b1 * X + U).at(i)
    slope, substituted = total(x * y) / total(x**2), total(x * (b0 + b1 * x + u)) / total(x**2)
    s.true(slope, substituted)
    s.false(substituted, n * b0 / total(x**2) + b1 + total(x * u) / total(x**2), line=4)
    s.false(E(slope), b1 + n * b0 / total(x**2))


def other_estimators_9(s):
    (b1, b2), (a, beta), (v1, v2) = columns("b_1 b_2", 1), real("a beta"), positive("v_1 v_2")
    s.given(bh.Random(b1, beta, v1), bh.Random(b2, beta, v2), bh.Independent(b1, b2))
    variance = Var(a * b1 + (1 - a) * b2)
    s.true(variance, a**2 * v1 + (1 - a) ** 2 * v2)
    s.true(gradient(variance, a), 2 * a * v1 - 2 * (1 - a) * v2)
    s.given((2 * a * v1 - 2 * (1 - a) * v2, 0))
    s.true(a * (v1 + v2), v2)
    s.false(a, v1 / (v1 + v2), line=8)


def other_estimators_11(s):
    m = s.model(k=1)
    run, b1 = m.x(n) - m.x(1), m.coefficient(1)
    slope = (m.y.at(n) - m.y.at(1)) / run
    s.true(slope, b1 + (m.epsilon.at(n) - m.epsilon.at(1)) / run)
    s.true(E(slope), b1)
    s.true(Var(slope), 2 * m.sigma**2 / run**2)
