"""From a written symbol to its value: a definition, a quantity of the vocabulary, an entry of either, or a variable."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sympy as sp

from betahat import model as m
from betahat.checker.meanings.roles import ESTIMATORS, ROLES
from betahat.checker.meanings.scope import Definition, Scope, Unknown, index_symbol
from betahat.checker.meanings.variables import variable
from betahat.checker.meanings.vocabulary import DATA, DEFINED, FREE, SOFT, Standing, meanings
from betahat.checker.text.symbols import (
    INDEX_LETTERS,
    OBSERVATION_LETTERS,
    Symbol,
    Written,
    index_letters,
    index_parts,
    inside,
)
from betahat.model import Expr, ShapeError
from betahat.reader import syntax as s

Found = tuple[Expr, Standing]


@contextmanager
def observing(scope: Scope, index: Expr | None) -> Iterator[None]:
    before, scope.observation = scope.observation, index
    try:
        yield
    finally:
        scope.observation = before


def definition(scope: Scope, name: str) -> Definition | None:
    if name not in scope.state.definitions and name in scope.pending and ("defining", name) not in scope.state.marks:
        scope.mark("defining", name)
        with observing(scope, None):
            scope.pending[name]()
    if found := scope.state.definitions.get(name):
        scope.state.marks |= found.marks
        scope.mark("defined", name)
    return found


def _moved(scope: Scope, value: Expr) -> Expr:
    return m.replace(value, {scope.m.beta_hat: scope.m.beta}) if scope.moving else value


def whole(scope: Scope, symbol: Symbol) -> Found | None:
    """A symbol that needs no index, if it is defined or known."""
    name = symbol.name
    if (found := definition(scope, name)) and not found.indices:
        return _moved(scope, found.value), DEFINED
    roles, standing = meanings(scope, symbol)
    if not roles:
        return None
    if scope.moving and not ESTIMATORS.isdisjoint(roles) and roles[0] != "free":
        return scope.m.beta, standing
    role = scope.ask(name, roles)
    if role == "free":
        coefficients = symbol.letter in (scope.letters.coefficient, "b") and (
            symbol.letter != "b" or "b" in scope.clues.applied | scope.clues.vectors
        )
        return variable(
            scope, symbol, scope.m.beta if coefficients and "matrices" in scope.clues.topics else None
        ), FREE
    with observing(scope, None):
        value = ROLES[role](scope)
    scope.mark("soft" if standing == SOFT else "known", name)
    scope.mark("role", role)
    if role in ESTIMATORS and value != scope.m.beta_hat:
        value = m.Named(value, name)
        scope.state.definitions[name] = Definition(value)
    elif role not in ESTIMATORS and standing != DATA and not scope.moving:
        own = scope.state.definitions.get(f"{scope.letters.coefficient}_hat")
        value = (
            m.replace(value, {scope.m.beta_hat: own.value})
            if own and m.shape(own.value) == m.shape(scope.m.beta)
            else value
        )
    return _moved(scope, value), standing


def index_value(scope: Scope, node: s.Node) -> Expr | None:
    """A subscript as a number, an index or a size; None if it is a label."""
    if isinstance(node, s.Group) and isinstance(inside(node), s.Sum):
        node = inside(node)
    if isinstance(node, s.Number):
        return sp.Integer(node.digits) if node.digits.isdigit() else None
    if isinstance(node, s.Name) and node.font != "roman":
        if node.text in scope.bound:
            return scope.bound[node.text]
        size = scope.size(node.text) if node.text not in "km" or scope.line.has_dots else None
        return index_symbol(node.text) if size is None and node.text in INDEX_LETTERS else size
    if isinstance(node, s.Sum) and set(node.signs) <= {"+", "-"}:
        terms = [index_value(scope, term) for term in node.terms]
        if None not in terms:
            return sp.Add(*(-term if sign == "-" else term for sign, term in zip(node.signs, terms, strict=True)))  # type: ignore[operator]
    return None


def indices(scope: Scope, index: s.Node | None, pair: bool = False) -> list[Expr] | None:
    """With `pair`, the digits of x₁₂ are two indices."""
    if pair and isinstance(index, s.Number) and len(index.digits) == 2 and index.digits.isdigit():
        return [sp.Integer(digit) for digit in index.digits]
    values = [index_value(scope, part) for part in index_parts(index)]
    return None if None in values or len(values) > 2 else values


def entry(matrix: Expr, *place: Expr) -> Expr:
    try:
        return matrix if m.is_scalar(matrix) and set(place) == {1} else m.Entry(matrix, *place)
    except ShapeError as error:
        raise Unknown(f"in the model as we read it, {error}") from None


def coefficient_place(scope: Scope, number: Expr) -> Expr:
    return number + int(scope.m.intercept and not scope.setting.first)


def _entry_of(scope: Scope, value: Expr, found: Written) -> Expr | None:
    rows, columns = m.shape(value)
    place = indices(scope, found.upper or found.index, pair=rows != 1 and columns != 1)
    if not place:
        return None
    observed = rows == scope.m.n and (
        scope.m.n != scope.m.p or found.symbol.letter not in (scope.letters.coefficient, "b")
    )
    if rows == scope.m.p and columns in (1, rows) and not observed:
        place = [coefficient_place(scope, number) for number in place]
    elif 0 in place or (rows, columns) == (1, 1):
        return None
    if len(place) == 2:
        return entry(value, *place) if columns != 1 else None
    if columns == 1 or rows == 1:
        return entry(value, *(place if columns == 1 else (sp.S.One, *place)))
    return m.Row(value, place[0]) if index_letters(found) else None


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


def _inverse_gram(scope: Scope, symbol: Symbol) -> Found | None:
    """C with two indices, where the text does not say what it is, is (X'X)⁻¹."""
    if symbol.name != "C" or not scope.regression or definition(scope, "C") or "C" in scope.state.variables:
        return None
    scope.mark("soft", "C")
    return m.Named(m.Power(scope.m.X.T * scope.m.X, -1), "C"), SOFT


def _is_labelled_matrix(scope: Scope, base: Symbol, found: Written) -> bool:
    """A₁ and A₁₂ are matrices of their own, whereas Y₁ is an entry, and so is H₁₂ of a matrix that we know."""
    if not base.capital or index_letters(found) or base.letter in scope.letters.responses | scope.letters.errors:
        return False
    paired = len(indices(scope, found.index, pair=True) or ()) == 2
    return not (paired and base.name in ("H", "P", "M", "C", *scope.state.definitions))


def _entries(scope: Scope, found: Written) -> Found | None:
    """An entry of something whole: eᵢ, β̂₁, or hᵢⱼ of H."""
    symbol = found.symbol
    if not (found.index or found.upper):
        return None
    if mixed := re.fullmatch(r"(\d),?([A-Za-z]{2,})|([A-Za-z]{2,}),(\d)", symbol.sub):
        symbol = symbol._replace(sub=mixed[1] or mixed[4], sup=mixed[2] or mixed[3])
        found = found._replace(symbol=symbol, index=s.Number(found.index.span, symbol.sub))  # type: ignore[union-attr]
    place = indices(scope, found.upper or found.index, pair=not symbol.capital and symbol.letter in "hmpacv")
    base = symbol if found.upper and not found.index else symbol.base
    if base.name == "delta" and found.bold and place and len(place) == 1:
        return m.Unit(place[0], scope.local_size(found.index or scope.line.statement)), SOFT
    if scope.m.q != 1 and (known := whole(scope, base)) and m.shape(known[0])[1] == scope.m.q:
        return _of_several(scope, known, found)
    if not place:
        return None
    if len(place) == 2 and not symbol.capital or (base.name == "h" and place != [0]):
        if base.name == "delta":
            return m.Entry(m.Eye(scope.m.n), *place), SOFT
        capital = base._replace(letter=base.letter.capitalize())
        capital = (
            Symbol("P") if base.name == "h" and "P" in scope.clues.used and "H" not in scope.clues.used else capital
        )
        value, standing = _inverse_gram(scope, capital) or whole(scope, capital) or (variable(scope, capital), FREE)
        rows, columns = m.shape(value)
        place = [coefficient_place(scope, number) for number in place] if rows == columns == scope.m.p else place
        return entry(value, place[0], place[-1]), min(standing, DEFINED if standing == DEFINED else Standing.USUAL)
    if _is_labelled_matrix(scope, base, found):
        return None
    known = _inverse_gram(scope, base) or whole(scope, base)
    value = _entry_of(scope, known[0], found) if known else None
    return None if value is None or not known else (value, known[1])


def _of_several(scope: Scope, known: Found, found: Written) -> Found | None:
    """With several responses, yᵢⱼ and βⱼₗ are entries, and y₍ⱼ₎ is a column."""
    value, standing = known
    if (
        isinstance(found.index, s.Group)
        and len(found.index.items) == 1
        and (place := indices(scope, found.index.items[0]))
    ):
        return m.Column(value, place[0]), standing
    place = indices(scope, found.index, pair=True)
    if not place or len(place) != 2:
        return None
    return entry(
        value, coefficient_place(scope, place[0]) if m.shape(value)[0] == scope.m.p else place[0], place[1]
    ), standing


def _unknown_entry(scope: Scope, found: Written) -> Found | None:
    """aᵢ and aᵢⱼ are entries of a column or a matrix of the text's own."""
    symbol, clues = found.symbol, scope.clues
    base = symbol if found.upper and not found.index else symbol.base
    place = indices(scope, found.upper or found.index)
    in_matrix = base.name in clues.vectors and any(isinstance(node, s.Matrix) for node in scope.line.nodes)
    listed = scope.line.has_dots or base.name in clues.indexed or in_matrix
    if place and len(place) == 2 and index_letters(found):
        return entry(variable(scope, base._replace(letter=base.letter.capitalize())), *place), FREE
    if place and len(place) == 1 and place != [0] and (index_letters(found) or listed or not place[0].is_Integer):
        if base._replace(sub="i").name in clues.vectors:
            matrix = variable(scope, base._replace(letter=base.letter.capitalize()))
            return m.Row(matrix, place[0]), FREE
        if base.name in ("k", "c", "w") and not clues.properties & {(base.name, "fixed"), (base.name, "positive")}:
            roles, _ = meanings(scope, base._replace(sub="i"))
            if roles and scope.ask(f"{base.name}_i", ["free", *roles]) != "free":
                return entry(ROLES[roles[0]](scope), place[0]), SOFT
        column = variable(scope, base, family=True)
        if place[0] == scope.m.n or (
            len(place[0].free_symbols) == 1 and place[0].free_symbols <= scope.m.p.free_symbols
        ):
            scope.conform(m.shape(column)[0], place[0])
        return entry(column, place[0]), FREE
    if not found.index and symbol.name in clues.indexed and scope.observation is not None and symbol.name in "zZw":
        return entry(variable(scope, symbol, family=True), scope.observation), FREE
    return None


def _unknown(scope: Scope, found: Written) -> Found:
    """A symbol that no rule knows is a variable, or the optimum of one."""
    symbol, clues = found.symbol, scope.clues
    if symbol.name == "W" and "w" in clues.indexed and scope.letters.coefficient != "w":
        return m.Named(m.Diagonal(variable(scope, Symbol("w"), family=True)), "W"), FREE
    if symbol.accent == "hat" or symbol.sup == "star":
        plain = scope.state.variables.get(symbol._replace(accent="", sup="").name)
        if plain and (optimum := scope.estimate(plain[0])) is not None:
            return m.Named(optimum, symbol.name), Standing.FIRM
        if plain:
            scope.mark("variant", symbol.name)
    numbered = indices(scope, found.upper or found.index)
    like = scope.m.beta if symbol.letter == scope.letters.coefficient and not numbered else None
    per_case = symbol.letter in {*scope.letters.responses, *scope.letters.errors, "e"} - {"U", "E"}
    if scope.regression and "matrices" in clues.topics and per_case and not symbol.sub:
        like = scope.m.y
    acronym = len(symbol.letter) > 1 and symbol.letter.isupper()
    if (symbol.sub or symbol.sup or symbol.accent) and (meanings(scope, Symbol(symbol.letter))[0] or acronym):
        scope.mark("variant", symbol.name)  # Such as ŷ₂ or SSE_r, which the text ties to the model in words.
    return variable(scope, symbol, like), FREE


def as_exact(scope: Scope, found: Written) -> Found | None:
    symbol = found.symbol
    if found.upper:
        return None
    if symbol.name in scope.bound:
        return scope.bound[symbol.name], DATA
    if (defined := definition(scope, symbol.name)) and not defined.indices:
        return _moved(scope, defined.value), DEFINED
    if not found.bold and not symbol.accent and (size := scope.size(symbol.name)) is not None:
        return m.written(size), DATA
    return (sp.pi, DATA) if symbol.name == "pi" and ("pi", "scalar") not in scope.clues.properties else None


def as_known(scope: Scope, found: Written) -> Found | None:
    return None if found.upper or found.symbol.sub == "i" else whole(scope, found.symbol)


Rule = Callable[[Scope, Written], Found | None]


def resolve(scope: Scope, found: Written, rules: tuple[Rule, ...]) -> Found:
    """`rules` are those for the symbols of the data, which are tried between definitions and the vocabulary."""
    for rule in (as_exact, as_family, *rules, as_known, _entries):
        if result := rule(scope, found):
            break
    else:
        result = _unknown_entry(scope, found) or _unknown(scope, found)
    value, standing = result
    scope.mark("symbol", found.symbol.base.name if index_letters(found) else found.symbol.name)
    bare = not found.bold and not found.index and not found.upper
    if scope.observation is not None and bare and m.shape(value) == (scope.m.n, 1):
        value = m.Entry(value, scope.observation)
    return value, standing


def is_observation(node: s.Node | None) -> bool:
    return isinstance(node, s.Name) and node.text in {*OBSERVATION_LETTERS, "n", "N"}
