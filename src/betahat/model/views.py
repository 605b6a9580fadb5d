"""Ways to show an expression. Each is a node that means just what it wraps, so it can be multiplied out and proved."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from betahat.errors import BetahatError
from betahat.model.algebra import Times, Transposed, times
from betahat.model.base import ONE, Expr, Shape, ShapeError, Shorthand, described, shape, size, written
from betahat.model.indexing import Entry, SumOver, blocks
from betahat.model.walk import fresh_index, replace

MOST_DIGITS = 1000
FEW = 8  # The rows or columns that are shown without dots.
DOTS = sp.Symbol("⋯")  # Stands for the terms or cells that are left out. It has no value.


class View(Shorthand):
    """One operand, then settings. It means its operand."""

    arg = property(lambda self: self.args[0])

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.args[:1]

    def _meaning(self) -> Expr:
        return self.arg

    def _conform(self) -> Shape:
        return shape(self.meaning)


class WrittenOut(View):
    """A matrix entry by entry, or a sum over an index term by term, with dots where a size is generic or above `most`.

    The entries come from the general entry, so `WrittenOut(X.T * X)` holds sums. With `terms`, the inner sums of a
    product are also written term by term, and a factor 1 stays visible: 1·β₀ + x₁₁β₁ + ⋯.
    """

    def __new__(cls, arg: Any, most: Any = FEW, terms: Any = False) -> Any:
        return cls._make(written(arg), size(most), sp.Integer(bool(terms)))

    most = property(lambda self: int(self.args[1]))
    terms = property(lambda self: bool(self.args[2]))


class Sized(View):
    """With its dimensions beneath it."""


class Bracketed(View):
    """In brackets that precedence does not call for."""


class WithinGroup(View):
    """`WithinGroup(Σᵢ D[i, g]·f(i), D)`, for an indicator matrix D: shown as a sum over the members of group g."""

    group = property(lambda self: self.arg.body.args[0].col)

    @property
    def member(self) -> Expr:
        """The index that counts within the group."""
        return fresh_index(self.arg, sp.Symbol("i"))

    def with_operands(self, *operands: Expr) -> Expr:
        """Only a sum of that form can be shown so."""
        (total,) = operands
        first = total.body.args[0] if isinstance(total, SumOver) and isinstance(total.body, Times) else None
        fits = isinstance(first, Entry) and first.args[:2] == (self.args[1], total.index)
        return WithinGroup(total, self.args[1]) if fits and total.args[2:] == self.arg.args[2:] else total

    def term(self, member: Expr) -> Expr:
        """f, with this symbol for its index."""
        return replace(times(*self.arg.body.args[1:]), {self.arg.index: member})


class Rounded(View):
    """A number, or every number in a matrix or an expression, as a decimal. An `=` next to a rounded one becomes ≈.

    It has `places` after the point, or `digits` significant digits; more places where it would otherwise show as 0.
    A number that is exact with fewer is not padded. The default is four places.
    """

    def __new__(cls, arg: Any, places: Any = 4, digits: Any = 0) -> Any:
        if not all(0 <= count <= MOST_DIGITS for count in (places, digits)):
            raise BetahatError(f"the number of digits must be from 0 to {MOST_DIGITS}")
        return cls._make(written(arg), size(places), size(digits))

    places = property(lambda self: int(self.args[1]))
    digits = property(lambda self: int(self.args[2]))


class _Joined(View):
    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.args


class Multiplied(_Joined):
    """`Multiplied(*factors)`: a product with × between its factors, for numbers in place: 5 × (−3)."""

    def _meaning(self) -> Expr:
        return Times(*self.args)


class Dot(_Joined):
    """`Dot(u, v)`, of two columns. Those given by their entries, or `WrittenOut`, are tuples: (1, 20) · (2, 20)."""

    def _meaning(self) -> Expr:
        for vector in self.args:
            if shape(vector) != (shape(self.args[0])[0], ONE):
                raise ShapeError(f"a dot product needs two columns of one length, not {described(vector)}")
        return Times(Transposed(self.args[0]), self.args[1])


class Augmented(_Joined):
    """`Augmented(A, B)`: two matrices given by their entries, side by side with a bar between them."""

    def _meaning(self) -> Expr:
        return blocks([self.args])


class Applied(View):
    """`Applied(value, name, *arguments)`: shown as a function, such as S(b) or se(β̂₁). The name may be a role."""

    def __new__(cls, value: Any, name: str | Str, *arguments: Any) -> Any:
        return cls._make(written(value), name if isinstance(name, Str) else Str(name), *map(written, arguments))

    name = property(lambda self: self.args[1].name)
    arguments = property(lambda self: self.args[2:])


class Name(View):
    """`Name("price")`: a scalar symbol that is shown as typed. `accent` is "hat" or "bar"."""

    def __new__(cls, text: Any, accent: str | Str = "") -> Any:
        return cls._make(sp.Symbol(text) if isinstance(text, str) else text, Str(str(accent)))

    accent = property(lambda self: self.args[1].name)


class Beneath(View):
    """`Beneath(value, note)`: with a note in brackets under it, as a standard error is under its coefficient."""

    note = property(lambda self: self.args[1])


class Elided(View):
    """`Elided(matrix, rows)`: the matrix shown by some of its cells. A cell, or a whole row, may be `...`."""

    def __new__(cls, matrix: Any, rows: Any) -> Any:
        width = max(len(row) for row in rows if row is not ...)
        grid = ([DOTS if cell is ... else cell for cell in ([...] * width if row is ... else row)] for row in rows)
        return cls._make(written(matrix), sp.Tuple(*(sp.Tuple(*map(written, row)) for row in grid)))

    grid = property(lambda self: [[*map(written, row)] for row in self.args[1]])
