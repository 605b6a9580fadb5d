"""The `Decimal` of a result. A plain one refuses arithmetic with a `Fraction` or a float; this one takes both."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Decimal, getcontext, localcontext
from fractions import Fraction
from typing import Any

from betahat.rounding import significant

DIGITS = 40


def _mixing(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        operands = operands[::-1] if reflected else operands
        if not all(isinstance(operand, Decimal | Fraction | int | float) for operand in operands):
            return NotImplemented
        if any(isinstance(operand, float) for operand in operands):
            return function(*map(float, operands))
        digits = max(DIGITS, getcontext().prec)
        plain = (significant(x, 2 * digits) if isinstance(x, Fraction) else Decimal(x) for x in operands)
        with localcontext(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX):
            return Inexact(function(*plain))

    return method


class Inexact(Decimal):
    """With a float it gives a float, as a `Fraction` does. With other numbers it gives its like, to 40 digits."""

    __slots__ = ()

    __add__, __radd__ = _mixing(operator.add), _mixing(operator.add, True)
    __sub__, __rsub__ = _mixing(operator.sub), _mixing(operator.sub, True)
    __mul__, __rmul__ = _mixing(operator.mul), _mixing(operator.mul, True)
    __truediv__, __rtruediv__ = _mixing(operator.truediv), _mixing(operator.truediv, True)
    __floordiv__, __rfloordiv__ = _mixing(operator.floordiv), _mixing(operator.floordiv, True)
    __mod__, __rmod__ = _mixing(operator.mod), _mixing(operator.mod, True)
    __pow__, __rpow__ = _mixing(operator.pow), _mixing(operator.pow, True)
    __neg__, __pos__, __abs__ = _mixing(operator.neg), _mixing(operator.pos), _mixing(abs)
    sqrt, ln, exp = _mixing(Decimal.sqrt), _mixing(Decimal.ln), _mixing(Decimal.exp)
