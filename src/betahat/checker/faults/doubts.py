"""When a refutation may rest on our own misreading. Such a step is undecided, and never wrong."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.jobs.links import Link, Outcome, in_matrix_notation
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.calculus import is_function, substituted
from betahat.checker.report import ARITHMETIC, IDENTITY
from betahat.checker.text.cues import BECAUSE, CLAIM, DENY, SPECIAL_CASE
from betahat.checker.text.symbols import factors, is_literal, name_of, symbols_in, target_of, written, written_or_square
from betahat.checker.text.unsigned import UNWRITTEN
from betahat.model import Expr
from betahat.reader import syntax as s

SUPPOSITION = "it may be a supposition rather than a claim"
IN_WORDS = "it may rest on a condition that is given in words"
GUESSES = ("guess", "soft", "old")  # The marks of a symbol whose meaning the text does not give.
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
OTHER_MEANING = "the left side may not have its usual meaning here"
_UNMISTAKABLE = re.compile(r"[xyXY](?:_bar)?|[nN]|S_(?:xx|xy|yy)|I")


@dataclass(frozen=True)
class _Refuted:
    """A refuted step, as the rules below see it. Each rule gives a reason for doubt, or the empty string."""

    record: Record
    link: Link
    outcome: Outcome

    @property
    def values(self) -> list[Expr]:
        return [side.value for side in self.outcome.sides]

    def marked(self, *kinds: str) -> set[str]:
        """The names with such a mark, other than those that an assumption has explained."""
        scope = self.record.scope
        marks = scope.state.marks.union(*(side.marks for side in self.outcome.sides))
        return {name for kind, name in marks if kind in kinds} - scope.declared

    @property
    def spelled(self) -> list[set[str]]:
        """The names on each side, both with and without their subscripts."""
        return [
            {name for found, _ in symbols_in(node) for name in (found.symbol.name, found.symbol.base.name)}
            for node in (self.link.left, self.link.right)
        ]


def _not_asserted(step: _Refuted) -> str:
    line = step.link.line
    if line.mood.kind == DENY:
        return "the text does not assert this"
    if step.link.relation.note == UNWRITTEN:
        return "we are not sure that this is an equation; as one, it is false"
    if line.loose and step.link.relation is line.statement.relations[0]:
        return "we cannot tell which formula this goes on from"
    return ""


def _inexact(step: _Refuted) -> str:
    link, line = step.link, step.link.line
    if step.outcome.kind == ARITHMETIC and line.has_dots and any(isinstance(node, s.Matrix) for node in line.nodes):
        return "the dots leave out numbers that the arithmetic needs"
    if step.outcome.error and name_of(link.left) == "X" and is_literal(link.right):
        return "this X may be that of another model"
    return "an approximation between formulas is outside what we can decide" if link.sign == "≈" else ""


def _other_width(step: _Refuted) -> str:
    """A shape error, where the text says that X has one column and we have read the model with two."""
    scope = step.record.scope
    misread = step.outcome.error and scope.clues.answers("columns") == [1] and scope.m.p == 2
    return "the text gives X one column, and we read the model with two" if misread else ""


def _misshapen_by_us(step: _Refuted) -> str:
    """A shape error in which a shape is ours: a vector in a text without any, or one new response for many."""
    if not step.outcome.error:
        return ""
    scope, line = step.record.scope, step.link.line
    if "matrices" not in scope.clues.topics and not scope.clues.vectors and not in_matrix_notation(line):
        return "we read a symbol as a vector, in a text that has none"
    if own := step.marked("known") & scope.clues.denoted:
        return f"the text gives {min(own)} a meaning in words"
    return f"we cannot tell how many observations {min(new)} has" if (new := step.marked("new")) else ""


def _new_ingredient(step: _Refuted) -> str:
    """A letter with a usual meaning is set equal to a formula in something that this meaning has no part of."""
    link, record, sides = step.link, step.record, step.outcome.sides
    if not (link.opens and link.sign == "=" and written(link.left) and len(sides) == 2) or sides[0].marked("defined"):
        return ""
    if step.outcome.kind != IDENTITY:
        return ""
    left, right = (record.valued(side.value) for side in sides)
    logs = [any(isinstance(node, (m.Log, m.Exp)) for node in m.subexpressions(value)) for value in (left, right)]
    new = record.foreign(right) - record.foreign(left)
    return OTHER_MEANING if (new and not has_moment(right)) or logs == [False, True] else ""


def _other_variance(step: _Refuted) -> str:
    """A text that never writes σ has another letter for the variance of the errors."""
    record, values = step.record, step.values
    if len(values) != 2 or not has_moment(values[0]) or ("law", "y") in record.scope.stated:
        return ""
    others = {each.name for each in record.foreign(values[1]) - record.foreign(values[0]) if m.is_scalar(each)}
    unwritten = not any(name.startswith("sigma") for name in record.scope.clues.used)
    return f"{min(others)} may be the variance of the errors" if others and unwritten else ""


def _at_estimate(step: _Refuted) -> str:
    """A text with no model and no hats may mean the estimate by β."""
    scope, values = step.record.scope, step.values
    unhatted = not scope.clues.equations and not any("_hat" in name for name in scope.clues.used)
    if not (unhatted and step.link.opens and len(values) == 2 and step.outcome.kind == IDENTITY):
        return ""
    of_truth = has_moment(*values) or "epsilon" in step.marked("role") or step.link.chain.differentiates
    if of_truth or all(scope.m.beta not in m.free(value) for value in values):
        return ""
    if step.link.sign != "=" or is_function(scope, factors(step.link.left)[0]):
        return ""
    held = step.record.plausible(*(substituted(value, {scope.m.beta: scope.m.beta_hat}) for value in values))
    return "it holds only at the least-squares estimate" if held else ""


def _undefined(step: _Refuted) -> str:
    broken = step.marked("symbol") & step.record.scope.undefined
    return f"we could not follow the definition of {min(broken)}" if broken else ""


def _variant(step: _Refuted) -> str:
    return f"we cannot tell what {min(variants)} is" if (variants := step.marked("variant")) else ""


def _under_condition(step: _Refuted) -> str:
    """An inline formula in a sentence with "if" or "when", whose condition is not one of the model's own."""
    line = step.link.line
    if not step.link.opens or line.display or step.record.supposed:
        return ""
    found = re.search(r"\b(?:[Ii]f|[Ww]hen|case|[Ss]uppose)\b([^,]*)", f"{line.before} {line.after}")
    return IN_WORDS if found and ("×" in found[1] or not _USUAL_CONDITION.search(found[1])) else ""


def _supposition(step: _Refuted) -> str:
    """A symbol is set equal to a symbol or a number in mid-sentence, and no word says that this follows."""
    link, line = step.link, step.link.line
    in_passing = link.opens and link.closes and not line.display and line.before.strip(" -*")
    simple = all(target_of(node) or is_literal(node) for node in (link.left, link.right))
    claimed = line.mood.kind in (CLAIM, BECAUSE) or has_moment(*step.values) or step.outcome.kind == ARITHMETIC
    return SUPPOSITION if in_passing and simple and not claimed else ""


def _sign_of_estimate(step: _Refuted) -> str:
    """b₁ > 0."""
    link, left = step.link, step.outcome.left
    bounded = link.opens and link.sign[0] in "<>" and target_of(link.left) and is_literal(link.right)
    estimate = left and (left.marked("role") == {"beta_hat"} or name_of(link.left) in ("S_xy", "r"))
    return "it may report the data rather than claim a rule" if bounded and estimate else ""


def _estimated_variance(step: _Refuted) -> str:
    """Var(β̂) = s²(X'X)⁻¹, in a sentence about estimating."""
    left, right = step.outcome.left, step.outcome.right
    if not (step.link.opens and left and right and "estimat" in step.link.line.before):
        return ""
    estimated = isinstance(left.value, m.Covariance) and "s_squared" in right.marked("role")
    return "it may be the estimate of this variance" if estimated else ""


def _special_case(step: _Refuted) -> str:
    """The words nearby describe a case that no formula has stated, or the sentence has a doubtful supposition."""
    record, line = step.record, step.link.line
    stated = record.supposed or ("law", "y") in record.scope.stated
    described = SPECIAL_CASE.search(f"{'' if '§' in line.lead else line.lead} {line.before}") and not stated
    return IN_WORDS if step.link.opens and (described or line.sentence == record.doubtful_sentence) else ""


def _subgroup(step: _Refuted) -> str:
    """ "For the controls, …" fixes a dummy that no formula has set."""
    return IN_WORDS if step.link.opens and _SUBGROUP.search(step.link.line.before) else ""


def _another_fit(step: _Refuted) -> str:
    """A fitted line in numbers, which the words set apart from the first."""
    link, left = step.link, step.outcome.left
    is_line = link.opens and left and left.marked("role") == {"fitted"}
    in_numbers = {found.symbol.letter.lower() for found, _ in symbols_in(link.right)} == {"x"}
    set_apart = _ANOTHER_FIT.search(link.line.before) or _SUBGROUP.search(link.line.before)
    return SEVERAL_FITS if is_line and in_numbers and set_apart else ""


def _another_statistic(step: _Refuted) -> str:
    """A t or an F that has a formula gets another after "for the intercept" or the like."""
    link, name = step.link, name_of(step.link.left)
    again = link.opens and name in ("t", "T", "F") and name in step.record.scope.state.definitions
    purpose = re.search(r"\b[Ff]or (?:the \w+|⟦\w+⟧)[^§]*$", link.line.before)
    return (
        f"this {name} may be another statistic than the last"
        if again and purpose and any(symbols_in(link.right))
        else ""
    )


def _random_predictors(step: _Refuted) -> str:
    """A moment of the predictors alone shows that the text does not hold them fixed."""
    record, model = step.record, step.record.scope.m
    moments = (node for node in m.subexpressions(*step.values) if isinstance(node, m.operators.Moment))
    operands = (arg for node in moments for arg in node.args[: node.arity] if not record.foreign(arg))
    alone = any(m.free(arg) & {model.X, model.y, model.beta} == {model.X} for arg in operands)
    fixed = model.regressors == "fixed"
    return "we read the predictors as fixed, which the text may not mean" if fixed and alone else ""


def _not_regression(step: _Refuted) -> str:
    """Outside regression each symbol must be declared or unmistakable, unless a sound chain only rearranges them."""
    scope, (on_left, on_right) = step.record.scope, step.spelled
    rearranges = on_right <= on_left | {"n", "y_bar", "x_bar", "y_i", "x_i"} and not step.outcome.error
    if scope.regression or (step.link.chain.anchored and rearranges):
        return ""
    declared = {name for name, _ in scope.clues.properties} | scope.clues.shapes.keys() | step.marked("defined")
    unknown = {
        name
        for name in step.marked("symbol") - declared
        if not _UNMISTAKABLE.fullmatch(name) or (name in "XY" and name not in scope.clues.indexed)
    }
    unknown = {name for name in unknown | step.marked(*GUESSES) if scope.size(name) is None}
    return f"this may not be about regression, and we only guessed what {min(unknown)} is" if unknown else ""


def _another_model(step: _Refuted) -> str:
    """Where the model may not be ours, only plain algebra inside a chain is refuted."""
    record, (on_left, on_right) = step.record, step.spelled
    if not (record.unsure or "other" in record.scope.clues.topics):
        return ""
    modelled = step.marked("role") - {"y", "X", "beta", "sigma"} or has_moment(*step.values)
    misread = step.marked(*GUESSES) or step.outcome.error or (record.unsure and on_left != on_right)
    of_function = not target_of(step.link.left) and step.outcome.left and step.outcome.left.marked("parameter")
    if (step.link.opens and not of_function) or modelled or misread:
        return record.unsure or "the text may be about another model than the one that we read"
    return ""


def _other_fit(step: _Refuted) -> str:
    """The model is ours, but the fit may not be: it leaves out the intercept, or has a penalty that is no letter."""
    clues, fitted = step.record.scope.clues, step.marked("role") - {"y", "X", "beta", "sigma", "epsilon"}
    unnamed = "ridge" in clues.topics and not clues.penalties and "lambda" not in clues.used
    other = "other fit" in clues.topics or (unnamed and step.record.foreign(*step.values))
    return "the fit may not be the one that we read" if fitted and other else ""


def _of_example(step: _Refuted) -> str:
    """A quantity of the fit is set equal to a formula in a symbol that only has a number, which may be of this fit."""
    left, right = step.outcome.left, step.outcome.right
    if not (step.link.opens and step.outcome.kind == IDENTITY and left and right and written_or_square(step.link.left)):
        return ""
    numbered = {name for name in right.marked("literal") - left.marked("literal") if "_" in name}
    return f"we cannot tell what {min(numbered)} is" if numbered and not left.marked("defined") else ""


def _outdated(step: _Refuted) -> str:
    return f"{min(old)} may no longer mean what it did" if step.link.opens and (old := step.marked("old")) else ""


def _guessed(step: _Refuted) -> str:
    """A guess matters where its symbol stands alone, or comes in on one side only."""
    link, sides, guessed = step.link, step.outcome.sides, step.marked(*GUESSES)
    on_left, on_right = (guessed & names for names in step.spelled)
    if len(sides) == 2:
        on_left |= guessed & sides[0].marked(*GUESSES)
        on_right |= guessed & sides[1].marked(*GUESSES)
    if link.opens and any((target := target_of(node)) and target.name in guessed for node in link.new_sides):
        unexplained = guessed
    elif link.opens and not link.chain.differentiates:
        unexplained = on_left ^ on_right
    else:
        unexplained = on_right - on_left
    if step.outcome.error and not sides:
        unexplained = step.marked("soft", "old") | (unexplained if link.opens else set())
    return f"we only guessed what {min(unexplained)} is" if unexplained else ""


def _lapsed(step: _Refuted) -> str:
    record, values = step.record, step.values
    if len(values) != 2 or not record.lapsed or step.link.sign != "=":
        return ""
    held = record.plausible(values[0], values[1], extra=record.lapsed)
    return "it holds only under something that the text may have supposed earlier" if held else ""


_Rule = Callable[[_Refuted], str]
_OF_ANY_STEP: tuple[_Rule, ...] = (_not_asserted, _inexact, _other_width, _undefined)
_OF_SYMBOLS: tuple[_Rule, ...] = (
    _variant,
    _under_condition,
    _supposition,
    _sign_of_estimate,
    _estimated_variance,
    _special_case,
    _another_fit,
    _another_statistic,
    _subgroup,
    _random_predictors,
    _not_regression,
    _another_model,
    _other_fit,
    _of_example,
    _outdated,
    _guessed,
    _lapsed,
    _misshapen_by_us,
    _other_variance,
    _at_estimate,
    _new_ingredient,
)


def doubt(record: Record, link: Link, outcome: Outcome) -> str:
    """Why the step may be right after all; empty if there is no such reason."""
    step = _Refuted(record, link, outcome)
    rules = _OF_ANY_STEP + (_OF_SYMBOLS if step.marked("symbol", "defined") else ())
    return next(filter(None, (rule(step) for rule in rules)), "")
