"""The value of a symbol that is defined, is a member of a defined family, or is a quantity of the vocabulary."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
)
from betahat.checker.meanings.roles import ESTIMATORS, ROLES
from betahat.checker.meanings.scope import Definition, Mark, Scope
from betahat.checker.meanings.spellings import DATA, DEFINED, FREE, SOFT, Standing
from betahat.checker.meanings.subscripts import indices
from betahat.checker.meanings.variables import variable
from betahat.checker.meanings.vocabulary import meanings
from betahat.model import Expr

Found = tuple[Expr, Standing]


@contextmanager
def observing(scope: Scope, index: Expr | None) -> Iterator[None]:
    before, scope.observation = scope.observation, index
    try:
        yield
    finally:
        scope.observation = before


@contextmanager
def binding(scope: Scope, letters: dict[str, Expr]) -> Iterator[None]:
    """Within it, these index letters have these values."""
    before, scope.bound = scope.bound, scope.bound | letters
    try:
        yield
    finally:
        scope.bound = before


def definition(scope: Scope, name: str) -> Definition | None:
    if name not in scope.state.definitions and name in scope.pending and (Mark.DEFINING, name) not in scope.state.marks:
        scope.mark(Mark.DEFINING, name)
        with observing(scope, None):
            scope.pending[name]()
    if found := scope.state.definitions.get(name):
        scope.state.marks |= found.marks
        scope.mark(Mark.DEFINED, name)
    return found


def _moved(scope: Scope, value: Expr) -> Expr:
    return m.replace(value, {scope.m.beta_hat: scope.m.beta}) if scope.moving else value


def _is_meant(scope: Scope, symbol: Symbol, found: Definition) -> bool:
    """Beside the function β̂(λ), a bare β̂ may keep its usual meaning."""
    either = found.parameters and symbol.name == f"{scope.letters.coefficient}_hat"
    return not found.indices and (not either or scope.ask(f"{symbol.name} is the function", (False, True)))


def whole(scope: Scope, symbol: Symbol) -> Found | None:
    """A symbol that needs no index, if it is defined or known."""
    name = symbol.name
    if (found := definition(scope, name)) and _is_meant(scope, symbol, found):
        return _moved(scope, found.value), DEFINED
    roles, standing = meanings(scope, symbol)
    if not roles:
        return None
    if scope.moving and not ESTIMATORS.isdisjoint(roles) and roles[0] != "free":
        return scope.m.beta, standing
    role = scope.ask(name, roles)
    if role == "free":
        coefficients = symbol.letter in (scope.letters.coefficient, "b") and (
            symbol.letter != "b" or "b" in scope.usage.applied | scope.usage.vectors
        )
        return variable(scope, symbol, scope.m.beta if coefficients and scope.usage.has("matrices") else None), FREE
    with observing(scope, None):
        value = ROLES[role](scope)
    if standing == SOFT:
        scope.mark(Mark.SOFT, name)
    scope.mark(Mark.ROLE, role)
    if role in ESTIMATORS and value != scope.m.beta_hat and name not in scope.state.definitions:
        value = m.Named(value, name, m.Labels(scope.m.intercept))
        scope.state.definitions[name] = Definition(value)
    elif role not in ESTIMATORS and standing != DATA and not scope.moving:
        own = scope.state.definitions.get(f"{scope.letters.coefficient}_hat")
        value = (
            m.replace(value, {scope.m.beta_hat: own.value})
            if own and m.shape(own.value) == m.shape(scope.m.beta)
            else value
        )
    return _moved(scope, value), standing


def _member(scope: Scope, family: Definition, found: Written) -> Expr | None:
    place = indices(scope, found.upper or found.index, pair=len(family.indices) == 2)
    if place and len(place) == len(family.indices):
        return _moved(scope, m.replace(family.value, dict(zip(family.indices, place, strict=True))))
    return None


def as_family(scope: Scope, found: Written) -> Found | None:
    """kⱼ, from the definition of kᵢ; and the bare k, as one of them or as the column of all."""
    symbol = found.symbol
    indexed = found.index or found.upper
    family = definition(scope, f"{symbol.base.name}[]")
    if family and indexed:
        value = _member(scope, family, found)
        return None if value is None else (value, DEFINED)
    if not family or len(family.indices) > 1 or not m.is_scalar(family.value) or scope.size(symbol.name) is not None:
        return None
    if scope.observation is not None:
        return m.replace(family.value, {family.indices[0]: scope.observation}), DEFINED
    return m.column_of(family.value, family.indices[0], scope.m.n), DEFINED


def _is_coefficient(scope: Scope, name: str) -> bool:
    return any(term.coefficient.name == name for equation in scope.usage.equations for term in equation.terms)


def as_exact(scope: Scope, found: Written) -> Found | None:
    symbol = found.symbol
    if found.upper:
        return None
    if symbol.name in scope.bound:
        return scope.bound[symbol.name], DATA
    if (defined := definition(scope, symbol.name)) and _is_meant(scope, symbol, defined):
        one = symbol.letter in scope.letters.coefficients and not found.bold  # The slope β̂, though all are β̂ too.
        if not (one and scope.m.p != 1 and m.shape(defined.value) == m.shape(scope.m.beta)):
            return _moved(scope, defined.value), DEFINED
    if not found.bold and not symbol.accent and (size := scope.size(symbol.name)) is not None:
        return m.written(size), DATA
    is_pi = symbol.name == "pi" and not scope.properties_of("pi") and not _is_coefficient(scope, "pi")
    return (sp.pi, DATA) if is_pi else None


def as_known(scope: Scope, found: Written) -> Found | None:
    among_scalars = scope.m.p == 2 and not (scope.usage.has("matrices") or scope.usage.vectors)
    if found.upper or found.symbol.sub == "i" or (found.symbol.name in ("b", "b_hat") and among_scalars):
        return None
    known = whole(scope, found.symbol)
    if known and among_scalars and found.symbol.sub and m.shape(known[0]) == (2, 1):  # There β̂_IV is the slope.
        return m.Entry(known[0], 2), known[1]
    return known
