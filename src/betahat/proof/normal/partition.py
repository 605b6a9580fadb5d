"""Blocks and constant matrices. A dimension may be cut into segments, each with a selector S: S'S = I, ΣSS' = I.

The first cut of a dimension holds for the whole statement; when one is needed, the attempt starts again. Blocks that
cut it another way, as [Z, X] does beside [X, Z], get selectors of their own, and nothing is known of how the two meet.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.scalars import NO_DUMMIES
from betahat.proof.normal.words import ONES, SELECTOR, UNIT, Letter, Poly, add, scalar_poly
from betahat.proof.ratio import Ratio
from betahat.proof.verdict import Undecided

Sizes = tuple[Expr, ...]


class Cut(Exception):
    """`Cut(dimension, sizes)` asks for a new attempt."""


@dataclass(frozen=True)
class Segment:
    """`selector` is the empty word when the segment is the whole dimension."""

    offset: Expr
    size: Expr
    selector: str


def _sizes(forms: Forms, length: Expr) -> list[Expr]:
    if length.is_Integer and length.p <= forms.small:
        return [ONE] * length.p
    return [size for part in forms.cuts[length] for size in _sizes(forms, part)] if length in forms.cuts else [length]


def segments(forms: Forms, length: Expr) -> list[Segment]:
    return forms.remember(forms.segments, length, _segments, forms, length)


def _segments(forms: Forms, length: Expr, other: Sizes = ()) -> list[Segment]:
    """By the first cut, or by another."""
    sizes, offset, found = other or _sizes(forms, length), sp.S.Zero, []
    if len(sizes) == 1:
        return [Segment(offset, length, "")]
    for size in sizes:
        if not size.is_positive and not forms.positive(forms.size(size)):
            forms.use(m.Greater(size, 0))
        found.append(Segment(offset, size, _selector(forms, offset, size, length, other)))
        offset += size
    return found


def _selector(forms: Forms, offset: Expr, size: Expr, length: Expr, other: Sizes) -> str:
    def build() -> Expr:
        above, below = ([] if rows == 0 else [[m.Zeros(rows, size)]] for rows in (offset, length - offset - size))
        return m.Unit(offset + 1, length) if size is ONE else m.blocks([*above, [m.Eye(size)], *below])

    return forms.letter((SELECTOR, offset, length, other), lambda: Letter(SELECTOR, length, size, build, content=other))


def selectors_meet(forms: Forms, letters: str) -> Poly | None:
    if forms.letters[letters[0]].content != forms.letters[letters[1]].content:
        return None
    return {"": forms.one} if forms.flip(letters) == letters else {}


def frame(forms: Forms, poly: Poly, size: Expr) -> list[Segment]:
    """The segments in which a square matrix is written."""
    ends = (forms.letters[way[0]] if way else None for word in poly for way in (word, forms.flip(word)))
    cuts = {end.content if end and end.kind == SELECTOR else () for end in ends}
    return _segments(forms, size, *cuts) if len(cuts) == 1 and cuts != {()} else segments(forms, size)


def identity(forms: Forms, length: Expr) -> Poly:
    return {part.selector + forms.flip(part.selector): forms.one for part in segments(forms, length)}


def ones_letter(forms: Forms, size: Expr) -> str:
    return "" if size is ONE else forms.letter((ONES, size), lambda: Letter(ONES, size, ONE, lambda: m.Ones(size)))


def ones(forms: Forms, length: Expr) -> Poly:
    return {part.selector + ones_letter(forms, part.size): forms.one for part in segments(forms, length)}


def unit_letter(forms: Forms, index: Expr, size: Expr) -> str:
    def make() -> Letter:
        return Letter(UNIT, size, ONE, lambda: m.Unit(index, size), forms.dummies_among(index.free_symbols), index)

    return forms.letter((UNIT, index, size), make)


def delta(forms: Forms, first: Expr, second: Expr) -> Ratio | None:
    """One for equal indices and zero for distinct ones, where that is known."""
    gap = first - second
    if gap.is_Integer:
        return forms.zero if gap else forms.one
    for known in (gap, -gap):
        if known in forms.distinct:
            forms.used |= forms.distinct[known]
            return forms.zero
    sizes = all(symbol.is_positive for symbol in gap.free_symbols)  # As between the first row and the last.
    return forms.zero if sizes and forms.nonzero(forms.size(gap)) else None


def unit(forms: Forms, index: Expr, length: Expr) -> Poly:
    if length is ONE:
        return {"": forms.one}
    if forms.lengths.get(index) == length and len(segments(forms, length)) == 1:  # Spares SymPy's slow questions.
        return {unit_letter(forms, index, length): forms.one}
    if index.is_nonpositive or (index - length).is_positive:
        raise Undecided(f"index {index} is outside the range 1 to {length}")
    parts = segments(forms, length)
    dummies = forms.dummies_among(index.free_symbols)
    if len(dummies) == 1:
        (dummy,) = dummies
        offset, size = index - dummy, forms.lengths[dummy]
        for part in parts:
            if (part.offset, part.size) == (offset, size):
                return {part.selector + unit_letter(forms, dummy, size): forms.one}
        sizes = [side for side in (offset, size, length - offset - size) if side != 0]
        if len(parts) == 1 and not offset.has(dummy) and not any(side.is_negative for side in sizes):
            raise Cut(length, sizes)
    if len(parts) == 1:
        return {unit_letter(forms, index, length): forms.one}
    for part in parts:
        within = index - part.offset
        if part.size is ONE and within == 1:
            return {part.selector: forms.one}
        ends = part is parts[-1] and (index == length or (within.is_Integer and within > 0))
        if part.size is not ONE and (ends or _inside(forms, within, part.size)):
            return {part.selector + unit_letter(forms, within, part.size): forms.one}
    if any(part.size is not ONE for part in parts):
        return pieces(forms, m.Unit(index, length))
    own = forms.flip(unit_letter(forms, index, length))
    weights = [forms.scalar(forms.reduce(own + unit_letter(forms, part.offset + 1, length))) for part in parts[:-1]]
    weights.append(forms.one - sum(weights, forms.zero))
    return {part.selector: weight for part, weight in zip(parts, weights, strict=True) if weight}


def _inside(forms: Forms, index: Expr, length: Expr) -> bool:
    """Whether the index runs from 1 to the length at most: by its form, or because the statement uses it so."""
    return bool(index.is_positive and (length - index).is_nonnegative) or (index, length) in forms.ranges()


def pieces(forms: Forms, matrix: Expr, facing: Poly | None = None) -> Poly:
    """A matrix about which nothing is known, as one new letter for each block.

    Where it is to multiply a column, the blocks that meet only zeros are left out, and their facts with them.
    """
    dummies = forms.dummies_among(matrix.free) if forms.lengths else NO_DUMMIES

    def piece(row: Segment, col: Segment) -> Poly:
        def build() -> Expr:
            if row.size is ONE and col.size is ONE and not m.is_scalar(matrix):
                return m.Entry(matrix, row.offset + 1, col.offset + 1)
            left = [m.Transposed(forms.word_tree(row.selector))] if row.selector else []
            return m.times(*left, matrix, *([forms.word_tree(col.selector)] if col.selector else []))

        return forms.opaque((matrix, row.selector, col.selector), row.size, col.size, build, dummies)

    rows, cols = (segments(forms, side) for side in matrix.shape)
    cols = [col for col in cols if facing is None or any(word.startswith(col.selector) for word in facing)]
    return join(forms, [[piece(row, col) for col in cols] for row in rows], rows, cols)


def join(forms: Forms, grid: Sequence[Sequence[Poly]], rows: Sequence[Segment], cols: Sequence[Segment]) -> Poly:
    return forms.combine(
        (row.selector + word + forms.flip(col.selector), value)
        for row, band in zip(rows, grid, strict=True)
        for col, block in zip(cols, band, strict=True)
        for word, value in block.items()
    )


def split(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> list[list[Poly]]:
    """The blocks of a matrix."""
    heights = frame(forms, poly, rows) if rows == cols else segments(forms, rows)
    widths = heights if rows == cols else segments(forms, cols)
    if len(heights) == len(widths) == 1:
        return [[poly]]
    bands = [forms.multiply({forms.flip(row.selector): forms.one}, poly) for row in heights]
    return [[forms.multiply(band, {col.selector: forms.one}) for col in widths] for band in bands]


def embeddings(forms: Forms, sizes: Sequence[Expr]) -> list[Poly]:
    """For blocks of these sizes, the matrices that put each in its place."""
    length = sp.Add(*sizes)
    whole = segments(forms, length)
    if len(sizes) > 1 and len(whole) == 1:
        raise Cut(length, list(sizes))
    inner = [segments(forms, size) for size in sizes]
    cut = tuple(part.size for parts in inner for part in parts)
    if cut != tuple(part.size for part in whole):
        if length.is_Integer:  # A finer grain will serve both.
            raise Undecided(f"the dimension {length} is cut into blocks in two different ways")
        whole = _segments(forms, length, cut)
    places = iter(whole)
    return [add(*({next(places).selector + forms.flip(p.selector): forms.one} for p in parts)) for parts in inner]


def constants_meet(forms: Forms, row: Letter, column: Letter) -> Poly | None:
    """The product of two constant vectors."""
    if UNIT.upper() == row.kind and column.kind == UNIT:
        known = delta(forms, row.content, column.content)
        return None if known is None else scalar_poly(known)
    return {"": forms.size(column.rows) if row.kind.lower() == column.kind else forms.one}
