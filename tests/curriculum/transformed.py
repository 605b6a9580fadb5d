from exercise import columns, deviation, i, mean, n, positive, products, total

import betahat as bh
from betahat import Cov, Var
from betahat.model import column_of, sqrt


def transformed_1(s):
    m = s.model(k=1)
    centred = m.x(i) - m.x_bar()
    a = bh.Regression(m.y, [1, column_of(centred, i, n)]).estimate(0)
    s.true(a, m.estimate(0) + m.estimate(1) * m.x_bar(), m.y_bar)
    s.true(Var(a), m.sigma**2 / n)
    s.true(Cov(a, m.estimate(1)), m.sigma**2 / n * (total(centred) / total(centred**2)), 0)


def transformed_3(s):
    x, y = columns("x y", n)
    s_x, s_y = sqrt(products(x, x) / (n - 1)), sqrt(products(y, y) / (n - 1))
    z, w = column_of(deviation(x) / s_x, i, n), column_of(deviation(y) / s_y, i, n)
    s.true(mean(z), 0)
    s.true(mean(w), 0)
    s.true(total(z.at(i) ** 2), n - 1)
    s.true(
        bh.Regression(w, [1, z]).estimate(1),
        total(z.at(i) * w.at(i)) / total(z.at(i) ** 2),
        products(x, y) / ((n - 1) * s_x * s_y),
        bh.Regression(y, [1, x]).estimate(1) * s_x / s_y,
        products(x, y) / sqrt(products(x, x) * products(y, y)),
    )


def transformed_5(s):
    m = s.model(k=1)
    e, sst = m.residuals.at(i), total((m.y.at(i) - m.y_bar) ** 2)
    s.true(
        bh.Regression(m.residuals, [1, m.y]).estimate(1),
        total(e * (m.y.at(i) - m.y_bar)) / sst,
        (total(e * (m.fitted.at(i) - m.y_bar)) + total(e**2)) / sst,
        total(e**2) / sst,
    )
    s.false(total(e**2) / sst, m.r_squared, line=7)


def transformed_7(s):
    x, c = columns("x c", n)
    spent, saved = bh.Regression(c, [1, x]), bh.Regression(x - c, [1, x])
    b_c = spent.estimate(1)
    s.true(saved.estimate(1), total(deviation(x) * (x.at(i) - c.at(i))) / total(deviation(x) ** 2), 1 - b_c)
    s.true(saved.estimate(0), (mean(x) - mean(c)) - (1 - b_c) * mean(x), b_c * mean(x) - mean(c))
    s.false(b_c * mean(x) - mean(c), spent.estimate(0), line=8)


def transformed_9(s):
    x, y = columns("x y", n)
    b_yx, b_xy = bh.Regression(y, [1, x]).estimate(1), bh.Regression(x, [1, y]).estimate(1)
    s_xx, s_xy, s_yy = products(x, x), products(x, y), products(y, y)
    s.true(b_yx, s_xy / s_xx)
    s.true(b_xy, s_xy / s_yy)
    s.true(b_yx * b_xy, s_xy**2 / (s_xx * s_yy), (s_xy / sqrt(s_xx * s_yy)) ** 2)
    s.true(b_yx * b_xy, 1, relation="<=")


def transformed_11(s):
    m, c = s.model(k=1), positive("c")
    w, spread = column_of(c * m.x(i), i, n), total((m.x(i) - m.x_bar()) ** 2)
    slope = bh.Regression(m.y, [1, w]).estimate(1)
    s.true(total(deviation(w) ** 2), c**2 * spread)
    s.true(slope, m.estimate(1) / c)
    s.false(Var(slope), 1 / c * Var(m.estimate(1)), line=6)
    s.true(1 / c * Var(m.estimate(1)), m.sigma**2 / (c * spread))
