"""Maximum likelihood, for normal errors."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import NORMAL, normality, spherical_normal
from betahat.lessons.topic import lesson
from betahat.model import E, Exp, Greater, LinearModel, Log, Over, Power, ProductOver, gradient, replace, sqrt, times
from betahat.model.views import Applied
from betahat.rewrite import Chain, Solving, Topic, say
from betahat.rewrite import rules as r


@lesson("likelihood", "Maximum likelihood", place=50, after=["ols"], needs=NORMAL, spare=1)
def likelihood(m: LinearModel) -> Items:
    """With normal errors, maximum likelihood gives least squares, and a biased estimate of the variance."""
    beta, variance, errors = m.beta, Power(m.sigma, 2), m.y - m.X * m.beta
    error = m.y.at(m.i) - m.row(m.i).T * beta
    density = Over(1, sqrt(times(2, sp.pi, variance))) * Exp(-(error**2 / (2 * variance)))
    L = Applied(ProductOver(density, m.i, 1, m.n), "L", beta, variance)

    logarithm = (
        Chain(Log(L), m)
        .unfold(L)
        .apply(r.log_laws, routine=False)
        .merge()
        .apply(r.split_sum, r.pull_constants, r.sum_of_constant, r.merge_scalars, reason="Sum term by term.")
        .use(m.sum(error**2), errors.T * errors, reason="Write the sum as a matrix product.")
    )
    score = Chain(gradient(Log(L), variance), m).use(logarithm).apply(r.differentiate).merge()
    at_best = Chain(replace(score.result, {beta: m.beta_hat}), m).fold(m.fitted, m.residuals, m.ss_residual).result
    solved = (
        Solving(at_best, 0, m, unknowns=m.sigma, reason="Set the derivative to zero.")
        .multiply(2 * m.sigma**4)
        .isolate(m.sigma)
        .divide(m.n)
        .merge("Solve for the variance.")
    )
    coefficients = Chain(m.beta_hat, m).unfold(m.beta_hat)
    estimate = Chain(Power(m.named("sigma_tilde", sqrt(solved.result)), 2), m).becomes(solved.result, "The solution.")

    yield "A likelihood needs the whole distribution of the errors. Assume that"
    yield normality(m)
    yield Cited("Jointly normal errors that are uncorrelated are independent.", hypotheses=[spherical_normal(m)])
    yield "So the likelihood is a product of normal densities."
    yield Define(L)
    yield "A perfect fit leaves it without a maximum, so assume"
    yield Assume(Greater(m.ss_residual, 0))
    yield Theorem("The maximum-likelihood estimators of the coefficients and the variance are", coefficients, estimate)
    yield "The log-likelihood has its maximum at the same place, and is easier to differentiate."
    yield logarithm
    yield say(
        "Only the last term contains {}, and it is a negative multiple of the sum of squares. Whatever {} is, the "
        "likelihood is therefore greatest at the least-squares estimator {} of {}.",
        *(beta, variance, m.beta_hat, Topic("ols")),
    )
    yield say("Now differentiate with respect to {}, treating it as a single parameter.", variance)
    yield score
    yield say("At {} the sum of squares is {}.", m.beta_hat, m.ss_residual)
    yield solved
    yield "The derivative is positive below this value and negative above it, so it is the maximum."
    yield Result(coefficients, estimate)

    yield Heading("The bias of the variance estimator")
    yield say("It divides by {}, not by the degrees of freedom, so it is biased downwards.", m.n)
    yield (
        Chain(E(estimate.start), m)
        .use(estimate)
        .apply(r.linearity)
        .merge()
        .work_out(E(m.ss_residual), reason=say("From {}.", Topic("error-variance")))
        .becomes(variance, "The fraction is less than one.", "<")
    )
    return solved.result
