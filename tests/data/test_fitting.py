import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import sympy as sp
from flint import fmpq

import betahat as bh
from betahat.data import DependentColumns
from betahat.data.tables.table import BLOCK
from betahat.proof import Grid, evaluate

DEMAND = {"price": [120, 125, 130, 135, 140], "demand": [110, 100, 90, 45, 20]}


def random_frame(n, seed=1):
    draw = random.Random(seed)
    columns = {name: [round(draw.uniform(1, 9), 2) for _ in range(n)] for name in ("y", "a", "b", "w")}
    return pd.DataFrame({**columns, "g": ["pqr"[i % 3] for i in range(n)], "h": ["uv"[i // 3 % 2] for i in range(n)]})


def close(ours, theirs):
    return np.allclose(np.array(ours, dtype=float), np.asarray(theirs), rtol=1e-7, atol=1e-11)


def test_the_textbook_lines():
    assert bh.fit(DEMAND, "demand ~ price").coefficients == (684, F(-47, 10))
    heart = {"height": [160, 169, 174, 180], "beat": [55, 50, 70, 80]}
    assert bh.fit(heart, "beat ~ height").coefficients == (F(-142455, 859), F(1155, 859))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "formula", ["y ~ a", "y ~ 0 + a + b", "y ~ g + a + a:b", "np.log(y) ~ np.sqrt(a) + I(b**2) + np.exp(a/9)"]
)
def test_against_statsmodels(formula, weights):
    frame, new = random_frame(25), random_frame(7, seed=2)
    ours = bh.fit(frame, formula, weights)
    theirs = smf.wls(formula, frame, weights=frame[weights] if weights else 1.0).fit()
    X, w = theirs.model.exog, np.diag(theirs.model.weights)
    hat = X @ np.linalg.inv(X.T @ w @ X) @ X.T @ w
    pairs = [
        (ours.X, X),
        (ours.xtx, X.T @ w @ X),
        (ours.xty, X.T @ w @ theirs.model.endog),
        (ours.xtx_inverse, theirs.normalized_cov_params),
        (ours.coefficients, theirs.params),
        (ours.standard_errors, theirs.bse),
        (ours.t_values, theirs.tvalues),
        (ours.p_values, theirs.pvalues),
        (ours.confidence_intervals(0.9), theirs.conf_int(0.1)),
        (ours.fitted, theirs.fittedvalues),
        (ours.residuals, theirs.resid),
        (ours.leverages, np.diag(hat)),
        (ours.hat_matrix, hat),
        ([ours.r_squared, ours.adjusted_r_squared], [theirs.rsquared, theirs.rsquared_adj]),
        ([ours.f, ours.f_p_value, ours.s_squared], [theirs.fvalue, theirs.f_pvalue, theirs.mse_resid]),
        ([ours.ss_regression, ours.ss_residual], [theirs.ess, theirs.ssr]),
    ]
    for place, pair in enumerate(pairs):
        assert close(*pair), place
    expected = theirs.get_prediction(new, weights=new["w"] if weights else None).summary_frame()
    assert close([(p.value, p.standard_error, *p.confidence, *p.prediction) for p in ours.predict(new)], expected)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ 0 + a + b", "y ~ a * g"])
def test_the_numbers_are_the_models_definitions(formula, weights):
    fit = bh.fit(random_frame(8), formula, weights)
    m = fit.model

    def grid(rows):
        return Grid([[fmpq(*value.as_integer_ratio()) for value in row] for row in rows])

    known = {
        m.X: grid(fit.X),
        m.y: grid(zip(fit.y)),
        m.weights: grid([row.weight] for row in fit.observations(range(8))),
    }
    left = m.X.T * m.W if weights else m.X.T
    columns = {m.beta_hat: fit.coefficients, m.fitted: fit.fitted, m.residuals: fit.residuals, left * m.y: fit.xty}
    scalars = [
        "ss_total",
        "ss_regression",
        "ss_residual",
        "ms_regression",
        "s_squared",
        "r_squared",
        "adjusted_r_squared",
    ]
    expected = {m.hat_matrix: fit.hat_matrix, (left * m.X).inv(): fit.xtx_inverse, m.f_statistic: [[fit.f]]}
    expected |= {name: zip(values) for name, values in columns.items()}
    expected |= {getattr(m, name): [[getattr(fit, name)]] for name in scalars}
    for quantity, rows in expected.items():
        assert evaluate(quantity, known) == grid(rows), quantity


def test_a_weighted_model_has_the_weighted_estimator():
    fit = bh.fit({**DEMAND, "w": [2, 1, 3, 1, 1]}, "demand ~ price", weights="w")
    m = fit.model
    found = bh.substitute(m.beta_hat, m, DEMAND["price"], DEMAND["demand"], {m.weights: [2, 1, 3, 1, 1]})
    assert tuple(found) == fit.coefficients
    assert bh.prove(bh.Var(m.beta_hat), m.sigma**2 * (m.X.T * m.W * m.X).inv(), m)
    assert bh.prove(m.X.T * m.W * m.residuals, 0, m)
    assert bh.prove(m.X.T * m.residuals, 0, m).status == "wrong"
    with pytest.raises(bh.BetahatError, match="without weights"):
        m.closed_form()


def test_irrational_results_have_forty_right_digits():
    x, y = [1000 + i for i in range(7)], [3, 1, 4, 1, 5, 9, 2]  # X'X has a condition number near 10³⁰.
    fit = bh.fit({"x": x, "y": y}, "sqrt(y) ~ log(x) + x + I(x^2)")
    with mpmath.workdps(150):
        X, target = mpmath.matrix([[1, mpmath.log(v), v, v * v] for v in x]), mpmath.matrix(y).apply(mpmath.sqrt)
        inverse = (X.T * X) ** -1
        beta = inverse * X.T * target
        error = mpmath.sqrt(mpmath.norm(target - X * beta) ** 2 / 3 * inverse[1, 1])

        def tail(t):
            return mpmath.betainc(1.5, 0.5, 0, 3 / (3 + t**2), regularized=True)

        critical = mpmath.findroot(lambda t: tail(t) - mpmath.mpf(1) / 20, 3)
        ours = [*fit.coefficients, fit.standard_errors[1], fit.p_values[1], fit.t_critical()]
        for found, true in zip(ours, [*beta, error, tail(beta[1] / error), critical], strict=True):
            assert abs(mpmath.mpf(str(found)) / true - 1) < 1e-39


@pytest.mark.parametrize("level", [0.001, 0.5, 0.999999])
def test_the_quantile_with_one_degree_of_freedom_is_a_tangent(level):
    found = bh.fit({"x": [1, 2, 3], "y": [1, 3, 2]}, "y ~ x").t_critical(level)
    assert abs(sp.Rational(str(found)) / sp.tan(sp.pi * sp.Rational(str(level)) / 2).n(60) - 1) < 1e-38


def test_what_is_rational_stays_so():
    fit = bh.fit({"x": [0.01, 0.04, 0.09, 0.25], "y": [1, 2, 2, 7]}, "y ~ sqrt(x) + I(1/x)", weights="1/y")
    assert all(type(value) is F for value in (*fit.coefficients, *fit.leverages, fit.r_squared))
    logged = bh.fit(DEMAND, "log(demand) ~ price")
    assert isinstance(logged.coefficients[0], Decimal)
    assert logged.xtx_inverse == bh.fit(DEMAND, "demand ~ price").xtx_inverse


def test_rows_in_many_blocks_give_what_their_sums_give():
    n = 2 * BLOCK + 17
    x, y = [F(i % 101, 10 ** (i // BLOCK)) for i in range(n)], [i * i % 37 for i in range(n)]
    fit = bh.fit({"x": [None, *map(float, x)], "y": [1, *y]}, "y ~ x")
    slope = (n * sum(a * b for a, b in zip(x, y, strict=True)) - sum(x) * sum(y)) / (
        n * sum(a * a for a in x) - sum(x) ** 2
    )
    assert (fit.n, fit.coefficients[1], sum(fit.residuals), sum(fit.leverages)) == (n, slope, 0, 2)
    assert [(row.row, row.y) for row in fit.observations([0, n - 1])] == [(2, y[0]), (n + 1, y[-1])]
    with pytest.raises(bh.BetahatError, match="its diagonal is"):
        _ = fit.hat_matrix


def test_unrelated_denominators_give_way_to_balls():
    frame = pd.DataFrame(np.random.default_rng(1).uniform(1, 2, (3000, 2)), columns=["x", "y"])
    fit = bh.fit(frame, "y ~ x", weights="1/x")
    assert isinstance(fit.coefficients[0], Decimal)
    assert close(fit.coefficients, smf.wls("y ~ x", frame, weights=1 / frame.x).fit().params)


def test_many_columns():
    frame = pd.DataFrame(np.random.default_rng(1).integers(0, 99, (60, 41))).add_prefix("x")
    fit, theirs = bh.fit(frame, "x0 ~ ."), smf.ols("x0 ~ " + "+".join(frame.columns[1:]), frame).fit()
    assert type(fit.coefficients[3]) is F
    assert close(fit.standard_errors, theirs.bse)


def test_a_whole_weight_repeats_its_row_and_zero_leaves_it_out():
    weighted = bh.fit({**DEMAND, "w": [2, 1, 0, 1, 1]}, "demand ~ .", weights="w")
    repeated = bh.fit({key: [v[0], v[0], v[1], v[3], v[4]] for key, v in DEMAND.items()}, "demand ~ price")
    assert (weighted.coefficients, weighted.n) == (repeated.coefficients, 4)
    assert "1 row left out for a weight of zero." in weighted.notes
    assert weighted.predict({"price": 128})[0].prediction is None


def test_a_fit_survives_pickling():
    fit = bh.fit(DEMAND, "log(demand) ~ price")
    assert pickle.loads(pickle.dumps(fit)).residuals == fit.residuals


def test_threads_agree():
    frames = [random_frame(20, seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda frame: bh.fit(frame, "log(y) ~ a").summary(30), frames))
    assert together == [bh.fit(frame, "log(y) ~ a").summary(30) for frame in frames]


A, B, Y = [1, 2, 4, 7, 8], [3, 1, 4, 1, 5], [2, 7, 1, 8, 2]


@pytest.mark.parametrize(
    "extra, formula, relations",
    [
        ({"total": [4, 3, 8, 8, 13]}, "y ~ a + b + total", ["total = a + b"]),
        ({"f": [33.8, 35.6, 39.2, 44.6, 46.4]}, "y ~ a + f", ["f = 32 + 1.8·a"]),
        ({"c": [5] * 5}, "y ~ a + c", ["c = 5"]),
        ({"c": [0] * 5}, "y ~ 0 + c", ["c = 0"]),
        ({}, "y ~ a + I(-a/3) + I(2*a)", ["I(-a/3) = -1/3·a", "I(2*a) = 2·a"]),
        ({}, "y ~ log(a) + log(b) + log(a*b)", ["log(a*b) = log(a) + log(b)"]),
        ({}, "y ~ log(b) + a + I(a + 1)", ["I(a + 1) = 1 + a"]),
        ({"g": list("ppqqq"), "d": [1, 1, 0, 0, 0]}, "y ~ g + d", ["d = 1 - g[q]"]),
    ],
)
def test_dependent_columns_are_stated(extra, formula, relations):
    with pytest.raises(DependentColumns) as caught:
        bh.fit({"a": A, "b": B, "y": Y, **extra}, formula)
    assert caught.value.relations == relations
    assert relations[0] in str(caught.value)


@pytest.mark.parametrize("formula", ["y ~ a + b + total", "y ~ log(a + b) + log(total)"])
def test_nearly_dependent_columns_are_fitted(formula):
    total = [4, 3, 8, 8, "13." + "0" * 60 + "1"]
    assert abs(bh.fit({"a": A, "b": B, "y": Y, "total": total}, formula).coefficients[-1]) > 1e55


def test_as_many_rows_as_coefficients():
    fit = bh.fit({"x": [1, 2], "y": [3, 7]}, "y ~ x")
    assert (fit.coefficients, fit.r_squared, fit.leverages) == ((-1, 4), 1, (1, 1))
    assert {*fit.standard_errors, *fit.p_values, *fit.confidence_intervals(), fit.f, fit.residual_sd} == {None}
    assert fit.predict({"x": [3]})[0].value == 11
    assert "passes through every point" in str(fit)


@pytest.mark.parametrize("formula", ["y ~ x + I(x^2)", "log(y) ~ log(x) + x"])
def test_a_perfect_fit(formula):
    fit = bh.fit({"x": [1, 2, 3, 5], "y": [3, 12, 27, 75]}, formula)
    assert (fit.r_squared, fit.f, fit.f_p_value, *fit.standard_errors) == (1, Decimal("inf"), 0, 0, 0, 0)
    assert {None, Decimal("inf")} == set(fit.t_values)
    assert "perfect" in str(fit)


def test_a_nearly_perfect_fit_does_not_look_perfect():
    assert "R² 0.999999999" in str(bh.fit({"x": [1, 2, 3], "y": [1, 2, 3.00001]}, "y ~ x"))


def test_a_constant_response_and_a_bare_intercept():
    flat = bh.fit({"x": A, "y": [2] * 5}, "y ~ x")
    assert (flat.coefficients, flat.r_squared, flat.f) == ((2, 0), None, None)
    mean = bh.fit({"y": Y}, "y ~ 1")
    assert (mean.coefficients, mean.r_squared, mean.f) == ((4,), 0, None)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: bh.fit({"x": [1, 2], "y": [1, None]}, "y ~ x"), r"need at least 2 rows, but the fit has 1 \(1 more"),
        (lambda: bh.fit({"x": [None, 2], "y": [1, None]}, "y ~ x"), "every row"),
        (lambda: bh.fit({"g": ["a", "a"], "y": [1, 2]}, "y ~ g"), "g is 'a' in every row"),
        (lambda: bh.fit(DEMAND, "demand ~ price", "price - 130"), "row 1 .* is negative"),
        (lambda: bh.fit(DEMAND, "demand ~ log(price - 120)"), r"row 1 .* log\(price - 120\) takes the logarithm"),
        (lambda: bh.fit(DEMAND, "demand ~ I(1/(price - 125))"), "row 2 .* divides by zero"),
        (lambda: bh.fit(DEMAND, "demand ~ sqrt(130 - price)"), "row 4 .* root of a negative"),
        (lambda: bh.fit(DEMAND, "demand ~ exp(exp(price))"), "past the limit"),
        (lambda: bh.fit(DEMAND, "demand ~ I(price^999999999)"), "past the limit"),
        (lambda: bh.fit(DEMAND, "demand ~ price").confidence_intervals(95), "between 0 and 1"),
        (lambda: bh.fit(DEMAND, "demand ~ price").predict({"price": [1, None]}), "row 2 .* lacks a value"),
        (lambda: bh.fit(random_frame(9), "y ~ g").predict({"g": ["z"]}), "unknown level of g 'z'"),
        (lambda: bh.fit({"y": range(400), "g": range(400)}, "y ~ C(g)"), "limit of 300 coefficients"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(bh.BetahatError, match=message):
        call()
