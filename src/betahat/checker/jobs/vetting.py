"""Definitions that look like slips, and so are not taken on trust."""

from __future__ import annotations

import re
from dataclasses import replace

from betahat import model as m
from betahat.checker.jobs import statistics, t_ratio
from betahat.checker.jobs.definitions import is_coefficient
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Definition
from betahat.checker.text.cues import CLAIM, DEFINE, SOLVING
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    Target,
)
from betahat.model import Expr
from betahat.proof.verdict import UNDECIDED

_SIMPLE_SUM = re.compile(r"S_(?:xx|xy|XX|XY)")


def vetted(record: Record, link: Link, outcome: Outcome) -> Outcome | None:
    """A definition that looks like a slip is not taken on trust. A t that is amiss becomes a claim about the true t."""
    if not (outcome.defines and outcome.left and outcome.right):
        return outcome
    target, body = outcome.defines
    value = (outcome.right if body is link.right else outcome.left).value
    if reason := next(filter(None, (check(record, link.line, target, value) for check in statistics.CHECKS)), ""):
        return replace(outcome, status=UNDECIDED, message=reason)
    if target.indices or target.parameters:
        return outcome
    is_t = target.name in t_ratio.NAMES and body is link.right
    if is_t and (ratio := t_ratio.intended(record, link.line, value)) is not None:
        record.scope.state.definitions[target.name] = Definition(m.Named(ratio, target.name))
        return None
    reason = _suspicion(record, link.line, target, value)
    return replace(outcome, status=UNDECIDED, message=reason) if reason else outcome


def _suspicion(record: Record, line: Line, target: Target, value: Expr) -> str:
    """Why a definition may be a slip; empty if there is no such reason."""
    scope, (rows, columns) = record.scope, m.shape(value)
    if target.name in t_ratio.NAMES and t_ratio.disagrees(record, line, value):
        return "this is not the estimate over its standard error, so we cannot tell what is tested"
    if _unconfirmed_optimum(scope, line, target):
        return "we cannot confirm that this is the optimum"
    unread = sorted(each.name for each in record.foreign(value) if _SIMPLE_SUM.fullmatch(each.name))
    if unread and is_coefficient(scope, target) and line.mood.kind != DEFINE:
        return f"we cannot tell what {unread[0]} is with several predictors"
    inverts = any(isinstance(node, m.Power) and node.exponent == -1 for node in m.subexpressions(value))
    projects = target.name in ("H", "P", "M") and inverts and scope.m.X in m.free(value)
    if projects and m.free(value) == m.free(scope.m.X) and scope.m.n == rows != columns:
        return f"{target.name} is usually a projection, but this matrix is not square"
    unexplained = scope.marked("guess") - scope.declared
    if projects and unexplained and not line.mood.direct:
        return f"{target.name} is usually a projection, and we only guessed what {min(unexplained)} is"
    return ""


def _unconfirmed_optimum(scope: Meaning, line: Line, target: Target) -> bool:
    """A letter with a hat or a star, which the words say has just been solved for."""
    marked = target.symbol.accent == "hat" or target.symbol.sup == "star"
    concluded = line.mood.kind == CLAIM and SOLVING.search(line.before)
    return bool(marked and concluded and target.symbol.letter in scope.clues.used)
