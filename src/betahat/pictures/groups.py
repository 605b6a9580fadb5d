"""Fits that differ between groups: their means, parallel lines for dummies, and lines that fan out for interactions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import Any

from betahat.formula import leaves
from betahat.pictures.view import HELD, NoPicture, View, curve
from betahat.rounding import written
from betahat.typeset.document import Figure
from betahat.typeset.picture import MOST_SERIES, Axis, Dots, Label, Line, Mark
from betahat.typeset.printing.numerals import shortest

_MOST_LEVELS, _MOST_ACROSS, _LETTERS_ACROSS = 12, 8, 40
_INTERACTION = "With an interaction, the effect of one predictor depends on another, so the lines need not be parallel."


def _grouping(view: View) -> list[str]:
    """Factors, and numbers with two values."""
    return [name for name in view.variables if view.is_factor(name) or len(view.levels(name)) == 2]


def _levels(view: View, name: str, most: int) -> list[Any]:
    if len(levels := view.levels(name)) > most:
        raise NoPicture(f"{name} has {len(levels):,} levels, and no more than {most} can be told apart")
    return levels


def _names(levels: Sequence[Any]) -> list[str]:
    """Numbers get the digits that tell them apart."""
    if all(isinstance(level, str) for level in levels):
        return list(levels)
    spellings = ([written(shortest(level, 0, digits)) for level in levels] for digits in count(4))
    return next(names for names in spellings if len(set(names)) == len(levels))


def _products(view: View) -> list[set[str]]:
    """The variables of each column of X that has several."""
    names = ({leaf.name for leaf in leaves(regressor.expression)} for regressor in view.fit.design.regressors)
    return [own for own in names if len(own) > 1]


def group_means(view: View) -> Figure:
    if len(view.variables) != 1 or not _grouping(view):
        raise NoPicture("group means are for a fit on one factor and nothing else")
    ((name, cells),), fit = view.variables.items(), view.fit
    levels = _levels(view, name, _MOST_LEVELS)
    names, responses = _names(levels), view.column("y")
    sideways = len(levels) > _MOST_ACROSS or len(levels) * max(map(len, names)) > _LETTERS_ACROSS
    marks: list[Any] = []
    for place, (level, mean) in enumerate(zip(levels, view.at({name: levels}, {}), strict=True)):
        own = [y for y, cell in zip(responses, cells, strict=True) if cell == level]
        marks += [Line([(place - 0.35, mean.value), (place + 0.35, mean.value)], 0)]
        marks += [Dots([(place + 0.5 * ((row + 0.5) / len(own) - 0.5), y) for row, y in enumerate(own)])]
    # A fit with fewer coefficients than levels, such as one on a single dummy of three, does not give each its mean.
    what = f"{'weighted ' * bool(fit.weights)}mean" if fit.p == len(levels) else "fitted value"
    key: list[tuple[str, list[Mark]]] = [(f"Group {what.split()[-1]}", marks[:1])]
    caption = f"The responses in each group, spread a little so that all can be seen. The bar is the group's {what}"
    caption += ", which is its fitted value." if fit.p == len(levels) else "."
    if view.made_up:
        mean = sum(responses) / len(responses)
        marks.append(Line([(-0.5, mean), (len(levels) - 0.5, mean)], style="dashed"))
        key.append(("Overall mean", marks[-1:]))
    if not sideways:
        return view.figure("groups", caption, marks, Axis(name, names), fit.response, key if view.made_up else ())
    turned = [replace(mark, points=[(y, len(levels) - 1 - x) for x, y in mark.points]) for mark in marks]
    return view.figure("groups", caption, turned, fit.response, Axis(name, names[::-1]))


def _lines(view: View, name: str, by: str, caption: str, labels: Any = lambda lines: []) -> Figure:
    """The fit along `name`, for each level of `by` or for its quartiles. `labels` makes more marks from the lines."""
    held, x, y, cells = view.beside(name, by), view.variables[name], view.column("y"), view.variables[by]
    grouped, steps = by in _grouping(view), name not in view.numeric
    quartiles = {sorted(cells)[len(cells) * quarter // 4] for quarter in (1, 2, 3)}
    levels = _levels(view, by, MOST_SERIES) if grouped else sorted(quartiles)
    places = _levels(view, name, _MOST_ACROSS) if steps else []
    marks: list[Mark] = []
    key: list[tuple[str, list[Mark]]] = [(by, [])]
    for series, (level, label) in enumerate(zip(levels, _names(levels), strict=True)):
        own = [(a, b) for a, b, cell in zip(x, y, cells, strict=True) if cell == level or not grouped]
        if steps:
            line = own = [(place, at.value) for place, at in enumerate(view.at({name: places}, {by: level, **held}))]
        elif own:
            line = curve(view.along(name, [a for a, _ in own], {by: level, **held}))
        else:  # A rare level, none of whose rows is drawn.
            continue
        # With other variables held, the data do not belong to these lines.
        drawn: list[Mark] = [Line(line, series, "own"), *[Dots(own, series)] * (steps or grouped and not held)]
        marks += drawn
        key.append((label, drawn))
    marks += labels([mark.points for mark in marks if isinstance(mark, Line)])
    caption += (
        " Each point is a fitted value." if steps else "" if grouped else f" They are drawn at the quartiles of {by}."
    )
    across = Axis(name, _names(places))
    return view.figure("lines", caption + HELD * bool(held), marks, across, view.fit.response, key)


def dummies(view: View, gap: Any) -> Figure:
    if len(view.variables) == 1:
        return group_means(view)
    pairs = ((name, by) for by in _grouping(view) for name in [*view.numeric, *_grouping(view)] if name != by)
    if not (pair := next(pairs, None)):
        raise NoPicture("lines for dummies need a factor, or a predictor with two values")
    (name, by), gap = pair, "gap" if gap is None and view.made_up else gap
    if any({name, by} <= product for product in _products(view)):
        return _lines(view, name, by, _INTERACTION)

    def distance(lines: Sequence[Sequence[Any]]) -> list[Mark]:
        start, end = max(line[0][0] for line in lines), min(line[-1][0] for line in lines)
        if gap is None or not len(lines) == len(view.levels(by)) == 2 or name not in view.numeric or start > end:
            return []
        x = (start + end) / 2
        low, high = (at.value for at in view.at({by: view.levels(by)}, {name: x, **view.beside(name, by)}))
        return [Line([(x, low), (x, high)], style="span"), Label(gap, [(x, (Fraction(low) + Fraction(high)) / 2)])]

    return _lines(view, name, by, "A dummy shifts the fit up or down, so the groups' lines are parallel.", distance)


def interactions(view: View, slopes: Sequence[Any]) -> Figure:
    if not (products := _products(view)) or not view.variables:
        raise NoPicture("the formula has no interaction")
    name, by, *_ = (name for name in dict.fromkeys([*view.numeric, *view.variables]) if name in products[0])

    def named(lines: Sequence[Sequence[Any]]) -> list[Mark]:
        middles = (line[len(line) // 2 : -len(line) // 10] or line for line in lines)
        return [Label(("slope ", slope), points) for slope, points in zip(slopes, middles, strict=False)]

    return _lines(view, name, by, _INTERACTION, named)
