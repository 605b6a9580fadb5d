"""Several responses on the same predictors."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Result, Theorem
from betahat.lessons.syllabus.hat_matrix import fitted_values
from betahat.lessons.topic import lesson
from betahat.model import Column, LinearModel
from betahat.model.linear_model import MOST_PREDICTORS
from betahat.rewrite import Chain, Topic, say
from betahat.typeset import expand

_COUNTS = range(2, MOST_PREDICTORS + 1)


@lesson("several-responses", "Several responses", place=36, after=["ols"], needs={"responses": _COUNTS})
def several_responses(m: LinearModel) -> Items:
    """One product fits every response, and each gets what it would get alone."""
    X, Y, B = m.X, m.y, m.beta_hat
    yield "Responses that share their predictors can stand side by side, each with its own column of coefficients."
    yield expand(m, ["compact", "matrices"])
    whole = Chain(B, m).unfold(B, reason="Column by column.")
    yield Theorem("Fitting all the responses together is the same as fitting each alone:", whole)
    yield say(
        "No coefficient belongs to two responses, so each sum of squares can be minimised on its own, as in {}. "
        "For response {},",
        *(Topic("ols"), m.j),
    )
    yield Chain(Column(B, m.j), m).becomes((X.T * X).inv() * X.T * Column(Y, m.j), "Least squares for this response.")
    yield "The matrix in front is the same for every response, so one product gives all the columns."
    yield Result(whole)
    yield "One hat matrix serves for all the responses too."
    yield fitted_values(m)
    return whole.result
