"""What every printed form works with: the notation, the room, and brackets by the precedence of what was printed.

A space outside braces marks a place where `wrapping` may break the line.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model import Expr, Node, written
from betahat.model.text import Level
from betahat.notation import Notation
from betahat.typeset.printing.brackets import Printed, enclose
from betahat.typeset.printing.symbols import Symbols

NARROWEST = 32.5  # The width of the standard article class, in ems, at any of its type sizes.


@dataclass(frozen=True)
class Printer(ABC):
    """`room` is the width of a line, and `height` that of the tallest matrix. `inline` is for running text.

    If the display `shrinks` when it must, a matrix may be a little wider than the line.
    """

    notation: Notation
    intercept: bool = True
    web: bool = False
    room: float = NARROWEST
    height: float = inf
    shrinks: bool = True
    inline: bool = False
    in_cell: bool = False
    rounding: tuple[int, int] | None = None
    decimals: frozenset[Expr] = frozenset()  # The rationals that were given as floats.

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.notation, self.intercept, self.web)

    @cached_property
    def small(self) -> Printer:
        """For the parts of a fraction, a cell or a script."""
        return replace(self, inline=True, in_cell=False, room=self.room - 2)

    @abstractmethod
    def show(self, node: Expr) -> Printed:
        """By the form of its kind; see `LatexPrinter`."""

    def tex(self, value: Any) -> str:
        plain = isinstance(value, (sp.Basic, sp.MatrixBase)) and not isinstance(value, Node)
        floats = frozenset(abs(written(number)) for number in value.atoms(sp.Float)) if plain else None
        try:
            return (replace(self, decimals=floats) if floats else self).show(written(value)).tex
        except RecursionError:
            raise BetahatError("this expression is nested too deeply to print") from None

    def tight(self, node: Expr, least: Level) -> str:
        printed = self.show(node)
        return printed.tex if printed.level >= least else self.bracket(printed.tex)

    def bracket(self, tex: str, opening: str = "(", closing: str = ")") -> str:
        if self.web and opening == r"\{":  # Markdown would eat the backslash.
            opening, closing = r"\lbrace", r"\rbrace"
        return enclose(tex, opening, closing, self.room, self.inline)

    def operator(self, name: str) -> str:
        if name.startswith("\\"):  # A letter in the font that the notation chose.
            return name
        return rf"\mathrm{{{name}}}" if self.web else rf"\operatorname{{{name}}}"  # GitHub refuses \operatorname.

    def call(self, name: str, *arguments: Expr) -> Printed:
        return Printed(name + self.bracket(", ".join(self.show(node).tex for node in arguments)), Level.POWER)
