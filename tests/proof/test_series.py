"""Series that a recursion gives, exponentials of normal variables, and moments that are stated of one row."""

import pytest
import sympy as sp

from betahat import model as m
from betahat.model import Cov, E, Exp, Var
from betahat.proof import Undecided, decide, evaluate, plausible

T, N = sp.symbols("T N", integer=True, positive=True)
i, s, t = sp.symbols("i s t", integer=True)
a, b, mu, rho = sp.symbols("a b mu rho", real=True)
sigma, tau = sp.symbols("sigma tau", positive=True)
e, w, effect, panel = m.Variable("e", T), m.Variable("w", T), m.Variable("c", N), m.Variable("v", N, T)
q, u, x, y = (m.Variable(name, 1) for name in "quxy")

NOISE = [m.IsRandom(e), m.IID(e), m.Equal(E(e.at(t)), 0), m.Equal(Var(e.at(t)), sigma**2)]
RECURSION = [*NOISE, m.Equal(w.at(t), rho * w.at(t - 1) + a + e.at(t))]
LOG = [m.HasLaw(u, m.Normal(mu, sigma**2)), m.IsRandom(x), m.Independent(u, x), m.Equal(m.Log(y), b * x + u)]
EFFECTS = [m.HasMean(effect, 0), m.HasCovariance(effect, tau**2 * m.Eye(N)), m.HasMean(panel, 0)]
EFFECTS += [m.HasCovariance(m.Vec(panel), sigma**2 * m.Eye(N * T)), m.Equal(Cov(effect, m.Vec(panel)), 0)]
TOWER = [*map(m.IsRandom, (x, q, y)), m.Equal(E(y, [x, q]), a * x + b * q), m.Equal(E(q, x), mu + rho * x)]
LAGGED = rho * (w.at(t - 1) - w.at(t - 2)) + e.at(t)

# A quantity, its value, a near miss, and the assumptions.
CASES = [
    (w.at(t) - w.at(t - 1), LAGGED - e.at(t - 1), LAGGED + e.at(t - 1), RECURSION),
    (Var(w.at(t + 2) - rho**2 * w.at(t)), (1 + rho**2) * sigma**2, (1 + rho) * sigma**2, RECURSION),
    (Var(m.SumOver(e.at(s), s, 1, t)), t * sigma**2, t**2 * sigma**2, NOISE),
    (E(Exp(u)), Exp(mu + sigma**2 / 2), Exp(mu + sigma**2), LOG),
    (E(y, x), Exp(b * x + mu + sigma**2 / 2), Exp(b * x + mu), LOG),
    (Var(Exp(u)), Exp(2 * mu + sigma**2) * (Exp(sigma**2) - 1), Exp(2 * mu + sigma**2), LOG),
    (Var(effect.at(i) + panel.at(i, t)), tau**2 + sigma**2, sigma**2, EFFECTS),
    (a * x + b * E(q, x), b * mu + (a + b * rho) * x, b * mu + (a + rho) * x, TOWER),
]


@pytest.mark.parametrize(("quantity", "value", "miss", "assumptions"), CASES)
def test_a_value_and_its_near_miss(quantity, value, miss, assumptions):
    assert decide(quantity, value, assumptions).status == "proved"
    assert decide(quantity, miss, assumptions).status == "wrong"


@pytest.mark.parametrize(
    ("lhs", "rhs", "assumptions"),
    [
        (Var(w.at(t)), sigma**2, RECURSION),
        (Var(w.at(t)), rho**2 * Var(w.at(t - 1)) + sigma**2, RECURSION),  # Nothing says that w₁ and e₂ are unrelated.
        (w.at(t - 1), rho * w.at(t - 2) + a + e.at(t - 1), [*RECURSION, m.Greater(t, 2)]),
        (E(y, x), Exp(b * x + mu + sigma**2 / 2), [LOG[0], LOG[1], LOG[3]]),
        (E(Exp(u)), Exp(mu + sigma**2 / 2), [m.HasMean(u, mu), m.HasCovariance(u, sigma**2)]),
        (E(Exp(u * x)), Exp(mu * E(x) + sigma**2 / 2), LOG),
        (E(effect.at(i) ** 2 * panel.at(i, t) ** 2), tau**2 * sigma**2, EFFECTS),
    ],
)
def test_what_does_not_follow_is_not_accepted(lhs, rhs, assumptions):
    assert decide(lhs, rhs, assumptions).status in ("wrong", "undecided")


def test_uncorrelated_is_not_independent():
    assert not decide(effect, panel, EFFECTS, "independent")


def test_a_lag_in_the_claim_does_not_shorten_an_assumption():
    steps = [m.Equal(w.at(t) - w.at(t - 1), e.at(t))]
    assert decide(w.at(t) - w.at(t - 2), e.at(t) + e.at(t - 1), steps).status in ("proved", "tested")
    assert decide(w.at(t) - w.at(t - 2), e.at(t) - e.at(t - 1), steps).status == "wrong"


def test_a_bound_on_the_size_bounds_the_square():
    assert decide(1 - rho**2, 0, [m.Greater(1, m.Abs(rho))], ">").status == "proved"
    assert decide(1 - rho**2, 0, [m.Greater(2, m.Abs(rho))], ">").status == "wrong"


@pytest.mark.parametrize(
    ("law", "status"),
    [(lambda df: m.Distribution("F", 1, df), "proved"), (lambda df: m.Distribution("F", df, 1), "wrong")],
)
def test_an_independence_that_follows_stands_in_no_way(law, status):
    model = m.LinearModel(k=1, errors="normal")
    square = (model.estimate(1) - model.coefficient(1)) ** 2 * model.s_xx() / model.s_squared
    facts = [*model.assumptions, m.Independent(model.beta_hat, model.s_squared)]
    assert decide(square, law(model.n - 2), facts, "~").status == status


@pytest.mark.parametrize("node", [m.Plim(x), m.Probability(x, 1)])
def test_limits_and_probabilities_have_no_value_in_a_trial(node):
    assert not plausible(node, 0, [m.IsRandom(x)])
    with pytest.raises(Undecided):
        evaluate(node, {})
