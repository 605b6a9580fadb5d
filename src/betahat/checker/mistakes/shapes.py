"""Repairs of a side that could not be built because of its shapes. They work on its syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from operator import eq, is_

from betahat.checker.formulas.symbols import inside, is_transpose
from betahat.checker.mistakes.parts import reorderings, runs
from betahat.checker.mistakes.spans import changed
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.printing import show
from betahat.reader.trees import rebuild, walk

MOST_FACTORS = 10


def _is_transposed(node: s.Node) -> bool:
    return isinstance(node, s.Sup) and is_transpose(node.script)


def _is_inverted(node: s.Node) -> bool:
    if isinstance(node, s.Sup) and _is_transposed(node):
        return _is_inverted(inside(node.base))
    return isinstance(node, s.Sup) and show(node.script).replace(" ", "") in ("-1", "-T", "-⊤")


def _transposed(node: s.Node) -> s.Node:
    return (
        node.base
        if isinstance(node, s.Sup) and _is_transposed(node)
        else s.Sup(node.span, node, s.Sign(node.span, "'"))
    )


def _inverted(node: s.Node) -> s.Node:
    return s.Sup(node.span, s.Group(node.span, "(", (node,)), s.Sum(node.span, ("-",), (s.Number(node.span, "1"),)))


def _uninverted(node: s.Node) -> s.Node:
    assert isinstance(node, s.Sup)
    if _is_transposed(node):
        return _transposed(_uninverted(inside(node.base)))
    return node.base if "1" in show(node.script) else _transposed(node.base)


def _parts(node: s.Node) -> list[s.Node]:
    return list(node.factors) if isinstance(node, s.Product) and len(node.factors) <= MOST_FACTORS else []


def _product(node: s.Node, parts: list[s.Node]) -> s.Node:
    return s.Product(node.span, tuple(parts)) if len(parts) > 1 else parts[0]


def _reversed_run(node: s.Node, start: int, end: int) -> s.Node:
    parts = _parts(node)
    return _product(node, [*parts[:start], *parts[start:end][::-1], *parts[end:]])


def _each_term(node: s.Node, change: Callable[[s.Node], list[s.Node]]) -> Iterator[s.Node]:
    if isinstance(node, s.Sum):
        for place, term in enumerate(node.terms):
            for new in change(term):
                yield s.Sum(node.span, node.signs, (*node.terms[:place], new, *node.terms[place + 1 :]))


def _reordered(node: s.Node, _: s.Node) -> Iterator[s.Node]:
    return (_product(node, order) for order in reorderings(_parts(node)))


def _reordered_transposes(node: s.Node, source: s.Node) -> Iterator[s.Node]:
    brackets = (inside(each.base) for each in walk(source) if isinstance(each, s.Sup) and _is_transposed(each))
    if any(isinstance(each, s.Product) for bracket in brackets for each in walk(bracket)):
        parts = _parts(node)
        for start, end in runs(parts, 2, 4):
            if any(map(_is_transposed, parts[start:end])):
                yield _reversed_run(node, start, end)


def _reordered_inverses(node: s.Node, source: s.Node) -> Iterator[s.Node]:
    parts = _parts(node)
    for start, end in runs(parts, 2, 3):
        if all(map(_is_inverted, parts[start:end])):
            yield _reversed_run(node, start, end)


def _joined_inverses(node: s.Node, source: s.Node) -> Iterator[s.Node]:
    parts = _parts(node)
    for start, end in runs(parts, 2, 3):
        if all(map(_is_inverted, parts[start:end])):
            bases = list(map(_uninverted, parts[start:end]))
            for order in (bases[::-1], bases):
                yield _product(node, [*parts[:start], _inverted(_product(node, order)), *parts[end:]])
    wholes = [each for each in walk(source) if _is_inverted(each) and _parts(inside(_uninverted(each)))]
    for start, end in runs(parts, 2, 5):
        if _is_inverted(parts[start]) and _is_inverted(parts[end - 1]):
            yield from (_product(node, [*parts[:start], whole, *parts[end:]]) for whole in wholes)
    if _is_inverted(node):  # X⁻¹y for (X'X)⁻¹X'y.
        own = _uninverted(node)
        other = _transposed(own)
        yield _product(node, [_inverted(_product(node, [other, own])), other])
        yield _product(node, [other, _inverted(_product(node, [own, other]))])


def _inverse_first(node: s.Node, source: s.Node) -> Iterator[s.Node]:
    parts = _parts(node)
    if parts and _is_inverted(parts[-1]) and parts[-1] not in walk(source):
        yield _product(node, [parts[-1], *parts[:-1]])
    if isinstance(node, s.Fraction):
        yield _product(node, [_inverted(node.bottom), s.Group(node.span, "(", (node.top,))])


def _sandwich(node: s.Node, source: s.Node) -> Iterator[s.Node]:
    """The first factors again, transposed, at the end; or the transpose of the outer two exchanged."""
    if any(isinstance(each, s.Name) and each.text.lower() in ("var", "cov", "v") for each in walk(source)):
        parts = _parts(node)
        for start, end in runs(parts, 1, len(parts) - 1):
            yield _product(node, [*parts, _transposed(s.Group(node.span, "(", (_product(node, parts[start:end]),)))])
        if len(parts) > 2:
            yield _product(node, [_transposed(parts[0]), *parts[1:-1], _transposed(parts[-1])])


def _turned(node: s.Node, _: s.Node) -> Iterator[s.Node]:
    """AA' for A'A, and λI for λ."""
    parts = _parts(node)
    for start, end in runs(parts, 2, 2):
        if _transposed(parts[start]) == parts[end - 1] or parts[start] == _transposed(parts[end - 1]):
            yield _reversed_run(node, start, end)
    yield from _each_term(node, lambda term: [_product(term, [term, s.Name(term.span, "I")])])


def _toggled(node: s.Node, _: s.Node) -> Iterator[s.Node]:
    parts = _parts(node)
    for place, part in enumerate(parts):
        yield _product(node, [*parts[:place], _transposed(part), *parts[place + 1 :]])
    yield from _each_term(node, lambda term: [_transposed(term)])


def _restored(node: s.Node, source: s.Node) -> Iterator[s.Node]:
    """With factors of the line before, an inverse among them, that were cancelled."""
    lost = [
        parts[a:b]
        for parts in map(_parts, walk(source))
        for a, b in runs(parts, 2, 4)
        if any(map(_is_inverted, parts[a:b]))
    ]
    yield from _each_term(node, lambda term: [_product(term, [*run, *(_parts(term) or [term])]) for run in lost])
    parts = _parts(node)
    for place in range(len(parts)):
        yield from (_product(node, [*parts[:place], *run, *parts[place:]]) for run in lost)


def _resized(node: s.Node, _: s.Node) -> Iterator[s.Node]:
    if isinstance(node, s.Sub) and isinstance(node.base, s.Name) and node.base.text == "I":
        yield node.base


Repair = Callable[[s.Node, s.Node], Iterator[s.Node]]
REPAIRS: dict[str, Repair] = {
    "inverse-of-nonsquare": _joined_inverses,
    "transpose-order": _reordered_transposes,
    "inverse-order": _reordered_inverses,
    "var-of-linear-map": _sandwich,
    "identity-size": _resized,
    "inverse-on-wrong-side": _inverse_first,
    "shape-mismatch": _turned,
    "lost-transpose": _toggled,
    "commuting-matrices": _reordered,
    "over-cancelling": _restored,
}


def _put(side: s.Node, new: s.Node, here: Callable[[s.Node], bool]) -> s.Node:
    return new if here(side) else rebuild(side, lambda child: _put(child, new, here))


def repaired(repair: Repair, side: s.Node, source: s.Node) -> Iterator[tuple[Span, s.Node]]:
    """Each part that the repair changes, with the whole side after it. A part that recurs is also mended throughout."""
    nodes = list(walk(side))
    for node in nodes:
        for new in repair(node, source):
            span = changed(node, _parts(node), _parts(new))
            yield span, _put(side, new, partial(is_, node))
            if nodes.count(node) > 1:
                yield span, _put(side, new, partial(eq, node))
