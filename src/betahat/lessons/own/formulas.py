"""The formulas and citations of a lecturer's own text, in each format. They are printed, and never checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from betahat.typeset import Code, Verbatim, mathml

TEX, MARKDOWN = ("fragment", "article", "slides"), ("markdown", "quarto")


def inline(tex: str) -> Verbatim:
    return Verbatim(f"${tex}$", (*TEX, *MARKDOWN), Verbatim(mathml(tex), ("html",), Code(tex)))


def displayed(tex: str) -> Verbatim:
    page = Verbatim(mathml(tex, display=True), ("html",), Code(tex))
    return Verbatim(f"\\[\n{tex}\n\\]", TEX, Verbatim(f"$${' '.join(tex.split())}$$", MARKDOWN, page))


def citation(keys: Sequence[str], note: Any = "") -> tuple[Any, ...]:
    return "[", ", ".join(keys), *((", ", note) if note else ()), "]"
