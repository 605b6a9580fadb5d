"""Writes declarations into a document as comments on lines of their own. Nothing else in the file changes."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from betahat.errors import BetahatError
from betahat.reader.directives import escaped, restored
from betahat.reader.scanning.blanking import front_matter_end
from betahat.reader.scanning.notebook import text_cells
from betahat.reader.source import Source, Span
from betahat.reader.syntax import Document, Prose

COMMENTS = {
    "tex": "% betahat: {}",
    **dict.fromkeys(("txt", "converted"), "betahat: {}"),
    **dict.fromkeys(("md", "ipynb"), "<!-- betahat: {} -->"),
}
_LINE_END = re.compile(r"\r\n?|\n")
_MARGIN = re.compile(r"(?:[ \t]*>(?!=))*[ \t]*")
_BULLET = re.compile(r"(?:\(?(?:\d{1,9}|[a-z]|[ivx]{1,5})[.)]|[-*+])[ \t]+")
# A line of Markdown that leaves no paragraph open.
_CLOSED = re.compile(r"$|[#|<]|```|~~~|:[:\w]|%%|[-=*_ ]+$|\(.*\)=$|.*(?:\$\$|\\end\{[\w*]+\})[^$]{0,40}$")
# Pandoc hands these to TeX as they stand, so a comment of HTML would be typeset there.
_RAW_BLOCK = re.compile(r"(?ms)^[ \t]*```+ ?\{=(?:la)?tex\}.{0,20000}?```")
_ENVIRONMENT = re.compile(r"(?ms)^[ \t]*\\begin\{(\w+\*?)\}.{0,20000}?\\end\{\1\}")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")  # Of a string in JSON.


def _source(document: Document) -> Source:
    if document.source is None:
        raise BetahatError(f"{document.name} has no text to write declarations in")
    return document.source


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, max(offset, 0)) + 1


def anchors(document: Document) -> Callable[[Span], int]:
    source = _source(document)
    text, front = source.text, front_matter_end(source.text) if document.format != "tex" else 0
    items = (item.span for item in document.items if not isinstance(item, Prose))
    closed = [*source.skipped, *((start, end - 1) for own, start, end in items if own is source)]
    closed += [(block.start(), block.end() - 1) for block in _RAW_BLOCK.finditer(text)]
    starts: list[int] = []  # No line may be put after one of these, up to its end.
    ends: list[int] = []
    for start, end in sorted((_line_start(text, start), end) for start, end in closed):
        if ends and start <= ends[-1]:
            ends[-1] = max(ends[-1], end)
        else:
            starts.append(start)
            ends.append(end)

    def place(span: Span) -> int:
        while span.source.site:
            span = restored(span.source.site)
        offset = _line_start(text, span.start) if span.source is source else 0
        block = bisect_left(starts, offset) - 1
        offset = starts[block] if block >= 0 and offset <= ends[block] else offset
        return max(offset, min(front + 1, len(text)) if front else 0)

    return place


def anchor(document: Document, span: Span) -> Span:
    """The start of the latest line of the main file, at or before `span`, above which a declaration may be put.

    For a place in the front matter, or in no file of the document, it is the first line after any front matter.
    """
    offset = anchors(document)(span)
    return Span(_source(document), offset, offset)


def _lines_before(text: str, offset: int) -> Iterator[str]:
    """Last first, less declarations."""
    while offset:
        end, offset = offset - 1, _line_start(text, offset - 1)
        if not re.fullmatch(r"[ \t>]*<!--\s*betahat.*-->\s*", text[offset:end]):
            yield text[offset:end]


def _parts(line: str) -> tuple[str, str]:
    margin = _MARGIN.match(line)
    assert margin
    return margin[0], line[margin.end() :].rstrip()


def _margin(text: str, offset: int, format: str) -> str:
    """That of the line below. In Markdown a comment ends a paragraph or a list, unless it is set further in."""
    margin, line = _parts(text[offset : offset + 200].partition("\n")[0])
    if format != "md":
        return margin.partition(">")[0] if format == "tex" else margin
    above = map(_parts, _lines_before(text, offset))
    outer, last = next(above, ("", ""))
    if not _CLOSED.match(last) and outer.count(">") >= margin.count(">"):
        bullet = _BULLET.match(last)
        return max(outer, margin, key=len) + " " * (4 + (bullet.end() if bullet else 0))
    if not last:
        outer, last = next((pair for pair in above if pair[1]), ("", ""))
    if not (bullet := _BULLET.match(line)):
        return margin
    if outer.count(">") == margin.count(">") and len(outer) >= len(margin):
        earlier = _BULLET.match(last)
        return outer + " " * earlier.end() if earlier else margin + " " * bullet.end() * (outer != margin)
    return re.sub(r"(?:^|(?<=> )) {1,3}$", "", margin)  # Pandoc would take an indented one for a paragraph.


def _lines(text: str, offset: int, format: str, notes: list[str]) -> list[str]:
    margin = _margin(text, offset, format)
    return [margin + COMMENTS[format].format(escaped(note.strip(), html=format == "md")) for note in notes]


def _in_text(source: Source, typed: str, format: str, notes: dict[int, list[str]]) -> Iterator[tuple[int, str]]:
    ends = list(_LINE_END.finditer(typed))
    raw = [block.span() for block in _ENVIRONMENT.finditer(source.text)] if format == "md" else []
    for offset, texts in notes.items():
        row, column = source.place(offset)
        ending = ends[min(row, len(ends)) - 1][0] if ends else "\n"
        form = "tex" if any(start < offset < end for start, end in raw) else format
        lines = "".join(line + ending for line in _lines(source.text, offset, form, texts))
        yield (len(typed), ending + lines) if column > 1 else (ends[row - 2].end() if row > 1 else 0, lines)


def _in_cell(typed: str, strings: list[str], places: list[int], offset: int, lines: list[str]) -> tuple[int, str]:
    """Each line becomes a string of its own where the cell is stored as a list of lines."""
    index = 0
    while index < len(strings) - 1 and offset >= len(strings[index]):
        index, offset = index + 1, offset - len(strings[index])
    place, quoted = places[index], [json.dumps(line + "\n", ensure_ascii=typed.isascii()) for line in lines]
    lead = re.search(r"[\[,](\s*)\Z", typed[max(place - 200, 0) : place - 1])
    if lead and not offset:
        return place - 1, "".join(f"{line},{lead[1] or ' '}" for line in quoted)
    for _, character in zip(range(offset), _CHARACTER.finditer(typed, place), strict=False):
        place = character.end()
    return place, "".join(line[1:-1] for line in quoted)


def _in_notebook(name: str, typed: str, notes: dict[int, list[str]]) -> Iterator[tuple[int, str]]:
    waiting, start = sorted(notes, reverse=True), 0
    for strings, places in text_cells(Source(name, typed)):
        text = "".join(strings)
        end = start + len(text) + 2  # The reader puts an empty line after each cell.
        while waiting and waiting[-1] < end:
            texts, offset = notes[waiting[-1]], _line_start(text, waiting.pop() - start)
            offset = offset or (text.find("\n") + 1 if text.startswith("%%") else 0)
            lines = _lines(text, offset, "tex" if text.startswith("%%latex") else "md", texts)
            yield _in_cell(typed, strings, places, offset, lines)
        start = end
    if waiting:
        raise BetahatError(f"{name} has no text cell to write declarations in")


def annotated(document: Document, notes: Sequence[tuple[Span, str]]) -> str:
    """The text of the main file, with each note written as a declaration at the `anchor` of its span."""
    source, place = _source(document), anchors(document)
    placed: dict[int, list[str]] = {}
    for span, note in notes:
        placed.setdefault(place(span), []).append(note)
    if document.format == "converted":  # The file cannot be written again, so the result is its text as Markdown.
        source, document = Source(source.name, source.text, typed=source.text), replace(document, format="md")
    mark = "\ufeff" * source.typed.startswith("\ufeff")
    typed = source.typed.removeprefix(mark)
    if document.format == "ipynb":
        added = list(_in_notebook(source.name, typed, placed))
    else:
        added = list(_in_text(source, typed, document.format, placed))
    added = [(0, mark), *sorted(added, key=lambda pair: pair[0]), (len(typed), "")]
    return "".join(lines + typed[start:end] for (start, lines), (end, _) in pairwise(added))
