"""Taking an expression apart into terms and factors, and putting it together again. The written order is kept.

`terms`, `factors` and `children` go one level down, and `total`, `product` and `rebuilt` tidy the signs of what they
join. `flat_terms`, `flat_factors` and `from_factors` see through signs and fractions, and move no number.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from betahat.model.algebra import Negated, Over, Plus, Power, Times, Transposed, is_zero, plus, times, zero_like
from betahat.model.atoms import Eye, Named, Ones, Zeros
from betahat.model.base import ONE, Expr, Node, ShapeError, is_scalar, shape
from betahat.model.operators import At, Gradient, Moment
from betahat.model.views import Applied

NAMES = (Named, Applied)  # Each is shown by its name and has its definition as `meaning`.


def identity(order: Expr) -> Expr:
    return ONE if order is ONE else Eye(order)


def is_square(expr: Expr) -> bool:
    """Of its shape. A scalar does not count."""
    rows, cols = shape(expr)
    return rows == cols and rows is not ONE


def is_squared(expr: Expr) -> bool:
    return isinstance(expr, Power) and expr.exponent == 2


def is_inverse(expr: Expr) -> bool:
    return isinstance(expr, Power) and expr.exponent == -1


def is_matrix_inverse(expr: Expr) -> bool:
    return is_inverse(expr) and not is_scalar(expr)


def is_reciprocal(expr: Expr) -> bool:
    return isinstance(expr, Over) and expr.numerator == 1


def inverse(expr: Expr) -> Expr:
    if is_inverse(expr) or is_reciprocal(expr):
        return expr.base if is_inverse(expr) else expr.denominator
    return Over(1, expr) if is_scalar(expr) else expr if isinstance(expr, Eye) else Power(expr, -1)


def square(expr: Expr) -> Expr:
    if is_reciprocal(expr):
        return Over(1, square(expr.denominator))
    return Power(expr.base, 4) if is_squared(expr) else Power(expr, 2)


def commutes(expr: Expr) -> bool:
    """Whether a factor is moved about as a scalar. (X'X)⁻¹ keeps its place even where X has one column."""
    formal = is_inverse(expr) and isinstance(expr.base, Times) and not all(map(is_scalar, expr.base.args))
    return is_scalar(expr) and not formal


# Signs and terms


def signed(expr: Expr) -> tuple[int, Expr]:
    """Its sign, 1 or −1, and what is left without any."""
    if isinstance(expr, Negated):
        sign, body = signed(expr.arg)
        return -sign, body
    return (-1, -expr) if expr.is_Rational and expr < 0 else (1, expr)


def with_sign(sign: int, expr: Expr) -> Expr:
    """Times 1 or −1, with at most one minus sign, and none on a zero."""
    inner, body = signed(expr)
    return body if sign * inner > 0 or is_zero(body) else Negated(body)


def negative(expr: Expr) -> Expr:
    return with_sign(-1, expr)


def sign_toggled(expr: Expr) -> Expr:
    """With one minus sign put on or taken off, as a pen would: unlike `negative`, it writes −0."""
    return expr.arg if isinstance(expr, Negated) else -expr if expr.is_Rational and expr < 0 else Negated(expr)


def terms(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if isinstance(expr, Plus) else (expr,)


def flat_terms(expr: Expr) -> list[Expr]:
    """Those of sums in brackets too, each with its sign."""
    if isinstance(expr, Negated):
        return list(map(sign_toggled, flat_terms(expr.arg)))
    return [part for term in expr.args for part in flat_terms(term)] if isinstance(expr, Plus) else [expr]


def total(parts: Iterable[Expr], like: Expr) -> Expr:
    """The sum of the parts; of none, the zero with the shape of `like`."""
    found = [with_sign(1, part) for part in parts]
    return plus(*found) if found else zero_like(like)


# Factors


def factors(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if isinstance(expr, Times) else (expr,)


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


def _is_inner_product(expr: Expr) -> bool:
    return isinstance(expr, Times) and is_scalar(expr) and not all(map(is_scalar, expr.args))


def flat_factors(expr: Expr) -> list[Expr]:
    """Those of products in brackets too, except an inner product. A divisor d is 1/d, and a minus sign is −1."""
    if isinstance(expr, Negated):
        return [-ONE, *flat_factors(expr.arg)]
    if isinstance(expr, Over) and not is_reciprocal(expr):
        return [*flat_factors(expr.numerator), Over(1, expr.denominator)]
    if isinstance(expr, Times):
        return [each for part in expr.args for each in ([part] if _is_inner_product(part) else flat_factors(part))]
    return [expr]


def from_factors(parts: Sequence[Expr]) -> Expr:
    """The reverse of `flat_factors`: reciprocals at the end make a fraction, and each −1 is a sign."""
    signs = sum(part == -1 for part in parts)
    kept = [part for part in parts if part not in (1, -1)]
    if len(kept) > 2 and all(map(is_reciprocal, kept[-2:])):
        kept[-2:] = [Over(1, times(kept[-1].denominator, kept[-2].denominator))]
    divided = len(kept) > 1 and is_reciprocal(kept[-1])
    try:
        result = Over(from_factors(kept[:-1]), kept[-1].denominator) if divided else times(*kept)
    except ShapeError:
        result = Times(*kept)  # A 1×1 product among the factors must keep its brackets.
    return sign_toggled(result) if signs % 2 else result


# Transposes


def untransposed(expr: Expr) -> Expr:
    return expr.arg if isinstance(expr, Transposed) else expr


def transposed(expr: Expr) -> Expr:
    """With one prime put on or taken off. A scalar stays as it is."""
    return expr if is_scalar(expr) else expr.arg if isinstance(expr, Transposed) else Transposed(expr)


def tidy_transpose(expr: Expr) -> Expr:
    """A product is reversed, with its scalars in front, and what is plainly symmetric gets no prime. A sum gets one."""
    if isinstance(expr, Transposed):
        return expr.arg
    if isinstance(expr, Times):
        scalars = [factor for factor in expr.args if commutes(factor)]
        return product(*scalars, *(tidy_transpose(factor) for factor in reversed(expr.args) if not commutes(factor)))
    if isinstance(expr, Negated):
        return negative(tidy_transpose(expr.arg))
    if isinstance(expr, Eye) or (isinstance(expr, Ones) and is_square(expr)):
        return expr
    if is_inverse(expr) and tidy_transpose(expr.base) == expr.base:
        return expr
    return Zeros(*reversed(shape(expr))) if isinstance(expr, Zeros) else transposed(expr)


def termwise_transpose(expr: Expr) -> Expr:
    """A product is reversed and a sum taken term by term, as someone would write it who had started from it."""
    if isinstance(expr, Transposed):
        return expr.arg
    if isinstance(expr, Times):
        return times(*map(termwise_transpose, reversed(expr.args)))
    if isinstance(expr, (Plus, Negated)) and not is_scalar(expr):
        return expr.with_operands(*map(termwise_transpose, expr.args))
    return Zeros(*reversed(shape(expr))) if isinstance(expr, Zeros) else transposed(expr)


# Parts


def shown_operands(expr: Expr) -> tuple[Expr, ...]:
    """All of them, but for the definition of a `Named`."""
    return expr.operands if isinstance(expr, Node) and not isinstance(expr, Named) else ()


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
