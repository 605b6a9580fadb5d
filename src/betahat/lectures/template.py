"""A template cut at its tags. Invariant: the text between them is a slice of the file, which Jinja never sees."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from betahat.errors import BetahatError
from betahat.files import decode, read_bytes
from betahat.lectures import limits
from betahat.model import LinearModel
from betahat.typeset.templating import LARGEST_TEMPLATE

NEWLINE = re.compile(r"\r\n?|\n")

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_OPENING = re.compile(
    r"""<<(?![^<>\r\n]*+>>=[ \t]*+(?:[\r\n]|\Z))    # A chunk of Sweave, <<label>>= on a line of its own, is no tag;
          (?!-(?![^<\r\n]*>>))                      # nor is R's x <<- 1;
      | <%
      | <\#(?!\#*[1-9])                              # nor TeX's \ifnum\x<#1 and \only<#1>.""",
    re.VERBOSE,
)
_TAGS = {
    "<<": re.compile(rf"<<(?:{_STRING}|[^\"'])*?>>", re.DOTALL),
    "<%": re.compile(rf"<%(?:{_STRING}|[^\"'])*?%>", re.DOTALL),
    "<#": re.compile(r"<#(?:[-\s].*?|[^\r\n]*?)#>", re.DOTALL),
}
_RAW, _END_RAW = (re.compile(rf"<%[-+]?\s*{word}\s*[-+]?%>") for word in ("raw", "endraw"))
_SAVED_AS = [("", "utf-8"), ("\ufeff", "utf-8"), ("", "cp1252")]
_SAVED_AS += [(mark, f"utf-16-{order}") for mark in ("\ufeff", "") for order in ("le", "be")]


class Piece(NamedTuple):
    """The template's own text, or the value of a tag, and where it starts. A value has the `model` in force there."""

    value: Any
    start: int
    literal: bool = False
    model: LinearModel | None = None


def as_text(mark: str) -> str:
    return f"if this {mark} is meant as text, write <% raw %>{mark}<% endraw %>"


def _as_typed(string: re.Match[str]) -> str:
    r"""Jinja would read "\beta" as a backspace and "eta". With all its backslashes doubled, it is read so."""
    if set(re.findall(r"\\(.)", string[0], re.DOTALL)) <= set("\\\"'"):
        return string[0]
    return re.sub(r"""\\(["']|\\?)""", lambda at: at[0] if at[1] in ('"', "'") else at[0] * 2, string[0])


@dataclass(frozen=True)
class Template:
    """`mark` and `encoding` are how its file was saved, so that the output can be saved alike."""

    name: str
    text: str
    mark: str = ""
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Template:
        name = os.fspath(path)
        content = read_bytes(name, LARGEST_TEMPLATE)
        text = decode(content, name).removeprefix("\ufeff")
        if not text.strip():  # As a failed save leaves it. It must not wipe the last output.
            raise BetahatError(f"{name} is empty")
        for mark, encoding in _SAVED_AS:
            if "\0" not in text and (mark + text).encode(encoding, "replace") == content:
                return cls(name, text, mark, encoding)
        raise BetahatError(f"{name} is not a text file; save it as UTF-8")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in NEWLINE.finditer(self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column, counted from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def message_at(self, offset: int, words: object) -> str:
        return f"{self.name}:{self.place(offset)[0]}: {' '.join(str(words).split())}"

    def error(self, offset: int, cause: object) -> BetahatError:
        return BetahatError(self.message_at(offset, cause))

    @contextmanager
    def at(self, offset: int) -> Iterator[None]:
        """Whatever fails here is reported at that line."""
        try:
            yield
        except Exception as error:  # A template can put anything anywhere.
            raise self.error(offset, error) from None

    def _tag_at(self, start: int) -> str:
        opening = self.text[start : start + 2]
        if not (tag := _TAGS[opening].match(self.text, start)):
            raise self.error(start, f"{opening} is not closed, or a quotation mark after it; {as_text(opening)}")
        if re.match(r"<<-\S", tag[0]):
            raise self.error(start, "<<- strips the space before it and is no minus sign; write << -x >> or <<- x >>")
        return tag[0]

    def _literal(self, start: int, end: int, after: str, before: str) -> Piece:
        """A hyphen inside the delimiter of a neighbour takes away the space on that side."""
        text = self.text[start:end]
        kept = text.lstrip() if after[-3:-2] == "-" else text
        return Piece(kept.rstrip() if before[2:3] == "-" else kept, end - len(kept), True)

    def cut(self) -> list[tuple[Piece, Piece]]:
        """Each stretch of text with the tag after it, on one line. A comment, or the end, is an empty tag."""
        found: list[tuple[Piece, Piece]] = []
        start, last = 0, ""
        while opening := _OPENING.search(self.text, start):
            at = opening.start()
            if len(found) >= limits.TAGS:
                raise self.error(at, f"this is past the limit of {limits.TAGS:,} tags")
            tag = self._tag_at(at)
            code = "" if opening[0] == "<#" or _RAW.fullmatch(tag) else re.sub(_STRING, _as_typed, tag, flags=re.DOTALL)
            found.append((self._literal(start, at, last, tag), Piece(NEWLINE.sub(" ", code), at)))
            start, last = at + len(tag), tag
            if _RAW.fullmatch(tag):
                if not (end := _END_RAW.search(self.text, start)):
                    raise self.error(at, "<% raw %> has no <% endraw %>")
                found.append((self._literal(start, end.start(), last, end[0]), Piece("", end.start())))
                start, last = end.end(), end[0]
        return [*found, (self._literal(start, len(self.text), last, ""), Piece("", len(self.text)))]
