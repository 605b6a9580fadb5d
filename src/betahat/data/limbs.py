"""Rigorous arithmetic on whole columns of long numbers, in NumPy.

A column of integers is an array of limbs, lowest first: signed digits in base 10⁶. A product of two limbs, summed over
a block of rows, stays below 2⁵³, so floating-point arithmetic makes no rounding error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz_mat

from betahat.data import vectors
from betahat.data.precision import ENOUGH_BITS, PRECISIONS, Grid, Value

_DIGITS = 6
BASE = 10**_DIGITS
MOST_TERMS = 2**53 // BASE**2
MOST_LIMBS = 32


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


def inner_products(left: Sequence[Column], right: Sequence[Column]) -> Grid:
    """Entry (i, j) is left[i]'right[j]."""
    first = np.concatenate([column.limbs for column in left])
    second = first if right is left else np.concatenate([column.limbs for column in right])
    if (count := first.shape[1]) > MOST_TERMS:
        raise Unsuited
    of_limbs = fmpz_mat((first @ second.T).astype(np.int64).tolist())
    sums = (_place_values(left) * of_limbs * _place_values(right).transpose()).tolist()

    def entry(total: int, a: Column, b: Column) -> Value:
        error = _error(a, b) * count
        return (arb(total, error) if error else fmpq(total)) / (a.denominator * b.denominator)

    return [
        [entry(total, a, b) for total, b in zip(row, right, strict=True)] for row, a in zip(sums, left, strict=True)
    ]


def _place_values(columns: Sequence[Column]) -> fmpz_mat:
    """The matrix that adds each column's limbs back together."""
    values = [(row, BASE**limb) for row, column in enumerate(columns) for limb in range(len(column.limbs))]
    matrix = fmpz_mat(len(columns), len(values))
    for place, (row, value) in enumerate(values):
        matrix[row, place] = value
    return matrix


def parsed(text: str) -> Column:
    """From decimals, one a line. They are aligned at their points, so that each digit has the place of its row."""
    characters = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    breaks, marks = np.flatnonzero(characters == ord("\n")), np.flatnonzero(characters == ord("."))
    starts, ends, points = breaks[:-1] + 1, breaks[1:], marks
    if len(marks) < len(ends):
        points = ends.copy()
        points[np.searchsorted(ends, marks)] = marks
    first = characters[starts]
    is_negative = first == ord("-")
    before = (points - starts - (is_negative | (first == ord("+")))).astype(np.int16)
    after = (ends - points - 1).astype(np.int16)
    places = max(int(after.max()), 0)
    offsets = np.r_[places:0:-1, -1 : -int(before.max()) - 1 : -1].astype(np.int16)[:, None]
    if len(offsets) > _DIGITS * MOST_LIMBS:
        raise Unsuited
    digits = characters.take(points + offsets, mode="clip") - ord("0")
    digits *= (-before <= offsets) & (offsets <= after)
    return Column(_grouping(len(offsets)) @ digits.astype(np.float32) * np.where(is_negative, -1.0, 1.0), 10**places)


@cache
def _grouping(count: int) -> Any:
    """The matrix that makes limbs of so many digits. Single precision holds a limb exactly."""
    limb, power = np.divmod(np.arange(count), _DIGITS)
    return ((np.arange(limb[-1] + 1)[:, None] == limb) * 10**power).astype(np.float32)


def converted(vector: vectors.Vector) -> Column:
    if isinstance(vector, vectors.Exact):
        integers, denominator, error = vector.numerators, vector.denominator, 0
    elif ctx.prec > PRECISIONS[0]:  # A second look at an apparent zero must not share one error among all rows.
        raise Unsuited
    else:
        denominator = 2**ctx.prec
        scale = arb(denominator)
        scaled = [ball * scale for ball in vector]
        integers = [ball.mid().floor().unique_fmpz() for ball in scaled]
        error = 1 + int(sum(scaled, arb(0)).rad().ceil().unique_fmpz())  # A sum's radius is at least any term's.
        least = error << ENOUGH_BITS
        if any(abs(top) < least and not ball.is_zero() for top, ball in zip(integers, vector, strict=True)):
            raise Unsuited
    if max(map(abs, integers)) >= BASE**MOST_LIMBS:
        raise Unsuited
    return Column(parsed("\n".join(map(str, integers))).limbs, denominator, error)


def _limbs(integers: Sequence[int]) -> Any:
    """Of just a few."""
    texts = [str(abs(integer)) for integer in integers]
    size = -(-max(map(len, texts)) // _DIGITS)
    digits = np.frombuffer("".join(text.zfill(size * _DIGITS) for text in texts).encode(), np.uint8) - ord("0")
    signs = [-1.0 if integer < 0 else 1.0 for integer in integers]
    return _grouping(size * _DIGITS) @ digits.reshape(len(texts), -1).T[::-1] * signs


def _error(a: Column, b: Column) -> int:
    """Of the product of one integer from each."""
    return (a.error or b.error) and a.bound * b.error + b.bound * a.error + a.error * b.error


def _carried(limbs: Any) -> Any:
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


def _convolved(total: Any, left: Any, right: Any) -> None:
    short, long = sorted((left, right), key=len)
    for place, limb in enumerate(short):
        total[place : place + len(long)] += limb * long


def product(left: Column, right: Column) -> Column:
    return dot([left], [right])


def dot(left: Sequence[Column], right: Sequence[Column]) -> Column:
    """The sum of the products of pairs, all of which have one denominator."""
    pairs = list(zip(left, right, strict=True))
    if sum(min(len(a.limbs), len(b.limbs)) for a, b in pairs) >= MOST_TERMS:
        raise Unsuited
    limbs = np.zeros((max(len(a.limbs) + len(b.limbs) for a, b in pairs) + 1, left[0].limbs.shape[1]))
    for a, b in pairs:
        _convolved(limbs, a.limbs, b.limbs)
    return Column(_carried(limbs), left[0].denominator * right[0].denominator, sum(_error(a, b) for a, b in pairs))


def shortened(column: Column, size: int) -> Column:
    """With just so many of the leading limbs."""
    if (dropped := len(column.limbs) - size) <= 0:
        return column
    scale = BASE**dropped
    return Column(column.limbs[dropped:], fmpq(column.denominator) / scale, column.error // scale + 2)


def combinations(multiples: Grid, columns: Sequence[Column], denominators: Sequence[Value]) -> list[Column]:
    """For each row of multiples, the sum of the columns times those, to within their bounds over its denominator."""
    stacked = np.concatenate([column.limbs for column in columns])
    if len(stacked) >= MOST_TERMS:
        raise Unsuited
    found = []
    for row, denominator in zip(multiples, denominators, strict=True):
        scaled = [arb(size) * denominator / column.denominator for size, column in zip(row, columns, strict=True)]
        integers = [ball.mid().floor().unique_fmpz() for ball in scaled]
        error = sum(
            (column.bound + column.error) * (1 + ball.rad().ceil().unique_fmpz()) + abs(top) * column.error
            for column, ball, top in zip(columns, scaled, integers, strict=True)
        )
        digits = _limbs(integers)
        shifted = np.zeros((len(digits) + max(len(column.limbs) for column in columns) + 1, len(stacked)))
        places = ((at, limb) for at, column in enumerate(columns) for limb in range(len(column.limbs)))
        for place, (at, limb) in enumerate(places):
            shifted[limb : limb + len(digits), place] = digits[:, at]
        found.append(Column(_carried(shifted @ stacked), denominator, int(error)))
    return found


def subtracted_from(value: int, column: Column) -> Column:
    digits = _limbs([(value * fmpq(column.denominator)).floor()])
    limbs = np.zeros((max(len(digits), len(column.limbs)) + 1, column.limbs.shape[1]))
    limbs[: len(digits)] = digits
    limbs[: len(column.limbs)] -= column.limbs
    return Column(_carried(limbs), column.denominator, column.error + 1)


def reciprocal(column: Column, size: int) -> Column:
    """Of numbers d in (0, 1], to so many limbs, by Newton's method from floats.

    Whatever r is, with δ = 1 − dr the reciprocal is r + rδ + rδ²/(1 − δ). The last term is counted as error.
    """
    leading = shortened(column, 5)
    floats = float(BASE) ** np.arange(len(leading.limbs)) @ leading.limbs / float(leading.denominator)
    if not floats.min() > 1e-9:
        raise Unsuited
    scale = int(1e15 * floats.min())
    limbs = np.zeros((3, len(floats)))
    limbs[0] = np.rint(scale / floats)
    found, known = Column(_carried(limbs), scale), 2
    while known < size:
        known = min(2 * known + 1, size)
        guess = Column(found.limbs, found.denominator)
        near_one = shortened(product(shortened(column, known + 1), guess), known + 1)
        delta = subtracted_from(1, near_one)
        most = fmpq(delta.bound + delta.error) / delta.denominator
        if not 2 * most < 1:
            raise Unsuited
        found = product(guess, subtracted_from(2, near_one))
        rest = 2 * most**2 * guess.bound / guess.denominator * found.denominator
        found = shortened(Column(found.limbs, found.denominator, found.error + int(rest.ceil())), known + 1)
    return found
