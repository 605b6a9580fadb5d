import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.formula import options

import betahat as bh

rng = np.random.default_rng(1)
FRAME = pd.DataFrame({name: rng.uniform(1, 5, 24).round(2) for name in "xzwy"} | {"g": [*"abc"] * 8})
GAPPY = FRAME.assign(x=FRAME.x.mask(FRAME.index % 7 == 2))
X = sm.add_constant(FRAME[["x", "z"]])


@pytest.fixture(params=["patsy", "formulaic"])
def engine(request, monkeypatch):
    monkeypatch.setattr(options, "formula_engine", request.param)


def agrees(fit, result):
    ours = [*fit.coefficients, *fit.standard_errors, *fit.p_values, fit.r_squared, fit.f, fit.n]
    theirs = [*result.params, *result.bse, *result.pvalues, result.rsquared, result.fvalue, result.nobs]
    return np.allclose([*map(float, ours)], theirs)


@pytest.mark.parametrize(
    ("make", "has_meaning"),
    [
        (lambda: smf.ols("y ~ x + I(x**2)", FRAME), True),
        (lambda: smf.ols("np.log(y) ~ x*C(g) + np.log(z)", GAPPY), True),
        (lambda: smf.ols("y ~ x + C(g, Treatment('b'))", FRAME, subset=FRAME.z > 2), True),
        (lambda: smf.wls("y ~ x + g", GAPPY, weights=GAPPY.w), True),
        (lambda: smf.ols("y ~ x - 1", FRAME), True),
        (lambda: smf.ols("y ~ x + np.sin(x)", FRAME), False),
        (lambda: smf.ols("y ~ C(g, Sum)", FRAME), False),
    ],
)
def test_a_formula_is_kept_where_it_gives_the_same_columns(engine, make, has_meaning):
    result = make().fit()
    fit = bh.fit(result)
    assert agrees(fit, result)
    assert (fit.formula == result.model.formula) == has_meaning != any("by name" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("model", "terms"),
    [
        (sm.OLS(FRAME.y, X), ("Intercept", "x", "z")),
        (sm.OLS(FRAME.y.to_numpy(), X.to_numpy()), ("Intercept", "x1", "x2")),
        (sm.WLS(FRAME.y, X, weights=FRAME.w), ("Intercept", "x", "z")),
        (sm.OLS(FRAME.y, GAPPY[["x"]].rename(columns={"x": "a + b"}), missing="drop"), ("a + b",)),
    ],
)
def test_arrays(model, terms):
    fit = bh.fit(model.fit())
    assert fit.terms == terms and agrees(fit, model.fit())


@pytest.mark.parametrize(
    ("model", "note"),
    [
        (sm.OLS(FRAME.y, X[["x", "const"]]), "intercept comes first"),
        (smf.ols("y ~ 0 + g", FRAME), "differ from those of statsmodels"),
    ],
)
def test_a_difference_is_noted(model, note):
    assert any(note in line for line in bh.fit(model.fit()).notes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sm.OLS(FRAME.y, X), "not a result"),
        (lambda: sm.OLS(FRAME.y, X).fit(cov_type="HC1"), "covariance is HC1"),
        (lambda: sm.OLS(FRAME.y, X).fit().get_robustcov_results("HC3"), "covariance is HC3"),
        (lambda: sm.OLS(FRAME.y, X).fit(use_t=False), "tests are normal"),
        (lambda: sm.OLS(FRAME.y, X).fit_regularized(alpha=1), "only least squares"),
        (lambda: sm.OLS(FRAME.y, X).fit_regularized(alpha=1, refit=True), "degrees of freedom"),
        (lambda: sm.GLS(FRAME.y, X).fit(), "only least squares"),
        (lambda: sm.GLM(FRAME.y, X).fit(), "only least squares"),
        (lambda: sm.QuantReg(FRAME.y, X).fit(), "only least squares"),
        (lambda: sm.WLS(FRAME.y, X, weights=FRAME.index).fit(), "weight zero"),
        (lambda: sm.OLS(FRAME.y, X.assign(twice=2 * X.x)).fit(), "linearly dependent"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_we_would_misreport_is_refused(make, message):
    with pytest.raises(bh.BetahatError, match=message):
        bh.fit(make())
