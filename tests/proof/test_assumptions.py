"""What is assumed holds in full: it replaces the defaults, holds together, and is met in every way that it can be."""

import pytest
import sympy as sp

import betahat as bh
from betahat import model as b
from betahat.model import Cov, E, HasCovariance, HasMean, IsFixed, IsRandom, Var

m, line = bh.LinearModel(), bh.LinearModel(k=1)
X, y, I, eps, n, i, j, s2 = m.X, m.y, m.identity, m.epsilon, m.n, m.i, m.j, m.sigma**2
l = sp.Symbol("l", integer=True)
a, c, t, mu, gamma, rho = sp.symbols("a c t mu gamma rho", real=True)
tau = sp.Symbol("tau", positive=True)
A, B, C = bh.Variable("A", n, n), bh.Variable("B", n, n), bh.Variable("C", m.p, n)
u, z, w, x, v = *(bh.Variable(name, n) for name in "uzw"), bh.Variable("x", 1), bh.Variable("v", 1)
G = (X.T * X).inv()
QUADRATIC = (E(line.y.at(i)), line.coefficient(0) + line.coefficient(1) * line.x(i) + gamma * line.x(i) ** 2)
BIAS = gamma * line.sum((line.x(i) - line.x_bar()) * line.x(i) ** 2) / line.s_xx()
EQUICORRELATED = [(Cov(eps.at(i), eps.at(j)), rho * s2), sp.Ne(i, j)]
BINARY = (line.x(i) ** 2, line.x(i))


def status(lhs, rhs, assume=(), model=m, relation="="):
    return bh.prove(lhs, rhs, model, assume, relation=relation).status


@pytest.mark.parametrize(
    ("assume", "lhs", "right", "wrong", "model"),
    [
        ([(E(eps.at(i)), mu)], E(m.estimate(0)), m.coefficient(0) + mu, m.coefficient(0), m),
        ([(mu, E(2 * eps.at(j) + 1))], E(eps), (mu - 1) / 2 * m.ones, 0, m),
        ([QUADRATIC], E(line.estimate(1)), line.coefficient(1) + BIAS, line.coefficient(1), line),
        (EQUICORRELATED, Var(m.y_bar), s2 * (1 + (n - 1) * rho) / n, s2 / n, m),
        ([(Var(eps.at(i)), s2 * w.at(i))], Var(y), s2 * b.Diagonal(w), s2 * I, m),
        ([(E(eps * eps.T), A)], Var(m.beta_hat), G * X.T * A * X * G, s2 * G, m),
        ([sp.Ne(E(eps), 0)], E(m.beta_hat), m.beta + G * X.T * E(eps), m.beta, m),
        ([(E(z.T * eps), 1)], E(z.T * eps), 1, 0, m),
        ([(E(m.beta_hat), m.beta + C * z)], E(m.beta_hat) - m.beta, C * z, 0, m),
        ([(Var(u), I)], Var(A * u), A * A.T, 0, m),
        ([(Var(m.beta), tau**2 * b.Eye(m.p))], Var(X * m.beta), tau**2 * X * X.T, 0, m),
        ([(E(u), 0)], E(A * u), 0, A * u, m),
        ([(E(u), 0)], Var(u + y), Var(u) + s2 * I + Cov(u, y) + Cov(y, u), Var(u) + s2 * I, m),
        ([HasMean(x, 0), HasMean(v, 0), (Cov(x, v), c)], Cov(x, v), c, 0, m),
        ([HasMean(u, 0), (u, eps)], Cov(u, y), s2 * I, 0, m),
        ([IsRandom(c), (2 * a, c)], Var(a), Var(c) / 4, 0, m),
        ([(Var(y), A)], A.T, A, -A, m),
        ([(a - t**2, 0)], bh.gradient(a, t), 2 * t, 0, m),
        ([BINARY], line.sum(line.x(i) ** 3), line.sum(line.x(i)), 1, line),
        ([BINARY], line.s_xx(), n * line.x_bar() * (1 - line.x_bar()), n * line.x_bar(), line),
        ([(a * c, 0)], (a + c) ** 2, a**2 + c**2, a**2, m),
        # A statement about an estimator is a condition on it, or gives it a name.
        ([(E(C * y), m.beta)], C * X * m.beta, m.beta, 0, m),
        ([(A, Var(m.fitted))], A, s2 * m.hat_matrix, s2 * I, m),
    ],
    ids=str,
)
def test_what_is_stated_holds_in_place_of_what_is_usual(assume, lhs, right, wrong, model):
    assert (status(lhs, right, assume, model), status(lhs, wrong, assume, model)) == ("proved", "wrong")


@pytest.mark.parametrize(
    ("assume", "lhs", "rhs"),
    [
        ([], Cov(y.at(i), y.at(j) + y.at(l)), 2 * Cov(y.at(i), y.at(j))),
        ([], Var(y.at(i) - y.at(n)), 2 * s2),
        ([], Var(y.at(3) - y.at(n)), 2 * s2),
        ([(A * B, 0)], B * A, 0),
        ([(A * A, I)], A.T, A),
        ([(A * A, A)], A.det(), 0),
        ([(a**2, 4)], a, 2),
        ([(a**2, 2)], a, b.sqrt(2)),
        ([], b.Abs(n - 30), 30 - n),
        ([], b.Abs(a - 1000), 1000 - a),
        ([], (n - 6) * (n - 7) * (n - 8) * (n - 9) * (n - 5), 0),
    ],
    ids=str,
)
def test_what_fails_in_one_case_is_wrong(assume, lhs, rhs):
    assert status(lhs, rhs, assume) == "wrong"


@pytest.mark.parametrize(
    ("assume", "lhs", "rhs", "reason"),
    [
        ([(A * A, 0)], A.trace(), 0, "families"),
        ([(E(eps.at(1)), mu)], E(eps.at(2)), 0, "leave others open"),
        ([(Var(eps.at(i)), 4)], s2, 4, "only if"),
        ([(E(z.T * eps), 0)], Var(z.T * y), s2 * z.T * z, "random or fixed"),
        ([IsRandom(c)], Cov(c, y.at(1)), 0, "unknown"),
        ([IsRandom(c), (a + t, c)], Var(a), 0, "cannot take moments"),
        ([(a**3 + a, t)], bh.gradient(a, t), 0, "may or may not vary"),
        ([(E(eps.at(i) ** 3), 1)], E(m.beta_hat), m.beta, "no data"),
    ],
    ids=str,
)
def test_what_is_left_open_is_undecided_and_says_why(assume, lhs, rhs, reason):
    verdict = bh.prove(lhs, rhs, m, assume)
    assert verdict.status == "undecided"
    assert reason in verdict.reason


def test_a_factor_that_is_said_to_be_fixed_leaves_no_doubt():
    assert status(Var(z.T * y), s2 * z.T * z, [(E(z.T * eps), 0), IsFixed(z)]) == "proved"


@pytest.mark.parametrize(
    "assume", [[(a, 1), (a, 2)], [(z.T * z, -1)], [(Var(x), 1), (Var(v), 1), (Cov(x, v), 2)], [n > 9, n < 8]], ids=str
)
def test_a_conflict_settles_nothing_though_no_proof_would_use_it(assume):
    assert {status(m.hat_matrix**2, side, assume) for side in (m.hat_matrix, I)} == {"undecided"}


@pytest.mark.parametrize(
    "assume", [[a > 100, a < 101], [n > 1000], [(Var(x), 1), (Var(v), 1), (Cov(x, v), rho)]], ids=str
)
def test_narrow_assumptions_are_met(assume):
    assert status(t + t, 2 * t, assume) == "proved"


def test_independence_is_listed_only_where_it_is_used():
    laws = [HasMean(x, 0), HasCovariance(x, 1), HasMean(v, 0)]
    assert bh.prove(Cov(x, v), 0, m, laws).facts == ("x is independent of v",)
    assert bh.prove(Cov(x, y), 0, m, laws).facts == ("X is fixed", "x is independent of y")
    assert not any("independent" in fact for fact in bh.prove(Var(2 * x), 4, m, laws).facts)


def test_a_replaced_default_is_not_cited():
    facts = bh.prove(E(m.estimate(0)), m.coefficient(0) + mu, m, [(E(eps.at(i)), mu)]).facts
    assert "E(ε_i) = μ" in facts
    assert not any("mean zero" in fact for fact in facts)


def test_a_counterexample_obeys_a_binary_predictor():
    values = bh.prove(line.sum(line.x(i)), 1, line, [BINARY]).counterexample.values
    assert set(values[line.X][:, 1]) == {0, 1}


def test_stated_moments_simplify():
    assert bh.simplify(E(m.estimate(0)) - m.coefficient(0), m, [(E(eps.at(i)), mu)]) == mu
    assert bh.simplify(E(z.T * eps), m, [(E(z.T * eps), 1)]) == 1
    assert bh.prove(bh.simplify(Var(m.y_bar), m, EQUICORRELATED), s2 * (1 + (n - 1) * rho) / n, m)


def test_a_sum_that_runs_backwards_has_a_verdict():
    assert status(sp.Sum(sp.IndexedBase("x")[i] ** 2, (i, 3, 1)), 0, relation=">") == "undecided"


def test_suppositions_about_other_matrices_do_not_count_against_a_limit():
    matrices = [bh.Variable(f"C_{number}", m.p, n) for number in range(50)]
    verdict = bh.prove(matrices[-1] * m.hat_matrix, 0, m, [(matrix * X, 0) for matrix in matrices])
    assert verdict.status == "proved"
    assert len(verdict.used) == 2
