"""Predictions from given weights, with their arithmetic. Nothing is fitted, so X need not have full rank."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq

from betahat.api.substitution import grid_of, in_sympy
from betahat.data.arithmetic.numbers import exact, ratio
from betahat.errors import BetahatError, unknown
from betahat.lessons.fit_example.numbers import Numbers, some
from betahat.model import Expr, LinearModel, Negated, blocks, is_scalar, plus, times
from betahat.model.linear_model import MOST_PREDICTORS
from betahat.model.views import DOTS, Dot, Elided, Multiplied, Name
from betahat.rounding import significant, written
from betahat.typeset import Block, Display, Displayed, Paragraph, Relation, System, equal, prose

VIEWS = ("equation", "arithmetic", "dot", "matrix")
_MOST_ROWS = 8
_MOST_TERMS = 6
_MOST_TERMS_IN_A_CELL = 4
_PLAIN_DIGITS = 30
_NUMBERS = Numbers("fractions")

Row = list[fmpq]


def _number(value: fmpq) -> Expr:
    return _NUMBERS.form([exact(value)], data=True)(exact(value))


@dataclass(frozen=True, eq=False, repr=False)
class Predicted(Displayed, Sequence[Expr]):
    """A sequence of exact SymPy numbers, one for each row. `rows` are those of X, with the 1 of an intercept."""

    weights: Row
    rows: list[Row]
    intercept: bool = True
    names: Sequence[str] | None = None
    response: str | None = None

    @cached_property
    def model(self) -> LinearModel:
        """Only the working needs it, and it takes longer to make than a few predictions."""
        k, responses = len(self.weights) - self.intercept, None if self.response is None else [self.response]
        return LinearModel(len(self), k, self.intercept, names=self.names, responses=responses)

    @cached_property
    def _sums(self) -> list[fmpq]:
        return [reduce(add, map(mul, row, self.weights)) for row in self.rows]

    @cached_property
    def values(self) -> list[Expr]:
        return [*map(in_sympy, self._sums)]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, item: Any) -> Any:
        return self.values[item]

    def __iter__(self) -> Iterator[Expr]:
        return iter(self.values)

    def __eq__(self, other: object) -> bool:
        return self.values == list(other) if isinstance(other, (Sequence, sp.MatrixBase)) else NotImplemented

    @property
    def _fitted(self) -> Expr:
        return self.model.named("fitted", self.model.X * self.model.beta)

    def _products(self, row: Row, most: int = _MOST_TERMS, bare: bool = False) -> Expr:
        """x × w, term by term. A `bare` intercept has no factor 1."""
        terms = [
            DOTS if at is ... else Multiplied(_number(row[at]), _number(self.weights[at]))
            for at in some(len(row), most)
        ]
        return plus(_number(self.weights[0]), *terms[1:]) if bare and self.model.intercept else plus(*terms)

    def _each_row(self, middle: Any) -> list[Any]:
        return [
            ... if at is ... else equal(self._fitted.at(at + 1), middle(self.rows[at]), _number(self._sums[at]))
            for at in some(len(self), _MOST_ROWS)
        ]

    def equation(self) -> Relation:
        """The rule of prediction, in symbols and with the weights in place."""
        m = self.model
        names = m.names or [f"x{j}" if m.k > 1 else "x" for j in range(1, m.k + 1)]
        variables = [*[()] * m.intercept, *((Name(name),) for name in names)]
        symbols, numbers = [], []
        for at in some(len(variables), max(_MOST_TERMS, len(m.names) + 1)):
            symbols.append(DOTS if at is ... else times(m.beta.at(at + 1), *variables[at]))
            term = DOTS if at is ... else times(_number(abs(self.weights[at])), *variables[at])
            numbers.append(Negated(term) if at is not ... and self.weights[at] < 0 else term)
        return equal(Name(m.responses[0] if m.responses else "y", "hat"), plus(*symbols), plus(*numbers))

    def _equation(self) -> Iterator[Block]:
        yield Paragraph("With the weights in place, the prediction is")
        yield Display(self.equation(), end=".")

    def _arithmetic(self) -> Iterator[Block]:
        yield Paragraph("For each row, multiply every value by its weight and add:")
        yield System(self._each_row(lambda row: self._products(row, bare=True)))

    def _dot(self) -> Iterator[Block]:
        m = self.model
        if m.p > 1:
            one = ", with a 1 in front for the intercept," * m.intercept
            yield prose("Each of these is the dot product of a row{} with the weights:", one)
            weights = _matrix(m.beta, [[value] for value in self.weights], _MOST_TERMS)
            yield System(
                self._each_row(lambda row: Dot(_matrix(m.beta, [[value] for value in row], _MOST_TERMS), weights))
            )

    def _matrix(self) -> Iterator[Block]:
        m, most = self.model, _MOST_TERMS
        X, w = _matrix(m.X, self.rows), _matrix(m.beta, [[value] for value in self.weights], most)
        rows = some(len(self), _MOST_ROWS)
        sums = [... if at is ... else [self._products(self.rows[at], _MOST_TERMS_IN_A_CELL)] for at in rows]
        sides = [Multiplied(X, w) if is_scalar(w) else times(X, w), *[_shown(m.y, sums)] * (m.p * m.n != 1)]
        yield prose("Stack the rows as {}, and one matrix product gives every prediction:", m.X)
        yield Display(
            equal(self._fitted, m.X * m.beta, *sides, _matrix(m.y, [[value] for value in self._sums])), end="."
        )

    def blocks(self, views: Iterable[str] | str = VIEWS) -> list[Block]:
        """The working, in the chosen views: equation, arithmetic, dot and matrix."""
        chosen = [views] if isinstance(views, str) else list(views)
        for view in chosen:
            if view not in VIEWS:
                raise unknown("view", str(view), VIEWS)
        return [block for view in chosen for block in getattr(self, f"_{view}")()]

    def __repr__(self) -> str:
        return "\n".join(
            "⋮" if at is ... else f"ŷ_{at + 1} = {_spelled(self.rows[at], self.weights)} = {_plain(self._sums[at])}"
            for at in some(len(self), _MOST_ROWS)
        )


def _plain(value: fmpq) -> str:
    decimal = significant(number := exact(value), _PLAIN_DIGITS)
    return (written(decimal) if decimal == number else ratio(number)).replace("-", "−")


def _spelled(row: Row, weights: Row) -> str:
    def factor(value: fmpq) -> str:
        return f"({_plain(value)})" if value < 0 or "/" in _plain(value) else _plain(value)

    places = some(len(row), _MOST_TERMS)
    return " + ".join("⋯" if at is ... else f"{factor(row[at])} × {factor(weights[at])}" for at in places)


def _shown(name: Expr, grid: Sequence[Any]) -> Expr:
    if is_scalar(name):
        return grid[0][0]
    return Elided(name, grid) if any(row is ... or ... in row for row in grid) else blocks(grid)


def _matrix(name: Expr, rows: Sequence[Sequence[fmpq]], most: int = _MOST_ROWS) -> Expr:
    columns = some(len(rows[0]), _MOST_TERMS)
    grid = [
        ... if i is ... else [... if j is ... else _number(rows[i][j]) for j in columns] for i in some(len(rows), most)
    ]
    return _shown(name, grid)


def predict(
    weights: Any,
    predictors: Any,
    *,
    intercept: bool = True,
    names: Sequence[str] | None = None,
    response: str | None = None,
) -> Predicted:
    """Xw, exactly. The intercept is the first weight, and `predictors` has no column of ones.

    `predictors` is a list of rows, a dict of columns or a data frame; the last two bring their own `names`.
    """
    grid = grid_of(weights, "the weights")
    if min(grid.shape) != 1:
        raise BetahatError("the weights are one list of numbers")
    found = [*grid]
    k = len(found) - bool(intercept)
    if names is None and (isinstance(predictors, Mapping) or hasattr(predictors, "columns")):
        names = [*map(str, getattr(predictors, "columns", predictors))]
    if isinstance(predictors, Mapping):
        rows = grid_of([*map(_column, predictors.values())], "the columns of the predictors").T.rows
    else:
        rows = grid_of(predictors, "the predictors").rows
    if len(rows[0]) != k:
        hint = "; if there is no intercept, say intercept=False" * (len(rows[0]) == k + 1 and bool(intercept))
        hint = "; give one row as [[...]]" if len(rows[0]) == 1 and len(rows) == k else hint
        besides = ", besides the intercept" * bool(intercept)
        raise BetahatError(f"the number of predictors in a row is {len(rows[0])}, but of weights {k}{besides}{hint}")
    ones = [fmpq(1)] * bool(intercept)
    predicted = Predicted(found, [ones + row for row in rows], bool(intercept), names, response)
    if names is not None or response is not None or not 0 < k <= MOST_PREDICTORS:
        _ = predicted.model  # It may refuse these, and must do so now.
    return predicted


def _column(values: Any) -> list[fmpq]:
    return [*grid_of(values, "a column of the predictors")]
