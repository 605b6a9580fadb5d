"""Least squares with a penalty on the size of the coefficients."""

import sympy as sp

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import SPHERICAL, mean_of, variance_of
from betahat.lessons.syllabus.ols import candidate, expansion, inverted, stationary
from betahat.lessons.syllabus.variance import covariance_matrix
from betahat.lessons.topic import lesson
from betahat.model import Differ, Greater, LinearModel, Norm, Times, Var, Variable, Zeros, gradient
from betahat.model.terms import identity
from betahat.model.views import Applied
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


@lesson("ridge", "Ridge regression", place=75, after=["variance"], needs=SPHERICAL)
def ridge(m: LinearModel) -> Items:
    """A penalty on the coefficients trades some bias for a smaller variance."""
    X, y, b, z = m.X, m.y, candidate(m), Variable("z", m.p)
    penalty = sp.Symbol("lambda", positive=True)
    S = Applied((y - X * b).T * (y - X * b) + penalty * b.T * b, "criterion", b)
    shifted = X.T * X + penalty * identity(m.p)

    slope = expansion(Chain(gradient(S, b), m).unfold(S)).summary("Multiply out.").apply(r.differentiate)
    solved = inverted(stationary(slope, m).factor(right=b).merge("Collect the terms in the coefficients."), shifted)
    estimator = m.named("beta_hat_ridge", solved.result)
    formula = Chain(estimator, m).unfold(estimator)

    yield say(
        "For a fixed {}, add a penalty on the length of the coefficients to the sum of squares.", Greater(penalty, 0)
    )
    yield Define(S)
    if m.intercept:
        yield "Here the intercept is penalised too. To avoid that, centre the data and leave out the column of ones."
    yield Theorem("The penalised sum of squares has a unique minimum, at the ridge estimator", formula)
    yield say("The gradient is that of {}, plus that of the penalty.", Topic("ols"))
    yield slope
    yield solved
    nonzero = Differ(z, Zeros(m.p))
    yield say(
        "The inverse exists, and the solution is a minimum, even if the columns of {} are dependent. For any {},",
        X,
        nonzero,
    )
    yield (
        Chain(Times(z.T, shifted, z), None, [nonzero])
        .becomes(Norm(X * z) ** 2 + penalty * Norm(z) ** 2, "Multiply out; each term is a squared length.")
        .becomes(0, "The second term is positive.", ">")
    )
    yield Result(formula)
    yield pictures.ridge_path(m, penalty=penalty)

    yield Heading("Bias and variance")
    mean = (
        mean_of(estimator, m)
        .becomes(shifted.inv() * (shifted - penalty * identity(m.p)) * m.beta, "Add and subtract the penalty.")
        .becomes(m.beta - penalty * shifted.inv() * m.beta, "Multiply out, and cancel the inverse.")
    )
    spread, inverse = variance_of(estimator, m), (X.T * X).inv()
    gain = (
        Chain(Var(m.beta_hat) - Var(estimator), m)
        .use(covariance_matrix(m), spread, reason="Substitute the two variances.")
        .becomes(
            m.sigma**2 * shifted.inv() * (shifted * inverse * shifted - X.T * X) * shifted.inv(),
            "Factor out the inverse on both sides.",
        )
        .becomes(
            m.sigma**2 * shifted.inv() * (2 * penalty * identity(m.p) + penalty**2 * inverse) * shifted.inv(),
            "Multiply out the bracket.",
        )
        .becomes(Zeros(m.p, m.p), "The bracket is positive definite.", ">=")
    )
    yield Theorem(
        "The ridge estimator is biased towards zero, but has a smaller variance than least squares:", mean, gain
    )
    yield "It is linear in the responses, so its mean is"
    yield mean
    yield "and its covariance matrix is"
    yield spread
    yield "The difference from that of least squares is positive semidefinite."
    yield gain
    yield Result(mean, spread)
    return solved.result
