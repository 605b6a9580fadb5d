from exercise import columns, i, j, n, sizes, total

import betahat as bh
from betahat import Var
from betahat.model import Eye, column_of, sqrt


def influence_1(s):
    m = s.model(intercept=False)
    A, x = m.X.T * m.X, bh.Variable("z", m.p)
    c = x.T * A.inv() * x
    s.true((A + x * x.T).inv(), A.inv() - A.inv() * x * x.T * A.inv() / (1 + c))
    s.true(x.T * (A + x * x.T).inv() * x, c - c**2 / (1 + c))
    s.false(c - c**2 / (1 + c), c / (1 - c), line=6)


def influence_3(s):
    m = s.model(intercept=False)
    e, h, miss = m.residuals.at(i), m.fit.leverage(i), m.y.at(i) - m.row(i).T * m.fit.without(i).beta_hat
    s.true(miss, e + h * e / (1 - h), e / (1 - h))
    s.true(Var(miss), Var(e) / (1 - h) ** 2)
    s.false(Var(e) / (1 - h) ** 2, m.sigma**2 / (1 - h) ** 2, line=7)


def influence_5(s):
    m = s.model()
    x, others = column_of(m.x(i, j), i, n), m.fit.auxiliary(j)
    rss, sst = x.T * others.residual_maker * x, total((m.x(i, j) - m.x_bar(j)) ** 2)
    s.true(others.ss_residual, rss, sst * (1 - others.r_squared))
    s.true(Var(m.estimate(j)), m.sigma**2 / rss, m.sigma**2 / sst * (1 / (1 - others.r_squared)))
    s.true(1 / (1 - others.r_squared), m.fit.vif(j))


def influence_7(s):
    X, (y, z) = bh.Variable("X", n, sizes("k")), columns("y z", n)
    M, larger = Eye(n) - X * (X.T * X).inv() * X.T, bh.Regression(y, [X, z])
    e, w, gamma, u = M * y, M * z, larger.coefficients_of(z), larger.residuals
    s.true(gamma, (z.T * M * y) / (z.T * M * z), (w.T * e) / (w.T * w))
    s.true(u, e - gamma * w)
    s.true(u.T * u, e.T * e - gamma**2 * w.T * w)


def influence_9(s):
    m = s.model(intercept=False)
    e, h, deleted = m.residuals.at(i), m.fit.leverage(i), m.fit.without(i)
    change, s_i = m.fitted.at(i) - deleted.fitted.at(i), sqrt(deleted.s_squared)
    dffits = sqrt(h) * e / (s_i * (1 - h))
    s.true(change, h * e / (1 - h))
    s.true(change / (s_i * sqrt(h)), dffits)
    s.false(dffits, e / (s_i * sqrt(1 - h)) * (h / (1 - h)), line=8)


def influence_11(s):
    m = s.model(intercept=False)
    X, b, x, y, C = m.X, m.beta_hat, m.row(i), m.y.at(i), (m.X.T * m.X).inv()
    h = x.T * C * x
    s.true((X.T * X - x * x.T).inv(), C + C * x * x.T * C / (1 - h))
    s.true(
        m.fit.without(i).beta_hat,
        (X.T * X - x * x.T).inv() * (X.T * m.y - x * y),
        b - C * x * y + C * x * (x.T * b - h * y) / (1 - h),
        b - C * x * m.residuals.at(i) / (1 - h),
    )
