"""How long an expression is to read, and how far it is from a closed form."""

from __future__ import annotations

from functools import lru_cache

from betahat.model import (
    At,
    Determinant,
    Entry,
    Expr,
    Eye,
    Gradient,
    Kronecker,
    Negated,
    Node,
    Ones,
    Plim,
    Probability,
    Quantile,
    Rank,
    SumOver,
    Table,
    Times,
    Trace,
    Transposed,
    Unit,
    Variable,
    Vec,
    is_scalar,
)
from betahat.model.base import ONE
from betahat.model.elements import is_error
from betahat.model.operators import Moment
from betahat.model.terms import children, parts_of, terms

OPERATORS = (Moment, Gradient, At, Probability, Quantile)


def has_operators(expr: Expr) -> bool:
    return any(isinstance(part, OPERATORS) for part in parts_of(expr))


@lru_cache(maxsize=1 << 14)
def weight(expr: Expr) -> int:
    """How much there is to read."""
    inside = sum(map(weight, children(expr)))
    if isinstance(expr, (Times, Negated, Transposed)) or (isinstance(expr, Entry) and inside == 1):
        return inside
    return inside + 1


@lru_cache(maxsize=1 << 14)
def cost(expr: Expr) -> int:
    """How far an expression is from a closed form: its weight, and more for whatever is still to be worked out."""
    return weight(expr) + sum(map(_unworked, parts_of(expr)))


_UNWORKED = {Trace: 5, Rank: 5, Table: 5, Ones: 1, Plim: 10**6}
_UNWORKED |= dict.fromkeys([Determinant, SumOver, Unit, Kronecker, Vec], 3)


def _is_bare(expr: Expr) -> bool:
    """A scalar variable, or one entry of the data or the errors."""
    whole = expr.matrix if isinstance(expr, Entry) else expr
    return is_scalar(expr) and (not isinstance(whole, Node) or isinstance(whole, Variable) or is_error(expr))


def _unworked(part: Expr) -> int:
    if isinstance(part, Moment) and all(_is_bare(operand) for operand in children(part)):
        return 200  # It may be all that can be said.
    if isinstance(part, OPERATORS):
        return 1000 + 100 * len(part.free)
    if isinstance(part, Entry) and Eye in map(type, terms(getattr(part.matrix, "meaning", ONE))):
        return 3  # 1 − hᵢᵢ says more than mᵢᵢ.
    if isinstance(part, Entry) and weight(part) > 1:
        return 12
    return _UNWORKED.get(type(part), 0)
