"""Stated moments, conditioning, independence and i.i.d. rows, each statement beside a near miss."""

import pytest
import sympy as sp

import betahat as bh
from betahat import IID, Cov, E, Independent, Random, Var
from betahat.model import Eye

NOTHING = bh.Context()
n, p = sp.symbols("n p", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
mu, nu, c, rho, b0, b1 = sp.symbols("mu nu c rho b_0 b_1", real=True)
sigma, tau = sp.symbols("sigma tau", positive=True)
x, y, u, w, z = (bh.Variable(name, 1) for name in "xyuwz")
row, beta, X = bh.Variable("r", p), bh.Variable("beta", p), bh.Variable("X", n, p)
Y, v, s = (bh.Variable(name, n) for name in "Yvs")
ANY = [Random(x), Random(y), Random(u), Random(w)]

slope = Cov(x, y) / Var(x)
error = y - E(y) - slope * (x - E(x))
projection = E(row * row.T).inv() * E(row * y)
rest = y - E(y, x)
HIERARCHY = [Random(beta, 0, tau**2 * Eye(p)), Random(Y, X * beta, sigma**2 * Eye(n), given=beta)]
SKEDASTIC = [Random(x), Random(u, 0, sigma**2 * x**2, given=x)]
STATIONARY = [Random(x, 0), Random(u, 0, sigma**2), Independent(x, u), (Var(rho * x + u), Var(x)), rho > -1, rho < 1]
BINARY = [Random(x), (y**2, y), (E(y, x), b0 + b1 * x)]
PAIRWISE = [Independent(x, u), Independent(x, w), Independent(u, w)]
CHAIN = [Random(x), Random(u, 0, 1, given=x), Random(w, u, 1, given=u)]
SAMPLE = [Random(v, mu, sigma**2, iid=True)]
mean = bh.model.SumOver(v.at(i), i, 1, n) / n


@pytest.mark.parametrize(
    ("assume", "lhs", "right", "wrong"),
    [
        # The best linear predictor.
        (ANY, Cov(x, error), 0, Cov(x, y)),
        (ANY, Var(error), Var(y) - Cov(x, y) ** 2 / Var(x), Var(y) - Cov(x, y) / Var(x)),
        (ANY, E((y - b0 - b1 * x) ** 2), Var(y - b1 * x) + (E(y) - b0 - b1 * E(x)) ** 2, Var(y - b1 * x)),
        ([Random(row), Random(y)], E(row * (y - row.T * projection)), 0, E(row * y)),
        # Iterated expectations.
        (ANY, E(E(y, x)), E(y), E(y, x)),
        (ANY, E(E(y, [x, w]), x), E(y, x), E(y)),
        (ANY, E(E(y, x), x**2), E(y, x**2), E(y, x)),
        (ANY, E(rest * x**2), 0, E(y * x**2)),
        (ANY, Var(y), E(Var(y, x)) + Var(E(y, x)), E(Var(y, x))),
        (ANY, E((y - E(w, x)) ** 2), E(rest**2) + E((E(y, x) - E(w, x)) ** 2), E(rest**2)),
        ([*ANY, (c, E(y, x))], E(c), E(y), c),
        ([Random(x), Random(u, mu, given=x)], E(u * x**2), mu * E(x**2), mu * E(x) ** 2),
        (SKEDASTIC, Var(x * u), sigma**2 * E(x**4), sigma**2 * E(x**2) ** 2),
        (SKEDASTIC, Var(u), sigma**2 * E(x**2), sigma**2),
        (BINARY, Var(y - b0 - b1 * x, x), (b0 + b1 * x) * (1 - b0 - b1 * x), b0 + b1 * x),
        (HIERARCHY, Var(Y), tau**2 * X * X.T + sigma**2 * Eye(n), sigma**2 * Eye(n)),
        (HIERARCHY, Cov(beta, Y), tau**2 * X.T, 0),
        (HIERARCHY, E(Y, beta), X * beta, 0),
        # Independence.
        ([Independent(x, u)], E(x**3 * u**2), E(x**3) * E(u**2), E(x) ** 3 * E(u) ** 2),
        ([Independent(x, u)], E(u, x), E(u), u),
        ([Independent(x, u), Random(w)], Cov(x + w, u), Cov(w, u), 0),
        ([Random(x, mu, 1), Random(u, nu, 1), Independent(x, u)], Var(x * u), 1 + mu**2 + nu**2, 1),
        ([bh.MutuallyIndependent(x, u, w)], Var(x + u + w), Var(x) + Var(u) + Var(w), Var(x) + Var(u)),
        (PAIRWISE, E((x + u + w) ** 2), Var(x) + Var(u) + Var(w) + E(x + u + w) ** 2, Var(x + u + w)),
        ([bh.MutuallyIndependent(x, u, w)], E(x * u * w), E(x) * E(u) * E(w), 0),
        ([Random(x), Random(u, 0, 1, given=x, normal=True)], E(u**4 * x), 3 * E(x), E(x)),
        (CHAIN, Var(w), 2, 1),
        ([Random(x, 0, 1), Random(u, 0, 1)], Var(x + u), 2 + 2 * Cov(x, u), 2),
        ([Random(x, 0, sigma**2, normal=True)], E(x**4), 3 * sigma**4, sigma**4),
        # A stationary autoregression.
        (STATIONARY, Var(x), sigma**2 / (1 - rho**2), sigma**2 / (1 - rho)),
        (STATIONARY, Cov(rho * x + u, x), rho * sigma**2 / (1 - rho**2), rho * sigma**2),
        # I.i.d. rows.
        (SAMPLE, Var(mean), sigma**2 / n, sigma**2),
        (SAMPLE, E(bh.model.SumOver((v.at(j) - mean) ** 2, j, 1, n)), (n - 1) * sigma**2, n * sigma**2),
        ([*SAMPLE, sp.Ne(i, j)], E(v.at(i) * v.at(j)), mu**2, mu**2 + sigma**2),
        ([IID(v), IID(s)], E(v.at(1) ** 3 * s.at(1)), E(v.at(i) ** 3 * s.at(i)), E(v.at(i) ** 3) * E(s.at(i))),
        ([IID(v), IID(s)], Var(v.T * s), n * Var(v.at(1) * s.at(1)), n**2 * Var(v.at(1) * s.at(1))),
        ([IID(v), Random(s, 0, 1, iid=True, given=v)], Var(v.T * s), n * E(v.at(i) ** 2), n * Var(v.at(i))),
        ([IID(v), IID(s)], Cov(mean, s.at(1)), Cov(v.at(i), s.at(i)) / n, 0),
        ([IID(v), IID(s), Independent(v, s)], E(v.at(i) ** 3 * s.at(i)), E(v.at(i) ** 3) * E(s.at(i)), 0),
    ],
    ids=str,
)
def test_a_statement_is_proved_and_its_near_miss_is_wrong(assume, lhs, right, wrong):
    context = NOTHING.assume(*assume)
    assert bh.prove(lhs, right, context).status == "proved"
    assert bh.prove(lhs, wrong, context).status == "wrong"


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        (E(y**4), E(y**2) ** 2),
        (Var(y), Var(E(y, x))),
        (E(Var(y, x)), E(Var(y, [x, w]))),
        (E((y - b0 - b1 * x) ** 2), E(rest**2)),
    ],
    ids=str,
)
def test_a_mean_square_orders_two_moments(larger, smaller):
    context = NOTHING.assume(*ANY)
    assert bh.prove(larger, smaller, context, relation=">=").status == "proved"
    assert bh.prove(larger, smaller, context, relation="<=").status == "wrong"


@pytest.mark.parametrize(
    ("assume", "lhs", "rhs"),
    [
        (PAIRWISE, E(x * u * w), E(x) * E(u) * E(w)),
        (PAIRWISE, Cov(x * w, u), 0),
        (CHAIN, E(x * w), 0),
        ([Random(x), Random(u, 0, 1, given=x), Independent(u, w)], E(x * u * w), 0),
        ([Random(x), Random(u, 0, 1), Random(u, normal=True, given=x)], E(u**4), 3),
        ([Random(x), Random(u, normal=True), Random(u, 0, x**2, given=x)], E(u**4), 3 * E(x**4)),
        ([IID(v), Random(x)], E(v.at(1) ** 3 * x), E(v.at(2) ** 3 * x)),
        ([IID(v), Random(s)], E(s.at(1), v), E(s.at(1), v.at(1))),
        ([IID(v), Random(s), (E(s.at(i) ** 3), Y.at(i))], E(s.at(1) ** 3), Y.at(2)),
        ([IID(v), Random(s), (E(s.at(i) ** 3), 0), i > 1], E(s.at(1) ** 3), 0),
        ([IID(v), Random(s), (Var(s.at(i), v), 1)], Var(s.at(i), v.at(i)), 1),
    ],
    ids=str,
)
def test_what_needs_more_than_is_stated_is_not_accepted(assume, lhs, rhs):
    assert bh.prove(lhs, rhs, NOTHING.assume(*assume)).status in ("wrong", "undecided")


@pytest.mark.parametrize(
    ("assume", "lhs", "rhs"),
    [
        ([Random(x), Random(u, x, 1, given=x), Independent(u, w)], E(u * w), E(u) * E(w)),
        ([Random(x, covariance=0)], E(x), x),
    ],
    ids=str,
)
def test_what_is_true_is_not_refuted_by_data_that_break_a_hypothesis(assume, lhs, rhs):
    assert bh.prove(lhs, rhs, NOTHING.assume(*assume)).status != "wrong"


def test_entries_that_share_a_condition_are_refused_as_iid():
    with pytest.raises(bh.BetahatError, match="share a condition"):
        Random(v, x, 1, iid=True, given=x)


def test_a_single_value_is_not_a_sample():
    with pytest.raises(bh.BetahatError, match="single value"):
        Random(sp.Symbol("u"), 0, 1, iid=True)


@pytest.mark.parametrize("k", [None, 1, 2])
def test_one_row_of_a_random_design_speaks_for_the_population(k):
    m, endogenous = (bh.LinearModel(k=k, regressors=kind) for kind in ("random", "endogenous"))
    r, e, response = m.row(m.i), m.epsilon.at(m.i), m.y.at(m.i)
    Q = E(r * r.T)
    assert bh.prove(Q.inv() * E(r * response), m.beta, m)
    assert bh.prove(E(r * r.T * e**2), m.sigma**2 * Q, m)
    assert bh.prove(E(r * e), 0, endogenous, [(E(m.epsilon, m.X), 0)])
    assert bh.prove(Q.inv() * E(r * response), m.beta, endogenous, [(E(r * e), 0)])
    assert bh.prove(Q.inv() * E(r * response), m.beta, endogenous).status == "wrong"
    spherical = [(E(m.epsilon, m.X), 0), (Var(m.epsilon, m.X), m.sigma**2 * m.identity)]
    assert bh.prove(E(r * r.T * e**2), m.sigma**2 * Q, bh.Context(endogenous).assume(*spherical))
    assert bh.prove(E(m.X.T * m.X), m.n * Q, m, [IID(m.X)])
    assert not bh.prove(E(m.X.T * m.X), m.n * Q, m)
    unequal = bh.LinearModel(k=k, regressors="random", errors="heteroskedastic")
    assert bh.prove(E(r * e), 0, unequal)
    assert bh.prove(E(r * r.T * e**2), E(e**2) * Q, unequal).status == "wrong"


def test_rows_are_alike_only_if_that_is_stated():
    m = bh.LinearModel(k=1, regressors="random")
    assert not bh.prove(E(m.x(1)), E(m.x(2)), m)
    assert "the rows of X are i.i.d." in bh.prove(E(m.x(1)), E(m.x(2)), m, [IID(m.X)]).facts


def test_errors_that_are_independent_of_an_instrument_are_not_the_responses():
    m, Z = bh.LinearModel(k=1, regressors="endogenous"), bh.Variable("z", n)
    assume = [IID(Z), Independent(Z, m.epsilon)]
    assert bh.prove(Cov(Z.at(i), m.y.at(i)), m.coefficient(1) * Cov(Z.at(i), m.x(i)), m, assume)
    assert bh.prove(Cov(Z.at(i), m.y.at(i)), 0, m, assume).status == "wrong"


def test_the_posterior_comes_from_completing_the_square():
    prior, precision = bh.Variable("m_0", p), bh.Variable("P", p, p)
    spread = (X.T * X / sigma**2 + precision).inv()
    centre = spread * (X.T * Y / sigma**2 + precision * prior)
    exponent = (Y - X * beta).T * (Y - X * beta) / sigma**2 + (beta - prior).T * precision * (beta - prior)
    context = NOTHING.assume(sp.Q.positive_definite(precision))
    for middle, status in ((centre, "proved"), (spread * X.T * Y / sigma**2, "wrong")):
        square = (beta - middle).T * spread.inv() * (beta - middle)
        assert bh.prove(bh.gradient(exponent - square, beta), 0, context).status == status


def test_what_a_random_variable_bounds_is_not_taken_for_a_constant():
    for law in (Random(x), Random(x, 0, 1, normal=True)):
        assert bh.prove(Cov(x, w), 0, NOTHING, [law, w > x]).status == "undecided"


def test_independence_of_the_errors_says_nothing_given_the_design():
    m, Z = bh.LinearModel(k=1, regressors="random"), bh.Variable("z", n)
    product, assume = Z.at(i) * m.epsilon.at(i), [IID(Z), Independent(Z, m.epsilon)]
    assert [bh.prove(E(factor * product), 0, m, assume).status for factor in (1, m.x(i))] == ["proved", "undecided"]


def test_an_equation_with_its_variable_on_both_sides_is_solved_only_if_it_can_be():
    assume = [Random(u, 0, 1), (y, rho * y + u)]
    assert bh.prove(Var(y), 1 / (1 - rho) ** 2, NOTHING, [*assume, rho < 1]).status == "proved"
    assert bh.prove(Var(y), 1 / (1 - rho**2), NOTHING, [*assume, rho < 1]).status == "wrong"
    assert bh.prove(Var(y), 1 / (1 - rho) ** 2, NOTHING, assume).status == "undecided"


def test_a_covariance_is_bounded_by_the_variances():
    assert bh.prove(Cov(x, y) ** 2, Var(x) * Var(y), NOTHING, ANY, relation="<=").status == "proved"
    assert not bh.prove(Cov(x, y) ** 2, Var(x), NOTHING, ANY, relation="<=")
