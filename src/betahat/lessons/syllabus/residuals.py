"""The residuals as a linear function of the responses, and what they are orthogonal to."""

from betahat.lessons.derivation import Heading, Items, Result
from betahat.lessons.registry import lesson, recalled
from betahat.lessons.syllabus.hat_matrix import fitted_values
from betahat.model import LinearModel, Zeros
from betahat.rewrite import Chain, say
from betahat.rewrite import rules as r


@recalled
def from_responses(m: LinearModel) -> Chain:
    return Chain(m.residuals, m).unfold(m.residuals).use(fitted_values(m)).factor(right=m.y).fold(m.residual_maker)


def orthogonality(m: LinearModel) -> Chain:
    """X'e = 0, from nothing but the formula for the estimator."""
    return (
        Chain(m.X.T * m.residuals, m)
        .unfold(m.residuals, m.fitted)
        .apply(r.distribute)
        .unfold(m.beta_hat)
        .apply(r.cancel_inverses, routine=False)
        .apply(r.collect)
    )


@lesson("residuals", "Residuals", place=31, after=["hat-matrix"])
def residuals(m: LinearModel) -> Items:
    """What the fit leaves over is orthogonal to the predictors."""
    e, M = m.residuals, m.residual_maker
    yield "The residuals, too, are a linear function of the responses."
    yield from_responses(m)
    yield say("The matrix {} is symmetric, since {} is. It is also idempotent.", M, m.hat_matrix)
    yield (
        Chain(M * M, m)
        .unfold(M)
        .apply(r.distribute, r.drop_identities)
        .apply(r.idempotent, routine=False)
        .apply(r.collect)
        .fold(M)
    )
    yield say("It leaves nothing of the columns of {}.", m.X)
    removes = (
        Chain(M * m.X, m)
        .unfold(M)
        .apply(r.distribute, r.drop_identities)
        .apply(r.annihilate, routine=False)
        .apply(r.collect)
    )
    yield removes

    yield Heading("Orthogonality")
    yield "The residuals are therefore orthogonal to every predictor, and hence to the fitted values."
    to_predictors = (
        Chain(m.X.T * e, m)
        .use(from_responses(m))
        .becomes((M * m.X).T * m.y, say("{} is symmetric.", M))
        .becomes(Zeros(m.p), say("Since {}.", removes.statement))
    )
    yield to_predictors
    to_fitted = (
        Chain(m.fitted.T * e, m)
        .unfold(m.fitted)
        .apply(r.transpose)
        .becomes(0, say("Since {}.", to_predictors.statement))
    )
    yield to_fitted
    shown = [from_responses(m), to_predictors, to_fitted]
    if m.intercept:
        yield "With an intercept, one of the columns holds ones, so the residuals add up to zero."
        total = (
            Chain(m.sum(e.at(m.i)), m)
            .apply(r.sum_as_product)
            .apply(r.annihilate, reason=say("It is the first entry of {}.", m.X.T * e), routine=False)
        )
        yield total
        shown.append(total)
    else:
        yield "Without an intercept, the residuals need not add up to zero."
    yield Result(*shown)
    return from_responses(m).result
