"""From a written symbol to its value: the first rule that knows it decides. One that none knows is a variable."""

from __future__ import annotations

import re

from betahat import model as m
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
    index_letters,
)
from betahat.checker.meanings import observed
from betahat.checker.meanings.averages import barred, by_dummy, products
from betahat.checker.meanings.entries import (
    declared_line,
    known_entry,
    unknown_entry,
)
from betahat.checker.meanings.layouts import group_size, laid_out, of_labelled_group
from betahat.checker.meanings.names import (
    Found,
    as_exact,
    as_family,
    as_known,
)
from betahat.checker.meanings.out_of_sample import left_out, new_observation
from betahat.checker.meanings.parameters import cell, covariance_entry, named_moment
from betahat.checker.meanings.scope import Mark, Scope
from betahat.checker.meanings.spellings import FREE, Standing
from betahat.checker.meanings.subscripts import indices
from betahat.checker.meanings.variables import family, variable
from betahat.checker.meanings.vocabulary import meanings


def _unknown(scope: Scope, found: Written) -> Found:
    """A symbol that no rule knows is a variable, or the optimum of one."""
    symbol, usage = found.symbol, scope.usage
    matrix = (
        scope.state.definitions.get(symbol.letter.upper()) if re.fullmatch(r"[a-z]_[1-9]{2}", symbol.name) else None
    )
    if matrix and 1 not in m.shape(matrix.value):
        return m.Entry(matrix.value, *map(int, symbol.sub)), Standing.DEFINED
    made = scope.state.definitions.get(symbol._replace(accent="").name) if symbol.accent == "hat" else None
    if (
        made
        and not made.parameters
        and scope.regression
        and m.free(made.value) & {scope.m.beta, scope.m.y} == {scope.m.beta}
    ):
        scope.mark(Mark.SOFT, symbol.name)  # A function of β is estimated by that function of β̂.
        return m.Named(m.replace(m.unfold(made.value), {scope.m.beta: scope.m.beta_hat}), symbol.name), Standing.SOFT
    if symbol.name == "W" and scope.m.weighted:
        return scope.m.W, FREE
    if symbol.name == "W" and "w" in usage.indexed and scope.letters.coefficient != "w":
        if "W" in usage.assigned:  # The text has a formula of its own for it.
            scope.mark(Mark.VARIANT, "W")
        return m.Named(m.Diagonal(family(scope, Symbol("w"))), "W"), FREE
    if (
        symbol.accent in ("hat", "tilde")
        or symbol.sup == "star"
        or symbol.sub.lower() in ("star", "ml", "mle", "opt", "min")
    ):
        plain = scope.state.variables.get(
            symbol._replace(accent="", sup="").name, scope.state.variables.get(symbol.letter)
        )
        plain = scope.m.beta if plain is None and symbol.base.name == "b_hat" and scope.m.p == 1 else plain
        if plain is not None and (optimum := scope.estimate(plain)) is not None:
            return m.Named(optimum, symbol.name), Standing.FIRM
        if plain is not None and symbol.accent != "tilde":
            scope.mark(Mark.VARIANT, symbol.name)
    numbered = indices(scope, found.upper or found.index)
    like = scope.m.beta if scope.regression and symbol.letter == scope.letters.coefficient and not numbered else None
    per_case = symbol.letter in {*scope.letters.responses, *scope.letters.errors, "e"} - {"U", "E"}
    if scope.regression and usage.has("matrices") and per_case and not symbol.sub:
        like = scope.m.y
    if symbol.letter in ("sigma", "Sigma", "rho") and len(symbol.sub) == 2 and set(symbol.sub) <= usage.in_moments:
        scope.mark(Mark.VARIANT, symbol.name)  # It is likely the covariance of those two.
    acronym = len(symbol.letter) > 1 and symbol.letter.isupper()
    if (symbol.sub or symbol.sup or symbol.accent) and (meanings(scope, Symbol(symbol.letter))[0] or acronym):
        scope.mark(Mark.VARIANT, symbol.name)  # Such as ŷ₂ or SSE_r, which the text ties to the model in words.
    return variable(scope, symbol, like), FREE


def resolve(scope: Scope, found: Written) -> Found:
    per_case = found.index and found.symbol.letter in {*scope.letters.responses, *scope.letters.errors, "e"}
    if found.bold and (per_case or found.symbol.name == "X_n"):
        scope.mark(Mark.SOFT, found.symbol.name)
    name = found.symbol.name
    is_data = name in "Xy" or (name in scope.letters.predictors and scope.observation is not None)
    own = not (is_data or scope.properties_of(name).isdisjoint(("unknown", "arbitrary")))
    for rule in (
        as_exact,
        as_family,
        declared_line,
        group_size,
        *(() if own else _OF_DATA if scope.regression else _OF_ANY),
        as_known,
        *(() if own else (cell, covariance_entry, named_moment)),
        *[known_entry] * (not own or bool(index_letters(found))),
    ):
        if result := rule(scope, found):
            break
    else:
        result = (not own and unknown_entry(scope, found)) or _unknown(scope, found)
    value, standing = result
    scope.mark(Mark.SYMBOL, found.symbol.base.name if index_letters(found) else found.symbol.name)
    bare = not found.bold and not found.index and not found.upper
    if scope.observation is not None and bare and m.shape(value) == (scope.m.n, 1):
        value = m.Entry(value, scope.observation)
    return value, standing


def resolve_square(scope: Scope, found: Written) -> Found | None:
    """The value of R², σ̂² and the like, where the square has a meaning of its own."""
    if "unknown" in scope.properties_of(found.symbol.name):
        return as_exact(scope, found) or (variable(scope, found.symbol), FREE)
    for rule in (as_exact, as_family, products, observed.variances, as_known, named_moment):
        if result := rule(scope, found):
            scope.mark(Mark.SYMBOL, found.symbol.name)
            return result
    return None


_OF_ANY = (laid_out, by_dummy, barred, products)
_OF_DATA = (
    by_dummy,
    of_labelled_group,
    observed.named_variable,
    left_out,
    observed.coefficient,
    observed.predictor,
    barred,
    products,
    observed.projection,
    new_observation,
    observed.variances,
)
