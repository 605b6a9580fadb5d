"""Variables that an equation ties to a random variable, or to one that a derivative varies.

Invariant: such a variable is never treated as a constant. It is solved for and put in, or the claim is undecided.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.model.operators import Moment, varied
from betahat.proof.facts import found_in, solved_forms
from betahat.proof.laws import Laws, inside
from betahat.proof.restating.linear import solution
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import is_index
from betahat.proof.verdict import Undecided

Definition = tuple[Assumption, dict[Expr, Expr]]
_DERIVATIVES = (m.Gradient, m.At)


def _isolated(fact: Assumption, variable: Expr, bounds: tuple[Assumption, ...] = ()) -> Expr | None:
    """The value that the equation gives the variable. With a free index in it, it would say more than that."""
    if any(map(is_index, fact.names)) or found_in((Moment, *_DERIVATIVES), fact):
        return None
    return solution(m.minus(*fact.operands), variable, variable, bounds)


def _endogenous(fact: m.Equal, bounds: tuple[Assumption, ...]) -> dict[Expr, Expr]:
    """The variable that stands alone on the left and again on the right, as in Yₜ = α + βYₜ + Iₜ, with its value."""
    left, unknown = fact.lhs, m.Variable("#unknown", *m.shape(fact.lhs))
    entry = (
        isinstance(left, m.Entry) and m.shape(left.matrix)[1] == 1 and set(filter(is_index, fact.names)) == {left.row}
    )
    variable, gap = left.matrix if entry else left, m.replace(m.minus(left, fact.rhs), {left: unknown})
    if variable not in m.free(fact.rhs) - m.free(gap) or found_in(Moment, fact):
        return {}
    value = None if entry and any(left.row in f.names for f in bounds) else solution(gap, unknown, unknown, bounds)
    return {} if value is None else {variable: m.column_of(value, left.row, variable.rows) if entry else value}


def _moved(claim: Prepared, laws: Laws) -> Iterator[Definition]:
    """What is being solved for, or stands on the right as in "at b = c", is held fixed by a derivative."""
    derivatives = sorted(claim.find(_DERIVATIVES), key=lambda node: len(m.nodes_of(_DERIVATIVES, node)))
    moved = {varied(node.args[1]) for node in derivatives}
    bodies = frozenset().union(*(m.free(node.args[0]) for node in derivatives))
    for fact in claim.facts if moved else ():
        if not isinstance(fact, m.Equal) or fact.unknowns or moved.isdisjoint(laws.names_in(*fact.operands)):
            continue
        left = sorted(m.free(fact.lhs) - moved - laws.means.keys() - laws.parameters, key=str)
        leading = bodies & m.free(fact.lhs.args[0] if isinstance(fact.lhs, m.Plus) else fact.lhs)
        values = dict(solved_forms(fact, tuple(claim.facts)))
        for variable in left:
            value = values.get(variable, _isolated(fact, variable) if variable in leading else None)
            if value is not None and not moved.isdisjoint(laws.names_in(value)):
                mapping = {variable: value}
                for node in derivatives:
                    mapping[node] = node.with_operands(*(m.replace(part, mapping) for part in node.operands))
                yield fact, mapping
        for variable in () if found_in(_DERIVATIVES, fact) else laws.undeclared(bodies.intersection(left)):
            alone = m.is_scalar(variable) and laws.undeclared(fact.names - moved) == [variable]
            if alone or moved.isdisjoint(m.free(fact.lhs)) or _isolated(fact, variable) is not None:
                raise Undecided(f"by {fact}, {m.text(variable)} may or may not vary; give it a formula of its own")


def _random(claim: Prepared, laws: Laws) -> Iterator[Definition]:
    """A constant that stands alone is defined first, then a random variable that does, then a sole constant."""
    bounds = tuple(f for f in claim.facts if isinstance(f, (m.Greater, m.Differ)) and not laws.random & f.names)
    for fact in claim.facts:
        if not isinstance(fact, m.Equal):
            continue
        is_name = fact.lhs in laws.undeclared(fact.names - m.free(fact.rhs)) and m.shape(fact.lhs) == m.shape(fact.rhs)
        if is_name and laws.random_in(fact.rhs):  # As in m = E(y | x).
            yield fact, {fact.lhs: fact.rhs}
        observed = laws.observed_in(*fact.operands)
        if not observed or _states_moment(fact):
            continue
        if not fact.names & laws.means.keys() and (solved := _endogenous(fact, bounds)):
            yield fact, solved
        alone = sorted(solved_forms(fact, tuple(claim.facts)), key=lambda pair: pair[0] in observed)
        own = laws.undeclared(fact.names)
        linked = sorted(observed, key=lambda name: (name in laws.means, str(name))) if len(observed) > 1 else []
        others = [*(name for name in own if len(own) == 1 or name == fact.lhs), *linked]
        for variable, value in (*alone, *((name, _isolated(fact, name, bounds)) for name in others)):
            modelled = variable in laws.parameters or (variable in laws.means and laws.means[variable].name)
            if value is not None and not modelled and laws.observed_in(value):
                yield fact, {variable: value}


def _averages(moments: Sequence[Expr], tied: Sequence[Expr], over: frozenset[Expr]) -> bool:
    return any(not inside(moment).isdisjoint(tied) and not over <= set(moment.given) for moment in moments)


def _states_moment(fact: Assumption) -> bool:
    """As E(y | x) = a + bx does, whose a and b are constants."""
    return any(isinstance(side, Moment) and side.given for side in fact.operands)


def _set_aside(claim: Prepared, laws: Laws) -> None:
    """What holds of the observed y need not hold of the other values that a moment averages over."""
    own = m.nodes_of(Moment, *claim.sides)
    for fact in list(claim.facts):
        observed = laws.observed_in(*fact.operands) if isinstance(fact, (Comparison, m.Indicator)) else frozenset()
        lawful = not observed.isdisjoint(laws.means if _states_moment(fact) else {*laws.means, *laws.normal})
        bounded = isinstance(fact, m.Greater) and m.nodes_of(m.Variable, *laws.undeclared(fact.names))
        if not lawful and (not observed or not (bounded or isinstance(fact, m.Equal)) or _states_moment(fact)):
            continue
        if not lawful and bounded and not _averages(own, bounded, observed):
            continue
        tied = [*laws.undeclared(fact.names), *((observed - laws.parameters) & laws.opaque.keys() if lawful else ())]
        if _averages(own, tied, observed):
            raise Undecided(f"we cannot take moments of what {fact} ties to a random variable")
        for other in list(claim.facts):
            if other is not fact and _averages(found_in(Moment, other), tied, observed):
                claim.set_aside(other)
        if fact in claim.facts and (own if lawful else tied and _averages(own, list(observed), observed)):
            claim.set_aside(fact)


def untie(claim: Prepared) -> None:
    while definition := next(_moved(claim, claim.laws), None):
        claim.substitute(definition[1], by=claim.facts.pop(definition[0]))
    if claim.find(Moment) or len(claim.laws.means) > 1:
        while definition := next(_random(claim, claim.laws), None):
            claim.substitute(definition[1], by=claim.facts.pop(definition[0]))
        _set_aside(claim, claim.laws)
