r"""Text as TeX's tokens. A run of letters is one token, and so is `\begin{name}`, less any star."""

from __future__ import annotations

import re
from collections.abc import Iterable

from betahat.reader.source import Source, Span

SPACE, PARAGRAPH = " ", "\n\n"
BLANKS = (SPACE, PARAGRAPH)

_TOKEN = re.compile(
    r"""(?P<space>\s+)
      | [a-zA-Z]+
      | \\(?P<side>begin|end)\ ?\{(?P<environment>[^{}\\\#\n*]{1,40})\*?\}
      | \\[a-zA-Z@]+
      | (?P<wide>\\\s)
      | \\.
      | (?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))?)
      | .""",
    re.VERBOSE | re.DOTALL,
)


class Token:
    """`depth` counts the macros that it came through."""

    __slots__ = ("depth", "span", "text")

    def __init__(self, text: str, span: Span, depth: int = 0) -> None:
        self.text, self.span, self.depth = text, span, depth

    def part(self, start: int, stop: int | None = None) -> Token:
        """Some of the letters of a run, with their own place if they were typed there."""
        source, first, last = self.span
        text = self.text[start:stop]
        if self.depth or last - first != len(self.text):
            return Token(text, self.span, self.depth)
        return Token(text, Span(source, first + start, first + start + len(text)))

    def __repr__(self) -> str:
        return repr(self.text)


class Fault(Token):
    """Stands where something could not be expanded."""

    __slots__ = ("cause",)

    def __init__(self, cause: str, span: Span) -> None:
        super().__init__("", span)
        self.cause = cause


class Lexer:
    """Reads `text`, which is the source's own or a copy of the same length with parts blanked out."""

    def __init__(self, source: Source, start: int = 0, end: int | None = None, text: str | None = None) -> None:
        self.source, self.position = source, start
        self.text = source.text if text is None else text
        self.end = len(self.text) if end is None else end

    def next(self) -> Token | None:
        while match := _TOKEN.match(self.text, self.position, self.end):
            start, self.position = match.span()
            text, kind = match[0], match.lastgroup
            if kind == "comment":
                continue
            if kind == "space":
                text = PARAGRAPH if text.count("\n") > 1 else SPACE
            elif kind == "environment":
                text = f"\\{match['side']}{{{match[kind].strip()}}}"
            elif kind == "wide":
                text = "\\ "
            return Token(text, Span(self.source, start, self.position))
        return None


def made(text: str, span: Span) -> list[Token]:
    """The tokens of some LaTeX that stands for what was typed at `span`."""
    return [Token(match[0], span, 1) for match in _TOKEN.finditer(text)]


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def environment(text: str) -> str:
    r"""The name in `\begin{name}` or `\end{name}`."""
    return text[text.index("{") + 1 : -1]
