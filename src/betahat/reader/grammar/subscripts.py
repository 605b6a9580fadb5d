r"""The dots in a subscript that stand for an index that was summed out, as in `\bar y_{i\cdot}` and `y_{..}`."""

from __future__ import annotations

import re
from dataclasses import replace

from betahat.reader.glyphs.glyph import Glyph, has
from betahat.reader.syntax import Accent, Name, Node

_LETTERS_OF_DATA = frozenset("yYxXnNT")  # Under another letter, .1 is a level, as in t_{.1}.


def _dots(glyph: Glyph) -> int:
    if glyph.kind == "dots":
        return glyph.span.text.count(".") or 3
    return int(glyph.text in (".", "·"))


def with_dots(script: Glyph, base: Node) -> Glyph:
    """Each dot becomes one mark. Those of a range, as in x_{1..n}, stay."""
    glyphs = script.parts[0]
    is_data = isinstance(base, Accent) or isinstance(base, Name) and base.text in _LETTERS_OF_DATA
    if is_data and len(glyphs) == 1 and re.fullmatch(r"\.\d", glyphs[0].text):
        glyphs = [replace(glyphs[0], kind="mark", text="·"), replace(glyphs[0], text=glyphs[0].text[1])]
    if not any(map(_dots, glyphs)) or has(glyphs[1:-1], "dots") or has(glyphs, "dots") and has(glyphs, "punctuation"):
        return script
    if not all(_dots(glyph) or glyph.kind in ("letter", "number") or glyph.text == "," for glyph in glyphs):
        return script
    row: list[Glyph] = []
    for glyph in glyphs:
        row += [Glyph("mark", "·", glyph.span)] * _dots(glyph) or [glyph]
    return replace(script, parts=[row])
