"""`Lecture`: a model, its data and a notation, with which templates and the cells of a notebook are filled."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined

from betahat.data import fit
from betahat.data.estimates import Estimates
from betahat.errors import BetahatError
from betahat.lectures import scope
from betahat.lectures.filling import Filling
from betahat.lectures.fragments import Fragment
from betahat.lectures.layout import Labels, Layout
from betahat.lectures.pages import File, markup_of, page_size
from betahat.lectures.rendered import Rendered
from betahat.lectures.template import Template
from betahat.model import LinearModel
from betahat.model.linear_model import model_or_generic
from betahat.notation import load

_NO_FIT = "there is no fit: give data and a formula, as in --data d.csv --formula 'y ~ x'"


@dataclass(frozen=True, repr=False)
class Shown:
    """Markdown, which Jupyter and Quarto display."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    __repr__ = _repr_markdown_


class Lecture:
    """`data`, `formula` and `options` are as for `fit`, and `data` may be a fit already. `m` defaults to its model."""

    def __init__(
        self,
        m: LinearModel | None = None,
        *,
        data: Any = None,
        formula: str | None = None,
        notation: Any = "default",
        **options: Any,
    ) -> None:
        is_table = data is not None and not isinstance(data, Estimates)
        if not is_table and (given := [name for name, value in options.items() if value is not None]):
            raise BetahatError(f"{given[0]} describes a table, so it needs data and a formula")
        self.notation = load(notation)
        self.fit = fit(data, formula, **options) if is_table else data
        self.m = model_or_generic(m or (self.fit.least_squares.model if self.fit else LinearModel(formula=formula)))
        self._inputs = [path for path in (data, notation) if isinstance(path, (str, os.PathLike))]
        self._names = {"m": self.m, "fit": self.fit or StrictUndefined(_NO_FIT), **scope.functions(self.notation)}

    def render(self, template: File, output: File | None = None, *, check: bool = False, **values: Any) -> Rendered:
        """Fill a template, check it if asked, and only then write any `output`. `values` are further names for it."""
        markup, source = markup_of(template, output), Template.read(template)
        with source.at(0):
            size = page_size(source.text, markup)
        prefix = re.sub("[^a-z0-9]+", "-", Path(template).name.partition(".")[0].lower()).strip("-") or "lecture"
        notation = self.notation.with_macros_of(source.text)
        layout = Layout(markup, notation, size, Labels(prefix), Path(output).stem if output else None)
        rendered = Filling(source, self._names | values, markup, notation).rendered(layout)
        rendered = replace(rendered, notes=[*(self.fit.notes if self.fit else ()), *rendered.notes])
        if check:
            from betahat.lectures.checking import checked

            rendered = replace(rendered, report=checked(rendered, markup, notation, self.fit))
        if output is not None:
            rendered.write(output, self._inputs)
        return rendered

    def show(self, source: Any, **values: Any) -> Shown:
        """For a cell: Markdown with tags, or any object, in this notation. Equations are numbered across cells."""
        if type(source) is tuple and source == getattr(self.fit, "anova", None):
            source = "<< fit.anova >>"
        text, values = (source, values) if isinstance(source, str) else ("<< it >>", {"it": source})
        filling = Filling(Template("<cell>", text), self._names | values, self._cells.markup, self.notation)
        return Shown(filling.rendered(self._cells).text)

    @cached_property
    def _cells(self) -> Layout:
        markup = "quarto" if "QUARTO_DOCUMENT_PATH" in os.environ else "markdown"
        return Layout(markup, self.notation, page_size("", markup), Labels("cell", again=True))

    def pieces(self, template: File) -> list[str | Fragment]:
        """The text with its values printed, but for the fragments, which are left to be set in another document."""
        return Filling(Template.read(template), self._names, markup_of(template), self.notation).pieces()
