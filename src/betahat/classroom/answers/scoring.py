"""The mark for one answer: its progress on each claim, less its slips. Whatever was not checked is a doubt."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from betahat.checker import Step, read_together
from betahat.checker.report import UNREADABLE
from betahat.checker.views.presentation import read_as
from betahat.classroom.answers.argument import Argument
from betahat.classroom.answers.progress import COMPLETE, NO_WORK, SLIPPED, UNFINISHED, Progress, progress
from betahat.classroom.assignment import Problem
from betahat.classroom.marks import MISSING, Mark
from betahat.classroom.sections import Section
from betahat.errors import BetahatError
from betahat.proof.verdict import UNDECIDED, WRONG
from betahat.reader import syntax as s

MOST_STEPS = 400
_REASONING = re.compile(r"\b(?:because|since|follows?|implies|therefore|hence|attached|see)\b", re.IGNORECASE)


def _with_left_side(step: Step, problem: Problem, notation: str | None) -> Step:
    """Where the right side is faulty, the checker builds neither. The left one still shows what was attempted."""
    if step.lhs is None and (left := step.source.partition(step.relation)[0].strip(" &\n")):
        with suppress(BetahatError):
            return replace(step, lhs=read_together([left], problem.model, notation)[0][0])
    return step


def progress_on(steps: Sequence[Step], problem: Problem, notation: str | None) -> list[Progress]:
    """One for each of the problem's claims."""
    steps = [_with_left_side(step, problem, notation) for step in steps[:MOST_STEPS] if step.family is None]
    return [progress(Argument(steps, problem, claim)) for claim in problem.claims]


def _has_argument(sections: Sequence[Section], least: int) -> bool:
    """`least` words could be an argument, and fewer if they give a reason."""
    words = " ".join(item.text for section in sections for item in section.items if isinstance(item, s.Prose))
    count = len(re.findall(r"[^\W\d]{2,}", words))
    return "=" in words or count >= least or count >= 5 and bool(_REASONING.search(words))


def score(problem: Problem, steps: Sequence[Step], sections: Sequence[Section], notation: str | None) -> Mark:
    if not problem.claims or any(claim.relation in "~→" for claim in problem.claims):
        return Mark(problem.id, problem.points, Fraction(0), MISSING, (), ("this kind of problem needs a person",))
    found = progress_on(steps, problem, notation)
    slips = list({step.read_as or step.source: step for step in reversed(steps) if step.status == WRONG}.values())[::-1]
    share = sum((each.share for each in found), Fraction(0)) / len(found)
    notes = [
        each.note if len(found) == 1 else f"{read_as(claim, notation)}: {each.note}"
        for each, claim in zip(found, problem.claims, strict=True)
    ]
    unchecked = [step for step in steps if step.status in (UNDECIDED, UNREADABLE)]
    doubts = [each.doubt for each in found if each.doubt and not unchecked]
    if slips and share:
        cost = min(problem.rule.slip * len(slips), Fraction(1))
        lines = dict.fromkeys(str(step.line) for step in slips)
        which, costs = ("slip", "costs") if len(slips) == 1 else (f"{len(slips)} slips", "cost")
        notes.append(f"The {which} on line{'s' * (len(lines) > 1)} {', '.join(lines)} {costs} {float(cost):.0%}.")
        share *= 1 - cost
    doubts += [f"line {step.line} is {step.status}: {step.message.partition(';')[0]}" for step in unchecked[:2]]
    doubts += [f"the answer has more than {MOST_STEPS} steps"] * (len(steps) > MOST_STEPS)
    outcomes = {each.outcome for each in found}
    outcome = next((each.outcome for each in found if each.outcome != COMPLETE), SLIPPED if slips else COMPLETE)
    outcome = UNFINISHED if outcome == NO_WORK and len(outcomes) > 1 else outcome
    if not outcomes <= {COMPLETE, SLIPPED}:
        doubts += ["the answer may be in a picture or in code, which is not read"] * any(own.unseen for own in sections)
        least = 4 if not steps else 8 if outcome == NO_WORK else 20
        doubts += ["the answer may be argued in words"] * (not doubts and _has_argument(sections, least))
    if not steps:
        outcome, notes = MISSING, ["No equation was found under this problem."]
    mistakes = tuple(step.mistake or "unnamed" for step in slips)
    return Mark(
        problem.id,
        problem.points,
        share * problem.points,
        outcome,
        tuple(notes),
        tuple(dict.fromkeys(doubts)),
        mistakes,
    )
