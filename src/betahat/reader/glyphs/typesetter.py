"""Tokens to glyphs, as TeX would set them: fonts are resolved, and braces, sizes, colours and labels vanish.

Nothing is raised for a bad command. It becomes an "error" glyph, so that only its side of a relation is lost.
"""

from __future__ import annotations

from betahat.reader import symbols
from betahat.reader.glyphs import commands
from betahat.reader.glyphs.brackets import nested
from betahat.reader.glyphs.cursor import Cursor
from betahat.reader.glyphs.environments import environment
from betahat.reader.glyphs.glyph import TYPED_SPACE, WIDE_SPACE, Glyph
from betahat.reader.glyphs.numerals import set_number, starts_number
from betahat.reader.source import ReadError
from betahat.reader.tex.tokens import BLANKS, Fault, Token

UNKNOWN = "unknown command"


class Typesetter(Cursor):
    """Gives each token to whatever sets it."""

    def step(self) -> None:
        token = self.tokens[self.index]
        text = token.text
        self.index += 1
        if text in BLANKS:
            self.space = self.space or TYPED_SPACE
        elif starts_number(self, token):
            set_number(self, token)
        elif text in commands.HANDLERS:
            commands.HANDLERS[text](self, token)
        elif text in symbols.SIMPLE:
            self.symbol(token)
        elif text.isalpha():
            self.letters(token)
        elif text == "{":
            first = len(self.row)
            self.within(self.closing())
            self.cover(first, token)
        elif text in symbols.SPACES:
            self._widen(token)
        elif text.startswith("\\begin{"):
            environment(self, token)
        elif text in symbols.BOLD_LETTERS:
            self.emit("letter", symbols.BOLD_LETTERS[text], token.span, "bold")
        elif text in symbols.MOMENTS and self.peek() in ("(", "[", *symbols.SIZES):
            self.word(text[1:], token.span)
        elif text not in symbols.INVISIBLE:
            raise ReadError(_complaint(token), token.span)

    def _widen(self, token: Token) -> None:
        self.width += symbols.SPACES[token.text]
        if self.width >= 4 and not (self.row and self.row[-1].kind == "gap"):
            self.emit("gap", "quad", token.span)
        elif self.width >= 2:
            self.space = WIDE_SPACE


def _complaint(token: Token) -> str:
    text = token.text
    if isinstance(token, Fault):
        return token.cause
    if text == "`":
        return "this value comes from inline code, which is not run"
    if text == "}" or text.startswith("\\end{"):
        return f"this {text} closes nothing"
    if text.startswith("\\") and text[1:].isalpha():
        return f"{UNKNOWN} {text}; if another file defines it, name that file with --macros"
    return f"unexpected {text if text.isprintable() else ascii(text)} in a formula"


def glyphs(tokens: list[Token]) -> list[Glyph]:
    typesetter = Typesetter(tokens)
    typesetter.within(typesetter.end)
    return nested(typesetter.row)
