"""One trial: values for the variables of a problem, and whether they meet an assumption. `sampling` draws them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Nonsingular
from betahat.model.spectra import Pattern
from betahat.proof.symbols import Symbols, is_index, symbols_of
from betahat.proof.trials import grouping
from betahat.proof.trials.evaluate import Scope, Setting, whole
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import Undefined, negligible
from betahat.proof.trials.problem import Problem

OUTCOMES = 6
MOST_UNKNOWNS = 600  # So many indeterminates are kept for solving the assumed equations.
_symbols_of = lru_cache(maxsize=256)(symbols_of)


class Trial:
    """Values for a problem. An opaque variable has one value in each outcome; the first is the actual one.

    A `corner` is meant to be special, where other trials are meant to be generic.
    """

    def __init__(self, problem: Problem, values: dict[Expr, Grid], corner: bool) -> None:
        self.problem, self.values, self.corner = problem, values, corner
        self.outcomes: list[dict[Expr, Grid]] = [{} for _ in range(OUTCOMES if problem.opaque else 1)]

    def scope(self, outcome: int = 0) -> Scope:
        setting = Setting(self.problem.laws, self.outcomes if self.problem.opaque else (), self.problem.budget)
        setting.indeterminates = MOST_UNKNOWNS
        return Scope(self.values | self.outcomes[outcome], setting)

    def homes(self, variable: Expr) -> list[dict[Expr, Grid]]:
        """The tables that hold its value: one for each outcome if it is opaque, and otherwise the shared one."""
        return self.outcomes if variable in self.problem.opaque else [self.values]

    def cases(self, fact: Assumption) -> Iterator[Scope]:
        """An assumption must hold in every outcome, and for every allowed value of the indices in it."""
        names, symbols = fact.names, self.problem.symbols
        # Neither a lag in the claim nor a sum up to t shortens an assumption. A divisor need only be the claim's.
        own = _symbols_of(*fact.operands) if isinstance(fact, (m.Equal, m.Greater)) else symbols
        indices = [index for index in symbols.indices if index in names]
        indices += [index for index in own.indices if index in names and is_index(index) and index not in indices]
        limits = [limit for limit in self.problem.on_indices if limit.names & symbols.indices.keys() <= names]
        varies = any(self.problem.laws.random_in(side).intersection(self.problem.opaque) for side in fact.operands)
        for outcome in range(len(self.outcomes) if varies else 1):
            scope = self.scope(outcome)
            scope.setting.as_normal = True  # Data need to meet a stated fourth moment under some law, not under all.
            ranges = (index_range(scope, own if index in own.indices else symbols, index) for index in indices)
            for values in product(*ranges):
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
    if isinstance(fact, Pattern):
        return fact.fits(scope.value(fact.matrix).rows)
    if isinstance(fact, Nonsingular):
        return abs(scope.value(fact.matrix).determinant()) > 0
    if isinstance(fact, (m.Binary, m.Indicator)):
        return grouping.is_met(fact, scope.value(fact.operands[0]))
    gap = scope.value(fact.operands[0]) - scope.value(fact.operands[1])
    if isinstance(fact, m.Greater) and fact.orders_matrices:
        return gap.exact and (gap + gap.T).definite(fact.strict)
    if isinstance(fact, m.Greater):
        return all(value > 0 if fact.strict else value >= 0 for value in gap)
    return all(map(negligible, gap)) if isinstance(fact, m.Equal) else any(abs(value) > 0 for value in gap)


def index_range(scope: Scope, symbols: Symbols, symbol: Expr) -> range:
    origin = scope.within(dict.fromkeys(symbols.indices, whole(0)))
    spans = [(origin.integer(index), origin.integer(length)) for index, length in symbols.indices[symbol]]
    return range(max(1 - offset for offset, _ in spans), min(length - offset for offset, length in spans) + 1)
