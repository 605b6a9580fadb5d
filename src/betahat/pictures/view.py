"""A fit as its pictures see it: the rows that are drawn, the variables behind X, and the fit along one of them.

`data` is imported only once there is a fit, since every lesson imports the pictures and most draw none.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from random import Random
from statistics import median_low, mode
from typing import TYPE_CHECKING, Any

from sympy import Rational

from betahat.errors import BetahatError
from betahat.formula import leaves
from betahat.model import Expr, LinearModel
from betahat.model.views import Rounded
from betahat.typeset.document import Figure, Text
from betahat.typeset.picture import Axis, Dots, Mark, Panel, Picture, Point
from betahat.typeset.printing.numerals import shortest

if TYPE_CHECKING:
    from betahat.data.block import Block, Key
    from betahat.data.fitting import Fit
    from betahat.data.prediction import Prediction

MOST_POINTS = 2000
_STEPS = 80  # Of a curve. Its points are then decimals, as the data are.
HELD = " The other predictors are held at their medians, and factors at their commonest levels."


class NoPicture(BetahatError):
    """The picture cannot be drawn for this fit, or would mislead."""


def number(value: Any) -> Decimal:
    return shortest(Fraction(value), 0, 3)


def rounded(value: Any) -> Expr:
    """For a side of an equation, whose sign then says whether digits were lost."""
    return Rounded(Rational(*Fraction(value).as_integer_ratio()), 0, 3)


def curve(along: Sequence[tuple[Fraction, Prediction]]) -> list[Point]:
    return [(x, at.value) for x, at in along]


@dataclass(frozen=True)
class View:
    fit: Fit
    made_up: bool = False
    _columns: dict[str, list[Fraction]] = field(default_factory=dict)

    @cached_property
    def m(self) -> LinearModel:
        """For its symbols."""
        return LinearModel(None, self.fit.p - self.fit.intercept, self.fit.intercept)

    @cached_property
    def _blocks(self) -> list[Block]:
        """At random, but always the same. Evenly spaced rows could fall in step with the table's own order."""
        every = range(self.fit.n)
        return list(self.fit.design.sample.at(Random(0).sample(every, min(len(every), MOST_POINTS))))

    @property
    def rows(self) -> list[int]:
        """Their numbers in the table."""
        return [row for block in self._blocks for row in block.rows]

    def column(self, name: str) -> list[Fraction]:
        """A field of `Observation`."""
        if name not in self._columns:
            self._columns[name] = [Fraction(value) for value in self.fit.in_rows(name, self._blocks)]
        return self._columns[name]

    @cached_property
    def keys(self) -> list[Key]:
        """Of the variables, whose values may take long to read if they are many."""
        from betahat.data.block import key_of

        regressors = self.fit.design.regressors
        return list(dict.fromkeys(key_of(leaf) for regressor in regressors for leaf in leaves(regressor.expression)))

    @cached_property
    def variables(self) -> dict[str, list[Any]]:
        """The values of each variable in the rows: numbers, or a factor's levels. Empty if they cannot be given."""
        from betahat.data.arithmetic import vectors
        from betahat.data.arithmetic.precision import results
        from betahat.data.block import has_gap

        keys, blocks = self.keys, self._blocks
        cells = {key: "\n".join(block.cells[key] for block in blocks) for key in keys}
        if len(dict(keys)) < len(keys) or any(map(has_gap, cells.values())):
            return {}
        return {
            name: [*text.split("\n")] if is_factor else [*map(Fraction, results(vectors.values(vectors.parsed(text))))]
            for (name, is_factor), text in cells.items()
        }

    def is_factor(self, name: str) -> bool:
        return isinstance(self.variables[name][0], str)

    def levels(self, name: str) -> list[Any]:
        return self.fit.design.sample.levels(name) if self.is_factor(name) else sorted(set(self.variables[name]))

    @cached_property
    def numeric(self) -> list[str]:
        """The variables that can run along an axis. One with two values, such as a dummy, comes last."""
        names = (name for name in self.variables if not self.is_factor(name) and len(set(self.variables[name])) > 1)
        return sorted(names, key=lambda name: len(set(self.variables[name])) == 2)

    def beside(self, *names: str) -> dict[str, Any]:
        """A typical value of each of the other variables."""
        others = (name for name in self.variables if name not in names)
        return {name: (mode if self.is_factor(name) else median_low)(self.variables[name]) for name in others}

    def at(self, columns: Mapping[str, Sequence[Any]], held: Mapping[str, Any], level: Any = 0.95) -> Sequence[Any]:
        self.fit.t_critical(level)  # A bad level is an error, and no reason to leave the picture out.
        rows = len(next(iter(columns.values())))
        try:
            return self.fit.predict({**columns, **{name: [value] * rows for name, value in held.items()}}, level)
        except BetahatError:
            raise NoPicture("the fit has no value at some point between those observed") from None

    def along(
        self, name: str, values: Sequence[Fraction], held: Mapping[str, Any] | None = None, level: Any = 0.95
    ) -> list[tuple[Fraction, Prediction]]:
        """The fit over the range of these values of a variable, with the others `held`."""
        low, high = min(values), max(values)
        grid = [low + (high - low) * step / _STEPS for step in range(_STEPS + 1)]
        found = self.at({name: grid}, held or {}, level)
        seen = [*self.column("y"), *self.column("fitted")]
        top, bottom = max(seen), min(seen)
        if not all(2 * bottom - top <= Fraction(at.value) <= 2 * top - bottom for at in found):
            raise NoPicture(f"between the observed values of {name}, the fit runs far from the data")
        return list(zip(grid, found, strict=True))

    def figure(
        self,
        name: str,
        caption: Text,
        marks: Sequence[Any],
        across: Axis | str,
        up: Axis | str,
        key: Sequence[tuple[Text, Sequence[Mark]]] = (),
    ) -> Figure:
        """On two axes. `marks` may be panels."""
        x, y = (Axis(axis) if isinstance(axis, str) else axis for axis in (across, up))
        panels = marks if isinstance(marks[0], Panel) else [Panel(marks)]
        dotted = any(isinstance(mark, Dots) for panel in panels for mark in panel.marks)
        if dotted and self.fit.n > MOST_POINTS:
            caption = (caption, f" Of the {self.fit.n:,} rows, {MOST_POINTS:,} are drawn, chosen at random.")
        return Figure(name, Picture(("A plot of ", y.title, " against ", x.title, "."), panels, (x, y), key), caption)
