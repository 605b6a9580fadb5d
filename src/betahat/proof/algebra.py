"""Deciding an equation or an inequality. Every `proved` verdict is made here, or put together from those that are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.errors import BetahatError, unknown
from betahat.model import Assumption, Expr
from betahat.model.base import described
from betahat.model.operators import Moment
from betahat.proof import designs
from betahat.proof.facts import CONSTRAINTS, found_in, operands_of
from betahat.proof.normal.attempts import Search, normal
from betahat.proof.normal.inequalities import certificate
from betahat.proof.normal.singular import why_singular
from betahat.proof.restating.prepare import prepare
from betahat.proof.restating.prepared import Prepared
from betahat.proof.trials.jets import Undefined
from betahat.proof.trials.running import Claim, one_trial, run_trials
from betahat.proof.trials.witness import unmet
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG, Undecided, Verdict

RELATIONS = {"=": "=", ">=": ">=", ">": ">", "<=": ">=", "<": ">"}


def _readable(condition: Assumption, claim: Prepared) -> str:
    """With the engines' own variables and summation indices renamed."""
    condition = condition.mapped(claim.shown)
    for name in sorted(condition.names, key=str):
        if isinstance(name, sp.Dummy) or name.name.startswith("#"):
            new = {name: m.fresh_index(*condition.operands)}
            condition = condition.mapped(partial(m.replace, mapping=new))
    return str(condition)


def _require_data(claim: Prepared, conditions: Sequence[Assumption] = ()) -> None:
    """Assumptions that conflict settle nothing, whichever of them a verdict used."""
    if facts := unmet((*claim.facts, *conditions)):
        stated = dict.fromkeys(source for fact in facts for source in claim.facts.get(fact, [fact]))
        listed = "; ".join(_readable(fact, claim) for fact in stated)
        raise Undecided(f"we found no data that satisfy the assumptions and conditions together: {listed}")


def _require_moments(claim: Prepared) -> None:
    """Data with stated moments are slow to look for, so that is done once for all the claims that rest on them."""
    if claim.laws.opaque and any(found_in(Moment, fact) for fact in claim.facts):
        _require_data(claim)


def _by_linearity(gap: Expr, assumptions: Sequence[Assumption]) -> list[Assumption] | None:
    """A proof in which each random variable is only random, so that it cites no moment."""
    kept = [fact for fact in assumptions if isinstance(fact, (*CONSTRAINTS, m.IsRandom, m.IsFixed))]
    if m.nodes_of((m.Gradient, m.At), gap, *operands_of(kept)):
        return None  # An opaque moment would hide its parameters from a derivative.
    random = [m.IsRandom(fact.variable) for fact in assumptions if isinstance(fact, m.HasMean)]
    try:
        return Search([gap], kept + random, lambda: False).prove(normal)
    except Undecided:
        return None


def _facts_of_proof(claim: Prepared, relation: str, promising: Callable[[], bool]) -> list[Assumption] | None:
    assumptions, gap = tuple(claim.facts), m.Plus(claim.sides[0], m.Negated(claim.sides[1]))
    facts = None
    if relation == "=" and all(m.nodes_of(Moment, side) for side in claim.sides):
        facts = _by_linearity(gap, assumptions)
    if facts is None:
        goal = normal if relation == "=" else certificate(strict=relation == ">")
        facts = Search([gap], assumptions, promising).prove(goal)
    return facts


def _sources(claim: Prepared, facts: Sequence[Assumption]) -> tuple[Assumption, ...]:
    used = (*(source for fact in claim.facts if fact in facts for source in claim.facts[fact]), *claim.spent)
    return tuple(dict.fromkeys(used))


def _proof(claim: Prepared, relation: str, promising: Callable[[], bool]) -> Verdict | None:
    """Raises `Undecided` when the normal forms meet a limit, or agree under conditions that we cannot meet."""
    facts = _facts_of_proof(claim, relation, promising)
    if facts is None:
        return None
    conditions = [fact for fact in dict.fromkeys(facts) if fact not in claim.facts]
    _require_data(claim, conditions)
    return Verdict(PROVED, _sources(claim, facts), tuple(dict.fromkeys(_readable(c, claim) for c in conditions)))


def _tried(claim: Prepared, relation: str) -> Verdict:
    try:
        _require_moments(claim)
        verdict = run_trials(Claim(claim.sides[0], claim.sides[1], relation), tuple(claim.facts))
    except Undecided as conflict:
        return Verdict(UNDECIDED, reason=str(conflict))
    except Undefined as error:
        if reason := why_singular(error.culprit, tuple(claim.facts)):
            return Verdict(WRONG, reason=reason)
        return Verdict(UNDECIDED, reason=f"every trial met {error}")
    if claim.partial and verdict.status == WRONG:
        return Verdict(UNDECIDED, reason="it may follow from an assumption that we cannot combine with moments")
    try:
        if verdict.status != UNDECIDED:
            _require_data(claim)
    except Undecided as conflict:
        return Verdict(UNDECIDED, reason=str(conflict))
    return verdict


def _judged(claim: Prepared, relation: str) -> Verdict:
    trials = cache(lambda: _tried(claim, relation))

    @cache
    def promising() -> bool:
        return _passes(claim, relation) or trials().status != WRONG

    try:
        if relation != "=" and not promising():
            return trials()
        return _proof(claim, relation, promising) or trials()
    except Undecided as limit:
        verdict = trials()
        if verdict.status == WRONG or str(limit) == verdict.reason:
            return verdict
        return replace(verdict, reason=f"{verdict.reason}; no proof, since {limit}")


def _one_trial(claim: Prepared, relation: str) -> bool | None:
    if not any(isinstance(fact, m.Equal) and fact.unknowns for fact in claim.facts):
        _require_moments(claim)
    return one_trial(Claim(claim.sides[0], claim.sides[1], relation), tuple(claim.facts))


def _passes(claim: Prepared, relation: str) -> bool:
    try:
        return _one_trial(claim, relation) is not False
    except Undecided:
        return False


def _oriented(lhs: Any, rhs: Any, relation: str) -> tuple[Expr, Expr, str]:
    if relation not in RELATIONS:
        raise unknown("relation", str(relation), RELATIONS)
    lhs, rhs = m.written(lhs), m.written(rhs)
    return (rhs, lhs, RELATIONS[relation]) if "<" in relation else (lhs, rhs, relation)


def _conform(lhs: Expr, rhs: Expr) -> bool:
    try:
        m.Plus(lhs, rhs)
    except m.ShapeError:
        return False
    return True


@lru_cache(maxsize=4096)
def _decide(lhs: Expr, rhs: Expr, relation: str, assumptions: tuple[Assumption, ...], quick: bool = False) -> Verdict:
    if not _conform(lhs, rhs):
        return Verdict(WRONG, reason=f"the sides have different shapes: {described(lhs)} and {described(rhs)}")
    rows, cols = m.shape(m.Plus(lhs, rhs))
    if relation != "=" and rows != cols:
        return Verdict(UNDECIDED, reason="an inequality must be between scalars or square matrices")
    try:
        if m.FromFormula in map(type, assumptions):
            return designs.decide(lhs, rhs, relation, assumptions, quick, _decide)
        claim = prepare([lhs, rhs], assumptions)
        if quick:
            verdict = _proof(claim, relation, cache(lambda: _passes(claim, relation))) or Verdict(UNDECIDED)
        else:
            verdict = _judged(claim, relation)
        if claim.doubtful and verdict.status != UNDECIDED and m.nodes_of(Moment, lhs, rhs):
            other = _decide(lhs, rhs, relation, (*assumptions, *map(m.IsRandom, claim.doubtful)), quick)
            if other.status != verdict.status:
                raise Undecided(f"it turns on whether {m.text(claim.doubtful[0])} is random or fixed; say which")
        if claim.replaced and verdict.status == WRONG:
            kept = tuple(replace(fact, name="") if fact == claim.replaced else fact for fact in assumptions)
            if kept != assumptions and _decide(lhs, rhs, relation, kept).status in (PROVED, TESTED):
                raise Undecided(f"it holds only if, beside the variance that is stated, {claim.replaced}")
        return verdict
    except (Undecided, BetahatError) as limit:
        return Verdict(UNDECIDED, reason=str(limit))
    except RecursionError:
        return Verdict(UNDECIDED, reason="the expression is nested too deeply")


def decide(lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = (), relation: str = "=") -> Verdict:
    return _decide(*_oriented(lhs, rhs, relation), tuple(assumptions))


def proof(lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = ()) -> Verdict:
    """The verdict on an equation, without the cost of refuting it."""
    return _decide(*_oriented(lhs, rhs, "="), tuple(assumptions), quick=True)


def provable(lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = ()) -> bool:
    return bool(proof(lhs, rhs, assumptions))


def cheapest_proof(lhs: Any, rhs: Any, assumptions: Sequence[Assumption], relation: str) -> list[Assumption] | None:
    """What the first try at a proof uses, if it succeeds: a guide to what a proved step needs, and no verdict."""
    lhs, rhs, relation = _oriented(lhs, rhs, relation)
    try:
        claim = prepare([lhs, rhs], assumptions)
        facts = _facts_of_proof(claim, relation, lambda: False)
    except (Undecided, BetahatError):
        return None
    return None if facts is None else list(_sources(claim, facts))


@lru_cache(maxsize=4096)
def _plausible(lhs: Expr, rhs: Expr, relation: str, assumptions: tuple[Assumption, ...]) -> bool:
    try:
        if not _conform(lhs, rhs):
            return False
        agrees = _one_trial(prepare([lhs, rhs], assumptions), relation)
        return bool(_decide(lhs, rhs, relation, assumptions, quick=True)) if agrees is None else agrees
    except (Undecided, BetahatError, RecursionError):
        return False


def plausible(lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = (), relation: str = "=") -> bool:
    """Whether one exact trial agrees: a quick guide for searches, and no verdict."""
    of_one_sample = tuple(fact for fact in assumptions if fact.name or not found_in(m.Plim, fact))
    return _plausible(*_oriented(lhs, rhs, relation), of_one_sample)
