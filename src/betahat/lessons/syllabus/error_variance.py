"""The moments of the residuals, and the unbiased estimator of the error variance."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Result, Theorem
from betahat.lessons.syllabus.anova import degrees_of_freedom
from betahat.lessons.syllabus.linear_estimators import SPHERICAL
from betahat.lessons.syllabus.residuals import from_responses
from betahat.lessons.topic import lesson, recalled
from betahat.model import E, LinearModel, Var, Zeros
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


@recalled
def from_errors(m: LinearModel) -> Chain:
    annihilated = m.residual_maker * m.X, "=", Zeros(m.n, m.p)
    return (
        from_responses(m)
        .summary(say("From {}.", Topic("residuals")))
        .use(m.y, m.X * m.beta + m.epsilon, reason="Substitute the model.")
        .apply(r.distribute, r.annihilate, r.drop_zeros, routine=False, reason=say("Since {}.", annihilated))
    )


@recalled
def residual_covariance(m: LinearModel) -> Chain:
    return (
        Chain(Var(m.residuals), m)
        .use(from_errors(m))
        .apply(r.variance_of_linear)
        .apply(r.known_moments, r.scalars_first, r.drop_identities)
        .apply(
            r.transpose, r.idempotent, reason=say("{} is symmetric and idempotent.", m.residual_maker), routine=False
        )
    )


@lesson("error-variance", "Estimating the error variance", place=42, after=["anova"], needs=SPHERICAL, spare=1)
def error_variance(m: LinearModel) -> Items:
    """The residual mean square is unbiased for the variance of the errors."""
    e, M = m.residuals, m.residual_maker
    freedom = degrees_of_freedom(m, M)
    mean = (
        Chain(E(m.ss_residual), m)
        .unfold(m.ss_residual)
        .apply(r.scalar_as_trace)
        .apply(r.cycle_trace)
        .merge("A scalar is its own trace, whose factors may be cycled.")
        .apply(r.swap_trace)
        .becomes(Var(e).trace(), "The residuals have mean zero.")
        .use(residual_covariance(m))
        .apply(r.split_trace)
        .merge("From above.")
        .use(freedom)
    )
    unbiased = (
        Chain(E(m.s_squared), m)
        .unfold(m.s_squared)
        .apply(r.linearity)
        .merge()
        .use(mean)
        .apply(r.one_fraction)
        .merge("From above.")
    )
    yield "The error variance is estimated by the residual mean square,"
    yield Define(m.s_squared, m.ss_residual)
    yield Theorem(
        "If the errors are uncorrelated, with mean zero and equal variances, this estimator is unbiased:", unbiased
    )
    yield "The errors are not observed, but the residuals are a linear function of them."
    yield from_errors(m)
    yield say(
        "So {}. Unlike the errors, the residuals may be correlated, and differ in variance.", (E(e), "=", Zeros(m.n))
    )
    yield residual_covariance(m)
    yield "Their expected sum of squares is the trace of this matrix, which loses one for each coefficient:"
    yield freedom
    yield "Therefore"
    yield mean
    yield say("Dividing by {} would underestimate on average; dividing by the degrees of freedom does not.", m.n)
    yield unbiased
    yield Result(unbiased)
    return unbiased.result
