"""The printed forms of numbers, symbols, constant matrices and entries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from betahat import model as m
from betahat.formula import Operation, Variable
from betahat.model import views
from betahat.model.base import ONE, Expr, is_scalar, shape
from betahat.model.design import is_statistic
from betahat.model.meanings import QUOTE, input_of, meaning, name_of
from betahat.model.text import Level
from betahat.notation import Glyph
from betahat.typeset.printing import numerals
from betahat.typeset.printing.brackets import Printed, symbol
from betahat.typeset.printing.entries import is_design
from betahat.typeset.printing.printer import Printer
from betahat.typeset.printing.symbols import K, widely


def is_number(node: Expr) -> bool:
    return (
        is_number(node.arg) if isinstance(node, (m.Negated, views.Rounded, views.Beneath)) else bool(node.is_Rational)
    )


def number(p: Printer, node: Expr, coefficient: bool = False) -> Printed:
    value = Fraction(int(node.p), int(node.q))
    if p.rounding:
        tex = numerals.decimal(numerals.shortest(value, *p.rounding))
    elif abs(node) in p.decimals:
        tex = numerals.decimal(numerals.shortest(value, 0, 17))
    elif coefficient and (typed := numerals.as_typed(value)):
        tex = numerals.decimal(typed)
    else:
        tex = numerals.fraction(value)
    return Printed(tex, Level.SIGNED if value < 0 else Level.PRODUCT if "\\" in tex else Level.ATOM)


def leaf(p: Printer, node: Expr) -> Printed:
    if node.is_Rational:
        return number(p, node)
    if node == K:
        return Printed(p.symbols.size(K), Level.SUM if p.symbols.count_shift else Level.ATOM)
    if isinstance(node, sp.Indexed):
        return symbol(p.symbols.draw(p.notation.glyph(str(node.base)), index=p.symbols.indices(node.indices)))
    return Printed(r"\pi") if node is sp.pi else symbol(p.symbols.symbol(node))


def _has_symbol(p: Printer, node: Expr) -> bool:
    return isinstance(node, m.Variable) or (isinstance(node, m.Named) and not p.notation.spells_out(node.name))


def _input(p: Printer, node: Expr, index: str = "") -> Printed:
    """A variable of a formula."""
    match input_of(node):
        case Operation("mean", (Variable(name),)):
            return symbol(p.symbols.name(name, "bar"))
    return symbol(p.symbols.name(name_of(node) or node.name[1:], index=index))


def _quantity(p: Printer, node: Expr) -> Printed:
    if node.name.startswith(QUOTE):
        return _input(p, node)
    return symbol(p.symbols.quantity(node)) if _has_symbol(p, node) else p.show(node.definition)


def _constant(p: Printer, node: Expr) -> Printed:
    rows, cols = shape(node)
    if isinstance(node, m.Zeros):
        return Printed(p.symbols.draw(Glyph("0"), not is_scalar(node)))
    if is_scalar(node):
        return Printed("1")
    if rows is ONE:
        return p.show(m.Transposed(m.Ones(cols)))
    role = {m.Eye: "identity", m.Unit: "unit"}.get(type(node)) or ("ones" if cols is ONE else "all_ones")
    index = p.symbols.indices([node.index]) if isinstance(node, m.Unit) else ""
    return symbol(p.symbols.draw(p.notation.glyph(role), True, index))


def _entry(p: Printer, node: Expr) -> Printed:
    source, row, col = node.args
    if (meant := meaning(node)) is not None and p.notation.by_name:
        return p.show(meant)
    if (part := input_of(node)) and (p.notation.by_name or source.name.startswith(QUOTE)):
        return _input(p, node, "" if is_statistic(part) else p.symbols.indices([row]))
    if _has_symbol(p, source):
        return symbol(p.symbols.entry(source, row, col))
    if isinstance(source, (m.Eye, m.Unit)):
        places = [row, col] if isinstance(source, m.Eye) else [source.index, row]
        return Printed(p.symbols.draw(Glyph("delta"), index=p.symbols.indices(places)))
    places = [row] if shape(source)[1] is ONE else [row, col]
    return Printed(f"{p.bracket(p.show(source).tex, '[', ']')}_{{{p.symbols.indices(places)}}}")


def _line(p: Printer, node: Expr) -> Printed:
    """A row as the column xᵢ; a column as x₍ⱼ₎."""
    source, index = node.args
    if not _has_symbol(p, source):
        return p.show(node.meaning)
    if is_scalar(node):
        return _entry(p, m.Entry(source, *((index, 1) if isinstance(node, m.Row) else (1, index))))
    glyph = p.notation.entry_glyph(source.name, of_matrix=True)
    if isinstance(node, m.Row):
        return symbol(p.symbols.draw(glyph, True, p.symbols.indices([index])))
    shown = p.symbols.indices([index + p.symbols.offset(source.labels) * is_design(source)])
    return symbol(p.symbols.draw(glyph, True, f"({shown})"))


def _name(p: Printer, node: Expr) -> Printed:
    if node.arg.is_Symbol:
        return Printed(p.symbols.name(node.arg.name, node.accent))
    return Printed(widely(node.accent, p.small.show(node.arg).tex)) if node.accent else p.show(node.arg)


FORMS: dict[type, Callable[[Printer, Expr], Printed]] = {
    **dict.fromkeys([m.Variable, m.Named], _quantity),
    **dict.fromkeys([m.Eye, m.Zeros, m.Ones, m.Unit], _constant),
    **dict.fromkeys([m.Row, m.Column], _line),
    m.Entry: _entry,
    views.Name: _name,
    views.Rounded: lambda p, node: replace(p, rounding=(node.places, node.digits)).show(node.arg),
}
