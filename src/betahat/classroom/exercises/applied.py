"""A small problem with numbers for each topic that has one, and its working."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from random import Random
from typing import Any

from betahat import model as m
from betahat.classroom.exercises.numbers import Fitting, centred
from betahat.data import fit
from betahat.data.arithmetic.numbers import shown
from betahat.lessons.fit_example.context import in_place, worked
from betahat.lessons.fit_example.numbers import Numbers, rational
from betahat.lessons.fit_example.parts import example
from betahat.lessons.fit_example.topics import numbers_for
from betahat.lessons.fit_example.topics.working import quantity
from betahat.lessons.registry import title_of
from betahat.model import Expr, LinearModel, Over, Power
from betahat.model.views import Applied
from betahat.proof import evaluate
from betahat.typeset import Block, Display, Distribution, Figure, Paragraph, Tabular, equal, prose
from betahat.typeset.printing.formulas import Formulas

Values = Mapping[Expr, Any]
_LINE, _GROUPS = LinearModel(k=1), "ABC"
_X, _Y, _D = _LINE.x(_LINE.i), _LINE.y.at(_LINE.i), m.Variable("d", _LINE.n).at(_LINE.i)
_HEADINGS = {"x": _X, "y": _Y, "d": _D}
_cell = Numbers("decimals").cell


@dataclass(frozen=True)
class Applying:
    """`given` are numbers that the sheet states, and `defined` the quantities that the checker has no name for.

    A problem has `data` and their `formula`, or else `k` predictors.
    """

    topic: str
    ask: Paragraph
    sought: Values = field(compare=False)
    working: Sequence[Block] = field(compare=False)
    data: Mapping[str, Sequence[Any]] = field(default_factory=dict, hash=False)
    formula: str = ""
    k: int = 1
    given: Values = field(default_factory=dict, hash=False)
    defined: Values = field(default_factory=dict, compare=False)

    @staticmethod
    def topics() -> Iterable[str]:
        return PROBLEMS

    @classmethod
    def draw(cls, random: Random, k: int, topics: Sequence[str]) -> Applying:
        return PROBLEMS[random.choice(topics)](random)

    @property
    def title(self) -> str:
        return title_of(self.topic)

    def question(self) -> list[Block]:
        rows = [[_HEADINGS.get(name, name.title()), *values] for name, values in self.data.items()]
        tables = [Tabular([_LINE.i, *range(1, len(row))], rows) for row in rows[:1]]
        return [self.ask, *[_stated(self.given)] * bool(self.given), *tables]

    def solution(self) -> list[Block]:
        return list(self.working)

    def answer(self) -> dict[str, Any]:
        given, sought = (
            {m.text(name): str(shown(Fraction(value), 6)) for name, value in own.items()}
            for own in (self.given, self.sought)
        )
        return {"topic": self.topic, "data": self.data, "given": given, "answers": sought}

    def problem(self, formulas: Formulas) -> dict[str, Any]:
        given = [f"${formulas.tex(one)}$" for one in _stated(self.given).items]
        given += [f"let {formulas.tex(equal(*pair))}" for pair in self.defined.items()]
        source = {"data": self.data, "formula": self.formula} if self.data else {"model": {"k": self.k}}
        return {**source, "given": given, "find": [f"${formulas.tex(name)}$" for name in self.sought]}


def _stated(values: Values) -> Display:
    return Display(*(equal(name, _cell(Fraction(value))) for name, value in values.items()), end=".")


def _found(name: Expr, formula: Expr, values: Values, end: str = ".") -> Display:
    """name = formula = the formula with the numbers in place = its value, which is among the values."""
    numbers = {own: _cell(Fraction(value)) for own, value in values.items()}
    return worked(name, formula, in_place(formula, numbers), numbers[name], end=end)


def _groups(random: Random) -> tuple[dict[str, Any], Any]:
    """Three groups of three, whose means and grand mean are whole numbers."""
    means = random.choice([own for own in permutations(range(5, 16), 3) if sum(own) % 3 == 0])
    spreads = random.sample(centred(3), 3)
    y = [mean + gap for mean, gaps in zip(means, spreads, strict=True) for gap in gaps]
    data = {"group": [name for name in _GROUPS for _ in range(3)], "y": y}
    return data, fit(data, "y ~ group")


def _dummies(random: Random) -> Applying:
    (data, own), model = _groups(random), LinearModel(k=2)
    base, *gaps = own.coefficients
    means = {quantity(f"y_bar_{name}"): base + gap for name, gap in zip(_GROUPS, (0, *gaps), strict=True)}
    (first, *others), sought = means, {model.estimate(j): value for j, value in enumerate(own.coefficients)}
    ask = (
        "Regress {} on an intercept, a dummy for group B and a dummy for group C. "
        "Find their estimates {}, {} and {} from the group means."
    )
    working = [
        Paragraph("The fitted value of each group is its mean. The means are"),
        _stated(means),
        Paragraph("The intercept is the mean of the base group, and a dummy's estimate is a difference from it:"),
        worked(model.estimate(0), first, _cell(base), end=","),
        *(_found(model.estimate(j), others[j - 1] - first, means | sought, ",."[j - 1]) for j in (1, 2)),
    ]
    return Applying("dummies", prose(ask, _Y, *sought), sought, working, data, "y ~ group")


def _anova(random: Random) -> Applying:
    (data, own), F = _groups(random), LinearModel(k=2).f_statistic
    ask = "Make the table of a one-way analysis of variance, and find the statistic {} for equal means in the groups."
    working = [block for block in numbers_for("one-way-anova", example(own)).body if not isinstance(block, Figure)]
    return Applying("one-way-anova", prose(ask, F), {F: own.f}, working, data, "y ~ group")


def _two_lines(random: Random) -> tuple[dict[str, Any], list[Any], Tabular]:
    """The table of both groups, the fit to each, and the sums behind those fits."""
    parts = [Fitting.draw(random, 1) for _ in range(2)]
    rows = [(d, x, y) for d, own in enumerate(parts) for x, y in zip(*own.predictors, own.response, strict=True)]
    data = dict(zip("dxy", map(list, zip(*rows, strict=True)), strict=True))
    sums = [_sums(own.fit) for own in parts]
    table = Tabular([_D, *sums[0]], [[d, *map(_cell, own.values())] for d, own in enumerate(sums)])
    return data, [own.fit for own in parts], table


def _sums(own: Any) -> dict[Expr, Fraction]:
    """The means of a line's data, and the sums of squares and products about them."""
    spread, means = (
        1 / Fraction(own.xtx_inverse[1][1]),
        (Fraction(total) / own.n for total in (own.xtx[0][1], own.xty[0])),
    )
    names = _LINE.x_bar(), _LINE.y_bar, _LINE.s_xx(), _LINE.s_xy()
    return dict(zip(names, (*means, spread, spread * own.coefficients[1]), strict=True))


def _interactions(random: Random) -> Applying:
    (data, lines, table), model, formula = _two_lines(random), LinearModel(k=3), "y ~ x + d + x:d"
    sought = {model.estimate(j): value for j, value in enumerate(fit(data, formula).coefficients)}
    a0, b0, a1, b1 = names = [quantity(f"{letter}_{d}") for d in (0, 1) for letter in "ab"]
    values = dict(zip(names, (*lines[0].coefficients, *lines[1].coefficients), strict=True))
    ask = (
        "Regress {0} on an intercept, {1}, the dummy {2} and the product {3}. "
        "Find their estimates {4}, {5}, {6} and {7}, by fitting a line to each group."
    )
    working = [
        Paragraph("Each group gets the line that it would have alone. Within the groups,"),
        table,
        Paragraph("So their intercepts and slopes are"),
        _stated(values),
        Paragraph("The first two estimates are those of the base group, and the others are the differences:"),
        Display(*(equal(name, own, _cell(values[own])) for name, own in zip(sought, (a0, b0), strict=False)), end=","),
        _found(model.estimate(2), a1 - a0, values | sought, ","),
        _found(model.estimate(3), b1 - b0, values | sought),
    ]
    return Applying("interactions", prose(ask, _Y, _X, _D, _X * _D, *sought), sought, working, data, formula)


def _fixed_effects(random: Random) -> Applying:
    (data, lines, table), slope = _two_lines(random), LinearModel(k=2).estimate(1)
    sought = {slope: fit(data, "y ~ x + d").coefficients[1]}
    totals = {quantity(f"W_{pair}"): own for pair, own in (("xx", _LINE.s_xx()), ("xy", _LINE.s_xy()))}
    values = {name: sum(_sums(line)[own] for line in lines) for name, own in totals.items()}
    ask = (
        "Two units, told apart by {}, are each observed several times. Give each its own intercept, "
        "and find the common slope {} of {} on {} by the within estimator."
    )
    working = [
        Paragraph("Take the sums of squares and products about each unit's own means."),
        table,
        Paragraph("Over both units they add up to"),
        _stated(values),
        _found(slope, Over(*reversed(values)), values | sought),
    ]
    return Applying("fixed-effects", prose(ask, _D, slope, _Y, _X), sought, working, data, "y ~ x + d")


def _line(random: Random) -> tuple[dict[str, Any], Any, list[Block]]:
    """A table, its fit, and the working as far as the residuals."""
    drawn = Fitting.draw(random, 1)
    own, (x,), model = drawn.fit, drawn.predictors, _LINE
    sums, (intercept, slope) = _sums(own), map(model.estimate, (0, 1))
    values = sums | dict(zip((intercept, slope), own.coefficients, strict=True))
    residuals = [model.residuals.at(model.i), *(_cell(row.residual) for row in own.observations(range(own.n)))]
    working = [
        Paragraph("The means, and the sums of squares and products about them, are"),
        _stated(sums),
        _found(slope, model.s_xy() / model.s_xx(), values, ","),
        _found(intercept, model.y_bar - slope * model.x_bar(), values),
        Paragraph("This line leaves the residuals"),
        Tabular([model.i, *range(1, own.n + 1)], [residuals]),
    ]
    return {"x": x, "y": drawn.response}, own, working


def _intervals(random: Random) -> Applying:
    (data, own, working), model, percent = _line(random), _LINE, random.choice((90, 95))
    c, lower, upper = map(quantity, "cLU")
    slope, given = model.estimate(1), {c: shown(own.t_critical(percent / 100), 4)}
    error = Applied(m.sqrt(model.s_squared / model.s_xx()), "se", slope)
    reach, centre = Fraction(given[c]) * Fraction(own.standard_errors[1]), own.coefficients[1]
    ends = {lower: slope - c * error, upper: slope + c * error}
    sought = {error: own.standard_errors[1], lower: centre - reach, upper: centre + reach}
    values = {model.ss_residual: own.ss_residual, model.s_squared: own.s_squared, model.n: own.n, slope: centre}
    values |= {**_sums(own), **given, **sought}
    ask = (
        "Fit a line by least squares, and take the errors to be normal. Find the standard error {} of the slope, "
        "and the ends {} and {} of its {}% confidence interval. The quantile of {} that you need is"
    )
    working += [
        _found(model.s_squared, model.ss_residual / m.minus(model.n, 2), values, ","),
        _found(error, m.sqrt(model.s_squared / model.s_xx()), values, ","),
        *(_found(*pair, values, end) for pair, end in zip(ends.items(), ",.", strict=True)),
    ]
    asked = prose(ask, *sought, str(percent), Distribution("t", own.df_residual))
    return Applying("intervals", asked, sought, working, data, "y ~ x", given=given, defined=ends)


def _leave_one_out(random: Random) -> Applying:
    (data, own, working), model = _line(random), _LINE
    i, row = random.choice([pair for pair in enumerate(own.observations(range(own.n)), 1) if pair[1].residual])
    h, e, x, miss = model.hat_matrix.at(i, i), model.residuals.at(i), model.x(i), quantity("d")
    sought = {h: row.leverage, miss: row.residual / (1 - row.leverage)}
    values = {**_sums(own), model.n: own.n, x: row.x[1], e: row.residual, **sought}
    ask = (
        "Fit a line by least squares, and find the leverage {}. Without fitting again, find {}: "
        "the response {} less its prediction by the line through the other observations."
    )
    working += [
        _found(h, Over(1, model.n) + Over(Power(x - model.x_bar(), 2), model.s_xx()), values, ","),
        _found(miss, e / (1 - h), values),
    ]
    asked = prose(ask, h, miss, model.y.at(i))
    return Applying("leave-one-out", asked, sought, working, data, "y ~ x", defined={miss: e / (1 - h)})


def _from_summary(topic: str, ask: Paragraph, why: str, given: Values, defined: Values, k: int = 1) -> Applying:
    """Each quantity is defined by the numbers that are given, and by those before it."""
    values = {name: Fraction(value) for name, value in given.items()}
    for name, formula in defined.items():
        (value,) = evaluate(m.replace(formula, {own: rational(known) for own, known in values.items()}), {})
        values[name] = Fraction(int(value.p), int(value.q))
    lines = [_found(*pair, values, ",."[pair[0] == [*defined][-1]]) for pair in defined.items()]
    sought = {name: values[name] for name in defined}
    return Applying(topic, ask, sought, [Paragraph(why), *lines], k=k, given=given, defined=defined)


def _nested_f(random: Random) -> Applying:
    k, spare, variance = random.randint(4, 6), 5 * random.randint(3, 8), random.choice((2, 4, 5, 8, 10))
    dropped, n, full, reduced = random.randint(2, 3), _LINE.n, quantity("ss_residual"), quantity("ss_residual_R")
    given = {n: spare + k + 1, full: spare * variance, reduced: spare * variance + dropped * random.randint(3, 40)}
    ask = (
        "A model with an intercept and {} predictors has the residual sum of squares {}. Without {} of them, it has "
        "{}. Find the statistic {} for the hypothesis that those can be dropped, if"
    )
    F, why = quantity("f_statistic"), "Divide the extra sum of squares for each predictor by the residual mean square:"
    ratio = Over(Over(reduced - full, dropped), Over(full, m.minus(n, k + 1)))
    return _from_summary("nested-f", prose(ask, str(k), full, str(dropped), reduced, F), why, given, {F: ratio}, k)


def _two_stage(random: Random) -> Applying:
    a, b, zx, zy, x_bar, y_bar = *map(quantity, ("a", "b", "S_zx", "S_zy")), _LINE.x_bar(), _LINE.y_bar
    given = {x_bar: random.randint(2, 9), y_bar: random.randint(20, 60), _LINE.s_xx(): random.choice((80, 100, 200))}
    given |= {
        _LINE.s_xy(): 10 * random.randint(10, 30),
        zx: random.choice((10, 20, 25, 40)),
        zy: 5 * random.randint(3, 19),
    }
    ask = (
        "The one predictor {} is correlated with the error, and {} is an instrument for it. Find the slope {} and the "
        "intercept {} of two-stage least squares, from these means and sums of products about the means:"
    )
    why = "With one instrument, the two stages come to a ratio, and the line passes through the means:"
    asked = prose(ask, quantity("x"), quantity("z"), b, a)
    return _from_summary("two-stage", asked, why, given, {b: zy / zx, a: y_bar - b * x_bar})


def _measurement_error(random: Random) -> Applying:
    slope, total, noise, kappa, b = _LINE.estimate(1), *map(quantity, ("v", "w", "kappa", "b"))
    variance, share = 5 * random.randint(2, 8), Fraction(random.choice((5, 6, 8, 9)), 10)
    given = {slope: share * Fraction(random.randint(3, 12), 2), total: variance, noise: variance * (1 - share)}
    ask = (
        "A predictor is recorded with classical noise. The record has the variance {}, the noise has {}, and least "
        "squares gives the slope {}. Find the reliability {} of the record, and the corrected slope {}, if"
    )
    why = "The reliability is the share of the variance that is not noise, and the slope has been multiplied by it:"
    asked, defined = prose(ask, total, noise, slope, kappa, b), {kappa: Over(total - noise, total), b: slope / kappa}
    return _from_summary("measurement-error", asked, why, given, defined)


def _bayes(random: Random) -> Applying:
    slope, variance, m0, v0, m1, v1 = _LINE.estimate(1), *map(quantity, ("v", "m_0", "v_0", "m_1", "v_1"))
    spread, prior = random.choice(((1, 4), (4, 1), (2, 8), (1, 3), (2, 6), (6, 2)))
    given = {slope: random.randint(4, 12), variance: spread, m0: random.randint(1, 3), v0: prior}
    ask = (
        "Least squares gives a slope {}, which is normal with the known variance {}. The prior of the true slope is "
        "normal with mean {} and variance {}. Find the variance {} and the mean {} of its posterior, if"
    )
    defined = {v1: Over(1, Over(1, variance) + Over(1, v0)), m1: v1 * (slope / variance + m0 / v0)}
    why = "Precisions add, and each weights its mean:"
    return _from_summary("bayes", prose(ask, *given, v1, m1), why, given, defined)


PROBLEMS: dict[str, Callable[[Random], Applying]] = {
    "dummies": _dummies,
    "one-way-anova": _anova,
    "interactions": _interactions,
    "nested-f": _nested_f,
    "intervals": _intervals,
    "measurement-error": _measurement_error,
    "two-stage": _two_stage,
    "fixed-effects": _fixed_effects,
    "leave-one-out": _leave_one_out,
    "bayes": _bayes,
}
