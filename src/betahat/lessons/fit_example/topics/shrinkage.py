"""Numbers for the singular values, ridge regression and a normal prior."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from betahat import pictures
from betahat.data import shrinking
from betahat.data.arithmetic.numbers import exact
from betahat.errors import BetahatError
from betahat.lessons.fit_example.context import Example, names_of, worked
from betahat.lessons.fit_example.topics.working import found, quantity, stated, table
from betahat.model import Power, Variable, plus
from betahat.typeset import Block, Code, Paragraph, prose

_MOST_WORKED = 4


def _penalty(ex: Example) -> tuple[Fraction, Block]:
    """And the sentence that states it."""
    given = ex.choices.penalty
    if (penalty := exact(1 if given is None else given)) <= 0:
        raise BetahatError("the penalty must be positive")
    opening = "No penalty was given, so we take" if given is None else "The penalty is"
    return penalty, prose("{} {}.", opening, stated(ex, {quantity("lambda"): penalty}))


def svd(ex: Example) -> Iterator[Block]:
    fit, (penalty, opening) = ex.fit, _penalty(ex)
    squares: Any = shrinking.eigenvalues(fit)
    values, factors = [ex.root(square) for square in squares], [square / (square + penalty) for square in squares]
    scaled = ", with each row times the root of its weight," * bool(fit.weights)
    yield Paragraph(
        f"The singular values of the design{scaled} are the roots of the eigenvalues of its sums of products. The "
        "columns are taken as they are, so the values depend on their units. The estimate is least sure along the last."
    )
    variances = [fit.s_squared and fit.s_squared / square for square in squares]
    columns = {"Singular value": values, "Its square": squares, "Variance": variances, "Ridge factor": factors}
    yield table(ex, "Direction", range(1, fit.p + 1), columns)
    largest, least, shift = quantity("d_max"), quantity("d_min"), quantity("lambda")
    known = {largest: values[0], least: values[-1]}
    yield prose("The extremes are {}, and the condition number is their ratio:", stated(ex, known))
    yield found(ex, None, largest / least, known, values[0] / values[-1])
    yield Paragraph(opening, " Ridge regression multiplies each direction by its factor, which for the last is")
    yield found(ex, None, Power(least, 2) / (Power(least, 2) + shift), known | {shift: penalty}, factors[-1])
    yield prose(
        "The factors add up to {} effective degrees of freedom, of {}.",
        ex.statistics.cell(sum(factors, Fraction(0))),
        str(fit.p),
    )
    yield from pictures.suitable(fit, pictures.ridge_path)


def ridge(ex: Example) -> Iterator[Block]:
    fit, (penalty, opening) = ex.fit, _penalty(ex)
    yield Paragraph(opening, " As in the derivation it falls on every coefficient, each in its own units.")
    yield table(ex, "Term", names_of(fit), {"Least squares": fit.coefficients, "Ridge": shrinking.ridge(fit, penalty)})
    yield from pictures.suitable(fit, pictures.ridge_path)


def bayes(ex: Example) -> Iterator[Block]:
    fit: Any = ex.needing_variance("bayes")
    given = ex.choices.prior
    posterior = shrinking.posterior(fit, given)
    if given is None:
        prior: Any = "No prior was given, so we take one with mean zero and the precision of one average observation."
    elif "=" in str(given):
        prior = prose("The prior has these means and standard deviations, and is flat otherwise: {}.", Code(given))
    else:
        prior = prose(
            "The prior makes the coefficients independent, with mean zero and standard deviation {}.", str(given)
        )
    yield Paragraph(prior, " The error variance is treated as known, at its estimate.")
    if fit.p <= _MOST_WORKED:
        V = Variable("V_1", fit.p, fit.p)
        data = [[value / fit.s_squared for value in row] for row in fit.xtx]
        total = [[a + b for a, b in zip(*rows, strict=True)] for rows in zip(data, posterior.prior, strict=True)]
        first, second, both = (ex.statistics.matrix(V, rows) for rows in (data, posterior.prior, total))
        yield Paragraph("The precision of the posterior is that of the data plus that of the prior:")
        yield worked(plus(first, second), both)
    columns = {"Least squares": fit.coefficients, "Std. error": fit.standard_errors}
    yield table(
        ex, "Term", names_of(fit), columns | {"Posterior mean": posterior.means, "Posterior SD": posterior.deviations}
    )
    if given is None:
        place, b, n = ex.first_slope, quantity("b"), ex.m.n
        values = {b: fit.coefficients[place], n: fit.n}
        yield prose(
            "Each estimate keeps the data's share of the precision. For {}, with {}, the posterior mean is",
            *(names_of(fit)[place], stated(ex, values)),
        )
        yield found(ex, None, n / (n + 1) * b, values, posterior.means[place])
    yield Paragraph("The prior adds precision, so no posterior standard deviation is more than the standard error.")
