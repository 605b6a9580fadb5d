"""Symbols that are entries of something whole, as eᵢ, β̂₁ and hᵢⱼ are, whether or not the text has named the whole."""

from __future__ import annotations

import re

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
    index_letters,
)
from betahat.checker.meanings.names import (
    Found,
    definition,
    whole,
)
from betahat.checker.meanings.roles import ROLES
from betahat.checker.meanings.scope import Mark, Scope, index_symbol
from betahat.checker.meanings.spellings import DATA, DEFINED, FREE, SOFT, Standing
from betahat.checker.meanings.subscripts import coefficient_place, entry, indices
from betahat.checker.meanings.variables import family, variable
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.setting.usage import NUMBERED, PASSAGE
from betahat.model import Expr
from betahat.reader import syntax as s


def _entry_of(scope: Scope, value: Expr, found: Written) -> Expr | None:
    rows, columns = m.shape(value)
    place = indices(scope, found.upper or found.index, pair=rows != 1 and columns != 1)
    if not place:
        return None
    observed = rows == scope.m.n and (
        scope.m.n != scope.m.p or found.symbol.letter not in (scope.letters.coefficient, "b")
    )
    declared = scope.usage.has(PASSAGE, NUMBERED)
    coefficients = declared and found.symbol.letter == scope.letters.coefficient and columns == 1
    if coefficients or (scope.regression and rows == scope.m.p and columns in (1, rows) and not observed):
        typed, place = place, [coefficient_place(scope, number, found.symbol.letter) for number in place]
        if coefficients and place != typed and isinstance(value, m.Named) and not value.labels.intercept:
            value = m.Named(value.definition, value.name, m.Labels(True), value.indices)  # It prints as it was typed.
    elif 0 in place or (rows, columns) == (1, 1):
        return None
    if len(place) == 1 and columns == 1 and place[0].is_Integer and rows.is_Integer and place[0] > max(int(rows), 10):
        return None  # b₁₁ is the coefficient of a square.
    if len(place) == 2:
        return entry(value, *place) if columns != 1 else None
    if columns == 1 or rows == 1:
        return entry(value, *(place if columns == 1 else (sp.S.One, *place)))
    named = found.symbol.base.name in scope.usage.used or found.symbol._replace(sub="i").name in scope.usage.vectors
    return m.Row(value, place[0]) if index_letters(found) and named else None  # Else Cₜ is a series of its own.


def _inverse_gram(scope: Scope, symbol: Symbol) -> Found | None:
    """C with two indices, where the text does not say what it is, is (X'X)⁻¹."""
    if symbol.name != "C" or not scope.regression or definition(scope, "C") or "C" in scope.state.variables:
        return None
    scope.mark(Mark.SOFT, "C")
    return m.Named(m.Power(scope.m.X.T * scope.m.X, -1), "C"), SOFT


def _is_labelled_matrix(scope: Scope, base: Symbol, found: Written) -> bool:
    """A₁ and A₁₂ are matrices of their own, whereas Y₁ is an entry, and so is H₁₂ of a matrix that we know."""
    if not base.capital or index_letters(found) or base.letter in scope.letters.responses | scope.letters.errors:
        return False
    paired = len(indices(scope, found.index, pair=True) or ()) == 2
    known = base.name in ("H", "P", "M", "C", *scope.state.definitions) or "symmetric" in scope.properties_of(base.name)
    if not (paired and known):
        return True
    # Beside C₉ or C₁₀₀, the digits of C₁₀ are one number.
    return any(re.fullmatch(rf"{re.escape(base.name)}_(?:[3-9]|\d{{3,}})", name) for name in scope.usage.used)


def known_entry(scope: Scope, found: Written) -> Found | None:
    """An entry of something whole: eᵢ, β̂₁, or hᵢⱼ of H."""
    symbol = found.symbol
    if not (found.index or found.upper):
        return None
    if found.index and (mixed := re.fullmatch(r"(\d),?([A-Za-z]{2,})|([A-Za-z]{2,}),(\d)", symbol.sub)):
        symbol = symbol._replace(sub=mixed[1] or mixed[4], sup=mixed[2] or mixed[3])
        found = found._replace(symbol=symbol, index=s.Number(found.index.span, symbol.sub))
    place = indices(scope, found.upper or found.index, pair=not symbol.capital and symbol.letter in "hmpacv")
    base = symbol if found.upper and not found.index else symbol.base
    if base.name == "delta" and found.bold and place and len(place) == 1:
        return m.Unit(place[0], scope.local_size(found.index or scope.line.statement)), SOFT
    several = Symbol(scope.letters.coefficient, "hat") if base.name == "b" and found.bold else base
    if scope.m.q != 1 and (known := whole(scope, several)) and m.shape(known[0])[1] == scope.m.q:
        return _of_several(scope, known, found)
    if not place:
        return None
    if len(place) == 2 and not symbol.capital or (base.name == "h" and place != [0]):
        if base.name == "delta":
            return m.Entry(m.Eye(scope.m.n), *place), SOFT
        capital = base._replace(letter=base.letter.capitalize())
        capital = (
            Symbol("P") if base.name == "h" and "P" in scope.usage.used and "H" not in scope.usage.used else capital
        )
        value, standing = _inverse_gram(scope, capital) or whole(scope, capital) or (variable(scope, capital), FREE)
        rows, columns = m.shape(value)
        if (
            standing in (FREE, DEFINED)
            and "unknown" in scope.properties_of(capital.name)
            and all(n.is_Integer for n in place)
        ):
            return None  # The text may number its entries in any way.
        if rows == columns == scope.m.p:
            place = [coefficient_place(scope, number, capital.letter) for number in place]
        return entry(value, place[0], place[-1]), min(standing, DEFINED if standing == DEFINED else Standing.USUAL)
    if _is_labelled_matrix(scope, base, found):
        return None
    known = _inverse_gram(scope, base) or whole(scope, base)
    if not known and (
        base.name in scope.usage.shapes or base.capital and scope.properties_of(base.name) and not index_letters(found)
    ):
        known = variable(scope, base), FREE
    if not known or (member := _entry_of(scope, known[0], found)) is None:
        return None
    return member, known[1]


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


def _line_of(scope: Scope, base: Symbol, index: Expr) -> Expr:
    """A vector aᵢ is a row of A. It is a column if it counts with j, or if the columns of A are orthonormal."""
    capital = base._replace(letter=base.letter.capitalize())
    properties = scope.properties_of(capital.name)
    matrix = (whole(scope, capital) or (variable(scope, capital), FREE))[0]
    down = properties & {"orthogonal", "orthonormal columns"} or (index.is_Symbol and index.name in "jkm")
    return m.Column(matrix, index) if down else m.Row(matrix, index)


def declared_line(scope: Scope, found: Written) -> Found | None:
    """Of a matrix A that is declared, a bold a₍ⱼ₎ is a column. In a passage, a bold aᵢ is a row."""
    base, index = found.symbol.base, found.index
    capital = base._replace(letter=base.letter.capitalize())
    declared = capital.name in scope.usage.shapes or capital.name in scope.usage.meant
    if not (found.bold and index and declared) or capital == base or capital.name == "X":
        return None
    down = isinstance(index, s.Group) and index.bracket == "(" and len(index.items) == 1
    place = indices(scope, index.items[0] if isinstance(index, s.Group) and down else index)
    if not place or place[1:] or found.symbol.name in scope.usage.shapes or not (down or scope.usage.has(PASSAGE)):
        return None
    matrix = (whole(scope, capital) or (variable(scope, capital), FREE))[0]
    return (m.Column if down else m.Row)(matrix, place[0]), FREE


def _length(scope: Scope, base: Symbol) -> Expr | None:
    """A regressor has an entry for each observation, and all series run over the same periods."""
    if base.name in scope.letters.regressors or (scope.regression and base.name in scope.usage.in_moments):
        return scope.m.n
    dated = any(re.fullmatch(rf"{re.escape(base.name)}_t(?:[-+]\w)?", name) for name in scope.usage.used)
    return scope.flexible("size(periods)") if dated and base.name not in scope.usage.shapes else None


def unknown_entry(scope: Scope, found: Written) -> Found | None:
    """aᵢ and aᵢⱼ are entries of a column or a matrix of the text's own."""
    symbol, usage = found.symbol, scope.usage
    base = symbol if found.upper and not found.index else symbol.base
    place = indices(scope, found.upper or found.index)
    own = usage.vectors | usage.indexed | usage.in_moments
    if (
        symbol.name == "t"
        and "t" not in own
        and not scope.properties_of("t")
        and any(name.endswith("_t") for name in usage.used)
    ):
        date = index_symbol("t") if scope.observation is None or scope.line.statement.relations else scope.observation
        return date, DATA  # The date itself, as in a trend.
    if (
        symbol.name == "s"
        and not scope.properties_of("s")
        and {"s", "t"} <= {each.symbol.sub for each in scope.line.symbols}
    ):
        return index_symbol("s"), DATA  # A second date.
    in_matrix = base.name in usage.vectors and any(isinstance(node, s.Matrix) for node in scope.line.nodes)
    listed = scope.line.has_dots or base.name in usage.indexed or in_matrix
    if place and len(place) == 2 and index_letters(found):
        return entry(variable(scope, base._replace(letter=base.letter.capitalize())), *place), FREE
    if place and len(place) == 1 and place != [0] and (index_letters(found) or listed or not place[0].is_Integer):
        if base._replace(sub="i").name in usage.vectors:
            return _line_of(scope, base, place[0]), FREE
        lettered = not usage.assigned.isdisjoint({"a_i", "c_i", "k_i", "w_i"} - {f"{base.name}_i"})
        taken = lettered and base.name != "k"  # Where the slope's weights have a letter, cᵢ are a rival's.
        if (
            base.name in ("k", "c", "w")
            and not taken
            and not usage.properties & {(base.name, "fixed"), (base.name, "positive")}
        ):
            roles, _ = meanings(scope, base._replace(sub="i"))
            if roles and scope.ask(f"{base.name}_i", ["free", *roles]) != "free":
                return entry(ROLES[roles[0]](scope), place[0]), SOFT
        column = family(scope, base, _length(scope, base))
        if place[0] == scope.m.n or (
            len(place[0].free_symbols) == 1 and place[0].free_symbols <= scope.m.p.free_symbols
        ):
            scope.conform(m.shape(column)[0], place[0])
        return entry(column, place[0]), FREE
    drawn = scope.regression and symbol.name in usage.in_moments and "scalar" not in scope.properties_of(symbol.name)
    observed = (drawn or symbol.name in usage.indexed | scope.letters.regressors) and symbol.name not in usage.shared
    if not found.index and observed and scope.observation is not None and symbol.name not in usage.vectors:
        return entry(family(scope, symbol, scope.m.n), scope.observation), FREE
    if not found.index and observed and usage.has("sampled"):
        return family(scope, symbol, scope.m.n), FREE
    return None
