"""Finding a part of an expression as a reader would: a subexpression, a run of factors, or some of a sum's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache

from betahat.errors import BetahatError
from betahat.model import (
    Entry,
    Expr,
    Negated,
    Over,
    Plus,
    Power,
    ProductOver,
    SumOver,
    Table,
    Times,
    free,
    fresh_index,
    is_scalar,
    replace,
    text,
)
from betahat.model.algebra import is_zero
from betahat.model.base import ONE
from betahat.model.terms import children, negative, product, rebuilt, signed, terms, total, with_sign
from betahat.model.walk import entry_of
from betahat.rewrite.monomials import term_of

Change = Callable[[Expr], Expr]


@lru_cache(maxsize=1 << 14)
def likeness(expr: Expr) -> Hashable:
    """Equal for expressions that differ only in the order of terms or scalars, or in the name of a sum's index."""
    if isinstance(expr, (Times, Over, Negated, Power)) and (term := term_of(expr)).parts != (expr,):
        powers = frozenset((likeness(base), exponent) for base, exponent in term.powers)
        return "term", term.number, powers, tuple(map(likeness, term.word))
    if isinstance(expr, Plus):
        return "terms", frozenset(Counter(map(likeness, expr.args)).items())
    if isinstance(expr, SumOver):
        index = fresh_index(expr)
        body = expr.body if index == expr.index else replace(expr.body, {expr.index: index})
        return "sum", likeness(body), expr.args[2:]
    parts = children(expr)
    return (type(expr).__name__, tuple(map(likeness, parts)), expr.args[len(parts) :]) if parts else ("leaf", expr)


def same(first: Expr, second: Expr) -> bool:
    return first == second or (type(first) is type(second) and likeness(first) == likeness(second))


def _places(wanted: Sequence[Expr], present: Sequence[Expr]) -> list[int] | None:
    """A distinct place for each wanted item, in any order."""
    found: list[int] = []
    for item in wanted:
        place = next((at for at, other in enumerate(present) if at not in found and same(item, other)), None)
        if place is None:
            return None
        found.append(place)
    return found


def _run(wanted: Sequence[Expr], present: Sequence[Expr]) -> list[int] | None:
    """Scalars commute, so only matrices must be neighbours."""
    for start in range(len(present) - len(wanted) + 1):
        if all(map(same, wanted, present[start:])):
            return list(range(start, start + len(wanted)))
    return _places(wanted, present) if all(map(is_scalar, wanted)) else None


def _without(fraction: Expr, part: Expr) -> Expr | None:
    """What is left of a fraction that has a scalar fraction as a factor."""
    whole, factor = term_of(fraction), term_of(part)
    have = dict(whole.powers)
    if factor.word or not factor.powers or any(have.get(base, 0) / exponent < 1 for base, exponent in factor.powers):
        return None
    return (whole * factor**-ONE).expr


def at_part(expr: Expr, part: Expr, change: Change) -> Expr:
    """The expression with `change(part)` wherever the part occurs. What is put in is not searched again."""
    sign, part = signed(part)
    new: list[Expr] = []

    def changed() -> Expr:
        if not new:
            new.append(with_sign(sign, change(with_sign(sign, part))))
        return new[0]

    def among(items: Sequence[Expr], find: Callable[[Sequence[Expr]], tuple[list[int] | None, int]]) -> list[Expr]:
        places, flip = find(items)
        if places is None:
            return [visit(item) for item in items]
        first = min(places)
        rest = [item for place, item in enumerate(items) if place > first and place not in places]
        return [*map(visit, items[:first]), with_sign(flip, changed()), *among(rest, find)]

    def some_terms(items: Sequence[Expr]) -> tuple[list[int] | None, int]:
        items = [with_sign(1, item) for item in items]
        places = _places([with_sign(1, item) for item in part.args], items)
        return (places, 1) if places else (_places([negative(item) for item in part.args], items), -1)

    def visit(node: Expr) -> Expr:
        if same(node, part):
            return changed()
        if isinstance(node, Times) and isinstance(part, Times):
            found = among(node.args, lambda items: (_run(part.args, items), 1))
            return node if tuple(found) == node.args else product(*found)
        if isinstance(node, Plus) and isinstance(part, Plus):
            found = among(node.args, some_terms)
            return node if tuple(found) == node.args else total(found, node)
        if isinstance(node, Over) and isinstance(part, Over) and (rest := _without(node, part)) is not None:
            return product(changed(), visit(rest))
        return rebuilt(node, map(visit, children(node)))

    return visit(expr)


def occurs(part: Expr, expr: Expr) -> bool:
    seen = []

    def note(found: Expr) -> Expr:
        seen.append(found)
        return found

    at_part(expr, part, note)
    return bool(seen)


def put(expr: Expr, old: Expr, new: Expr) -> Expr:
    return at_part(expr, old, lambda _: new)


def unfolded(expr: Expr, name: Expr) -> Expr:
    """With the definition of the name wherever the name is written."""
    if expr == name:
        return name.meaning
    if isinstance(expr, Entry) and expr.matrix == name and isinstance(name.meaning, Table):
        return entry_of(name.meaning, expr.row, expr.col)
    return rebuilt(expr, (unfolded(child, name) for child in children(expr)))


def isolated(lhs: Expr, rhs: Expr, part: Expr) -> tuple[Expr, Expr]:
    """An equation with the terms that hold the part on the left, and all others on the right."""
    every = [term for term in (*terms(lhs), *map(negative, terms(rhs))) if not is_zero(signed(term)[1])]
    left = [term for term in every if occurs(part, term)]
    right = [negative(term) for term in every if term not in left]
    if not left:
        raise BetahatError(f"{text(part)} does not occur in {text(lhs)} = {text(rhs)}")
    if all(signed(term)[0] < 0 for term in left):
        left, right = [*map(negative, left)], [*map(negative, right)]
    return total(left, lhs), total(right, lhs)


def unshadowed(expr: Expr, taken: frozenset[Expr] | None = None) -> Expr:
    """A sum gets an index of its own where it would reuse one that is already in use around it."""
    taken = free(expr) if taken is None else taken
    if isinstance(expr, (SumOver, ProductOver)):
        index = fresh_index(expr, *taken) if expr.index in taken or expr.index.name[0] == "#" else expr.index
        body = unshadowed(
            expr.body if index == expr.index else replace(expr.body, {expr.index: index}), taken | {index}
        )
        return expr if (body, index) == expr.args[:2] else type(expr)(body, index, expr.lower, expr.upper)
    return rebuilt(expr, (unshadowed(child, taken) for child in children(expr)))
