"""A report as text. Each step starts with file:line:column, as a compiler's messages do, so that editors can jump."""

from __future__ import annotations

import os
import re
import textwrap
import unicodedata
from dataclasses import replace
from typing import TextIO

from betahat.checker.report import Reading, Report, Step
from betahat.checker.views.presentation import (
    NEED_ATTENTION,
    explanation,
    in_order,
    in_words,
    marked,
    one_line,
    parsed,
    place,
    read_as,
    rests_on,
    spelled,
    tally,
    wanting,
)
from betahat.model import Variable

_COLOURS = {
    **{"wrong": "1;31", "carried": "35", "unreadable": "33", "undecided": "33", "proved": "32", "tested": "36"},
    **{"given": "2", "correct": "1;32", "incomplete": "1;33", "title": "1", "quiet": "2"},
}
_INDENT = " " * 4
_LABEL = 10
_MOST_NAMED = 10
_UNBROKEN = re.compile(r"(?: = )?\[[^\[\]]{1,60}\]")  # A small matrix stays on one line.


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _columns(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(width, 1) - 1] + "…"


class _Writer:
    def __init__(self, report: Report, colour: bool, width: int) -> None:
        self.report, self.colour, self.width, self.notation = report, colour, max(width, 40), report.notation

    def paint(self, text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.colour and text else text

    def wrapped(self, lead: str, text: str) -> list[str]:
        room = max(self.width - len(lead), 20)
        text = _UNBROKEN.sub(lambda part: part[0].replace(" ", "\xa0"), one_line(text))
        lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False) or [""]
        first, *rest = (line.replace("\xa0", " ") for line in lines)
        return [self.paint(lead, "quiet") + first, *(" " * len(lead) + line for line in rest)]

    def brief(self, step: Step) -> str:
        lead = f"{place(step, self.report)}: "
        room = max(self.width - len(lead) - len(step.status) - 2, 40)
        formula = read_as(step, self.notation) or "".join(marked(step))
        return f"{lead}{self.paint(step.status, step.status)}: {in_words(step) or _clipped(formula, room)}"

    def source(self, step: Step) -> list[str]:
        """The source in lines that fit, each with carets under its share of the offending part."""
        before, within, after = marked(step)
        room = self.width - len(_INDENT)
        before = _clipped(before[::-1], 2 * room)[::-1] if within else _clipped(before, 4 * room)
        within, after = _clipped(within, 2 * room), _clipped(after, room)
        text, start, end = before + within + after, len(before), len(before + within)
        lines, left = [], 0
        while left < len(text):
            right = len(text) if len(text) - left <= room else text.rfind(" ", left + 1, left + room) + 1 or left + room
            low, high = (min(max(edge, left), right) for edge in (start, end))
            lines.append(
                (_INDENT + text[left:low] + self.paint(text[low:high], step.status) + text[high:right]).rstrip()
            )
            if carets := "^" * _columns(text[low:high].rstrip()):
                lines.append(_INDENT + " " * _columns(text[left:low]) + self.paint(carets, step.status))
            left = right
        return lines

    def example(self, step: Step) -> str:
        example = step.counterexample
        if example is None or self.notation is None or not example.values:
            return str(example or "")
        # A counterexample prints its own names, so each becomes a variable that is called as the book spells it.
        names = {Variable(spelled(name, step, self.notation), 1): value for name, value in example.values.items()}
        return str(replace(example, values=names))

    def full(self, step: Step) -> list[str]:
        mistake = f" [{step.mistake}]" if step.mistake else ""
        lines = [f"{place(step, self.report)}: {self.paint(step.status + mistake, step.status)}", *self.source(step)]
        details = {
            "read as": read_as(step, self.notation) or parsed(step),
            "why": explanation(step),
            "example": self.example(step),
            "repaired": step.repair and read_as(step.repair, self.notation),
            "needs": wanting(step),
        }
        for label, text in details.items():
            lines += self.wrapped(f"{_INDENT}{label + ':':{_LABEL}}", text) if text else []
        if step.fix:  # It is to be copied, so it stays on one line.
            lines.append(self.paint(f"{_INDENT}{'add:':{_LABEL}}", "quiet") + one_line(step.fix))
        return lines

    def summary(self) -> str:
        report = self.report
        first = next((step for step in report.steps if step.status == "wrong"), None)
        where = f"; first wrong step at {first.where}" if first else ""
        where += "".join(f"; {heading}: {', '.join(own)}" for heading, own in rests_on(report, _MOST_NAMED))
        return f"{one_line(report.file)}: {self.paint(report.verdict, report.verdict)} ({tally(report)}){where}"


def as_text(report: Report, colour: bool = False, width: int = 100, quiet: bool = False) -> str:
    """`quiet` leaves out the steps that need no attention, and the problems that have none."""
    writer = _Writer(report, colour, width)
    lines: list[str] = []
    title: list[str] = []
    reading: list[str] = []
    for part in in_order(report):
        if isinstance(part, str):
            title = ["", writer.paint(part, "title")]
        elif isinstance(part, Reading):
            reading = writer.wrapped("Reading: ", part.summary)
        elif part.status in NEED_ATTENTION:
            lines += [*title, *reading, "", *writer.full(part), ""]
            title, reading = [], []
        elif not quiet:
            lines += [*title, *reading, writer.brief(part)]
            title, reading = [], []
    lines += [*(() if quiet else reading), "", writer.summary()]
    return "\n".join(line for index, line in enumerate(lines) if line or index and lines[index - 1])
