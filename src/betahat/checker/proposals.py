"""What the words add to a text that has comments. A comment changes no sentence, and nothing is declared twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.parsing import declarations_in
from betahat.checker.declarations.script import Proposal, kept, parsed
from betahat.checker.formulas.lines import Entry, Line
from betahat.checker.prose.proposing import outline_of, proposals_for
from betahat.memo import Memo
from betahat.reader import syntax as s
from betahat.reader.directives import without_directives


def steps_before(entries: Sequence[Entry]) -> list[int]:
    """For each place, the number of formulas before it that `after N:` would count."""
    return [0, *accumulate(int(isinstance(entry, Line) and entry.is_step) for entry in entries)]


def unwritten(entries: Sequence[Entry], proposals: list[Proposal], memo: Memo) -> list[Proposal]:
    """Less those that a comment already makes before the same formula, as in an annotated text."""
    comments = [(place, entry) for place, entry in enumerate(entries) if isinstance(entry, s.Directive)]
    if not comments:
        return proposals
    counts, found = steps_before(entries), []
    written = Counter(
        (counts[place] + after, each.text)
        for place, comment in comments
        for after, each in memo(declarations_in, comment)
    )
    for proposal in proposals:
        written.subtract(own := [(counts[proposal.place] + after, each.text) for after, each in parsed(proposal.text)])
        if any(written[key] < 0 for key in own):
            found.append(proposal)
    return found


def _stretches(entries: Sequence[Entry]) -> list[range]:
    """For each entry of the text without comments, and for its end: the places that lie at it, or within its words."""
    found: list[range] = []
    start = 0
    for place, entry in enumerate(entries):
        if isinstance(entry, s.Directive):
            continue
        if isinstance(entry, s.Prose) and entry.resumed:
            start = found.pop().start
        found.append(range(start, start := place + 1))
    return [*found, range(start, len(entries) + 1)]


def _placed(proposal: Proposal, entries: Sequence[Entry], places: range) -> Proposal:
    """What is for the next formula stands right before it. All else follows the comments that its words follow."""
    if len(places) > 1 and not isinstance(parsed(proposal.text)[0][1], d.ForNextFormula):
        source, start, _ = proposal.span
        later = (place for place in places[:-1] if (span := entries[place].span).source is source and span.end > start)
        return proposal._replace(place=next(later, places[-1]))
    return proposal._replace(place=places[-1])


def _of_problem(entries: list[Entry], every: bool) -> list[Proposal]:
    stretches = _stretches(entries)
    found = proposals_for(without_directives(entries), every)  # type: ignore[arg-type]
    return [_placed(each, entries, stretches[each.place]) for each in found]


def proposals_among(entries: list[Entry], every: bool, memo: Memo) -> list[Proposal]:
    """In order, those that the writer has neither overruled nor written."""
    found, starts = outline_of(entries)
    for start, end in pairwise([*starts, len(entries)]):
        own = memo(_of_problem, entries[start:end], every)
        found += [Proposal(each.place + start, each.text, each.span) for each in own]
    return unwritten(entries, kept(entries, found, memo), memo)
