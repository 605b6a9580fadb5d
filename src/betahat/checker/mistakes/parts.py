"""Taking an expression apart as it was written, and putting it together again with one part changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp

from betahat import model as m
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.base import Shape, size
from betahat.model.operators import Moment
from betahat.model.views import View


class Misshapen(View):
    """Printed as its operand, but passed off as having another shape, so that a shape error can be written down."""

    def __new__(cls, arg: Any, rows: Any = 1, cols: Any = 1) -> Any:
        return cls._make(arg, size(rows), size(cols))

    def _conform(self) -> Shape:
        return self.args[1], self.args[2]


@dataclass(frozen=True)
class Site:
    """One place in an expression: the operand number `place` of `parent`."""

    node: Expr
    parent: Site | None = None
    place: int = 0

    def put(self, new: Expr) -> Expr:
        """The whole expression, with `new` at this place."""
        if self.parent is None:
            return new
        operands = list(self.parent.node.operands)
        operands[self.place] = new
        if isinstance(self.parent.node, m.Times):
            return self.parent.put(product(operands))
        if isinstance(self.parent.node, m.Negated):
            return self.parent.put(negative(new))
        return self.parent.put(self.parent.node.with_operands(*operands))

    @property
    def above(self) -> Iterator[Site]:
        if self.parent:
            yield self.parent
            yield from self.parent.above

    def within(self, *kinds: type) -> bool:
        return self.parent is not None and isinstance(self.parent.node, kinds)


def sites(expr: Expr, parent: Site | None = None, place: int = 0) -> Iterator[Site]:
    """Every written part, parents first. Names, exponents and what a moment is conditioned on are left whole."""
    yield (site := Site(expr, parent, place))
    if isinstance(expr, m.Node) and not isinstance(expr, m.Named):
        if isinstance(expr, (m.Entry, m.Row, m.Column)) and isinstance(expr.matrix, (m.Variable, m.Named)):
            return
        count = 1 if isinstance(expr, (m.Power, m.Gradient, m.At)) else getattr(expr, "arity", None)
        for number, operand in enumerate(expr.operands[:count]):
            yield from sites(operand, site, number)


def visible(*exprs: Expr) -> list[Expr]:
    return list(dict.fromkeys(site.node for expr in exprs for site in sites(expr)))


def exchanged(expr: Expr, old: Expr, new: Expr) -> Expr:
    """With `new` wherever `old` is written. Unlike `replace`, it does not look inside names."""
    if expr == old or not isinstance(expr, m.Node) or isinstance(expr, m.Named) or not expr.operands:
        return new if expr == old else expr
    operands = [exchanged(operand, old, new) for operand in expr.operands]
    return product(operands) if isinstance(expr, m.Times) else expr.with_operands(*operands)


def opened(expr: Expr) -> Expr:
    """With each written name, such as β̂ or kᵢ, replaced by its definition."""

    def visit(node: Expr) -> Expr:
        if isinstance(node, m.Named):
            return node if node.name in ("epsilon", "x_bar", "y_bar") or not m.free(node) else node.definition
        if isinstance(node, Moment) and isinstance(node.arg, m.Named) and node.arg.name == "y_bar":
            return node.with_operands(node.arg.definition, *node.operands[1:])
        if isinstance(node, m.Entry) and isinstance(node.matrix, m.Table):
            return m.replace(node.matrix.body, dict(zip(node.matrix.bound, node.args[1:], strict=True)))
        if isinstance(node, (m.Entry, m.Gradient)) or not isinstance(node, m.Node) or not node.operands:
            return node
        operands = list(map(visit, node.operands))
        return product(operands) if isinstance(node, m.Times) else node.with_operands(*operands)

    return visit(expr)


@dataclass(frozen=True)
class Context:
    """`source` is what the changed expression was worked from, where that is known."""

    model: LinearModel
    assumptions: tuple[Assumption, ...]
    source: tuple[Expr, ...] = ()

    @cached_property
    def seen(self) -> list[Expr]:
        return visible(*self.source)

    def has(self, kind: type, test: Callable[[Expr], object] = lambda _: True) -> bool:
        return any(isinstance(node, kind) and test(node) for node in self.seen)

    def is_random(self, expr: Expr) -> bool:
        """Within a moment. The predictors count as constants."""
        laws = (fact for fact in self.assumptions if isinstance(fact, (m.HasMean, m.IsRandom)))
        return not m.free(expr).isdisjoint({fact.operands[0] for fact in laws} - {self.model.X})


class Change(NamedTuple):
    """What a false law makes of a part, and what the true law makes of it."""

    wrong: Expr
    right: Expr


Edit = Callable[[Site, Context], Iterable[Expr | Change]]


def edits(edit: Edit, site: Site, context: Context) -> Iterator[Expr | Change]:
    """Those up to the first that does not conform."""
    try:
        yield from edit(site, context)
    except BetahatError:
        return


def conforming(build: Callable[..., Expr], *arguments: Any) -> Iterator[Expr]:
    try:
        yield build(*arguments)
    except BetahatError:
        return


def negative(expr: Expr) -> Expr:
    return expr.arg if isinstance(expr, m.Negated) else -expr if expr.is_Rational and expr < 0 else m.Negated(expr)


def transpose(expr: Expr) -> Expr:
    return expr if m.is_scalar(expr) else expr.arg if isinstance(expr, m.Transposed) else m.Transposed(expr)


def is_inverse(expr: Expr) -> bool:
    return isinstance(expr, m.Power) and expr.exponent == -1


def is_matrix_inverse(expr: Expr) -> bool:
    return is_inverse(expr) and not m.is_scalar(expr)


def is_square(expr: Expr) -> bool:
    return isinstance(expr, m.Power) and expr.exponent == 2


def is_reciprocal(expr: Expr) -> bool:
    return isinstance(expr, m.Over) and expr.numerator == 1


def inverse(expr: Expr) -> Expr:
    if is_inverse(expr) or is_reciprocal(expr):
        return expr.args[is_reciprocal(expr)]
    return m.Over(1, expr) if m.is_scalar(expr) else expr if isinstance(expr, m.Eye) else m.Power(expr, -1)


def square(expr: Expr) -> Expr:
    if is_reciprocal(expr):
        return m.Over(1, square(expr.denominator))
    return m.Power(expr.base, 4) if is_square(expr) else m.Power(expr, 2)


def terms(expr: Expr) -> list[Expr]:
    """Each with its sign."""
    if isinstance(expr, m.Negated):
        return list(map(negative, terms(expr.arg)))
    return [part for term in expr.args for part in terms(term)] if isinstance(expr, m.Plus) else [expr]


def _is_inner_product(expr: Expr) -> bool:
    return isinstance(expr, m.Times) and m.is_scalar(expr) and not all(map(m.is_scalar, expr.args))


def factors(expr: Expr) -> list[Expr]:
    """A divisor d is the factor 1/d, and a minus sign the factor −1."""
    if isinstance(expr, m.Negated):
        return [sp.S.NegativeOne, *factors(expr.arg)]
    if isinstance(expr, m.Over) and not is_reciprocal(expr):
        return [*factors(expr.numerator), m.Over(1, expr.denominator)]
    if isinstance(expr, m.Times):
        return [each for part in expr.args for each in ([part] if _is_inner_product(part) else factors(part))]
    return [expr]


def product(parts: Sequence[Expr]) -> Expr:
    signs = sum(part == -1 for part in parts)
    kept = [part for part in parts if part not in (1, -1)]
    if len(kept) > 2 and all(map(is_reciprocal, kept[-2:])):
        kept[-2:] = [m.Over(1, m.times(kept[-1].denominator, kept[-2].denominator))]
    divided = len(kept) > 1 and is_reciprocal(kept[-1])
    try:
        result = m.Over(product(kept[:-1]), kept[-1].denominator) if divided else m.times(*kept)
    except m.ShapeError:
        result = m.Times(*kept)  # A 1×1 product among the factors must keep its brackets.
    return negative(result) if signs % 2 else result


def split(parts: Iterable[Expr], test: Callable[[Expr], object]) -> tuple[list[Expr], list[Expr]]:
    """Those that fail the test, and those that pass it."""
    tested = [(part, test(part)) for part in parts]
    return [part for part, passed in tested if not passed], [part for part, passed in tested if passed]


def runs(parts: Sequence[Any], least: int = 1, most: int = 5) -> Iterator[tuple[int, int]]:
    """The start and end of each run of neighbours, shortest first."""
    return ((start, start + length) for length in range(least, most + 1) for start in range(len(parts) - length + 1))


def reorderings(parts: Sequence[Any]) -> Iterator[list[Any]]:
    """With one part moved, the nearest moves first; then with a run reversed or turned round."""
    for start, end in runs(parts, 2, len(parts)):
        before, run, after = list(parts[:start]), list(parts[start:end]), list(parts[end:])
        orders = [run[1:] + run[:1], run[-1:] + run[:-1], run[::-1], run[2:] + run[:2], run[-2:] + run[:-2]]
        for order in orders[: 1 if len(run) == 2 else 3 if len(run) == 3 else 5]:
            yield before + order + after
