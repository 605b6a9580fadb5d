"""A worked example from the estimates onward: residuals, the analysis of variance, tests, intervals and prediction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

from betahat.data.arithmetic.numbers import digits_near_one
from betahat.data.estimates import Estimates
from betahat.data.fitting import Observation
from betahat.data.general import FTest
from betahat.data.robust import POWERS
from betahat.data.summary import errors_of, percent
from betahat.lessons.fit_example.context import Example, names_of, worked
from betahat.lessons.fit_example.numbers import Numbers, rational, some
from betahat.model import Expr, Over, Power, Variable, Zeros, minus, plus, sqrt, times
from betahat.model.views import DOTS, Applied, Multiplied, Rounded
from betahat.rounding import Number
from betahat.typeset import Block, Display, Distribution, Paragraph, Tabular, equal, prose

_SMALLEST_P = Decimal("0.0001")
_TERMS_IN_A_SUM = 6
_WIDEST_TABLE = 56
_MOST_PREDICTIONS = 40


def p_value(ex: Example, value: Number | None) -> Any:
    if value is None or value == 0:
        return ex.statistics.cell(value)
    return f"<\N{NO-BREAK SPACE}{_SMALLEST_P}" if value < _SMALLEST_P else Rounded(rational(value), 4)


def _variances(ex: Example) -> str:
    """What the classical formulas assume."""
    return "variances inversely proportional to the weights" if ex.fit.weights else "equal variances"


def verdict(ex: Example, test: FTest | None, hypothesis: str) -> Iterator[Block]:
    """A test in words, at the size that goes with the confidence level."""
    if test and test.p_value is not None:
        size, chance = 1 - ex.exact_level, p_value(ex, test.p_value)
        yield prose(
            "The hypothesis that {} has the statistic {}. Against {} its p-value is {}, so at the {} level it is {}.",
            *(hypothesis, ex.statistics.cell(test.f), Distribution("F", test.q, test.df_residual), chance),
            *(percent(size), "rejected" if test.p_value < size else "not rejected"),
        )


def _dot(ex: Example, x: Sequence[Number]) -> Expr:
    """x'β̂ with the numbers in place."""
    form = ex.statistics.form(ex.fit.coefficients)
    terms = [
        DOTS if at is ... else Multiplied(ex.statistics.decimal(x[at]), form(ex.fit.coefficients[at]))
        for at in some(ex.fit.p, _TERMS_IN_A_SUM)
    ]
    return plus(*terms)


def residuals(ex: Example) -> Iterator[Block]:
    fit, m, numbers, first = ex.fit, ex.m, ex.statistics, ex.observations[0]
    hat_matrix = m.named("hat_matrix", m.X * ex.xtx.inv() * (m.X.T * ex.W if fit.weights else m.X.T))
    errors = [row.residual for row in ex.observations]
    form = numbers.aligned([*errors, *(row.fitted for row in ex.observations)], like=errors)
    leverage = numbers.aligned(row.leverage for row in ex.observations)
    definitions = (equal(name, name.definition) for name in (ex.fitted, ex.residuals))
    yield prose("The fitted values are {} and the residuals are {}. For the first observation,", *definitions)
    yield worked(ex.fitted.at(1), _dot(ex, first.x), form(first.fitted), end=",")
    yield worked(ex.residuals.at(1), minus(numbers.decimal(first.y), form(first.fitted)), form(first.residual))
    yield prose("The leverages are the diagonal entries of {}.", hat_matrix.definition)

    def cells(i: int, row: Observation) -> list[Any]:
        return [sp.Integer(i), numbers.decimal(row.y), form(row.fitted), form(row.residual), leverage(row.leverage)]

    header = [m.i, m.y.at(m.i), ex.fitted.at(m.i), ex.residuals.at(m.i), "Leverage"]
    yield Tabular(header, ex.rows(cells), align="r" * 5)
    rows: list[Any] = ex.observations
    if len(rows) == fit.n and all(isinstance(value, Fraction) for row in rows for value in (row.residual, row.weight)):
        sums = [Fraction(sum(row.weight * row.residual * row.x[at] for row in rows)) for at in range(fit.p)]
        yield prose("As a check, the unrounded residuals are orthogonal to every column of {},", m.X)
        yield worked(ex.product(m.X, ex.residuals), numbers.column(Zeros(fit.p), sums, most=6), end=",")
        total = numbers(Fraction(sum(row.leverage for row in rows)))
        yield prose("and the leverages add up to {}, the number of coefficients.", total)


def analysis_of_variance(ex: Example) -> Iterator[Block]:
    fit, cell = ex.fit, ex.statistics.cell
    shares = replace(ex.statistics, digits=digits_near_one(fit.r_squared, ex.statistics.digits))
    yield from _sums_of_squares(ex, shares)
    rows = [
        [row.name, sp.Integer(row.df), cell(row.sum_of_squares), cell(row.mean_square), "", ""] for row in fit.anova
    ]
    rows[0][4:], rows[2][3] = [cell(fit.f), p_value(ex, fit.f_p_value)], ""
    header = ["Source", "df", "Sum of squares", "Mean square", ex.f_statistic, "p-value"]
    yield Tabular(header, rows[:2], footer=rows[2:])
    yield from _ratios(ex, shares)


def _sums_of_squares(ex: Example, shares: Numbers) -> Iterator[Block]:
    """`shares` has the digits to tell the explained sum from the total."""
    fit, numbers, yty = ex.fit, ex.statistics, ex.product(ex.m.y, ex.m.y)
    fine = numbers.for_difference(fit.yty, min(filter(None, (fit.ss_total, fit.ss_residual)), default=fit.yty))
    squares, summed, count = (fine.decimal(value) for value in (fit.yty, fit.xty[0], fit.xtx[0][0]))
    about = "its mean" if fit.intercept else "zero"
    yield prose("The variation of {} about {} is partly explained and partly residual:", ex.response, about)
    in_place = minus(squares, Over(Power(summed, 2), count)) if fit.intercept else yty
    yield worked(ex.ss_total, ex.ss_total.definition, in_place, *shares.results(fit.ss_total), end=",")
    in_place = minus(squares, fine(Fraction(fit.yty) - Fraction(fit.ss_residual)))
    yield worked(ex.ss_residual, yty - ex.beta_hat.T * ex.xty, in_place, *numbers.results(fit.ss_residual), end=",")
    in_place = minus(shares(fit.ss_total), numbers(fit.ss_residual))
    yield worked(ex.ss_regression, ex.ss_regression.definition, in_place, *shares.results(fit.ss_regression))


def _ratios(ex: Example, shares: Numbers) -> Iterator[Block]:
    fit, m, numbers, total = ex.fit, ex.m, ex.statistics, shares(ex.fit.ss_total)
    r_squared = m.named("r_squared", ex.ss_regression / ex.ss_total)
    if fit.r_squared is not None:
        yield Paragraph(f"The share of the {'' if fit.intercept else 'uncentred '}variation that is explained is")
        in_place = Over(shares(fit.ss_regression), total)
        yield worked(r_squared, r_squared.definition, in_place, *shares.results(fit.r_squared))
    if fit.s_squared is None:
        return
    variance, whose = numbers(fit.s_squared), "an error of weight one" if fit.weights else "the errors"
    yield Paragraph(f"The residual mean square estimates the variance of {whose}:")
    in_place = Over(numbers(fit.ss_residual), fit.df_residual)
    yield worked(ex.s_squared, ex.s_squared.definition, in_place, *numbers.results(fit.s_squared))
    if fit.adjusted_r_squared is not None:
        adjusted = m.named("adjusted_r_squared", 1 - Over(ex.n_less(fit.intercept) * ex.s_squared, ex.ss_total))
        in_place = minus(1, Over(Multiplied(fit.n - fit.intercept, variance), total))
        yield prose("It also gives the adjusted {}:", r_squared)
        yield worked(adjusted, adjusted.definition, in_place, shares.cell(fit.adjusted_r_squared))
    if fit.f is not None and fit.s_squared:
        tested = "every coefficient" if not fit.intercept else "the slope" if fit.p == 2 else "every slope"
        law = Distribution("F", fit.df_regression, fit.df_residual)
        errors = f"independent and normal, with {_variances(ex)},"
        yield prose("If the errors are {} and {} is zero, the ratio of mean squares follows {}:", errors, tested, law)
        yield worked(ex.f_statistic, Over(numbers(fit.ms_regression), variance), numbers.cell(fit.f))


def coefficient_tables(ex: Example, fit: Estimates) -> list[Tabular]:
    """One table or, where the figures are long, the tests in one and the intervals in another."""
    numbers, chance = ex.statistics, percent(ex.level)
    lower, upper = zip(*(bounds or (None, None) for bounds in fit.confidence_intervals(ex.level)), strict=True)
    figures = [fit.coefficients, fit.standard_errors, fit.t_values, lower, upper]
    estimates, errors, t, *ends = ([*map(numbers.cell, column)] for column in figures)
    tests = {"Estimate": estimates, errors_of(fit): errors, sp.Symbol("t"): t}
    tests["p-value"] = [p_value(ex, value) for value in fit.p_values]
    intervals = {f"{chance} lower": ends[0], f"{chance} upper": ends[1]}
    widths = (max(numbers.width(value or Fraction(0), numbers.rounded) for value in column) for column in figures)
    groups = [tests | intervals] if sum(widths) + max(map(len, fit.terms)) <= _WIDEST_TABLE else [tests, intervals]
    return [Tabular(["Term", *group], list(zip(names_of(fit), *group.values(), strict=True))) for group in groups]


def standard_errors(ex: Example) -> Iterator[Block]:
    fit, numbers, cell = ex.fit, ex.statistics, ex.statistics.cell
    if not fit.s_squared:
        return
    place = ex.first_slope
    estimate, error = ex.beta_hat.at(place + 1), ex.standard_error(place)
    value, size = cell(fit.coefficients[place]), cell(fit.standard_errors[place])
    yield prose(
        "If the errors are uncorrelated, with {}, the covariance matrix of {} is estimated by {}. "
        "Its diagonal entries are the squared standard errors. For {},",
        _variances(ex),
        ex.beta_hat,
        ex.s_squared * ex.xtx.inv(),
        estimate,
    )
    in_place = sqrt(Multiplied(numbers(fit.s_squared), numbers(fit.xtx_inverse[place][place])))
    yield worked(error, in_place, size, end=",")
    yield worked(ex.m.named("t", estimate / error), estimate / error, Over(value, size), cell(fit.t_values[place]))
    critical = cell(fit.t_critical(ex.level))
    multiple = ex.m.named("t_star", critical.arg)
    yield prose(
        "If they are also jointly normal, the p-value compares this with {}, "
        "whose critical value for a {} interval is {}:",
        Distribution("t", fit.df_residual),
        percent(ex.level),
        equal(multiple, critical),
    )
    bounds = fit.confidence_intervals(ex.level)[place] or ()
    for side, end, mark in zip((minus, plus), bounds, ",.", strict=True):
        in_place = side(value, Multiplied(critical, size))
        yield worked(side(estimate, multiple * error), in_place, cell(end), end=mark)
    yield from coefficient_tables(ex, fit)


def robust_standard_errors(ex: Example) -> Iterator[Block]:
    fit, m, cell = ex.fit, ex.m, ex.statistics.cell
    if not fit.s_squared:
        return
    robust = fit.robust(ex.choices.robust or "HC0")
    square, row, kind = ex.residuals.at(m.i) ** 2, m.row(m.i), str(robust.kind)
    square = ex.W.at(m.i, m.i) ** 2 * square if fit.weights else square
    if power := POWERS[kind]:
        leverage = row.T * ex.xtx.inv() * row
        rest = 1 - (ex.W.at(m.i, m.i) * leverage if fit.weights else leverage)
        square = Over(square, Power(rest, 2) if power == 2 else rest)
    sandwich = ex.xtx.inv() * m.sum(square * row * row.T) * ex.xtx.inv()
    estimate = m.named("V_hat", times(Over(m.n, ex.n_less(fit.p)), sandwich) if kind == "HC1" else sandwich)
    rescaled = " Apply it to the rows times the roots of their weights." * bool(fit.weights)
    yield Paragraph(f"The sandwich estimate lets each error have its own variance.{rescaled}")
    yield worked(estimate, estimate.definition)
    corrected = f"with {'no' if kind == 'HC0' else 'a'} correction for a small sample"
    yield Paragraph(f"The roots of its diagonal entries are the robust standard errors ({kind}), {corrected}.")
    diagonal = [line[at] for at, line in enumerate(robust.covariance or ())]
    columns = ([*map(cell, column)] for column in (fit.coefficients, diagonal, robust.standard_errors))
    header = ["Term", "Estimate", "Diagonal entry", "Robust std. error"]
    yield Tabular(header, list(zip(names_of(fit), *columns, strict=True)))
    if ex.choices.robust:
        yield Paragraph("The tests and intervals that they give are for large samples.")
        yield from coefficient_tables(ex, robust)
        yield from verdict(ex, robust.test, robust.test.hypothesis if robust.test else "")


def prediction(ex: Example) -> Iterator[Block]:
    fit, m, numbers, cell = ex.fit, ex.m, ex.statistics, ex.statistics.cell
    if not ex.predictions:
        return
    first, x = ex.predictions[0], Variable("x_0", fit.p)
    value, spread = m.named("fitted", x.T * ex.beta_hat, 0), x.T * ex.xtx.inv() * x
    yield prose(
        "Write a new row of {} as a column, {}. {}",
        m.X,
        x,
        "For the first," if ex.predictions[1:] else "Here",
    )
    yield Display(
        equal(x, numbers.column(x, first.x, numbers.decimal, most=6)), equal(spread, numbers(first.spread)), end=","
    )
    yield worked(value, value.definition, _dot(ex, first.x), *numbers.results(first.value))
    if fit.s_squared:
        variance, mean = numbers(fit.s_squared), sqrt(ex.s_squared * spread)
        yield Paragraph("As an estimate of the mean response there, it has the standard error")
        in_place = sqrt(Multiplied(variance, numbers(first.spread)))
        yield worked(Applied(mean, "se", value), mean, in_place, cell(first.standard_error))
        if first.weight is not None:
            weight = numbers(first.weight)
            own, own_in_place = (Over(1, m.named("w_0", weight)), Over(1, weight)) if fit.weights else (1, 1)
            yield Paragraph("One new observation has its own error too, so its interval uses")
            in_place = sqrt(Multiplied(variance, plus(own_in_place, numbers(first.spread))))
            yield worked(sqrt(ex.s_squared * plus(own, spread)), in_place, cell(first.prediction_error))
    chance = percent(ex.level)

    def cells(at: int) -> list[Any]:
        new = ex.predictions[at]
        ranges = [(cell(b.lower), " to ", cell(b.upper)) if b else "n/a" for b in (new.confidence, new.prediction)]
        return [sp.Integer(at + 1), cell(new.value), *ranges]

    rows = [at if at is ... else cells(at) for at in some(len(ex.predictions), _MOST_PREDICTIONS)]
    yield Tabular(
        ["New row", "Predicted", f"{chance} for the mean", f"{chance} for one observation"], rows, align="rrrr"
    )
