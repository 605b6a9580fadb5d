"""A marked submission as the marking screen shows it. It is made where the submission is marked."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from betahat.checker.report import Step
from betahat.classroom.assignments.assignment import Assignment
from betahat.classroom.forms import form
from betahat.classroom.marking import Answer, Marked
from betahat.classroom.submissions.files import as_named
from betahat.live.blocks import blocks_of
from betahat.live.steps import described, typeset
from betahat.reader import syntax as s

MOST_ITEMS = 3000


class Shown(NamedTuple):
    """Answers with one `ending` reach the same last line. Those with one `digest` are the same but for spaces."""

    view: dict[str, Any]
    ending: str
    ending_html: str
    digest: str


class Described(NamedTuple):
    answers: dict[str, Shown]
    whole: dict[str, Any]


def _view(items: Sequence[s.Item], steps: Sequence[Step], notation: str | None) -> dict[str, Any]:
    is_cut = len(items) > MOST_ITEMS
    steps = () if is_cut else steps
    return {
        "blocks": blocks_of(items[:MOST_ITEMS], steps, named=as_named),
        "steps": [described(step, notation) | {"line": step.line, "where": step.where} for step in steps],
        "cut": is_cut,
    }


def _shown(answer: Answer, notation: str | None) -> Shown:
    items = [item for section in answer.sections for item in section.items]
    last = next((step for step in reversed(answer.steps) if step.rhs is not None and not step.in_words), None)
    typed = "".join(answer.text.split()) * all(not section.unseen for section in answer.sections)
    return Shown(
        _view(items, answer.steps, notation),
        f"{last.relation} {form(last.rhs)}" if last else "",
        typeset(last, notation, with_left=False) if last else "",
        typed and blake2b(typed.encode(errors="replace"), digest_size=12).hexdigest(),
    )


def describe(assignment: Assignment, marked: Marked) -> Described:
    answers = {own.id: marked.answers.get(own.id, Answer()) for own in assignment.problems}
    steps = {(step.file, step.line, step.column): step for answer in answers.values() for step in answer.steps}
    everything = [item for document in marked.documents for item in document.items]
    checked = [*steps.values()] or [step for report in marked.reports for step in report.steps]
    return Described(
        {id: _shown(answer, assignment.notation) for id, answer in answers.items()},
        _view(everything, checked, assignment.notation),
    )
