"""From terms to the columns of X, with R's treatment coding and in R's order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from math import prod

from flint import fmpq, fmpq_mat

from betahat.errors import BetahatError, unknown
from betahat.formula.expressions import Indicator, Variable, operation
from betahat.formula.factors import Factor, Kind, condition
from betahat.formula.terms import Term

INTERCEPT = "Intercept"
MOST_COEFFICIENTS = 300

_Column = dict[Factor, int]  # For each factor of its term, which of that factor's columns it takes.


def classified(factor: Factor, is_categorical: Callable[[str], bool]) -> Factor:
    if factor.kind is Kind.NUMBERS:
        return factor
    if factor.kind is Kind.EITHER and not all(map(is_categorical, factor.sources)):
        return factor
    if isinstance(factor.expression, Variable):
        return replace(factor, label=factor.expression.name, kind=Kind.CATEGORIES)
    return factor if factor.columns else condition(factor.label, factor.expression)


def is_categories(factor: Factor) -> bool:
    """Whether it is a variable that is read as categories."""
    return factor.kind is Kind.CATEGORIES and isinstance(factor.expression, Variable)


def with_levels(factor: Factor, present: Callable[[str], Sequence[str]], orders: Mapping[str, Sequence[str]]) -> Factor:
    """With a column for each level that is `present`, the base first."""
    name, base = factor.label, factor.base
    columns = dict(factor.columns) or {level: Indicator(name, level) for level in present(name)}
    if len(columns) == 1:
        raise BetahatError(f"{name} is {[*columns][0][:40]!r} in every row, so it has nothing to be compared with")
    order = list(dict.fromkeys(factor.order or dict(factor.columns) or orders[name]))
    if unlisted := [level for level in columns if level not in order]:
        raise BetahatError(f"{name} has the level {unlisted[0][:40]!r}, which is not among the levels that are listed")
    if isinstance(base, int):
        base = order[base - 1] if 1 <= base <= len(order) else str(base)
    if base is not None and base not in columns:
        raise unknown(f"level of {name}", base, columns)
    levels = sorted(filter(columns.__contains__, order), key=lambda level: level != base)
    return replace(factor, columns=tuple((level, columns[level]) for level in levels))


def code(written: Sequence[Term], factors: Mapping[Factor, Factor]) -> tuple[list[Factor], dict[str, str]]:
    """The columns of X, and the base levels that they leave out. `factors` has each one with its levels."""
    # Only now is factor(g) seen to be the same as g.
    terms = list(dict.fromkeys(tuple(dict.fromkeys(factors[factor] for factor in term)) for term in written))
    columns: list[_Column] = []
    contrasted: list[Factor] = []
    for term, contrasts in zip(terms, _contrasts(terms), strict=True):
        choices = [range(factor in contrasts, len(factor.columns) or 1) for factor in term]
        if len(columns) + prod(map(len, choices)) > 2 * MOST_COEFFICIENTS:  # Some may yet prove redundant.
            raise _too_many(term)
        columns += (dict(zip(term, places[::-1], strict=True)) for places in product(*choices[::-1]))
        contrasted += contrasts
    columns = _without_redundant(columns)
    if len(columns) > MOST_COEFFICIENTS:
        raise _too_many(tuple(columns[MOST_COEFFICIENTS]))
    whole = {factor for column in columns for factor, place in column.items() if not place}
    plain = {factor for factor in contrasted if factor not in whole and _is_condition(factor)}
    bases = {factor.label: factor.columns[0][0] for factor in contrasted if factor not in plain}
    return [_regressor(column, plain) for column in columns], bases


def _too_many(term: Term) -> BetahatError:
    name = ":".join(factor.label for factor in term)
    return BetahatError(f"with {name}, the model has more than the limit of {MOST_COEFFICIENTS} coefficients")


def _is_condition(factor: Factor) -> bool:
    return factor.columns[1:] == (("TRUE", factor.expression),)


def _contrasts(terms: Sequence[Term]) -> Iterator[list[Factor]]:
    """The factors of each term that lose their base level: those without which it is part of an earlier term.

    With no intercept, the first factor of the model keeps all its levels.
    """
    earlier: list[set[Factor]] = [set()]
    has_constant = () in terms
    for term in terms:
        categorical = [factor for factor in term if factor.kind is Kind.CATEGORIES]
        found = [factor for factor in categorical if any(map((set(term) - {factor}).issubset, earlier))]
        if categorical and not has_constant:
            found, has_constant = [factor for factor in found if factor != categorical[0]], True
        earlier.append(set(term))
        yield found


def _without_redundant(columns: list[_Column]) -> list[_Column]:
    """Without those that earlier ones span whatever the data, as the last cell of `g:h` beside an intercept.

    R gives these NA. They are the dependent ones in a table that has every combination of levels once.
    """
    groups: dict[frozenset[tuple[Factor, int]], dict[int, dict[int, int]]] = {}
    numbers: dict[Factor, int] = {}
    for place, column in enumerate(columns):
        numeric = frozenset(item for item in column.items() if item[0].kind is not Kind.CATEGORIES)
        cell = {numbers.setdefault(f, len(numbers)): level for f, level in column.items() if f.kind is Kind.CATEGORIES}
        groups.setdefault(numeric, {})[place] = cell
    counts = [len(factor.columns) for factor in numbers]

    def share(a: dict[int, int], b: dict[int, int]) -> fmpq:
        return fmpq(int(a | b == b | a), prod(counts[number] for number in a | b))

    redundant = set()
    for group in groups.values():
        places, cells = list(group), group.values()
        if any(0 in cell.values() for cell in cells):
            gram = fmpq_mat([[share(a, b) for a in cells] for b in cells])
            redundant |= {places[column] for column in dependent(gram)}
    return [column for place, column in enumerate(columns) if place not in redundant]


def dependent(matrix: fmpq_mat) -> list[int]:
    """The columns that earlier ones span, counting from 0."""
    reduced, rank = matrix.rref()
    pivots = {next(place for place, value in enumerate(row) if value) for row in reduced.tolist()[:rank]}
    return [place for place in range(matrix.ncols()) if place not in pivots]


def _regressor(column: _Column, plain: set[Factor]) -> Factor:
    """A `plain` factor is a condition that has no column for FALSE, so its own name will do for TRUE."""
    labels, expressions = [], []
    for factor, place in column.items():
        level, expression = factor.columns[place] if factor.columns else (None, factor.expression)
        labels.append(factor.label if level is None or factor in plain else f"{factor.label}[{level}]")
        expressions.append(expression)
    return Factor(":".join(labels) or INTERCEPT, reduce(partial(operation, "*"), expressions or [Fraction(1)]))
