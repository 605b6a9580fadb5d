"""From a written symbol to its value: the first rule that knows it decides. One that none knows is a variable."""

from __future__ import annotations

from functools import partial

from betahat import model as m
from betahat.checker.meanings import observed
from betahat.checker.meanings.averages import barred, products
from betahat.checker.meanings.entries import (
    known_entry,
    unknown_entry,
)
from betahat.checker.meanings.names import (
    Found,
    as_exact,
    as_family,
    as_known,
)
from betahat.checker.meanings.out_of_sample import left_out, new_observation
from betahat.checker.meanings.scope import Scope
from betahat.checker.meanings.spellings import FREE, Standing
from betahat.checker.meanings.subscripts import indices
from betahat.checker.meanings.variables import variable
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
    index_letters,
)


def _unknown(scope: Scope, found: Written) -> Found:
    """A symbol that no rule knows is a variable, or the optimum of one."""
    symbol, clues = found.symbol, scope.clues
    if symbol.name == "W" and scope.m.weighted:
        return scope.m.W, FREE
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


def resolve(scope: Scope, found: Written) -> Found:
    per_case = found.index and found.symbol.letter in {*scope.letters.responses, *scope.letters.errors, "e"}
    if found.bold and (per_case or found.symbol.name == "X_n"):
        scope.mark("soft", found.symbol.name)
    for rule in (as_exact, as_family, *(_OF_DATA if scope.observed else (_MEAN, _PRODUCTS)), as_known, known_entry):
        if result := rule(scope, found):
            break
    else:
        result = unknown_entry(scope, found) or _unknown(scope, found)
    value, standing = result
    scope.mark("symbol", found.symbol.base.name if index_letters(found) else found.symbol.name)
    bare = not found.bold and not found.index and not found.upper
    if scope.observation is not None and bare and m.shape(value) == (scope.m.n, 1):
        value = m.Entry(value, scope.observation)
    return value, standing


def resolve_square(scope: Scope, found: Written) -> Found | None:
    """The value of R², σ̂² and the like, where the square has a meaning of its own."""
    for rule in (as_exact, as_family, _PRODUCTS, observed.variances, as_known):
        if result := rule(scope, found):
            scope.mark("symbol", found.symbol.name)
            return result
    return None


_MEAN, _PRODUCTS = partial(barred, resolve), partial(products, resolve)
_OF_DATA = (
    observed.named_variable,
    left_out,
    observed.coefficient,
    observed.predictor,
    _MEAN,
    _PRODUCTS,
    observed.projection,
    new_observation,
    observed.variances,
)
