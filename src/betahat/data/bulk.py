"""The sums of products of a large table, as rigorous as those of a small one, but a whole column at a time in NumPy.

A column of integers is an array of limbs, lowest first: digits in base 10⁶, each with the sign of its number. A product
of two limbs, summed over a block of rows, stays below 2⁵³, so floating-point arithmetic makes no rounding error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz_mat

from betahat.data import vectors
from betahat.data.block import Block, key_of
from betahat.data.precision import ENOUGH_BITS, PRECISIONS, Grid, Value
from betahat.errors import BetahatError
from betahat.formula import Expression, Indicator, Operation, Variable

_DIGITS = 6
_BASE = 10**_DIGITS
_MOST_ROWS = 2**53 // _BASE**2
_MOST_LIMBS = 32


@dataclass(frozen=True)
class _Column:
    """Integers over a denominator. For irrational values, `error` bounds how far each integer is from the truth."""

    limbs: Any
    denominator: int = 1
    error: int = 0

    @cached_property
    def bound(self) -> int:
        return (int(np.abs(self.limbs[-1]).max()) + 1) * _BASE ** (len(self.limbs) - 1)


class _Unsuited(Exception):
    """These numbers are too long for limbs, or too far apart in size to share a denominator."""


def gram(block: Block, columns: Sequence[Expression], weights: Expression | None) -> Grid | None:
    """Z'WZ for these columns Z. None if the numbers are unsuited, or if some row has no value."""

    @cache
    def value(node: Expression) -> _Column:
        match node:
            case Variable() if "/" not in block.cells[key_of(node)]:
                return _parsed(vectors.without_exponents(block.cells[key_of(node)]))
            case Indicator(name, level):
                codes, levels = coded(name)
                return _Column((codes == levels.get(level, -1)).astype(float)[None])
            case Operation("*", (left, right)):
                return _product(value(left), value(right))
            case Operation("**", (base, Fraction(denominator=1) as power)) if 0 < power <= _MOST_LIMBS:
                return _product(value(base), value(Operation("**", (base, power - 1)))) if power > 1 else value(base)
            case Fraction() if node == 1:
                return _Column(np.ones((1, len(block.rows))))
        return _converted(*block.evaluate([("", node)]))

    @cache
    def coded(name: str) -> tuple[Any, dict[str, int]]:
        cells = block.cells[name, True].split("\n")
        levels = {level: code for code, level in enumerate(set(cells))}
        return np.array([levels[cell] for cell in cells]), levels

    if len(block.rows) > _MOST_ROWS:
        return None
    try:
        left = [value(column) for column in columns]
        right = left if weights is None else [_product(value(weights), column) for column in left]
    except (_Unsuited, BetahatError):
        return None
    finally:
        value.cache_clear()  # It refers to itself, so its arrays would otherwise wait for the garbage collector.
    first = np.concatenate([column.limbs for column in left])
    second = first if right is left else np.concatenate([column.limbs for column in right])
    of_limbs = fmpz_mat((first @ second.T).astype(np.int64).tolist())
    sums = (_place_values(left) * of_limbs * _place_values(right).transpose()).tolist()

    def entry(total: int, a: _Column, b: _Column) -> Value:
        denominator, error = a.denominator * b.denominator, _error(a, b) * len(block.rows)
        return arb(total, error) / denominator if error else fmpq(total, denominator)

    return [
        [entry(total, a, b) for total, b in zip(row, right, strict=True)] for row, a in zip(sums, left, strict=True)
    ]


def _place_values(columns: Sequence[_Column]) -> fmpz_mat:
    """The matrix that adds each column's limbs back together."""
    values = [(row, _BASE**limb) for row, column in enumerate(columns) for limb in range(len(column.limbs))]
    matrix = fmpz_mat(len(columns), len(values))
    for place, (row, value) in enumerate(values):
        matrix[row, place] = value
    return matrix


def _parsed(text: str) -> _Column:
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
    if len(offsets) > _DIGITS * _MOST_LIMBS:
        raise _Unsuited
    digits = characters.take(points + offsets, mode="clip") - ord("0")
    digits *= (-before <= offsets) & (offsets <= after)
    return _Column(_grouping(len(offsets)) @ digits.astype(np.float32) * np.where(is_negative, -1.0, 1.0), 10**places)


@cache
def _grouping(count: int) -> Any:
    """The matrix that makes limbs of so many digits. Single precision holds a limb exactly."""
    limb, power = np.divmod(np.arange(count), _DIGITS)
    return ((np.arange(limb[-1] + 1)[:, None] == limb) * 10**power).astype(np.float32)


def _converted(vector: vectors.Vector) -> _Column:
    if isinstance(vector, vectors.Exact):
        integers, denominator, error = vector.numerators, vector.denominator, 0
    elif ctx.prec > PRECISIONS[0]:  # A second look at an apparent zero must not share one error among all rows.
        raise _Unsuited
    else:
        denominator = 2**ctx.prec
        scale = arb(denominator)
        scaled = [ball * scale for ball in vector]
        integers = [ball.mid().floor().unique_fmpz() for ball in scaled]
        error = 1 + int(sum(scaled, arb(0)).rad().ceil().unique_fmpz())  # A sum's radius is at least any term's.
        least = error << ENOUGH_BITS
        if any(abs(top) < least and not ball.is_zero() for top, ball in zip(integers, vector, strict=True)):
            raise _Unsuited
    if max(map(abs, integers)) >= _BASE**_MOST_LIMBS:
        raise _Unsuited
    return _Column(_parsed("\n".join(map(str, integers))).limbs, denominator, error)


def _error(a: _Column, b: _Column) -> int:
    """Of the product of one integer from each."""
    return (a.error or b.error) and a.bound * b.error + b.bound * a.error + a.error * b.error


def _product(left: _Column, right: _Column) -> _Column:
    size = len(left.limbs) + len(right.limbs)
    if size > _MOST_LIMBS:
        raise _Unsuited
    limbs = np.zeros((size, left.limbs.shape[1]))
    for place, limb in enumerate(left.limbs):
        limbs[place : place + len(right.limbs)] += limb * right.limbs
    for place in range(size - 1):
        carry = np.trunc(limbs[place] / _BASE)
        limbs[place] -= carry * _BASE
        limbs[place + 1] += carry
    used = 1 + max(np.flatnonzero(limbs.any(axis=1)), default=0)
    return _Column(limbs[:used], left.denominator * right.denominator, _error(left, right))
