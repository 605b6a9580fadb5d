"""Observations that fall into groups: 0/1 variables, indicator matrices and balanced panels.

Each is a set of definitions, beside the `assumptions` under which they have their meaning.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Over, Power, minus, times
from betahat.model.assumptions import Assumption, Greater
from betahat.model.atoms import Eye, Named, Ones, Variable
from betahat.model.base import ONE, Expr, ShapeError, described, free, is_scalar, shape, size, written
from betahat.model.indexing import Column, Entry, Row, SumOver, column_of
from betahat.model.views import WithinGroup
from betahat.model.walk import fresh_index, nodes_of, subexpressions

_ROW, _GROUP, _PERIOD = sp.symbols("i g t", integer=True)
_ERRORS = {"residuals": "e", "epsilon": "epsilon"}  # Other names have an accent or a subscript already.


@dataclass(frozen=True)
class Binary(Assumption):
    column: Expr

    def _form(self) -> str:
        return "each entry of {} is 0 or 1"


@dataclass(frozen=True)
class Indicator(Assumption):
    """Each row has a single one among zeros, and no column is empty. `balanced` columns have equally many ones."""

    matrix: Expr
    balanced: bool = False

    def _form(self) -> str:
        return "{} is the indicator matrix of groups" + " of equal size" * self.balanced


def is_membership(tree: Expr, fact: Assumption) -> bool:
    """Whether it is written as an entry that the fact says is 0 or 1, or as one minus that."""
    entry = next(iter(nodes_of(Entry, tree)), None)
    if entry is None or tree not in (entry, minus(1, entry)):
        return False
    if isinstance(fact, Binary):
        return entry == _at(fact.column, entry.row)
    return isinstance(fact, Indicator) and entry.matrix == fact.matrix


def _count(value: Any, name: str) -> Expr:
    count = sp.Symbol(name, integer=True, positive=True) if value is None else value
    if isinstance(count, bool) or not isinstance(count, (int, sp.Expr)):
        raise BetahatError(f"{name} must be a whole number or a symbol, not {value!r}")
    if size(count).is_integer is False or size(count).is_nonpositive:
        raise BetahatError(f"{name} must be a whole number from 1 up, not {value}")
    return size(count)


def _at_least(n: Expr, groups: Any) -> list[Assumption]:
    """Said apart, for the statements that are about sizes alone."""
    if (n - groups).is_negative:
        raise BetahatError(f"{n} observations cannot fill {groups} groups")
    return [] if (n - groups).is_nonnegative else [Greater(n, groups, strict=False)]


def _column(values: Any, length: Expr | None = None) -> Expr:
    """A column, which may be given by its general entry: `m.x(m.i)` stands for the whole predictor."""
    values = written(values)
    general = isinstance(values, Entry) and values.row.is_Symbol and not values.row.is_positive
    if general and values.row not in free(values.matrix) | free(values.col):
        values = values.matrix if shape(values.matrix)[1] is ONE else Column(values.matrix, values.col)
    elif is_scalar(values) and length is not None and _ROW in free(values):
        values = column_of(values, _ROW, length)
    if shape(values) != (length or shape(values)[0], ONE) or is_scalar(values):
        raise ShapeError(f"{described(values)} is not a column with one entry for each observation")
    return values


def _at(column: Expr, row: Any) -> Expr:
    return Entry(column.matrix, row, column.index) if isinstance(column, Column) else Entry(column, row)


def _accented(definition: Expr, values: Expr, accent: str, *indices: Any) -> Expr:
    """Named after the values, as ȳ is after y. Values that have no letter leave it as it is."""
    if isinstance(values, Column) and isinstance(values.matrix, Variable):
        skipped = int(values.matrix.labels.intercept)
        indices = (*indices, *[values.index - skipped] * (values.matrix.cols != 1 + skipped))
        letter = values.matrix.name.lower()
    elif isinstance(values, Variable) or (isinstance(values, Named) and values.name in _ERRORS and not values.indices):
        letter = _ERRORS.get(values.name, values.name)
    else:
        return definition
    return Named(definition, f"{letter}_{accent}", indices=indices)


class Cells:
    """The observations, cross-classified by dummies. A cell has one level, 0 or 1, for each dummy; none is empty."""

    def __init__(self, *dummies: Dummy) -> None:
        if not dummies or not all(isinstance(dummy, Dummy) for dummy in dummies):
            raise BetahatError("cells are made from one Dummy or more")
        self.columns = tuple(_column(dummy.values, dummies[0].n) for dummy in dummies)
        if len(set(self.columns)) < len(self.columns):
            raise BetahatError("a dummy that is crossed with itself leaves cells empty")

    @property
    def n(self) -> Expr:
        return shape(self.columns[0])[0]

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        cells = product((0, 1), repeat=len(self.columns))
        filled = [Greater(self.count(*levels), 0) for levels in cells]
        return *map(Binary, self.columns), *filled, *_at_least(self.n, len(filled))

    def _member(self, row: Expr, levels: tuple[int, ...]) -> Expr:
        if len(levels) != len(self.columns) or not all(level in (0, 1) for level in levels):
            raise BetahatError(f"give one level, 0 or 1, for each dummy, not {list(levels)}")
        entries = (_at(column, row) for column in self.columns)
        return times(*(entry if level else minus(1, entry) for entry, level in zip(entries, levels, strict=True)))

    def indicator(self, *levels: int) -> Expr:
        """The column that is 1 in the cell and 0 outside it."""
        return column_of(self._member(_ROW, levels), _ROW, self.n)

    def sum(self, body: Any, *levels: int) -> Expr:
        """The sum over the cell. The body is written for observation i."""
        return SumOver(times(self._member(_ROW, levels), body), _ROW, 1, self.n)

    def count(self, *levels: int) -> Expr:
        return Named(SumOver(self._member(_ROW, levels), _ROW, 1, self.n), "n", indices=[*map(int, levels)])

    def mean(self, values: Any, *levels: int) -> Expr:
        values = _column(values, self.n)
        row = fresh_index(values)
        total = SumOver(times(self._member(row, levels), _at(values, row)), row, 1, self.n)
        return _accented(Over(total, self.count(*levels)), values, "bar", *map(int, levels))


class Dummy(Cells):
    """A variable that takes the values 0 and 1, each at least once.

    `Dummy("d", n)` is a new variable. `Dummy(z)` and `Dummy(m.x(m.i))` say it of a vector or of a column of a matrix.
    """

    def __init__(self, values: Any = "d", n: Any = None) -> None:
        if isinstance(values, str):
            values = Variable(values, _count(n, "n"))
        self.values = _column(values, None if n is None else _count(n, "n"))
        self.columns = (self.values,)
        whole = self.values.matrix if isinstance(self.values, Column) else self.values
        if not isinstance(whole, Variable):
            raise BetahatError(f"a dummy must be a variable or a column of one, not {self.values}")
        if whole.name == "X" and whole.labels.intercept and _at(self.values, 1).col == 1:
            raise BetahatError(f"the first column of {whole} is the intercept, so it cannot be a dummy")

    def __repr__(self) -> str:
        return f"Dummy({self.values})"

    n0 = property(lambda self: self.count(0))
    n1 = property(lambda self: self.count(1))

    def at(self, i: Any) -> Expr:
        return _at(self.values, i)


class Groups:
    """n observations in r groups, none of them empty; each size is generic unless given.

    `D` is the n × r indicator matrix. `i` is the index of an observation, and `g` that of a group.
    """

    i, g = _ROW, _GROUP

    def __init__(self, n: Any = None, r: Any = None, name: str = "D", *, balanced: bool = False) -> None:
        self.n, self.r = _count(n, "n"), _count(r, "r")
        if balanced and (self.n / self.r).is_integer is False:
            raise BetahatError(f"{self.n} observations cannot fill {self.r} groups of equal size")
        self.D, self.balanced = Variable(name, self.n, self.r), bool(balanced)
        self.assumptions = (Indicator(self.D, self.balanced), *_at_least(self.n, self.r))
        self.sizes = sizes_of(self.D)
        self.projection = Named(self.D * (self.D.T * self.D).inv() * self.D.T, f"P_{name}")
        self.annihilator = Named(Eye(self.n) - self.projection, f"M_{name}")

    def __repr__(self) -> str:
        return f"Groups(n={self.n}, r={self.r}, name={self.D.name!r}, balanced={self.balanced})"

    def _rows(self, values: Any) -> Expr:
        """A column, or a matrix with a row for each observation."""
        values = written(values)
        return values if shape(values)[0] == self.n else _column(values, self.n)

    def size(self, g: Any = _GROUP) -> Expr:
        return Entry(self.sizes, g)

    def sum(self, body: Any, g: Any = _GROUP) -> Expr:
        """The sum within group g. The body is written for observation i."""
        return self._sum(written(body), _ROW, size(g))

    def _sum(self, body: Expr, row: Expr, g: Expr) -> Expr:
        if row in free(g):
            raise BetahatError(f"{row} is the index of an observation, so it cannot number the groups")
        total = SumOver(times(Entry(self.D, row, g), body), row, 1, self.n)
        shifted = {index for part in nodes_of((Entry, Row), body) for index in part.args[1:] if index != row}
        numbered = row in subexpressions(body) or any(index.has(row) for index in shifted)
        return total if numbered else WithinGroup(total, self.D)  # A double index cannot say i − 1, nor i as a number.

    def total(self, body: Any, g: Any = _GROUP) -> Expr:
        """The sum over the groups."""
        return SumOver(body, g, 1, self.r)

    def mean(self, values: Any, g: Any = _GROUP) -> Expr:
        values, g = _column(values, self.n), size(g)
        row = fresh_index(values, g)
        return _accented(Over(self._sum(_at(values, row), row, g), self.size(g)), values, "bar", g)

    def means(self, values: Any) -> Expr:
        """One row for each group."""
        return (self.D.T * self.D).inv() * self.D.T * self._rows(values)

    def grand_mean(self, values: Any) -> Expr:
        values = _column(values, self.n)
        row = fresh_index(values)
        return _accented(Over(1, self.n) * SumOver(_at(values, row), row, 1, self.n), values, "bar")

    def within(self, values: Any) -> Expr:
        """The deviations from the group means."""
        values = self._rows(values)
        return _accented(self.annihilator * values, values, "tilde")

    def ss_within(self, values: Any) -> Expr:
        values = _column(values, self.n)
        return Named(self.total(self.sum(Power(_at(values, _ROW) - self.mean(values), 2))), "SSW")

    def ss_between(self, values: Any) -> Expr:
        return Named(self.total(self.size() * (self.mean(values) - self.grand_mean(values)) ** 2), "SSB")

    def ss_total(self, values: Any) -> Expr:
        values = _column(values, self.n)
        return Named(self.total(self.sum(Power(_at(values, _ROW) - self.grand_mean(values), 2))), "SST")


def sizes_of(indicator: Expr) -> Expr:
    """The column of group sizes, whose entries are n₁, n₂ and so on."""
    return Named(indicator.T * Ones(shape(indicator)[0]), "n")


class Panel:
    """N units, each seen in T periods. A variable is an N × T matrix; `i` numbers the units and `t` the periods."""

    i, t = _ROW, _PERIOD
    assumptions = ()

    def __init__(self, N: Any = None, T: Any = None) -> None:
        self.N, self.T = _count(N, "N"), _count(T, "T")

    def __repr__(self) -> str:
        return f"Panel(N={self.N}, T={self.T})"

    def variable(self, name: str) -> Expr:
        return Variable(name, self.N, self.T)

    def _matrix(self, values: Any) -> Expr:
        if shape(values := written(values)) != (self.N, self.T):
            raise ShapeError(f"{described(values)} is not a variable of a panel of {self.N}×{self.T}")
        return values

    def sum(self, body: Any) -> Expr:
        return SumOver(SumOver(body, self.t, 1, self.T), self.i, 1, self.N)

    def mean(self, values: Any, i: Any = _ROW) -> Expr:
        """Of one unit, over time."""
        values, i = self._matrix(values), size(i)
        t = fresh_index(i, values) if self.t in free(i) | free(values) else self.t
        return _accented(Over(1, self.T) * SumOver(Entry(values, i, t), t, 1, self.T), values, "bar", i)

    def grand_mean(self, values: Any) -> Expr:
        values = self._matrix(values)
        return _accented(Over(1, self.N * self.T) * self.sum(Entry(values, self.i, self.t)), values, "bar")

    def within(self, values: Any) -> Expr:
        """The deviations from the means of the units."""
        values = self._matrix(values)
        return _accented(values - values * Ones(self.T, self.T) / self.T, values, "tilde")
