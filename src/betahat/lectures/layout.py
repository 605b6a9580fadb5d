"""The fragments of one document, typeset. Invariant: no two equations get one label, nor one that the text has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from betahat.errors import BetahatError
from betahat.lectures.fragments import FORMULAS, Assumptions, Fragment, changed
from betahat.lectures.tags import Tags
from betahat.lessons import Derivation
from betahat.typeset import Callout, Document, escaping, paging, templating
from betahat.typeset.formats import header
from betahat.typeset.inline import Target
from betahat.typeset.output import composed

_LABELS = re.compile(r"""\\label\s*\{([^{}]*)\}|\{#([^\s{}]+)|\bid=["']([^"']*)|^#\|\s*label:\s*(\S+)""", re.MULTILINE)
_CLASS = re.compile(r"^[^%\r\n]*?\\documentclass\s*(?:\[([^\][]*)\])?\s*\{([^{}]*)\}", re.MULTILINE)
_STANDARD_CLASSES = ("article", "report", "book", "letter", "scrartcl", "scrreprt", "scrbook")
_MAY_LOAD_AMSMATH = re.compile(r"amsmath|mathtools|unicode-math|physics|empheq|\\input|\\include\b")


def page_size(text: str, web: bool) -> tuple[float, float]:
    """In ems: what the opening comment says, or else that of the document class with its own margins."""
    options, name = found.groups("") if not web and (found := _CLASS.search(text)) else ("", "")
    width, height = (40, 60) if web else (32.5, 44)
    if name == "beamer":
        width, height = 36 if "aspectratio=16" in options.replace(" ", "") else 28, 20
    said = {"width": 21 if "twocolumn" in options else width, "height": height} | header(text)
    if min(said["width"], said["height"]) < 15:
        raise BetahatError("width and height are in ems, and the nearest valid choice is 15")
    return said["width"], said["height"]


def lacks_amsmath(text: str) -> bool:
    found = _CLASS.search(text)
    preamble = re.sub(r"(?<!\\)%.*", "", text.partition(r"\begin{document}")[0])
    return bool(found) and found[2] in _STANDARD_CLASSES and not _MAY_LOAD_AMSMATH.search(preamble)  # type: ignore[index]


@dataclass
class Layout:
    """`prefix` sets its labels apart from those of other files, and `stem` names its pictures.

    In a notebook a cell may be run `again`, and its label then keeps its number.
    """

    markup: str
    notation: Any
    size: tuple[float, float]
    prefix: str
    stem: str | None
    again: bool = False
    tags: Tags | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    chosen: set[str] = field(default_factory=set)
    tagged: bool = False
    numbers: dict[str, int] = field(default_factory=dict)

    def survey(self, text: str, fragments: Sequence[Fragment]) -> None:
        """Before any is typeset: the labels of the lecturer's text, and whether assumptions have tags."""
        code = text if self.markup != "fragment" else re.sub(r"(?<!\\)%.*", "", text)
        self.taken |= {"".join(found) for found in _LABELS.findall(code)}
        self.chosen = {one.label for one in fragments}
        table = next((one.source for one in fragments if isinstance(one.source, Assumptions)), None)
        derivations = [one.source for one in fragments if isinstance(one.source, Derivation)]
        self.tags, self.tagged = Tags(derivations, table.model) if table else None, False

    def _claim(self, label: str) -> Target:
        if self.markup == "quarto" and not label.startswith("eq-"):
            raise BetahatError(f"Quarto numbers an equation only if its label starts with eq-, unlike {label!r}")
        if label in self.taken or (label in self.numbers and not self.again):
            raise BetahatError(f"the label {label!r} is used twice")
        return Target(label, str(self.numbers.setdefault(label, len(self.numbers) + 1)), "(", ")", True)

    def _fresh(self) -> str:
        labels = (f"eq-{self.prefix}-{number}" for number in count(len(self.numbers) + 1))
        return next(
            label for label in labels if not any(label in used for used in (self.taken, self.chosen, self.numbers))
        )

    def _labelled(self, blocks: Sequence[Any], fragment: Fragment, known: dict[str, Target]) -> Iterator[Any]:
        for block in blocks:
            if isinstance(block, Callout):
                block = replace(block, body=list(self._labelled(block.body, fragment, known)))
            elif isinstance(block, FORMULAS) and (block.label or fragment.numbered):
                target = self._claim(block.label if block.label == fragment.label != "" else self._fresh())
                block = changed(block, label=block.label or target.anchor)
                known[block.label] = target
            yield block

    def _blocks(self, fragment: Fragment) -> tuple[list[Any], dict[str, Target]]:
        source, tags = fragment.source, self.tags
        if tags and isinstance(source, Assumptions):
            rows = [[row[0].tag if self.tagged else row[0], *row[1:]] for row in tags.table.rows]
            self.tagged = True  # Only the first copy is what a step links to.
            return fragment.blocks([replace(tags.table, rows=rows)]), dict(tags.targets)
        if tags and isinstance(source, Derivation):
            return fragment.blocks(tags.blocks(source, fragment.brief)), dict(tags.targets)
        return fragment.blocks(), {}

    def typeset(self, fragment: Fragment, model: Any) -> str:
        blocks, known = self._blocks(fragment)
        document = Document("", list(self._labelled(blocks, fragment, known)), getattr(fragment.source, "model", model))
        stem = self.stem and self.stem + f"-{len(self.files) + 1}" * bool(self.files)
        composition, files = composed(document, self.markup, self.notation, self.size, stem, known)
        text = (
            self._text(composition.parts)
            if fragment.frames is None
            else self._frames(composition.parts, fragment.frames)
        )
        self.files |= files  # A picture is drawn when it is printed.
        return text

    def _frames(self, parts: Sequence[Any], title: str) -> str:
        if self.markup != "fragment":
            raise BetahatError("frames are for Beamer, in a .tex file")
        bodies = (templating.show("parts.tex.j2", one.parts, rich=False) for one in paging.frames(parts, self.size[1]))
        return "".join(f"\\begin{{frame}}{{{escaping.tex(title)}}}\n{body}\\end{{frame}}\n" for body in bodies)

    def _text(self, parts: Sequence[Any]) -> str:
        if self.markup != "fragment":
            return templating.show("parts.md.j2", parts, quarto=self.markup == "quarto")
        parts = list(paging.pieces(parts, self.size[1] / 2))
        if all(
            part.kind in ("formula", "table", "figure") for part in parts
        ):  # The lecturer's paragraph goes on after it.
            return templating.show("parts.tex.j2", parts, rich=False)
        return templating.fill("fragment.tex.j2", parts=parts)
