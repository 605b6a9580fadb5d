"""`fit`, and the results that it gives.

A result is a `Fraction` if it is exact, a `Decimal` of correct digits if it is irrational or infinite, and None if it
does not exist. Results for each row are computed when first asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from betahat.data import statsmodels, summary, vectors
from betahat.data.block import Block
from betahat.data.design import Design, evaluate, formula_for, lay_out
from betahat.data.inexact import Inexact
from betahat.data.numbers import exact
from betahat.data.precision import Grid, Value, result, results, root
from betahat.data.prediction import Interval, Prediction, interval, predict
from betahat.data.products import combinations
from betahat.data.solution import solve
from betahat.data.sources import read_table
from betahat.data.tails import f_tail, t_quantile
from betahat.display import Displayed
from betahat.errors import BetahatError
from betahat.precision import working
from betahat.rounding import Number

LARGEST_HAT_MATRIX = 1000

Rows = tuple[tuple[Number, ...], ...]


def fit(
    table: Any,
    formula: str | None = None,
    weights: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    columns: Sequence[str] | None = None,
) -> Fit:
    """Fit `formula`, such as "demand ~ price", to a file, a dict of columns, a data frame or an array.

    `weights` is a column, or arithmetic on columns such as "1/x". `decimal` is "." or ",", for an ambiguous file.
    `sheet` picks one from a workbook, and `columns` names the columns of an array.

    A statsmodels result of OLS or WLS may stand alone, in place of the table and the formula.
    """
    if statsmodels.is_result(table):
        if any(option is not None for option in (formula, weights, decimal, sheet, columns)):
            raise BetahatError("a statsmodels result has its own formula and data, so it goes alone: fit(result)")
        return Fit(*statsmodels.bring_in(table))
    if not isinstance(formula, str):
        raise BetahatError("the table comes first and then the formula, as in fit(table, 'y ~ x')")
    if not isinstance(weights, str | None):
        raise BetahatError("put the weights in the table, and name their column: weights='w'")
    found = read_table(table, f"{formula} + {weights or ''}", decimal=decimal, sheet=sheet, columns=columns)
    return Fit(lay_out(formula_for(found, formula, weights), found), found.notes)


@dataclass(frozen=True)
class Observation:
    """One row of the fit. `row` is its number in the source, and `x` its row of X."""

    row: int
    x: tuple[Number, ...]
    y: Number
    weight: Number
    fitted: Number
    residual: Number
    leverage: Number


@dataclass(frozen=True)
class Source:
    """One row of the analysis of variance."""

    name: str
    df: int
    sum_of_squares: Number
    mean_square: Number | None


def _rows(grid: Grid) -> Rows:
    return tuple(map(results, grid))


def _over(top: Value | None, bottom: Value | None) -> Value | None:
    """None for 0/0, and infinite for anything else over zero."""
    if top is None or bottom is None or (top == 0 and bottom == 0):
        return None
    return Inexact("inf" if top > 0 else "-inf") if bottom == 0 else top / bottom


class Fit(Displayed):
    """An exact least-squares fit. With weights, every sum of squares and products is weighted: `xtx` is X'WX.

    An offset is part of the fitted values. In every sum of squares and products, it is taken from y.
    """

    def __init__(self, design: Design, remarks: Sequence[str] = ()) -> None:
        self.design, self._remarks = design, remarks
        self._solution = solution = solve(design)
        self.formula, self.response = design.formula.text, design.formula.response.label
        self.weights = design.formula.weights.label if design.formula.weights else None
        self.offset = design.formula.offset.label if design.formula.offset else None
        self.terms = tuple(regressor.label for regressor in design.regressors)
        self.intercept, self.n, self.p = design.intercept, len(design.sample), len(self.terms)
        self.df_regression, self.df_residual = self.p - self.intercept, self.n - self.p
        self.left_out = design.sample.incomplete
        regression, residual, total = solution.ss_regression, solution.ss_residual, solution.ss_total
        with working(solution.bits):
            self._variance = variance = _over(residual, self.df_residual)
            self._errors = [None if variance is None else root(variance * entry) for entry in solution.diagonal]
            self._t = list(map(_over, solution.coefficients, self._errors))
            ms_regression, ms_total = _over(regression, self.df_regression), _over(total, self.n - self.intercept)
            self._f = _over(ms_regression, variance)
            unexplained = _over(variance, ms_total)
            self.coefficients: tuple[Number, ...] = results(solution.coefficients)
            self.standard_errors: tuple[Number | None, ...] = results(self._errors)
            self.t_values: tuple[Number | None, ...] = results(self._t)
            self.ss_regression, self.ss_residual, self.ss_total = results([regression, residual, total])
            self.ms_regression, self.s_squared, self.f = results([ms_regression, variance, self._f])
            self.residual_sd: Number | None = None if variance is None else result(root(variance))
            self.r_squared: Number | None = None if total == 0 else result(regression / total)
            self.adjusted_r_squared: Number | None = None if unexplained is None else result(1 - unexplained)

    def __reduce__(self) -> tuple[Any, ...]:
        """FLINT's balls cannot be pickled, so a copy is solved again."""
        return Fit, (self.design, self._remarks)

    def less_offset(self) -> Fit:
        """The same fit, with the response less the offset as its response."""
        formula = replace(self.design.formula, response=self.design.formula.target, offset=None)
        return Fit(replace(self.design, formula=formula), self._remarks)

    @cached_property
    def xtx(self) -> Rows:
        return _rows([row[:-1] for row in self._solution.gram[:-1]])

    @cached_property
    def xty(self) -> tuple[Number, ...]:
        return results(self._solution.gram[-1][:-1])

    @cached_property
    def yty(self) -> Number:
        return result(self._solution.gram[-1][-1])

    @cached_property
    def xtx_inverse(self) -> Rows:
        return _rows(self._solution.inverse)

    @property
    def anova(self) -> tuple[Source, Source, Source]:
        return (
            Source("Regression", self.df_regression, self.ss_regression, self.ms_regression),
            Source("Residual", self.df_residual, self.ss_residual, self.s_squared),
            Source("Total", self.n - self.intercept, self.ss_total, None),
        )

    def _tail(self, statistic: Value | None, df: int, power: int) -> Number | None:
        if statistic is None or isinstance(statistic, Decimal):
            return None if statistic is None else Fraction(0)
        with working(self._solution.bits):
            return result(f_tail(statistic**power, df, self.df_residual))

    @cached_property
    def p_values(self) -> tuple[Number | None, ...]:
        """Two-sided, for each coefficient against zero."""
        return tuple(self._tail(t, 1, 2) for t in self._t)

    @cached_property
    def f_p_value(self) -> Number | None:
        return self._tail(self._f, self.df_regression, 1)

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
        with working(self._solution.bits):
            pairs = zip(self._solution.coefficients, self._errors, strict=True)
            return tuple(interval(estimate, error, quantile) for estimate, error in pairs)

    def predict(self, table: Any, level: Any = 0.95, **options: Any) -> tuple[Prediction, ...]:
        """At each row of a table of new values, such as `{"price": [128, 150]}`. Options are those of `fit`."""
        return predict(self.design, self._solution, self._variance, self._quantile(level), table, **options)

    def _each_row(self, find: Callable[[Block], vectors.Vector]) -> tuple[Number, ...]:
        with working(self._solution.bits):
            return results(value for block in self.design.sample.blocks for value in vectors.values(find(block)))

    def _x(self, block: Block) -> list[vectors.Vector]:
        return evaluate(block, self.design.regressors)

    def _y(self, block: Block) -> vectors.Vector:
        return evaluate(block, [self.design.formula.response])[0]

    def _weights(self, block: Block) -> vectors.Vector:
        weights = self.design.formula.weights
        return evaluate(block, [weights])[0] if weights else vectors.constant(Fraction(1), len(block.rows))

    def _fitted(self, block: Block) -> vectors.Vector:
        return self.design.with_offset(block, self._solution.fitted(self._x(block)))

    def _residuals(self, block: Block) -> vectors.Vector:
        return vectors.subtract(self._y(block), self._fitted(block))

    def _leverages(self, block: Block) -> vectors.Vector:
        return vectors.multiply(self._weights(block), self._solution.spread(self._x(block)))

    @cached_property
    def X(self) -> Rows:
        with working(self._solution.bits):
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

    @cached_property
    def leverages(self) -> tuple[Number, ...]:
        return self._each_row(self._leverages)

    def observations(self, positions: Iterable[int]) -> list[Observation]:
        """Everything about some rows, in the order of the table, without computing the rest. Positions count from 0."""
        found = []
        with working(self._solution.bits):
            for block in self.design.sample.at(positions):
                finders = (self._y, self._weights, self._fitted, self._residuals, self._leverages)
                columns = [results(vectors.values(v)) for v in (*self._x(block), *(find(block) for find in finders))]
                for row, *entries in zip(block.rows, *columns, strict=True):
                    found.append(Observation(row, tuple(entries[: self.p]), *entries[self.p :]))
        return found

    @cached_property
    def hat_matrix(self) -> Rows:
        """X(X'WX)⁻¹X'W, the one n×n result."""
        if self.n > LARGEST_HAT_MATRIX:
            raise BetahatError(f"the hat matrix is limited to {LARGEST_HAT_MATRIX:,} rows; its diagonal is `leverages`")
        with working(self._solution.bits):
            block = self.design.sample.whole()
            X, weights = self._x(block), self._weights(block)
            right = combinations(self._solution.inverse, [vectors.multiply(weights, column) for column in X])
            rows = combinations(list(zip(*map(vectors.values, X), strict=True)), right)
            return _rows([vectors.values(row) for row in rows])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know to read the numbers rightly. Every output shows these."""
        return (*self._remarks, *summary.notes(self))

    @cached_property
    def model(self) -> Any:
        """The `LinearModel` of this size and formula, weighted if the fit is."""
        from betahat.model import LinearModel
        from betahat.model.design import Design

        design = self.design
        levels = {name: tuple(own) for name, own in design.levels.items()}
        complete = not (self.left_out or design.weightless)
        return LinearModel(self.n, formula=Design(design.formula, tuple(design.regressors), levels, complete))

    def summary(self, digits: int = summary.DIGITS, level: Any = 0.95) -> str:
        return summary.as_text(self, digits, level)

    def __repr__(self) -> str:
        return self.summary()

    def equation(self, **style: Any) -> Any:
        """The fitted equation, for `bh.latex`. `standard_errors=True` sets them beneath the coefficients."""
        from betahat.lessons.fit_example import equation

        return equation(self, **style)

    def worked_example(self, **style: Any) -> Any:
        """The fit step by step, as a document."""
        from betahat.lessons.fit_example import document

        return document(self, **style)

    def blocks(self) -> list[Any]:
        from betahat.lessons.fit_example import overview

        return overview(self)
