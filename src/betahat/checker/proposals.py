"""What the words add to a text that has comments. A comment changes no sentence, and nothing is declared twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.parsing import declarations_in
from betahat.checker.declarations.script import Proposal, kept
from betahat.checker.formulas.lines import Entry, Line
from betahat.checker.prose.proposing import proposals_for
from betahat.reader import directive
from betahat.reader import syntax as s
from betahat.reader.directives import without_directives


def steps_before(entries: Sequence[Entry]) -> list[int]:
    """For each place, the number of formulas before it that `after N:` would count."""
    return [0, *accumulate(int(isinstance(entry, Line) and entry.is_step) for entry in entries)]


def unwritten(entries: Sequence[Entry], proposals: Sequence[Proposal]) -> Iterator[Proposal]:
    """Less those that a comment already makes before the same formula, as in an annotated text."""
    counts = steps_before(entries)

    def keys(place: int, said: s.Directive) -> list[tuple[int, str]]:
        return [(counts[place] + after, declaration.text) for after, declaration in declarations_in(said)]

    comments = ((place, entry) for place, entry in enumerate(entries) if isinstance(entry, s.Directive))
    written = Counter(key for comment in comments for key in keys(*comment))
    for proposal in proposals:
        written.subtract(own := keys(proposal.place, directive(proposal.text)))
        if any(written[key] < 0 for key in own):
            yield proposal


def _stretches(entries: Sequence[Entry]) -> list[range]:
    """For each entry of the text without comments, and for its end: the places that lie at it, or within its words."""
    found: list[range] = []
    start = 0
    for place, entry in enumerate(entries):
        if isinstance(entry, s.Directive):
            continue
        if found and start < place and isinstance(entry, s.Prose) and isinstance(entries[start - 1], s.Prose):
            start = found.pop().start
        found.append(range(start, start := place + 1))
    return [*found, range(start, len(entries) + 1)]


def _placed(proposal: Proposal, entries: Sequence[Entry], places: range) -> Proposal:
    """A job stands right before its formula. All else comes after the comments that its words come after."""
    if len(places) > 1 and not isinstance(next(declarations_in(directive(proposal.text)))[1], d.Job):
        source, start, _ = proposal.span
        later = (place for place in places[:-1] if (span := entries[place].span).source is source and span.end > start)
        return replace(proposal, place=next(later, places[-1]))
    return replace(proposal, place=places[-1])


def proposals_among(entries: Sequence[Entry], every: bool = False) -> list[Proposal]:
    """In order, those that the writer has neither overruled nor written."""
    if not any(isinstance(entry, s.Directive) for entry in entries):
        return kept(entries, proposals_for(entries, every))
    stretches = _stretches(entries)
    found = proposals_for(without_directives(entries), every)  # type: ignore[arg-type]
    return list(unwritten(entries, kept(entries, [_placed(each, entries, stretches[each.place]) for each in found])))
