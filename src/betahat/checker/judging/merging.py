"""The steps of a text and those of its passages, as one list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import merge

from betahat import model as m
from betahat.checker.report import Step
from betahat.proof.verdict import UNDECIDED, WRONG

_OF_MODEL = {"y", "X", "beta", "sigma"}


def _constrained(steps: Sequence[Step]) -> set[str]:
    facts = {fact for step in steps for fact in step.assumptions if not isinstance(fact, m.Greater)}
    return {each.name for fact in facts for each in fact.names if not each.is_integer} - _OF_MODEL


def _after(step: Step, passages: Sequence[Step]) -> Step:
    """A reader may take a passage's hypothesis to hold on, as long as its letters are used."""
    used = {each.name for side in (step.lhs, step.rhs) if side is not None for each in m.free(side)}
    if not (names := used & _constrained(passages)):
        return step
    letters = ", ".join(m.text(m.Variable(name, 1)) for name in sorted(names))
    message = f"it may rest on what the passage above assumes of {letters}, which is not in force here"
    step = replace(step, mistake=None, repair=None, counterexample=None, mark=None, fix=None)
    return replace(step, status=UNDECIDED, message=message, needs=f"what is assumed of {letters}")


def in_order(text: Sequence[Step], passages: Sequence[Step]) -> Iterator[Step]:
    latest, was_inside = list[Step](), False
    tagged = ([(step, inside) for step in steps] for inside, steps in enumerate((text, passages)))
    for step, inside in merge(*tagged, key=lambda pair: pair[0].line):
        if inside:
            latest = latest if was_inside else []
            latest.append(step)
        was_inside = bool(inside)
        yield _after(step, latest) if step.status == WRONG and not inside else step
