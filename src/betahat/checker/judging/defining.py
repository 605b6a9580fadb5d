"""Which links are definitions. Only a fresh name can be defined, and a formula that is concluded is a claim."""

from __future__ import annotations

import re
from dataclasses import replace

from betahat import model as m
from betahat.checker.declarations.forms import Subject
from betahat.checker.formulas.lines import LAID_DOWN, STATED, Role
from betahat.checker.formulas.symbols import (
    COVARIANCES,
    Target,
    factors,
    inside,
    is_literal,
    name_of,
    symbols_in,
    target_of,
    written,
)
from betahat.checker.judging import moments
from betahat.checker.judging.decomposing import decomposition, name_the_rest
from betahat.checker.judging.introducing import introduce, is_fresh, mentions, takes_arguments, unsupported
from betahat.checker.judging.links import Link, Outcome, enter
from betahat.checker.judging.record import Record
from betahat.checker.judging.usual import as_usual, function_standing, in_context, of_known
from betahat.checker.meanings.definitions import definable, is_coefficient, key_of, standing_of
from betahat.checker.meanings.scope import Definition, Mark
from betahat.checker.meanings.spellings import DATA, DEFINED, FIRM, FREE, USUAL, Standing
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.report import DEFINITION, GIVEN
from betahat.model import Expr
from betahat.reader import syntax as s

_OBSERVATION = re.compile(r"[1-9]\d*|[nN]")  # The subscript of one that is singled out.


def define(record: Record, link: Link, solved_for: set[Expr]) -> Outcome | None:
    """None where the link is not a definition."""
    scope = record.scope
    # In Var(ε) = Ω = diag(…), the second link spells out Ω.
    spelled_out = link.chain.assumes and link.chain.length == 1 and name_of(link.left) in COVARIANCES
    target = definable(scope, link.left) if link.opens or spelled_out else None
    if target and (outcome := _on_the_left(record, link, target, solved_for)):
        return outcome
    if link.opens and (outcome := _of_function_of(record, link)):
        return outcome
    if link.sign == "=" and (target := _new_on_the_right(record, link)):
        if (found := written(link.left)) and found.symbol.letter in "xy" and _OBSERVATION.fullmatch(found.symbol.sub):
            record.doubt_model(link.line, Subject.SAMPLE)  # With xₙ = a, the text has some special sample in mind.
        return introduce(record, link, target, link.left)
    return None


def _of_function_of(record: Record, link: Link) -> Outcome | None:
    """log L = … introduces L, and S⁻¹ = … introduces S, if that is still to be done."""
    scope, (head, *rest), span = record.scope, factors(link.left), link.right.span
    group = s.Group(span, "(", (link.right,))
    if rest and name_of(head) in ("log", "ln"):
        node = s.Product(link.left.span, tuple(rest)) if len(rest) > 1 else inside(rest[0])
        target, body = definable(scope, node), s.Product(span, (s.Name(span, "exp"), group))
        if not target or target.name not in ("L", "p", "f") or target.name in scope.state.definitions:
            return None
        firm = function_standing(record, link, target) == FIRM
        outcome = as_usual(record, link)[0] if firm else Outcome(GIVEN, kind=DEFINITION)
        made = introduce(record, link, target, body) if outcome else None
        record.explained.add(target.name)
        return made if made and made.error else outcome
    if rest or link.line.role not in STATED or not isinstance(head, s.Sup):
        return None
    target = definable(scope, head.base) if isinstance(head.script, s.Sum) and is_literal(head.script) else None
    if (
        not target
        or target.name in scope.state.variables
        or mentions(link.right, target)
        or not is_fresh(record, target)
    ):
        return None
    outcome = introduce(record, link, target, replace(head, base=group))
    return replace(outcome, left=None, right=None)


def _new_on_the_right(record: Record, link: Link) -> Target | None:
    scope, target = record.scope, definable(record.scope, link.right)
    if not target or target.parameters or link.chain.last is None and not link.opens:
        return None
    unused = scope.state.variables.keys().isdisjoint(
        (target.name, f"{target.name}_i", target.name.removesuffix("_squared"))
    )
    standing = standing_of(scope, target)[1] if unused and not mentions(link.left, target) else DATA
    if link.relation.sign in ("=:", "≡", ":=") and standing <= USUAL and not (link.opens and target_of(link.left)):
        return target
    numbered = (found.symbol for found, _ in symbols_in(link.left) if found.symbol.sub.isdigit())
    misnumbered = len(target.symbol.sub) == 1 and any(each.base == target.symbol.base for each in numbered)
    supposed = link.line.role in (Role.ASSUME, Role.SUPPOSE) or link.line.statement.label is not None
    restricts = name_of(factors(link.left)[-1]) == scope.letters.coefficient and scope.usage.has("restrictions")
    described = scope.properties_of(target.name) - {"scalar", "vector", "matrix"} or key_of(target) in scope.pending
    sized = link.opens and target.name in scope.usage.shapes
    if standing != FREE or supposed or restricts or misnumbered or described or sized:
        return None
    left = _value(record, link, link.left)
    return None if left is not None and moments.is_primitive(record, left) else target


def _on_the_left(record: Record, link: Link, target: Target, solved_for: set[Expr]) -> Outcome | None:
    scope, role = record.scope, link.line.role
    name_the_rest(record, link)
    made = scope.state.definitions.get(key_of(target))
    if key_of(target) in scope.ahead:  # This is the line that it was taken from.
        scope.pending.take(key_of(target))
    if made and not made.marks.isdisjoint({(Mark.AHEAD, target.name), (Mark.INHERITED, target.name)}):
        del scope.state.definitions[key_of(target)]
        made = None
    function = takes_arguments(record, target)
    value, standing = (None, function_standing(record, link, target)) if function else standing_of(scope, target)
    if _is_example(link, target, made, value, standing):
        return introduce(record, link, target, link.right)
    if standing == DATA and not target.indices and (outcome := decomposition(record, link, target)):
        return outcome
    numbered = is_coefficient(scope, target) and (target.symbol.sub or target.indices)
    is_entry = numbered and value is not None and m.is_scalar(value)
    right = _value(record, link, link.right) if is_entry or target.name in scope.state.variables else None
    if right is not None and standing == FREE and value in m.free(right):
        return None
    is_whole = right is not None and m.shape(right) == m.shape(scope.m.beta) != (1, 1)
    if is_entry and is_whole and name_of(link.left) not in scope.seen:
        standing = FREE  # This b₀ names a vector of its own.
    standing = in_context(record, link, target, standing)
    if standing == DATA or mentions(link.right, target):
        return None
    if standing == DEFINED:
        again = (
            role is Role.DEFINE and key_of(target) in scope.state.definitions and target.name not in scope.usage.meant
        )
        return introduce(record, link, target, link.right) if again else None
    if standing != FREE:
        return of_known(record, link, target, value, standing)
    if role is not Role.DEFINE and value is not None and _is_tied(record, link, value, solved_for):
        return None
    concluded = _is_concluded(record, link, target)
    if concluded and meanings(scope, target.symbol)[0] and (usual := as_usual(record, link)[0]):
        return usual
    outcome = introduce(record, link, target, link.right)
    return unsupported(outcome, target) if concluded else outcome


def _value(record: Record, link: Link, node: s.Node) -> Expr | None:
    """Of one side, found without leaving a trace."""
    scope, state = record.scope, record.scope.state

    def job() -> Expr:
        enter(scope, link)
        return scope.build(node)

    value, scope.state = scope.first(job).value, state
    return value


def _is_concluded(record: Record, link: Link, target: Target) -> bool:
    """It follows "so", or is a formula for something that words describe, or for an estimate that it cannot define."""
    scope, role, symbol = record.scope, link.line.role, target.symbol
    if role in LAID_DOWN or (role is not Role.CLAIM and is_literal(link.right)):
        return False
    if not (any(symbols_in(link.right)) or is_literal(link.right) or link.closes) and (
        role is Role.OPEN or link.line.display
    ):
        return True  # A calculation is worked out for something.
    estimate = role is Role.OPEN and symbol.accent == "hat" and not target.indices
    variant = estimate and meanings(scope, symbol._replace(sub="", sup=""))[1] in (FIRM, DATA)
    no_ratio = scope.named.get(target.name) == "t_statistic" and not isinstance(inside(link.right), s.Fraction)
    described = role is not Role.GIVEN and "unknown" in scope.properties_of(target.name)
    of_errors = any(found.symbol.letter in scope.letters.errors for found, _ in symbols_in(link.right))
    unobservable = of_errors and symbol.accent and symbol.letter == scope.letters.coefficient and scope.regression
    return role is Role.CLAIM or no_ratio or described or variant or bool(unobservable)


def _is_example(link: Link, target: Target, made: Definition | None, value: Expr | None, standing: Standing) -> bool:
    """Numbers may replace a symbol's earlier numbers, or fill a matrix whose letter has no firm meaning."""
    if not (is_literal(link.right) and link.closes and link.sign == "=") or standing == DATA:
        return False
    if made and not m.free(made.value) and (Mark.LITERAL, target.name) in made.marks:
        return True
    computed = target.symbol.letter == "b" or target.name in ("e", "H")
    return value is not None and isinstance(link.right, s.Matrix) and standing < FIRM and not computed


def _is_tied(record: Record, link: Link, value: Expr, solved_for: set[Expr]) -> bool:
    """A formula for a variable that is solved for, is constrained or already has a value is a claim."""
    stated = [each for each in record.scope.hypotheses.stated if isinstance(each.content, m.Equal)]
    open_role = not is_literal(link.right) and link.line.role in (Role.CLAIM, Role.OPEN)
    tied = solved_for.union(*(each.content.names for each in stated if not each.value))
    tied |= {each.content.lhs for each in stated if each.value and open_role}
    described = link.line.role not in STATED and any(
        each.stated and record.foreign(value) & each.content.names and isinstance(each.content, m.Equal)
        for each in record.in_force()
    )
    return described or not (record.foreign(value) or m.free(value) & solved_for).isdisjoint(tied)
