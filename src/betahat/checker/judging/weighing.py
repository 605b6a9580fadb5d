"""What becomes of the proof core's answer: a step may rest on an earlier line, on unread words, or on a guess."""

from __future__ import annotations

import re
from functools import cache, partial

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.diagnosis import Mistake, Slip
from betahat.checker.formulas.entries import UNWRITTEN
from betahat.checker.formulas.lines import STATED, Role
from betahat.checker.formulas.symbols import SIGNS, name_of, spelled_in
from betahat.checker.judging import blame, carried, unread
from betahat.checker.judging.doubts import BLUNDERS, Doubt, Refuted
from betahat.checker.judging.links import Link, Outcome
from betahat.checker.judging.plain import as_algebra
from betahat.checker.judging.record import Record
from betahat.checker.judging.steps import step_of
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.meanings.scope import Mark, Restart
from betahat.checker.report import ARITHMETIC, CARRIED, EQUATION, GIVEN, IDENTITY
from betahat.model import Assumption, Expr
from betahat.proof import plausible
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG
from betahat.reader import syntax as s


def weigh(record: Record, link: Link, outcome: Outcome, unknowns: set[Expr]) -> None:
    """Changes the outcome in place, and records what later lines may go on from. `unknowns` are being solved for."""
    outcome.hypotheses = record.in_force(outcome.extra)
    outcome.condition = cache(partial(_condition, record, link, outcome))
    is_equation = (
        link.sign == "=" and outcome.kind in (IDENTITY, EQUATION) and len(outcome.sides) == 2 and not outcome.error
    )
    values = [side.value for side in outcome.sides]
    if outcome.status in (PROVED, TESTED):
        if doubt := unread.of_proof(record, outcome) or _negated(record, link, outcome):
            _withhold(outcome, doubt)
        elif len(outcome.sides) == 2:
            kinds = (Mark.SOFT, Mark.INHERITED)
            record.explained |= outcome.sides[0].marked(*kinds) ^ outcome.sides[1].marked(*kinds)
    elif outcome.status == WRONG and link.relation.note != UNWRITTEN and _is_carried(record, link, outcome, unknowns):
        outcome.status, outcome.message = CARRIED, "it follows from an earlier wrong line"
    elif outcome.status in (WRONG, UNDECIDED):
        if is_equation and (found := carried.given_lemma(record, *values)):
            lemma, outcome.verdict = found
            outcome.status, outcome.kind, outcome.premises = PROVED, IDENTITY, (lemma.span,)
        elif outcome.kind == IDENTITY and (plain := as_algebra(record, link, outcome)):
            vars(outcome).update(vars(plain))
        elif outcome.status == WRONG:
            _blame(record, link, outcome)
    if outcome.status in (PROVED, TESTED, GIVEN) and outcome.sides:
        record.borne_out |= spelled_in(link.left, link.right)
    if outcome.status in (WRONG, CARRIED):
        link.chain.slipped = True
        record.shape_slips.update([_cause(outcome.error)] if outcome.error else [])
        record.slips += [link.lemma(*values)] if len(values) == 2 and link.sign == "=" and not outcome.error else []
    elif outcome.status == UNDECIDED and is_equation and link.line.role is not Role.MAYBE:
        record.lemmas.append(link.lemma(*values))
    record.previous = (record.valued(values[0]), record.valued(values[1])) if len(values) == 2 else record.previous


def _negated(record: Record, link: Link, outcome: Outcome) -> Doubt | None:
    """Fitted less observed is a convention of machine learning. In a statistician's letters it may be a slip."""
    names_it = link.opens and name_of(link.left) == "e" and link.line.role not in STATED and outcome.left
    if not (names_it and outcome.left and record.scope.letters.coefficient == "beta"):
        return None
    opposite = any(role.startswith("negated") for role in outcome.left.marked(Mark.ROLE))
    return (
        Doubt("this is the opposite of the usual residual", "whether that sign is meant", "define")
        if opposite
        else None
    )


def _withhold(outcome: Outcome, doubt: Doubt) -> None:
    outcome.status, outcome.verdict = UNDECIDED, None
    outcome.message, outcome.needs, outcome.fix = doubt.message, doubt.needs, doubt.fix


def _blame(record: Record, link: Link, outcome: Outcome) -> None:
    mistake = cache(partial(_mistake, record, link, outcome))
    if doubt := blame.doubt_of(Refuted(record, link, outcome, mistake)):
        _withhold(outcome, doubt)
        record.doubted |= spelled_in(link.left) if link.line.role is not Role.MAYBE else set()
    else:
        outcome.mistake = mistake()
    if (doubt and doubt.fix == "skip") or (
        outcome.mistake and outcome.mistake.name in (*BLUNDERS, "extra-factor", "lost-factor")
    ):
        return  # A hypothesis would not be the way to mend it.
    if (condition := outcome.condition()) is not None:
        outcome.needs, outcome.fix = f"it holds if {condition}", condition


def _condition(record: Record, link: Link, outcome: Outcome) -> Assumption | None:
    from betahat.rewrite.conditions import condition

    if outcome.error or len(outcome.sides) < 2 or link.sign != "=" or outcome.kind != IDENTITY:
        return None
    lhs, rhs = (record.valued(side.value) for side in outcome.sides)
    if m.nodes_of(m.Plim, lhs, rhs):  # Data for a population under each guess take seconds to find.
        return None
    return condition(lhs, rhs, record.assumptions(), record.scope.m if record.scope.regression else None)


def _mistake(record: Record, link: Link, outcome: Outcome) -> Mistake | None:
    from betahat.checker import mistakes

    scope, step = record.scope, step_of(record, link, outcome)
    values = [side for side in (step.lhs, step.rhs) if side is not None]
    if m.nodes_of((m.Plim, m.Probability), *values) or link.relation.sign == "→":
        return None
    if scope.m.regressors == "endogenous" and has_moment(*values) or outcome.family not in (None, "N", ""):
        return None
    state, modes, own = scope.state, (scope.observation, scope.moving), outcome.right or outcome.left or link.chain.last

    def meaning(node: s.Node) -> Expr | None:
        scope.state, (scope.observation, scope.moving) = (
            state.copy(),
            (own.observation, own.moving) if own else (None, False),
        )
        try:
            return scope.first(partial(scope.build, node)).value
        except Restart:
            return None
        finally:
            scope.state, (scope.observation, scope.moving) = state, modes

    def holds(left: Expr, right: Expr) -> bool:
        return plausible(substituted(left, outcome.point), substituted(right, outcome.point), step.assumptions)

    return mistakes.name_mistake(Slip(step, link.left, link.right, meaning, holds, record.previous))


def _cause(error: Exception) -> str:
    """The shapes that clash, as the message gives them in square brackets, and how."""
    return " ".join([*re.findall(r"\[[^][]*×[^][]*\]", str(error)), str(error).rpartition(": ")[2]])


def _is_carried(record: Record, link: Link, outcome: Outcome, unknowns: set[Expr]) -> bool:
    if outcome.error:
        return _cause(outcome.error) in record.shape_slips or (link.chain.slipped and not outcome.right)
    if not (outcome.left and outcome.right and record.slips) or outcome.kind == ARITHMETIC:
        return False
    lhs, rhs = outcome.left.value, outcome.right.value
    returns = any(each.rhs == lhs and record.plausible(each.lhs, rhs) for each in record.slips[-2:])
    if returns and link.chain.slipped and not link.opens:  # To come back to the right value is a second slip.
        return False
    if outcome.family in ("N", ""):
        pairs = zip((m.Expectation(lhs), m.Variance(lhs)), outcome.parameters, strict=True)
        return all(record.plausible(*pair) or carried.is_carried(record, *pair, "=", {}, set()) for pair in pairs)
    if outcome.family:
        return False
    sign = link.sign if link.sign in SIGNS.values() and link.sign != "≈" else "="
    lhs = m.Plim(lhs) if link.relation.sign == "→" else lhs
    return carried.is_carried(record, lhs, rhs, sign, outcome.point, unknowns | outcome.point.keys())
