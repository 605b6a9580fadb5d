"""Confidence and prediction intervals: a pivot lies between two quantiles, and that is solved for the unknown."""

from collections.abc import Sequence

import sympy as sp

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import NORMAL
from betahat.lessons.syllabus.quadratic_forms import law, residual_law
from betahat.lessons.syllabus.t_test import slope
from betahat.lessons.topic import lesson
from betahat.model import (
    Assumption,
    Expr,
    Greater,
    HasLaw,
    Independent,
    LinearModel,
    Normal,
    Over,
    Probability,
    StudentT,
    Variable,
    minus,
    sqrt,
)
from betahat.model.views import Bracketed
from betahat.rewrite import Chain, Topic, say

_ALPHA = sp.Symbol("alpha", positive=True)
_TAIL, _LEVEL = Over(_ALPHA, 2), minus(1, _ALPHA)
_NEEDED = ["t-test", "prediction-variance"]


def _critical(m: LinearModel) -> Expr:
    return m.named("c", StudentT(m.n - m.p).quantile(1 - _TAIL))


def _covers(m: LinearModel, low: Expr, target: Expr, high: Expr, assume: Sequence[Assumption] = ()) -> Chain:
    return Chain(Probability(low, target, high), m, assume).becomes(_LEVEL, "Solve the inequalities of the pivot.")


def _plus_or_minus(m: LinearModel, estimate: Expr, target: Expr, se: Expr, assume: Sequence[Assumption] = ()) -> Chain:
    return _covers(m, estimate - _critical(m) * se, target, estimate + _critical(m) * se, assume)


def _solved(low: Expr, pivot: Expr, high: Expr, coverage: Chain, reason: str) -> Chain:
    """From the level to the interval, so that the step which needs the law of the pivot comes first."""
    tails = Chain(_LEVEL, coverage.model).becomes(Probability(low, pivot, high), say("Each tail holds {}.", _TAIL))
    return tails.becomes(coverage.start, reason)


@lesson("intervals", "Confidence and prediction intervals", place=53, after=_NEEDED, needs=NORMAL, spare=1)
def intervals(m: LinearModel) -> Items:
    """Intervals for a coefficient, the error variance, a mean response and a new observation."""
    yield say(
        "A confidence interval covers the unknown in a chosen share {} of all samples. Each one here comes from a "
        "pivot: a function of the data and the unknown whose distribution is known.",
        _LEVEL,
    )
    half_width = yield from _coefficient(m)
    yield Heading("The error variance")
    yield from _variance(m)
    yield Heading("A mean response and a new observation")
    yield from _responses(m)
    return half_width


def _coefficient(m: LinearModel) -> Items:
    (estimate, coefficient, se), c = slope(m), _critical(m)
    coverage = _plus_or_minus(m, estimate, coefficient, se)
    yield "The last subscript of a quantile is the probability below it. The critical value and the standard error are"
    yield Define(c, se)
    yield Theorem(say("An estimate, plus or minus {} standard errors, covers its coefficient:", c), coverage)
    yield say("The pivot is the ratio of {}, whose distribution is symmetric about zero.", Topic("t-test"))
    yield _solved(-c, (estimate - coefficient) / se, c, coverage, say("Solve for {}.", coefficient))
    yield Result(coverage)
    yield "The interval is random, not the coefficient. It holds just those values that the t test does not reject."
    return c * se


def _variance(m: LinearModel) -> Items:
    pivot, _, chi_squared = residual_law(m).statement
    low, high = chi_squared.quantile(_TAIL), chi_squared.quantile(1 - _TAIL)
    coverage = _covers(m, m.ss_residual / high, m.sigma**2, m.ss_residual / low)
    yield Theorem(say("A confidence interval for {} is given by", m.sigma**2), coverage)
    yield say(
        "The pivot is {}, from {}. Taking reciprocals swaps the ends, so the upper quantile gives the lower limit.",
        *(residual_law(m).statement, Topic("quadratic-forms")),
    )
    yield _solved(low, pivot, high, coverage, say("Solve for {}.", m.sigma**2))
    yield Result(coverage)


def _responses(m: LinearModel) -> Items:
    x, error, variance, s2 = Variable("x_0", m.p), Variable("epsilon_0", 1), m.sigma**2, m.s_squared
    mean, h = x.T * m.beta, m.named("h_0", x.T * (m.X.T * m.X).inv() * x)
    predicted, response = m.named("y_hat_0", x.T * m.beta_hat), m.named("y_0", mean + error)
    new = [HasLaw(error, Normal(0, variance)), Independent(error, m.y)]
    confidence = _plus_or_minus(m, predicted, mean, sqrt(s2 * h))
    prediction = _plus_or_minus(m, predicted, response, sqrt(s2 * (1 + h)), new)
    yield say("At fixed new values {} of the predictors, the mean response is {}. Write", x, mean)
    yield Define(predicted, h, response)
    yield say("The new error is like the others, and {} is not zero:", x)
    yield Assume(*new, Greater(h, 0))
    yield Theorem(
        "A confidence interval for the mean response, and a prediction interval for the new observation, are given by",
        confidence,
        prediction,
    )
    yield say(
        "Each difference is linear in normal errors, with the variance found in {}.", Topic("prediction-variance")
    )
    yield law(predicted - mean, Normal(0, variance * h), "The error of estimation.", m)
    yield law(predicted - response, Normal(0, variance * (1 + h)), "The new error adds its variance.", m, new)
    yield say(
        "The estimates and the new error are independent of the residuals, so {} and {}. Divide each difference by "
        "its standard deviation, with {} for {}. As in {}, that gives a pivot with the t distribution, and we solve "
        "as for a coefficient.",
        *(
            (predicted, "independent", s2),
            (Bracketed(predicted - response), "independent", s2),
            s2,
            variance,
            Topic("t-test"),
        ),
    )
    yield Result(confidence, prediction)
    yield pictures.bands(m)
    yield say(
        "More data can shrink {}, and the first interval with it. The second keeps the width that is due to the new "
        "error.",
        h,
    )
