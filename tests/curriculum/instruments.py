from itertools import combinations

import sympy as sp
from exercise import columns, correlation, i, mean, n, positive, products, real, sizes

import betahat as bh
from betahat import Cov, E, Plim, Var, gradient
from betahat.model import (
    Nonsingular,
    Ones,
    sqrt,
)


def instruments_1(s):
    a, e1, e2, u = variables = columns("a e_1 e_2 u", 1)
    s_a, _, s_2, _ = deviations = positive("sigma_a sigma_1 sigma_2 sigma_u")
    s.given(*(bh.Random(v, 0, sd**2) for v, sd in zip(variables, deviations, strict=True)))
    s.given(*((Cov(v, w), 0) for v, w in combinations(variables, 2)))
    beta = real("beta")
    x, z, y = a + e1, a + e2, beta * a + u
    s.true(y, beta * x + (u - beta * e1))
    s.true(Cov(z, y), beta * s_a**2)
    s.false(Cov(z, x), s_a**2 + s_2**2, line=6)
    s.false(Cov(z, y) / Cov(z, x), beta * s_a**2 / (s_a**2 + s_2**2))


def instruments_3(s):
    (b0, b1), (X, Z, U) = real("beta_0 beta_1"), columns("x z u", n)
    x, z, u = X.at(i), Z.at(i), U.at(i)
    s_x, s_z, s_u, r_zu, r_zx = sqrt(Var(x)), sqrt(Var(z)), sqrt(Var(u)), correlation(z, u), correlation(z, x)
    s.given(bh.IID(X), bh.IID(Z), bh.IID(U), Nonsingular(r_zx))
    slope = bh.Regression(b0 * Ones(n) + b1 * X + U, [1, X], instruments=[1, Z]).estimate(1)
    scaled = b1 + r_zu * s_z * s_u / (r_zx * s_z * s_x)
    s.true(Plim(slope), b1 + Cov(z, u) / Cov(z, x), scaled)
    s.false(scaled, b1 + r_zu / r_zx * (s_x / s_u), line=6)


def instruments_5(s):
    m = s.model(intercept=False)
    Z, e = bh.Variable("Z", n, m.p), m.epsilon
    inverse = (Z.T * m.X).inv()
    b, slip = inverse * Z.T * m.y, inverse * Z.T * E(e * e.T) * Z * inverse
    s.true(b - m.beta, inverse * Z.T * e)
    s.false(Var(b), slip, line=5)
    s.true(slip, m.sigma**2 * inverse * Z.T * Z * inverse)


def instruments_7(s):
    (b0, b1), (x, y, z, u) = real("beta_0 beta_1"), columns("X Y Z u", 1)
    s.given(bh.Random(x), bh.Random(z), bh.Random(u), (y, b0 + b1 * x + u), (Cov(z, u), 0), Nonsingular(Cov(z, x)))
    s.true(Cov(z, y), Cov(z, b0 + b1 * x + u), b1 * Cov(z, x) + Cov(z, u), b1 * Cov(z, x))
    s.true(b1, Cov(z, y) / Cov(z, x))


def instruments_9(s):
    k, l = sizes("k l")
    X, Z, W, y = bh.Variable("X", n, k), bh.Variable("Z", n, l), bh.Variable("W", l, l), bh.Variable("Y", n)
    beta, b = columns("beta b", k)
    s.given(k <= l, sp.Q.symmetric(W), sp.Q.positive_definite(W))
    moments = Z.T * y - Z.T * X * beta
    s.true(gradient(moments.T * W * moments, beta), -2 * X.T * Z * W * moments)
    s.given((-2 * X.T * Z * W * (Z.T * y - Z.T * X * b), 0))
    s.true(X.T * Z * W * Z.T * X * b, X.T * Z * W * Z.T * y)
    s.true(b, (X.T * Z * W * Z.T * X).inv() * X.T * Z * W * Z.T * y)


def instruments_11(s):
    z, (x, y) = bh.Dummy("z", n), columns("x y", n)
    s.given(z)
    gap = {v: z.mean(v, 1) - z.mean(v, 0) for v in (y, x)}
    for v in gap:
        s.true(products(z.values, v), z.n1 * (z.mean(v, 1) - mean(v)), z.n0 * z.n1 / n * gap[v])
    s.true(products(z.values, y) / products(z.values, x), gap[y] / gap[x])
