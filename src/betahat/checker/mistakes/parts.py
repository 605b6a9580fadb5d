"""The places in an expression at which a mistake can be made or mended, and what an edit there may know."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from betahat import model as m
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.base import Shape, size
from betahat.model.operators import Moment
from betahat.model.terms import children, from_factors, shown_operands, sign_toggled
from betahat.model.views import Applied, View
from betahat.model.walk import entry_of


class Misshapen(View):
    """Printed as its operand, but passed off as having another shape, so that a shape error can be written down."""

    def __new__(cls, arg: Any, rows: Any = 1, cols: Any = 1) -> Any:
        return cls._make(arg, size(rows), size(cols))

    def _conform(self) -> Shape:
        return self.args[1], self.args[2]


def _with_operands(node: Expr, operands: Sequence[Expr]) -> Expr:
    return from_factors(operands) if isinstance(node, m.Times) else node.with_operands(*operands)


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
        negated = isinstance(self.parent.node, m.Negated)
        return self.parent.put(sign_toggled(new) if negated else _with_operands(self.parent.node, operands))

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
    if isinstance(expr, (m.Entry, m.Row, m.Column)) and isinstance(expr.matrix, (m.Variable, m.Named)):
        return
    for number, operand in enumerate(expr.operands[:1] if isinstance(expr, (m.Power, Applied)) else children(expr)):
        yield from sites(operand, site, number)


def visible(*exprs: Expr) -> list[Expr]:
    return list(dict.fromkeys(site.node for expr in exprs for site in sites(expr)))


def exchanged(expr: Expr, old: Expr, new: Expr) -> Expr:
    """With `new` wherever `old` is written. Unlike `replace`, it does not look inside names."""
    if expr == old or not shown_operands(expr):
        return new if expr == old else expr
    return _with_operands(expr, [exchanged(operand, old, new) for operand in expr.operands])


def opened(expr: Expr) -> Expr:
    """With each written name, such as β̂ or kᵢ, replaced by its definition."""

    def visit(node: Expr) -> Expr:
        if isinstance(node, m.Named):
            return node if node.name in ("epsilon", "x_bar", "y_bar") or not m.free(node) else node.definition
        if isinstance(node, Moment) and isinstance(node.arg, m.Named) and node.arg.name == "y_bar":
            return node.with_operands(node.arg.definition, *node.operands[1:])
        if isinstance(node, m.Entry) and isinstance(node.matrix, m.Table):
            return entry_of(node.matrix, node.row, node.col)
        if isinstance(node, (m.Entry, m.Gradient)) or not shown_operands(node):
            return node
        return _with_operands(node, list(map(visit, node.operands)))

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


def flat_terms(expr: Expr) -> list[Expr]:
    """Each with its sign."""
    if isinstance(expr, m.Negated):
        return list(map(sign_toggled, flat_terms(expr.arg)))
    return [part for term in expr.args for part in flat_terms(term)] if isinstance(expr, m.Plus) else [expr]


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
