"""False laws of sums, squares and derivatives, and their repairs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from betahat import model as m
from betahat.checker.mistakes.parts import Change, Context, Site, split, visible
from betahat.checker.mistakes.rule import law, slip
from betahat.checker.mistakes.rules.slips import change_power
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.model.terms import (
    flat_factors,
    flat_terms,
    from_factors,
    is_reciprocal,
    is_squared,
    sign_toggled,
    square,
    transposed,
)


def _count(total: Expr) -> Expr:
    return m.written(total.upper - total.lower + 1)


def _varying(total: Expr) -> tuple[list[Expr], list[Expr]]:
    """The constant factors of the summand, and the others."""
    return split(flat_factors(total.body), lambda part: total.index in m.free(part))


def _body(total: Expr, like: Expr) -> Expr:
    return m.replace(total.body, {total.index: like.index})


def _has_constant_term(body: Expr, index: Expr) -> bool:
    """Once it is multiplied out."""
    if isinstance(body, m.Plus):
        return any(_has_constant_term(term, index) for term in body.args)
    if isinstance(body, (m.Times, m.Negated, m.Over, m.Power)):
        return all(_has_constant_term(part, index) for part in body.operands)
    return index not in m.free(body)


def count_constant(site: Site, context: Context) -> Iterator[Expr]:
    """A term beside the sums, which should have been taken once for each of their terms."""
    totals = [
        node for node in context.seen if isinstance(node, m.SumOver) and _has_constant_term(node.body, node.index)
    ]
    alone = not any(isinstance(node, m.SumOver) for node in visible(site.node))
    outside = not any(isinstance(above.node, m.SumOver) for above in site.above)
    if totals and alone and outside and (site.within(m.Plus) or site.parent is None):
        yield from_factors([_count(totals[0]), *flat_factors(site.node)])


@law(
    130,
    "sum-of-constant",
    "a constant under a sum is counted once for each term",
    "Σ(xᵢ − x̄) = Σxᵢ − x̄",
    repair=count_constant,
)
def constant_once(site: Site, _: Context) -> Iterator[Change]:
    total = site.node
    if isinstance(total, m.SumOver):
        constants, others = split(flat_terms(total.body), lambda term: total.index in m.free(term))
        start = [total.with_operands(m.plus(*others))] if others else []
        counted = [from_factors([_count(total), *flat_factors(term)]) for term in constants]
        if constants:
            yield Change(m.plus(*start, *constants), m.plus(*start, *counted))
        for place in range(len(constants)) if len(constants) > 1 else ():
            yield Change(
                m.plus(*start, *counted[:place], constants[place], *counted[place + 1 :]), m.plus(*start, *counted)
            )


def _separately(total: Expr, divided: bool) -> Iterator[Change]:
    constants, others = _varying(total)
    for cut in range(1, len(others)):
        sums = (total.with_operands(from_factors(half)) for half in (others[:cut], others[cut:]))
        yield Change(from_factors([*constants, *sums, *[m.Over(1, _count(total))] * divided]), total)


def join_sums(site: Site, _: Context) -> Iterator[Expr]:
    parts = flat_factors(site.node) if isinstance(site.node, m.Times) else []
    for first, second in combinations(range(len(parts)), 2):
        one, other = parts[first], parts[second]
        if isinstance(one, m.SumOver) and isinstance(other, m.SumOver):
            joined = one.with_operands(m.times(one.body, _body(other, one)))
            yield from_factors([*parts[:first], joined, *parts[first + 1 : second], *parts[second + 1 :]])


def part_sums(site: Site, context: Context) -> Iterator[Expr]:
    """The other way round: one sum was written for a product of two."""
    yield from join_sums(site, context)
    if isinstance(site.node, m.SumOver) and context.has(
        m.Times, lambda node: any(True for _ in join_sums(Site(node), context))
    ):
        yield from (change.wrong for change in _separately(site.node, divided=False))


@law(160, "sum-of-products", "a sum of products is not the product of the sums", "Σxᵢyᵢ = Σxᵢ Σyᵢ", repair=part_sums)
def product_of_sums(site: Site, _: Context) -> Iterator[Change]:
    if isinstance(site.node, m.SumOver) and not any(map(is_reciprocal, _varying(site.node)[1])):
        yield from _separately(site.node, divided=False)
        yield from _separately(site.node, divided=True)


def _squared_sum(total: Expr) -> Expr | None:
    """(Σa)², where the sum is that of a²."""
    constants, others = _varying(total) if isinstance(total, m.SumOver) else ([], [])
    if others and all(map(is_squared, others)):
        return from_factors([*constants, square(total.with_operands(from_factors([part.base for part in others])))])
    return None


@law(180, "dropped-cross-term", "the square of a sum of two terms has a cross term", "(a − b)² = a² + b²")
def drop_cross_term(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    inner = isinstance(node, m.Times) and len(node.args) == 2 and node.args[0] == transposed(node.args[1])
    base = node.args[inner] if inner or is_squared(node) and m.is_scalar(node) else None
    parts = base.args if isinstance(base, m.Plus) else ()
    for cut in range(1, len(parts)):
        first, second = m.plus(*parts[:cut]), m.plus(*parts[cut:])
        minus = isinstance(second, m.Negated)
        second = sign_toggled(second) if minus else second
        a, b = (m.times(transposed(term), term) if inner else square(term) for term in (first, second))
        cross = from_factors([*[-ONE] * minus, m.written(2), transposed(first), second])
        right = m.Plus(a, cross, b) if m.is_scalar(node) else node
        yield from (Change(wrong, right) for wrong in [m.Plus(a, b), m.minus(a, b)][: 1 + minus])


def move_square(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if is_squared(node) and isinstance(node.base, m.SumOver):
        yield node.base.with_operands(square(node.base.body))
    elif (moved := _squared_sum(node)) is not None:
        yield moved


@law(170, "square-of-sum", "the square of a sum is not the sum of the squares", "Σxᵢ² = (Σxᵢ)²", repair=move_square)
def square_the_sum(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    if (wrong := _squared_sum(node)) is not None:
        yield Change(wrong, node)
    if is_squared(node) and isinstance(node.base, m.SumOver):
        yield Change(node.base.with_operands(square(node.base.body)), node)


@law(190, "mean-of-squares", "the mean of the squares is not the square of the mean", "Σxᵢ² = nx̄²")
def square_the_mean(site: Site, _: Context) -> Iterator[Change]:
    if (whole := _squared_sum(site.node)) is not None:
        yield Change(m.Over(whole, _count(site.node)), site.node)


def divide_the_sums(site: Site, context: Context) -> Iterator[Expr]:
    if isinstance(site.node, m.SumOver):
        yield from (change.wrong for change in sum_the_ratios(site, context))


@law(
    150, "ratio-of-sums", "a ratio of sums is not the sum of the ratios", "Σaᵢ / Σbᵢ = Σ(aᵢ/bᵢ)", repair=divide_the_sums
)
def sum_the_ratios(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    if isinstance(node, m.Over) and all(isinstance(part, m.SumOver) for part in node.args):
        top, bottom = node.args
        ratios = top.with_operands(m.Over(top.body, _body(bottom, top)))
        yield from (Change(ratios, node), Change(m.Over(ratios, _count(top)), node))
    if isinstance(node, m.SumOver) and isinstance(node.body, m.Over) and node.index in m.free(node.body.denominator):
        yield Change(m.Over(*(node.with_operands(part) for part in node.body.args)), node)


def _repeated(expr: Expr) -> list[Expr]:
    return [each for part in flat_factors(expr) for each in ([part.base] * 2 if is_squared(part) else [part])]


@law(
    140,
    "cancel-inside-sum",
    "a factor that varies with the index cannot be cancelled between two sums",
    "Σxᵢyᵢ / Σxᵢ² = Σyᵢ / Σxᵢ",
)
def cancel_across_sums(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    if isinstance(node, m.Over) and all(isinstance(part, m.SumOver) for part in node.args):
        total = node.numerator
        top, bottom = _repeated(total.body), _repeated(_body(node.denominator, total))
        for common in dict.fromkeys(part for part in top if part in bottom and total.index in m.free(part)):
            rests = (parts[: parts.index(common)] + parts[parts.index(common) + 1 :] for parts in (top, bottom))
            yield Change(m.Over(*(total.with_operands(from_factors(rest)) for rest in rests)), node)


@law(200, "constant-not-squared", "every factor of a square is squared", "(nx̄)² = nx̄²", mend=change_power)
def leave_unsquared(site: Site, _: Context) -> Iterator[Change]:
    node = site.node
    parts = [part for part in flat_factors(node.base) if part != -1] if is_squared(node) and m.is_scalar(node) else []
    squares = list(map(square, parts))
    for place in range(len(parts)) if len(parts) > 1 and all(map(m.is_scalar, parts)) else ():
        yield Change(from_factors([*squares[:place], parts[place], *squares[place + 1 :]]), from_factors(squares))


def _inner_derivatives(context: Context) -> Iterator[tuple[Expr, Expr]]:
    """Each variable of differentiation, with what multiplies it inside a bracket."""
    for gradient in (node for node in context.seen if isinstance(node, m.Gradient)):
        for bracket in (node for node in m.subexpressions(gradient.arg) if isinstance(node, m.Plus)):
            for parts in map(flat_factors, flat_terms(bracket)):
                rest = [part for part in parts if part not in (gradient.wrt, -1)]
                if (
                    gradient.wrt in parts
                    and rest
                    and m.free(gradient.wrt).isdisjoint(m.free(inner := from_factors(rest)))
                ):
                    yield gradient.wrt, transposed(inner)


def inner_derivative(site: Site, context: Context) -> Iterator[Expr]:
    for variable, inner in dict.fromkeys(_inner_derivatives(context)):
        parts = flat_factors(site.node)
        if site.node == variable and site.within(m.Times):
            yield from (inner, sign_toggled(inner))
        elif not site.within(m.Times) and any(isinstance(part, m.Plus) for part in parts):
            if m.is_scalar(inner) and m.is_scalar(site.node):
                numbers, rest = split(parts, m.free)
                yield from (from_factors([*sign, *numbers, inner, *rest]) for sign in ([], [-ONE]))
            else:
                matrices, scalars = split(parts, m.is_scalar)
                yield from (from_factors([*sign, *scalars, inner, *matrices]) for sign in ([], [-ONE]))


@slip(
    290,
    "chain-rule",
    "the chain rule multiplies by the derivative of what is inside",
    "∂(yᵢ − βxᵢ)²/∂β = −2(yᵢ − βxᵢ)",
    repair=inner_derivative,
)
def forget_inner_derivative(site: Site, context: Context) -> Iterator[Expr]:
    """In a sum such as Σxᵢ(yᵢ − β₀ − β₁xᵢ), which is what the chain rule gives."""
    if site.within(m.SumOver) and context.model.beta in m.free(site.node):
        outer, brackets = split(flat_factors(site.node), lambda part: isinstance(part, m.Plus))
        for inner in outer if len(brackets) == 1 else ():
            if isinstance(inner, m.Entry) and inner in visible(brackets[0]):
                yield from_factors([part for part in flat_factors(site.node) if part != inner])
