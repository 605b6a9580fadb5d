"""Least squares has the least variance among linear unbiased estimators."""

from betahat.lessons.derivation import Assume, Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.linear_estimators import SPHERICAL, mean_of, variance_of
from betahat.lessons.syllabus.variance import covariance_matrix
from betahat.model import Equal, LinearModel, Norm, Var, Variable, Zeros
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r


@lesson("gauss-markov", "The Gauss–Markov theorem", place=44, after=["variance"], needs=SPHERICAL)
def gauss_markov(m: LinearModel) -> Items:
    """No linear unbiased estimator has a smaller variance than least squares."""
    X, D, a = m.X, Variable("D", m.p, m.n), Variable("a", m.p)
    rival = m.named("beta_tilde", ((X.T * X).inv() * X.T + D) * m.y)
    yield say(
        "A linear estimator is a fixed matrix times {}. Let {} be the {} matrix by which that "
        "differs from least squares:",
        *(m.y, D, Dimensions(D)),
    )
    yield Define(rival)
    yield mean_of(rival, m).apply(r.distribute).apply(r.cancel_inverses, routine=False)
    unbiased = [Equal(D * X, Zeros(m.p, m.p))]
    yield say("For the estimator to be unbiased whatever {} is, we must assume", m.beta)
    yield Assume(*unbiased)

    yield Heading("Its variance")
    yield "That condition removes the cross terms."
    spread = (
        variance_of(rival, m, unbiased)
        .apply(r.distribute)
        .apply(r.assumed, r.drop_zeros)
        .apply(r.cancel_inverses, routine=False)
        .use(covariance_matrix(m), backwards=True)
    )
    yield spread
    yield say("So for any fixed column {}, such as one that picks out a coefficient or makes a prediction,", a)
    comparison = (
        Chain(Var(a.T * rival), m, unbiased)
        .apply(r.variance_of_linear)
        .use(spread, reason="From above.")
        .apply(r.distribute)
        .becomes(Var(a.T * m.beta_hat) + m.sigma**2 * Norm(D.T * a) ** 2, "A variance and a squared length.")
        .becomes(Var(a.T * m.beta_hat), "A squared length is not negative.", ">=")
    )
    yield comparison
    yield Result(comparison)
    yield "Least squares is the best linear unbiased estimator. The errors need not be normal."
    return spread.result
