"""Passages: what stands from `begin passage` to `end passage` is a document of its own, whose words are not read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.respelling import respelled
from betahat.memo import Memo
from betahat.reader import syntax as s


def _marks(item: s.Item, word: str) -> bool:
    return isinstance(item, s.Directive) and item.text.partition(";")[0].strip() == word


def _gap(opening: s.Item) -> s.Prose:
    return s.Prose(opening.span, "\n\n")


def apart(document: s.Document, memo: Memo, rules: Sequence[s.Directive] = ()) -> tuple[s.Document, list[list[s.Item]]]:
    """The text without its passages, and those. Headings stay in the text, and name the steps of a passage too.

    `rules` respell the text.
    """
    outer: list[s.Item] = []
    passages: list[list[s.Item]] = []
    current, heading = outer, list[s.Item]()
    for item in document.items:
        if _marks(item, d.BEGIN_PASSAGE):
            outer.append(memo(_gap, item))
            passages.append(current := [item, *heading])
        elif _marks(item, d.END_PASSAGE):
            current = outer
        elif isinstance(item, s.Heading):
            heading = [item]
            outer += heading * (current is not outer)
            current.append(item)
        else:
            current.append(item)
    items = respelled([*rules, *outer], memo)[len(rules) :]
    return replace(document, items=tuple(items)), [respelled(each, memo) for each in passages]
