"""What an answer earns for one equation or inequality, or for a formula that it was to find."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from betahat import model as m
from betahat.checker import Step
from betahat.checker.report import GIVEN
from betahat.classroom.answers.argument import ASSUMED, FOLLOWS, MINOR, OPEN, SLIP, TRUE, Argument, Goal, Link
from betahat.classroom.answers.credit import (
    ALL,
    BACKWARDS,
    COMPLETE,
    HALF,
    LEAPT,
    NO_WORK,
    NOTHING,
    SLIP_OR_METHOD,
    SLIPPED,
    UNFINISHED,
    WRONG_ANSWER,
    Credit,
)
from betahat.classroom.answers.effort import DEFINITIONS, listed, needs
from betahat.classroom.answers.solving import solved
from betahat.classroom.assignments.assignment import Problem
from betahat.classroom.assignments.finds import Find
from betahat.classroom.forms import form, gap, operators_in, spells
from betahat.model.walk import shown_nodes_of
from betahat.proof.verdict import PROVED, TESTED, WRONG
from betahat.reader.converting.converted import unit_of


def _lines(links: Sequence[Link]) -> str:
    (first, *others), unit = sorted({link.step.line for link in links}), unit_of(links[0].step.file)
    return f"{unit}s {first} to {others[-1]}" if others else f"{unit} {first}"


def _progress(argument: Argument) -> Fraction:
    """The share of the goal's kinds of fact that sound links have used. With one kind, any real step is half."""
    links = [link for link in argument.attempt if argument.sound(link) and argument.size(link)]
    if len(wanted := argument.size(argument.goal) - MINOR) < 2:
        return HALF * bool(links)
    used = wanted & frozenset().union(*map(argument.size, links))
    return max(Fraction(len(used) + any(link.works for link in links), len(wanted) + 1), Fraction(bool(links), 4))


def _elsewhere(argument: Argument) -> bool:
    """Whether lines that are not joined to the goal may yet be working for it."""
    goal, y = argument.goal, argument.problem.model.y
    for chain in argument.chains.values():
        for link in chain:
            if link in argument.attempt or argument.restates(link) or not link.works:
                continue
            if gap(link.lhs, link.rhs) in argument.listed:
                continue
            if link.status == TRUE and all(argument.arrives(side, goal.rhs) for side in (link.lhs, link.rhs)):
                continue
            if any(spells(link.subject, side) for side in argument.asked):
                continue
            if link.status != TRUE or len(chain) > 1 or operators_in(goal.lhs) and y in m.free(link.lhs):
                return True
            if argument.size(link) - MINOR and not operators_in(link.lhs) and not operators_in(goal.lhs):
                return True
    return False


def _backwards(argument: Argument) -> Credit | None:
    """The claim comes first and never again, and one equation after another is drawn from it."""
    written = [link for link in argument.links if not link.implied and link.step.status != GIVEN]
    if len(written) < 3 or not argument.restates(written[0]) or any(map(argument.restates, written[1:])):
        return None
    first, *rest = written
    if any(link.step.subject is not None or link.status != TRUE for link in rest):
        return None
    sizes, share = [argument.size(link) for link in (first, *rest)], argument.problem.rule.backwards
    gradual = all(len(before - after - MINOR) < argument.problem.rule.leap for before, after in pairwise(sizes))
    ends = len(sizes[-1] - MINOR) < 2 and any(link.works and not argument.size(link) >= sizes[0] for link in rest)
    note = f"The equations in {_lines([first, *rest])} work backwards from the claim."
    if share is None or not (gradual and ends):
        return Credit(BACKWARDS, HALF * gradual * ends, note, "the proof works backwards from the claim")
    return Credit(BACKWARDS, share, note)


def _flawed(argument: Argument, path: list[Link]) -> Credit:
    """The answer is reached, but not by sound links alone."""
    rule, work = argument.problem.rule, [link for link in argument.attempt if link.status == TRUE and link.works]
    so_far, flaws = _progress(argument) * rule.unfinished, {link.status: link for link in reversed(path)}
    if link := flaws.get(SLIP) or flaws.get(FOLLOWS):
        if not work:
            return Credit(NO_WORK, NOTHING, "No correct step leads to the answer.")
        note = f"The chain in {_lines(path)} reaches the answer, but through a wrong step."
        return Credit(SLIPPED, ALL, note, f"we cannot tell whether {link.step.where} is a slip or a bluff")
    if link := flaws.get(ASSUMED):
        note = f"The step in {link.step.where} rests on an assumption that the problem does not give."
        return Credit(NO_WORK, NOTHING, note, f"{link.step.where} needs the student's own assumption")
    if OPEN in flaws:
        note = f"The chain in {_lines(path)} reaches the answer, if its unchecked steps hold."
        return Credit(UNFINISHED, ALL if len(path) > 1 else so_far, note, "a step of the chain is not proved")
    link = next((link for link in path if not argument.sound(link)), path[-1])
    alone = link.step.subject is not None and [link] == [each for each in argument.attempt if each.works]
    if alone and spells(link.rhs, argument.goal.rhs) and not argument.size(argument.goal) - argument.size(link) - MINOR:
        return Credit(UNFINISHED, so_far, "The question is written out, and the answer is stated with no step between.")
    kinds = argument.size(link) - MINOR
    does = f"uses {listed(kinds)} at once" if len(kinds) > 1 else "does all that is asked at once"
    return Credit(LEAPT, so_far, f"The step in {link.step.where} is true, but {does}.", f"a leap in {link.step.where}")


def _wrong(argument: Argument) -> Credit:
    """A slip has led to another answer. Work on the question, or on the statistic in it, earns something."""
    goal = argument.goal
    parts = {argument.key(name) for name in shown_nodes_of(m.Named, goal.lhs)}
    links = [link for link in argument.links if link in argument.attempt or argument.key(link.subject) in parts]
    slips = [link for link in links if link.status == SLIP and not link.implied]
    if len(links) < 3 and not any(link.status == TRUE and link.works for link in links):
        return Credit(WRONG_ANSWER, NOTHING, "The answer is wrong, and no correct step leads to it.")
    ended = not argument.attempt or operators_in(argument.attempt[-1].rhs) <= operators_in(goal.rhs)
    sure = ended and len(slips) == 1 and slips[0].step.mistake and all(link.status != OPEN for link in links)
    note = f"The work in {_lines(links)} goes wrong, and ends in a wrong answer."
    return Credit(WRONG_ANSWER, ALL if ended else HALF, note, "" if sure else SLIP_OR_METHOD)


def proved(argument: Argument) -> Credit:
    """Before slips are charged."""
    goal, links = argument.goal, argument.attempt
    if credit := solved(argument) or _backwards(argument):
        return credit
    if path := argument.path(argument.sound):
        weak = goal.relation in "<>" and not any(link.relation in "<>" for link in path)
        note = f"The steps in {_lines(path)} reach the answer."
        return Credit(COMPLETE, ALL, note, "the inequality is not shown to be strict" * weak)
    if path := argument.path(lambda link, _: link in links):
        credit = _flawed(argument, path)
    elif any(link.status in (SLIP, FOLLOWS) for link in links):
        credit = _wrong(argument)
    elif share := _progress(argument):
        whole = share == 1 or any(not argument.sound(link) for link in links)
        note = f"The chain in {_lines(links)} stops short of the answer."
        doubt = "the chain may be finished in a form that we do not recognise" * whole
        credit = Credit(UNFINISHED, min(share, ALL) * argument.problem.rule.unfinished, note, doubt)
    else:
        restated = any(map(argument.restates, argument.links))
        note = "The answer is stated, but no steps lead to it." if restated else "No steps lead from the question."
        doubt = "the steps could not be followed" * any(link.works for link in links)
        credit = Credit(NO_WORK, NOTHING, note, doubt, restated=restated)
    if not credit.doubt and _elsewhere(argument):
        return replace(credit, doubt="other lines may lead to the answer by a route that we do not follow")
    return credit


def found(steps: Sequence[Step], problem: Problem, find: Find) -> tuple[Credit, Argument]:
    """The student's last worked-out formula is the claim to be proved, if it is right."""
    argument = Argument(steps, problem, Goal(find.quantity, find.value, find.assumptions))
    points = argument.reach(argument.goal.lhs, lambda link: link.relation == "=")
    own = [link.step for link in argument.links if argument.key(link.subject) in points and link.step.status != GIVEN]
    answers = [(step.where, step.rhs) for step in own if step.rhs is not None and find.worked_out(step.rhs)]
    if not answers:
        credit = proved(argument)
        doubt = credit.doubt or "the answer may not be worked out" * (credit.outcome == COMPLETE)
        return replace(credit, doubt=doubt, share=min(credit.share, HALF)), argument
    where, answer = answers[-1]
    if (status := find.status_of(answer)) == WRONG:
        credit = _wrong(argument)
        doubt = credit.doubt or "other lines may be worth something" * (not credit.share and _elsewhere(argument))
        return replace(credit, outcome=WRONG_ANSWER, doubt=doubt), argument
    argument = Argument(steps, problem, Goal(find.quantity, answer, find.assumptions))
    credit = proved(argument)
    if status not in (PROVED, TESTED):
        return replace(credit, doubt=f"we cannot decide the answer in {where}"), argument
    if credit.outcome == NO_WORK:
        return Credit(LEAPT, HALF / 2, "The answer is right, but no steps lead to it.", "a bare answer"), argument
    return credit, argument


def meets(argument: Argument, own: Argument) -> bool:
    """Whether a milestone, the goal of `own`, is shown by itself, or by a sound link of the working for the claim."""
    goal = own.goal
    if proved(own).outcome == COMPLETE:
        return True
    if spells(goal.lhs, goal.rhs) or own.size(goal) <= MINOR:
        return own.path(lambda link, _: link.status == TRUE) is not None
    for chain in argument.chains.values():
        for link in chain if len(chain) > 1 else ():
            if not argument.sound(link, chain[-1].rhs):
                break
            for lhs in {form(side): side for side in (link.lhs, link.subject)}.values():
                kinds = needs(goal.lhs, goal.rhs, own.assumptions, goal.relation, ((lhs, link.rhs),), 1)
                if link.relation == "=" and kinds is not None and kinds <= {DEFINITIONS}:
                    return True
    return False
