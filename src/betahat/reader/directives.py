"""Declaration comments. A text is read with them cut out, so they change nothing else; then they are put back.

What they say is not parsed here.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from math import inf

from betahat.errors import BetahatError
from betahat.reader import limits
from betahat.reader.formulas import free_formula
from betahat.reader.source import Source, Span
from betahat.reader.syntax import Directive, Item, Math, Node, Prose
from betahat.reader.tex.definitions import InForce
from betahat.reader.tex.stream import Definition

_PREFIX = r"betahat[ \t]*:"
_HTML = rf"<!--\s*{_PREFIX}(?P<html>(?s:(?!<!--).)*?)-->"
_BARE = rf"^[ \t>]*{_PREFIX}(?!=)(?P<bare>.*)"
_PERCENT = rf"(?<!%)%++[ \t]*{_PREFIX}(?P<percent>.*)"
# The last choices of each are passed over: an escaped %, code, and other comments.
_IN_LATEX = rf"{_PERCENT}|\\(?:verb\*?|lstinline)(?P<mark>[^\s{{a-z]).{{0,999}}?(?P=mark)|\\.|%.*"
_IN_MARKDOWN = rf"{_PERCENT}|\\%|(?<!`)(?P<mark>`++)[^\n]{{1,999}}?(?P=mark)|<!--.{{0,999}}?-->"
_MARGIN = re.compile(r"[ \t>]*")
# What would end a comment, or be run as code from inside one, is written as a numbered character, as in HTML.
_ACTIVE = r"[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029]|&(?=#\d+;)|\\(?=Sexpr)|(?<=\$)\$\Z"
_ACTIVE_IN_HTML = rf"{_ACTIVE}|`|(?<=-)-|(?<=\{{\{{)<"
_NUMBERED = re.compile(r"&#(\d{1,4});")
_REST = re.compile(r"[ \t]*(?:\n|\Z)")


@dataclass(frozen=True, eq=False, repr=False)
class Cut(Source):
    """The text of `whole` less its directives. Each of `bodies` was cut at one of `places`, which moved by `shifts`."""

    whole: Source = field(kw_only=True)
    bodies: Sequence[Span] = ()
    places: Sequence[int] = ()
    shifts: Sequence[int] = ()

    def start_of(self, offset: int) -> int:
        return offset + self.shifts[bisect_right(self.places, offset)]

    def end_of(self, offset: int) -> int:
        return offset + self.shifts[bisect_left(self.places, offset)]

    def offset_of(self, offset: int) -> int:
        """From the whole text to this one."""
        return offset - self.shifts[bisect_left(self.bodies, offset, key=lambda span: span.start)]


def _found(source: Source, latex: bool, bare: bool) -> Iterator[tuple[Span, int, int]]:
    """What each directive says, and the stretch that goes with it: its whole line, if it has one to itself."""
    text, done = source.text, 0
    pattern = "|".join([_HTML, *[_BARE] * bare, _IN_LATEX if latex else _IN_MARKDOWN])
    for match in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
        if match.lastgroup not in ("html", "bare", "percent"):
            continue
        body, (start, end) = match[match.lastgroup], match.span()
        if match.lastgroup == "percent" and not latex and body.count("$$") == 1 and body.rstrip().endswith("$$"):
            body = body.rstrip()[:-2]  # Markdown ends the display there, comment or not.
            end = match.start("percent") + len(body)
        first = match.start(match.lastgroup) + len(body) - len(body.lstrip())
        line = text.rfind("\n", done, start) + 1 or done
        if text[line - 1 : line] in "\n" and _MARGIN.fullmatch(text, line, start) and (rest := _REST.match(text, end)):
            start, end = line, rest.end()
        yield Span(source, first, first + len(body.strip())), start, end
        done = end


def cut(source: Source, latex: bool, bare: bool = False) -> Source:
    """The source less its directives. With `bare`, a line needs no comment sign to be one."""
    found = list(_found(source, latex, bare)) if re.search(_PREFIX, source.text, re.IGNORECASE) else []
    if not found:
        return source
    if len(found) > limits.ITEMS:
        raise BetahatError(f"{source.name} is past the limit of {limits.ITEMS:,} declarations")
    bodies, starts, ends = zip(*found, strict=True)
    text = "".join(source.text[start:end] for start, end in zip((0, *ends), (*starts, None), strict=True))
    shifts = [0, *accumulate(end - start for start, end in zip(starts, ends, strict=True))]
    places = [start - shift for start, shift in zip(starts, shifts, strict=False)]
    source.skipped.extend((start, end - 1) for start, end in zip(starts, ends, strict=True))
    return Cut(source.name, text, site=source.site, whole=source, bodies=bodies, places=places, shifts=shifts)


def restored(span: Span) -> Span:
    """The same place in the whole text."""
    source, start, end = span
    if not isinstance(source, Cut):
        return span
    start = source.start_of(start)
    return Span(source.whole, start, max(start, source.end_of(end)))


def _restore(value: object) -> None:
    """Move the spans of nodes that were just made, and that nobody else holds yet, into the whole text."""
    stack = [value]
    while stack:
        value = stack.pop()
        if type(value) is tuple:
            stack += value
        elif isinstance(value, Node):
            for name in value.__dataclass_fields__:
                part = getattr(value, name)
                if type(part) is Span:
                    object.__setattr__(value, name, restored(part))
                elif name == "lines":
                    object.__setattr__(value, name, tuple((offset, restored(span)) for offset, span in part))
                else:
                    stack.append(part)


def order_in(main: Source, span: Span, at_end: bool = False) -> tuple[float, ...]:
    """Where a place comes in the reading of a document. A file of macros comes first."""
    offset = span.end if at_end else span.start
    if span.source.site:
        return (*order_in(main, restored(span.source.site)), offset)
    return (offset if span.source is main else -inf,)


def escaped(text: str, html: bool) -> str:
    """As it must be written in a comment."""
    return re.sub(_ACTIVE_IN_HTML if html else _ACTIVE, lambda match: f"&#{ord(match[0])};", text)


def _unescaped(body: Span) -> Span:
    text = _NUMBERED.sub(lambda match: chr(int(match[1])), body.text)
    if text == body.text:
        return body
    return Span(Source(body.file, text, moved=[(0, body)]), 0, len(text))


def _formula(body: Span, macros: InForce, start: int, end: int) -> Math:
    start, end, _ = slice(start, end).indices(body.end - body.start)
    return free_formula(Span(body.source, body.start + start, body.start + max(start, end)), macros.scratch)


def directive_at(body: Span, macros: InForce) -> Directive:
    meant = _unescaped(body)
    return Directive(body, meant.text, partial(_formula, meant, macros))


def _typeset(source: Cut) -> Iterator[Span]:
    """The directives that stand in no code, verbatim text or false branch."""
    skipped, reach = sorted(source.skipped, reverse=True), -1
    for body, place in zip(source.bodies, source.places, strict=True):
        while skipped and skipped[-1][0] < place:
            reach = max(reach, skipped.pop()[1])
        if place > reach:
            yield body


def _directives(sources: Iterable[Cut], log: Sequence[Definition], main: Source) -> Iterator[Directive]:
    macros, count, order = InForce(log, 0), 0, partial(order_in, main)
    for body in sorted((body for source in sources for body in _typeset(source)), key=order):
        while count < len(log) and order(restored(log[count].span)) < order(body):
            count += 1
        macros = macros if macros.count == count else InForce(log, count)
        yield directive_at(body, macros)


def _lines(prose: Prose, first: int, last: int) -> Prose:
    lines, end = prose.lines[first:last], prose.lines[last][0] if last < len(prose.lines) else None
    start = lines[0][0]
    moved = tuple((offset - start, span) for offset, span in lines)
    return Prose(lines[0][1].to(lines[-1][1]), prose.text[start:end], moved, resumed=first > 0)


def put_back(items: Sequence[Item], sources: Iterable[Source], log: Sequence[Definition], main: Source) -> list[Item]:
    """The items that were read from `sources`, with the directives among them. One inside an item comes before it."""
    cuts = [source for source in sources if isinstance(source, Cut)]
    if not cuts:
        return list(items)
    _restore(tuple(items))
    for source in cuts:
        source.whole.skipped.extend((source.start_of(start), source.start_of(end)) for start, end in source.skipped)
    waiting = list(_directives(cuts, log, main))[::-1]
    result: list[Item] = []

    def due(place: tuple[float, ...]) -> list[Directive]:
        found = []
        while waiting and order_in(main, waiting[-1].span) < place:
            found.append(waiting.pop())
        return found

    for item in items:
        if not isinstance(item, Prose):
            result += [*due(order_in(main, item.span, at_end=True)), item]
            continue
        first = 0
        for index, (_, line) in enumerate(item.lines):
            if found := due(order_in(main, line)):
                result += [_lines(item, first, index), *found] if index else found
                first = index
        result.append(_lines(item, first, len(item.lines)) if first else item)
    return result + waiting[::-1]


def without_directives(items: Iterable[Item]) -> list[Item]:
    """The items as they would be had the text no directives."""
    result: list[Item] = []
    for item in items:
        if isinstance(item, Prose) and item.resumed and isinstance(last := result[-1], Prose):
            lines = (*last.lines, *((offset + len(last.text), span) for offset, span in item.lines))
            result[-1] = replace(last, span=last.span.to(item.span), text=last.text + item.text, lines=lines)
        elif not isinstance(item, Directive):
            result.append(item)
    return result
