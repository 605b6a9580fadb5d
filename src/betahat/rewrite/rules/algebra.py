"""Rules of school algebra, which hold for matrices too as long as the order of the factors is kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from itertools import product as choices
from math import gcd

import sympy as sp

from betahat.model import Expr, Eye, Negated, Over, Plus, Power, SumOver, Times, Trace, Transposed, is_scalar, shape
from betahat.model.algebra import is_zero, zero_like
from betahat.model.base import ONE
from betahat.model.operators import Gradient, Moment
from betahat.model.terms import (
    children,
    commutes,
    factors,
    identity,
    is_inverse,
    is_squared,
    negative,
    product,
    rebuilt,
    signed,
    terms,
    total,
    with_sign,
)
from betahat.rewrite.known import Known
from betahat.rewrite.matching import likeness
from betahat.rewrite.monomials import Term, scalar_order, term_of
from betahat.rewrite.rule import rule
from betahat.rewrite.words import Aside

MOST_TERMS = 64


def multiplied(*parts: Expr) -> Expr:
    """The product, with its scalars merged and in front. A product of matrices alone stays as it is written."""
    written = product(*parts)
    return term_of(written).expr if any(map(commutes, factors(signed(written)[1]))) else written


def product_like(like: Expr, *parts: Expr) -> Expr:
    """The product, with the shape of `like`: where only scalars are left of a matrix, times the identity."""
    rest = product(*parts)
    return rest if shape(rest) == shape(like) else product(rest, identity(shape(like)[0]))


@rule("Multiply out.")
def distribute(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, Negated) and isinstance(node.arg, Plus):
        return total(map(negative, node.arg.args), node)
    if is_squared(node) and isinstance(node.base, Plus) and is_scalar(node):
        return _square_of_sum(node.base.args)
    if isinstance(node, Power) and node.exponent in (2, 3) and isinstance(node.base, (Plus, Times)):
        return term_of(node).expr if _scalar_product(node.base) else Times(*[node.base] * int(node.exponent))
    if isinstance(node, Times) and 1 < sp.prod(len(terms(factor)) for factor in node.args) <= MOST_TERMS:
        return total((multiplied(*chosen) for chosen in choices(*map(terms, node.args))), node)
    return None


def _scalar_product(expr: Expr) -> bool:
    return isinstance(expr, Times) and all(map(is_scalar, expr.args))


def _square_of_sum(parts: Sequence[Expr]) -> Expr:
    squares = [term_of(Power(part, 2)).expr for part in parts]
    crosses = [multiplied(sp.Integer(2), first, second) for first, second in combinations(parts, 2)]
    return total([squares[0], *crosses, squares[1]] if len(parts) == 2 else [*squares, *crosses], ONE)


@rule("Divide term by term.")
def split_fraction(node: Expr, known: Known) -> Expr | None:
    """(a + b)/c = a/c + b/c. Other factors of the numerator stay outside."""
    if not isinstance(node, Over) or not isinstance((parts := factors(node.numerator))[-1], Plus):
        return None
    if len(parts) > 1 and not is_scalar(node):
        return None
    return product(*parts[:-1], scaled(parts[-1], Over(1, node.denominator)))


def scaled(expr: Expr, scalar: Expr) -> Expr:
    """Each term times the scalar, with whatever cancels cancelled."""
    if is_zero(expr):
        return expr
    whole = term_of(product(scalar, expr))
    if isinstance(expr, Plus) and expr in whole.parts:
        return total((term_of(product(scalar, term)).expr for term in expr.args), expr)
    return whole.expr


@rule(Aside("Drop what is zero."))
def drop_zeros(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, Plus):
        return total((term for term in node.args if not is_zero(signed(term)[1])), node)
    if isinstance(node, Power):
        return zero_like(node) if is_zero(node.base) and node.exponent.is_positive else None
    linear = isinstance(node, (Times, Negated, Transposed, Trace, SumOver, Moment, Gradient))
    carriers = children(node) if linear else children(node)[:1] if isinstance(node, Over) else ()
    return zero_like(node) if any(map(is_zero, carriers)) else None


@rule(Aside("Multiplying by the identity changes nothing."))
def drop_identities(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, Power) and (isinstance(node.base, Eye) or node.exponent == 1 or node.base == 1):
        return node.base
    if isinstance(node, Power) and node.exponent == 0:
        return identity(shape(node)[0])
    if isinstance(node, Over) and node.denominator == 1:
        return node.numerator
    if not isinstance(node, Times):
        return None
    kept = [factor for factor in node.args if not isinstance(factor, Eye) and factor != 1]
    return product_like(node, *kept) if len(kept) < len(node.args) else None


@rule("Collect like terms.")
def collect(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Plus):
        return None
    groups: dict[object, list[Expr]] = {}
    for term in node.args:
        groups.setdefault(likeness(replace(term_of(term), number=ONE).expr), []).append(term)
    if len(groups) == len(node.args):
        return None
    kept = []
    for first, *others in groups.values():
        number = sp.Add(*(term_of(term).number for term in (first, *others)))
        if number != 0:
            kept.append(replace(term_of(first), number=number).expr if others else first)
    return total(kept, node)


@rule(Aside("Scalars can be moved to the front."))
def scalars_first(node: Expr, known: Known) -> Expr | None:
    """Scalars go to the front of a product, with numbers and sizes first."""
    if not isinstance(node, Times):
        return None
    scalars = [factor for factor in node.args if commutes(factor)]
    if not any(isinstance(factor, Over) for factor in scalars):
        scalars.sort(key=scalar_order)
    return product(*scalars, *(factor for factor in node.args if not commutes(factor)))


@rule(Aside("Combine the factors."))
def merge_scalars(node: Expr, known: Known) -> Expr | None:
    """Repeated scalars become powers, common factors of a fraction cancel, and fractions multiply."""
    if not isinstance(node, (Times, Over, Power)):
        return None
    merged = term_of(node).expr
    return merged if _pieces(merged) < _pieces(node) else None


@rule("Write it as a fraction.", once=True)
def as_fraction(node: Expr, known: Known) -> Expr | None:
    """A product of scalars, some of them inverted."""
    return term_of(node).expr if _scalar_product(node) and any(map(is_inverse, node.args)) else None


def _pieces(expr: Expr) -> int:
    """How many factors and fraction bars it is written with."""
    if isinstance(expr, (Times, Over, Negated)):
        first = expr.args[0]
        customary = isinstance(expr, Times) and isinstance(first, Over) and first.numerator == 1  # As in (1/n)Σ.
        return sum(map(_pieces, expr.args)) + isinstance(expr, Over) - customary
    if isinstance(expr, Power) and is_scalar(expr):
        compound = isinstance(expr.base, (Power, Negated, Over, sp.Rational)) or _scalar_product(expr.base)
        return 1 + _pieces(expr.base) if compound else 1
    return 3 if expr.is_Rational and not expr.is_Integer else 1


def _divided(term: Term, left: Term, right: Term) -> Term | None:
    """What remains of the term without these factors, if it has them."""
    end = len(term.word) - len(right.word)
    if end < len(left.word) or term.word[: len(left.word)] != left.word or term.word[end:] != right.word:
        return None
    outside = (left * right).coefficient
    have = dict(term.powers)
    if any(base not in have and exponent > 0 for base, exponent in outside.powers):
        return None
    return replace(term, word=term.word[len(left.word) : end]) * outside**-ONE


def _taken_out(node: Expr, left: Term, right: Term) -> Expr | None:
    rests = [_divided(term_of(term), left, right) for term in node.args]
    inside = [rest for rest in rests if rest is not None]
    if len(inside) < 2:
        return None
    order = shape(left.word[-1])[1] if left.word else shape(right.word[0])[0] if right.word else ONE
    needs_identity = any(rest.word and not is_scalar(rest.expr) for rest in inside)
    bracket = total(
        (product(rest.expr, identity(order) if needs_identity and not rest.word else ONE) for rest in inside), node
    )
    whole = product(left.expr, bracket, right.expr)
    first = next(place for place, rest in enumerate(rests) if rest is not None)
    kept = [
        whole if place == first else term
        for place, term in enumerate(node.args)
        if place == first or rests[place] is None
    ]
    return total(kept, node)


def factored(expr: Expr, left: Expr, right: Expr) -> Expr:
    """In the outermost sums where two or more terms have these factors, take them out."""
    found = _taken_out(expr, term_of(left), term_of(right)) if isinstance(expr, Plus) else None
    return rebuilt(expr, (factored(child, left, right) for child in children(expr))) if found is None else found


def _common_start(words: Sequence[Sequence[Expr]]) -> tuple[Expr, ...]:
    columns = list(zip(*words, strict=False))
    length = next((place for place, column in enumerate(columns) if len(set(column)) > 1), len(columns))
    return tuple(column[0] for column in columns[:length])


@rule("Take out the common factor.", once=True)
def factor(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Plus):
        return None
    parts = [term_of(term) for term in node.args]
    powers = []
    for base, _ in parts[0].powers:
        exponents = [int(dict(part.powers).get(base, 0)) for part in parts]
        if min(exponents) > 0 or max(exponents) < 0:
            powers.append((base, sp.Integer(min(exponents, key=abs))))
    number = sp.Rational(gcd(*(part.number.p for part in parts)) or 1, gcd(*(part.number.q for part in parts)))
    start = _common_start([part.word for part in parts])
    end = _common_start([part.word[len(start) :][::-1] for part in parts])[::-1]
    if not (powers or start or end) and number is ONE:
        return None
    if len(start) == len(parts[0].word) and len({part.word for part in parts}) == 1:
        start, end = (), start
    sign = -1 if parts[0].number < 0 else 1
    found = _taken_out(node, Term(sign * number, tuple(powers), start), Term(word=end))
    return None if found is None else with_sign(1, found)
