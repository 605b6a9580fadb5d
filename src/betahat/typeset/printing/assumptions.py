"""Assumptions as statements in a book's notation."""

from __future__ import annotations

from betahat import model as m
from betahat.model import Expr
from betahat.model import assumptions as facts
from betahat.typeset.statements import Math, Relation, equal


def _is_response(variable: Expr, model: m.LinearModel) -> bool:
    """At any size, since a topic may be derived at a generic n in a document about one table."""
    return isinstance(variable, m.Variable) and (variable.name, variable.cols) == (model.y.name, model.q)


def phrase(fact: m.Assumption, model: m.LinearModel | None = None) -> tuple[Math, ...]:
    """The parts of its statement. What the model assumes of y is said of the errors, as books say it."""
    if not fact.operands or (fact.name and isinstance(fact, m.IID)):
        return (fact.words,)
    if fact.name == facts.FULL_RANK and isinstance(fact.operands[0], m.Times):
        return fact.operands[0].args[-1], " has full column rank"
    if fact.name == facts.INTERCEPT and isinstance(fact.operands[0], m.Times):
        return "the first column of ", fact.operands[0].args[0], " is ", fact.operands[1]
    subject, given, ours = fact.operands[0], None, False
    if model is not None and fact.name and _is_response(subject, model):
        subject, given, ours = model.epsilon, None if model.regressors == "fixed" else model.X, True
    if isinstance(fact, m.HasMean):
        return (equal(m.E(subject, given), m.Zeros(*subject.shape) if ours else fact.mean),)
    if isinstance(fact, m.HasCovariance):
        return (equal(m.Var(subject, given), fact.covariance),)
    if isinstance(fact, m.HasLaw):
        return (Relation(subject, "~", fact.law),)
    if isinstance(fact, m.Nonsingular) and m.is_scalar(subject):
        return (Relation(subject, "!=", 0),)
    if isinstance(fact, m.IsNormal) and not m.is_scalar(subject):
        return subject, " is multivariate normal", *((" given ", given) if given else ())
    if not isinstance(fact, (m.Equal, m.Differ, m.Greater)):
        return tuple(subject if part is fact.operands[0] else part for part in fact.phrase)
    if isinstance(fact, m.Greater) and fact.lhs.is_Number and not fact.rhs.is_Number:
        return (Relation(fact.rhs, "<" if fact.strict else "<=", fact.lhs),)
    sign = "=" if isinstance(fact, m.Equal) else "!=" if isinstance(fact, m.Differ) else ">" if fact.strict else ">="
    return (Relation(fact.lhs, sign, fact.rhs),)
