"""What an assumption says by its form alone. Both engines ask this, and so neither imports the other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.model.base import ONE
from betahat.model.from_sympy import Unsupported
from betahat.model.spectra import Pattern
from betahat.proof.symbols import is_index, symbols_of

# The assumptions that given values meet or break. The others are about laws.
CONSTRAINTS = (Comparison, m.PositiveDefinite, m.Nonsingular, m.Binary, m.Indicator, Pattern)


def operands_of(facts: Iterable[Assumption]) -> Iterator[Expr]:
    return (operand for fact in facts for operand in fact.operands)


def is_plain(fact: Assumption) -> bool:
    """About scalar symbols alone."""
    return all(map(m.is_scalar, fact.operands)) and not any(isinstance(name, m.Variable) for name in fact.names)


@lru_cache(maxsize=4096)
def found_in(kind: type | tuple[type, ...], fact: Assumption) -> list[Expr]:
    return m.nodes_of(kind, *fact.operands)


@lru_cache(maxsize=1024)
def is_evidently_positive(tree: Expr) -> bool:
    """A scalar that is positive by the signs of its symbols."""
    if isinstance(tree, m.Power) and tree.base.is_Symbol and tree.exponent.is_Rational and tree.base.is_positive:
        return True  # σ² is asked about in every proof.
    plain = m.is_scalar(tree) and all(name.is_Symbol for name in m.free(tree))
    try:
        return plain and bool(m.to_sympy(tree, unfold=True).is_positive)
    except Unsupported:  # A moment or a derivative of symbols.
        return False


def every_index(fact: Assumption, others: Sequence[Assumption]) -> tuple[Expr, Expr] | None:
    """The index and its length, in an assumption about scalars that is made for every value of one index."""
    uses = symbols_of(*fact.operands).indices
    if len(uses) != 1 or not all(map(m.is_scalar, fact.operands)):
        return None
    ((index, places),) = uses.items()
    limited = any(is_plain(other) and index in other.names for other in others)
    return places[0] if not limited and set(places) == {(index, places[0][1])} else None


def is_general_entry(side: Expr, fact: Assumption, others: Sequence[Assumption]) -> bool:
    """Whether the side is entry i of a vector variable, in an assumption that is made for every i."""
    if not (isinstance(side, m.Entry) and isinstance(side.matrix, m.Variable) and side.matrix.shape[1] is ONE):
        return False
    return every_index(fact, others) == (side.row, side.matrix.shape[0])


def _is_general_cell(side: Expr, fact: Assumption, others: Sequence[Assumption]) -> bool:
    """Whether the side is entry i, t of a matrix variable, in an assumption that is made for every i and t."""
    if not (isinstance(side, m.Entry) and isinstance(side.matrix, m.Variable) and side.row != side.col):
        return False
    whole = {index: {(index, length)} for index, length in zip(side.args[1:], side.matrix.shape, strict=True)}
    limits = (set(filter(is_index, other.names)) | (other.names & whole.keys()) for other in others if is_plain(other))
    limited = any(indices and indices <= whole.keys() for indices in limits)
    return not limited and {index: set(uses) for index, uses in symbols_of(*fact.operands).indices.items()} == whole


@lru_cache(maxsize=256)
def solved_forms(fact: Assumption, others: tuple[Assumption, ...]) -> list[tuple[Expr, Expr]]:
    """The ways in which an equation gives a variable its value."""
    found = []
    for side, value in (fact.operands, fact.operands[::-1]) if isinstance(fact, m.Equal) else ():
        base, exponent = side.args if isinstance(side, m.Power) else (side, ONE)
        if m.shape(side) != m.shape(value):
            if not m.is_scalar(value):
                continue
            value = m.Plus(value, m.Zeros(*m.shape(side)))
        if isinstance(side, (m.Variable, sp.Symbol)):
            found.append((side, value))
        elif exponent == -1 and isinstance(base, (m.Variable, sp.Symbol)):
            found.append((base, m.Power(value, -1)))
        elif exponent == 2 and isinstance(base, sp.Symbol) and base.is_positive:
            found.append((base, m.sqrt(value)))
        elif is_general_entry(side, fact, others):
            found.append((side.matrix, m.column_of(value, side.row, side.matrix.shape[0])))
        elif _is_general_cell(side, fact, others):
            found.append((side.matrix, m.Table(value, side.row, side.col, *side.matrix.shape)))
    return [(variable, value) for variable, value in found if variable not in m.free(value)]


def interaction(fact: Assumption, others: Sequence[Assumption]) -> tuple[Expr, Expr] | None:
    """A column of a matrix with its value, if the fact gives that by a dummy: x₃ᵢ = x₁ᵢx₂ᵢ for every i."""
    dummies = [other.column for other in others if isinstance(other, m.Binary)]
    for side, value in (fact.operands, fact.operands[::-1]) if dummies and isinstance(fact, m.Equal) else ():
        if isinstance(side, m.Entry) and every_index(fact, others) == (side.row, length := m.shape(side.matrix)[0]):
            side, value = m.Column(side.matrix, side.col), m.column_of(value, side.row, length)
        if isinstance(side, m.Column) and isinstance(side.matrix, m.Variable) and side.index.is_Integer:
            used = {m.Column(e.matrix, e.col) for e in m.nodes_of(m.Entry, value)} | {*m.nodes_of(m.Column, value)}
            if m.shape(value) == m.shape(side) and side not in (*used, *dummies) and not used.isdisjoint(dummies):
                return side, value
    return None
