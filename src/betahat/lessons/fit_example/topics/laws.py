"""Numbers for the topics that rest on normal errors: quadratic forms, and intervals."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from betahat import pictures
from betahat.data.arithmetic.tails import chi_square_quantile
from betahat.data.summary import percent
from betahat.lessons.fit_example.context import Example, names_of
from betahat.lessons.fit_example.topics.working import found, quantity, stated, table
from betahat.model import Expr, minus, plus, sqrt
from betahat.typeset import Block, Distribution, Paragraph, prose


def quadratic_forms(ex: Example) -> Iterator[Block]:
    fit = ex.needing_variance("quadratic-forms")
    parts: dict[str, Any] = {"Mean": (1, Fraction(fit.yty) - Fraction(fit.ss_total))} if fit.intercept else {}
    parts |= {"Regression": (fit.df_regression, fit.ss_regression), "Residual": (fit.df_residual, fit.ss_residual)}
    parts |= {"Sum": (fit.n, fit.yty)}
    scaled = ", once each row is multiplied by the root of its weight" * bool(fit.weights)
    yield prose(
        "The squared length of the response splits into quadratic forms, each with a symmetric idempotent matrix{}. "
        "The rank of each matrix is its trace, and the ranks add up as the forms do.",
        scaled,
    )
    ranks, values = zip(*parts.values(), strict=True)
    yield table(ex, "Form", list(parts), {"Rank": ranks, "Value": values})
    rss = quantity("ss_residual")
    known = {rss: fit.ss_residual, ex.m.n: fit.n}
    yield prose(
        "With normal errors, the residual form over {} follows {}, whose mean is its rank. Here {}, so the estimate is",
        *(ex.m.sigma**2, Distribution("chi2", fit.df_residual), stated(ex, known)),
    )
    yield found(ex, "s_squared", rss / ex.n_less(fit.p), known, fit.s_squared)
    variance = ex.m.named("s_squared", rss / ex.n_less(fit.p))
    yield Paragraph("The variance of that law is twice its rank, so this estimate has a standard error of about")
    error: Any = fit.s_squared
    formula = variance * sqrt(2 / ex.n_less(fit.p))
    yield found(ex, None, formula, known | {variance: error}, error * ex.root(Fraction(2, fit.df_residual)))


def intervals(ex: Example) -> Iterator[Block]:
    fit, chance = ex.needing_variance("intervals"), percent(ex.level)
    c, s, rss = quantity("c"), quantity("s"), quantity("ss_residual")
    known: dict[Expr, Any] = {c: fit.t_critical(ex.level), s: fit.residual_sd}
    yield prose(
        "Each {} interval is an estimate, plus or minus {} standard errors. The quantile of {} and the residual "
        "standard deviation are {}.",
        *(chance, c, Distribution("t", fit.df_residual), stated(ex, known)),
    )
    lower, upper = zip(*filter(None, fit.confidence_intervals(ex.level)), strict=True)
    columns = {"Estimate": fit.coefficients, "Std. error": fit.standard_errors, "Lower": lower, "Upper": upper}
    yield table(ex, "Term", names_of(fit), columns)

    tail = (1 - ex.exact_level) / 2
    ends = {quantity(name): chi_square_quantile(side, fit.df_residual) for name, side in (("u", 1 - tail), ("l", tail))}
    values = {rss: fit.ss_residual, **ends}
    yield prose(
        "The interval for {} is not symmetric: it divides by the upper and the lower quantile of {}. "
        "With {}, its ends are",
        *(ex.m.sigma**2, Distribution("chi2", fit.df_residual), stated(ex, values)),
    )
    for (name, value), end in zip(ends.items(), ",.", strict=True):
        yield found(ex, None, rss / name, values, Fraction(fit.ss_residual) / Fraction(value), end)
    yield from _at_a_new_row(ex, known, c, s)
    yield from pictures.suitable(fit, lambda source: pictures.bands(source, ex.level))


def _at_a_new_row(ex: Example, known: dict[Expr, Any], c: Expr, s: Expr) -> Iterator[Block]:
    rows = ex.predictions or ex.fit.predict(ex.fit.design.sample.first_row(), ex.level, decimal=".")
    new, value, spread, weight = rows[0], quantity("fitted_0"), quantity("h_0"), quantity("w_0")
    where = "The first new row has" if ex.predictions else "No new row was given, so take one like the first. It has"
    own = {value: new.value, spread: new.spread}
    yield prose("{} the prediction and the leverage {}.", where, stated(ex, own))
    if ex.fit.weights and new.weight:
        own[weight] = new.weight
        yield prose("Its weight is {}.", stated(ex, {weight: new.weight}))
    cases = [("The mean response there lies between", spread, new.confidence)]
    if new.prediction:
        wider = plus(1 / weight if ex.fit.weights else 1, spread)
        cases.append(("One new observation has its own error too, so it lies between", wider, new.prediction))
    for words, variance, bounds in cases:
        yield Paragraph(words)
        for side, bound, end in zip((minus, plus), bounds or (), ",.", strict=True):
            yield found(ex, None, side(value, c * s * sqrt(variance)), known | own, bound, end)
