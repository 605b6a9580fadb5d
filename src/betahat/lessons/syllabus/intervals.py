"""Confidence and prediction intervals: a pivot lies between two quantiles, and that is solved for the unknown."""

import sympy as sp

from betahat import pictures
from betahat.lessons.derivation import Assume, Define, Heading, Items, Result, Theorem
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.linear_estimators import NORMAL
from betahat.lessons.syllabus.quadratic_forms import independent, law, residual_law
from betahat.lessons.syllabus.t_test import slope
from betahat.model import (
    Expr,
    Greater,
    HasCovariance,
    HasMean,
    Independent,
    IsNormal,
    LinearModel,
    Normal,
    Over,
    Probability,
    StudentT,
    Variable,
    minus,
    sqrt,
)
from betahat.rewrite import Chain, Topic, say

_ALPHA = sp.Symbol("alpha", positive=True)
_TAIL, _LEVEL = Over(_ALPHA, 2), minus(1, _ALPHA)
_TAILS = say("Each tail holds {}.", _TAIL)
_NEEDED = ["t-test", "prediction-variance"]


def _critical(m: LinearModel) -> Expr:
    return m.named("c", StudentT(m.n - m.p).quantile(1 - _TAIL))


def _covers(m: LinearModel, estimate: Expr, target: Expr, se: Expr) -> Expr:
    return Probability(estimate - _critical(m) * se, target, estimate + _critical(m) * se)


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
    coverage = (
        Chain(_covers(m, estimate, coefficient, se), m)
        .becomes(
            Probability(-c, (estimate - coefficient) / se, c), say("Subtract {}, and divide by {}.", estimate, -se)
        )
        .becomes(_LEVEL, _TAILS)
    )
    yield "The last subscript of a quantile is the probability below it. The critical value and the standard error are"
    yield Define(c, se)
    yield Theorem(
        say("An estimate, plus or minus {} standard errors, is a confidence interval for its coefficient.", c), coverage
    )
    yield say("The pivot is the ratio of {}, whose distribution is symmetric about zero.", Topic("t-test"))
    yield coverage
    yield Result(coverage)
    yield (
        "It is the interval that is random, not the coefficient. It holds just those values that the t test does not "
        "reject."
    )
    return c * se


def _variance(m: LinearModel) -> Items:
    pivot, _, chi_squared = residual_law(m).statement
    low, high = chi_squared.quantile(_TAIL), chi_squared.quantile(1 - _TAIL)
    coverage = (
        Chain(Probability(m.ss_residual / high, m.sigma**2, m.ss_residual / low), m)
        .becomes(Probability(low, pivot, high), say("Take reciprocals, and multiply by {}.", m.ss_residual))
        .becomes(_LEVEL, _TAILS)
    )
    yield Theorem(
        say("The residual sum of squares, over two quantiles, gives a confidence interval for {}.", m.sigma**2),
        coverage,
    )
    yield say(
        "The pivot is {}, from {}. Taking reciprocals swaps the ends, so the upper quantile gives the lower limit.",
        *(residual_law(m).statement, Topic("quadratic-forms")),
    )
    yield coverage
    yield Result(coverage)


def _responses(m: LinearModel) -> Items:
    x, error, variance = Variable("x_0", m.p), Variable("epsilon_0", 1), m.sigma**2
    mean, h = x.T * m.beta, m.named("h_0", x.T * (m.X.T * m.X).inv() * x)
    predicted, response = m.named("y_hat_0", x.T * m.beta_hat), m.named("y_0", mean + error)
    new = [HasMean(error, 0), HasCovariance(error, variance), IsNormal(error), Independent(error, m.y)]
    coverages = [
        Chain(_covers(m, predicted, target, sqrt(m.s_squared * factor)), m, facts).becomes(_LEVEL, _TAILS)
        for target, factor, facts in ((mean, h, []), (response, 1 + h, new))
    ]
    yield say("At fixed new values {} of the predictors, the mean response is {}. Write", x, mean)
    yield Define(predicted, h, response)
    yield say("The new error is like the others, and {} is not zero:", x)
    yield Assume(*new, Greater(h, 0))
    yield Theorem(
        "The first of these intervals covers the mean response. The second, a prediction interval, covers the new "
        "observation.",
        *coverages,
    )
    yield say(
        "Each difference is linear in normal errors, and has the variance found in {}.", Topic("prediction-variance")
    )
    yield law(predicted - mean, Normal(0, variance * h), "The error of estimation.", m)
    yield law(predicted - response, Normal(0, variance * (1 + h)), "The new error adds its own variance.", m, new)
    yield say("Both are independent of {}, since the estimates and the new error are. For the second,", m.s_squared)
    yield independent(predicted - response, m.s_squared, "Functions of independent variables.", m, new)
    yield say(
        "So each, over its standard deviation with {} for {}, is a t ratio as in {}. Solve for the unknown as for a "
        "coefficient.",
        *(m.s_squared, variance, Topic("t-test")),
    )
    yield Result(*coverages)
    yield say(
        "More data shrink {}, and the first interval with it. The second keeps the width that is due to the new error.",
        h,
    )
    yield pictures.bands(m)
