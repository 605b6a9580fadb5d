"""The sums of a table, put into the closed form that was derived for two or three predictors."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from betahat.data.arithmetic.numbers import exact
from betahat.lessons.derivation import Derivation
from betahat.lessons.fit_example.context import Example, in_place, worked
from betahat.model import Expr, Named, plus, subexpressions, times
from betahat.proof import evaluate
from betahat.typeset import Block, Display, Paragraph, equal


def _centred_sums(ex: Example) -> dict[Expr, Fraction]:
    fit, m, predictors = ex.fit, ex.m, range(1, ex.fit.p)
    sums = [[Fraction(value) for value in (*row, last)] for row, last in zip(fit.xtx, fit.xty, strict=True)]

    def centred(j: int, l: int) -> Fraction:
        return sums[j][l] - sums[0][j] * sums[0][l] / fit.n

    known = {m.x_bar(j): sums[0][j] / fit.n for j in predictors} | {m.y_bar: sums[0][-1] / fit.n}
    known |= {m.s_xx(j, l): centred(j, l) for j in predictors for l in predictors if j <= l}
    return known | {m.s_xy(j): centred(j, -1) for j in predictors}


def by_closed_form(ex: Example, derivation: Derivation) -> Iterator[Block]:
    """Nothing unless the sums are centred and exact. Each value comes from the formula, and none from the fit."""
    fit, m = ex.fit, ex.m
    if not fit.intercept or not all(isinstance(value, Fraction) for row in (*fit.xtx, fit.xty) for value in row):
        return
    known = _centred_sums(ex)
    yield Paragraph("The means and the centred sums of squares and products are")
    yield Display(*(equal(name, ex.numbers(value)) for name, value in known.items()), end=".")

    slopes = {m.estimate(j): formula for j, formula in enumerate(derivation.result.operands[1:], 1)}
    parts = subexpressions(*slopes.values(), through_names=False)
    helpers: dict[Expr, Expr] = {
        part: part.definition for part in parts if isinstance(part, Named) and part not in known
    }
    intercept = plus(m.y_bar, *(-times(slope, m.x_bar(j)) for j, slope in enumerate(slopes, 1)))
    yield Paragraph("Put them into the closed form.")
    for name, formula in {**helpers, **slopes, m.estimate(0): intercept}.items():
        numbers = in_place(formula, {part: ex.numbers(value) for part, value in known.items()})
        known[name] = exact(evaluate(numbers, {}).to_sympy())
        yield worked(name, numbers, *ex.numbers.results(known[name]))
    if [known[m.estimate(j)] for j in range(fit.p)] == list(fit.coefficients):
        yield Paragraph("These are the estimates that the matrices gave.")
