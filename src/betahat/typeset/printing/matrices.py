"""A grid of printed cells as a matrix that fits the page."""

from __future__ import annotations

from collections.abc import Sequence

from betahat.typeset.printing.metrics import TEXT, measure
from betahat.typeset.printing.wrapping import stacked

DOTS = r"\cdots"
_SHAPES = {"square": ("bmatrix", "[", "]"), "round": ("pmatrix", "(", ")")}


def _dotted(grid: Sequence[Sequence[str]]) -> list[list[str]]:
    """Dots run down in a row of dots, and slant where that crosses a column of them."""
    across = [all(cell == DOTS for cell in column) for column in zip(*grid, strict=True)]
    if len(grid) == 1:
        return [list(grid[0])]
    return [
        [r"\ddots" if gap else r"\vdots" for gap in across] if all(cell == DOTS for cell in row) else list(row)
        for row in grid
    ]


def _body(grid: Sequence[Sequence[str]], web: bool) -> str:
    rows = [" & ".join(row) for row in grid]
    text = "".join(rows)
    gap = "[2ex]" if r"\dfrac" in text else "[0.7ex]" if r"\frac" in text or r"\sum" in text else ""
    # A row that starts with a bracket would be read as the argument of the line break.
    return (r" \\" + ("" if web else gap) + " ").join("{}" + row if row.startswith("[") else row for row in rows)


def matrix(grid: Sequence[Sequence[str]], brackets: str, room: float, web: bool, bar: int = 0) -> str:
    """A rule follows column `bar`. A matrix wider than `room` comes in parts, between which a line may break."""
    environment, opening, closing = _SHAPES[brackets]
    cells = [
        [stacked(cell, room - 4) if measure(cell, TEXT).width > room - 4 else cell for cell in row]
        for row in _dotted(grid)
    ]
    parts: list[list[int]] = [[]]
    used = 0.0
    for place, column in enumerate(zip(*cells, strict=True)):
        wide = max(measure(cell, TEXT).width for cell in column) + 1
        if parts[-1] and used + wide > room - 3:
            parts, used = [*parts, []], 0
        parts[-1].append(place)
        used += wide
    if len(parts) == 1 and not bar and len(parts[0]) <= 10:  # amsmath's matrices take ten columns.
        return rf"\begin{{{environment}}} {_body(cells, web)} \end{{{environment}}}"
    pieces = []
    for part in parts:
        columns = "".join("c|" if place + 1 == bar else "c" for place in part)
        body = _body([[row[place] for place in part] for row in cells], web)
        left, right = opening if part is parts[0] else ".", closing if part is parts[-1] else "."
        pieces.append(rf"\left{left} \begin{{array}}{{{columns}}} {body} \end{{array}} \right{right}")
    return " ".join(pieces)
