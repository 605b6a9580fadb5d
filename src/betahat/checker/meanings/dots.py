"""Matrices written out, and the dots in sums and matrices: the general term is found from the terms on either side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy as sp

from betahat import model as m
from betahat.checker.meanings.hypotheses import is_index
from betahat.checker.meanings.scope import Scope, Unknown, index_symbol
from betahat.model import Expr, ShapeError
from betahat.reader import syntax as s

ROW, COLUMN, TERM = index_symbol("r"), index_symbol("c"), index_symbol("u")
_NO_PATTERN = "we cannot tell what the dots stand for"


class _Differs(Exception):
    pass


def _between(first: Any, last: Any, index: Expr, spans: set[Expr]) -> Any:
    """The term that is `first` at index 1 and `last` further on. `spans` collects how much further."""
    if first == last:
        return first
    if isinstance(first, (m.Node, sp.Tuple)) or isinstance(last, (m.Node, sp.Tuple)):
        first, last = _spread(first, last), _spread(last, first)
        if type(first) is not type(last) or len(first.args) != len(last.args) or isinstance(first, m.Variable):
            raise _Differs
        return type(first)(*(_between(a, b, index, spans) for a, b in zip(first.args, last.args, strict=True)))
    if not (getattr(first, "is_integer", False) and getattr(last, "is_integer", False)):
        raise _Differs
    spans.add(sp.expand(last - first))
    return first + index - 1


def _spread(term: Expr, other: Expr) -> Expr:
    """On a diagonal, a square stands for a product and a variance for a covariance."""
    if isinstance(term, m.Power) and term.exponent == 2 and isinstance(other, m.Times):
        return m.Times(term.base, term.base)
    if isinstance(term, m.Variance) and type(other) is m.Covariance:
        return m.Covariance(term.arg, *term.args)
    return term


def _same(first: Expr, second: Expr) -> bool:
    try:
        spans: set[Expr] = set()
        _between(first, second, TERM, spans)
        return not spans
    except (_Differs, ShapeError):
        return False


class Run(NamedTuple):
    """The places from `start` to `end` hold one pattern in each line. Its `length` is None if nothing varies."""

    start: int
    end: int
    bodies: list[Expr]
    length: Expr | None


def _follows(line: Sequence[Any], body: Expr, index: Expr, places: dict[int, Expr]) -> bool:
    """Whether each term that is written out is the general term at its own value of the index."""
    terms = (m.replace(body, {index: at}) if index in m.free(body) else body for at in places.values())
    return all(_same(term, line[place]) for term, place in zip(terms, places, strict=True))


def _run(lines: Sequence[Sequence[Expr | None]], gap: int, index: Expr) -> Run:
    """The widest run round the dots at `gap` that fits every line."""
    for start in range(gap):
        for end in range(len(lines[0]) - 1, gap, -1):
            spans: set[Expr] = set()
            try:
                bodies = [_between(line[start], line[end], index, spans) for line in lines]
                length = spans.pop() + 1 if spans else None
                places = {place: sp.Integer(place - start + 1) for place in range(start + 1, gap)}
                places |= {place: (length or 0) - (end - place) for place in range(gap + 1, end)}
                one_length = not spans and not (length is not None and length.is_nonpositive)
                if one_length and all(
                    _follows(line, body, index, places) for line, body in zip(lines, bodies, strict=True)
                ):
                    return Run(start, end, bodies, length)
            except (_Differs, ShapeError):
                continue
    raise Unknown(_NO_PATTERN)


def _extent(scope: Scope, node: s.Node, run: Run, which: str) -> Expr:
    """The length of a run in a matrix. That of w₍ᵢ₎, …, w₍ₘ₎ would change with i, and so is no size."""
    if run.length is None:
        return scope.local_size(node, which)
    if any(is_index(each) and run.length.coeff(each).is_negative for each in run.length.free_symbols):
        raise Unknown(_NO_PATTERN)
    return run.length


def _only_gap(places: list[int]) -> int:
    if len(places) != 1:
        raise Unknown(_NO_PATTERN)
    return places[0]


def _written(cells: Sequence[Expr | None]) -> list[Expr]:
    """Those that are not dots."""
    return [cell for cell in cells if cell is not None]


def series(scope: Scope, terms: Sequence[Expr | None]) -> list[Expr]:
    """The terms of a sum, with one Σ for the dots, which are None, and the terms that they continue."""
    run = _run([terms], _only_gap([place for place, term in enumerate(terms) if term is None]), TERM)
    length = scope.m.n if run.length is None else run.length
    return _written([*terms[: run.start], m.SumOver(run.bodies[0], TERM, 1, length), *terms[run.end + 1 :]])


def _is_gap(cell: s.Node) -> bool:
    return isinstance(cell, (s.Dots, s.Blank))


def _diagonal(scope: Scope, node: s.Node, rows: Sequence[Sequence[s.Node]]) -> Expr | None:
    square = all(len(row) == len(rows) for row in rows)
    off = (cell for i, row in enumerate(rows) for j, cell in enumerate(row) if i != j)
    if not square or len(rows) < 3 or not all(_is_gap(cell) or getattr(cell, "digits", "") == "0" for cell in off):
        return None
    cells = [[row[place]] for place, row in enumerate(rows)]
    return m.Diagonal(matrix(scope, node, cells)) if any(_is_gap(row[0]) for row in cells) else None


def _stretched(cell: Expr, height: Expr | None, width: Expr | None) -> Expr:
    """The block that a run of cells fills. A run may also be of rows, one below the other, or of columns."""
    if height is None and width is None:
        return cell
    rows, columns = m.shape(cell)
    if (height is not None and rows != 1) or (width is not None and columns != 1):
        raise Unknown(_NO_PATTERN)
    if not m.is_scalar(cell):
        cell = m.Entry(cell, 1 if rows == 1 else ROW, 1 if columns == 1 else COLUMN)
    size = (rows if height is None else height, columns if width is None else width)
    return m.Ones(*size) if cell == 1 else m.Zeros(*size) if cell == 0 else m.Table(cell, ROW, COLUMN, *size)


def _open_size(scope: Scope, node: s.Node, cells: Sequence[Expr], of_blocks: bool) -> Expr:
    """That of a row or a column of nothing but 0s among blocks is left to its use."""
    if any(cell != 0 for cell in cells) or not of_blocks:
        return sp.S.One
    size = scope.flexible(f"size(0, line {node.span.line}:{node.span.column})")
    scope.state.variables[str(size)] = m.Zeros(size)
    return size


def _assembled(scope: Scope, node: s.Node, grid: list[list[Expr]], of_blocks: bool) -> Expr:
    """Blocks side by side. A 0 or a 1 takes the shape that its neighbours leave for it."""
    if len(grid) == 1 == len(grid[0]):
        return grid[0][0]
    shaped = [[None if cell is sp.S.Zero or cell is sp.S.One else m.shape(cell) for cell in row] for row in grid]
    heights = [
        next((size[0] for size in row if size), None) or _open_size(scope, node, cells, of_blocks)
        for row, cells in zip(shaped, grid, strict=True)
    ]
    widths = [
        next((size[1] for size in column if size), None) or _open_size(scope, node, cells, of_blocks)
        for column, cells in zip(zip(*shaped, strict=True), zip(*grid, strict=True), strict=True)
    ]
    for row, sizes, height in zip(grid, shaped, heights, strict=True):
        for place, (size, width) in enumerate(zip(sizes, widths, strict=True)):
            if size:
                scope.conform(size[0], height)
                scope.conform(size[1], width)
            elif (height, width) != (1, 1):
                row[place] = (m.Zeros if row[place] == 0 else m.Ones)(height, width)
    return m.blocks(grid)


def _mirrored(cell: Expr) -> Expr:
    """Below the diagonal of X'X, writers put Σx₁x₂ for Σx₂x₁."""
    if not (isinstance(cell, m.SumOver) and isinstance(cell.body, m.Times) and len(cell.body.args) == 2):
        return cell
    first, second = cell.body.args
    alike = all(isinstance(factor, m.Entry) for factor in (first, second)) and first.matrix == second.matrix
    earlier = alike and first.col.is_Integer and (not second.col.is_Integer or first.col < second.col)
    return cell.with_operands(m.Times(second, first)) if earlier else cell


def matrix(scope: Scope, node: s.Node, rows: Sequence[Sequence[s.Node]]) -> Expr:
    if (diagonal := _diagonal(scope, node, rows)) is not None:
        return diagonal
    rows = [row for row in rows if not all(isinstance(cell, s.Blank) for cell in row)]
    across = [place for place, row in enumerate(rows) if all(map(_is_gap, row))]
    full = [row for place, row in enumerate(rows) if place not in across]
    if not full or len({len(row) for row in full}) > 1:
        raise Unknown("the rows of this matrix differ in length")
    grid = [[None if _is_gap(cell) else scope.build(cell) for cell in row] for row in full]
    if across and len(grid) == len(grid[0]) - 1:
        grid = [
            [
                _mirrored(cell) if cell is not None and column < place + (place >= across[0]) else cell
                for column, cell in enumerate(row)
            ]
            for place, row in enumerate(grid)
        ]
    down = sorted({place for row in grid for place, cell in enumerate(row) if cell is None})
    widths: list[Expr | None] = [None] * len(grid[0])
    if down:
        run = _run(grid, _only_gap(down), COLUMN)
        grid = [[*row[: run.start], body, *row[run.end + 1 :]] for row, body in zip(grid, run.bodies, strict=True)]
        widths[run.start : run.end + 1] = [_extent(scope, node, run, "width")]
    cells = [_written(row) for row in grid]
    heights: list[Expr | None] = [None] * len(cells)
    if across:
        gap = _only_gap(across)
        columns = [[*column[:gap], None, *column[gap:]] for column in zip(*cells, strict=True)]
        run = _run(columns, gap, ROW)
        cells[run.start : run.end] = [run.bodies]
        heights[run.start : run.end] = [_extent(scope, node, run, "height")]
    blocks = [
        [_stretched(cell, height, width) for cell, width in zip(row, widths, strict=True)]
        for row, height in zip(cells, heights, strict=True)
    ]
    return _assembled(scope, node, blocks, not all(m.is_scalar(cell) for row in cells for cell in row))
