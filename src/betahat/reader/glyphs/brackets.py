"""Pair the brackets and bars of a row into groups. One without a partner becomes an "error" glyph."""

from __future__ import annotations

from betahat.reader import limits
from betahat.reader.glyphs.glyph import ENDINGS, OPERANDS, SCRIPTS, SPACING, Glyph, flat_text, has
from betahat.reader.symbols import CLOSING

_INVOLVED = frozenset({"open", "close", "bar", "relation"})


def nested(glyphs: list[Glyph]) -> list[Glyph]:
    if not any(glyph.kind in _INVOLVED or glyph.text in ("Sigma", "Pi") for glyph in glyphs):
        return glyphs
    row: list[Glyph] = []
    opened: list[int] = []
    for index, glyph in enumerate(glyphs):
        if glyph.kind == "open":
            opened.append(len(row))
        elif glyph.kind == "close":
            glyph = _close(row, opened, glyph)
            if glyph.detail == "bracket" and glyphs[index].text == "[" and has(glyphs[index + 1 : index + 3], "sub"):
                glyph = Glyph("bar", "|", glyph.span, "right")  # The limits of an integral.
        elif opened and glyph.kind == "relation" and _is_aligned(glyphs, index):
            _abandon(row, opened)  # A bracket may run over rows, but not into the next step.
        row.append(glyph)
    _abandon(row, opened)
    return _level(row)


def _is_aligned(glyphs: list[Glyph], index: int) -> bool:
    return glyphs[index - 1].kind in ("tab", "row") or index + 1 < len(glyphs) and glyphs[index + 1].kind == "tab"


def _abandon(row: list[Glyph], opened: list[int]) -> None:
    for index in opened:
        row[index] = Glyph("error", f"this {row[index].text} is never closed", row[index].span, "bracket")
    opened.clear()


def _close(row: list[Glyph], opened: list[int], closing: Glyph) -> Glyph:
    sign = CLOSING[closing.text]
    if not opened:
        return Glyph("error", f"this {sign} closes nothing", closing.span, "bracket")
    start = opened.pop()
    opening, *body = row[start:]
    del row[start:]
    bracket = opening.text if opening.text == closing.text else opening.text + sign
    if len(opened) >= limits.NESTING:
        return Glyph("error", limits.TOO_DEEP, opening.span)
    if len(bracket) > 1 and not (bracket in ("(]", "[)") and has(body, "punctuation")):
        return Glyph("error", f"this {opening.text} is closed by {sign}", opening.span.to(closing.span))
    return _group(bracket, opening, _level(body), closing)


def _group(bracket: str, opening: Glyph, body: list[Glyph], closing: Glyph) -> Glyph:
    return Glyph(
        "group", bracket, opening.span.to(closing.span), parts=[body], space=opening.space, boxed=opening.boxed
    )


def _level(row: list[Glyph]) -> list[Glyph]:
    """Settle what only a glyph's neighbours can tell, once the brackets among them are groups."""
    texts = {glyph.text for glyph in row}
    if "<" in texts and ">" in texts:
        row = _angles(row)
    if "|" in texts or "‖" in texts:
        row = _bars(row)
    return _with_operators(row) if "Sigma" in texts or "Pi" in texts else row


def _angles(row: list[Glyph]) -> list[Glyph]:
    """`<a, b>`, typed with the signs for less and greater."""
    result: list[Glyph] = []
    start = None
    for glyph in row:
        if glyph.text == ">" and start is not None and has(result[start:], "punctuation"):
            result[start:] = [_group("⟨", result[start], _level(result[start + 1 :]), glyph)]
            start = None
            continue
        if glyph.kind in ("relation", "row"):
            start = len(result) if glyph.text == "<" and (not result or result[-1].kind not in ENDINGS) else None
        result.append(glyph)
    return result


def _bars_to_come(row: list[Glyph]) -> list[int]:
    """For each glyph, how many bars follow it on its side of a relation."""
    counts, count = [], 0
    for glyph in reversed(row):
        counts.append(count)
        count = 0 if glyph.kind in ("relation", "arrow") else count + (glyph.kind == "bar")
    return counts[::-1]


def _bars(row: list[Glyph]) -> list[Glyph]:
    """A bar opens, closes, or stays a "bar": a condition, or an evaluation if a subscript follows."""
    result: list[Glyph] = []
    opened: list[int] = []
    to_come, index = _bars_to_come(row), 0
    while index < len(row):
        glyph, index = row[index], index + 1
        if glyph.kind == "relation":
            opened.clear()
        if glyph.kind != "bar":
            result.append(glyph)
            continue
        before = next((g for g in reversed(result[-4:]) if g.kind not in SPACING and g.kind != "note"), None)
        may_close = (
            before is not None and (before.kind in (*ENDINGS, "text") or before.text == "·") and glyph.detail != "left"
        )
        innermost = result[opened[-1]].text if opened else ""
        doubled = index < len(row) and glyph.text == row[index].text == "|" and row[index].kind == "bar"
        if doubled and not (may_close and innermost == "|"):
            glyph = Glyph("bar", "‖", glyph.span.to(row[index].span), glyph.detail, space=glyph.space)
            index += 1
        if may_close and innermost == glyph.text:
            start = opened.pop()
            result[start:] = [_group(glyph.text, result[start], _with_operators(result[start + 1 :]), glyph)]
            continue
        scripted = index < len(row) and row[index].kind in SCRIPTS
        opens = not may_close or glyph.text == "‖" or to_come[index - 1] % 2
        if opens and not scripted and glyph.detail != "right" and len(opened) < limits.NESTING:
            opened.append(len(result))
        result.append(glyph)
    return result


def _with_operators(row: list[Glyph]) -> list[Glyph]:
    return [_as_operator(row, index) if glyph.text in ("Sigma", "Pi") else glyph for index, glyph in enumerate(row)]


def _as_operator(row: list[Glyph], index: int) -> Glyph:
    """A capital sigma is a sum when it has limits, or stands before a summand and not within a matrix product."""
    glyph, rest = row[index], row[index + 1 : index + 12]
    if glyph.kind != "letter":
        return glyph
    scripts = {}
    while rest and rest[0].kind in SCRIPTS:
        script = rest.pop(0)
        scripts[script.kind] = script.parts[0]
    operator = Glyph("big", "sum" if glyph.text == "Sigma" else "prod", glyph.span, space=glyph.space)
    if has(scripts.get("sub", ()), "relation"):
        return operator
    if (
        glyph.detail
        or not rest
        or rest[0].kind not in OPERANDS
        or flat_text(scripts.get("sub", ())) not in ("", *"ijt")
    ):
        return glyph
    if "sup" in scripts and flat_text(scripts["sup"]) not in ("n", "N") or index and is_transpose(row[index - 1]):
        return glyph
    if _has_index(rest):
        return operator
    typed_as_sum = "Σ" in glyph.span.text[:3] and not any(map(is_transpose, rest[:2]))
    return operator if typed_as_sum else glyph


def is_transpose(glyph: Glyph) -> bool:
    return glyph.kind == "sup" and flat_text(glyph.parts[0]) in ("'", "⊤", "T", "t")


def _has_index(summand: list[Glyph]) -> bool:
    first = summand[0]
    inside = [glyph for part in first.parts for glyph in part] if first.kind in ("group", "fraction") else summand[:4]
    return any(glyph.kind == "sub" and flat_text(glyph.parts[0])[:1] in ("i", "j", "t") for glyph in inside)
