"""The numbers that have been put down for quantities, and all that follows from them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.amounts import Amount, combined, rounded_input
from betahat.checker.arithmetic.forms import indices_in
from betahat.checker.arithmetic.formulas import formulas
from betahat.checker.arithmetic.identities import identities_of, places_of
from betahat.checker.decimals import is_decimal
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.model.indexing import Binder
from betahat.model.operators import Moment

MOST_ROUNDS = 6
OPERATIONS = (m.Plus, m.Negated, m.Times, m.Over, m.Power, m.Transposed, m.Blocks, m.Log, m.Exp, m.Abs)
_formulas = lru_cache(maxsize=16)(formulas)
Parts = dict[Expr, Amount]


def _undone(node: Expr, place: int, whole: Expr, others: list[Expr]) -> Expr | None:
    """The operand at `place`, from the value of the whole and of the other operands."""
    if isinstance(node, m.Plus):
        return m.minus(whole, m.plus(*others))
    if isinstance(node, (m.Negated, m.Transposed)):
        return type(node)(whole)
    if isinstance(node, m.Times) and all(map(m.is_scalar, others)):
        return m.Over(whole, m.times(*others))
    if isinstance(node, m.Times) and place == len(others) == 1 and len(set(m.shape(others[0]))) == 1:
        return m.Times(m.Power(others[0], -1), whole)
    if isinstance(node, m.Over) and (not place or m.is_scalar(node)):
        return m.Over(others[0], whole) if place else m.Times(whole, others[0])
    if isinstance(node, m.Power) and not place:
        signless = node.exponent == 2 and node.base.is_positive
        return m.Power(whole, 1 / node.exponent) if signless or node.exponent in (-1, sp.S.Half) else None
    return None


class Book:
    """Immutable. A later entry for a quantity replaces an earlier one."""

    def __init__(self, model: LinearModel, entries: tuple[tuple[Expr, Amount], ...] = ()) -> None:
        self.model, self.entries = model, entries
        self.identities = identities_of(model)
        self._values: dict[Hashable, Amount] = {}

    def noting(self, quantity: Expr, amount: Amount) -> Book:
        key = self.identities.key(quantity)
        kept = (entry for entry in self.entries if self.identities.key(entry[0]) != key)
        return Book(self.model, (*kept, (quantity, amount)))

    def moved_on(self, quantity: Expr) -> Book:
        """A second xᵢ or ŷᵢ is that of another case, so what was said up to the first no longer applies."""
        keys, key = [self.identities.key(each) for each, _ in self.entries], self.identities.key(quantity)
        if not indices_in(quantity) or key not in keys:
            return self
        last = keys.index(key) if quantity == self.model.fitted.at(self.model.i) else len(keys)
        kept = (entry for place, entry in enumerate(self.entries) if place > last or not indices_in(entry[0]))
        return Book(self.model, tuple(kept))

    def states(self, quantity: Expr) -> bool:
        return any(self.identities.key(each) == self.identities.key(quantity) for each, _ in self.entries)

    def amount(self, expr: Expr) -> Amount | None:
        """The value of an expression, if these numbers determine it."""
        return self._amount(expr) if not m.free(expr) or self._closed else None

    @cached_property
    def _closed(self) -> bool:
        """Work out what follows. The latest entries go first, so that theirs are the values that are kept."""
        for quantity, amount in reversed(self.entries):
            self._put(quantity, amount)
        for _ in range(MOST_ROUNDS if self.entries else 0):
            before = len(self._values)
            for quantity, amount in reversed(self.entries):
                self._solve(quantity, amount)
            for vector in (self.model.beta, self.model.beta_hat):
                if solution := self._system(vector):
                    self._put(vector, solution)
            for formula in _formulas(self.model):
                if known := self._looked_up(formula):
                    self._solve(formula, known)
                elif (found := self._amount(formula)) and found.exists:
                    self._put(formula, found)
            if len(self._values) == before:
                break
        return True

    def _put(self, quantity: Expr, amount: Amount) -> None:
        self._values.setdefault(self.identities.key(quantity), amount)
        for place in places_of(quantity):
            entry = combined(m.Entry(amount.symbol, *place), amount)
            self._values.setdefault(self.identities.key(m.Entry(quantity, *place)), entry)

    def _solve(self, node: Expr, amount: Amount) -> None:
        """Hand a value down to the one operand that has none."""
        if isinstance(node, m.Named) and isinstance(node.definition, (m.Named, *OPERATIONS)):
            return self._solve(node.definition, amount)
        operands = [self._amount(operand) for operand in node.operands] if isinstance(node, OPERATIONS) else []
        others = [each for each in operands if each and each.exists]
        if operands.count(None) != 1 or len(others) != len(operands) - 1:
            return None
        place = operands.index(None)
        with suppress(BetahatError):
            formula = _undone(node, place, amount.symbol, [each.symbol for each in others])
            if formula is not None and (found := combined(formula, amount, *others)).exists:
                self._put(node.operands[place], found)
                self._solve(node.operands[place], found)
        return None

    def _system(self, vector: Expr) -> Amount | None:
        """From as many linear equations as there are coefficients, such as the normal equations."""
        p = self.model.p
        sums = [entry for entry in self.entries if isinstance(entry[0], m.Plus) and m.is_scalar(entry[0])]
        if not p.is_Integer or len(sums) < p or self._looked_up(vector):
            return None
        rows, amounts = [], []
        for side, amount in sums:
            row = [m.replace(side, {vector: m.Unit(j + 1, p)}) for j in range(p)]
            if not any(map(m.free, row)) and self.identities.key(m.blocks([row]) * vector) == self.identities.key(side):
                rows.append(row)
                amounts.append(amount)
        matrix = self._amount(m.blocks(rows[:p])) if len(rows) >= p and p > 1 else None
        if matrix is None:
            return None
        right = m.blocks([[amount.symbol] for amount in amounts[:p]])
        found = combined(m.Times(m.Power(matrix.symbol, -1), right), matrix, *amounts[:p])
        return found if found.exists else None

    def _looked_up(self, node: Expr) -> Amount | None:
        return self._values.get(self.identities.key(node)) if self._values else None

    def _amount(self, expr: Expr) -> Amount | None:
        parts: Parts = {}
        if not self._gather(expr, frozenset(), parts):
            return None
        return parts.get(expr) or Amount(expr, parts)

    def _gather(self, node: Expr, bound: frozenset[Expr], parts: Parts) -> bool:
        """Find values for enough subexpressions, from the top down, to evaluate the node."""
        if node in parts or node in bound or node.is_Rational or node is sp.pi:
            return True
        if is_decimal(node):
            parts[node] = rounded_input(node)
            return True
        own = bool(m.free(node)) and bound.isdisjoint(m.free(node))
        found = self._looked_up(node) if own else None
        if not found and self._gather_within(node, bound, parts):
            return True
        if own and (found := found or next(self._pieced(node), None)):
            parts[node] = found
        return found is not None

    def _gather_within(self, node: Expr, bound: frozenset[Expr], parts: Parts) -> bool:
        if not isinstance(node, m.Node) or isinstance(node, (m.Variable, Moment, m.Gradient, m.At)):
            return False
        inner = bound.union(node.bound) if isinstance(node, Binder) else bound
        counts = (arg for arg in node.args[len(node.operands) :] if not isinstance(node, m.Named))
        symbols = {each for arg in counts for each in arg.free_symbols}
        return all(self._gather(each, inner, parts) for each in (*symbols, *node.operands))

    def _pieced(self, node: Expr) -> Iterator[Amount]:
        """A product from two halves such as β̂' and X'y, X from its columns, and a matrix from its entries."""
        if isinstance(node, m.Times) and 2 < len(node.args) < 7 and self._values:
            for cut in range(1, len(node.args)):
                with suppress(BetahatError):
                    halves = m.times(*node.args[:cut]), m.times(*node.args[cut:])
                    left, right = map(self._amount, halves) if any(map(self._looked_up, halves)) else (None, None)
                    if left and right:
                        yield Amount(m.Times(*halves), {halves[0]: left, halves[1]: right})
        if node == self.model.X and (width := self._amount(m.written(self.model.p))) and width.centre.scalar < 50:
            columns = [m.Column(node, j + 1) for j in range(self.model.intercept, int(width.centre.scalar))]
            yield from self._joined([[self.model.ones][: self.model.intercept] + columns])
        if isinstance(node, m.Entry):
            yield from self._of_one_case(node)
        if places := places_of(node):
            rows = [[m.Entry(node, *place) for place in places if place[0] == row + 1] for row in range(places[-1][0])]
            yield from self._joined(rows)

    def _of_one_case(self, node: m.Entry) -> Iterator[Amount]:
        """Any two of an observation's response, fitted value and residual give the third."""
        columns = self.model.y, self.model.fitted, self.model.residuals
        if node.matrix not in columns or self.model.q != 1:
            return
        y, fitted, residual = (m.Entry(column, node.row) for column in columns)
        formula = {y: m.plus(fitted, residual), fitted: m.minus(y, residual), residual: m.minus(y, fitted)}[node]
        parts = {each: found for each in (y, fitted, residual) if each != node and (found := self._looked_up(each))}
        if len(parts) == 2:
            yield Amount(formula, parts)

    def _joined(self, rows: list[list[Expr]]) -> Iterator[Amount]:
        parts: Parts = {}
        for cell in (cell for row in rows for cell in row):
            found = self._looked_up(cell) if m.free(cell) else self._amount(cell)
            if not found and self._values and (constant := self.identities.constant(cell)) is not None:
                found = Amount(constant)
            if not found:
                return
            parts[cell] = found
        yield Amount(m.blocks(rows), parts)
