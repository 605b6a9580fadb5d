"""One template filled: its tags are run, each value finds its place, and then the fragments are typeset together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, groupby
from math import inf
from typing import Any

from markupsafe import Markup

from betahat.lectures import modes, scope
from betahat.lectures.fragments import Fragment, fragment, is_fragment
from betahat.lectures.layout import Layout
from betahat.lectures.limits import FRAGMENTS, OUTPUT, Budget
from betahat.lectures.modes import SLOT, Mode
from betahat.lectures.numbers import is_matrix
from betahat.lectures.pages import LATEX, lacks_amsmath
from betahat.lectures.printing import Place, printed, set_off
from betahat.lectures.rendered import Rendered, Stretch
from betahat.lectures.sandbox import Run, Sandbox
from betahat.lectures.template import NEWLINE, Piece, Template
from betahat.typeset import joined
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.latex import LatexPrinter

_NEARBY = 200  # The characters on each side of a value that say how to set it.
_LEAST_LENGTH = 50  # What a piece counts for before it is printed.


def _flat(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A list that is no matrix is printed with commas."""
    for piece in pieces:
        value = piece.value
        if isinstance(value, (list, tuple, range)) and not (is_matrix(value) or is_fragment(value)):
            parts = value if isinstance(value, Run) else joined(Markup(", "), value)
            yield from _flat(one if isinstance(one, Piece) else piece._replace(value=one) for one in parts)
        else:
            yield piece


def _places(pieces: list[Piece], markup: str) -> Iterator[Place | None]:
    """The lecturer's own text has none."""
    texts = [piece.value if piece.literal else SLOT for piece in pieces]
    text = "".join(texts)
    found = ((mode, False) for mode in modes.in_latex(text)) if markup == LATEX else modes.in_markdown(text)
    for piece, end in zip(pieces, accumulate(map(len, texts)), strict=True):
        before = slice(max(end - 1 - _NEARBY, 0), end - 1)
        yield None if piece.literal else Place(*next(found), text[before], text[end : end + _NEARBY])


class Filling:
    """`shown` has each piece with its place and its text, or else the fragment that is yet to be typeset."""

    def __init__(self, template: Template, names: Mapping[str, Any], markup: str, notation: Any) -> None:
        self.template, self.markup, self.notation, self.budget = template, markup, notation, Budget()
        pieces = []
        for piece in _flat(Sandbox(names, scope.FILTERS, scope.attributes, self.budget).run(template)):
            with template.at(piece.start):
                self.budget.spend(OUTPUT, max(len(piece.value) if piece.literal else 0, _LEAST_LENGTH))
            pieces.append(piece)
        self.shown: list[tuple[Piece, Place | None, Any]] = [
            (piece, place, self._shown(piece, place) if place else piece.value)
            for piece, place in zip(pieces, _places(pieces, markup), strict=True)
        ]

    def _shown(self, piece: Piece, place: Place) -> str | Fragment:
        value, m = piece.value, piece.model
        is_apart = place.mode not in (Mode.INLINE, Mode.DISPLAY, Mode.HEADER)
        with self.template.at(piece.start):
            if is_fragment(value) and is_apart:
                self.budget.spend(FRAGMENTS)
                return "" if place.mode is Mode.COMMENT else fragment(value)
            printer = LatexPrinter(self.notation, m.intercept if m else True, self.markup != LATEX, inf, shrinks=False)
            text = printed(value, place, self.markup, Formulas(printer, m))
            self.budget.spend(OUTPUT, len(text))
            return text

    def pieces(self) -> list[str | Fragment]:
        runs = groupby((one for _, _, one in self.shown), lambda one: isinstance(one, str))
        return [piece for is_text, run in runs for piece in (["".join(run)] if is_text else run)]

    def rendered(self, layout: Layout) -> Rendered:
        template, stretches, notes = self.template, [], []
        around = "".join(one for _, _, one in self.shown if isinstance(one, str))
        layout.survey(around, [one for _, _, one in self.shown if isinstance(one, Fragment)])
        newline = end[0] if (end := NEWLINE.search(template.text)) else "\n"
        for piece, place, one in self.shown:
            if place and isinstance(one, Fragment):
                with template.at(piece.start):
                    text, warning = layout.typeset(one, piece.model)
                    one = set_off(text, place, self.markup != LATEX, newline)
                    self.budget.spend(OUTPUT, len(one))
                notes += [template.message_at(piece.start, warning)] * bool(warning)
            stretches.append(Stretch(one, piece))
        if (
            self.markup == LATEX
            and lacks_amsmath(around)
            and any("\\" in text for text, piece in stretches if not piece.literal)
        ):
            start = template.text.find(r"\documentclass")
            notes.append(template.message_at(start, r"add \usepackage{amsmath,amssymb}"))
        return Rendered(template, stretches, dict(layout.files), notes)
