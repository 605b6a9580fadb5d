import sympy as sp
from exercise import columns, j, positive, sizes

import betahat as bh
from betahat import Var
from betahat.model import (
    Eye,
    Norm,
    Row,
    blocks,
    sqrt,
)


def restricted_1(s):
    (n1, n2, K), sigma = sizes("n_1 n_2 K"), positive("sigma")
    X1, X2, beta = bh.Variable("X_1", n1, K), bh.Variable("X_2", n2, K), bh.Variable("beta", K)
    y1, y2 = bh.Variable("y_1", n1), bh.Variable("y_2", n2)
    first, second = bh.Regression(y1, X1), bh.Regression(y2, X2)
    pooled = bh.Regression(blocks([[y1], [y2]]), blocks([[X1], [X2]]))
    nu, separate = first.df + second.df, first.ss_residual + second.ss_residual
    s.true(nu, (n1 - K) + (n2 - K))
    s.false((n1 - K) + (n2 - K), n1 + n2 - K, line=6)
    s.given(*(bh.Random(y, X * beta, sigma**2 * Eye(y.shape[0]), normal=True) for y, X in [(y1, X1), (y2, X2)]))
    s.given(bh.Independent(y1, y2))
    s.false((pooled.ss_residual - separate) / K / (separate / nu), bh.FisherF(K, n1 + n2 - K), "~")


def restricted_3(s):
    m, q = s.model(intercept=False), sizes("q")
    X, b, A, c = m.X, m.beta_hat, bh.Variable("A", q, m.p), bh.Variable("c", q)
    s.given((bh.Rank(A), q))
    middle = (A * (X.T * X).inv() * A.T).inv()
    b_h = b - (X.T * X).inv() * A.T * middle * (A * b - c)
    s.true(
        Norm(m.y - X * b_h) ** 2 - Norm(m.y - X * b) ** 2,
        Norm(X * (b - b_h)) ** 2,
        (b - b_h).T * X.T * X * (b - b_h),
        (A * b - c).T * middle * (A * b - c),
    )


def restricted_5(s):
    m, J = s.model(intercept=False), sizes("J")
    X, b, R, (q, lam), star = (
        m.X,
        m.beta_hat,
        bh.Variable("R", J, m.p),
        columns("q lambda", J),
        bh.Variable("b_star", m.p),
    )
    s.given((bh.Rank(R), J), (-X.T * (m.y - X * star) + R.T * lam, 0), (R * star, q))
    inverse = (X.T * X).inv()
    s.true(star, b - inverse * R.T * lam)
    s.true(lam, (R * inverse * R.T).inv() * (R * b - q))
    s.true(star, b - inverse * R.T * (R * inverse * R.T).inv() * (R * b - q))


def restricted_7(s):
    m, q = s.model(intercept=False), sizes("q")
    R, c, Q, I, v = bh.Variable("R", m.p, q), bh.Variable("c", q), (m.X.T * m.X).inv(), Eye(m.p), m.sigma**2
    s.given((bh.Rank(R), q))
    gain = Q * R * (R.T * Q * R).inv()
    A = gain * R.T
    expanded = v * (Q - A * Q - Q * A.T + A * Q * A.T)
    s.true(Var(m.beta_hat - gain * (R.T * m.beta_hat - c)), v * (I - A) * Q * (I - A).T, expanded)
    s.false(expanded, v * (Q - 2 * A * Q), line=6)
    s.true(v * (Q - 2 * A * Q), v * Q - 2 * v * Q * R * (R.T * Q * R).inv() * R.T * Q)


def restricted_9(s):
    m = s.model(intercept=False)
    R, r, b, C = Row(Eye(m.p), j).T, 0, m.beta_hat, (m.X.T * m.X).inv()
    s.true(R * b - r, b.at(j))
    s.true(R * C * R.T, C.at(j, j))
    s.true(
        (R * b - r).T * (R * C * R.T).inv() * (R * b - r) / m.s_squared,
        b.at(j) ** 2 / (m.s_squared * C.at(j, j)),
        (b.at(j) / sqrt(m.s_squared * C.at(j, j))) ** 2,
    )


def restricted_11(s):
    b, V, R = bh.Variable("b", 3), bh.Variable("V", 3, 3), blocks([[1, -1, 0]])
    s.given(sp.Q.symmetric(V))
    slip = V.at(1, 1) + V.at(2, 2) + 2 * V.at(1, 2)
    s.true(R * b, b.at(1) - b.at(2))
    s.false(R * V * R.T, slip, line=5)
    s.false((R * b).T * (R * V * R.T).inv() * (R * b), (b.at(1) - b.at(2)) ** 2 / slip)
