"""Guesses at the vectors whose squared lengths may prove an inequality. Untrusted: any vector has such a length."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import designs
from betahat.model.base import ONE

MOST_VECTORS = 14


def _is_column(expr: Expr) -> bool:
    return m.shape(expr)[1] is ONE and not m.is_scalar(expr)


def _closed(parts: Iterable[Expr], names: frozenset[Expr]) -> list[Expr]:
    return [part for part in dict.fromkeys(parts) if m.free(part) <= names]


def _parts(gap: Expr) -> Iterator[Expr]:
    for part in m.subexpressions(gap):
        yield part
        if isinstance(part, m.Times):
            yield from (m.Times(*part.args[:stop]) for stop in range(2, len(part.args)))
            if m.is_scalar(part) and len(part.args) == 3 and not any(map(m.is_scalar, part.args)):
                yield m.Times(*part.args[1:])
            elif m.is_scalar(part) and len(part.args) == 5 and not any(map(m.is_scalar, part.args)):
                yield m.Times(*part.args[2:])  # The MZθ of θ'Z'MZθ.
        elif isinstance(part, m.Entry):
            yield m.Unit(part.row, m.shape(part.matrix)[0])
            yield m.Column(part.matrix, part.col)


def vectors(gap: Expr, direction: Expr | None) -> list[Expr]:
    """The columns that the statement mentions; for a matrix inequality, the images of the direction."""
    parts = _closed(_parts(gap), m.free(gap))
    if direction is not None:
        matrices = [part.T for part in parts if m.shape(part)[0] == direction.shape[0] and part != direction]
        parts = [direction, *(m.Times(matrix, direction) for matrix in matrices)]
    return [part for part in parts if _is_column(part)]


def projections(columns: Sequence[Expr], assumptions: Iterable[Assumption]) -> Iterator[Expr]:
    """Each column, split by the space of each matrix of full rank and by its mean."""
    assumptions = list(assumptions)
    indicators = [fact.matrix for fact in assumptions if isinstance(fact, m.Indicator)]
    full = designs(assumptions) + indicators
    for column in columns[:MOST_VECTORS]:
        length = m.shape(column)[0]
        mean = m.Ones(length, length) * column / length
        yield column - mean
        for X in full:
            if m.shape(X)[0] == length:
                fitted = X * (X.T * X).inv() * X.T * column
                yield from (fitted, column - fitted, fitted - mean)
                others = columns[:MOST_VECTORS] if X in indicators else ()
                yield from (fitted - X * b for b in others if m.shape(b)[0] == m.shape(X)[1])


def pairs(columns: Sequence[Expr]) -> list[tuple[Expr, Expr]]:
    return [(u, v) for u, v in combinations(columns[:MOST_VECTORS], 2) if m.shape(u) == m.shape(v)]


def centred(columns: Sequence[Expr]) -> list[Expr]:
    return list(projections(columns, ()))
