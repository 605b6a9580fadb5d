"""Finds the formulas in lines of plain text, where nothing but their looks sets them apart from words."""

from __future__ import annotations

import re

from betahat.reader import symbols
from betahat.reader.glyphs.glyph import first_word
from betahat.reader.plain import plain_tokens
from betahat.reader.scanning.chunks import COMMENT_MARKS, RELATION, prose_chunks, trimmed
from betahat.reader.scanning.outline import Outline
from betahat.reader.source import Source, Span
from betahat.reader.syntax import Unreadable
from betahat.reader.tex.tokens import Token, made

_CHUNK = re.compile(r"\S+")
_NUMBERS = re.compile(r"[-+−\d\s.,;:()%$]*|[\W_]*")
_TAG = re.compile(r"(?: (?:\.{3,}|…+|-{2,}) ?|(?<=[^\s=+*/×·−-])(?: {2,}|\t))\((?:\d{1,2}[a-z]?|\*+|[ivx]+)\)[ \t]*$")
_CONTINUATION = re.compile(r"\s*(?:=(?![=>])|[≈≤≥]|[<>]=)")


def _remark_tokens(source: Source, text: str, matches: list[re.Match[str]], prose: list[bool]) -> list[Token]:
    tokens = []
    for match, is_prose in zip(matches, prose, strict=True):
        word = "".join(character for character in match[0] if character.isalnum())
        if match is matches[0] and first_word(word) not in symbols.LINKING:
            word = f"note {word}"
        span = Span(source, *match.span())
        tokens += made(rf"\text{{ {word} }}", span) if is_prose else plain_tokens(source, *match.span(), text)
    return tokens


def read_line(outline: Outline, source: Source, text: str, start: int, end: int) -> None:
    """Add the words and formulas of one line. `text` is the source's, with any mark-up blanked out."""
    tag = _TAG.search(text, max(start, end - 40), end) if "=" in text[start:end] else None
    last = tag.start() if tag else end
    matches = list(_CHUNK.finditer(text, start, last))
    chunks, prose = [match[0] for match in matches], prose_chunks(text[start:last])
    goes_on = bool(_CONTINUATION.match(text, end, end + 200))
    index, done = 0, start
    while index < len(chunks):
        first = index
        while index < len(chunks) and not prose[index]:
            index += 1
        if index == first:
            index += 1
            continue
        if index < len(chunks) and not chunks[index - 1].endswith((",", ".", ";", ":")):
            index = _before_described(chunks, first, index)
        left, right = trimmed(text, matches[first].start(), matches[index - 1].end())
        body = text[left:right]
        if _NUMBERS.fullmatch(body):
            continue
        tokens = plain_tokens(source, left, right, text)
        if index < len(chunks) and RELATION.search(body) and _is_remark(chunks, index, goes_on):
            tokens += _remark_tokens(source, text, matches[index:], prose[index:])
            index, right = len(chunks), matches[-1].end()
        math = outline.formula(tokens, Span(source, left, right), display=first == 0 and index == len(chunks))
        if "=" not in body and any(isinstance(side, Unreadable) for part in math.statements for side in part.sides):
            continue  # It states nothing, and may be no mathematics at all.
        outline.text(text[done:left], Span(source, done, left))
        outline.add(math)
        done = right
    outline.text(text[done:end], Span(source, done, end))


def _before_described(chunks: list[str], first: int, end: int) -> int:
    """Where a formula ends that is followed by words: in "y = Xb + e, X fixed" the last X belongs to the words."""
    if end - first < 3 or not chunks[end - 2].endswith(",") or RELATION.search(chunks[end - 1]):
        return end
    head = "".join(chunks[first : end - 1])
    is_list = "..." in head or "…" in head or chunks[end - 1][0].isdigit() or head.count("(") != head.count(")")
    return end if is_list or not RELATION.search(head) else end - 1


def _is_remark(chunks: list[str], index: int, goes_on: bool) -> bool:
    """Whether the rest of the line is said beside its formula, so that the next line continues the formula."""
    chunk, word = chunks[index], first_word(chunks[index])
    if chunk in COMMENT_MARKS or chunk[0] in "([" and chunks[-1].rstrip(".,")[-1:] in ")]":
        return True
    return word in symbols.CONDITIONAL or goes_on and word not in symbols.JOINING


def line_end(text: str, start: int, end: int) -> int:
    """Where the line that starts here ends, with any lines that only carry its formula on."""
    stop = text.find("\n", start, end)
    while 0 <= stop < end:
        following = text.find("\n", stop + 1, end)
        line, next_line = text[start:stop].rstrip(), text[stop + 1 : end if following < 0 else following]
        starts_with = next_line.lstrip()[:1]
        indented = next_line[:1].isspace() and "=" not in next_line and not any(prose_chunks(next_line))
        carried = starts_with and (
            starts_with == "+" or starts_with in "-−*×" and indented or line[-1:] in tuple("+-−*×/")
        )
        if not carried or "=" not in line or stop - start > 2000:
            return stop
        stop = following
    return end
