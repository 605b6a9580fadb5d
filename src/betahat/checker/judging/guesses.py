"""The refutations that may be the fault of a meaning or a shape that we guessed."""

from __future__ import annotations

import re
from itertools import product

from betahat import model as m
from betahat.checker.arithmetic.comparing import ORDERS
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.declarations.forms import SHAPES, Subject
from betahat.checker.formulas.lines import Role
from betahat.checker.formulas.shorthand import NEW_POINT
from betahat.checker.formulas.symbols import (
    factors,
    is_literal,
    name_of,
    spelled_in,
    target_of,
    written,
    written_or_square,
)
from betahat.checker.judging.doubts import HYPOTHESIS, SIZE, Doubt, Refuted, about
from betahat.checker.judging.own_terms import is_of_one_observation
from betahat.checker.meanings.moments import random_in
from betahat.checker.meanings.roles import covariance
from betahat.checker.meanings.scope import Mark
from betahat.checker.meanings.spellings import spelled
from betahat.checker.report import IDENTITY
from betahat.checker.setting.equations import ERRORS
from betahat.checker.setting.models import Partitioned
from betahat.model import Expr
from betahat.model import assumptions as names
from betahat.reader import syntax as s

NOT_AS_USUAL = "{} may not have its usual meaning here"


def means_by_value(step: Refuted) -> set[str]:
    """After "D̄ = p", the name is no longer tied to the Dᵢ whose mean it is."""
    names = m.nodes_of(m.Named, *step.values) if step.outcome.kind == IDENTITY else ()
    means = (each for each in names if each.name.endswith("_bar") and all(own.is_Symbol for own in m.free(each)))
    return {each.name for each in means if each.name.removesuffix("_bar") in step.spelled[0] | step.spelled[1]}


def unknown(step: Refuted) -> Doubt | None:
    """A symbol has a meaning that we do not know, as has an estimate of which the text gives only the value."""
    scope, defined = step.record.scope, {key.removesuffix("[]") for key in step.record.scope.state.definitions}
    special = {name for name in step.spelled[0] | step.spelled[1] if {"unknown", "vector"} <= scope.properties_of(name)}
    valued = {name for name in step.marked(Mark.LITERAL) if name.endswith(("_hat", "_tilde"), 0, name.rfind("_"))}
    if step.link.opens and step.marked(Mark.ROLE):  # Such as SST₁ = 225, in a formula for a standard error.
        valued |= {name for name in step.marked(Mark.LITERAL) if "_" in name}
    found = step.marked(Mark.VARIANT) | special - defined | (valued if step.outcome.kind == IDENTITY else set())
    if found and not step.link.opens and step.spelled[1] and step.is_slip:
        found = set()
    found |= means_by_value(step)
    lettered = (name for name in step.spelled[0] | step.spelled[1] if re.fullmatch("X_[a-z]", name))
    indexed = (name for name in lettered if name[-1] not in "ijlt" and not NEW_POINT.fullmatch(name[-1]))
    blocks = {name for name in indexed if scope.size(name[-1]) is None}  # It is no row, column or new point.
    found |= (blocks - defined if scope.regression else set()) | step.namesakes
    return about(found, "we do not know what {} stands for here")


def guessed(step: Refuted) -> Doubt | None:
    """A guess matters where its symbol stands alone, or comes in on one side only."""
    link, scope, sides = step.link, step.record.scope, step.outcome.sides
    kinds = (Mark.GUESS, Mark.SOFT, Mark.INHERITED)
    every = step.marked(*kinds)
    on_left, on_right = (every & own for own in step.spelled)
    if len(sides) == 2:
        on_left, on_right = on_left | every & sides[0].marked(*kinds), on_right | every & sides[1].marked(*kinds)
    alone = any((target := target_of(node)) and target.name in every for node in link.new_sides)
    if link.opens and (alone or (scope.usage.answers("regression") == [None] and not scope.regression)):
        found = every
    elif link.opens and not link.chain.differentiates:
        found = on_left ^ on_right | step.marked(Mark.INHERITED)
    else:
        found = on_right - on_left | (step.marked(Mark.SOFT) if link.opens else set())
    if step.outcome.error and not sides:
        found = step.marked(Mark.SOFT, Mark.INHERITED, Mark.AHEAD) | (found if link.opens else set())
    return about(found, "it is false if {} is what we took it for, but the text does not say what that is")


def held_fixed(step: Refuted) -> Doubt | None:
    """A dummy may have one of its values here, and the y₀ of a criterion is a number and no new response."""
    if not step.is_built or step.link.sign != "=":
        return None
    record, (left, right) = step.record, step.values
    if m.nodes_of(m.Gradient, left) and "epsilon_new" in step.foreign(left):
        return about(step.spelled[1] & {"y_0", "Y_0"} or ["y_0"], NOT_AS_USUAL)
    scope, whole = record.scope, m.unfold(left)
    binary = {name for name, word in scope.usage.properties if word == "binary"}
    dummies = [each for each in record.foreign(left) if each.name in binary and m.is_scalar(each)]
    dummies += [scope.m.x(scope.m.i)] if binary and scope.regression and scope.m.k == 1 else []
    for dummy, value in product(sorted(dummies, key=str), (0, 1)):
        case = m.replace(whole, {dummy: m.written(value)})
        if dummy not in m.subexpressions(right) and not has_moment(left) and record.plausible(case, right):
            return Doubt(f"it holds only where the dummy is {value}", "the value of the dummy", m.Equal(dummy, value))
    return None


def _is_sized_example(step: Refuted) -> bool:
    """A matrix that is written out has sizes where ours are left open."""
    left, right = step.link.left, step.link.right
    if not (is_literal(right) or any(isinstance(each, s.Matrix) for each in factors(right))):
        return False
    if name_of(left) == "X" or len(step.values) < 2:
        return name_of(left) == "X"
    sizes = zip(*map(m.shape, step.values), strict=True)
    return all(ours == theirs or (theirs.is_Integer and theirs != 1 and not ours.is_Integer) for ours, theirs in sizes)


def _unsized(step: Refuted) -> set[str]:
    """The symbols whose shapes are only our choice."""
    link, scope = step.link, step.record.scope
    usage, state, spelled = scope.usage, scope.state, spelled_in(link.left, link.right)
    found = {name for name in spelled if link.opens and f"{name} is a vector" in state.answers}
    own = (value.name for value in step.values[:1] if value in step.record.foreign(value))
    found |= {name for name in own if not scope.properties_of(name)}
    if not isinstance(scope.m, Partitioned):
        found |= {name for name in spelled & usage.applied if name[-1].isdigit()}
    elif link.line.role is Role.DEFINE or re.fullmatch(r"[yY]_\d", name_of(link.left)):
        found.add("X_1")  # The blocks may be of rows.
    found |= {name for name in spelled & scope.letters.coefficients.keys() if "vector" in scope.properties_of(name)}
    if "Y" in spelled and step.marked(Mark.GUESS):  # There may be several responses.
        found.add("Y")
    if usage.has("⊗"):
        found |= {name for name in spelled & state.variables.keys() if not m.is_scalar(state.variables[name])}
        found |= step.marked(Mark.DEFINED)
    return found - usage.shapes.keys()


def misshapen(step: Refuted) -> Doubt | None:
    scope, usage, name = step.record.scope, step.record.scope.usage, name_of(step.link.left)
    if not step.outcome.error:
        return None
    if _is_sized_example(step):
        return about("X", "we cannot tell how many observations or predictors this example has", SIZE)
    arrays = usage.vectors or usage.has("matrices") or any(isinstance(each, s.Matrix) for each in step.link.line.nodes)
    if not arrays and (usage.indexed or scope.m.k.is_Integer or "x" in usage.used):
        return about("X", "we read a symbol as a vector, in a text that has none", SIZE)
    if len(step.values) == 2 and name in scope.named and scope.named[name] not in spelled(name)[0]:
        return about([name], "it does not have the shape of what we took {} for")
    rows, columns = usage.shape_text("X")
    if is_of_one_observation(step.link.line) and scope.m.regressors != "fixed" and "X" not in usage.shapes:
        return about("X", "X may be one random observation, and no design", SIZE)
    if (
        len(step.values) == 2
        and (found := written(step.link.left))
        and found.index
        and found.symbol.base.name in usage.meant
    ):
        return about([name], "it does not have the shape of what we took {} for")
    if (usage.answers("columns") == [1] and scope.m.p == 2) or (columns in ("n", "N") and rows in ("d", "D", "p", "k")):
        return Doubt("the text gives X another shape than a design has", "the size of X", "model: none")
    return about(_unsized(step), "the text does not give the shape of {}", SIZE)


def unbounded(step: Refuted) -> Doubt | None:
    """An inequality may need a range for its letter, and degrees of freedom a meaning for theirs."""
    record, outcome = step.record, step.outcome
    if outcome.family in ("chi2", "t", "F"):
        unsized = [each.name for each in record.foreign(*step.values) if "rows(" in str(m.shape(each))]
        counts = about(step.foreign(*outcome.parameters), "the text does not say what {} counts")
        return counts or about(unsized, "the text does not give the shape of {}", SIZE)
    if step.link.sign not in ORDERS:
        return None
    bounded = {name for fact in record.assumptions() if isinstance(fact, m.Greater) for name in fact.names}
    free = {each.name for each in record.foreign(*step.values) - bounded if each.is_Symbol and not each.is_positive}
    divisors = step.foreign(*(node.operands[1] for node in m.nodes_of(m.Over, *step.values)))
    found = [name for name in free if name in divisors or not record.scope.properties_of(name)]
    return None if found and step.is_slip else about(found, "it turns on the range of {}", HYPOTHESIS)


def _has_other_meaning(step: Refuted, left: Expr, right: Expr) -> bool:
    """A usual symbol is set equal to a formula in something that its usual meaning has no part of."""
    scope, side = step.record.scope, step.outcome.sides[0]
    if name_of(step.link.left) in ("y_hat", "Y_hat") and scope.m.i in m.free(left) - m.free(right):
        return True
    if not written_or_square(step.link.left) or side.marked(Mark.DEFINED):
        return False
    logs = [bool(m.nodes_of((m.Log, m.Exp), value)) for value in (left, right)]
    if logs == [False, True] or (step.foreign(right) - step.foreign(left) and not has_moment(right)):
        return True
    spread = covariance(scope) if side.marked(Mark.ROLE) & {"s_squared", "ml_variance"} else None
    return spread is not None and bool(step.foreign(spread) & step.foreign(right))


def _of_moment(step: Refuted, left: Expr, right: Expr) -> Doubt | None:
    record, scope = step.record, step.record.scope
    fixed = {each.name for each in record.foreign(left) - random_in(scope)} - scope.usage.in_moments
    noise = [name for name in fixed if name.partition("_")[0] in ERRORS and not scope.properties_of(name)]
    if scope.regression and noise:
        return about(noise, "the text does not give the moments of {}", HYPOTHESIS)
    unseen = (each for each in record.foreign(right) if each.name not in step.spelled[0])
    square = {each for each in unseen if m.shape(each) == (scope.m.n, scope.m.n) and not scope.properties_of(each.name)}
    scalars = set(filter(m.is_scalar, record.foreign(right) - record.foreign(left)))
    spreads = sorted(each.name for each in scalars | square)
    has_sigma = any(name.startswith("sigma") for name in scope.usage.used)
    if spreads and scope.m.y in m.free(left) and not has_sigma and record.defaults(names.ERROR_COVARIANCE):
        message = f"{m.text(m.Variable(spreads[0], 1))} may give the variance of the errors"
        return Doubt(message, "the variance of the errors", Subject.ERRORS)
    return None


def one_sided(step: Refuted) -> Doubt | None:
    """A letter on one side only of an opening equation may have a meaning, or meet a condition, that we missed."""
    link, record, scope = step.link, step.record, step.record.scope
    if not (link.sign == "=" and step.is_built and step.outcome.kind == IDENTITY):
        return None
    left, right = map(record.valued, step.values)
    if not link.opens:  # In Z'Z = Λ = diag(λ₁, …), the second link says what the λ are.
        spelled_out = link.line.in_sentence and written(link.left) and step.outcome.sides[0].marked(Mark.DEFINED)
        new = step.foreign(right) - step.foreign(left) if spelled_out else set()
        return about(new, "it is false unless more is known of {}", HYPOTHESIS)
    if _has_other_meaning(step, left, right):
        return about([name_of(link.left)], NOT_AS_USUAL)
    if has_moment(left, right):
        return _of_moment(step, left, right) if has_moment(left) else None
    lone = (step.foreign(left) ^ step.foreign(right)) - record.explained
    weighted = step.outcome.sides[0].marked(Mark.ROLE) & {"ridge", "gls", "wls"}
    lone -= (lone if weighted else {"Z", "z"}) - step.spelled[0] - step.spelled[1]  # An estimator's own letters.
    no_conditions = {*SHAPES, "fixed", "random", "unknown"}
    lone = {name for name in lone - scope.usage.meant if scope.properties_of(name) <= no_conditions}
    if not lone or step.spelled[0] & scope.usage.meant or link.chain.differentiates or step.is_slip:
        return None
    return about(lone, "it is false unless more is known of {}", HYPOTHESIS)
