"""The symbols that blocks use, and how a printer writes each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, NamedTuple

import sympy as sp

from betahat import model as m
from betahat.model import views
from betahat.model.base import ONE, Expr, is_scalar, shape
from betahat.model.elements import Element
from betahat.model.equations import Equations
from betahat.model.groups import sizes_of
from betahat.model.meanings import QUOTE
from betahat.typeset import document as d
from betahat.typeset.printing.printer import Printer
from betahat.typeset.printing.symbols import SLOT, name_of
from betahat.typeset.statements import Relation, Size

NAMES = (m.Variable, m.Named, views.Applied)
_ROW = sp.Symbol("i" + SLOT, integer=True)  # It is printed as it stands.
_MOMENTS = {m.Expectation: "expectation", m.Variance: "variance", m.Covariance: "covariance"}


class Form(Enum):
    WHOLE = "whole"
    INDEXED = "indexed"  # As x̄ⱼ and Iₙ are.
    ENTRY = "entry"
    LINE = "line"  # A row or a column.
    NAMED = "named"  # An entry of a column that is shown by its name.
    OPERATOR = "operator"


class Use(NamedTuple):
    """A name in one of its forms. `node` is what it names."""

    name: str
    form: Form
    node: Any

    def tex(self, printer: Printer) -> str:
        """With i for whatever index it takes. Empty where the book writes the definition instead."""
        symbols, notation, node = printer.symbols, printer.notation, self.node
        if self.form is Form.OPERATOR:
            return printer.operator(getattr(notation, self.name))
        if isinstance(node, m.Named) and notation.spells_out(node.name):
            return ""
        if self.form is Form.NAMED:
            return symbols.entry(*node.args).replace(SLOT, "")
        if self.form in (Form.ENTRY, Form.LINE):
            return symbols.draw(symbols.entry_glyph(node), self.form is Form.LINE, "i")
        if self.form is Form.INDEXED:
            return symbols.draw(notation.glyph(self.name), not is_scalar(node), "i")
        if isinstance(node, views.Applied):
            return symbols.draw(notation.glyph(self.name))
        return symbols.symbol(node) if node.is_Symbol else printer.show(node).tex


def formulas_in(value: Any) -> Iterator[Any]:
    """The expressions in a block or in text, and the relations, steps and assumptions that hold them."""
    if isinstance(value, sp.Rel):
        yield from formulas_in(Relation(m.written(value.lhs), "=", m.written(value.rhs)))
    elif isinstance(value, sp.Basic):
        yield value
    elif isinstance(value, (tuple, list)):
        yield from (found for part in value if not isinstance(part, str) for found in formulas_in(part))
    elif isinstance(value, Equations):
        yield from formulas_in(value.model.equation(value.model.i))
    elif isinstance(value, m.Distribution):
        yield from map(m.written, value.parameters)
    elif isinstance(value, m.Assumption):
        moment = {m.HasMean: m.E, m.HasCovariance: m.Var}.get(type(value))
        yield from (value, *value.operands, *([moment(value.operands[0])] if moment else []))
    elif isinstance(value, (d.Figure, d.Callout, d.Section, d.Exercise)):
        yield from formulas_in(getattr(value, "caption", None) or getattr(value, "title", ""))
    elif isinstance(value, d.Ref):
        yield from formulas_in(value.otherwise if not getattr(value.otherwise, "name", "") else ())
    elif is_dataclass(value) and not isinstance(value, d.Setting):
        yield from [value] * isinstance(value, (Relation, d.Step))
        yield from formulas_in([*vars(value).values()] if not isinstance(value, Size) else [value.rows, value.cols])


def _entries(whole: Expr) -> Iterator[Use]:
    labels = whole.labels
    names = {"X": labels.predictors, "y": labels.responses, "fitted": labels.responses}.get(whole.name, ())
    first = 1 + (whole.name == "X" and labels.intercept)
    yield Use(whole.name, Form.ENTRY, whole)
    yield from (Use(whole.name, Form.NAMED, m.Entry(whole, _ROW, first + place)) for place in range(len(names)))


def _own(node: Expr) -> Iterator[Use]:
    """Those that this node prints, apart from its operands."""
    if isinstance(node, NAMES) and not node.name.startswith(QUOTE):
        free = any(index.free_symbols and index.is_integer for index in getattr(node, "indices", ()))
        yield Use(name_of(node), Form.INDEXED if free else Form.WHOLE, node)
    elif isinstance(node, (m.Entry, m.Row, m.Column)) and isinstance(whole := node.args[0], (m.Variable, m.Named)):
        yield from _entries(whole) if is_scalar(node) else [Use(whole.name, Form.LINE, whole)]
    elif isinstance(node, views.WrittenOut):
        named = (part for part in m.nodes_of((m.Variable, m.Named), node) if not is_scalar(part))
        yield from (use for part in named for use in _entries(part))
    elif isinstance(node, views.WithinGroup):
        yield from (Use("n", Form.ENTRY, sizes_of(node.args[1])), Use(node.member.name, Form.WHOLE, node.member))
    elif isinstance(node, m.Eye) and not is_scalar(node):
        yield from (Use("identity", form, node) for form in (Form.WHOLE, Form.INDEXED))
    elif isinstance(node, m.Ones) and not is_scalar(node):
        square = ONE not in shape(node)
        yield (
            Use("all_ones", Form.WHOLE, node) if square else Use("ones", Form.WHOLE, m.Ones(max(shape(node), key=str)))
        )
    elif isinstance(node, m.Unit):
        yield Use("unit", Form.INDEXED, node)
    elif type(node) in _MOMENTS:
        yield Use(_MOMENTS[type(node)], Form.OPERATOR, None)


class Uses:
    """Finds those of an expression, with those of what its names stand for. A definition comes before its name."""

    def __init__(self) -> None:
        self._found: dict[Expr, dict[Use, None]] = {}

    def of(self, formulas: Iterable[Any]) -> dict[Use, None]:
        found: dict[Use, None] = {}
        for node in formulas:
            if isinstance(node, sp.Basic):
                if node not in self._found:
                    self._found[node] = self._within(node)
                found.update(self._found[node])
        return found

    def _within(self, node: Expr) -> dict[Use, None]:
        if node.is_Symbol:
            return {} if not node.name[0].isalpha() else {Use(node.name.rstrip("'"), Form.WHOLE, node): None}
        if not isinstance(node, m.Node):
            return self.of([m.written(node)] if isinstance(node, Element) else node.args)
        counted = [index for index in getattr(node, "indices", ()) if index.is_integer]
        return self.of([node.definition, *counted] if isinstance(node, m.Named) else node.args) | dict.fromkeys(
            _own(node)
        )
