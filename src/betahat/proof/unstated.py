"""A mean or covariance that nobody has given, as a variable of ours.

Any means, with a semidefinite covariance, belong to some distribution. So up to second moments nothing is lost, and
each stated moment is an equation in such variables.
"""

from __future__ import annotations

from itertools import combinations

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.model.operators import Moment
from betahat.proof.calculus import degree, shaped
from betahat.proof.laws import HasCrossCovariance, Laws, Unstated
from betahat.proof.prepared import Prepared, Sources, found_in
from betahat.proof.signs import is_evidently_positive
from betahat.proof.verdict import Undecided

_LAWS = {m.Expectation: m.HasMean, m.Variance: m.HasCovariance, m.Covariance: HasCrossCovariance}
_ANY_REAL = sp.Symbol("_", real=True).assumptions0.keys()


def stand_in(meaning: Expr, least: bool = False) -> Unstated:
    return Unstated(m.Variable(m.text(meaning), *m.shape(meaning)), meaning, least)


def _leave_open(claim: Prepared, moment: Expr, sources: Sources = ()) -> None:
    claim.add(unstated := stand_in(moment), ())
    claim.add(_LAWS[type(moment)](*moment.args, unstated.variable), sources)


def _is_low_order(moment: Expr, laws: Laws) -> bool:
    involved = laws.involved(moment)
    factors = (moment.arg, moment.arg) if isinstance(moment, m.Variance) else moment.args[: moment.arity]
    try:
        order = sum(degree(factor, *involved) for factor in factors)
    except Undecided:
        return False
    return not moment.given and (order <= 2 or (len(involved) == 1 and involved <= laws.normal.keys()))


def _known_by_two_moments(claim: Prepared, laws: Laws) -> list[Expr]:
    """The opaque columns of which nothing is said or asked but means and covariances."""
    limits = (fact for fact in claim.facts if isinstance(fact, (Comparison, m.PositiveDefinite, m.Nonsingular)))
    rest = {*laws.parameters, *laws.observed_in(*(side for fact in limits for side in fact.operands))}
    rest.update(v for v in laws.opaque if m.shape(v)[1] != 1 or (v.is_Symbol and v.assumptions0.keys() - _ANY_REAL))
    groups = {node: laws.opaque.keys() & (laws.involved(node) | node.free) for node in claim.find(Moment)}
    rest.update(*(group for node, group in groups.items() if not _is_low_order(node, laws)))
    while spread := [group for group in groups.values() if group & rest and not group <= rest]:
        rest.update(*spread)
    return [variable for variable in laws.opaque if variable not in rest]


def open_unstated(claim: Prepared) -> None:
    """Give a mean and covariances to every variable that can do with them."""
    laws = claim.laws
    stated = frozenset(laws.normal).union(*(node.free for fact in claim.facts for node in found_in(Moment, fact)))
    for variable in () if stated.isdisjoint(laws.opaque) else _known_by_two_moments(claim, laws):
        _leave_open(claim, m.Expectation(variable), claim.facts.pop(laws.opaque[variable]))
    laws = claim.laws
    claim.partial |= not laws.opaque.keys().isdisjoint(laws.normal)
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
    matrix = m.times(*(factor for factor in factors if not is_evidently_positive(factor)))
    entries = matrix.arg if isinstance(matrix, m.Diagonal) else matrix
    said = (fact.operands[0] for fact in claim.facts if isinstance(fact, m.PositiveDefinite) or _is_sign(fact))
    if isinstance(matrix, m.Eye) or matrix == 1 or m.is_zero(matrix) or entries in said:
        return []
    symmetric = [] if m.shape(entries)[1] == 1 else [m.symmetric(matrix)]
    return [*symmetric, m.Greater(entries, 0, strict=False)]


def _is_sign(fact: Assumption) -> bool:
    return isinstance(fact, m.Greater) and m.is_zero(fact.rhs) and not fact.orders_matrices


def constrain_covariances(claim: Prepared) -> None:
    """A covariance is symmetric and semidefinite, and so is that of several variables together."""
    laws = claim.laws
    for law in laws.covariances.values():
        for fact in _semidefinite(law.covariance, claim):
            claim.add(fact, claim.facts[law])
    joined = [variable for variable in laws.means if any(variable in pair for pair in laws.crossed)]

    def block(u: Expr, v: Expr) -> Expr:
        return shaped((laws.covariance(u, v) or [0])[0], m.Covariance(u, v))

    if joined:
        joint = m.blocks([[block(u, v) for v in joined] for u in joined])
        own = [*(laws.covariances[variable] for variable in joined), *laws.crossed.values()]
        claim.add(m.Greater(joint, 0, strict=False), tuple(source for law in own for source in claim.facts[law]))
