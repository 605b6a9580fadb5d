"""Any statement, handed to the part that decides its kind. Laws and limits come down to equations, by the theorems."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeGuard

from betahat import model as m
from betahat.errors import BetahatError, unknown
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof import algebra, designs
from betahat.proof.distributions import decide_independent, decide_law, without_probabilities
from betahat.proof.facts import found_in
from betahat.proof.limits import decide_convergence, decide_limits, without_plims
from betahat.proof.restating import prepare
from betahat.proof.restating.unstated import searchable
from betahat.proof.trials import witness
from betahat.proof.verdict import UNDECIDED, Undecided, Verdict, all_of

# The right side is a distribution or an expression.
_RELATIONS: dict[str, Callable[[Expr, Any, Sequence[Assumption]], Verdict]] = {
    "~": decide_law,
    "independent": decide_independent,
    "->d": decide_convergence,
}
RELATIONS = (*algebra.RELATIONS, *_RELATIONS, "->p")

# Each gives back the expressions and assumptions without the operator, and the verdict on its grounds.
_Removal = Callable[[Sequence[Expr], Sequence[Assumption]], tuple[Sequence[Expr], Sequence[Assumption], Verdict]]
_OPERATORS: dict[type, _Removal] = {
    m.Plim: without_plims,
    m.Probability: without_probabilities,
    m.Quantile: without_probabilities,
}


def _operators(exprs: Sequence[Any], assumptions: Sequence[Assumption]) -> list[type]:
    found = m.nodes_of(tuple(_OPERATORS), *map(m.written, exprs))
    found += [node for fact in assumptions if not fact.name for node in found_in((m.Plim, m.Quantile), fact)]
    return list(dict.fromkeys(map(type, found)))


def _reduced(
    exprs: Sequence[Any], assumptions: Sequence[Assumption]
) -> tuple[Sequence[Expr], Sequence[Assumption], list[Verdict]]:
    """With neither limits nor probabilities, and the grounds on which they were worked out."""
    exprs, grounds = [m.written(expr) for expr in exprs], []
    for kind in _operators(exprs, assumptions):
        exprs, assumptions, verdict = _OPERATORS[kind](exprs, assumptions)
        grounds.append(verdict)
    return exprs, assumptions, grounds


@lru_cache(maxsize=256)
def _follows(fact: m.Independent, assumptions: tuple[Assumption, ...]) -> bool:
    """Whether a stated independence of two statistics is one that we can prove, and so need not use."""
    with suppress(Undecided):
        rest = tuple(other for other in assumptions if not _of_statistics(other))
        return bool(decide_independent(fact.first, fact.second, rest))
    return False


def _of_statistics(fact: Assumption) -> TypeGuard[m.Independent]:
    return isinstance(fact, m.Independent) and not any(part in m.free(part) for part in fact.operands)


def decide(lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = (), relation: str = "=") -> Verdict:
    """Between square matrices, an inequality is the order of their quadratic forms."""
    if relation not in RELATIONS:
        raise unknown("relation", str(relation), RELATIONS)
    if isinstance(rhs, m.Distribution) != (relation in ("~", "->d")):
        raise BetahatError('a distribution stands on the right of the relations "~" and "->d", and of no other')
    assumptions = [fact for fact in assumptions if not (_of_statistics(fact) and _follows(fact, tuple(assumptions)))]
    try:
        if relation in _RELATIONS:
            return _RELATIONS[relation](m.written(lhs), rhs, tuple(assumptions))
        if relation == "->p":
            lhs, relation = m.Plim(lhs), "="
        if m.Plim in _operators([lhs, rhs], assumptions):  # Assumed limits bear on a refutation in their own way.
            return decide_limits(m.written(lhs), m.written(rhs), tuple(assumptions), relation)
        sides, assumptions, grounds = _reduced([lhs, rhs], assumptions)
    except Undecided as limit:
        return Verdict(UNDECIDED, reason=str(limit))
    verdict = algebra.decide(sides[0], sides[1], assumptions, relation)
    return all_of([verdict, *grounds]) if grounds else verdict


def provable(lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = ()) -> bool:
    """Whether `decide` would prove the equation, without the cost of refuting it."""
    try:
        sides, assumptions, grounds = _reduced([lhs, rhs], assumptions)
    except Undecided:
        return False
    return all(grounds) and algebra.provable(sides[0], sides[1], assumptions)


def normal_form(expr: Expr, assumptions: Sequence[Assumption], entries: bool = False) -> Expr:
    """The value, multiplied out and reduced; with `entries`, small matrices are worked entry by entry.

    Its divisors are not checked. Raises `Undecided` at a limit.
    """
    (expr,), assumptions, _ = _reduced([expr], assumptions)
    return prepare.normal_form(designs.total_derivatives(expr, assumptions), assumptions, entries)


def conflict(assumptions: Sequence[Assumption]) -> list[Assumption]:
    """A few that we found no data for, of which none can be left out; none if all can hold together."""

    def unmet(facts: Sequence[Assumption]) -> bool:
        """In a sample, and also in the population of which the stated moments may speak."""
        try:
            facts = _reduced([], facts)[1]
            moments = [node for fact in facts for node in found_in(Moment, fact)]
            claims = (prepare.prepare(sides, facts) for sides in (moments, []))
            return all(witness.unmet(searchable(claim)) for claim in claims)
        except Undecided:
            return False

    if not unmet(assumptions):
        return []
    needed = list(assumptions)
    for fact in assumptions:
        if unmet(rest := [other for other in needed if other != fact]):
            needed = rest
    return needed
