"""A picture as a part for the templates."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Any

from markupsafe import Markup

from betahat.typeset.document import Figure
from betahat.typeset.drawing.paths import Drawing, lay_out, least_height
from betahat.typeset.drawing.svg import as_svg
from betahat.typeset.drawing.tex import as_tex
from betahat.typeset.layout.inline import MARKINGS, Inline
from betahat.typeset.picture import Picture

_EM = 10  # In points, at the smallest size of type that the classes have.


class Drawn:
    """`text` and `svg` are the picture, and `source` is a file of it, which is made only if a template asks.

    A template of format 1 takes every figure for a file, and LaTeX gets none. So there it is a paragraph, whose `text`
    is the picture over its caption.
    """

    follows, pictured = False, True

    def __init__(self, figure: Figure, picture: Picture, inline: Inline, file: Callable[[Figure], str]) -> None:
        self._figure, self._inline, self._file = figure, inline, file
        printer = inline.formulas.printer
        self.kind = "figure" if printer.web else "paragraph"
        self.caption, self.words = inline.markup(figure.caption), inline.plain(figure.caption)
        self.description = inline.plain(picture.description)
        self._below = 3.2 + 1.1 * ceil(inline.extent(figure.caption)[0] / (0.9 * printer.room))
        self._picture, self._room = picture, max(least_height(picture), _EM * (printer.height + 4 - self._below))
        self.height = least_height(picture) / _EM + self._below

    def taller(self, spare: float) -> Drawn:
        """In a frame that has this much room beyond its least `height`."""
        fitted = copy(self)
        fitted._room = _EM * (self.height - self._below + max(0, spare))
        return fitted

    @property
    def drawing(self) -> Drawing:
        inline = self._inline
        return lay_out(
            self._picture, lambda text: inline.extent(text)[0], _EM * inline.formulas.printer.room, self._room
        )

    def _markup(self, markup: str) -> Callable[[Any], str]:
        formulas = self._inline.formulas
        printer = replace(formulas.printer, web=markup == "html")
        return Inline(replace(formulas, printer=printer), MARKINGS[markup], {}).markup

    def _svg(self, alone: bool) -> str:
        return as_svg(self.drawing, self._markup("html"), self.description, alone)

    @property
    def svg(self) -> Markup:
        return Markup(self._svg(alone=False))

    @property
    def text(self) -> Markup:
        return Markup(as_tex(self.drawing, self._markup("fragment"), self._figure.caption))

    @property
    def html_caption(self) -> str:
        return self._markup("html")(self._figure.caption)

    @cached_property
    def source(self) -> str:
        return self._file(replace(self._figure, draw=lambda _: self._svg(alone=True).encode()))
