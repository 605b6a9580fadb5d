"""What a course proves about fits side by side, at generic size. Each row has a true right side and a near miss."""

from typing import Any, NamedTuple

import pytest
import sympy as sp
from pairs_fits import run

import betahat as bh
from betahat import Cov, E, Regression, Var, Variable
from betahat import model as b
from betahat.model import Column, Diagonal, Eye, Unit, Zeros, blocks, sqrt

m, simple = bh.LinearModel(), bh.LinearModel(k=1)
X, y, n, p, i, j, ones, fit, s2 = m.X, m.y, m.n, m.p, m.i, m.j, m.ones, m.fit, m.sigma**2
C, M, x = (X.T * X).inv(), m.residual_maker, Column(simple.X, 2)
q, l, n1, n2, p1, p2 = sp.symbols("q l n1 n2 p1 p2", integer=True, positive=True)
a, c, lam = sp.Symbol("a", real=True), *sp.symbols("c lambda", positive=True)
v, w, z = (Variable(name, n) for name in "vwz")
A, d, R, r, Z = Variable("A", p, p), Variable("d", p), Variable("R", q, p), Variable("r", q), Variable("Z", n, q)
X1, X2 = Variable("X1", n, p1), Variable("X2", n, p2)


class Row(NamedTuple):
    name: str
    lhs: Any
    true: Any
    false: Any
    model: Any = m
    assume: Any = ()
    relation: str = "="


def transformed():
    f = Regression(y, X * A)
    yield Row("XA: coefficients", f.beta_hat, A.inv() * m.beta_hat, A * m.beta_hat)
    yield Row("XA: hat matrix", f.hat_matrix, m.hat_matrix, X * A * C * X.T)
    yield Row("XA: R²", f.r_squared, m.r_squared, m.adjusted_r_squared)
    yield Row("XA: covariance", f.covariance, A.inv() * fit.covariance * A.T.inv(), A.inv() * fit.covariance * A.inv())
    yield Row("XA: Wald", f.wald(R * A, r), fit.wald(R, r), f.wald(R, r))
    yield Row("units of X", Regression(y, X * Diagonal(d)).t(j), fit.t(j), fit.t(j) / d.at(j + 1), assume=[d > 0])
    f = Regression(a * y + X * d, X)
    yield Row("ay + Xd: coefficients", f.beta_hat, a * m.beta_hat + d, a * (m.beta_hat + d))
    yield Row("ay + Xd: s²", f.s_squared, a**2 * m.s_squared, a * m.s_squared)
    yield Row("ay + Xd: se", f.standard_error(j), abs(a) * fit.standard_error(j), a * fit.standard_error(j))
    f = Regression(c * y + a * ones, X)
    yield Row("cy + a: R²", f.r_squared, m.r_squared, Regression(c * y + X * d, X).r_squared)
    yield Row("cy + a: t", f.t(1), fit.t(1), c * fit.t(1))
    yield Row("cy + a: intercept", f.estimate(0), c * m.estimate(0) + a, c * m.estimate(0))
    slope, s_xx, s_yy, centred = simple.estimate(1), simple.s_xx(), simple.s_yy(), x - simple.x_bar() * ones
    f = Regression(simple.y, [1, c * x])
    yield Row("cx: slope", f.estimate(1), slope / c, c * slope, simple)
    yield Row("cx: variance", Var(f.estimate(1)), Var(slope) / c**2, Var(slope) / c, simple)
    f = Regression(simple.y, [1, centred])
    yield Row("centred: intercept", f.estimate(0), simple.y_bar, simple.estimate(0), simple)
    yield Row("centred: variance", Var(f.estimate(0)), s2 / n, s2 / (n - 1), simple)
    yield Row("centred: covariance", Cov(f.estimate(0), f.estimate(1)), 0, Cov(simple.estimate(0), slope), simple)
    sx, sy = sqrt(s_xx / (n - 1)), sqrt(s_yy / (n - 1))
    f = Regression((simple.y - simple.y_bar * ones) / sy, [1, centred / sx])
    yield Row("standardised", f.estimate(1), slope * sx / sy, slope * sy / sx, simple)
    yield Row("standardised: r", f.estimate(1), simple.s_xy() / sqrt(s_xx * s_yy), sqrt(simple.r_squared), simple)
    f = Regression(x, [1, simple.y])
    yield Row("reverse: slopes", f.estimate(1) * slope, simple.r_squared, 1, simple)
    yield Row("reverse: t", f.t(1), simple.fit.t(1), 1 / simple.fit.t(1), simple)
    yield Row("e on y", Regression(m.residuals, [1, y]).estimate(1), 1 - m.r_squared, m.r_squared)
    spent, saved = Regression(v, [1, z]), Regression(z - v, [1, z])
    yield Row("saving: slope", saved.estimate(1), 1 - spent.estimate(1), -spent.estimate(1))
    yield Row("saving: intercept", saved.estimate(0), -spent.estimate(0), spent.estimate(0))
    f, demeaned = Regression(v, [1, X1]), Regression(m.centering * v, m.centering * X1)
    yield Row("demeaned", f.coefficients_of(X1), demeaned.beta_hat, Regression(m.centering * v, X1).beta_hat)


def short_and_long():
    long, short = Regression(v, [X1, X2]), Regression(v, X1)
    b1, b2, rest = long.coefficients_of(X1), long.coefficients_of(X2), short.residual_maker * X2
    yield Row("FWL", b2, Regression(short.residuals, rest).beta_hat, Regression(short.residuals, X2).beta_hat)
    yield Row(
        "FWL: residuals", long.residuals, Regression(short.residuals, rest).residuals, Regression(v, rest).residuals
    )
    yield Row("short and long", short.beta_hat, b1 + Regression(X2, X1).beta_hat * b2, b1)
    yield Row("orthogonal", b1, short.beta_hat, 2 * short.beta_hat, assume=[(X1.T * X2, 0)])
    yield Row("more columns", short.ss_residual, long.ss_residual, Regression(v, X2).ss_residual, relation=">=")
    swapped = Regression(v, [X2, X1])
    yield Row("order: fitted", swapped.fitted, long.fitted, swapped.X * long.beta_hat)
    yield Row("order: coefficients", swapped.beta_hat, blocks([[b2], [b1]]), long.beta_hat)
    wider = Regression(y, [X, z])
    g, tilt = wider.coefficients_of(z), Regression(z, X)
    yield Row("added variable", g, z.T * M * y / (z.T * M * z), z.T * M * y / (z.T * z))
    yield Row("added variable: RSS", m.ss_residual - wider.ss_residual, g**2 * tilt.ss_residual, g**2 * z.T * z)
    yield Row("omitted: any j", m.estimate(j), wider.estimate(j) + tilt.estimate(j) * g, wider.estimate(j))
    yield Row("omitted: a slope", m.estimate(1), wider.estimate(1) + tilt.estimate(1) * g, wider.estimate(1) + g)


def restricted():
    f, G, gap = Regression(y, X, restrictions=(R, r), label="R"), (R * C * R.T).inv(), R * m.beta_hat - r
    lost = C * R.T * G * R * C
    yield Row("restrictions hold", R * f.beta_hat, r, R * m.beta_hat)
    yield Row("multiplier", X.T * f.residuals, R.T * f.multiplier, -R.T * f.multiplier)
    yield Row("extra RSS", f.ss_residual - m.ss_residual, gap.T * G * gap, gap.T * R * C * R.T * gap)
    yield Row("restricted: variance", Var(f.beta_hat), s2 * (C - lost), s2 * (C - 2 * lost))
    yield Row("restricted: efficient", Var(f.beta_hat), Var(m.beta_hat), s2 * lost, relation="<=")
    yield Row("restricted: s²", E(f.s_squared), s2, E(f.ss_residual) / (n - p), assume=[(R * m.beta, r)])
    yield Row("F: RSS form", fit.f(R, r), fit.f_against(f), (f.ss_residual - m.ss_residual) / q / f.s_squared)
    gain = (m.r_squared - f.r_squared) / q * (n - p)
    yield Row("F: R² form", fit.f(R, r), gain / (1 - m.r_squared), gain / (1 - f.r_squared))
    yield Row("F: Wald form", gap.T * (R * fit.covariance * R.T).inv() * gap, q * fit.f(R, r), fit.f(R, r))
    yield Row("F = t²", fit.f(Unit(j + 1, p).T), fit.t(j) ** 2, fit.t(j))
    yield Row("F = t² for c'β", fit.f(d.T, a), fit.t(d, a) ** 2, fit.t(d) ** 2)
    yield Row("overall F", m.f_statistic, fit.f(blocks([[Zeros(m.k, 1), Eye(m.k)]])), fit.f(Eye(p)))
    long, last = Regression(v, [X1, X2]), blocks([[Zeros(p2, p1), Eye(p2)]])
    yield Row("F: exclusion", long.f(last), long.f_against(Regression(v, X1)), long.f_against(Regression(v, X2)))
    f = Regression(v, [1, z, w])
    (v11, v12, v22), difference = (
        (f.covariance.at(*at) for at in [(2, 2), (2, 3), (3, 3)]),
        f.estimate(1) - f.estimate(2),
    )
    sides = (difference**2 / (v11 + v22 + sign * 2 * v12) for sign in (-1, 1))
    yield Row("equal slopes", f.wald(sp.Matrix([[0, 1, -1]])), *sides)
    f = Regression(v, [1, z, w], restrictions=(sp.Matrix([[0, 1, 1]]), 1))
    yield Row("substitution", f.estimate(1), *(Regression(left, [1, z - w]).estimate(1) for left in (v - w, v)))


def chow():
    Xa, Xb, ya, yb = Variable("X1", n1, l), Variable("X2", n2, l), Variable("y1", n1), Variable("y2", n2)
    one, two, both = Regression(ya, Xa), Regression(yb, Xb), blocks([[ya], [yb]])
    pooled = Regression(both, blocks([[Xa], [Xb]]))
    apart = Regression(both, blocks([[Xa, Zeros(n1, l)], [Zeros(n2, l), Xb]]))
    rss, gap = one.ss_residual + two.ss_residual, one.beta_hat - two.beta_hat
    ratio = (pooled.ss_residual - rss) / l / rss
    yield Row("Chow: RSS", apart.ss_residual, rss, pooled.ss_residual)
    yield Row("Chow: df", apart.df, one.df + two.df, n1 + n2 - l)
    yield Row("Chow: F", apart.f_against(pooled), ratio * (n1 + n2 - 2 * l), ratio * (n1 + n2 - l))
    yield Row("Chow: Wald", apart.f_against(pooled), *(apart.f(blocks([[Eye(l), s * Eye(l)]])) for s in (-1, 1)))
    inner = ((Xa.T * Xa).inv() + (Xb.T * Xb).inv()).inv()
    yield Row("Chow: gap", pooled.ss_residual - rss, gap.T * inner * gap, gap.T * pooled.X.T * pooled.X * gap)
    shifts = Regression(both, blocks([[Xa, Zeros(n1, l)], [Xb, Xb]]))
    yield Row("Chow: interactions", shifts.beta_hat, blocks([[one.beta_hat], [-gap]]), apart.beta_hat)
    longer = Regression(blocks([[ya], [a]]), blocks([[Xa], [Variable("x0", l).T]]))
    yield Row("a row really goes", longer.without(n1 + 1).s_squared, one.s_squared, longer.s_squared)


def influence():
    f, h, e = fit.without(i), fit.leverage(i), m.residuals.at(i)
    yield Row("without: coefficients", m.beta_hat - f.beta_hat, C * m.row(i) * e / (1 - h), C * m.row(i) * e)
    yield Row("without: residual", f.residuals.at(i), e / (1 - h), e / sqrt(1 - h))
    yield Row("without: variance", Var(f.residuals.at(i)), s2 / (1 - h), s2 / (1 - h) ** 2)
    left = m.ss_residual - e**2 / (1 - h)
    yield Row("without: s²", f.s_squared, left / (n - p - 1), left / (n - p))
    yield Row("without: mean", f.y_bar, (n * m.y_bar - y.at(i)) / (n - 1), m.y_bar)
    yield Row("PRESS", m.sum(f.residuals.at(i) ** 2), m.sum((e / (1 - h)) ** 2), m.sum(e**2 / (1 - h)))
    inside, outside = (e / (sqrt(own.s_squared) * sqrt(1 - h)) for own in (fit, f))
    yield Row("Cook", fit.cooks_distance(i), inside**2 / p * h / (1 - h), outside**2 / p * h / (1 - h))
    yield Row("studentised", outside, inside * sqrt((n - p - 1) / (n - p - inside**2)), inside, assume=[f])
    dffits = (m.fitted.at(i) - f.fitted.at(i)) / (sqrt(f.s_squared) * sqrt(h))
    yield Row("DFFITS", dffits, outside * sqrt(h / (1 - h)), outside * h / (1 - h))
    yield Row("a dummy for one row", Regression(y, [X, Unit(i, n)]).t(m.k + 1), outside, inside)
    yield Row("VIF", Var(m.estimate(j)), s2 * fit.vif(j) / m.s_xx(j), s2 / (fit.vif(j) * m.s_xx(j)))
    share = fit.auxiliary(1).r_squared
    yield Row("auxiliary RSS", fit.auxiliary(1).ss_residual, m.s_xx(1) * (1 - share), m.s_xx(1) * share)
    other = Regression(z, [1, w]).r_squared
    yield Row("VIF of two", Regression(v, [1, z, w]).vif(1), 1 / (1 - other), 1 / other)
    for kind, own in {"weighted": Regression(y, X, weights=w), "ridge": Regression(y, X, penalty=lam)}.items():
        e = own.residuals.at(i)
        yield Row(f"without: {kind}", own.without(i).residuals.at(i), e / (1 - own.leverage(i)), e / (1 - h), m, [own])
    x0 = d.T * C * d
    yield Row("a new row", d.T * (X.T * X + d * d.T).inv() * d, x0 / (1 + x0), x0 / (1 - x0))


def other_estimators():
    ridge = Regression(y, X, penalty=lam)
    augmented = (Regression(blocks([[y], [Zeros(p)]]), blocks([[X], [s * Eye(p)]])) for s in (sqrt(lam), lam))
    yield Row("ridge: augmented", ridge.beta_hat, *(each.beta_hat for each in augmented))
    yield Row("ridge: shrinks", ridge.beta_hat, (Eye(p) + lam * C).inv() * m.beta_hat, m.beta_hat / (1 + lam))
    P = Variable("P", n, n)
    yield Row(
        "GLS", Regression(P * y, P * X).beta_hat, *(Regression(y, X, weights=W).beta_hat for W in (P.T * P, P * P.T))
    )
    f, scalings = Regression(y, X, weights=w), (sqrt(Diagonal(w)), Diagonal(w))
    yield Row("WLS", f.beta_hat, *(Regression(S * y, S * X).beta_hat for S in scalings), assume=[f])
    line = Regression(v, [1, z], weights=w)
    dz, dv = (t.at(i) - w.T * t / (w.T * ones) for t in (z, v))
    top = m.sum(w.at(i) * dz * dv)
    yield Row("a weighted line", line.estimate(1), top / m.sum(w.at(i) * dz**2), top / m.sum(dz**2), assume=[line])
    bias = simple.coefficient(0) / (x.T * x)
    gap = E(Regression(simple.y, x).estimate(1)) - simple.coefficient(1)
    yield Row("through the origin", gap, bias * ones.T * x, bias * n, simple)
    span = simple.x(n) - simple.x(1)
    yield Row("end points", Var((simple.y.at(n) - simple.y.at(1)) / span), 2 * s2 / span**2, s2 / span**2, simple)
    sums = l * (l + 1) * (2 * l + 1)
    yield Row("a symmetric design", 2 * b.SumOver(i**2, i, 1, l), sums / 3, sums / 6)
    first, second, mu = Variable("b1", 1), Variable("b2", 1), sp.Symbol("mu", real=True)
    laws = [b.HasMean(first, mu), b.HasMean(second, mu), b.HasCovariance(first, c), b.HasCovariance(second, lam)]
    best = mu**2 / (mu**2 + c)
    yield Row("shrunken", E((best * first - mu) ** 2), c * best, c * best**2, assume=laws)
    slope = bh.gradient(Var(a * first + (1 - a) * second), a)
    yield Row("pooled", 0, *(b.At(slope, a, top / (c + lam)) for top in (lam, c)), assume=laws)


def instruments():
    f, stage = Regression(y, X, instruments=Z), Regression(X, Z).fitted
    yield Row(
        "2SLS: two fits", f.beta_hat, Regression(y, stage).beta_hat, Regression(Regression(y, Z).fitted, X).beta_hat
    )
    yield Row("2SLS: residuals", f.residuals, y - X * Regression(y, stage).beta_hat, Regression(y, stage).residuals)
    yield Row("2SLS: as IV", f.beta_hat, Regression(y, X, instruments=stage).beta_hat, m.beta_hat)
    yield Row("2SLS: variance", Var(f.beta_hat), Var(m.beta_hat), 2 * Var(m.beta_hat), relation=">=")
    Y = Variable("Z", n, p)
    f, K = Regression(y, X, instruments=Y), (Y.T * X).inv()
    yield Row("IV: variance", Var(f.beta_hat), s2 * K * Y.T * Y * K.T, s2 * K * Y.T * Y * K)
    first, reduced = Regression(X, Y).beta_hat, Regression(y, Y).beta_hat
    yield Row("indirect", f.beta_hat, first.inv() * reduced, first * reduced)
    f, first = Regression(v, [X1, w], instruments=[X1, Z]), Regression(w, [X1, Z])
    seconds = (Regression(v, [X1, stage.fitted]).beta_hat for stage in (first, Regression(w, Z)))
    yield Row("exogenous columns", f.beta_hat, *seconds)
    control = Regression(v, [X1, w, first.residuals])
    yield Row("control function", f.coefficients_of(w), *map(control.coefficients_of, (w, first.residuals)))
    gaps = [z.T * t / (z.T * ones) - (ones - z).T * t / (n - z.T * ones) for t in (v, w)]
    slope = Regression(v, [1, w], instruments=[1, z]).estimate(1)
    yield Row("Wald estimator", slope, gaps[0] / gaps[1], gaps[0], assume=[(z.at(i) ** 2, z.at(i))])
    W, moments = Variable("W", q, q), Z.T * (y - X * d)
    slope = X.T * Z * W * moments
    yield Row("GMM", bh.gradient(moments.T * W * moments, d), -2 * slope, 2 * slope, assume=[b.PositiveDefinite(W)])
    ability, e1, e2, error = parts = [Variable(name, 1) for name in ("A", "e1", "e2", "U")]
    spreads = sp.symbols("s_a s_1 s_2 s_u", positive=True)
    laws = [b.HasMean(part, 0) for part in parts] + list(map(b.HasCovariance, parts, spreads))
    estimand = Cov(ability + e2, a * ability + error) / Cov(ability + e2, ability + e1)
    yield Row("two noisy measures", estimand, a, a * spreads[0] / (spreads[0] + spreads[2]), assume=laws)
    laws, ratio = [*map(b.IsRandom, parts), (Cov(e2, error), 0)], Cov(e2, c + a * e1 + error) / Cov(e2, e1)
    yield Row("identified", ratio, a, a + c, assume=laws)


AREAS = (transformed, short_and_long, restricted, chow, influence, other_estimators, instruments)


@pytest.mark.parametrize("row", [row for area in AREAS for row in area()], ids=lambda row: row.name)
def test_it_is_proved_and_its_near_miss_is_refuted(row):
    verdicts = [bh.prove(row.lhs, rhs, row.model, row.assume, relation=row.relation) for rhs in (row.true, row.false)]
    assert [verdict.status for verdict in verdicts] == ["proved", "wrong"], list(map(str, verdicts))


def test_the_index_of_a_sum_does_not_bound_a_free_one_of_its_name():
    padded, total = blocks([[Zeros(n1)], [Variable("b", n2)]]), b.SumOver(Variable("a", n1).at(j), j, 1, n1)
    assert bh.prove(padded.at(j) * Variable("a", n1).at(j), 0, m).status == "proved"
    assert bh.prove(padded.at(j) * total, 0, m).status != "proved"


def test_numpy_agrees_with_the_verdicts_on_random_fits():
    failures, tally = run(range(50))
    assert not failures
    assert min(tally[True, "proved"], tally[False, "wrong"]) > 12
