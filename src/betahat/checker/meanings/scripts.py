"""What a subscript or a superscript does to a value that is already built."""

from __future__ import annotations

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import (
    factors,
    index_parts,
    inside,
    is_transpose,
)
from betahat.checker.meanings.scope import Scope, Unknown, meaningless
from betahat.checker.meanings.subscripts import coefficient_place, entry, indices
from betahat.model import Expr
from betahat.reader import syntax as s


def subscripted(scope: Scope, value: Expr, node: s.Sub) -> Expr:
    """An entry of the value, unless the subscript only states its shape."""
    if isinstance(inside(node.index), s.Binary):
        return value
    value = m.Transposed(value) if m.shape(value)[0] == 1 and len(index_parts(node.index)) == 1 else value
    place = indices(scope, node.index, pair=m.shape(value)[1] != 1)
    if not place or m.is_scalar(value) or (len(place) == 1 and m.shape(value)[1] != 1):
        raise meaningless(node)
    if m.shape(value)[0] == scope.m.p and scope.m.intercept:
        shifted = [coefficient_place(scope, number, "") for number in place]
        from_one = all(number.is_Integer and number > 0 for number in place) or any(number.is_Add for number in place)
        place = scope.option(id(node), (place, shifted) if from_one else (shifted,))
    return entry(value, *place)


def raised(scope: Scope, base: Expr, script: s.Node) -> Expr:
    """A transpose, an inverse or a power of something already built."""
    parts = factors(script)
    if is_transpose(script):
        return base if base is sp.S.Zero else m.Transposed(base)
    if len(parts) > 1 and is_transpose(parts[0]) and not m.is_scalar(base):
        return raised(scope, m.Transposed(base), parts[1] if len(parts) == 2 else s.Product(script.span, parts[1:]))
    if isinstance(script, s.Sum) and script.signs == ("-",) and is_transpose(factors(script.terms[0])[-1]):
        return m.Transposed(m.Power(scope.square(base), -1))
    if isinstance(script, s.Sign):
        if script.text in "+†" and not m.is_scalar(base) and m.shape(base) == m.shape(scope.m.X):
            return m.Power(base.T * base, -1) * base.T
        raise Unknown(f"we give no meaning to the superscript {script.text}")
    exponent = scope.scalar(scope.build(script))
    if (plain := _rational(exponent)) is not None:
        exponent = plain
    if isinstance(base, m.Power) and base.exponent == sp.S.Half and exponent.is_even and m.is_scalar(base):
        return base.base if exponent == 2 else m.Power(base.base, exponent / 2)
    if exponent == 2 and m.shape(base)[1] == 1 and m.shape(base)[0] == scope.m.n:
        raise Unknown("we cannot tell what the square of a vector means here")
    if isinstance(script, s.Name) and not exponent.is_integer and not m.is_scalar(base):
        raise Unknown(f"we cannot tell what the superscript {script.text} means")
    return m.Power(scope.square(base), exponent)


def _rational(expr: Expr) -> Expr | None:
    if isinstance(expr, m.Negated) and (value := _rational(expr.arg)) is not None:
        return -value
    if isinstance(expr, m.Over):
        top, bottom = map(_rational, expr.args)
        return top / bottom if top is not None and bottom else None
    if isinstance(expr, m.Named) and expr.name == "0.5":
        return expr.definition
    return expr if expr.is_Rational else None
