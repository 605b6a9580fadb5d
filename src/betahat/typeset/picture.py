"""A picture as frozen marks in the coordinates of its data. It knows no format, no size and no notation.

A `series` counts from 0, and stands for a colour, a dash and a shape at once, so that grey print loses nothing. None is
the colour of the text.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Point = tuple[Any, Any]  # Each is an int, a float, a `Fraction` or a `Decimal`, of any size.
MOST_SERIES = 8


@dataclass(frozen=True)
class Dots:
    points: Sequence[Point]
    series: int | None = None


@dataclass(frozen=True)
class Line:
    """`style` is "solid", "dashed", "thin", "arrow", "span" (an arrow both ways), or "own" for its series' dash."""

    points: Sequence[Point]
    series: int | None = None
    style: str = "solid"


@dataclass(frozen=True)
class Area:
    """A polygon, tinted by a `shade` from 0 to 1. It lies beneath the other marks."""

    points: Sequence[Point]
    shade: float = 0.15
    series: int = 0


@dataclass(frozen=True)
class Label:
    """Text or mathematics, set beside whichever of its `points` has the most room. The first is preferred.

    A `side`, such as (-1, 1) for above and to the left, leaves no other.
    """

    text: Any
    points: Sequence[Point]
    side: tuple[int, int] | None = None


Mark = Dots | Line | Area | Label


@dataclass(frozen=True)
class Axis:
    """With `levels`, those names stand at 0, 1, 2, … A `logarithmic` coordinate is the power of ten.

    A `whole` one has ticks at whole numbers only.
    """

    title: Any = ""
    levels: Sequence[str] = ()
    logarithmic: bool = False
    whole: bool = False


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    title: Any = ""


@dataclass(frozen=True)
class Picture:
    """Panels side by side, on the same scales. Without axes, a unit is as long across as up, so angles are true.

    `description` is for those who cannot see it. Each entry of the `key` is a name and the marks that it explains.
    """

    description: Any
    panels: Sequence[Panel]
    axes: tuple[Axis, Axis] | None = None
    key: Sequence[tuple[Any, Sequence[Mark]]] = ()
