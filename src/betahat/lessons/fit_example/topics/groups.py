"""Numbers for the topics about groups: dummies, the one-way analysis of variance, interactions and fixed effects."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from betahat import pictures
from betahat.data.fitting import Fit
from betahat.data.grouping import Grouping, factors_of, groupings
from betahat.errors import BetahatError
from betahat.formula import Factor, leaves
from betahat.formula.expressions import Expression, operation, spelling
from betahat.lessons.fit_example.context import Example, as_math, names_of, worked
from betahat.lessons.fit_example.inference import p_value, verdict
from betahat.lessons.fit_example.topics.working import count, found, quantity, stated, table
from betahat.model import Over, plus
from betahat.model.views import Multiplied
from betahat.rounding import significant
from betahat.typeset import Block, Paragraph, Tabular, prose

_MOST_DUMMIES_SHOWN = _MOST_SLOPES_SHOWN = 4
_SOURCES = ("Between groups", "Within groups", "Total")


def _groupings(ex: Example, topic: str) -> list[Grouping]:
    if not (all_found := groupings(ex.fit.design)):
        raise BetahatError(
            f"the topic {topic!r} needs groups: put in the formula a column of text, one of 0 and 1, or C(column)"
        )
    return all_found


def _mean(ex: Example) -> str:
    return "Weighted mean" if ex.fit.weights else "Mean"


def dummies(ex: Example) -> Iterator[Block]:
    fit, places = ex.fit, {column.expression: at for at, column in enumerate(ex.fit.design.regressors)}
    for groups in _groupings(ex, "dummies")[:_MOST_DUMMIES_SHOWN]:
        means = fit.on(groups.indicators).coefficients
        own = {at: places[one.expression] for at, one in enumerate(groups.indicators) if one.expression in places}
        coding = {ex.terms[place]: [int(g == at) for g in range(len(means))] for at, place in own.items()}
        yield prose(
            "The variable {} splits the observations into {} groups. "
            "A dummy is one in its own group, and zero in the others.",
            *(groups.name, str(len(means))),
        )
        columns = {"Observations": groups.sizes, f"{_mean(ex)} of {fit.response}": means}
        yield table(ex, groups.name, groups.labels, (coding if len(coding) <= _MOST_DUMMIES_SHOWN else {}) | columns)
        if len(own) == len(means) - 1:
            yield from _against_base(ex, groups, means, own)
        elif len(own) == fit.p:
            yield Paragraph("With a dummy for every group and no intercept, the estimates are the group means.")
    yield from pictures.suitable(fit, pictures.dummies) or pictures.suitable(fit, pictures.group_means)


def _against_base(ex: Example, groups: Grouping, means: tuple, own: dict[int, int]) -> Iterator[Block]:
    fit, first = ex.fit, min(own)
    (base,) = set(range(len(means))) - own.keys()
    gaps = [means[at] - means[base] for at in own]
    y_0, y_1 = quantity("y_bar_0"), quantity("y_bar_1")
    values = {y_0: means[base], y_1: means[first]}
    yield prose(
        "The base group, which has no dummy, is {}. Its mean and that of {} are {}, which differ by",
        *(groups.labels[base], groups.labels[first], stated(ex, values)),
    )
    yield found(ex, None, y_1 - y_0, values, gaps[0])
    if fit.intercept and fit.p == len(means):
        yield Paragraph("The intercept is the base group's mean, and each dummy's estimate is such a difference.")
    else:
        crossed = any(groups.divides(column) and len(factors_of(column)) > 1 for column in fit.design.regressors)
        where = "where whatever it interacts with is zero" if crossed else "at the same values of the other predictors"
        yield Paragraph(f"A dummy's estimate is not this raw difference: it compares its group with the base {where}.")
    figures = {"Difference of means": gaps, "Estimate": [fit.coefficients[at] for at in own.values()]}
    figures["Std. error"] = [fit.standard_errors[at] for at in own.values()]
    figures["p-value"] = [p_value(ex, fit.p_values[at]) for at in own.values()]
    yield table(ex, "Dummy", [ex.terms[at] for at in own.values()], figures)


def one_way_anova(ex: Example) -> Iterator[Block]:
    groups = _groupings(ex, "one-way-anova")[0]
    cells, fit = ex.fit.on(groups.indicators), ex.fit.on(groups.indicators[1:], intercept=True)
    means, constant = [Fraction(mean) for mean in cells.coefficients], ex.fit.on([], intercept=True)
    grand = Fraction(constant.coefficients[0])
    alone = " alone, without the other predictors" * (ex.fit.p != len(means))
    yield prose("Compare the means of {} over the groups of {}{}.", ex.response, groups.name, alone)
    shares = [Fraction(cells.xtx[g][g]) * (mean - grand) ** 2 for g, mean in enumerate(means)]
    gaps = [mean - grand for mean in means]
    columns: dict[str, Any] = {"Observations": groups.sizes, _mean(ex): means, "Less the grand mean": gaps}
    size = "Total weight" if fit.weights else "Size"
    yield table(ex, groups.name, groups.labels, columns | {f"{size} × square": shares})
    between, within, n, G = quantity("SSB"), quantity("SSW"), ex.m.n, count("G")
    values = {between: fit.ss_regression, within: fit.ss_residual, n: fit.n, G: len(means)}
    yield prose(
        "The grand mean is {}. The last column adds up to {}, and the squared deviations from the group means to {}. "
        "Here {}.",
        *(ex.statistics.cell(grand), between, within, stated(ex, values)),
    )
    if fit.s_squared:
        yield found(ex, "f_statistic", Over(between / (G - 1), within / (n - G)), values, fit.f)
    cell = ex.statistics.cell
    rows = [
        [name, cell(Fraction(row.df)), cell(row.sum_of_squares)] for name, row in zip(_SOURCES, fit.anova, strict=True)
    ]
    rows[0] += [cell(fit.ms_regression), cell(fit.f), p_value(ex, fit.f_p_value)]
    rows[1] += [cell(fit.s_squared), "", ""]
    header = ["Source", "df", "Sum of squares", "Mean square", "F", "p-value"]
    yield Tabular(header, rows[:2], footer=[[*rows[2], "", "", ""]])
    yield from verdict(ex, fit.compare(constant) if fit.s_squared else None, "the group means are equal")
    yield from pictures.suitable(ex.fit, pictures.group_means)


def _product(parts: list[Expression]) -> Factor:
    return Factor(":".join(map(spelling, parts)), reduce(partial(operation, "*"), parts))


def _first_products(fit: Fit, columns: list[Factor]) -> list[Factor]:
    """Of the columns of the first variable with those of the second. A factor's base level has none."""
    bases = {groups.indicators[0].expression for groups in groupings(fit.design)}
    variables = {c: {leaf.name for leaf in leaves(c.expression)} for c in columns if c.expression not in bases}
    first = next(iter(variables.values()), set())
    if not (second := next((own for own in variables.values() if own.isdisjoint(first)), None)):
        raise BetahatError("the topic 'interactions' needs two predictors, as in the formula 'y ~ x * g'")
    left, right = ([column for column, own in variables.items() if own == one] for one in (first, second))
    return [_product([a.expression, b.expression]) for b in right for a in left]


def interactions(ex: Example) -> Iterator[Block]:
    fit, columns = ex.fit, list(ex.fit.design.regressors[ex.fit.intercept :])
    if not any(len(factors_of(column)) > 1 for column in columns):
        fit = fit.on(columns + _first_products(fit, columns), fit.intercept)
        yield prose("The formula has no interaction, so we add that of its first two variables and fit again.")
        yield table(ex, "Term", names_of(fit), {"Estimate": fit.coefficients, "Std. error": fit.standard_errors})
    crossed = [at for at, column in enumerate(fit.design.regressors) if len(factors_of(column)) > 1]
    divided = (g for g in groupings(fit.design) if any(g.divides(fit.design.regressors[at]) for at in crossed))
    groups = next(divided, None)
    yield from _lines(ex, fit, groups) if groups else _slopes(ex, fit, crossed[0])
    if fit.s_squared and len(crossed) < fit.p:
        test = fit.restricted([[int(at == j) for j in range(fit.p)] for at in crossed]).test
        yield from verdict(ex, test, "every interaction is zero")
    yield from pictures.suitable(fit, pictures.interactions)


def _lines(ex: Example, fit: Fit, groups: Grouping) -> Iterator[Block]:
    """For each product of the other variables, the estimates that count in each group."""
    sums: dict[tuple[Expression, ...], list[list[Fraction]]] = {}
    for column, estimate in zip(fit.design.regressors, fit.coefficients, strict=True):
        parts = factors_of(column)
        rest = tuple(part for part in parts if part not in groups.parts and part != 1)
        for own, indicator in zip(sums.setdefault(rest, [[] for _ in groups.labels]), groups.indicators, strict=True):
            own += [Fraction(estimate)] * (indicator.expression in parts or not groups.divides(column))
    varying = [rest for rest, own in sums.items() if not rest or own[0] != own[-1]][:_MOST_SLOPES_SHOWN]
    names = {rest: ("Slope of ", as_math(_product(list(rest)))) if rest else "Intercept" for rest in varying}
    yield prose(
        "In each group of {} its own dummy is one and the others are zero, so it has an equation of its own.",
        groups.name,
    )
    if len(last := sums[varying[-1]][-1]) > 1:
        yield prose("For {}, the coefficient of {} is", groups.labels[-1], as_math(_product(list(varying[-1]))))
        yield worked(plus(*map(ex.statistics.cell, last)), ex.statistics.cell(sum(last, Fraction(0))))
    columns = {names[rest]: [sum(own, Fraction(0)) for own in sums[rest]] for rest in varying}
    yield table(ex, groups.name, groups.labels, columns)


def _slopes(ex: Example, fit: Fit, place: int) -> Iterator[Block]:
    """Of the first variable of a product of numbers, at three values of the rest."""
    first, *rest = factors_of(fit.design.regressors[place])
    x, z = _product([first]), _product(rest)
    pairs = zip(fit.design.regressors, fit.coefficients, strict=True)
    own = next((Fraction(estimate) for column, estimate in pairs if column.expression == first), Fraction(0))
    spread, change, cell = fit.on([], True, response=z), Fraction(fit.coefficients[place]), ex.statistics.cell
    centre, step = Fraction(spread.coefficients[0]), Fraction(spread.residual_sd or 0)
    values = [Fraction(significant(centre + side * step, 3)) for side in (-1, 0, 1)]
    held = sum(first in factors_of(column) for column in fit.design.regressors) > 1 + bool(own)
    yield prose(
        "The slope of {0} changes by {2} with each unit of {1}. Near the mean of {1}{3} it is",
        *(as_math(x), as_math(z), cell(change), ", with all else that it interacts with at zero," * held),
    )
    yield worked(plus(cell(own), Multiplied(cell(change), cell(values[1]))), cell(own + change * values[1]))
    yield Paragraph("Here it is also about one standard deviation to either side.")
    yield table(ex, as_math(z), values, {("Slope of ", as_math(x)): [own + change * value for value in values]})


def fixed_effects(ex: Example) -> Iterator[Block]:
    units = max(_groupings(ex, "fixed-effects"), key=lambda groups: len(groups.labels))
    X = [column for column in ex.fit.design.regressors[ex.fit.intercept :] if not units.divides(column)]
    if not X:
        raise BetahatError(f"the topic 'fixed-effects' needs a predictor beside the units, which are {units.name}")
    size, means = len(units.labels), ex.fit.on(units.indicators)
    within, pooled, first = ex.fit.on([*units.indicators, *X]), ex.fit.on(X, True), as_math(X[0])
    yield prose("The units are the {} groups of {}, and each has an intercept of its own.", str(size), units.name)
    of_first = ex.fit.on(units.indicators, response=X[0])
    columns = {"Observations": units.sizes, (f"{_mean(ex)} of ", ex.response): means.coefficients}
    columns |= {(f"{_mean(ex)} of ", first): of_first.coefficients, "Intercept": within.coefficients[:size]}
    yield table(ex, units.name, units.labels, columns)
    if len(X) == 1:
        squares, products, spread = quantity("W_xx"), quantity("W_xy"), Fraction(of_first.ss_residual)
        sums = {squares: spread, products: spread * Fraction(within.coefficients[-1])}
        yield prose(
            "Take each unit's means from {} and {}. What is left has the sums of squares and products {}, "
            "so the slope is",
            *(first, ex.response, stated(ex, sums)),
        )
        yield found(ex, "beta_hat_FE", products / squares, sums, within.coefficients[-1])
    if within.df_residual:
        rss, n, G = quantity("ss_residual"), ex.m.n, count("G")
        values = {rss: within.ss_residual, n: within.n, G: size}
        yield prose("Each intercept costs a degree of freedom, as each slope does. With {},", stated(ex, values))
        yield found(ex, "s_squared", rss / (n - G - len(X)), values, within.s_squared)
    yield Paragraph("The pooled fit has one intercept for all, so its slopes also reflect how the units differ.")
    figures = {"Within": within.coefficients[size:], "Std. error": within.standard_errors[size:]}
    figures |= {"Pooled": pooled.coefficients[1:], "Its std. error": pooled.standard_errors[1:]}
    yield table(ex, "Term", list(map(as_math, X)), figures)
    yield from pictures.suitable(ex.fit, pictures.dummies)
