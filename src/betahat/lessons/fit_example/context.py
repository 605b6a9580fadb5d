"""What every section of a worked example draws on: the fit, its symbols, and the rows that are shown."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from betahat import model
from betahat.data.arithmetic.inexact import DIGITS, Inexact
from betahat.data.arithmetic.numbers import exact
from betahat.data.estimates import Estimates
from betahat.data.fitting import Fit, Observation
from betahat.data.general import GeneralFit
from betahat.data.prediction import Prediction
from betahat.errors import BetahatError
from betahat.formula import Expression, Factor, Indicator, Operation, Variable
from betahat.lessons.fit_example.numbers import Numbers, some
from betahat.model import Expr, LinearModel
from betahat.model.meanings import OPERATIONS
from betahat.model.views import Applied, Multiplied, Name
from betahat.rounding import Number, significant
from betahat.typeset import Display, Relation, Setting, equal

ROWS_IN_A_TABLE = 15
ROWS_IN_A_MATRIX = 7

_OPERATIONS = {name: form for name, form in OPERATIONS.items() if name not in ("log1p", "log2", "log10")}
_OPERATIONS["*"] = Multiplied


def _is_algebra(node: Expression) -> bool:
    return not isinstance(node, Operation) or (node.name in _OPERATIONS and all(map(_is_algebra, node.operands)))


def _algebra(node: Expression) -> Expr:
    if isinstance(node, Variable | Indicator):
        return Name(f"{node.name}[{node.level}]" if isinstance(node, Indicator) else node.name)
    if isinstance(node, Fraction):
        return Numbers()(node)
    return _OPERATIONS[node.name](*map(_algebra, node.operands))


def as_math(factor: Factor) -> Expr:
    """A term of the formula as a book would print it: I(x**2) is x². What has no such form keeps its label."""
    return _algebra(factor.expression) if _is_algebra(factor.expression) else Name(factor.label)


def names_of(fit: Estimates) -> list[Any]:
    """Of the rows of a table of coefficients."""
    return ["Intercept"] * fit.intercept + [as_math(column) for column in fit.design.regressors[fit.intercept :]]


@dataclass(frozen=True)
class Choices:
    """What topics need beyond the formula. `restrict` is equations, or a pair of R and r."""

    robust: str | None = None
    restrict: Any = None
    compare: Any = None
    prior: Any = None
    penalty: Any = None
    reliability: Any = None


@dataclass(frozen=True)
class Example:
    """The formulas are those of `m`, whose n is generic. In a weighted fit, `product` puts W into each of them.

    `fit` is always plain least squares. `two_stage` is the fit to the same rows with instruments, if there are any.
    If it is `declared`, it stands in its `setting`, as part of notes that the checker reads back.
    """

    fit: Fit
    numbers: Numbers
    level: Any = 0.95
    standard_errors: bool = False
    predictions: Sequence[Prediction] = ()
    choices: Choices = Choices()
    two_stage: GeneralFit | None = None
    declared: bool = False

    def __post_init__(self) -> None:
        """The formulas have no offset, so it moves to the left side."""
        if self.fit.offset:
            object.__setattr__(self, "fit", self.fit.less_offset())
            object.__setattr__(self, "predictions", [new.less_offset() for new in self.predictions])
            object.__setattr__(self, "two_stage", self.two_stage and self.two_stage.less_offset())

    @cached_property
    def estimator(self) -> Fit | GeneralFit:
        """With the instruments and the kind of errors that were chosen."""
        fit = self.two_stage or self.fit
        return fit.robust(self.choices.robust) if self.choices.robust else fit

    @property
    def exact_level(self) -> Fraction:
        self.fit.t_critical(self.level)  # It refuses what is no level.
        return exact(self.level)

    @property
    def first_slope(self) -> int:
        """Its place among the coefficients, or that of the intercept if there is no slope."""
        return min(int(self.fit.intercept), self.fit.p - 1)

    def needing_variance(self, topic: str) -> Fit:
        if not self.fit.s_squared:
            raise BetahatError(f"the numbers for {topic!r} need residuals, but this fit passes through every point")
        return self.fit

    @staticmethod
    def root(value: Number) -> Any:
        return Inexact(significant(value, DIGITS)).sqrt()

    @cached_property
    def m(self) -> LinearModel:
        return LinearModel(None, self.fit.p - self.fit.intercept, self.fit.intercept)

    @cached_property
    def W(self) -> Expr:
        return model.Variable("W", self.m.n, self.m.n)

    def product(self, left: Expr, right: Expr) -> Expr:
        return left.T * self.W * right if self.fit.weights else left.T * right

    @cached_property
    def xtx(self) -> Expr:
        return self.product(self.m.X, self.m.X)

    @cached_property
    def xty(self) -> Expr:
        return self.product(self.m.X, self.m.y)

    @cached_property
    def beta_hat(self) -> Expr:
        return self.m.named("beta_hat", self.xtx.inv() * self.xty)

    @cached_property
    def fitted(self) -> Expr:
        return self.m.named("fitted", self.m.X * self.beta_hat)

    @cached_property
    def residuals(self) -> Expr:
        return self.m.named("residuals", self.m.y - self.fitted)

    @cached_property
    def ss_residual(self) -> Expr:
        return self.m.named("ss_residual", self.product(self.residuals, self.residuals))

    @cached_property
    def s_squared(self) -> Expr:
        return self.m.named("s_squared", self.ss_residual / self.n_less(self.fit.p))

    @cached_property
    def ss_total(self) -> Expr:
        m, squares = self.m, self.product(self.m.y, self.m.y)
        summed = self.product(m.ones, m.y) if self.fit.weights else m.sum(m.y.at(m.i))
        count = self.product(m.ones, m.ones) if self.fit.weights else m.n
        return m.named("ss_total", squares - model.Power(summed, 2) / count if self.fit.intercept else squares)

    @cached_property
    def ss_regression(self) -> Expr:
        return self.m.named("ss_regression", self.ss_total - self.ss_residual)

    @cached_property
    def f_statistic(self) -> Expr:
        return self.m.named("f_statistic", model.Over(self.ss_regression / self.fit.df_regression, self.s_squared))

    def n_less(self, count: int) -> Expr:
        return model.minus(self.m.n, count) if count else self.m.n

    def standard_error(self, place: int) -> Expr:
        variance = self.s_squared * (self.xtx.inv().at(place + 1, place + 1) if self.fit.p > 1 else self.xtx.inv())
        return Applied(model.sqrt(variance), "se", self.beta_hat.at(place + 1))

    @cached_property
    def terms(self) -> list[Expr]:
        """One for each column of X."""
        return [as_math(regressor) for regressor in self.fit.design.regressors]

    @cached_property
    def response(self) -> Expr:
        return as_math(self.fit.design.formula.response)

    @cached_property
    def fitted_name(self) -> Expr:
        return Name(self.response.arg if isinstance(self.response, Name) else self.response, "hat")

    @cached_property
    def has_plain_names(self) -> bool:
        """Whether each is one word that is no symbol, so that the checker can be told what it stands for."""
        names = (self.response, *self.terms[self.fit.intercept :])
        words = (isinstance(name, Name) and not re.fullmatch(r"(?i)[xyz]_?\d*", name.arg.name) for name in names)
        return all(words) and not self.fit.weights

    @cached_property
    def setting(self) -> Setting:
        """For the checker: the model, and what the table's names stand for in it."""
        m, i = self.m, self.m.i
        columns = ((term, m.x(i, j)) for j, term in enumerate(self.terms[self.fit.intercept :], 1))
        names = [*columns, (self.fitted_name, self.fitted.at(i))] if self.has_plain_names else []
        weights = [model.PositiveDefinite(self.W)] * bool(self.fit.weights)
        return Setting("data", (*m.assumptions, *weights, *(model.Equal(*pair) for pair in names)))

    def unasserted(self, display: Display) -> list[Any]:
        """It is in the table's terms, so the checker is told to pass over it."""
        return [replace(self.setting, asserted=False), display, self.setting] if self.declared else [display]

    @cached_property
    def _observations(self) -> dict[int, Observation]:
        shown = {*some(self.fit.n, ROWS_IN_A_TABLE), *some(self.fit.n, ROWS_IN_A_MATRIX)}
        positions = sorted(position for position in shown if position is not ...)
        return dict(zip(positions, self.fit.observations(positions), strict=True))

    @property
    def observations(self) -> list[Observation]:
        return list(self._observations.values())

    @property
    def statistics(self) -> Numbers:
        """Past the estimates, fractions are mostly too long to help, so they must be asked for."""
        return replace(self.numbers, kind="decimals") if self.numbers.kind == "auto" else self.numbers

    def rows(self, cells: Callable[[int, Observation], Any], most: int = ROWS_IN_A_TABLE) -> list[Any]:
        """`cells(i, observation)` for each row that is shown, with i from 1, and `...` for the rest."""
        return [... if at is ... else cells(at + 1, self._observations[at]) for at in some(self.fit.n, most)]

    def of_rows(
        self, name: Expr, cells: Callable[[Observation], Any], share: float = 1, most: int = ROWS_IN_A_MATRIX
    ) -> Expr:
        """A matrix with one row for each observation."""
        form = self.numbers.form((cell for row in self.observations for cell in cells(row)), data=True)
        rows = self.rows(lambda _, row: cells(row), most)
        return self.numbers.matrix(name, rows, share=share, form=form)


def in_place(formula: Expr, numbers: Mapping[Expr, Expr]) -> Expr:
    """With a sign between the numbers that are multiplied."""
    if formula in numbers or not isinstance(formula, model.Node):
        return numbers.get(formula, formula.xreplace(numbers))
    parts = [in_place(part, numbers) for part in formula.operands]
    return Multiplied(*parts) if isinstance(formula, model.Times) else formula.with_operands(*parts)


def product_of(*factors: Expr) -> Expr:
    """Numbers side by side need a sign between them; matrices do not."""
    return Multiplied(*factors) if all(map(model.is_scalar, factors)) else model.times(*factors)


def chain(*sides: Any) -> Relation:
    """a = b = c, without a side that only repeats the one before it."""
    kept = [side for place, side in enumerate(sides) if not place or side != sides[place - 1]]
    return equal(*kept)


def worked(*sides: Any, end: str = ".") -> Display:
    return Display(chain(*sides), end=end)
