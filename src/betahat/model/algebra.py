"""Sums, products, powers and functions of matrices and scalars.

A class keeps exactly the operands that it is given. The functions `plus`, `minus` and `times`, which the operators
call, also flatten, and accept any number of operands.
"""

from __future__ import annotations

from typing import Any

import sympy as sp

from betahat.model.atoms import Zeros
from betahat.model.base import (
    ONE,
    SCALAR,
    Expr,
    Node,
    Shape,
    ShapeError,
    Shorthand,
    described,
    is_scalar,
    shape,
    written,
)

HALF = sp.S.Half


class Plus(Node):
    """A sum of two or more terms. A difference has a `Negated` term. The number 0 conforms with any shape."""

    def _conform(self) -> Shape:
        first, *rest = [term for term in self.args if not is_literal_zero(term)] or [sp.S.Zero]
        for term in rest:
            if shape(term) != shape(first):
                raise ShapeError(f"cannot add {described(first)} and {described(term)}: their shapes differ")
        return shape(first)


class Unary(Node):
    arg = property(lambda self: self.args[0])


class Negated(Unary):
    def _conform(self) -> Shape:
        return shape(self.arg)


def is_literal_zero(expr: Expr) -> bool:
    """The number 0, or a scalar multiple of it such as σ²·0."""
    if isinstance(expr, (Negated, Times)):
        return is_scalar(expr) and any(map(is_literal_zero, expr.args))
    return expr is sp.S.Zero


def zero_like(expr: Expr) -> Expr:
    return sp.S.Zero if is_scalar(expr) else Zeros(*shape(expr))


def is_zero(expr: Expr) -> bool:
    """Written as zero: the number, or a matrix of zeros."""
    return expr is sp.S.Zero or isinstance(expr, Zeros)


def product_shape(left: Shape, right: Shape) -> Shape | None:
    if left == SCALAR or right == SCALAR:
        return right if left == SCALAR else left
    return (left[0], right[1]) if left[1] == right[0] else None


def _mismatch(left: Expr, right: Expr) -> ShapeError:
    return ShapeError(
        f"cannot multiply {described(left)} by {described(right)}: "
        f"the columns of the first ({shape(left)[1]}) must match the rows of the second ({shape(right)[0]})"
    )


class Times(Node):
    """A product of two or more factors, taken from the left. Whatever is 1×1 by then acts as a scalar."""

    def _conform(self) -> Shape:
        result = SCALAR
        for place, factor in enumerate(self.args):
            product = product_shape(result, shape(factor))
            if product is None:
                raise _mismatch(times(*self.args[:place]), factor)
            result = product
        return result


class Over(Node):
    """A matrix or scalar divided by a scalar."""

    numerator = property(lambda self: self.args[0])
    denominator = property(lambda self: self.args[1])

    def _conform(self) -> Shape:
        if not is_scalar(self.denominator):
            raise ShapeError(f"cannot divide by {described(self.denominator)}, which is not a scalar")
        return shape(self.numerator)


def _square(matrix: Expr, operation: str) -> Shape:
    rows, cols = shape(matrix)
    if rows != cols:
        raise ShapeError(f"{described(matrix)} is not square, so it has no {operation}")
    return rows, cols


def _scalar(value: Expr, role: str) -> Shape:
    if not is_scalar(value):
        raise ShapeError(f"{role} must be a scalar, not {described(value)}")
    return SCALAR


class Power(Node):
    """Also the inverse (exponent −1) and the square root (exponent 1/2)."""

    base = property(lambda self: self.args[0])
    exponent = property(lambda self: self.args[1])

    def _conform(self) -> Shape:
        _scalar(self.exponent, "an exponent")
        rows, cols = shape(self.base)
        if rows != cols and self.exponent == 2:
            raise _mismatch(self.base, self.base)
        return _square(self.base, "inverse" if self.exponent == -1 else "powers")


class Transposed(Unary):
    def _conform(self) -> Shape:
        rows, cols = shape(self.arg)
        return cols, rows


class Trace(Unary):
    def _conform(self) -> Shape:
        _square(self.arg, "trace")
        return SCALAR


class Determinant(Unary):
    def _conform(self) -> Shape:
        _square(self.arg, "determinant")
        return SCALAR


class Log(Unary):
    """The natural logarithm."""

    def _conform(self) -> Shape:
        return _scalar(self.arg, "the argument of log")


class Exp(Unary):
    def _conform(self) -> Shape:
        return _scalar(self.arg, "the argument of exp")


class Abs(Unary, Shorthand):
    def _conform(self) -> Shape:
        return _scalar(self.arg, "the argument of an absolute value")

    def _meaning(self) -> Expr:
        return sqrt(Power(self.arg, 2))


class Norm(Unary, Shorthand):
    """The Euclidean length of a vector; of a matrix, its Frobenius norm."""

    def _conform(self) -> Shape:
        return SCALAR

    @property
    def square(self) -> Expr:
        gram = Times(Transposed(self.arg), self.arg)
        return gram if shape(self.arg)[1] is ONE else Trace(gram)

    def _meaning(self) -> Expr:
        return sqrt(self.square)


def sqrt(value: Any) -> Expr:
    return Power(value, HALF)


def plus(*terms: Any) -> Expr:
    flat = [part for term in map(written, terms) for part in (term.args if isinstance(term, Plus) else [term])]
    return Plus(*flat) if len(flat) > 1 else flat[0] if flat else sp.S.Zero


def minus(left: Any, right: Any) -> Expr:
    return plus(left, Negated(right))


def times(*factors: Any) -> Expr:
    """A row that cannot follow what precedes it opens a scalar, so that (X'X)⁻¹e'e means (X'X)⁻¹(e'e)."""
    factors = tuple(map(written, factors))
    if len(factors) > 1 and (isinstance(factors[0], Negated) or (factors[0].is_Rational and factors[0] < 0)):
        return Negated(times(factors[0].arg if isinstance(factors[0], Negated) else -factors[0], *factors[1:]))
    groups: list[tuple[list[Expr], Shape]] = [([], SCALAR)]
    for factor in factors:
        for part in factor.args if isinstance(factor, Times) else [factor]:
            _push(groups, part)
    flat = groups[0][0]
    if len(groups) > 1:
        raise _mismatch(times(*flat), groups[1][0][0])
    return Times(*flat) if len(flat) > 1 else flat[0] if flat else ONE


def _push(groups: list[tuple[list[Expr], Shape]], factor: Expr) -> None:
    members, so_far = groups[-1]
    product = product_shape(so_far, shape(factor))
    if product is None:
        if shape(factor)[0] is not ONE:
            raise _mismatch(times(*members), factor)
        groups.append(([factor], shape(factor)))
    elif product == SCALAR and len(groups) > 1:
        groups.pop()
        groups[-1][0].append(Times(*members, factor))
    else:
        members.append(factor)
        groups[-1] = (members, product)
