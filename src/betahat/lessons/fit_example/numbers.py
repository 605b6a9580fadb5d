"""A fit's numbers as expressions: exact where that reads well, rounded where it does not, elided where too many.

Invariant: a rounded number still holds its exact value, so the printer knows when to write ≈.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

from betahat.data.arithmetic.numbers import check_digits, ratio, shown
from betahat.errors import unknown
from betahat.model import Expr, blocks
from betahat.model.views import Elided, Rounded
from betahat.rounding import Number, significant, written

KINDS = ("auto", "fractions", "decimals")
DIGITS = 5

_EXACT_DECIMAL = 12  # The most digits of a decimal that is shown in full.
_LONGEST_FRACTION = {"auto": 12, "fractions": 44, "decimals": 0}
_MOST_CARRIED = 16
_NEVER_ELIDED = 3
_LINE = 60  # In digits.

Form = Callable[[Number], Expr]


def rational(value: Number) -> Expr:
    return sp.Rational(*value.as_integer_ratio())


def _terminates(value: Number) -> bool:
    return isinstance(value, Fraction) and significant(value, _EXACT_DECIMAL) == value


def some(count: int, most: int) -> list[Any]:
    """The positions to show, with `...` for the others."""
    if count <= most:
        return list(range(count))
    last = 1 if most < 8 else 2
    return [*range(most - last - 1), ..., *range(count - last, count)]


@dataclass(frozen=True)
class Numbers:
    """`kind` "auto" takes short decimals as they are, then short fractions, and rounds the rest to `digits`.

    If `strict`, even a short decimal is rounded to those digits, unless it is data.
    """

    kind: str = "auto"
    digits: int = DIGITS
    strict: bool = False

    def __post_init__(self) -> None:
        check_digits(self.digits)
        if self.kind not in KINDS:
            raise unknown("kind of numbers", str(self.kind), KINDS)

    def for_difference(self, minuend: Number, difference: Number) -> Numbers:
        """With the digits that a subtraction cancels added, so that it can be followed."""
        lost = significant(minuend, 1).adjusted() - significant(difference, 1).adjusted() if difference else 0
        return replace(self, digits=max(self.digits, min(self.digits + lost, _MOST_CARRIED)))

    def rounded(self, value: Number) -> Expr:
        return Rounded(rational(value), digits=max(self.digits, len(shown(value, self.digits).as_tuple().digits)))

    def decimal(self, value: Number) -> Expr:
        """In full if it is short, as data usually are."""
        return Rounded(rational(value), digits=_EXACT_DECIMAL) if _terminates(value) else self.rounded(value)

    def form(self, values: Iterable[Number], data: bool = False) -> Form:
        """One way to write all of these. `data` keep the decimals in which they were typed."""
        values = list(values)
        if all(map(_terminates, values)) and (data or self.kind != "fractions"):
            return self.rounded if self.strict and not data else self.decimal
        longest = _LONGEST_FRACTION[self.kind] // (3 if data and self.kind == "auto" else 1)
        if all(isinstance(value, Fraction) and len(ratio(abs(value))) <= longest for value in values):
            return rational
        return self.decimal if data else self.rounded

    def aligned(self, values: Iterable[Number], like: Sequence[Number] = ()) -> Form:
        """For a column of a table: as `form`, but rounded to the places that suit the largest of `like`, if given."""
        values = list(values)
        largest = max(abs(Fraction(value)) for value in like or values)
        form, size = self.form(values), significant(largest, self.digits).adjusted()
        if form != self.rounded or not -4 <= size < _EXACT_DECIMAL:
            return form
        return lambda value: Rounded(rational(value), max(0, self.digits - 1 - size))

    def __call__(self, value: Number) -> Expr:
        return self.form([value])(value)

    def results(self, value: Number | None) -> list[Any]:
        """The last sides of an equation: the value, and after a fraction its decimal."""
        if value is None or (isinstance(value, Decimal) and value.is_infinite()):
            return [self.cell(value)]
        return [self(value), *([self.rounded(value)] if self(value).is_Rational and not self(value).is_Integer else [])]

    def cell(self, value: Number | None) -> Any:
        """For a table of statistics, which is always in decimals."""
        if value is None:
            return "n/a"
        if isinstance(value, Decimal) and value.is_infinite():
            return value
        is_short = len(significant(value, _EXACT_DECIMAL).as_tuple().digits) <= self.digits + 2
        return self.decimal(value) if is_short and not self.strict else self.rounded(value)

    def width(self, value: Number, form: Form) -> int:
        if form is rational:
            return max(map(len, ratio(Fraction(value)).split("/"))) + 1
        text = written(shown(value, _EXACT_DECIMAL if form != self.rounded and _terminates(value) else self.digits))
        return len(text) + 3 * ("e" in text)

    def matrix(self, name: Expr, rows: Sequence[Any], *, share: float = 1, form: Form | None = None) -> Expr:
        """The matrix `name` by its entries. A row or a cell may be `...`; more columns go if it would take more than
        its `share` of a line. A single entry is a scalar."""
        known = [row for row in rows if row is not ...]
        form = form or self.form(cell for row in known for cell in row if cell is not ...)
        columns = zip(*known, strict=True)
        widths = [2 + max(2 if cell is ... else self.width(cell, form) for cell in column) for column in columns]
        places = list(range(len(widths)))
        for most in range(len(widths) - 1, _NEVER_ELIDED - 1, -1):
            if sum(4 if place is ... else widths[place] for place in places) > _LINE * share:
                places = some(len(widths), most)
        if ... in places and name.rows == name.cols and len(known) == len(widths):
            rows = [... if place is ... else rows[place] for place in places]
        grid: list[Any] = [
            ... if row is ... else [... if at is ... or row[at] is ... else form(row[at]) for at in places]
            for row in rows
        ]
        if len(grid) == len(places) == 1:
            return grid[0][0]
        is_whole = name.shape == (len(known), len(widths)) and ... not in places
        return blocks(grid) if is_whole else Elided(name, grid)

    def column(self, name: Expr, values: Sequence[Number], form: Form | None = None, most: int = 12) -> Expr:
        return self.matrix(name, [... if at is ... else [values[at]] for at in some(len(values), most)], form=form)
