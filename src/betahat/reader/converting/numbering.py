"""Word's automatic numbers, such as "Problem 2." or "(b)". Pandoc drops their words, and all of a heading's."""

from __future__ import annotations

import re
from xml.dom.minidom import Document, Element

_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def child(element: Element | None, *path: str) -> Element | None:
    for tag in path:
        children = element.childNodes if element else ()
        element = next((own for own in children if isinstance(own, Element) and own.tagName == tag), None)
    return element


def _value(element: Element | None, *path: str) -> str:
    found = child(element, *path)
    return found.getAttribute("w:val") if found else ""


def _by(parent: Document | Element | None, tag: str, key: str) -> dict[str, Element]:
    return {own.getAttribute(key): own for own in parent.getElementsByTagName(tag)} if parent else {}


def spelled(number: int, style: str) -> str:
    """`style` is the name that Word or pandoc gives to a kind of numeral."""
    if style.endswith(("Letter", "Alpha")):
        return chr(ord("a") + (number - 1) % 26)
    return "x" * (number // 10) + _ROMAN[number % 10] if style.endswith("Roman") and number < 40 else str(number)


class Numbering:
    def __init__(self, numbering: Document | None, styles: Document | None) -> None:
        self.styles = _by(styles, "w:style", "w:styleId")
        self.lists = _by(numbering, "w:num", "w:numId")
        self.schemes = _by(numbering, "w:abstractNum", "w:abstractNumId")
        self.levels: dict[str, dict[str, Element]] = {}
        self.counts: dict[str, dict[int, int]] = {}  # Lists of one scheme count on together.

    def _setting(self, paragraph: Element, tag: str) -> str:
        own: Element | None = paragraph
        for _ in range(10):  # Styles may be based on one another in a circle.
            if value := _value(own, "w:pPr", "w:numPr", tag):
                return value
            own = self.styles.get(_value(own, "w:pPr", "w:pStyle") or _value(own, "w:basedOn"))
        return ""

    def label(self, paragraph: Element) -> tuple[str, int]:
        """That of the next paragraph, with its depth."""
        name, depth = self._setting(paragraph, "w:numId"), int(self._setting(paragraph, "w:ilvl") or 0)
        scheme = _value(self.lists.get(name), "w:abstractNumId")
        counts = self.counts.setdefault(scheme, {})
        if name not in self.levels:
            own = self.lists.get(name)
            self.levels[name] = _by(self.schemes.get(scheme), "w:lvl", "w:ilvl") | _by(own, "w:lvl", "w:ilvl")
            for level, override in _by(own, "w:lvlOverride", "w:ilvl").items():
                if start := _value(override, "w:startOverride"):
                    counts[int(level)] = int(start) - 1
        levels = self.levels[name]
        if _value(levels.get(str(depth)), "w:numFmt") == "bullet" or str(depth) not in levels:
            return "", 0

        def first(level: int) -> int:
            return int(_value(levels.get(str(level)), "w:start") or 1)

        def numeral(field: re.Match[str]) -> str:
            level = int(field[1]) - 1
            return spelled(counts.get(level, first(level)), _value(levels.get(str(level)), "w:numFmt"))

        counts[depth] = counts.get(depth, first(depth) - 1) + 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        return re.sub(r"%(\d)", numeral, _value(levels[str(depth)], "w:lvlText")[:100]), depth
