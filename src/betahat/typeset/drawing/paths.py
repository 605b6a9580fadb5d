"""A picture laid out as paths and words, in points from its lower left corner. Every format draws just these."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from math import atan2, ceil, cos, dist, pi, sin
from typing import Any

from betahat.typeset.drawing.scales import scale
from betahat.typeset.picture import Area, Axis, Dots, Label, Line, Mark, Picture

XY = tuple[float, float]
Measure = Callable[[Any], float]  # The width of a text, in ems.

FONT, ROW = 9, 12  # The size of type, and the height of a line of it.
_WIDTH, _HEIGHT, _TICK, _SAMPLE, _GAP = 250, 185, 3, 20, 12
_FEW = 80  # More dots than this are drawn smaller and paler.

# After Okabe and Ito, but of middle lightness, to stand out on a light page and on a dark one.
_COLOURS = ("2b7bbd", "d55e00", "009e73", "b8609c", "a87f00", "3a9ac9", "808080", "a8653f")
_DASHES = ((), (5, 2.5), (0.6, 2.2), (6, 2.2, 0.6, 2.2), (10, 3), (2.5, 2.5), (6, 2, 0.6, 2, 0.6, 2), (9, 2, 3, 2))
# The corners of a regular polygon, the turn of its first from the top, and whether it is filled. One corner is a dot.
_SHAPES = ((1, 0, 1), (3, 0, 0), (4, 0.5, 1), (4, 0, 0), (3, 0.5, 1), (4, 0.5, 0), (3, 0, 1), (10, 0, 0))
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


@dataclass(frozen=True)
class Path:
    """Lines with round ends; or polygons, if it is `filled`. Without a `colour` it has that of the text."""

    runs: Sequence[Sequence[XY]]
    colour: str = ""
    width: float = 0.5
    dash: Sequence[float] = ()
    filled: bool = False
    shade: float = 1


@dataclass(frozen=True)
class Words:
    """`y` is the middle of the line. At `x` is its left end, middle or right end, as `anchor` is 0, 0.5 or 1."""

    text: Any
    x: float
    y: float
    width: float
    anchor: float = 0.5

    @property
    def box(self) -> tuple[float, float, float, float]:
        left = self.x - self.anchor * self.width
        return left, self.y - ROW / 2, left + self.width, self.y + ROW / 2


@dataclass
class Drawing:
    width: float
    height: float
    paths: list[Path] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)


def _towards(start: XY, angle: float, length: float) -> XY:
    return start[0] + length * cos(angle), start[1] + length * sin(angle)


def _head(tail: XY, tip: XY) -> list[XY]:
    back, length = atan2(tail[1] - tip[1], tail[0] - tip[0]), min(6.5, dist(tail, tip) / 2.5)
    return [tip, _towards(tip, back - 0.33, length), _towards(tip, back + 0.33, length)]


def _paths(mark: Mark, points: list[XY], crowd: int = 0) -> Iterator[Path]:
    series = getattr(mark, "series", None)
    colour = "" if series is None else _COLOURS[series]
    if isinstance(mark, Area):
        yield Path([points], colour, filled=True, shade=mark.shade)
    elif isinstance(mark, Dots):
        radius, shade = (1.8, 1) if crowd < _FEW else (1.3, 0.7) if crowd < 5 * _FEW else (0.8, 0.45)
        corners, turn, filled = _SHAPES[series or 0]
        angles = [pi / 2 + 2 * pi * (corner + turn) / corners for corner in range(corners + (not filled))]
        if corners == 1:
            yield Path([[(x, y), (x + 0.01, y)] for x, y in points], colour, 2 * radius, shade=shade)
        else:
            runs = [[_towards(point, angle, 1.4 * radius) for angle in angles] for point in points]
            yield Path(runs, colour, radius / 2.6, filled=bool(filled), shade=shade)
    elif isinstance(mark, Line):
        dash = {"dashed": (3.5, 2.5), "own": _DASHES[series or 0]}.get(mark.style, ())
        width = {"thin": 0.5, "dashed": 0.7, "span": 0.6}.get(mark.style, 1.1)
        ends = {"arrow": [points], "span": [points, points[::-1]]}.get(mark.style, [])
        yield Path([points], colour, width, dash)
        if ends:
            yield Path([_head(*run[-2:]) for run in ends], colour, filled=True)


def _ink(paths: Sequence[Path]) -> list[XY]:
    """Points along all that a label should not cover."""
    found = []
    for run in (run for path in paths for run in path.runs):
        for (x, y), (u, v) in pairwise(run):
            steps = ceil(dist((x, y), (u, v)) / 3) or 1
            found += [(x + (u - x) * step / steps, y + (v - y) * step / steps) for step in range(steps + 1)]
    return found


class _Page:
    def __init__(self, measure: Measure, width: float, height: float) -> None:
        self.measure, self.drawing = measure, Drawing(width, height)

    def width(self, text: Any) -> float:
        return 1.04 * FONT * self.measure(text)  # Small type is cut wider.

    def short(self, text: Any, room: float) -> Any:
        """A name that is too long loses its middle, since names that are alike mostly differ at an end."""
        if isinstance(text, tuple) and text:
            return self.short(text[0], room - self.width(text[1:])), *text[1:]
        if not isinstance(text, str) or self.width(text) <= room:
            return text
        cuts = (f"{text[:kept]}…{text[-kept:]}" for kept in range(min(40, len(text) // 2), 0, -1))
        return next((cut for cut in cuts if self.width(cut) <= room), f"{text[:1]}…")

    def write(self, text: Any, x: float, y: float, anchor: float = 0.5) -> None:
        if width := self.width(text):
            self.drawing.words.append(Words(text, x, y, width, anchor))

    def draw(self, marks: Sequence[Mark], place: Callable[[Any], XY]) -> None:
        crowd = sum(len(mark.points) for mark in marks if isinstance(mark, Dots))
        # Lines show over a crowd of points, and a few points over their lines.
        order = (Area, Line, Dots) if crowd < _FEW else (Area, Dots, Line)
        for mark in (mark for kind in order for mark in marks if isinstance(mark, kind) and mark.points):
            self.drawing.paths += _paths(mark, list(map(place, mark.points)), crowd)
        labels = [mark for mark in marks if isinstance(mark, Label)]
        ink = _ink(self.drawing.paths) if labels else []
        for label in labels:
            self._label(label, list(map(place, label.points)), ink)

    def _label(self, label: Label, points: Sequence[XY], ink: Sequence[XY]) -> None:
        """Where it covers least. Other words and the edges count far more than lines do."""
        page, text, width = self.drawing, label.text, self.width(label.text)

        def cost(words: Words) -> float:
            left, bottom, right, top = words.box
            others = (other.box for other in page.words)
            clashes = sum(l < right and left < r and b < top and bottom < t for l, b, r, t in others)
            outside = left < 0 or bottom < 0 or right > page.width or top > page.height
            return 1000 * (clashes + outside) + sum(left - 1 < x < right + 1 and bottom < y < top for x, y in ink)

        places = (
            Words(text, x + across * (3 if up else 4), y + up * (7.5 if across else 9), width, (1 - across) / 2)
            for (x, y), (across, up) in product(points, [label.side] if label.side else _SIDES)
        )
        page.words.append(min(places, key=cost))


def _to_scale(picture: Picture, page: _Page) -> None:
    (panel,), drawing = picture.panels, page.drawing
    xs, ys = zip(*(point for mark in panel.marks for point in mark.points), strict=True)
    left, bottom, across, up = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    unit = min((drawing.width - 2 * _GAP) / across, (drawing.height - 2 * ROW - 8) / up)
    drawing.height, margin = unit * up + 2 * ROW + 8, (drawing.width - unit * across) / 2
    page.draw(panel.marks, lambda point: (margin + unit * (point[0] - left), ROW + 4 + unit * (point[1] - bottom)))


def _on_axes(picture: Picture, across: Axis, up: Axis, page: _Page, right: float) -> None:
    drawing, panels = page.drawing, picture.panels
    xs, ys = zip(*(point for panel in panels for mark in panel.marks for point in mark.points), strict=True)
    titled = any(panel.title for panel in panels)
    bottom, top = 2 * ROW + 6, drawing.height - (ROW + 4) * (1 + titled)
    up = replace(up, levels=[page.short(level, right / 3) for level in up.levels])
    y = scale(up, ys, top - bottom, lambda _: 1.5 * ROW)
    start = max(page.width(text) for _, text in y.ticks) + _TICK + 3
    length = (right - start) / len(panels) - _GAP
    across = replace(across, levels=[page.short(level, length / len(across.levels) - 6) for level in across.levels])
    x = scale(across, xs, length, lambda text: page.width(text) + 7)
    page.write(page.short(y.title, drawing.width), 0, drawing.height - ROW / 2, 0)
    page.write(page.short(x.title, right - start), (start + right - _GAP) / 2, ROW / 2)
    heights = [bottom + (top - bottom) * y.share(value) for value, _ in y.ticks]
    for height, (_, text) in zip(heights, y.ticks, strict=True):
        page.write(text, start - _TICK - 2, height, 1)
    for number, panel in enumerate(panels):
        left = start + number * (length + _GAP)

        def place(point: Any, left: float = left) -> XY:
            return left + length * x.share(point[0]), bottom + (top - bottom) * y.share(point[1])

        rules = [[(left, top), (left, bottom), (left + length, bottom)]]
        rules += [[(left - _TICK, height), (left, height)] for height in heights]
        for value, text in x.ticks:
            at = left + length * x.share(value)
            rules.append([(at, bottom - _TICK), (at, bottom)])
            if at + page.width(text) / 2 < left + length + _GAP - 1 and at - page.width(text) / 2 > left - _GAP:
                page.write(text, at, bottom - _TICK - ROW / 2 - 1)
        drawing.paths.append(Path(rules))
        page.write(panel.title, left + length / 2, top + ROW / 2 + 2)
        page.draw(panel.marks, place)


def _key(entries: Sequence[tuple[Any, Sequence[Mark]]], page: _Page, left: float) -> None:
    half = _SAMPLE / 2
    samples: dict[type, list[XY]] = {
        Dots: [(0, 0)],
        Line: [(-half, 0), (half, 0)],
        Area: [(-half, -4), (half, -4), (half, 4), (-half, 4)],
    }
    for row, (name, marks) in enumerate(entries):
        y = page.drawing.height - 2 * ROW - row * (ROW + 2)
        for mark in marks:
            page.drawing.paths += _paths(mark, [(left + half + u, y + v) for u, v in samples[type(mark)]])
        page.write(name, left + (_SAMPLE + 4) * bool(marks), y, 0)


def least_height(picture: Picture) -> float:
    """At which its key and the levels of a factor still have room."""
    levels = picture.axes[1].levels if picture.axes else ()
    return max(_HEIGHT - 60, (ROW + 2) * (len(picture.key) + 2), (FONT + 1) * (len(levels) + 5))


def lay_out(picture: Picture, measure: Measure, width: float, height: float) -> Drawing:
    """At its natural size, or within `width` and `height` if those are smaller."""
    page = _Page(measure, width, min(height, _HEIGHT if len(picture.panels) == 1 else _HEIGHT - 25))
    entries = [(page.short(name, width / 4), marks) for name, marks in picture.key]
    key = max((page.width(name) + _SAMPLE + 4 for name, _ in entries), default=0)
    page.drawing.width = width = min(width, _WIDTH + key + 70 * (len(picture.panels) - 1) + 40 * (not picture.axes))
    if picture.axes:
        _key(entries, page, width - key)
        _on_axes(picture, *picture.axes, page, width - key)
    else:
        _to_scale(picture, page)
    return page.drawing
