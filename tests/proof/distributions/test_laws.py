"""Each law, pair of independent statistics and interval, with its near misses beside it."""

import pickle

import pytest
import sympy as sp

import betahat as bh
from betahat.errors import BetahatError
from betahat.model import (
    ChiSquare,
    Eye,
    FisherF,
    Independent,
    IsNormal,
    Normal,
    PositiveDefinite,
    Probability,
    Random,
    StudentT,
    SumOver,
    Variable,
    Zeros,
    sqrt,
)
from betahat.rewrite import Step, Words

m, plain = bh.LinearModel(errors="normal"), bh.LinearModel()
random_x, simple = bh.LinearModel(errors="normal", regressors="random"), bh.LinearModel(k=1, errors="normal")
n, p, k, i, j, X, y, e, sigma = m.n, m.p, m.k, m.i, m.j, m.X, m.y, m.residuals, m.sigma
RSS, s2, s, G, miss = m.ss_residual, m.s_squared, sqrt(m.s_squared), (X.T * X).inv(), m.beta_hat - m.beta
b, c, h = m.beta_hat.at(j), G.at(j, j), m.hat_matrix.at(i, i)
t, T, CHI = miss.at(j) / sqrt(s2 * c), StudentT(n - p), ChiSquare(n - p)
q, n1, n2 = sp.symbols("q n1 n2", integer=True, positive=True)
mu, nu, e0, z1, z2 = sp.symbols("mu nu e0 z1 z2", real=True)
alpha = sp.Symbol("alpha", positive=True)

R, r, x0 = Variable("R", q, p), Variable("r", q), Variable("x0", p)
gap, h0 = R * m.beta_hat - r, x0.T * G * x0
full_rank = bh.Context(m).assume(PositiveDefinite(R * G * R.T))
null = full_rank.assume((R * m.beta, r))
no_slopes = bh.Context(m).assume((m.centering * X * m.beta, Zeros(n)))
no_slope = bh.Context(simple).assume((simple.coefficient(1), 0))
correlation = simple.s_xy() / sqrt(simple.s_xx() * simple.s_yy())
new = bh.Context(m).assume(Random(e0, 0, sigma**2, normal=True), Independent(e0, y))
y0, prediction = x0.T * m.beta + e0, x0.T * m.beta_hat

general = bh.Context(bh.LinearModel(errors="general")).assume(IsNormal(y))
weights = general.model.Omega.inv()
gls = (X.T * weights * X).inv() * X.T * weights * y

u, v = Variable("u", n1), Variable("v", n2)
u_bar, v_bar = SumOver(u.at(i), i, 1, n1) / n1, SumOver(v.at(i), i, 1, n2) / n2
S_u, S_v = SumOver((u.at(i) - u_bar) ** 2, i, 1, n1), SumOver((v.at(i) - v_bar) ** 2, i, 1, n2)
one = bh.Context().assume(Random(u, mu, sigma**2, normal=True, iid=True), n1 > 1)
unrelated = one.assume(Random(v, nu, sigma**2, normal=True, iid=True), n2 > 1)
two = unrelated.assume(Independent(u, v))
pooled = (u_bar - v_bar - mu + nu) / sqrt((S_u + S_v) / (n1 + n2 - 2) * (1 / n1 + 1 / n2))

z, centre, V, P = Variable("z", q), Variable("m", q), Variable("V", q, q), Variable("P", q, q)
own = bh.Context().assume(Random(z, centre, V, normal=True), PositiveDefinite(V))
singular = bh.Context().assume(Random(z, 0, P, normal=True), (P * P, P))
marginals = bh.Context().assume(Random(z1, 0, 1, normal=True), Random(z2, 0, 1, normal=True))
pair = marginals.assume(Independent(z1, z2))
layered = bh.Context().assume(Random(z2, 0, 1, normal=True), Random(z1, z2, 1, normal=True, given=z2))

LAWS = [
    (m.beta_hat, Normal(m.beta, sigma**2 * G), m, "proved"),
    (m.beta_hat, Normal(m.beta, sigma**2 * G), random_x, "proved"),
    (m.beta_hat, Normal(m.beta, sigma**2 * G), plain, "undecided"),
    (m.beta_hat, Normal(m.beta, s2 * G), m, "undecided"),
    (m.beta_hat, Normal(m.beta, G), m, "wrong"),
    (m.beta_hat, Normal(0, sigma**2 * G), m, "wrong"),
    (e, Normal(0, sigma**2 * m.residual_maker), m, "proved"),
    (e, Normal(0, sigma**2 * Eye(n)), m, "wrong"),
    (miss.at(j) / sqrt(bh.Var(b)), Normal(0, 1), m, "proved"),
    (t, Normal(0, 1), m, "wrong"),
    (y0 - prediction, Normal(0, sigma**2 * (1 + h0)), new, "proved"),
    (y0 - prediction, Normal(0, sigma**2 * h0), new, "wrong"),
    (z1 + z2, Normal(0, 2), pair, "proved"),
    (z1 + z2, Normal(0, 2), marginals.assume((bh.Cov(z1, z2), 0)), "undecided"),
    (z1, Normal(0, 2), layered, "proved"),
    (z1, Normal(z2, 1), layered, "proved"),
    (z1, Normal(0, 1), layered, "wrong"),
    ((z1 + 1) ** 2 - z1**2, Normal(1, 4), pair, "proved"),
    (z1**2, Normal(1, 2), pair, "wrong"),
    (RSS / sigma**2, CHI, m, "proved"),
    (m.sum(e.at(i) ** 2) / sigma**2, CHI, m, "proved"),
    ((n - p) * s2 / sigma**2, CHI, random_x, "proved"),
    ((n - p) * s2 / sigma**2, ChiSquare(n), random_x, "wrong"),
    (RSS / sigma, CHI, m, "wrong"),
    (RSS / sigma**2, CHI, plain, "undecided"),
    (RSS / sigma**2, ChiSquare(n), plain, "undecided"),
    (m.ss_regression / sigma**2, ChiSquare(k), no_slopes, "proved"),
    (m.ss_regression / sigma**2, ChiSquare(k), m, "wrong"),
    ((y - X * gls).T * weights * (y - X * gls) / sigma**2, CHI, general, "proved"),
    (RSS / sigma**2, CHI, general, "wrong"),
    (S_u / sigma**2, ChiSquare(n1 - 1), one, "proved"),
    (S_u / sigma**2, ChiSquare(n1), one, "wrong"),
    ((z - centre).T * V.inv() * (z - centre), ChiSquare(q), own, "proved"),
    (z.T * V.inv() * z, ChiSquare(q), own, "wrong"),
    (z.T * z, ChiSquare(P.trace()), singular, "proved"),
    (z1**2 + z2**2, ChiSquare(2), pair, "proved"),
    (2 * z1**2, ChiSquare(2), pair, "wrong"),
    (t, T, m, "proved"),
    (miss.at(j) / (s * sqrt(c)), T, random_x, "proved"),
    (miss.at(j) / sqrt(sigma**2 * c) / sqrt(RSS / sigma**2 / (n - p)), T, m, "proved"),
    (t, StudentT(n - 1), m, "wrong"),
    (t, T, plain, "undecided"),
    (t, T, general, "undecided"),
    (abs(t), T, m, "undecided"),
    (miss.at(j) / (s * c), T, m, "wrong"),
    (miss.at(j) / (sigma * sqrt(c)), T, m, "wrong"),
    (b / sqrt(s2 * c), T, m, "wrong"),
    (correlation * sqrt(n - 2) / sqrt(1 - correlation**2), StudentT(n - 2), no_slope, "proved"),
    (correlation * sqrt(n - 2) / sqrt(1 - correlation**2), StudentT(n - 2), simple, "wrong"),
    (
        e.at(i) / sqrt((RSS * (1 - h) - e.at(i) ** 2) / (n - p - 1)),
        StudentT(n - p - 1),
        bh.Context(m).assume(n > p + 1),
        "proved",
    ),
    (e.at(i) / (s * sqrt(1 - h)), T, m, "wrong"),
    ((y0 - prediction) / (s * sqrt(1 + h0)), T, new, "proved"),
    ((y0 - prediction) / (s * sqrt(h0)), T, new, "wrong"),
    (sqrt(n1) * (u_bar - mu) / sqrt(S_u / (n1 - 1)), StudentT(n1 - 1), one, "proved"),
    (sqrt(n1) * (u_bar - mu) / sqrt(S_u / n1), StudentT(n1 - 1), one, "wrong"),
    (pooled, StudentT(n1 + n2 - 2), two, "proved"),
    (pooled, StudentT(n1 + n2 - 2), unrelated, "undecided"),
    (z1 / z2, StudentT(1), pair, "proved"),
    ((z1 + z2) / (sqrt(2) * z2), StudentT(1), pair, "wrong"),
    (t**2, FisherF(1, n - p), m, "proved"),
    (t, FisherF(1, n - p), m, "wrong"),
    (miss.T * X.T * X * miss / (p * s2), FisherF(p, n - p), m, "proved"),
    (miss.T * X.T * X * miss / s2, FisherF(p, n - p), m, "wrong"),
    (gap.T * (s2 * R * G * R.T).inv() * gap / q, FisherF(q, n - p), null, "proved"),
    (gap.T * (s2 * R * G * R.T).inv() * gap / q, FisherF(q, n - p), full_rank, "wrong"),
    (m.r_squared / k / ((1 - m.r_squared) / (n - p)), FisherF(k, n - p), no_slopes, "proved"),
    (m.f_statistic, FisherF(k, n - k), no_slopes, "wrong"),
    (m.r_squared * (n - 1) / k, FisherF(k, n - 1), no_slopes, "wrong"),
    (S_u / (n1 - 1) / (S_v / (n2 - 1)), FisherF(n1 - 1, n2 - 1), two, "proved"),
    (S_u / (n1 - 1) / (S_v / (n2 - 1)), FisherF(n2 - 1, n1 - 1), two, "wrong"),
]


@pytest.mark.parametrize(("statistic", "law", "context", "status"), LAWS)
def test_a_law(statistic, law, context, status):
    verdict = bh.prove(statistic, law, context, relation="~")
    assert verdict.status == status, verdict
    assert "#" not in verdict.message


INDEPENDENCE = [
    (m.beta_hat, e, m, "proved"),
    (m.beta_hat, e, plain, "undecided"),
    (m.beta_hat, e, general, "wrong"),
    (gls, y - X * gls, general, "proved"),
    (y, e, m, "wrong"),
    (m.beta_hat, s, random_x, "proved"),
    (m.beta_hat, e, random_x, "undecided"),
    (m.ss_regression, RSS, m, "proved"),
    (m.ss_total, s, m, "wrong"),
    (m.r_squared, m.y_bar, m, "proved"),
    (m.r_squared, m.ss_total, no_slopes, "undecided"),  # True, though their forms are not independent.
    (m.sum(abs(e.at(i))), m.fitted.at(i), m, "proved"),
    (m.sum(abs(m.epsilon.at(i))), m.epsilon.at(j), bh.Context(m).assume(sp.Ne(i, j)), "undecided"),
    (m.epsilon.at(i), m.epsilon.at(j), bh.Context(m).assume(sp.Ne(i, j)), "proved"),
    (m.epsilon.at(i), m.epsilon.at(j), m, "wrong"),
    (u_bar, S_u, one, "proved"),
    (u.at(1), S_u, one, "wrong"),
    (z1 + z2, z1 - z2, pair, "proved"),
    (z1 * z2, z1**2 - z2**2, pair, "wrong"),  # Uncorrelated, and AB + BA = 0.
    (z1, z2**2, bh.Context().assume(Independent(z1, z2)), "proved"),
    (z1, z2, marginals.assume((bh.Cov(z1, z2), 0)), "undecided"),
]


@pytest.mark.parametrize(("first", "second", "context", "status"), INDEPENDENCE)
def test_independence(first, second, context, status):
    verdict = bh.prove(first, second, context, relation="independent")
    assert verdict.status == status, verdict
    assert "#" not in verdict.message


critical, se, letter = T.quantile(1 - alpha / 2), s * sqrt(c), sp.Symbol("c", positive=True)
low, high = RSS / CHI.quantile(1 - alpha / 2), RSS / CHI.quantile(alpha / 2)


def around(estimate, half, target):
    return Probability(estimate - half, target, estimate + half)


COVERAGE = [
    (around(b, critical * se, m.beta.at(j)), 1 - alpha, m, "proved"),
    (around(b, critical * se, m.beta.at(j)), 1 - alpha, random_x, "proved"),
    (around(b, critical * se, m.beta.at(j)), 1 - alpha, plain, "undecided"),
    (around(b, letter * se, m.beta.at(j)), 1 - alpha, bh.Context(m).assume((letter, critical)), "proved"),
    (around(b, T.quantile(1 - alpha) * se, m.beta.at(j)), 1 - alpha, m, "wrong"),
    (around(b, Normal(0, 1).quantile(1 - alpha / 2) * se, m.beta.at(j)), 1 - alpha, m, "undecided"),
    (Probability(T.quantile(alpha / 2), t, critical), 1 - alpha, m, "proved"),
    (Probability(abs(t), T.quantile(0.975)), 0.95, m, "proved"),
    (Probability(abs(t), T.quantile(0.95)), 0.95, m, "wrong"),
    (Probability(b - T.quantile(1 - alpha) * se, m.beta.at(j)), 1 - alpha, m, "proved"),
    (Probability(b + T.quantile(1 - alpha) * se, m.beta.at(j)), 1 - alpha, m, "wrong"),
    (around(prediction, critical * s * sqrt(h0), x0.T * m.beta), 1 - alpha, m, "proved"),
    (around(prediction, critical * s * sqrt(1 + h0), y0), 1 - alpha, new, "proved"),
    (around(prediction, critical * s * sqrt(h0), y0), 1 - alpha, new, "undecided"),
    (Probability(low, sigma**2, high), 1 - alpha, m, "proved"),
    (Probability(sqrt(low), sigma, sqrt(high)), 1 - alpha, m, "proved"),
    (Probability(high, sigma**2, low), 1 - alpha, m, "wrong"),
    (Probability(miss.T * X.T * X * miss, p * s2 * FisherF(p, n - p).quantile(1 - alpha)), 1 - alpha, m, "proved"),
    (Probability(miss.T * X.T * X * miss, p * s2 * FisherF(p, n - p).quantile(alpha)), 1 - alpha, m, "wrong"),
    (Probability(abs(t), 2), 0.95, m, "undecided"),
    (critical, -T.quantile(alpha / 2), m, "proved"),
    (critical**2, FisherF(1, n - p).quantile(1 - alpha), m, "proved"),
    (CHI.quantile(1 - alpha), -CHI.quantile(alpha), m, "undecided"),
]


@pytest.mark.parametrize(("probability", "level", "context", "status"), COVERAGE)
def test_coverage(probability, level, context, status):
    verdict = bh.prove(probability, level, context)
    assert verdict.status == status, verdict


@pytest.mark.parametrize(
    ("statistic", "law", "reason"),
    [
        (RSS / sigma**2, ChiSquare(n), "its mean is n − k − 1, and that of χ²(n) is n"),
        (t, StudentT(n), "of its denominator are n − k − 1, not n"),
        (t**2, FisherF(p, n - p), "of its numerator are 1, not k + 1"),
        (b / se, T, "assume the null hypothesis"),
        (e.at(i) / s, T, "not independent"),
    ],
)
def test_a_near_miss_has_a_reason_and_a_counterexample(statistic, law, reason):
    verdict = bh.prove(statistic, law, m, relation="~")
    assert reason in verdict.reason
    assert k in verdict.counterexample.values


def test_a_verdict_names_its_theorems_and_what_is_given():
    assert bh.prove(RSS / sigma**2, CHI, m, relation="~").theorems == ("Cochran's theorem",)
    assert {"Craig's theorem", "the definition of t"} < set(bh.prove(t, T, m, relation="~").theorems)
    assert "conditional on X" in bh.prove(m.beta_hat, Normal(m.beta, sigma**2 * G), random_x, relation="~").message
    assert "conditional" not in bh.prove(t, T, random_x, relation="~").message


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: ChiSquare(G), "must be a scalar"),
        (lambda: FisherF(1, 0), "must be positive"),
        (lambda: Normal(m.beta, Eye(n)), "variance"),
        (lambda: Normal(0, -1), "negative"),
        (lambda: bh.prove(e, CHI, m, relation="~"), "shapes differ"),
        (lambda: bh.prove(e, Normal(0, sigma**2), m, relation="~"), "shapes differ"),
        (lambda: bh.prove(Probability(t, T.quantile(95)), 0.95, m), "between 0 and 1"),
    ],
)
def test_an_ill_shaped_law_is_an_error(attempt, words):
    with pytest.raises(BetahatError, match=words):
        attempt()


def test_a_probability_simplifies_and_pickles():
    probability = Probability(low, sigma**2, high)
    assert bh.simplify(probability, m) == 1 - alpha
    assert bh.simplify(critical, m) == critical
    assert pickle.loads(pickle.dumps((probability, T))) == (probability, T)


def test_a_step_proves_a_law_or_independence_and_assumes_no_theorem():
    for step in (Step(t, "~", T, Words(), m.assumptions), Step(b, "independent", s2, Words(), m.assumptions)):
        assert step.status == "proved"
        assert set(step.used) <= set(m.assumptions)
