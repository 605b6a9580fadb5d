"""Arrays of numbers as cells. A float stands for the shortest decimal that gives it back, found here without text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from betahat.data.arithmetic.numbers import SHORT
from betahat.data.arrays import conversions
from betahat.data.arrays.decimals import Decimals
from betahat.data.arrays.limbs import Unsuited
from betahat.data.packed import Mask, Packed

_TENS = np.array([float(10**power) for power in range(23)])  # All that a float holds exactly.
_EXPONENT = 0x7FF << 52
_MARGIN = 1e-6  # Far more than the rounding in any distance below.


class Numbers(Packed):
    """Of doubles, or of integers."""

    def __init__(self, values: Any, spelling: Callable[[Any], str] = str) -> None:
        self.values, self.spelling = values, spelling

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Numbers:
        return Numbers(self.values[rows], self.spelling)

    def written(self) -> str:
        return "\n".join(map(self.spelling, self.values.tolist()))

    def filled(self) -> Mask:
        return b"\1" * len(self)

    def worded(self) -> str:
        return ""

    def decimals(self) -> Decimals | None:
        values, present = self.values, self.values == self.values
        if values.dtype != float:
            return Decimals(self, conversions.of_words(values, np.int64(0)), 0, present)
        values = values if present.all() else np.where(present, values, 0)
        if (largest := float(np.abs(values).max())) == np.inf:
            return None
        try:
            return Decimals(self, *(_short(values, largest) or _long(values)), present)
        except Unsuited:
            return None


def array_of(values: Any) -> Any:
    """A copy of a column that is all doubles or all integers, which its owner is then free to change. Else None."""
    if not hasattr(values, "dtype"):
        kinds = set(map(type, values))
        is_whole = kinds == {int} and max(map(abs, values)) < 2**63
        return np.array(values) if is_whole or kinds == {float} else None
    name = str(values.dtype).lower()
    array = values.to_numpy() if hasattr(values, "to_numpy") else values
    if type(array) is not np.ndarray or array.dtype.name != name:  # A library turns integers with gaps into floats.
        return None
    if name == "float64":
        return array.astype(float)
    return array.astype(np.int64) if array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64) else None


def _spelled(value: float) -> tuple[int, int]:
    """The digits of the shortest decimal, and its places."""
    mantissa, _, exponent = repr(float(value)).partition("e")
    whole, _, part = mantissa.partition(".")
    return int(whole + part), len(part) - int(exponent or 0)


def _short(values: Any, largest: float) -> tuple[Any, int] | None:
    """If the values have 15 digits at some common number of places. Each try takes those of a value that failed."""
    places = max(_spelled(values[0])[1], 1)
    while places < len(_TENS) and largest * 10**places < SHORT:
        whole = np.rint(values * _TENS[places])
        fails = whole / _TENS[places] != values  # The quotient is rounded just as the decimal would be.
        if not fails.any():
            return conversions.of_floats(whole, largest * 10**places + 1), places
        places = max(_spelled(values[fails.argmax()])[1], places + 1)
    return None


def _long(values: Any) -> tuple[Any, int]:
    """Each value is scaled exactly to 17 digits, then rounded to the fewest that keep it within half a float's step.

    A tie, a power of two, whose steps differ on its two sides, and a value too far from 1 are left to `repr`.
    """
    sizes = np.abs(values)
    is_usual = (sizes >= 1e-6) & (sizes < 1e16)
    usual = values if is_usual.all() else np.where(is_usual, values, 1.5)
    sizes = np.abs(usual)
    places = (17 - np.log10(sizes)).astype(np.intp)
    scales = _TENS.take(places, mode="clip")
    high, low = _exact_product(usual, scales)
    twos = (sizes.view(np.int64) & _EXPONENT).view(float)  # The power of two below each.
    reach = twos * scales * 2.0**-53
    whole = high.astype(np.int64)
    hundreds = whole // 100 * 100
    rest = (whole - hundreds) + low
    scaled = np.abs(high)
    is_sure = is_usual & (twos != sizes) & (places < len(_TENS)) & (scaled > 1e16) & (scaled < 1e17)
    last = np.rint(rest)
    is_tie = np.abs(last - rest) > 0.5 - _MARGIN
    for unit in (10, 100):
        nearest = np.rint(rest * (1 / unit)) * unit
        distance = np.abs(nearest - rest)
        is_near = distance < reach
        is_sure &= np.abs(distance - reach) > _MARGIN
        is_tie = (is_tie & ~is_near) | (is_near & (distance > unit / 2 - _MARGIN))
        last += (nearest - last) * is_near
    digits = (hundreds + last.astype(np.int64)) * is_usual
    places *= is_usual
    if len(rows := np.flatnonzero((is_tie | ~is_sure) & (values != 0))):
        digits[rows], places[rows] = zip(*map(_spelled, values[rows].tolist()), strict=True)
    most = max(int(places.max()), 0)
    return conversions.of_words(digits, (most - places) * (digits != 0)), most


def _exact_product(left: Any, right: Any) -> tuple[Any, Any]:
    """Dekker's: the rounded product, and what it lacks."""
    (a, b), (c, d), product = _halves(left), _halves(right), left * right
    return product, ((a * c - product) + a * d + b * c) + b * d


def _halves(values: Any) -> tuple[Any, Any]:
    spread = values * (2**27 + 1)
    high = spread - (spread - values)
    return high, values - high
