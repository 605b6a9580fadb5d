"""What a caller may not suppose beside the model."""

from __future__ import annotations

from collections.abc import Sequence

from betahat.errors import BetahatError
from betahat.model.assumptions import Assumption, Equal, HasMean
from betahat.model.atoms import Variable
from betahat.model.base import Expr
from betahat.model.linear_model import LinearModel
from betahat.model.operators import Expectation, Moment
from betahat.model.walk import nodes_of


def refuse_second_model(values: Sequence[Expr], assumptions: Sequence[Assumption], m: LinearModel) -> None:
    """Beside E(y) = Xβ, the equation y = Xβ + Zγ + u does not change a moment, though it is surely meant to."""
    for fact in assumptions:
        is_model = isinstance(fact, Equal) and m.y in fact.operands and m.beta in fact.names
        further = is_model and {name for name in fact.names if isinstance(name, Variable)} - {m.y, m.X, m.beta}
        if further and nodes_of(Moment, *values) and _has_usual_mean(assumptions, m):
            raise BetahatError(f"{fact} is a second model; state the mean that it gives, such as E(y) = Xβ + Zγ")


def _has_usual_mean(assumptions: Sequence[Assumption], m: LinearModel) -> bool:
    means = [fact for fact in assumptions if isinstance(fact, HasMean) and fact.variable in (m.y, m.epsilon)]
    averaged = {node.arg for fact in assumptions for node in nodes_of(Expectation, *fact.operands)}
    return len(means) == 1 and means[0] in m.assumptions and m.y not in averaged
