"""The grammar of operators that act on what follows them: sums and their kin, and derivatives."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from typing import Protocol

from betahat.reader import symbols, syntax
from betahat.reader.glyphs.glyph import SCRIPTS, Glyph, extent, has, split
from betahat.reader.source import ReadError, Span
from betahat.reader.syntax import BigOperator, Blank, Group, Name, Node, Product, Sub, Sup
from betahat.reader.trees import product, spelling, walk

_LONGEST_DERIVATIVE = 30
_ANY = frozenset(symbols.BIG.values())
_ENDED_BY = {"sum": _ANY, "prod": _ANY, "plim": frozenset({"plim"})}  # The operators that are no part of a body.


class Parser(Protocol):
    """What an operator needs of the grammar round it."""

    glyphs: list[Glyph]
    index: int

    def kind(self, ahead: int = 0) -> str: ...
    def take(self) -> Glyph: ...
    def term(self, until: Container[str] = ()) -> Node: ...
    def limits(self) -> tuple[Node | None, Node | None]: ...
    def script(self, script: Glyph) -> Node: ...
    def scripted(self, node: Node) -> Node: ...
    def inner(self, glyphs: list[Glyph], span: Span) -> Node: ...


def _factors(node: Node) -> list[Node]:
    return list(node.factors) if isinstance(node, Product) else [node]


def _subscripts(node: Node) -> set[str]:
    indices = (part.index for part in walk(node) if isinstance(part, Sub))
    labels = (part.script for part in walk(node) if isinstance(part, Sup) and isinstance(part.script, Group))
    return {name.text for index in (*indices, *labels) for name in walk(index) if isinstance(name, Name)}


def _bound(operator: BigOperator) -> str:
    return next((part.text for part in walk(operator.lower) if isinstance(part, Name)), "") if operator.lower else ""


def big_operator(parser: Parser) -> Node:
    sign = parser.take()
    lower, upper = parser.limits()
    body = parser.term(_ENDED_BY.get(sign.text, ()))
    node = BigOperator(sign.span.to(body.span), sign.text, body, lower, upper)
    dotted = parser.kind() == "operator" and parser.glyphs[parser.index].text in "·*×/"
    if parser.kind(dotted) != "big" or sign.text == "plim":
        return node
    # Whether the next sum is inside this one depends on its indices, so it is read, and given back if it is not.
    start = parser.index
    operator = parser.take().text if dotted else ""
    sign = parser.take()
    later = BigOperator(sign.span, sign.text, Blank(sign.span), *parser.limits())
    if _bound(later) == _bound(node) or not _mentions(parser, node, later):
        parser.index = start
        return node
    parser.index = start + dotted
    second = parser.term(_ANY)
    span = body.span.to(second.span)
    inside = syntax.Fraction(span, body, second, True) if operator == "/" else product(_factors(body) + [second])
    return replace(node, span=node.span.to(span), body=inside)


def _mentions(parser: Parser, first: BigOperator, later: BigOperator) -> bool:
    """Whether the summand ahead, or its limits, use the first sum's index."""
    outer = ({_bound(first)} if _bound(first) else _subscripts(first.body)) - {_bound(later)}
    used = {part.text for part in walk(later) if isinstance(part, Name)}
    stack = []
    for glyph in parser.glyphs[parser.index : parser.index + 200]:
        if glyph.kind == "sign":
            break
        stack.append(glyph)
    while stack:
        glyph = stack.pop()
        used.add(glyph.text)
        stack += [inside for part in glyph.parts for inside in part]
    if not _bound(later):  # It binds the same index, unless it has another.
        return bool(outer & used and used & set("ijklt") - outer)
    return bool(outer & used)


def derivative(parser: Parser) -> Node | None:
    """Any of ∇f, ∂_b f, df/db and d/db f, written with a slash or as a fraction, if one starts here."""
    first = parser.glyphs[parser.index]
    if first.kind == "fraction" and _are_differentials(*first.parts):
        parser.take()
        node = _differentiate(parser, first.parts[0], first.parts[1], first.span)
        return parser.scripted(node)
    if first.text not in ("d", "∂", "∇") or first.kind not in ("letter", "partial"):
        return None
    if first.text == "∇" or first.text == "∂" and parser.kind(1) == "sub":
        parser.take()
        variable, power = parser.limits()
        body = parser.term()
        variables = () if variable is None else (variable,)
        return syntax.Derivative(first.span.to(body.span), body, variables, _order(power), first.text == "∇")
    ahead = parser.glyphs[parser.index : parser.index + _LONGEST_DERIVATIVE]
    slash = next((i for i, glyph in enumerate(ahead) if glyph.kind in ("sign", "operator")), 0)
    if ahead[slash].text != "/" or not _are_differentials(ahead[:slash], ahead[slash + 1 :]):
        return None
    end = slash + 1
    while end + 1 < len(ahead) and ahead[end].text == first.text:
        end += 2
        while end < len(ahead) and ahead[end].kind in SCRIPTS:
            end += 1
    parser.index += end
    return _differentiate(parser, ahead[:slash], ahead[slash + 1 : end], extent(ahead[:end]))


def _differentiate(parser: Parser, top: list[Glyph], bottom: list[Glyph], span: Span) -> Node:
    powered = len(top) > 1 and top[1].kind == "sup"
    order = _order(parser.script(top[1])) if powered else 1
    runs, _ = split(bottom[1:], lambda glyph: glyph.text == bottom[0].text and glyph.kind == bottom[0].kind)
    if order > 1 and len(runs) == 1:
        run = runs[0]
        place = next((i for i in (-1, -2, 0) if len(run) > abs(i) and run[i].kind == "sup"), None)
        runs = [run if place is None else [glyph for glyph in run if glyph is not run[place]]] * order
    variables = tuple(parser.inner(run, span) for run in runs)
    body = parser.inner(top[1 + powered :], span) if top[1 + powered :] else parser.term()
    return syntax.Derivative(span.to(body.span), body, variables, len(variables))


def _order(power: Node | None) -> int:
    if power is None:
        return 1
    if spelling(power) not in set("123456789"):
        raise ReadError("the order of a derivative must be one digit", power.span)
    return int(spelling(power))


def _are_differentials(top: list[Glyph], bottom: list[Glyph]) -> bool:
    if not top or len(bottom) < 2 or top[0].text != bottom[0].text or top[0].kind not in ("letter", "partial"):
        return False
    if top[0].text == "∂":
        return True
    # d is also a letter: d_i/d_j and df_1/df_2 are no derivatives.
    is_variable = bottom[1].kind in ("letter", "accent", "group") and not (bottom[1].joined and bottom[1].text == "f")
    return top[0].text in ("d", "delta") and is_variable and not has(top[1:2], "sub")
