"""What a formula shows, before any grammar: a row of glyphs, some of which hold rows of their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from betahat.reader.source import Span

OPERANDS = frozenset({"letter", "word", "number", "mark", "dots", "group", "fraction", "root", "accent", "matrix"})
SCRIPTS = frozenset({"sub", "sup"})
ENDINGS = OPERANDS | SCRIPTS | {"postfix", "error"}
SPACING = frozenset({"gap", "tab", "row"})
INFIX = frozenset({"relation", "sign", "operator"})
UNSEEN = SPACING | {"note"}

TYPED_SPACE, WIDE_SPACE = 1, 2


@dataclass(slots=True)
class Glyph:
    """`kind` is one of those above, or of `symbols.SIMPLE`, or "note" for what is written under a brace.

    `parts` are the rows inside it, and `cells` those of a matrix. `space` is how much came before it. `detail` is the
    font of a letter, the side of a bar, the note on a relation, or the spaces that surrounded a text.
    """

    kind: str
    text: str
    span: Span
    detail: str = ""
    parts: Sequence[list[Glyph]] = ()
    cells: Sequence[Sequence[list[Glyph]]] = ()
    space: int = 0
    joined: bool = False
    boxed: bool = False


def extent(glyphs: Sequence[Glyph]) -> Span:
    return glyphs[0].span.to(glyphs[-1].span)


def has(glyphs: Sequence[Glyph], kind: str) -> bool:
    return any(glyph.kind == kind for glyph in glyphs)


def split(glyphs: Sequence[Glyph], divides: Callable[[Glyph], bool]) -> tuple[list[list[Glyph]], list[Glyph]]:
    """The runs between the dividing glyphs, and those glyphs."""
    runs: list[list[Glyph]] = [[]]
    dividers = []
    for glyph in glyphs:
        if divides(glyph):
            dividers.append(glyph)
            runs.append([])
        else:
            runs[-1].append(glyph)
    return runs, dividers


def flat_text(glyphs: Sequence[Glyph]) -> str:
    """Roughly what the glyphs say, for notes such as "iid" or "def"."""
    return "".join(
        " " * bool(glyph.space) + glyph.text + "".join(map(flat_text, glyph.parts)) + ")" * (glyph.text == "(")
        for glyph in glyphs
        if glyph.kind != "error"
    ).strip()


def first_word(text: str) -> str:
    words = text.lower().lstrip("([,;. ").split(maxsplit=1)
    return words[0].rstrip(".,:;)]") if words else ""
