"""Rigorous arithmetic on whole columns of long numbers, in NumPy.

A column of integers is an array of limbs, lowest first: signed digits in base 10⁶. A product of two limbs, summed over
a block of rows, stays below 2⁵³, so floating-point arithmetic makes no rounding error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from math import lcm
from typing import Any

import numpy as np
from flint import arb, fmpq

from betahat.data.arithmetic.precision import Grid, Value

DIGITS = 6
BASE = 10**DIGITS
MOST_TERMS = 2**53 // BASE**2
MOST_LIMBS = 32
FULL_SIZE = 14  # So many limbs hold the first of the working precisions.
_MOST_IN_A_THREAD, _LEAST_PIECE = 2**18, 48
MOST_DIGITS = DIGITS * MOST_LIMBS


@dataclass(frozen=True)
class Column:
    """Integers over a denominator. Where they are rounded, `error` bounds how far each is from the truth."""

    limbs: Any
    denominator: Value = 1
    error: int = 0

    @cached_property
    def bound(self) -> int:
        return (int(np.abs(self.limbs[-1]).max()) + 1) * BASE ** (len(self.limbs) - 1)


class Unsuited(Exception):
    """These numbers are too long for limbs, or too far apart in size to share a denominator."""


def stacked(columns: Sequence[Column]) -> Any:
    """All their limbs. Rows a power of two apart would compete for the cache, and halve the speed of BLAS."""
    parts, length = [column.limbs for column in columns], columns[0].limbs.shape[1]
    return np.concatenate(parts, out=np.empty((sum(map(len, parts)), length + 8))[:, :length])


def pieces(length: int, products: int) -> list[slice]:
    """Of a block's rows, with so many products in each, such that BLAS does a piece in one thread.

    Its threads gain little here, and wait for each other many times longer than the work if another core is busy.
    """
    step = _MOST_IN_A_THREAD // products
    return [slice(at, at + step) for at in range(0, length, step)] if step >= _LEAST_PIECE else [slice(None)]


def grouped(digits: Any) -> Any:
    """Limbs from rows of decimal digits, lowest first."""
    return grouping(len(digits)) @ digits.astype(np.float32)


@cache
def grouping(count: int) -> Any:
    """The matrix that makes limbs of so many digits. Single precision holds a limb exactly."""
    limb, power = np.divmod(np.arange(count), DIGITS)
    return ((np.arange(limb[-1] + 1)[:, None] == limb) * 10**power).astype(np.float32)


def approximately(limbs: Any) -> Any:
    """As floats, of the right signs: a limb that is not zero outweighs all below it."""
    return float(BASE) ** np.arange(len(limbs)) @ limbs


def of_integers(integers: Sequence[int]) -> Any:
    texts = list(map(str, map(abs, integers)))
    size = max(map(len, texts))
    digits = np.frombuffer("".join([text.zfill(size) for text in texts]).encode(), np.uint8) - ord("0")
    signs = np.array([-1.0 if integer < 0 else 1.0 for integer in integers])
    return grouped(digits.reshape(len(texts), -1).T[::-1]) * signs


def _error(a: Column, b: Column) -> int:
    """Of the product of one integer from each."""
    return (a.error or b.error) and a.bound * b.error + b.bound * a.error + a.error * b.error


def carried(limbs: Any) -> Any:
    """In place, with every limb within about half the base of zero, and none to spare. The last must have room."""
    carry = np.empty(limbs.shape[1])
    for low, high in zip(limbs, limbs[1:], strict=False):
        np.rint(np.multiply(low, 1 / BASE, out=carry), out=carry)  # Any whole number would keep the value.
        high += carry
        carry *= BASE
        low -= carry
    used = len(limbs)
    while used > 1 and not limbs[used - 1].any():
        used -= 1
    return limbs[:used]


def product(left: Column, right: Column, size: int | None = None) -> Column:
    return dot([left], [right], size)


def dot(left: Sequence[Column], right: Sequence[Column], size: int | None = None) -> Column:
    """The sum of the products of pairs, all of which have one denominator.

    With a `size`, just so many of the leading limbs.
    """
    pairs = [sorted((a.limbs, b.limbs), key=len) for a, b in zip(left, right, strict=True)]
    if (terms := sum(len(short) for short, _ in pairs)) >= MOST_TERMS:
        raise Unsuited
    count = max(len(short) + len(long) - 1 for short, long in pairs)
    skipped = _skipped(count, size)
    limbs = np.empty((count - skipped + 2, left[0].limbs.shape[1]))
    filled = 0
    for short, long in pairs:
        for place, limb in enumerate(short, -skipped):
            part, start = long[max(-place, 0) :], max(place, 0)
            if filled:
                limbs[start : start + len(part)] += limb * part
            elif filled := len(part):  # The first part starts at the lowest limb, and need not be added to zeros.
                np.multiply(limb, part, out=limbs[:filled])
                limbs[filled:] = 0
    denominator, error = left[0].denominator * right[0].denominator, sum(map(_error, left, right))
    return _finished(Column(limbs, denominator, error), skipped, terms, size)


def _skipped(count: int, size: int | None) -> int:
    """Of so many sums of products of limbs, how many are too low to reach the leading ones."""
    return 0 if size is None else max(count - size - 2, 0)


def _finished(sums: Column, skipped: int, terms: int, size: int | None) -> Column:
    """From sums of at most so many products of limbs. Those that were skipped count as error."""
    denominator, error = sums.denominator, sums.error
    if skipped:
        denominator, error = fmpq(denominator) / BASE**skipped, error // BASE**skipped + 2 * terms * BASE
    found = Column(carried(sums.limbs), denominator, error)
    return found if size is None else shortened(found, size)


def total(columns: Sequence[Column]) -> Column:
    """Of columns that have one denominator."""
    limbs = np.zeros((max(len(column.limbs) for column in columns) + 1, columns[0].limbs.shape[1]))
    for column in columns:
        limbs[: len(column.limbs)] += column.limbs
    return Column(carried(limbs), columns[0].denominator, sum(column.error for column in columns))


def constant(numerator: int, like: Column, denominator: Value = 1, error: int = 0) -> Column:
    digits = of_integers([numerator])
    return Column(np.broadcast_to(digits, (len(digits), like.limbs.shape[1])), denominator, error)


def negative(column: Column) -> Column:
    return Column(-column.limbs, column.denominator, column.error)


def add(left: Column, right: Column) -> Column:
    common = lcm(*(int(fmpq(column.denominator).p) for column in (left, right)))
    factors = ((column, int(common / fmpq(column.denominator))) for column in (left, right))
    return total([column if by == 1 else product(column, constant(by, column, by)) for column, by in factors])


def shortened(column: Column, size: int) -> Column:
    """With just so many of the leading limbs."""
    if (dropped := len(column.limbs) - size) <= 0:
        return column
    scale = BASE**dropped
    return Column(column.limbs[dropped:], fmpq(column.denominator) / scale, column.error // scale + 2)


def combinations(
    multiples: Grid, columns: Sequence[Column], denominators: Sequence[Value], size: int | None = None
) -> list[Column]:
    """For each row of multiples, the sum of the columns times those, to within their bounds over its denominator."""
    parts = stacked(columns)
    if len(parts) >= MOST_TERMS:
        raise Unsuited
    found = []
    for row, denominator in zip(multiples, denominators, strict=True):
        scaled = [arb(by) * denominator / column.denominator for by, column in zip(row, columns, strict=True)]
        integers = [ball.mid().floor().unique_fmpz() for ball in scaled]
        error = sum(
            (column.bound + column.error) * (1 + ball.rad().ceil().unique_fmpz()) + abs(top) * column.error
            for column, ball, top in zip(columns, scaled, integers, strict=True)
        )
        digits = of_integers(integers)
        placed = np.zeros((len(digits) + max(len(column.limbs) for column in columns) + 1, len(parts)))
        places = ((at, limb) for at, column in enumerate(columns) for limb in range(len(column.limbs)))
        for place, (at, limb) in enumerate(places):
            placed[limb : limb + len(digits), place] = digits[:, at]
        count = 1 + int(np.flatnonzero(placed.any(axis=1)).max(initial=0))
        placed = placed[(skipped := _skipped(count, size)) : count + 2]
        sums = np.empty((len(placed), parts.shape[1]))
        for rows in pieces(parts.shape[1], placed.size):
            np.matmul(placed, parts[:, rows], out=sums[:, rows])
        found.append(_finished(Column(sums, denominator, int(error)), skipped, len(parts), size))
    return found


def subtracted_from(value: int, column: Column) -> Column:
    scaled = value * fmpq(column.denominator)
    return total([negative(column), constant(scaled.floor(), column, column.denominator, int(scaled.q > 1))])


def quotient(top: Column, bottom: Column, size: int) -> Column:
    """By long division, of at most `size` limbs by positive numbers, to that many limbs.

    Floats guess each limb. Whatever they guess, the remainder is exact, and it is counted as error.
    """
    length = len(bottom.limbs)
    divisors = approximately(bottom.limbs) / float(BASE) ** (length - 1)
    if not divisors.min() > 1e-9 * divisors.max() > 0:
        raise Unsuited
    least = Fraction(0.99 * divisors.min()) * BASE ** (length - 1) - int(bottom.error)
    steps = size + 4
    shift = steps + length - 3 - len(top.limbs)  # Two limbs of room keep the first guess small.
    rest, found = np.zeros((steps + length, len(divisors))), np.zeros((steps + 1, len(divisors)))
    rest[shift : shift + len(top.limbs)] = top.limbs
    for place in reversed(range(steps)):
        end = place + length
        leading = rest[max(end - 5, 0) : end]
        found[place] = np.rint(approximately(leading) / (divisors * float(BASE) ** (len(leading) - 1)))
        rest[place:end] -= found[place] * bottom.limbs
        if least <= 0 or np.abs(found[place]).max() > 10 * BASE or np.abs(rest[end - 1]).max() > 1000 * BASE:
            raise Unsuited  # Sums of such products might be rounded.
        if place:
            rest[end - 2] += rest[end - 1] * BASE
            rest[end - 1] = 0
    whole, remainder = Column(carried(found)), Column(carried(rest[: length + 1]))
    error = int(remainder.bound + top.error * BASE**shift + whole.bound * bottom.error) // least + 1
    return shortened(Column(whole.limbs, fmpq(top.denominator) * BASE**shift / bottom.denominator, error), size)
