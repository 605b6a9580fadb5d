"""Which variables are random, and which of them are independent.

Invariant: a variable with a stated moment is random, and independence is a fact that a proof has to cite.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import RANDOM_X, Comparison
from betahat.model.operators import Moment
from betahat.model.random import JointlyIndependent
from betahat.proof.calculus import order
from betahat.proof.facts import CONSTRAINTS, found_in
from betahat.proof.laws import Laws, inside
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import is_size_or_index
from betahat.proof.verdict import Undecided

_MOMENTS = {m.HasMean: m.Expectation, m.HasCovariance: m.Variance}
_OF_WHOLE_VARIABLES = (m.IsNormal, m.Independent, m.IID)


def _is_variable(expr: Expr) -> bool:
    return isinstance(expr, (m.Variable, sp.Symbol))


def _variables(expr: Expr) -> list[Expr]:
    return sorted((name for name in m.free(expr) if not is_size_or_index(name)), key=str)


def is_errors(expr: Expr) -> bool:
    return isinstance(expr, m.Named) and expr.name == "epsilon"


def _response(errors: Expr) -> Expr:
    return errors.definition.args[0]


def _is_spread(moment: Expr) -> bool:
    """A conditional variance, or the covariance matrix of all the errors."""
    if moment.given:
        return type(moment) is m.Variance or type(moment.arg) is m.Power
    return any(is_errors(part) and moment.shape == (part.shape[0],) * 2 != (1, 1) for part in m.subexpressions(moment))


def _errors_as_variable(claim: Prepared) -> None:
    """With endogenous regressors, what is said of the errors cannot be said of y instead."""
    laws = claim.laws
    subjects = [part for fact in claim.facts if isinstance(fact, _OF_WHOLE_VARIABLES) for part in fact.operands]
    subjects += m.subexpressions(*(node for fact in claim.facts for node in found_in(Moment, fact) if _is_spread(node)))
    if errors := next((part for part in subjects if is_errors(part) and _response(part) not in laws.means), None):
        own = m.Variable("epsilon", *errors.shape)
        mean = m.Negated(m.replace(errors.definition, {_response(errors): m.Zeros(*errors.shape)}))
        for fact in [fact for fact in claim.facts if isinstance(fact, (m.IsRandom, m.IID))]:
            claim.restate(fact, fact.mapped(lambda part: own if part == _response(errors) else part))
        claim.substitute({errors: own, _response(errors): m.Plus(mean, own)})


def _joins(moment: Expr, other: Expr, response: Expr, designs: frozenset[Expr]) -> bool:
    """Whether it turns on how the other variable, the errors and the design vary all together."""
    own = m.Variable("#errors", *response.shape)
    moment = m.replace(moment, {part: own for part in m.subexpressions(moment) if is_errors(part)})
    if other not in moment.free or moment.free.isdisjoint({own, response}):
        return False
    try:
        return not moment.free.isdisjoint(designs) or (response in moment.free and order(moment, own, response) > 1)
    except Undecided:
        return True


def _independence_given_design(claim: Prepared) -> None:
    """The model's laws are given a random design, and what is independent of ε or y need not be so given that."""
    laws = claim.laws
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Independent)]:
        for part, other in (fact.operands, fact.operands[::-1]):
            law = laws.means.get(_response(part) if is_errors(part) else part)
            if law and law.name and claim.facts.get(fact) == (fact,):
                designs, moments = laws.ancestors(law.variable) - {other}, claim.find(Moment)
                joined = not is_errors(part) or any(_joins(node, other, law.variable, designs) for node in moments)
                if designs and joined:
                    claim.set_aside(fact)


def _laws_as_equations(claim: Prepared) -> None:
    """Only a variable has a law, and only one of each kind. Any other is an equation for a moment."""
    seen: set[tuple[type, Expr]] = set()
    laws = claim.laws
    for fact in list(claim.facts):
        if isinstance(fact, _OF_WHOLE_VARIABLES) and any(map(is_errors, fact.operands)):
            claim.restate(fact, fact.mapped(lambda part: _response(part) if is_errors(part) else part))
        elif kind := _MOMENTS.get(type(fact)):
            variable, value = fact.operands
            fits = _is_variable(variable) and variable in laws.means and not found_in(Moment, fact)
            if fits and (kind, variable) not in seen:
                seen.add((kind, variable))
            else:
                given = laws.opaque.keys() & laws.parameters if fact.names & laws.means.keys() else ()
                claim.restate(fact, m.Equal(kind(variable, *sorted(given, key=str)), value))


def declare_random(claim: Prepared) -> None:
    """Something in each stated moment is random. Where nothing is yet, all of it is, a fixed design last."""
    _errors_as_variable(claim)
    _independence_given_design(claim)
    _laws_as_equations(claim)
    parts = [
        (part, sources, place >= node.arity)
        for fact, sources in claim.facts.items()
        for node in found_in(Moment, fact)
        for place, part in enumerate(node.args)
    ]
    for fact in [fact for fact in claim.facts if isinstance(fact, (*_OF_WHOLE_VARIABLES, m.IsRandom))]:
        parts += [(part, claim.facts[fact], False) for part in fact.operands]
        if isinstance(fact, m.IsRandom) and not _is_variable(fact.variable):
            del claim.facts[fact]
    for part, sources, is_condition in sorted(parts, key=lambda each: len(m.free(each[0]))):
        laws = claim.laws
        if laws.random.isdisjoint(m.free(part)):
            names = _variables(part)
            usual = [] if is_condition else [name for name in names if name in laws.fixed and laws.fixed[name].name]
            for name in [name for name in names if name not in laws.fixed] or usual:
                claim.add(m.IsRandom(name), sources)


def binary_as_equations(claim: Prepared) -> None:
    """A scalar has no entries to draw both values from. Its square is itself in every outcome."""
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Binary) and m.is_scalar(fact.column)]:
        claim.restate(fact, m.Equal(m.Power(fact.column, 2), fact.column))


def doubtful_factors(claim: Prepared) -> list[Expr]:
    """In E(z'ε) = 0, z may be random or fixed. In E(Cy) = β, C is a choice of weights."""
    laws, found = claim.laws, set[Expr]()
    responses = {variable for variable, law in laws.means.items() if law.name}
    for node in (node for fact in claim.facts for node in found_in(m.Expectation, fact)):
        if responses.isdisjoint(inside(node)) or any(map(is_errors, m.subexpressions(node.arg))):
            factors = node.arg.args if isinstance(node.arg, m.Times) else ()
            found.update(*(m.free(part) for part in factors if laws.random.isdisjoint(m.free(part))))
    return [name for name in laws.undeclared(found) if not (name.is_Symbol and name.is_nonzero)]


def _links(fact: Assumption, pair: set[Expr], laws: Laws) -> bool:
    if not isinstance(fact, Comparison) or not pair <= fact.names:
        return False
    return pair <= laws.observed_in(*fact.operands) or any(pair <= moment.free for moment in found_in(Moment, fact))


def check_independence(claim: Prepared) -> None:
    """A trial draws independent variables apart, and keeps to nothing else that is said of them together."""
    laws = claim.laws
    for fact in [fact for fact in claim.facts if isinstance(fact, _OF_WHOLE_VARIABLES)]:
        if len(set(fact.operands)) < len(fact.operands):
            raise Undecided(f"{fact} only if it is a constant")
        if not all(map(_is_variable, fact.operands)):
            claim.set_aside(fact)
    for limit in claim.facts if len(laws.independent_classes) > 1 else ():
        observed = laws.observed_in(*limit.operands) if isinstance(limit, CONSTRAINTS) else frozenset()
        claim.partial |= sum(not observed.isdisjoint(own) for own in laws.independent_classes) > 1


def separate_errors(claim: Prepared) -> None:
    """The model's laws are those of the errors. Where β has become random, they are no longer those of y given β."""
    laws = claim.laws
    designs = {fact.operands[0] for fact in claim.facts if fact.name == RANDOM_X}
    for response, law in laws.means.items():
        if law.name and (parents := laws.ancestors(response) - designs):
            spread = laws.covariances.get(response)
            if designs or claim.find((m.Gradient, m.At)) or (spread and parents & spread.names):
                if not m.nodes_of(Moment, *claim.sides):
                    continue
                raise Undecided(f"{min(map(m.text, parents))} is random; state the moments of y given its value")
            errors = m.Variable("epsilon", *response.shape)
            for fact in filter(None, (law, spread, laws.normal.get(response))):
                moved = {"mean": m.Zeros(*response.shape)} if fact is law else {}
                claim.restate(fact, replace(fact, variable=errors, **moved))
            for fact in [fact for pair, fact in laws.independent.items() if response in pair]:
                other = fact.first if fact.second == response else fact.second
                if any(is_errors(part) for source in claim.facts[fact] for part in source.operands):
                    claim.restate(fact, replace(fact, first=other, second=errors))
                else:
                    claim.set_aside(fact)
            claim.substitute({response: m.Plus(law.mean, errors)})


def declare_independent(claim: Prepared) -> None:
    """What `HasMean` promises."""
    laws = claim.laws
    for first, second in combinations([*laws.means, *(v for v in laws.opaque if v in laws.parameters)], 2):
        conditional = first in laws.ancestors(second) or second in laws.ancestors(first)
        if first in laws.means and not conditional and not any(_links(f, {first, second}, laws) for f in claim.facts):
            pair = (second, first) if laws.means[first].name else (first, second)
            fact = JointlyIndependent(*pair, "they have means")
            claim.add(fact, (fact,))
