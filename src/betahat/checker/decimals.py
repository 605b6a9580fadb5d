"""A decimal in an expression keeps the digits with which it was typed, since they say how it was rounded."""

from __future__ import annotations

from fractions import Fraction

import sympy as sp

from betahat.model import Expr, Named


def decimal(digits: str) -> Expr:
    """A decimal as it was typed, such as "1.690": it means its exact value and remembers its places."""
    value = Fraction(digits)
    return Named(sp.Rational(value.numerator, value.denominator), digits)


def is_decimal(expr: Expr) -> bool:
    return isinstance(expr, Named) and expr.definition.is_Rational and expr.name[0] in "0123456789."
