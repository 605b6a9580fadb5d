"""The symbols that are built from the data: predictors and coefficients by their own names, and projections."""

from __future__ import annotations

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.shorthand import NEW_POINT
from betahat.checker.formulas.symbols import (
    OBSERVATION_LETTERS,
    Symbol,
    Written,
    index_letters,
    index_parts,
    is_transposed,
    written,
)
from betahat.checker.meanings.hypotheses import DEFAULT
from betahat.checker.meanings.names import Found, whole
from betahat.checker.meanings.out_of_sample import new_observation
from betahat.checker.meanings.roles import part_estimate, project
from betahat.checker.meanings.scope import Scope, Unknown
from betahat.checker.meanings.spellings import DATA, FIRM, FREE, SOFT, USUAL
from betahat.checker.meanings.subscripts import coefficient_place, entry, index_value, indices, is_observation
from betahat.checker.meanings.variables import variable
from betahat.checker.setting.inference import is_polynomial, is_whole
from betahat.checker.setting.models import Partitioned
from betahat.checker.setting.usage import PASSAGE
from betahat.model import Expr
from betahat.reader import syntax as s
from betahat.reader.trees import spelling


def _at(scope: Scope, column: Expr, observation: Expr | None) -> Expr:
    """One predictor, at an observation or as a whole column."""
    X, observation = scope.m.X, scope.observation if observation is None else observation
    try:
        return (X if scope.m.p == 1 else m.Column(X, column)) if observation is None else entry(X, observation, column)
    except m.ShapeError as error:
        raise Unknown(f"in the model as we read it, {error}") from None


def _row(scope: Scope, observation: Expr) -> Expr:
    row = m.Row(scope.m.X, observation)
    return m.Transposed(row) if scope.ask("an observation is a row", (False, True)) else row


def named_variable(scope: Scope, found: Written) -> Found | None:
    """A variable that the model's equation names, such as educᵢ or x_{1i}."""
    letters, symbol = scope.letters, found.symbol
    parts = (*index_parts(found.upper), *index_parts(found.index))
    whole_name = symbol.name in letters.predictors and not found.upper
    for place in (
        [None] if whole_name or not parts else sorted(range(len(parts)), key=lambda p: not is_observation(parts[p]))
    ):
        rest = "".join(spelling(part) for other, part in enumerate(parts) if other != place)
        name = symbol._replace(sub=rest).name
        if name in letters.predictors and not (name in "xX" and (found.bold or scope.usage.has("matrices"))):
            observation = None if place is None else index_value(scope, parts[place])
            if place is None or (observation is not None and not NEW_POINT.fullmatch(spelling(parts[place]))):
                return _at(scope, sp.Integer(letters.predictors[name] + scope.m.intercept), observation), DATA
    return None


def predictor(scope: Scope, found: Written) -> Found | None:
    symbol, model = found.symbol, scope.m
    if (
        not scope.observed
        or symbol.letter not in "xX"
        or symbol.accent
        or symbol.sup
        or NEW_POINT.fullmatch(symbol.sub)
        and symbol.sub != "p"
    ):
        return None
    if symbol.letter == "x" and isinstance(found.index, s.Group) and len(found.index.items) == 1 and found.bold:
        place = indices(scope, found.index.items[0])
        return (_at(scope, coefficient_place(scope, place[0]), None), DATA) if place else None
    observations = {
        str(model.n),
        *(other.symbol.sub for other in scope.line.symbols if other.symbol.letter in scope.letters.responses),
    }
    place = indices(scope, found.index, pair=not (model.k == 1 and symbol.sub in observations))
    if place is None:
        return None
    if found.upper:
        if (observation := index_value(scope, found.upper)) is None:
            return None
        place = [observation, *place]
    elif len(place) == 2:
        first, second = (is_observation(part) for part in (*index_parts(found.index), None)[:2])
        order = first != second or scope.ask("order", scope.usage.answers("order") or ("observation", "predictor"))
        place = place[::-1] if (second and not first) or (first == second and order == "predictor") else place
    if len(place) == 2 and place[0] == 0:
        point = new_observation(scope, Written(Symbol(symbol.letter, sub="0"), True))
        return point and (entry(point[0], coefficient_place(scope, place[1])), FREE)
    if len(place) == 2:
        return _at(scope, coefficient_place(scope, place[1]), place[0]), DATA
    rows = found.bold or symbol._replace(sub="i").name in scope.usage.vectors
    if scope.usage.has(PASSAGE) and not found.bold:  # It may have both the value xᵢ and the row.
        rows = any(is_transposed(node) and written(node.base) == found for node in scope.line.nodes)
    single = model.k == 1 and not (rows and model.intercept)
    if not place:
        if model.k == 1 and (symbol.letter == "x" or (scope.observation is not None and not found.bold)):
            return _at(scope, model.p, None), DATA
        return (
            (_row(scope, scope.observation), DATA) if symbol.letter == "x" and scope.observation is not None else None
        )
    last = any(
        other.symbol.letter == symbol.letter and other.symbol.sub == scope.letters.rows for other in scope.line.symbols
    )
    if not rows and is_polynomial(scope.usage):  # The other columns stay free, so what is proved holds for powers too.
        return _at(scope, sp.Integer(1 + model.intercept), place[0]), DATA
    if found.upper or symbol.sub in OBSERVATION_LETTERS or last or model.k == 1 and not _first_predictor(scope, found):
        return (_at(scope, model.p, place[0]) if single else _row(scope, place[0])), DATA
    if (
        scope.observation is None
        and index_letters(found)
        and f"{symbol.letter}_i" in scope.usage.used
        and scope.ask(f"{symbol.name} is a row", (True, False))
    ):
        return _row(scope, place[0]), DATA
    return _at(scope, coefficient_place(scope, place[0]), None), DATA


def _first_predictor(scope: Scope, found: Written) -> bool:
    """With one predictor, x₁ is its first value unless the text numbers the predictor."""
    return found.symbol.sub == "1" and f"{found.symbol.letter}_2" not in scope.usage.used


def _is_iterate(scope: Scope, symbol: Symbol) -> bool:
    """Beside θₜ₊₁, the vector θₜ is one round of an iteration."""
    following = symbol._replace(sub=f"{symbol.sub[:1]}+1").name
    counted = symbol.sub[:1] in ("t", "k") and following in scope.usage.used and not scope.line.has_dots
    return counted and scope.usage.has("matrices")


def coefficient(scope: Scope, found: Written) -> Found | None:
    """A coefficient with a name of its own, such as α, or a part of a partitioned model."""
    symbol, letters = found.symbol, scope.letters
    plain = symbol._replace(accent="", sup="").name
    if not scope.regression:
        return None
    if symbol.letter in (letters.coefficient, "b") and not symbol.accent and is_whole(scope.usage, symbol.name):
        true = symbol.letter != "b" and symbol.letter not in scope.usage.used
        return (scope.m.beta, DATA) if true else (variable(scope, symbol, scope.m.beta), FREE)
    if symbol.letter == letters.coefficient and _is_iterate(scope, symbol):
        return variable(scope, symbol, scope.m.beta), FREE
    if plain in letters.coefficients and not found.bold and symbol.accent in ("", "hat") and symbol.sup in ("", "star"):
        number, true = letters.coefficients[plain]
        vector = (
            (scope.m.beta, DATA) if true and symbol.name == plain else whole(scope, Symbol(letters.coefficient, "hat"))
        )
        if not vector:
            return None
        standing = SOFT if symbol.sup and "estimate" in scope.seen else vector[1] if true else USUAL
        return entry(vector[0], sp.Integer(number + scope.m.intercept)), standing
    label = symbol.sub or symbol.sup
    if symbol.accent == "hat" and letters.coefficients.get(symbol.letter, (0, False))[1] and len(label) > 1:
        vector = whole(scope, Symbol(letters.coefficient, "hat", label)) if not symbol.sub or not symbol.sup else None
        if vector and vector[1] != FREE and m.shape(vector[0]) == m.shape(scope.m.beta):  # The slope β̂_IV.
            return entry(vector[0], sp.Integer(letters.coefficients[symbol.letter][0] + scope.m.intercept)), vector[1]
    return _of_block(scope, scope.m, symbol) if isinstance(scope.m, Partitioned) else None


def _of_block(scope: Scope, model: Partitioned, symbol: Symbol) -> Found | None:
    letters, plain = scope.letters, symbol._replace(accent="", sup="").name
    for part, block in enumerate(letters.blocks):
        if symbol.name in (block.regressor, block.coefficient):
            return model.parts[part][symbol.name == block.coefficient], DATA
        if letters.fitted and symbol.name == letters.fitted[part]:
            return m.Named(part_estimate(scope, part, False), symbol.name), FIRM
        estimate = (plain == block.coefficient and symbol.accent in ("hat", "tilde")) or symbol.name == f"b_{part + 1}"
        if estimate and not (part == 0 and model.short) and not symbol.sup and symbol.name not in scope.named:
            alone = symbol.accent == "tilde"
            either = (alone, not alone) if alone or scope.usage.has("omitted variables") else (False,)
            value = part_estimate(scope, part, scope.ask(symbol.name, either))
            return m.Named(value, symbol.name), SOFT if alone else FIRM
    return None


def projection(scope: Scope, found: Written) -> Found | None:
    """P_Z and M₁: onto the columns of the matrix that the subscript names, or away from them."""
    symbol = found.symbol
    if symbol.letter not in ("P", "H", "M") or symbol.accent or symbol.sup or found.index is None or symbol.sub == "X":
        return None
    if symbol.sub in ("1", "2") and isinstance(scope.m, Partitioned):
        matrix = scope.m.parts[int(symbol.sub) - 1][0]
    elif (inner := written(found.index)) and inner.symbol.capital and inner.symbol.name in scope.usage.used:
        matrix = scope.build(found.index)
    elif symbol.sub == "1" and symbol.letter != "M" or (symbol.sub == "1" and "1" in scope.usage.vectors):
        matrix = scope.m.ones
    else:
        return None
    if m.shape(matrix)[0] == m.shape(matrix)[1]:  # The W of H_W weights, and does not span.
        return None
    onto = project(matrix)
    return m.Named(m.Eye(m.shape(matrix)[0]) - onto if symbol.letter == "M" else onto, symbol.name), USUAL


def variances(scope: Scope, found: Written) -> Found | None:
    """σᵢ², of which each observation has its own."""
    column = found.bold and not found.index and any(each.symbol.name == "diag" for each in scope.line.symbols)
    column = column or (found.bold and not found.index and "variances" in scope.state.variables)
    place = [] if column else indices(scope, found.index)
    if found.symbol.base.name != "sigma_squared" or not (
        column or place and (index_letters(found) or scope.line.has_dots)
    ):
        return None
    every = scope.m.variances
    scope.state.variables["variances"] = every
    scope.state.implied["variances"] = (DEFAULT.of(m.Greater(every, 0, words="the error variances are positive")),)
    return entry(every, place[0]) if place else every, DATA
