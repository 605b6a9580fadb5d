"""Fixes, and the text edits that write a declaration into the source.

Invariant: an edit adds, changes or removes one comment, and leaves every other character as it was.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from typing import Any

from betahat.checker.checking import fault_of
from betahat.checker.formulas.entries import entries_of
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.spelling import spelled
from betahat.checker.report import CARRIED, UNREADABLE, Step
from betahat.checker.views.presentation import one_line
from betahat.errors import BetahatError
from betahat.live.places import Places, Range, units
from betahat.proof.verdict import UNDECIDED, WRONG
from betahat.reader import Span, anchor, annotated, directive
from betahat.reader import syntax as s
from betahat.reader.annotating import COMMENTS
from betahat.reader.directives import escaped

BLANK = "…"
_TITLES = {
    "skip": "Skip this formula",
    "assume": "Assume this",
    "suppose": "Suppose this",
    "define": "Take this as a definition",
    "solve": "Take this as an equation being solved",
}
_OPENING = re.compile(r"(?i)(?:<!--\s*|%+[ \t]*)?betahat[ \t]*:\s*\Z")


def _assumed(step: Step) -> str:
    """One link of a chain. The word alone would assume all of them."""
    left, right = step.syntax  # type: ignore[misc]
    return f"assume {spelled(s.Chain(left.span, (left, right), (s.Relation(left.span, step.relation),)))}"


def fixes_for(step: Step, at: int, format: str, is_formula: bool) -> list[dict[str, Any]]:
    """Those of a step whose sign is `at`."""
    before, _, after = COMMENTS[format].partition("{}")
    offered = {}
    if own := (step.fix or "").removeprefix(before).removesuffix(after):
        title = own[0].upper() + own[1:] if own.startswith(("assume ", "let ")) else f"Declare {own}"
        offered[own] = _TITLES.get(own) or one_line(title)
    if is_formula and step.syntax and step.status == UNDECIDED and step.read_as and "assume" not in offered:
        offered[_assumed(step)] = _TITLES["assume"]
    if is_formula and step.syntax and step.status in (WRONG, CARRIED, UNDECIDED, UNREADABLE):
        offered["skip"] = _TITLES["skip"]
    return [
        {
            "kind": word if (word := text.partition(" ")[0]) in ("assume", "skip") else "declare",
            "title": offered[text],
            "declare": {"text": text, "at": at},
        }
        for text in sorted(offered, key="skip".__eq__)
    ]


def _inserted(document: s.Document, places: Places, at: int, text: str) -> tuple[Range, str]:
    """On a line of its own above the place. Where a heading opens that line, right before the formula or the words."""
    source = places.source
    entries = [each for each in entries_of(document) if each.span.source is source]
    lines = [each for each in entries if isinstance(each, Line) and each.is_step]
    signed = (line for line in lines if any(sign.span.start == at for sign in line.statement.relations))
    line = next(signed, None) or next((line for line in lines if line.span.start <= at < line.span.end), None)
    place = Span(source, *[line.span.start if line else at] * 2)
    start = anchor(document, place).start
    if inline := any(isinstance(each, s.Heading) and start <= each.span.start < place.start for each in entries):
        formulas = (item.span for item in document.items if isinstance(item, s.Math) and item.span.holds(place))
        start = next(formulas, place).start
    if line and (early := sum(each.span.start >= start for each in lines[: lines.index(line)])):
        text = f"after {early}: {text}"
    if inline and document.format == "tex":
        ending = [*re.findall(r"\r\n?|\n", source.typed), "\n"][0]
        return places.range(start, start), COMMENTS["tex"].format(escaped(text, False)) + ending
    if inline:
        return places.range(start, start), COMMENTS["md"].format(escaped(text, True))
    old, new = source.typed, annotated(document, [(place, text)])
    offset = len(os.path.commonprefix([old, new]))
    offset = max(old.rfind("\n", 0, offset), old.rfind("\r", 0, offset), old.startswith("\ufeff") - 1) + 1
    return [units(old[:offset])] * 2, new[offset : offset + len(new) - len(old)]


def _replaced(document: s.Document, places: Places, at: int, text: str) -> tuple[Range, str]:
    source = places.source
    here = Span(source, at, at)
    said = next((item.span for item in document.items if isinstance(item, s.Directive) and item.span.holds(here)), None)
    if not (said and (opening := _OPENING.search(source.text, max(said.start - 200, 0), said.start))):
        raise BetahatError("there is no declaration here to change")
    is_html = opening[0].startswith("<")
    if text:
        return places.range(said.start, said.end), escaped(text, is_html)
    start, end = opening.start(), source.text.index("-->", said.end) + 3 if is_html else said.end
    line = source.text.rfind("\n", 0, start) + 1
    if not source.text[line:start].strip(" \t>") and (rest := re.compile(r"[ \t]*\n").match(source.text, end)):
        start, end = line, rest.end()
    return places.range(start, end), "%" * (opening[0].startswith("%") and start != line)  # TeX still joins the lines.


def edit_for(document: s.Document, text: str, at: int, replace: bool = False) -> dict[str, Any]:
    """Write `text` as a declaration for what stands `at` a place, or in place of the one that stands there."""
    assert document.source
    if document.format not in ("tex", "md", "txt"):
        raise BetahatError("a declaration can be written only into LaTeX, Markdown or plain text")
    places, text = Places(document.source), " ".join(text.split())
    if not (text or replace):
        raise BetahatError("the declaration is empty")
    if text and BLANK not in text and (fault := fault_of(directive(text, like=document))):
        raise BetahatError(fault)
    offset = bisect_left(range(len(document.source.text)), at, key=lambda each: places.range(each, each)[0])
    stretch, new = (_replaced if replace else _inserted)(document, places, offset, text)
    blank = stretch[0] + units(new.partition(BLANK)[0])
    return {"edit": {"range": stretch, "text": new}, "blank": [blank, blank + 1] if BLANK in new else None}
