"""Deletion, the SVD, Bayes, panels and large samples. What each topic reaches is compared with NumPy's own answer."""

import numpy as np
import pytest
from numeric import Numeric

import betahat as bh
from betahat.lessons import Cited, Result, Theorem
from betahat.model import Distribution, Variance, free, subexpressions

LIMITS = ["consistency", "asymptotic-normality", "measurement-error", "instrumental-variables", "two-stage"]
TOPICS = ["leave-one-out", "svd", "bayes", "fixed-effects", *LIMITS]
N, BETA = 12, np.array([[1.0], [2.0], [-1.0]])


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def data(rng):
    return np.c_[np.ones(N), rng.normal(size=(N, 2))], rng.normal(size=(N, 1))


def value(expr, **given):
    """With these values for the variables and the named quantities, by their names."""
    given = {"n": N, "k": 2} | given
    parts = {*subexpressions(expr), *free(expr)}
    parts |= {size for part in parts if part.is_Matrix for side in part.shape for size in side.free_symbols}
    return Numeric({part: given[part.name] for part in parts if getattr(part, "name", "") in given})(expr)


def boxed(topic):
    return [rhs for item in bh.derive(topic).items if isinstance(item, Result) for _, _, rhs in item.statements]


def reached(topic, start):
    """The last right side of each chain that starts so."""
    chains = (item for item in bh.derive(topic).items if isinstance(item, bh.lessons.Chain))
    return [chain.result for chain in chains if str(chain.start).startswith(start)]


def least_squares(X, y):
    return np.linalg.lstsq(X, y)[0]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 1, "intercept": False},
        {"n": 5, "names": ["price"], "responses": ["demand"]},
        {"n": 100, "k": 12, "responses": 3},
        {"k": 3, "errors": "heteroskedastic", "regressors": "random"},
        {"errors": "general", "regressors": "endogenous"},
    ],
    ids=str,
)
@pytest.mark.parametrize("topic", TOPICS)
def test_it_is_proved_for_the_model_or_refused(topic, options):
    m = bh.LinearModel(**options)
    if topic == "measurement-error" and not (m.intercept and (m.k == 1 or m.k.is_Symbol)):
        with pytest.raises(bh.BetahatError, match="is for (k = 1|a model with an intercept)"):
            bh.derive(topic, m)
        return
    derivation = bh.derive(topic, m)
    assert all(step.status == "proved" and step.reason for step in derivation.steps)
    assert {Theorem, Result} <= set(map(type, derivation.items))
    assert derivation.blocks(brief=True)


@pytest.mark.parametrize("topic", LIMITS)
def test_the_moments_that_a_limit_needs_are_among_the_assumptions(topic):
    derivation = bh.derive(topic)
    needed = {int(words[-1]) for step in derivation.steps for words in step.facts if "finite to order" in words}
    (stated,) = (fact.name for item in derivation.items if isinstance(item, Cited) for fact in item.provided)
    assert max(needed) == {"finite-variances": 2, "fourth-moments": 4}[stated]


def test_leaving_out_agrees_with_a_second_fit(data):
    X, y = data
    fits = [least_squares(np.delete(X, i, 0), np.delete(y, i, 0)) for i in range(N)]
    misses = np.array([y[i] - X[i] @ fit for i, fit in enumerate(fits)])
    error, estimate = (value(side, X=X, y=y, i=4) for side in boxed("leave-one-out"))
    assert np.allclose(error, misses[3]) and np.allclose(estimate, fits[3])
    assert np.allclose(value(*reached("leave-one-out", "CV"), X=X, y=y), np.mean(misses**2))
    whole, squares, *_ = np.linalg.lstsq(X, y)
    cook = np.sum((X @ (whole - fits[3])) ** 2) / (3 * squares / (N - 3))
    assert np.allclose(value(*reached("leave-one-out", "D_i"), X=X, y=y, i=4), cook)


def test_the_singular_vectors_give_least_squares_and_ridge(data):
    X, y = data
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    given = {"U": U, "d": d[:, None], "V": Vt.T, "y": y, "sigma": 2, "lambda": 3}
    estimate, variance = (value(side, **given) for side in boxed("svd"))
    assert np.allclose(estimate, least_squares(X, y)) and np.allclose(variance, 4 * np.linalg.inv(X.T @ X))
    smoother = X @ np.linalg.solve(X.T @ X + 3 * np.eye(3), X.T)
    assert np.allclose(value(*reached("svd", "H_λ"), **given), smoother)
    assert np.allclose(value(*reached("svd", "tr"), **given), np.trace(smoother))


def test_the_posterior_is_the_joint_normal_law_given_the_data(data):
    X, y = data
    V0 = np.eye(3) + 0.5
    gain = V0 @ X.T @ np.linalg.inv(X @ V0 @ X.T + 4 * np.eye(N))
    given = {"X": X, "y": y, "m_0": BETA, "V_0": V0, "sigma": 2}
    for mean in (*boxed("bayes"), *reached("bayes", "m_1")):
        assert np.allclose(value(mean, **given), BETA + gain @ (y - X @ BETA))
    (law,) = (step.rhs for step in bh.derive("bayes").steps if step.relation == "~")
    assert np.allclose(value(law.parameters[1], **given), V0 - gain @ X @ V0)


def test_the_within_estimator_is_least_squares_with_a_dummy_for_each_unit(data):
    X, y, D = data[0][:, 1:], data[1], np.eye(3)[[0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 0, 1]]
    given, both = {"X": X, "y": y, "D": D, "G": 3, "sigma": 2}, np.c_[X, D]
    assert np.allclose(value(*boxed("fixed-effects"), **given), least_squares(both, y)[:2])
    assert np.allclose(value(*reached("fixed-effects", "Var"), **given), 4 * np.linalg.inv(both.T @ both)[:2, :2])
    assert value(reached("fixed-effects", "E(")[-1], **given) == 4 * (N - np.linalg.matrix_rank(both))


def draw(rng, n, instruments, endogeneity):
    """Errors that are skewed, and whose variance grows with an instrument."""
    Z = np.c_[np.ones(n), rng.uniform(-1, 1, (n, instruments - 1))]
    shock = rng.exponential(size=(n, 1)) - 1
    X = np.c_[Z[:, :2], 2 * Z[:, 2:].sum(1, keepdims=True) + Z[:, [1]] + endogeneity * shock]
    errors = shock * (0.3 + 2 * Z[:, [2]] ** 2)
    return X, X @ BETA + errors, Z, errors


def in_two_stages(X, y, Z):
    return least_squares(Z @ least_squares(Z, X), y)


def test_least_squares_tends_to_the_limit_that_is_derived_with_or_without_exogeneity(rng):
    X, y, _, errors = draw(rng, 200_000, 3, 1)
    (limit,) = (step.rhs for step in bh.derive("consistency").steps if step.relation == "->p" and "β" in str(step.rhs))
    mean = limit.args[1].args[-1]
    moments = {part: X.T @ X / len(X) for part in subexpressions(limit) if getattr(part, "name", "") == "Q_XX"}
    far = Numeric({**moments, mean: X.T @ errors / len(X), limit.args[0]: BETA, bh.LinearModel().k: 2})(limit)
    fresh = [least_squares(*draw(rng, 200_000, 3, endogeneity)[:2]) for endogeneity in (1, 0)]
    assert np.allclose(fresh[0], far, atol=0.03) and not np.allclose(far, BETA, atol=0.2)
    assert np.allclose(fresh[1], value(*boxed("consistency"), beta=BETA), atol=0.03)


@pytest.mark.parametrize(
    ("topic", "instruments", "endogeneity"),
    [("asymptotic-normality", 3, 0), ("instrumental-variables", 3, 1), ("two-stage", 4, 1)],
)
def test_a_limit_law_has_the_variance_of_a_simulation(rng, topic, instruments, endogeneity):
    X, _, Z, errors = draw(rng, 200_000, instruments, endogeneity)
    pairs = {"Q_XX": (X, X), "Q_ZX": (Z, X), "Q_ZZ": (Z, Z), "Omega_X": (X * errors,) * 2, "Omega_Z": (Z * errors,) * 2}
    moments = {name: left.T @ right / len(X) for name, (left, right) in pairs.items()}
    (law,) = (end for end in reached(topic, "√n") if isinstance(end, Distribution))
    variance = value(law.parameters[1], ell=instruments, **moments)
    estimates = [in_two_stages(*draw(rng, 500, instruments, endogeneity)[:3]).ravel() for _ in range(3000)]
    simulated, fitted = 500 * np.cov(np.transpose(estimates)), Z @ least_squares(Z, X)
    classical = errors.var() * np.linalg.inv(fitted.T @ fitted / len(X))
    agrees = [np.allclose(np.diag(simulated), np.diag(one), rtol=0.08) for one in (variance, classical)]
    assert agrees == [True, False]


@pytest.mark.parametrize(("topic", "instruments"), [("instrumental-variables", 3), ("two-stage", 5)])
def test_an_estimator_with_instruments_is_two_regressions(rng, topic, instruments):
    X, y, Z, _ = draw(rng, N, instruments, 1)
    assert np.allclose(value(*boxed(topic), X=X, y=y, Z=Z, ell=instruments), in_two_stages(X, y, Z))


def test_a_noisy_predictor_has_the_attenuated_slope(rng):
    true, noise, error = rng.normal(size=(3, 200_000)) * [[2], [1], [1]]
    (limit,) = boxed("measurement-error")
    variances = {
        part: {"X_star": 4, "eta": 1}[part.arg.matrix.name]
        for part in subexpressions(limit)
        if isinstance(part, Variance)
    }
    m = bh.LinearModel(k=1)
    slope = np.polyfit(true + noise, 1 + 3 * true + error, 1)[0]
    assert Numeric(variances | {m.coefficient(1): 3})(limit) == pytest.approx(slope, abs=0.02)


@pytest.mark.parametrize("format", ["article", "slides"])
def test_they_compile_with_nothing_overfull(compile_tex, format):
    assert compile_tex(bh.render(bh.notes(TOPICS), format)).exists()
