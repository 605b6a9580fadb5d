"""Work that does not open with the question as it was asked, joined to it by what the student left unwritten."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from betahat import model as m
from betahat.checker import Step
from betahat.checker.report import GIVEN
from betahat.classroom.forms import operators_in, spells
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.model.walk import shown_nodes_of
from betahat.proof import plausible, provable
from betahat.proof.verdict import PROVED


def subject_of(step: Step) -> Expr | None:
    """The first member of its chain."""
    return step.lhs if step.subject is None else step.subject


def _in_place(step: Step, question: Expr) -> Step:
    """Who works out the one moment in the question, such as the mean in a bias, works out the question."""
    if step.lhs is None or step.rhs is None or isinstance(question, Moment):
        return step
    moments, subject = shown_nodes_of(Moment, question), subject_of(step)
    if len(moments) != 1 or step.relation != "=" or step.family or subject is None or not spells(subject, moments[0]):
        return step
    if m.shape(step.lhs) != m.shape(moments[0]) or m.shape(step.rhs) != m.shape(moments[0]):
        return step
    lhs, rhs = (m.replace(question, {moments[0]: side}) for side in (step.lhs, step.rhs))
    return replace(step, lhs=lhs, rhs=rhs, subject=None if step.subject is None else question)


def _is_midway(start: Expr, question: Expr, assumptions: Sequence[Assumption]) -> bool:
    if not operators_in(start) or m.shape(start) != m.shape(question) or spells(start, question):
        return False
    return plausible(start, question, assumptions) and provable(start, question, assumptions)


def joined(steps: Sequence[Step], question: Expr, assumptions: Sequence[Assumption]) -> Iterator[tuple[Step, bool]]:
    """Each step, and whether it is ours: a chain that opens with the question half worked out gains the step that leads
    there, which may be a leap."""
    opened = not operators_in(question)
    for step in steps:
        start = subject_of(step := _in_place(step, question))
        start = start.definition if isinstance(start, m.Named) else start
        usable = not opened and step.status != GIVEN and step.family is None and step.rhs is not None
        if usable and start is not None and _is_midway(start, question, assumptions):
            opened = True
            yield replace(step, lhs=question, rhs=start, subject=None, relation="=", status=PROVED, used=()), True
        yield step, False
