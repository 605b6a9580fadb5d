"""Maximum likelihood, for normal errors."""

import sympy as sp

from betahat.lessons.derivation import Assume, Cited, Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.linear_estimators import NORMAL, normality, spherical_normal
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

    yield "A likelihood needs the whole distribution of the errors. Assume that"
    yield normality(m)
    yield Cited("Jointly normal errors that are uncorrelated are independent.", hypotheses=[spherical_normal(m)])
    yield "So the likelihood is a product of normal densities."
    yield Define(L)
    yield "Its logarithm has the same maximum and is easier to differentiate."
    logarithm = (
        Chain(Log(L), m)
        .unfold(L)
        .apply(r.log_laws, routine=False)
        .apply(r.split_sum, r.pull_constants, r.sum_of_constant, r.merge_scalars, reason="Sum term by term.")
        .use(m.sum(error**2), errors.T * errors, reason="Write the sum as a matrix product.")
    )
    yield logarithm

    yield Heading("The coefficients")
    yield say(
        "Only the last term holds {}, and it is a negative multiple of the sum of squares. Whatever {} is, the "
        "likelihood is therefore greatest at the least-squares estimator {} of {}.",
        *(beta, variance, m.beta_hat, Topic("ols")),
    )

    yield Heading("The error variance")
    yield "Differentiate with respect to the variance itself, not its square root."
    score = Chain(gradient(Log(L), variance), m).use(logarithm, reason="From above.").apply(r.differentiate)
    yield score
    at_best = Chain(replace(score.result, {beta: m.beta_hat}), m).fold(m.fitted, m.residuals, m.ss_residual).result
    yield say("At {} the sum of squares is {}. Set the derivative to zero there, and solve.", m.beta_hat, m.ss_residual)
    solved = (
        Solving(at_best, 0, m, unknowns=m.sigma, reason="Set the derivative to zero.")
        .multiply(2 * m.sigma**4)
        .isolate(m.sigma, routine=True)
        .divide(m.n, routine=False)
    )
    yield solved
    estimate = Chain(Power(m.named("sigma_tilde", sqrt(solved.result)), 2), m).becomes(solved.result, "The solution.")
    yield "A perfect fit leaves the likelihood without a maximum, so assume"
    yield Assume(Greater(m.ss_residual, 0))
    yield "Then the derivative falls through zero at the solution, which is therefore the maximum-likelihood estimate."
    yield Result(estimate)
    yield say("It divides by {}, not by the degrees of freedom, so it is too small on average.", m.n)
    yield (
        Chain(E(estimate.start), m)
        .use(estimate, reason="From above.")
        .apply(r.linearity)
        .work_out(E(m.ss_residual))
        .becomes(variance, "The fraction is less than one.", "<")
    )
    return solved.result
