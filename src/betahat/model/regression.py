"""A fit: the least-squares quantities of any response on any design, each defined once. It assumes nothing of the data.

Every estimator here minimises (y − Xb)'Q(y − Xb) + b'Λb subject to Rb = r, where Q is I, the weights, or the projection
on the instruments. A quantity that has no agreed meaning for a kind of fit is refused.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Over, Times, Trace, Transposed, is_zero, minus, sqrt, times
from betahat.model.assumptions import Assumption, Greater, PositiveDefinite, symmetric
from betahat.model.atoms import Eye, Labels, Named, Ones, Unit, Zeros
from betahat.model.base import ONE, Expr, described, is_scalar, shape, written
from betahat.model.fit_arguments import expression, index_in, shaped, shows_ones, side_by_side
from betahat.model.indexing import Blocks, Column, Diagonal, Entry, SumOver, blocks
from betahat.model.walk import fresh_index


@dataclass(frozen=True, repr=False)
class Regression:
    """The fit of `response` on `design`: a matrix, or a list of columns and blocks in which 1 is a column of ones.

    `weights`: a column, or a matrix such as Ω⁻¹. `penalty`: λ for λI, or a matrix. `restrictions`: (R, r), for Rb = r.
    `instruments`: given as a design is, with the exogenous regressors among them. `label`: a subscript for every name.
    `intercept`: whether sums of squares are taken about the mean; by default, if the design shows a column of ones.
    `omitted`: the rows that are left out. `labels`: how a model names the entries.
    """

    response: Expr
    design: Any
    _: KW_ONLY
    weights: Expr | None = None
    penalty: Expr | None = None
    restrictions: Any = None
    instruments: Expr | None = None
    label: str = ""
    intercept: Any = None
    omitted: tuple[Expr, ...] = ()
    labels: Any = None

    y = property(lambda self: self.response)
    X = property(lambda self: self.design)
    n = property(lambda self: shape(self.response)[0])
    p = property(lambda self: shape(self.design)[1])

    def __post_init__(self) -> None:
        def keep(name: str, value: Any) -> None:
            object.__setattr__(self, name, value)

        keep("response", expression(self.response, "the response"))
        keep("design", side_by_side(self.design, self.n, "the design"))
        keep("intercept", shows_ones(self.X) if self.intercept is None else bool(self.intercept))
        keep("labels", self.labels or Labels(shows_ones(self.X, first=True)))
        keep("label", "" if self.label is None else str(self.label))
        rows = self.omitted if isinstance(self.omitted, (list, tuple, range)) else [self.omitted]
        keep("omitted", tuple(index_in(i, self.n) for i in rows))
        if self.weights is not None:
            keep("weights", shaped(self.weights, "the weights", (self.n, ONE), (self.n, self.n)))
        if self.penalty is not None:
            keep("penalty", shaped(self.penalty, "the penalty", (ONE, ONE), (self.p, self.p)))
            if self.penalty.is_Atom and self.penalty.is_negative:
                raise BetahatError(f"the penalty must not be negative, as {self.penalty} is")
        if self.restrictions is not None:
            keep("restrictions", self._hypothesis(self.restrictions))
        if self.instruments is not None:
            keep("instruments", side_by_side(self.instruments, self.n, "the instruments"))
            if (shape(self.instruments)[1] - self.p).is_negative:
                raise BetahatError(f"{described(self.instruments)} has too few instruments for {self.p} coefficients")
            if self.penalty is not None or (self.weights is not None and shape(self.weights)[1] is not ONE):
                raise BetahatError("instruments go with neither a penalty nor a matrix of weights")
        if len(set(self.omitted)) < len(self.omitted):
            raise BetahatError("a row can be left out only once")

    def _hypothesis(self, pair: Any) -> tuple[Expr, Expr]:
        """R and r of Rb = r."""
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            raise BetahatError("restrictions are a pair (R, r), for Rb = r")
        R = expression(pair[0], "R")
        count = shape(R)[0]
        shaped(R, "R", (count, self.p))
        if (self.p - count).is_negative:
            raise BetahatError(f"{count} restrictions are too many for {self.p} coefficients")
        r = expression(pair[1], "r")
        return R, r if r is sp.S.Zero else shaped(r, "r", (count, shape(self.y)[1]))

    def __repr__(self) -> str:
        options = ("weights", "penalty", "restrictions", "instruments", "label", "omitted")
        given = "".join(
            f", {name}={value!r}" for name in options if (value := getattr(self, name)) not in (None, "", ())
        )
        return f"Regression({self.y}, {self.X}{given})"

    def _named(self, name: str, definition: Any, *indices: Any) -> Expr:
        label = self.label + (f"({','.join(map(str, self.omitted))})" if self.omitted else "")
        return Named(definition, name, self.labels, [sp.Symbol(label), *indices] if label else indices)

    def _refuse(self, quantity: str, *options: str) -> None:
        for option in options:
            if getattr(self, option) is not None:
                raise BetahatError(f"{quantity} has no agreed meaning for a fit with `{option}`")

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        """What makes the fit exist and be the minimum. They hold only where the fit is given in `assume`."""
        found: list[Assumption] = []
        if self.weights is not None:
            found.append(Greater(self.weights, 0) if shape(self.weights)[1] is ONE else PositiveDefinite(self.weights))
        if self.penalty is None:
            found.append(_full_rank(self.X))
        elif is_scalar(self.penalty):
            found.append(Greater(self.penalty, 0, strict=not is_zero(self.penalty)))
        else:
            found += [symmetric(self.penalty), Greater(self.penalty, 0, strict=False)]
        if self.penalty is None and self.df.is_positive is None:
            found.append(Greater(self.df, 0))
        if self.instruments is not None:
            found.append(_full_rank(self.instruments))
        if self.restrictions is not None:
            R = self.restrictions[0]
            found.append(PositiveDefinite(Times(R, _transposed(R)), words=f"{R} has full row rank"))
        return tuple(found)

    # The estimator

    @cached_property
    def W(self) -> Expr | None:
        """The matrix of weights, if there is one. A row that is left out gets none, and the others are fitted alone."""
        W = self.weights
        if W is not None and shape(W)[1] is ONE:
            W = Named(Diagonal(W), "W", self.labels)
        for i in self.omitted:
            unit = Unit(i, self.n)
            W = Eye(self.n) - unit * unit.T if W is None else W - W * unit * unit.T * W / W.at(i, i)
        return W

    def _dual(self, values: Expr) -> Expr:
        """The transpose, times W if the fit is weighted."""
        return Transposed(values) if self.W is None else Transposed(values) * self.W

    def _projected(self, values: Expr) -> Expr:
        """The transpose, times Q."""
        Z = self.instruments
        return self._dual(values) if Z is None else self._dual(values) * Z * (self._dual(Z) * Z).inv() * self._dual(Z)

    @cached_property
    def _penalty_matrix(self) -> Expr | None:
        is_number = self.penalty is not None and is_scalar(self.penalty)
        return times(self.penalty, Eye(self.p)) if is_number else self.penalty

    def criterion(self, b: Any) -> Expr:
        """What `beta_hat` minimises, among the b that meet the restrictions."""
        b = shaped(b, "the coefficients", (self.p, shape(self.y)[1]))
        errors = minus(self.y, times(self.X, b))
        total = self._projected(errors) * errors
        if self._penalty_matrix is not None:
            total += Transposed(b) * self._penalty_matrix * b
        return total if is_scalar(total) else Trace(total)

    @cached_property
    def _inverse(self) -> Expr:
        """(X'X)⁻¹, or what takes its place."""
        gram = self._projected(self.X) * self.X
        return (gram if self._penalty_matrix is None else gram + self._penalty_matrix).inv()

    @cached_property
    def _restricted_inverse(self) -> Expr:
        if self.restrictions is None:
            return self._inverse
        C, R = self._inverse, self.restrictions[0]
        return C - C * _transposed(R) * (R * C * _transposed(R)).inv() * R * C

    @cached_property
    def _solver(self) -> Expr:
        """The matrix that takes y to the coefficients, where r = 0."""
        Z = self.instruments
        if Z is not None and shape(Z) == shape(self.X) and self.restrictions is None:
            return (self._dual(Z) * self.X).inv() * self._dual(Z)
        return self._restricted_inverse * self._projected(self.X)

    @cached_property
    def _unrestricted(self) -> Regression:
        return replace(self, restrictions=None, label="" if self.label else "U")

    def _discrepancy(self, R: Expr, r: Expr) -> Expr:
        return R * self.beta_hat if is_zero(r) else R * self.beta_hat - r

    @cached_property
    def multiplier(self) -> Expr:
        """The λ of the Lagrangian `criterion(b)` + 2λ'(Rb − r)."""
        if self.restrictions is None:
            raise BetahatError("a fit without restrictions has no multiplier")
        R, r = self.restrictions
        weight = (R * self._inverse * _transposed(R)).inv()
        return self._named("lambda_hat", weight * self._unrestricted._discrepancy(R, r))

    @cached_property
    def beta_hat(self) -> Expr:
        if self.restrictions is None:
            return self._named("beta_hat", self._solver * self.y)
        step = self._inverse * _transposed(self.restrictions[0]) * self.multiplier.definition
        return self._named("beta_hat", self._unrestricted.beta_hat - step)

    def estimate(self, j: Any) -> Expr:
        """β̂ⱼ: an intercept in the first column is number 0, and the slopes count from 1."""
        return Entry(self.beta_hat, self._place(j))

    def _place(self, j: Any) -> Expr:
        return index_in(j, self.p, int(self.labels.intercept))

    def coefficients_of(self, block: Any) -> Expr:
        """The part of `beta_hat` that goes with one entry of the list that was given as the design."""
        parts = self.X.grid[0] if isinstance(self.X, Blocks) and len(self.X.grid) == 1 else (self.X,)
        block = side_by_side([block], self.n, "the block")
        if parts.count(block) != 1:
            raise BetahatError(f"{described(block)} is not one block of the design {self.X}")
        width = shape(block)[1]
        selector = blocks([[Eye(width) if part == block else Zeros(width, shape(part)[1]) for part in parts]])
        return selector * self.beta_hat

    # Fitted values and sums of squares

    @cached_property
    def hat_matrix(self) -> Expr:
        if self.restrictions is not None and not is_zero(self.restrictions[1]):
            raise BetahatError("unless r = 0, no hat matrix takes y to the fitted values under the restrictions Rb = r")
        return self._named("hat_matrix", self.X * self._solver)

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
        """The plain mean of the response, over the rows that are kept."""
        if self.omitted:
            return self._named("y_bar", Regression(self.y, Ones(self.n), omitted=self.omitted).beta_hat.definition)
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
        if (
            self.W is not None and self.weights is None
        ):  # Rows are left out, but it must still show as a sum of squares.
            kept = self.W * self.residuals
            return self._named("ss_residual", Times(kept.T, kept))
        return self._named("ss_residual", self._dual(self.residuals) * self.residuals)

    @cached_property
    def df(self) -> Expr:
        """The residual degrees of freedom."""
        self._refuse("df, and so s²,", "penalty")
        return self.n - len(self.omitted) - self.p + (shape(self.restrictions[0])[0] if self.restrictions else 0)

    @cached_property
    def s_squared(self) -> Expr:
        """The residual mean square, which estimates σ²."""
        return self._named("s_squared", self.ss_residual / self.df)

    @cached_property
    def ms_regression(self) -> Expr:
        self._refuse("the regression mean square, and so the overall F,", "penalty", "restrictions", "instruments")
        return self._named("ms_regression", self.ss_regression / (self.p - int(self.intercept)))

    @cached_property
    def r_squared(self) -> Expr:
        return self._named("r_squared", 1 - self.ss_residual / self.ss_total)

    @cached_property
    def adjusted_r_squared(self) -> Expr:
        total_df = self.n - len(self.omitted) - int(self.intercept)
        return self._named("adjusted_r_squared", 1 - self.s_squared / (self.ss_total / total_df))

    # Tests

    @property
    def _variance(self) -> Expr:
        if shape(self.y)[1] is not ONE:
            raise BetahatError("standard errors and tests need a fit of one response")
        return self.s_squared

    @cached_property
    def covariance(self) -> Expr:
        """The usual estimate of Var(β̂), for errors with covariance σ²I, or σ²W⁻¹ if the fit is weighted."""
        return self._named("V_hat", self._variance * self._restricted_inverse)

    def standard_error(self, j: Any) -> Expr:
        place = self._place(j)
        return self._named("se", sqrt(Entry(self.covariance, place, place)), j)

    def t(self, j: Any, value: Any = 0) -> Expr:
        """For the hypothesis βⱼ = value; with a column c in place of j, for c'β = value."""
        if isinstance(j, (sp.MatrixExpr, sp.MatrixBase)) and (self.p is ONE or j.shape != (1, 1)):
            c = shaped(j, "the combination", (self.p, ONE))
            gap = self._discrepancy(*self._hypothesis((Transposed(c), value)))
            return self._named("t", gap / sqrt(Transposed(c) * self.covariance * c))
        value = shaped(value, "the value", (ONE, ONE))
        gap = self.estimate(j) if is_zero(value) else self.estimate(j) - value
        return self._named("t", gap / self.standard_error(j), j)

    def _extra_sum_of_squares(self, R: Any, r: Any) -> Expr:
        R, r = self._hypothesis((R, r))
        gap = self._discrepancy(R, r)
        return gap.T * (R * self._restricted_inverse * _transposed(R)).inv() * gap

    def wald(self, R: Any, r: Any = 0) -> Expr:
        """For the hypothesis Rβ = r."""
        return self._named("Wald", self._extra_sum_of_squares(R, r) / self._variance)

    def f(self, R: Any, r: Any = 0) -> Expr:
        """The Wald statistic over the number of restrictions."""
        return self._named("f_statistic", self._extra_sum_of_squares(R, r) / shape(written(R))[0] / self._variance)

    def f_against(self, smaller: Regression) -> Expr:
        """From the two residual sums of squares. That `smaller` is nested in this fit is for the caller to see to."""
        data = attrgetter("response", "weights", "omitted")
        if not isinstance(smaller, Regression) or data(smaller) != data(self):
            raise BetahatError("an F statistic compares two fits of the same response, rows and weights")
        for fit in (self, smaller):
            fit._refuse("an F statistic from sums of squares", "penalty", "instruments")
        if (count := smaller.df - self.df).is_nonpositive:
            raise BetahatError(f"{smaller} must have fewer free coefficients than {self}")
        return self._named("f_statistic", (smaller.ss_residual - self.ss_residual) / count / self._variance)

    @cached_property
    def f_statistic(self) -> Expr:
        """For the hypothesis that every slope is zero."""
        return self._named("f_statistic", self.ms_regression / self.s_squared)

    # Influence and collinearity

    def leverage(self, i: Any) -> Expr:
        i = index_in(i, self.n)
        return Entry(self.hat_matrix, i, i)

    def without(self, i: Any) -> Regression:
        """The fit to the other rows. Row i of its `fitted` and `residuals` is a prediction and its error."""
        return replace(self, omitted=(*self.omitted, i))

    def cooks_distance(self, i: Any) -> Expr:
        self._refuse("Cook's distance", "penalty", "restrictions", "instruments")
        shift = self.beta_hat - self.without(i).beta_hat
        return self._named("D", shift.T * self._dual(self.X) * self.X * shift / times(self.p, self._variance), i)

    def auxiliary(self, j: Any) -> Regression:
        """The fit of predictor j on the other columns."""
        self._refuse("an auxiliary regression, and so the VIF,", "penalty", "restrictions", "instruments")
        place = self._place(j)
        if self.labels.intercept and place is ONE:
            raise BetahatError("the intercept has no auxiliary regression; the predictors count from 1")
        row = Unit(place, self.p).T
        if self.labels.intercept and not place.is_Integer:  # So written, an index j runs over the slopes alone.
            row = blocks([[0, Unit(place - 1, self.p - 1).T]])
        own = (row, 0)
        label = f"{self.label},{j}" if self.label else str(j)
        return replace(self, response=Column(self.X, place), restrictions=own, label=label, labels=None)

    def vif(self, j: Any) -> Expr:
        return self._named("VIF", 1 / (1 - self.auxiliary(j).r_squared), j)


def _transposed(matrix: Expr) -> Expr:
    return matrix.arg if isinstance(matrix, Transposed) else Transposed(matrix)


def _full_rank(matrix: Expr) -> Assumption:
    return PositiveDefinite(Times(Transposed(matrix), matrix), words=f"{matrix} has full column rank")
