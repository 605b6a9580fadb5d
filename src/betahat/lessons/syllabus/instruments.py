"""Instrumental variables, for predictors that are correlated with the errors."""

import sympy as sp

from betahat.lessons.derivation import Assume, Cited, Define, Heading, Items, Result
from betahat.lessons.registry import lesson, variant
from betahat.lessons.syllabus.ols import candidate
from betahat.model import Assumption, LinearModel, Nonsingular, Variable
from betahat.rewrite import Chain, Dimensions, Solving, say
from betahat.rewrite import rules as r

NEEDS = {"regressors": "endogenous"}
_VALID = [
    Assumption(name="random-sample", words="the observations are a random sample with finite variances"),
    Assumption(name="valid-instruments", words="each instrument times the error has mean zero"),
    Assumption(name="relevant-instruments", words="the mean products of instruments and predictors have full rank"),
]


@lesson("instrumental-variables", "Instrumental variables", place=84, after=["unbiasedness"], needs=NEEDS)
def instrumental_variables(m: LinearModel) -> Items:
    """The estimator for predictors that are correlated with the errors, and two-stage least squares."""
    X, y, b, Z = m.X, m.y, candidate(m), Variable("Z", m.n, m.p)
    relevant = [Nonsingular(Z.T * X)]

    yield say(
        "If {} is random and correlated with the errors, least squares is in general biased however large the "
        "sample. Let {} be an "
        "{} matrix of instruments: variables that are uncorrelated with the errors, but related to {}. Assume",
        *(X, Z, Dimensions(Z), X),
    )
    yield Assume(*relevant)
    yield "Make the residuals orthogonal to the instruments, in place of the predictors."
    solved = (
        Solving(Z.T * (y - X * b), 0, m, relevant, unknowns=b, reason="The estimating equations.")
        .apply(r.distribute)
        .isolate(b, routine=True)
        .premultiply((Z.T * X).inv())
        .apply(r.cancel_inverses, routine=False)
    )
    yield solved
    estimator = m.named("beta_hat_IV", solved.result)
    yield "Call the solution the instrumental-variables estimator, and write it in terms of the errors."
    yield Define(estimator)
    error = (
        Chain(estimator, m, relevant)
        .unfold(estimator)
        .use(y, X * m.beta + m.epsilon, reason="Substitute the model.")
        .apply(r.distribute)
        .apply(r.cancel_inverses, routine=False)
        .becomes(m.beta + (Z.T * X / m.n).inv() * (Z.T * m.epsilon / m.n), "Write both factors as averages.")
    )
    yield error
    yield Cited(
        say(
            "By the law of large numbers, {} tends to zero and {} to a fixed invertible matrix, so the estimator is "
            "consistent. It is not unbiased in general.",
            *(Z.T * m.epsilon / m.n, Z.T * X / m.n),
        ),
        provided=_VALID,
    )

    yield Heading("Two-stage least squares")
    m = variant(m, n=None, k=None)  # The number of instruments is generic, and must lie between the two.
    X, y = m.X, m.y
    V = Variable("V", m.n, sp.Symbol("q", integer=True, positive=True))
    projection = m.named("P_V", V * (V.T * V).inv() * V.T)
    predicted = m.named("X_hat", projection * X)
    two_stage = m.named("beta_hat_TSLS", (predicted.T * predicted).inv() * predicted.T * y)
    yield say(
        "There may be more instruments than predictors: let {} be an {} matrix of them. First "
        "regress {} on {}, and then "
        "{} on the fitted values.",
        *(V, Dimensions(V), X, V, y),
    )
    yield Define(projection, predicted)
    stages = (
        Chain(two_stage, m).unfold(two_stage).unfold(predicted).apply(r.transpose).apply(r.idempotent, routine=False)
    )
    yield stages
    yield Result(stages)
    return solved.result
