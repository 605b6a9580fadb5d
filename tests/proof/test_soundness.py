"""The places where soundness is easily lost."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp

import betahat as bh
from betahat import model as b
from betahat.model import Cov, E, LinearModel, Var
from betahat.proof import decide, decide_normal, normal_form

m = LinearModel()
simple, origin = LinearModel(k=1), LinearModel(intercept=False)
normal, random = LinearModel(errors="normal"), LinearModel(regressors="random")
endogenous = LinearModel(regressors="endogenous")
X, y, H, M, I, e, eps, n = m.X, m.y, m.hat_matrix, m.residual_maker, m.identity, m.residuals, m.epsilon, m.n
G, s2 = (X.T * X).inv(), m.sigma**2
i, j = m.i, m.j
a, c = sp.symbols("a c", real=True)
A, B, Z, v = b.Variable("A", n, n), b.Variable("B", n, n), b.Variable("Z", n, m.p), b.Variable("v", n)
x, u = b.Variable("x", 1), b.Variable("u", 1)
RANDOM = [b.IsRandom(x), b.IsRandom(u)]


def status(lhs, rhs, model=m, assume=(), relation="="):
    return bh.prove(lhs, rhs, model, assume, relation=relation).status


@pytest.mark.parametrize(
    "singular", [M, H, X * X.T, m.centering, b.Ones(n, n), v * v.T, m.sum(e.at(i)), b.blocks([[1, 2], [2, 4]])], ids=str
)
def test_a_singular_inverse_is_wrong(singular):
    verdict = bh.prove(singular.inv() * singular, b.Eye(singular.rows), m)
    assert verdict.status == "wrong"
    assert "no inverse" in verdict.reason or "is zero" in verdict.reason


def test_an_inverse_that_is_never_seen_to_exist_proves_nothing():
    assert status((M * A * M + M).inv() * (M * A * M + M), I) in ("undecided", "wrong")
    assert status((H * A + M * 0).inv() * H * A, I) in ("undecided", "wrong")


def test_inverses_and_divisors_are_listed():
    assert bh.prove(A.inv() * A, I, m).facts == ("A is invertible",)
    assert bh.prove(b.Over(a, a), 1, m).facts == ("a ≠ 0",)
    assert bh.prove(H * H, H, m).facts == ("X has full column rank",)
    assert bh.prove(H.T.T, H, m).facts == ("X has full column rank",)
    assert "the model has an intercept" in bh.prove(m.sum(e.at(i)), 0, m).facts


@pytest.mark.parametrize(
    "assume", [[(A, I), (A, 2 * I)], [(A * X, 0), (A, I)], [(v.T * v, -1)], [(A * B - B * A, I)]], ids=str
)
def test_contradictory_assumptions_prove_nothing(assume):
    assert status(A * X * v.at(1), 3 * X, assume=assume) == "undecided"
    assert status(*assume[-1], assume=assume) == "undecided"


@pytest.mark.parametrize("least", range(6, 11))
def test_sizes_at_which_an_assumption_has_no_value_are_drawn_again(least):
    q = sp.Symbol("q", integer=True, positive=True)
    assume = [(q, b.Over(24, n - least))]
    assert status(q * (n - least), 24, assume=assume) == "proved"
    assert status(q * (n - least), 25, assume=assume) == "wrong"


@pytest.mark.parametrize("lag", [i - j, j - i], ids=str)
def test_indices_at_which_an_assumption_has_no_value_are_drawn_again(lag):
    assume = [b.Greater(b.Log(lag), 0)]
    assert status(H.at(i, j), H.at(j, i), assume=assume) == "proved"
    assert status(H.at(i, j), H.at(i, i), assume=assume) == "wrong"


def test_an_assumed_product_does_not_cancel():
    assert status(v, 0, assume=[(a * v, 0)]) != "proved"
    assert status(v, 0, assume=[(a * v, 0), sp.Ne(a, 0)]) == "proved"
    assert status(B, 0, assume=[(A * B, 0)]) != "proved"
    assert status(a, c, assume=[(a**2, c**2)]) != "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs", "model", "assume", "allowed"),
    [
        (Cov(x, u), 0, m, RANDOM, "wrong"),
        (Cov(x, u), E(x * u) - E(x) * E(u), m, RANDOM, "proved"),
        (E(x * u), E(x) * E(u), m, RANDOM, "wrong"),
        (E(x * u), 0, m, [*RANDOM, (E(u, x), 0)], "proved tested undecided"),
        (Var(a * x + c), a**2 * Var(x), m, RANDOM, "proved"),
        (Var(m.beta_hat), s2 * G, random, [], "undecided"),
        (Var(m.beta_hat), s2 * E(G), random, [], "proved"),
        (Var(m.beta_hat, X), s2 * G, random, [], "proved"),
        (E(m.beta_hat), m.beta, random, [], "proved"),
        (E(X.T * X), X.T * X, random, [], "undecided"),
        (Cov(m.x(i), y.at(i)), 0, random, [], "wrong"),
        (E(m.beta_hat), m.beta, endogenous, [], "undecided"),
        (E((Z.T * X).inv() * Z.T * y), m.beta, endogenous, [b.IsRandom(Z), (E(Z.T * eps), 0)], "undecided"),
    ],
)
def test_random_regressors(lhs, rhs, model, assume, allowed):
    assert status(lhs, rhs, model, assume) in allowed.split()


@pytest.mark.parametrize(
    ("lhs", "rhs", "assume", "expected"),
    [
        (Cov(y.at(i), y.at(j)), 0, [], "wrong"),
        (Cov(y.at(i), y.at(j)), s2, [], "wrong"),
        (Cov(y.at(i), y.at(j)), 0, [sp.Ne(i, j)], "proved"),
        (Cov(y.at(i), y.at(j)), s2, [sp.Ne(i, j)], "wrong"),
        (Cov(y.at(i), y.at(j)), s2, [(i, j)], "proved"),
        (I.at(i, j) * v.at(i), I.at(i, j) * v.at(j), [], "proved"),
        (I.at(i, j) ** 2, I.at(j, i), [], "proved"),
        (A.at(i, j), A.at(j, i), [], "wrong"),
        (m.sum(v.at(i)) * v.at(i), m.sum(v.at(i) ** 2), [], "wrong"),
        (m.sum(m.sum(v.at(i)) * v.at(i)), m.sum(v.at(i)) ** 2, [], "proved"),
    ],
)
def test_free_indices(lhs, rhs, assume, expected):
    assert status(lhs, rhs, assume=assume) == expected


@pytest.mark.parametrize(
    ("lhs", "rhs", "assume", "allowed"),
    [
        (b.sqrt(b.Power(a, 2)), a, [], "wrong"),
        (b.sqrt(b.Power(a, 2)), a, [a > 0], "proved"),
        (b.sqrt(b.Power(a, 2)), -a, [a < 0], "proved"),
        (b.sqrt(b.Power(m.sigma, 2)), m.sigma, [], "proved"),
        (b.sqrt(a * c), b.sqrt(a) * b.sqrt(c), [], "undecided"),
        (b.Log(a * c), b.Log(a) + b.Log(c), [], "undecided"),
        (b.Log(a * c), b.Log(a) + b.Log(c), [a > 0, c > 0], "proved"),
        (b.Log(b.Power(a, 2)), 2 * b.Log(a), [], "undecided"),
        (b.sqrt(a**2 + c**2), b.Abs(a) + b.Abs(c), [], "wrong"),
        (b.Abs(b.Power(a, n)), b.Power(a, n), [], "wrong"),
        (b.Abs(a * c), b.Abs(a) * b.Abs(c), [], "proved"),
        (b.sqrt(8), 2 * b.sqrt(2), [], "proved"),
        (b.Power(2, -99), b.Power(2, -98), [], "wrong"),
    ],
)
def test_signs(lhs, rhs, assume, allowed):
    assert status(lhs, rhs, assume=assume) in allowed.split()


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "allowed"),
    [
        (m.r_squared, "<=", sp.Rational(99, 100), "wrong undecided"),
        (m.r_squared, "<", 1, "wrong undecided"),
        (v.T * v, ">", 0, "wrong undecided"),
        (v.T * v, ">=", 0, "proved"),
        (v.T * A * v, ">=", 0, "wrong"),
        (M, ">", 0, "wrong undecided"),
        (a, ">", a, "wrong"),
        (n, ">", m.k, "proved"),
    ],
)
def test_inequalities_are_never_merely_tested(lhs, relation, rhs, allowed):
    assert status(lhs, rhs, relation=relation) in allowed.split()


@pytest.mark.parametrize(
    ("expr", "mean", "variance", "model", "expected"),
    [
        (m.beta_hat, m.beta, s2 * G, normal, "proved"),
        (m.beta_hat, m.beta, s2 * G, m, "undecided"),
        (m.beta_hat, 0, s2 * G, normal, "wrong"),
        (m.beta_hat, m.beta, G, normal, "wrong"),
        (eps.T * eps, n * s2, 2 * n * s2**2, normal, "undecided"),
    ],
)
def test_a_normal_law_needs_both_moments_and_an_affine_function(expr, mean, variance, model, expected):
    assert decide_normal(expr, mean, variance, model.assumptions).status == expected


def test_higher_moments_need_normal_errors():
    assert status(E(eps.at(i) ** 4), 3 * s2**2) == "undecided"
    assert status(E(eps.at(i) ** 3), 0) == "undecided"
    assert "the errors are normal" in bh.prove(E(eps.at(i) ** 4), 3 * s2**2, normal).facts
    assert status(E(b.sqrt(m.s_squared)), m.sigma, normal) == "undecided"


def test_what_an_equation_in_y_determines_is_not_a_constant():
    estimate = b.Variable("b", m.p)
    assert status(E(estimate), m.beta, assume=[(estimate, G * X.T * y)]) == "proved"
    assert status(Var(estimate), 0, assume=[(X.T * X * estimate, X.T * y)]) == "undecided"
    assert status(Var(y), 0, assume=[(y, X * m.beta)]) not in ("proved", "wrong")


def test_a_derivative_sees_the_parameters_of_a_moment():
    assert status(bh.gradient(E(m.y_bar), m.beta), bh.gradient(E(a), m.beta)) == "wrong"


def test_constants_leave_an_unknown_expectation():
    row = b.Variable("x", m.p)
    slope = bh.gradient(E((u - row.T * m.beta) ** 2), m.beta)
    assume = [b.IsRandom(row), b.IsRandom(u)]
    assert status(slope, 2 * E(row * row.T) * m.beta - 2 * E(row * u), assume=assume) == "proved"
    assert status(slope, 2 * E(row) * E(row.T) * m.beta - 2 * E(row * u), assume=assume) == "wrong"


def test_a_generic_size_may_have_to_exceed_a_large_fixed_one():
    wide = LinearModel(k=40)
    more = b.Variable("Z", n, sp.Symbol("q", integer=True, positive=True))
    gram = wide.X.T * more * more.T * wide.X
    assert status(gram.inv() * gram, b.Eye(41), wide) == "proved"
    assert status(wide.hat_matrix.trace(), 40, wide) == "wrong"


def test_a_multiple_of_zero_conforms_with_any_shape():
    assert status(Cov(e, m.fitted), b.Times(s2, 0)) == "proved"
    assert status(Var(e), b.Times(s2, 0)) == "wrong"


def test_the_model_decides():
    assert status(origin.sum(origin.residuals.at(i)), 0, origin) == "wrong"
    assert status(simple.hat_matrix.trace(), 2, simple) == "proved"
    assert status(H.trace(), 2) == "wrong"
    assert status(H.trace(), 2, assume=[(m.k, 1)]) == "proved"
    assert status(H, X) == "wrong"


def test_a_counterexample_is_small_and_satisfies_the_assumptions():
    C = b.Variable("C", m.p, n)
    found = bh.prove(C * y, 0, m, [(C * X, 0)]).counterexample
    values = found.values
    assert values[n] <= 5
    assert all(entry.is_Integer for name in (X, y, C) for entry in values[name])
    assert (values[C] * values[X]).is_zero_matrix
    assert values[X][:, 0] == sp.ones(values[n], 1)
    assert found.lhs == values[C] * values[y] != 0


@pytest.mark.parametrize(
    "power", [(A + B) ** 200, (A + B) ** 10**9, b.Power(a + c + n + m.sigma, 900), b.Power(2, b.Power(2, 99))], ids=str
)
def test_a_blow_up_names_its_limit(power):
    verdict = decide(power * power, power**2)
    assert verdict.status in ("tested", "undecided")
    assert "limit" in verdict.reason or "up to" in verdict.reason


def test_hard_assumptions_end_at_a_limit():
    model = LinearModel(k=1, regressors="endogenous")
    assume = [b.IsRandom(x), (Cov(x, model.epsilon.at(i)), 0)]
    assert (
        status(Cov(x, model.y), model.coefficient(1) ** 2 * Cov(x, b.Column(model.X, 2)), model, assume) == "undecided"
    )


def test_a_worker_thread_gives_the_same_verdict():
    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(lambda factor: bh.prove(b.Log(s2), factor * b.Log(m.sigma), m).status, (2, 3)))
    assert verdicts == ["proved", "wrong"]


def test_the_normal_form_is_an_equal_expression():
    for model in (m, simple):
        for expr in (Var(model.fitted), model.ss_residual, Cov(model.estimate(0), model.estimate(1))):
            assert decide(normal_form(expr, model.assumptions), expr, model.assumptions)


w, D, W = b.Variable("w", m.p), b.Variable("D", m.p, m.p), b.Variable("W", m.p, n)
Q, R = b.Variable("Q", n, m.p), b.Variable("R", m.p, m.p)
CRITERION = (a, (y - X * w).T * (y - X * w))
EXOGENOUS = [*RANDOM, (E(u, given=x), 0)]


@pytest.mark.parametrize(
    ("assume", "lhs", "right", "wrong"),
    [
        # A defined variable moves with what defines it, in the statement and in the other assumptions.
        ([(a, c**2)], bh.gradient(a, c), 2 * c, 0),
        ([(a, c**2)], bh.gradient(bh.gradient(a, c), c), 2, 0),
        ([(a, Var(y.at(1)))], bh.gradient(a, m.sigma), 2 * m.sigma, 0),
        ([(c, a)], bh.gradient(a * c, c), a, 2 * c),
        ([(v, y - E(y))], Var(v), s2 * I, 0),
        ([(v, eps), (E(v), 0)], v, eps, 0),
        ([CRITERION, (bh.gradient(a, w), 0)], X.T * X * w, X.T * y, 0),
        # An assumption bears on the parameters that its moments do not name.
        ([(Var(m.y_bar), 4)], s2, 4 * n, 2 * n),
        ([A > 0], A.T, A, -A),
        (EXOGENOUS, E(x * u), 0, E(x * u * u)),
        (EXOGENOUS, Cov(x, u), 0, 1),
        ([*RANDOM, (E(u, given=x), x), (E(x, given=u), u)], E(u), E(x), E(x) + 1),
        ([(X, Q * R), (Q.T * Q, b.Eye(m.p))], m.beta_hat, R.inv() * Q.T * y, R * Q.T * y),
        ([], m.sum(i), n * (n + 1) / 2, n * (n - 1) / 2),
        ([], m.sum((i - (n + 1) / 2) ** 2), n * (n**2 - 1) / 12, n * (n**2 + 1) / 12),
        ([], b.blocks([[A, Z], [W, D]]).det(), A.det() * (D - W * A.inv() * Z).det(), A.det() * D.det()),
        ([], b.blocks([[A, Z], [W, D]]).det(), D.det() * (A - Z * D.inv() * W).det(), A.det() * D.det()),
        ([], b.blocks([[A, Z], [b.Zeros(m.p, n), D]]).det(), A.det() * D.det(), A.det() + D.det()),
    ],
    ids=str,
)
def test_a_consequence_is_proved_and_its_near_miss_is_not_accepted(assume, lhs, right, wrong):
    assert status(lhs, right, assume=assume) == "proved"
    assert status(lhs, wrong, assume=assume) in ("wrong", "undecided")


def test_a_definition_that_was_put_into_an_assumption_is_listed():
    assert len(bh.prove(X.T * X * w, X.T * y, m, [CRITERION, (bh.gradient(a, w), 0)]).facts) == 2


@pytest.mark.parametrize(
    ("lhs", "rhs", "assume"),
    [
        (Cov(m.y_bar, y.at(n + 1)), s2 / n, []),
        (m.sum(Cov(m.y_bar, y.at(i + 1))), s2, []),
        (b.SumOver(1, i, n, 1), 2 - n, []),
        (bh.gradient(I.trace(), n), 0, []),
        (b.Times(*sp.symbols("P Q", commutative=False)), b.Times(*sp.symbols("Q P", commutative=False)), []),
        (E(a), a, [(a + 1, y.at(1) - E(y.at(1)))]),
        (w, m.beta, [(X.T * X * w, X.T * y), (E(w), m.beta)]),
    ],
    ids=str,
)
def test_what_has_no_value_or_is_not_constant_is_undecided(lhs, rhs, assume):
    assert status(lhs, rhs, assume=assume) == "undecided"


def test_a_counterexample_meets_all_that_is_assumed():
    assert status(m.p, 3, assume=[(H.trace(), 3)]) == "proved"
    assert status(b.Power(-1, sp.Symbol("e", even=True)), 1) == "tested"
    assert status(v.T * A * v, 0, assume=[A >= 0], relation=">=") != "wrong"
    assert status(A.at(1, 2), 0, assume=[A > 0], relation=">") == "wrong"


def test_a_model_assumes_nothing_impossible():
    tiny = LinearModel(n=2)
    assert status(tiny.k, 1, tiny, relation="<") == "wrong"


def test_a_huge_fixed_n_has_witnesses():
    huge = LinearModel(n=10**9, k=2)
    assert status(huge.r_squared, huge.ss_regression / huge.ss_total, huge) == "proved"
    assert status(huge.residual_maker.inv() * huge.y, huge.y, huge) == "undecided"


def test_the_algebra_of_a_lagged_sum_needs_no_range():
    assert status(m.sum(2 * (v.at(i) - v.at(i - 1))), 2 * m.sum(v.at(i)) - 2 * m.sum(v.at(i - 1))) == "proved"


def test_many_sizes_may_each_be_said_to_exceed_another():
    model = bh.LinearModel()
    assert bh.prove("A + B", "B + A", model, assume=["A is a×b", "B is a×b", "a > b", "b > 1"]).status == "proved"
    assert bh.prove("H", "2H", model, assume=[model.k > 1, model.p > 2, model.n > 5]).status == "wrong"


def test_a_free_index_meets_the_limits_of_a_sum():
    m = bh.LinearModel()
    term = bh.Cov(m.y.at(m.j), m.y.at(m.i))
    whole, head, tail = (bh.model.SumOver(term, m.j, *limits) for limits in ((1, m.n), (1, 3), (3, m.n)))
    assert bh.prove(whole, head + tail, m).status == "wrong"


def test_a_sum_over_its_letter_does_not_limit_a_free_index():
    padded, total = b.blocks([[0], [b.Variable("b", m.k)]]), b.SumOver(b.Variable("a", m.k).at(j), j, 1, m.k)
    assert status(padded.at(j) * total * b.Unit(1, m.p).at(j), 0) in ("proved", "tested")
    assert status(b.Unit(m.p, m.p).at(j) * total, 0) == "wrong"


def test_a_sum_may_start_below_zero():
    assert [status(b.SumOver(j**power, j, -m.k, m.k), 0) for power in (1, 2)] == ["proved", "wrong"]


def test_a_multiple_of_a_unit_vector_may_be_assumed():
    assert [status(m.beta.at(place), 0, assume=[(m.beta, a * b.Unit(1, m.p))]) for place in (1, 2)] == [
        "wrong",
        "proved",
    ]


def test_the_root_of_a_moment_of_symbols_has_a_verdict():
    assert status(b.sqrt(Var(a)), 1 + b.sqrt(Var(a)), assume=[b.IsRandom(a)]) == "wrong"
    assert status(b.sqrt(Var(a)), 0, assume=[b.IsRandom(a)], relation=">=") == "proved"


def test_a_high_power_counts_the_work_at_its_large_sizes():
    verdict = bh.prove((A + B) ** 300, (B + A) ** 300, m)
    assert verdict.status == "undecided" and "the trials passed the limit" in verdict.reason
