"""Whether the words and brackets of a row belong to its mathematics, or are said beside it."""

from __future__ import annotations

import re
from dataclasses import replace

from betahat.reader import symbols
from betahat.reader.glyphs.glyph import (
    ENDINGS,
    INFIX,
    OPERANDS,
    SCRIPTS,
    SPACING,
    WIDE_SPACE,
    Glyph,
    first_word,
    flat_text,
    has,
)
from betahat.reader.glyphs.relations import SQUIGGLE

_MANNER = re.compile(r"i\.?i\.?d\.?|ind(ep(endent(ly)?)?)?\.?|approx(imately)?\.?")
TAG = re.compile(r"\((\d+(\.\d+)*[a-z]?|[ivx]+|[*†]+|[A-Z]\.?\d+)\)")
_INDEX_CONDITION = re.compile(
    r"[ijklt](,[ijklt])*(=.*across.*|=\d(,\d)+|[≠∈<>≤≥].{1,20})|\d[≤<][ijklt](,[ijklt])*[≤<].+"
)


def ends_condition(row: list[Glyph], start: int, index: int) -> bool:
    glyph, after = row[index], row[index + 1 : index + 2]
    if glyph.kind == "arrow" or index == start + 1 or row[index - 1].kind not in (*ENDINGS, "punctuation"):
        return glyph.kind == "arrow"
    if glyph.kind == "text":
        return first_word(row[start].text) == "for" and first_word(glyph.text) in symbols.JOINING
    opens_statement = any(g.kind in ("word", "accent", "big") or g.text.isupper() for g in after)
    return glyph.kind in ("gap", "tab") or glyph.text in (",", ";") and opens_statement


def is_condition(glyphs: list[Glyph]) -> bool:
    return len(glyphs) < 30 and bool(_INDEX_CONDITION.fullmatch(flat_text(glyphs).replace(" ", "")))


def is_bracketed_remark(glyph: Glyph, apart: bool) -> bool:
    if glyph.kind != "group" or glyph.text not in ("(", "[") or not glyph.parts[0]:
        return False
    body = glyph.parts[0]
    if (
        body[0].text in ("=", "≈")
        and len(body) > 1
        or body[0].kind == "text"
        and first_word(body[0].text) in symbols.LINKING
    ):
        return True
    if apart:
        worded = has(body, "text") or len(body) == 1 and body[0].kind == "word"
        return worded or has(body, "relation") or bool(TAG.fullmatch(flat_text([glyph]).replace(" ", "")))
    return glyph.space == WIDE_SPACE and (body[0].kind == "text" or is_condition(body) or has(body, "relation"))


def named(row: list[Glyph], is_first: bool) -> list[Glyph]:
    """Tell by its neighbours whether text names a quantity or says something, and whether → means "implies"."""
    if not any(glyph.kind in ("text", "word", "gap") or glyph.text in ("→", "←") for glyph in row):
        return row
    seen = [index for index, glyph in enumerate(row) if glyph.kind not in SPACING]
    signs = [index for index in seen if row[index].kind == "relation" and row[index].text not in "→←"]
    result = list(row)
    for place, index in enumerate(seen):
        glyph = row[index]
        before = result[seen[place - 1]] if place else None
        after = row[seen[place + 1]] if place + 1 < len(seen) else None
        if glyph.kind == "relation" and glyph.text == "→" and glyph.detail in ("", SQUIGGLE):
            if signs and index < signs[-1] and (before is None or signs[0] < index):
                result[index] = replace(glyph, kind="arrow", text="implies")
        elif before and before.text == "~" and after and _MANNER.fullmatch(glyph.text):
            before.detail, result[index] = glyph.text, replace(glyph, kind="gap")
        elif glyph.kind == "group" and before is None and _is_label(row, index):
            result[index] = Glyph("text", flat_text([glyph]), glyph.span)
        elif glyph.kind == "relation" and glyph.text == "←" and after and after.kind == "text" and signs:
            result[index] = replace(glyph, kind="gap")
        elif glyph.kind == "text" and glyph.text and first_word(glyph.text) not in symbols.LINKING:
            is_operand = before and before.kind in INFIX or after and after.kind in ("relation", "operator", *SCRIPTS)
            is_operand = is_operand or after and after.kind in ("sign", "group") and after.space != WIDE_SPACE
            is_operand = is_operand or before and before.kind in OPERANDS | SCRIPTS and glyph.space != WIDE_SPACE
            apart = (
                before is not None
                and before.kind in ENDINGS
                and row[index - 1].kind in SPACING
                and not signs[-1:] > [index]
            )
            in_margin = [each.kind for each in row[max(index - 2, 0) : index]] == ["tab", "tab"]
            leads_in = glyph.text.count(" ") > 1 and after is not None and after.kind in OPERANDS
            if (
                is_operand
                and not (apart or in_margin and leads_in)
                and (glyph.text[0] not in "([,.;" or glyph.detail == "reference")
                and not glyph.text.endswith(":")
            ):
                result[index] = replace(glyph, kind="word", detail="roman")
        elif glyph.kind == "word" and glyph.detail == "roman":
            side = [other.kind for other in row[max(0, index - 2) : index]]
            is_unit = (
                side == ["relation", "number"] and glyph.text.islower() and (not after or after.kind == "relation")
            )
            is_line = len(seen) == 1 and not is_first and len(glyph.text) > 4 and glyph.text[1:].islower()
            if is_unit or is_line or _is_prose(glyph, before, after, row[index - 1]):
                result[index] = replace(glyph, kind="text")
    return result


def _is_label(row: list[Glyph], index: int) -> bool:
    is_tag = TAG.fullmatch(text := flat_text([row[index]])) or re.fullmatch(r"\([a-h]\)", text)
    return bool(is_tag) and has(row[index + 1 : index + 2], "gap")


def _is_prose(word: Glyph, before: Glyph | None, after: Glyph | None, neighbour: Glyph) -> bool:
    """Whether one word is a remark ("symmetry", "dollars") or an opening ("Differentiating"), and not a name."""
    if before and before.kind == "text" and not before.text:  # The opening of an \intertext.
        return True
    if before is None:
        is_long = len(word.text) > 5 and word.text[1:].islower()
        return after is not None and (
            after.text == ":" or is_long and after.space == WIDE_SPACE and after.kind != "relation"
        )
    if before.kind not in ENDINGS and before.kind != "punctuation" or after is not None and after.kind != "punctuation":
        return False
    return neighbour.kind in SPACING or word.space == WIDE_SPACE and word.text.islower()
