"""The linear model y = Xβ + ε, its assumptions, and the quantities of its least-squares fit."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import sympy as sp

from betahat.errors import BetahatError, unknown
from betahat.hooks import hook
from betahat.model import assumptions as facts
from betahat.model.algebra import Over, Power
from betahat.model.atoms import Eye, Labels, Named, Ones, Unit, Variable
from betahat.model.base import ONE, Expr, later, shape, size, written
from betahat.model.design import Design, is_statistic, read_design
from betahat.model.design_facts import FORMULA, FromFormula, is_binary, refuse_dependent
from betahat.model.indexing import Diagonal, Row, SumOver
from betahat.model.meanings import Meanings, meanings
from betahat.model.regression import Regression
from betahat.model.walk import fresh_index

ERRORS = ("spherical", "normal", "heteroskedastic", "general")
REGRESSORS = ("fixed", "random", "endogenous")
MOST_OBSERVATIONS = 10**9
MOST_PREDICTORS = 10_000


def _count(value: Any, name: str, least: int, most: int) -> Expr:
    if value is None:
        return sp.Symbol(name, integer=True, positive=True)
    if isinstance(value, sp.Expr) and value.free_symbols:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise BetahatError(f"{name} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        nearest = min(max(int(value), least), most)
        raise BetahatError(
            f"{name} must be from {least} to {most:,}, not {value}; the nearest valid choice is {nearest}"
        )
    return sp.Integer(int(value))


def _names(names: Sequence[str] | str | None, kind: str) -> tuple[str, ...]:
    result = (names,) if isinstance(names, str) else tuple(map(str, () if names is None else names))
    if len(set(result)) < len(result) or not all(name.strip() for name in result):
        raise BetahatError(f"the names of the {kind} must be distinct and not empty, not {list(result)}")
    return result


class LinearModel:
    """n observations of k predictors; each size is generic unless given. X has p columns: k, plus the intercept.

    `errors`: "spherical" (variance σ²I), "normal" (also normal), "heteroskedastic" (uncorrelated, with variances
    `variances`) or "general" (σ²Ω). `covariance` gives any other matrix. `regressors`: "fixed", "random" (with
    E[ε | X] = 0) or "endogenous" (random, with nothing known of ε). `responses`: their names, or their number.

    `weighted`: the errors are heteroskedastic with variances σ²/`weights`, and the fit is by weighted least squares.

    `formula`, such as "y ~ x + I(x**2)", gives the columns and their meaning. `levels` lists the categories of each
    factor in it, the base first, and `weights` is a variable or arithmetic such as "1/x".
    """

    def __init__(
        self,
        n: Any = None,
        k: Any = None,
        intercept: bool = True,
        *,
        names: Sequence[str] | None = None,
        responses: Sequence[str] | int | None = None,
        errors: str = "spherical",
        covariance: Any = None,
        regressors: str = "fixed",
        weighted: bool = False,
        formula: str | Design | None = None,
        levels: Mapping[str, Sequence[Any]] | None = None,
        weights: str | None = None,
    ) -> None:
        if formula is None and (levels is not None or weights is not None):
            raise BetahatError("levels and weights go with a formula; without one, give weighted=True")
        self.design = formula if isinstance(formula, Design | None) else read_design(formula, levels, weights)
        if self.design:
            if k is not None or names is not None or responses is not None or (not intercept and self.design.intercept):
                raise BetahatError("the formula settles k, the names and the intercept, as in 'y ~ 0 + x'")
            intercept, weighted = self.design.intercept, weighted or bool(self.design.formula.weights)
            names = [regressor.label for regressor in self.design.regressors[intercept:]]
            responses = [self.design.formula.target.label]
        for kind, choice, choices in (("errors", errors, ERRORS), ("regressors", regressors, REGRESSORS)):
            if choice not in choices:
                raise unknown(f"kind of {kind}", str(choice), choices)
        if weighted and (covariance is not None or errors not in ("spherical", "heteroskedastic")):
            raise BetahatError("weights settle the covariance of the errors, so give neither errors nor covariance")
        self.weighted, errors = bool(weighted), "heteroskedastic" if weighted else errors
        self.intercept, self.errors, self.regressors = bool(intercept), errors, regressors
        self.names = _names(names, "predictors")
        self.responses = () if isinstance(responses, int) else _names(responses, "responses")
        self.n = _count(n, "n", 1, MOST_OBSERVATIONS)
        self.k = _count(
            len(self.names) if k is None and names is not None else k, "k", int(not intercept), MOST_PREDICTORS
        )
        if self.names and self.k != len(self.names):
            raise BetahatError(f"k is {self.k}, but {len(self.names)} predictors are named")
        self.p = self.k + int(self.intercept)
        width = responses if isinstance(responses, int) else len(self.responses) or 1
        self.q = _count(width, "responses", 1, MOST_PREDICTORS)
        self.sigma = sp.Symbol("sigma", positive=True)
        self.i, self.j = sp.symbols("i j", integer=True)
        self.labels = Labels(self.intercept, self.names, self.responses, self.design)
        self.y = Variable("y", self.n, self.q, self.labels)
        self.X = Variable("X", self.n, self.p, self.labels)
        self.beta = Variable("beta", self.p, self.q, self.labels)
        self._covariance = None if covariance is None else written(covariance)
        if self._covariance is not None and shape(self._covariance) != (self.n, self.n):
            raise BetahatError(f"the covariance of the errors must be {self.n}×{self.n}")
        if isinstance(formula, str):
            refuse_dependent(self.meanings)

    def __repr__(self) -> str:
        if self.design:
            formula = self.design.formula
            levels = {name: list(own) for name, own in self.design.levels.items()}
            given = {"formula": formula.text, "levels": levels, "weights": formula.weights and formula.weights.label}
            shown = "".join(f", {key}={value!r}" for key, value in given.items() if value)
            return f"LinearModel(n={self.n}{shown}, errors={self.errors!r})"
        options = {"names": list(self.names), "responses": list(self.responses), "weighted": self.weighted}
        extra = "".join(f", {key}={value}" for key, value in options.items() if value)
        return f"LinearModel(n={self.n}, k={self.k}, intercept={self.intercept}{extra}, errors={self.errors!r})"

    def _repr_latex_(self) -> str:
        return f"$${hook('latex')(self)}$$"

    def named(self, name: str, definition: Any, *indices: Any) -> Expr:
        return Named(definition, name, self.labels, indices)

    @cached_property
    def Omega(self) -> Expr:
        return Variable("Omega", self.n, self.n)

    @cached_property
    def variances(self) -> Expr:
        """The column of error variances, when they differ."""
        return self.covariance * self.ones if self.weighted else Variable("variances", self.n)

    @cached_property
    def weights(self) -> Expr:
        return Variable("w", self.n)

    @cached_property
    def W(self) -> Expr:
        return self.named("W", Diagonal(self.weights))

    @cached_property
    def covariance(self) -> Expr:
        """Var(ε)."""
        if self._covariance is not None:
            return self._covariance
        if self.weighted:
            return Power(self.sigma, 2) * self.W.inv()
        if self.errors == "heteroskedastic":
            return Diagonal(self.variances)
        return Power(self.sigma, 2) * (self.Omega if self.errors == "general" else Eye(self.n))

    @cached_property
    def assumptions(self) -> tuple[facts.Assumption, ...]:
        X, y = self.X, self.y
        spare = self.n - self.p
        found: list[facts.Assumption] = []
        if not spare.is_negative:
            found.append(facts.PositiveDefinite(X.T * X, name=facts.FULL_RANK, words="X has full column rank"))
        if not spare.is_Integer and not spare.is_nonpositive:
            found.append(facts.Greater(self.n, self.p, name=facts.SAMPLE_SIZE))
        if self.intercept:
            words = "the model has an intercept"
            found.append(facts.Equal(X * Unit(1, self.p), self.ones, name=facts.INTERCEPT, words=words))
        if self.regressors == "fixed":
            found.append(facts.IsFixed(X, name=facts.FIXED_X))
        else:
            found.append(facts.IsRandom(X, name=facts.RANDOM_X))
        if self.design:
            own = self.meanings
            found += map(facts.IsRandom, own.drawn if self.regressors == "fixed" else own.other_variables)
            if own.other_variables or own.derived or self.design.formula.weights or any(map(is_binary, own.places)):
                found.append(FromFormula(X, name=FORMULA, words=f"the columns are those of {self.design.formula.text}"))
        if self.regressors == "endogenous":
            return (*found, facts.IsRandom(y))
        error = "ε" if self.regressors == "fixed" else "ε | X"
        words = f"the errors have mean zero: E({error}) = 0"
        found.append(facts.HasMean(y, X * self.beta, name=facts.MEAN_ZERO_ERRORS, words=words))
        if self.q is ONE:
            words = f"the errors have covariance Var({error}) = {self.covariance}"
            found.append(facts.HasCovariance(y, self.covariance, name=facts.ERROR_COVARIANCE, words=words))
        if self.errors == "normal":
            found.append(facts.IsNormal(y, name=facts.NORMAL_ERRORS, words="the errors are normal"))
        if self.weighted:
            found.append(facts.Greater(self.weights, 0, words="the weights are positive"))
        elif self.errors == "heteroskedastic":
            found.append(facts.Greater(self.variances, 0, words="the error variances are positive"))
        if self.errors == "general":
            found.append(facts.PositiveDefinite(self.Omega))
        return tuple(found)

    @cached_property
    def ones(self) -> Expr:
        return Ones(self.n)

    @cached_property
    def identity(self) -> Expr:
        return Eye(self.n)

    @cached_property
    def epsilon(self) -> Expr:
        """The errors. y is the variable and ε is defined from it, so that a derivative by β holds the data fixed."""
        return self.named("epsilon", self.y - self.X * self.beta)

    @cached_property
    def centering(self) -> Expr:
        return self.named("centering", self.identity - Over(1, self.n) * Ones(self.n, self.n))

    @cached_property
    def fit(self) -> Regression:
        """The least-squares fit of y on X, which defines the quantities below."""
        weights = self.weights if self.weighted else None
        return Regression(self.y, self.X, weights=weights, intercept=self.intercept, labels=self.labels)

    beta_hat = property(lambda self: self.fit.beta_hat)
    hat_matrix = property(lambda self: self.fit.hat_matrix)
    residual_maker = property(lambda self: self.fit.residual_maker)
    fitted = property(lambda self: self.fit.fitted)
    residuals = property(lambda self: self.fit.residuals)
    y_bar = property(lambda self: self.fit.y_bar)
    ss_total = property(lambda self: self.fit.ss_total)
    ss_regression = property(lambda self: self.fit.ss_regression)
    ss_residual = property(lambda self: self.fit.ss_residual)
    ms_regression = property(lambda self: self.fit.ms_regression)
    s_squared = property(lambda self: self.fit.s_squared)
    r_squared = property(lambda self: self.fit.r_squared)
    adjusted_r_squared = property(lambda self: self.fit.adjusted_r_squared)
    f_statistic = property(lambda self: self.fit.f_statistic)

    def x(self, i: Any, j: Any = 1) -> Expr:
        """Predictor j of observation i, both counting from 1."""
        return self.X.at(i, size(j) + int(self.intercept))

    @property
    def meanings(self) -> Meanings:
        if not self.design:
            raise BetahatError("variables belong to a formula, as in LinearModel(formula='y ~ x'); use x(i, j)")
        return meanings(self.labels, self.n)

    def value(self, name: str, i: Any = None) -> Expr:
        """A variable of the formula, or a level such as "g[b]", at observation i; without i, its whole column."""
        own = self.meanings
        part = own.design.input(name)
        return own.column(part) if i is None and not is_statistic(part) else own.at(part, i)

    def row(self, i: Any) -> Expr:
        """Row i of X, as a column vector."""
        return Row(self.X, i)

    def coefficient(self, j: Any, response: int = 1) -> Expr:
        """β_j: the intercept is number 0 and the slopes count from 1."""
        return self.beta.at(size(j) + int(self.intercept), response)

    def estimate(self, j: Any, response: int = 1) -> Expr:
        return self.beta_hat.at(size(j) + int(self.intercept), response)

    def sum(self, body: Any, index: Any = None) -> Expr:
        """The sum over all observations; the index is `i` unless given."""
        return SumOver(body, self.i if index is None else index, 1, self.n)

    def x_bar(self, j: Any = 1) -> Expr:
        i = fresh_index(size(j))
        return self.named("x_bar", Over(1, self.n) * self.sum(self.x(i, j), i), *self._which(j))

    def _which(self, *predictors: Any) -> tuple[Any, ...]:
        return () if self.k == 1 else predictors

    def s_xx(self, j: Any = 1, l: Any = None) -> Expr:
        """The centred sum of products of predictors j and l; of squares when l is left out."""
        l = j if l is None else l
        i = fresh_index(size(j), size(l))
        first, second = self.x(i, j) - self.x_bar(j), self.x(i, l) - self.x_bar(l)
        return self.named("S_xx", self.sum(first**2 if j == l else first * second, i), *self._which(j, l))

    def s_xy(self, j: Any = 1) -> Expr:
        i = fresh_index(size(j))
        products = (self.x(i, j) - self.x_bar(j)) * (self.y.at(i) - self.y_bar)
        return self.named("S_xy", self.sum(products, i), *self._which(j))

    def s_yy(self) -> Expr:
        return self.named("S_yy", self.sum((self.y.at(self.i) - self.y_bar) ** 2))

    def equation(self, i: Any = None, response: int = 1) -> Expr:
        """The equation of observation i, which counts from 1 or is a symbol, as a plain `sympy.Eq`."""
        return later("equations").equation(self, self.i if i is None else i, response)

    def equations(self, response: int = 1) -> Sequence[Any]:
        return later("equations").Equations(self, response)

    def closed_form(self) -> Expr:
        """For a fixed k, the column of least-squares estimates as plain SymPy sums over i."""
        return later("closed_form").closed_form(self)


def model_or_generic(m: LinearModel | None) -> LinearModel:
    if m is not None and not isinstance(m, LinearModel):
        raise BetahatError(f"the model must be a LinearModel, not {type(m).__name__}")
    return m or LinearModel()
