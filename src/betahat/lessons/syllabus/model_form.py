"""The model in matrices, and the way from there to one observation."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Heading
from betahat.lessons.topic import lesson
from betahat.model import Entry, LinearModel, ShapeError
from betahat.model.linear_model import REGRESSORS
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r
from betahat.typeset import expand

_MOST = 8


@lesson("model", "The linear model", place=10, sized=True, needs={"regressors": REGRESSORS})
def model_form(m: LinearModel) -> Items:
    """The model as one equation for each observation, and in matrices."""
    yield "The response is a linear combination of the predictors, plus a random error."
    yield expand(m, ["observation", "compact", "matrices", "product", "equations"], dimensions=True, most=_MOST)
    try:
        m.beta * m.X
    except ShapeError:
        yield say(
            "The order of the factors matters. {} is {} and {} is {}, so {} exists and has a row for each observation. "
            "In the other order, the one column of {} would have to match the {} rows of {}.",
            *(m.X, Dimensions(m.X), m.beta, Dimensions(m.beta), m.X * m.beta, m.beta, m.n, m.X),
        )

    yield Heading("From the matrices back to one row")
    yield say("Write {} for row {} of {}, taken as a column vector.", m.row(m.i), m.i, m.X)
    yield (
        Chain(m.y.at(m.i), m)
        .becomes(Entry(m.X * m.beta + m.epsilon, m.i), "Substitute the model.")
        .apply(r.entries, routine=False)
        .apply(r.entry_of_product)
    )
