"""The data with their fit: its residuals, the split of the sum of squares, and its bands."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from betahat.pictures import groups
from betahat.pictures.view import HELD, NoPicture, View, curve, rounded
from betahat.rounding import significant, written
from betahat.typeset.document import Figure, prose
from betahat.typeset.picture import Area, Axis, Dots, Label, Line, Mark, Panel, Point
from betahat.typeset.printing.numerals import shortest
from betahat.typeset.statements import equal

_MOST_SEGMENTS = 60  # More would run together.


class Scatter(NamedTuple):
    """Where the rows stand along an axis, the fit along it, and what to call that."""

    axis: Axis
    places: Sequence[Any]
    fit: Sequence[Point]
    words: str


def scatter(view: View) -> Scatter:
    """Along the predictor if there is just one, or else along the fitted values."""
    if len(view.keys) == 1 and view.numeric:
        ((name, values),) = view.variables.items()
        with suppress(NoPicture):
            words = f"The data and their {'weighted ' * bool(view.fit.weights)}least-squares fit."
            return Scatter(Axis(name), values, curve(view.along(name, values)), words)
    fitted = view.column("fitted")
    low, high = min(fitted), max(fitted)
    if low < high:
        words = "Observed against fitted values, with the line on which they agree."
        return Scatter(Axis("Fitted value"), fitted, [(low, low), (high, high)], words)
    rows = view.rows
    words = "The data row by row, and the one value that is fitted to them all."
    return Scatter(Axis("Row", whole=True), rows, [(min(rows), low), (max(rows), low)], words)


def _segments(places: Sequence[Any], starts: Sequence[Any], ends: Sequence[Any]) -> list[Mark]:
    return [Line([(x, a), (x, b)], 1, "thin") for x, a, b in zip(places, starts, ends, strict=True) if a != b]


def _dots(places: Sequence[Any], heights: Sequence[Any], series: int | None = None) -> Dots:
    return Dots(list(zip(places, heights, strict=True)), series)


def fitted_line(view: View) -> Figure:
    if len(view.keys) == 2 or (len(view.keys) == 1 and not view.numeric):
        with suppress(NoPicture):
            return groups.dummies(view, None)
    (axis, x, fit, words), y, fitted = scatter(view), view.column("y"), view.column("fitted")
    segments = _segments(x, fitted, y) if view.fit.n <= _MOST_SEGMENTS and view.fit.ss_residual else []
    marks: list[Mark] = [*segments, Line(fit, 0), _dots(x, y)]
    caption: Any = words + " Each vertical segment is a residual." * bool(segments)
    if view.made_up:
        m, i = view.m, max(range(len(y)), key=lambda i: y[i] - fitted[i])
        names = {m.y.at(m.i): y[i], m.residuals.at(m.i): (y[i] + fitted[i]) / 2, m.fitted.at(m.i): fitted[i]}
        marks += [Dots([(x[i], fitted[i])], 0), *(Label(name, [(x[i], height)]) for name, height in names.items())]
        caption = (caption, " No other line makes the sum of their squares as small.")
    return view.figure("fit", caption, marks, axis, view.fit.response)


def residuals(view: View) -> Figure:
    fit, fitted = view.fit, view.column("fitted")
    if not fit.ss_residual:
        raise NoPicture("the fit is perfect, so there are no residuals to draw")
    axis, x = (Axis("Fitted value"), fitted) if len(set(fitted)) > 1 else scatter(view)[:2]
    pairs = zip(view.column("residual"), view.column("weight"), strict=True)
    sizes = [residual * Fraction(significant(weight, 12).sqrt()) for residual, weight in pairs]
    caption = f"Residuals against {'rows' if axis.whole else 'fitted values'}."
    caption += " Each is multiplied by the root of its weight, which should even out their spread." * bool(fit.weights)
    marks = [Line([(min(x), 0), (max(x), 0)], style="dashed"), _dots(x, sizes, 0)]
    return view.figure("residuals", caption, marks, axis, "Weighted residual" if fit.weights else "Residual")


def sum_of_squares(view: View) -> Figure:
    fit, m, y, fitted = view.fit, view.m, view.column("y"), view.column("fitted")
    if fit.n > _MOST_SEGMENTS:
        raise NoPicture(f"the deviations of more than {_MOST_SEGMENTS} rows would run together")
    if not fit.ss_total:
        raise NoPicture("the response does not vary, so there is no sum of squares to split")
    (axis, x, line, _), weights = scatter(view), view.column("weight")
    centre = sum(w * value for w, value in zip(weights, y, strict=True)) / sum(weights) * fit.intercept
    level, flat = Line([(min(x), centre), (max(x), centre)], style="dashed"), [centre] * fit.n
    mean = [Label(m.y_bar, [(min(x) + (max(x) - min(x)) * at / 20, centre) for at in (*range(3, 18), 0)])]
    parts: dict[Any, tuple[Any, list[Mark]]] = {
        m.ss_total: (fit.ss_total, [*_segments(x, flat, y), level, _dots(x, y), *mean * fit.intercept]),
        m.ss_regression: (fit.ss_regression, [*_segments(x, flat, fitted), level, Line(line, 0), _dots(x, fitted, 0)]),
        m.ss_residual: (fit.ss_residual, [*_segments(x, fitted, y), Line(line, 0), _dots(x, y)]),
    }
    short = all(not value or Fraction(1, 1000) <= value < 10**6 for value, _ in parts.values())  # Or it has no room.
    panels = [Panel(marks, equal(name, rounded(value)) if short else name) for name, (value, marks) in parts.items()]
    caption = prose(
        "The deviation of each response from {} (left) is that of its fitted value (middle) plus its residual (right). "
        "The {}sums of their squares add up in the same way.",
        ("the weighted mean" if fit.weights else "the mean") if fit.intercept else "zero",
        "weighted " * bool(fit.weights),
    )
    return view.figure("sum-of-squares", caption, panels, axis, fit.response)


def _edges(intervals: Sequence[tuple[Fraction, Sequence[Any]]]) -> list[list[Point]]:
    """The lower and the upper edge of a band."""
    return [[(at, interval[end]) for at, interval in intervals] for end in (0, 1)]


def bands(view: View, level: Any) -> Figure:
    from betahat.data.arithmetic.numbers import exact

    if not view.numeric:
        raise NoPicture("bands need a numeric predictor to run along")
    if not view.fit.ss_residual:
        raise NoPicture("the fit is perfect, so its bands have no width")
    name = view.numeric[0]
    held, x = view.beside(name), view.variables[name]
    along = view.along(name, x, held, level)
    percent = written(shortest(100 * exact(level), 10, 0))
    line = Line(curve(along), 0)
    key: list[tuple[str, list[Mark]]] = [("Fit", [line])]
    marks: list[Mark] = [line] if held else [line, _dots(x, view.column("y"))]
    caption = f"At each value of the predictor, the {percent}% confidence interval for the mean response (shaded)"
    lower, upper = _edges([(at, new.confidence) for at, new in along if new.confidence])
    marks.append(Area(lower + upper[::-1], 0.22))
    key.append(("Confidence", marks[-1:]))
    predictions = [(at, new.prediction) for at, new in along if new.prediction]
    if len(predictions) == len(along):  # It needs the weight of a new observation.
        marks += [Line(edge, 1, "dashed") for edge in _edges(predictions)]
        key.append(("Prediction", marks[-1:]))
        caption += ", and the wider prediction interval for one new response (dashed)"
    return view.figure("bands", f"{caption}.{HELD * bool(held)}", marks, name, view.fit.response, key)
