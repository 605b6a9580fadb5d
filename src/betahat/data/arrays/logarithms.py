"""The logarithms of a whole column, in limbs and with a bound on their error.

Each value is multiplied exactly by a few short factors, whose logarithms are in tables, until it is 1 + u for a tiny u.
A few terms of the series of log(1 + u) give the rest. Floats only choose the factors, so they cannot cause an error.
"""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from betahat.data.arrays import conversions, limbs
from betahat.data.arrays.limbs import BASE, FULL_SIZE, Column, Unsuited, product

# A factor is one of these whole numbers over a power of two. Each leaves the product within reach of the next.
_FACTORS = {
    2**8: range(25, 2**8 + 1),
    2**13: range(2**13 - 170, 2**13 + 170),
    2**20: range(2**20 - 70, 2**20 + 70),
    2**28: range(2**28 - 130, 2**28 + 130),
}
_BITS_IN_A_LIMB = 20
_FINEST = BASE**4  # With more places, a value could be so near 1 that its logarithm is lost in the error.


def log(column: Column) -> Column:
    values = limbs.approximately(column.limbs)
    if column.error or column.denominator > _FINEST or not values.min() > 0:
        raise Unsuited
    powers = np.log10(values).astype(np.intp)
    most, near = int(powers.max()), values / 10.0**powers
    found = [_looked_up(_decades(most, column.denominator, ctx.prec), powers)]
    factors = []
    for scale, choices in _FACTORS.items():
        factors.append(np.rint(scale / near).clip(choices[0], choices[-1]))
        near *= factors[-1] / scale
        found.append(_looked_up(_reciprocals(scale, ctx.prec), factors[-1].astype(np.intp) - choices[0]))
    near_one = Column(conversions.shifted(column.limbs, most - powers), 10**most)
    *first, last = _FACTORS
    for whole, scale in ((np.prod(factors[:-1], axis=0), int(np.prod(first))), (factors[-1], last)):
        near_one = product(near_one, Column(conversions.of_floats(whole, 2 * scale), scale))
    return _with_series(limbs.total(found), limbs.subtracted_from(1, near_one))


def _with_series(start: Column, t: Column) -> Column:
    """start + log(1 − t). The terms left out of −Σ tᵏ/k add up to less than twice a bound on the first of them."""
    most = fmpq(t.bound + t.error) / t.denominator
    if not most < fmpq(1, BASE):
        raise Unsuited
    powers, rest = [t], most**2
    while (size := FULL_SIZE + (rest.p.bit_length() - rest.q.bit_length()) // _BITS_IN_A_LIMB) > 0:
        powers.append(product(powers[-1], t, size + 1))
        rest *= most
    multiples = [fmpq(1), *(fmpq(-1, k) for k in range(1, len(powers) + 1))]
    denominator = start.denominator * BASE ** max(len(column.limbs) for column in (start, *powers))
    (found,) = limbs.combinations([multiples], [start, *powers], [denominator], FULL_SIZE)
    return replace(found, error=found.error + int((2 * rest * found.denominator).ceil()))


def _looked_up(table: Column, places: Any) -> Column:
    return replace(table, limbs=table.limbs.take(places, axis=1))


@cache
def _reciprocals(scale: int, bits: int) -> Column:
    return conversions.converted([arb(fmpq(scale, whole)).log() for whole in _FACTORS[scale]])


@lru_cache(maxsize=64)
def _decades(most: int, denominator: int, bits: int) -> Column:
    return conversions.converted([arb(fmpq(10**power) / denominator).log() for power in range(most + 1)])
