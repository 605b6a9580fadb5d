"""What every kind of fit reports: its coefficients, with their tests and intervals, and the results for each row.

A result is a `Fraction` if it is exact, a `Decimal` of correct digits if it is irrational or infinite, and None if it
does not exist. Results for each row are computed when first asked for.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, cast

from flint import fmpq

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.inexact import Inexact
from betahat.data.arithmetic.numbers import exact
from betahat.data.arithmetic.precision import Grid, Value, result, results, root
from betahat.data.arithmetic.products import combinations
from betahat.data.arithmetic.tails import f_tail, t_quantile
from betahat.data.block import Block
from betahat.data.design import Design, evaluate
from betahat.data.prediction import Interval, interval
from betahat.data.spelling import likeness
from betahat.errors import BetahatError
from betahat.hooks import Displayed, hook
from betahat.precision import working
from betahat.rounding import Number

Rows = tuple[tuple[Number, ...], ...]
DIGITS = 6
_ROWS_NAMED = 6


def as_rows(grid: Grid) -> Rows:
    return tuple(map(results, grid))


def over(top: Value | None, bottom: Value | None) -> Value | None:
    """None for 0/0, and infinite for anything else over zero."""
    if top is None or bottom is None or (top == 0 and bottom == 0):
        return None
    return Inexact("inf" if top > 0 else "-inf") if bottom == 0 else top / bottom


class Estimates(Displayed, ABC):
    """An offset is part of the fitted values. In every sum of squares and products, it is taken from y."""

    kind: str | None = None
    instruments: tuple[str, ...] = ()
    restrictions: tuple[str, ...] = ()
    ss_residual: Number
    ss_total: Number
    s_squared: Number | None
    residual_sd: Number | None
    r_squared: Number | None

    def __init__(self, design: Design, remarks: Sequence[str], df_residual: int) -> None:
        self.design, self._remarks, self.df_residual = design, remarks, df_residual
        self.formula, self.response = design.formula.text, design.formula.response.label
        self.weights = design.formula.weights.label if design.formula.weights else None
        self.offset = design.formula.offset.label if design.formula.offset else None
        self.terms = tuple(regressor.label for regressor in design.regressors)
        self.intercept, self.n, self.p = design.intercept, len(design.sample), len(self.terms)
        self.left_out = design.sample.incomplete

    def _report(self, bits: int, coefficients: list[Value], variances: Sequence[Value | None]) -> None:
        self._bits, self._coefficients = bits, coefficients
        with working(bits):
            self._errors = [None if variance is None else root(variance) for variance in variances]
            self._t = list(map(over, coefficients, self._errors))
            self.coefficients: tuple[Number, ...] = results(coefficients)
            self.standard_errors: tuple[Number | None, ...] = results(self._errors)
            self.t_values: tuple[Number | None, ...] = results(self._t)

    @property
    def method(self) -> str:
        """The estimator and its covariance, in words."""
        words = ["restricted"] * bool(self.restrictions) + ["weighted"] * bool(self.weights)
        words += ["two-stage"] * bool(self.instruments) + ["least squares"]
        return " ".join(words).capitalize() + f" with robust standard errors ({self.kind})" * bool(self.kind)

    def less_offset(self) -> Self:
        """The same fit, with the response less the offset as its response."""
        kind, (design, *rest) = cast(Any, self.__reduce__())
        formula = replace(design.formula, response=design.formula.target, offset=None)
        return kind(replace(design, formula=formula), *rest)

    def _tail(self, statistic: Value | None, df: int, power: int) -> Number | None:
        if statistic is None or isinstance(statistic, Decimal):
            return None if statistic is None else Fraction(0)
        with working(self._bits):
            return result(f_tail(statistic**power, df, self.df_residual))

    @cached_property
    def p_values(self) -> tuple[Number | None, ...]:
        """Two-sided, for each coefficient against zero."""
        return tuple(self._tail(t, 1, 2) for t in self._t)

    def _quantile(self, level: Any) -> Value | None:
        level = exact(level)
        if not Fraction(1, 1000) <= level <= 1 - Fraction(1, 10**10):
            raise BetahatError("the confidence level must be between 0 and 1, such as 0.95")
        return t_quantile(fmpq(*level.as_integer_ratio()), self.df_residual) if self.df_residual else None

    def t_critical(self, level: Any = 0.95) -> Number | None:
        """The multiple of a standard error that is half the width of an interval."""
        return results([self._quantile(level)])[0]

    def confidence_intervals(self, level: Any = 0.95) -> tuple[Interval | None, ...]:
        quantile = self._quantile(level)
        with working(self._bits):
            pairs = zip(self._coefficients, self._errors, strict=True)
            return tuple(interval(estimate, error, quantile) for estimate, error in pairs)

    def _each_row(self, find: Callable[[Block], vectors.Vector]) -> tuple[Number, ...]:
        with working(self._bits):
            return results(value for block in self.design.sample.blocks for value in vectors.values(find(block)))

    def _x(self, block: Block) -> list[vectors.Vector]:
        return evaluate(block, self.design.regressors)

    def _y(self, block: Block) -> vectors.Vector:
        return evaluate(block, [self.design.formula.response])[0]

    def _fitted(self, block: Block) -> vectors.Vector:
        return self.design.with_offset(block, combinations([self._coefficients], self._x(block))[0])

    def _residuals(self, block: Block) -> vectors.Vector:
        return vectors.subtract(self._y(block), self._fitted(block))

    @cached_property
    def X(self) -> Rows:
        with working(self._bits):
            blocks = (map(vectors.values, self._x(block)) for block in self.design.sample.blocks)
            return tuple(results(row) for columns in blocks for row in zip(*columns, strict=True))

    @cached_property
    def y(self) -> tuple[Number, ...]:
        return self._each_row(self._y)

    @cached_property
    def fitted(self) -> tuple[Number, ...]:
        return self._each_row(self._fitted)

    @cached_property
    def residuals(self) -> tuple[Number, ...]:
        return self._each_row(self._residuals)

    @property
    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """What a reader must know to read the numbers rightly. Every output shows these."""

    @property
    @abstractmethod
    def least_squares(self) -> Any:
        """The plain `Fit` to the same rows."""

    @abstractmethod
    def summary(self) -> str: ...

    def __repr__(self) -> str:
        return self.summary()

    def equation(self, **style: Any) -> Any:
        """The fitted equation, for `bh.latex`. `standard_errors=True` sets them beneath the coefficients."""
        return hook("fit equation")(self, **style)

    def worked_example(self, **style: Any) -> Any:
        """The fit step by step, as a document."""
        return hook("fit example")(self, **style)

    def blocks(self) -> list[Any]:
        return hook("fit blocks")(self)


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def common_notes(fit: Estimates) -> list[str]:
    found = []
    if count := len(fit.left_out):
        named = ", ".join(map(str, fit.left_out[:_ROWS_NAMED])) + ", …" * (count > _ROWS_NAMED)
        found.append(f"{_rows(count)} left out for a missing value (row{'s' * (count > 1)} {named} of the data).")
    if fit.design.weightless:
        found.append(f"{_rows(fit.design.weightless)} left out for a weight of zero.")
    if fit.weights:
        found.append(f"Each row has the weight {fit.weights}, in the estimates and in every sum of squares.")
    if fit.offset:
        found.append(f"With the offset, the sums of squares, R² and F are those of {fit.design.formula.target.label}.")
    found += [f"The base level of {name} is {level}." for name, level in fit.design.bases.items()]
    for name, levels in fit.design.levels.items():
        spellings = {likeness(level): level for level in levels}
        if twin := next((level for level in levels if spellings[likeness(level)] != level), None):
            found.append(f"{twin} and {spellings[likeness(twin)]} count as different levels of {name}.")
    if not fit.intercept:
        found.append("There is no intercept, so the sums of squares and R² are uncentred: taken about zero.")
    if fit.ss_total == 0:
        found.append(f"{fit.response} is constant, so there is nothing to explain: R² and F do not exist.")
    if not fit.df_residual:
        found.append(
            "With as many coefficients as rows, the fit passes through every point. No degrees of freedom are left "
            "for the error variance, so there are no standard errors, tests or intervals."
        )
    elif fit.ss_residual == 0 and fit.ss_total != 0:
        found.append("The fit is perfect: every residual is zero, so the standard errors are zero and F is infinite.")
    return found
