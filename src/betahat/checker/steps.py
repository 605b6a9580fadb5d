"""From the judge's outcomes to the steps and the reading of a report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.hooks import Slip
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.judge import Judge
from betahat.checker.meanings.calculus import substituted
from betahat.checker.meanings.roles import covariance
from betahat.checker.meanings.scope import Restart
from betahat.checker.report import LONGEST_SOURCE, UNREADABLE, Reading, Step
from betahat.model import Expr
from betahat.proof import plausible
from betahat.proof.verdict import WRONG
from betahat.reader import Span
from betahat.reader import syntax as s

_ROLE_WORDS = {
    "ss_residual": "the residual sum of squares",
    "ss_regression": "the regression sum of squares",
    "ss_errors": "the sum of squared errors",
    "residuals": "the residuals",
    "epsilon": "the errors",
    "beta_hat": "the least-squares estimate",
    "s_squared": "RSS over its degrees of freedom",
    "ml_variance": "RSS/n",
    "free": "arbitrary",
}


def _slice(whole: Span, part: Span) -> tuple[int, int] | None:
    inside = part.source is whole.source and whole.start <= part.start and part.end <= whole.end
    return (part.start - whole.start, part.end - whole.start) if inside else None


def unreadable(node: s.Unreadable, problem: str = "") -> Step:
    span = node.span
    mark = _slice(span, node.at)
    return Step(
        node.at.line,
        span.text[:LONGEST_SOURCE],
        UNREADABLE,
        node.cause,
        span.file,
        node.at.column,
        mark,
        problem=problem,
    )


def step_of(judge: Judge, link: Link, outcome: Outcome, assumptions: tuple[m.Assumption, ...]) -> Callable[[], Step]:
    """Take note of what is in force now. The step itself is made only if this reading is kept."""
    scope, record = judge.scope, judge.record
    state, subject = scope.state.copy(), link.chain.subject
    lhs, rhs = (side and record.valued(side.value) for side in (outcome.left, outcome.right))
    nameable = scope.m.regressors != "endogenous" or not has_moment(*(side for side in (lhs, rhs) if side is not None))
    before, judge.previous = judge.previous, (lhs, rhs) if lhs is not None and rhs is not None else judge.previous
    own = outcome.right or outcome.left or link.chain.last
    modes = (own.observation, own.moving) if own else (None, False)

    def meaning(node: s.Node) -> Expr | None:
        scope.state, scope.line, (scope.observation, scope.moving) = state.copy(), link.line, modes
        try:
            return scope.first(partial(scope.build, node)).value
        except Restart:
            return None

    def holds(left: Expr, right: Expr) -> bool:
        return plausible(substituted(left, outcome.point), substituted(right, outcome.point), assumptions)

    def make() -> Step:
        sign, verdict = link.relation.span, outcome.verdict
        own = (
            link.left.span.source is sign.source
            and 0 <= sign.start - link.left.span.end < 40
            and not isinstance(link.left, s.Blank)
        )
        span = (link.left.span if own else sign).to(sign).to(link.right.span)
        faulty = next((node.at for node in (link.right, link.left) if isinstance(node, s.Unreadable)), None)
        faulty = faulty or getattr(outcome.error, "node", link.right).span
        step = Step(
            sign.line,
            span.text[:LONGEST_SOURCE],
            outcome.status,
            outcome.message,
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
            variance=outcome.variance,
            subject=subject,
            assumptions=assumptions,
            used=verdict.used if verdict is not None else (),
            model=scope.m,
            syntax=(link.left, link.right),
        )
        return (
            _named(Slip(step, link.left, link.right, meaning, holds, before), span)
            if step.status == WRONG and nameable
            else step
        )

    return make


def _named(slip: Slip, span: Span) -> Step:
    from betahat.checker.mistakes import name_mistake

    step, mistake = slip.step, name_mistake(slip)
    if mistake is None:
        return step
    lhs, rhs = (own if new is None else new for own, new in ((step.lhs, mistake.lhs), (step.rhs, mistake.rhs)))
    changed = (mistake.lhs is not None or mistake.rhs is not None) and lhs is not None and rhs is not None
    return replace(
        step,
        mistake=mistake.name,
        message=f"{mistake.message}; {step.message}" if step.message else mistake.message,
        repair=replace(step, lhs=lhs, rhs=rhs) if changed else None,
        mark=(mistake.span and _slice(span, mistake.span)) or step.mark,
    )


def describe(judge: Judge) -> Reading:
    """The reading in a line or two."""
    scope = judge.scope
    model, spread = scope.m, covariance(scope)
    normal = any(isinstance(fact, m.IsNormal) and fact.variable == model.y for fact in scope.facts)
    choices = {
        "design": "simple" if model.k == 1 else "multiple",
        "intercept": "yes"
        if model.intercept
        else "no"
        if scope.clues.answers("intercept") == [False]
        else "not assumed",
        "shape": m.base.shape_text(m.shape(model.X)),
        "regressors": model.regressors,
        "errors": "unknown" if spread is None else m.text(spread),
    }
    intercept = {"yes": "with an intercept", "no": "without an intercept"}.get(
        choices["intercept"], "with no intercept assumed"
    )
    errors = "" if spread is None else f"; {'normal ' * normal}errors with covariance {choices['errors']}"
    parts = [f"{choices['design']} regression {intercept}; X is {choices['shape']} and {model.regressors}{errors}"]
    answers = {
        question: scope.answers.get(question, options[0]) for question, options in scope.questions.items()
    } | scope.state.answers
    for name, role in answers.items():
        if role in _ROLE_WORDS and " " not in name and name != "beta_hat":
            choices[name] = _ROLE_WORDS[role]
            parts.append(f"{m.text(m.Variable(name, 1))} is {_ROLE_WORDS[role]}")
    return Reading("; ".join(parts), choices)
