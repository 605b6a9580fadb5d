"""The residuals as a linear function of the responses, and what they are orthogonal to."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.syllabus.hat_matrix import fitted_values
from betahat.lessons.topic import lesson, recalled
from betahat.model import Eye, LinearModel, Zeros
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


@recalled
def from_responses(m: LinearModel) -> Chain:
    return Chain(m.residuals, m).unfold(m.residuals).use(fitted_values(m)).factor(right=m.y).fold(m.residual_maker)


def orthogonality(m: LinearModel) -> Chain:
    """X'e = 0, from nothing but the formula for the estimator."""
    gram = m.X.T * m.X
    return (
        Chain(m.X.T * m.residuals, m)
        .unfold(m.residuals, m.fitted)
        .apply(r.distribute)
        .unfold(m.beta_hat)
        .merge()
        .apply(r.cancel_inverses, r.collect, reason=say("Since {}.", (gram * gram.inv(), "=", Eye(m.p))), routine=False)
    )


@lesson("residuals", "Residuals", place=31, after=["hat-matrix"])
def residuals(m: LinearModel) -> Items:
    """What the fit leaves over is orthogonal to the predictors."""
    e, M, H = m.residuals, m.residual_maker, m.hat_matrix
    idempotent = (
        Chain(M * M, m)
        .unfold(M)
        .apply(r.distribute, r.drop_identities)
        .merge()
        .apply(r.idempotent, r.collect, reason=say("{} is idempotent.", H), routine=False)
        .fold(M)
    )
    removes = Chain(M * m.X, m).unfold(M).apply(r.distribute, r.drop_identities).merge()
    removes = removes.becomes(Zeros(m.n, m.p), say("Since {}.", (H * m.X, "=", m.X)))
    yield say(
        "The residuals are a linear function of the responses. With the hat matrix of {}, let", Topic("hat-matrix")
    )
    yield Define(M)
    yield from_responses(m)
    yield say("The matrix {} is symmetric, since {} is. It is also idempotent,", M, H)
    yield idempotent
    yield say("and it annihilates the columns of {}.", m.X)
    yield removes

    yield Heading("Orthogonality")
    to_predictors = (
        Chain(m.X.T * e, m)
        .use(from_responses(m))
        .becomes((M * m.X).T * m.y, say("{} is symmetric.", M))
        .becomes(Zeros(m.p), say("Since {}.", removes.statement))
    )
    to_fitted = (
        Chain(m.fitted.T * e, m)
        .unfold(m.fitted)
        .apply(r.transpose)
        .merge(say("Definition of {}.", m.fitted))
        .becomes(0, say("Since {}.", to_predictors.statement))
    )
    shown = [to_predictors, to_fitted]
    yield Theorem("The residuals are orthogonal to every predictor, and to the fitted values:", *shown)
    yield "The first equation restates the normal equations, and the second follows from it."
    yield from shown
    if m.intercept:
        yield say("With an intercept, {} has a column of ones, so the residuals sum to zero.", m.X)
        total = Chain(m.sum(e.at(m.i)), m).apply(r.sum_as_product)
        shown.append(total.apply(r.annihilate, reason=say("It is the first entry of {}.", m.X.T * e), routine=False))
        yield shown[-1]
    else:
        yield "Without an intercept, the residuals need not sum to zero."
    yield Result(from_responses(m), *shown)
    return from_responses(m).result
