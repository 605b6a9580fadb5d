"""Leverage: what one far point does to a line, or which rows stand out among several predictors."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from betahat.pictures.view import MOST_POINTS, NoPicture, View, curve, number, rounded
from betahat.typeset.document import Figure, Text, prose
from betahat.typeset.picture import Axis, Dots, Label, Line, Mark
from betahat.typeset.statements import equal

_MOST_NAMED, _MOST_SPIKES = 3, 100


def leverage(view: View) -> Figure:
    fit = view.fit
    if fit.n > MOST_POINTS:
        raise NoPicture(f"only {MOST_POINTS:,} rows can be drawn, and those of high leverage might not be among them")
    leverages = view.column("leverage")
    if min(leverages) == max(leverages):
        raise NoPicture("every row has the same leverage")
    is_line = len(view.keys) == fit.df_regression == 1 and view.numeric
    return _pull(view) if is_line and max(leverages) < 1 and fit.ss_residual else _by_row(view)


def _dot(left: Any, right: Any) -> Any:
    return sum(Fraction(a) * Fraction(b) for a, b in zip(left, right, strict=True))


def _pull(view: View) -> Figure:
    ((name, x),), m, y = view.variables.items(), view.m, view.column("y")
    place = view.column("leverage").index(max(view.column("leverage")))
    (row,) = view.fit.observations([place])
    # Without row i, the estimates fall by (X'WX)⁻¹xᵢwᵢeᵢ/(1 − hᵢᵢ).
    pull = Fraction(row.weight) * Fraction(row.residual) / (1 - Fraction(row.leverage))
    shift = [pull * _dot(line, row.x) for line in view.fit.xtx_inverse]
    along, far = view.along(name, x), (x[place], y[place])
    without = [(at, Fraction(new.value) - _dot(shift, new.x)) for at, new in along]
    others = Dots([point for at, point in enumerate(zip(x, y, strict=True)) if at != place])
    key: list[tuple[Text, list[Mark]]] = [
        (equal(m.hat_matrix.at(m.i, m.i), rounded(row.leverage)), [Dots([far], 1)]),
        ("Fit with it", [Line(curve(along), 0)]),
        ("Fit without it", [Line(without, 1, "own")]),
    ]
    caption = prose(
        "The point of highest leverage (the triangle), and the fit with and without it. The average leverage is {}.",
        number(Fraction(view.fit.p, view.fit.n)),
    )
    marks = [others, *(mark for _, own in key for mark in own)]
    return view.figure("leverage", caption, marks, name, view.fit.response, key)


def _by_row(view: View) -> Figure:
    points = list(zip(view.rows, view.column("leverage"), strict=True))
    average, ends = Fraction(view.fit.p, view.fit.n), (points[0][0], points[-1][0])
    high = sorted((point for point in points if point[1] > 2 * average), key=lambda point: -point[1])[:_MOST_NAMED]
    marks: list[Mark] = [Line([(row, 0), (row, h)], 0, "thin") for row, h in points if len(points) <= _MOST_SPIKES]
    marks += [Dots(points, 0), Line([(end, average) for end in ends], style="dashed")]
    marks += [Label(str(point[0]), [point]) for point in high]
    caption = prose(
        "The leverage of each row, and their average, {} (dashed).{}",
        number(average),
        " The highest of those above twice the average are numbered." * bool(high),
    )
    return view.figure("leverage", caption, marks, Axis("Row", whole=True), "Leverage")
