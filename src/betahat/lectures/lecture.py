"""`Lecture`: a model, its data and a notation, with which templates and the cells of a notebook are filled."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import inf
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined

from betahat import data as tables
from betahat.data.fitting import Source
from betahat.errors import BetahatError
from betahat.lectures import modes, scope
from betahat.lectures.fragments import Fragment, fragment, is_fragment
from betahat.lectures.layout import Layout, lacks_amsmath, page_size
from betahat.lectures.limits import FRAGMENTS, OUTPUT, Budget
from betahat.lectures.modes import SLOT, Mode
from betahat.lectures.numbers import is_matrix
from betahat.lectures.printing import Place, printed, set_off
from betahat.lectures.rendered import Rendered, Stretch
from betahat.lectures.sandbox import Run, Sandbox
from betahat.lectures.template import NEWLINE, Piece, Template
from betahat.model import LinearModel
from betahat.model.equations import Equations
from betahat.model.linear_model import model_or_generic
from betahat.notation import load
from betahat.rewrite import Step
from betahat.typeset import joined
from betahat.typeset.formulas import Formulas
from betahat.typeset.printer import Printer

File = str | os.PathLike[str]

MARKUPS = {
    **dict.fromkeys((".tex", ".ltx", ".rnw"), "fragment"),
    **dict.fromkeys((".md", ".markdown", ".rmd"), "markdown"),
    ".qmd": "quarto",
}
_NEARBY = 200  # The characters on each side of a value that say how to set it.
_NO_FIT = "there is no fit: give data and a formula, as in --data d.csv --formula 'y ~ x'"


def _markup(template: File, output: File | None) -> str:
    own, wanted = (
        MARKUPS.get(Path(re.sub(r"(?i)\.(j2|jinja2?)$", "", str(path))).suffix.lower()) for path in (template, output)
    )
    if output is not None and Path(output).suffix.lower() not in (*MARKUPS, ""):
        raise BetahatError(f"cannot write {output}: a template gives .tex, .md or .qmd, for you to compile")
    if own and wanted and "fragment" in (own, wanted) and own != wanted:
        raise BetahatError(f"cannot write {output}: the text of {template} is kept as it is, and not translated")
    if not (markup := wanted or own):
        raise BetahatError(f"cannot tell the format of {template}: name it like lecture.tex.j2, .md.j2 or .qmd.j2")
    return markup


@dataclass(frozen=True, repr=False)
class Shown:
    """Markdown, which Jupyter and Quarto display."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    __repr__ = _repr_markdown_


class Lecture:
    """`data`, `formula` and `options` are as for `fit`, and `data` may be a `Fit`. `m` defaults to its model."""

    def __init__(
        self,
        m: LinearModel | None = None,
        *,
        data: Any = None,
        formula: str | None = None,
        notation: Any = "default",
        **options: Any,
    ) -> None:
        self.notation = load(notation)
        self.fit = data if data is None or isinstance(data, tables.Fit) else tables.fit(data, formula, **options)
        self.m = model_or_generic(m or (self.fit.model if self.fit else LinearModel(formula=formula)))
        self._inputs = [path for path in (data, notation) if isinstance(path, (str, os.PathLike))]
        self._functions = scope.functions(self.notation)

    def render(self, template: File, output: File | None = None, *, check: bool = False, **values: Any) -> Rendered:
        """Fill a template, check it if asked, and only then write any `output`. `values` are further names for it."""
        markup, source = _markup(template, output), Template.read(template)
        with source.at(0):
            size = page_size(source.text, markup != "fragment")
        prefix = re.sub("[^a-z0-9]+", "-", Path(template).name.partition(".")[0].lower()).strip("-") or "lecture"
        layout = Layout(markup, self.notation, size, prefix, Path(output).stem if output else None)
        rendered = self._filled(source, layout, values)
        if check:
            from betahat.lectures.checking import checked

            rendered = replace(rendered, report=checked(rendered, markup, self.notation, self.fit))
        if output is not None:
            rendered.write(output, self._inputs)
        return rendered

    def show(self, source: Any, **values: Any) -> Shown:
        """For a cell: Markdown with tags, or any object, in this notation. Equations are numbered across cells."""
        text, values = (source, values) if isinstance(source, str) else ("<< it >>", {"it": source})
        return Shown(self._filled(Template("<cell>", text), self._cells, values).text)

    @cached_property
    def _cells(self) -> Layout:
        markup = "quarto" if "QUARTO_DOCUMENT_PATH" in os.environ else "markdown"
        return Layout(markup, self.notation, page_size("", True), "cell", None, again=True)

    def pieces(self, template: File) -> list[str | Fragment]:
        """The text with its values printed, but for the fragments, which are left to be set in another document."""
        source, markup = Template.read(template), _markup(template, None)
        found: list[str | Fragment] = []
        for piece, place in self._placed(source, markup, {}, Budget())[0]:
            with source.at(piece.start):
                value = piece.value if place is None else self._printed(piece, place, markup)
            runs_on = isinstance(value, str) and found and isinstance(found[-1], str)
            found.append(found.pop() + value if runs_on else value)  # type: ignore[operator]
        return found

    def _flat(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """A list that is no matrix is printed with commas."""
        for piece in pieces:
            value = piece.value
            if (
                type(value) is tuple
                and value
                and isinstance(value[0], Source)
                and value == getattr(self.fit, "anova", ())
            ):
                yield piece._replace(value=scope.table("anova", self.fit))
            elif isinstance(value, (list, tuple, range)) and not (is_matrix(value) or is_fragment(value)):
                parts = value if isinstance(value, Run) else joined(", ", value)
                yield from self._flat(one if isinstance(one, Piece) else piece._replace(value=one) for one in parts)
            else:
                yield piece

    def _placed(
        self, template: Template, markup: str, values: dict[str, Any], budget: Budget
    ) -> tuple[list[tuple[Piece, Place | None]], str]:
        """Each piece with its place, which the lecturer's own text has none of; and that text."""
        fit = self.fit or StrictUndefined(_NO_FIT)
        names = {"m": self.m, "fit": fit, **self._functions, **values}
        pieces = []
        for piece in self._flat(Sandbox(names, scope.FILTERS, scope.attributes, budget).run(template)):
            with template.at(piece.start):
                budget.spend(OUTPUT, len(piece.value) if isinstance(piece.value, str) else _NEARBY // 2)
            pieces.append(piece)
        texts = [piece.value if piece.literal else SLOT for piece in pieces]
        text = "".join(texts)
        found = ((mode, False) for mode in modes.in_latex(text)) if markup == "fragment" else modes.in_markdown(text)

        def place(end: int) -> Place:
            return Place(*next(found), text[max(end - 1 - _NEARBY, 0) : end - 1], text[end : end + _NEARBY])

        ends = accumulate(map(len, texts))
        return [(piece, None if piece.literal else place(end)) for piece, end in zip(pieces, ends, strict=True)], text

    def _printed(self, piece: Piece, place: Place, markup: str) -> str | Fragment:
        value, in_formula = piece.value, place.mode in (Mode.INLINE, Mode.DISPLAY)
        if is_fragment(value) and not (in_formula and isinstance(value, (Step, LinearModel, Equations))):
            if in_formula or place.mode is Mode.HEADER:
                raise BetahatError("this is displayed on lines of its own, so put it outside the formula or the header")
            return "" if place.mode is Mode.COMMENT else fragment(value)
        m = piece.model or self.m
        printer = Printer(self.notation, m.intercept, markup != "fragment", inf, shrinks=False)
        return printed(value, place, markup, Formulas(printer, m))

    def _filled(self, template: Template, layout: Layout, values: dict[str, Any]) -> Rendered:
        budget = Budget()
        placed, text = self._placed(template, layout.markup, values, budget)
        shown: list[Any] = []
        for piece, place in placed:
            with template.at(piece.start):
                shown.append(piece.value if place is None else self._printed(piece, place, layout.markup))
                budget.spend(FRAGMENTS, isinstance(shown[-1], Fragment))
        layout.survey(text, [one for one in shown if isinstance(one, Fragment)])
        newline = end[0] if (end := NEWLINE.search(template.text)) else "\n"
        stretches = []
        for (piece, place), one in zip(placed, shown, strict=True):
            with template.at(piece.start):
                if place and isinstance(one, Fragment):
                    one = set_off(layout.typeset(one, piece.model), place, layout.markup != "fragment", newline)
                budget.spend(OUTPUT, 0 if isinstance(piece.value, str) else len(one))
            stretches.append(Stretch(one, piece))
        notes = []
        if layout.markup == "fragment" and len(placed) > 2 and lacks_amsmath(text):
            notes.append(template.said_at(template.text.find(r"\documentclass"), r"add \usepackage{amsmath,amssymb}"))
        return Rendered(template, stretches, dict(layout.files), notes)
