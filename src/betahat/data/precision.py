"""The two kinds of working number, exact rationals and balls that enclose an irrational, and how they become results.

A result carries only digits that its ball guarantees.
"""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from betahat.data.inexact import DIGITS, Inexact
from betahat.rounding import Number, significant

Value = Any  # An fmpq or an arb.
Matrix = Any  # An fmpq_mat or an arb_mat.
Grid = list[list[Value]]

PRECISIONS = (256, 1024, 4096)
ENOUGH_BITS = 170
_NEGLIGIBLE = fmpq(1, 2**600)


def is_zero(value: Value) -> bool:
    return bool(value.contains(0) if isinstance(value, arb) else value == 0)


def is_exact(grid: Iterable[Iterable[Value]]) -> bool:
    return not any(isinstance(entry, arb) for row in grid for entry in row)


def matrix(grid: Grid) -> Matrix:
    return fmpq_mat(grid) if is_exact(grid) else arb_mat(grid)


def is_settled(value: Value, bits: int) -> bool:
    """Whether more precision would change nothing that we report. An apparent zero always gets a second look."""
    if not isinstance(value, arb) or value.is_zero():
        return True
    if is_zero(value):
        return bits > PRECISIONS[0] and bool(value.rad() < _NEGLIGIBLE)
    return bool(value.rel_accuracy_bits() >= ENOUGH_BITS)


def root(value: Value) -> Value:
    """The square root of a value that is not negative; rational if it can be."""
    if isinstance(value, arb):
        return fmpq(0) if is_zero(value) else value.sqrt()
    if value.p.is_square() and value.q.is_square():
        return fmpq(value.p.isqrt(), value.q.isqrt())
    return arb(value).sqrt()


def result(value: Value) -> Number:
    if not isinstance(value, arb):
        return Fraction(int(value.numerator), int(value.denominator))
    if is_zero(value):
        return Inexact(0)
    middle, _, exponent = value.mid_rad_10exp(DIGITS + 10)
    known = DIGITS if value.is_exact() else int(value.rel_accuracy_bits() * 0.3) - 1
    return Inexact(significant(Decimal(f"{middle}e{exponent}"), max(1, min(DIGITS, known))))


def results(values: Iterable[Value | Decimal | None]) -> tuple[Any, ...]:
    """None and infinity are results already."""
    return tuple(value if value is None or isinstance(value, Decimal) else result(value) for value in values)
