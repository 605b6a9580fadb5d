"""The symbols that a topic uses, under the names by which a notation renames them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from betahat import model as m
from betahat.model.base import is_scalar, shape
from betahat.notation.glyphs import bare
from betahat.typeset.output import composed
from betahat.typeset.passages.uses import Form, Use, Uses, formulas_in
from betahat.typeset.printing.plain import unicode
from betahat.typeset.printing.printer import NARROWEST, Printer
from betahat.typeset.statements import Size


class Term(NamedTuple):
    """`symbol` is as a notation file would give it. `about` is its definition, or else its size."""

    symbol: str
    about: str


def _term(use: Use, printer: Printer, model: m.LinearModel | None) -> Term:
    node, book = use.node, printer.notation
    if node.is_Symbol:
        kind = "a scalar" if not node.is_integer else "a size" if node.is_positive else "an index"
        return Term(bare(printer.symbols.symbol(node)), kind)
    if isinstance(node, (m.Named, m.views.Applied)):
        about = f"= {unicode(node.meaning, book, model)}"
    else:
        about = "a scalar" if is_scalar(node) else unicode(Size(*shape(node)), book, model)
    return Term(bare(replace(printer, web=False).symbols.draw(book.glyph(use.name))), about)


def glossary(source: Any, notation: Any = "default") -> dict[str, Term]:
    """Of a derivation or any other document, in the order in which they are needed."""
    composition, _ = composed(source, "markdown", notation, (NARROWEST, NARROWEST), None)
    finder, found = Uses(), dict[str, Term]()
    for one in composition.placed:
        printer = one.formulas.printer
        for use in finder.of(formulas_in(one.block)):
            if use.name not in found and use.form is not Form.OPERATOR and use.tex(printer):
                found[use.name] = _term(use, printer, one.formulas.model)
    return found
