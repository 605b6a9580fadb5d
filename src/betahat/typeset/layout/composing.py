"""A document as the flat list of parts that templates loop over. Labels are numbered and lines broken here."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup

from betahat.model import LinearModel
from betahat.model.equations import Equations
from betahat.typeset import document as d
from betahat.typeset import handouts
from betahat.typeset.layout import chains, displays
from betahat.typeset.layout.inline import MARKINGS, Inline, Target
from betahat.typeset.layout.tables import tables
from betahat.typeset.passages.comments import commented
from betahat.typeset.passages.cutting import Placed, declared
from betahat.typeset.passages.lettering import refuse_unknown_topics
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.metrics import LINE

_NUMBER_ROOM, _BOX_ROOM = 3, 2
_LEAVES = (d.Paragraph, d.Display, d.System, d.Steps, d.Tabular, d.Figure, d.Items, d.NewPage, d.Setting)
_NEW_LINE = re.compile(r"\\\\|\\\[|\\begin|\\item|\\bibitem|\$\$")


@dataclass(frozen=True)
class _Opening:
    """The start of a block that holds others."""

    block: Any
    depth: int = 0
    lead: d.Text = ""


@dataclass(frozen=True)
class _Closing:
    block: Any


def _is_theorem(block: Any) -> bool:
    return isinstance(block, d.Callout) and block.style == "theorem"


def _set_off(block: Any, body: Iterable[Any], markup: str, depth: int) -> Iterator[Any]:
    """The first paragraph runs on from the heading."""
    inside = list(_flat(body, markup, depth))
    lead = inside.pop(0) if inside and isinstance(inside[0], d.Paragraph) else ""
    yield from (_Opening(block, depth, lead), *inside, _Closing(block))


def _flat(blocks: Iterable[Any], markup: str, depth: int = 0) -> Iterator[Any]:
    for block in blocks:
        if isinstance(block, d.Section):
            yield _Opening(block, depth)
            yield from _flat(block.body, markup, depth + 1)
        elif isinstance(block, (d.Callout, d.Exercise)):
            yield from _set_off(block, block.body, markup, depth)
            if isinstance(block, d.Exercise) and block.solution:
                yield from _flat([d.Callout("Solution", block.solution)], markup, depth)
        elif isinstance(block, (list, tuple, d.Document)):
            yield from _flat(block.body if isinstance(block, d.Document) else block, markup, depth)
        elif isinstance(block, _LEAVES):
            yield block
        elif isinstance(block, d.Verbatim):
            yield from [block] if markup in block.formats else _flat([block.otherwise], markup, depth)
        elif isinstance(block, (str, d.Ref, d.Emphasis, d.Strong, d.Code)):
            yield d.Paragraph(block)
        elif isinstance(block, (LinearModel, Equations)):
            yield displays.overview(block)
        else:
            is_formula = not callable(getattr(block, "blocks", None))
            yield from [d.Display(block)] if is_formula else _flat(block.blocks(), markup, depth)


class Composition:
    """`parts` are for the templates. `markup` is a key of `MARKINGS`, and `figure` gives the source of a picture.

    `known` are the labels that a surrounding document has numbered.
    """

    def __init__(
        self,
        document: d.Document,
        markup: str,
        formulas: Formulas,
        figure: Callable[[d.Figure], str],
        known: Mapping[str, Target] | None = None,
    ) -> None:
        self.document, self.markup, self.formulas, self.figure = document, markup, formulas, figure
        self.room = formulas.printer.room
        self._known = known or {}
        self.targets = dict(self._known)
        self._counts: Counter[Any] = Counter()
        self.placed = placed = list(
            declared([*_flat(document.body, markup)], formulas, markup != "html" and not document.blank)
        )
        refuse_unknown_topics(formulas.printer.notation, {one.setting.topic for one in placed})
        self._sections = any(
            isinstance(p.block, _Opening) and getattr(p.block.block, "numbered", False) for p in placed
        )
        self._chains = {
            id(p.block): chains.printed(p.block, p.formulas) for p in placed if isinstance(p.block, d.Steps)
        }
        total = sum(len(self._chains.get(id(one.block), ())) for one in placed)
        self._chosen = handouts.chosen(document.blank, total) if document.blank else ()
        marks = [self._mark(one.block) if self._chains.get(id(one.block), True) else None for one in placed]
        self._inlines: dict[int, Inline] = {}
        self.parts = commented(zip(placed, map(self._shown, placed, marks), strict=True), formulas.printer.web)
        self._print_with(formulas)

    def _print_with(self, formulas: Formulas) -> None:
        """A topic may have letters of its own."""
        if id(formulas) not in self._inlines:
            in_text = replace(formulas, printer=replace(formulas.printer, inline=True))
            self._inlines[id(formulas)] = Inline(in_text, MARKINGS[self.markup], self.targets)
        self.formulas, self.inline = formulas, self._inlines[id(formulas)]

    def _shown(self, one: Placed, mark: Target | None) -> list[Any]:
        self._print_with(one.formulas)
        return list(self._parts(one.block, mark)) if self._chains.get(id(one.block), True) else []

    def _next(self, counter: Any) -> str:
        self._counts[counter] += 1
        return str(self._counts[counter])

    def _target(self, prefix: str, label: str, number: d.Text, *around: Any) -> Target:
        stem = f"{prefix}-{re.sub('[^a-z0-9]+', '-', label.lower()).strip('-')}".rstrip("-")
        copy = self._next(stem)
        target = Target(stem if copy == "1" and label else f"{stem}--{copy}", number, *around)
        if label:
            self.targets.setdefault(label, target)
        return target

    def _mark(self, block: Any) -> Target | None:
        """Number what can be referred to."""
        if isinstance(block, _Opening) and isinstance(section := block.block, d.Section):
            if not section.numbered:
                return self._target("part", section.label, ("“", section.title, "”"))
            for depth in range(block.depth + 1, 10):
                self._counts[depth] = 0
            self._next(block.depth)
            number = ".".join(str(self._counts[depth]) for depth in range(block.depth + 1))
            return self._target("sec", section.label, number, "Section\u00a0", "", True)
        if isinstance(block, _Opening) and isinstance(block.block, d.Exercise):
            return self._target("exercise", block.block.label, self._next("exercises"), "Exercise\u00a0")
        if isinstance(block, (d.Display, d.System, d.Steps)) and block.label:
            known = self._known.get(block.label)
            return known or self._target("eq", block.label, self._next("equations"), "(", ")", True)
        rows = [block.items] if isinstance(block, d.Items) else block.rows if isinstance(block, d.Tabular) else []
        for item in (item for row in rows if row is not ... for item in row if isinstance(item, d.Item)):
            self._target("item", item.label, item.tag)
        return None

    def _height(self, text: d.Text, indent: float = 0) -> float:
        return ceil(1.06 * self.inline.extent(text)[0] / (self.room - indent)) * LINE + 0.45

    def _parts(self, block: Any, mark: Any) -> Iterator[Any]:
        markup = self.inline.markup
        if isinstance(block, _Opening):
            yield self._opening(block, mark)
        elif isinstance(block, d.Paragraph):
            follows = self.inline.plain(block)[:1].islower() and isinstance(block.parts[0], str)
            yield SimpleNamespace(kind="paragraph", text=markup(block), follows=follows, height=self._height(block))
        elif isinstance(block, d.Verbatim):
            if text := self.inline.verbatim(block):
                height = self._height(" ".join(text.split())) + 1.5 * len(_NEW_LINE.findall(text))
                yield SimpleNamespace(kind="paragraph", text=Markup(text), follows=False, height=height)
        elif isinstance(block, (d.Display, d.System, d.Steps)):
            formula = self._formula(block, self.room - _NUMBER_ROOM * bool(mark))
            yield replace(formula, label=mark.anchor, number=mark.number) if mark else formula
        elif isinstance(block, d.Tabular):
            yield from tables(block, self.inline, self.room, paged=not self.formulas.printer.web)
        elif isinstance(block, d.Items) and block.items:
            texts = [item.text if isinstance(item, d.Item) else item for item in block.items]
            tags = [markup(item) if isinstance(item, d.Item) else "" for item in block.items]
            rows = list(zip(tags, map(markup, texts), range(1, len(tags) + 1), strict=True))
            heights = [self._height(text, 4) for text in texts]
            yield SimpleNamespace(kind="items", rows=rows, numbered=block.numbered, tagged=any(tags), heights=heights)
        elif isinstance(block, d.Figure) and not callable(block.draw):
            from betahat.typeset.layout.figures import Drawn

            yield Drawn(block, block.draw, self.inline, self.figure)
        elif isinstance(block, d.Figure):
            if source := self.figure(block):
                words = self.inline.plain(block.caption)
                yield SimpleNamespace(
                    kind="figure", source=source, caption=markup(block.caption), words=words, height=15
                )
        elif isinstance(block, _Closing):
            self.room += _BOX_ROOM * _is_theorem(block.block)
            yield SimpleNamespace(kind="close", boxed=_is_theorem(block.block), height=0)
        elif not isinstance(block, d.Items):
            yield SimpleNamespace(kind="new_page", height=0.5)

    def _opening(self, opening: _Opening, mark: Any) -> Any:
        block, markup = opening.block, self.inline.markup
        if isinstance(block, d.Section):
            return SimpleNamespace(
                kind="heading",
                title=markup(block.title),
                words=self.inline.plain(block.title),
                depth=opening.depth + (not self._sections),
                number=mark.number if block.numbered else "",
                label=mark.anchor,
                height=0,
                width=self.inline.extent(block.title)[0],
            )
        title = (mark.before, mark.number, (" (", block.title, ")") if block.title else "") if mark else block.title
        self.room -= _BOX_ROOM * _is_theorem(block)
        return SimpleNamespace(
            kind="callout",
            boxed=_is_theorem(block),
            title=markup(title),
            text=markup(opening.lead),
            label=mark.anchor if mark else "",
            height=self._height((d.Strong(title), ".  ", opening.lead), 1) + 0.5 + _is_theorem(block),
        )

    def _formula(self, block: Any, room: float) -> displays.Formula:
        if not isinstance(block, d.Steps):
            return (displays.display if isinstance(block, d.Display) else displays.system)(block, self.formulas, room)
        steps, first = self._chains[id(block)], self._counts["steps"] + 1
        self._counts["steps"] += len(steps)
        chosen = [first + place in self._chosen for place in range(len(steps))]
        formula = chains.chain(
            steps, self.inline, room, first if self.document.blank else 0, chosen, self.document.solved
        )

        def shown(text: d.Text) -> Any:
            in_math = self.markup in ("markdown", "quarto")
            return text and (
                self.inline.as_math(text, formula.reason_width + 2) if in_math else self.inline.markup(text)
            )

        rows = [replace(row, reason=replace(row.reason, text=shown(row.reason.text))) for row in formula.rows]
        return replace(formula, rows=rows)
