"""Sums of products of columns of limbs, over many blocks of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import iadd
from typing import Any

import numpy as np
from flint import arb, fmpq

from betahat.data.arithmetic.precision import Grid, Value
from betahat.data.arithmetic.products import summed
from betahat.data.arrays.limbs import BASE, MOST_TERMS, Column, Unsuited, pieces, stacked

_MOST_ROWS = 2**63 // BASE**2 - MOST_TERMS  # One more block then cannot overflow a word.
_MOST_LAYOUTS = 4  # Each holds a matrix, which is large for a wide table.

_Layout = tuple[tuple[int, Value], ...]  # For each column, its number of limbs and its denominator.


@dataclass
class _Total:
    """`errors` is 0, or a matrix of bounds on how far the sums are from the truth."""

    of_limbs: Any = 0
    errors: Any = 0
    rows: int = 0


class Sums:
    """Entry (i, j) is left[i]'right[j].

    Joining limbs into numbers takes longer than multiplying them, so blocks of one layout are first added as limbs.
    """

    def __init__(self) -> None:
        self._totals: dict[tuple[_Layout, _Layout], _Total] = {}
        self._earlier: list[Grid] = []

    def add(self, left: Sequence[Column], right: Sequence[Column]) -> None:
        first = stacked(left)
        second = first if right is left else stacked(right)
        if (rows := first.shape[1]) > MOST_TERMS:
            raise Unsuited
        total = self._totals.setdefault((_layout(left), _layout(right)), _Total())
        products = (first[:, piece] @ second[:, piece].T for piece in pieces(rows, len(first) * len(second)))
        total.of_limbs += reduce(iadd, products).astype(np.int64)
        total.rows += rows
        if any(column.error for column in (*left, *right)):
            (a, a_errors), (b, b_errors) = _sizes(left), _sizes(right)
            total.errors += np.outer(a_errors * rows, b + b_errors) + np.outer(a * rows, b_errors)
        if total.rows > _MOST_ROWS or len(self._totals) > _MOST_LAYOUTS:
            self._earlier, self._totals = [summed(self.grids())], {}

    def grids(self) -> Iterator[Grid]:
        """They add up to the sums over all the blocks."""
        yield from self._earlier
        for (left, right), total in self._totals.items():
            sums = _joined(_joined(total.of_limbs.astype(object), left).T, right).T
            scales = np.outer(*(np.array([scale for _, scale in side], object) for side in (left, right)))
            yield np.frompyfunc(_entry, 3, 1)(sums, total.errors, scales).tolist()


def _layout(columns: Sequence[Column]) -> _Layout:
    return tuple((len(column.limbs), column.denominator) for column in columns)


def _sizes(columns: Sequence[Column]) -> Any:
    return np.array([(column.bound, column.error) for column in columns], object).T


def _joined(of_limbs: Any, layout: _Layout) -> Any:
    """One row for each column, in place of one for each of its limbs."""
    values = np.array([[BASE**limb] for size, _ in layout for limb in range(size)], object)
    return np.add.reduceat(of_limbs * values, [0, *accumulate(size for size, _ in layout[:-1])])


def _entry(total: int, error: int, scale: Value) -> Value:
    if error:
        return arb(total, error) / scale
    return fmpq(total, scale) if isinstance(scale, int) else total / scale
