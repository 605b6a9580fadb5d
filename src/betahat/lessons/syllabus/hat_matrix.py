"""The matrix that turns responses into fitted values."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.topic import lesson, recalled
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
    symmetric = Chain(H.T, m).unfold(H).apply(r.transpose).fold(H)
    idempotent = Chain(H * H, m).unfold(H).apply(r.cancel_inverses, routine=False).fold(H)
    keeps = Chain(H * X, m).unfold(H).apply(r.cancel_inverses, routine=False)
    yield "The fitted values are a linear function of the responses, by way of the hat matrix"
    yield Define(H)
    yield fitted_values(m)
    yield Result(fitted_values(m))

    yield Heading("Properties of the hat matrix")
    yield Theorem(
        say("The hat matrix is the orthogonal projection onto the column space of {}:", X),
        *(symmetric, idempotent, keeps, trace(m)),
    )
    yield say("It is symmetric, because {} and its inverse are.", X.T * X)
    yield symmetric
    yield "It is idempotent: fitting the fitted values again changes nothing."
    yield idempotent
    yield say("It leaves the columns of {} unchanged.", X)
    yield keeps
    yield "Its trace is the number of coefficients."
    yield trace(m)
    if m.intercept:
        yield say("With an intercept, {} has a column of ones, so in particular {}.", X, (H * m.ones, "=", m.ones))
    return fitted_values(m).result
