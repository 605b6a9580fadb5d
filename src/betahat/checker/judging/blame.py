"""A refutation is `wrong` only when no guess can be to blame, and a proof stands only on defaults that no words deny."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.declarations.forms import SHAPES, Subject, Unread
from betahat.checker.formulas.entries import UNWRITTEN
from betahat.checker.formulas.lines import Role
from betahat.checker.formulas.symbols import (
    factors,
    is_literal,
    name_of,
    spelled_in,
    symbols_in,
    target_of,
    written,
    written_or_square,
)
from betahat.checker.hooks import Mistake
from betahat.checker.judging.links import Link, Outcome
from betahat.checker.judging.moments import spread_of
from betahat.checker.judging.record import Record, extras, holds
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.meanings.moments import random_in
from betahat.checker.meanings.roles import covariance
from betahat.checker.meanings.scope import Mark
from betahat.checker.meanings.spellings import spelled
from betahat.checker.mistakes.truth import is_formal
from betahat.checker.report import ARITHMETIC, DISTRIBUTION, IDENTITY
from betahat.checker.setting.equations import ERRORS
from betahat.checker.setting.models import Partitioned
from betahat.model import Expr
from betahat.model import assumptions as names
from betahat.proof.verdict import WRONG
from betahat.reader import syntax as s

MOST_LOST = 3  # With more steps that we could not follow, only a near miss is called wrong.
_OF_ERRORS = (names.MEAN_ZERO_ERRORS, names.ERROR_COVARIANCE, names.NORMAL_ERRORS)
# The defaults that each subject bears on.
_DEFAULTS = {
    Subject.ERRORS: _OF_ERRORS,
    Subject.INTERCEPT: (names.INTERCEPT,),
    Subject.REGRESSORS: (names.FIXED_X,),
    Subject.COLUMNS: (names.FULL_RANK,),
    Subject.MODEL: (*_OF_ERRORS, names.INTERCEPT),
}
_FUNCTIONS = frozenset(["E", "Var", "var", "Cov", "cov", "tr", "log", "ln", "exp", "I", "n", "N"])
_OF_DATA = frozenset(["y", "X", "beta", "sigma", "epsilon", "ones", "all_ones", "centering"])


@dataclass(frozen=True)
class Doubt:
    """Why a step is undecided, the guess that it turns on, and the declaration that would settle it."""

    message: str
    needs: str = ""
    fix: object = ""


_SPECIAL = Doubt("it is false in general, but may be a special case", "whether this is supposed or claimed", "suppose")


def _quoted(unread: Unread) -> Doubt:
    words = " ".join(unread.note.split())
    about = "the model" if unread.subject is Subject.MODEL else f"the {unread.subject.value}"
    message = f'it turns on "{words}", which says something of {about} that we could not follow'
    return Doubt(message, f'what "{words}" assumes', unread.subject)


def _shown(name: str) -> str:
    return m.text(m.Variable(name, 1))


def doubt_of_proof(record: Record, outcome: Outcome) -> Doubt | None:
    """A proof may rest on a default, or on the usual fit, that words which we could not follow have changed."""
    if not record.unread or outcome.verdict is None:
        return None
    values, used = [side.value for side in outcome.sides], {fact.name for fact in outcome.verdict.used}
    used |= set(_OF_ERRORS) if not outcome.verdict and has_moment(*values) else set()
    defaults = used & {fact.name for fact in record.defaults(*used)}.union(each.content.name for each in outcome.extra)
    fitted = {role for side in outcome.sides for role in side.marked(Mark.ROLE)} - _OF_DATA
    for unread in record.unread:
        if defaults.intersection(_DEFAULTS.get(unread.subject, ())):
            return _quoted(unread)
        of_fit = unread.subject in (Subject.FIT, Subject.MODEL) and fitted and outcome.kind == IDENTITY
        if of_fit and len(values) == 2 and not is_formal(values[0], values[1], record.assumptions()):
            return _quoted(unread)
    return None


@dataclass(frozen=True)
class Refuted:
    record: Record
    link: Link
    outcome: Outcome
    name_mistake: Callable[[], Mistake | None]

    @property
    def values(self) -> list[Expr]:
        return [side.value for side in self.outcome.sides]

    def marked(self, *kinds: Mark) -> set[str]:
        """The names with such a mark, other than those that the text has explained."""
        marks = self.record.scope.state.marks.union(*(side.marks for side in self.outcome.sides))
        return {name for kind, name in marks if kind in kinds} - self.record.explained

    @cached_property
    def spelled(self) -> list[set[str]]:
        """The names on each side, both with and without their subscripts."""
        sides = ([found.symbol for found, _ in symbols_in(node)] for node in (self.link.left, self.link.right))
        return [{name for symbol in symbols for name in (symbol.name, symbol.base.name)} for symbols in sides]

    @cached_property
    def is_slip(self) -> bool:
        """Whether it is one small edit from an identity that holds whatever its letters mean."""
        mistake = self.name_mistake()
        if not mistake or self.link.opens and written(self.link.left):
            return False
        own = [side and side.value for side in (self.outcome.left, self.outcome.right)]
        lhs, rhs = (old if new is None else new for old, new in zip(own, (mistake.lhs, mistake.rhs), strict=True))
        if lhs is None or rhs is None or [lhs, rhs] == own or lhs == rhs:
            return False
        return is_formal(lhs, rhs, [fact for fact in self.record.assumptions() if isinstance(fact, m.IsRandom)])


def _not_asserted(step: Refuted) -> Doubt | None:
    if step.link.line.role is Role.MAYBE:
        return Doubt("it is false, but the text may not be asserting it", "whether this is asserted", "skip")
    if step.link.line.declared and step.link.line.role is Role.GIVEN:
        step.record.doubt_model(step.link.line, Subject.ERRORS)
        return Doubt("as we read these words, they conflict with the model", "what these words assume", "assume …")
    if step.link.relation.note == UNWRITTEN:
        return Doubt("we are not sure what this is set equal to; as we read it, it is false", "its left side", "skip")
    return None


def _inexact(step: Refuted) -> Doubt | None:
    link, line, outcome = step.link, step.link.line, step.outcome
    if outcome.kind == ARITHMETIC and line.has_dots and any(isinstance(node, s.Matrix) for node in line.nodes):
        return Doubt("the dots leave out numbers that the arithmetic needs")
    spelled_out = is_literal(link.right) or any(isinstance(each, s.Matrix) for each in factors(link.right))
    if outcome.error and spelled_out and (len(step.values) == 2 or name_of(link.left) == "X"):
        shapes = zip(*map(m.shape, step.values), strict=True) if name_of(link.left) != "X" else ()
        if all(
            ours == theirs or (theirs.is_Integer and theirs != 1 and not ours.is_Integer) for ours, theirs in shapes
        ):
            return Doubt(
                "we cannot tell how many observations or predictors this example has", "the size of X", ("X", "shape")
            )
    return Doubt("an approximation between formulas is outside what we can decide") if link.sign == "≈" else None


def _unknown(step: Refuted) -> Doubt | None:
    scope, link = step.record.scope, step.link
    declared = {name for name in step.spelled[0] | step.spelled[1] if {"unknown", "vector"} <= scope.said(name)}
    unknown = step.marked(Mark.VARIANT) | declared - {key.removesuffix("[]") for key in scope.state.definitions}
    if not unknown or (not link.opens and step.spelled[1] and step.is_slip):
        return None
    name = min(unknown)
    return Doubt(
        f"we do not know what {_shown(name)} stands for here", f"the meaning of {_shown(name)}", (name, "meaning")
    )


def _unread(step: Refuted) -> Doubt | None:
    """A special case of the data can close a gap that no rule of algebra does."""
    record, outcome, link = step.record, step.outcome, step.link
    random = outcome.kind == DISTRIBUTION or has_moment(*step.values)
    for unread in reversed(record.unread):
        if (
            unread.subject is Subject.ERRORS
            and not random
            or outcome.kind == ARITHMETIC
            and not m.free(m.minus(*step.values) if len(step.values) == 2 and not outcome.error else m.written(0))
        ):
            continue
        if outcome.error and unread.subject not in (Subject.MODEL, Subject.SAMPLE):
            continue
        if unread.subject is Subject.FIT and not step.marked(Mark.ROLE) - _OF_DATA:
            continue
        of_data = unread.subject in (Subject.REGRESSORS, Subject.SAMPLE, Subject.COLUMNS)
        rearranges = not link.opens and (step.spelled[1] <= step.spelled[0] or of_data)
        if not (step.is_slip or (rearranges and step.name_mistake())) or (
            step.values[1:] and not outcome.error and outcome.condition()
        ):
            return _quoted(unread)
    return None


def _guessed(step: Refuted) -> Doubt | None:
    """A guess matters where its symbol stands alone, or comes in on one side only."""
    link, sides, kinds = step.link, step.outcome.sides, (Mark.GUESS, Mark.SOFT, Mark.INHERITED)
    guessed = step.marked(*kinds)
    on_left, on_right = (guessed & names for names in step.spelled)
    if len(sides) == 2:
        on_left, on_right = on_left | guessed & sides[0].marked(*kinds), on_right | guessed & sides[1].marked(*kinds)
    alone = any((target := target_of(node)) and target.name in guessed for node in link.new_sides)
    unstated = step.record.scope.usage.answers("regression") == [None] and not step.record.scope.regression
    if link.opens and (alone or unstated):
        unexplained = guessed
    elif link.opens and not link.chain.differentiates:
        unexplained = on_left ^ on_right | step.marked(Mark.INHERITED)
    else:
        unexplained = on_right - on_left
    if step.outcome.error and not sides:
        unexplained = step.marked(Mark.SOFT, Mark.INHERITED, Mark.AHEAD) | (unexplained if link.opens else set())
    if not unexplained:
        return None
    name = min(unexplained)
    message = f"it is false if {_shown(name)} is what we took it for, but the text does not say what that is"
    return Doubt(message, f"the meaning of {_shown(name)}", (name, "meaning"))


def _misshapen(step: Refuted) -> Doubt | None:
    """A shape error in which a shape is ours: a vector in a text without any, or a width that it denies."""
    scope, usage = step.record.scope, step.record.scope.usage
    if not step.outcome.error:
        return None
    scalars = usage.indexed or scope.m.k.is_Integer or "x" in usage.used
    if scalars and not (
        usage.has("matrices") or usage.vectors or any(isinstance(each, s.Matrix) for each in step.link.line.nodes)
    ):
        return Doubt("we read a symbol as a vector, in a text that has none", "the size of X", ("X", "shape"))
    name = name_of(step.link.left)
    if len(step.values) == 2 and name in scope.named and scope.named[name] not in spelled(name)[0]:
        return Doubt(
            f"it does not have the shape of what we took {_shown(name)} for",
            f"the meaning of {_shown(name)}",
            (name, "meaning"),
        )
    names = sorted(spelled_in(step.link.left, step.link.right))
    asked = [name for name in names if f"{name} is a vector" in scope.state.answers and step.link.opens]
    own = {each.name for value in step.values[:1] for each in step.record.foreign(value) if each == value}
    asked += [name for name in own if name not in usage.shapes and not scope.said(name)]
    if ours := asked or [
        name
        for name in names
        if name in usage.applied - usage.shapes.keys() and name[-1].isdigit() and not isinstance(scope.m, Partitioned)
    ]:
        return Doubt(
            f"the text does not give the shape of {_shown(ours[0])}",
            f"the size of {_shown(ours[0])}",
            (ours[0], "shape"),
        )
    if (
        usage.has("⊗")
        and (
            unsized := sorted(
                name
                for name in names
                if name in scope.state.variables
                and name not in usage.shapes
                and not m.is_scalar(scope.state.variables[name])
            )
        )
        or usage.has("⊗")
        and (unsized := sorted(step.marked(Mark.DEFINED)))
    ):
        return Doubt(
            f"the text does not give the shape of {_shown(unsized[0])}",
            f"the size of {_shown(unsized[0])}",
            (unsized[0], "shape"),
        )
    if isinstance(scope.m, Partitioned) and step.link.line.role is Role.DEFINE and "X_1" not in usage.shapes:
        return Doubt("the text does not give the widths of the blocks", "the size of X_1", ("X_1", "shape"))
    rows, columns = usage.shape_text("X")
    if (usage.answers("columns") == [1] and scope.m.p == 2) or (columns in ("n", "N") and rows in ("d", "D", "p", "k")):
        return Doubt("the text gives X another shape than a design has", "the size of X", "model: none")
    return None


def _other_meaning(step: Refuted) -> Doubt | None:
    """A letter with a usual meaning is set equal to a formula in something that this meaning has no part of."""
    link, record, sides = step.link, step.record, step.outcome.sides
    bounded = {name for fact in record.assumptions() if isinstance(fact, m.Greater) for name in fact.names}
    unbounded = [
        each.name for each in record.foreign(*step.values) - bounded if each.is_Symbol and not each.is_positive
    ]
    divisors = {each.name for node in m.nodes_of(m.Over, *step.values) for each in m.free(node.operands[1])}
    unbounded = [name for name in unbounded if name in divisors or not record.scope.said(name)]
    if unbounded and link.sign in ("<", "<=", ">", ">=") and not step.is_slip:
        return Doubt(
            f"it turns on the range of {_shown(min(unbounded))}", f"the range of {_shown(min(unbounded))}", "assume …"
        )
    degrees = record.foreign(*step.outcome.parameters) if step.outcome.family in ("chi2", "t", "F") else set()
    if count := min((each.name for each in degrees), default=None):
        return Doubt(
            f"the text does not say what {_shown(count)} counts", f"the meaning of {_shown(count)}", (count, "meaning")
        )
    if not (
        link.opens and link.sign == "=" and len(sides) == 2 and step.outcome.kind == IDENTITY and not step.outcome.error
    ):
        return None
    left, right = (record.valued(side.value) for side in sides)
    new = record.foreign(right) - record.foreign(left)
    usual = written_or_square(link.left) and not sides[0].marked(Mark.DEFINED)
    logs = [bool(m.nodes_of((m.Log, m.Exp), value)) for value in (left, right)]
    if usual and ((new and not has_moment(right)) or logs == [False, True]):
        return Doubt(
            "the left side may not have its usual meaning here",
            "the meaning of the left side",
            (name_of(link.left), "meaning"),
        )
    lone = sorted({each.name for each in record.foreign(left) ^ record.foreign(right)} - record.explained)
    if has_moment(left) and (
        noise := sorted(
            name
            for name in {each.name for each in record.foreign(left) - random_in(record.scope)}
            if name.partition("_")[0] in ERRORS
            and not record.scope.said(name)
            and name not in record.scope.usage.in_moments
            and record.scope.regression
        )
    ):
        return Doubt(
            f"the text does not give the moments of {_shown(noise[0])}",
            f"the moments of {_shown(noise[0])}",
            "assume …",
        )
    lone = [
        name
        for name in lone
        if name in step.spelled[0] | step.spelled[1]
        or name.capitalize() != "Z"
        and not sides[0].marked(Mark.ROLE) & {"ridge", "gls", "wls"}
    ]
    scope = record.scope
    lone = [
        name
        for name in lone
        if scope.said(name) <= {*SHAPES, "fixed", "random", "unknown"}
        and scope.usage.meant.isdisjoint((name, *step.spelled[0]))
    ]
    if link.line.role is Role.GIVEN and spread_of(record, sides[0].value):
        return Doubt("we cannot tell whether this is assumed of the errors", "whether this is assumed", "assume")
    if lone and not (has_moment(left, right) or link.chain.differentiates or step.is_slip):
        return Doubt(
            f"it is false unless more is known of {_shown(lone[0])}", f"what is assumed of {_shown(lone[0])}", "assume"
        )
    at_a_point = name_of(link.left) in ("y_hat", "Y_hat") and scope.m.i in m.free(left) - m.free(right)
    spread = (
        covariance(scope)
        if scope.regression and not sides[0].marked(Mark.ROLE).isdisjoint(("s_squared", "ml_variance"))
        else None
    )
    if at_a_point or (
        usual and spread is not None and {each.name for each in record.foreign(spread)} & step.spelled[1]
    ):
        return Doubt(
            "the left side may not have its usual meaning here",
            "the meaning of the left side",
            (name_of(link.left), "meaning"),
        )
    unwritten = not any(name.startswith("sigma") for name in record.scope.usage.used)
    others = sorted(each.name for each in new if m.is_scalar(each))
    if (
        has_moment(left)
        and record.scope.m.y in m.free(left)
        and others
        and unwritten
        and record.defaults(names.ERROR_COVARIANCE)
    ):
        return Doubt(
            f"{_shown(others[0])} may be the variance of the errors", "the variance of the errors", Subject.ERRORS
        )
    return None


def _at_estimate(step: Refuted) -> Doubt | None:
    """A text with no model and no hats may mean the estimate by β."""
    scope, values, link = step.record.scope, step.values, step.link
    unhatted = not scope.usage.equations and not any("_hat" in name for name in scope.usage.used)
    estimated = len(values) == 2 and not step.outcome.error and scope.m.beta in m.free(values[0]) - m.free(values[1])
    if estimated and link.opens and link.chain.differentiates:
        if step.record.plausible(substituted(values[0], {scope.m.beta: scope.m.beta_hat}), values[1]):
            return Doubt("it holds only at the estimate", "whether this is being solved", "solve")
    if not (unhatted and link.opens and link.sign == "=" and len(values) == 2 and step.outcome.kind == IDENTITY):
        return None
    of_truth = has_moment(*values) or "epsilon" in step.marked(Mark.ROLE) or link.chain.differentiates
    if of_truth or step.marked(Mark.PARAMETER) or all(scope.m.beta not in m.free(value) for value in values):
        return None
    point = step.record.solution or {scope.m.beta: scope.m.beta_hat}
    held = step.record.plausible(*(substituted(value, point) for value in values))
    return Doubt("it holds only at the estimate", "whether this is being solved", "solve") if held else None


def _lapsed(step: Refuted) -> Doubt | None:
    """What was supposed earlier, or a line that we could not decide, may still be meant."""
    record, values = step.record, step.values
    if len(values) != 2 or step.link.sign != "=" or step.outcome.error:
        return None
    names = m.free(values[0]) | m.free(values[1])
    lemmas = extras(*(m.Equal(each.lhs, each.rhs) for each in record.lemmas[-4:] if not has_moment(each.lhs)))
    for extra in (record.scope.hypotheses.lapsed[-6:], *([each] for each in lemmas)):
        if any(names & each.content.names for each in extra):
            verdict = record.decide(*values, extra=extra)
            if holds(verdict) or (verdict.status != WRONG and record.foreign(*values) & extra[0].content.names):
                fact = next((each.content for each in extra if each.content in verdict.used), extra[-1].content)
                return Doubt(f"it may rest on {fact}, which is not in force here", str(fact), fact)
    return None


def _in_passing(step: Refuted) -> Doubt | None:
    """Within a sentence, a short equation is often a special case, and a second formula for a name a new meaning."""
    link, line, record = step.link, step.link.line, step.record
    if line.in_sentence and record.lost and all(written(side) or is_literal(side) for side in (link.left, link.right)):
        return _SPECIAL
    if not (link.opens and link.closes and line.in_sentence) or (
        step.outcome.kind == ARITHMETIC and not (record.lost or step.spelled[1])
    ):
        return None
    left, right = link.left, link.right
    sizes = step.values and all(each.is_integer for value in step.values for each in m.free(value))
    short = (
        written_or_square(left) and len(list(symbols_in(right))) <= 1 and (line.role is not Role.CLAIM or record.lost)
    )
    is_line = name_of(left) in ("y", "Y") and "x" in step.spelled[1] and not step.outcome.error
    if short or is_line or (sizes and written(left)):
        return _SPECIAL
    if (
        target_of(left)
        and line.role is not Role.CLAIM
        and name_of(left) not in record.scope.usage.meant
        and not step.name_mistake()
        and step.outcome.kind == IDENTITY
        and not step.spelled[0] & _FUNCTIONS
    ):
        return Doubt(
            "the left side may not have its usual meaning here",
            "the meaning of the left side",
            (name_of(left), "meaning"),
        )
    made = (
        step.outcome.kind == ARITHMETIC
        or step.outcome.left
        and name_of(left) in step.outcome.left.marked(Mark.DEFINED) - record.scope.usage.meant
    )
    if made and written(left) and line.role in (Role.OPEN, Role.GIVEN):
        return Doubt(f"{_shown(name_of(left))} had another formula before", "whether this is a new meaning", "define")
    return None


def _is_near_miss(step: Refuted, suspect: set[str]) -> bool:
    """It is one named mistake from a true step. To swap one letter for another may be only another notation."""
    link, mistake = step.link, step.name_mistake()
    if not mistake or is_literal(link.right) and link.opens or mistake.name in ("wrong-quantity", "residual-as-error"):
        return False
    if step.outcome.error:
        return not (link.opens and written_or_square(link.left)) and (
            step.is_slip or link.chain.anchored and step.record.lost <= MOST_LOST
        )
    return not suspect or (step.is_slip and not has_moment(*step.values))


def _not_borne_out(step: Refuted) -> Doubt | None:
    """In a text that is long or has lost us, the usual letters are guesses until a step bears them out."""
    link, record, outcome = step.link, step.record, step.outcome
    names = spelled_in(link.left, link.right) - _FUNCTIONS
    suspect = names & record.doubted - {"X", "y", "beta"}
    if not record.lost or not names or _is_near_miss(step, suspect):
        return None
    unsure = suspect | names - record.borne_out
    if link.chain.anchored and not outcome.error and not unsure - step.spelled[0]:
        return None
    is_plain = link.line.set_off and not (outcome.error or is_literal(link.right) or written_or_square(link.left))
    if is_plain and not unsure and record.lost <= MOST_LOST:
        return None
    name = min(unsure or names)
    message = f"it is false as we read it, but the text may mean something else by {_shown(name)}"
    return Doubt(message, f"the meaning of {_shown(name)}", (name, "meaning"))


_RULES = (
    _not_asserted,
    _inexact,
    _unknown,
    _unread,
    _guessed,
    _lapsed,
    _misshapen,
    _at_estimate,
    _other_meaning,
    _in_passing,
    _not_borne_out,
)


def doubt_of_refutation(step: Refuted) -> Doubt | None:
    rules = (
        _RULES
        if step.marked(Mark.SYMBOL, Mark.DEFINED)
        or step.spelled[0] | step.spelled[1]
        or step.link.line.in_sentence
        and step.record.lost
        else _RULES[:2]
    )
    return next(filter(None, (rule(step) for rule in rules)), None)
