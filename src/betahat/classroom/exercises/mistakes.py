"""Find the mistake: a proved chain of a lesson, spoilt at one step by one of the checker's mistake rules.

The prover refutes that step and proves every other, so the question has exactly one answer.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any

from betahat import model as m
from betahat.checker.mistakes import RULES, Committed, commit
from betahat.classroom.exercises.excerpts import Excerpt, excerpts
from betahat.classroom.forms import form, length
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.model.views import WrittenOut
from betahat.proof import decide, provable
from betahat.proof.verdict import WRONG
from betahat.rewrite import Chain, explain
from betahat.typeset import Block, Display, Paragraph, Step, Steps
from betahat.typeset.printing.formulas import Formulas

# Each topic, with its numbers of predictors.
TOPICS: dict[str, tuple[int | None, ...]] = {
    "ols-simple": (1,),
    "variance": (None, 1),
    **dict.fromkeys(("ols-square", "leverage", "hat-matrix", "residuals", "sums-of-squares", "unbiasedness"), (None,)),
    **dict.fromkeys(("error-variance", "dummies", "one-way-anova", "restricted", "nested-f"), (None,)),
    **dict.fromkeys(("quadratic-forms", "measurement-error", "two-stage", "fixed-effects", "svd"), (None,)),
    **dict.fromkeys(("leave-one-out", "bayes"), (None,)),
}
FEWEST_STEPS, MOST_STEPS, LONGEST_LINE = 3, 7, 60
_OF_INEQUALITIES = "inequality-direction"  # Every chain here is of equations.


def _is_plain(expr: Expr, model: LinearModel) -> bool:
    """Short, and with nothing that is written out or that a student would not write."""
    parts = list(m.subexpressions(expr, through_names=False))
    unusual = any(isinstance(node, (WrittenOut, m.Blocks, m.Table, m.At)) for node in parts)
    divisors = (node.denominator for node in parts if isinstance(node, m.Over))
    unusual = unusual or any(
        isinstance(divisor, m.Negated) or divisor.is_Rational and divisor < 0 for divisor in divisors
    )
    return not unusual and m.Ones(model.n, model.n) not in parts and length(expr) <= LONGEST_LINE


@cache
def _steps(topic: str) -> list[tuple[Excerpt, tuple[Expr, ...], int]]:
    """Every step that could be spoilt: its chain, the lines of that, and its number."""
    found = []
    for own in (own for k in TOPICS[topic] for own in excerpts(topic, k) if isinstance(own.item, Chain)):
        steps = own.item.steps[:MOST_STEPS]
        lines = (own.item.start, *(step.rhs for step in steps))
        usable = len(steps) >= FEWEST_STEPS and all(step.relation == "=" for step in steps) and lines[0] != 0
        if usable and all(_is_plain(line, own.model) for line in lines) and _holds(lines, own):
            found += [(own, lines, step) for step in range(1, len(lines))]
    return found


def _holds(lines: Sequence[Expr], source: Excerpt) -> bool:
    return all(
        m.text(one) != m.text(other) and provable(one, other, source.assumptions) for one, other in pairwise(lines)
    )


def _carried_on(mistake: Committed, rest: Sequence[Expr], model: LinearModel) -> Iterator[list[Expr]]:
    """Ways to go on correctly from the spoilt line: as the lesson does, with the same change, or by the usual rules."""
    with suppress(BetahatError):
        yield [m.replace(line, {mistake.old: mistake.new}) for line in rest]
    with suppress(BetahatError):
        yield [step.rhs for step in explain(mistake.expr, model).steps[: len(rest)]]


@dataclass(frozen=True)
class Spoilt:
    """Step number `step` leads to `lines[step]`, and should have led to `right[step]`."""

    lines: tuple[Expr, ...]
    step: int
    right: tuple[Expr, ...] = field(compare=False)
    mistake: Committed = field(compare=False)
    source: Excerpt = field(compare=False)
    title = "Find the mistake"

    @staticmethod
    def topics() -> Iterable[str]:
        return TOPICS

    @property
    def model(self) -> LinearModel:
        return self.source.model

    @classmethod
    def draw(cls, random: Random, k: int, topics: Sequence[str]) -> Spoilt:
        """The rule is drawn before the step, or the few that apply anywhere would crowd out the rest."""
        steps, names = _steps(topic := random.choice(topics)), [name for name in RULES if name != _OF_INEQUALITIES]
        for name in random.sample(names, len(names)):
            for source, right, step in random.sample(steps, len(steps)):
                found = _mistakes(name, right[step - 1], right[step], source)
                for mistake in random.sample(found, len(found)):
                    if spoilt := cls._spoilt(mistake, right, step, source):
                        return spoilt
        raise BetahatError(f"no chain of the topic {topic!r} can be spoilt at just one step")

    @classmethod
    @cache
    def _spoilt(cls, mistake: Committed, right: tuple[Expr, ...], step: int, source: Excerpt) -> Spoilt | None:
        model = source.model
        if (
            not _is_plain(mistake.expr, model)
            or decide(right[step - 1], mistake.expr, source.assumptions).status != WRONG
        ):
            return None
        for rest in _carried_on(mistake, right[step + 1 :], model):
            lines = (*right[:step], mistake.expr, *rest)
            if (
                len(lines) > FEWEST_STEPS
                and all(_is_plain(line, model) for line in lines)
                and _holds(lines[step:], source)
            ):
                return cls(lines, step, right, mistake, source)
        return None

    def question(self) -> list[Block]:
        steps = [
            Step(line, f"step {place}", left=self.lines[0] if place == 1 else None)
            for place, line in enumerate(self.lines[1:], 1)
        ]
        ask = Paragraph("Exactly one step below does not follow from the line before it. Which, and why?")
        return self.source.lettered([*self.source.setting([self.lines, self.right]), ask, Steps(steps)])

    def solution(self) -> list[Block]:
        right = [Step(line, left=self.right[0] if place == 0 else None) for place, line in enumerate(self.right[1:])]
        return self.source.lettered(
            [
                Paragraph(f"Step {self.step} is wrong: {self.mistake.message.rstrip('.')}. It has"),
                Display(self.mistake.new, "in place of", self.mistake.old, end="."),
                Paragraph("The right derivation is"),
                Steps(right),
            ]
        )

    def problem(self, formulas: Formulas) -> dict[str, Any]:
        return {"by_hand": True}

    def answer(self) -> dict[str, Any]:
        lines = list(map(m.text, self.lines))
        return {"topic": self.source.topic, "lines": lines, "wrong step": self.step, "mistake": self.mistake.name}


@cache
def _mistakes(name: str, before: Expr, after: Expr, source: Excerpt) -> list[Committed]:
    """Those in a part that the step changes, since nobody slips in what is only copied, or doubles a whole line."""
    old, new = (set(map(form, m.subexpressions(line, through_names=False))) for line in (before, after))
    copied = old & new
    found = (
        own
        for line in (before, after)
        for own in commit(line, source.model, [name], source.assumptions, where=lambda part: form(part) not in copied)
    )
    fresh = (own for own in found if {before, after}.isdisjoint(m.subexpressions(own.expr, through_names=False)))
    return [own for own in fresh if own.conforms]
