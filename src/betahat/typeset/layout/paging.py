"""Cutting parts that are too long: into frames for slides, and into pieces that TeX can page for an article."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import ceil
from types import SimpleNamespace
from typing import Any, NamedTuple

from markupsafe import Markup

from betahat.typeset.layout.displays import Formula, Row
from betahat.typeset.layout.tables import Table

_AROUND_FORMULA, _AROUND_TABLE, _AROUND_ITEMS = 1.3, 2.8, 0.8
_SUBHEADING = 2.2
_MOST_ROWS = 200  # TeX holds a whole alignment in memory.


@dataclass
class Frame:
    """`heading` is the section in which it opens; `first` says that the section starts here.

    `starts` are the headings that a link must find here, which include those with no frame of their own.
    """

    heading: Any
    parent: Any = None
    first: bool = True
    parts: list[Any] = field(default_factory=list)
    starts: list[Any] = field(default_factory=list)


class _Slice(NamedTuple):
    """One row of a part. A `held` one is in a box with the row before it."""

    part: Any
    row: int
    height: float
    around: float
    held: bool


def _heights(part: Any) -> tuple[float, list[float]]:
    """The room that any piece of it needs, and that of each row."""
    if isinstance(part, Formula):
        return _AROUND_FORMULA, [part.row_height(row) for row in part.rows]
    if isinstance(part, Table):
        return _AROUND_TABLE + part.heights[0] + 2.8 * bool(part.caption), list(part.heights[1:])
    if part.kind == "heading":
        return 0, [_SUBHEADING]
    return (_AROUND_ITEMS, part.heights) if part.kind == "items" else (0, [part.height])


def _piece(part: Any, start: int, stop: int) -> Any:
    if not hasattr(part, "rows") or (start, stop) == (0, len(part.rows)):
        return part
    rows, after = list(part.rows[start:stop]), len(part.rows[stop:])
    if isinstance(part, (Formula, Table)):
        part = replace(part, before="" if start else part.before, after="" if after else part.after)
    if isinstance(part, Formula):
        if rows[0].resume:
            rows[0] = replace(rows[0], lines=[(rows[0].resume, rows[0].lines[0][1]), *rows[0].lines[1:]])
        return replace(part, rows=rows, label="", number="") if after else replace(part, rows=rows)
    if isinstance(part, Table):
        return replace(part, rows=rows, caption="" if start else part.caption, footer=max(0, part.footer - after))
    piece = copy(part)
    piece.rows = rows
    return piece


def _by_lines(part: Any, height: float) -> Any:
    """A row that is taller than `height` becomes one row for each of its lines."""
    if not isinstance(part, Formula):
        return part
    rows: list[Row] = []
    for row in part.rows:
        if (
            len(row.lines) < 3
            and not any(r"\begin" in right for _, right in row.lines)
            or part.row_height(row) <= height
        ):
            rows.append(row)
        else:
            lines = [Row([line]) for line in row.lines]
            reasoned = 0 if part.beside else -1
            lines[reasoned] = replace(lines[reasoned], reason=row.reason)
            rows += [replace(lines[0], resume=row.resume), *lines[1:]]
    return replace(part, rows=rows)


def _fitting(heights: list[float], start: int, room: float) -> int:
    """The end of the rows from `start` that fit."""
    while start < len(heights) and heights[start] <= room:
        start, room = start + 1, room - heights[start]
    return start


def _boxes(parts: Iterable[Any], height: float) -> list[Any]:
    """A box cannot be split, so a callout that is taller than `height`, or that turns a page, loses its box."""
    found: list[Any] = []
    opened: list[int] = []
    for part in parts:
        found.append(part)
        if part.kind == "callout":
            opened.append(len(found) - 1)
        elif part.kind == "close":
            inside = found[(start := opened.pop()) :]
            tall = sum(around + sum(rows) for around, rows in map(_heights, inside)) > height
            if part.boxed and (tall or any(one.kind in ("heading", "new_page") for one in inside)):
                found[start], found[-1] = (SimpleNamespace(**vars(end) | {"boxed": False}) for end in (inside[0], part))
    return found


def _reluctance(before: _Slice, after: _Slice) -> float:
    """What it costs to turn the page between two rows."""
    part = after.part
    if after.held or before.part.kind == "heading":
        return 100
    if part is before.part:
        short = len(part.rows) < (9 if isinstance(part, Table) else 5)
        return 1.5 if short or min(after.row, len(part.rows) - after.row) < 2 else 0.7
    if before.part.kind in ("paragraph", "callout") and part.kind in ("formula", "table", "items"):
        return 2.5  # A sentence goes with what it introduces.
    if part.kind == "heading":
        return 0
    concludes = isinstance(part, Formula) and part.rows[0].lines[0][1].startswith(r"\boxed")
    return 1.4 if concludes or getattr(part, "follows", False) else 0.1 + 0.15 * (part.kind == "formula")


def _slices(parts: Iterable[Any]) -> Iterator[_Slice]:
    boxes = 0
    for part in parts:
        around, heights = _heights(part)
        yield from (_Slice(part, row, tall, around, boxes > 0) for row, tall in enumerate(heights))
        boxes += {"callout": 1, "close": -1}.get(part.kind, 0) * getattr(part, "boxed", 0)


def _pages(parts: Sequence[Any], height: float) -> list[list[Any]]:
    """The fewest and most evenly filled frames that turn at natural places."""
    slices = list(_slices(parts))
    best: list[tuple[float, int, float]] = [(0, 0, 0)]
    for stop in range(1, len(slices) + 1):
        options: list[tuple[float, int, float]] = []
        used = 0.0
        for start in range(stop - 1, -1, -1):
            first = slices[start]
            used += first.height + first.around * (start == stop - 1 or slices[start + 1].part is not first.part)
            spare = height - used + _SUBHEADING * (first.part.kind == "heading")  # It is then the frame's title.
            if used - _SUBHEADING > height and options:
                break
            if spare >= 0 or not options:
                turn = _reluctance(slices[start - 1], first) if start else 0
                options.append((best[start][0] + turn + 0.5 + 2.5 * (spare / height) ** 2, start, spare))
        best.append(min(options))
    pages, stop = [], len(slices)
    while stop:
        _, start, spare = best[stop]
        page = [_joined(list(run), height) for _, run in groupby(slices[start:stop], lambda one: id(one.part))]
        pictures = sum(hasattr(part, "taller") for part in page)
        pages.append([part.taller(spare / pictures) if hasattr(part, "taller") else part for part in page])
        stop = start
    return pages[::-1]


def _joined(run: Sequence[_Slice], height: float) -> Any:
    """If one row is taller than a frame, a formula is set smaller, and a table does not repeat its header."""
    piece, tall = _piece(run[0].part, run[0].row, run[-1].row + 1), run[0].around + run[0].height
    if isinstance(piece, Formula) and tall > height:
        return replace(piece, size="tiny" if tall > 1.2 * height else "scriptsize")
    return replace(piece, header=[]) if isinstance(piece, Table) and tall > height and run[0].row else piece


def _run_in(heading: Any) -> Any:
    """A heading within a frame. To a template that knows of none, it is a paragraph."""
    text = Markup(r"\hypertarget{{{}}}{{}}\textbf{{{}}}").format(heading.label, heading.title)
    return SimpleNamespace(kind="paragraph", text=text, follows=False, heading=heading)


def frames(parts: Iterable[Any], height: float) -> list[Frame]:
    """A section starts a frame, and so does a new page. A subsection runs on, if that leaves the frames fuller."""
    runs: list[list[Any]] = [[]]
    for part in _boxes(parts, height):
        if part.kind == "new_page" or (part.kind == "heading" and part.depth == 0):
            runs.append([])
        if part.kind != "new_page" and (part.kind != "close" or part.boxed):
            runs[-1].append(_by_lines(part, height - _AROUND_FORMULA))
    found: list[Frame] = []
    top = current = None
    starts: list[Any] = []
    for page in (page for run in runs for page in _pages(run, height)):
        titled = False
        while page and page[0].kind == "heading":
            current, titled = page.pop(0), True
            top, starts = current if current.depth == 0 else top, [*starts, current]
            if current is top and (not page or page[0].kind == "heading"):
                found.append(Frame(top))  # It has no text of its own, but is still in the contents.
        if page:
            shown = [_run_in(part) if part.kind == "heading" else part for part in page]
            found.append(Frame(current, None if current is top else top, titled or not found, shown, starts))
            current, starts = next((part for part in page[::-1] if part.kind == "heading"), current), []
    return found


def pieces(parts: Iterable[Any], height: float) -> Iterator[Any]:
    """A table cannot break across pages, so a long one is cut into even pieces."""
    for whole in _boxes(parts, height):
        part, start = _by_lines(whole, height / 2), 0
        while isinstance(part, (Formula, Table)) and start < len(part.rows):
            if isinstance(part, Table):
                heights = _heights(part)[1]
                rest = sum(heights[start:])
                stop = max(start + 1, _fitting(heights, start, rest / ceil(rest / height) + 1))
            else:
                stop = min(start + _MOST_ROWS, len(part.rows))
            yield _piece(part, start, stop)
            start = stop
        if not start:
            yield part
