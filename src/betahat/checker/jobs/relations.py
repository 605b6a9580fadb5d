"""The signs ∈, ⊥ and ∝. What we can neither assume nor show of them is undecided, and never wrong."""

from __future__ import annotations

from functools import partial
from itertools import combinations
from typing import Any

from betahat import model as m
from betahat.checker.jobs import assuming, laws
from betahat.checker.jobs.declarations import is_known
from betahat.checker.jobs.links import Link, Outcome, Side, both_sides, decided
from betahat.checker.jobs.record import Record, Supposed, holds
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.text.cues import CLAIM, DENY, SUPPOSE
from betahat.checker.text.symbols import factors, inside, target_of
from betahat.model import Expr
from betahat.model.base import size
from betahat.proof.verdict import PROVED, UNDECIDED
from betahat.reader import syntax as s
from betahat.reader.printing import show


def between(record: Record, link: Link) -> Outcome:
    """e ⊥ ŷ is an inner product of zero, hᵢᵢ ∈ [0, 1] two inequalities, and β̂ ∈ ℝᵖ a shape."""
    scope, right = record.scope, link.right
    space = isinstance(right, s.Sup) and link.relation.sign == "∈"
    nodes = right.items if isinstance(right, s.Group) else (right,)
    if space and isinstance(right, s.Sup):
        nodes = tuple(factors(inside(right.script)))
    scope.observation, scope.moving = None, False
    group = right.base if isinstance(right, s.Sup) else right
    if link.relation.sign == "∈" and isinstance(group, s.Group) and _restricts(record, link, group):
        return _membership(record, link, group)
    value, *others = scope.first(lambda: [scope.build(node) for node in (link.left, *nodes)]).value or [None]
    if link.relation.sign == "⊥" and _speaks_of_errors(record, link):
        return _independence(record, link, [value, *others] if others else [])
    verdicts = []
    if value is not None and space and [*map(size, others), 1][:2] == list(m.shape(value)):
        return Outcome(GIVEN, "a declaration", ASSUMPTION)
    if link.relation.sign == "⊥" and len(others) == 1 and m.shape(value)[0] == m.shape(others[0])[0] != 1:
        verdicts = [record.decide(value.T * others[0], 0)]
    elif getattr(right, "bracket", "") == "[" and len(others) == 2 and m.is_scalar(value):
        verdicts = [record.decide(value, others[0], ">="), record.decide(value, others[1], "<=")]
    if verdicts and all(verdicts):
        return Outcome(PROVED, verdicts[0].message, verdict=verdicts[0])
    return Outcome(UNDECIDED, f"we cannot show this {link.relation.sign}")


def _speaks_of_errors(record: Record, link: Link) -> bool:
    symbols = (found.symbol for found in link.line.symbols)
    return any(each.letter in record.scope.letters.errors and not each.accent for each in symbols)


def _independence(record: Record, link: Link, values: list[Expr]) -> Outcome:
    """The model has the errors independent of the design and of other noise. Any other independence is past us."""
    model, noises = record.scope.m, [laws.noise_in(record, value) for value in values]
    random = {fact.variable for fact in record.assumptions() if isinstance(fact, (m.IsRandom, m.HasMean))}
    others = {each for noise, value in zip(noises, values, strict=True) if not noise for each in m.free(value)}
    is_plain = model.regressors != "endogenous" and others & random <= m.free(model.X)
    indices = sorted({each for noise in noises if noise and (each := noise[1]) is not None}, key=str)
    distinct = [Supposed(m.Differ(*indices), None)] if len(indices) == 2 else []
    if any(noises) and is_plain and link.line.mood.kind not in (CLAIM, DENY):
        pairs = combinations([each for each, noise in zip(values, noises, strict=True) if noise], 2)
        if all(record.decide(m.Covariance(*pair), 0, extra=distinct) for pair in pairs):
            return assuming.given("")
    return assuming.not_understood("we cannot express this independence")


def _restricts(record: Record, link: Link, group: s.Group) -> bool:
    """A symbol that is not a known quantity is put in a set or an interval."""
    left = link.left
    is_symbol = target_of(left.items[0] if isinstance(left, s.Group) else left)
    is_set = group.bracket[:1] in ("{", "(", "[")
    return bool(is_symbol and is_set) and link.line.mood.kind not in (CLAIM, DENY) and not is_known(record.scope, left)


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
        return assuming.not_understood("we cannot express this restriction")
    facts = [fact for value in values for fact in _restriction(value, members, group.bracket)]
    for fact in facts:
        record.suppose(fact, link.line.paragraph if link.line.mood.kind == SUPPOSE else None)
    scope.declared |= {each.name for each in record.foreign(*values)}
    return assuming.given("; ".join(map(str, facts)), Side(values[0]))


def _restriction(value: Expr, members: list[Any], bracket: str) -> list[m.Assumption]:
    if bracket != "{":
        low, high = members
        above = [] if low is None else [m.Greater(value, low, bracket[0] == "(")]
        return [*above, *([] if high is None else [m.Greater(high, value, bracket in ("(", "[)"))])]
    if set(members) == {0, 1}:
        return [m.Equal(m.Power(value, 2), value)]
    return [m.Equal(m.times(*(m.minus(value, member) for member in members)), 0)]


def proportional(record: Record, link: Link) -> Outcome:
    """The ratio of the sides must not depend on β."""
    left, right = record.scope.first(partial(both_sides, record.scope, link)).value or (None, None)
    if left and right and m.is_scalar(left.value) and record.scope.m.beta in m.free(left.value):
        verdict = record.decide(m.Gradient(m.Over(left.value, right.value), record.scope.m.beta), 0)
        if holds(verdict):
            return decided(verdict, left, right)
    return Outcome(UNDECIDED, "we cannot tell in what the sides are proportional", left=left, right=right)
