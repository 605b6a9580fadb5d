"""Cutting parts that are too long: into frames for slides, and into pieces that TeX can page for an article."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

from betahat.typeset.displays import Formula, Row
from betahat.typeset.tables import Table

_AROUND_FORMULA, _AROUND_TABLE, _AROUND_ITEMS = 1.3, 2.8, 0.8
_MOST_ROWS = 200  # TeX holds a whole alignment in memory.


@dataclass
class Frame:
    """`heading` is the section that it belongs to; `first` says that the section starts here.

    `starts` are the headings that a link must find here, which include those with no frame of their own.
    """

    heading: Any
    parent: Any = None
    first: bool = True
    parts: list[Any] = field(default_factory=list)
    starts: list[Any] = field(default_factory=list)


class _Slice(NamedTuple):
    """One row of a part."""

    part: Any
    row: int
    height: float
    around: float


def _heights(part: Any) -> tuple[float, list[float]]:
    """The room that any piece of it needs, and that of each row."""
    if isinstance(part, Formula):
        return _AROUND_FORMULA, [part.row_height(row) for row in part.rows]
    if isinstance(part, Table):
        return _AROUND_TABLE + part.heights[0] + 2.8 * bool(part.caption), list(part.heights[1:])
    return (_AROUND_ITEMS, part.heights) if part.kind == "items" else (0, [part.height])


def _piece(part: Any, start: int, stop: int) -> Any:
    if not hasattr(part, "rows") or (start, stop) == (0, len(part.rows)):
        return part
    rows, after = list(part.rows[start:stop]), len(part.rows[stop:])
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


def _reluctance(before: _Slice, after: _Slice) -> float:
    """What it costs to turn the page between two rows."""
    part = after.part
    if part is before.part:
        return 1.1 if min(after.row, len(part.rows) - after.row) < 2 or len(part.rows) < 5 else 0.7
    if before.part.kind in ("paragraph", "callout") and part.kind != "paragraph":
        return 1.2  # A sentence goes with what it introduces.
    return 1.2 if getattr(part, "follows", False) else 0.25 * (part.kind == "formula")


def _pages(parts: Sequence[Any], height: float) -> list[list[Any]]:
    """The fewest and most evenly filled frames that turn at natural places."""
    slices = []
    for part in parts:
        around, heights = _heights(part)
        slices += [_Slice(part, row, tall, around) for row, tall in enumerate(heights)]
    best: list[tuple[float, int]] = [(0, 0)]
    for stop in range(1, len(slices) + 1):
        options: list[tuple[float, int]] = []
        used = 0.0
        for start in range(stop - 1, -1, -1):
            first = slices[start]
            used += first.height + first.around * (start == stop - 1 or slices[start + 1].part is not first.part)
            if used > height and options:
                break
            turn = _reluctance(slices[start - 1], first) if start else 0
            emptiness = (1 - used / height) ** 2 + 0.5 * (used < height / 5)  # A lone sentence makes a poor frame.
            options.append((best[start][0] + turn + 0.5 + emptiness, start))
        best.append(min(options))
    pages, stop = [], len(slices)
    while stop:
        start = best[stop][1]
        pages.append([_joined(list(run), height) for _, run in groupby(slices[start:stop], lambda one: id(one.part))])
        stop = start
    return pages[::-1]


def _joined(run: Sequence[_Slice], height: float) -> Any:
    """If one row is taller than a frame, a formula is set smaller, and a table does not repeat its header."""
    piece, tall = _piece(run[0].part, run[0].row, run[-1].row + 1), run[0].around + run[0].height
    if isinstance(piece, Formula) and tall > height:
        return replace(piece, size="tiny" if tall > 1.2 * height else "scriptsize")
    return replace(piece, header=[]) if isinstance(piece, Table) and tall > height and run[0].row else piece


def frames(parts: Iterable[Any], height: float) -> list[Frame]:
    """Each heading starts a frame, and so does a new page."""
    whole, top = [Frame(None)], None
    for part in parts:
        last = whole[-1]
        if part.kind == "heading":
            top = part if part.depth == 0 else top
            whole.append(Frame(part, None if top is part else top, starts=[*([] if last.parts else last.starts), part]))
        elif part.kind == "new_page" and last.parts:
            whole.append(Frame(last.heading, last.parent, False))
        elif part.kind not in ("close", "new_page"):
            last.parts.append(_by_lines(part, height - _AROUND_FORMULA))
    return [
        replace(frame, parts=page, first=False, starts=[]) if number else replace(frame, parts=page)
        for frame in whole
        for number, page in enumerate(_pages(frame.parts, height) or [[]])
    ]


def pieces(parts: Iterable[Any], height: float) -> Iterator[Any]:
    """A table cannot break across pages, so a long one is cut into even pieces."""
    for whole in parts:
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
