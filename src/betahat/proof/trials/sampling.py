"""Seeded data that satisfy every assumption. However they were found, they are used only after each is verified."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from random import Random

import sympy as sp
from flint import fmpq

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.facts import interaction, operands_of
from betahat.proof.trials import grouping, solving
from betahat.proof.trials.evaluate import Scope, Setting, whole
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import Undefined
from betahat.proof.trials.problem import Problem
from betahat.proof.trials.trial import Trial, holds, index_range
from betahat.proof.verdict import Undecided

SIZE_ATTEMPTS = 60
LITTLE, LARGEST_FLOOR, LARGEST_BOUND = 3, 200, 10**9
REDRAWS = 12
Pool = Sequence[fmpq]

_GENERIC = [fmpq(sign * value) for sign in (1, -1) for value in range(2, 20)]
_FRACTIONS = [*_GENERIC[:6], *(value / 20 for value in _GENERIC)]
_POSITIVE, _NEGATIVE = _GENERIC[:18], _GENERIC[18:]
_TINY = [value / 400 for value in _GENERIC]
_SMALL = [fmpq(value) for value in (0, 1, 1, 2, 2, 3, -1)]
SPARSE = [fmpq(value) for value in (0, 0, 0, 0, 1, 1, -1, 2)]


def around(numbers: Sequence[fmpq], parts: int = 37) -> list[fmpq]:
    """Values between the numbers and beyond them, of either sign."""
    marks = sorted({fmpq(0), *numbers})
    marks.append(2 * marks[-1] + 2)
    between = [low + (high - low) * step / parts for low, high in pairwise(marks) for step in range(1, parts)]
    return [sign * value for value in between for sign in (1, -1)]


def _sizes(problem: Problem, rng: Random, small: int | None) -> dict[Expr, Grid] | None:
    """Distinct values, so that no two counts agree by chance; or, for a counterexample, the least that will do."""
    symbols = problem.symbols
    pinned = [fact.operands for fact in problem.on_sizes if isinstance(fact, m.Equal)]
    pinned = [(a, b) for pair in pinned for a, b in (pair, pair[::-1]) if a in symbols.sizes and a not in m.free(b)]
    larger = {fact.lhs for fact in problem.on_sizes if isinstance(fact, m.Greater)}
    fixed = sorted(side.p for side in symbols.dimensions if side.is_Integer and LITTLE < side.p <= LARGEST_FLOOR)
    bounds = operands_of(problem.on_sizes)
    fixed += sorted({abs(n.p) for n in m.nodes_of(sp.Integer, *bounds) if LITTLE < abs(n.p) <= LARGEST_BOUND})
    for attempt in range(SIZE_ATTEMPTS if symbols.sizes else 1):
        room = attempt // 4
        if small is None:
            spare = max(0, 2 + room - len(larger))
            picks = rng.sample(range(2, 2 + len(symbols.sizes) + spare), len(symbols.sizes))
            picks = [pick + 4 * (size in larger) for size, pick in zip(symbols.sizes, picks, strict=True)]
        else:
            picks = [1 + small // 2 + rng.randint(0, room + small % 2) + 2 * (size in larger) for size in symbols.sizes]
        if attempt > LITTLE and attempt % 2:  # A size may have to be small.
            picks = [rng.randint(1, pick) for pick in picks]
        if fixed:  # A generic size may have to exceed a fixed one.
            picks = [pick + rng.choice([0, *fixed]) for pick in picks]
        values = dict(zip(symbols.sizes, map(whole, picks), strict=True))
        setting = Setting(problem.laws)
        grouping.make_room(values, Scope(values, setting), problem.on_data)
        try:
            for size, value in pinned:
                values[size] = Scope(values, setting).value(value)
            scope = Scope(values, setting)
            if (
                all(holds(fact, scope) for fact in problem.on_sizes)
                and all(
                    scope.integer(side) > 0
                    for side in symbols.dimensions
                    if side.free_symbols <= values.keys() and not side.is_Integer
                )
                and all(1 <= scope.integer(index) <= scope.integer(length) for index, length in symbols.positions)
            ):
                return values
        except Undefined:
            continue
    return None


def _indices(trial: Trial, rng: Random, equal: bool) -> bool:
    symbols, scope = trial.problem.symbols, trial.scope()
    ranges = [index_range(scope, symbols, index) for index in symbols.indices]
    if not all(ranges):
        return False
    for attempt in range(20):
        picks = [rng.choice(span) for span in ranges]
        if equal and not attempt:
            picks = [picks[0] if picks[0] in span else pick for span, pick in zip(ranges, picks, strict=True)]
        elif not equal and attempt < 10 and len(set(picks)) < len(picks):
            continue
        trial.values.update(zip(symbols.indices, map(whole, picks), strict=True))
        with suppress(Undefined):
            if all(holds(fact, trial.scope()) for fact in trial.problem.on_indices):
                return True
    return False


def _draw(variable: Expr, scope: Scope, facts: Sequence[Assumption], rng: Random, pool: Pool) -> Grid:
    said = [f for f in facts if isinstance(f, m.Greater) and f.lhs == variable and m.is_zero(f.rhs)]
    if said or variable.is_Symbol and (variable.is_nonnegative or variable.is_nonpositive):
        sign = -1 if variable.is_Symbol and variable.is_nonpositive else 1
        pool = [sign * value for value in pool if value > 0] or pool
    if variable.is_Symbol:
        pool = [value for value in pool if _may_be(variable, value)] or pool
    height, width = map(scope.integer, m.shape(variable))
    value = Grid.build(height, width, lambda *_: rng.choice(pool))
    definite = any(isinstance(fact, m.PositiveDefinite) and fact.matrix == variable for fact in facts)
    if definite or any(fact.orders_matrices for fact in said):
        return value.T * value + Grid.identity(height)
    return grouping.grouped(variable, value, scope, facts, rng)


def _is_binary(variable: Expr, problem: Problem) -> bool:
    return m.is_scalar(variable) and m.Equal(m.Power(variable, 2), variable) in problem.on_data


def _fill(trial: Trial, variable: Expr, rng: Random, pool: Pool) -> None:
    problem, scope = trial.problem, trial.scope()
    unstated = problem.laws.unstated.get(variable)
    pool = [fmpq(0)] if unstated and unstated.least else pool
    for home in trial.homes(variable):
        home[variable] = _draw(variable, scope, problem.on_data, rng, pool)
    if variable in problem.conditions:  # If x never took a value twice, E(u | x) = 0 would leave only u = 0.
        for first, second in zip(trial.outcomes[::2], trial.outcomes[1::2], strict=True):
            second[variable] = first[variable]
    if variable in problem.opaque and _is_binary(variable, problem) and rng.random() < 1 / 2:
        for first, second in zip(trial.outcomes[::2], trial.outcomes[1::2], strict=True):  # Both, whatever is given.
            first[variable], second[variable] = map(whole, rng.sample((0, 1), 2))


def _make_rows_alike(trial: Trial, rng: Random) -> None:
    """Var(xᵢ) = σ² holds for every i only if each row of the sample takes the same values, in its own order."""
    problem = trial.problem
    equations, indices = (fact for fact in problem.on_data if isinstance(fact, m.Equal)), problem.symbols.indices.keys()
    stated = [fact for fact in equations if m.free(fact.lhs) & indices and m.free(fact.rhs).isdisjoint(indices)]
    spreads = m.nodes_of(m.Variance, *operands_of(stated))
    centred = any(isinstance(fact.lhs, m.Expectation) and m.is_zero(fact.rhs) for fact in stated)
    orders: dict[int, list[int]] = {}
    for variable in problem.opaque:
        if m.shape(variable)[0] != 1 and any(variable in node.free and not node.given for node in spreads):
            values = [outcome[variable].rows[0] for outcome in trial.outcomes]
            if centred:
                values[1::2] = ([-value for value in row] for row in values[::2])
            rows = range(trial.outcomes[0][variable].shape[0])
            picks = [orders.setdefault(row, rng.sample(range(len(values)), len(values))) for row in rows]
            for place, outcome in enumerate(trial.outcomes):
                outcome[variable] = Grid([values[order[place]] for order in picks])


def _redraw(trial: Trial, rng: Random) -> None:
    """While an inequality fails, draw one of its variables again, from values of another kind."""
    problem = trial.problem
    bounds = [fact for fact in problem.on_data if isinstance(fact, (m.Greater, m.Differ))]
    for count, bound in enumerate(bounds):
        variables = [v for v in problem.symbols.variables if v in problem.laws.names_in(*bound.operands)]
        for _ in range(REDRAWS if variables else 0):
            if trial.satisfies(bound):
                break
            variable = rng.choice(variables)
            saved = [(home, home[variable]) for home in trial.homes(variable)]
            _fill(trial, variable, rng, rng.choice([_POSITIVE, _NEGATIVE, _FRACTIONS, _TINY, around(problem.numbers)]))
            for home, value in () if trial.satisfies(*(b for b in bounds[:count] if variable in b.names)) else saved:
                home[variable] = value


def _interact(trial: Trial) -> None:
    """Work out each column that is an interaction with a dummy, since a solver would change the dummy too."""
    facts = trial.problem.facts
    for column, value in filter(None, (interaction(fact, facts) for fact in facts if isinstance(fact, m.Equal))):
        for outcome, home in enumerate(trial.homes(column.matrix)):
            with suppress(Undefined):
                scope, old = trial.scope(outcome), home[column.matrix]
                place = scope.place(column.index, old.shape[1])
                home[column.matrix] = old.with_column(place, scope.value(value))


def _draw_trial(problem: Problem, seed: int, small: int | None, pool: Pool | None) -> Trial | None:
    rng = Random(seed)
    sizes = _sizes(problem, rng, small)
    if sizes is None:
        return None
    trial = Trial(problem, sizes, corner=pool is not None)
    if problem.symbols.indices and not _indices(trial, rng, equal=seed % 2 == 1):
        return None
    pool = pool or (_SMALL if small is not None else (_GENERIC, _GENERIC, _GENERIC, _POSITIVE, _FRACTIONS)[seed % 5])
    between = frozenset().union(*(m.free(fact.covariance) for fact in problem.laws.crossed.values()))
    for variable in problem.symbols.variables:  # Variances bound a covariance.
        _fill(trial, variable, rng, _TINY if variable in between and small is None else pool)
    _make_rows_alike(trial, rng)
    _redraw(trial, rng)
    _interact(trial)
    equations = [fact for fact in problem.on_data if isinstance(fact, m.Equal)]
    solved = solving.settle(trial, equations, rng, seed)
    return trial if solved and trial.satisfies(*problem.on_data) and _symbols_hold(trial) else None


@dataclass(frozen=True)
class _Request:
    """`key` is all that the trial depends on, the steps that are left included, so that a cache changes no verdict."""

    key: Hashable
    problem: Problem = field(compare=False)


@lru_cache(maxsize=512)
def _kept(request: _Request, seed: int, small: int | None, pool: Pool | None) -> tuple[Trial | str | None, float]:
    """The trial, or the limit that was met; and the steps that were then left."""
    try:
        return _draw_trial(request.problem, seed, small, pool), request.problem.budget.steps_left
    except Undecided as limit:
        return str(limit), request.problem.budget.steps_left


def draw_trial(problem: Problem, seed: int, small: int | None = None, pool: Pool | None = None) -> Trial | None:
    """`small` asks for little integers at sizes that grow with it. Seeds take turns at signs, fractions and indices.

    Solving is slow, and the near misses that a search tries mostly need the same trials, so those are kept.
    """
    if any(side.is_nonpositive for variable in problem.symbols.variables for side in m.shape(variable)):
        raise Undecided("a vector or a matrix has no entries")
    if not any(isinstance(fact, m.Equal) and not fact.name for fact in problem.on_data):
        return _draw_trial(problem, seed, small, pool)
    request = _Request((problem.key, problem.budget.steps_left), problem)
    kept, problem.budget.steps_left = _kept(request, seed, small, pool and tuple(pool))
    if isinstance(kept, str):
        raise Undecided(kept)
    if kept is None:
        return None
    trial = Trial(problem, dict(kept.values), kept.corner)
    trial.outcomes = [dict(outcome) for outcome in kept.outcomes]
    return trial


def draw_trials(problem: Problem, attempts: int) -> Iterator[Trial]:
    return (trial for seed in range(attempts) if (trial := draw_trial(problem, seed)))


@lru_cache(maxsize=4096)
def _may_be(symbol: Expr, value: fmpq) -> bool:
    number = sp.Rational(int(value.p), int(value.q))
    return all(getattr(number, f"is_{name}") == holds for name, holds in symbol.assumptions0.items())


def _symbols_hold(trial: Trial) -> bool:
    """Solving for a symbol can break what the symbol says of itself. A ball counts as a fraction of its sign."""
    for symbol, grid in trial.values.items():
        if symbol.is_Symbol:
            value = grid.scalar if grid.exact else fmpq((grid.scalar > 0) - (grid.scalar < 0), 2)
            if not (grid.exact or value) or not _may_be(symbol, value):
                return False
    return True
