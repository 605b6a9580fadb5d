"""Least squares has the least variance among linear unbiased estimators."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import SPHERICAL, mean_of, variance_of
from betahat.lessons.syllabus.variance import covariance_matrix
from betahat.lessons.topic import lesson
from betahat.model import Equal, LinearModel, Norm, Var, Variable, Zeros
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r


@lesson("gauss-markov", "The Gauss–Markov theorem", place=44, after=["variance"], needs=SPHERICAL)
def gauss_markov(m: LinearModel) -> Items:
    """No linear unbiased estimator has a smaller variance than least squares."""
    X, D, a = m.X, Variable("D", m.p, m.n), Variable("a", m.p)
    rival = m.named("beta_tilde", ((X.T * X).inv() * X.T + D) * m.y)
    unbiased = [Equal(D * X, Zeros(m.p, m.p))]
    spread = (
        variance_of(rival, m, unbiased)
        .apply(r.distribute)
        .apply(r.assumed, r.drop_zeros)
        .apply(r.cancel_inverses, routine=False)
        .use(covariance_matrix(m), backwards=True)
    )
    comparison = (
        Chain(Var(a.T * rival), m, unbiased)
        .apply(r.variance_of_linear)
        .use(spread, reason="From above.")
        .becomes(Var(a.T * m.beta_hat) + m.sigma**2 * Norm(D.T * a) ** 2, "Multiply out.")
        .becomes(Var(a.T * m.beta_hat), "A squared length is never negative.", ">=")
    )
    yield say(
        "Can another linear unbiased estimator be more precise than least squares? A linear estimator is a fixed "
        "matrix times {}, so for some {} matrix {} it is",
        *(m.y, Dimensions(D), D),
    )
    yield Define(rival)
    yield "Its mean is"
    yield mean_of(rival, m).apply(r.distribute, r.cancel_inverses, routine=False)
    yield say("So it is unbiased for every {} if and only if", m.beta)
    yield Assume(*unbiased)
    yield Theorem(
        say(
            "If the errors are uncorrelated, with mean zero and equal variances, least squares is the best linear "
            "unbiased estimator. For every linear unbiased {} and every fixed vector {},",
            *(rival, a),
        ),
        comparison,
        name="Gauss–Markov",
    )
    yield "Unbiasedness removes the cross terms from the covariance matrix."
    yield spread
    yield "The excess is positive semidefinite, so it cannot lower the variance of any linear combination."
    yield comparison
    yield Result(comparison)
    yield say("The vector {} may pick out one coefficient, or make a prediction. The errors need not be normal.", a)
    return spread.result
