"""Which part of a document answers which problem, going by its headings and item labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby
from pathlib import PurePath

from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.scanning.outline import ITEM_LEVEL, PROBLEM_LEVEL

Label = tuple[str, ...]  # "Problem 2(b)" is ("2", "b").

_PROBLEM = r"problem|prob|question|ques|qn|exercise|exer|ex|task|aufgabe|exercice|ejercicio|no|q|p"
_ANSWER = r"(?:(?:my )?(?:solution|answer|proof)s?(?: (?:to|for|of))?)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_PART = r"(?:[ivx]{1,4}|[a-z])"
_LABEL = (
    rf"(?:\d{{1,3}}(?:\.\d{{1,3}})*(?![\d])(?:[.,:]? ?part \(?{_PART}\b\)?|[.-]?{_PART}\b| {_PART}(?=[.):]|$))?"
    rf"|\(?{_PART}(?:\)|(?=[.:]|$)))(?:[.]? ?\({_PART}\))*"
)
_NAMED = re.compile(rf"(?<![a-z])(?:{_PROBLEM}|{_ANSWER}|part)[\W_]{{0,3}}(?:no\W*)?(?<![a-z](?=[a-z]))({_LABEL})")
_BARE = re.compile(rf"[^\w(]*\(?({_LABEL})")
_OPENING = re.compile(
    rf"\s*(?:(?:{_ANSWER} )?(?:{_PROBLEM}|{_ANSWER})[ .#]{{0,2}}\d{{1,2}}[a-z]?|#\d{{1,2}}|\(?\d{{1,2}}[a-z]?(?=[.):]))"
    rf"(?:[.):]+(?=\s|$)|(?= [-–—]| *$))",
    re.I,
)
_LONE_LABEL = re.compile(r"(?:[QqPp#]\.? ?\d{1,2}|\d{1,2}(?=\W*[a-h(.]))\W{0,2}[a-h]?[.:)]{0,2}\s*")
_LEADING_LABEL = re.compile(r"[Qq]?\d{1,2}(?:[a-h]?[.:)]|\([a-h]\)[.:]?)(?= )")
_COUNTED = re.compile(r"\\(?:sub)?section\s*[{[]")
_UNSEEN = re.compile(
    r"\\include(?:graphics|pdf)|!\[|<img|(?:```|~~~)(?:la)?tex|\\begin\{(?:verbatim|lstlisting|tikz)|(?:```|~~~)\s*\n[^`~]*="
)


def label_of(text: str) -> Label:
    """The label in a heading or an id. Empty where it has none, as in "Homework 3"."""
    text = " ".join(text[:200].lower().split())
    for number, (ordinal, word, roman) in enumerate(zip(_ORDINALS, _WORDS, _ROMAN, strict=True), 1):
        text = re.sub(rf"\b{ordinal} (?:{_PROBLEM})\b|\b(?:{_PROBLEM}) (?:{word}|{roman})\b", f"problem {number}", text)
    found = _BARE.match(text) or _NAMED.search(text)
    return (
        tuple(part.lstrip("0") or "0" for part in re.findall(r"\d+|[a-z]+", found[1].replace("part", " ")))
        if found
        else ()
    )


@dataclass
class Section:
    """`problems` are the places, in the assignment, of those that it may answer: several where parts share it."""

    problems: tuple[int, ...]
    items: list[s.Item] = field(default_factory=list)
    unseen: bool = False  # It holds a picture or a block of code, which we do not read.

    @property
    def text(self) -> str:
        """As it was typed, in each file that it runs through."""
        runs = groupby((item.span for item in self.items), lambda span: span.source)
        return "\n".join(reduce(Span.to, spans).text.strip() for _, spans in runs)


def _label_in(span: Span) -> str:
    """In plain text "Q1" looks like a formula, or like the start of the one beside it."""
    opens_line = not span.source.text[max(span.start - 9, 0) : span.start].rpartition("\n")[2].strip()
    found = opens_line and (_LONE_LABEL.fullmatch(span.text) or _LEADING_LABEL.match(span.text))
    return found[0] if found else ""


def _with_numbers(items: Sequence[s.Item], labels: Sequence[Label]) -> Sequence[s.Item]:
    """LaTeX numbers \\section and \\subsection itself. Those are the problems' numbers, if there is one for each."""
    headings = [item for item in items if isinstance(item, s.Heading) and _COUNTED.match(item.span.text)]
    outermost = [item for item in headings if item.span.text.startswith(r"\section")]
    numbers = list(dict.fromkeys(label[0] for label in labels))
    if any(label_of(item.text) for item in outermost) or numbers != [str(at + 1) for at in range(len(outermost))]:
        return items
    if any(isinstance(item, s.Heading) and item.kind == "problem" for item in items):
        return items
    numbered, section, part = {}, 0, 0
    for item in headings:
        section, part = (section + 1, 0) if item in outermost else (section, part + 1)
        if not label_of(item.text):
            numbered[id(item)] = replace(item, text=f"{section}{f'.{part}' * bool(part)}: {item.text}")
    return [numbered.get(id(item), item) for item in items]


def _with_openings(items: Sequence[s.Item]) -> Iterator[s.Item]:
    """A paragraph that opens with "2." or "Answer 2:" is a heading too, though weaker than any that is marked."""
    for item in items:
        if isinstance(item, s.Math) and (label := _label_in(item.span)):
            yield s.Heading(item.span, label, "problem", PROBLEM_LEVEL)
            if label == item.span.text:
                continue
        if not isinstance(item, s.Prose):
            yield item
            continue
        before = item.span.source.text[max(item.span.start - 30, 0) : item.span.start].rpartition("\n")[2]
        starts_line, waiting = not re.sub(r"\\[a-z]+|[\s{*_]", "", before), ""
        for place, paragraph in enumerate(re.split(r"(?<=\n\n)", item.text)):
            if (place or starts_line) and (found := _OPENING.match(paragraph)):
                yield from [replace(item, text=waiting)] * bool(waiting)
                named = found[0].strip()[0].isalpha()
                yield s.Heading(
                    item.span, found[0].strip(), "problem" if named else "item", PROBLEM_LEVEL if named else ITEM_LEVEL
                )
                waiting, paragraph = "", paragraph[found.end() :]
            waiting += paragraph
        # An item that is left as it is need not be checked again after an edit.
        yield from [item if waiting == item.text else replace(item, text=waiting)] * bool(waiting)


def _matching(label: Label, labels: Sequence[Label]) -> tuple[int, ...]:
    """The problem that a label is, or is a part of; failing that, the parts that it heads."""
    for length in range(len(label), 0, -1):
        if label[:length] in labels:
            return (labels.index(label[:length]),)
    if len(label) == 2 and label[1].isdigit() and 0 < int(label[1]) <= 26:  # 2.1 for 2(a).
        return _matching((label[0], chr(ord("a") + int(label[1]) - 1)), labels)
    return tuple(place for place, own in enumerate(labels) if label and own[: len(label)] == label)


class _Outline:
    """The headings in force, outermost first, each with its whole label."""

    def __init__(self, labels: Sequence[Label], titles: Sequence[str], outer: Label) -> None:
        self.labels, self.titles, self.outer = labels, titles, outer
        self.open: list[tuple[int, Label]] = []
        self.titled = False  # The last problem was opened by its title alone.

    def enter(self, heading: s.Heading) -> tuple[int, ...] | None:
        """The problems that follow, or None where the heading changes nothing, as "Solution" does not."""
        own = label_of(heading.text)
        words = _words(heading.text)
        titled = not own and self.titles.count(words) == 1 and bool(words)
        if titled:
            own = self.labels[self.titles.index(words)]
        if not own:
            # Among titles, one that we do not know is likelier to be another problem's than to go on with this one.
            ends = self.titled and heading.level <= self.open[-1][0] and not re.match(_ANSWER, words)
            return () if ends else None
        self.titled = titled
        numbered, named = own[0].isdigit(), heading.kind != "item" and bool(_NAMED.search(heading.text.lower()))
        level = ITEM_LEVEL if heading.kind == "problem" and not named else heading.level  # "2(a)" is on a par with "3."
        kept = [pair for pair in self.open if pair[0] < level]
        if not numbered and not kept:
            kept = [(outer, label[:1]) for outer, label in self.open[:1] if label[0].isdigit()]
        above = kept[-1][1] if kept else self.outer
        part_of = not numbered or heading.kind == "item" and len(own) == 1 or not named and len(own) == 1
        label = above + own if part_of and _matching(above, self.labels) else own
        if not _matching(label, self.labels) and not numbered and len(own[0]) == 1 and not above:
            label = (str(ord(own[0]) - ord("a") + 1),)
        self.open = [*kept, (level, label)]
        return _matching(label, self.labels)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def sections_of(document: s.Document, labels: Sequence[Label], titles: Sequence[str]) -> list[Section]:
    """The document in order. What stands under no problem's heading is in sections that have no problems.

    A file named for a problem answers it, unless its headings run through the assignment's own numbers.
    """
    sections = _cut(document, _Outline(labels, list(map(_words, titles)), ()))
    stem = PurePath(document.name).stem.lower()
    outer = label_of(found[0]) if (found := _NAMED.search(stem) or re.fullmatch(_LABEL, stem)) else ()
    headed = {labels[place][0] for section in sections for place in section.problems}
    if not _matching(outer, labels) or len(headed) > 1 and len(_matching(outer, labels)) == 1:
        return sections
    return _cut(document, _Outline(labels, list(map(_words, titles)), outer))


def _cut(document: s.Document, outline: _Outline) -> list[Section]:
    labels = outline.labels
    sections = [Section((0,) if len(labels) == 1 else _matching(outline.outer, labels))]
    last: s.Item | None = None
    for item in _with_openings(_with_numbers(document.items, labels)):
        source = item.span.source
        start = last.span.start if last and last.span.source is source else 0
        sections[-1].unseen |= bool(_UNSEEN.search(source.text, start, item.span.start))
        last = item
        if not isinstance(item, s.Heading):
            sections[-1].items.append(item)
            continue
        problems = outline.enter(item) if len(labels) > 1 else None
        if problems is not None and problems != sections[-1].problems:
            sections.append(Section(problems))
        sections[-1].items.append(item)
    if last:
        sections[-1].unseen |= bool(_UNSEEN.search(last.span.source.text, last.span.start))
    for section in sections:  # Only a notebook's text cells are read, so the answer may be in another kind.
        cells = section.problems and section.items and section.items[0].span.source.stored
        section.unseen |= bool(cells) and not any(isinstance(item, s.Math) for item in section.items)
    return sections
