"""What becomes of a refuted step: it is carried, a general rule, doubtful, or wrong."""

from __future__ import annotations

from betahat import model as m
from betahat.checker.faults.carried import is_carried
from betahat.checker.faults.doubts import OTHER_MEANING, doubt
from betahat.checker.faults.recalled import general_rule
from betahat.checker.faults.wording import IN_WORDS, SEVERAL_FITS, SUPPOSITION
from betahat.checker.jobs.links import SIGNS, Link, Outcome
from betahat.checker.jobs.record import Record, Supposed
from betahat.checker.report import ARITHMETIC, CARRIED
from betahat.checker.text.unsigned import UNWRITTEN
from betahat.proof.verdict import UNDECIDED


def weigh(record: Record, link: Link, outcome: Outcome, unknowns: set[m.Expr]) -> None:
    """Changes the outcome in place, and records the slip. `unknowns` are those being solved for."""
    outcome.refuted = True
    if link.relation.note != UNWRITTEN and _is_carried(record, link, outcome, unknowns):
        outcome.status, outcome.message = CARRIED, "it follows from an earlier wrong line"
    elif verdict := general_rule(record, link):
        outcome.status, outcome.message, outcome.verdict = verdict.status, verdict.message, verdict
        outcome.left = outcome.right = outcome.error = None
        return
    elif reason := doubt(record, link, outcome):
        outcome.status, outcome.message, outcome.verdict = UNDECIDED, reason, None
        if reason in (SUPPOSITION, IN_WORDS) and not outcome.error and len(outcome.sides) == 2 and link.sign == "=":
            record.lapsed.append(Supposed(m.Equal(*(side.value for side in outcome.sides)), None))
        if reason == SUPPOSITION:
            record.doubtful_sentence = link.line.sentence
        elif reason in (SEVERAL_FITS, OTHER_MEANING):
            record.unsure = reason
        return
    link.chain.slipped = True
    if outcome.error:
        record.shape_slips.add(_cause(outcome.error))
    elif outcome.left and outcome.right and link.sign == "=":
        record.slips.append((outcome.left.value, outcome.right.value))


def _cause(error: Exception) -> str:
    return str(error).rpartition(": ")[2]


def _is_carried(record: Record, link: Link, outcome: Outcome, unknowns: set[m.Expr]) -> bool:
    if outcome.error:
        return _cause(outcome.error) in record.shape_slips or (link.chain.slipped and not outcome.right)
    if not (outcome.left and outcome.right and record.slips) or outcome.kind == ARITHMETIC:
        return False
    lhs, rhs = outcome.left.value, outcome.right.value
    outcome.undoes = _undoes_slip(record, link, lhs, rhs)
    if outcome.undoes:
        return False
    if outcome.variance is not None:
        pairs = ((m.Expectation(lhs), rhs), (m.Variance(lhs), outcome.variance))
        return all(record.plausible(*pair) or is_carried(record, *pair, "=", {}, set()) for pair in pairs)
    sign = link.sign if link.sign in SIGNS.values() and link.sign != "≈" else "="
    return is_carried(record, lhs, rhs, sign, outcome.point, unknowns | outcome.point.keys())


def _undoes_slip(record: Record, link: Link, lhs: m.Expr, rhs: m.Expr) -> bool:
    """A chain that goes wrong and then comes back to the right value has made a second slip."""
    if link.opens or not link.chain.slipped:
        return False
    return any(new == lhs and record.plausible(old, rhs) for old, new in record.slips[-2:])
