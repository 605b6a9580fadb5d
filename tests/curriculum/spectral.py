import sympy as sp
from exercise import i, j, n, positive, real, sizes, total

import betahat as bh
from betahat import E, Var, gradient
from betahat.model import (
    Column,
    Diagonal,
    Eye,
    Log,
    Norm,
)


def spectral_1(s):
    m = s.model(intercept=False)
    X, p, V, d = m.X, m.p, bh.Variable("V", m.p, m.p), bh.Variable("d", m.p)
    v, d_j = Column(V, j), d.at(j)
    s.given((V.T * V, Eye(p)), (X.T * X * V, V * Diagonal(d) ** 2), sp.Q.positive_definite(Diagonal(d)))
    z = X * v
    s.true(z.T * z, v.T * X.T * X * v, d_j**2)
    s.true(
        total((z.T * m.y) / (z.T * z) * v, p, j),
        total(v * v.T / d_j**2 * X.T * m.y, p, j),
        (X.T * X).inv() * X.T * m.y,
    )


def spectral_3(s):
    m, lam = s.model(intercept=False), positive("lambda")
    X, I, v = m.X, Eye(m.p), m.sigma**2
    s.given((X.T * X, I))
    ridge = (X.T * X + lam * I).inv() * X.T * m.y
    s.true(ridge, 1 / (1 + lam) * m.beta_hat)
    s.true(E(ridge) - m.beta, -lam / (1 + lam) * m.beta)
    s.false(Var(ridge), v / (1 + lam) * I, line=6)
    s.false(E(Norm(ridge - m.beta) ** 2), m.p * v / (1 + lam) + lam**2 / (1 + lam) ** 2 * m.beta.T * m.beta)


def spectral_5(s):
    m = s.model(intercept=False, errors="general")
    eigen = bh.Eigen(m.Omega, names="C lambda")
    s.given(eigen)
    C, L, root = eigen.T, eigen.Lambda, eigen.Lambda ** sp.Rational(-1, 2)
    P = root * C.T
    s.true(Var(P * m.epsilon), m.sigma**2 * root * C.T * C * L * C.T * C * root, m.sigma**2 * Eye(n))
    s.true(P.T * P, C * L.inv() * C.T)
    s.false(C * L.inv() * C.T, m.Omega, line=7)


def spectral_7(s):
    m, v, lam = s.model(intercept=False), bh.Variable("v", n), real("lambda")
    H = m.hat_matrix
    s.given(v.T * v > 0, (H * v, lam * v))
    s.true(H**2 * v, lam * H * v, lam**2 * v)
    s.true(H**2, H)
    s.true(lam * v, lam**2 * v)
    s.true(lam * (1 - lam), 0)


def spectral_9(s):
    m = s.model(intercept=False)
    eigen, v = bh.Eigen(m.X.T * m.X, ordered=True), m.sigma**2
    s.given(eigen)
    reciprocals = v * total(1 / eigen.values.at(j), m.p, j)
    s.true(
        E(Norm(m.beta_hat - m.beta) ** 2),
        v * (m.X.T * m.X).inv().trace(),
        v * (eigen.T * eigen.Lambda.inv() * eigen.T.T).trace(),
        reciprocals,
    )
    s.true(reciprocals, v / eigen.values.at(m.p), relation=">=")


def spectral_11(s):
    (N, M), (alpha, beta) = sizes("N M"), positive("alpha beta")
    Phi = bh.Variable("Phi", N, M)
    eigen = bh.Eigen(beta * Phi.T * Phi)
    s.given(eigen)
    lam, log_det = eigen.values.at(i), Log((alpha * Eye(M) + beta * Phi.T * Phi).det())
    s.true(log_det, total(Log(lam + alpha), M))
    s.true(gradient(log_det, alpha), total(1 / (lam + alpha), M))
    s.false(M - alpha * gradient(log_det, alpha), total(alpha / (lam + alpha), M), line=6)
