"""Numbers for the topics about large samples: consistency, normality, measurement error and two stages."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from betahat.data.arithmetic.numbers import exact
from betahat.data.arithmetic.tails import normal_quantile, normal_tail
from betahat.data.fitting import Fit
from betahat.data.grouping import groupings
from betahat.data.summary import errors_of, percent
from betahat.errors import BetahatError
from betahat.lessons.fit_example.context import Example, as_math, names_of
from betahat.lessons.fit_example.inference import coefficient_tables, p_value, verdict
from betahat.lessons.fit_example.numbers import some
from betahat.lessons.fit_example.topics.working import found, quantity, stated, table
from betahat.model import Variable, minus, plus
from betahat.typeset import Block, Code, Display, Paragraph, equal, prose

_RELIABILITIES = (Fraction(9, 10), Fraction(8, 10), Fraction(5, 10))
_MOST_STAGES_SHOWN = 3
_WEAK = 10


def consistency(ex: Example) -> Iterator[Block]:
    fit, Q = ex.needing_variance("consistency"), Variable("Q_hat", ex.fit.p, ex.fit.p)
    yield Paragraph(
        f"The {'weighted ' * bool(fit.weights)}sums of products, over the number of rows, estimate their limit:"
    )
    rows = [... if at is ... else [value / fit.n for value in fit.xtx[at]] for at in some(fit.p, 7)]
    yield Display(equal(Q, ex.statistics.matrix(Q, rows, share=0.85)), end=".")
    place, fits = ex.first_slope, []
    for size in sorted({fit.n // 8, fit.n // 4, fit.n // 2, 3 * fit.n // 4} - {0}):
        with suppress(BetahatError):  # So few rows may not determine the coefficients.
            fits += [Fit(replace(fit.design, sample=fit.design.sample.first(size)))] if size > fit.p else []
    yield prose(
        "One table cannot show a limit, but its first rows are a smaller sample. If the rows are in no special order, "
        "the estimate for {} settles as more are used, and its standard error falls like one over their root.",
        names_of(fit)[place],
    )
    fits.append(fit)
    columns: dict[str, Any] = {
        "Estimate": [one.coefficients[place] for one in fits],
        "Std. error": [one.standard_errors[place] for one in fits],
    }
    yield table(ex, "Rows", [one.n for one in fits], columns | {"Error variance": [one.s_squared for one in fits]})
    rss, n = quantity("ss_residual"), ex.m.n
    values = {rss: fit.ss_residual, n: fit.n}
    yield prose("Either divisor gives a consistent estimate of the error variance. With {},", stated(ex, values))
    yield found(ex, None, rss / n, values, fit.ss_residual / fit.n, end=",")
    yield found(ex, None, rss / ex.n_less(fit.p), values, fit.s_squared)


def asymptotic_normality(ex: Example) -> Iterator[Block]:
    fit = ex.needing_variance("asymptotic-normality")
    robust, critical = fit.robust(ex.choices.robust or "HC0"), normal_quantile(ex.exact_level)
    errors: Any = robust.standard_errors
    yield prose(
        "In a large sample the errors need not be normal, nor have equal variances. Divide each estimate by its robust "
        "standard error ({}), and compare the ratio with the standard normal law. Here there are {} rows{}.",
        *(str(robust.kind), f"{fit.n:,}", ", which is few for this" * (fit.df_residual < 30)),
    )
    columns = {"Estimate": fit.coefficients, "Classical error": fit.standard_errors, errors_of(robust): errors}
    tails = [p_value(ex, None if z is None else normal_tail(z)) for z in robust.t_values]
    yield table(ex, "Term", names_of(fit), columns | {"Ratio": robust.t_values, "p-value": tails})
    place = ex.first_slope
    b, error, z = quantity("b"), quantity("SE"), quantity("z")
    values = {b: fit.coefficients[place], error: errors[place], z: critical}
    yield prose(
        "For {}, the estimate, its robust error and the normal quantile are {}. So the ends of the {} interval are",
        *(names_of(fit)[place], stated(ex, values), percent(ex.level)),
    )
    for side, sign, end in ((minus, -1, ","), (plus, 1, ".")):
        yield found(ex, None, side(b, z * error), values, values[b] + sign * critical * errors[place], end)


def measurement_error(ex: Example) -> Iterator[Block]:
    fit, given = ex.fit, ex.choices.reliability
    grouped = groupings(fit.design)
    places = [at for at, x in enumerate(fit.design.regressors) if at and not any(g.divides(x) for g in grouped)]
    if not (fit.intercept and places):
        raise BetahatError("the topic 'measurement-error' needs an intercept, and a predictor that is no dummy")
    shares = _RELIABILITIES if given is None else [exact(given)]
    if not 0 < shares[0] <= 1:
        raise BetahatError("the reliability is the share of a variance that is not noise, such as 0.8")
    at, slope, kappa, vif = places[0], quantity("b"), quantity("kappa"), quantity("VIF")
    spread = fit.on([], True, response=fit.design.regressors[at]).ss_total
    inflation = Fraction(spread) * Fraction(fit.xtx_inverse[at][at])
    factors = [1 - (1 - share) * inflation if fit.p > 2 else share for share in shares]
    corrected = [Fraction(fit.coefficients[at]) / factor if factor > 0 else None for factor in factors]
    yield prose(
        "Suppose that {} is recorded with noise. The table cannot tell its reliability {}, the share of its variance "
        "that is signal, so {}. The estimated slope {} is too small in size, and the correction undoes that.",
        *(ex.terms[at], kappa, "we try several" if given is None else "it is given", slope),
    )
    values = {slope: fit.coefficients[at], kappa: shares[0]} | ({vif: inflation} if fit.p > 2 else {})
    if fit.p > 2:
        yield prose(
            "The other predictors take up signal but no noise, so the noise's share grows by the variance inflation "
            "factor, {}.",
            vif,
        )
    yield prose("Here {}.", stated(ex, values))
    if corrected[0] is not None:
        yield found(ex, None, slope / (1 - (1 - kappa) * vif if fit.p > 2 else kappa), values, corrected[0])
    if len(shares) > 1:
        yield table(ex, "Reliability", shares, {"Corrected slope": corrected})
    if None in corrected:
        yield Paragraph("There is no correction where the noise would be more than the other predictors leave.")


def two_stage(ex: Example) -> Iterator[Block]:
    fit: Any = ex.estimator
    if not fit.instruments:
        raise BetahatError("the topic 'two-stage' needs instruments, which no table tells: give --instruments 'z + w'")
    yield prose(
        "The instruments are {}. The first stage fits each endogenous predictor to them.",
        Code(", ".join(fit.instruments)),
    )
    for stage in list(fit.first_stages.values())[:_MOST_STAGES_SHOWN]:
        columns = {"Estimate": stage.fit.coefficients, errors_of(stage.fit): stage.fit.standard_errors}
        yield table(ex, ("For ", as_math(stage.fit.design.formula.response)), names_of(stage.fit), columns)
        yield from verdict(ex, stage.test, "the excluded instruments are irrelevant")
        if stage.test and stage.test.f is not None and stage.test.f < _WEAK:
            yield Paragraph(f"By the rule of thumb that asks for {_WEAK}, the instruments are weak.")
    yield Paragraph(
        "The second stage fits the response to the first stage's fitted values. Its own residuals would give the wrong "
        "standard errors: the right ones take the predictors themselves, with these estimates."
    )
    if fit.df_residual:
        rss = quantity("ss_residual")
        values = {rss: fit.ss_residual, ex.m.n: fit.n}
        yield prose("Then {}, so", stated(ex, values))
        yield found(ex, "s_squared", rss / ex.n_less(fit.p), values, fit.s_squared)
    yield Paragraph("These are the estimates of two-stage least squares. Tests and intervals are for large samples.")
    yield from coefficient_tables(ex, fit)
    yield Paragraph("Least squares on the same rows is not consistent if a predictor is endogenous. Compare the two:")
    yield table(ex, "Term", names_of(fit), {"Two stages": fit.coefficients, "Least squares": ex.fit.coefficients})
