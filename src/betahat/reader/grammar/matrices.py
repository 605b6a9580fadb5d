"""Which glyphs make each entry of a matrix, where it is not only a matter of `&` and `\\\\`."""

from __future__ import annotations

from collections.abc import Sequence

from betahat.reader.glyphs.glyph import ENDINGS, OPERANDS, UNSEEN, WIDE_SPACE, Glyph, has

Row = Sequence[list[Glyph]]


def _entry(cell: list[Glyph], is_case: bool) -> list[Glyph]:
    cell = [glyph for glyph in cell if glyph.kind not in UNSEEN]
    if is_case and len(cell) > 1:  # Without its "if".
        cell = [glyph for glyph in cell if glyph.kind != "text"]
    if len(cell) > 2 and cell[0].text == cell[-1].text == "-":  # The rules on either side of a row vector.
        cell = cell[1:-1]
    while cell and cell[-1].kind == "punctuation":
        cell.pop()
    return cell


def entries(rows: Sequence[Row], is_cases: bool) -> list[Row]:
    """Without punctuation, or the empty entry that a stray `&` adds to a full row."""
    if len(rows[0]) == 1 and not is_cases:  # Entries may be divided by spaces alone.
        rows = [(blocks(row[0], False) or [row])[0] if len(row) == 1 else row for row in rows]
    width = max(sum(map(bool, row)) for row in rows)
    rows = [row[:-1] if len(row) == width + 1 and width and not row[-1] and all(row[:-1]) else row for row in rows]
    return [[_entry(cell, is_cases) for cell in row] for row in rows]


def blocks(body: list[Glyph], spaced: bool) -> list[Row] | None:
    r"""The entries of `[A \quad B]`, and if `spaced` of `[A \; B]` and `[A : B]`; None if it is a plain bracket."""
    if has(body, "row") or has(body, "relation") or has(body, "punctuation") and not spaced:
        return None
    found: list[list[Glyph]] = [[]]
    for index, glyph in enumerate(body):
        between = 0 < index < len(body) - 1 and body[index - 1].kind in ENDINGS and body[index + 1].kind in OPERANDS
        if between and (glyph.kind in ("gap", "tab") or spaced and glyph.text in (":", "down")):
            found.append([])
        elif glyph.kind in ("sign", "punctuation", "operator") and index:
            return None
        elif spaced and glyph.space == WIDE_SPACE and glyph.kind in OPERANDS and found[-1]:
            found.append([glyph])
        else:
            found[-1].append(glyph)
    return [found] if len(found) > 1 else None
