"""The matrix that turns responses into fitted values."""

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson, recalled
from betahat.model import LinearModel
from betahat.rewrite import Chain, say
from betahat.rewrite import rules as r


@recalled
def fitted_values(m: LinearModel) -> Chain:
    return Chain(m.fitted, m).unfold(m.fitted).unfold(m.beta_hat).fold(m.hat_matrix)


@recalled
def trace(m: LinearModel) -> Chain:
    H = m.hat_matrix
    return (
        Chain(H.trace(), m)
        .unfold(H)
        .apply(r.cycle_trace_back)
        .apply(r.cancel_inverses, routine=False)
        .apply(r.trace_of_identity, r.trace_of_scalar)
    )


@lesson("hat-matrix", "Fitted values and the hat matrix", place=30, after=["ols"])
def hat_matrix(m: LinearModel) -> Items:
    """The fitted values are a projection of the responses."""
    H, X = m.hat_matrix, m.X
    yield "The fitted values are a linear function of the responses, by way of the hat matrix"
    yield Define(H)
    yield fitted_values(m)

    yield Heading("Properties of the hat matrix")
    yield "It is symmetric."
    symmetric = Chain(H.T, m).unfold(H).apply(r.transpose).fold(H)
    yield symmetric
    yield "It is idempotent: fitting the fitted values again changes nothing."
    idempotent = Chain(H * H, m).unfold(H).apply(r.cancel_inverses, routine=False).fold(H)
    yield idempotent
    yield say("It leaves the columns of {} as they are.", X)
    keeps = Chain(H * X, m).unfold(H).apply(r.cancel_inverses, routine=False)
    yield keeps
    if m.intercept:
        yield say("With an intercept, one of them holds ones, so {}.", (H * m.ones, "=", m.ones))
    yield "The trace of the hat matrix counts the coefficients."
    yield trace(m)
    yield Result(symmetric, idempotent, keeps, trace(m))
    return fitted_values(m).result
