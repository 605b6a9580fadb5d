"""An expression seen as signed terms, and a term as a number, powers of scalars and a word of matrices.

Taking apart and putting together keep the written order.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp

from betahat.model import (
    At,
    Determinant,
    Entry,
    Expr,
    Eye,
    Gradient,
    Kronecker,
    Named,
    Negated,
    Node,
    Ones,
    Over,
    Plim,
    Plus,
    Power,
    Probability,
    ProductOver,
    Quantile,
    Rank,
    SumOver,
    Table,
    Times,
    Trace,
    Transposed,
    Unit,
    Variable,
    Vec,
    Zeros,
    is_scalar,
    plus,
    shape,
    times,
)
from betahat.model.algebra import is_zero, zero_like
from betahat.model.elements import is_error
from betahat.model.operators import Moment
from betahat.model.views import Applied

ZERO, ONE = sp.S.Zero, sp.S.One
OPERATORS = (Moment, Gradient, At, Probability, Quantile)
_RANKS = {"beta": 2, "beta_hat": 2, "candidate": 2, "y_bar": 4, "y": 6, "epsilon": 6, "residuals": 6}
NAMES = (Named, Applied)  # Each is shown by its name and has its definition as `meaning`.


def identity(order: Expr) -> Expr:
    return ONE if order is ONE else Eye(order)


def is_inverse(expr: Expr) -> bool:
    return isinstance(expr, Power) and expr.exponent == -1


def commutes(expr: Expr) -> bool:
    """Whether a factor is moved about as a scalar. (X'X)⁻¹ keeps its place even where X has one column."""
    formal = is_inverse(expr) and isinstance(expr.base, Times) and not all(map(is_scalar, expr.base.args))
    return is_scalar(expr) and not formal


def is_square(expr: Expr) -> bool:
    rows, cols = shape(expr)
    return rows == cols and rows is not ONE


def terms(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if isinstance(expr, Plus) else (expr,)


def factors(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if isinstance(expr, Times) else (expr,)


def signed(expr: Expr) -> tuple[int, Expr]:
    if isinstance(expr, Negated):
        sign, body = signed(expr.arg)
        return -sign, body
    return (-1, -expr) if expr.is_Rational and expr < 0 else (1, expr)


def with_sign(sign: int, expr: Expr) -> Expr:
    inner, body = signed(expr)
    return body if sign * inner > 0 or is_zero(body) else Negated(body)


def negative(expr: Expr) -> Expr:
    return with_sign(-1, expr)


def total(parts: Iterable[Expr], like: Expr) -> Expr:
    """The sum of the parts; of none, the zero with the shape of `like`."""
    found = [with_sign(1, part) for part in parts]
    return plus(*found) if found else zero_like(like)


def product(*parts: Expr) -> Expr:
    """The product, with the sign and the numbers gathered in front."""
    sign, number, rest = 1, ONE, []
    for part in parts:
        inner, body = signed(part)
        sign *= inner
        for factor in factors(body):
            if factor.is_Rational:
                number *= factor
            else:
                rest.append(factor)
    return with_sign(sign, times(*([] if number is ONE else [number]), *rest))


def flipped(expr: Expr) -> Expr:
    """The transpose, with a product reversed and a sum taken term by term."""
    if isinstance(expr, Transposed):
        return expr.arg
    if isinstance(expr, Times):
        scalars = [factor for factor in expr.args if commutes(factor)]
        return product(*scalars, *(flipped(factor) for factor in reversed(expr.args) if not commutes(factor)))
    if isinstance(expr, Negated):
        return negative(flipped(expr.arg))
    if is_scalar(expr) or isinstance(expr, Eye) or (isinstance(expr, Ones) and is_square(expr)):
        return expr
    if is_inverse(expr) and flipped(expr.base) == expr.base:
        return expr
    return Zeros(*reversed(shape(expr))) if isinstance(expr, Zeros) else Transposed(expr)


def children(expr: Expr) -> tuple[Expr, ...]:
    """The operands that may be rewritten: not a name's definition, a condition or a variable of differentiation."""
    if not isinstance(expr, Node) or isinstance(expr, NAMES):
        return ()
    if isinstance(expr, Moment):
        return expr.operands[: expr.arity]
    return expr.operands[:1] if isinstance(expr, (Gradient, At)) else expr.operands


def rebuilt(expr: Expr, operands: Iterable[Expr]) -> Expr:
    """The node with new children, without the brackets and double signs that this would leave."""
    new, old = tuple(operands), children(expr)
    if new == old:
        return expr
    if isinstance(expr, Times):
        return product(*new)
    if isinstance(expr, Plus):
        return total(new, expr)
    if isinstance(expr, Negated):
        return negative(new[0])
    return expr.with_operands(*new, *expr.operands[len(old) :])


@lru_cache(maxsize=1 << 14)
def parts_of(expr: Expr) -> tuple[Expr, ...]:
    """The distinct subexpressions that a reader sees, parents first."""
    return tuple(dict.fromkeys([expr, *(part for child in children(expr) for part in parts_of(child))]))


def has_operators(expr: Expr) -> bool:
    return any(isinstance(part, OPERATORS) for part in parts_of(expr))


@lru_cache(maxsize=1 << 14)
def weight(expr: Expr) -> int:
    """How much there is to read."""
    inside = sum(map(weight, children(expr)))
    if isinstance(expr, (Times, Negated, Transposed)) or (isinstance(expr, Entry) and inside == 1):
        return inside
    return inside + 1


@lru_cache(maxsize=1 << 14)
def cost(expr: Expr) -> int:
    """How far an expression is from a closed form: its weight, and more for whatever is still to be worked out."""
    return weight(expr) + sum(map(_unworked, parts_of(expr)))


_UNWORKED = {Trace: 5, Rank: 5, Table: 5, Ones: 1, Plim: 10**6}
_UNWORKED |= dict.fromkeys([Determinant, SumOver, Unit, Kronecker, Vec], 3)


def _is_bare(expr: Expr) -> bool:
    """A scalar variable, or one entry of the data or the errors."""
    whole = expr.matrix if isinstance(expr, Entry) else expr
    return is_scalar(expr) and (not isinstance(whole, Node) or isinstance(whole, Variable) or is_error(expr))


def _unworked(part: Expr) -> int:
    if isinstance(part, Moment) and all(_is_bare(operand) for operand in children(part)):
        return 200  # It may be all that can be said.
    if isinstance(part, OPERATORS):
        return 1000 + 100 * len(part.free)
    if isinstance(part, Entry) and Eye in map(type, terms(getattr(part.matrix, "meaning", ONE))):
        return 3  # 1 − hᵢᵢ says more than mᵢᵢ.
    if isinstance(part, Entry) and weight(part) > 1:
        return 12
    return _UNWORKED.get(type(part), 0)


def rank(scalar: Expr) -> int:
    """The customary order of scalar factors: numbers, sizes, parameters, quantities, brackets, the response, sums."""
    if isinstance(scalar, Power):
        return rank(scalar.base)
    if isinstance(scalar, Plus):
        return 1 if all(rank(signed(term)[1]) <= 1 for term in scalar.args) else 5
    if isinstance(scalar, (SumOver, ProductOver, Moment, Times)):
        return 7
    if isinstance(scalar, Node):
        return _RANKS.get(getattr(getattr(scalar, "matrix", scalar), "name", ""), 3)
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
        ordered = sorted(self.powers, key=lambda power: rank(power[0]))
        above = [_raised(base, exponent) for base, exponent in ordered if exponent > 0]
        below = [_raised(base, -exponent) for base, exponent in ordered if exponent < 0]
        top, bottom = sp.Integer(abs(self.number.p)), sp.Integer(self.number.q)
        after = (
            [part for part in above if isinstance(part, (SumOver, Moment))]
            if all(rank(part) < 3 for part in below)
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
