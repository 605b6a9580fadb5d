"""Dummies, groups and panels: each statement is proved at generic size, and its near miss is refuted."""

import pickle
import unicodedata

import pytest
import sympy as sp
from pairs_groups import examine

import betahat as bh
from betahat import E, Var
from betahat import model as b
from betahat.proof import decide, normal_form

m = bh.LinearModel(k=1)
n, y, i, j, sigma = m.n, m.y, m.i, m.j, m.sigma
x, z, u, w = (bh.Variable(name, n) for name in "xzuw")
one = b.Ones(n)


def column(*entries):
    return b.blocks([[entry] for entry in entries])


def one_dummy():
    d = bh.Dummy(m.x(i))
    n0, n1, y0, y1 = d.n0, d.n1, d.mean(y, 0), d.mean(y, 1)
    within = d.sum((y.at(i) - y0) ** 2, 0) + d.sum((y.at(i) - y1) ** 2, 1)
    pooled, share, slope = within / (n0 + n1 - 2), n1 / n, m.estimate(1)
    t = slope / b.sqrt(m.s_squared / m.s_xx())
    return (*m.assumptions, *d.assumptions), {
        "slope": (slope, y1 - y0, y0 - y1),
        "intercept": (m.estimate(0), y0, m.y_bar),
        "counts": (n0 + n1, n, 2 * n1),
        "grand mean": (m.y_bar, (n0 * y0 + n1 * y1) / n, (y0 + y1) / 2),
        "S_xx": (m.s_xx(), n * share * (1 - share), n * share * (share - 1)),
        "variance": (Var(slope), sigma**2 * (1 / n0 + 1 / n1), sigma**2 / (n0 + n1)),
        "variance by share": (Var(slope), sigma**2 / (n * share * (1 - share)), sigma**2 / (n * share)),
        "variance of a mean": (Var(y1), sigma**2 / n1, sigma**2 / n),
        "uncorrelated means": (bh.Cov(y0, y1), 0, sigma**2 / n),
        "expected mean": (E(y1), m.coefficient(0) + m.coefficient(1), m.coefficient(1)),
        "pooled variance": (m.s_squared, pooled, within / (n - 1)),
        "t squared": (t**2, (y1 - y0) ** 2 / (pooled * (1 / n0 + 1 / n1)), (y1 - y0) ** 2 / (pooled / n)),
        "t": (t, (y1 - y0) / b.sqrt(pooled * (1 / n0 + 1 / n1)), (y0 - y1) / b.sqrt(pooled * (1 / n0 + 1 / n1))),
        "fitted value": (m.fitted.at(i), d.at(i) * y1 + (1 - d.at(i)) * y0, d.at(i) * y1),
        "leverage": (m.hat_matrix.at(i, i), d.at(i) / n1 + (1 - d.at(i)) / n0, d.at(i) / n0 + (1 - d.at(i)) / n1),
        "explained": (m.ss_regression, n0 * n1 / n * (y1 - y0) ** 2, n * (y1 - y0) ** 2),
        "residuals cancel": (d.sum(m.residuals.at(i), 1), 0, n1),
        "robust variance": (
            m.sum((d.at(i) - m.x_bar()) ** 2 * m.residuals.at(i) ** 2) / m.s_xx() ** 2,
            d.sum((y.at(i) - y1) ** 2, 1) / n1**2 + d.sum((y.at(i) - y0) ** 2, 0) / n0**2,
            within / (n0 * n1),
        ),
        "in a divisor": (m.sum(1 / (1 + d.at(i))), n0 + n1 / 2, n0 + n1),
    }


def predictor_among_others():
    wide = bh.LinearModel()
    d = bh.Dummy(wide.x(i, 1))
    return (*wide.assumptions, *d.assumptions), {
        "residuals cancel": (d.mean(wide.residuals, 0), 0, 1),
        "fitted means": (d.mean(wide.fitted, 1), d.mean(wide.y, 1), d.mean(wide.y, 0)),
        "square": (d.values.T * d.values, d.n1, d.n1**2),
    }


def new_dummies():
    d = bh.Dummy("d", n)
    both = bh.Regression(u, [d.indicator(1), d.indicator(0)])
    iv = bh.Regression(u, [1, x], instruments=[1, d.values])
    gap = {v: d.mean(v, 1) - d.mean(v, 0) for v in (u, x)}
    moved = {v: m.sum((d.at(i) - d.n1 / n) * (v.at(i) - m.sum(v.at(j), j) / n)) for v in (u, x)}
    return d.assumptions, {
        "no constant": (both.beta_hat, column(d.mean(u, 1), d.mean(u, 0)), column(gap[u], d.mean(u, 0))),
        "their X'X": (both.X.T * both.X, b.Diagonal(column(d.n1, d.n0)), b.Diagonal(column(d.n0, d.n1))),
        "cross products": (moved[u], d.n0 * d.n1 / n * gap[u], d.n1 * gap[u]),
        "Wald in sums": (moved[u] / moved[x], gap[u] / gap[x], gap[x] / gap[u]),
        "Wald": (iv.estimate(1), gap[u] / gap[x], d.mean(u, 1) / d.mean(x, 1)),
        "entry": (d.at(i) ** 3, d.at(i), d.at(i) * d.at(j)),
    }


def effect_coding():
    d = bh.Dummy("d", n)
    fit = bh.Regression(u, [1, 2 * d.values - one])
    return (*d.assumptions, b.Equal(d.n0, d.n1)), {
        "slope": (fit.estimate(1), (d.mean(u, 1) - d.mean(u, 0)) / 2, d.mean(u, 1) - d.mean(u, 0)),
        "intercept": (fit.estimate(0), m.sum(u.at(i)) / n, d.mean(u, 0)),
    }


def difference_in_differences():
    treated, after = bh.Dummy("d", n), bh.Dummy("p", n)
    cells = bh.Cells(treated, after)
    fit = bh.Regression(u, [1, treated.values, after.values, cells.indicator(1, 1)])
    u00, u01, u10, u11 = (cells.mean(u, d, p) for d in (0, 1) for p in (0, 1))
    spread = sum(1 / cells.count(d, p) for d in (0, 1) for p in (0, 1))
    return (*cells.assumptions, b.HasMean(u, w), b.HasCovariance(u, sigma**2 * b.Eye(n))), {
        "interaction": (fit.estimate(3), (u11 - u10) - (u01 - u00), (u11 - u10) + (u01 - u00)),
        "main effect": (fit.estimate(1), u10 - u00, treated.mean(u, 1) - treated.mean(u, 0)),
        "variance": (Var(fit.estimate(3)), sigma**2 * spread, 4 * sigma**2 / n),
    }


def interacted_model():
    full = bh.LinearModel(k=3)
    cells = bh.Cells(bh.Dummy(full.x(i, 1)), bh.Dummy(full.x(i, 2)))
    y00, y01, y10, y11 = (cells.mean(full.y, d, p) for d in (0, 1) for p in (0, 1))
    return (*full.assumptions, *cells.assumptions, b.Equal(full.x(i, 3), full.x(i, 1) * full.x(i, 2))), {
        "interaction": (full.estimate(3), y11 - y10 - y01 + y00, y11 - y10),
    }


def complementary_columns():
    two = bh.LinearModel(k=2, intercept=False)
    men, women = bh.Dummy(two.x(i, 1)), bh.Dummy(two.x(i, 2))
    means = men.mean(two.y, 1), women.mean(two.y, 1)
    return (*two.assumptions, *men.assumptions, *women.assumptions, b.Equal(men.at(i) + women.at(i), 1)), {
        "means": (two.beta_hat, column(*means), column(*means[::-1])),
    }


def random_effects():
    N, T, tau = *sp.symbols("N T", integer=True, positive=True), sp.Symbol("tau", positive=True)
    G, B = bh.Groups(n), bh.Groups(N * T, N, "B", balanced=True)
    Omega, between = sigma**2 * b.Eye(B.n) + tau**2 * B.D * B.D.T, sigma**2 + T * tau**2
    quasi = b.Eye(B.n) - (1 - sigma / b.sqrt(between)) * B.projection
    laws = b.HasMean(u, b.Zeros(n)), b.HasCovariance(u, sigma**2 * b.Eye(n) + tau**2 * G.D * G.D.T)
    spread = n - G.total(G.size() ** 2) / n
    return (*G.assumptions, *B.assumptions, *laws), {
        "mean of a cluster": (Var(G.mean(u)), tau**2 + sigma**2 / G.size(), (tau**2 + sigma**2) / G.size()),
        "E(SSB)": (E(G.ss_between(u)), (G.r - 1) * sigma**2 + spread * tau**2, (G.r - 1) * sigma**2 + n * tau**2),
        "inverse": (Omega.inv(), B.annihilator / sigma**2 + B.projection / between, B.annihilator / sigma**2),
        "quasi-demeaning": (quasi * Omega * quasi, sigma**2 * b.Eye(B.n), sigma**2 * B.annihilator),
    }


def one_way(**options):
    G = bh.Groups(n, **options)
    D, P, r, g, h = G.D, G.projection, G.r, G.g, sp.Symbol("h", integer=True)
    mu = bh.Variable("mu", r)
    mean, grand, size = G.mean(u), G.grand_mean(u), G.size()
    ssw, ssb, sst = G.ss_within(u), G.ss_between(u), G.ss_total(u)
    J, fit = b.Ones(n, n) / n, bh.Regression(u, D)
    effects = G.total(size * (mu.at(g) - G.total(G.size(h) * mu.at(h), h) / n) ** 2)
    return (*G.assumptions, b.HasMean(u, D * mu), b.HasCovariance(u, sigma**2 * b.Eye(n))), {
        "sizes": (G.total(size), n, r),
        "count": (G.sum(1), size, n),
        "D'D": (D.T * D, b.Diagonal(G.sizes), b.Eye(r)),
        "cell means": (fit.beta_hat.at(g), mean, grand),
        "deviations cancel": (G.sum(u.at(i) - mean), 0, G.sum(u.at(i) - grand)),
        "grand mean": (grand, G.total(size * mean) / n, G.total(mean) / n),
        "double sum": (G.total(G.sum(u.at(i) ** 2)), u.T * u, G.total(G.sum(u.at(i)) ** 2)),
        "cross term": (G.total(G.sum((u.at(i) - mean) * (mean - grand))), 0, ssb),
        "in sums": (sst, ssw + ssb, ssw + G.total((mean - grand) ** 2)),
        "SSW": (ssw, u.T * G.annihilator * u, u.T * P * u),
        "SSB": (ssb, u.T * (P - J) * u, u.T * P * u),
        "RSS": (fit.ss_residual, ssw, sst),
        "shortcut": (ssb, G.total(G.sum(u.at(i)) ** 2 / size) - n * grand**2, G.total(mean**2) - n * grand**2),
        "pairs": (ssb, G.total(G.total(size * G.size(h) * (mean - G.mean(u, h)) ** 2, h)) / (2 * n), ssw),
        "nested projections": (P * J, J, P),
        "trace": (P.trace(), r, r - 1),
        "variance of a mean": (Var(mean), sigma**2 / size, sigma**2 / n),
        "expected mean": (E(mean), mu.at(g), size * mu.at(g)),
        "with the grand mean": (bh.Cov(mean, grand), sigma**2 / n, 0),
        "contrast": (Var(G.total(mu.at(g) * mean)), sigma**2 * G.total(mu.at(g) ** 2 / size), sigma**2 * mu.T * mu),
        "E(MSE)": (E(ssw / (n - r)), sigma**2, sigma**2 * (n - 1) / (n - r)),
        "E(MSTR)": (E(ssb / (r - 1)), sigma**2 + effects / (r - 1), sigma**2 + effects / r),
        "leverage": (D.at(i, g) * P.at(i, i), D.at(i, g) / size, 1 / size),
        "entries": (D.at(i, g) * D.at(i, h), D.at(i, g) * b.Eye(r).at(g, h), 0),
        "group values": (G.sum((D * mu).at(i) ** 2 * u.at(i)), mu.at(g) ** 2 * size * mean, mu.at(g) * size * mean),
        "residuals": (G.total(G.sum(G.within(u).at(i) ** 2)), ssw, ssb),
    }


def balanced():
    r, size = sp.symbols("r m", integer=True, positive=True)
    G = bh.Groups(r * size, r, balanced=True)
    v, alpha, mu = bh.Variable("v", G.n), bh.Variable("alpha", r), sp.Symbol("mu", real=True)
    laws = b.HasMean(v, mu * b.Ones(G.n) + G.D * alpha), b.HasCovariance(v, sigma**2 * b.Eye(G.n))
    effects = size * G.total(alpha.at(G.g) ** 2)
    return (*G.assumptions, *laws, b.Equal(G.total(alpha.at(G.g)), 0)), {
        "mean of means": (G.grand_mean(v), G.total(G.mean(v)) / r, G.total(G.mean(v)) / size),
        "grand mean": (E(G.grand_mean(v) ** 2), sigma**2 / G.n + mu**2, sigma**2 / size + mu**2),
        "E(SSB)": (E(G.ss_between(v)), (r - 1) * sigma**2 + effects, effects),
    }


def reference_group():
    G = bh.Groups(n, 3)
    fit = bh.Regression(u, [1, b.Column(G.D, 2), b.Column(G.D, 3)])
    return G.assumptions, {
        "intercept": (fit.estimate(0), G.mean(u, 1), G.grand_mean(u)),
        "slope": (fit.estimate(2), G.mean(u, 3) - G.mean(u, 1), G.mean(u, 3) - G.mean(u, 2)),
    }


def fixed_effects():
    G = bh.Groups(n)
    k = sp.Symbol("q", integer=True, positive=True)
    Z, gamma, a = bh.Variable("Z", n, k), bh.Variable("gamma", k), bh.Variable("a", G.r)
    M, v = G.annihilator, Z * gamma + G.D * a + u
    within = bh.Regression(G.within(w), G.within(Z)).beta_hat
    dx, dw = x.at(i) - G.mean(x), w.at(i) - G.mean(w)
    slope = G.total(G.sum(dx * dw)) / G.total(G.sum(dx**2))
    return (*G.assumptions, b.HasMean(u, b.Zeros(n)), b.HasCovariance(u, sigma**2 * b.Eye(n))), {
        "dummies first": (bh.Regression(w, [G.D, Z]).coefficients_of(Z), within, bh.Regression(w, Z).beta_hat),
        "dummies last": (bh.Regression(w, [Z, G.D]).coefficients_of(Z), within, bh.Regression(w, Z).beta_hat),
        "in sums": (bh.Regression(w, [x, G.D]).coefficients_of(x), slope, x.T * w / (x.T * x)),
        "effects": (bh.Regression(w, [G.D, x]).coefficients_of(G.D).at(G.g), G.mean(w) - slope * G.mean(x), G.mean(w)),
        "effects vanish": (G.within(v), G.within(Z) * gamma + G.within(u), G.within(Z) * gamma + u),
        "error form": (
            bh.Regression(G.within(v), G.within(Z)).beta_hat,
            gamma + (Z.T * M * Z).inv() * G.within(Z).T * u,
            gamma + (Z.T * M * Z).inv() * Z.T * u,
        ),
        "one factor": (bh.Regression(w, G.within(Z)).beta_hat, within, bh.Regression(G.within(w), Z).beta_hat),
        "one factor in sums": (G.total(G.sum(dx * dw)), G.total(G.sum(dx * w.at(i))), x.T * w),
        "variance": (
            Var((Z.T * M * Z).inv() * Z.T * M * v),
            sigma**2 * (Z.T * M * Z).inv(),
            sigma**2 * (Z.T * Z).inv(),
        ),
        "degrees of freedom": (E(u.T * M * u), sigma**2 * (n - G.r), sigma**2 * (n - 1)),
    }


def panel(T=None):
    p = bh.Panel(T=T)
    X, U, a, beta = p.variable("x"), p.variable("u"), bh.Variable("a", p.N), sp.Symbol("b", real=True)
    Y, at = beta * X + a * b.Ones(1, p.T) + U, (p.i, p.t)
    dx, dy, du = (p.within(values).at(*at) for values in (X, Y, U))
    slope = p.sum(dx * dy) / p.sum(dx**2)
    Dx, Dy = (values.at(p.i, 2) - values.at(p.i, 1) for values in (X, Y))
    differenced = b.SumOver(Dx * Dy, p.i, 1, p.N) / b.SumOver(Dx**2, p.i, 1, p.N)
    spread = p.T * b.SumOver((p.mean(X) - p.grand_mean(X)) ** 2, p.i, 1, p.N)
    return (), {
        "means": (p.mean(Y), beta * p.mean(X) + a.at(p.i) + p.mean(U), beta * p.mean(X) + p.mean(U)),
        "deviation": (dx, X.at(*at) - p.mean(X), X.at(*at) - p.grand_mean(X)),
        "effects vanish": (dy, beta * dx + du, beta * dx + U.at(*at)),
        "error form": (slope, beta + p.sum(dx * U.at(*at)) / p.sum(dx**2), beta),
        "within and between": (p.sum((X.at(*at) - p.grand_mean(X)) ** 2), p.sum(dx**2) + spread, spread),
        **({"first differences": (slope, differenced, differenced / 2)} if T == 2 else {}),
    }


def correlated_errors():
    """One cluster with equal correlations, and the composite error of one unit."""
    rho, tau, effect = sp.Symbol("rho", real=True), sp.Symbol("tau", positive=True), bh.Variable("a", 1)
    equal = sigma**2 * ((1 - rho) * b.Eye(n) + rho * b.Ones(n, n))
    facts = (
        b.HasMean(w, x),
        b.HasCovariance(w, equal),
        b.HasMean(u, b.Zeros(n)),
        b.HasCovariance(u, sigma**2 * b.Eye(n)),
    )
    facts += b.HasMean(effect, 0), b.HasCovariance(effect, tau**2), b.Independent(effect, u), b.Differ(i, j)
    return facts, {
        "design effect": (Var(m.sum(w.at(i)) / n), sigma**2 / n * (1 + (n - 1) * rho), sigma**2 / n * (1 + n * rho)),
        "two periods": (bh.Cov(effect + u.at(i), effect + u.at(j)), tau**2, tau**2 + sigma**2),
    }


def durbin_watson():
    total = u.T * u
    statistic = b.SumOver((u.at(i) - u.at(i - 1)) ** 2, i, 2, n) / total
    lagged, ends = b.SumOver(u.at(i) * u.at(i - 1), i, 2, n) / total, (u.at(1) ** 2 + u.at(n) ** 2) / total
    return (), {"expanded": (statistic, 2 - 2 * lagged - ends, 2 - lagged - ends)}


SETTINGS = {
    "one dummy": one_dummy(),
    "among others": predictor_among_others(),
    "new dummies": new_dummies(),
    "effect coding": effect_coding(),
    "two by two": difference_in_differences(),
    "interacted model": interacted_model(),
    "complementary columns": complementary_columns(),
    "random effects": random_effects(),
    "r groups": one_way(),
    "three groups": one_way(r=3),
    "equal groups": one_way(balanced=True),
    "balanced": balanced(),
    "reference group": reference_group(),
    "fixed effects": fixed_effects(),
    "correlated errors": correlated_errors(),
    "Durbin-Watson": durbin_watson(),
    "panel": panel(),
    "two periods": panel(2),
}
CASES = [
    pytest.param(facts, *row, id=f"{setting}: {name}")
    for setting, (facts, rows) in SETTINGS.items()
    for name, row in rows.items()
]


@pytest.mark.parametrize(("facts", "lhs", "right", "near_miss"), CASES)
def test_a_statement_and_its_near_miss(facts, lhs, right, near_miss):
    verdicts = decide(lhs, right, facts), decide(lhs, near_miss, facts)
    assert [verdict.status for verdict in verdicts] == ["proved", "wrong"], [verdict.reason for verdict in verdicts]


G, d = bh.Groups(n), bh.Dummy(m.x(i))
mu, Y = bh.Variable("mu", G.r), bh.Panel().variable("y")


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        (G.ss_total(u), G.ss_within(u)),
        (G.ss_between(u), 0),
        (G.total(G.sum((u.at(i) - mu.at(G.g)) ** 2)), G.ss_within(u)),
        (G.sum((u.at(i) - G.mean(u)) ** 2), 0),
        (d.sum(u.at(i) ** 2, 0), 0),
        (1 / d.n0 + 1 / d.n1, 4 / n),
        (1, d.at(i)),
        (n, G.r),
        (n, 2),
    ],
    ids=str,
)
def test_an_inequality_holds_one_way_only(larger, smaller):
    assert bh.prove(larger, smaller, m, [G, d], relation=">=").status == "proved"
    assert bh.prove(smaller, larger, m, [G, d], relation=">=").status == "wrong"


@pytest.mark.parametrize(("lhs", "rhs", "given"), [(m.estimate(0), d.mean(y, 0), d), (G.total(G.size()), n, G)])
def test_the_definitions_assume_nothing_by_themselves(lhs, rhs, given):
    assert given.assumptions[0] in bh.prove(lhs, rhs, m, given).used
    assert bh.prove(lhs, rhs, m).status == "wrong"


def test_trials_that_met_no_large_group_are_no_evidence():
    vanishing = b.times(*(G.size() - size for size in range(1, 30)))
    assert bh.prove(vanishing, 0, m, G).status == "undecided"


@pytest.mark.parametrize(
    ("matrix", "text"), [(b.Diagonal(w), "diag(w)"), (b.Diagonal(w).inv() * b.Diagonal(u), "diag([u_i/w_i])")]
)
def test_a_diagonal_reads_back_with_an_ordinary_index(matrix, text):
    assert str(normal_form(matrix, ())) == text


@pytest.mark.parametrize(("spare", "status"), [(n - G.r, "proved"), (n - 1, "wrong")])
def test_the_law_of_the_anova_ratio(spare, status):
    null = bh.Random(u, mean=one, covariance=sigma**2 * b.Eye(n), normal=True)
    ratio = G.ss_between(u) / (G.r - 1) / (G.ss_within(u) / (n - G.r))
    assert bh.prove(ratio, bh.FisherF(G.r - 1, spare), bh.Context(), [G, null], relation="~").status == status


def test_an_empty_side_contradicts_a_dummy():
    assert bh.prove(d.n1, 0, m, [d, (d.n1, 0)]).status == "undecided"


def test_a_share_is_the_mean_of_a_random_dummy():
    treated = bh.Dummy("d", n)
    share = E(treated.at(i))
    assert bh.prove(Var(treated.at(i)), share * (1 - share), bh.Context(), [treated, bh.IID(treated.values)])


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (m.estimate(1), "ȳ_1 − ȳ_0"),
        (Var(m.estimate(1)), "nσ²/(n_1·n_0)"),
        (bh.Regression(u, G.D).beta_hat.at(G.g), "ū_g"),
        (G.ss_total(u) - G.ss_between(u), "SSW"),
        (G.projection.trace(), "r"),
        (Var(G.means(y)), "σ²(D'D)⁻¹"),
        (E(m.sum(w.at(i) * m.epsilon.at(i) ** 2 / u.at(i))), "σ²Σ_{i=1..n} w_i/u_i"),
    ],
    ids=str,
)
def test_closed_forms(expr, text):
    assert unicodedata.normalize("NFC", str(bh.simplify(expr, m, [G, d]))) == text
    assert all(step.verdict for step in bh.explain(expr, m, [G, d]).steps)


@pytest.mark.parametrize(
    ("expr", "text", "tex"),
    [
        (d.mean(y, 1) / d.n0, "ȳ_1/n_0", r"\frac{\bar{y}_{1}}{n_{0}}"),
        (
            G.sum(y.at(i) - G.mean(y)),
            "Σ_{j=1..n_g} (y_{g,j} − ȳ_g)",
            r"\sum_{j=1}^{n_{g}} (y_{gj} - \bar{y}_{g})",
        ),
        (G.sum(i * y.at(i), 2), "Σ_{i=1..n} D_{i,2}·i·y_i", r"\sum_{i=1}^{n} d_{i2} i y_{i}"),
        (bh.Panel().within(Y).at(i, bh.Panel.t), "ỹ_{i,t}", r"\tilde{y}_{it}"),
    ],
)
def test_printing_and_pickling(expr, text, tex):
    expr = pickle.loads(pickle.dumps(expr))
    assert (unicodedata.normalize("NFC", str(expr)), bh.latex(expr)) == (text, tex)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: bh.Groups(3, 4), "3 observations cannot fill 4 groups"),
        (lambda: bh.Groups(7, 2, balanced=True), "groups of equal size"),
        (lambda: bh.Groups(r=0), "r must be a whole number from 1 up"),
        (lambda: bh.Groups(m), "n must be a whole number or a symbol"),
        (lambda: G.mean(mu), "not a column with one entry for each observation"),
        (lambda: G.sum(y.at(i), i), "cannot number the groups"),
        (lambda: bh.Dummy(m.X), "not a column"),
        (lambda: bh.Dummy(2 * u), "a variable or a column of one"),
        (lambda: bh.Dummy(m.X.at(i, 1)), "is the intercept"),
        (lambda: d.mean(y, 2), "one level, 0 or 1, for each dummy"),
        (lambda: bh.Cells(d, d), "crossed with itself"),
        (lambda: bh.Panel().mean(y), "not a variable of a panel"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(bh.BetahatError, match=message):
        build()


def test_no_verdict_on_a_random_pair_disagrees_with_numpy():
    results = [examine(seed) for seed in range(80)]
    assert [fault for _, _, fault in results if fault] == []
    assert sum(status in ("proved", "wrong") for _, status, _ in results) >= 76
