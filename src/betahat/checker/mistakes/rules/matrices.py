"""False laws of matrices, and their repairs."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from betahat import model as m
from betahat.checker.mistakes.parts import Change, Context, Misshapen, Site, conforming, reorderings, runs, split
from betahat.checker.mistakes.rule import law, slip
from betahat.model import Expr
from betahat.model.terms import (
    flat_factors,
    from_factors,
    inverse,
    is_inverse,
    is_square,
    is_squared,
    transposed,
    untransposed,
)
from betahat.proof import plausible, provable

MOST_FACTORS = 10


def as_written(parts: list[Expr], like: Expr) -> Expr:
    """A product, even if its factors do not conform."""
    found = next(conforming(from_factors, parts), None)
    if found is not None and m.shape(found) == m.shape(like):
        return found
    return Misshapen(m.Times(*map(Misshapen, parts)), *m.shape(like))


def without_run(parts: list[Expr], start: int, end: int) -> Expr:
    """The product, as if these factors made the identity."""
    rest = parts[:start] + parts[end:]
    return from_factors(rest + [m.Eye(m.shape(parts[start])[0])] * all(map(m.is_scalar, rest)))


def matrix_factors(node: Expr) -> list[Expr]:
    """The factors of a product that has two matrices or more."""
    parts = flat_factors(node) if isinstance(node, m.Times) else []
    return parts if 1 < sum(not m.is_scalar(part) for part in parts) <= MOST_FACTORS else []


def unreversed(parts: list[Expr], operation: Callable[[Expr], Expr], node: Expr) -> Change:
    done = list(map(operation, parts))
    return Change(as_written(done, node), from_factors(done[::-1]))


@law(60, "trace-of-product", "the trace of a product is not the product of the traces", "tr(AB) = tr(A) tr(B)")
def trace_of_each(site: Site, _: Context) -> Iterator[Change]:
    parts = matrix_factors(site.node.arg) if isinstance(site.node, m.Trace) else []
    for cut in range(1, len(parts)):
        halves = from_factors(parts[:cut]), from_factors(parts[cut:])
        if not any(map(m.is_scalar, halves)):
            for wrong in conforming(lambda pair: m.Times(*map(m.Trace, pair)), halves):
                yield Change(wrong, site.node)


def _orders(node: Expr) -> Iterator[list[Expr]]:
    matrices, scalars = split(matrix_factors(node), m.is_scalar)
    return (scalars + order for order in reorderings(matrices) if order != matrices)


@law(
    330,
    "commuting-matrices",
    "matrices do not commute, so the order of these factors matters",
    "AB + BA = 2AB",
    undoes_itself=True,
    in_names=False,
)
def reorder(site: Site, _: Context) -> Iterator[Expr]:
    found = (new for order in _orders(site.node) for new in conforming(from_factors, order))
    return (new for new in found if m.shape(new) == m.shape(site.node))


def _transposed_within(node: Expr) -> Iterator[Expr]:
    """(X'Z)⁻¹ for (Z'X)⁻¹."""
    if is_inverse(node) and (parts := matrix_factors(node.base)):
        yield inverse(from_factors([transposed(part) for part in reversed(parts)]))


def reorder_transposes(site: Site, context: Context) -> Iterator[Expr]:
    if context.has(m.Transposed, lambda node: matrix_factors(node.arg)):
        yield from reorder(site, context)
        yield from _transposed_within(site.node)


@law(
    20,
    "transpose-order",
    "the transpose of a product reverses the order of its factors",
    "(Xβ)' = X'β'",
    repair=reorder_transposes,
)
def transpose_in_order(site: Site, _: Context) -> Iterator[Change]:
    if isinstance(site.node, m.Transposed) and (parts := matrix_factors(site.node.arg)):
        yield unreversed(parts, transposed, site.node)


@slip(350, "shape-mismatch", "the shapes do not conform", "B'B for BB', or X'X + λ")
def turn_product(site: Site, _: Context) -> Iterator[Expr]:
    parts = matrix_factors(site.node)
    if len(parts) == 2 and parts[0] == transposed(parts[1]) and m.shape(parts[0]) != m.shape(parts[1]):
        yield Misshapen(m.Times(*parts[::-1]), *m.shape(site.node))


def toggle_transpose(site: Site, _: Context) -> Iterator[Expr]:
    yield from _transposed_within(site.node)
    if not m.is_scalar(site.node) and not site.within(m.Transposed) and not isinstance(site.node, m.Eye):
        yield transposed(site.node)


@slip(340, "lost-transpose", "a transpose is missing or out of place", "β̂ = (X'X)⁻¹Xy", repair=toggle_transpose)
def drop_transpose(site: Site, _: Context) -> Iterator[Expr]:
    if isinstance(site.node, m.Transposed) and not m.is_scalar(site.node):
        rows, cols = m.shape(site.node)
        yield site.node.arg if rows == cols else Misshapen(site.node.arg, rows, cols)


def _is_projection(node: Expr, context: Context) -> bool:
    simple = isinstance(node, (m.Named, m.Variable, m.Plus)) and is_square(node)
    return simple and plausible(m.Times(node, node), node, context.assumptions)


def identity_to_projection(site: Site, context: Context) -> Iterator[Expr]:
    """ŷ'e and Var(ŷ) hold H twice, though it does not show."""
    model = context.model
    twice = model.residuals in context.seen or context.has(m.Variance)
    if site.node == model.identity and model.fitted in context.seen and twice:
        yield model.hat_matrix


@law(
    210,
    "idempotent-as-identity",
    "the square of a projection is the projection, not the identity",
    "H'H = I",
    repair=identity_to_projection,
)
def square_to_identity(site: Site, context: Context) -> Iterator[Change]:
    node = site.node
    parts = [node.base] * 2 if is_squared(node) and not m.is_scalar(node) else matrix_factors(node)
    for start, end in runs(parts, 2, 2):
        first, own = map(untransposed, parts[start:end])
        if first == own and _is_projection(own, context):
            yield Change(without_run(parts, start, end), from_factors([*parts[:start], own, *parts[end:]]))


def resize_identity(site: Site, context: Context) -> Iterator[Expr]:
    if isinstance(site.node, m.Eye) and site.within(m.Trace):
        yield from (m.Eye(size) for size in (context.model.p, context.model.n))


@law(230, "identity-size", "this identity matrix has the wrong size", "tr(H) = tr(Iₙ)", repair=resize_identity)
def identity_of_wrong_size(site: Site, context: Context) -> Iterator[Change | Expr]:
    model = context.model
    if (
        isinstance(site.node, m.Trace)
        and model.X in m.free(site.node)
        and provable(site.node, model.p, context.assumptions)
    ):
        yield Change(m.Trace(m.Eye(model.n)), m.Trace(m.Eye(model.p)))
    yield from resize_identity(site, context)


def symmetrise(site: Site, context: Context) -> Iterator[Expr]:
    parts = flat_factors(site.node) if isinstance(site.node, m.Times) and context.has(m.Gradient) else []
    for place, part in enumerate(parts):
        if is_square(part) and not plausible(part, transposed(part), context.assumptions):
            both = [*parts[:place], m.Plus(part, transposed(part)), *parts[place + 1 :]]
            yield from_factors([each for each in both if each != 2] if 2 in both else both)
            yield from_factors([m.Over(1, 2), *both])


@slip(
    260,
    "gradient-of-quadratic",
    "the gradient of b'Ab is (A + A')b, which is 2Ab only if A is symmetric",
    "∇ b'Ab = 2Ab, where A is not symmetric",
    repair=symmetrise,
)
def take_as_symmetric(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if isinstance(node, m.Plus) and len(node.args) == 2 and node.args[0] == transposed(node.args[1]):
        yield m.Times(2, node.args[0])
