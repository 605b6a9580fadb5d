"""Whether assumptions can hold together. Only data that meet them all show that they can."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp

from betahat import model as m
from betahat.model import Assumption
from betahat.model.assumptions import FULL_RANK, INTERCEPT, SAMPLE_SIZE
from betahat.model.operators import Moment
from betahat.precision import working
from betahat.proof.facts import CONSTRAINTS
from betahat.proof.laws import inside
from betahat.proof.trials.jets import BITS
from betahat.proof.trials.problem import Problem
from betahat.proof.trials.sampling import SPARSE, draw_trial, draw_trials
from betahat.proof.verdict import Undecided

ATTEMPTS = 30
HUGE = 500  # A fixed size whose square matrices are past the limit of a trial.
_ALWAYS_MET = (FULL_RANK, INTERCEPT, SAMPLE_SIZE)  # A model makes these only when they can hold together.


def _at_any_size(problem: Problem) -> Problem:
    """With a huge fixed n made generic, and the numbers just below it n − 1, n − 2 and so on."""
    fixed = sorted((side for side in problem.symbols.dimensions if side.is_Integer), key=int)
    if not fixed or fixed[-1] <= HUGE:
        return problem
    n, huge = sp.Dummy("n", integer=True, positive=True), fixed[-1]
    numbers = {number for fact in problem.facts for side in fact.operands for number in side.atoms(sp.Integer)}
    near = {number: n + (number - huge) for number in numbers if huge / 2 < number <= huge}
    facts = [fact.mapped(lambda side: side.xreplace(near)) for fact in problem.facts]
    facts += [m.Greater(n, side) for side in fixed if side not in near]
    return Problem([], facts, facts)


def _needs_more_outcomes(fact: Assumption, problem: Problem) -> bool:
    """A few outcomes cannot give a vector of any length the covariance σ²I."""
    if not isinstance(fact, m.Equal) or m.shape(fact.lhs)[0].is_Integer:
        return False
    moment, value = fact.operands
    opaque = isinstance(moment, Moment) and not inside(moment).difference(moment.given).isdisjoint(problem.opaque)
    spherical = bool(m.nodes_of(m.Eye, value)) and all(map(m.is_scalar, m.free(value)))
    return opaque and spherical and problem.laws.means.keys().isdisjoint(moment.free)


@lru_cache(maxsize=1024)
def _has_witness(facts: tuple[Assumption, ...]) -> bool:
    try:
        with working(BITS):
            problem = Problem([], facts, facts)
            if any(_needs_more_outcomes(fact, problem) for fact in problem.on_data):
                return False
            if problem.opaque and any(draw_trial(problem, seed, seed // 4) for seed in range(6)):
                return True  # Any data will do, and moments are quickest to meet at the least sizes.
            generic = any(any(draw_trials(each, ATTEMPTS)) for each in dict.fromkeys([_at_any_size(problem), problem]))
            return generic or any(draw_trial(problem, seed, seed % 4, SPARSE) for seed in range(ATTEMPTS))
    except Undecided:
        return False


@lru_cache(maxsize=1024)
def unmet(assumptions: tuple[Assumption, ...]) -> Sequence[Assumption]:
    """Some that we found no data for; none if all can hold. Those that share no variable are met apart."""
    waiting = [fact for fact in assumptions if isinstance(fact, CONSTRAINTS) and fact.name not in _ALWAYS_MET]
    while waiting:
        linked = Problem([], assumptions, waiting[:1]).facts
        if not _has_witness(tuple(linked)):
            return [fact for fact in waiting if fact in linked]
        waiting = [fact for fact in waiting if fact not in linked]
    return []
