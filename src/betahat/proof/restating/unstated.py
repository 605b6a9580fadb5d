"""A mean or covariance that nobody has given, as a variable of ours.

Any means, with a semidefinite covariance, belong to some distribution. So up to second moments nothing is lost, and
each stated moment is an equation in such variables.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.model.operators import Moment
from betahat.model.random import IsNormalGiven
from betahat.proof.calculus import order, shaped
from betahat.proof.facts import found_in, is_evidently_positive, operands_of
from betahat.proof.laws import Given, HasCrossCovariance, Laws, Unstated, common_variance
from betahat.proof.restating.prepared import Prepared, Sources
from betahat.proof.verdict import Undecided

_LAWS = {m.Expectation: m.HasMean, m.Variance: m.HasCovariance, m.Covariance: HasCrossCovariance}
_ANY_REAL = sp.Symbol("_", real=True).assumptions0.keys()


def stand_in(meaning: Expr) -> Unstated:
    return Unstated(m.Variable(m.text(meaning), *m.shape(meaning)), meaning)


def _leave_open(claim: Prepared, moment: Expr, sources: Sources = ()) -> None:
    """Of i.i.d. entries, one number says all."""
    iid = [claim.laws.iid[part] for part in moment.args if part in claim.laws.iid]
    rows, cols = moment.shape
    if len(iid) < len(moment.args) or rows == 1:
        value = (unstated := stand_in(moment)).variable
    else:
        unstated = stand_in(moment.with_operands(*(part.at(m.fresh_index()) for part in moment.args)))
        value = m.Times(unstated.variable, m.Ones(rows) if cols == 1 else m.Eye(rows))
        sources += tuple(source for fact in iid for source in claim.facts[fact])
    claim.add(unstated, ())
    claim.add(_LAWS[type(moment)](*moment.args, value), sources)


def _is_low_order(moment: Expr, laws: Laws) -> bool:
    """Of degree two, unless that is in one normal variable. Variables that are all independent count apart."""
    involved = laws.involved(moment)
    apart = laws.among(involved) is not None
    try:
        orders = {own: order(moment, *own) for own in (zip(involved) if apart else [tuple(involved)])}
    except Undecided:
        return False
    return all(highest <= 2 or (len(own) == 1 and own[0] in laws.normal) for own, highest in orders.items())


def searchable(claim: Prepared) -> tuple[Assumption, ...]:
    """The facts for which a failure to find data means something: a few outcomes seldom have a given higher moment."""
    laws = claim.laws

    def is_linear(moment: Expr) -> bool:
        try:
            return all(order(moment, variable) <= 1 for variable in laws.involved(moment) & laws.opaque.keys())
        except Undecided:
            return False

    return tuple(fact for fact in claim.facts if all(map(is_linear, found_in(Moment, fact))))


def _apart_from_conditions(moment: Expr, group: set[Expr], laws: Laws) -> set[Expr]:
    """The variables of a conditional moment that can be averaged first, being independent of all else in it."""
    own = group.difference(*map(m.free, moment.given), laws.parameters) if moment.given else set()
    with suppress(Undecided):
        return {v for v in own if laws.between([v], laws.random & moment.free - {v}) and order(moment, v) <= 2}
    return set()


def _is_idle_recursion(fact: Assumption, claim: Prepared, limits: Sequence[Assumption]) -> bool:
    """A series that has no moment and no other limit can follow any innovations, so it does not limit them."""
    if not (isinstance(fact, m.Equal) and isinstance(fact.lhs, m.Entry)):
        return False
    if (series := fact.lhs.matrix) not in m.free(fact.rhs) or fact.lhs in m.subexpressions(fact.rhs):
        return False
    elsewhere = [*claim.find(Moment), *(side for other in limits if other != fact for side in other.operands)]
    return not any(series in m.free(part) for part in elsewhere)


def _known_by_two_moments(claim: Prepared, laws: Laws) -> list[Expr]:
    """The opaque columns of which nothing is said or asked but means and covariances."""
    limits = [fact for fact in claim.facts if isinstance(fact, (Comparison, m.PositiveDefinite, m.Nonsingular))]
    limits = [fact for fact in limits if not _is_idle_recursion(fact, claim, limits)]
    rest = {*laws.observed_in(*operands_of(limits))}
    rest.update(v for v in laws.opaque if m.shape(v)[1] != 1 or (v.is_Symbol and v.assumptions0.keys() - _ANY_REAL))
    nodes = [node for node in claim.find(Moment) if not laws.involved(node).isdisjoint(laws.opaque)]
    groups = {node: laws.opaque.keys() & (laws.involved(node) | node.free) for node in nodes}
    for node, group in groups.items():
        group -= _apart_from_conditions(node, group, laws)
        if node.given or not _is_low_order(node, laws) or (len(group) > 1 and not group.isdisjoint(laws.parameters)):
            rest.update(group)
    while spread := [group for group in groups.values() if group & rest and not group <= rest]:
        rest.update(*spread)
    return [variable for variable in laws.opaque if variable not in rest]


def _conditional_moments(claim: Prepared, laws: Laws) -> dict[tuple[Expr, ...], dict[type, tuple[Assumption, Expr]]]:
    """By variable and conditions, the statements that give its mean or its covariance outright."""
    found: dict[tuple[Expr, ...], dict[type, tuple[Assumption, Expr]]] = {}
    for fact in (fact for fact in claim.facts if isinstance(fact, m.Equal) and len(found_in(Moment, fact)) == 1):
        for moment, value in (fact.operands, fact.operands[::-1]):
            if isinstance(moment, Moment) and moment.given and laws.random_in(value) <= set(moment.given):
                square = isinstance(moment.arg, m.Power) and moment.arg.exponent == 2 and type(moment) is m.Expectation
                key = (moment.arg.base if square else moment.arg, *sorted(moment.given, key=str))
                found.setdefault(key, {})[m.Power if square else type(moment)] = fact, value
    return found


def take_conditional_laws(claim: Prepared) -> None:
    """A variable whose mean and covariance are both stated given others is averaged before those."""
    laws = claim.laws
    moments = _conditional_moments(claim, laws)
    own = [fact for stated in moments.values() if len(stated) > 1 for fact, _ in stated.values()]
    limits = (fact for fact in claim.facts if isinstance(fact, Comparison) and fact not in own)
    limited = laws.observed_in(*operands_of(limits))
    for (variable, *given), stated in moments.items():
        second = stated.get(m.Variance) or stated.get(m.Power)
        fits = variable in claim.laws.opaque and variable not in limited and laws.random.issuperset(given)
        if fits and second and m.Expectation in stated and not any(variable in claim.laws.ancestors(g) for g in given):
            (first, mean), (other, spread) = stated[m.Expectation], second
            del claim.facts[laws.opaque[variable]]
            claim.restate(first, m.HasMean(variable, mean))
            claim.restate(
                other, m.HasCovariance(variable, spread if m.Variance in stated else spread - m.Power(mean, 2))
            )
            for condition in given:
                claim.add(Given(variable, condition), ())
            if variable in laws.normal:  # That is its law over all values of the conditions together.
                claim.set_aside(laws.normal[variable])
    for fact in [fact for fact in claim.facts if isinstance(fact, IsNormalGiven)]:
        if set(fact.given) == {each.condition for each in claim.laws.given if each.variable == fact.variable}:
            claim.restate(fact, m.IsNormal(fact.variable))
        else:
            claim.set_aside(fact)
    for pair, stated_apart in laws.independent.items():  # Independent variables need not be so given a third.
        if any(claim.laws.ancestors(variable) - laws.ancestors(variable) - pair for variable in pair):
            claim.set_aside(stated_apart)


def _has_no_spread(fact: Assumption) -> bool:
    """Var(x) = 0 fixes the observed x, which a trial draws without regard to its moments."""
    return isinstance(fact, m.Equal) and any(
        m.is_zero(value) and (type(side) is m.Variance or type(side) is m.Expectation and type(side.arg) is m.Power)
        for side, value in (fact.operands, fact.operands[::-1])
    )


def open_unstated(claim: Prepared) -> None:
    """Give a mean and covariances to every variable that can do with them."""
    laws = claim.laws
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Equal) and type(fact.lhs) is m.Variance]:
        column = fact.lhs.arg  # Of i.i.d. entries, σ²I says no more than σ² of one.
        if column in laws.iid and not fact.lhs.given and (each := common_variance(column, fact.rhs)) is not None:
            claim.restate(fact, m.Equal(m.Variance(column.at(m.fresh_index(each))), each))
    claim.partial |= any(fact.names & laws.observed_in(*claim.sides) for fact in claim.facts if _has_no_spread(fact))
    moments = (node for fact in claim.facts for node in found_in(Moment, fact))
    stated = frozenset().union(laws.normal, laws.iid, *laws.independent, *map(m.free, moments))
    in_model = any(fact.name for fact in claim.facts)
    for variable in () if stated.isdisjoint(laws.opaque) and in_model else _known_by_two_moments(claim, laws):
        _leave_open(claim, m.Expectation(variable), claim.facts.pop(laws.opaque[variable]))
    laws = claim.laws
    claim.partial |= not laws.opaque.keys().isdisjoint(laws.normal) and bool(claim.find(Moment))
    plain = [variable for variable in laws.means if m.shape(variable)[1] == 1 and not laws.ancestors(variable)]
    # Where the model's covariance has been withdrawn, the text may have one in mind that we have not seen.
    plain = [v for v in plain if v in laws.covariances or v in stated or not laws.means[v].name]
    groups = [laws.involved(node) for node in claim.find(Moment)]
    for variable in plain:
        if variable not in laws.covariances and any(variable in group for group in groups):
            _leave_open(claim, m.Variance(variable))
    for pair in combinations(plain, 2):
        if frozenset(pair) not in laws.independent and any(group.issuperset(pair) for group in groups):
            _leave_open(claim, m.Covariance(*pair))


def _semidefinite(matrix: Expr, claim: Prepared) -> list[Assumption]:
    factors = matrix.args if isinstance(matrix, m.Times) else [matrix]
    matrix = m.times(*(part for part in factors if not isinstance(part, m.Eye) and not is_evidently_positive(part)))
    entries = matrix.arg if isinstance(matrix, m.Diagonal) else matrix
    said = (fact.operands[0] for fact in claim.facts if isinstance(fact, m.PositiveDefinite) or _is_sign(fact))
    if matrix == 1 or m.is_zero(matrix) or entries in said:
        return []
    symmetric = [] if m.shape(entries)[1] == 1 else [m.symmetric(matrix)]
    return [*symmetric, m.Greater(entries, 0, strict=False)]


def _is_square(factor: Expr) -> bool:
    return isinstance(factor, m.Power) and bool(factor.exponent.is_even)


def _is_sign(fact: Assumption) -> bool:
    return isinstance(fact, m.Greater) and m.is_zero(fact.rhs) and not fact.orders_matrices


def constrain_covariances(claim: Prepared) -> None:
    """A covariance is symmetric and semidefinite, and so is that of several variables together."""
    laws = claim.laws
    for law in laws.covariances.values():
        for fact in _semidefinite(law.covariance, claim):
            claim.add(fact, claim.facts[law])
            factors = law.covariance.args if isinstance(law.covariance, m.Times) else [law.covariance]
            signed = (part for part in factors if not _is_square(part) and not is_evidently_positive(part))
            claim.partial |= not laws.means.keys().isdisjoint(laws.observed_in(*signed))  # It bounds their moments.
    joined = [variable for variable in laws.means if any(variable in pair for pair in laws.crossed)]

    def block(u: Expr, v: Expr) -> Expr:
        return shaped((laws.covariance(u, v) or [sp.S.Zero])[0], m.Covariance(u, v))

    if joined:
        joint = m.blocks([[block(u, v) for v in joined] for u in joined])
        own = [*(laws.covariances[variable] for variable in joined), *laws.crossed.values()]
        pair = joint.shape == (2, 2)  # Its determinant is Cauchy–Schwarz.
        for value in (joint, m.Determinant(joint))[: 1 + pair]:
            claim.add(m.Greater(value, 0, strict=False), tuple(source for law in own for source in claim.facts[law]))
