"""Walking, rebuilding and spelling syntax trees."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar

from betahat.reader.printing import show
from betahat.reader.syntax import Name, Node, Number, Product, Sign, Sub, Sup

N = TypeVar("N", bound=Node)
_LONGEST_WORD = 16


# The fields of each kind of node that may hold other nodes.
_BRANCHES = {
    kind: tuple(field.name for field in fields(kind) if field.type not in ("Span", "str", "bool", "int"))
    for kind in Node.__subclasses__()
}


def _nodes(value: Any) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _nodes(item)


def children(node: Node) -> list[Node]:
    return [child for name in _BRANCHES[type(node)] for child in _nodes(getattr(node, name))]


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(children(node))


def height(node: Node) -> int:
    level, count = [node], 0
    while level:
        level, count = [child for parent in level for child in children(parent)], count + 1
    return count


def rebuild(node: N, change: Callable[[Node], Node]) -> N:
    """The node with `change` applied to each of its children. It is the same object if none changed."""

    def changed(value: Any) -> Any:
        if isinstance(value, tuple):
            items = tuple(map(changed, value))
            return value if all(new is old for new, old in zip(items, value, strict=True)) else items
        return change(value) if isinstance(value, Node) else value

    updates = {}
    for name in _BRANCHES[type(node)]:
        old = getattr(node, name)
        if (new := changed(old)) is not old:
            updates[name] = new
    return replace(node, **updates) if updates else node


def product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Product(factors[0].span.to(factors[-1].span), tuple(factors))


def spelling(node: Node) -> str:
    """The flat text of a script: "ij", "OLS", "1,2", "(i)", "-i"."""
    match node:
        case Name(text=text) | Sign(text=text) | Number(digits=text):
            return text
        case Product(factors=factors):
            return "".join(map(spelling, factors))
    return show(node).replace(" ", "")


def _innermost(node: Node) -> Node:
    while isinstance(node, Sub | Sup):
        node = node.base
    return node


def _with_base(node: Node, base: Node) -> Node:
    if isinstance(node, Sub | Sup):
        return replace(node, span=base.span.to(node.span), base=_with_base(node.base, base))
    return base


def join_words(node: N, known: Callable[[str], bool] | Container[str]) -> N:
    """Make one roman Name of each run of bare letters that spells a known word, longest first.

    The scripts of its last letter go to the word, so `SSE_p` is a Sub of SSE. Subscripts are left as they are.
    """
    is_known = known if callable(known) else known.__contains__

    def visit(node: Node) -> Node:
        if isinstance(node, Name | Number):
            return node
        if isinstance(node, Sub):
            base = visit(node.base)
            return node if base is node.base else replace(node, base=base)
        node = rebuild(node, visit)
        if not isinstance(node, Product):
            return node
        factors = _joined(node.factors, is_known)
        if len(factors) == len(node.factors):
            return node
        return product(factors)

    return visit(node)  # type: ignore[return-value]


def _joined(factors: tuple[Node, ...], is_known: Callable[[str], bool]) -> list[Node]:
    result, start = [], 0
    while start < len(factors):
        letters: list[Name] = []
        for factor in factors[start : start + _LONGEST_WORD]:
            letter = _innermost(factor)
            if not isinstance(letter, Name) or letters and not letter.joined:
                break
            letters.append(letter)
            if letter is not factor:
                break
        while len(letters) > 1 and not is_known("".join(letter.text for letter in letters)):
            letters.pop()
        if len(letters) > 1:
            word = Name(letters[0].span.to(letters[-1].span), "".join(letter.text for letter in letters), "roman")
            result.append(_with_base(factors[start + len(letters) - 1], word))
        else:
            result.append(factors[start])
        start += max(1, len(letters))
    return result
