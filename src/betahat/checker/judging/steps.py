"""From the judge's outcomes to the steps of a report."""

from __future__ import annotations

from dataclasses import replace

from betahat.checker.judging.links import Link, Modelled, Outcome
from betahat.checker.judging.record import Record
from betahat.checker.meanings.hypotheses import Hypotheses, valued
from betahat.checker.report import LONGEST_SOURCE, UNREADABLE, Step
from betahat.proof.verdict import WRONG
from betahat.reader import Span
from betahat.reader import syntax as s


def _slice(whole: Span, part: Span) -> tuple[int, int] | None:
    inside = part.source is whole.source and whole.start <= part.start and part.end <= whole.end
    return (part.start - whole.start, part.end - whole.start) if inside else None


def step_at(span: Span, status: str, message: str, problem: str, at: Span | None = None) -> Step:
    """One that has no relation sign."""
    place, mark = at or span, at and _slice(span, at)
    return Step(place.line, span.text[:LONGEST_SOURCE], status, message, span.file, place.column, mark, problem=problem)


def _span(link: Link) -> Span:
    sign, left = link.relation.span, link.left
    if link.line.declared:
        return link.line.span
    own = left.span.source is sign.source and 0 <= sign.start - left.span.end < 40 and not isinstance(left, s.Blank)
    return (left.span if own else sign).to(sign).to(link.right.span)


def step_of(record: Record, link: Link, outcome: Outcome) -> Step:
    sign, verdict, span, mistake = link.relation.span, outcome.verdict, _span(link), outcome.mistake
    if verdict is not None and outcome.premises:
        lines = dict.fromkeys(f"line {each.line} holds" for each in outcome.premises)
        verdict = replace(verdict, conditions=(*lines, *verdict.conditions))
    values = Hypotheses.values(outcome.hypotheses)
    lhs, rhs = (valued(side.value, values) if side else None for side in (outcome.left, outcome.right))
    faulty = next((node.at for node in (link.right, link.left) if isinstance(node, s.Unreadable)), None)
    faulty = faulty or getattr(outcome.error, "node", link.right).span
    step = Step(
        sign.line,
        span.text[:LONGEST_SOURCE],
        outcome.status,
        verdict.message if verdict is not None and outcome.premises else outcome.message,
        sign.file,
        sign.column,
        _slice(span, faulty) if outcome.status in (WRONG, UNREADABLE) else None,
        counterexample=verdict.counterexample if verdict is not None and outcome.status == WRONG else None,
        facts=verdict.facts if verdict is not None else (),
        kind=outcome.kind,
        relation=link.relation.sign,
        problem=link.line.problem,
        lhs=lhs,
        rhs=rhs,
        family=outcome.family,
        parameters=tuple(valued(each, values) for each in outcome.parameters),
        subject=None if link.opens else link.chain.subject,
        assumptions=Hypotheses.facts(outcome.hypotheses),
        used=verdict.used if verdict is not None else (),
        model=record.scope.m,
        syntax=None if link.line.worded else (link.left, link.right),
        states_model=outcome.modelled is Modelled.OWN,
    )
    if mistake is None:
        return step
    lhs, rhs = (own if new is None else new for own, new in ((step.lhs, mistake.lhs), (step.rhs, mistake.rhs)))
    repair = None
    if (mistake.lhs is not None or mistake.rhs is not None) and lhs is not None and rhs is not None:
        repair = replace(step, lhs=lhs, rhs=rhs, parameters=(rhs, *step.parameters[1:])[: len(step.parameters)])
    return replace(
        step,
        mistake=mistake.name,
        message=f"{mistake.message}; {step.message}" if step.message else mistake.message,
        repair=repair,
        mark=(mistake.span and _slice(span, mistake.span)) or step.mark,
    )
