"""A table that fits the page: its text wraps; if that is not enough it is set smaller, and then comes in parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from betahat.errors import BetahatError
from betahat.typeset.document import Tabular
from betahat.typeset.layout.displays import SMALLER
from betahat.typeset.layout.inline import Inline
from betahat.typeset.printing.metrics import LINE, TEXT, measure

_PADDING, _WIDEST_WORD = 1.25, 15


@dataclass(frozen=True)
class Table:
    """A column with a width wraps at it. The last `footer` rows come under a rule."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]
    align: str
    widths: Sequence[float]
    heights: Sequence[float]
    caption: Any = ""
    footer: int = 0
    small: bool = False
    before: str = ""  # Comments.
    after: str = ""
    kind: str = field(default="table", init=False)


def _shared(natural: Sequence[float], least: Sequence[float], room: float) -> list[float]:
    """Narrow the widest columns first."""
    cap = max(natural)
    while True:
        widths = [max(floor, min(wide, cap)) for wide, floor in zip(natural, least, strict=True)]
        if sum(widths) + _PADDING * len(widths) <= room or cap < 1:
            return widths
        cap = min(cap, room) - 0.5


def tables(block: Tabular, inline: Inline, room: float, paged: bool) -> Iterator[Table]:
    """Each part of a wide table repeats the first column."""
    count = len(block.header) or max((len(row) for row in block.rows if row is not ...), default=1)
    body = [[...] * count if row is ... else list(row) for row in (*block.rows, *block.footer)]
    align = block.align or "l" + "r" * (count - 1)
    if any(len(row) != count for row in body) or len(align) != count or set(align) - set("lcr"):
        raise BetahatError(f"every row of this table needs {count} cells, and align one of l, c, r for each")
    grid = [list(block.header) or [""] * count, *body]
    extents = [[inline.extent(cell) for cell in row] for row in grid]
    natural = [max(row[place][0] for row in extents) for place in range(count)]
    least = [
        min(
            natural[place],
            max(_floor(inline, row[place], size[place][1]) for row, size in zip(grid, extents, strict=True)),
        )
        for place in range(count)
    ]
    small = paged and sum(least) + _PADDING * count > room
    room = room / SMALLER - 0.2 * count if small else room  # The padding does not shrink.
    parts = [[0]]
    for place in range(1, count):
        if paged and len(parts[-1]) > 1 and sum(least[at] + _PADDING for at in (*parts[-1], place)) > room:
            parts.append([0])
        parts[-1].append(place)
    for part in parts:
        widths = _shared([natural[at] for at in part], [least[at] for at in part], room)
        heights = [
            max(_height(inline, row[at], sizes[at][0], wide) for at, wide in zip(part, widths, strict=True))
            for row, sizes in zip(grid, extents, strict=True)
        ]
        header, *rows = ([inline.markup(row[at]) for at in part] for row in grid)
        yield Table(
            header if block.header else [],
            rows,
            "".join(align[at] for at in part),
            [round(wide + 0.05, 1) if wide < natural[at] else 0 for at, wide in zip(part, widths, strict=True)],
            heights,
            inline.markup(block.caption if part is parts[0] else ""),
            len(block.footer),
            small,
        )


def _floor(inline: Inline, cell: Any, widest: float) -> float:
    """A formula stays whole, but a very long word can be broken."""
    return max([min(widest, _WIDEST_WORD), *(piece.width for piece in inline.pieces(cell) if piece.math)])


def _height(inline: Inline, cell: Any, natural: float, width: float) -> float:
    tallest = max([LINE, *(measure(piece.text, TEXT).height for piece in inline.pieces(cell) if piece.math)])
    return tallest * (ceil(1.2 * natural / width) if natural > width else 1) + 0.25
