from exercise import deviation, mean, n, positive, real, total

import betahat as bh
from betahat import E, Var
from betahat.model import Eye, Ones, Unit, sqrt


def distributions_1(s):
    m = s.model(intercept=False, errors="normal")
    P, miss = m.hat_matrix, m.beta_hat - m.beta
    Q = miss.T * m.X.T * m.X * miss
    s.true(Q, m.epsilon.T * P * m.epsilon)
    s.true(Q / m.sigma**2, bh.ChiSquare(m.p), relation="~")
    s.true(P * (m.identity - P), 0)
    s.true(Q, m.ss_residual, relation="independent")
    s.true(Q / (m.p * (m.ss_residual / (n - m.p))), bh.FisherF(m.p, n - m.p), relation="~")


def distributions_3(s):
    m = s.model(intercept=False, errors="normal")
    z, M = m.epsilon / m.sigma, Eye(n) - m.X * (m.X.T * m.X).inv() * m.X.T
    s.true(z, bh.Normal(0, Eye(n)), relation="~")
    s.true((n - m.p) * m.s_squared / m.sigma**2, z.T * M * z)
    s.true(M.T, M, M * M)
    s.true(bh.Rank(M), M.trace(), n - m.p)
    s.true(z.T * M * z, bh.ChiSquare(n - m.p), relation="~")


def distributions_5(s):
    y, ones, mu, sigma = bh.Variable("y", n), Ones(n), real("mu"), positive("sigma")
    s.given(bh.Random(y, mu, sigma**2, normal=True, iid=True))
    A = Eye(n) - 1 / n * ones * ones.T
    s.true(mean(y), 1 / n * ones.T * y)
    s.true(total(deviation(y) ** 2), y.T * A * y)
    s.true(ones.T * A, ones.T - 1 / n * (ones.T * ones) * ones.T, 0)
    s.true(1 / n * ones.T * y, y.T * A * y, relation="independent")
    s.true(A.trace(), n - 1)
    s.true(y.T * A * y / sigma**2, bh.ChiSquare(n - 1), relation="~")


def distributions_7(s):
    m = s.model(errors="normal")
    s.given((m.beta, m.coefficient(0) * Unit(1, m.p)))
    A, B, k = m.hat_matrix - 1 / n * Ones(n, n), m.identity - m.hat_matrix, m.k
    ssr, sse = m.y.T * A * m.y, m.y.T * B * m.y
    s.true(A * A, A)
    s.true(B * B, B)
    s.true(A * B, 0)
    s.true(A.trace(), k)
    s.true(ssr / m.sigma**2, bh.ChiSquare(k), relation="~")
    s.false(sse / m.sigma**2, bh.ChiSquare(n - k), "~", line=7)
    s.false((ssr / k) / (sse / (n - k)), bh.FisherF(k, n - k), "~")


def distributions_9(s):
    m = s.model(errors="normal")
    df, v = n - m.p, m.sigma**2
    U = df * m.s_squared / v
    s.true(U, bh.ChiSquare(df), relation="~")
    s.true(Var(m.s_squared), Var(v * U / df))
    s.false(Var(v * U / df), v / df * Var(U), line=6)
    s.true(v / df * Var(U), 2 * v)


def distributions_11(s):
    m = s.model(intercept=False, errors="normal")
    x0, e0, v = bh.Variable("x_0", m.p), bh.Variable("epsilon_0", 1), m.sigma**2
    s.given(bh.Random(e0, 0, v, normal=True), bh.Independent(e0, m.epsilon))
    miss, h0 = x0.T * m.beta + e0 - x0.T * m.beta_hat, x0.T * (m.X.T * m.X).inv() * x0
    s.true(E(miss), 0)
    s.true(Var(x0.T * m.beta_hat), v * h0)
    s.false(miss, bh.Normal(0, v * h0), "~", line=6)
    s.false(miss / (sqrt(m.s_squared) * sqrt(h0)), bh.StudentT(n - m.p), "~")
