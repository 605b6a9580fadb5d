"""Find the mistake: a proved chain of a lesson, spoilt at one step by one of the checker's mistake rules.

The prover refutes that step and proves every other, so the question has exactly one answer.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any

from betahat import model as m
from betahat.checker.mistakes import RULES, Committed, commit
from betahat.classroom.answers.forms import form, length
from betahat.errors import BetahatError
from betahat.lessons import derive
from betahat.model import Expr, LinearModel
from betahat.model.views import View
from betahat.proof import decide, provable
from betahat.proof.verdict import WRONG
from betahat.rewrite import Lines, explain
from betahat.typeset import Block, Display, Paragraph, Step, Steps, equal, prose

# Each topic, with its number of predictors.
TOPICS = (
    ("ols-simple", 1),
    ("ols-square", None),
    ("leverage", None),
    ("hat-matrix", None),
    ("residuals", None),
    ("sums-of-squares", None),
    ("unbiasedness", None),
    ("variance", None),
    ("variance", 1),
    ("error-variance", None),
)
FEWEST_STEPS, MOST_STEPS, LONGEST_LINE = 3, 7, 60
_OF_INEQUALITIES = "inequality-direction"  # Every chain here is of equations.


def _is_plain(expr: Expr, model: LinearModel) -> bool:
    """Short, and in the model's own symbols, so that the question needs no more than their definitions."""
    own = all(each.is_Symbol or each in (model.X, model.y, model.beta) for each in m.free(expr))
    parts = list(m.subexpressions(expr))
    unusual = any(isinstance(node, (View, m.Blocks, m.Table, m.At, m.Row, m.Column)) for node in parts)
    divisors = (node.denominator for node in parts if isinstance(node, m.Over))
    unusual = unusual or any(
        isinstance(divisor, m.Negated) or divisor.is_Rational and divisor < 0 for divisor in divisors
    )
    return own and not unusual and m.Ones(model.n, model.n) not in parts and length(expr) <= LONGEST_LINE


def _chains(derivation: Any) -> Iterator[tuple[Expr, ...]]:
    for item in derivation.items:
        steps = item.steps[:MOST_STEPS] if isinstance(item, Lines) else ()
        linked = all(one.rhs == other.lhs for one, other in pairwise(steps))
        if len(steps) >= FEWEST_STEPS and linked and all(step.relation == "=" for step in steps):
            lines = (steps[0].lhs, *(step.rhs for step in steps))
            if all(_is_plain(line, derivation.model) for line in lines) and _holds(lines, derivation.model):
                yield lines


@cache
def _steps() -> list[tuple[Any, tuple[Expr, ...], int]]:
    """Every step that could be spoilt: its model, its chain and its number."""
    derivations = (derive(topic, LinearModel(k=k)) for topic, k in TOPICS)
    return [(own.model, lines, step) for own in derivations for lines in _chains(own) for step in range(1, len(lines))]


def _holds(lines: Sequence[Expr], model: LinearModel) -> bool:
    return all(
        m.text(one) != m.text(other) and provable(one, other, model.assumptions) for one, other in pairwise(lines)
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
    model: LinearModel = field(compare=False)
    title = "Find the mistake"

    @classmethod
    def draw(cls, random: Random, k: int) -> Spoilt:
        """The rule is drawn first, or the few that apply anywhere would crowd out the rest."""
        while True:
            name = random.choice(list(RULES))
            if name == _OF_INEQUALITIES:
                continue
            for model, right, step in random.sample(_steps(), len(_steps())):
                found = _mistakes(name, right[step - 1], right[step], model)
                if found and (spoilt := cls._spoilt(random.choice(found), right, step, model)):
                    return spoilt

    @classmethod
    @cache
    def _spoilt(cls, mistake: Committed, right: tuple[Expr, ...], step: int, model: LinearModel) -> Spoilt | None:
        if (
            not _is_plain(mistake.expr, model)
            or decide(right[step - 1], mistake.expr, model.assumptions).status != WRONG
        ):
            return None
        for rest in _carried_on(mistake, right[step + 1 :], model):
            lines = (*right[:step], mistake.expr, *rest)
            if (
                len(lines) > FEWEST_STEPS
                and _holds(lines[step:], model)
                and all(_is_plain(line, model) for line in lines)
            ):
                return cls(lines, step, right, mistake, model)
        return None

    def question(self) -> list[Block]:
        model, every = self.model, list(m.subexpressions(*self.lines))
        names = dict.fromkeys(node for node in every if isinstance(node, m.Named) and node != model.epsilon)
        setting = (
            "The model has an intercept and {}, {} is fixed with full column rank, "
            "and the errors have mean zero and covariance {}."
        )
        size = "one predictor" if model.k == 1 else prose("{} predictors", model.k)
        steps = [
            Step(line, f"step {place}", left=self.lines[0] if place == 1 else None)
            for place, line in enumerate(self.lines[1:], 1)
        ]
        return [
            prose(setting, size, model.X, model.covariance),
            *[Paragraph("As usual,"), Display(*(equal(name, name.definition) for name in names), end=".")]
            * bool(names),
            Paragraph("Exactly one step below does not follow from the line before it. Which, and why?"),
            Steps(steps),
        ]

    def solution(self) -> list[Block]:
        message = self.mistake.message
        return [
            Paragraph(f"Step {self.step} is wrong: {message.rstrip('.')}. It has"),
            Display(self.mistake.new, "in place of", self.mistake.old, end="."),
            Paragraph("The right derivation is"),
            Steps(
                [Step(line, left=self.right[0] if place == 0 else None) for place, line in enumerate(self.right[1:])]
            ),
        ]

    def answer(self) -> dict[str, Any]:
        return {"lines": list(map(m.text, self.lines)), "wrong step": self.step, "mistake": self.mistake.name}


@cache
def _mistakes(name: str, before: Expr, after: Expr, model: LinearModel) -> list[Committed]:
    """Those in a part that the step changes, since nobody slips in what is only copied, or doubles a whole line."""
    old, new = (set(map(form, m.subexpressions(line, through_names=False))) for line in (before, after))
    copied = old & new
    found = (
        own
        for line in (before, after)
        for own in commit(line, model, [name], where=lambda part: form(part) not in copied)
    )
    fresh = (own for own in found if {before, after}.isdisjoint(m.subexpressions(own.expr, through_names=False)))
    return [own for own in fresh if own.conforms]
