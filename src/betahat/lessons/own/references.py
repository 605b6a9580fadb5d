"""The list of references of a lecturer's own topics, from their BibTeX files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from betahat.files import read_text
from betahat.lessons.own.formulas import TEX, citation
from betahat.typeset import Items, Section, Verbatim

LARGEST = 50_000_000
_SHOWN = ("author", "editor", "year", "title", "journal", "booktitle", "publisher")
_ENTRY = re.compile(r"^[ \t]*@\w+\s*\{\s*([^,\s]+)\s*,(.*?)(?=^[ \t]*@|\Z)", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r'(\w+)\s*=\s*(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|"([^"]*)"|(\d+))')


@dataclass(frozen=True)
class References:
    """`files` gives each name, as BibTeX takes it, with its folder."""

    files: tuple[tuple[str, Path], ...]
    cited: frozenset[str]
    style: str = "plain"

    def blocks(self) -> list[Any]:
        names = ",".join(dict.fromkeys(name for name, _ in self.files))
        return [Verbatim(f"\\bibliographystyle{{{self.style}}}\n\\bibliography{{{names}}}", TEX, _Listed(self))]


@dataclass(frozen=True)
class _Listed:
    """For the formats that have no BibTeX. Only they read the files."""

    references: References

    def blocks(self) -> list[Any]:
        from betahat.lessons.own.reading import Reader

        cited, entries = self.references.cited, {}
        for name, folder in self.references.files:
            for key, body in _ENTRY.findall(read_text(folder / f"{name.removesuffix('.bib')}.bib", LARGEST)):
                if key in cited or "*" in cited:
                    fields = {field.lower(): "".join(value) for field, *value in _FIELD.findall(body)}
                    line = " ".join(fields[field].rstrip(".") + "." for field in _SHOWN if field in fields)
                    entries[key] = citation([key]), " ", Reader(name, "").text(line)
        return [Section("References", [Items([*entries.values()])], numbered=False)] if entries else []


def with_one_list(topics: Sequence[Any]) -> Sequence[Any]:
    """Derivations with their lists of references joined at the last, since BibTeX makes only one."""
    lists = [item for topic in topics for item in topic.items if isinstance(item, References)]
    if len(lists) < 2:
        return topics
    files, cited = sum((one.files for one in lists), ()), frozenset().union(*(one.cited for one in lists))
    whole = References(files, cited, lists[0].style)

    def items(topic: Any) -> tuple[Any, ...]:
        kept = (whole if item is lists[-1] else item for item in topic.items)
        return tuple(item for item in kept if item is whole or not isinstance(item, References))

    return [replace(topic, items=items(topic)) for topic in topics]
