"""Slips of the pen: a sign, a factor, a term, a fraction upside down."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.forms import indices_in
from betahat.checker.mistakes.parts import Change, Context, Site, conforming, visible
from betahat.checker.mistakes.rule import slip
from betahat.model import Expr
from betahat.model.operators import Moment
from betahat.model.terms import (
    flat_factors,
    flat_terms,
    from_factors,
    inverse,
    is_reciprocal,
    is_square,
    is_squared,
    sign_toggled,
    square,
)

MOST_CANDIDATES = 8


def _is_term(site: Site) -> bool:
    """A whole side, a term of a sum, an entry of a matrix, or what a function is applied to."""
    return not site.within(m.Times, m.Over, m.Negated, m.Power, m.Transposed, m.SumOver) and site.node != 0


@slip(280, "sign", "a sign is wrong", "e = y + Xβ̂", undoes_itself=True)
def flip_sign(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if _is_term(site):
        yield sign_toggled(node)
    if isinstance(node, m.Plus) and len(node.args) > 2:
        for pair in combinations(range(len(node.args)), 2) if len(node.args) < 6 else ():
            yield m.Plus(*(sign_toggled(term) if place in pair else term for place, term in enumerate(node.args)))
    if isinstance(node, m.Blocks) and len(node.operands) == 4 == 2 * node.width:
        a, b, c, d = node.operands
        yield m.blocks([[a, sign_toggled(b)], [sign_toggled(c), d]])


def drop_factor(site: Site, _: Context) -> Iterator[Expr]:
    """From a product or a numerator."""
    parts = flat_factors(site.node) if isinstance(site.node, (m.Times, m.Over)) else []
    below = any(each.within(m.Over) and each.place for each in (site, *site.above))
    for place, part in enumerate(parts) if not below else ():
        rest = [*parts[:place], *parts[place + 1 :]]
        if part not in (1, -1) and rest and not is_reciprocal(part):
            yield from conforming(from_factors, rest)


@slip(370, "extra-factor", "there is a factor too many", "∇ y'Xβ = 2X'y", repair=drop_factor)
def double(site: Site, _: Context) -> Iterator[Expr]:
    if _is_term(site) and not isinstance(site.node, m.Plus):
        parts = flat_factors(site.node)
        yield from_factors(
            [sp.Integer(4) if part == 2 else part for part in parts] if 2 in parts else [sp.Integer(2), *parts]
        )


def _candidates(context: Context, own: Expr) -> list[Expr]:
    """The scalars that may have been lost: those of the line before, and the usual ones."""
    model = context.model
    inside = set(m.subexpressions(own, *context.source))
    written = [
        part.denominator if is_reciprocal(part) else part
        for node in context.seen
        if isinstance(node, (m.Times, m.Over))
        for part in flat_factors(node)
        if m.is_scalar(part) and part not in (1, -1) and not indices_in(part)
    ]
    spread = model.sigma in inside or any(isinstance(node, Moment) for node in inside)
    usual = [
        sp.Integer(2),
        *[model.n] * (model.y in inside or model.X in inside or model.n in inside),
        *[square(model.sigma)] * spread,
    ]
    return list(dict.fromkeys(usual + written))[:MOST_CANDIDATES]


def change_power(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if (
        not m.is_scalar(node)
        or site.within(m.Power)
        or isinstance(node, (m.Times, m.Over, m.Negated))
        or node in (0, 1)
    ):
        return
    base, power = node.args if isinstance(node, m.Power) and node.exponent.is_Integer else (node, 1)
    for other in dict.fromkeys((power - 1, power + 1, 2 * power, -power)) if m.free(base) or power > 1 else (2,):
        if other:
            whole = base if abs(other) == 1 else m.Power(base, abs(other))
            yield whole if other > 0 else m.Over(1, whole)


def restore_matrix(site: Site, context: Context) -> Iterator[Expr]:
    parts = flat_factors(site.node) if isinstance(site.node, m.Times) or site.parent is None else []
    seen = filter(is_square, context.seen)
    for factor in [each for each in seen if not isinstance(each, (m.Times, m.Eye))][:4] if parts else ():
        for place in range(len(parts) + 1):
            yield from conforming(from_factors, [*parts[:place], factor, *parts[place:]])


def restore_factor(site: Site, context: Context) -> Iterator[Expr]:
    node, parts = site.node, flat_factors(site.node)
    yield from change_power(site, context)
    yield from restore_matrix(site, context)
    if site.within(m.Over) and site.place:
        yield from (from_factors(parts[:place] + parts[place + 1 :]) for place in range(len(parts)) if len(parts) > 1)
    for factor in _candidates(context, node) if _is_term(site) else ():
        yield from_factors([factor, *parts])
        yield from_factors([*parts, inverse(factor)])


@slip(380, "lost-factor", "a factor was lost", "Σxᵢ = x̄, or a wrong power", repair=restore_factor)
def lose_factor(site: Site, context: Context) -> Iterator[Expr]:
    yield from drop_factor(site, context)
    if isinstance(site.node, m.Over):
        yield site.node.numerator


def multiply_for_divide(site: Site, context: Context) -> Iterator[Expr]:
    yield from turn_fraction(site, context)
    node = site.node
    if isinstance(node, m.Over) and node.numerator != 1:
        yield m.times(node.denominator, node.numerator)
    parts = flat_factors(node) if isinstance(node, m.Times) else []
    for place, part in enumerate(parts):
        if m.is_scalar(part) and m.free(part) and not is_reciprocal(part):
            yield from_factors([*parts[:place], *parts[place + 1 :], inverse(part)])


@slip(360, "inverted-fraction", "a fraction is upside down", "β̂₁ = S_xx / S_xy", repair=multiply_for_divide)
def turn_fraction(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if isinstance(node, m.Over) and m.is_scalar(node):
        yield node.denominator if node.numerator == 1 else m.Over(node.denominator, node.numerator)


@slip(400, "wrong-divisor", "the divisor is not the right one", "β̂₁ = S_xy / Σxᵢ²", undoes_itself=True)
def change_divisor(site: Site, context: Context) -> Iterator[Expr]:
    """Every use of one divisor at once."""
    divisors = (
        [node.denominator for node in visible(site.node) if isinstance(node, m.Over)] if site.parent is None else []
    )
    seen = (
        node for node in context.seen if isinstance(node, (m.SumOver, m.Named)) and m.is_scalar(node) and m.free(node)
    )
    model = context.model
    usual = [
        model.n,
        *([model.s_xx(), model.s_yy(), model.sum(square(model.x(model.i)))] if model.k == 1 else []),
        model.ss_total,
    ]
    for other in list(dict.fromkeys([*seen, *usual]))[: 2 * MOST_CANDIDATES]:
        for divisor in dict.fromkeys(divisors):
            if divisor != other and m.free(divisor):
                yield _divided(site.node, divisor, other)


def _divided(node: Expr, old: Expr, new: Expr) -> Expr:
    if isinstance(node, m.Over) and node.denominator == old:
        return m.Over(node.numerator, new)
    if isinstance(node, (m.Plus, m.Negated, m.Times, m.Over, m.Power, m.SumOver, m.Blocks)):
        return node.with_operands(*(_divided(operand, old, new) for operand in node.operands))
    return node


def restore_term(site: Site, context: Context) -> Iterator[Expr]:
    if site.parent is None or isinstance(site.node, m.Plus):
        lost = (term for node in context.seen if isinstance(node, m.Plus) for term in flat_terms(node))
        for term in list(dict.fromkeys(lost))[:MOST_CANDIDATES]:
            if site.node != 0 and m.shape(term) == m.shape(site.node):
                yield m.plus(site.node, term)


@slip(420, "dropped-term", "a term was left out", "(A + B + I)y = Ay + By", repair=restore_term)
def drop_term(site: Site, _: Context) -> Iterator[Change]:
    parts = flat_terms(site.node) if isinstance(site.node, m.Plus) else []
    for place in range(len(parts)):
        yield Change(m.plus(*parts[:place], *parts[place + 1 :]), site.node)


def restore_root(site: Site, _: Context) -> Iterator[Expr]:
    if m.is_scalar(site.node) and not is_squared(site.node) and (site.parent is None or site.within(m.Over)):
        yield m.sqrt(site.node)


@slip(390, "lost-root", "a square root is missing", "se(β̂₁) = s²/S_xx", repair=restore_root)
def drop_root(site: Site, _: Context) -> Iterator[Expr]:
    if isinstance(site.node, m.Power) and site.node.exponent == sp.S.Half:
        yield site.node.base


@slip(440, "arithmetic", "the arithmetic is wrong", "71/42 = 1.96")
def miscount(site: Site, _: Context) -> Iterator[Expr]:
    """A whole number that is one out."""
    if site.node.is_Integer and site.node > 1:
        yield from (site.node + 1, site.node - 1)


@slip(430, "inequality-direction", "the inequality points the wrong way", "y'y ≤ e'e")
def exchange_sides(site: Site, _: Context) -> Iterator[Expr]:
    """An inequality is committed on the difference of its sides."""
    if site.parent is None and isinstance(site.node, m.Plus) and len(site.node.args) == 2:
        first, second = site.node.args
        if isinstance(second, m.Negated):
            yield m.minus(second.arg, first)
