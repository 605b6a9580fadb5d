"""What a caller supposes, beside what the model assumes.

Invariant: the responses have one mean and one covariance. A caller's replaces the model's: with both in force,
E(y) = Xβ + Zγ would only say that Zγ is zero, and least squares would be "proved" unbiased.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from betahat.errors import BetahatError
from betahat.model.algebra import is_zero
from betahat.model.assumptions import MEAN_ZERO_ERRORS, Assumption, Equal, HasCovariance, HasMean
from betahat.model.atoms import Variable
from betahat.model.base import Expr, free, shape
from betahat.model.linear_model import LinearModel
from betahat.model.operators import Expectation, Moment, Variance
from betahat.model.walk import subexpressions

_LAWS = {Expectation: HasMean, Variance: HasCovariance}


def _law_stated(fact: Assumption, m: LinearModel) -> Assumption:
    """E(v) = c or Var(v) = c, either way round, as a law of v, where v is the responses or the errors."""
    conditions = [(), (m.X,)] if m.regressors == "fixed" else [(m.X,)]
    for moment, value in (fact.operands, fact.operands[::-1]) if isinstance(fact, Equal) else ():
        if type(moment) in _LAWS and moment.arg in (m.y, m.epsilon) and tuple(moment.given) in conditions:
            is_known = m.y not in free(value) and not any(isinstance(part, Moment) for part in subexpressions(value))
            if is_known and shape(value) == shape(moment):
                return _LAWS[type(moment)](moment.arg, value)
    return fact


def _of_responses(fact: Assumption, m: LinearModel) -> Assumption:
    """The errors are defined as y − Xβ, so a law of theirs is one of y."""
    if isinstance(fact, HasCovariance) and fact.variable == m.epsilon:
        return HasCovariance(m.y, fact.covariance)
    if isinstance(fact, HasMean) and fact.variable == m.epsilon:
        return HasMean(m.y, m.X * m.beta if is_zero(fact.mean) else m.X * m.beta + fact.mean)
    return fact


def in_force(assumptions: Iterable[Assumption], m: LinearModel) -> tuple[Assumption, ...]:
    """The assumptions in order. A later law of the responses takes the place of an earlier one that differs."""
    found: dict[object, Assumption] = {}
    for fact in assumptions:
        law = _of_responses(_law_stated(fact, m), m)
        key = type(law) if isinstance(law, (HasMean, HasCovariance)) and law.variable == m.y else fact
        if key not in found:
            found[key] = fact
        elif found[key].operands != law.operands:
            found[key] = law
    return tuple(found.values())


def refuse_second_model(values: Sequence[Expr], assumptions: Sequence[Assumption], m: LinearModel) -> None:
    """Beside E(y) = Xβ, the equation y = Xβ + Zγ + u does not change a moment, though it is surely meant to."""
    if not any(fact.name == MEAN_ZERO_ERRORS and fact in m.assumptions for fact in assumptions):
        return
    for fact in assumptions:
        is_model = isinstance(fact, Equal) and m.y in fact.operands and m.beta in fact.names
        further = {name for name in fact.names if isinstance(name, Variable)} - {m.y, m.X, m.beta}
        if is_model and further and any(isinstance(part, Moment) for part in subexpressions(*values)):
            raise BetahatError(f"{fact} is a second model; state the mean that it gives, such as E(y) = Xβ + Zγ")
