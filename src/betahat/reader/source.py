"""A user's text and places in it. Whatever a macro produced has the span of the macro's use."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from betahat.errors import BetahatError


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """`stored` is for notebooks and converted files: where each line of `text` starts in the file, as (line, column).
    Those of a converted file count paragraphs for lines.

    `typed` is the whole file with its own line ends, and `site` the command that included it. `skipped` is filled as
    it is read, with the stretches that are not typeset: code, comments, verbatim text and false branches. A place is
    in one if it is after its start and not after its end.

    Once the text has been edited, `moved` says where each passage that is still in use now stands, by its old start.
    """

    name: str
    text: str
    stored: tuple[tuple[int, int], ...] = ()
    typed: str = ""
    site: Span | None = None
    skipped: list[tuple[int, int]] = field(default_factory=list)
    moved: list[tuple[int, Span]] = field(default_factory=list)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column, counted from 1."""
        if self.moved:
            start, now = self.moved[bisect_right(self.moved, offset, key=itemgetter(0)) - 1]
            return now.source.place(now.start + offset - start)
        row = bisect_right(self._line_starts, offset) - 1
        line, column = self.stored[row] if self.stored else (row + 1, 1)
        return line, column + offset - self._line_starts[row]


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return self.source.place(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.place(self.start)[1]

    @property
    def text(self) -> str:
        """What the user typed."""
        return self.source.text[self.start : self.end]

    def to(self, other: Span) -> Span:
        """The smallest span that holds both."""
        (source, start, end), (theirs, first, last) = self, other
        if theirs is not source:
            return self
        return Span(source, start if start < first else first, end if end > last else last)

    def holds(self, other: Span) -> bool:
        """Whether the other starts within this one."""
        return other.source is self.source and self.start <= other.start < self.end

    def skip_to(self, end: int) -> None:
        """Note that nothing is typeset from here to `end`."""
        self.source.skipped.append((self.start, end))

    def __repr__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class ReadError(BetahatError):
    """Text that cannot be read, with its place and its cause."""

    def __init__(self, cause: str, span: Span) -> None:
        super().__init__(cause, span)
        self.cause, self.span = cause, span

    def __str__(self) -> str:
        return f"{self.span!r}: {self.cause}"
