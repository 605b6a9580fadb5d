"""Reading a text again after an edit. A passage runs from one heading to the next.

Invariant: a passage keeps its items only if its text is the same and the scanner comes to it in the same state. Their
spans stay in the version that they were read from, which is told where the passage now stands.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from betahat.memo import Memo
from betahat.reader.directives import order_in, restored
from betahat.reader.scanning.outline import Outline
from betahat.reader.source import Source, Span
from betahat.reader.syntax import Item, Unreadable
from betahat.reader.tex.stream import Macros

T = TypeVar("T", bound=Hashable)
_TITLED = r"(?:Problem|Question|Exercise) \d"
# A match without the group is only passed over.
IN_LATEX = re.compile(
    r"(?<=\\begin\{document\})()|^[ \t]*+(?:%.*+\n[ \t]*+)*+"
    r"(\\(?:chapter|(?:sub)*section|question|problem|exercise|item)\b|\\begin\{(?:problem|exercise|question|frame)\}"
    rf"|(?:\\(?:noindent ?|textbf\{{))*{_TITLED})?",
    re.MULTILINE,
)
IN_MARKDOWN = re.compile(rf"^(#{{1,6}} |\**{_TITLED}|(?<=\n\n)\d+[.)] [A-Z*])", re.MULTILINE)


def passage_ends(opening: re.Pattern[str], text: str, start: int, end: int) -> Iterator[int]:
    """Each is at the first sign of the next passage."""
    for match in opening.finditer(text, start, end):
        if match.lastindex and match.start() > start:
            yield match.end() - len(match[0].lstrip())
    yield end


@dataclass
class _Passage:
    """`state` is the scanner's at its end. One that `defines` macros must be scanned even if its items are known."""

    span: Span
    key: Hashable = None
    state: Hashable = None
    defines: bool = False
    counts: tuple[int, int] = (0, 0)
    opening: bool = False
    items: list[Item] = field(default_factory=list)


class Passages:
    def __init__(self, memo: Memo, source: Source, outline: Outline, macros: Macros) -> None:
        self.memo, self.source, self.outline, self.macros = memo, source, outline, macros
        self.read: list[tuple[Span, _Passage]] = []
        self.seen: Counter[Hashable] = Counter()

    def scan(self, text: str, start: int, end: int, state: T | None, scan: Callable[[], T | None]) -> T | None:
        """Calls `scan`, which reads `text` up to `end`, or else returns the state in which that would end.

        A state is None where something is still open.
        """
        outline, macros = self.outline, self.macros
        source, first, _ = restored(Span(self.source, start, start))
        span = Span(source, first if start else 0, restored(Span(self.source, end, end)).start)
        content = (state, outline.opening, macros.state, span.text, text[start:end])
        self.seen[content] += 1
        known = self.memo.get(key := (content, self.seen[content]))
        if known and not known.defines:
            outline.count(span, *known.counts)
            outline.pause(known.opening)
            self.read.append((span, known))
            return known.state
        before, (symbols, items), included = macros.state, outline.counts, len(outline.sources)
        if (after := scan()) is not None:
            outline.pause(outline.opening)
        counts = outline.counts[0] - symbols, outline.counts[1] - items
        is_whole = state is not None and after is not None and len(outline.sources) == included
        defines = macros.state != before or not start  # The first may load a package that was not there before.
        self.read.append(
            (span, known or _Passage(span, key if is_whole else None, after, defines, counts, outline.opening))
        )
        return None

    def with_known(self, items: Sequence[Item]) -> list[Item]:
        """The items that were read, and among them those of the passages that were known."""
        if not self.read:
            return list(items)
        starts, main = [span.start for span, _ in self.read], self.read[0][0].source
        number = 0
        for item in items:
            number = max(number, bisect_right(starts, order_in(main, item.span)[0]) - 1)
            if (passage := self.read[number][1]).span.source is main:
                passage.items.append(item)
        moved: dict[Source, list[tuple[int, Span]]] = {}
        for span, passage in self.read:
            if passage.span.source is not main:
                moved.setdefault(passage.span.source, []).append((passage.span.start, span))
            elif passage.key and not any(isinstance(item, Unreadable) for item in passage.items):
                self.memo.put(passage.key, passage)  # What is never closed may be closed by an edit further on.
        for source, places in moved.items():
            source.moved[:] = sorted(places, key=lambda place: place[0])
        return [item for _, passage in self.read for item in passage.items]
