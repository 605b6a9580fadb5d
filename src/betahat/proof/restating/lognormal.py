"""The mean of an exponential of normal variables: E(eᶻ) = exp(E(z) + Var(z)/2)."""

from __future__ import annotations

from betahat import model as m
from betahat.model import Expr
from betahat.model.operators import Moment
from betahat.proof.calculus import degree
from betahat.proof.laws import Laws
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import free_in
from betahat.proof.verdict import Undecided


def solve_logarithms(claim: Prepared) -> None:
    """log y = z defines y, which is then positive without its being said."""
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Equal) and isinstance(fact.lhs, m.Log)]:
        variable = fact.lhs.arg
        unspoken = claim.laws.random and not any(variable in m.free(side) for side in claim.sides)
        if variable in m.free(fact.lhs) - m.free(fact.rhs) and (unspoken or m.nodes_of(Moment, *claim.sides)):
            claim.restate(fact, m.Equal(variable, m.Exp(fact.rhs)))
            claim.facts.pop(m.Greater(variable, 0), None)


def _factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, m.Named):
        return _factors(expr.definition)
    if isinstance(expr, m.Times) and all(map(m.is_scalar, expr.args)):
        return [factor for part in expr.args for factor in _factors(part)]
    if isinstance(expr, m.Power) and expr.exponent == 2:
        return _factors(expr.base) * 2
    return [expr]


def _averaged(claim: Prepared, laws: Laws, node: Expr, variable: Expr) -> Expr | None:
    """With one normal variable averaged out, if it stands only in exponents, with constant weights."""
    own = [factor for factor in _factors(node.arg) if variable in m.free(factor)]
    rest = [factor for factor in _factors(node.arg) if variable not in m.free(factor)]
    parents = laws.ancestors(variable)
    others = (laws.random & node.free) - parents - {variable}
    apart = laws.between([variable], others)
    if not own or not all(isinstance(factor, m.Exp) for factor in own) or apart is None or (others and parents):
        return None
    exponent = m.plus(*(factor.arg for factor in own))
    level = m.replace(exponent, {variable: m.Zeros(*m.shape(variable))})
    try:
        part = reduced(m.minus(exponent, level), ())
        if degree(exponent, variable) != 1 or laws.random & m.free(part) != {variable}:
            return None
    except Undecided:
        return None
    claim.spent += tuple(source for fact in (laws.normal[variable], *apart) for source in claim.facts[fact])
    mean, spread = (kind(part, *sorted(parents, key=str)) for kind in (m.Expectation, m.Variance))
    factor, rest = m.Exp(m.plus(mean, m.Over(spread, 2))), [*rest, m.Exp(level)]
    if parents:
        return node.with_operands(m.times(factor, *rest), *node.given)
    return m.Times(factor, _worked_out(claim, laws, node.with_operands(m.times(*rest), *node.given)))


def _worked_out(claim: Prepared, laws: Laws, node: Expr) -> Expr:
    if isinstance(node, m.Covariance):
        first, second = node.args[0], node.args[node.arity - 1]
        parts = [m.Expectation(each, *node.given) for each in (m.Times(first, second), first, second)]
        found = [_worked_out(claim, laws, part) for part in parts]
        return node if found == parts else m.minus(found[0], m.Times(*found[1:]))
    conditions = free_in(node.given)
    for variable in laws.normal:
        if variable not in conditions and (value := _averaged(claim, laws, node, variable)) is not None:
            return value
    return node


def average_exponentials(claim: Prepared) -> None:
    nodes = [node for node in m.nodes_of(Moment, *claim.sides) if m.is_scalar(node) and m.nodes_of(m.Exp, node)]
    if nodes:
        found = {node: _worked_out(claim, claim.laws, node) for node in nodes}
        claim.sides = [m.replace(side, found) for side in claim.sides]
