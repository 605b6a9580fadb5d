"""Tail probabilities and quantiles: of F and t as balls, and of the normal and χ² laws as results."""

from fractions import Fraction
from functools import lru_cache
from math import inf

from flint import arb, fmpq

from betahat.data.arithmetic.precision import ENOUGH_BITS, PRECISIONS, Value, result
from betahat.precision import working
from betahat.rounding import Number

_TINY = fmpq(1, 2**20)
_FAR_TERMS = 120
_QUANTILE_BITS = 150
_TAIL_PRECISIONS = sorted([*PRECISIONS, 384])  # Just short of the series, the first is a few bits too little.


def _beta(point: Value, first: int, second: int) -> arb:
    return arb(point).beta_lower(arb(first) / 2, arb(second) / 2, regularized=True)


def _may_get_small(above: int, below: int, z: float) -> bool:
    """A trial of that series in floats, which spares running it in vain."""
    term = 1.0  # As a share of the largest so far.
    for k in range(above + _FAR_TERMS):
        term = min(1.0, term * abs(above - 2 - 2 * k) * z / (below + 2 + 2 * k))
        if term < 2.0**-ENOUGH_BITS:
            return True
    return False


def _far_tail(f: Value, above: int, below: int) -> arb | None:
    """A short series for a large F with many rows, where FLINT's own is slow. None if it does not get small enough.

    With a = below/2, b = above/2 and z = below/(above·f), the tail is a multiple of ∫₀¹(1 − u)ᵃ⁻¹(1 + zu)ᵇ⁻¹du.
    Expand the second factor: past b terms, Taylor's remainder is less than the first term that is left out.
    """
    a, b, z = arb(below) / 2, arb(above) / 2, arb(below / (above * f))
    if not _may_get_small(above, below, float(z)):
        return None
    total, term = arb(0), arb(1)
    for k in range(above + _FAR_TERMS):
        if 2 * k > above and abs(term) < total / 2 ** (ENOUGH_BITS + 10):
            log_factor = a * z.log() - (a + b - 1) * z.log1p() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()
            return log_factor.exp() * (total + arb(0, abs(term).upper()))
        total, term = total + term, term * (b - 1 - k) * z / (a + 1 + k)
    return None


def f_tail(f: Value, above: int, below: int) -> Value:
    """P(F > f), with `above` and `below` degrees of freedom. With `above` = 1, it is P(|t| > √f)."""
    if f == 0:
        return fmpq(1)
    for bits in _TAIL_PRECISIONS:
        with working(bits):
            # The radius of f is below our last digit, and the series would only magnify it.
            middle = f.mid() if isinstance(f, arb) else f
            if middle < _TINY:
                tail = 1 - _beta(above * middle / (below + above * middle), above, below)
            elif (tail := _far_tail(middle, above, below)) is None:
                tail = _beta(below / (below + above * middle), below, above)
            if tail.rel_accuracy_bits() >= ENOUGH_BITS:
                break
    return tail


@lru_cache(maxsize=64)
def t_quantile(level: fmpq, freedom: int) -> arb:
    """The t with P(|T| < t) = level. The tail is convex, so Newton's method climbs to it from the normal's."""
    with working(PRECISIONS[0]):
        half = arb(freedom) / 2
        peak = 2 * ((half + 0.5).lgamma() - half.lgamma()).exp() / (freedom * arb.pi()).sqrt()
        t = (arb(level).erfinv() * arb(2).sqrt()).mid()
        while True:
            density = peak * (1 + t * t / freedom) ** -(half + 0.5)
            step = ((f_tail(t * t, 1, freedom) - (1 - level)) / density).mid()
            t = (t + step).mid()
            if abs(step) < t / 2**100:
                return arb(t, t / 2**_QUANTILE_BITS)


def _ball(value: Number) -> arb:
    return arb(fmpq(*value.as_integer_ratio()))


def normal_tail(z: Number) -> Number:
    """P(|Z| > |z|)."""
    with working(PRECISIONS[0]):
        return result((abs(_ball(z)) / arb(2).sqrt()).erfc()) if z not in (inf, -inf) else Fraction(0)


def normal_quantile(level: Fraction) -> Number:
    """The z for which P(|Z| < z) = level."""
    with working(PRECISIONS[0]):
        return result(_ball(level).erfinv() * arb(2).sqrt())


def _gamma_share(a: arb, x: arb) -> arb:
    """P(a, x), by its series of positive terms, until a geometric sum bounds the rest. FLINT's own is slow."""
    total, term, next_a = arb(0), arb(1), a + 1
    while not (x < next_a and term * next_a < (next_a - x) * total / 2**ENOUGH_BITS):
        total, term, next_a = total + term, term * x / next_a, next_a + 1
    return (a * x.log() - x - (a + 1).lgamma()).exp() * total


def chi_square_quantile(chance: Fraction, freedom: int) -> Number:
    """The x for which P(χ² < x) = chance, to about 12 digits, by bisection."""
    low, high = arb(0), arb(freedom + 10 * freedom**0.5 + 60)
    with working(PRECISIONS[0]):
        while not high - low < high / 10**13:
            middle = ((low + high) / 2).mid()
            low, high = (middle, high) if _gamma_share(arb(freedom) / 2, middle / 2) < _ball(chance) else (low, middle)
        return result(low.union(high))
