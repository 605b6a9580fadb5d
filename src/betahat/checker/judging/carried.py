"""Telling whether a step follows from an earlier line that is wrong, or that we could not decide."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from betahat import model as m
from betahat.checker.judging.record import Lemma, Record, extras, holds
from betahat.checker.meanings.hypotheses import is_index, substituted
from betahat.errors import BetahatError
from betahat.model import Expr
from betahat.model.operators import Moment
from betahat.proof import Verdict

RECALLED = 6


def _with_slips(slips: list[tuple[Expr, Expr]], lhs: Expr, rhs: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The step with a wrong line's right side put for its left: one such line at a time, and then all of them."""
    together = lhs, rhs
    for old, new in reversed(slips):
        with suppress(BetahatError):
            if m.free(old) and (changed := (m.replace(lhs, {old: new}), m.replace(rhs, {old: new}))) != (lhs, rhs):
                yield changed
            together = m.replace(together[0], {old: new}), m.replace(together[1], {old: new})
    if together != (lhs, rhs):
        yield together


def _quantities(*exprs: Expr) -> list[Expr]:
    """What a line treats as its unknowns: the named quantities, moments and derivatives in it."""
    kinds = (m.Named, Moment, m.Gradient)
    found = [node for node in m.subexpressions(*exprs, through_names=False) if isinstance(node, kinds) and m.free(node)]
    return [node for node in found if not any(map(is_index, m.free(node)))]


def _follows(record: Record, slip: tuple[Expr, Expr], lhs: Expr, rhs: Expr, unknowns: set[Expr]) -> bool:
    """Whether the step holds once the wrong line is solved for one of its quantities."""
    ours = _quantities(lhs, rhs)
    shared = [each for each in _quantities(*slip) if each in ours][:3]
    variables = [each for each in sorted(unknowns, key=str) if each in m.free(slip[0]) | m.free(slip[1])]
    for quantity in (*variables, *shared):
        with suppress(BetahatError):
            unknown = m.Variable("unknown#", *m.shape(quantity)) if quantity in shared else quantity
            old, new, left, right = (m.replace(side, {quantity: unknown}) for side in (*slip, lhs, rhs))
            if record.plausible(left, right, extra=extras(m.Equal(old, new, (unknown,)))):
                return True
    return False


def is_carried(
    record: Record, lhs: Expr, rhs: Expr, relation: str, point: dict[Expr, Expr], unknowns: set[Expr]
) -> bool:
    slips = [(each.lhs, each.rhs) for each in record.slips[-RECALLED:]]
    for left, right in _with_slips(slips, lhs, rhs):
        if record.plausible(left, right, relation):
            return True
        if point and record.plausible(substituted(left, point), substituted(right, point)):
            return True
    for old, new in reversed(slips) if relation == "=" else ():
        with suppress(BetahatError):
            ours, theirs = m.minus(lhs, rhs), m.minus(old, new)
            if record.plausible(ours, theirs) or record.plausible(ours, m.Negated(theirs)):
                return True
        if isinstance(old, m.Gradient):  # What was solved is the wrong gradient.
            if (point or record.scope.m.beta_hat in _quantities(lhs, rhs)) and _solves(record, new, lhs, rhs, old):
                return True
        elif _follows(record, (old, new), lhs, rhs, unknowns):
            return True
    return False


def _solves(record: Record, gradient: Expr, lhs: Expr, rhs: Expr, true: Expr) -> bool:
    model, variable = record.scope.m, m.operators.varied(true.wrt)
    left, right = (m.replace(side, {model.beta_hat: model.beta}) for side in (lhs, rhs))
    return record.plausible(left, right, extra=extras(m.Equal(gradient, 0, (variable,))))


def given_lemma(record: Record, lhs: Expr, rhs: Expr) -> tuple[Lemma, Verdict] | None:
    """An undecided line that proves the equation, by putting one of its sides for the other or by moving terms."""
    for lemma in reversed(record.lemmas[-RECALLED:]):
        forms = [*_with_slips([(lemma.lhs, lemma.rhs)], lhs, rhs), *_with_slips([(lemma.rhs, lemma.lhs)], lhs, rhs)]
        if m.shape(m.minus(lhs, rhs)) == m.shape(gap := m.minus(lemma.lhs, lemma.rhs)):
            forms += [(m.minus(lhs, rhs), gap), (m.minus(rhs, lhs), gap)]
        for left, right in dict.fromkeys(forms):
            if record.plausible(left, right) and holds(verdict := record.decide(left, right)) and verdict:
                return lemma, verdict
    return None
