"""Exact trials. They refute; agreement in all of them is `tested` and never more."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from flint import arb

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.precision import working
from betahat.proof.facts import operands_of
from betahat.proof.symbols import free_in, symbols_of
from betahat.proof.trials import coverage
from betahat.proof.trials.evaluate import Scope
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import BITS, NotPositive, Undefined, negligible
from betahat.proof.trials.problem import Problem
from betahat.proof.trials.sampling import draw_trial, draw_trials
from betahat.proof.trials.trial import Trial
from betahat.proof.verdict import TESTED, UNDECIDED, WRONG, Counterexample, Undecided, Verdict

TRIALS = 6
ATTEMPTS = 30
SHRINKING = 24


@dataclass(frozen=True)
class Claim:
    """`relation` is "=", ">=" or ">". Between matrices an inequality is the semidefinite order."""

    lhs: Expr
    rhs: Expr
    relation: str = "="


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


def _has_dependent_rows(scope: Scope) -> bool:
    """Whether a moment was taken over our outcomes for a sample, whose rows a reader would suppose independent."""
    laws = scope.setting.laws
    designs = [name for name, fact in (laws.fixed | laws.opaque).items() if fact.name and name not in laws.drawn]
    samples = {m.shape(name)[0] for name in (*designs, *laws.iid)} - {1}
    return any(cols != 1 or rows in samples for rows, cols in map(m.shape, scope.setting.averaged))


def _counterexample(claim: Claim, trial: Trial, shown: Sequence[Expr]) -> Counterexample | None:
    scope = trial.scope()
    left, right = scope.value(claim.lhs), scope.value(claim.rhs)
    if not _fails(claim, left, right) or _has_dependent_rows(scope):
        return None
    values = {name: scope.value(name) for name in shown}
    for variable in scope.setting.averaged:  # Each is shown by its equally likely values, side by side.
        values[variable] = Grid([list(outcome[variable]) for outcome in trial.outcomes]).T
    meanings = trial.problem.laws.meanings
    meant = {m.replace(meanings.get(name, name), meanings): value.to_sympy() for name, value in values.items()}
    return Counterexample(meant, left.to_sympy(), right.to_sympy())


def _smallest(claim: Claim, first: Trial) -> Counterexample | None:
    """A counterexample in little whole numbers; failing that, in little fractions; failing that, the one given."""
    problem = first.problem
    own = symbols_of(claim.lhs, claim.rhs)
    hidden = problem.laws.parameters if own.has_moments else frozenset()
    linked = free_in(operands_of(problem.on_data))
    variables = [v for v in problem.symbols.variables if v in own.variables or v in hidden or v in linked]
    shown = [*problem.symbols.sizes, *own.indices, *variables]
    given, fallback = _counterexample(claim, first, shown), None
    for seed in range(SHRINKING):
        try:
            trial = draw_trial(problem, seed, small=seed // 4)
            found = _counterexample(claim, trial, shown) if trial else None
        except Undefined:
            continue
        except Undecided:
            break
        if found and trial and all(v.q == 1 for grid in trial.values.values() if grid.exact for v in grid):
            return found
        fallback = fallback or found
        if fallback and seed > SHRINKING // 3:
            break
    return fallback or given


def _refuted(claim: Claim, special: Iterable[Trial]) -> Counterexample | None:
    for trial in special:
        with suppress(Undefined):
            if _counterexample(claim, trial, ()):
                return _smallest(claim, trial)
    return None


def _covered(claim: Claim, last: Trial, doubt: str) -> Verdict:
    """The verdict once generic trials have agreed."""
    problem = last.problem
    if claim.relation != "=":
        doubt = doubt or "we found neither a certificate for the inequality nor a counterexample"
    doubt = doubt or coverage.doubt(problem)
    try:
        corners = coverage.corners(problem) if doubt else ()
        found = _refuted(claim, chain(coverage.at_all_indices(last), corners, coverage.at_special_sizes(problem)))
    except Undecided as limit:
        found, doubt = None, doubt or str(limit)
    if found:
        return Verdict(WRONG, counterexample=found)
    return Verdict(UNDECIDED, reason=doubt) if doubt else Verdict(TESTED, reason="equal in every trial")


def _unknown(scope: Scope, problem: Problem) -> str:
    """A few outcomes, or variables that we made independent, are too special to speak for every distribution."""
    if unknown := scope.setting.averaged or problem.conditions:
        return f"the moments of {min(map(m.text, unknown))} are unknown"
    pairs = (" and ".join(sorted(map(m.text, pair))) for pair in scope.setting.made_independent)
    return min((f"nothing says that {pair} are independent" for pair in pairs), default="")


def _trials(claim: Claim, problem: Problem) -> Verdict:
    agreed, ties, doubt, undefined, last = 0, 0, "", None, None
    constant = not (problem.symbols.variables or problem.symbols.sizes or problem.symbols.indices)
    enough = 1 if constant else TRIALS * (1 + (claim.relation != "="))
    for trial in draw_trials(problem, 1 if constant else ATTEMPTS):
        scope, sides = trial.scope(), []
        for side in (claim.lhs, claim.rhs):
            try:
                sides.append(scope.value(side))
            except Undefined as error:
                undefined = error
        if len(sides) < 2:
            if sides and isinstance(undefined, NotPositive):
                doubt = f"one side can be {undefined}, where the other side has a value"
            continue
        try:
            if _fails(claim, *sides) and not _has_dependent_rows(scope):
                return Verdict(WRONG, counterexample=_smallest(claim, trial))
        except Undefined as error:
            undefined = error
            continue
        doubt, last = _unknown(scope, problem) or doubt, trial
        if _has_dependent_rows(scope):  # No further trial could refute it.
            return Verdict(UNDECIDED, reason=doubt)
        agreed += 1
        ties += all(value == 0 for value in sides[0] - sides[1])
        if agreed == enough:
            if claim.relation == ">" and ties == agreed and not doubt:
                values = {
                    name: scope.value(name).to_sympy() for name in (*problem.symbols.sizes, *problem.symbols.variables)
                }
                return Verdict(WRONG, counterexample=Counterexample(values, *(side.to_sympy() for side in sides)))
            return _covered(claim, trial, doubt)
    if undefined and not agreed:
        raise undefined
    doubt = doubt or "we found too few data sets that satisfy the assumptions"
    return _covered(claim, last, doubt) if last else Verdict(UNDECIDED, reason=doubt)


def run_trials(claim: Claim, assumptions: Sequence[Assumption]) -> Verdict:
    """Raises `Undefined` when no trial gave both sides a value."""
    try:
        with working(BITS):
            return _trials(claim, Problem([claim.lhs, claim.rhs], assumptions))
    except Undecided as limit:
        return Verdict(UNDECIDED, reason=str(limit))


def one_trial(claim: Claim, assumptions: Sequence[Assumption]) -> bool | None:
    """Whether the first trial in which both sides have a value agrees. Raises `Undecided` at a limit.

    None if it does, but only with variables that we made independent.
    """
    with working(BITS):
        problem = Problem([claim.lhs, claim.rhs], assumptions)
        problem.budget.steps_left /= 5 if problem.opaque else 1  # Stated moments that are not met soon seldom are.
        for trial in draw_trials(problem, ATTEMPTS // 3):
            scope = trial.scope()
            with suppress(Undefined):
                agrees = not _fails(claim, scope.value(claim.lhs), scope.value(claim.rhs))
                return None if agrees and scope.setting.made_independent else agrees
    return False
