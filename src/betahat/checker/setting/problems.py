"""Cutting a script into parts: the stretches for which one model and one set of letters hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import TypeGuard

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.script import ScriptEntry
from betahat.checker.formulas.lines import Line
from betahat.checker.setting.equations import Equation
from betahat.checker.setting.inference import inferred, is_regression
from betahat.checker.setting.survey import usage_of
from betahat.checker.setting.usage import EQUATION, HINT, IMPLIED, STATED, Usage
from betahat.memo import Memo

FEW_LINES = 18
MOST_LINES = 120  # A longer stretch is cut at a paragraph, which keeps the time linear in the length of a book.
_EVERYWHERE = frozenset(["E", "Var", "Cov", "I", "n", "i", "x", "y", "x_i", "y_i", "X", "Y"])
_CONVENTION = re.compile(r"counts \w|first|order|rows")
_METHODS = {"ridge", "weights", "instruments", "omitted variables", "layout", "groups", "heteroskedastic errors"}


@dataclass
class Part:
    """A part that `follows` goes on with the problem of the one before. One that is `apart` opens a section."""

    entries: list[ScriptEntry] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    follows: bool = False
    apart: bool = False
    wide: bool = False  # The text is too long for its letters to be presumed to keep one meaning.
    preamble: bool = False  # It stands before the first problem, so what it assumes holds for all.

    @property
    def lines(self) -> list[Line]:
        return [entry for entry in self.entries if isinstance(entry, Line)]


@dataclass
class Stretch:
    marker: str
    entries: list[ScriptEntry]
    usage: Usage


_NOTHING = Stretch("", [], Usage())


def _paragraphs(script: Sequence[ScriptEntry]) -> Iterator[tuple[str, list[ScriptEntry]]]:
    """Each with the marker that opens it. A declaration goes with the next line, unless a marker comes first."""
    runs: list[tuple[str, list[ScriptEntry]]] = [("", [])]
    for entry in script:
        if isinstance(entry, d.Marker) and entry.word in d.CUTS:
            runs.append((entry.word, []))
        else:
            runs[-1][1].append(entry)
    for marker, entries in runs:
        paragraph, numbers = next((each.paragraph for each in entries[::-1] if _is_written(each)), 0), []
        for entry in reversed(entries):
            numbers.append(paragraph := entry.paragraph if _is_written(entry) else paragraph)
        numbered = zip(numbers[::-1], entries, strict=True)
        groups = [[entry for _, entry in own] for _, own in groupby(numbered, lambda pair: pair[0])]
        for own in groups or [[]]:
            for start in range(0, len(own) or 1, MOST_LINES):
                yield marker, own[start : start + MOST_LINES]
                marker = ""


def _is_written(entry: ScriptEntry) -> TypeGuard[Line]:
    return isinstance(entry, Line) and entry.is_step and not entry.declared


def _stretches(script: list[ScriptEntry]) -> list[Stretch]:
    """A section, cut before each paragraph that states anew a model, data or a shape, and where it grows long."""
    stretches = []
    marker, entries, usage = "", list[ScriptEntry](), Usage()
    for opening, own in _paragraphs(script):
        found = usage_of(own)
        if (marker, opening) == ("section", "subsection") and not any(map(_is_written, entries)):
            opening = ""  # A section's first heading, such as the title of a slide, is still its start.
        restated = _anew(usage, found) or "model" in usage.fixed & found.fixed
        if opening or (entries and (restated or len(entries) + len(own) > MOST_LINES)):
            stretches.append(Stretch(marker, entries, usage))
            marker, entries, usage = opening, [], Usage()
        entries += own
        usage.absorb(found)
    return [each for each in (*stretches, Stretch(marker, entries, usage)) if each.marker or each.entries]


def _anew(first: Usage, second: Usage) -> bool:
    reshaped = any(first.shapes.get(name, shape)[0] != shape[0] for name, shape in second.shapes.items())
    reshaped = reshaped or any(
        first.shape_text(name) not in (("", ""), second.shape_text(name)) for name in second.shapes
    )
    return reshaped or bool(first.fixed & second.fixed - {"model"})


def _conflict(first: Usage, second: Usage, section: bool, goes_on: bool) -> bool:
    if first.equations and second.equations and first.equations[0].terms != second.equations[0].terms:
        ours, theirs = first.equations[0], second.equations[0]
        if ours.response != theirs.response or first.has("omitted variables") or second.has("omitted variables"):
            return section and ours.response != theirs.response
        if ours.matrix == theirs.matrix:
            return True
    for question in ("design", "intercept", "n", "columns", "rows", "regressors"):
        before, after = first.answers(question, STATED), second.answers(question, STATED)
        if before and after and set(before).isdisjoint(after):
            return True
    designs = [set(usage.answers("design")) for usage in (first, second)]
    shifts = all(designs) and designs[0].isdisjoint(designs[1]) and not {2, 3} & {*first.answers("design", EQUATION)}
    shifts = shifts and (not goes_on or bool(second.answers("design", STATED)) or not first.answers("design", STATED))
    unrelated = is_regression(first) != is_regression(second) and not goes_on
    return section and (shifts or unrelated or bool(second.features & _METHODS - first.features))


def _goes_on(first: Usage, second: Usage) -> bool:
    """It sets up nothing of its own, and uses several symbols of the text before it, or one that this has defined."""
    own = (first.assigned | first.shapes.keys()) - {"", "X", "y", "Y"}
    shared = len(first.used & second.used - _EVERYWHERE) > 1
    anew = second.equations or second.shapes or ("X" in first.in_moments) != ("X" in second.in_moments)
    return not anew and (shared or not own.isdisjoint(second.used))


def _follows(last: Part, stretch: Stretch, lengthy: bool) -> bool | None:
    """Whether a part that the stretch opens goes on from the last. None if it opens no part."""
    marker, entries, usage, section = stretch.marker, stretch.entries, stretch.usage, stretch.marker.endswith("section")
    if not any(map(_is_written, last.entries)):
        return None
    goes_on = not lengthy and _goes_on(last.usage, usage)
    conflict = any(map(_is_written, entries)) and (
        _anew(last.usage, usage) or _conflict(inferred(last.usage), inferred(usage), section, goes_on)
    )
    reused = any(word == "arbitrary" and name in last.usage.used for name, word in usage.properties)
    long = len(last.entries) + len(entries) > MOST_LINES or (marker == "section" and lengthy) or (section and reused)
    return goes_on or not conflict if conflict or long else None


def _opened(stretch: Stretch, follows: bool, preamble: bool) -> Part:
    return Part(stretch.entries, stretch.usage, follows, stretch.marker.endswith("section"), preamble=preamble)


def _extended(part: Part, stretch: Stretch) -> Part:
    return replace(part, entries=part.entries + stretch.entries, usage=_joined(part.usage, stretch.usage))


def _joined(first: Usage, second: Usage) -> Usage:
    return Usage().absorb(first).absorb(second)


def _cut(script: list[ScriptEntry], lengthy: bool, memo: Memo) -> list[Part]:
    markers = {place: each.word for place, each in enumerate(script) if isinstance(each, d.Marker)}
    starts = [place for place, word in markers.items() if word in ("problem", "section")]
    parts = [memo(_opened, _NOTHING, False, "problem" in markers.values())]
    for stretch in (
        each for start, end in pairwise([0, *starts, None]) for each in memo(_stretches, script[start:end])
    ):
        if stretch.marker == "problem":
            parts.append(memo(_opened, stretch, False, False))
        elif (follows := memo(_follows, parts[-1], stretch, lengthy)) is None:
            parts[-1] = memo(_extended, parts[-1], stretch)
        else:
            parts.append(memo(_opened, stretch, follows, parts[-1].preamble))
    return parts


def _bears_on(equation: Equation, usage: Usage) -> bool:
    """A model in blocks is still meant only where the coefficients of its last block are."""
    letter = equation.terms[-1].coefficient.letter
    return not equation.matrix or len(equation.terms) == 1 or any(name.startswith(letter) for name in usage.used)


def _inherit(part: Part, earlier: Usage, surely: bool) -> None:
    """A part keeps what an earlier one set up, where it says nothing itself."""
    usage = part.usage
    binding = (surely and not part.apart) or (part.follows and earlier.equations)
    same_design = usage.answers("design")[:1] == earlier.answers("design")[:1]
    silent = same_design or not usage.answers("design", IMPLIED if binding else HINT)
    for question, votes in list(earlier.votes.items()):
        if _CONVENTION.fullmatch(question) or silent and (surely or question not in ("n", "columns")):
            reopened = part.apart and question == "design" and not earlier.equations
            kept = surely and not reopened and not usage.answers(question, STATED)
            for answer in earlier.answers(question) if question != "regression" or surely else ():
                usage.vote(question, answer, max(min(rank for rank, _ in votes), IMPLIED) if kept else HINT)
    if part.wide and part.apart and earlier.answers("intercept") == [True]:
        usage.vote("intercept", True, HINT)
    if silent and not usage.equations and not usage.has("layout", "groups"):
        usage.equations += [each for each in earlier.equations if not part.apart or _bears_on(each, usage)]
    if surely:
        anew = {name for name, _ in usage.properties if name != "X"} | usage.assigned if part.apart else set()
        usage.shapes = {name: shape for name, shape in earlier.shapes.items() if name not in anew} | usage.shapes
        usage.properties |= {(name, word) for name, word in earlier.properties if name not in anew}
        usage.sizes |= earlier.sizes - usage.assigned - usage.vectors
        usage.features |= earlier.features & ({"normal"} if part.apart else {"normal", *d.METHODS})


def _placed(
    cut: Part, wide: bool, shared: Usage, earlier: Usage | None, opening: list[Equation]
) -> tuple[Part, bool, list[Equation]]:
    """With what it inherits; whether the next part inherits from it; and the model that the text opens with."""
    own, part = inferred(cut.usage), replace(cut, usage=Usage().absorb(cut.usage), wide=wide)
    if not part.preamble:
        _inherit(part, shared, surely=True)
    part.usage = inferred(part.usage)
    if earlier:
        _inherit(part, earlier, part.follows)
    if (part.follows or part.apart) and not any(each.error for each in part.usage.equations):
        part.usage.equations += opening  # The model that a text opens with is the likeliest.
    sets_up = bool(part.follows or own.equations or own.votes.keys() - {"regression"})
    return part, sets_up, opening or [each for each in own.equations if each.matrix and each.error][:1]


def _whole(script: list[ScriptEntry]) -> Part:
    return Part(script, inferred(usage_of(script)))


def parts_of(script: list[ScriptEntry], memo: Memo) -> Iterator[Part]:
    """A passage is one."""
    if any(isinstance(each, d.Marker) and each.word == d.BEGIN_PASSAGE for each in script[:1]):
        yield memo(_whole, script)
        return
    steps = sum(map(_is_written, script))
    shared, earlier, opening = _NOTHING.usage, None, list[Equation]()
    for cut in _cut(script, steps > MOST_LINES, memo):
        part, sets_up, opening = memo(_placed, cut, steps > FEW_LINES, shared=shared, earlier=earlier, opening=opening)
        shared = memo(_joined, shared, cut.usage) if cut.preamble else shared
        earlier = part.usage if sets_up else earlier
        yield part
