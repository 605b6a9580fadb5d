"""The printed forms of matrices that are written out, and of what is noted beneath a value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from betahat import model as m
from betahat.model import views
from betahat.model.base import Expr, is_scalar, shape
from betahat.model.text import Level
from betahat.typeset.printing.atom_forms import is_number
from betahat.typeset.printing.brackets import Printed
from betahat.typeset.printing.entries import Speller
from betahat.typeset.printing.matrices import matrix
from betahat.typeset.printing.metrics import LINE, measure, width
from betahat.typeset.printing.printer import Printer

_SHRINKAGE = 1.15  # A display may be set this much smaller to keep a matrix whole.


def _room(p: Printer) -> float:
    return p.room * (_SHRINKAGE if p.shrinks else 1)


def _grid(p: Printer, cells: Sequence[Sequence[Expr]], bar: int = 0) -> Printed:
    """Dots take the place of the middle rows of a matrix that could not stand on a page."""
    inner, rows = replace(p.small, in_cell=True), int(min(len(cells), p.height / LINE))
    while True:
        kept = cells if rows == len(cells) else [*cells[: rows - 2], [views.DOTS] * len(cells[0]), cells[-1]]
        shown = [[inner.show(node).tex for node in row] for row in kept]
        tex = matrix(shown, p.notation.matrix_brackets, _room(p), p.web, bar)
        if rows <= 3 or rows * 6 < p.height and "aligned" not in tex or measure(tex).height <= p.height:
            return Printed(tex)
        rows -= 1


def _written_out(p: Printer, node: Expr) -> Printed:
    """A matrix of symbols takes more dots, if that keeps it in one piece."""
    if is_scalar(node):
        return p.show(Speller(node.most, node.terms).scalar(node.arg))
    printed = _grid(p, Speller(node.most, node.terms).grid(node.arg))
    if (r"\right." in printed.tex or r"\begin{aligned}" in printed.tex) and m.free(node.arg) and node.most <= views.FEW:
        return _grid(p, Speller(node.most, node.terms, narrow=True).grid(node.arg))
    return printed


def _cells(node: Expr) -> Sequence[Sequence[Expr]]:
    if isinstance(node, (m.Blocks, views.Elided)):
        return node.grid
    return Speller(node.most if isinstance(node, views.WrittenOut) else views.FEW).grid(node)


def _augmented(p: Printer, node: Expr) -> Printed:
    sides = [_cells(side) for side in node.args]
    return _grid(p, [[cell for part in row for cell in part] for row in zip(*sides, strict=True)], len(sides[0][0]))


def _dot(p: Printer, node: Expr) -> Printed:
    def vector(side: Expr) -> str:
        if not isinstance(side, (m.Blocks, views.WrittenOut, views.Elided)):
            return p.tight(side, Level.POWER)
        return p.bracket(", ".join(r"\ldots" if cell == views.DOTS else p.show(cell).tex for (cell,) in _cells(side)))

    return Printed(r" \cdot ".join(map(vector, node.args)), Level.BIG_OPERATOR)


def _under(p: Printer, node: Expr, note: str) -> Printed:
    """What is wider than a line must stay breakable, so it goes without."""
    tex, level = p.show(node)
    if width(tex) > _room(p):
        return Printed(tex, level)
    sign = "-" * (level == Level.SIGNED and is_number(node))
    strut = "" if p.web or "\\" not in tex or r"\begin" in tex else r"\mathstrut "  # It keeps the notes on one line.
    return Printed(rf"{sign}\underset{{{note}}}{{{strut}{tex.removeprefix(sign)}}}", level)


FORMS: dict[type, Callable[[Printer, Expr], Printed]] = {
    m.Table: lambda p, node: _written_out(p, views.WrittenOut(node)),
    m.Blocks: lambda p, node: _grid(p, node.grid),
    views.Elided: lambda p, node: _grid(p, node.grid),
    views.WrittenOut: _written_out,
    views.Augmented: _augmented,
    views.Dot: _dot,
    views.Sized: lambda p, node: _under(p, node.arg, p.symbols.dimensions(*shape(node))),
    views.Beneath: lambda p, node: _under(p, node.arg, f"({p.small.show(node.note).tex})"),
}
