"""Least squares as a projection, seen so that its right triangle lies flat on the page and is to scale."""

from __future__ import annotations

from fractions import Fraction
from math import hypot, sqrt
from operator import mul

from betahat.model import Column
from betahat.pictures.view import NoPicture, View, number
from betahat.typeset.document import Figure, prose
from betahat.typeset.picture import Area, Label, Line, Mark, Panel, Picture, Point

_THINNEST = Fraction(1, 400)  # The least share of the total that a side's square may have: an angle of 3°.
_DEPTH = 0.5, 0.3  # Where a unit step into the page appears.


def _seen(along: float, deep: float) -> Point:
    """A point of the column space, from its distances along the fitted values and at right angles to them."""
    return along + _DEPTH[0] * deep, _DEPTH[1] * deep


def _columns(view: View) -> list[Mark]:
    """The two columns of X, in units of the length of y."""
    fitted, unit = view.column("fitted"), hypot(*view.column("y"))
    marks: list[Mark] = []
    for place, column in enumerate(zip(*view.fit.X, strict=True)):
        along = sum(map(mul, column, fitted)) / hypot(*fitted)
        # The fitted values are a positive combination of the columns, so those lie on opposite sides of them.
        deep = sqrt(hypot(*column) ** 2 - along**2) * (1 if place else -1)
        tip = _seen(along / unit, deep / unit)
        marks += [Line([(0, 0), tip], style="arrow"), Label(Column(view.m.X, place + 1), [tip])]
    return marks


def projection(view: View) -> Figure:
    fit, m = view.fit, view.m
    if not fit.ss_total or not _THINNEST <= (share := Fraction(fit.r_squared or 0)) <= 1 - _THINNEST:
        raise NoPicture("the fit explains almost all or almost nothing, so its triangle is too thin to see")
    base, height = sqrt(share), sqrt(1 - share)
    foot, top, corner = (base, 0), (base, height), min(0.05, base / 3, height / 2)
    y, fitted = (side - m.y_bar * m.ones if fit.intercept else side for side in (m.y, m.fitted))
    plane = [_seen(-0.15, -0.55), _seen(base + 0.45, -0.55), _seen(base + 0.45, 0.55), _seen(-0.15, 0.55)]
    marks: list[Mark] = [
        Area(plane),
        Line([(base - corner, 0), (base - corner, corner), (base, corner)], style="thin"),
        Line([(0, 0), top], None, "arrow"),
        Line([(0, 0), foot], 0, "arrow"),
        Line([foot, top], 1, "arrow"),
        Label(y, [(0.6 * base, 0.6 * height)], (-1, 1)),
        Label(fitted, [(base / 2, 0)], (0, -1)) if fit.intercept else Label(fitted, [foot], (0, -1)),
        Label(m.residuals, [(base, 0.6 * height)], (1, 0)),
        Label(("column space of ", m.X), [_seen(base / 2 + 0.15, -0.55)], (0, -1)),
        *(_columns(view) if view.made_up else []),
    ]
    if view.made_up:
        caption = prose(
            "The fitted vector {} is the point of the column space nearest to {}, so the residual vector {} meets "
            "that space at a right angle.",
            *(m.fitted, m.y, m.residuals),
        )
    else:
        sums = {m.ss_regression: fit.ss_regression, m.ss_residual: fit.ss_residual, m.ss_total: fit.ss_total}
        caption = prose(
            "The right triangle of this fit, to scale. Its base, height and hypotenuse have the {}squared lengths {}, "
            "{} and {}, which are {}, {} and {}.",
            "weighted " * bool(fit.weights),
            *map(number, sums.values()),
            *sums,
        )
    words = "A right triangle stands on a plane: the fitted vector lies in it, and the residual vector rises from it."
    return Figure("projection", Picture(words, [Panel(marks)]), caption)
