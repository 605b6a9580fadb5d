"""Making definitions: what can be defined, how a symbol stood before, and building a definition."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.declarations.forms import Quantity
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.formulas.symbols import Target, is_literal, symbols_in, target_of, written_or_square
from betahat.checker.meanings import calculus, quantities
from betahat.checker.meanings.functions import is_bare_expectation, is_reserved, needs_argument
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.names import observing
from betahat.checker.meanings.quantiles import quantile
from betahat.checker.meanings.scope import Definition, Mark, Unknown, index_symbol
from betahat.checker.meanings.spellings import FREE, Standing
from betahat.checker.meanings.variables import variable
from betahat.model import Expr, ShapeError
from betahat.reader import syntax as s

_PASSED_ON = (Mark.GUESS, Mark.VARIANT, Mark.SOFT, Mark.INHERITED, Mark.ROLE)


def key_of(target: Target) -> str:
    return f"{target.name}[]" if target.indices else target.name


def standing_of(scope: Meaning, target: Target) -> tuple[Expr | None, Standing]:
    """How the target is understood before this line, found without leaving a trace."""
    state, modes = scope.state, (scope.observation, scope.moving)
    scope.observation, scope.moving = None, False
    meant = not scope.usage.meant.isdisjoint((target.name, key_of(target)))
    pending = None if meant else scope.pending.take(key_of(target))
    try:
        with scope.nested():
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
        bare = is_bare_expectation(scope, node) and scope.line.role is not Role.DEFINE
        critical = target.symbol.sub[1:] and scope.first(partial(quantile, scope, node)).value is not None
        return None if _is_power(scope, target) or bare or critical else target
    if target.symbol.accent and is_reserved(s.Name(node.span, target.symbol.letter)):
        return None
    found = [written_or_square(item) for item in target.parameters]
    plain = all(each and not each.symbol.accent and each.symbol.letter in ("w", "theta") for each in found)
    if (target.name in ("E", "V") and not plain) or target.symbol.letter in ("sigma", "s"):
        return None
    if target.name == "MSE" and any(each and each.symbol.accent for each in found):
        return None
    known = scope.state.definitions.get(target.name)
    if (known and not known.parameters) or target.name in (*scope.state.variables, "X", "H", "M", "P", "n"):
        return target if found[0] and found[0].symbol.name == "lambda" else None
    return target


def _built(scope: Meaning, target: Target, body: s.Node | Quantity) -> tuple[Expr, tuple[Expr, ...], bool]:
    """The value, the parameters, and whether these are written as estimates."""
    spelled = [found.symbol for item in target.parameters for found, _ in symbols_in(item)]
    coefficients = scope.letters.coefficients
    estimated = any(
        each.accent or each.letter in ("b", "w") or coefficients.get(each.name, (0, 1))[1] == 0 for each in spelled
    )
    is_dummy = scope.regression and any(each.name == "x" for each in spelled)
    if is_dummy:
        scope.state.definitions["x"] = Definition(variable(scope, spelled[0]._replace(letter="x")))
    try:
        with calculus.moving(scope, estimated or scope.moving):
            parameters = calculus.parameters_of(scope, target.parameters)
            value = quantities.value_of(scope, body, target.name) if isinstance(body, Quantity) else scope.build(body)
    finally:
        if is_dummy:
            scope.state.definitions.pop("x", None)
    scope.state.marks -= {(Mark.GUESS, each.name) for each in spelled}
    scope.state.marks |= {(Mark.PARAMETER, each.name) for each in spelled}
    return value, parameters, estimated and scope.m.beta in parameters


def make(scope: Meaning, target: Target, body: s.Node | Quantity, *own: Mark) -> Definition:
    """Build a definition, and put it in force."""
    state, outer = scope.state, scope.bound
    marks, state.marks = state.marks, {mark for mark in state.marks if mark[0] is Mark.DEFINING}
    places = tuple(map(index_symbol, target.indices))
    scope.bound = dict(zip(target.indices, places, strict=True))
    try:
        value, parameters, moving = _built(scope, target, body)
    finally:
        scope.bound = outer
        marks, state.marks = state.marks, marks | state.marks
    if not places and scope.observation is not None and scope.observation in m.free(value) and not parameters:
        places = (scope.observation,)
    if isinstance(body, Quantity) and places:  # ŷᵢ is an entry of all the fitted values.
        places = () if m.free(value).isdisjoint(places) else places[:1]
    kept = {mark for mark in marks if mark[0] in (*_PASSED_ON, Mark.PARAMETER)}
    if scope.line.role in (Role.DEFINE, Role.GIVEN) or parameters:
        kept = {mark for mark in kept if mark[0] is not Mark.SOFT}
    literal = not isinstance(body, Quantity) and is_literal(body)
    kept |= {(mark, target.name) for mark in (*own, *[Mark.LITERAL] * literal)}
    made = Definition(m.Named(value, target.name, indices=places), places, parameters, moving, frozenset(kept))
    state.definitions[f"{target.name}[]" if places else target.name] = made
    return made


def make_elsewhere(scope: Meaning, line: Line | None, target: Target, body: s.Node | Quantity, *marks: Mark) -> None:
    """A definition that a declaration makes, that follows its use, or that stands in an earlier problem."""
    here, modes = scope.line, (scope.observation, scope.moving, scope.introducing)
    scope.line, scope.introducing = line or replace(here, role=Role.DEFINE), ""
    try:
        with calculus.moving(scope, False), observing(scope, None):
            make(scope, target, body, *marks)
    except ShapeError as error:
        raise Unknown(f"in what {m.text(m.Variable(target.name, 1))} stands for, {error}") from None
    finally:
        scope.line, (scope.observation, scope.moving, scope.introducing) = here, modes


def is_coefficient(scope: Meaning, target: Target) -> bool:
    return target.symbol.letter in (scope.letters.coefficient, "b")
