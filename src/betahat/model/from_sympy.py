"""Plain SymPy objects as trees of our own nodes. Text is never accepted here, since SymPy would run it."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from betahat.errors import BetahatError
from betahat.model.algebra import (
    Abs,
    Determinant,
    Exp,
    Log,
    Negated,
    Over,
    Plus,
    Power,
    Times,
    Trace,
    Transposed,
    times,
)
from betahat.model.atoms import Eye, Named, Ones, Unit, Variable, Zeros
from betahat.model.base import ONE, Expr, is_scalar, written
from betahat.model.elements import Element, is_error
from betahat.model.indexing import Diagonal, Entry, ProductOver, SumOver, Table, blocks
from betahat.model.operators import Gradient
from betahat.model.structure import Kronecker


class Unsupported(BetahatError):
    """A SymPy object that has no counterpart among our nodes."""


def _number(value: Any) -> Expr:
    """A float stands for the shortest decimal that prints as it, so 0.1 is 1/10."""
    if isinstance(value, sp.Float):  # One that was rounded has fewer bits, and knows its own digits.
        return _number(float(value) if value._prec == sys.float_info.mant_dig else Fraction(str(value)))
    if isinstance(value, numbers.Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if not math.isfinite(value):
        raise Unsupported(f"{value} is not a finite number")
    return _number(Fraction(str(value)))


def _add(expr: Expr) -> Expr:
    """Keep the written order; where SymPy has sorted the terms, put them in a textbook's."""
    args = list(expr.args)
    key = sp.default_sort_key if expr.is_Matrix else cmp_to_key(sp.Basic.compare)
    terms = [Negated(-arg) if arg.is_Number and arg < 0 else written(arg) for arg in args]
    if args == sorted(args, key=key):
        terms.sort(key=_place)
    return Plus(*terms) if len(terms) > 1 else terms[0]


def _place(term: Expr) -> tuple[Any, ...]:
    """Positive terms come first, and among them a lone coefficient. Numbers and the error come last.

    The terms of a formula go in the order of their coefficients.
    """
    rows = [part.row for part in _shown(term) if _is_slope(part)]
    coefficient = isinstance(term, Entry) and getattr(term.matrix, "name", "") == "beta"
    return is_error(term), min(rows, default=math.inf), isinstance(term, Negated), _is_number(term), not coefficient


def _shown(term: Expr) -> list[Expr]:
    parts = term.args if isinstance(term, (Negated, Over, Times)) else ()
    return [term, *(inner for part in parts for inner in _shown(part))]


def _is_slope(node: Expr) -> bool:
    """A coefficient of a model with a formula."""
    name = getattr(node.matrix, "name", "") if isinstance(node, Entry) else ""
    return name.startswith("beta") and node.matrix.labels.design is not None and node.row.is_Integer


def _is_number(term: Expr) -> bool:
    return (term.arg if isinstance(term, Negated) else term).is_Number


def _mul(expr: Expr) -> Expr:
    factors: list[Expr] = []
    for arg in expr.args:  # A later factor with its own minus sign keeps its brackets.
        nested = type(arg) is sp.Mul and not (factors and arg.could_extract_minus_sign())
        factors += arg.args if nested else [arg]
    if factors[0].is_Number and factors[0] < 0:
        return Negated(_quotient([-factors[0], *factors[1:]] if factors[0] != -1 else factors[1:]))
    return _quotient(factors)


def _is_divisor(factor: Expr) -> bool:
    return type(factor) is sp.Pow and factor.exp.is_Number and factor.exp < 0


def _quotient(factors: list[Expr]) -> Expr:
    above = [written(factor) for factor in factors if not _is_divisor(factor) and factor != 1]
    if all(map(is_scalar, above)) and any(map(_is_slope, above)):
        above.sort(key=lambda factor: (not factor.is_Number, not _is_slope(factor)))
    below = [
        factor.base if factor.exp == -1 else Power(factor.base, -factor.exp) for factor in filter(_is_divisor, factors)
    ]
    if not below:
        return times(*above)
    if above and above[0].is_Rational and not above[0].is_Integer:
        below.insert(0, above[0].q)
        above[:1] = [] if above[0].p == 1 else [sp.Integer(above[0].p)]
    scalars = next((place for place, factor in enumerate(above) if not is_scalar(factor)), len(above))
    return times(Over(times(*above[:scalars]), times(*below)), *above[scalars:])


def _range(kind: type) -> Callable[[Expr], Expr]:
    def convert(expr: Expr) -> Expr:
        body = expr.function
        for limits in expr.limits:
            body = kind(body, *limits)
        return body

    return convert


def _derivative(expr: Expr) -> Expr:
    result = expr.expr
    for variable in expr.variables:
        result = Gradient(result, variable)
    return result


def _element(expr: Expr) -> Expr:
    parent = written(expr.parent)
    return parent if isinstance(parent, Named) and is_scalar(parent) else Entry(parent, expr.i + 1, expr.j + 1)


def _function_matrix(expr: Expr) -> Expr:
    i, j = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
    return Table(expr.lamda(i - 1, j - 1), i, j, *expr.shape)


def _delta(expr: Expr) -> Expr:
    length = sp.Symbol("n", integer=True, positive=True)
    return Entry(Unit(expr.args[0], length), expr.args[1])


def _log(expr: Expr) -> Expr:
    return Log(expr.args[0]) if len(expr.args) == 1 else Over(*map(Log, expr.args))


# The first match wins, so subclasses come before their bases.
_CONVERSIONS: list[tuple[Any, Callable[[Any], Expr]]] = [
    (Element, lambda expr: expr.node),
    (sp.Float, _number),
    (type(sp.E), lambda expr: Exp(ONE)),
    (sp.KroneckerProduct, lambda expr: Kronecker(*expr.args)),
    (sp.Add, _add),
    (sp.Mul, _mul),
    (sp.Pow, lambda expr: _quotient([expr]) if _is_divisor(expr) else Power(*expr.args)),
    (sp.MatPow, lambda expr: Power(expr.base, expr.exp)),
    (sp.MatrixSymbol, lambda expr: Variable(expr.name, *expr.shape)),
    (sp.Identity, lambda expr: Eye(expr.rows)),
    (sp.ZeroMatrix, lambda expr: Zeros(*expr.shape)),
    (sp.OneMatrix, lambda expr: Ones(*expr.shape)),
    ((sp.Transpose, sp.Adjoint, sp.transpose), lambda expr: Transposed(expr.args[0])),
    (sp.Trace, lambda expr: Trace(expr.arg)),
    (sp.Determinant, lambda expr: Determinant(expr.arg)),
    (MatrixElement, _element),
    (sp.BlockMatrix, lambda expr: blocks(expr.blocks.tolist())),
    (sp.MatrixBase, lambda expr: blocks(expr.tolist())),
    (sp.DiagMatrix, lambda expr: Diagonal(expr.args[0])),
    (sp.FunctionMatrix, _function_matrix),
    (sp.KroneckerDelta, _delta),
    (sp.Sum, _range(SumOver)),
    (sp.Product, _range(ProductOver)),
    (sp.Derivative, _derivative),
    (sp.log, _log),
    (sp.exp, lambda expr: Exp(expr.args[0])),
    (sp.Abs, lambda expr: Abs(expr.args[0])),
    ((numbers.Real, Decimal), _number),
]


def from_sympy(value: Any) -> Expr:
    if type(value) is int:
        return sp.Integer(value)
    return (_remembered if isinstance(value, sp.Basic) else _converted)(value)


def _converted(value: Any) -> Expr:
    for kind, convert in _CONVERSIONS:
        if isinstance(value, kind):
            return convert(value)
    raise Unsupported(f"{type(value).__name__} is not supported in an expression")


_remembered = lru_cache(maxsize=4096, typed=True)(_converted)  # A sum often holds the same mean many times over.
