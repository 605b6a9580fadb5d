"""`write θ for β`: from there on, the one symbol is read as the other, before anything is given a meaning.

A rule is for one whole symbol. One whose subscripts end in i is for a family, and keeps whatever stands for the i.
All rules apply at once, so two letters can change places.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.parsing import declarations_in
from betahat.checker.formulas.symbols import is_list, is_transposed
from betahat.memo import Memo
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import rebuild

_INDEX = s.Name(None, "i")  # type: ignore[arg-type]


class _Scripted(NamedTuple):
    base: s.Node
    below: tuple[s.Node, ...]
    above: s.Node | None


def _scripted(node: s.Node) -> _Scripted:
    inner, above = (node.base, node.script) if isinstance(node, s.Sup) else (node, None)
    if not isinstance(inner, s.Sub):
        return _Scripted(inner, (), above)
    return _Scripted(inner.base, inner.index.items if is_list(inner.index) else (inner.index,), above)


def _family(node: s.Node) -> _Scripted | None:
    """Without its last subscript, if that is i."""
    parts = _scripted(node)
    return parts._replace(below=parts.below[:-1]) if parts.below[-1:] == (_INDEX,) else None


def _at(span: Span, node: s.Node) -> s.Node:
    return replace(rebuild(node, partial(_at, span)), span=span)


@dataclass(frozen=True)
class _Rules:
    whole: dict[s.Node, s.Node] = field(default_factory=dict)
    families: dict[_Scripted, _Scripted] = field(default_factory=dict)

    def with_rule(self, rule: d.Respelling) -> _Rules:
        written, meant = _family(rule.written), _scripted(rule.meant)
        if written and _INDEX in meant.below:
            return replace(self, families=self.families | {written: meant})
        return replace(self, whole=self.whole | {rule.written: rule.meant})

    def _member(self, node: s.Node) -> s.Node | None:
        """The family with the longest label wins."""
        span, (base, below, above) = node.span, _scripted(node)
        if isinstance(above, s.Group) and not below and (meant := self.families.get(_Scripted(base, (), None))):
            return s.Sup(span, _at(span, meant.base), self.apply(above))  # x⁽ⁱ⁾.
        for count in reversed(range(len(below))):
            if meant := self.families.get(_Scripted(base, below[:count], above)):
                items = tuple(
                    item
                    for label in meant.below
                    for item in (map(self.apply, below[count:]) if label == _INDEX else [_at(span, label)])
                )
                found = s.Sub(span, _at(span, meant.base), s.Group(span, "", items) if items[1:] else items[0])
                return s.Sup(span, found, _at(span, meant.above)) if meant.above else found
        return None

    def apply(self, node: Any) -> Any:
        if not isinstance(node, (s.Name, s.Number, s.Accent, s.Sub, s.Sup)):
            return rebuild(node, self.apply)
        if meant := self.whole.get(node):
            return _at(node.span, meant)
        if isinstance(node, (s.Sub, s.Sup)) and (member := self._member(node)):
            return member
        if isinstance(node, s.Sub) and isinstance(node.base, (s.Name, s.Accent)):
            return replace(node, index=self.apply(node.index))
        if is_transposed(node):
            return replace(node, base=self.apply(node.base))
        return node if isinstance(node, s.Accent) and isinstance(node.base, s.Name) else rebuild(node, self.apply)

    def read(self, read: Callable[[int, int], s.Math], start: int, end: int) -> s.Math:
        return self.apply(read(start, end))


_NONE = _Rules()


def _extended(rules: _Rules, comment: s.Directive) -> _Rules:
    for _, declaration in declarations_in(comment):
        rules = rules.with_rule(declaration) if isinstance(declaration, d.Respelling) else rules
    return rules


def _item(rules: _Rules, item: s.Item) -> s.Item:
    return replace(item, read=partial(rules.read, item.read)) if isinstance(item, s.Directive) else rules.apply(item)


def respelled(items: Iterable[s.Item], memo: Memo) -> list[s.Item]:
    """Formulas and declarations alike."""
    rules, found = _NONE, []
    for item in items:
        found.append(item if rules is _NONE or isinstance(item, (s.Prose, s.Heading)) else memo(_item, rules, item))
        if isinstance(item, s.Directive) and "write" in item.text:
            rules = memo(_extended, rules, item)
    return found
