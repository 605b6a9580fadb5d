"""The signs ∈, ⊥ and ∝, and relations that claim nothing: x ∈ ℝⁿ, i = 1, …, n and H₀: β₁ = 0."""

from __future__ import annotations

from functools import partial
from typing import Any

from betahat import model as m
from betahat.checker.declarations.forms import Subject
from betahat.checker.formulas.lines import LAID_DOWN, Role
from betahat.checker.formulas.symbols import INDEX_LETTERS, factors, inside, is_list, name_of, target_of
from betahat.checker.judging import assuming, moments
from betahat.checker.judging.links import Link, Outcome, Side, both_sides, decided
from betahat.checker.judging.record import Record, extras, holds, origin_of
from betahat.checker.judging.setting_up import whole_of
from betahat.checker.meanings import definitions
from betahat.checker.meanings.hypotheses import is_index
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.spellings import FIRM, USUAL
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.model import Expr
from betahat.model.base import size
from betahat.proof.verdict import PROVED, UNDECIDED
from betahat.reader import syntax as s
from betahat.reader.printing import show


def notation(scope: Meaning, link: Link) -> Outcome | None:
    """None for a link that does more than fix notation, or name a hypothesis that is to be tested."""
    line, label = link.line, link.line.statement.label
    if label is not None and name_of(label)[:1] == "H":
        return None if line.role in LAID_DOWN and link.sign == "=" else Outcome(GIVEN, "a hypothesis", ASSUMPTION)
    name, right = name_of(link.left), link.right
    p_value = name == "p" and isinstance(right, s.Number) and not right.digits.isdigit()
    index = name_of(link.chain.first) in ("i", "j") or (is_list(right) and name in (*INDEX_LETTERS, "n"))
    index = index or (line.role is not Role.CLAIM and _is_range(name, right))
    if link.relation.sign == "∈":
        space = getattr(getattr(right, "base", right), "text", "")
        index = (name in INDEX_LETTERS and line.has_dots) or (space[:1] == "R" and not _is_known(scope, link.left))
    return Outcome(GIVEN, "a declaration", ASSUMPTION) if p_value or index or assuming.index_condition(line) else None


def _is_range(name: str, right: s.Node) -> bool:
    """Any small letter is an index in b = 1, …, B."""
    counted = (
        is_list(right) and getattr(right.items[0], "digits", "") in ("0", "1") and s.Dots(right.span) in right.items
    )
    return counted and name.isalpha() and name.islower() and name not in ("x", "y")


def _is_known(scope: Meaning, node: s.Node) -> bool:
    target = target_of(node)
    return bool(target and not target.parameters and USUAL <= definitions.standing_of(scope, target)[1] <= FIRM)


def between(record: Record, link: Link) -> Outcome:
    """e ⊥ ŷ is an inner product of zero, hᵢᵢ ∈ [0, 1] two inequalities, and β̂ ∈ ℝᵖ a shape."""
    scope, right, sign = record.scope, link.right, link.relation.sign
    space = isinstance(right, s.Sup) and sign == "∈"
    nodes = right.items if isinstance(right, s.Group) else (right,)
    if space and isinstance(right, s.Sup):
        nodes = tuple(factors(inside(right.script)))
    scope.observation, scope.moving = None, False
    group = right.base if isinstance(right, s.Sup) else right
    if sign == "∈" and isinstance(group, s.Group) and _restricts(record, link, group):
        return _membership(record, link, group)
    values = scope.first(lambda: [scope.build(node) for node in (link.left, *nodes)]).value or []
    if sign == "⊥" and (
        link.relation.note
        or (link.line.role is Role.CLAIM and len(values) == 2 and not _are_columns_alike(*values))
        or any(moments.noise_in(record, each) for each in values if _is_random(record, each))
    ):
        return _independence(record, link, values)
    verdicts = []
    if values and space and [*map(size, values[1:]), 1][:2] == list(m.shape(values[0])):
        return Outcome(GIVEN, "a declaration", ASSUMPTION)
    if sign == "⊥" and len(values) == 2 and _are_columns_alike(*values):
        verdicts = [record.decide(values[0].T * values[1], 0)]
    elif getattr(right, "bracket", "") == "[" and len(values) == 3 and m.is_scalar(values[0]):
        verdicts = [record.decide(values[0], values[1], ">="), record.decide(values[0], values[2], "<=")]
    if verdicts and all(verdicts):
        return Outcome(PROVED, verdicts[0].message, verdict=verdicts[0])
    return Outcome(UNDECIDED, f"we cannot show this {sign}")


def _are_columns_alike(first: Expr, second: Expr) -> bool:
    """Only such can be orthogonal."""
    return m.shape(first)[0] == m.shape(second)[0] != 1


def _is_random(record: Record, value: Expr) -> bool:
    kinds = (m.IsRandom, m.HasMean, m.IID)
    return whole_of(value) != record.scope.m.y and any(
        isinstance(fact, kinds) and fact.variable in m.free(value) for fact in record.assumptions()
    )


def _independence(record: Record, link: Link, values: list[Expr]) -> Outcome:
    """Of the variables that data arise from it is a hypothesis, and of statistics a claim."""
    scope, model = record.scope, record.scope.m
    primitive = all(moments.is_primitive(record, m.Expectation(value)) for value in values)
    if len(values) == 2 and not (primitive and link.line.role is not Role.CLAIM):
        verdict = record.decide(values[0], values[1], "independent")
        return Outcome(verdict.status if verdict else UNDECIDED, verdict.message, verdict=verdict)
    of_errors = [value for value in values if scope.regression and model.y in m.free(value)]
    indices = sorted({each for value in of_errors for each in m.free(value) if is_index(each)}, key=str)
    distinct = extras(m.Differ(*indices)) if len(indices) == 2 else []
    if len(of_errors) == 2 and record.decide(m.Covariance(*of_errors), 0, extra=distinct):
        return assuming.given("")
    if len(of_errors) == 1 and model.regressors != "endogenous" and model.epsilon in m.subexpressions(*of_errors):
        return assuming.given("")
    if len(values) != 2 or len(of_errors) == 2:
        return assuming.not_understood(record, link.line, "we cannot express this independence")
    scope.hypotheses.add(origin_of(link.line).of(fact := m.Independent(*map(whole_of, values))))
    return assuming.given(fact)


def _restricts(record: Record, link: Link, group: s.Group) -> bool:
    """A symbol that is not a known quantity is put in a set or an interval."""
    left = link.left
    is_symbol = target_of(left.items[0] if isinstance(left, s.Group) else left)
    stated = link.line.role not in (Role.CLAIM, Role.MAYBE)
    return bool(is_symbol) and group.bracket[:1] in ("{", "(", "[") and stated and not _is_known(record.scope, left)


def _membership(record: Record, link: Link, group: s.Group) -> Outcome:
    """In a finite set, the product of the differences is zero. An interval is two inequalities."""
    scope = record.scope
    subjects = link.left.items if isinstance(link.left, s.Group) else (link.left,)
    is_interval = group.bracket != "{"
    nodes = [None if is_interval and "∞" in show(item) else item for item in group.items]

    def job() -> list[list[Any]]:
        return [[node and scope.build(node) for node in each] for each in (subjects, nodes)]

    values, members = scope.first(job).value or ([], [])
    if group is not link.right:  # In {0, 1}ⁿ, it is said of each entry.
        values = [m.Entry(each, scope.m.i) if m.shape(each) == (scope.m.n, 1) else None for each in values]
    everything = [*values, *(each for each in members if each is not None)]
    is_plain = all(each is not None and m.is_scalar(each) and scope.m.y not in m.free(each) for each in everything)
    if not (values and members and is_plain) or group.given or is_interval and len(members) != 2:
        return assuming.not_understood(record, link.line, "we cannot express this restriction", Subject.SAMPLE)
    facts = [fact for value in values for fact in _restriction(value, members, group.bracket)]
    scope.hypotheses.add(*map(origin_of(link.line).of, facts))
    if set(members) == {0, 1} and not is_interval:
        scope.properties |= {
            (target.name, "binary"): origin_of(link.line) for each in subjects if (target := target_of(each))
        }
    record.explain(*values)
    return assuming.given("; ".join(map(str, facts)), Side(values[0]))


def _restriction(value: Expr, members: list[Expr | None], bracket: str) -> list[m.Assumption]:
    if bracket != "{":
        low, high = members
        above = [] if low is None else [m.Greater(value, low, bracket[0] == "(")]
        return [*above, *([] if high is None else [m.Greater(high, value, bracket in ("(", "[)"))])]
    if set(members) == {0, 1}:
        return list(m.Dummy(value).assumptions) if isinstance(value, m.Entry) else [m.Equal(m.Power(value, 2), value)]
    return [m.Equal(m.times(*(m.minus(value, member) for member in members)), 0)]


def proportional(record: Record, link: Link) -> Outcome:
    """The ratio of the sides must not depend on β."""
    left, right = record.scope.first(partial(both_sides, record.scope, link)).value or (None, None)
    if left and right and m.is_scalar(left.value) and record.scope.m.beta in m.free(left.value):
        verdict = record.decide(m.Gradient(m.Over(left.value, right.value), record.scope.m.beta), 0)
        if holds(verdict):
            return decided(verdict, left, right)
    return Outcome(UNDECIDED, "we cannot tell in what the sides are proportional", left=left, right=right)
