"""A refutation is `wrong` only when no guess can be to blame: of what is asserted, what holds, or what letters mean."""

from __future__ import annotations

from contextlib import suppress

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.decimals import is_decimal
from betahat.checker.declarations.forms import Subject
from betahat.checker.formulas.entries import UNWRITTEN
from betahat.checker.formulas.lines import STATED, Role
from betahat.checker.formulas.symbols import (
    is_literal,
    name_of,
    spelled_in,
    symbols_in,
    target_of,
    written,
    written_or_square,
)
from betahat.checker.judging import guesses, unread
from betahat.checker.judging.doubts import BLUNDERS, FUNCTIONS, Doubt, Refuted, about
from betahat.checker.judging.moments import is_primitive
from betahat.checker.judging.own_terms import are_stated
from betahat.checker.judging.record import extras, holds
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.meanings.layouts import GROUPS
from betahat.checker.meanings.scope import Mark
from betahat.checker.report import ARITHMETIC, IDENTITY
from betahat.checker.setting.usage import OWN_TERMS
from betahat.proof import Undecided, normal_form
from betahat.proof.verdict import WRONG
from betahat.reader import syntax as s

MOST_LOST = 2  # With more steps that we could not follow, only a slip in the model's own letters is called wrong.
_OTHERWISE_MEANT = "it is false as we read it, but the text may mean something else by {}"
_SPECIAL = Doubt("it is false in general, but may be a special case", "whether this is supposed or claimed", "suppose")


def _not_asserted(step: Refuted) -> Doubt | None:
    link, line = step.link, step.link.line
    if line.role is Role.MAYBE:
        return Doubt("it is false, but the text may not be asserting it", "whether this is asserted", "skip")
    if line.declared and (line.role is Role.GIVEN or (line.role is Role.ASSUME and step.outcome.error)):
        step.record.doubt_model(line, Subject.ERRORS)
        return Doubt("as we read these words, they conflict with the model", "what these words assume", "assume …")
    sets_up = line.role is Role.GIVEN if link.opens else line.role in STATED and link.chain.length == 1
    if sets_up and step.is_built and is_primitive(step.record, step.values[0]):
        step.record.doubt_model(line, Subject.ERRORS)
        return Doubt("we cannot tell whether this is assumed of the errors", "whether this is assumed", "assume")
    is_aside = line.role is Role.GIVEN and line.in_sentence and link.opens and link.closes and step.is_built
    if is_aside and all(map(step.foreign, step.values)) and not step.is_slip:
        step.record.doubt_model(line, Subject.SAMPLE)
        return Doubt("we cannot tell whether this is assumed of its letters", "whether this is assumed", "assume")
    if line.in_sentence and link.opens and all(isinstance(side, s.Number) for side in line.statement.sides):
        return Doubt("it is false, but may be meant as a contradiction", "whether this is asserted", "skip")
    if link.relation.note == UNWRITTEN:
        return Doubt("we are not sure what this is set equal to; as we read it, it is false", "its left side", "skip")
    if step.outcome.kind == ARITHMETIC and line.has_dots and any(isinstance(node, s.Matrix) for node in line.nodes):
        return Doubt("the dots leave out numbers that the arithmetic needs")
    in_digits = step.is_built and is_decimal(step.values[1]) and not m.free(step.values[0])
    if link.sign == "≈" and not in_digits:
        return Doubt("an approximation between formulas is outside what we can decide")
    return None


def _at_estimate(step: Refuted) -> Doubt | None:
    """A derivative may be taken at the estimate, and a text with no model and no hats may mean that by β."""
    record, scope, link, beta = step.record, step.record.scope, step.link, step.record.scope.m.beta
    if not (link.opens and link.sign == "=" and step.is_built):
        return None
    (left, right), point = step.values, {beta: scope.m.beta_hat}
    if link.chain.differentiates:
        meant = beta in m.free(left) - m.free(right)
    else:
        unhatted = not scope.usage.equations and not any("_hat" in name for name in scope.usage.used)
        of_truth = has_moment(left, right) or "epsilon" in step.marked(Mark.ROLE) or step.marked(Mark.PARAMETER)
        meant = unhatted and not of_truth and step.outcome.kind == IDENTITY and beta in m.free(left) | m.free(right)
        point = record.solution or point
    held = meant and holds(record.decide(substituted(left, point), substituted(right, point)))
    return Doubt("it holds only at the estimate", "whether this is being solved", "solve") if held else None


def _lapsed(step: Refuted, surely: bool = False) -> Doubt | None:
    """What was supposed earlier, or a line that we could not decide, may still be meant."""
    if not step.is_built or step.link.sign != "=":
        return None
    record, (left, right) = step.record, step.values
    lemmas = extras(*(m.Equal(each.lhs, each.rhs) for each in record.lemmas[-4:] if not has_moment(each.lhs)))
    for extra in (record.scope.hypotheses.lapsed[-6:], *([each] for each in lemmas)):
        if any((m.free(left) | m.free(right)) & each.content.names for each in extra):
            verdict = record.decide(left, right, extra=extra)
            if holds(verdict) or (
                not surely and verdict.status != WRONG and record.foreign(left, right) & extra[0].content.names
            ):
                fact = next((each.content for each in extra if each.content in verdict.used), extra[-1].content)
                return Doubt(f"it may rest on {fact}, which is not in force here", str(fact), fact)
    return None


def _apart_from_design(step: Refuted) -> Doubt | None:
    """Labelled groups are read without regard to the design, though its columns may be what marks them."""
    record, model = step.record, step.record.scope.m
    if not step.values or not any(GROUPS in (each.name for each in m.free(value)) for value in step.values):
        return None
    with suppress(Undecided, m.ShapeError):
        gap = normal_form(record.valued(m.minus(*step.values)), record.assumptions()) if step.is_built else model.X
        is_open = step.outcome.family or step.marked(Mark.VARIANT)
        if m.free(gap).isdisjoint(m.free(model.X) | {model.beta}) and not is_open:
            return None
    return Doubt("it may turn on how the design marks the groups", "which variable marks the groups", "… : binary")


def _is_special_case(step: Refuted) -> bool:
    """R² = 1, n = 2m, or the equation of a line."""
    left, link = step.link.left, step.link
    doubtful = link.line.role is not Role.CLAIM or step.record.lost
    if written_or_square(left) and len(list(symbols_in(link.right))) <= 1 and doubtful:
        return True
    if written(left) and step.values and all(each.is_integer for value in step.values for each in m.free(value)):
        return True
    return name_of(left) in ("y", "Y") and "x" in step.spelled[1] and not step.outcome.error


def _in_passing(step: Refuted) -> Doubt | None:
    """Within a sentence, a short equation is often a special case, and a formula for a name a new meaning."""
    link, line, record, outcome = step.link, step.link.line, step.record, step.outcome
    name, meant, is_arithmetic = name_of(link.left), record.scope.usage.meant, outcome.kind == ARITHMETIC
    if line.in_sentence and record.lost and all(written(side) or is_literal(side) for side in (link.left, link.right)):
        return _SPECIAL
    if not (link.opens and link.closes and line.in_sentence) or (
        is_arithmetic and not (record.lost or step.spelled[1])
    ):
        return None
    if _is_special_case(step):
        return _SPECIAL
    is_name = target_of(link.left) and name not in meant and step.spelled[0].isdisjoint(FUNCTIONS)
    if (
        is_name
        and line.role is not Role.CLAIM
        and outcome.kind == IDENTITY
        and not getattr(step.name_mistake(), "rhs", None)
    ):
        return about([name], guesses.NOT_AS_USUAL)
    again = is_arithmetic or (outcome.left and name in outcome.left.marked(Mark.DEFINED) - meant)
    if again and written(link.left) and line.role in (Role.OPEN, Role.GIVEN):
        return Doubt("the left side had another formula before", "whether this is a new meaning", "define")
    return None


def _is_near_miss(step: Refuted, suspect: set[str]) -> bool:
    """It is one named mistake from a true step. To swap one letter for another may be only another notation."""
    link, mistake = step.link, step.name_mistake()
    if (
        not mistake
        or mistake.name in ("wrong-quantity", "residual-as-error")
        or (link.opens and is_literal(link.right))
    ):
        return False
    if not step.outcome.error:
        return not suspect or (step.is_slip and not has_moment(*step.values))
    return not (link.opens and written_or_square(link.left)) and (link.chain.anchored or step.is_slip)


def _not_borne_out(step: Refuted) -> Doubt | None:
    """In a text that is long or has lost us, the usual letters are guesses until a step bears them out."""
    link, record, outcome = step.link, step.record, step.outcome
    names = spelled_in(link.left, link.right) - FUNCTIONS
    suspect = names & record.doubted - {"X", "y", "beta"}
    foreign = step.foreign(*step.values)
    if record.lost > MOST_LOST and outcome.kind != ARITHMETIC and (foreign or not step.is_slip):
        return about(foreign or names, _OTHERWISE_MEANT)
    if not record.lost or _is_near_miss(step, suspect):
        return None
    unsure = suspect | names - record.borne_out
    if link.chain.anchored and not outcome.error and unsure <= step.spelled[0]:
        return None
    is_plain = link.line.set_off and not (outcome.error or is_literal(link.right) or written_or_square(link.left))
    return None if is_plain and not unsure else about(unsure or names, _OTHERWISE_MEANT)


def _is_evident(step: Refuted) -> bool:
    """In the text's own terms, no meaning of its letters would make it true. A name may have been given a new one."""
    from betahat.rewrite.gaps import is_irreparable

    record, link = step.record, step.link
    if record.scope.regression or not step.is_built or link.sign != "=" or step.outcome.kind != IDENTITY:
        return False
    if step.namesakes or guesses.means_by_value(step):
        return False
    restated = link.line.role in STATED or record.lost > MOST_LOST or len(m.free(step.values[1])) < 2
    if link.opens and target_of(link.left) and restated:
        return False
    if any(name.endswith((")", "'")) for name in step.marked(Mark.VARIANT)) or (
        record.unread and has_moment(*step.values)
    ):
        return False
    evident = getattr(step.name_mistake(), "name", "") in BLUNDERS
    evident = evident or is_irreparable(
        record.valued(step.values[0]), record.valued(step.values[1]), record.assumptions()
    )
    return evident and not (_not_asserted(step) or _lapsed(step, surely=True))


def _is_sure_in_own_terms(step: Refuted) -> bool:
    if step.outcome.error:
        return False
    if has_moment(*step.values):
        return are_stated(step.record, *step.values)
    return step.is_slip or bool(step.outcome.point)


_RULES = (
    _not_asserted,
    guesses.unknown,
    unread.of_refutation,
    guesses.guessed,
    _lapsed,
    guesses.misshapen,
    _at_estimate,
    guesses.held_fixed,
    guesses.unbounded,
    guesses.one_sided,
    _apart_from_design,
    _in_passing,
    _not_borne_out,
    unread.of_letters,
)


def doubt_of(step: Refuted) -> Doubt | None:
    has_letters = step.marked(Mark.SYMBOL, Mark.DEFINED) or any(step.spelled)
    rules = _RULES if has_letters or (step.link.line.in_sentence and step.record.lost) else _RULES[:1]
    doubt = next(filter(None, (rule(step) for rule in rules)), None)
    if not doubt and step.record.scope.usage.has(OWN_TERMS) and not _is_sure_in_own_terms(step):
        doubt = about(spelled_in(step.link.left, step.link.right) - FUNCTIONS, _OTHERWISE_MEANT)
    return None if doubt and _is_evident(step) else doubt
