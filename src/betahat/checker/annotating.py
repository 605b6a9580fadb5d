"""Writing a document's reading into it as declarations, so that its verdict no longer depends on its words."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from betahat.checker.checking import DECLARED, read
from betahat.checker.declarations import forms as d
from betahat.checker.declarations.passages import apart
from betahat.checker.declarations.script import Proposal, script_of
from betahat.checker.formulas.lines import Entry, Line
from betahat.checker.proposals import steps_before, unwritten
from betahat.memo import Memo
from betahat.reader import Span, annotated, read_document, read_file
from betahat.reader import syntax as s
from betahat.reader.annotating import anchors


def _reading(document: s.Document, declare: str | Sequence[str]) -> tuple[list[Entry], list[Proposal]]:
    """The document's own entries, and all that holds among them without being written there."""
    entries, proposals = read(apart(document, Memo())[0], declare)
    places = {entry.span: place for place, entry in enumerate(entries) if isinstance(entry, s.Heading)}
    markers = (each for each in script_of(entries, proposals) if isinstance(each, d.Marker) and not each.text)
    proposals = [*(Proposal(places[each.span] + 1, each.word, each.span) for each in markers), *proposals]
    outside = [each for each in entries if isinstance(each, s.Directive) and each.span.file == DECLARED]
    own = entries[len(outside) :]
    found = unwritten(own, [Proposal(0, each.text, each.span) for each in outside], Memo())
    found += [Proposal(each.place - len(outside), each.text, each.span) for each in proposals]
    return own, sorted(found, key=lambda each: each.place)


def _offsets(entries: Sequence[Entry], proposals: Sequence[Proposal], anchor: Callable[[Span], int]) -> Iterator[int]:
    """Last first. A comment stands above its words if no formula comes between, and else above what it governs."""
    fixed = [place for place, entry in enumerate(entries) if not isinstance(entry, (s.Prose, s.Heading))]
    source, _, end = entries[-1].span
    latest = anchor(Span(source, end, end))
    for proposal in reversed(proposals):
        index, at_words = bisect_left(fixed, proposal.place), anchor(proposal.span)
        if index < len(fixed):
            latest = min(latest, anchor(entries[fixed[index]].span))
        if at_words > (anchor(entries[fixed[index - 1]].span) if index else 0):
            latest = min(latest, at_words)
        yield latest


def annotate_document(document: s.Document, declare: str | Sequence[str] = ()) -> str:
    entries, proposals = _reading(document, declare)
    if not (entries and document.source):
        return annotated(document, [])
    anchor, counts = anchors(document), steps_before(entries)
    steps = sorted(anchor(entry.span) for entry in entries if isinstance(entry, Line) and entry.is_step)
    notes = []
    for proposal, offset in zip(proposals, list(_offsets(entries, proposals, anchor))[::-1], strict=True):
        early = counts[proposal.place] - bisect_left(steps, offset)
        notes.append((Span(document.source, offset, offset), f"after {early}: " * (early > 0) + proposal.text))
    return annotated(document, notes)


def annotate(
    text: str, format: str | None = "tex", *, macros: Sequence[str | Path] = (), declare: str | Sequence[str] = ()
) -> str:
    """The text with a comment for each declaration that its words propose, and for each of `declare`."""
    return annotate_document(read_document(text, format, macros=macros), declare)


def annotate_file(
    path: str | Path, format: str | None = None, *, macros: Sequence[str | Path] = (), declare: str | Sequence[str] = ()
) -> str:
    """The same for a file, which is left as it is. Write the result with `newline=""` to keep its line ends."""
    return annotate_document(read_file(path, format, macros), declare)
