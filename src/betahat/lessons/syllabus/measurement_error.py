"""A predictor that is observed with noise."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Heading, Result, Theorem
from betahat.lessons.syllabus.large_samples import GROWING, VARIANCES, random_sample
from betahat.lessons.topic import lesson
from betahat.model import Cov, Equal, Greater, LinearModel, Var, Variable
from betahat.rewrite import Chain, Topic, say

NEEDS = GROWING | {"k": 1, "intercept": True}


@lesson("measurement-error", "Measurement error", place=92, after=["consistency"], needs=NEEDS)
def measurement_error(m: LinearModel) -> Items:
    """Noise in a predictor pulls its slope towards zero."""
    x, y, slope = m.x(m.i), m.y.at(m.i), m.coefficient(1)
    unseen = [Variable(name, m.n) for name in ("X_star", "eta", "epsilon_star")]
    true, noise, error = (variable.at(m.i) for variable in unseen)
    response, record = Equal(y, m.coefficient(0) + slope * true + error), Equal(x, true + noise)
    unrelated = [Equal(Cov(*pair), 0) for pair in ((true, error), (noise, true), (noise, error))]
    sample = random_sample(m.X, m.y, *unseen)

    yield say(
        "Many predictors are recorded with noise. What does that do to the slope {}? Let the response depend on a true "
        "value {}, of which we have only a record {} with the noise {}:",
        *((m.estimate(1), "=", m.s_xy() / m.s_xx()), true, x, noise),
    )
    yield Assume(response, record)
    yield "In the classical model the true value, the noise and the error are uncorrelated. Assume that"
    yield Assume(*unrelated)
    yield Assume(Greater(Var(true), 0), sample[0])
    yield Cited(
        "Sample variances and covariances converge in probability to those of the population, and so does their ratio "
        "(the law of large numbers, and Slutsky's theorem).",
        provided=[VARIANCES],
    )
    covariance = (
        Chain(Cov(x, y), m, [*sample, response, record])
        .use(response, record, reason="Substitute for both.")
        .becomes(
            slope * Var(true) + Cov(true, error) + slope * Cov(noise, true) + Cov(noise, error),
            "Covariance is linear in each argument.",
        )
        .assuming(*unrelated)
        .becomes(slope * Var(true), "Only the first term is left.")
    )
    variance = (
        Chain(Var(x), None, [*sample, record])
        .becomes(Var(true) + 2 * Cov(noise, true) + Var(noise), "The variance of a sum.")
        .assuming(unrelated[1])
        .becomes(Var(true) + Var(noise), "The middle term is zero.")
    )
    limit = (
        Chain(m.estimate(1), m, sample)
        .tends_to(Cov(x, y) / Var(x), "A sample covariance over a sample variance.")
        .assuming(*covariance.known.extra)
        .use(covariance, variance, reason="From above.")
    )
    yield Theorem("Noise in the predictor pulls the slope towards zero:", limit, name="attenuation bias")
    yield "The noise leaves the covariance with the response as it was, but adds to the variance of the predictor."
    yield from (covariance, variance, limit)
    yield Result(limit)
    yield say(
        "The slope is multiplied by the reliability of the record: the share of its variance that is signal. More "
        "data do not help. If the reliability is known, divide by it; if not, find an instrument, as in {}.",
        Topic("instrumental-variables"),
    )

    yield Heading("Noise in the response")
    yield "The same noise, added to the response instead, joins the error and leaves the limit of the slope as it was."
    yield (
        Chain(Cov(true, y + noise) / Var(true), m, [*sample, response])
        .becomes(slope + Cov(true, error + noise) / Var(true), "Substitute for the response.")
        .assuming(*unrelated[:2])
        .becomes(slope, "Both are uncorrelated with the true value.")
    )
    return limit.result
