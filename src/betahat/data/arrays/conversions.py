"""Numbers of each kind to limbs, and back."""

from typing import Any

import numpy as np
from flint import arb, ctx

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import ENOUGH_BITS, PRECISIONS
from betahat.data.arrays.limbs import (
    BASE,
    DIGITS,
    MOST_LIMBS,
    Column,
    Unsuited,
    carried,
    grouping,
    of_integers,
    product,
)

_TENS = 10 ** np.arange(2 * DIGITS + 1)


def of_floats(whole: Any, bound: float) -> Any:
    """Limbs of whole numbers that are less than a bound, which is at most 2⁵³."""
    if bound <= BASE:
        return whole[None]
    limbs = np.zeros((3, len(whole)))
    limbs[0] = whole
    return carried(limbs)


def of_words(whole: Any, powers: Any) -> Any:
    """Limbs of 64-bit integers, each times its own power of ten, which is not negative."""
    within = powers if powers.max() < DIGITS else powers % DIGITS
    cuts = _TENS.take(2 * DIGITS - within)
    limbs = np.zeros((5, len(whole)))
    limbs[2] = high = whole // cuts
    limbs[0] = (whole - high * cuts) * _TENS.take(within)
    return shifted(carried(limbs), powers - within)


def integers(limbs: Any) -> list[int]:
    """Three limbs at a time fit a word."""
    parts = (limbs[start : start + 3].astype(np.int64) for start in range(0, len(limbs), 3))
    *lower, found = (BASE ** np.arange(len(part)) @ part for part in parts)
    for word in reversed(lower):
        found = found.astype(object) * BASE**3 + word.astype(object)
    return found.tolist()


def shifted(limbs: Any, powers: Any) -> Any:
    """Each integer times its own power of ten, which is not negative."""
    if not (most := int(powers.max())):
        return limbs
    if BASE ** len(limbs) * 10**most > BASE**MOST_LIMBS:
        raise Unsuited
    tens = grouping(most + 1).astype(float).take(powers, axis=1)
    return product(Column(limbs), Column(tens)).limbs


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
    return Column(of_integers(integers), denominator, error)
