"""Seeded data that satisfy every assumption. However a world was found, it is used only after each one is verified."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from random import Random

import sympy as sp
from flint import fmpq

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison, Nonsingular
from betahat.model.operators import Moment
from betahat.proof import solving
from betahat.proof.evaluate import Budget, Scope, Setting, whole
from betahat.proof.grid import Grid
from betahat.proof.jets import Undefined, negligible
from betahat.proof.laws import Laws
from betahat.proof.survey import Survey, survey

OUTCOMES = 6
SIZE_ATTEMPTS = 60
LITTLE, LARGEST_FLOOR = 3, 200
CHECKED = (Comparison, m.PositiveDefinite, Nonsingular)


class Problem:
    """Some expressions, with the assumptions that bear on them: those linked to them by a chain of shared variables."""

    def __init__(self, exprs: Sequence[Expr], assumptions: Sequence[Assumption], required: Sequence[Assumption] = ()):
        self.laws, self.budget = Laws(assumptions), Budget()
        self.facts = list(dict.fromkeys(required))
        waiting = [fact for fact in assumptions if fact not in self.facts]
        while True:
            self.found = survey(*exprs, *(operand for fact in self.facts for operand in fact.operands))
            present = {*self.found.variables, *self.found.indices}
            linked = [fact for fact in waiting if self._bears(fact, present)]
            if not linked:
                break
            self.facts += linked
            waiting = [fact for fact in waiting if fact not in linked]
        order = {fact: place for place, fact in enumerate(assumptions)}
        self.facts.sort(key=lambda fact: order.get(fact, len(order)))
        checked = [fact for fact in self.facts if isinstance(fact, CHECKED)]
        counts = {*self.found.sizes, *self.found.indices}
        self.on_sizes = [fact for fact in checked if fact.names <= set(self.found.sizes) and is_plain(fact)]
        self.on_indices = [f for f in checked if f.names <= counts and f not in self.on_sizes and is_plain(f)]
        self.on_data = [fact for fact in checked if fact not in self.on_sizes and fact not in self.on_indices]
        self.opaque = [v for v in self.found.variables if v in self.laws.opaque] if self.found.has_moments else []
        nodes = m.nodes_of(Moment, *(side for fact in self.on_data for side in fact.operands)) if self.opaque else ()
        given = {name for node in nodes for part in node.given for name in m.free(part)}
        self.conditions = [variable for variable in self.opaque if variable in given]

    def _bears(self, fact: Assumption, present: set[Expr]) -> bool:
        if not isinstance(fact, CHECKED):
            return self.found.has_moments and fact.operands[0] in present
        if not self.laws.names_in(*fact.operands).isdisjoint(present):
            return True
        if is_plain(fact):
            return not fact.names.isdisjoint(self.found.sizes)
        # A statement about sizes alone may follow from an equation in the data, as p = 3 does from tr(H) = 3.
        counts = isinstance(fact, m.Equal) and all(map(m.is_scalar, fact.operands)) and not present
        return counts and not set(self.found.sizes).isdisjoint(survey(*fact.operands).sizes)


def is_plain(fact: Assumption) -> bool:
    """About scalar symbols alone."""
    return all(map(m.is_scalar, fact.operands)) and not any(isinstance(name, m.Variable) for name in fact.names)


class World:
    """Values for a problem. An opaque variable has one value in each outcome; the first is the actual one."""

    def __init__(self, problem: Problem, values: dict[Expr, Grid]) -> None:
        self.problem, self.values = problem, values
        self.outcomes: list[dict[Expr, Grid]] = [{} for _ in range(OUTCOMES if problem.opaque else 1)]

    def scope(self, outcome: int = 0) -> Scope:
        setting = Setting(self.problem.laws, self.outcomes if self.problem.opaque else (), self.problem.budget)
        setting.indeterminates = solving.MOST_UNKNOWNS
        return Scope(self.values | self.outcomes[outcome], setting)

    def homes(self, variable: Expr) -> list[dict[Expr, Grid]]:
        return self.outcomes if variable in self.problem.opaque else [self.values]

    def cases(self, fact: Assumption) -> Iterator[Scope]:
        """An assumption must hold in every outcome, and for every allowed value of the indices in it."""
        names, found = fact.names, self.problem.found
        indices = [index for index in found.indices if index in names]
        limits = [limit for limit in self.problem.on_indices if limit.names & found.indices.keys() <= names]
        for outcome in range(1 if names.isdisjoint(self.problem.opaque) else len(self.outcomes)):
            scope = self.scope(outcome)
            for values in product(*(_index_range(scope, found, index) for index in indices)):
                inner = scope.within(dict(zip(indices, map(whole, values), strict=True))) if indices else scope
                if all(holds(limit, inner) for limit in limits):
                    yield inner

    def satisfies(self, *facts: Assumption) -> bool:
        try:
            return all(holds(fact, scope) for fact in facts for scope in self.cases(fact))
        except Undefined:
            return False


def holds(fact: Assumption, scope: Scope) -> bool:
    """A ball that contains zero is neither positive nor nonzero."""
    if isinstance(fact, m.PositiveDefinite):
        value = scope.value(fact.matrix)
        return value.exact and value.definite(strict=True)
    if isinstance(fact, Nonsingular):
        return abs(scope.value(fact.matrix).determinant()) > 0
    gap = scope.value(fact.operands[0]) - scope.value(fact.operands[1])
    if isinstance(fact, m.Greater) and fact.orders_matrices:
        return gap.exact and (gap + gap.T).definite(fact.strict)
    if isinstance(fact, m.Greater):
        return all(value > 0 if fact.strict else value >= 0 for value in gap)
    return all(map(negligible, gap)) if isinstance(fact, m.Equal) else any(abs(value) > 0 for value in gap)


def _index_range(scope: Scope, found: Survey, symbol: Expr) -> range:
    origin = scope.within(dict.fromkeys(found.indices, whole(0)))
    spans = [(origin.integer(index), origin.integer(length)) for index, length in found.indices[symbol]]
    return range(max(1 - offset for offset, _ in spans), min(length - offset for offset, length in spans) + 1)


def _sizes(problem: Problem, rng: Random, small: int | None) -> dict[Expr, Grid] | None:
    """Distinct values, so that no two counts agree by chance; or, for a counterexample, the least that will do."""
    found = problem.found
    pinned = [fact.operands for fact in problem.on_sizes if isinstance(fact, m.Equal)]
    pinned = [(a, b) for pair in pinned for a, b in (pair, pair[::-1]) if a in found.sizes and a not in m.free(b)]
    larger = {fact.lhs for fact in problem.on_sizes if isinstance(fact, m.Greater)}
    fixed = sorted(side.p for side in found.dimensions if side.is_Integer and LITTLE < side.p <= LARGEST_FLOOR)
    for attempt in range(SIZE_ATTEMPTS if found.sizes else 1):
        room = attempt // 4
        if small is None:
            spare = max(0, 2 + room - len(larger))
            picks = rng.sample(range(2, 2 + len(found.sizes) + spare), len(found.sizes))
            picks = [pick + 4 * (size in larger) for size, pick in zip(found.sizes, picks, strict=True)]
        else:
            picks = [1 + small // 2 + rng.randint(0, room + small % 2) + 2 * (size in larger) for size in found.sizes]
        if fixed:  # A generic size may have to exceed a fixed one.
            picks = [pick + rng.choice([0, *fixed]) for pick in picks]
        values = dict(zip(found.sizes, map(whole, picks), strict=True))
        setting = Setting(problem.laws)
        for size, value in pinned:
            values[size] = Scope(values, setting).value(value)
        scope = Scope(values, setting)
        try:
            if (
                all(holds(fact, scope) for fact in problem.on_sizes)
                and all(
                    scope.integer(side) > 0
                    for side in found.dimensions
                    if side.free_symbols <= values.keys() and not side.is_Integer
                )
                and all(1 <= scope.integer(index) <= scope.integer(length) for index, length in found.positions)
            ):
                return values
        except Undefined:
            continue
    return None


def _indices(world: World, rng: Random, equal: bool) -> bool:
    found, scope = world.problem.found, world.scope()
    ranges = [_index_range(scope, found, index) for index in found.indices]
    if not all(ranges):
        return False
    for attempt in range(20):
        picks = [rng.choice(span) for span in ranges]
        if equal and not attempt:
            picks = [picks[0] if picks[0] in span else pick for span, pick in zip(ranges, picks, strict=True)]
        elif not equal and attempt < 10 and len(set(picks)) < len(picks):
            continue
        world.values.update(zip(found.indices, map(whole, picks), strict=True))
        if all(holds(fact, world.scope()) for fact in world.problem.on_indices):
            return True
    return False


def _draw(variable: Expr, scope: Scope, facts: Sequence[Assumption], rng: Random, pool: Sequence[fmpq]) -> Grid:
    said = [f for f in facts if isinstance(f, m.Greater) and f.lhs == variable and m.is_zero(f.rhs)]
    if said or variable.is_Symbol and (variable.is_nonnegative or variable.is_nonpositive):
        pool = [-value if variable.is_Symbol and variable.is_nonpositive else value for value in pool if value > 0]
    if variable.is_Symbol:
        pool = [value for value in pool if _may_be(variable, value)] or pool
    height, width = map(scope.integer, m.shape(variable))
    value = Grid.build(height, width, lambda *_: rng.choice(pool))
    definite = any(isinstance(fact, m.PositiveDefinite) and fact.matrix == variable for fact in facts)
    if definite or any(fact.orders_matrices for fact in said):
        return value.T * value + Grid.identity(height)
    return value


_GENERIC = [fmpq(sign * value) for sign in (1, -1) for value in range(2, 20)]
_FRACTIONS = [*_GENERIC[:6], *(value / 20 for value in _GENERIC)]
_POSITIVE = _GENERIC[:18]
_SMALL = [fmpq(value) for value in (0, 1, 1, 2, 2, 3, -1)]


def draw_world(problem: Problem, seed: int, small: int | None = None) -> World | None:
    """`small` asks for little integers at sizes that grow with it. Seeds take turns at signs, fractions and indices."""
    rng = Random(seed)
    sizes = _sizes(problem, rng, small)
    if sizes is None:
        return None
    world = World(problem, sizes)
    if problem.found.indices and not _indices(world, rng, equal=seed % 2 == 1):
        return None
    pool = _SMALL if small is not None else (_GENERIC, _GENERIC, _GENERIC, _POSITIVE, _FRACTIONS)[seed % 5]
    scope = world.scope()
    for variable in problem.found.variables:
        for home in world.homes(variable):
            home[variable] = _draw(variable, scope, problem.on_data, rng, pool)
    for variable in problem.conditions:  # If x never took a value twice, E(u | x) = 0 would leave only u = 0.
        for first, second in zip(world.outcomes[::2], world.outcomes[1::2], strict=True):
            second[variable] = first[variable]
    equations = [fact for fact in problem.on_data if isinstance(fact, m.Equal)]
    solved = solving.settle(world, equations, rng, seed)
    return (
        world if solved and world.satisfies(*problem.on_data) and _symbols_hold(world) and _laws_hold(world) else None
    )


@lru_cache(maxsize=4096)
def _may_be(symbol: Expr, value: fmpq) -> bool:
    number = sp.Rational(int(value.p), int(value.q))
    return all(getattr(number, f"is_{name}") == holds for name, holds in symbol.assumptions0.items())


def _symbols_hold(world: World) -> bool:
    """Solving for a symbol can break what the symbol says of itself. A ball counts as a fraction of its sign."""
    for symbol, grid in world.values.items():
        if symbol.is_Symbol:
            value = grid.scalar if grid.exact else fmpq((grid.scalar > 0) - (grid.scalar < 0), 2)
            if not (grid.exact or value) or not _may_be(symbol, value):
                return False
    return True


def _laws_hold(world: World) -> bool:
    """Only a semidefinite matrix can be a covariance."""
    matrices = [fact.covariance for fact in world.problem.facts if isinstance(fact, m.HasCovariance)]
    try:
        values = [world.scope(outcome).value(matrix) for matrix in matrices for outcome in range(len(world.outcomes))]
    except Undefined:
        return False
    return all(not value.exact or value.definite(strict=False) for value in values)
