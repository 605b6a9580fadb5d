"""Finding the source text of a part of an expression."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice, takewhile
from operator import eq

from betahat import model as m
from betahat.checker.diagnosis import Builder
from betahat.checker.mistakes.parts import Site, sites
from betahat.model import Expr
from betahat.model.terms import flat_factors, sign_toggled
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import children

MOST_NODES = 200
_WHOLE = (s.Sub, s.Accent)


def _nodes(node: s.Node) -> list[s.Node]:
    """Parents first, without scripts, limits or brackets that only repeat what they hold."""
    own = [] if isinstance(node, s.Group) and len(node.items) == 1 and node.bracket in "([{" else [node]
    parts = (
        [node.base] if isinstance(node, s.Sup) else [node.body] if isinstance(node, s.BigOperator) else children(node)
    )
    return own + ([] if isinstance(node, _WHOLE) else [each for part in parts for each in _nodes(part)])


def _with_sign(span: Span) -> Span:
    before = span.source.text[max(0, span.start - 4) : span.start].rstrip()
    if before[-1:] in ("+", "-", "−"):
        return Span(span.source, max(0, span.start - 4) + len(before) - 1, span.end)
    return span


def changed(node: s.Node, old: Sequence[object], new: Sequence[object]) -> Span:
    """The factors of a product that differ, where `old` has one item for each of them."""
    if not isinstance(node, s.Product) or len(node.factors) != len(old):
        return node.span
    start, tail = (len(list(takewhile(bool, map(eq, old[::step], new[::step])))) for step in (1, -1))
    own = node.factors[start : len(old) - tail]
    return own[0].span.to(own[-1].span) if own else node.span


def span_of(site: Site, new: Expr, side: s.Node, meaning: Builder) -> Span | None:
    """Of the part that gives way to `new`, or else of the smallest part round it that can be found."""
    built = [(node, meaning(node)) for node in islice(_nodes(side), MOST_NODES)]
    everywhere = list(sites([site, *site.above][-1].node))
    for own in (site, *site.above):
        value = own.node.arg if isinstance(own.node, m.Negated) else own.node
        found = [node for node, built_value in built if built_value == value]
        equal = [each for each in everywhere if each.node == value]
        if found and len(found) == len(equal):
            node = found[next(place for place, each in enumerate(equal) if own in (each, each.parent))]
            if own is not site:
                return node.span
            if new == sign_toggled(own.node):
                return _with_sign(node.span)
            return changed(node, flat_factors(value), [each for each in flat_factors(new) if each != -1])
    return None
