"""Reasons for doubt that lie in the words round a refuted step: it may be supposed, denied, or about a special case."""

from __future__ import annotations

import re

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.faults.refuted import Refuted
from betahat.checker.report import ARITHMETIC
from betahat.checker.text.cues import ASSUME, BECAUSE, CLAIM, DENY, SPECIAL_CASE
from betahat.checker.text.symbols import is_literal, name_of, symbols_in, target_of
from betahat.checker.text.unsigned import UNWRITTEN

SUPPOSITION = "it may be a supposition rather than a claim"
IN_WORDS = "it may rest on a condition that is given in words"
_USUAL_CONDITION = re.compile(
    r"intercept|constant|homos|normal|full (?:column )?rank|fixed|uncorrelated|independent|unbiased"
)
_SUBGROUP = re.compile(
    r"\b(?:for|among|in|within) (?:the )?(?:controls|(?:un)?treated|(?:wo)?men|(?:fe)?males|(?:non-?)?smokers|"
    r"(?!each|every|any|all)(?:\w+ ){1,2}(?:group|category|subsample)|group \w)\b[^§]*$",
    re.IGNORECASE,
)
_ANOTHER_FIT = re.compile(
    r"\b(?:another|competing|rival|alternative|candidate|second (?:fit|line|model)|new (?:fit|line)|refit\w*|"
    r"without the|(?:adding|dropping|removing|deleting) (?:an?|the|this|that))\b[^§]*$",
    re.IGNORECASE,
)
SEVERAL_FITS = "the text has more than one fitted line"


def not_asserted(step: Refuted) -> str:
    line = step.link.line
    if line.mood.kind == DENY:
        return "the text does not assert this"
    if step.link.relation.note == UNWRITTEN:
        return "we are not sure that this is an equation; as one, it is false"
    if line.loose and step.link.relation is line.statement.relations[0]:
        return "we cannot tell which formula this goes on from"
    return ""


def under_condition(step: Refuted) -> str:
    """An inline formula in a sentence with "if" or "when", whose condition is not one of the model's own."""
    line = step.link.line
    if not step.link.opens or line.display or step.record.supposed:
        return ""
    found = re.search(r"\b(?:[Ii]f|[Ww]hen|case|[Ss]uppose)\b([^,]*)", f"{line.before} {line.after}")
    return IN_WORDS if found and ("×" in found[1] or not _USUAL_CONDITION.search(found[1])) else ""


def supposition(step: Refuted) -> str:
    """A symbol is set equal to a symbol or a number in mid-sentence, and no word says that this follows."""
    link, line = step.link, step.link.line
    in_passing = link.opens and link.closes and not line.display and line.before.strip(" -*")
    simple = all(target_of(node) or is_literal(node) for node in (link.left, link.right))
    claimed = line.mood.kind in (CLAIM, BECAUSE) or has_moment(*step.values) or step.outcome.kind == ARITHMETIC
    return SUPPOSITION if in_passing and simple and not claimed else ""


def unmet_condition(step: Refuted) -> str:
    """It is assumed in so many words of the text's own symbols, but we could not find data that satisfy it."""
    record, mood, values = step.record, step.link.line.mood, step.values
    own = values and record.foreign(*values) and not any(record.scope.m.y in m.free(value) for value in values)
    derived = step.outcome.message.startswith("unbiasedness")
    return SUPPOSITION if step.link.opens and mood.kind == ASSUME and mood.insists and own and not derived else ""


def positive_predictor(step: Refuted) -> str:
    positive = not step.record.scope.clues.properties.isdisjoint((("x", "positive"), ("X", "positive")))
    return IN_WORDS if positive and step.link.sign[0] in "<>" else ""


def sign_of_estimate(step: Refuted) -> str:
    """b₁ > 0."""
    link, left = step.link, step.outcome.left
    bounded = link.opens and link.sign[0] in "<>" and target_of(link.left) and is_literal(link.right)
    estimate = left and (left.marked("role") == {"beta_hat"} or name_of(link.left) in ("S_xy", "r"))
    return "it may report the data rather than claim a rule" if bounded and estimate else ""


def estimated_variance(step: Refuted) -> str:
    """Var(β̂) = s²(X'X)⁻¹, in a sentence about estimating."""
    left, right = step.outcome.left, step.outcome.right
    if not (step.link.opens and left and right and "estimat" in step.link.line.before):
        return ""
    estimated = isinstance(left.value, m.Covariance) and "s_squared" in right.marked("role")
    return "it may be the estimate of this variance" if estimated else ""


def special_case(step: Refuted) -> str:
    """The words nearby describe a case that no formula has stated, or the sentence has a doubtful supposition."""
    record, line = step.record, step.link.line
    stated = record.supposed or ("law", "y") in record.scope.stated
    described = SPECIAL_CASE.search(f"{'' if '§' in line.lead else line.lead} {line.before}") and not stated
    return IN_WORDS if step.link.opens and (described or line.sentence == record.doubtful_sentence) else ""


def subgroup(step: Refuted) -> str:
    """ "For the controls, …" fixes a dummy that no formula has set."""
    return IN_WORDS if step.link.opens and _SUBGROUP.search(step.link.line.before) else ""


def another_fit(step: Refuted) -> str:
    """A fitted line in numbers, which the words set apart from the first."""
    link, left = step.link, step.outcome.left
    is_line = link.opens and left and left.marked("role") == {"fitted"}
    in_numbers = {found.symbol.letter.lower() for found, _ in symbols_in(link.right)} == {"x"}
    set_apart = _ANOTHER_FIT.search(link.line.before) or _SUBGROUP.search(link.line.before)
    return SEVERAL_FITS if is_line and in_numbers and set_apart else ""


def another_statistic(step: Refuted) -> str:
    """A t or an F that has a formula gets another after "for the intercept" or the like."""
    link, name = step.link, name_of(step.link.left)
    again = link.opens and name in ("t", "T", "F") and name in step.record.scope.state.definitions
    purpose = re.search(r"\b[Ff]or (?:the \w+|⟦\w+⟧)[^§]*$", link.line.before)
    return (
        f"this {name} may be another statistic than the last"
        if again and purpose and any(symbols_in(link.right))
        else ""
    )
