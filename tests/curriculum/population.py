from exercise import columns, correlation, positive, real, sizes

import betahat as bh
from betahat import Cov, E, Var
from betahat.model import sqrt


def population_1(s):
    (x, y), (alpha, beta, mu), (sigma, tau) = columns("x y", 1), real("alpha beta mu"), positive("sigma tau")
    s.given(bh.Random(x, mu, tau**2), bh.Random(y, alpha + beta * x, sigma**2 * x**2, given=x))
    parts = sigma**2 * E(x**2) + beta**2 * tau**2
    s.true(Var(y), E(Var(y, x)) + Var(E(y, x)), parts)
    s.false(parts, sigma**2 * mu**2 + beta**2 * tau**2, line=6)


def population_3(s):
    (x1, x2, b1, b2), e = columns("X_1 X_2 beta_1 beta_2", sizes("k")), bh.Variable("e", 1)
    s.given(bh.Random(x1), bh.Random(x2), bh.Random(e), (E(x1 * e), 0), (E(x2 * e), 0))
    y, Q11, Q12 = bh.Variable("Y", 1), E(x1 * x1.T), E(x1 * x2.T)
    s.given((y, x1.T * b1 + x2.T * b2 + e))
    collected = Q11.inv() * (Q11 * b1 + Q12 * b2)
    s.true(Q11.inv() * E(x1 * y), Q11.inv() * E(x1 * (x1.T * b1 + x2.T * b2 + e)), collected)
    s.false(collected, b1 + Q12 * Q11.inv() * b2, line=6)


def population_5(s):
    x, (y, z) = bh.Variable("X", sizes("k")), columns("Y Z", 1)
    s.given(bh.Random(x), bh.Random(y), bh.Random(z))
    m, g = E(y, x), E(z, x)  # As Z is arbitrary, g is any function of X.
    e = y - m
    s.true(E(e, x), 0)
    s.true(E(e * (m - g)), 0)
    s.true(E((y - g) ** 2), E((e + m - g) ** 2), E(e**2) + E((m - g) ** 2))
    s.true(E(e**2) + E((m - g) ** 2), E(e**2), relation=">=")


def population_7(s):
    (x, y), (b0, b1) = columns("X Y", 1), real("beta_0 beta_1")
    # An event cannot be conditioned on X, so Pr(Y = 1 | X) is written as the mean of the event's indicator, which is Y.
    s.given(bh.Random(x), bh.Random(y, b0 + b1 * x, given=x), (y**2, y))
    u = y - b0 - b1 * x
    s.true(E(y, x), b0 + b1 * x)
    s.true(E(u, x), 0)
    s.true(Var(u, x), E(y**2, x) - E(y, x) ** 2, (b0 + b1 * x) * (1 - b0 - b1 * x))


def population_9(s):
    (x, v), sigma = columns("x v", 1), positive("sigma_v")
    s.given(bh.Random(x), x > 0, bh.Random(v, 0, sigma**2), bh.Independent(x, v))
    u = sqrt(x) * v
    s.true(E(u, x), sqrt(x) * E(v), 0)
    s.false(Var(u, x), sqrt(x) * Var(v, x), line=6)
    s.true(sqrt(x) * Var(v, x), sqrt(x) * sigma**2)


def population_11(s):
    (x, y), (mu_x, mu_y, s_xy), (s_x, s_y) = columns("x y", 1), real("mu_x mu_y sigma_xy"), positive("sigma_x sigma_y")
    s.given(bh.Random(x, mu_x, s_x**2), bh.Random(y, mu_y, s_y**2), (Cov(x, y), s_xy))
    beta = s_xy / s_x**2
    u = y - (mu_y - beta * mu_x) - beta * x
    s.true(E(u), 0)
    s.true(Cov(x, u), s_xy - beta * s_x**2, 0)
    s.true(Var(u), s_y**2 - 2 * beta * s_xy + beta**2 * s_x**2, s_y**2 * (1 - correlation(x, y) ** 2))
