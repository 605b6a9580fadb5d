"""The value of a quantile, as a ball. Bisection guesses it, and the distribution function at both ends confirms it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import arb, fmpq

from betahat.precision import working
from betahat.proof.trials.jets import BITS, Number, Undefined
from betahat.proof.verdict import Undecided

ACCURACY = 64  # Bits.
FARTHEST = 128  # Of the logarithm.
MOST_FREEDOM = 10**6


def _mean_square(x: arb, df: fmpq) -> arb:
    """Of χ²/df, by its series, as FLINT's own fails at a large df. What is left is below a geometric series."""
    a, y = arb(df / 2), df / 2 * x
    term = (a * y.log() - y - (a + 1).lgamma()).exp()
    total = arb(0)
    while not (a > y and term * 2 ** (2 * ACCURACY) < total):
        total, a = total + term, a + 1
        term *= y / a
    return total + arb(0, (term / (1 - y / a)).upper())


def _fisher(x: arb, above: fmpq, below: fmpq) -> arb:
    return (above * x / (above * x + below)).beta_lower(arb(above / 2), arb(below / 2), regularized=True)


def _inverse(distribution: Callable[..., arb], level: fmpq, *degrees: fmpq) -> arb:
    """Of a positive variable that centres on 1. The search is for its logarithm, so that the error is relative."""
    if not all(0 < df <= MOST_FREEDOM for df in degrees):
        raise Undecided(f"a quantile is worked out only for degrees of freedom above 0 and up to {MOST_FREEDOM:,}")

    def excess(log: arb) -> arb:
        return distribution(log.exp(), *degrees) - level

    log, width = arb(0), arb(1) / 256
    side = 1 if excess(log) < 0 else -1
    while width < FARTHEST and side * excess(side * width) <= 0:
        width *= 2
    while width * 2**ACCURACY > 1:
        width /= 2
        log += width if excess(log).mid() < 0 else -width
    if not excess(log - 2 * width) < 0 < excess(log + 2 * width):
        raise Undecided("this quantile is too far out to be worked out")
    return arb(log, 2 * width).exp()


@lru_cache(maxsize=256)
def _quantile(name: str, level: fmpq, *parameters: fmpq) -> Number:
    central = 2 * level - 1
    if name == "N":
        mean, variance = parameters
        return mean + arb(2 * variance).sqrt() * arb(central).erfinv() if central else mean
    if name == "t":  # Its square has an F law.
        size = _inverse(_fisher, abs(central), fmpq(1), *parameters).sqrt() if central else central
        return size if central > 0 else -size
    if name == "chi2":
        return _inverse(_mean_square, level, *parameters) * parameters[0]
    return _inverse(_fisher, level, *parameters)


def quantile(name: str, level: Number, *parameters: Number) -> Number:
    if any(type(value) is not fmpq for value in (level, *parameters)):
        raise Undecided("a quantile is worked out only from exact numbers")
    if not 0 < level < 1 or parameters[-1] <= 0:
        raise Undefined("a quantile whose level, variance or degrees of freedom are out of range")
    with working(BITS):
        return _quantile(name, level, *parameters)
