"""Any mathematics as one line of LaTeX: relations, distributions and assumptions, around the printer's expressions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import sympy as sp

from betahat.model import Assumption, LinearModel, Named
from betahat.model.base import size
from betahat.typeset.printing import numerals
from betahat.typeset.printing.assumptions import phrase
from betahat.typeset.printing.printer import Printer
from betahat.typeset.statements import SIGNS, Conditional, Distribution, Math, Relation, Size, Span


def as_relation(value: Math) -> Math:
    if isinstance(value, sp.Rel):
        return Relation(value.lhs, "=" if value.rel_op == "==" else value.rel_op, value.rhs)
    return value


@dataclass(frozen=True)
class Formulas:
    printer: Printer
    model: LinearModel | None = None

    @cached_property
    def _forms(self) -> dict[type, Callable[[Any], str]]:
        symbols = self.printer.symbols
        return {
            Relation: lambda relation: " ".join(self.halves(relation)),
            Distribution: self._distribution,
            Conditional: lambda value: rf"{self.tex(value.value)} \mid {self.tex(value.given)}",
            Size: lambda value: symbols.dimensions(size(value.rows), size(value.cols)),
            Span: lambda span: rf"{self.tex(span.index)} = {self.tex(span.first)}, \ldots, {self.tex(span.last)}",
            str: symbols.words,
            Decimal: numerals.decimal,
            float: lambda value: numerals.decimal(Decimal(repr(value))),
            type(sp.oo): lambda _: r"\infty",
            type(...): lambda _: r"\vdots",
        }

    def tex(self, value: Math) -> str:
        value = as_relation(value)
        if isinstance(value, Assumption):
            return "".join(map(self.tex, phrase(value, self.model)))
        return self._forms.get(Decimal if isinstance(value, Decimal) else type(value), self.printer.tex)(value)

    def sign(self, sign: str, *beside: Math) -> str:
        """An equals sign beside a rounded number is ≈."""
        if sign == "=" and any(map(numerals.is_rounded, beside)):
            sign = "≈"
        return SIGNS[sign]

    def halves(self, value: Math) -> tuple[str, str]:
        """What comes before the first sign, and the rest. Without a sign, everything is the rest."""
        value = as_relation(value)
        if isinstance(value, Assumption) and len(parts := phrase(value, self.model)) == 1:
            value = parts[0]
        if not isinstance(value, Relation):
            return "", self.tex(value)
        if value.signs == ("=",) and isinstance(value.sides[0], Named) and len({*map(self.tex, value.sides)}) == 1:
            return "", self.tex(value.sides[0])  # A definition, in a book that has no symbol for it.
        links = zip(value.sides, value.signs, value.sides[1:], strict=False)
        rest = (f"{self.sign(sign, before, after)} {self.tex(after)}" for before, sign, after in links)
        return self.tex(value.sides[0]), " ".join(rest)

    def _distribution(self, law: Distribution) -> str:
        letter = (
            r"\chi^{2}" if law.name == "chi2" else law.name if len(law.name) == 1 else self.printer.operator(law.name)
        )
        if law.name == "N" and self.printer.notation.observations == "N":
            letter = r"\mathcal{N}"
        if law.name in ("t", "chi2", "F"):
            return f"{letter}_{{{', '.join(map(self.tex, law.parameters))}}}"
        return letter + self.printer.bracket(", ".join(map(self.tex, law.parameters)))
