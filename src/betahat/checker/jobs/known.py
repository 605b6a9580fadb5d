"""The first formula for a quantity of the vocabulary: one of its meanings, a new meaning, or else a claim."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.jobs.assuming import STATING
from betahat.checker.jobs.definitions import introduce, is_coefficient
from betahat.checker.jobs.links import Link, Outcome, Side, both_sides, enter
from betahat.checker.jobs.record import Record, holds
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.spellings import FIRM, SOFT, USUAL, Standing
from betahat.checker.report import DEFINITION, GIVEN
from betahat.checker.text.cues import CLAIM, DEFINE, SUPPOSE
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    LIKELIHOODS,
    Target,
    symbols_in,
)
from betahat.model import Expr
from betahat.proof.verdict import UNDECIDED
from betahat.reader import syntax as s


def accepted(record: Record, link: Link) -> tuple[Outcome | None, bool]:
    """The first formula for a known quantity picks among its meanings. Also, whether it brings in other symbols."""
    scope, start, own, stated = record.scope, record.scope.state, set(), set()

    def job() -> tuple[Side, Side]:
        scope.declaring = True
        try:
            enter(scope, link)
            left = Side(scope.build(link.left), frozenset(scope.state.marks), scope.observation, scope.moving)
        finally:
            scope.declaring = False
        return both_sides(scope, replace(link, chain=replace(link.chain, last=left)))

    for attempt in scope.attempts(job):
        sides = attempt.value or getattr(attempt.error, "sides", None)
        if not sides:
            continue
        left, right = sides
        own |= record.foreign(record.valued(left.value))
        stated |= record.foreign(right.value)
        if (
            attempt.value
            and record.plausible(left.value, right.value)
            and holds(verdict := record.decide(left.value, right.value))
        ):
            scope.keep(attempt, start)
            scope.declared |= left.marked("soft")
            if link.line.mood.kind == DEFINE or link.relation.sign == ":=":
                return Outcome(GIVEN, "agrees with the usual meaning", DEFINITION, left, right, verdict), False
            return Outcome(verdict.status, verdict.message, left=left, right=right, verdict=verdict), False
    scope.state = start
    return None, bool(stated - own)


def takes_arguments(scope: Meaning, target: Target) -> bool:
    return bool(target.parameters) or (target.name in LIKELIHOODS and "likelihood" in scope.clues.topics)


def of_known(
    record: Record, link: Link, target: Target, value: Expr | None, standing: Standing, let: bool
) -> Outcome | None:
    """The first formula for a symbol of the vocabulary is one of its meanings, a new meaning, or else a claim."""
    scope = record.scope
    numeric = not any(True for _ in symbols_in(link.right))
    statistic = standing > SOFT or target.name in ("F", "F_star", "r")
    if (target.name in scope.seen and not let) or (numeric and statistic and not isinstance(link.right, s.Matrix)):
        return None
    outcome, other_symbols = accepted(record, link)
    if outcome:
        if takes_arguments(scope, target):
            introduce(record, link, target, link.right)
        return outcome
    if standing == FIRM:
        defines = other_symbols and not numeric and link.line.mood.kind != SUPPOSE
        defines = defines and (value is None or _conforms(record, link))
    else:
        defines = standing == SOFT or let or (other_symbols and not numeric)
    if not defines:
        return None
    outcome = introduce(record, link, target, link.right)
    if outcome.status != GIVEN or let or takes_arguments(scope, target):
        return outcome
    guessed = bool(outcome.right and outcome.right.marked("guess") - scope.declared)
    if standing == FIRM:
        usual = record.foreign(value) if value is not None else set()
        instruments = {each for each in usual if each.name == "Z"}  # The text may have another letter for them.
        renamed = instruments and outcome.right and instruments.isdisjoint(m.free(outcome.right.value))
        doubtful = guessed or (is_coefficient(scope, target) and not renamed) or target.symbol.sub.isdigit()
    elif other_symbols:
        doubtful = guessed and standing == USUAL and is_coefficient(scope, target) and bool(target.symbol.accent)
    else:
        doubtful = _is_result(scope, link.line, target, value)
    message = f"we go on with this, but it is not the usual {target.name}"
    return replace(outcome, status=UNDECIDED, message=message) if doubtful else outcome


def _is_result(scope: Meaning, line: Line, target: Target, value: Expr | None) -> bool:
    """An estimate, of β, σ² or a correlation, that has a likely meaning, and that no word lays down."""
    if value is None or scope.m.y not in m.free(value):
        return False
    unannounced = line.mood.kind == CLAIM or not (line.mood.kind in STATING or target.symbol.sup == "star")
    statistic = target.symbol.letter == "sigma" or (target.name == "r" and scope.m.k == 1 and not target.indices)
    return unannounced and (statistic or is_coefficient(scope, target))


def _conforms(record: Record, link: Link) -> bool:
    state = record.scope.state
    fits = any(attempt.value for attempt in record.scope.attempts(partial(both_sides, record.scope, link)))
    record.scope.state = state
    return fits
