"""The signs ∈, ⊥ and ∝. What we cannot show of them is undecided, and never wrong."""

from __future__ import annotations

from functools import partial

from betahat import model as m
from betahat.checker.jobs.links import Link, Outcome, both_sides, decided
from betahat.checker.jobs.record import Record, holds
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.text.symbols import factors, inside
from betahat.model.base import size
from betahat.proof.verdict import PROVED, UNDECIDED
from betahat.reader import syntax as s


def between(record: Record, link: Link) -> Outcome:
    """e ⊥ ŷ is an inner product of zero, hᵢᵢ ∈ [0, 1] two inequalities, and β̂ ∈ ℝᵖ a shape."""
    scope, right = record.scope, link.right
    space = isinstance(right, s.Sup) and link.relation.sign == "∈"
    nodes = right.items if isinstance(right, s.Group) else (right,)
    if space and isinstance(right, s.Sup):
        nodes = tuple(factors(inside(right.script)))
    scope.observation, scope.moving = None, False
    value, *others = scope.first(lambda: [scope.build(node) for node in (link.left, *nodes)]).value or [None]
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


def proportional(record: Record, link: Link) -> Outcome:
    """The ratio of the sides must not depend on β."""
    left, right = record.scope.first(partial(both_sides, record.scope, link)).value or (None, None)
    if left and right and m.is_scalar(left.value) and record.scope.m.beta in m.free(left.value):
        verdict = record.decide(m.Gradient(m.Over(left.value, right.value), record.scope.m.beta), 0)
        if holds(verdict):
            return decided(verdict, left, right)
    return Outcome(UNDECIDED, "we cannot tell in what the sides are proportional", left=left, right=right)
