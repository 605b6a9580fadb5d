"""From a judged part to its report: the steps, the reading, the hypotheses that were used, and the lines to add."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.judging.fixes import fix_for
from betahat.checker.judging.links import Judged, Outcome
from betahat.checker.judging.run import Result
from betahat.checker.judging.steps import step_at, step_of
from betahat.checker.meanings.hypotheses import Hypothesis
from betahat.checker.meanings.roles import covariance
from betahat.checker.report import ARITHMETIC, ASSUMPTION, DEFINITION, DISTRIBUTION, GIVEN, UNREADABLE, Reading, Step
from betahat.checker.report import Hypothesis as Reported
from betahat.proof.context import Origin
from betahat.proof.theorems import Theorem
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED
from betahat.reader import Span
from betahat.reader import syntax as s

_LAWS = (m.HasMean, m.HasCovariance, m.IsNormal, m.IsRandom, m.IsFixed)
_FOR_NEXT_FORMULA = [role.value for role in Role]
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


def _needed(outcome: Outcome) -> Iterator[Hypothesis]:
    """Trials do not say what they needed, so a tested step rests on all that is assumed of its variables."""
    if outcome.status not in (PROVED, TESTED):
        return
    sides = [side.value for side in outcome.sides]
    variables = {each for side in sides for each in m.free(side) if not each.is_integer}
    is_random = outcome.kind == DISTRIBUTION or has_moment(*sides)
    used = list(outcome.verdict.used) if outcome.verdict is not None else []
    names, tested = {fact.name for fact in used} - {""}, outcome.status == TESTED and outcome.kind != ARITHMETIC
    for each in outcome.hypotheses:
        fact = each.content
        if each.value or each.built_in:
            about = m.free(fact.operands[0])
            yield from [each] * bool(variables & about or is_random and any(name.name == "sigma" for name in about))
        elif (
            fact in used
            or fact.name in names
            or (tested and variables & fact.names and (is_random or not isinstance(fact, _LAWS)))
        ):
            yield each
    known = {each.content for each in outcome.hypotheses}
    yield from (
        Hypothesis(fact, Origin.DEFAULT)
        for fact in used
        if fact not in known
        and not fact.name
        and not isinstance(fact, Theorem)
        and not any(each.value for each in outcome.hypotheses)
    )


def hypotheses_of(result: Result) -> Iterator[Reported]:
    """A default that the part states anywhere counts as stated."""
    outcomes = [each.outcome for each in result.judged if each.outcome]
    stated = {str(each.content): each for each in result.judge.record.in_force() if each.stated}
    for each in (each for outcome in outcomes for each in _needed(outcome)):
        each = each if each.stated else stated.get(str(each.content), each)
        span = each.span if each.stated else None
        yield Reported(str(each.content), each.stated, span and span.line, span and span.file)


def _facts_by_place(result: Result) -> dict[Span, dict[str, None]]:
    found: dict[Span, dict[str, None]] = {}
    seen = {id(each): each for judged in result.judged if judged.outcome for each in judged.outcome.hypotheses}
    for each in (*seen.values(), *result.judge.record.in_force()):
        if each.stated and each.span:
            found.setdefault(each.span, {})[str(each.content)] = None
    return found


def _step(judged: Judged, problem: str, facts: dict[Span, dict[str, None]]) -> Step | None:
    entry = judged.entry
    if (
        judged.link
        and judged.outcome
        and not (isinstance(entry, Line) and entry.worded and judged.outcome.status in (GIVEN, PROVED))
    ):
        return step_of(judged.record, judged.link, judged.outcome)
    lost = entry.statement.sides[0] if isinstance(entry, Line) else entry
    if isinstance(lost, s.Unreadable):
        return step_at(lost.span, UNREADABLE, lost.cause, problem, lost.at)
    if isinstance(entry, d.Faulty):
        return step_at(entry.span, UNREADABLE, entry.cause, problem)
    if judged.trouble:
        about = f"in the declaration {entry.text}, " if isinstance(entry, d.Declaration) else ""
        return step_at(entry.span, UNDECIDED, about + judged.trouble, problem)
    if isinstance(entry, d.Marker):
        return None
    worded, own = getattr(entry, "worded", False), tuple(facts.pop(entry.span, ()))
    if own or (not worded and isinstance(entry, (d.Described, d.Meaning, d.Model))):
        message = f"assumed from the words: {'; '.join(own)}" if worded else f"declared: {entry.text}"  # type: ignore[union-attr]
        kind = DEFINITION if isinstance(entry, d.Meaning) else ASSUMPTION
        return replace(step_at(entry.span, GIVEN, message, problem), facts=own, kind=kind)
    return None


def steps_of(result: Result, comment: str) -> Iterator[Step]:
    """`comment` is how the document's format writes a declaration."""
    facts, problem = _facts_by_place(result), ""
    titles = [
        problem := each.entry.problem if isinstance(each.entry, Line) else problem for each in result.judged[::-1]
    ]
    for judged, title in zip(result.judged, titles[::-1], strict=True):
        if step := _step(judged, title, facts):
            needs, fix = fix_for(step, judged)
            is_counted = isinstance(entry := judged.entry, Line) and entry.is_step and not entry.declared
            if fix in _FOR_NEXT_FORMULA and not is_counted:
                fix = None  # It would pass over this entry, and apply to a later one.
            yield replace(step, needs=needs, fix=fix and comment.format(fix)) if needs else step


def reading_of(result: Result) -> Reading:
    """The reading in a line or two."""
    scope = result.judged[-1].record.scope if result.judged else result.judge.scope
    if not scope.regression:
        return Reading(
            "no regression model: each letter is arbitrary unless the text says what it is", {"design": "none"}
        )
    model, spread = scope.m, covariance(scope)
    normal = any(isinstance(fact, m.IsNormal) and fact.variable == model.y for fact in scope.assumptions)
    denied = scope.usage.answers("intercept") == [False]
    choices = {
        "design": "simple" if model.k == 1 else "multiple",
        "intercept": "yes" if model.intercept else "no" if denied else "not assumed",
        "shape": m.base.shape_text(m.shape(model.X)),
        "regressors": model.regressors,
        "errors": "unknown" if spread is None else m.text(spread),
    }
    intercept = (
        "with an intercept" if model.intercept else "without an intercept" if denied else "with no intercept assumed"
    )
    errors = "" if spread is None else f"; {'normal ' * normal}errors with covariance {choices['errors']}"
    parts = [f"{choices['design']} regression {intercept}; X is {choices['shape']} and {model.regressors}{errors}"]
    for name, role in (scope.named | scope.state.answers).items():
        if role in _ROLE_WORDS and " " not in name and name != "beta_hat":
            choices[name] = _ROLE_WORDS[role]
            parts.append(f"{m.text(m.Variable(name, 1))} is {_ROLE_WORDS[role]}")
    return Reading("; ".join(parts), choices)
