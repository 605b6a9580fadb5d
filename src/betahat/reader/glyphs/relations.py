r"""What is written on a relation sign. The many ways to say how something converges come to one note each."""

from __future__ import annotations

import re

from betahat.reader.glyphs.glyph import Glyph, flat_text
from betahat.reader.syntax import Relation

SQUIGGLE = "⇝"  # The note on an arrow of that shape, which between two equations only means "implies".

_DEFINING = {"def", "df", "defn", "definition", "Delta", "by def", "by definition"}
_SPELLINGS = {
    "→": {
        "p": "p pr prob probability inprob inprobability ip plim",
        "d": f"d l w dist distr distribution law inlaw indist indistribution weakly {SQUIGGLE}",
        "a.s.": "as almostsurely wp1 withprobability1 withprobabilityone",
    },
    "~": {"a": "a as asy asym asymp asympt asymptotic asymptotically app appr approx approximately dot · ∙"},
}
_MODES = {
    (sign, spelling): mode
    for sign, modes in _SPELLINGS.items()
    for mode, spellings in modes.items()
    for spelling in spellings.split()
}


def mode_of(sign: str, note: str) -> str:
    """One of "p", "d" and "a.s." for →, or "a" for ~, if that is what the note says."""
    return _MODES.get((sign, "·" if note == "." else re.sub(r"[\s.()]", "", note).lower()), "")


def annotate(sign: Glyph, glyphs: list[Glyph]) -> None:
    note = flat_text(glyphs)
    if sign.text == "implies" and "(" not in note and mode_of("→", note):  # But (d) over ⇒ cites an equation.
        sign.kind, sign.text = "relation", "→"
    if sign.text == "=" and note.strip(". ") in _DEFINING:
        sign.text = ":="
    elif sign.text == "=" and note in (".", "·"):
        sign.text = "≈"
    elif mode_of(sign.text, note) or note and not mode_of(sign.text, sign.detail):
        # An n → ∞ on the other side of the arrow does not replace its mode.
        sign.detail = note


def relation(sign: Glyph) -> Relation:
    return Relation(sign.span, sign.text, sign.detail and (mode_of(sign.text, sign.detail) or sign.detail))
