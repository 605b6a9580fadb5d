"""Numbers in a template: exact arithmetic, and rounding for display."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

from betahat.data.arithmetic.numbers import MOST_DIGITS, check_digits
from betahat.data.prediction import Interval
from betahat.errors import BetahatError
from betahat.lectures import limits
from betahat.lessons.fit_example.numbers import Numbers, some
from betahat.model import Node, Variable, blocks, is_scalar, to_sympy, written
from betahat.model.views import Rounded
from betahat.rounding import rounded, significant

_MOST_ROWS = 12


class Numeral(Decimal):
    """A number with just the digits to be shown, and the `value` that it stands for."""

    value: Any

    @property
    def is_rounded(self) -> bool:
        return self.is_finite() and self != self.value


def is_number(value: Any) -> bool:
    return isinstance(value, (int, float, Fraction, Decimal)) and not isinstance(value, bool)


def exact(value: Any) -> Fraction:
    """The float 0.1 is 1/10."""
    return Fraction(repr(value) if isinstance(value, float) else value)


def _as_result(value: Any) -> Fraction | Decimal:
    return value if isinstance(value, Decimal) else exact(value)


def as_expression(value: Any) -> Any:
    """A number of a fit, or a list or the rows of them, as mathematics. Anything else stays as it is."""
    if isinstance(value, Decimal) and (isinstance(value, Numeral) or not value.is_finite()):
        return value
    if is_matrix(value):
        return _matrix(value, None)
    return Numbers()(_as_result(value)) if is_number(value) else value


def is_matrix(value: Any) -> bool:
    if not isinstance(value, (list, tuple)) or not value or isinstance(value, Interval):
        return False
    if isinstance(value[0], (list, tuple)):
        rows = [row for row in value if isinstance(row, (list, tuple)) and len(row) == len(value[0]) > 0]
        return len(rows) == len(value) and all(is_number(cell) for row in rows for cell in row)
    return all(map(is_number, value))


def _matrix(value: Any, form: Callable[[Any], Any] | None) -> Any:
    rows = [row if isinstance(row, (list, tuple)) else [row] for row in value]
    shown = [... if at is ... else [*map(_as_result, rows[at])] for at in some(len(rows), _MOST_ROWS)]
    return Numbers().matrix(Variable("A", len(rows), len(rows[0])), shown, form=form)


def operand(value: Any) -> Any:
    """For SymPy's operators, which must never be given text."""
    if is_number(value):
        return sp.Rational(exact(value))
    if isinstance(value, (list, tuple)):
        return blocks([[*map(operand, row if isinstance(row, (list, tuple)) else [row])] for row in value])
    if not isinstance(value, sp.Expr):
        raise BetahatError(f"arithmetic needs numbers or mathematics, not {str(value)[:40]!r}")
    return value


def calculated(operate: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Of two numbers, a fraction where that is exact, and otherwise a decimal, as in a fit."""
    if isinstance(left, Numeral) or isinstance(right, Numeral):
        raise BetahatError("this rounds before it calculates; put brackets round it, as in (a / b) | number(3)")
    in_numbers = is_number(left) and is_number(right)
    sides = [*map(exact if in_numbers else operand, (left, right))]
    if operate is operator.pow:
        limits.check_power(*sides)
        if in_numbers and sides[1].denominator > 1:
            return _evaluated(operand(left) ** operand(right))
    try:
        value = operate(*sides)
    except ZeroDivisionError:
        raise BetahatError("this divides by zero") from None
    if in_numbers and Decimal in (type(left), type(right)):
        return significant(Fraction(value), MOST_DIGITS)
    return int(value) if in_numbers and value.denominator == 1 else value


def _evaluated(value: sp.Expr) -> Fraction | Decimal:
    if not value.is_real:
        raise BetahatError(f"{value} is not a real number")
    return Fraction(value.p, value.q) if value.is_Rational else Decimal(str(value.evalf(MOST_DIGITS + 5)))


def _shown(value: Any, rounding: Callable[[Any], Decimal], places: int, digits: int) -> Any:
    if isinstance(value, Interval):
        return Interval(*(_shown(end, rounding, places, digits) for end in value))
    if is_matrix(value):
        return _matrix(value, lambda cell: Rounded(sp.Rational(exact(cell)), places, digits))
    if isinstance(value, Node) and is_scalar(value) and not value.free:
        value = to_sympy(value, unfold=True)
    if isinstance(value, sp.Expr) and not value.is_Matrix and value.is_number:
        value = _evaluated(value)
    if isinstance(value, sp.Expr):
        return Rounded(written(value), places, digits)
    if value is not None and not is_number(value):
        raise BetahatError(
            "only a number, a matrix or an expression can be rounded; a table or an equation takes digits="
        )
    if value is None or (isinstance(value, Decimal) and not value.is_finite()):
        numeral = Numeral("NaN" if value is None else value)
    else:
        numeral = Numeral(rounding(value := exact(value)))
    numeral.value = value
    return numeral


def number(value: Any, digits: int = 3) -> Any:
    """To significant digits, with the zeros that they call for: 3.60."""
    check_digits(digits)

    def rounding(value: Fraction) -> Decimal:
        short = significant(value, digits)
        last = short.adjusted() + 1 - digits
        return rounded(short, max(-last, 0)) if last <= 0 or short.adjusted() < 6 else _padded(short, digits)

    return _shown(value, rounding, 0, digits)


def _padded(value: Decimal, digits: int) -> Decimal:
    return Decimal(f"{value:.{digits - 1}e}")


def decimals(value: Any, places: int = 0) -> Any:
    """To places after the point. What would show as zero, and is not, keeps two digits."""
    if not 0 <= places <= MOST_DIGITS:
        raise BetahatError(f"the number of places must be from 0 to {MOST_DIGITS}, not {places}")
    return _shown(value, lambda number: rounded(number, places), places, 0)
