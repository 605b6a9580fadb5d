"""How a topic's numbers are set out: what is taken from the fit is stated, and each result is then worked from that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp

from betahat.lessons.fit_example.context import ROWS_IN_A_TABLE, Example, in_place, worked
from betahat.lessons.fit_example.numbers import some
from betahat.model import Equal, Expr, Variable
from betahat.rounding import Number
from betahat.typeset import Display, Tabular, equal, joined
from betahat.typeset.document import Text

Values = Mapping[Expr, Any]


def quantity(name: str) -> Expr:
    """A number that is read off the fit. Its name may be a role of the notation, with a suffix."""
    return Variable(name, 1, 1)


def count(name: str) -> Expr:
    return sp.Symbol(name, integer=True, positive=True)


def _shown(ex: Example, value: Any) -> Expr:
    return sp.Integer(value) if isinstance(value, int) else ex.statistics.cell(value)


def stated(ex: Example, values: Values) -> Text:
    """For a sentence: a = 1, b = 2 and c = 3."""
    # To the checker, only a supposition can give a letter the value 0 or 1.
    *others, last = (Equal(name, int(v)) if v in (0, 1) else equal(name, _shown(ex, v)) for name, v in values.items())
    return (joined(", ", others), " and ", last) if others else last


def found(
    ex: Example, name: str | None, formula: Expr, values: Values, value: Number | None, end: str = "."
) -> Display:
    """name = formula = the formula with the numbers in place = the value."""
    numbers = in_place(formula, {symbol: _shown(ex, known) for symbol, known in values.items()})
    return worked(*([ex.m.named(name, formula)] if name else []), formula, numbers, _shown(ex, value), end=end)


def table(ex: Example, heading: Any, names: Sequence[Any], columns: Mapping[Any, Iterable[Any]]) -> Tabular:
    """A row for each name, with dots for the middle of too many. Numbers are rounded, and all else stands as it is."""
    rows = list(zip(names, *columns.values(), strict=True))

    def cells(row: Sequence[Any]) -> list[Any]:
        return [_shown(ex, cell) if cell is None or isinstance(cell, int | Number) else cell for cell in row]

    body = [... if at is ... else cells(rows[at]) for at in some(len(rows), ROWS_IN_A_TABLE)]
    return Tabular([heading, *columns], body)
