import pickle
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import betahat as bh
from betahat.typeset import render

NAMES = [
    "y",
    "x",
    "z",
    "exper",
    "logistics",
    "ca",
    "gender_cat",
    "Sepal.Length",
    "class",
    "heart beat",
    "50% & up",
    "1",
]
FRAME = pd.DataFrame(np.random.default_rng(0).integers(1, 50, (36, len(NAMES))), columns=NAMES).assign(
    species=["virginica", "setosa", "Versicolor"] * 12, sex=list("fffmmm") * 6, dose=[10, 10, 2, 2] * 9
)


@pytest.mark.parametrize(
    "right, terms",
    [
        ("x + z", "Intercept, x, z"),
        ("1 + x + z + x", "Intercept, x, z"),
        ("0 + x", "x"),
        ("x - 1", "x"),
        ("-1 + x", "x"),
        ("x − 1", "x"),
        ("x:z + x", "Intercept, x, x:z"),
        ("x * z", "Intercept, x, z, x:z"),
        ("x * z - z", "Intercept, x, x:z"),
        ("(x + z + ca)^2", "Intercept, x, z, ca, x:z, x:ca, z:ca"),
        ("x + I(x^2) + I( x ** 2 )", "Intercept, x, I(x**2)"),
        ("log(x) + np.log(x) + sqrt(z) + exp(x/50)", "Intercept, log(x), sqrt(z), exp(x/50)"),
        ("exper + logistics", "Intercept, exper, logistics"),
        ("ca + gender_cat", "Intercept, ca, gender_cat"),
        ("log(Sepal.Length) + log(class)", "Intercept, log(Sepal.Length), log(class)"),
        ("`heart beat` + log(`50% & up`) + `1`", "Intercept, heart beat, log(50% & up), 1"),
        ("heart beat + Q('50% & up')", "Intercept, heart beat, 50% & up"),
        ("X + x", "Intercept, X"),
        ("species", "Intercept, species[Versicolor], species[virginica]"),
        ("0 + species", "species[setosa], species[Versicolor], species[virginica]"),
        ("dose", "Intercept, dose"),
        ("C(dose)", "Intercept, dose[10]"),
        ("as.factor(dose)", "Intercept, dose[10]"),
        ("C(dose, Treatment(10))", "Intercept, dose[2]"),
        ("C(sex, Treatment(reference='m'))", "Intercept, sex[f]"),
        ('relevel(factor(sex), ref = "m")', "Intercept, sex[f]"),
        ("C(species, Treatment(2))", "Intercept, species[setosa], species[virginica]"),
        ("C(dose, Treatment(2))", "Intercept, dose[2]"),
        ("C(dose, Treatment('2'))", "Intercept, dose[10]"),
        ("C(dose, ref=2)", "Intercept, dose[10]"),
        ("x + z:x", "Intercept, x, x:z"),
        ("0 + I(x > 20)", "I(x > 20)[FALSE], I(x > 20)[TRUE]"),
        ("poly(x, 2)", "Intercept, poly(x, 2)[1], poly(x, 2)[2]"),
        ("sex/x", "Intercept, sex[m], sex[f]:x, sex[m]:x"),
        ("I(sex == 'f') + I(x > 20)", "Intercept, I(sex == 'f'), I(x > 20)"),
    ],
)
def test_terms(right, terms):
    assert ", ".join(bh.fit(FRAME, f"y ~ {right}").terms) == terms


@pytest.mark.parametrize(
    "formula, terms",
    [
        ("y ~ .", "x z"),
        ("log(y) ~ . - z", "x"),
        ("y ~ .^2", "x z x:z"),
        ("I(y/z) ~ .", "x"),
        ("y ~ . + I(x^.5)", "x z I(x**.5)"),
    ],
)
def test_the_dot_is_every_other_column(formula, terms):
    assert bh.fit(FRAME[["x", "y", "z"]], formula).terms == ("Intercept", *terms.split())


def test_an_interaction_with_a_factor_has_six_coefficients_and_names_its_base():
    fit = bh.fit(FRAME, "y ~ x * species")
    assert fit.terms[2:] == (
        "species[Versicolor]",
        "species[virginica]",
        "x:species[Versicolor]",
        "x:species[virginica]",
    )
    assert (fit.p, fit.notes) == (6, ("The base level of species is setosa.",))


@pytest.mark.parametrize(
    "right",
    [
        "species:sex",
        "0 + species:sex",
        "species*sex*x",
        "0 + species + sex",
        "x:species",
        "species + species:sex",
        "sex:species:C(dose)",
    ],
)
def test_factors_span_what_statsmodels_spans(right):
    ours, theirs = bh.fit(FRAME, f"y ~ {right}"), smf.ols(f"y ~ {right}", FRAME).fit()
    assert ours.p == len(theirs.params)
    assert np.allclose(np.array(ours.fitted, dtype=float), theirs.fittedvalues)


@pytest.mark.parametrize(
    "term, value",
    [
        ("I(x^2 + 1)", 10),
        ("I(-x^2)", -9),
        ("I(2^x)", 8),
        ("I(x^-1)", Fraction(1, 3)),
        ("I(0.10000000000000000001 * x)", Fraction("0.30000000000000000003")),
        ("abs(1 - x)", 2),
        ("log(x * 27, 3)", 4),
        ("log2(x + 1)", 2),
        ("log1p(x - 3)", 0),
        ("{x / 4}", Fraction(3, 4)),
    ],
)
def test_arithmetic(term, value):
    assert bh.fit({"x": [3, 4], "y": [1, 2]}, f"y ~ 0 + {term}").X[0] == (value,)


def test_the_response_is_arithmetic_as_in_r():
    assert bh.fit(FRAME, "y - z ~ x").y == tuple(FRAME.y - FRAME.z)


@pytest.mark.parametrize(
    "formula, message",
    [
        ("y = x", "a tilde"),
        ("y ~", "something on each side"),
        ("y ~ x ~ z", "one tilde"),
        ("y ~ 0", "nothing to fit"),
        ("y ~ expr", "unknown column 'expr'; did you mean 'exper'"),
        ("y ~ lgo(x)", "unknown function 'lgo'; did you mean 'log'"),
        ("y ~ poly(x, z)", "one variable and a degree"),
        ("y ~ poly(dose, 2)", "needs at least 3 distinct values"),
        ("y ~ poly(log(dose), 2)", "needs at least 3 distinct values"),
        ("y ~ log(poly(x, 2))", "cannot use 'poly(x, 2)' as a number"),
        ("y ~ scale(x - x)", "divides by zero"),
        ("y ~ I(x - mean(2))", "take a column"),
        ("y ~ relevel(species, 4)", "unknown level of species '4'"),
        ("y ~ factor(sex, levels=c('m'))", "'f', which is not among the levels"),
        ("y ~ I(species %in% c('setsoa'))", "did you mean 'setosa'"),
        ("y ~ ifelse(x > 3, species, sex)", "is not a number"),
        ("y ~ x + log(z - 20) - log(z - 20)", "takes the logarithm"),
        ("y ~ x + x^2", "write I(x^2)"),
        ("y ~ 2.5:x", "inside I()"),
        ("y ~ x +", "cannot read"),
        ("y ~ (x", "cannot read"),
        ("y ~ 50% & up", "in backquotes, as `50% & up`"),
        ("y ~ x | z", "no random effects"),
        ("y + z ~ x", "one response"),
        ("y ~ x + y", "is the response"),
        ("species ~ x", "'virginica' is not a number"),
        ("y ~ log(species)", "'virginica' is not a number"),
        ("y ~ C(sex, ref='x')", "unknown level of sex"),
        ("y ~ C(x + z)", "write C(column)"),
        ("y ~ .^99", "more than the limit"),
        ("y ~ x * z * exper * logistics * ca * class * gender_cat * dose * sex", "limit of 300 coefficients"),
        ("y ~ " + "log(" * 900 + "x" + ")" * 900, ""),
        ("y ~ " + "x + " * 5000 + "x", "longer than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(formula, message):
    with pytest.raises(bh.BetahatError, match=re.escape(message) or None):
        bh.fit(FRAME, formula)


@pytest.mark.parametrize(
    "shape", ["y ~ {}", "y ~ I({})", "y ~ {{{}}}", "{} ~ x", "y ~ C(x, {})", "y ~ (x + z)^{}", "y ~ `{}`"]
)
def test_nothing_is_run(shape, tmp_path):
    trace = tmp_path / "ran"
    for code in (f"open('{trace}', 'w')", f"__import__('pathlib').Path('{trace}').touch()", f"x.to_csv('{trace}')"):
        with pytest.raises(bh.BetahatError):
            bh.fit(FRAME, shape.format(code))
        assert bh.fit({"y": [1, 2, 4], code: [1, 2, 3]}, "y ~ . - 1").terms == (code,)
    assert not trace.exists()


@pytest.mark.parametrize(
    "text, n", [("x,y,note\n1,2,\n2,3,late\n3,5,\n4,4,\n", 4), ("x,y,note\n1,2,NA\n2,3,a\n3,5,b\n4,4,c\n", 3)]
)
def test_a_blank_remark_costs_no_row(text, n):
    assert bh.fit(text, "y ~ . - note").n == n


def test_constants_come_from_the_fitted_table_even_after_pickling():
    fit = pickle.loads(pickle.dumps(bh.fit(FRAME, "y ~ I(x - mean(x)) + poly(log(z), 2) + scale(ca)")))
    assert abs(fit.predict(FRAME[:1])[0].value - fit.fitted[0]) < 1e-30


def test_an_offset_is_in_the_fitted_values_and_moves_left_in_a_worked_example():
    fit, moved = bh.fit(FRAME, "y ~ x + offset(z)"), bh.fit(FRAME, "y - z ~ x")
    assert (fit.y, fit.residuals) == (tuple(FRAME.y), moved.residuals)
    assert fit.fitted == tuple(value + z for value, z in zip(moved.fitted, FRAME.z, strict=True))
    assert " x + z\n" in fit.summary()
    ours, theirs = (each.worked_example(predictions=each.predict(FRAME[:1])) for each in (fit, moved))
    assert render(replace(ours, subtitle=theirs.subtitle)) == render(theirs)


def test_an_exact_name_wins_over_one_in_another_case():
    table = {"y": [1, 2, 4], "ab": [1, 2, 3], "AB": [0, 0, 1]}
    assert bh.fit(table, "y ~ 0 + AB").coefficients == (4,)
    with pytest.raises(bh.BetahatError, match="2 columns that could be 'Ab'"):
        bh.fit(table, "y ~ Ab")
