"""Least squares with a penalty on the size of the coefficients."""

import sympy as sp

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.linear_estimators import SPHERICAL, mean_of, variance_of
from betahat.lessons.syllabus.ols import candidate
from betahat.lessons.syllabus.variance import covariance_matrix
from betahat.model import Differ, Greater, LinearModel, Norm, Times, Var, Variable, Zeros, gradient
from betahat.model.views import Applied
from betahat.rewrite import Chain, Solving, Topic, say
from betahat.rewrite import rules as r
from betahat.rewrite.terms import identity


@lesson("ridge", "Ridge regression", place=75, after=["variance"], needs=SPHERICAL)
def ridge(m: LinearModel) -> Items:
    """A penalty on the coefficients trades some bias for a smaller variance."""
    X, y, b, z = m.X, m.y, candidate(m), Variable("z", m.p)
    penalty = sp.Symbol("lambda", positive=True)
    S = Applied((y - X * b).T * (y - X * b) + penalty * b.T * b, "criterion", b)
    shifted = X.T * X + penalty * identity(m.p)

    yield say(
        "For a fixed {}, add a penalty on the length of the coefficients to the sum of squares.", Greater(penalty, 0)
    )
    yield Define(S)
    if m.intercept:
        yield "Here the intercept is penalised too. To spare it, centre the data and leave out the column of ones."
    yield say("The gradient is that of {}, plus that of the penalty.", Topic("ols"))
    slope = (
        Chain(gradient(S, b), m)
        .unfold(S)
        .apply(r.transpose, r.distribute, r.match_transposes, r.collect, reason="Multiply out.")
        .apply(r.differentiate)
    )
    yield slope
    solved = (
        Solving(slope.result, 0, m, unknowns=b, reason="Set the gradient to zero.")
        .divide(2)
        .isolate(b, routine=True)
        .factor(right=b)
        .premultiply(shifted.inv())
        .apply(r.cancel_inverses, routine=False)
    )
    yield solved
    estimator = m.named("beta_hat_ridge", solved.result)
    yield Define(estimator)
    nonzero = Differ(z, Zeros(m.p))
    yield say("The inverse exists even if the columns of {} are dependent, because for any {},", X, nonzero)
    yield (
        Chain(Times(z.T, shifted, z), None, [nonzero])
        .becomes(Norm(X * z) ** 2 + penalty * Norm(z) ** 2, "Multiply out; each term is a squared length.")
        .becomes(0, "The second term is positive.", ">")
    )

    yield Heading("Bias and variance")
    yield say("The estimator is pulled towards zero, so it is biased unless {} is zero.", m.beta)
    mean = (
        mean_of(estimator, m)
        .becomes(shifted.inv() * (shifted - penalty * identity(m.p)) * m.beta, "Add and subtract the penalty.")
        .becomes(m.beta - penalty * shifted.inv() * m.beta, "Multiply out, and cancel the inverse.")
    )
    yield mean
    spread = variance_of(estimator, m)
    yield "In return it varies less."
    yield spread
    yield "The gain over least squares is positive semidefinite:"
    inverse = (X.T * X).inv()
    yield (
        Chain(Var(m.beta_hat) - Var(estimator), m)
        .use(covariance_matrix(m), spread, reason="Put in the two variances.")
        .becomes(
            m.sigma**2 * shifted.inv() * (shifted * inverse * shifted - X.T * X) * shifted.inv(),
            "Take out the inverse on both sides.",
        )
        .becomes(
            m.sigma**2 * shifted.inv() * (2 * penalty * identity(m.p) + penalty**2 * inverse) * shifted.inv(),
            "Multiply out the bracket.",
        )
        .becomes(Zeros(m.p, m.p), "The bracket is positive definite.", ">=")
    )
    yield Result(mean, spread)
    return solved.result
