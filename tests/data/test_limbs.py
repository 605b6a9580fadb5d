"""Each operation on limbs must enclose the true value, and closely."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from flint import arb, fmpq

from betahat.data.arithmetic.products import summed
from betahat.data.arithmetic.vectors import Exact
from betahat.data.arrays import conversions, limbs, sums
from betahat.data.arrays.limbs import BASE, MOST_TERMS, Column, Unsuited
from betahat.data.arrays.logarithms import log
from betahat.precision import working


def column(integers, denominator=1):
    return conversions.converted(Exact(list(integers), denominator))


def some(digits, seed=0):
    """Positive, with the limbs that are likeliest to overflow."""
    random = Random(seed)
    edges = [10**digits - 1, 10 ** (digits - 1), (10**digits - 1) // 2]
    return edges + [random.randrange(10 ** max(digits - 3, 0), 10**digits) for _ in range(50)]


def assert_encloses(found, expected, digits=None):
    """With no `digits` it must be exact."""
    scaled = [value * Fraction(str(found.denominator)) for value in expected]
    assert max(abs(a - b) for a, b in zip(conversions.integers(found.limbs), scaled, strict=True)) <= int(found.error)
    assert int(found.error) <= (max(map(abs, scaled)) / 10**digits if digits else 0)
    assert np.abs(found.limbs).max() < BASE


@pytest.mark.parametrize("first", [1, 6, 7, 20, 72])
@pytest.mark.parametrize("second", [1, 6, 13, 72])
def test_arithmetic(first, second):
    a, b = [top * (-1) ** place for place, top in enumerate(some(first))], some(second, 1)
    left, right = column(a, 7), column(b, 1000)
    pairs = [(Fraction(x, 7), Fraction(y, 1000)) for x, y in zip(a, b, strict=True)]
    assert_encloses(limbs.add(left, right), [x + y for x, y in pairs])
    assert_encloses(limbs.subtracted_from(1, right), [1 - y for _, y in pairs])
    assert_encloses(limbs.product(left, right), [x * y for x, y in pairs])
    assert_encloses(limbs.product(left, right, 6), [x * y for x, y in pairs], 25)
    assert_encloses(limbs.quotient(left, right, 12), [x / y for x, y in pairs], 60)
    assert_encloses(limbs.quotient(*(limbs.shortened(c, 5) for c in (left, right)), 5), [x / y for x, y in pairs], 12)
    with working(256):
        (found,) = limbs.combinations([[fmpq(1, 3), fmpq(5)]], [left, right], [fmpq(10**150)], 6)
    assert_encloses(found, [x / 3 + 5 * y for x, y in pairs], 25)


@pytest.mark.parametrize("bottom", [[1, 0], [1, -1], [0, 0], [1, 10**12]])
def test_a_divisor_that_may_be_zero_is_declined(bottom):
    with pytest.raises(Unsuited):
        limbs.quotient(column([1, 1]), column(bottom), 12)


@pytest.mark.parametrize("denominator", [1, 3, 1000, 10**24])
@pytest.mark.parametrize(
    "integers",
    [
        range(1, 3000),
        [1000] * 3,
        [10**power + step for power in range(1, 40) for step in (-1, 0, 1)],
        some(17),
        some(90),
    ],
)
def test_logarithms(integers, denominator):
    with working(256):
        found = log(column(integers, denominator))
    with working(600):
        error = arb(found.error) / found.denominator
        assert error < arb(2) ** -225
        for top, logarithm in zip(integers, conversions.integers(found.limbs), strict=True):
            assert abs(arb(logarithm) / found.denominator - arb(fmpq(top, denominator)).log()) <= error


@pytest.mark.parametrize("integers, denominator", [([1, 0], 1), ([1, -(10**9)], 1), ([10**30 + 1], 10**30)])
def test_logarithms_that_are_undefined_or_too_near_zero_are_declined(integers, denominator):
    with working(256), pytest.raises(Unsuited):
        log(column(integers, denominator))


def test_sums_do_not_overflow_a_word():
    largest, total, blocks = [Column(np.full((1, MOST_TERMS), BASE - 1.0))], sums.Sums(), 1100
    for _ in range(blocks):
        total.add(largest, largest)
    assert summed(total.grids()) == [[blocks * MOST_TERMS * (BASE - 1) ** 2]] and blocks * MOST_TERMS * BASE**2 > 2**63
