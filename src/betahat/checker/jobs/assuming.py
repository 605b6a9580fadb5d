"""The job of assumption: conditions on symbols, and equations that the text supposes.

What may be assumed is limited by its form as well as by its cue, so that a false claim cannot pass as a supposition.
"""

from __future__ import annotations

import re
from functools import partial

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.jobs.links import Link, Outcome, Side
from betahat.checker.jobs.record import Record, Supposed, is_constant, is_index
from betahat.checker.meanings.scope import index_symbol
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.text.cues import ASSUME, BESIDE, CLAIM, DEFINE, NAME, SUPPOSE, UNBIASED
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import INDEX_LETTERS, name_of
from betahat.model import Assumption, Expr
from betahat.proof.verdict import UNDECIDED, WRONG, Verdict

STATING = (ASSUME, SUPPOSE, DEFINE, NAME, BESIDE)


def given(fact: object, left: Side | None = None, right: Side | None = None) -> Outcome:
    return Outcome(GIVEN, f"assumed: {fact}" if fact else "assumed", ASSUMPTION, left, right)


def not_understood(why: str) -> Outcome:
    """What is assumed but cannot be put in force. The limit is the proof core's, and no sign of a misreading."""
    verdict = Verdict(UNDECIDED, reason=f"{why}, so nothing below makes use of it")
    return Outcome(UNDECIDED, verdict.message, ASSUMPTION, verdict=verdict)


def index_condition(line: Line) -> list[Supposed]:
    """i ≠ j or i = j, as a fact."""
    statement = line.statement
    names = [name_of(side) for side in statement.sides[:3]]
    if len(names) != 2 or not set(names) <= INDEX_LETTERS or statement.relations[0].sign not in ("=", "≠"):
        return []
    first, second = map(index_symbol, names)
    return [
        Supposed(m.Differ(first, second), None)
        if statement.relations[0].sign == "≠"
        else Supposed(None, None, (second, first))
    ]


def _atomic(record: Record, value: Expr) -> bool:
    """A number, a size, a parameter or a free variable, rather than something computed from the data."""
    value = value.matrix if isinstance(value, m.Entry) else value
    if isinstance(value, m.Power) and value.base == record.scope.m.sigma:
        return True
    sizes = all(each.is_Symbol and each.is_integer for each in m.free(value)) and not has_moment(value)
    return sizes or value.is_Symbol or (isinstance(value, m.Variable) and value != record.scope.m.y)


def _plain(value: Expr) -> bool:
    """0, 1, I, nI and the like."""
    return all(each.is_Symbol for each in m.free(value)) and not has_moment(value)


def _of_design(record: Record, link: Link, lhs: Expr) -> bool:
    """Whether this is something that a text can suppose of its data or its parameters."""
    model, topics = record.scope.m, record.scope.clues.topics
    parts = list(m.subexpressions(lhs))
    if any(
        isinstance(part, m.Gradient) or (isinstance(part, m.Power) and part.exponent == -1 and not m.is_scalar(part))
        for part in parts
    ):
        return False
    if has_moment(lhs):
        return model.regressors != "fixed" and link.line.mood.kind != CLAIM or ("iv" in topics and link.closes)
    if model.y in m.free(lhs) and not (
        lhs == model.y_bar or isinstance(lhs, m.SumOver) and lhs.body == m.Entry(model.y, lhs.index)
    ):
        return False
    described = topics & {"orthonormal", "centred", "null"} and link.closes
    if any(isinstance(part, m.Named) and part.name in ("centering", "x_bar") for part in parts[1:]) and not (
        "standardi" in link.line.words or (link.line.mood.direct and link.line.mood.kind in (ASSUME, SUPPOSE))
    ):
        return False
    return bool(described or link.line.mood.kind in STATING)


def comparison(lhs: Expr, rhs: Expr, sign: str) -> Assumption | None:
    """A relation as a fact. wᵢ > 0 is said of every i."""
    if sign not in ("<", "<=", ">", ">="):
        return m.Equal(lhs, rhs) if sign == "=" else m.Differ(lhs, rhs) if sign == "≠" else None
    big, small = (rhs, lhs) if "<" in sign else (lhs, rhs)
    if m.shape(big)[1] != 1:
        return m.PositiveDefinite(big) if small == 0 and "=" not in sign else None
    every = isinstance(big, m.Entry) and small == 0 and big.row.is_Symbol and m.shape(big.matrix)[1] == 1
    return m.Greater(big.matrix if every and isinstance(big.matrix, m.Variable) else big, small, "=" not in sign)


def _is_supposed(link: Link) -> bool:
    """In words that leave no doubt, as "suppose that" does."""
    mood = link.line.mood
    return mood.kind in (ASSUME, SUPPOSE) and mood.direct and not mood.loose and link.closes


def _for_these_indices(record: Record, fact: Assumption) -> Assumption | None:
    """An i ≠ j beside it holds for this fact alone, so the fact gets indices of its own.

    Without one, a single value for Cov(εᵢ, εⱼ) is hardly meant of the variances too.
    """
    for distinct in (each.fact for each in record.local if isinstance(each.fact, m.Differ)):
        own = partial(m.replace, mapping={index: index_symbol(f"{index}'") for index in distinct.operands})
        record.supposed.append(Supposed(distinct.mapped(own), None))
        return fact.mapped(own)
    return fact if sum(map(is_index, m.free(fact.operands[0]) - m.free(fact.operands[1]))) < 2 else None


def fact_of(record: Record, link: Link, left: Side, right: Side) -> Assumption | None:
    """The fact that a link states, if its form and its cue allow it to be assumed."""
    lhs, rhs, sign, mood = left.value, right.value, link.sign, link.line.mood
    if sign != "=":
        supposed = mood.kind in (ASSUME, SUPPOSE) and mood.direct and link.opens
        if not supposed and not (_atomic(record, lhs) and _atomic(record, rhs) and m.free(lhs) | m.free(rhs)):
            return None
        return comparison(lhs, rhs, sign)
    ends_supposition = link.closes and link.chain.length == 1 and _plain(rhs) and mood.kind in STATING  # a = b = 0.
    if not (link.opens or ends_supposition):
        return None
    if is_constant(rhs) and rhs not in (0, 1) and m.is_scalar(rhs) and not record.foreign(lhs):
        return None
    if any(isinstance(node, m.Gradient) for node in m.subexpressions(lhs, rhs)):
        return None
    if _is_supposed(link) and isinstance(lhs, (m.Expectation, m.Covariance)) and record.foreign(rhs):
        return _for_these_indices(record, m.Equal(lhs, rhs))
    of_entry = _is_supposed(link) and isinstance(rhs, m.Entry) and m.free(rhs) == m.free(lhs)  # xᵢ² = xᵢ
    allowed = (
        _of_own_symbols(record, link, lhs, rhs)
        if record.foreign(lhs, rhs)
        else (_plain(rhs) or of_entry) and _of_design(record, link, lhs)
    )
    fact = m.Equal(lhs, rhs)
    met = allowed and (
        lhs in (record.scope.m.sigma, m.Power(record.scope.m.sigma, 2))
        or record.plausible(lhs, rhs, extra=[Supposed(fact, None)])
    )
    return fact if met else None


def _lone(value: Expr) -> bool:
    """One variable, perhaps scaled, transposed or inverted."""
    while isinstance(value, (m.Transposed, m.Power)) or (
        isinstance(value, m.Times) and len(value.args) == 2 and _plain(value.args[0])
    ):
        value = value.args[-1] if isinstance(value, m.Times) else value.args[0]
    return isinstance(value, m.Variable)


def _of_own_symbols(record: Record, link: Link, lhs: Expr, rhs: Expr) -> bool:
    """A condition such as CX = 0 or A' = A. Any other form needs a cue that leaves no doubt, as "suppose that"."""
    mood, topics = link.line.mood, record.scope.clues.topics
    if has_moment(lhs, rhs):
        stated = mood.kind in STATING or ("iv" in topics and link.closes and mood.kind != CLAIM)
        open_to_doubt = record.scope.m.regressors != "fixed" or record.scope.m.y not in m.free(lhs)
        return stated and rhs == 0 and open_to_doubt
    if mood.kind in (ASSUME, SUPPOSE) and mood.direct and not mood.loose and (link.closes or _plain(rhs)):
        return True
    if link.line.sentence == record.decomposing_sentence and _plain(rhs) and record.foreign(lhs) == m.free(lhs):
        return True
    simple = _plain(rhs) or (link.closes and (_lone(rhs) or _lone(lhs)))
    estimates = record.scope.m.y in m.free(lhs) | m.free(rhs) and "restricted" not in topics
    return simple and not estimates and mood.kind in STATING and (mood.direct or (mood.kind == ASSUME and _plain(rhs)))


def assume(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    fact = fact_of(record, link, left, right)
    if fact is None:
        return None
    model, line = record.scope.m, link.line
    if isinstance(fact, m.Greater) and record.decide(fact.rhs, fact.lhs, ">=" if fact.strict else ">"):
        record.unsure = f"we read the text with {model.n} > {model.p}, which it denies"
        return given(fact, left, right) if line.mood.kind != CLAIM else None
    paragraph = line.paragraph if line.mood.kind == SUPPOSE else None
    ranges = any(map(is_index, fact.operands))
    if isinstance(fact, m.Equal) and fact.lhs in (model.sigma, m.Power(model.sigma, 2)):
        record.settle(fact.lhs, fact.rhs, paragraph)
    elif not ranges:
        record.suppose(fact, paragraph)
    record.scope.declared |= (
        {each.name for each in record.foreign(*fact.operands)} if isinstance(fact, m.Equal) else set()
    )
    return given(fact, left, right)


def unbiasedness(record: Record, line: Line) -> list[Supposed]:
    """What it means for the text's own linear estimator to be unbiased, where the words appeal to that."""
    scope, model = record.scope, record.scope.m
    if not UNBIASED.search(line.words) and "unbiased" not in scope.clues.topics:
        return []
    for name, made in reversed(scope.state.definitions.items()):
        value, number = made.value, re.search(r"_(\d)$", name)
        if record.foreign(value) and model.y in m.free(value) and not made.parameters and not made.indices:
            truth = model.beta
            if m.is_scalar(value) and model.p != 1:
                truth = model.coefficient(int(number[1])) if number else None
            if truth is not None and m.shape(truth) == m.shape(value):
                bias = m.minus(m.replace(m.unfold(value), {model.y: model.X * model.beta}), truth)
                fact = m.Equal(m.Gradient(bias, model.beta), 0, words=f"{m.text(value)} is unbiased")
                said = (each for each in scope.clues.sentences if 0 <= line.sentence - each.sentence <= 1)
                appeal = next((each for each in said if UNBIASED.search(each.text)), None)
                if not scope.origin_of(fact, line) and (origin := scope.clues.heard.get(("topic", "unbiased"), appeal)):
                    scope.note(fact, origin)
                return [Supposed(fact, None)]
    return []


def against_unbiasedness(record: Record, link: Link, left: Side, right: Side) -> Outcome | None:
    """A condition that is said to be that of unbiasedness must follow from it."""
    linear = not any(isinstance(node, m.Power) and record.foreign(node) for node in m.subexpressions(left.value))
    line, own = link.line, record.foreign(left.value)
    required = "unbiased" in record.scope.clues.topics and line.mood.kind == ASSUME
    if not ((required or UNBIASED.search(f"{line.before} {line.after}")) and linear and _plain(right.value)):
        return None
    unbiased = unbiasedness(record, line)
    if not (own and any(each.fact and own <= each.fact.names for each in unbiased)):
        return None
    verdict = record.decide(left.value, right.value, extra=unbiased)
    record.scope.declared |= {each.name for each in record.foreign(left.value)}
    return (
        Outcome(WRONG, f"unbiasedness does not give this: {verdict.message}", left=left, right=right, verdict=verdict)
        if verdict.status == WRONG
        else None
    )
