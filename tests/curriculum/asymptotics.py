import sympy as sp
from exercise import columns, i, n, positive, real, total

import betahat as bh
from betahat import Cov, E, Plim, Var, gradient
from betahat.model import (
    Eye,
    Nonsingular,
    Ones,
    blocks,
    sqrt,
)


def asymptotics_1(s):
    m, c = s.model(intercept=False, regressors="endogenous"), positive("c")
    x, y, I = m.row(i), m.y.at(i), Eye(m.p)
    Q = E(x * x.T)
    s.given(bh.IID(m.X), bh.IID(m.y), (E(x * m.epsilon.at(i)), 0), sp.Q.positive_definite(Q))
    ridge = (total(x * x.T) + c * n * I).inv() * total(x * y)
    s.true(ridge, (1 / n * total(x * x.T) + c * I).inv() * (1 / n * total(x * y)))
    s.true(1 / n * total(x * y), Q * m.beta, relation="->p")
    s.false(ridge, (Q + c * I).inv() * m.beta, "->p", line=9)


def asymptotics_3(s):
    (alpha, beta), (s_i, s_u), (C, Y, I, u) = real("alpha beta"), positive("sigma_I sigma_u"), columns("C Y I u", n)
    y_t, i_t, u_t = Y.at(i), I.at(i), u.at(i)
    s.given(beta > 0, beta < 1, bh.IID(I), bh.IID(u), (C, alpha * Ones(n) + beta * Y + u), (Y, C + I))
    s.given((Var(i_t), s_i**2), (Var(u_t), s_u**2), (Cov(i_t, u_t), 0))
    s.true(y_t, (alpha + i_t + u_t) / (1 - beta))
    s.true(Cov(y_t, u_t), s_u**2 / (1 - beta))
    s.false(Var(y_t), (s_i**2 + s_u**2) / (1 - beta), line=6)
    s.true(Plim(bh.Regression(C, [1, Y]).estimate(1)), beta + Cov(y_t, u_t) / Var(y_t))
    s.false(beta + Cov(y_t, u_t) / Var(y_t), beta + s_u**2 / (s_i**2 + s_u**2))


def asymptotics_5(s):
    m = s.model(intercept=False, regressors="endogenous")
    x, e = m.row(i), m.epsilon.at(i)
    Q, Omega = E(x * x.T), E(x * x.T * e**2)
    s.given(bh.IID(m.X), bh.IID(m.y), (E(x * e), 0), Nonsingular(Q))
    moments, score = 1 / n * total(x * x.T), 1 / sqrt(n) * total(x * e)
    s.true(moments, Q, relation="->p")
    s.true(score, bh.Normal(0, Omega), relation="->d")
    s.true(sqrt(n) * (m.beta_hat - m.beta), moments.inv() * score)
    s.true(moments.inv() * score, bh.Normal(0, Q.inv() * Omega * Q.inv()), relation="->d")


def asymptotics_7(s):
    (b, beta), V = columns("b beta", 2), bh.Variable("V", 2, 2)
    s.given(bh.Converges(sqrt(n) * (b - beta), bh.Normal(0, V)), Nonsingular(beta.at(2)), sp.Q.symmetric(V))
    theta = beta.at(1) / beta.at(2)
    g = gradient(theta, beta)
    s.true(g, blocks([[1 / beta.at(2)], [-beta.at(1) / beta.at(2) ** 2]]))
    s.true(sqrt(n) * (b.at(1) / b.at(2) - theta), bh.Normal(0, g.T * V * g), relation="->d")
    s.true(g.T * V * g, (V.at(1, 1) - 2 * theta * V.at(1, 2) + theta**2 * V.at(2, 2)) / beta.at(2) ** 2)


def asymptotics_9(s):
    (b0, b1), (s_x, s_u), (x, u) = real("beta_0 beta_1"), positive("sigma_x sigma_u"), columns("x u", n)
    s.given(bh.IID(x), bh.IID(u), (Var(x.at(i)), s_x**2), (Var(u.at(i)), s_u**2), (Cov(x.at(i), u.at(i)), 0))
    fit, slip = bh.Regression(b0 * Ones(n) + b1 * x + u, [1, x]), b1 * s_x**2 + s_u**2
    s.true(Plim(fit.ss_residual / n), s_u**2)
    s.false(Plim(fit.ss_total / n), slip, line=5)
    s.false(Plim(fit.r_squared), 1 - s_u**2 / slip)
    s.true(1 - s_u**2 / slip, b1 * s_x**2 / slip)


def asymptotics_11(s):
    m = s.model(intercept=False, regressors="endogenous", errors="general")
    Q, moments, score = bh.Variable("Q", m.p, m.p), m.X.T * m.X / n, m.X.T * m.epsilon / n
    s.given((Plim(moments), Q), sp.Q.positive_definite(Q), (Plim(score), 0))
    s.true(m.beta_hat, m.beta + moments.inv() * score)
    s.true(Plim(m.beta_hat), m.beta + Q.inv() * Plim(score), m.beta)
