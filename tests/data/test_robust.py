from fractions import Fraction

import numpy as np
import pandas
import pytest
import statsmodels.api as sm

import betahat as bh
from betahat.data import robust
from betahat.data.summary import as_json

TABLE = {
    "y": [3.5, 1, 4, 1.5, 5, 9, 2, 6, 5.25, 3],
    "x": [2, 7, 1, 8, 2, 3, 6, 4, 5.5, 9],
    "z": [1, 5, 2, 9, 1, 4, 4, 3, 5, 7],
    "g": list("pqpqpqqppq"),
    "w": [1, 2, 1, 3, 0, 2, 4, 1, 0.5, 2],
}


def floats(values):
    return np.array(values, float)


@pytest.mark.parametrize("kind", robust.POWERS)
@pytest.mark.parametrize("weights", [None, "w", "1/x"])
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 1", "y ~ 0 + x", "log(y) ~ log(x) + g", "y ~ x * g + z"])
def test_against_statsmodels(formula, weights, kind):
    plain = bh.fit(TABLE, formula, weights)
    w = floats([row.weight for row in plain.observations(range(plain.n))])
    theirs = sm.WLS(floats(plain.y), floats(plain.X), w).fit(cov_type=kind, use_t=True)
    ours = plain.robust(kind)
    assert ours.coefficients == plain.coefficients
    assert floats(ours.covariance) == pytest.approx(theirs.cov_params())
    assert floats([ours.standard_errors, ours.t_values, ours.p_values]) == pytest.approx(
        floats([theirs.bse, theirs.tvalues, theirs.pvalues])
    )
    assert floats(ours.confidence_intervals(0.9)) == pytest.approx(theirs.conf_int(0.1))
    if formula != "y ~ 1":
        assert floats([ours.test.f, ours.test.p_value]) == pytest.approx([theirs.fvalue, theirs.f_pvalue])


@pytest.mark.parametrize("kind, ninths", [("HC0", 14), ("hc1", 21), ("HC2", 21), ("HC3", Fraction(63, 2))])
def test_rational_data_give_exact_variances(kind, ninths):
    assert bh.fit({"y": [1, 2, 6]}, "y ~ 1").robust(kind).covariance == ((Fraction(ninths, 9),),)


@pytest.mark.parametrize("formula", ["y ~ x + I(x == 8)", "y ~ log(x) + I(x == 8)"])
def test_a_leverage_of_one(formula):
    fit = bh.fit(TABLE, formula)
    assert all(fit.robust("HC1").standard_errors)
    with pytest.raises(bh.BetahatError, match="row 4 of the table has leverage 1"):
        fit.robust("HC2")


def test_what_does_not_exist():
    assert bh.fit({"y": [1, 3], "x": [0, 1]}, "y ~ x").robust().standard_errors == (None, None)
    assert bh.fit({"y": [1, 3, 5], "x": [0, 1, 2]}, "y ~ x").robust().standard_errors == (0, 0)
    singles = bh.fit({"y": [1, 3, 5, 9], "g": list("aabc")}, "y ~ g").robust()
    assert singles.test is None and "singular" in singles.notes[-1]
    with pytest.raises(bh.BetahatError, match="HC3"):
        bh.fit(TABLE, "y ~ x").robust("HC4")


def test_no_classical_number_is_shown():
    plain = bh.fit(TABLE, "y ~ x + z")
    ours = plain.robust()
    shown = ours.summary() + as_json(ours) + bh.latex(ours) + bh.render(ours.worked_example(), "markdown")
    for value in (*plain.standard_errors, plain.f):
        assert f"{float(value):.6f}"[:5] not in shown
    assert f"{float(ours.standard_errors[1]):.6f}"[:5] in shown


def outcome(table, formula, weights, kind, instruments=None):
    try:
        fit = bh.fit(table, formula, weights, instruments=instruments).robust(kind)
    except bh.BetahatError as error:
        return str(error)
    return fit.summary(30)


@pytest.mark.parametrize("kind", ["HC1", "HC2", "HC3"])
@pytest.mark.parametrize("weights", [None, "w", "sqrt(x)"])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x + g",
        "log(y) ~ log(x) + I(z/7)",
        "I(1e30*y) ~ I(x/1e20) + I(1e9*z)",
        "y ~ I(x + 1e6) + I((x + 1e6)^2)",
        "I(x + y/1e25) ~ x",
        "I(2*x) ~ x + z",
        "y ~ x + I(x == 8)",
        "y ~ z + I((x == 8) + x/1e7)",
    ],
)
def test_a_large_table_gets_the_digits_and_errors_of_a_small_one(formula, weights, kind, monkeypatch):
    expected = outcome(TABLE, formula, weights, kind)
    monkeypatch.setattr(robust, "_MOST_EXACT_CELLS", 0)
    assert outcome(TABLE, formula, weights, kind) == expected


@pytest.mark.parametrize("kind, instruments", [("HC3", None), ("HC0", "c + b + I(c^2)")])
def test_several_blocks_of_long_numbers(kind, instruments, monkeypatch):
    table = pandas.DataFrame(np.random.default_rng(1).standard_t(3, (4200, 4)), columns=list("yabc"))
    found = outcome(table, "y ~ a + b", None, kind, instruments)
    monkeypatch.setattr(robust, "_MOST_EXACT_CELLS", 10**9)
    assert found == outcome(table, "y ~ a + b", None, kind, instruments) and "n = 4,200" in found


@pytest.mark.parametrize("kind", ["HC1", "HC3"])
def test_logarithms_and_quotients_in_a_large_table(kind, monkeypatch):
    table = pandas.DataFrame(np.random.default_rng(2).lognormal(0, 1, (4200, 3)), columns=list("yab"))
    found = outcome(table, "log(y) ~ log(a) + I(a/b)", "1/b", kind)
    monkeypatch.setattr(robust, "_MOST_EXACT_CELLS", 10**9)
    monkeypatch.setattr("betahat.data.packed._WORTH_NUMPY", 10**9)
    assert found == outcome(table, "log(y) ~ log(a) + I(a/b)", "1/b", kind) and "n = 4,200" in found
