"""The mean and the covariance matrix of the errors."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Heading, Result
from betahat.lessons.topic import has_own_covariance, lesson
from betahat.model import E, Expr, LinearModel, Var, Variable
from betahat.model.views import WrittenOut
from betahat.rewrite import Chain, say
from betahat.rewrite import rules as r

_SHAPES = {
    "heteroskedastic": "Here the errors are uncorrelated, but each has its own variance.",
    "general": "Here the errors may be correlated, and may have different variances.",
}


def _by_entries(moment: Expr, m: LinearModel, reason: str) -> Chain:
    return Chain(moment, m).becomes(WrittenOut(moment), reason)


@lesson("error-vector", "The error vector", place=11, after=["model"], needs={"regressors": "fixed"})
def error_vector(m: LinearModel) -> Items:
    """The mean and the covariance matrix of the errors, and so of the responses."""
    epsilon, model = m.epsilon, m.X * m.beta + m.epsilon
    yield "The mean of a random vector is the vector of its means. The model sets each of them to zero."
    yield _by_entries(E(epsilon), m, "Entry by entry.").work_out(reason="Every error has mean zero.")
    yield "Its covariance matrix has the variances on the diagonal, and the covariances off it."
    yield _by_entries(Var(epsilon), m, "Entry by entry.")
    kind = "general" if has_own_covariance(m) else m.errors
    yield _SHAPES.get(kind, "The errors are assumed to be uncorrelated, and all to have the same variance.")
    spread = Chain(Var(epsilon), m).becomes(WrittenOut(m.covariance), "By assumption.")
    yield spread.becomes(m.covariance, "In matrix notation.")

    yield Heading("The responses")
    A, v = Variable("A", m.p, m.n), epsilon
    yield say(
        "Two rules give the moments of a linear function. For a constant matrix {}, we have {} and {}.",
        *(A, (E(A * v), "=", A * E(v)), (Var(A * v), "=", A * Var(v) * A.T)),
    )
    mean = Chain(E(m.y), m).use(m.y, model, reason="Substitute the model.").apply(r.linearity)
    mean = mean.apply(r.known_moments, r.drop_zeros)
    variance = Chain(Var(m.y), m).use(m.y, model, reason="Substitute the model.").apply(r.drop_constants)
    variance = variance.apply(r.known_moments)
    yield say(
        "In the model, {} is constant, so it shifts the mean and leaves the covariance matrix alone.", m.X * m.beta
    )
    yield mean
    yield variance
    yield Result(mean, variance)
