"""Least squares and ridge regression in the singular vectors of X."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import SPHERICAL
from betahat.lessons.topic import lesson
from betahat.model import SVD, Expr, Greater, LinearModel, SumOver, Var
from betahat.model.terms import identity
from betahat.rewrite import Chain, Dimensions, Topic, say
from betahat.rewrite import rules as r

_TERMS = "One term for each singular value."


@lesson("svd", "The singular value decomposition", place=76, after=["ridge"], needs=SPHERICAL)
def svd(m: LinearModel) -> Items:
    """In the singular vectors, least squares is one division for each direction, and ridge shrinks the weak ones."""
    X, y, j, parts = m.X, m.y, m.j, SVD(m.X)
    U, D, V, d, u, v = parts.U, parts.D, parts.V, parts.d.at(j), parts.u(j), parts.v(j)
    *orthonormal, factored, positive, descending = given = parts.assumptions

    def total(term: Expr) -> Expr:
        return SumOver(term, j, 1, m.p)

    yield say(
        "Which combinations of the coefficients do the data determine well? Every matrix of full column rank has a "
        "singular value decomposition, in which {} is {}, {} is square, and both have orthonormal columns:",
        *(U, Dimensions(U), V),
    )
    yield Assume(factored, *orthonormal)
    yield say("The middle factor is diagonal, {}, and holds the singular values:", (D, "=", D.definition))
    yield Assume(positive, descending)
    gram = (
        Chain(X.T * X, m, [factored])
        .use(factored)
        .apply(r.transpose)
        .merge("Substitute.")
        .assuming(*orthonormal)
        .becomes(V * D**2 * V.T, say("The columns of {} are orthonormal.", U))
    )
    estimator = (
        Chain(m.beta_hat, m, given)
        .unfold(m.beta_hat)
        .use((X.T * X).inv(), V * D**-2 * V.T)
        .use(factored)
        .apply(r.transpose)
        .merge()
        .merge("Substitute.")
        .becomes(V * D.inv() * U.T * y, say("The columns of {} are orthonormal.", V))
    )
    fitted = (
        Chain(m.fitted, m, given)
        .unfold(m.fitted)
        .use(estimator, factored)
        .merge("Substitute.")
        .becomes(U * U.T * y, "The middle cancels.")
        .becomes(total(u * u.T * y), _TERMS)
    )
    estimator = estimator.becomes(total(u.T * y / d * v), _TERMS)
    yield Theorem(
        say("Least squares finds the coordinate of {} along each {}, and divides it by {}:", y, u, d),
        *(estimator, fitted),
    )
    yield say("The columns {} of {} are the eigenvectors of {}, so its inverse needs only reciprocals.", v, V, X.T * X)
    yield from (gram, estimator, fitted)
    yield say(
        "A small singular value marks a direction {} in which the predictors are nearly collinear. Dividing by it "
        "magnifies the noise:",
        v,
    )
    spread = (
        Chain(Var(m.beta_hat), m)
        .work_out(reason=say("From {}.", Topic("variance")))
        .assuming(*given)
        .becomes(m.sigma**2 * total(v * v.T / d**2), "Invert each eigenvalue.")
    )
    yield spread
    yield Result(estimator, spread)

    yield Heading("What ridge regression does")
    penalty = sp.Symbol("lambda", positive=True)
    ridge = penalty * identity(m.p)
    smoother = m.named("H_lambda", X * (X.T * X + ridge).inv() * X.T)
    shrinkage = d**2 / (d**2 + penalty)
    yield say(
        "With the penalty {} of {}, the fitted values are {} times {}.",
        Greater(penalty, 0),
        Topic("ridge"),
        smoother,
        y,
    )
    shrunk = (
        Chain(smoother, m)
        .unfold(smoother)
        .assuming(*given)
        .becomes(U * D * (D**2 + ridge).inv() * D * U.T, say("The penalty adds {} to each eigenvalue.", penalty))
        .becomes(total(shrinkage * u * u.T), _TERMS)
    )
    yield shrunk
    yield (
        "Each coordinate is shrunk, and most where the singular value is small and the noise is greatest. The factors "
        "add up to the effective degrees of freedom."
    )
    freedom = Chain(smoother.trace(), m, given).becomes(total(shrinkage), say("Each {} has length one.", u))
    yield freedom
    return estimator.result
