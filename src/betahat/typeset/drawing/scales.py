"""The range of an axis, and its round ticks. The arithmetic is exact, so values may be of any size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count
from math import ceil, floor, log10
from typing import Any

from betahat.model import Power
from betahat.typeset.picture import Axis

_MARGIN = Fraction(1, 20)
_MOST_TICKS, _MOST_DIGITS = 8, 7


@dataclass(frozen=True)
class Scale:
    low: Fraction
    high: Fraction
    ticks: Sequence[tuple[Fraction, Any]] = ()
    title: Any = ""

    def share(self, value: Any) -> float:
        """0 at the low end, and 1 at the high end."""
        return float((Fraction(value) - self.low) / (self.high - self.low))


def _magnitude(value: Fraction) -> int:
    return floor(log10(value.numerator) - log10(value.denominator) + 1e-9)


def _numeral(value: Fraction, places: int) -> str:
    return f"{Decimal(f'{round(value * 10**places)}e-{places}'):f}".replace("-", "−")


def _numbered(axis: Axis, low: Fraction, high: Fraction, step: Fraction) -> Scale:
    """What the ticks have in common, be it leading digits or a power of ten, goes into the title."""
    values = [step * multiple for multiple in range(ceil(low / step), floor(high / step) + 1)]
    if axis.logarithmic:
        return Scale(low, high, [(value, Power(10, int(value))) for value in values], axis.title)
    title, origin, last = axis.title, Fraction(0), _magnitude(step)
    if _magnitude(max(-low, high)) - last >= _MOST_DIGITS:
        unit = Fraction(10) ** (last + 2)
        origin = unit * round((low + high) / 2 / unit)
        digits = str(abs(origin / unit))
        short = Decimal(f"{digits.rstrip('0')}e{last + 2 + len(digits) - len(digits.rstrip('0'))}")
        title = (title, " − " if origin > 0 else " + ", short)
    first = _magnitude(max(origin - low, high - origin))
    power = first if first >= 6 or first < -3 else 0
    if power:
        title = (title, ", in units of ", Power(10, power))
    ticks = [(value, _numeral((value - origin) / Fraction(10) ** power, max(0, power - last))) for value in values]
    return Scale(low, high, ticks, title)


def _steps(least: Fraction) -> Iterator[Fraction]:
    steps = (factor * Fraction(10) ** power for power in count(_magnitude(least)) for factor in (1, 2, 5))
    return (step for step in steps if step >= least)


def scale(axis: Axis, values: Iterable[Any], length: float, room: Callable[[Any], float]) -> Scale:
    """For an axis of this `length`, on which a tick's label needs `room`."""
    if axis.levels:
        ticks = [(Fraction(place), level) for place, level in enumerate(axis.levels)]
        return Scale(Fraction(-3, 5), len(ticks) - Fraction(2, 5), ticks, axis.title)
    exact = set(map(Fraction, values))
    low, high = min(exact), max(exact)
    margin = _MARGIN * (high - low) or abs(high) / 2 or Fraction(1)
    low, high = low - margin, high + margin
    least = max((high - low) / _MOST_TICKS, Fraction(axis.logarithmic or axis.whole))
    for step in _steps(least):
        found = _numbered(axis, low, high, step)
        if len(found.ticks) < 2:  # One tick gives no scale, so the range grows to take in two.
            first = round((low + high - step) / 2 / step) * step
            return _numbered(axis, min(low, first), max(high, first + step), step)
        if max(room(text) for _, text in found.ticks) <= length * float(step / (high - low)):
            break
    return found
