"""The comparison of several group means, as a regression on the dummies of the groups, whatever the course's design."""

import sympy as sp

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.dummies import ANY_SIZE
from betahat.lessons.syllabus.linear_estimators import NORMAL
from betahat.lessons.syllabus.quadratic_forms import law
from betahat.lessons.topic import lesson
from betahat.model import (
    ChiSquare,
    Equal,
    FisherF,
    Greater,
    Groups,
    HasMean,
    LinearModel,
    Named,
    Ones,
    Over,
    Trace,
    Variable,
    written,
)
from betahat.model.assumptions import ERROR_COVARIANCE, NORMAL_ERRORS
from betahat.model.views import Bracketed
from betahat.rewrite import Chain, Dimensions, Topic, say
from betahat.typeset import Tabular

_GENERIC = LinearModel(errors="normal")
y, n = _GENERIC.y, _GENERIC.n
groups = Groups(n, sp.Symbol("G", integer=True, positive=True))
D, G, g = groups.D, groups.r, groups.g
mu = Variable("mu", G)
MEANS = HasMean(y, D * mu)
SSB, SSW, SST = groups.ss_between(y), groups.ss_within(y), groups.ss_total(y)


@lesson(
    "one-way-anova", "One-way analysis of variance", place=61, after=["dummies", "nested-f"], needs=NORMAL | ANY_SIZE
)
def one_way_anova(m: LinearModel) -> Items:
    """Group means as a regression, and the F test that they are all equal."""
    yield from _group_means()
    yield pictures.group_means(m)
    yield Heading("Between and within")
    yield from _split()
    yield Heading("Are the means equal?")
    return (yield from _test())


def _group_means() -> Items:
    estimator = Named(groups.means(y), "mu_hat")
    estimate = (
        Chain(estimator.at(g), None, [groups])
        .becomes((D.T * y).at(g) / (D.T * D).at(g, g), say("{} is diagonal.", D.T * D))
        .becomes(groups.sum(y.at(groups.i)) / groups.size(), "A dummy picks out the members of its group.")
        .fold(groups.mean(y))
    )
    yield say(
        "Let the observations fall into {} groups, each with its own mean. Give each group a dummy, as a column of the "
        "{} matrix {}, and leave out the intercept. With the means in a {} vector {}, the model is",
        *(G, Dimensions(D), D, Dimensions(mu), mu),
    )
    yield Assume(groups.assumptions[0], MEANS)
    yield say(
        "Number the {} members of group {} by a second index. The group mean, the grand mean and the least-squares "
        "estimator are",
        *(groups.size(), g),
    )
    yield Define(groups.mean(y), groups.grand_mean(y), estimator)
    yield Theorem("Least squares estimates the mean of each group by its sample mean:", estimate)
    yield "No observation is in two groups, so the dummies are orthogonal."
    yield estimate
    yield Result(estimate)
    yield (
        "An intercept and the dummies of all groups but one span the same space, and give the same fitted values. The "
        "intercept is then the mean of the group left out, and each other coefficient is a difference from that mean."
    )


def _split() -> Items:
    within, between = y.at(groups.i) - groups.mean(y), groups.mean(y) - groups.grand_mean(y)
    both = groups.total(groups.sum((Bracketed(within) + Bracketed(between)) ** 2))
    split = (
        Chain(SST, None, [groups])
        .becomes(both, say("Add and subtract {}.", groups.mean(y)))
        .becomes(SSW + 2 * groups.total(between * groups.sum(within)) + SSB, "Expand the square.")
        .becomes(SSW + SSB, "Deviations from a mean add up to zero.")
    )
    yield "Measure the variation in all, within the groups, and between them."
    yield Define(SST, SSW, SSB)
    yield Theorem("The total sum of squares is the sum of the other two:", split)
    yield (
        "Go from each observation to the grand mean by way of its group mean. The second step is the same for the "
        "whole group."
    )
    yield split
    yield Result(split)


def _test() -> Items:
    P, average, variance = groups.projection, Over(1, n) * Ones(n, n), _GENERIC.sigma**2
    null, counts = Equal(mu, sp.Symbol("mu_0", real=True) * Ones(G)), [Greater(G, 1), Greater(n, G)]
    errors = [fact for fact in _GENERIC.assumptions if fact.name in (ERROR_COVARIANCE, NORMAL_ERRORS)]
    model, between, within = [groups, MEANS, *errors, *counts], written(G - 1), written(n - G)
    statistic = law(
        (SSB / between) / (SSW / within), FisherF(between, within), "The definition of F.", None, [*model, null]
    )

    yield "The null hypothesis is that they are. To test it we need two groups, and some group with two members:"
    yield Assume(null, *counts)
    yield Theorem("Under the null hypothesis, the ratio of the two mean squares has an F distribution:", statistic)
    yield say(
        "This compares nested models. The reduced one has only an intercept, and its hat matrix {} gives each "
        "observation the grand mean. That of the full one gives each the mean of its group:",
        average,
    )
    yield Define(P)
    yield Chain(SSW, None, [groups]).becomes(
        y.T * (_GENERIC.identity - P) * y, "The residual sum of squares of the full model."
    )
    yield Chain(SSB, None, [groups]).becomes(y.T * (P - average) * y, "The extra sum of squares.")
    yield say(
        "The dummies add up to one, so {}, and the models are indeed nested. Also {} and {}. So, as in {}, the two "
        "sums of squares are independent, and",
        *((P * Ones(n), "=", Ones(n)), (Trace(P), "=", G), (Trace(average), "=", 1), Topic("nested-f")),
    )
    yield law(SSW / variance, ChiSquare(within), "Whatever the means.", None, model)
    yield law(SSB / variance, ChiSquare(between), "Under the hypothesis.", None, [*model, null])
    yield Result(statistic)
    yield "The calculation is set out in a table."
    yield Tabular(
        ["Source", "Sum of squares", "Degrees of freedom", "Mean square"],
        [["Between groups", SSB, between, SSB / between], ["Within groups", SSW, within, SSW / within]],
        align="lccc",
        footer=[["Total", SST, written(n - 1), ""]],
    )
    return statistic.lhs
