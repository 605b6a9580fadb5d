"""Users' numbers as exact rationals, and results as text."""

import re
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Rational, Real

from flint import fmpq

from betahat.errors import BetahatError
from betahat.rounding import Number, significant

MOST_DIGITS = 30
LONGEST_NUMBER = 400
LARGEST_EXPONENT = 400
SHORT = 1e15  # No two decimals of 15 digits give the same float, so one that gives it back is the shortest.
TOO_LONG = f"is past the limit of {LONGEST_NUMBER} characters and an exponent of ±{LARGEST_EXPONENT}"

_TEXT = re.compile(r"[+-]?(?:\d+/0*[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)", re.ASCII)
_LONGEST_WHOLE = 12
_MILLION = 10**6


def exact(value: object) -> Fraction:
    """The rational that was written: the float 0.1 is 1/10. Text may be a decimal, with an exponent, or `p/q`."""
    return Fraction(*integer_ratio(value))


def integer_ratio(value: object) -> tuple[int, int]:
    """The two parts of `exact`, perhaps not in lowest terms. They are much quicker to get than a `Fraction`."""
    if type(value) is float:
        if abs(value) < SHORT / _MILLION and (top := round(value * _MILLION)) / _MILLION == value:
            return top, _MILLION
        if isfinite(value):
            return Decimal(repr(value)).as_integer_ratio()
    if isinstance(value, int | fmpq | Rational):
        return int(value.numerator), int(value.denominator)
    text = str(value).strip().replace("−", "-")
    if not isinstance(value, str | Real | Decimal) or not _TEXT.fullmatch(text):
        raise BetahatError(f"{text[:40]!r} is not a finite number")
    if is_too_long(text):
        raise BetahatError(f"{text[:40]!r} {TOO_LONG}")
    return Fraction(text).as_integer_ratio()


def is_too_long(text: str) -> bool:
    return len(text) > LONGEST_NUMBER or abs(int(text.lower().partition("e")[2] or 0)) > LARGEST_EXPONENT


def check_digits(digits: int) -> None:
    if not 1 <= digits <= MOST_DIGITS:
        raise BetahatError(f"the number of digits must be from 1 to {MOST_DIGITS}, not {digits}")


def shown(value: Number, digits: int) -> Decimal:
    """To significant digits, but with all of a whole part of moderate length. An exact value is not padded."""
    short = significant(value, digits)
    if short.is_finite() and digits <= short.adjusted() < _LONGEST_WHOLE:
        short = significant(value, short.adjusted() + 1)
        return Decimal(f"{short:f}")
    return short


def digits_near_one(value: Number | None, digits: int) -> int:
    """Enough digits that a share such as R² does not look perfect when it is not."""
    if value is None or value == 1 or significant(value, digits) != 1:
        return digits
    return min(MOST_DIGITS, 1 - significant(1 - Fraction(value), 1).adjusted())


def ratio(value: Fraction) -> str:
    """`p/q`, or `p` when whole. Unlike `str`, it takes integers of any length."""
    return str(Decimal(value.numerator)) + (f"/{Decimal(value.denominator)}" if value.denominator > 1 else "")
