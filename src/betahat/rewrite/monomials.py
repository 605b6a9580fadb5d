"""A term as a number, powers of scalars and a word of matrices. The matrices keep their written order."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp

from betahat.model import Expr, Negated, Node, Over, Plus, Power, ProductOver, SumOver, Times, is_scalar, times
from betahat.model.algebra import is_zero
from betahat.model.base import ONE, ZERO
from betahat.model.operators import Moment
from betahat.model.terms import commutes, product, signed, with_sign

_ORDER_OF_NAMES = {"beta": 2, "beta_hat": 2, "candidate": 2, "y_bar": 4, "y": 6, "epsilon": 6, "residuals": 6}


def scalar_order(scalar: Expr) -> int:
    """The customary order of scalar factors: numbers, sizes, parameters, quantities, brackets, the response, sums."""
    if isinstance(scalar, Power):
        return scalar_order(scalar.base)
    if isinstance(scalar, Plus):
        return 1 if all(scalar_order(signed(term)[1]) <= 1 for term in scalar.args) else 5
    if isinstance(scalar, (SumOver, ProductOver, Moment, Times)):
        return 7
    if isinstance(scalar, Node):
        return _ORDER_OF_NAMES.get(getattr(getattr(scalar, "matrix", scalar), "name", ""), 3)
    return 0 if scalar.is_number else 1 if scalar.is_integer else 2


@dataclass(frozen=True)
class Term:
    """number · Π baseᵉˣᵖᵒⁿᵉⁿᵗ · word. The bases are distinct scalars; the factors of the word are not scalars."""

    number: Expr = ONE
    powers: tuple[tuple[Expr, Expr], ...] = ()
    word: tuple[Expr, ...] = ()

    def __mul__(self, other: Term) -> Term:
        powers = dict(self.powers)
        for base, exponent in other.powers:
            powers[base] = powers.get(base, ZERO) + exponent
        kept = tuple((base, exponent) for base, exponent in powers.items() if exponent != 0)
        return Term(self.number * other.number, kept, self.word + other.word)

    def __pow__(self, power: Expr) -> Term:
        """An integer power of a term with no word."""
        return Term(self.number**power, tuple((base, exponent * power) for base, exponent in self.powers))

    @property
    def parts(self) -> tuple[Expr, ...]:
        """The factors other than the number and their exponents."""
        return (*(base for base, _ in self.powers), *self.word)

    @property
    def coefficient(self) -> Term:
        return replace(self, word=())

    @property
    def expr(self) -> Expr:
        ordered = sorted(self.powers, key=lambda power: scalar_order(power[0]))
        above = [_raised(base, exponent) for base, exponent in ordered if exponent > 0]
        below = [_raised(base, -exponent) for base, exponent in ordered if exponent < 0]
        top, bottom = sp.Integer(abs(self.number.p)), sp.Integer(self.number.q)
        after = (
            [part for part in above if isinstance(part, (SumOver, Moment))]
            if all(scalar_order(part) < 3 for part in below)
            else []
        )
        if not below and bottom is ONE:
            body = product(top, *above, *self.word)
        elif len(self.word) == 2 and is_scalar(times(*self.word)):
            body = Over(product(top, *above, *self.word), product(bottom, *below))
        else:
            fraction = Over(product(top, *(part for part in above if part not in after)), product(bottom, *below))
            body = times(fraction, *after, *self.word)
        return with_sign(-1 if self.number < 0 else 1, body)


def _raised(base: Expr, exponent: Expr) -> Expr:
    return base if exponent is ONE else Power(base, exponent)


def as_scalar(expr: Expr) -> Term:
    """A scalar that is a product of matrices is one base."""
    term = term_of(expr)
    return term.coefficient * Term(powers=((times(*term.word), ONE),)) if term.word else term


@lru_cache(maxsize=1 << 14)
def term_of(expr: Expr) -> Term:
    if expr.is_Rational:
        return Term(expr)
    if isinstance(expr, Negated):
        return Term(-ONE) * term_of(expr.arg)
    if isinstance(expr, Times):
        result = Term()
        for factor in expr.args:
            result *= as_scalar(factor) if commutes(factor) else term_of(factor)
        return result
    if isinstance(expr, Over) and not is_zero(expr.denominator):
        return term_of(expr.numerator) * as_scalar(expr.denominator) ** -ONE
    if not commutes(expr):
        return Term(word=(expr,))
    if isinstance(expr, Power) and expr.exponent.is_Integer and abs(expr.exponent) < 100 and not is_zero(expr.base):
        return as_scalar(expr.base) ** expr.exponent
    return Term(powers=((expr, ONE),))
