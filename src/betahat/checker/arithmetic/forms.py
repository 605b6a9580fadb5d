"""Telling numbers and data from algebra by their form."""

from __future__ import annotations

from math import gcd

from betahat import model as m
from betahat.checker.decimals import is_decimal
from betahat.checker.meanings.hypotheses import is_index
from betahat.model import Expr


def numerals_in(expr: Expr) -> list[Expr]:
    """The numbers that algebra would not have written."""
    nodes = m.subexpressions(expr, through_names=False)
    return [node for node in nodes if is_decimal(node) and node.name != "0.5" or node.is_Integer and node > 2]


def is_number(expr: Expr) -> bool:
    """One number as it is typed, with its sign or per cent, or a matrix of them."""
    if isinstance(expr, (m.Negated, m.Transposed, m.Blocks)) or isinstance(expr, m.Over) and expr.denominator == 100:
        return all(map(is_number, expr.operands))
    return expr.is_Integer or is_decimal(expr)


def is_calculation(expr: Expr) -> bool:
    """More than one number, which may be written with a power of ten or as a fraction in its lowest terms."""
    if isinstance(expr, m.Over) and all(part.is_Integer for part in expr.args) and gcd(*map(int, expr.args)) == 1:
        return False
    if isinstance(expr, m.Times) and len(expr.args) == 2 and getattr(expr.args[1], "base", None) == 10:
        return is_calculation(expr.args[0])
    if isinstance(expr, (m.Negated, m.Transposed, m.Blocks, m.Named)) and not is_decimal(expr):
        return any(map(is_calculation, expr.operands))
    return not is_number(expr)


def has_moment(*exprs: Expr) -> bool:
    return any(isinstance(node, m.operators.Moment) for node in m.subexpressions(*exprs))


def indices_in(expr: Expr) -> frozenset[Expr]:
    return frozenset(filter(is_index, m.free(expr)))


def is_plain(expr: Expr) -> bool:
    """One symbol, such as x̄, β̂₁ or σ², or a sum over the data."""
    if isinstance(expr, (m.Entry, m.Power)):
        return is_plain(expr.operands[0])
    if isinstance(expr, m.SumOver):
        return bool(m.nodes_of(m.Variable, expr)) and not any(isinstance(n, m.Named) for n in m.subexpressions(expr))
    if isinstance(expr, (m.Plus, m.Negated)):
        return all(each.is_integer for each in m.free(expr)) and all(map(is_plain, expr.operands))
    return not isinstance(expr, m.Node) or isinstance(expr, (m.Named, m.Variable))
