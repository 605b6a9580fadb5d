"""Telling that two formulas are one quantity, by their values on two fixed data sets.

So Σ(xᵢ − x̄)yᵢ is found under S_xy, and an entry of X'X under Σxᵢ², with no table of synonyms.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from random import Random

from flint import fmpq

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment, indices_in
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.proof import Grid, Undecided, Undefined, evaluate

MOST_CELLS = 100


def places_of(expr: Expr) -> list[tuple[int, int]]:
    """Of a small matrix of known size; else none."""
    rows, cols = m.shape(expr)
    if m.is_scalar(expr) or not (rows.is_Integer and cols.is_Integer) or rows * cols > MOST_CELLS:
        return []
    return [(row, col) for row in range(1, rows + 1) for col in range(1, cols + 1)]


class _Sample:
    def __init__(self, model: LinearModel, number: int) -> None:
        self.model, self.number = model, number
        self.known: dict[Expr, Grid] = {}

    def _size(self, symbol: Expr) -> int:
        if symbol != self.model.n:
            return 5 + 2 * self.number
        return 13 + 4 * self.number + (int(self.model.p) if self.model.p.is_Integer and self.model.p > 6 else 0)

    def _draw(self, variable: Expr) -> Grid:
        if variable.is_Symbol and variable.is_integer:
            return Grid.of(fmpq(self._size(variable) if variable.is_positive else 1 + (variable.name != "i")))
        draw = Random(f"{variable.name} {self.number}").randint
        rows, cols = (int(side.subs({s: self._size(s) for s in side.free_symbols})) for side in m.shape(variable))
        ones = variable == self.model.X and self.model.intercept
        return Grid.build(rows, cols, lambda _, col: fmpq(1 if ones and not col else draw(100, 9999)))

    def value(self, expr: Expr) -> Grid:
        model = self.model
        for part in (expr, model.X, model.beta, model.sigma) if has_moment(expr) else (expr,):
            sizes = {s for node in m.subexpressions(part) for side in m.shape(node) for s in side.free_symbols}
            self.known |= {each: self._draw(each) for each in (m.free(part) | sizes) - self.known.keys()}
        found = evaluate(expr, self.known, model.assumptions)
        if isinstance(expr, m.Named) and not indices_in(expr):
            self.known[expr] = found
        return found


class Identities:
    def __init__(self, model: LinearModel) -> None:
        self._samples = (_Sample(model, 0), _Sample(model, 1))
        self.sampled = all(not size.is_Integer or size <= most for size, most in ((model.n, 600), (model.p, 12)))
        self._keys: dict[Expr, Hashable] = {}
        self._constants: dict[Expr, Expr] = {}

    def key(self, expr: Expr) -> Hashable:
        """Equal for equal quantities. What cannot be evaluated is equal only to itself."""
        if expr not in self._keys:
            try:
                if not self.sampled and not all(each.is_Symbol for each in m.free(expr)):
                    raise Undecided("the model is too large to sample")
                first, second = (sample.value(expr) for sample in self._samples)
                digits = tuple(f"{float(value):.12e}" for grid in (first, second) for value in grid)
                self._keys[expr] = (indices_in(expr), first.shape, digits)
                if first == second and m.is_scalar(expr) and first.exact and not indices_in(expr):
                    self._constants[expr] = first.to_sympy()
            except (Undecided, Undefined, BetahatError, OverflowError):
                self._keys[expr] = expr
        return self._keys[expr]

    def constant(self, expr: Expr) -> Expr | None:
        """The value of a scalar that is the same whatever the data, such as Σeᵢ."""
        self.key(expr)
        return self._constants.get(expr)


@lru_cache(maxsize=16)
def _shared(*_: Hashable) -> list[Identities]:
    return []


def identities_of(model: LinearModel) -> Identities:
    """Shared by equal models, since every reading of a problem makes its own."""
    found = _shared(model.X, model.y, model.assumptions)
    found[:1] = found[:1] or [Identities(model)]
    return found[0]
