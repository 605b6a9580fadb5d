import sympy as sp
from exercise import columns, i, mean, n, positive, products, real, sizes, total

import betahat as bh
from betahat import E, Var
from betahat.model import (
    Ones,
    blocks,
)


def dummies_1(s):
    m = s.model(k=1)
    d = bh.Dummy(m.x(i))
    s.given(d)
    p = d.n1 / n
    expanded = total(m.x(i) ** 2) - n * m.x_bar() ** 2
    s.true(total((m.x(i) - m.x_bar()) ** 2), expanded)
    s.false(expanded, n * p**2 - n * p, line=5)
    s.true(n * p**2 - n * p, n * p * (p - 1))
    s.false(Var(m.estimate(1)), m.sigma**2 / (n * p * (p - 1)))


def dummies_3(s):
    m = sizes("m")
    in_a, y = bh.Dummy("a", 2 * m), bh.Variable("y", 2 * m)
    s.given(in_a, (in_a.n1, m))
    x, y_a, y_b = 2 * in_a.values - Ones(2 * m), in_a.mean(y, 1), in_a.mean(y, 0)
    fit = bh.Regression(y, [1, x])
    s.true(mean(x), 0)
    s.true(products(x, y), m * (y_a - y_b))
    s.true(products(x, x), 2 * m)
    s.true(fit.estimate(1), products(x, y) / products(x, x))
    s.false(products(x, y) / products(x, x), y_a - y_b, line=10)
    s.true(fit.estimate(0), (y_a + y_b) / 2)


def dummies_5(s):
    G, y = bh.Groups(n), bh.Variable("Y", n)
    s.given(G)
    within, between = y.at(G.i) - G.mean(y), G.mean(y) - G.grand_mean(y)
    s.true(G.sum(within), 0)
    s.true(
        G.total(G.sum((y.at(G.i) - G.grand_mean(y)) ** 2)),
        G.total(G.sum((within + between) ** 2)),
        G.total(G.sum(within**2)) + G.total(G.size() * between**2),
    )


def dummies_7(s):
    (k, m), mu, sigma = sizes("k m"), real("mu"), positive("sigma")
    G, alpha, error = bh.Groups(k * m, k, balanced=True), bh.Variable("alpha", k), bh.Variable("epsilon", k * m)
    s.given(G, (G.total(alpha.at(G.g)), 0), bh.Random(error, 0, sigma**2, iid=True))
    y = mu * Ones(k * m) + G.D * alpha + error
    moments = m * G.total(E(G.mean(y) ** 2)) - k * m * E(G.grand_mean(y) ** 2)
    slip = m * G.total(sigma**2 / m + (mu + alpha.at(G.g)) ** 2) - k * m * (sigma**2 / m + mu**2)
    s.true(E(m * G.total((G.mean(y) - G.grand_mean(y)) ** 2)), moments)
    s.false(moments, slip, line=6)
    s.true(slip, m * G.total(alpha.at(G.g) ** 2))


def dummies_9(s):
    b0, b1, d0, d1, root = real("beta_0 beta_1 delta_0 delta_1 s_star")
    f, school, u = columns("f s u", 1)
    s.given(bh.Random(f), (f**2, f), bh.Random(school), bh.Random(u, 0, given=[f, school]), sp.Ne(d1, 0))
    regression = bh.simplify(E(b0 + d0 * f + b1 * school + d1 * f * school + u, [f, school]), s.setting, s.hypotheses)
    men, women = regression.subs(f, 0), regression.subs(f, 1)
    s.true(men, b0 + b1 * school)
    s.true(women, (b0 + d0) + (b1 + d1) * school)
    s.true(women - men, d0 + d1 * school)
    s.given(((women - men).subs(school, root), 0))
    s.true(root, -d0 / d1)


def dummies_11(s):
    men, women, y = bh.Dummy("d_1", n), bh.Dummy("d_2", n), bh.Variable("y", n)
    d1, d2, n1, n2, y1, y2 = men.values, women.values, men.n1, women.n1, men.mean(y, 1), women.mean(y, 1)
    s.given(men, women, (d1 + d2, Ones(n)))
    X = blocks([[d1, d2]])
    s.true(X.T * X, blocks([[d1.T * d1, d1.T * d2], [d2.T * d1, d2.T * d2]]), blocks([[n1, 0], [0, n2]]))
    s.true(X.T * y, blocks([[n1 * y1], [n2 * y2]]))
    s.true((X.T * X).inv() * X.T * y, blocks([[y1], [y2]]))
