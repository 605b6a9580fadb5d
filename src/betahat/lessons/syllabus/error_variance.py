"""The moments of the residuals, and the unbiased estimator of the error variance."""

from betahat.lessons.derivation import Heading, Items, Result
from betahat.lessons.registry import lesson, recalled
from betahat.lessons.syllabus.anova import degrees_of_freedom
from betahat.lessons.syllabus.linear_estimators import SPHERICAL
from betahat.lessons.syllabus.residuals import from_responses
from betahat.model import E, LinearModel, Var, Zeros
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


def from_errors(m: LinearModel) -> Chain:
    return (
        from_responses(m)
        .summary(say("From {}.", Topic("residuals")))
        .use(m.y, m.X * m.beta + m.epsilon, reason="Substitute the model.")
        .apply(r.distribute)
        .apply(r.annihilate, r.drop_zeros, routine=False)
    )


@recalled
def residual_covariance(m: LinearModel) -> Chain:
    return (
        Chain(Var(m.residuals), m)
        .use(from_errors(m))
        .apply(r.variance_of_linear)
        .apply(r.known_moments)
        .apply(r.scalars_first, r.drop_identities, r.transpose)
        .apply(r.idempotent, routine=False)
    )


@lesson("error-variance", "Estimating the error variance", place=42, after=["anova"], needs=SPHERICAL, spare=1)
def error_variance(m: LinearModel) -> Items:
    """The residual mean square is unbiased for the variance of the errors."""
    e, M = m.residuals, m.residual_maker
    yield "The errors cannot be seen, but the residuals are a linear function of them."
    yield from_errors(m)
    yield say(
        "So {}. Unlike the errors, the residuals may be correlated, and differ in variance.", (E(e), "=", Zeros(m.n))
    )
    yield residual_covariance(m)

    yield Heading("The mean of the residual sum of squares")
    yield "Writing the sum of squares as a trace brings this matrix into it."
    mean = (
        Chain(E(m.ss_residual), m)
        .unfold(m.ss_residual)
        .apply(r.scalar_as_trace)
        .apply(r.cycle_trace)
        .apply(r.swap_trace)
        .becomes(Var(e).trace(), "The residuals have mean zero.")
        .use(residual_covariance(m))
        .apply(r.split_trace)
        .use(degrees_of_freedom(m, M))
    )
    yield mean
    yield say("Dividing by {} would give too little on average. Dividing by the degrees of freedom is right.", m.n)
    unbiased = (
        Chain(E(m.s_squared), m)
        .unfold(m.s_squared)
        .apply(r.linearity)
        .use(mean, reason="From above.")
        .apply(r.one_fraction)
    )
    yield unbiased
    yield Result(unbiased)
    return unbiased.result
