"""The fragments of one document, typeset. Invariant: no two equations get one label, nor one that the text has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from betahat.errors import BetahatError
from betahat.lectures.fragments import FORMULAS, Assumptions, Fragment, changed
from betahat.lectures.pages import LATEX, has_fixed_frames, uncommented
from betahat.lectures.tags import Tags
from betahat.lessons import Derivation
from betahat.model import LinearModel
from betahat.typeset import Callout, Document, escaping, templating
from betahat.typeset.layout import paging
from betahat.typeset.layout.inline import Target
from betahat.typeset.output import composed

_LABELS = re.compile(r"""\\label\s*\{([^{}]*)\}|\{#([^\s{}]+)|\bid=["']([^"']*)|^#\|\s*label:\s*(\S+)""", re.MULTILINE)
_NUMBERS = re.compile(r"\\tag\*?\{\(?([0-9]+)")
_TOO_TALL = 'this is taller than a frame; show fewer steps, or put it between frames with | frames("Title")'


@dataclass
class Labels:
    """`prefix` sets ours apart from those of other files. In a notebook a cell may be run `again`, with its number."""

    prefix: str
    again: bool = False
    in_text: set[str] = field(default_factory=set)  # Labels, and the numbers that Markdown sets by hand.
    chosen: set[str] = field(default_factory=set)
    numbers: dict[str, int] = field(default_factory=dict)

    def claim(self, label: str) -> Target:
        if label in self.in_text or (label in self.numbers and not self.again):
            raise BetahatError(f"the label {label!r} is used twice")
        free = (
            number for number in count(max(self.numbers.values(), default=0) + 1) if str(number) not in self.in_text
        )
        return Target(label, str(self.numbers.setdefault(label, next(free))), "(", ")", True)

    def fresh(self) -> Target:
        used = self.in_text | self.chosen | self.numbers.keys()
        labels = (f"eq-{self.prefix}-{number}" for number in count(len(self.numbers) + 1))
        return self.claim(next(label for label in labels if label not in used))


@dataclass
class Layout:
    """`stem` names the `files` of its pictures."""

    markup: str
    notation: Any
    size: tuple[float, float]
    labels: Labels
    stem: str | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    _tags: Tags | None = None
    _is_framed: bool = False

    def survey(self, text: str, fragments: Sequence[Fragment]) -> None:
        """Before any is typeset, with the text that stands around them."""
        code = uncommented(text) if self.markup == LATEX else text
        self.labels.in_text |= {*map("".join, _LABELS.findall(code)), *_NUMBERS.findall(code)}
        self.labels.chosen = {one.label for one in fragments}
        table = next((one.source for one in fragments if isinstance(one.source, Assumptions)), None)
        derivations = [one.source for one in fragments if isinstance(one.source, Derivation)]
        self._tags = Tags(derivations, table.model) if table else None
        self._is_framed = self.markup == LATEX and has_fixed_frames(text)

    def _labelled(self, blocks: Sequence[Any], fragment: Fragment, known: dict[str, Target]) -> Iterator[Any]:
        for block in blocks:
            if isinstance(block, Callout):
                block = replace(block, body=list(self._labelled(block.body, fragment, known)))
            elif isinstance(block, FORMULAS) and (block.label or fragment.numbered):
                target = self.labels.claim(block.label) if block.label == fragment.label != "" else self.labels.fresh()
                block = changed(block, label=block.label or target.anchor)
                known[block.label] = target
            yield block

    def typeset(self, fragment: Fragment, model: LinearModel | None) -> tuple[str, str]:
        """Its text, and any warning about it."""
        if self.markup == "quarto" and not (fragment.label or "eq-").startswith("eq-"):
            raise BetahatError(
                f"Quarto numbers an equation only if its label starts with eq-, unlike {fragment.label!r}"
            )
        whole, known = None, {}
        if self._tags and isinstance(fragment.source, (Assumptions, Derivation)):
            whole, known = self._tags.blocks(fragment.source, fragment.brief), dict(self._tags.targets)
        blocks = list(self._labelled(fragment.blocks(whole), fragment, known))
        document = Document("", blocks, getattr(fragment.source, "model", model))
        stem = self.stem and self.stem + f"-{len(self.files) + 1}" * bool(self.files)
        composition, files = composed(document, self.markup, self.notation, self.size, stem, known)
        parts, is_cut = composition.parts, fragment.frames is not None
        text = self._frames(parts, fragment.frames or "") if is_cut else self._text(parts)
        self.files |= files  # A picture is drawn when it is printed.
        return text, _TOO_TALL * (self._is_framed and not is_cut and len(paging.frames(parts, self.size[1])) > 1)

    def _frames(self, parts: Sequence[Any], title: str) -> str:
        if self.markup != LATEX:
            raise BetahatError("frames are for Beamer, in a .tex file")
        bodies = (templating.show("parts.tex.j2", one.parts, rich=False) for one in paging.frames(parts, self.size[1]))
        return "".join(f"\\begin{{frame}}{{{escaping.tex(title)}}}\n{body}\\end{{frame}}\n" for body in bodies)

    def _text(self, parts: Sequence[Any]) -> str:
        """After mere displays, the lecturer's paragraph goes on."""
        if self.markup != LATEX:
            return templating.show("parts.md.j2", parts, quarto=self.markup == "quarto")
        parts = list(paging.pieces(parts, self.size[1] / 2))
        if any(part.kind == "paragraph" and not hasattr(part, "drawing") for part in parts):
            return templating.fill("fragment.tex.j2", parts=parts)
        return templating.show("parts.tex.j2", parts, rich=False)
