"""The two kinds of working number, exact rationals and balls that enclose an irrational, and how they become results.

A result carries only digits that its ball guarantees.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from betahat.data.arithmetic.inexact import DIGITS, Inexact
from betahat.errors import BetahatError
from betahat.precision import working
from betahat.rounding import Number, significant

Value = Any  # An fmpq or an arb.
Matrix = Any  # An fmpq_mat or an arb_mat.
Grid = list[list[Value]]
T = TypeVar("T")

PRECISIONS = (256, 1024, 4096)
ENOUGH_BITS = 170
_NEGLIGIBLE = fmpq(1, 2**600)


def is_zero(value: Value) -> bool:
    return bool(value.contains(0) if isinstance(value, arb) else value == 0)


def is_exact(grid: Iterable[Iterable[Value]]) -> bool:
    return not any(isinstance(entry, arb) for row in grid for entry in row)


def matrix(grid: Grid) -> Matrix:
    return fmpq_mat(grid) if is_exact(grid) else arb_mat(grid)


def rational_matrix(rows: Iterable[Iterable[Number]]) -> Matrix:
    """Of results. An irrational one counts as the digits that are reported of it."""
    return fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in row] for row in rows])


def is_settled(value: Value, bits: int) -> bool:
    """Whether more precision would change nothing that we report. An apparent zero always gets a second look."""
    if not isinstance(value, arb) or value.is_zero():
        return True
    if is_zero(value):
        return bits > PRECISIONS[0] and bool(value.rad() < _NEGLIGIBLE)
    return bool(value.rel_accuracy_bits() >= ENOUGH_BITS)


def precisely(compute: Callable[[], T]) -> T:
    """At the least precision that is enough. Too little is a `ZeroDivisionError`, as in FLINT's own solver."""
    for bits in PRECISIONS:
        with working(bits), suppress(ZeroDivisionError):
            return compute()
    raise BetahatError(f"the values span too wide a range to be fitted with {PRECISIONS[-1]:,} bits; rescale them")


def settled(values: Iterable[Value]) -> list[Value]:
    """Within `precisely`: the values, once more precision would change nothing. An apparent zero is then zero."""
    values = list(values)
    if not all(is_settled(value, ctx.prec) for value in values):
        raise ZeroDivisionError
    return [fmpq(0) if is_zero(value) else value for value in values]


def look_again() -> None:
    """Within `precisely`: what seems to be zero at the first precision is computed once more."""
    if ctx.prec == PRECISIONS[0]:
        raise ZeroDivisionError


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
