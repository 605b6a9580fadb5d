"""The mark for one answer: its credit for each thing asked, less its slips. Whatever was not checked is a doubt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from betahat import model as m
from betahat.checker import Step
from betahat.checker.report import UNREADABLE
from betahat.checker.views.presentation import read_as
from betahat.classroom.answers.argument import Argument, Goal, equations_in
from betahat.classroom.answers.calculating import calculated
from betahat.classroom.answers.credit import (
    ALL,
    COMPLETE,
    HALF,
    NO_WORK,
    REACHED,
    SLIPPED,
    UNFINISHED,
    WRONG_ANSWER,
    Credit,
)
from betahat.classroom.answers.laws import is_limit, shown
from betahat.classroom.answers.proving import found, meets, proved
from betahat.classroom.assignments.assignment import Problem
from betahat.classroom.forms import operators_in
from betahat.classroom.marks import MISSING, Mark
from betahat.classroom.sections import Section
from betahat.proof.verdict import UNDECIDED, WRONG
from betahat.reader import syntax as s
from betahat.reader.converting.converted import unit_of

MOST_STEPS = 400


def _words(sections: Sequence[Section]) -> str:
    return " ".join(item.text for section in sections for item in section.items if isinstance(item, s.Prose))


def _argues(words: str, least: int) -> bool:
    return "=" in words or len(re.findall(r"[^\W\d]{2,}", words)) >= least


def _arguments(steps: Sequence[Step], problem: Problem, statement: Step) -> Iterator[Argument]:
    for lhs, rhs, relation in equations_in(statement):
        turned = relation == "=" and (m.is_zero(lhs) or operators_in(rhs) > operators_in(lhs))
        yield Argument(steps, problem, Goal(*((rhs, lhs) if turned else (lhs, rhs)), statement.assumptions, relation))


def _asked(
    steps: Sequence[Step], problem: Problem, words: str, notation: str | None
) -> tuple[list[tuple[Fraction, Credit]], list[Argument]]:
    """Each credit with its share of the problem, and the arguments that they were drawn from."""
    credits, arguments, count = [], list[Argument](), len(problem.claims) + len(problem.finds)
    for claim in problem.claims:
        arguments += _arguments(steps, problem, claim)
        law = claim.family is not None or is_limit(claim)
        for weight, credit in shown(steps, problem, claim, words) if law else [(ALL, proved(arguments[-1]))]:
            note = f"{read_as(claim, notation)}: {credit.note}" if count > 1 else credit.note
            credits.append((weight / count, replace(credit, note=note)))
    for find in problem.finds:
        credit, argument = found(steps, problem, find)
        note = f"{m.text(find.quantity)}: {credit.note}" if count > 1 else credit.note
        credits.append((ALL / count, replace(credit, note=note)))
        arguments.append(argument)
    return credits, arguments


def _mark(problem: Problem, credits: Sequence[tuple[Fraction, Credit]]) -> Mark:
    own = [credit for _, credit in credits]
    outcome = next((credit.outcome for credit in own if credit.outcome != COMPLETE), COMPLETE)
    return Mark(
        problem.id,
        problem.points,
        problem.points * sum(weight * credit.share for weight, credit in credits),
        UNFINISHED if outcome == NO_WORK and any(credit.share for credit in own) else outcome,
        tuple(dict.fromkeys(credit.note for credit in own)),
        tuple(dict.fromkeys(credit.doubt for credit in own if credit.doubt)),
        tuple(mistake for credit in own for mistake in credit.mistakes),
        restated=len(own) == 1 and own[0].restated,
    )


def _charged(problem: Problem, credits: Sequence[tuple[Fraction, Credit]], steps: Sequence[Step]) -> Mark:
    slips = list({step.read_as or step.source: step for step in reversed(steps) if step.status == WRONG}.values())[::-1]
    credits = [(weight, replace(c, share=c.share * HALF) if c.outcome == WRONG_ANSWER else c) for weight, c in credits]
    mark = replace(_mark(problem, credits), mistakes=tuple(step.mistake or "unnamed" for step in slips))
    if not (mark.suggested and slips):
        return mark
    cost, lines = min(problem.rule.slip * len(slips), ALL), dict.fromkeys(str(step.line) for step in slips)
    which, costs = ("slip", "costs") if len(slips) == 1 else (f"{len(slips)} slips", "cost")
    note = (
        f"The {which} in {unit_of(slips[0].file)}{'s' * (len(lines) > 1)} {', '.join(lines)} {costs} {float(cost):.0%}."
    )
    outcome = SLIPPED if mark.outcome == COMPLETE else mark.outcome
    return replace(mark, suggested=mark.suggested * (1 - cost), outcome=outcome, notes=(*mark.notes, note))


def _by_milestones(mark: Mark, problem: Problem, steps: Sequence[Step], arguments: Sequence[Argument]) -> Mark:
    """They take the place of our own measure of an answer that is not complete."""
    met = {
        place: points
        for place, (milestone, points) in enumerate(problem.milestones)
        if (own := list(_arguments(steps, problem, milestone)))
        and all(any(meets(argument, each) for argument in arguments or own) for each in own)
    }
    most = problem.points * (HALF if mark.outcome == WRONG_ANSWER else 1 - problem.rule.slip)
    earned = min(sum(met.values(), Fraction(0)), most)
    note = f"It shows {len(met)} of the {len(problem.milestones)} milestones."
    suggested = earned if mark.outcome in (UNFINISHED, NO_WORK) and len(arguments) < 2 else max(earned, mark.suggested)
    return replace(mark, suggested=suggested, notes=(*mark.notes, note), met=tuple(met))


def score(problem: Problem, steps: Sequence[Step], sections: Sequence[Section], notation: str | None) -> Mark:
    words, unseen = _words(sections), any(section.unseen for section in sections)
    if problem.calculation:
        each = calculated(problem, steps[:MOST_STEPS], sections)
        mark = _mark(problem, [(ALL / len(each), credit) for credit in each])
        if any(credit.outcome == WRONG_ANSWER for credit in each) and mark.suggested > (half := problem.points / 2):
            mark = replace(mark, suggested=half, notes=(*mark.notes, "With a wrong answer, it earns half."))
    else:
        credits, arguments = _asked(steps[:MOST_STEPS], problem, words, notation)
        mark = _charged(problem, credits, steps)
        if problem.milestones and mark.outcome not in REACHED:
            mark = _by_milestones(mark, problem, steps[:MOST_STEPS], arguments)
        else:
            mark = replace(mark, met=tuple(range(len(problem.milestones))))
        unchecked = [step for step in steps if step.status in (UNDECIDED, UNREADABLE)]
        if mark.outcome == COMPLETE:  # Only a later line could take a formula back.
            unchecked = [step for step in unchecked if problem.finds and step is steps[-1]]
        doubts = [f"{step.where} is {step.status}: {step.message.partition(';')[0]}" for step in unchecked[:2]]
        mark = replace(mark, doubts=tuple(doubts) or mark.doubts)
        if mark.outcome not in REACHED and any(step.status == WRONG and not step.read_as for step in steps):
            mark = mark.doubted("the chain cannot be followed past a formula whose shapes do not fit")
        if not steps:
            mark = replace(mark, outcome=MISSING, notes=("No equation was found under this problem.",))
        least = 20 if steps else 7
        if mark.outcome not in (*REACHED, WRONG_ANSWER) and not mark.doubts and _argues(words, least):
            mark = mark.doubted("the answer may be argued in words")
    if unseen and mark.outcome not in REACHED:
        mark = mark.doubted("the answer may be in a picture or in code, which is not read")
    return mark.doubted(*[f"the answer has more than {MOST_STEPS} steps"] * (len(steps) > MOST_STEPS))
