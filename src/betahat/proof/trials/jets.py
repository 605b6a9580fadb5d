"""The numbers of a trial: exact rationals, balls for logs and roots, and polynomials over either.

An indeterminate with a negative number squares to zero, which makes derivatives exact. The others stand for errors,
whose moments are taken exactly, or for the unknowns of a linear system.
"""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import Any

from flint import arb, fmpq

from betahat.proof.ratio import MOST_BITS
from betahat.proof.verdict import Undecided

Number = Any
Monomial = tuple[int, ...]

ZERO, ONE = fmpq(0), fmpq(1)
BITS = 256
MOST_TERMS = 200_000


class Undefined(Exception):
    """An expression has no value here: a zero divisor, a singular inverse, an index out of range, a negative log."""

    def __init__(self, cause: str, culprit: Any = None) -> None:
        super().__init__(cause)
        self.culprit = culprit


class NotPositive(Undefined):
    """A root or a logarithm was asked of a number that is not positive."""


class Jet:
    """A polynomial: sorted tuples of indeterminates, with their coefficients."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Number]) -> None:
        self.terms = terms

    def __add__(self, other: Number) -> Jet:
        total = dict(self.terms)
        for monomial, value in terms_of(other).items():
            total[monomial] = total[monomial] + value if monomial in total else value
        return Jet(total)

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Jet:
            return ZERO if other == 0 else Jet({monomial: value * other for monomial, value in self.terms.items()})
        if len(self.terms) * len(other.terms) > MOST_TERMS:
            raise Undecided(f"a trial passed the limit of {MOST_TERMS:,} terms")
        total: dict[Monomial, Number] = {}
        for left, a in self.terms.items():
            nilpotent = {variable for variable in left if variable < 0}
            for right, b in other.terms.items():
                if nilpotent.isdisjoint(right):
                    monomial = tuple(sorted(left + right))
                    total[monomial] = total[monomial] + a * b if monomial in total else a * b
        return Jet(total)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Jet:
        return Jet({monomial: -value for monomial, value in self.terms.items()})

    def __sub__(self, other: Number) -> Jet:
        return self + -other

    def __rsub__(self, other: Number) -> Jet:
        return -self + other


def negligible(value: Number) -> bool:
    """Exactly zero; or, for a ball, zero to half the working precision."""
    return value == 0 or (isinstance(value, arb) and abs(value) * 2 ** (BITS // 2) < 1)


def indeterminate(variable: int) -> Jet:
    return Jet({(variable,): ONE})


def terms_of(value: Number) -> dict[Monomial, Number]:
    return value.terms if type(value) is Jet else {(): value}


def constant_term(value: Number) -> Number:
    return terms_of(value).get((), ZERO)


def reduced(value: Number, weight: Callable[[Monomial], Number], variables: range) -> Number:
    """Put `weight(monomial)` for each monomial in `variables`; other indeterminates stay."""
    total: Number = ZERO
    for monomial, coefficient in terms_of(value).items():
        factor = weight(tuple(variable for variable in monomial if variable in variables))
        if factor is not ZERO:
            rest = tuple(variable for variable in monomial if variable not in variables)
            total = total + (Jet({rest: coefficient}) if rest else coefficient) * factor
    return total


def _taylor(value: Number, derivative: Callable[[Number, int], Number]) -> Number:
    """A smooth function, from its derivatives at the constant term. The series ends, since the rest is nilpotent."""
    centre = constant_term(value)
    step = Jet({monomial: c for monomial, c in terms_of(value).items() if monomial and not c == 0})  # noqa: SIM201
    if any(monomial[0] >= 0 for monomial in step.terms):
        raise Undecided("this moment is of something that is not a polynomial in the errors")
    total, term, order = derivative(centre, 0), step, 1
    while term.terms:
        total = total + term * (derivative(centre, order) / factorial(order))
        term, order = term * step, order + 1
    return total


def _whole_power(base: Number, exponent: int) -> Number:
    if type(base) is fmpq and (base.height_bits() - 1) * abs(exponent) > MOST_BITS:
        raise Undecided(f"a number passed the limit of {MOST_BITS:,} bits")
    if exponent < 0 and not (base > 0 or base < 0):
        raise Undefined("a division by zero")
    return base ** (exponent % 2 if exponent > 0 and abs(base) == 1 else exponent)


def _real_power(base: Number, exponent: Number) -> Number:
    if type(exponent) is fmpq and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    if base == 0 and exponent > 0:
        return ZERO
    if not base > 0:
        raise NotPositive("a root of a number that is not positive")
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q < 100:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _whole_power(root, int(exponent.p))
    return arb(base) ** arb(exponent)


def power(base: Number, exponent: Number) -> Number:
    if type(exponent) is Jet:
        return exp(exponent * log(base))
    if type(base) is not Jet:
        return _real_power(base, exponent)
    if type(exponent) is fmpq and exponent.q == 1 and 0 <= exponent <= 16:
        result: Number = ONE
        for _ in range(int(exponent.p)):
            result = base * result
        return result

    def derivative(centre: Number, order: int) -> Number:
        result = _real_power(centre, exponent - order)
        for step in range(order):
            result *= exponent - step
        return result

    return _taylor(base, derivative)


def reciprocal(value: Number) -> Number:
    return power(value, -ONE)


def log(value: Number) -> Number:
    def derivative(centre: Number, order: int) -> Number:
        if not centre > 0:
            raise NotPositive("the logarithm of a number that is not positive")
        if order:
            return -factorial(order - 1) * _whole_power(-centre, -order)
        return ZERO if centre == 1 else arb(centre).log()

    return _taylor(value, derivative)


def exp(value: Number) -> Number:
    return _taylor(value, lambda centre, _: ONE if centre == 0 else arb(centre).exp())
