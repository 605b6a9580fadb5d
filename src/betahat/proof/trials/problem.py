"""What a trial must find values for, and the assumptions that those values must meet."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property

import sympy as sp
from flint import fmpq

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof.facts import CONSTRAINTS, is_plain, operands_of
from betahat.proof.laws import HasCrossCovariance, Laws
from betahat.proof.symbols import symbols_of
from betahat.proof.trials.evaluate import Budget


class Problem:
    """Some expressions, with the assumptions that bear on them: those linked to them by a chain of shared variables."""

    def __init__(self, exprs: Sequence[Expr], assumptions: Sequence[Assumption], required: Sequence[Assumption] = ()):
        self.laws, self.budget = Laws(assumptions), Budget()
        self.facts = list(dict.fromkeys(required))
        waiting = [fact for fact in assumptions if fact not in self.facts]
        while True:
            self.symbols = symbols_of(*exprs, *operands_of(self.facts))
            present = {*self.symbols.variables, *self.symbols.indices}
            linked = [fact for fact in waiting if self._bears(fact, present)]
            if not linked:
                break
            self.facts += linked
            waiting = [fact for fact in waiting if fact not in linked]
        order = {fact: place for place, fact in enumerate(assumptions)}
        self.facts.sort(key=lambda fact: order.get(fact, len(order)))
        checked = [fact for fact in self.facts if isinstance(fact, CONSTRAINTS)]
        counts = {*self.symbols.sizes, *self.symbols.indices}
        self.on_sizes = [fact for fact in checked if fact.names <= set(self.symbols.sizes) and is_plain(fact)]
        self.on_indices = [f for f in checked if f.names <= counts and f not in self.on_sizes and is_plain(f)]
        self.on_data = [fact for fact in checked if fact not in self.on_sizes and fact not in self.on_indices]
        self.opaque = [v for v in self.symbols.variables if v in self.laws.opaque] if self.symbols.has_moments else []
        nodes = m.nodes_of(Moment, *operands_of(self.on_data)) if self.opaque else ()
        given = {name for node in nodes for part in node.given for name in m.free(part)}
        self.conditions = [variable for variable in self.opaque if variable in given]
        self.exprs, self.assumptions = exprs, assumptions

    @cached_property
    def numbers(self) -> list[fmpq]:
        """Those that are written in the expressions and in their inequalities. A sign may change at any of them."""
        bounds = (side for f in self.facts if isinstance(f, m.Greater) or is_plain(f) for side in f.operands)
        parts = [part for part in m.subexpressions(*self.exprs, *bounds) if not isinstance(part, m.Node)]
        parts += [*self.symbols.dimensions, *(index for index, _ in self.symbols.positions)]
        return sorted({abs(fmpq(number.p, number.q)) for part in parts for number in part.atoms(sp.Rational)})

    @cached_property
    def key(self) -> Hashable:
        """What a trial is drawn from. The expressions count only by what they hold."""
        symbols, bounded = self.symbols, any(isinstance(fact, (m.Greater, m.Differ)) for fact in self.on_data)
        uses = frozenset((index, use) for index, own in symbols.indices.items() for use in own)
        held = (*symbols.sizes, *symbols.variables), frozenset(symbols.dimensions), frozenset(symbols.positions), uses
        return tuple(self.assumptions), tuple(self.facts), held, symbols.has_moments, bounded and tuple(self.numbers)

    def _bears(self, fact: Assumption, present: set[Expr]) -> bool:
        if not isinstance(fact, CONSTRAINTS):
            subjects = fact.operands[: 2 if isinstance(fact, (m.Independent, HasCrossCovariance)) else 1]
            return self.symbols.has_moments and present.issuperset(subjects)
        if not self.laws.names_in(*fact.operands).isdisjoint(present):
            return True
        if is_plain(fact):
            return not fact.names.isdisjoint(self.symbols.sizes)
        # A statement about sizes alone may follow from an equation in the data, as p = 3 does from tr(H) = 3.
        counts = isinstance(fact, m.Equal) and all(map(m.is_scalar, fact.operands)) and not present
        return counts and not set(self.symbols.sizes).isdisjoint(symbols_of(*fact.operands).sizes)
