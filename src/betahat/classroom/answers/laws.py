"""What an answer earns for a law or a limit: it must show each part that the textbook's theorem asks for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from betahat import model as m
from betahat.checker import Step
from betahat.classroom.answers.argument import TRUE, Argument, Goal, equations_in, status_of
from betahat.classroom.answers.credit import ALL, COMPLETE, NO_WORK, NOTHING, UNFINISHED, Credit
from betahat.classroom.answers.openings import subject_of
from betahat.classroom.answers.proving import proved
from betahat.classroom.assignments.assignment import Problem
from betahat.classroom.assignments.statements import sides_of
from betahat.classroom.forms import spells
from betahat.model import Expr
from betahat.model.walk import shown_nodes_of
from betahat.proof import plausible

_MOMENT = Fraction(3, 8)
_LINEAR = re.compile(r"\b(?:linear(?! (?:model|regression))|affine|weighted|sums? of|(?:fixed|constant) matrix)", re.I)
_NORMAL = re.compile(r"\b(?:normal|gaussian|MVN)", re.I)


def is_limit(step: Step) -> bool:
    return step.relation == "→" or isinstance(step.lhs, m.Plim)


def _is_about(step: Step, expr: Expr) -> bool:
    return step.lhs is not None and spells(step.lhs, expr)


def _normal(steps: Sequence[Step], problem: Problem, claim: Step, words: str) -> list[tuple[Fraction, Credit]]:
    """Its mean, its variance, and the reason that it is normal, which is the one thing that words may show."""
    parts = []
    for name, (lhs, rhs, _) in zip(("mean", "variance"), equations_in(claim), strict=True):
        argument = Argument(steps, problem, Goal(lhs, rhs, claim.assumptions))
        if any(plausible(lhs, fact.lhs, claim.assumptions) for fact in problem.facts if type(fact.lhs) is type(lhs)):
            credit = Credit(COMPLETE, ALL, "it is known.")
        else:
            credit = proved(argument)
        parts.append((_MOMENT, replace(credit, note=f"The {name}: {credit.note[0].lower()}{credit.note[1:]}")))
    worked = any(credit.share for _, credit in parts)
    statistic, known = sides_of(claim)[0], [step for step in steps if step.lhs is not None]
    others = any(step.variance is not None and not _is_about(step, statistic) for step in known)
    exact = [each for each in words.split(".") if _NORMAL.search(each) and "limit" not in each]
    written = any(step.family is None and step.relation == "=" and _is_about(step, statistic) for step in known)
    if worked and (
        any(map(_LINEAR.search, exact)) or (others or exact) and written or others and _LINEAR.search(words)
    ):
        reason = Credit(COMPLETE, ALL, "It is normal, as it is linear in what is normal.")
    else:
        doubt = "it may be shown to be normal in other words" * (worked and (others or bool(exact)))
        reason = Credit(NO_WORK, NOTHING, "No reason is given that it is exactly normal.", doubt)
    return [*parts, (1 - 2 * _MOMENT, reason)]


def _parts(steps: Sequence[Step], problem: Problem, claim: Step, words: str) -> dict[str, bool]:
    subject = claim.lhs.arg if isinstance(claim.lhs, m.Plim) else sides_of(claim)[0]
    true = [step for step in steps if step.lhs is not None and status_of(step, claim.assumptions) == TRUE]
    known = [*true, *problem.facts]
    others = [step for step in known if not _is_about(step, subject) and step.lhs != claim.lhs]
    estimates = {name for name in shown_nodes_of(m.Named, subject) if problem.model.y in m.free(name)}
    rewritten = any(
        not _is_about(step, step.rhs) and estimates.isdisjoint(shown_nodes_of(m.Named, step.rhs))
        for step in known
        if step.family is None and step.rhs is not None
        if subject_of(step) == subject or not estimates.isdisjoint(shown_nodes_of(m.Named, subject_of(step)))
        if problem.model.y in m.free(step.rhs) or not estimates and step.relation == "="
    )
    laws = {step.family for step in others}
    limits = [step for step in known if step.relation == "→" or shown_nodes_of(m.Plim, step.lhs, step.rhs)]
    plims = any(step in others or step.rhs != claim.rhs for step in limits if step.family is None)
    if is_limit(claim) and claim.family is None:
        return {"the statistic in terms of the errors": rewritten, "the limit of each part": plims}
    if is_limit(claim):
        return {"the statistic in terms of the errors": rewritten, "a limit": plims, "the central limit": "N" in laws}
    if claim.family == "chi2":
        traces = any(shown_nodes_of((m.Trace, m.Rank), step.lhs) for step in others)
        return {"the statistic as a quadratic form": rewritten, "its degrees of freedom": traces}
    return {
        "the law of the numerator": ("N" if claim.family == "t" else "chi2") in laws,
        "the law of the denominator": "chi2" in laws,
        "that they are independent": "independen" in words.lower(),
        "the statistic as their ratio": any(step.family is None and step.relation == "=" for step in true),
    }


def shown(steps: Sequence[Step], problem: Problem, claim: Step, words: str) -> list[tuple[Fraction, Credit]]:
    """The credits for a claim that is no equation, each with its weight."""
    if claim.variance is not None and claim.relation != "→":
        return _normal(steps, problem, claim, words)
    parts = _parts(steps, problem, claim, words)
    if not (missing := [name for name, met in parts.items() if not met]):
        return [(ALL, Credit(COMPLETE, ALL, f"The answer shows {', '.join(parts)}."))]
    if all(_is_about(step, sides_of(claim)[0]) and step.rhs == claim.rhs for step in steps):
        return [(ALL, Credit(NO_WORK, NOTHING, "The claim is stated, but no steps lead to it."))]
    share = problem.rule.unfinished * (1 - Fraction(len(missing), len(parts)))
    note = f"We did not find {', nor '.join(missing)}."
    return [(ALL, Credit(UNFINISHED, share, note, "the claim may be shown by a route that we do not follow"))]
