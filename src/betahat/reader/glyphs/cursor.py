"""A cursor over the tokens of one formula, and the row of glyphs that has been set so far."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

from betahat.reader import limits, symbols
from betahat.reader.glyphs.brackets import nested
from betahat.reader.glyphs.glyph import TYPED_SPACE, Glyph, extent
from betahat.reader.glyphs.unicode import respelled
from betahat.reader.source import ReadError, Span
from betahat.reader.tex.tokens import BLANKS, Token, spelled

DIGITS = frozenset("0123456789")
_EXACT = ("relation", "error")  # Messages point at these.
# Typed without \text, these are still words: no product is spelled so.
_BARE_WORDS = {
    *("and", "where", "for", "since", "because", "with", "when", "then", "thus", "hence", "therefore", "if", "iid"),
}
_TWO_PARTS = {("arg", "min"), ("arg", "max"), ("p", "lim")}


def _partners(tokens: list[Token]) -> dict[int, int]:
    """Where each brace and each environment is closed."""
    partners = {}
    opened: dict[str, list[int]] = {}
    for index, token in enumerate(tokens):
        text = token.text
        if text == "{" or text.startswith("\\begin{"):
            opened.setdefault("}" if text == "{" else "\\end" + text[6:], []).append(index)
        elif opened.get(text):
            partners[opened[text].pop()] = index
    return partners


def _resolve_over(row: list[Glyph], first: int) -> None:
    r"""Turn `a \over b`, which fills its group from `first` on, into a fraction."""
    at = next((index for index in range(first, len(row)) if row[index].kind == "over"), None)
    if at is not None:
        top, bottom, span = nested(row[first:at]), nested(row[at + 1 :]), extent(row[first:])
        if row[at].text == r"\over":
            row[first:] = [Glyph("fraction", "", span, parts=(top, bottom))]
        else:
            row[first:] = [
                Glyph("matrix", "binom" if row[at].text == r"\choose" else "", span, cells=[[top], [bottom]])
            ]


class Cursor(ABC):
    """All that the function of a command needs. `Typesetter` adds `step`, which calls those functions."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = respelled(tokens)
        self.partners = _partners(self.tokens)
        self.index, self.end = 0, len(self.tokens)
        self.row: list[Glyph] = []
        self.font, self.space, self.depth = "", 0, 0
        self.width = 0  # Of the spacing commands since the last glyph.
        self.lists = 0  # Open brackets and scripts, where a comma divides a list and not thousands.
        self.scripts = 0  # How many are open.
        self.in_column = False  # Of a matrix without &, where a comma may divide entries.

    @cached_property
    def numbered(self) -> dict[str, set[str]]:
        """The digits that directly follow each token."""
        found: dict[str, set[str]] = {}
        for one, other in pairwise(self.tokens):
            if other.text in DIGITS and one.text != "}":
                found.setdefault(one.text, set()).add(other.text)
        return found

    def emit(self, kind: str, text: str, span: Span, detail: str = "", *parts: list[Glyph]) -> Glyph:
        glyph = Glyph(kind, text, span, detail, parts, space=self.space)
        self.row.append(glyph)
        self.space = self.width = 0
        return glyph

    def peek(self) -> str:
        """The text of the next token after any blanks, which are consumed."""
        while self.index < self.end and self.tokens[self.index].text in BLANKS:
            self.index += 1
            self.space = self.space or TYPED_SPACE
        return self.tokens[self.index].text if self.index < self.end else ""

    def take(self, text: str) -> bool:
        found = self.peek() == text
        self.index += found
        return found

    def since(self, token: Token) -> Span:
        return token.span.to(self.tokens[self.index - 1].span)

    def cover(self, first: int, token: Token) -> None:
        """Stretch the glyphs from `first` on over the mark-up round them, so that their source shows whole."""
        if len(self.row) > first and self.row[first].kind not in _EXACT and self.row[-1].kind not in _EXACT:
            self.row[first].span = self.row[first].span.to(token.span)
            self.row[-1].span = self.row[-1].span.to(self.tokens[self.index - 1].span)

    def closing(self) -> int:
        """Where the token just consumed is closed."""
        token, partner = self.tokens[self.index - 1], self.partners.get(self.index - 1, self.end)
        if partner >= self.end:
            raise ReadError(f"this {token.text} is never closed", token.span)
        return partner

    def within(self, end: int, font: str | None = None, step: Callable[[], None] | None = None) -> None:
        """Set the tokens before `end` into the current row, and move past the one that closes them."""
        if self.depth >= limits.NESTING:
            self.index = end + 1
            raise ReadError(limits.TOO_DEEP, self.tokens[end - 1].span)
        outer, first = (self.end, self.font), len(self.row)
        self.end, self.depth = end, self.depth + 1
        self.font = self.font if font is None else font
        while self.index < end:
            try:
                (step or self.step)()
            except ReadError as error:
                self.emit("error", error.cause, error.span)
        _resolve_over(self.row, first)
        self.index, self.depth = end + 1, self.depth - 1
        self.end, self.font = outer

    def inline(self, owner: Token, font: str | None = None, step: Callable[[], None] | None = None) -> None:
        """Set one argument into the current row."""
        space, text = self.space, self.peek()
        self.space = space
        if not text and self.index >= self.end or text in ("}", "&", "\\\\", "^", "_"):
            raise ReadError(f"{owner.text} lacks an argument", owner.span)
        token = self.tokens[self.index]
        if text == "{":
            self.index += 1
            self.within(self.closing(), font, step)
            return
        if self.depth >= limits.NESTING:
            raise ReadError(limits.TOO_DEEP, token.span)
        outer = self.font
        self.font, self.depth = outer if font is None else font, self.depth + 1
        try:
            if text in DIGITS:
                self.index += 1
                self.emit("number", text, token.span, self.number_font)
            elif len(text) > 1 and text.isalpha():
                self.tokens[self.index] = token.part(1)
                self.letters(token.part(0, 1))
            else:
                self.step()
                if text in symbols.FONT_SWITCHES:
                    self.inline(owner)
        finally:
            self.font, self.depth = outer, self.depth - 1

    def aside(self, action: Callable[[], object]) -> list[Glyph]:
        """What `action` sets, as a row of its own."""
        outer = self.row, self.space, self.lists
        self.row, self.space = [], 0
        try:
            action()
            return self.row
        finally:
            self.row, self.space, self.lists = outer

    def argument(self, owner: Token) -> list[Glyph]:
        return nested(self.aside(lambda: self.inline(owner)))

    def skip_argument(self) -> str:
        if not self.peek():
            return ""
        start, self.index = self.index, self.index + 1
        if self.tokens[start].text != "{":
            return self.tokens[start].text
        self.index = self.closing() + 1
        return spelled(self.tokens[start + 1 : self.index - 1])

    def option_end(self) -> int | None:
        """Where the optional argument that comes next is closed, if there is one."""
        if self.peek() != "[":
            return None
        return next((i for i in range(self.index, min(self.end, self.index + 30)) if self.tokens[i].text == "]"), None)

    def option(self) -> list[Glyph] | None:
        end = self.option_end()
        if end is None:
            return None
        self.index += 1
        return nested(self.aside(lambda: self.within(end)))

    def ahead(self, count: int) -> str:
        return "".join(token.text for token in self.tokens[self.index : min(self.end, self.index + count)])

    @property
    def number_font(self) -> str:
        return self.font if self.font in ("bold", "blackboard") else ""

    @abstractmethod
    def step(self) -> None:
        """Set the next token, with any arguments that it takes."""

    def symbol(self, token: Token, side: str = "") -> None:
        kind, text = symbols.SIMPLE[token.text]
        last = self.row[-1] if self.row else None
        if last and (last.text, text) == (":", "=") and not self.space:  # One sign, built from two.
            last.kind, last.text, last.span = kind, ":=", last.span.to(token.span)
        elif last and text == "⊥" and last.text in ("⊥", "≁"):
            last.detail, last.span = "independent", last.span.to(token.span)
        elif kind == "letter":
            self.emit(kind, text, token.span, "bold" if self.font == "bold" else "")
        elif kind == "bar":
            self.emit(kind, text, token.span, {"\\l": "left", "\\r": "right"}.get(token.text[:2], side))
        else:
            self.lists = max(0, self.lists + (kind == "open") - (kind == "close"))
            self.emit(kind, text, token.span, symbols.NOTES.get(token.text, ""))

    def letters(self, token: Token) -> None:
        text = token.text
        if text in _BARE_WORDS:
            self.emit("text", text, token.span)
        elif self.font == "roman" or text in symbols.BIG_WORDS:
            self.word(text, token.span)
        elif len(text) == 1:
            self.emit("letter", text, token.span, self.font)
        else:
            for index, letter in enumerate(text):
                self.emit("letter", letter, token.part(index, index + 1).span, self.font).joined = index > 0

    def word(self, text: str, span: Span, font: str = "roman") -> None:
        last = self.row[-1] if self.row else None
        is_double = last is not None and last.detail == "blackboard" and last.text + text in ("Var", "Cov", "Corr")
        if (
            text == "lim"
            and [glyph.text for glyph in self.row[-2:]] == ["p", "-"]
            and "\\text" in self.row[-1].span.text
        ):
            self.row.pop()
            last = self.row[-1]
        if last and (is_double or (last.text, text) in _TWO_PARTS):
            text, span = last.text + text, self.row.pop().span.to(span)
        if text in symbols.BIG_WORDS:
            self.emit("big", symbols.BIG_WORDS[text], span)
        elif len(text) > 2 and text in symbols.LINKING:
            self.emit("text", text, span)
        else:
            self.emit("word" if len(text) > 1 else "letter", text, span, font)
