"""Making definitions: what can be defined, how a symbol stood before, and putting a definition in force."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.jobs.links import Link, Outcome, Side, enter
from betahat.checker.jobs.record import Record, is_constant
from betahat.checker.meanings import calculus
from betahat.checker.meanings.functions import is_bare_expectation, is_reserved, needs_argument
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.names import observing
from betahat.checker.meanings.scope import Definition, Unknown, index_symbol
from betahat.checker.meanings.spellings import FIRM, FREE, USUAL, Standing
from betahat.checker.meanings.variables import variable
from betahat.checker.report import DEFINITION, GIVEN
from betahat.checker.text.cues import BESIDE, DEFINE, SUPPOSE
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    Target,
    is_literal,
    symbols_in,
    target_of,
    written_or_square,
)
from betahat.model import Expr, ShapeError
from betahat.proof.verdict import UNDECIDED
from betahat.reader import syntax as s


def key_of(target: Target) -> str:
    return f"{target.name}[]" if target.indices else target.name


def standing_of(scope: Meaning, target: Target) -> tuple[Expr | None, Standing]:
    """How the target is understood before this line, found without leaving a trace."""
    state, modes = scope.state, (scope.observation, scope.moving)
    scope.observation, scope.moving = None, False
    pending = scope.pending.pop(key_of(target), None)
    try:
        attempt = next(scope.attempts(partial(scope.standing, target.node)))
    finally:
        scope.state, (scope.observation, scope.moving) = state, modes
        scope.pending |= {key_of(target): pending} if pending else {}
    return attempt.value or (None, FREE)


def _is_power(scope: Meaning, target: Target) -> bool:
    """S² is a name of its own, unless the text has defined S. So is r², until r has been used."""
    root = target.symbol._replace(sup="").name
    return target.symbol.sup == "squared" and (root in scope.state.definitions or root == "r" and root in scope.seen)


def definable(scope: Meaning, node: s.Node) -> Target | None:
    """H(y) and E(e) look like S(β), but are a product and a mean."""
    target = target_of(node)
    if not target or (is_reserved if target.parameters else needs_argument)(target.node) or target.name == "I":
        return None
    if not target.parameters:
        explicit = scope.line.mood.kind == DEFINE
        return None if _is_power(scope, target) or is_bare_expectation(scope, node) and not explicit else target
    if target.symbol.accent and is_reserved(s.Name(node.span, target.symbol.letter)):
        return None
    found = [written_or_square(item) for item in target.parameters]
    plain = all(each and not each.symbol.accent and each.symbol.letter in ("w", "theta") for each in found)
    if (target.name in ("E", "V") and not plain) or target.symbol.letter in ("sigma", "s"):
        return None
    if target.name == "MSE" and any(each and each.symbol.accent for each in found):
        return None
    known = scope.state.definitions.get(target.name)
    if (
        (known and not known.parameters)
        or target.name in scope.state.variables
        or target.name in ("X", "H", "M", "P", "n")
    ):
        return target if found[0] and found[0].symbol.name == "lambda" else None
    return target


def make(scope: Meaning, target: Target, body: s.Node) -> Definition:
    """Build a definition, and put it in force."""
    state, outer = scope.state, scope.bound
    marks, state.marks = state.marks, {mark for mark in state.marks if mark[0] == "defining"}
    places = tuple(map(index_symbol, target.indices))
    spelled = [found.symbol for item in target.parameters for found, _ in symbols_in(item)]
    estimated = any(
        symbol.accent or symbol.letter == "b" or scope.letters.coefficients.get(symbol.name, (0, 1))[1] == 0
        for symbol in spelled
    )
    dummies = {symbol.name: Definition(variable(scope, symbol)) for symbol in spelled if symbol.name == "x"}
    state.definitions |= dummies
    scope.bound = dict(zip(target.indices, places, strict=True))
    try:
        with calculus.moving(scope, estimated or scope.moving):
            parameters = calculus.parameters_of(scope, target.parameters)
            value = scope.build(body)
    finally:
        scope.bound = outer
        for name in dummies:
            state.definitions.pop(name, None)
        marks, state.marks = state.marks, marks | state.marks
    if not places and scope.observation is not None and scope.observation in m.free(value) and not parameters:
        places = (scope.observation,)
    kept = {mark for mark in marks if mark[0] in ("guess", "variant", "soft", "old", "question", "role")} - {
        ("guess", name) for name in dummies
    }
    if scope.line.mood.kind in (DEFINE, BESIDE) or parameters:
        kept = {mark for mark in kept if mark[0] != "soft"}
    kept |= {("literal", target.name)} if is_literal(body) else set()
    kept |= {("parameter", symbol.name) for symbol in spelled}
    named = m.Named(value, target.name, indices=places)
    definition = Definition(named, places, parameters, estimated and scope.m.beta in parameters, frozenset(kept))
    state.definitions[_key_made(target, definition)] = definition
    return definition


def _key_made(target: Target, made: Definition) -> str:
    """A bare symbol that is defined for one observation is stored as a family."""
    return f"{target.name}[]" if made.indices and not target.indices else key_of(target)


def make_elsewhere(scope: Meaning, line: Line, target: Target, body: s.Node, old: bool) -> None:
    """A definition that follows its use, or stands in an earlier problem."""
    found = written_or_square(target.node)
    assert found
    if old and not scope.ask(f"{target.name} is as before", (True, False)):
        return
    here, before, scope.line = scope.line, scope.state.copy(), line
    standing = FREE
    try:
        with suppress(Unknown):
            standing = FREE if target.parameters else scope.standing(target.node)[1]
        scope.state.variables, scope.state.marks = before.variables, before.marks
        if standing < FIRM:
            with calculus.moving(scope, False), observing(scope, None):
                made = make(scope, target, body)
            model = m.free(scope.m.epsilon)
            if (
                standing == USUAL
                and line.mood.kind != DEFINE
                and all(each in model or each.is_integer for each in m.free(made.value))
            ):
                del scope.state.definitions[key_of(target)]
            else:
                marks = made.marks | {("old" if old else "ahead", target.name)}
                scope.state.definitions[key_of(target)] = replace(made, marks=marks)
    except ShapeError:
        if standing == FREE:  # A known symbol keeps its usual meaning, and the fault is shown on its own line.
            raise Unknown(f"the definition of {target.name} has a fault of its own") from None
    finally:
        scope.line = here


def introduce(record: Record, link: Link, target: Target, body: s.Node) -> Outcome:
    """Take a link as the definition of its target."""
    scope, variables = record.scope, record.scope.state.variables
    earlier = variables.get(f"{target.name}_i" if target.indices else target.name) or variables.get(target.name)

    def job() -> tuple[Definition, Side, Side]:
        enter(scope, link)
        made = make(scope, target, body)
        if earlier and not target.indices and not target.parameters:
            scope.match(earlier[0], made.value.definition)
        if is_coefficient(scope, target) and not m.is_scalar(made.value) and not target.symbol.sub[:1].isdigit():
            scope.conform(m.shape(made.value)[0], scope.m.p)
        name = Side(made.value, made.marks | {("defined", target.name)}, scope.observation, made.moving)
        return made, name, Side(made.value.definition, name.marks, scope.observation, made.moving)

    attempt = scope.first(job)
    if attempt.value is None:
        scope.state.definitions.pop(key_of(target), None)
        scope.undefined.add(target.name)
        return Outcome(UNDECIDED, str(attempt.error), DEFINITION, error=attempt.error)
    made, name, value = attempt.value
    scope.undefined.discard(target.name)
    passing = link.line.mood.kind == SUPPOSE and is_constant(value.value)
    if earlier and not target.parameters:
        _settle_earlier(record, target, made, earlier[0], link.line.paragraph if passing else None)
    elif passing and not target.parameters and not target.indices and m.is_scalar(value.value):
        del scope.state.definitions[key_of(target)]
        if (free := scope.first(partial(scope.build, target.node)).value) is not None and m.is_scalar(free):
            record.settle(free, name.value, link.line.paragraph)
    sides = (name, value) if body is link.right else (value, name)
    return Outcome(GIVEN, f"defines {m.text(name.value)}", DEFINITION, *sides, defines=(target, body))


def _settle_earlier(record: Record, target: Target, made: Definition, earlier: Expr, paragraph: int | None) -> None:
    """A symbol already in use as a variable takes the value just defined. If that does not fit, it starts afresh."""
    state = record.scope.state
    key = _key_made(target, made)
    value = made.value
    if len(made.indices) == 1 and m.is_scalar(value):
        value = m.column_of(value, made.indices[0], m.shape(earlier)[0])
    if m.shape(value) == m.shape(earlier) and earlier not in m.free(value):
        record.settle(earlier, value, paragraph)
        del state.definitions[key]
    else:
        state.variables.pop(target.name, None)


def is_coefficient(scope: Meaning, target: Target) -> bool:
    return target.symbol.letter in (scope.letters.coefficient, "b")
