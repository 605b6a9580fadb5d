"""A topic lists all that it rests on, and says where it leaves the model that was asked for."""

import re

import pytest
import sympy as sp

import betahat as bh
from betahat.lessons import Assume, Chain, Cited, Define, Distribution, derive, lesson, say
from betahat.model import Assumption, E, LinearModel, Nonsingular, PositiveDefinite, Variable, Zeros

m = LinearModel()
MOMENTS = {"fixed-x", "mean-zero-errors", "error-covariance"}
CAVEAT = "departs from the chosen model"


def listed(derivation):
    return {fact.name or str(fact) for fact in derivation.assumptions}


def topic(*items, model=m):
    return derive(lesson("mine")(lambda _: iter(items)), model)


@pytest.mark.parametrize(
    ("name", "needed", "not_needed"),
    [
        ("f-test", {"full-rank", "sample-size", "normal-errors", "Rβ = r", "RSS ≠ 0", *MOMENTS}, set()),
        ("t-test", {"full-rank", "sample-size", "normal-errors", *MOMENTS}, {"intercept"}),
        ("likelihood", {"normal-errors", "RSS > 0", *MOMENTS}, {"intercept"}),
        ("ols", {"full-rank"}, {"z ≠ 0", "sample-size", *MOMENTS}),
        ("ols-scalar", {"full-rank"}, MOMENTS),
        ("ols-closed-form", {"full-rank"}, {"D ≠ 0"}),
        ("hat-matrix", {"full-rank", "intercept"}, MOMENTS),
        ("anova", {"sample-size", "TSS ≠ 0"}, MOMENTS),
        ("r-squared", {"TSS ≠ 0", "ESS ≠ 0"}, {"sample-size"}),
        ("variance", {"error-covariance"}, {"sample-size", "normal-errors"}),
        ("error-variance", {"sample-size", *MOMENTS}, {"normal-errors"}),
        ("wls", {"full-rank", "the error variances are positive"}, {"normal-errors"}),
        ("sandwich", {"independent-errors", "small-leverages", *MOMENTS}, {"normal-errors"}),
        ("frisch-waugh", {"Z'MZ is positive definite"}, {"Z'MMZ is invertible"}),
        ("instrumental-variables", {"random-sample", "fourth-moments", "Q_ZX is invertible"}, MOMENTS),
        ("two-stage", {"random-sample", "Z'Z is invertible", "X̂'X̂ is invertible"}, MOMENTS),
        ("linear-dependence", set(), {"full-rank", "Z_1'·Z_1 is invertible"}),
    ],
)
def test_a_topic_lists_what_it_needs(name, needed, not_needed):
    found = listed(derive(name))
    assert needed <= found
    assert not_needed.isdisjoint(found)


A, t = Variable("A", m.p, m.p), sp.Symbol("t", real=True)


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([Define(m.named("a", A.inv()))], {"A is invertible"}),
        ([Define(m.named("a", A.T))], set()),
        ([Assume(PositiveDefinite(A)), Define(m.named("a", (A.T * A).inv()))], {"A is positive definite"}),
        ([Define(m.named("a", m.y / t))], {str(Nonsingular(t))}),
        ([Define(m.named("a", m.y / (t**2 + 1)))], set()),
        ([Define(m.s_squared)], {"full-rank", "sample-size"}),
        ([say("So {}.", (E(m.epsilon), "=", Zeros(m.n)))], {"fixed-x", "mean-zero-errors"}),
        ([Cited("A limit.", provided=[Assumption(name="iid", words="the rows are independent")])], {"iid"}),
    ],
)
def test_so_does_a_topic_of_ones_own(items, expected):
    derivation = topic(*items)
    assert listed(derivation) == expected
    assert ("Assumed here" in bh.latex(derivation)) == (bool(expected) and not isinstance(items[0], Assume))


@pytest.mark.parametrize("errors", ["spherical", "heteroskedastic", "general"])
def test_a_theorem_is_not_cited_where_its_hypotheses_fail(errors):
    law = (m.epsilon, "~", Distribution("N", Zeros(m.n), m.sigma**2 * m.identity))
    theorem = Cited("Cochran's theorem.", (m.ss_residual / m.sigma**2, "~", Distribution("chi2", m.n - m.p)), [law])
    assert {"normal-errors", *MOMENTS} <= listed(topic(theorem, model=LinearModel(errors="normal")))
    with pytest.raises(bh.BetahatError, match="not proved"):
        topic(theorem, model=LinearModel(errors=errors)).blocks()


def test_a_chain_among_the_hypotheses_is_checked_too():
    with pytest.raises(bh.BetahatError, match="not proved"):
        topic(Cited("A theorem.", hypotheses=[Chain(m.fitted, m).becomes(m.y, "A slip.")])).blocks()


@pytest.mark.parametrize(
    ("name", "options", "imposed"),
    [
        ("f-test", {"errors": "heteroskedastic"}, "the errors have covariance Var(ε) = σ²I and the errors are normal."),
        ("f-test", {"errors": "normal"}, None),
        ("t-test", {}, "the errors are normal."),
        ("gauss-markov", {"errors": "general"}, "the errors have covariance Var(ε) = σ²I."),
        ("gauss-markov", {"errors": "normal", "responses": 2}, None),
        ("gauss-markov", {"regressors": "random"}, "X is fixed."),
        ("leverage", {"covariance": Variable("V", m.n, m.n)}, "the errors have covariance Var(ε) = σ²I."),
        ("unbiasedness", {"regressors": "endogenous"}, "X is fixed and the errors have mean zero"),
        ("unbiasedness", {"regressors": "random", "errors": "general"}, None),
        ("ols", {"regressors": "endogenous"}, None),
        ("gls", {}, None),
    ],
)
def test_a_topic_says_where_it_leaves_the_model(name, options, imposed):
    derivation = derive(name, LinearModel(**options))
    assert (CAVEAT in bh.latex(derivation)) == bool(imposed)
    assert not imposed or f"{CAVEAT}: assume that {imposed}" in str(derivation)


def test_endogenous_errors_are_given_no_mean():
    assert r"\operatorname{E}" in bh.latex(derive("model", LinearModel(regressors="random")))
    assert r"\operatorname{E}" not in bh.latex(derive("model", LinearModel(regressors="endogenous")))


def test_the_closing_list_points_at_the_covariance_that_was_used():
    text = bh.render(bh.notes(["variance", "f-test"], LinearModel(errors="heteroskedastic")), "markdown")
    (spherical,) = re.findall(r"(A\d+) \| Instead of .*\\mathbf\{I\}", text)
    of_variance, of_f = re.findall("Assumed here.*", text)
    assert f"[{spherical}]" in of_f
    assert f"[{spherical}]" not in of_variance
