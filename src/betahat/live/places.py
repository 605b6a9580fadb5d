"""Places in the text as it was sent. Browsers and editors count them in UTF-16 code units, and so do we."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from operator import itemgetter

from betahat.reader.directives import restored
from betahat.reader.source import Source, Span

Range = list[int]


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Places:
    """The reader's `source` has no byte-order mark, and one character for each line end and each astral letter."""

    def __init__(self, source: Source) -> None:
        self.source, typed = source, source.typed.removeprefix("\ufeff")
        self._mark = len(source.typed) - len(typed)
        self._double: list[int] = []  # The characters of the source that were sent as two units.
        returns = 0
        for match in re.finditer("\r\n|[\U00010000-\U0010ffff]", typed):
            self._double.append(match.start() - returns)
            returns += match[0] == "\r\n"
        self._lines = [0, *(match.end() for match in re.finditer("\n", source.text))]

    def range(self, start: int, end: int) -> Range:
        return [self._mark + offset + bisect_left(self._double, offset) for offset in (start, end)]

    def at(self, line: int, column: int) -> int:
        return self._lines[line - 1] + column - 1

    def now(self, span: Span) -> Span | None:
        """Where a span stands in the present version. One in an included file stands at the command that reads it."""
        source, start, end = span
        if source is self.source:
            return span
        if source.moved:
            old, new = source.moved[bisect_right(source.moved, start, key=itemgetter(0)) - 1]
            return self.now(Span(new.source, new.start + start - old, new.start + end - old))
        return source.site and self.now(restored(source.site))

    def of(self, span: Span | None) -> Range | None:
        now = span and self.now(span)
        return now and self.range(now.start, now.end)
