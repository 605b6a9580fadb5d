"""Restrictions, nested models and two stages, against statsmodels."""

import pickle
from fractions import Fraction

import numpy as np
import pandas
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.sandbox.regression.gmm import IV2SLS

import betahat as bh
from betahat.data.summary import as_json

random = np.random.default_rng(3)
TABLE = pandas.DataFrame(random.uniform(1, 9, (24, 6)).round(1), columns=["y", "a", "b", "z", "u", "w"])
TABLE = TABLE.assign(g=list("pqr") * 8, dose=[1, 2, 4, 8] * 6, total=(TABLE.a + TABLE.b).round(1), c=2)
TABLE["gappy"] = TABLE.z.mask(TABLE.index < 2)


def close(ours, theirs):
    return np.array(ours, float) == pytest.approx(np.array(theirs, float), rel=1e-7, abs=1e-12)


def theirs(formula, weights=None, **options):
    return smf.wls(formula, TABLE, weights=TABLE[weights] if weights else 1).fit(**options)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("text", ["a = b", "a = b, z = 0", "a + 2*b - z = 1.5", "Intercept = 1, a = 0.25"])
@pytest.mark.parametrize("response", ["y", "np.log(y)"])
def test_restrictions(response, text, weights):
    formula = f"{response} ~ a + b + z"
    ours, test = bh.fit(TABLE, formula, weights).restricted(text), theirs(formula, weights).f_test(text)
    fitted = smf.glm(formula, TABLE, var_weights=TABLE[weights] if weights else None).fit_constrained(text)
    assert close([ours.coefficients, ours.standard_errors], [fitted.params, fitted.bse])
    assert close([ours.test.f, ours.test.p_value, ours.test.q], [test.fvalue, test.pvalue, test.df_num])
    assert (ours.df_residual, ours.test.df_residual) == (fitted.df_resid, test.df_denom)
    assert close(ours.test.ss_restricted, ours.ss_residual)
    wald = theirs(formula, weights, cov_type="HC3").f_test(text)
    assert close(ours.robust("HC3").test.f, wald.fvalue) and ours.robust().test.ss_restricted is None


def test_a_restricted_fit_is_the_fit_of_the_model_with_the_restrictions_put_in():
    ours, same = bh.fit(TABLE, "y ~ a + b + z").restricted("a = b, z = 2"), bh.fit(TABLE, "y ~ total + offset(2*z)")
    assert ours.coefficients == (*same.coefficients, same.coefficients[1], 2) and ours.residuals == same.residuals
    assert ours.robust("HC3").covariance[1][1] == same.robust("HC3").covariance[1][1]
    assert (ours.standard_errors[3], ours.t_values[3], ours.p_values[3]) == (0, None, None)
    everything = bh.fit(TABLE, "y ~ a").restricted("Intercept = 1, a = 1")
    assert everything.coefficients == (1, 1) and everything.df_residual == 24


@pytest.mark.parametrize(
    "given",
    [
        ([[0, 1, -1], [0, 0, 2]], [0, 1]),
        (np.array([[0, 1, -1], [0, 0, 1.0]]), np.array([[0], [0.5]])),
        ("R = [0 1 -1; 0 0 1], r = [0; 1/2]",),
        ("[[0, 1, -1], [0, 0, 1]] = [0, 0.5]",),
        (["a = b", "b = 1/2"],),
    ],
)
def test_R_and_r(given):
    assert bh.fit(TABLE, "y ~ a + b").restricted(*given).coefficients[1:] == (Fraction(1, 2),) * 2


@pytest.mark.parametrize(
    "given, cause",
    [
        (("a = 1, b = 1, a = 2*b",), "inconsistent: a - 2\\*b = 0 contradicts a = 1, b = 1"),
        (("a = 1, b = 1, a = b",), "a - b = 0 is redundant"),
        (([1, -1],), "has 2 entries, but needs one for each of Intercept, a, b"),
        (([0, 1, -1], [1, 2]), "an entry for each row"),
        (([0, 0, 0],), "all zeros"),
        (([0, 1, "x"],), "not a finite number"),
        (("a = b", [1]), "leave out r"),
        (("",), "no restriction"),
        ((None,), "entries"),
    ],
)
def test_bad_restrictions(given, cause):
    with pytest.raises(bh.BetahatError, match=cause):
        bh.fit(TABLE, "y ~ a + b").restricted(*given)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "larger, smaller",
    [
        ("y ~ a + b + g", "y ~ a"),
        ("y ~ a * g", "y ~ a + g"),
        ("y ~ a + b", "y ~ I(a + b)"),
        ("y ~ a + b", "y ~ 0 + b"),
        ("y ~ C(dose)", "y ~ dose"),
        ("np.log(y) ~ np.log(a) + np.log(b)", "np.log(y) ~ np.log(a * b)"),
    ],
)
def test_nested_models(larger, smaller, weights):
    expected = theirs(larger, weights).compare_f_test(theirs(smaller, weights))
    for given in (smaller, bh.fit(TABLE, smaller, weights)):
        test = bh.fit(TABLE, larger, weights).compare(given)
        assert close([test.f, test.p_value, test.q], expected)


@pytest.mark.parametrize("kind", [None, "HC2"])
@pytest.mark.parametrize(
    "smaller, text",
    [("y ~ poly(a, 2)", "b = 0"), ("y ~ a + offset(b)", "b = 1, I(a^2) = 0"), ("y ~ scale(b)", "a = I(a^2) = 0")],
)
def test_a_smaller_model_is_a_set_of_restrictions(smaller, text, kind):
    fit = bh.fit(TABLE, "y ~ a + b + I(a^2)")
    fit = fit.robust(kind) if kind else fit
    assert close(fit.compare(smaller).f, fit.restricted(text).test.f)


def test_a_formula_is_fitted_to_the_same_rows_and_a_fit_may_have_other_columns():
    fit = bh.fit(TABLE, "y ~ a + gappy")
    assert fit.compare("y ~ a").ss_restricted == bh.fit(TABLE[2:], "y ~ a").ss_residual
    both = bh.fit(TABLE, "y ~ a + b")
    assert both.compare(bh.fit(TABLE, "y ~ total")).f == both.restricted("a = b").test.f


@pytest.mark.parametrize(
    "smaller, cause",
    [
        ("y ~ log(a)", "not nested: log\\(a\\) is no linear combination"),
        (bh.fit(TABLE, "y ~ z"), "not nested: z"),
        ("y ~ z", "can use the larger one's columns: unknown column 'z'"),
        ("b ~ a", "different responses"),
        ("y ~ a + offset(log(b))", "the offset"),
        ("y ~ I(a + b) + I(a - b)", "nothing to test"),
        ("y ~ a + I(2*a)", "linearly dependent"),
        ("y ~ a * b", "the larger model comes first"),
        (bh.fit(TABLE, "y ~ a", "w"), "different weights"),
        (bh.fit(TABLE, "y ~ gappy"), "different rows, 24 and 22"),
        (bh.fit(TABLE.assign(y=TABLE.z), "y ~ a"), "different rows: the values of y"),
        (3, "a formula"),
    ],
)
def test_models_that_cannot_be_compared(smaller, cause):
    with pytest.raises(bh.BetahatError, match=cause):
        bh.fit(TABLE, "y ~ a + b").compare(smaller)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "formula, instruments",
    [("y ~ a", "z"), ("y ~ a + b", "z + u + b"), ("np.log(y) ~ a + np.log(b)", "z + g"), ("y ~ 0 + a", "0 + z + u")],
)
def test_two_stages(formula, instruments, weights):
    ours = bh.fit(TABLE, formula, weights, instruments=instruments)
    model, roots = smf.ols(formula, TABLE), np.sqrt(TABLE[[weights]].to_numpy()) if weights else np.ones((24, 1))
    y, X, Z = model.endog * roots[:, 0], model.exog * roots, smf.ols(f"y ~ {instruments}", TABLE).exog * roots
    expected = IV2SLS(y, X, Z).fit()
    assert close([ours.coefficients, ours.standard_errors], [expected.params, expected.bse])
    assert close(ours.p_values, expected.pvalues) and close(ours.confidence_intervals(), expected.conf_int())
    assert close(ours.test.f, expected.f_test(np.eye(ours.p)[ours.intercept :]).fvalue)
    side = np.linalg.pinv(Z @ np.linalg.lstsq(Z, X)[0]) * expected.resid
    assert close(ours.robust("HC1").covariance, side @ side.T * 24 / ours.df_residual)
    stage, first = ours.first_stages["a"], sm.OLS(X[:, ours.terms.index("a")], Z).fit()
    assert close(sorted(stage.fit.coefficients), sorted(first.params))
    exogenous = [place for place, term in enumerate(ours.terms) if term not in ours.endogenous]
    without = sm.OLS(first.model.endog, X[:, exogenous]).fit() if exogenous else None
    assert close(stage.test.f, first.compare_f_test(without)[0] if without else first.fvalue)


def test_two_stages_are_exact_and_keep_the_rows_of_the_instruments():
    fit = bh.fit({"y": [1, 3, 2, 6, 9], "x": [0, 1, 1, 3, 4], "z": [0, 0, 1, 1, None]}, "y ~ x", instruments="z")
    assert fit.coefficients == (Fraction(4, 3), Fraction(4, 3)) and list(fit.left_out) == [5]
    assert fit.ss_residual == sum(e * e for e in fit.residuals) and fit.least_squares.n == 4
    assert pickle.loads(pickle.dumps(fit.robust())).standard_errors == fit.robust().standard_errors


def test_no_least_squares_number_is_shown_for_two_stages():
    fit = bh.fit(TABLE, "y ~ a + b", instruments="z, u, b")
    shown, plain = fit.summary() + as_json(fit) + bh.latex(fit), fit.least_squares
    worked = bh.render(fit.worked_example(), "markdown")  # It ends by comparing the estimates, under their own names.
    for text, values in ((shown, plain.coefficients), (shown + worked, plain.standard_errors)):
        assert not any(f"{abs(float(value)):.8f}"[:6] in text for value in values)


@pytest.mark.parametrize(
    "formula, instruments, cause",
    [
        ("y ~ a + b", "z", "too few instruments: 3 coefficients need at least 3, but there are 2"),
        ("y ~ a + b", "total + a + z", "ordinary least squares"),
        ("y ~ a", "z + c", "instruments are linearly dependent: c = 2"),
        ("y ~ a", "log(z) + log(2*z)", "instruments are linearly dependent"),
        ("y ~ dose", "g", "do not identify"),
        ("y ~ a + b + total", "z + u + w", "total = a \\+ b"),
        ("y ~ a", "z + y", "the response"),
        ("y ~ a", "zz", "in the instruments: unknown column 'zz'"),
        ("y ~ a", "", "list them"),
        ("y ~ a", ". - a", "list them"),
        ("y ~ a", "a ~ z", "list them"),
        ("y ~ a", ["z"], "name their columns"),
    ],
)
def test_bad_instruments(formula, instruments, cause):
    with pytest.raises(bh.BetahatError, match=cause):
        bh.fit(TABLE, formula, instruments=instruments)
