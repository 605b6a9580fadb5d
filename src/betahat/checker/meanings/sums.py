"""Σ and Π, with the index and the limits that the writer left out."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import Written, index_letters, index_parts, is_number, symbols_in, written
from betahat.checker.meanings import layouts
from betahat.checker.meanings.averages import values_of
from betahat.checker.meanings.hypotheses import is_index
from betahat.checker.meanings.names import binding, observing
from betahat.checker.meanings.scope import Scope, Unknown, index_symbol
from betahat.model import Expr
from betahat.proof import Undecided, decide, normal_form
from betahat.reader import syntax as s
from betahat.reader.trees import spelling, walk

INFINITY = ("∞", "+∞", "infty")


def _uses(body: Expr, index: Expr) -> list[tuple[Expr, Expr]]:
    """Each place where the index picks an entry: the position, and the length of what it runs along."""
    found: list[tuple[Expr, Expr]] = []
    for node in m.subexpressions(body):
        if isinstance(node, m.Entry):
            found += zip(node.args[1:], m.shape(node.matrix), strict=True)
        elif isinstance(node, (m.Row, m.Column)):
            found.append((node.index, m.shape(node.matrix)[isinstance(node, m.Column)]))
    return [(position, length) for position, length in found if index in position.free_symbols]


def _guess_index(scope: Scope, node: s.BigOperator) -> str:
    """The letter that occurs most, and preferably not outside every sum. A nested sum may reuse its parent's."""
    letters = [letter for found, _ in symbols_in(node.body) for letter in index_letters(found)]
    inner = {
        name
        for sub in walk(node.body)
        if isinstance(sub, s.BigOperator) and sub.kind in ("sum", "prod") and _subset(scope, sub) is None
        for name in _bound_by(sub)[0]
    }
    own = [letter for letter in letters if letter not in inner] or letters
    if not own and len(bare := {found.symbol.name for found, _ in symbols_in(node.body)}) == 1:  # Σt² beside Σtyₜ.
        beside = (found for side in scope.line.statement.sides for found, _ in symbols_in(side))
        own = [*bare.intersection(each for found in beside for each in index_letters(found))]
    direct = isinstance(node.body, s.BigOperator)
    ranked = sorted(set(own), key=lambda name: (name in scope.bound, 0 if direct else -own.count(name), name))
    return scope.option(id(node), ranked) if ranked else "i"


def _bound_by(node: s.BigOperator) -> tuple[list[str], s.Node | None, s.Node | None]:
    """The indices under the sign, the first value, and a value to be left out."""
    rows = node.lower.rows if isinstance(node.lower, s.Matrix) else [[node.lower]]
    names: list[str] = []
    start = skipped = None
    for part in (cell for row in rows for cell in row if cell is not None):
        head = part.sides[0] if isinstance(part, s.Chain) else part
        letters = [each.text for each in index_parts(head) if isinstance(each, s.Name)]
        if not letters or isinstance(part, s.Chain) and (len(part.sides) != 2 or part.relations[0].sign not in "=≠"):
            raise Unknown(f"we cannot tell the range {part.span.text[:30]}")
        names += [letter for letter in letters if letter not in names]
        if isinstance(part, s.Chain):
            start, skipped = (part.sides[1], skipped) if part.relations[0].sign == "=" else (start, part.sides[1])
    return names, start, skipped


def _subset(scope: Scope, node: s.BigOperator) -> Callable[[Expr], Expr] | None:
    """Under Σ, the condition dᵢ = 1 picks observations. This gives the factor that is 1 for those, and else 0."""
    chain = next((each for each in walk(node.lower) if isinstance(each, s.Chain)), None) if node.lower else None
    subject = next((found for found, _ in symbols_in(chain.sides[-2]) if found.index), None) if chain else None
    if not (chain and subject and node.kind == "sum" and "binary" in scope.properties_of(subject.symbol.base.name)):
        return None
    if chain.relations[-1].sign != "=" or getattr(chain.sides[-1], "digits", "") not in ("0", "1"):
        return None

    def member(index: Expr) -> Expr:
        dummy = values_of(scope, Written(subject.symbol.base), index)[0]
        return dummy if is_number(chain.sides[-1], "1") else m.minus(1, dummy)

    return member


def over_range(scope: Scope, node: s.BigOperator) -> Expr:
    if (total := layouts.over_members(scope, node)) is not None:
        return total
    subset = _subset(scope, node)
    names, start, skipped = _bound_by(node) if subset is None else ([], None, None)
    if names in (["n"], ["N"]) and start is None:
        names = []
    if isinstance(skipped, s.Name) and names and skipped.text not in scope.bound:
        outside = _free_letters(scope)
        if names[0] in scope.bound or (names[0] in outside and skipped.text not in outside):
            names, skipped = [skipped.text], s.Name(node.span, names[0])
        elif skipped.text not in outside:  # Over all pairs that differ.
            return over_range(scope, s.BigOperator(node.span, node.kind, node, skipped, node.upper))
    if len(names) > 1:
        inner = replace(node, lower=s.Name(node.span, names[1]))
        return over_range(scope, replace(node, body=inner, lower=s.Name(node.span, names[0])))
    index = index_symbol(names[0] if names else _guess_index(scope, node))
    left_out = (
        None if skipped is None else index_symbol(skipped.text) if isinstance(skipped, s.Name) else scope.build(skipped)
    )
    indexed = any(
        index_letters(found) or found.index and index.name in found.symbol.sub for found, _ in symbols_in(node.body)
    )
    matrices = any(found.bold or found.symbol.name in scope.usage.vectors for found, _ in symbols_in(node.body))
    counted = any(found.symbol.name == index.name for found, _ in symbols_in(node.body))
    bare_is_whole = (matrices or scope.observation is None) if indexed else counted  # Else Σxy is Σxᵢyᵢ.
    with binding(scope, {index.name: index}), observing(scope, None if bare_is_whole else index):
        body = scope.build(node.body)
    groups, (group, member) = layouts.groups_of(scope), layouts.group_letters(scope)
    if groups and index.name == member and node.kind == "sum" and left_out is None:
        count = written(node.upper) if node.upper else None
        if node.upper and not (count and index_letters(count) == (group,)) or start and not is_number(start, "1"):
            raise Unknown("in groups of unequal size we follow only a sum over all the members of a group")
        return layouts.within_group(groups, body, index, index_symbol(group))
    if subset is not None:
        body = m.times(subset(index), body)
    if node.kind == "sum" and node.upper and spelling(node.upper) in INFINITY and start and left_out is None:
        return _geometric(scope, body, index, scope.scalar(scope.build(start)))
    lower, upper = _limits(scope, node, start, _uses(body, index), index)
    if node.kind == "prod":
        total = m.ProductOver(scope.scalar(body), index, lower, upper)
        return total if left_out is None else m.Over(total, m.replace(body, {index: left_out}))
    total = m.SumOver(body, index, lower, upper)
    return total if left_out is None else m.Plus(total, m.Negated(m.replace(body, {index: left_out})))


def _geometric(scope: Scope, term: Expr, index: Expr, start: Expr) -> Expr:
    """The sum of a series whose terms have a constant ratio, which is known to be less than 1 in size."""
    exponents = [node.exponent for node in m.nodes_of(m.Power, term) if index in m.free(node.exponent)]
    with suppress(Undecided):
        if m.is_scalar(term) and exponents and m.base.size(start).is_Integer:
            first, second = (m.replace(term, {index: m.base.size(start) + step}) for step in (0, 1))
            ratio = normal_form(m.Over(second, first), ())
            constant = decide(m.replace(term, {index: index + 1}), m.Times(ratio, term), scope.assumptions)
            if constant and all(decide(high, low, scope.assumptions, ">") for high, low in ((1, ratio), (ratio, -1))):
                return m.Over(first, m.minus(1, ratio))
    raise Unknown("of infinite sums we can decide only a geometric series whose ratio is known to be less than 1")


def _free_letters(scope: Scope) -> set[str]:
    """The index letters that the chain uses outside every sum."""
    line, found = scope.line, set[str]()
    while line.continued:
        line = line.continued
    for each in {line, scope.line}:
        sums = [node.span for node in each.nodes if isinstance(node, s.BigOperator)]
        for side in each.statement.sides:
            for symbol, node in symbols_in(side):
                if not any(span.start <= node.span.start < span.end for span in sums):
                    found.update(index_letters(symbol))
    return found


def _limits(
    scope: Scope, node: s.BigOperator, start: s.Node | None, uses: list[tuple[Expr, Expr]], index: Expr
) -> tuple[Expr, Expr]:
    def limit(syntax: s.Node) -> Expr:
        with observing(scope, None):
            value = m.base.size(scope.scalar(scope.build(syntax)))
        if not value.is_integer:
            raise Unknown(f"we cannot tell that the limit {syntax.span.text[:20]} is a whole number")
        return value

    lengths = [length for _, length in uses]
    upper = None if node.upper is None else limit(node.upper)
    fixed = next((length for length in lengths if "(" not in str(length)), None)
    partial = upper is not None and any(map(is_index, upper.free_symbols))  # A sum up to t says nothing of the length.
    for length in () if partial else lengths:
        reach = fixed or (
            scope.m.n if upper is None or upper.free_symbols == scope.m.n.free_symbols != set() else upper
        )
        scope.conform(length, reach)
    position, length = uses[0] if uses else (index, scope.m.n)
    offset = position - index
    if uses and upper is not None and upper.is_Integer and length == scope.m.n and not length.is_Integer and upper > 1:
        upper = scope.option((id(node), "all"), (length, upper))  # In a worked example, Σ to 5 is over all the data.
    lower = sp.expand(1 - offset) if start is None else limit(start)
    return lower, sp.expand(length - offset) if upper is None else upper
