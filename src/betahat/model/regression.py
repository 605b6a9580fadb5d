"""A fit: the least-squares quantities of any response on any design, each defined once. It assumes nothing of the data.

Every estimator here minimises (y − Xb)'Q(y − Xb) + b'Λb subject to Rb = r. Q is I, the weights, or the projection on
the instruments. A quantity that has no agreed meaning for a kind of fit is refused.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from betahat.model.algebra import Over
from betahat.model.atoms import Eye, Labels, Named, Ones
from betahat.model.base import ONE, Expr, shape
from betahat.model.indexing import Diagonal, Entry, SumOver
from betahat.model.walk import fresh_index


@dataclass(frozen=True)
class Regression:
    response: Expr
    design: Expr
    _: KW_ONLY
    weights: Expr = None
    intercept: bool
    labels: Labels

    y = property(lambda self: self.response)
    X = property(lambda self: self.design)
    n = property(lambda self: shape(self.design)[0])
    p = property(lambda self: shape(self.design)[1])

    def _named(self, name: str, definition: Any) -> Expr:
        return Named(definition, name, self.labels)

    @cached_property
    def W(self) -> Expr:
        return None if self.weights is None else self._named("W", Diagonal(self.weights))

    def _dual(self, values: Expr) -> Expr:
        """The transpose, times W if the fit is weighted."""
        return values.T if self.W is None else values.T * self.W

    @cached_property
    def beta_hat(self) -> Expr:
        return self._named("beta_hat", (self._dual(self.X) * self.X).inv() * self._dual(self.X) * self.y)

    @cached_property
    def hat_matrix(self) -> Expr:
        return self._named("hat_matrix", self.X * (self._dual(self.X) * self.X).inv() * self._dual(self.X))

    @cached_property
    def residual_maker(self) -> Expr:
        return self._named("residual_maker", Eye(self.n) - self.hat_matrix)

    @cached_property
    def fitted(self) -> Expr:
        return self._named("fitted", self.X * self.beta_hat)

    @cached_property
    def residuals(self) -> Expr:
        return self._named("residuals", self.y - self.fitted)

    @cached_property
    def y_bar(self) -> Expr:
        i = fresh_index(self.y)
        total = SumOver(Entry(self.y, i), i, 1, self.n) if shape(self.y)[1] is ONE else Ones(self.n).T * self.y
        return self._named("y_bar", Over(1, self.n) * total)

    def _sum_of_squares(self, name: str, values: Expr) -> Expr:
        """About the mean of y; about zero when there is no intercept."""
        ones = Ones(self.n)
        if self.intercept and self.W is not None:
            values = values - ones * (self._dual(ones) * self.y / (self._dual(ones) * ones))
        elif self.intercept:
            values = values - (self.y_bar * ones if shape(self.y)[1] is ONE else ones * self.y_bar)
        return self._named(name, self._dual(values) * values)

    @cached_property
    def ss_total(self) -> Expr:
        return self._sum_of_squares("ss_total", self.y)

    @cached_property
    def ss_regression(self) -> Expr:
        return self._sum_of_squares("ss_regression", self.fitted)

    @cached_property
    def ss_residual(self) -> Expr:
        return self._named("ss_residual", self._dual(self.residuals) * self.residuals)

    @cached_property
    def ms_regression(self) -> Expr:
        return self._named("ms_regression", self.ss_regression / (self.p - int(self.intercept)))

    @cached_property
    def s_squared(self) -> Expr:
        """The residual mean square, which estimates σ²."""
        return self._named("s_squared", self.ss_residual / (self.n - self.p))

    @cached_property
    def r_squared(self) -> Expr:
        return self._named("r_squared", 1 - self.ss_residual / self.ss_total)

    @cached_property
    def adjusted_r_squared(self) -> Expr:
        return self._named("adjusted_r_squared", 1 - self.s_squared / (self.ss_total / (self.n - int(self.intercept))))

    @cached_property
    def f_statistic(self) -> Expr:
        return self._named("f_statistic", self.ms_regression / self.s_squared)
