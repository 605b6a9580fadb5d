"""Equations that were typed among the words, outside any delimiters. Each is read or listed: none passes unseen."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from betahat.errors import BetahatError
from betahat.reader import limits
from betahat.reader.formulas import formula
from betahat.reader.plain import plain_tokens
from betahat.reader.scanning.chunks import prose_chunks, trimmed
from betahat.reader.scanning.margins import has_words, is_object
from betahat.reader.syntax import Item, Math, Prose, Unreadable

SIGN = re.compile(r"(?<![-=<>])[<>!]?=(?![=>])|[≈≤≥≠∼]|(?<= )[<>](?= )|~(?= ?\w+[(_])")
_CLAUSE = re.compile(r"(?:[^.;:\n]|[.;:](?=\S))+")
_ATTRIBUTES = re.compile(r"\S*\{[a-z][\w.-]{2,}=")  # Those of Pandoc, as in {width="50%"}.
_REACH = 200
_OUTSIDE = "this equation is outside any formula; put all of it between dollar signs"


def _runs(text: str) -> Iterator[tuple[int, int]]:
    """Where the stretches between the words are that hold a relation sign."""
    for clause in _CLAUSE.finditer(text):
        if SIGN.search(clause[0]):
            chunks = zip(re.compile(r"\S+").finditer(text, *clause.span()), prose_chunks(clause[0]), strict=True)
            for is_prose, group in groupby(chunks, key=lambda pair: pair[1]):
                run = [chunk for chunk, _ in group]
                if not is_prose and SIGN.search(text, run[0].start(), run[-1].end()):
                    yield trimmed(text, run[0].start(), run[-1].end())


def _is_taken(prose: Prose, sign: re.Match[str], *neighbours: Item | None) -> bool:
    """Whether a formula beside the words has taken in this sign."""
    if _REACH < sign.start() < len(prose.text) - _REACH:
        return False
    source, at, _ = prose.place(*sign.span())
    return any(each and each.span.source is source and each.span.start <= at < each.span.end for each in neighbours)


def _equation(prose: Prose, start: int, end: int, before: Item | None, after: Item | None) -> Item | None:
    """None for what states nothing: "x = hours worked", "width=3", a quoted "0 = 1", or a sign that is taken."""
    text = prose.text[start:end]
    signs = (sign for sign in SIGN.finditer(prose.text, start, end) if "://" not in text)
    loose = (sign for sign in signs if not _is_taken(prose, sign, before, after))
    if not (sign := next(loose, None)):
        return None
    left, right = prose.text[start : sign.start()].strip(), prose.text[sign.end() : end].strip()
    follows = isinstance(before, Math) and start <= prose.text.startswith(" ")
    leads = isinstance(after, Math) and len(prose.text) - end <= 2 and not prose.text[end:].strip()
    in_symbols = (
        not has_words(right.partition(", ")[0]) or SIGN.search(right) or re.search(r"[/^*]|(?<![a-z]{3} )\(", right)
    )
    is_word = left.lstrip("(").isalpha() and has_words(left)
    is_datum = is_word and not (leads or follows or re.search(r"[^\W\d]", right))
    quoted = prose.text[start - 1 : start] + text[0], text[-1] + prose.text[end : end + 1]
    if _ATTRIBUTES.match(text) or (
        all(re.search('["“”]', each) for each in quoted) and not re.search(r"[^\W\d]", text)
    ):
        return None
    if not (left or follows) or not (right or leads) or not in_symbols or is_datum:
        return None
    span = prose.place(start, end)
    as_typed = re.sub(r"[*\[\] ]", "", span.text) == text.replace(" ", "") and "**" not in span.text
    if follows or leads or not as_typed or is_object(span):
        return Unreadable(span, _OUTSIDE, prose.place(*sign.span()))
    return formula(plain_tokens(*span), span, display=False)


def with_loose_equations(items: Sequence[Item]) -> list[Item]:
    found: list[Item] = []
    for before, item, after in zip([None, *items], items, [*items[1:], None], strict=False):
        if not (isinstance(item, Prose) and SIGN.search(item.text)):
            found.append(item)
            continue
        done = 0
        for start, end in _runs(item.text):
            if equation := _equation(item, start, end, before, after):
                found += [item.part(done, start), equation]
                done = end
            if len(found) > len(items) + 2 * limits.ITEMS:
                raise BetahatError(f"{item.span.file} is past the limit of {limits.ITEMS:,} formulas")
        found.append(item.part(done, len(item.text)))
    return found
