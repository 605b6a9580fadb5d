"""Exact trials. They refute; agreement in all of them is `tested` and never more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp
from flint import arb

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.precision import working
from betahat.proof.evaluate import Scope
from betahat.proof.grid import Grid
from betahat.proof.jets import BITS, Undefined, negligible
from betahat.proof.survey import survey
from betahat.proof.verdict import TESTED, UNDECIDED, WRONG, Counterexample, Undecided, Verdict
from betahat.proof.worlds import Problem, World, draw_world

TRIALS = 6
ATTEMPTS = 30
SHRINKING = 24
CORNERS = 40
HUGE = 500  # A fixed size whose square matrices are past the limit of a trial.


@dataclass(frozen=True)
class Claim:
    """`relation` is "=", ">=" or ">". Between matrices an inequality is the semidefinite order."""

    lhs: Expr
    rhs: Expr
    relation: str = "="


def _worlds(problem: Problem, attempts: int) -> Iterator[World]:
    return (world for seed in range(attempts) if (world := draw_world(problem, seed)))


def _corners(claim: Claim, problem: Problem) -> Counterexample | None:
    """An inequality often fails only at special values, which little numbers are likelier to hit."""
    for seed in range(CORNERS):
        if world := draw_world(problem, seed, small=seed % 4):
            with suppress(Undefined):
                if _counterexample(claim, world, ()):
                    return _smallest(claim, world)
    return None


def _at_any_size(problem: Problem) -> Problem:
    """With a huge fixed n made generic, and the numbers just below it n − 1, n − 2 and so on."""
    fixed = sorted(side for side in problem.found.dimensions if side.is_Integer)
    if not fixed or fixed[-1] <= HUGE:
        return problem
    n, huge = sp.Dummy("n", integer=True, positive=True), fixed[-1]
    numbers = {number for fact in problem.facts for side in fact.operands for number in side.atoms(sp.Integer)}
    near = {number: n + (number - huge) for number in numbers if huge / 2 < number <= huge}
    facts = [fact.mapped(lambda side: side.xreplace(near)) for fact in problem.facts]
    facts += [m.Greater(n, side) for side in fixed if side not in near]
    return Problem([], facts, facts)


def has_witness(facts: Sequence[Assumption], assumptions: Sequence[Assumption]) -> bool:
    """Whether the facts hold together, on data that satisfy every assumption that bears on them."""
    try:
        with working(BITS):
            problem = Problem([], assumptions, facts)
            return any(any(_worlds(each, ATTEMPTS)) for each in dict.fromkeys([_at_any_size(problem), problem]))
    except Undecided:
        return False


def _fails(claim: Claim, left: Grid, right: Grid) -> bool:
    """True only when certain. A strict inequality that is met with equality is left to the caller."""
    gap = left - right
    if claim.relation == "=":
        if any(abs(value) > 0 for value in gap):
            return True
        scale = sum((abs(arb(value)) for value in left), arb(1))
        if not gap.exact and not all(negligible(value / scale) for value in gap):
            raise Undefined("a loss of precision")
        return False
    if gap.shape == (1, 1):
        return gap.scalar < 0
    if not gap.exact:
        raise Undecided("a matrix inequality with logarithms or roots is outside what we can decide")
    return not (gap + gap.T).definite(strict=False)


def _invented(scope: Scope) -> bool:
    """Our distribution for a random matrix does not have independent rows, as a reader would suppose that it has."""
    return not all(map(m.is_scalar, scope.setting.averaged))


def _counterexample(claim: Claim, world: World, shown: Sequence[Expr]) -> Counterexample | None:
    scope = world.scope()
    left, right = scope.value(claim.lhs), scope.value(claim.rhs)
    if not _fails(claim, left, right) or _invented(scope):
        return None
    values = {name: scope.value(name).to_sympy() for name in shown}
    if scope.setting.averaged:  # Each scalar is shown as the row of its equally likely values.
        rows = {v: Grid([[outcome[v].scalar for outcome in world.outcomes]]) for v in scope.setting.averaged}
        values |= {variable: row.to_sympy() for variable, row in rows.items()}
    return Counterexample(values, left.to_sympy(), right.to_sympy())


def _smallest(claim: Claim, first: World) -> Counterexample | None:
    """A counterexample in little whole numbers; failing that, in little fractions; failing that, the one given."""
    problem = first.problem
    own = survey(claim.lhs, claim.rhs)
    hidden = problem.laws.parameters if own.has_moments else frozenset()
    linked = {name for fact in problem.on_data for side in fact.operands for name in m.free(side)}
    variables = [v for v in problem.found.variables if v in own.variables or v in hidden or v in linked]
    shown = [*problem.found.sizes, *own.indices, *variables]
    given, fallback = _counterexample(claim, first, shown), None
    for seed in range(SHRINKING):
        try:
            world = draw_world(problem, seed, small=seed // 4)
            found = _counterexample(claim, world, shown) if world else None
        except Undefined:
            continue
        except Undecided:
            break
        if found and world and all(v.q == 1 for grid in world.values.values() if grid.exact for v in grid):
            return found
        fallback = fallback or found
        if fallback and seed > SHRINKING // 3:
            break
    return fallback or given


def _trials(claim: Claim, problem: Problem) -> Verdict:
    agreed, ties, doubt, undefined = 0, 0, "", None
    constant = not (problem.found.variables or problem.found.sizes or problem.found.indices)
    for world in _worlds(problem, 1 if constant else ATTEMPTS):
        scope, sides = world.scope(), []
        for side in (claim.lhs, claim.rhs):
            try:
                sides.append(scope.value(side))
            except Undefined as error:
                undefined = error
        if len(sides) < 2:
            if sides and undefined and "not positive" in str(undefined):
                doubt = f"one side can be {undefined}, where the other side has a value"
            continue
        try:
            if _fails(claim, *sides) and not _invented(scope):
                return Verdict(WRONG, counterexample=_smallest(claim, world))
        except Undefined as error:
            undefined = error
            continue
        # A few outcomes that meet a conditional assumption are too special to speak for every distribution.
        if unknown := scope.setting.averaged or problem.conditions:
            doubt = f"the moments of {min(map(m.text, unknown))} are unknown"
        agreed += 1
        ties += all(value == 0 for value in sides[0] - sides[1])
        if agreed == TRIALS * (1 + (claim.relation != "=")) or constant:
            if claim.relation == ">" and ties == agreed and not doubt:
                values = {
                    name: scope.value(name).to_sympy() for name in (*problem.found.sizes, *problem.found.variables)
                }
                return Verdict(WRONG, counterexample=Counterexample(values, *(side.to_sympy() for side in sides)))
            if claim.relation != "=":
                if found := _corners(claim, problem):
                    return Verdict(WRONG, counterexample=found)
                doubt = doubt or "we found neither a certificate for the inequality nor a counterexample"
            return Verdict(UNDECIDED, reason=doubt) if doubt else Verdict(TESTED, reason="equal in every trial")
    if undefined and not agreed:
        raise undefined
    return Verdict(UNDECIDED, reason=doubt or "we found too few data sets that satisfy the assumptions")


def run_trials(claim: Claim, assumptions: Sequence[Assumption]) -> Verdict:
    """Raises `Undefined` when no trial gave both sides a value."""
    try:
        with working(BITS):
            return _trials(claim, Problem([claim.lhs, claim.rhs], assumptions))
    except Undecided as limit:
        return Verdict(UNDECIDED, reason=str(limit))


def one_trial(claim: Claim, assumptions: Sequence[Assumption]) -> bool:
    """Whether the first trial in which both sides have a value agrees. Raises `Undecided` at a limit."""
    with working(BITS):
        for world in _worlds(Problem([claim.lhs, claim.rhs], assumptions), ATTEMPTS // 3):
            scope = world.scope()
            try:
                return not _fails(claim, scope.value(claim.lhs), scope.value(claim.rhs))
            except Undefined:
                continue
    return False
