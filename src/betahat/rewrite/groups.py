"""The counts, means and sums of squares in which a result about dummies or groups is best written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from betahat.model import Binary, Cells, Column, Dummy, Expr, Groups, Indicator, Variable, free, shape
from betahat.model.base import ONE
from betahat.proof.symbols import by_name, symbols_of
from betahat.rewrite.known import Known

MOST_COLUMNS = 4


def _columns(expr: Expr, length: Expr) -> list[Expr]:
    """The variables with a value for each observation, column by column."""
    found = []
    for variable in by_name(free(expr)):
        rows, cols = shape(variable)
        if rows == length and cols.is_Integer and cols <= MOST_COLUMNS:
            places = range(1 + variable.labels.intercept * (variable.name == "X"), cols + 1)
            found += [variable] if cols is ONE else [Column(variable, place) for place in places]
    return found


def _of_dummies(expr: Expr, known: Known) -> Iterator[list[Expr]]:
    binary = [fact.column for fact in known.extra if isinstance(fact, Binary) and fact.names <= free(expr)]
    dummies = [Dummy(column) for column in dict.fromkeys(binary) if shape(column) == shape(binary[0])]
    if 0 < len(dummies) < MOST_COLUMNS and set((cells := Cells(*dummies)).assumptions) <= set(known.extra):
        levels = list(product((1, 0), repeat=len(dummies)))
        counts = [cells.count(*cell) for cell in levels]
        means = [cells.mean(v, *cell) for v in _columns(expr, cells.n) if v not in binary for cell in levels]
        yield [*counts, *means]


def _of_groups(expr: Expr, known: Known) -> Iterator[list[Expr]]:
    for fact in known.extra:
        if isinstance(fact, Indicator) and isinstance(D := fact.matrix, Variable) and D in free(expr):
            groups = Groups(*D.shape, D.name)
            found = symbols_of(expr)
            uses = (*found.positions, *(use for uses in found.indices.values() for use in uses))
            named = sorted({index for index, length in uses if length == groups.r and index != groups.i}, key=str)
            columns = [column for column in _columns(expr, groups.n) if D not in free(column)]
            means = [groups.mean(column, g) for column in columns for g in named] + [*map(groups.grand_mean, columns)]
            yield means
            if len(columns) == 1:  # The sums of squares do not say whose they are.
                squares = [ss(columns[0]) for ss in (groups.ss_between, groups.ss_within, groups.ss_total)]
                yield from ([*means, *squares[:2]], [*means, squares[0], squares[2]])


def vocabularies(expr: Expr, known: Known) -> Iterator[list[Expr]]:
    """Lists of names, each of which may take the place of the raw sums in the expression."""
    yield from _of_dummies(expr, known)
    yield from _of_groups(expr, known)
