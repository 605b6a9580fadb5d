"""Each topic's numbers, against NumPy, SciPy and statsmodels."""

import re

import numpy as np
import pandas
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import betahat as bh
from betahat.lessons.fit_example.context import Choices
from betahat.lessons.fit_example.parts import example
from betahat.lessons.fit_example.topics import NUMBERS, numbers_for

TABLE = pandas.DataFrame(
    {
        "y": [12.5, 18, 21.5, 9, 14, 16.5, 20, 26, 15, 23.5],
        "a": [12, 16, 16, 10, 12, 15, 14, 18, 12, 17],
        "b": [4, 2, 9, 3, 11, 6, 12, 8, 1, 5],
        "z": [30, 5, 12, 45, 22, 18, 10, 2, 35, 15],
        "g": list("pppqqqrrrr"),
        "d": [0, 1, 1, 0, 0, 1, 0, 1, 0, 1],
        "w": [1, 2, 1, 3, 1, 2, 4, 1, 0.5, 2],
    }
)


def text(topic, formula, weights=None, **choices):
    fit = bh.fit(TABLE, formula, weights, instruments="z + b" if topic == "two-stage" else None)
    return bh.render(numbers_for(topic, example(fit, choices=Choices(**choices))), "markdown")


def has(shown, *values):
    """Each, to the five digits that are printed."""
    numbers = np.array(re.findall(r"-?\d+\.?\d*", shown.replace("−", "-").replace("{,}", "")), float)
    return all(np.isclose(numbers, value, rtol=6e-5, atol=0).any() for value in np.hstack(values))


@pytest.fixture(params=[None, "w"])
def weights(request):
    return request.param


def theirs(formula, weights, table=TABLE):
    return smf.wls(formula, table, weights=table[weights] if weights else 1).fit()


def test_groups(weights):
    means, one_way = theirs("y ~ 0 + g", weights).params, theirs("y ~ g", weights)
    assert has(text("dummies", "y ~ a + g", weights), means, one_way.params[1:])
    assert has(text("dummies", "y ~ a + d", weights), theirs("y ~ d", weights).params)
    assert has(text("one-way-anova", "y ~ a + g", weights), one_way.ess, one_way.ssr, one_way.fvalue)
    within, pooled = theirs("y ~ 0 + g + a", weights), theirs("y ~ a", weights)
    assert has(text("fixed-effects", "y ~ a + g", weights), within.params, within.bse["a"], pooled.params["a"])


@pytest.mark.parametrize("formula", ["y ~ a * g", "y ~ a + g", "y ~ 0 + g + g:a"])
def test_each_group_has_its_own_line(formula, weights):
    assert has(text("interactions", formula, weights), theirs("y ~ 0 + g + g:a", weights).params)


def test_a_slope_that_depends_on_a_number():
    params = theirs("y ~ a * b", None).params
    assert has(text("interactions", "y ~ a * b"), params["a"] + params["a:b"] * TABLE.b.mean())


def test_hypotheses(weights):
    full, reduced = theirs("y ~ a + b + g", weights), theirs("y ~ a + b", weights)
    f = full.compare_f_test(reduced)[0]
    assert has(text("nested-f", "y ~ a + b + g", weights), f, full.ssr, reduced.ssr)
    assert has(text("restricted", "y ~ a + b + g", weights), f, reduced.params, reduced.bse)
    same = theirs("y ~ I(a + b) + g", weights)
    assert has(text("restricted", "y ~ a + b + g", weights, restrict="a = b"), same.params)
    assert has(text("nested-f", "y ~ a + b + g", weights, compare="y ~ I(a + b) + g"), full.compare_f_test(same)[0])


def test_laws(weights):
    fit = theirs("y ~ a + b", weights)
    assert has(text("quadratic-forms", "y ~ a + b", weights), fit.ess, fit.ssr, fit.scale * (2 / 7) ** 0.5)
    new = fit.get_prediction(TABLE[:1], weights=1)
    ends = fit.ssr / stats.chi2.ppf([0.025, 0.975], 7), new.conf_int()[0], new.conf_int(obs=True)[0]
    assert has(text("intervals", "y ~ a + b", weights), *fit.conf_int().to_numpy(), *ends)


def test_large_samples(weights):
    fit, half = theirs("y ~ a + b", weights), theirs("y ~ a + b", weights, TABLE[:5])
    assert has(text("consistency", "y ~ a + b", weights), half.params["a"], half.bse["a"], fit.ssr / 10)
    robust = fit.model.fit(cov_type="HC0")
    assert has(text("asymptotic-normality", "y ~ a + b", weights), robust.bse, robust.conf_int().loc["a"])
    two = bh.fit(TABLE, "y ~ a + b", weights, instruments="z + b")
    first = theirs("a ~ z + b", weights)
    expected = first.params, first.tvalues["z"] ** 2, np.array(two.standard_errors, float)
    assert has(text("two-stage", "y ~ a + b", weights), *expected)


@pytest.mark.parametrize("columns", [["a"], ["a", "b"]])
def test_the_noise_is_taken_from_the_variance(columns):
    moments = TABLE[[*columns, "y"]].cov().to_numpy().copy()
    moments[0, 0] *= 0.7
    slope = np.linalg.solve(moments[:-1, :-1], moments[:-1, -1])[0]
    assert has(text("measurement-error", f"y ~ {' + '.join(columns)}", reliability="0.7"), slope)


def test_leaving_out_is_fitting_again(weights):
    fit, fits = theirs("y ~ a + b", weights), [theirs("y ~ a + b", weights, TABLE.drop(i)) for i in range(10)]
    misses = [TABLE.y[i] - one.predict(TABLE)[i] for i, one in enumerate(fits)]
    cook = [((fit.model.wexog @ (fit.params - one.params)) ** 2).sum() / 3 / fit.scale for one in fits]
    score = np.mean(fit.model.weights * np.square(misses))
    assert has(text("leave-one-out", "y ~ a + b", weights), misses, cook, score, fits[np.argmax(cook)].params)


def test_shrinkage(weights):
    fit = theirs("y ~ a + b", weights)
    X, y, d = fit.model.wexog, fit.model.wendog, np.linalg.svd(fit.model.wexog)[1]
    assert has(text("svd", "y ~ a + b", weights, penalty=3), d, d[0] / d[-1], (d**2 / (d**2 + 3)).sum())
    assert has(text("ridge", "y ~ a + b", weights), np.linalg.solve(X.T @ X + np.eye(3), X.T @ y))
    priors = {None: (X.T @ X / 10 / fit.scale, 0), "2": (np.eye(3) / 4, 0), "a = 1 +- 0.5": (np.diag([0, 4, 0]), 1)}
    for prior, (precision, mean) in priors.items():
        V = np.linalg.inv(X.T @ X / fit.scale + precision)
        expected = V @ (X.T @ y / fit.scale + precision @ np.full(3, mean)), np.sqrt(np.diag(V))
        assert has(text("bayes", "y ~ a + b", weights, prior=prior), *expected)


@pytest.mark.parametrize("formula", ["log(y) ~ sqrt(a) * d + b", "y ~ a + d + b + offset(w)", "y ~ 0 + g + a + b"])
@pytest.mark.parametrize("topic", sorted(NUMBERS.keys() - {"two-stage", "measurement-error"}))
def test_other_formulas(topic, formula):
    assert "n/a" not in text(topic, formula, "w")


@pytest.mark.parametrize(
    "topic, formula, choices, cause",
    [
        ("two-stage", "y ~ a", {}, "needs instruments"),
        ("dummies", "y ~ a", {}, "needs groups"),
        ("interactions", "y ~ a + I(a^2)", {}, "needs two predictors"),
        ("fixed-effects", "y ~ g", {}, "a predictor beside the units"),
        ("measurement-error", "y ~ d", {}, "no dummy"),
        ("measurement-error", "y ~ a", {"reliability": 2}, "such as 0.8"),
        ("leave-one-out", "y ~ a + I(b == 1)", {}, "row 9 has leverage 1"),
        ("intervals", "I(2*a) ~ a", {}, "passes through every point"),
        ("svd", "y ~ a", {"penalty": 0}, "positive"),
        ("bayes", "y ~ a", {"prior": "a = 1"}, "a mean and a standard deviation"),
        ("bayes", "y ~ a", {"prior": "vague"}, "a positive number"),
        ("bayes", "y ~ a", {"priors": 1}, "did you mean 'prior'"),
    ],
)
def test_what_has_no_numbers(topic, formula, choices, cause):
    with pytest.raises(bh.BetahatError, match=cause):
        bh.notes(topic, data=TABLE, formula=formula, **choices)


def test_a_factor_and_an_option_bring_their_topics():
    def notes(formula, **choices):
        return bh.render(bh.notes(data=TABLE, formula=formula, **choices), "markdown")

    assert "Dummies and group means" in notes("y ~ a + g") and "umm" not in notes("y ~ a + b")
    assert "The two stages" in notes("y ~ a", instruments="z") and "restricted" in notes("y ~ a", restrict="a = 1")


@pytest.mark.parametrize("topic", NUMBERS)
def test_the_numbers_of_a_short_table_are_read_back(topic):
    instruments = "z + g" if topic == "two-stage" else None
    notes = bh.notes(topic, data=TABLE.iloc[[0, 1, 3, 4, 6, 7, 8]], formula="y ~ a + g", instruments=instruments)
    assert bh.check(bh.render(notes, "article"), "tex").verdict == "correct"


def test_a_slip_in_them_is_found():
    right = bh.render(bh.notes("nested-f", data=TABLE[:7], formula="y ~ a + b"), "article")
    assert bh.check(right.replace("/(7 - 3)", "/(7 - 2)"), "tex").verdict == "wrong"


@pytest.mark.parametrize("formula, weights", [("y ~ a * d", None), ("y ~ z", None), ("a ~ b", "w")])
def test_other_notes_are_read_back(formula, weights):
    notes = bh.notes(["t-test", "sandwich"], data=bh.fit(TABLE[:7], formula, weights))
    assert bh.check(bh.render(notes, "markdown"), "md").verdict == "correct"
