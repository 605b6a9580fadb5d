"""The first formula for a symbol that has a usual meaning: one of its meanings, a new one, or else a claim."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.formulas.lines import LAID_DOWN, Role
from betahat.checker.formulas.symbols import (
    LIKELIHOODS,
    Target,
    factors,
    name_of,
    symbols_in,
)
from betahat.checker.judging.introducing import introduce, takes_arguments, unsupported
from betahat.checker.judging.links import Link, Outcome, Side, both_sides, enter
from betahat.checker.judging.record import Record, holds
from betahat.checker.meanings import calculus
from betahat.checker.meanings.definitions import is_coefficient
from betahat.checker.meanings.scope import Definition, Mark
from betahat.checker.meanings.spellings import DATA, DEFINED, FIRM, FREE, SOFT, USUAL, Standing
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.report import DEFINITION, GIVEN
from betahat.model import Expr
from betahat.reader import syntax as s


def function_standing(record: Record, link: Link, target: Target) -> Standing:
    scope, usage = record.scope, record.scope.usage
    if target.name in scope.state.definitions or target.name in usage.meant - scope.named.keys():
        return DEFINED
    letters = {found.symbol.letter for found, _ in symbols_in(link.right)}
    of_parameters = all(calculus.is_parameter(scope, item) for item in target.parameters)
    if letters.isdisjoint(scope.letters.responses) or not of_parameters or not scope.regression:
        return FREE
    plain = letters.isdisjoint(("E", "log")) and not any(
        getattr(node, "bracket", "") == "|" for node in link.line.nodes
    )
    if (
        plain
        and calculus.SUMS_OF_SQUARES.fullmatch(target.name)
        and not usage.has("ridge", "weights", "restrictions", "powers")
    ):
        return FIRM if len(target.name) > 1 else USUAL
    likelihood = usage.has("likelihood") and target.name in LIKELIHOODS and {"pi", "sigma"} <= letters
    return FIRM if likelihood and "unknown" not in scope.properties_of(target.name) else FREE


def _is_overall_test(record: Record, link: Link) -> bool:
    """Only the test of all the slopes can be made of one model's sums of squares and its sizes."""
    scope, symbols = record.scope, [found.symbol for found, _ in symbols_in(link.right)]
    sizes = {scope.size(each.name) for each in symbols} - {None}
    sums = [each._replace(sup="squared") if each.name == "R" else each for each in symbols]
    roles = [" ".join(meanings(scope, each)[0]) for each in sums if scope.size(each.name) is None]
    counted = scope.m.k.is_Integer or bool(sizes - {scope.m.n})
    named = any(each.name in ("MSR", "MSE") for each in symbols)
    return named or (
        counted and len(roles) > 1 and all(each.startswith(("ss_", "ms_", "s_sq", "r_sq")) for each in roles)
    )


def in_context(record: Record, link: Link, target: Target, standing: Standing) -> Standing:
    """The standing of a target, once its role and the right side are taken into account."""
    scope, let = record.scope, link.line.role is Role.DEFINE
    if standing == FIRM and let and target.name.startswith("S_") and "S_x" in scope.usage.assigned:
        return SOFT
    if standing == SOFT and target.name in ("F", "F_star") and _is_overall_test(record, link):
        record.explained.add(target.name)
        return USUAL
    if standing != DATA:
        return standing
    modelled = any(each.error == target.symbol.letter for each in scope.usage.equations)
    if target.name in ("u", "U", "E") and not modelled and target.name not in scope.seen:
        return SOFT  # Only the equation of a model makes it the errors for certain.
    if (
        target.name in "xy"
        and (target.indices or target.name not in scope.seen)
        and any(each.symbol.name == f"{target.name.upper()}_bar" for each in link.line.symbols)
    ):
        return FREE  # xᵢ = Xᵢ − X̄.
    unused_size = let and scope.size(target.name) is not None and target.name not in scope.usage.sizes
    return SOFT if unused_size and not isinstance(link.right, (s.Number, s.Sum)) else DATA


def as_usual(record: Record, link: Link) -> tuple[Outcome | None, set[Expr]]:
    """The first formula for a usual symbol picks among its meanings. Failing that, the letters that none has."""
    scope, start, name = record.scope, record.scope.state, name_of(factors(link.left)[0])
    nearest, new = None, None

    def job() -> tuple[Side, Side]:
        scope.introducing = name
        try:
            enter(scope, link)
            left = Side(scope.build(link.left), frozenset(scope.state.marks), scope.observation, scope.moving)
        finally:
            scope.introducing = ""
        return both_sides(scope, replace(link, chain=replace(link.chain, last=left)))

    for attempt in scope.attempts(job):
        if not (sides := attempt.value or getattr(attempt.error, "sides", None)):
            continue
        left, right = sides
        if (
            attempt.value
            and record.plausible(left.value, right.value)
            and holds(verdict := record.decide(left.value, right.value))
        ):
            scope.keep(attempt, start)
            if link.line.role is Role.DEFINE:
                return Outcome(GIVEN, "agrees with the usual meaning", DEFINITION, left, right, verdict), set()
            return Outcome(verdict.status, verdict.message, left=left, right=right, verdict=verdict), set()
        others = record.foreign(right.value) - record.foreign(record.valued(left.value))
        if new is None or len(others) < len(new):
            nearest, new = attempt.state.answers.get(name), others
    scope.state = start
    if nearest is not None and not new:
        scope.state.answers[name] = nearest
    return None, new or set()


def of_known(record: Record, link: Link, target: Target, value: Expr | None, standing: Standing) -> Outcome | None:
    """The first formula for a usual symbol is one of its meanings, a new meaning, or else a claim."""
    scope, role = record.scope, link.line.role
    let, numeric = role is Role.DEFINE, not any(symbols_in(link.right))
    statistic = standing > SOFT or target.name in ("F", "F_star", "r")
    if (target.name in scope.introduced and not let) or (
        numeric and statistic and not isinstance(link.right, s.Matrix)
    ):
        return None
    scope.introduced.add(target.name)
    outcome, new = as_usual(record, link)
    if outcome:
        if takes_arguments(record, target):
            introduce(record, link, target, link.right)
        elif (
            outcome.left
            and target.symbol.sub.isdigit()
            and target.symbol.base.name in scope.usage.assigned
            and not scope.usage.has("matrices")
        ):
            scope.state.definitions[target.name] = Definition(outcome.left.value)
        return outcome
    used = target.name in scope.seen
    if standing == FIRM:
        defines = (
            bool(new)
            and not numeric
            and role is not Role.SUPPOSE
            and (let or not used)
            and _conforms(record, link, target)
        )
    else:
        defines = let or (not used and (standing == SOFT or (bool(new) and not numeric)))
    if not defines:
        return None
    outcome = introduce(record, link, target, link.right)
    if role in LAID_DOWN or takes_arguments(record, target):
        return outcome
    estimate = (
        value is not None
        and scope.m.y in m.free(value)
        and (is_coefficient(scope, target) or target.symbol.letter == "sigma" or target.name in scope.named)
    )
    guessed = bool(outcome.right and outcome.right.marked(Mark.GUESS) - record.explained)
    announced = (
        role is Role.GIVEN or (target.symbol.sup == "star" or target.symbol.accent == "tilde") and role is Role.OPEN
    )
    doubtful = (
        role is Role.CLAIM
        or (estimate and not announced)
        or (standing == FIRM and (guessed or not (announced or "residuals" in meanings(scope, target.symbol)[0])))
    )
    message = f"we go on with this, but it is not the usual {m.text(m.Variable(target.name, 1))}"
    return unsupported(outcome, target, message) if doubtful else outcome


def _conforms(record: Record, link: Link, target: Target) -> bool:
    state = record.scope.state
    fits = any(attempt.value for attempt in record.scope.attempts(partial(both_sides, record.scope, link)))
    record.scope.state = state
    return fits or takes_arguments(record, target)
