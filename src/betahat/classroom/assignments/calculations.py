"""A numeric problem: quantities whose values follow from a table, or from the numbers that are given."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import sympy as sp
from flint import fmpq

from betahat import model as m
from betahat.checker.arithmetic.amounts import Amount
from betahat.checker.arithmetic.book import Book
from betahat.checker.arithmetic.formulas import formulas
from betahat.checker.arithmetic.identities import identities_of, places_of
from betahat.data.design import formula_for, lay_out
from betahat.data.fitting import Fit
from betahat.data.tables.sources import read_table
from betahat.errors import BetahatError
from betahat.fields import Fields
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.views import Applied
from betahat.proof import Grid, Undecided, Undefined, evaluate, normal_form
from betahat.proof.trials.jets import Number

MOST_ROWS, MOST_TERMS, LARGEST_TABLE = 2000, 12, 5_000_000


@dataclass(frozen=True)
class Data:
    """`file` is the table's name as the assignment gives it, or empty if the columns stand in the assignment.

    `columns` are those that the formula uses, each its name and then its cells as they were typed.
    """

    file: str
    columns: tuple[tuple[str, ...], ...]
    response: str
    fit: Fit

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.fit.terms, self.fit.X, self.fit.y)).encode()).hexdigest()

    @cached_property
    def matrices(self) -> tuple[Grid, Grid]:
        X, y = self.fit.X, [(each,) for each in self.fit.y]
        first, second = (Grid([[fmpq(*cell.as_integer_ratio()) for cell in row] for row in rows]) for rows in (X, y))
        return first, second


def data_of(own: Fields, folder: str) -> Data | None:
    source, formula = own.values.get("data"), own.get("formula", str)
    if source is None and formula is None:
        return None
    if source is None:
        raise own.error("formula", 'formula goes with data, such as data = "table.csv"')
    if formula is None:
        raise own.error("data", 'data goes with a formula, such as formula = "y ~ x"')
    file = source if isinstance(source, str) else ""
    in_columns = isinstance(source, dict) and all(isinstance(column, list) for column in source.values())
    if not (in_columns or file.strip() and file.isprintable()):
        raise own.error("data", "data must be a file's name in quotes, or columns such as { x = [1, 2], y = [3, 5] }")
    path, key = os.path.join(folder or ".", file), "data"
    try:
        if file and os.path.isfile(path) and os.path.getsize(path) > LARGEST_TABLE:
            raise BetahatError(f"{file} is larger than the limit of {LARGEST_TABLE / 1e6:g} MB")
        table = read_table(path if file else source, formula)
        if len(table.rows) > MOST_ROWS:
            raise BetahatError(f"the table has {len(table.rows):,} rows, and the limit is {MOST_ROWS:,}")
        key = "formula"
        design = lay_out(formula_for(table, formula), table)
        if design.formula.offset or len(design.regressors) > MOST_TERMS:
            raise BetahatError(f"the formula may have at most {MOST_TERMS} coefficients, and no offset")
        fit = Fit(design, table.notes)
    except BetahatError as error:
        raise own.error(key, error) from None
    used = [column for column in table.columns if column.name and column.name.casefold() in formula.casefold()]
    columns = ((each.name, *"\n".join(each.read()).split("\n")) for each in (table.columns if "." in formula else used))
    return Data(file, tuple(columns), formula.partition("~")[0].strip(), fit)


def exact(value: Number) -> Expr:
    """A root or a logarithm is kept to 13 digits, so that √4 is 2."""
    return sp.Rational(int(value.p), int(value.q)) if isinstance(value, fmpq) else sp.Rational(f"{float(value):.12e}")


def entries_of(quantity: Expr) -> list[Expr]:
    """A scalar is its own, and a matrix that is large, or of no fixed size, has none."""
    return [quantity] if m.is_scalar(quantity) else [m.Entry(quantity, *place) for place in places_of(quantity)]


def as_asked(quantity: Expr, model: LinearModel) -> Expr:
    """A standard error is shown as se(β̂₁), and not by its formula."""
    for variance in m.nodes_of(m.Variance, quantity):
        if quantity == m.sqrt(m.times(model.s_squared / model.sigma**2, variance)):
            return Applied(quantity, "se", variance.arg)
    return quantity


def book_of(model: LinearModel, entries: Iterable[tuple[Expr, Expr]]) -> Book:
    """With each number taken as exact."""
    return Book(model, tuple((quantity, Amount(number)) for quantity, number in entries))


@dataclass(frozen=True)
class Calculation:
    """`stated` pairs each quantity that is given as a number with that number, which is taken as exact.

    An answer needs so many significant `digits`, and with `working` it must show where it came from.
    """

    quantities: tuple[Expr, ...]
    model: LinearModel
    assumptions: tuple[Assumption, ...]
    data: Data | None
    stated: tuple[tuple[Expr, Expr], ...]
    digits: int = 2
    working: bool = True
    _numbers: dict[Expr, Expr | None] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def book(self) -> Book:
        return book_of(self.model, self.stated)

    @cached_property
    def basics(self) -> list[tuple[Expr, Expr]]:
        """The quantities from which a calculation by hand starts, with their values."""
        own, X = self.model, self.model.X
        line = [own.x_bar(), own.y_bar, own.s_xx(), own.s_xy()] if own.k == 1 else []
        found = [own.n, *(quantity for quantity, _ in self.stated), *line, own.s_yy()]
        found += [*entries_of((X.T * X).inv()), *entries_of(X.T * own.y)] if own.k != 1 else []
        return [(each, value) for each in found if m.is_scalar(each) and (value := self.number(each)) is not None]

    @cached_property
    def ingredients(self) -> set[Expr]:
        """The sizes of the numbers that a right calculation may hold."""
        parts = m.subexpressions(*formulas(self.model), *self.quantities, *(each for each, _ in self.basics))
        values = {self.number(part) for part in parts if m.is_scalar(part)} | {1, 2}
        cells = {exact(cell) for matrix in self.data.matrices for cell in matrix} if self.data else set()
        return {abs(sp.S(each)) for each in values | cells if each is not None}

    def key(self, quantity: Expr) -> Hashable:
        """The same for every way of writing one quantity."""
        return identities_of(self.model).key(quantity)

    def _stated(self, expr: Expr) -> Grid | None:
        amount = self.book.amount(expr)
        if not amount and m.nodes_of(m.operators.Moment, expr):
            amount = self.book.amount(normal_form(expr, self.assumptions))
        return amount.centre if amount and amount.exists else None

    def _at(self, expr: Expr, unknown: int) -> Grid:
        """With this number for σ and for each entry of β, unless they are given."""
        assert self.data
        model, (X, y) = self.model, self.data.matrices
        known = {model.X: X, model.y: y, model.n: Grid.of(fmpq(X.shape[0]))}
        known[model.sigma] = self._stated(model.sigma) or Grid.of(fmpq(unknown))
        known[model.beta] = self._stated(model.beta) or Grid([[fmpq(unknown)]] * X.shape[1])
        known |= {quantity: evaluate(number, {}) for quantity, number in self.stated if quantity not in known}
        return evaluate(expr, known, self.assumptions)

    def number(self, scalar: Expr) -> Expr | None:
        """None unless the data and the given numbers determine it."""
        if scalar not in self._numbers:
            value = self._value(scalar)
            self._numbers[scalar] = None if value is None else exact(value.scalar)
        return self._numbers[scalar]

    def _value(self, expr: Expr) -> Grid | None:
        with suppress(Undecided, Undefined, BetahatError):
            if not self.data:
                return self._stated(expr)
            value = self._at(expr, 1)
            if m.nodes_of(m.operators.Moment, expr) or m.free(expr) & {self.model.sigma, self.model.beta}:
                return None if any(gap > 0 or gap < 0 for gap in value - self._at(expr, 2)) else value
            return value
        return None
