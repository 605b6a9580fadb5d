"""Statements of a distribution: a law that is assumed, or a claim about its mean, its variance and its family."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from betahat import model as m
from betahat.checker.jobs import assuming, laws
from betahat.checker.jobs.links import Link, Outcome, Side, enter, side
from betahat.checker.jobs.record import Record, holds
from betahat.checker.report import DISTRIBUTION
from betahat.checker.text.cues import ASSUME, CLAIM, DEFINE, SUPPOSE
from betahat.checker.text.symbols import factors, inside, is_number, name_of, written
from betahat.model import Expr
from betahat.proof import Undecided, Verdict, decide_normal, normal_form
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG
from betahat.reader import syntax as s
from betahat.reader.trees import spelling

_NORMAL = re.compile(r"(?:i\.?i\.?d\.?|ind\w*\.?)?(?:N|MVN|MN|Normal|NID|NIID|IN|Gaussian)(?:_.+)?")
_UNSPECIFIED = re.compile(r"|(?i:i\.?i\.?d\.?)|WN")
_STATISTICS = ("b", "e", "t", "T", "F", "beta")  # Giving these a distribution does not make them new variables.


def _parts(node: s.Node) -> tuple[str, tuple[s.Node, ...]]:
    """The family's name and its parameters."""
    *head, last = factors(node)
    if isinstance(last, s.Group) and last.bracket in "([{":
        values = (item.sides[-1] if isinstance(item, s.Chain) else item for item in last.items)  # N(μ = 0, σ² = 4).
        return "".join(map(spelling, head)).replace("^2", "2"), tuple(values)
    base = last.base if isinstance(last, s.Sup) and is_number(last.script, "2") else last
    if isinstance(base, s.Sub) and not head:
        index = inside(base.index)
        return spelling(base.base) + "2" * (base is not last), index.items if isinstance(index, s.Group) else (index,)
    return "?", ()


def _subject(link: Link) -> tuple[s.Node, tuple[s.Node, ...]]:
    node = inside(link.left)
    if isinstance(node, s.Group) and (node.given or any(isinstance(item, s.Dots) for item in node.items)):
        first = node.items[0]
        if isinstance(first, s.Sub) and len(node.items) > 1:  # ε₁, …, εₙ stands for εᵢ.
            first = replace(first, index=s.Name(first.span, "i"))
        return first, node.given
    return node, ()


def _worst(*verdicts: tuple[str, Verdict]) -> Verdict:
    for status in (WRONG, UNDECIDED, TESTED):
        for what, verdict in verdicts:
            if verdict.status == status:
                return replace(verdict, reason=f"{what}: {verdict.reason or 'it differs'}")
    return Verdict(PROVED, tuple(dict.fromkeys(fact for _, verdict in verdicts for fact in verdict.used)))


def _chi_squared(record: Record, value: Expr, freedom: Expr) -> Verdict:
    """A quadratic form in normal errors is χ² when its matrix, times their covariance, is idempotent."""
    model = record.scope.m
    mean = record.decide(m.Expectation(value), freedom)
    if not holds(mean) and not record.plausible(m.Gradient(m.Expectation(value), model.beta), 0):
        return Verdict(UNDECIDED, reason="its distribution depends on β, and we find no hypothesis that is assumed")
    if not holds(mean):
        return _worst(("the mean must equal the degrees of freedom", mean))
    form = m.Over(m.Gradient(m.Gradient(value, model.y), model.y.T), 2)
    scaled = form * m.Variance(model.y)
    checks = (record.decide(value, model.epsilon.T * form * model.epsilon), record.decide(scaled * scaled, scaled))
    if not all(map(holds, checks)) or not any(isinstance(fact, m.IsNormal) for fact in record.assumptions()):
        return Verdict(UNDECIDED, reason="the mean is right, but we cannot show that it is χ²")
    return _worst(("the mean", mean), ("the form", checks[0]), ("idempotence", checks[1]))


def _student(record: Record, value: Expr, freedom: Expr) -> Verdict:
    """A standard normal that is uncorrelated with the residuals, over s/σ."""
    model = record.scope.m
    normal = _at_true_variance(record, value)
    scaled = record.decide(m.Power(value, 2) * model.s_squared, m.Power(normal, 2) * m.Power(model.sigma, 2))
    standard = decide_normal(record.valued(normal), 0, 1, record.assumptions())
    if not (holds(scaled) and holds(standard) and holds(record.decide(m.Covariance(normal, model.residuals), 0))):
        return Verdict(UNDECIDED, reason="we cannot show that this has a t distribution")
    return _worst(
        ("the degrees of freedom", record.decide(m.minus(model.n, model.p), freedom)), ("the numerator", standard)
    )


def _fisher(record: Record, value: Expr, freedom: Expr, residual_freedom: Expr) -> Verdict:
    """A χ² that the residuals do not move, over its degrees of freedom and over s²/σ²."""
    model = record.scope.m
    top = freedom * _at_true_variance(record, value)
    scaled = record.decide(m.times(freedom, value, model.s_squared), top * m.Power(model.sigma, 2))
    numerator = _chi_squared(record, top, freedom)
    if not (
        holds(scaled) and holds(numerator) and holds(record.decide(model.residual_maker * m.Gradient(top, model.y), 0))
    ):
        return Verdict(UNDECIDED, reason="we cannot show that this has an F distribution")
    return _worst(
        ("the degrees of freedom", record.decide(m.minus(model.n, model.p), residual_freedom)),
        ("the numerator", numerator),
    )


def _at_true_variance(record: Record, value: Expr) -> Expr:
    """With σ² for its estimate, and each variance in it worked out."""
    model = record.scope.m
    known = {model.ss_residual: m.times(model.n - model.p, m.Power(model.sigma, 2))}
    for node in m.subexpressions(value):
        if isinstance(node, m.Covariance):
            with suppress(Undecided):
                known[node] = normal_form(node, record.assumptions())
    return m.replace(value, known)


_FAMILIES: dict[tuple[str, int], Callable[..., Verdict]] = {
    ("chi2", 1): _chi_squared,
    ("t", 1): _student,
    ("F", 2): _fisher,
}


def distribution(record: Record, link: Link) -> Outcome:
    scope, model = record.scope, record.scope.m
    family, parameters = _parts(link.right)
    node, conditions = _subject(link)
    moments = len(parameters) == 2 and bool(_NORMAL.fullmatch(family) or _UNSPECIFIED.fullmatch(family))
    found = written(node) if link.opens else None
    name = found.symbol.base.name if found else ""
    if not moments and name in scope.letters.errors:
        return assuming.not_understood("we do not know this law")
    if not moments and (family, len(parameters)) not in _FAMILIES:
        return Outcome(UNDECIDED, "this distribution is outside what we can decide", DISTRIBUTION)
    plain = found and not found.symbol.accent and name_of(node) not in scope.state.definitions
    if moments and plain and name not in (*_STATISTICS, *scope.letters.errors):
        scope.clues.in_moments.add(name)

    def job() -> tuple[Side, list[Side], list[Expr]]:
        enter(scope, link)
        subject, values = link.chain.last or side(scope, node), [side(scope, each) for each in parameters]
        if moments:
            scope.match(subject.value, values[0].value)
            scope.match(m.Eye(m.shape(subject.value)[0]), values[1].value)
            m.minus(m.Variance(subject.value), values[1].value)
            m.minus(subject.value, values[0].value)
        random = {fact.variable for fact in scope.assumptions if isinstance(fact, m.IsRandom)}
        known = (
            each for item in conditions if not isinstance(item, (s.Chain, s.Dots)) for each in m.free(scope.build(item))
        )
        return subject, values, [each for each in known if each in random]

    attempt = scope.first(job)
    if attempt.value is None:
        return Outcome(UNDECIDED, str(attempt.error), DISTRIBUTION, error=attempt.error)
    subject, values, known = attempt.value
    marks = frozenset().union(*(value.marks for value in values))
    outcome = Outcome(UNDECIDED, "", DISTRIBUTION, subject, replace(values[0], marks=marks))
    if not moments and not (m.is_scalar(subject.value) and m.is_scalar(values[0].value)):
        return replace(outcome, message="we cannot tell what has this distribution")
    if not moments:
        verdict = _FAMILIES[family, len(values)](record, subject.value, *(each.value for each in values))
        return replace(outcome, status=verdict.status, message=verdict.message, verdict=verdict)
    mean, outcome.variance = values[0].value, values[1].value
    if stated := _law(record, link, subject.value, mean, outcome.variance, bool(_NORMAL.fullmatch(family))):
        return replace(stated, left=subject, right=values[0], variance=outcome.variance)
    if model.y not in m.free(subject.value) and not record.foreign(subject.value):
        return replace(outcome, message="we read nothing here as random")
    sides = [record.valued(each) for each in (subject.value, mean, outcome.variance)]
    if _NORMAL.fullmatch(family):
        verdict = decide_normal(sides[0], sides[1], sides[2], record.assumptions(), known)
    else:
        pairs = (("the mean", m.Expectation, sides[1]), ("the variance", m.Variance, sides[2]))
        verdict = _worst(*((what, record.decide(kind(sides[0], *known), value)) for what, kind, value in pairs))
    return replace(outcome, status=verdict.status, message=verdict.message, verdict=verdict)


def _is_own_variable(record: Record, value: Expr) -> bool:
    """A lone variable, or an entry of one, that is no part of the model."""
    return bool(record.foreign(value)) and (value.is_Symbol or isinstance(value, (m.Variable, m.Entry)))


def _claims_law_of_response(record: Record, link: Link, variance: Expr) -> bool:
    """Once a law is stated, another needs a cue. The first is a claim only if it is concluded from the model."""
    mood = link.line.mood.kind
    if ("law", record.scope.m.y.name) in record.scope.stated:
        return mood not in (ASSUME, SUPPOSE, DEFINE)
    return mood == CLAIM and not record.foreign(variance)


def _law(record: Record, link: Link, subject: Expr, mean: Expr, variance: Expr, normal: bool) -> Outcome | None:
    """The distribution as an assumption. None where it is a claim."""
    scope, model = record.scope, record.scope.m
    if subject == model.beta:
        record.unsure = record.unsure or "the coefficients are random here"
        return assuming.not_understood("we cannot treat the coefficients as random")
    if not (noise := laws.noise_in(record, subject)):
        assumed = _is_own_variable(record, subject) or subject in (model.epsilon, m.Entry(model.epsilon, model.i))
        return assuming.not_understood("we cannot give this variable a law of its own") if assumed else None
    variable, index = noise
    known = () if model.regressors == "fixed" else (model.X,)
    trouble = ""
    if variable != model.y:
        whole = index is None or mean is sp.S.Zero
        record.set_law(m.HasMean(variable, mean if whole else m.column_of(mean, index, m.shape(variable)[0])))
        scope.declared |= {each.name for each in record.foreign(mean)}
    elif not record.plausible(m.Expectation(subject, *known), mean):
        if isinstance(mean, m.Variable) or mean.is_Symbol or _is_own_variable(record, mean):
            trouble = record.unsure = f"we cannot tie the mean {m.text(mean)} to the model"
        elif model.regressors == "endogenous":
            trouble = "with endogenous regressors we cannot give the errors a law"
        else:
            return None
    if variable == model.y and _claims_law_of_response(record, link, variance):
        return None
    scope.stated.add(("law", variable.name))
    if not (record.plausible(m.Variance(subject), variance) or laws.set_covariance(record, variable, index, variance)):
        trouble = f"we cannot take {m.text(variance)} for its variance"
    if normal and not any(isinstance(fact, m.IsNormal) and fact.variable == variable for fact in scope.assumptions):
        scope.facts.append(m.IsNormal(variable))
    if trouble:
        return assuming.not_understood(trouble)
    laws.note_laws(record, variable, m.HasMean, m.HasCovariance, *[m.IsNormal] * normal)
    return assuming.given("")
