"""When a refutation may rest on our own misreading. Such a step is undecided, and never wrong."""

from __future__ import annotations

import re
from collections.abc import Callable

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.faults.refuted import Refuted
from betahat.checker.faults.wording import (
    another_fit,
    another_statistic,
    estimated_variance,
    not_asserted,
    positive_predictor,
    sign_of_estimate,
    special_case,
    subgroup,
    supposition,
    under_condition,
    unmet_condition,
)
from betahat.checker.jobs.links import Link, Outcome, in_matrix_notation
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.calculus import is_function, substituted
from betahat.checker.report import ARITHMETIC, IDENTITY
from betahat.checker.text.symbols import factors, is_literal, name_of, target_of, written, written_or_square
from betahat.proof.verdict import WRONG
from betahat.reader import syntax as s

GUESSES = ("guess", "soft", "old")  # The marks of a symbol whose meaning the text does not give.
OTHER_MEANING = "the left side may not have its usual meaning here"
_UNMISTAKABLE = re.compile(r"[xyXY](?:_bar)?|[nN]|S_(?:xx|xy|yy)|I")


def _inexact(step: Refuted) -> str:
    link, line = step.link, step.link.line
    if step.outcome.kind == ARITHMETIC and line.has_dots and any(isinstance(node, s.Matrix) for node in line.nodes):
        return "the dots leave out numbers that the arithmetic needs"
    if step.outcome.error and name_of(link.left) == "X" and is_literal(link.right):
        return "this X may be that of another model"
    if step.outcome.error and is_literal(link.right) and len(step.values) == 2:
        shapes = zip(*map(m.shape, step.values), strict=True)
        if all(ours == theirs or (theirs != 1 and not ours.is_Integer) for ours, theirs in shapes):
            return "we cannot tell how many observations or predictors this example has"
    return "an approximation between formulas is outside what we can decide" if link.sign == "≈" else ""


def _other_width(step: Refuted) -> str:
    """A shape error, where the text says that X has one column and we have read the model with two."""
    scope = step.record.scope
    misread = step.outcome.error and scope.clues.answers("columns") == [1] and scope.m.p == 2
    return "the text gives X one column, and we read the model with two" if misread else ""


def _misshapen_by_us(step: Refuted) -> str:
    """A shape error in which a shape is ours: a vector in a text without any, or one new response for many."""
    if not step.outcome.error:
        return ""
    scope, line = step.record.scope, step.link.line
    scalars = scope.clues.indexed or scope.m.k.is_Integer or "x" in scope.clues.used
    if scalars and not ("matrices" in scope.clues.topics or scope.clues.vectors or in_matrix_notation(line)):
        return "we read a symbol as a vector, in a text that has none"
    if own := step.marked("known") & scope.clues.denoted:
        return f"the text gives {min(own)} a meaning in words"
    return f"we cannot tell how many observations {min(new)} has" if (new := step.marked("new")) else ""


def _new_ingredient(step: Refuted) -> str:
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


def _other_variance(step: Refuted) -> str:
    """A text that never writes σ has another letter for the variance of the errors."""
    record, values = step.record, step.values
    if len(values) != 2 or not has_moment(values[0]) or ("law", "y") in record.scope.stated:
        return ""
    others = {each.name for each in record.foreign(values[1]) - record.foreign(values[0]) if m.is_scalar(each)}
    unwritten = not any(name.startswith("sigma") for name in record.scope.clues.used)
    return f"{min(others)} may be the variance of the errors" if others and unwritten else ""


def _at_estimate(step: Refuted) -> str:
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
    point = step.record.solution or {scope.m.beta: scope.m.beta_hat}
    held = step.record.plausible(*(substituted(value, point) for value in values))
    return "it holds only at the estimate" if held else ""


def _undefined(step: Refuted) -> str:
    broken = step.marked("symbol") & step.record.scope.undefined
    return f"we could not follow the definition of {min(broken)}" if broken else ""


def _variant(step: Refuted) -> str:
    return f"we cannot tell what {min(variants)} is" if (variants := step.marked("variant")) else ""


def _random_predictors(step: Refuted) -> str:
    """A moment of the predictors alone shows that the text does not hold them fixed."""
    record, model = step.record, step.record.scope.m
    moments = (node for node in m.subexpressions(*step.values) if isinstance(node, m.operators.Moment))
    operands = (arg for node in moments for arg in node.args[: node.arity] if not record.foreign(arg))
    alone = any(m.free(arg) & {model.X, model.y, model.beta} == {model.X} for arg in operands)
    fixed = model.regressors == "fixed"
    return "we read the predictors as fixed, which the text may not mean" if fixed and alone else ""


def _not_regression(step: Refuted) -> str:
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


def _another_model(step: Refuted) -> str:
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


def _other_fit(step: Refuted) -> str:
    """The model is ours, but the fit may not be: it leaves out the intercept, or has a penalty that is no letter."""
    clues, fitted = step.record.scope.clues, step.marked("role") - {"y", "X", "beta", "sigma", "epsilon", "ridge"}
    unnamed = "ridge" in clues.topics and not clues.penalties and "lambda" not in clues.used
    other = "other fit" in clues.topics or (unnamed and step.record.foreign(*step.values))
    return "the fit may not be the one that we read" if fitted and other else ""


def _of_example(step: Refuted) -> str:
    """A quantity of the fit is set equal to a formula in a symbol that only has a number, which may be of this fit."""
    left, right = step.outcome.left, step.outcome.right
    if not (step.link.opens and step.outcome.kind == IDENTITY and left and right and written_or_square(step.link.left)):
        return ""
    numbered = {name for name in right.marked("literal") - left.marked("literal") if "_" in name}
    return f"we cannot tell what {min(numbered)} is" if numbered and not left.marked("defined") else ""


def _outdated(step: Refuted) -> str:
    return f"{min(old)} may no longer mean what it did" if step.link.opens and (old := step.marked("old")) else ""


def _guessed(step: Refuted) -> str:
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


def _lapsed(step: Refuted) -> str:
    record, values = step.record, step.values
    if len(values) != 2 or not record.lapsed or step.link.sign != "=":
        return ""
    shared = any(m.free(values[0]) & each.fact.names for each in record.lapsed if each.fact)
    held = record.plausible(values[0], values[1], extra=record.lapsed)
    held = held or (shared and record.decide(values[0], values[1], extra=record.lapsed).status != WRONG)
    return "it holds only under something that the text may have supposed earlier" if held else ""


_Rule = Callable[[Refuted], str]
_OF_ANY_STEP: tuple[_Rule, ...] = (not_asserted, _inexact, _other_width, _undefined)
_OF_SYMBOLS: tuple[_Rule, ...] = (
    _variant,
    under_condition,
    supposition,
    unmet_condition,
    positive_predictor,
    sign_of_estimate,
    estimated_variance,
    special_case,
    another_fit,
    another_statistic,
    subgroup,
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
    step = Refuted(record, link, outcome)
    rules = _OF_ANY_STEP + (_OF_SYMBOLS if step.marked("symbol", "defined") else ())
    return next(filter(None, (rule(step) for rule in rules)), "")
