"""`fit`, and the results of plain least squares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from betahat.data import statsmodels
from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import result, results, root
from betahat.data.arithmetic.products import combinations
from betahat.data.block import Block
from betahat.data.design import Design, evaluate, formula_for, lay_out
from betahat.data.estimates import DIGITS, Estimates, Rows, as_rows, common_notes, over
from betahat.data.prediction import Prediction, predict
from betahat.data.solution import solve
from betahat.data.tables.sources import read_table
from betahat.errors import BetahatError
from betahat.formula import Factor
from betahat.formula.coding import INTERCEPT
from betahat.hooks import hook
from betahat.precision import working
from betahat.rounding import Number

LARGEST_HAT_MATRIX = 1000


def fit(
    table: Any,
    formula: str | None = None,
    weights: str | None = None,
    *,
    instruments: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    columns: Sequence[str] | None = None,
) -> Any:
    """Fit `formula`, such as "demand ~ price", to a file, a dict of columns, a data frame or an array.

    `weights` is a column, or arithmetic on columns such as "1/x". `decimal` is "." or ",", for an ambiguous file.
    `sheet` picks one from a workbook, and `columns` names the columns of an array.

    The result is a `Fit` or, with `instruments`, the `GeneralFit` of two-stage least squares. They are written as a
    right side, the exogenous predictors among them: "z1 + z2 + w".

    A statsmodels result of OLS or WLS may stand alone, in place of the table and the formula.
    """
    if statsmodels.is_result(table):
        if any(option is not None for option in (formula, weights, instruments, decimal, sheet, columns)):
            raise BetahatError("a statsmodels result has its own formula and data, so it goes alone: fit(result)")
        return Fit(*statsmodels.bring_in(table))
    if not isinstance(formula, str):
        raise BetahatError("the table comes first and then the formula, as in fit(table, 'y ~ x')")
    if not isinstance(weights, str | None):
        raise BetahatError("put the weights in the table, and name their column: weights='w'")
    if not isinstance(instruments, str | None):
        raise BetahatError("put the instruments in the table, and name their columns: instruments='z1 + z2'")
    mentions = f"{formula} + {weights or ''} + {instruments or ''}"
    found = read_table(table, mentions, decimal=decimal, sheet=sheet, columns=columns)
    design = lay_out(formula_for(found, formula, weights, instruments), found)
    if design.instruments:
        return hook("general fit")(design, found.notes)
    return Fit(design, found.notes)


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


class Fit(Estimates):
    """An exact least-squares fit. With weights, every sum of squares and products is weighted: `xtx` is X'WX."""

    def __init__(self, design: Design, remarks: Sequence[str] = ()) -> None:
        self._solution = solution = solve(design)
        super().__init__(design, remarks, len(design.sample) - len(design.regressors))
        self.df_regression = self.p - self.intercept
        regression, residual, total = solution.ss_regression, solution.ss_residual, solution.ss_total
        with working(solution.bits):
            self._variance = variance = over(residual, self.df_residual)
            variances = [None if variance is None else variance * entry for entry in solution.diagonal]
            self._report(solution.bits, solution.coefficients, variances)
            ms_regression, ms_total = over(regression, self.df_regression), over(total, self.n - self.intercept)
            self._f = over(ms_regression, variance)
            unexplained = over(variance, ms_total)
            self.ss_regression, self.ss_residual, self.ss_total = results([regression, residual, total])
            self.ms_regression, self.s_squared, self.f = results([ms_regression, variance, self._f])
            self.residual_sd = None if variance is None else result(root(variance))
            self.r_squared = None if total == 0 else result(regression / total)
            self.adjusted_r_squared: Number | None = None if unexplained is None else result(1 - unexplained)

    def __reduce__(self) -> tuple[Any, ...]:
        """FLINT's balls cannot be pickled, so a copy is solved again."""
        return Fit, (self.design, self._remarks)

    @property
    def least_squares(self) -> Fit:
        return self

    def on(self, columns: Sequence[Factor], intercept: bool = False, response: Factor | None = None) -> Fit:
        """Another fit to the same rows, with the same weights."""
        regressors = [Factor(INTERCEPT, Fraction(1))] * intercept + [*columns]
        return Fit(self.design.regression(response or self.design.formula.target, regressors))

    @cached_property
    def xtx(self) -> Rows:
        return as_rows([row[:-1] for row in self._solution.gram[:-1]])

    @cached_property
    def xty(self) -> tuple[Number, ...]:
        return results(self._solution.gram[-1][:-1])

    @cached_property
    def yty(self) -> Number:
        return result(self._solution.gram[-1][-1])

    @cached_property
    def xtx_inverse(self) -> Rows:
        return as_rows(self._solution.inverse)

    @property
    def anova(self) -> tuple[Source, Source, Source]:
        return (
            Source("Regression", self.df_regression, self.ss_regression, self.ms_regression),
            Source("Residual", self.df_residual, self.ss_residual, self.s_squared),
            Source("Total", self.n - self.intercept, self.ss_total, None),
        )

    @cached_property
    def f_p_value(self) -> Number | None:
        return self._tail(self._f, self.df_regression, 1)

    def _general(self, kind: str | None = None) -> Any:
        return hook("general fit")(self.design, self._remarks, kind)

    def robust(self, kind: str = "HC1") -> Any:
        """A `GeneralFit` of the same estimates, with the errors, tests and intervals of a sandwich: HC0 to HC3."""
        return self._general(str(kind))

    def restricted(self, R: Any, r: Any = None) -> Any:
        """The fit subject to equations such as "x1 = x2, x3 = 0", or to Rβ = r. Its `test` is their F test."""
        return self._general().restricted(R, r)

    def compare(self, smaller: str | Estimates) -> Any:
        """The `FTest` of a smaller model: a fit to the same rows, or a formula to be fitted to them."""
        return self._general().compare(smaller)

    def predict(self, table: Any, level: Any = 0.95, **options: Any) -> tuple[Prediction, ...]:
        """At each row of a table of new values, such as `{"price": [128, 150]}`. Options are those of `fit`."""
        return predict(self.design, self._solution, self._variance, self._quantile(level), table, **options)

    def _weights(self, block: Block) -> vectors.Vector:
        weights = self.design.formula.weights
        return evaluate(block, [weights])[0] if weights else vectors.constant(Fraction(1), len(block.rows))

    def _leverages(self, block: Block) -> vectors.Vector:
        return vectors.multiply(self._weights(block), self._solution.spread(self._x(block)))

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

    def in_rows(self, field: str, blocks: Iterable[Block]) -> tuple[Number, ...]:
        """One field of `Observation` alone, for some blocks of the sample."""
        finders = {"y": self._y, "weight": self._weights, "fitted": self._fitted, "residual": self._residuals}
        find = {**finders, "leverage": self._leverages}[field]
        with working(self._solution.bits):
            return results(value for block in blocks for value in vectors.values(find(block)))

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
            return as_rows([vectors.values(row) for row in rows])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return (*self._remarks, *common_notes(self))

    @cached_property
    def model(self) -> Any:
        """The `LinearModel` of this size and formula, weighted if the fit is."""
        from betahat.model import LinearModel
        from betahat.model.design import Design

        design = self.design
        levels = {name: tuple(own) for name, own in design.levels.items()}
        complete = not (self.left_out or design.weightless)
        return LinearModel(self.n, formula=Design(design.formula, tuple(design.regressors), levels, complete))

    def summary(self, digits: int = DIGITS, level: Any = 0.95) -> str:
        return hook("fit text")(self, digits, level)
