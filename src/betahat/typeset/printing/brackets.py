"""Printed mathematics with its precedence, and brackets of the right size around it."""

from __future__ import annotations

import re
from typing import NamedTuple

from betahat.model.text import Level
from betahat.typeset.printing.metrics import width

SHAPES = {"round": ("(", ")"), "square": ("[", "]"), "curly": (r"\{", r"\}")}
_TALL = re.compile(r"\\(?:d?frac|sum|prod|bigg|underset|begin)")
_RAISED = re.compile(r"(?:\^\{[^{}]*(?:\{[^{}]*\})?\}|')$")


class Printed(NamedTuple):
    tex: str
    level: Level = Level.ATOM


def symbol(tex: str) -> Printed:
    """One that already has a superscript cannot take another without brackets."""
    return Printed(tex, Level.POWER if _RAISED.search(tex) else Level.ATOM)


def enclose(tex: str, opening: str, closing: str, room: float, inline: bool) -> str:
    """Brackets of a fixed size, unlike \\left and \\right, let a line break between them."""
    inner = " " + tex if opening[-1].isalpha() else tex
    if r"\begin" in tex and width(tex) < room - 4:
        return rf"\left{opening}{inner}\right{closing}"
    tall = _TALL.search(tex)
    size = r"\bigg" if tall and not inline else r"\big" if tall or (opening == "(" and "(" in tex) else ""
    return f"{size}l{opening}{inner}{size}r{closing}" if size else opening + inner + closing
