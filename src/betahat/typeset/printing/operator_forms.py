"""The printed forms of functions, sums over an index, moments and derivatives."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp

from betahat import model as m
from betahat.model import views
from betahat.model.base import ONE, Expr, is_scalar, shape
from betahat.model.groups import sizes_of
from betahat.model.text import Level
from betahat.typeset.printing.brackets import SHAPES, Printed
from betahat.typeset.printing.entries import is_design
from betahat.typeset.printing.metrics import width
from betahat.typeset.printing.printer import Printer
from betahat.typeset.printing.symbols import SLOT, K, holds_coefficients


def _sized(p: Printer, identity: Expr) -> str:
    return p.symbols.draw(p.notation.glyph("identity"), True, p.symbols.indices([identity.rows]))


def _of_matrix(p: Printer, name: str, matrix: Expr) -> Printed:
    """A trace or a determinant, for which the size of an identity matters."""
    inner = _sized(p, matrix) if isinstance(matrix, m.Eye) and not is_scalar(matrix) else p.show(matrix).tex
    if isinstance(matrix, (m.Blocks, views.WrittenOut)) and inner.startswith(r"\begin"):
        return Printed(name + inner, Level.BIG_OPERATOR)
    return Printed(name + p.bracket(inner), Level.POWER)


def _over_predictors(p: Printer, node: Expr) -> tuple[Expr, ...]:
    """A sum over the coefficients takes the book's letter and runs over the book's numbers."""
    body, index, lower, upper = node.args
    parts = list(m.subexpressions(body, through_names=False))
    for part in parts if index not in parts else ():  # An index that is also a value is left as it is.
        if isinstance(part, m.Entry) and isinstance(part.matrix, (m.Variable, m.Named)):
            place = part.col if is_design(part.matrix) else part.row if holds_coefficients(part.matrix) else ONE
            shift = place - index + p.symbols.offset(part.matrix.labels)
            if shift.is_Integer:
                letter = p.notation.predictor_index
                taken = any(other.name == letter for other in body.atoms(sp.Symbol) - {K})
                new = index if taken else sp.Symbol(letter, integer=True)
                return m.replace(body, {index: new - shift}), new, lower + shift, upper + shift
    return node.args


def _range(p: Printer, sign: str, node: Expr) -> Printed:
    body, index, lower, upper = _over_predictors(p, node)
    if any(other.name == index.name for other in m.free(body) - {index}):  # SymPy's dummies may share a name.
        fresh = m.fresh_index(body)
        body, index = m.replace(body, {index: fresh}), fresh
    limits = f"_{{{p.symbols.symbol(index)}={p.symbols.indices([lower])}}}^{{{p.symbols.indices([upper])}}}"
    return Printed(f"{sign}{limits} {p.tight(body, Level.BIG_OPERATOR)}", Level.BIG_OPERATOR)


def _autoregressive(p: Printer, node: Expr) -> Printed:
    """By its general entry."""
    return Printed(rf"\left[{p.show(node.meaning.body).tex}\right]", Level.ATOM)


def _within_group(p: Printer, node: Expr) -> Printed:
    """Each observation has a double index. A name with a slot in it is printed as it stands."""
    pair, size = p.symbols.indices([node.group, node.member]), p.show(m.Entry(sizes_of(node.args[1]), node.group))
    term = p.tight(node.term(sp.Symbol(pair + SLOT)), Level.BIG_OPERATOR).replace(pair + SLOT, pair)
    return Printed(rf"\sum_{{{p.symbols.symbol(node.member)}=1}}^{{{size.tex}}} {term}", Level.BIG_OPERATOR)


def _moment(p: Printer, name: str, node: Expr) -> Printed:
    sides = (node.args[: node.arity], node.given)
    inner = r" \mid ".join(", ".join(p.show(part).tex for part in side) for side in sides if side)
    return Printed(p.operator(name) + p.bracket(inner, *SHAPES[p.notation.moment_brackets]), Level.POWER)


def _variables(node: Expr) -> list[Expr]:
    """Of a second derivative: the one that indexes its rows, then the one that indexes its columns."""
    outer, inner = node.wrt, node.arg.wrt
    if is_scalar(outer) or is_scalar(inner):
        return [m.Power(outer, 2)] if outer == inner and not isinstance(outer, m.Power) else [outer, inner]
    if shape(outer)[1] is ONE:
        return [outer, inner if shape(inner)[0] is ONE else m.Transposed(inner)]
    return [inner if shape(inner)[1] is ONE else m.Transposed(inner), outer]


def _gradient(p: Printer, node: Expr) -> Printed:
    second = isinstance(node.arg, m.Gradient) and is_scalar(node.arg.arg)
    body, by, top = (node.arg.arg, _variables(node), r"\partial^{2}") if second else (node.arg, [node.wrt], r"\partial")
    bottom = " ".join(rf"\partial {p.small.tight(part, Level.POWER)}" for part in by)
    inner = p.small.show(body)
    if inner.level >= Level.POWER and width(inner.tex) < 6:
        return Printed(rf"\frac{{{top} {inner.tex}}}{{{bottom}}}", Level.PRODUCT)
    return Printed(rf"\frac{{{top}}}{{{bottom}}}{p.bracket(p.show(body).tex)}", Level.BIG_OPERATOR)


def _at(p: Printer, node: Expr) -> Printed:
    point = f"{p.small.show(node.variable).tex}={p.small.show(node.value).tex}"
    body = p.tight(node.body, Level.BIG_OPERATOR)
    tex = rf"\left. {body} \right\vert" if width(body) < p.room - 10 else p.bracket(body, "[", "]")
    return Printed(f"{tex}_{{{point}}}", Level.BIG_OPERATOR)


def _kronecker(p: Printer, node: Expr) -> Printed:
    """An identity shows its size, which nothing else would tell."""
    parts = (_sized(p, part) if isinstance(part, m.Eye) else p.tight(part, Level.PRODUCT) for part in node.args)
    return Printed(r" \otimes ".join(parts), Level.SIGNED)


def _quantile(p: Printer, node: Expr) -> Printed:
    law = node.distribution
    standard = law.name == "N" and law.parameters == (0, 1)
    letter = "z" if standard else {"chi2": r"\chi^{2}"}.get(law.name, law.name)
    script = ",\\,".join(p.small.show(part).tex for part in (*(() if standard else law.parameters), node.level))
    return Printed(f"{letter}_{{{script}}}", Level.POWER)


FORMS: dict[type, Callable[[Printer, Expr], Printed]] = {
    m.Trace: lambda p, node: _of_matrix(p, p.operator("tr"), node.arg),
    m.Determinant: lambda p, node: _of_matrix(p, r"\det", node.arg),
    m.Diagonal: lambda p, node: p.call(p.operator("diag"), node.arg),
    m.Log: lambda p, node: p.call(r"\log", node.arg),
    m.Exp: lambda p, node: p.call(r"\exp", node.arg),
    m.Abs: lambda p, node: Printed(p.bracket(p.show(node.arg).tex, r"\lvert", r"\rvert")),
    m.Norm: lambda p, node: Printed(p.bracket(p.show(node.arg).tex, r"\lVert", r"\rVert")),
    m.SumOver: lambda p, node: _range(p, r"\sum", node),
    views.WithinGroup: _within_group,
    m.AR1: _autoregressive,
    m.Equicorrelated: lambda p, node: p.show(node.meaning),
    m.ProductOver: lambda p, node: _range(p, r"\prod", node),
    m.Expectation: lambda p, node: _moment(p, p.notation.expectation, node),
    m.Variance: lambda p, node: _moment(p, p.notation.variance, node),
    m.Covariance: lambda p, node: _moment(p, p.notation.covariance, node),
    m.Kronecker: _kronecker,
    m.Vec: lambda p, node: p.call(p.operator("vec"), node.arg),
    m.Rank: lambda p, node: _of_matrix(p, p.operator("rank"), node.arg),
    m.Plim: lambda p, node: p.call(p.operator("plim"), node.arg),
    m.Probability: lambda p, node: Printed(
        p.operator("P") + p.bracket(r" \leq ".join(p.show(part).tex for part in node.args)), Level.POWER
    ),
    m.Quantile: _quantile,
    m.Gradient: _gradient,
    m.At: _at,
    views.Applied: lambda p, node: p.call(p.symbols.draw(p.notation.glyph(node.name)), *node.arguments),
}
