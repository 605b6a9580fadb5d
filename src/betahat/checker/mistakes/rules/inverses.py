"""False laws of inverses, and their repairs."""

from __future__ import annotations

from collections.abc import Iterator

from betahat import model as m
from betahat.checker.mistakes.parts import Change, Context, Misshapen, Site, conforming, runs, split
from betahat.checker.mistakes.rule import law, slip
from betahat.checker.mistakes.rules.matrices import as_written, matrix_factors, unreversed, without_run
from betahat.checker.mistakes.rules.slips import change_power, restore_matrix
from betahat.model import Expr
from betahat.model.terms import (
    flat_factors,
    flat_terms,
    from_factors,
    inverse,
    is_inverse,
    is_matrix_inverse,
    is_square,
    sign_toggled,
    transposed,
    untransposed,
)
from betahat.proof import plausible


@law(
    30,
    "inverse-of-nonsquare",
    "only a square matrix has an inverse, so the inverse of this product cannot be split",
    "(X'X)⁻¹ = X⁻¹(X')⁻¹",
)
def split_inverse(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    if is_inverse(node) and (parts := matrix_factors(node.base)) and any(len(set(m.shape(part))) > 1 for part in parts):
        inverses = [m.Power(Misshapen(part), -1) for part in reversed(parts)]
        yield Change(Misshapen(m.Times(*inverses), *m.shape(node)), node)


@law(
    40,
    "scalar-out-of-inverse",
    "a scalar comes out of an inverse as its reciprocal",
    "(cA)⁻¹ = cA⁻¹",
    mend=change_power,
)
def scalar_through_inverse(site: Site, _: Context) -> Iterator[Change]:
    if is_matrix_inverse(site.node):
        matrices, scalars = split(flat_factors(site.node.base), m.is_scalar)
        if scalars and matrices:
            rest = inverse(from_factors(matrices))
            yield Change(from_factors([*scalars, rest]), from_factors([inverse(from_factors(scalars)), rest]))


def _inverted_term(term: Expr) -> Expr:
    matrices, scalars = split(flat_factors(term), m.is_scalar)
    return from_factors([*map(inverse, scalars), *([inverse(from_factors(matrices))] if matrices else [])])


@law(50, "inverse-of-sum", "the inverse of a sum is not the sum of the inverses", "(A + B)⁻¹ = A⁻¹ + B⁻¹")
def invert_each_term(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    if is_inverse(node) and isinstance(node.base, m.Plus):
        yield Change(m.Plus(*map(_inverted_term, flat_terms(node.base))), node)
    if isinstance(node, m.Over) and isinstance(node.denominator, m.Plus) and m.free(node.denominator):
        yield Change(m.Plus(*(m.Over(node.numerator, term) for term in flat_terms(node.denominator))), node)


def reorder_inverses(site: Site, context: Context) -> Iterator[Expr]:
    parts = matrix_factors(site.node) if context.has(m.Power, is_inverse) else []
    for start, end in runs(parts, 2, 3):
        if all(is_matrix_inverse(untransposed(p)) for p in parts[start:end]):
            yield from conforming(from_factors, [*parts[:start], *parts[start:end][::-1], *parts[end:]])


@law(
    10,
    "inverse-order",
    "the inverse of a product reverses the order of its factors",
    "(AB)⁻¹ = A⁻¹B⁻¹",
    repair=reorder_inverses,
)
def inverse_in_order(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    if is_inverse(node) and (parts := matrix_factors(node.base)):
        yield unreversed(parts, inverse, node)
    parts = matrix_factors(node)
    for start, end in runs(parts, 2, 3):
        run = [
            m.Power(transposed(p.arg.base), -1) if isinstance(p, m.Transposed) and is_inverse(p.arg) else p
            for p in parts[start:end]
        ]
        if all(map(is_matrix_inverse, run)):
            bases = [part.base for part in run]
            yield Change(
                *(
                    from_factors([*parts[:start], inverse(from_factors(order)), *parts[end:]])
                    for order in (bases, bases[::-1])
                )
            )


def inverse_first(site: Site, _: Context) -> Iterator[Expr]:
    parts = matrix_factors(site.node)
    if parts and site.parent is None and is_matrix_inverse(parts[-1]):
        yield from_factors([parts[-1], *parts[:-1]])


@slip(300, "inverse-on-wrong-side", "the inverse must multiply from the left", "β = X'y(X'X)⁻¹", repair=inverse_first)
def inverse_last(site: Site, _: Context) -> Iterator[Expr]:
    parts = matrix_factors(site.node)
    if parts and is_matrix_inverse(parts[0]):
        yield as_written([*parts[1:], parts[0]], site.node)


@law(320, "over-cancelling", "these factors do not cancel", "A⁻¹BA⁻¹ = A⁻¹", mend=restore_matrix, in_names=False)
def cancel_too_much(site: Site, _: Context) -> Iterator[Change]:
    parts = matrix_factors(site.node)
    for start, end in runs(parts, 2):
        run = parts[start:end]
        inverted = [is_matrix_inverse(part.definition if isinstance(part, m.Named) else part) for part in run]
        if any(inverted) and not all(inverted) and not any(map(m.is_scalar, run)):
            rows, cols = m.shape(run[0])[0], m.shape(run[-1])[1]
            if rows == cols != 1:
                yield Change(without_run(parts, start, end), site.node)


def _two_by_two(node: Expr) -> bool:
    return isinstance(node, m.Blocks) and m.shape(node) == (2, 2) and len(node.operands) == 4


def mend_adjugate(site: Site, context: Context) -> Iterator[Expr]:
    if _two_by_two(site.node):
        a, b, c, d = site.node.operands
        yield from swap_diagonal(site, context)
        yield m.blocks([[d, sign_toggled(b)], [sign_toggled(c), a]])
        yield m.blocks([[a, c], [b, d]])
        yield m.Times(m.Over(1, m.minus(m.Times(a, d), m.Times(b, c))), site.node)


@slip(
    250,
    "2x2-inverse",
    "the inverse of [a, b; c, d] is [d, −b; −c, a] over ad − bc",
    "[2, 1; 1, 1]⁻¹ = [2, −1; −1, 1]",
    repair=mend_adjugate,
)
def swap_diagonal(site: Site, context: Context) -> Iterator[Expr]:
    if _two_by_two(site.node):
        a, b, c, d = site.node.operands
        yield m.blocks([[d, b], [c, a]])


def add_inverse(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if is_square(node) and not is_inverse(node) and not site.within(m.Power):
        yield inverse(node)
    parts = matrix_factors(node)
    for start, end in runs(parts, 2, 3):
        if m.shape(parts[start])[0] == m.shape(parts[end - 1])[1] != 1:
            yield from_factors([*parts[:start], inverse(from_factors(parts[start:end])), *parts[end:]])


@slip(310, "lost-inverse", "an inverse is missing", "β̂ = (X'X)X'y", repair=add_inverse)
def drop_inverse(site: Site, _: Context) -> Iterator[Expr]:
    if is_matrix_inverse(site.node):
        yield site.node.base


def is_singular_inverse(node: Expr, context: Context) -> bool:
    return is_matrix_inverse(node) and plausible(m.Determinant(node.base), 0, context.assumptions)


@slip(
    270, "singular-inverse", "this matrix has no inverse, so the equation cannot be solved that way", "ε = (I − H)⁻¹e"
)
def invert_singular(site: Site, context: Context) -> Iterator[Expr]:
    """As if Mε could be undone: ε = M⁻¹Mε."""
    rows = m.shape(site.node)[0]
    if site.parent is None and rows == context.model.n:
        singular = context.model.residual_maker
        yield Misshapen(m.Times(m.Power(singular, -1), singular, site.node), *m.shape(site.node))
