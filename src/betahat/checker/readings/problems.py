"""Cutting a document into problems: the stretches for which one reading holds."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from betahat.checker.readings.clues import EQUATION, STATED, Clues
from betahat.checker.readings.inference import inferred, is_regression
from betahat.checker.readings.model_equation import model_equation
from betahat.checker.readings.prose_clues import hear
from betahat.checker.readings.statement_clues import read_table, see
from betahat.checker.text.lines import Line, Segment, Sentence
from betahat.checker.text.passages import segments_of
from betahat.checker.text.symbols import is_literal, name_of
from betahat.reader import syntax as s

MOST_LINES = 120  # A longer stretch is cut at a paragraph, which keeps the time linear in the length of a book.
OPENING_LINES = 12  # An outermost section with no more than these only sets up the next.
_CONTINUED = re.compile(r"\(cont(?:inued|\.|'d)?\)\s*$", re.IGNORECASE)  # The title of a slide.
_EVERYWHERE = frozenset(["E", "Var", "Cov", "I", "n", "i", "x", "y", "x_i", "y_i", "X", "Y"])
_ONLY_NUMBERED = re.compile(r"\W*\d")
_NUMBERED = re.compile(r"\W*(?:problem|question|exercise|example|task|q)\b\W*\d|\W*q?\d+[.)]? ", re.IGNORECASE)

Entry = Line | s.Table | s.Unreadable


@dataclass
class Problem:
    """A problem that `follows` goes on with the same subject. A `chapter` opens an outermost section."""

    entries: list[Entry] = field(default_factory=list)
    clues: Clues = field(default_factory=Clues)
    follows: bool = False
    chapter: bool = False

    @property
    def lines(self) -> list[Line]:
        return [entry for entry in self.entries if isinstance(entry, Line)]


def _restated(line: Line) -> set[str]:
    """What a line fixes for a whole problem: the model, or the data in X or y."""
    sides = line.statement.sides
    data = len(sides) > 1 and name_of(sides[0]) in ("X", "y", "Y") and is_literal(sides[1])
    return {name_of(sides[0])} if data else {"model"} if model_equation(line.statement) else set()


def _stretches(segment: Segment) -> Iterator[tuple[list[Entry], Clues]]:
    """A segment, cut before each paragraph that states anew a model, data or a shape, and where it grows long."""
    paragraphs: dict[int, tuple[list[Entry], list[Sentence]]] = defaultdict(lambda: ([], []))
    paragraph = segment.sentences[0].paragraph if segment.sentences else 0
    for entry in segment.entries:
        paragraph = entry.paragraph if isinstance(entry, Line) else paragraph
        paragraphs[paragraph][0].append(entry)
    for sentence in segment.sentences:
        paragraphs[sentence.paragraph][1].append(sentence)
    entries, clues = list[Entry](), Clues()
    for _, (own, sentences) in sorted(paragraphs.items()):
        for start in range(0, len(own) or 1, MOST_LINES):
            part = own[start : start + MOST_LINES]
            found = clues_of(part, sentences if not start else [])
            if entries and (
                _anew(clues, found) or "model" in clues.fixed & found.fixed or len(entries) + len(part) > MOST_LINES
            ):
                yield entries, clues
                entries, clues = [], Clues()
            entries += part
            clues.absorb(found)
    yield entries, clues


def _anew(first: Clues, second: Clues) -> bool:
    reshaped = any(first.shapes.get(name, shape) != shape for name, shape in second.shapes.items())
    return reshaped or bool(first.fixed & second.fixed - {"model"})


def clues_of(entries: Sequence[Entry], sentences: Sequence[Sentence]) -> Clues:
    clues = Clues()
    for sentence in sentences:
        hear(clues, sentence)
    for entry in entries:
        if isinstance(entry, Line):
            see(clues, entry)
            clues.fixed |= _restated(entry)
        elif isinstance(entry, s.Table):
            read_table(clues, entry)
    return clues


def _conflict(first: Clues, second: Clues, new_section: bool, chapter: bool) -> bool:
    if first.equations and second.equations and first.equations[0].terms != second.equations[0].terms:
        ours, theirs = first.equations[0], second.equations[0]
        if ours.response != theirs.response or "omitted" in first.topics | second.topics:
            return new_section and ours.response != theirs.response
        if ours.matrix == theirs.matrix:
            return True
    for question in ("design", "intercept", "n", "columns", "rows", "regressors"):
        before, after = first.answers(question, STATED), second.answers(question, STATED)
        if before and after and set(before).isdisjoint(after):
            return True
    special = {"ridge", "gls", "iv", "omitted", "other", "heteroskedastic", "orthonormal"}
    designs = [set(clues.answers("design")) for clues in (first, second)]
    shifts = all(designs) and designs[0].isdisjoint(designs[1]) and not {2, 3} & {*first.answers("design", EQUATION)}
    shifts = shifts and (chapter or bool(second.answers("design", STATED)) or not first.answers("design", STATED))
    changes = shifts or bool(second.topics & special - first.topics)
    return new_section and changes


def _has_random_vector(clues: Clues) -> bool:
    """Its X has moments or a law, and so is not the design."""
    return "X" in clues.in_moments or "law of X" in clues.topics


def _goes_on(first: Clues, second: Clues) -> bool:
    """It sets up nothing of its own, and uses several symbols of the text before it, or one that this has defined."""
    own = (first.assigned | first.shapes.keys() | first.functions) - {"", "X", "y", "Y"}
    shared = len(first.used & second.used - _EVERYWHERE) > 1
    anew = second.equations or second.shapes or _has_random_vector(first) != _has_random_vector(second)
    return not anew and (shared or not own.isdisjoint(second.used))


def _is_subsection(own: s.Heading | None, above: s.Heading) -> bool:
    """A deeper section that is not a numbered problem of its own."""
    if not own or own.kind != "section" or own.level <= above.level:
        return False
    return above.text in own.text or not _opens_problem(own)


def _joined(segments: Sequence[Segment], outermost: int | None) -> list[Segment]:
    """An outermost section with no formula of its own opens with its first subsection, or its first slide."""
    found: list[Segment] = []
    for segment in segments:
        above = found[-1].heading if found and not found[-1].entries else None
        if above and above.level == outermost and _is_subsection(segment.heading, above):
            found[-1] = Segment(above, segment.entries, found[-1].sentences + segment.sentences)
        else:
            found.append(segment)
    return found


def problems_of(document: s.Document) -> list[Problem]:
    problems = [Problem()]
    segments = segments_of(document)
    titled = any(segment.heading and _opens_problem(segment.heading) for segment in segments)
    levels = Counter(
        segment.heading.level for segment in segments if segment.heading and segment.heading.kind == "section"
    )
    outermost = min((level for level, count in levels.items() if count > 1), default=None)
    lengthy = sum(len(segment.entries) for segment in segments) > MOST_LINES
    lines = 0  # Since the last problem that opened an outermost section.
    for segment in _joined(segments, outermost):
        heading = None if segment.heading and _CONTINUED.search(segment.heading.text) else segment.heading
        opens = bool(heading and _opens_problem(heading))
        section = bool(heading and (heading.kind == "section" or (not titled and heading.number.isdigit())))
        chapter = bool(section and heading and outermost in (None, heading.level))
        for entries, clues in _stretches(segment):
            last = problems[-1]
            stated = any(line.statement.relations for line in last.lines)
            goes_on = not lengthy and _goes_on(last.clues, clues)
            conflict = bool(last.entries and entries) and (
                _anew(last.clues, clues)
                or _conflict(inferred(last.clues), inferred(clues), section, chapter and not goes_on)
            )
            if goes_on and last.clues.equations and heading and heading.kind == "section":
                opens = opens and not _ONLY_NUMBERED.match(heading.text)  # A numbered part of one handout.
            long = len(last.entries) + len(entries) > MOST_LINES
            long = long or (chapter and not goes_on and (lengthy or lines > OPENING_LINES))
            unrelated = is_regression(clues) + is_regression(last.clues) < 2 and "prose" in clues.topics
            apart = section and stated and unrelated and not goes_on
            reused = chapter and any(
                said == "introduced" and name in last.clues.used for name, said in clues.properties
            )
            if goes_on and is_regression(last.clues):
                clues.topics.add("regression")
            if conflict or (stated and (opens or long or apart or reused)):
                problems.append(
                    last := Problem(follows=not opens and (goes_on or not conflict), chapter=chapter and not opens)
                )
            lines = len(entries) + lines * (not chapter or bool(last.entries))
            last.entries += entries
            last.clues.absorb(clues)
            opens = section = chapter = False
    for problem in problems:
        problem.clues = inferred(problem.clues)
    return problems


def _opens_problem(heading: s.Heading) -> bool:
    if re.search(r"\(\s*[b-z]\s*\)|\d[b-z]\b|solution|answer|proof", heading.text, re.IGNORECASE):
        return False
    return heading.kind == "problem" or (heading.kind == "section" and bool(_NUMBERED.match(heading.text + " ")))
