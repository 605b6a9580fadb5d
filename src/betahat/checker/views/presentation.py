"""What a report says, whether in the terminal or on a page: its order, its summary and the details of a step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from betahat.checker.report import CARRIED, GIVEN, UNREADABLE, Hypothesis, Reading, Report, Step
from betahat.errors import BetahatError
from betahat.model import Expr, Variable, text
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG
from betahat.reader import syntax as s
from betahat.reader.converting.converted import converter_of, unit_of
from betahat.reader.printing import show
from betahat.reader.trees import rebuild

STATUSES = (WRONG, CARRIED, UNREADABLE, UNDECIDED, PROVED, TESTED, GIVEN)
NEED_ATTENTION = (WRONG, CARRIED, UNREADABLE, UNDECIDED)
MEANINGS = {
    WRONG: "false: the shapes clash, or there is a counterexample",
    CARRIED: "false, but follows from an earlier wrong line",
    UNREADABLE: "could not be read",
    UNDECIDED: "beyond what betahat can decide",
    PROVED: "true for every n and k",
    TESTED: "true in every trial, or to the digits shown, but not proved",
    GIVEN: "a definition or an assumption, taken as it stands",
}

# Control and direction characters in a user's text could rewrite the screen or reorder the line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(words: str) -> str:
    return _UNPRINTABLE.sub("�", words)


def one_line(words: str) -> str:
    return re.sub(r"\s+", " ", printable(words))


def spelled(expr: Expr, step: Step, notation: Any) -> str:
    """In a pinned notation, where the printer has a form for it."""
    if notation is not None:
        from betahat.typeset import unicode

        with suppress(BetahatError):
            return unicode(expr, notation, step.model)
    return text(expr)


def read_as(step: Step, notation: Any = None) -> str:
    """`Step.read_as`, in a pinned notation."""
    if notation is None or step.lhs is None or step.rhs is None:
        return step.read_as
    spell = partial(spelled, step=step, notation=notation)
    return f"{spell(step.lhs)} {step.relation} {step.right_side(spell)}"


def _lettered(node: s.Node) -> s.Node:
    """With β̂ for hat(beta)."""
    if isinstance(node, s.Accent) and isinstance(node.base, s.Name) and node.kind in ("hat", "bar", "tilde"):
        return s.Name(node.span, text(Variable(f"{node.base.text}_{node.kind}", 1)))
    return s.Name(node.span, text(Variable(node.text, 1))) if isinstance(node, s.Name) else rebuild(node, _lettered)


def parsed(step: Step) -> str:
    """A step with a shape error has no value to print. This is its syntax, with the macros expanded."""
    if step.syntax is None or step.status not in (WRONG, CARRIED):
        return ""
    line = f" {step.relation} ".join(show(_lettered(side)) for side in step.syntax)
    return one_line(line.replace("^'", "'").replace("^{- 1}", "⁻¹"))


def place(step: Step, report: Report) -> str:
    file = step.file or report.file
    return one_line(f"{file}, {step.where}" if converter_of(file) else f"{file}:{step.line}:{step.column}")


def marked(step: Step) -> tuple[str, str, str]:
    """The source on one line: before, within and after the offending part."""
    start, end = step.mark or (len(step.source), len(step.source))
    before, within, after = map(one_line, (step.source[:start], step.source[start:end], step.source[end:]))
    return before.lstrip(), within, after.rstrip()


def tally(report: Report) -> str:
    if report.error:
        return one_line(report.error)
    counts = report.counts
    listed = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
    if any(counts[status] for status in (PROVED, TESTED, *NEED_ATTENTION)):
        return listed
    return f"nothing to check, only {listed}" if listed else "nothing to check: no equation was found"


def rests_on(report: Report, most: int | None = None) -> list[tuple[str, list[str]]]:
    """The hypotheses that were stated and those that were not, each under its heading, and at `most` so many."""

    def placed(each: Hypothesis) -> str:
        where = f"{unit_of(report.file)} {each.line}" if each.file == report.file else f"{each.file}:{each.line}"
        return one_line(f"{each.text} ({where if each.line else 'option'})" if each.stated else each.text)

    groups = []
    for stated, heading in ((True, "assuming"), (False, "assuming by default, not found stated")):
        own = [placed(each) for each in report.assumes if each.stated == stated]
        rest = own[most:] if most else []
        groups += [(heading, own[:most] + [f"and {len(rest)} more"] * bool(rest))] if own else []
    return groups


def in_words(step: Step) -> str:
    """What a sentence or a declaration assumes; empty for a formula."""
    return one_line(step.message) if step.in_words else ""


def explanation(step: Step) -> str:
    """The step's message, less the counterexample, which is shown apart."""
    message = step.message.replace(str(step.counterexample), "") if step.counterexample else step.message
    return one_line(message).strip(" ;:")


def wanting(step: Step) -> str:
    """What a declaration would have to say, less what the message has said. Any other need is a change to the work."""
    if not (step.fix and step.needs) or step.needs in step.message:
        return ""
    needs = re.sub(
        r'^what (".*") assumes$',
        lambda quoted: "what the quoted words assume" if quoted[1] in step.message else quoted[0],
        step.needs,
    )
    return one_line(needs.removeprefix("it holds if "))


def in_order(report: Report) -> Iterator[str | Reading | Step]:
    """The steps, with the title of each problem and each reading before the first step that it governs."""
    readings, problem = list(reversed(report.readings)), ""
    for index, step in enumerate(report.steps):
        if step.problem != problem and (problem := step.problem):
            yield one_line(problem)
        if readings and (index == 0 or readings[-1].problem == step.problem and readings[-1].line <= step.line):
            yield readings.pop()
        yield step
    yield from reversed(readings if report.steps else ())
