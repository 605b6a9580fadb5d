"""The printed forms of sums, products, quotients and powers."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy as sp

from betahat import model as m
from betahat.model import views
from betahat.model.algebra import HALF
from betahat.model.base import ONE, Expr, is_scalar
from betahat.model.text import Level
from betahat.typeset.printing.atom_forms import is_number, number
from betahat.typeset.printing.brackets import Printed
from betahat.typeset.printing.metrics import width
from betahat.typeset.printing.printer import Printer
from betahat.typeset.printing.symbols import K

_TRANSPOSES = {"prime": "'", "T": r"^{\mathsf{T}}", "top": r"^{\top}"}
_WORD_AT_END = re.compile(r"\\(?:text|mathrm)\{(?:[^{}]|\{[^{}]*\})*\}+(?:[_^]\{[^{}]*\})*$")
_WORD_AT_START = re.compile(r"(?:\\(?:widehat|overline)\{)?\{?\\(?:text|mathrm)\{")
_NUMBER_AT_START = re.compile(r"\d|\\frac\{\d+\}\{\d+\}|\{\\begin\{aligned")


def _signed(p: Printer, node: Expr, among: Sequence[Expr]) -> tuple[bool, Printed]:
    """Whether it is negative, and the rest. A number among symbols is a coefficient, and gives up its sign."""
    if isinstance(node, m.Negated):
        return True, _operand(p, node.arg, among)
    tex, level = printed = _operand(p, node, among)
    leading = node.args[0] if isinstance(node, (m.Times, views.Multiplied)) else node
    if level == Level.SIGNED and tex.startswith("-") and is_number(leading):
        return True, Printed(tex[1:], Level.PRODUCT)
    return False, printed


def _operand(p: Printer, node: Expr, among: Sequence[Expr]) -> Printed:
    return number(p, node, not all(map(is_number, among))) if node.is_Rational else p.show(node)


def _counted(p: Printer, terms: Sequence[Expr]) -> list[tuple[bool, Printed]]:
    """Where the book counts columns, n − k − 1 is n − p, and not n − (p − 1) − 1."""
    values = [-term.arg if isinstance(term, m.Negated) and not isinstance(term.arg, m.Node) else term for term in terms]
    counts = [place for place, value in enumerate(values) if value in (K, -K) or value.is_Integer]
    signed = [_signed(p, term, terms) for term in terms]
    if not p.symbols.count_shift or not any(values[place].has(K) for place in counts):
        return signed
    total = p.symbols.linear(sp.Add(*(values[place] for place in counts))) or []
    merged = [
        (
            bool(factor < 0),
            Printed(str(abs(factor)) * (part is ONE or abs(factor) != 1) + p.notation.count * (part == K)),
        )
        for factor, part in sorted(total, key=lambda term: term[1] is ONE)
        if factor
    ]
    later = (pair for place, pair in enumerate(signed) if place > counts[0] and place not in counts)
    return [*signed[: counts[0]], *merged, *later]


def _plus(p: Printer, node: Expr) -> Printed:
    signed = _counted(p, node.args)
    if len(signed) == 1 and not signed[0][0]:
        return signed[0][1]
    parts: list[str] = []
    for negative, (tex, level) in signed:
        if level < Level.BIG_OPERATOR and (negative or parts):
            tex = p.bracket(tex)
        parts.append(("- " if negative else "+ ") + tex if parts else "-" * negative + tex)
    return Printed(" ".join(parts) or "0", Level.SUM)


def _joint(p: Printer, before: str, after: str) -> str:
    """What keeps two factors apart."""
    if not before:
        return ""
    numeral = before[-1].isdigit()
    if _NUMBER_AT_START.match(after) and (after[0] != "\\" or r"\frac" in before):
        return r" \cdot "
    if before in ("0", "1") or (numeral and after.startswith((r"\frac", r"\dfrac"))):
        return r" \cdot "
    if _WORD_AT_START.match(after) or _WORD_AT_END.search(before) or before.startswith(r"\underset"):
        return r"\, "
    return " "


def _times(p: Printer, node: Expr) -> Printed:
    """A coefficient 1 is not written, and −1 is a bare sign."""
    negative, first = _signed(p, node.args[0], node.args)
    factors = list(zip(node.args, [first, *(_operand(p, part, node.args) for part in node.args[1:])], strict=True))
    factors = [(part, shown) for part, shown in factors if shown.tex != "1" or not is_number(part)] or factors[:1]
    if len(factors) == 1 and not negative:
        return factors[0][1]
    parts: list[str] = []
    level, enclosed_sum = Level.PRODUCT, False
    for place, (factor, (tex, own)) in enumerate(factors, 1):
        grouped = type(factor) is m.Times and own == Level.PRODUCT and not all(map(is_scalar, factor.args))
        if own == Level.BIG_OPERATOR and place == len(factors) and not enclosed_sum:
            level = own
        elif own < Level.PRODUCT or grouped:
            tex, enclosed_sum = p.bracket(tex), enclosed_sum or tex.startswith(r"\sum")
        parts += [_joint(p, parts[-1] if parts else "", tex), tex]
    return Printed("-" * negative + "".join(parts), Level.SIGNED if negative else level)


def _multiplied(p: Printer, node: Expr) -> Printed:
    shown = (_operand(p, part, node.args) for part in node.args)
    factors = (tex if level >= Level.PRODUCT else p.bracket(tex) for tex, level in shown)
    return Printed(r" \times ".join(factors), Level.BIG_OPERATOR)


def _over(p: Printer, node: Expr) -> Printed:
    """With a slash, if it would be set small, or if a bar would be longer than the line."""
    (top, above), (bottom, below) = map(p.small.show, node.args)
    if p.inline and not p.in_cell and r"\begin" not in top + bottom:
        top = top if above >= Level.PRODUCT else p.bracket(top)
        return Printed(f"{top}/{bottom if below >= Level.POWER else p.bracket(bottom)}", Level.BIG_OPERATOR)
    if max(width(top), width(bottom)) < p.room - 4:
        full_size = p.in_cell and not top.isdigit()
        return Printed(rf"\{'d' * full_size}frac{{{top}}}{{{bottom}}}", Level.PRODUCT)
    top, bottom = (p.tight(part, Level.POWER) for part in node.args)
    return Printed(rf"{top} \big/ {bottom}", Level.SIGNED)


def _power(p: Printer, node: Expr) -> Printed:
    if node.exponent == HALF and is_scalar(node) and width(inner := p.show(node.base).tex) < p.room - 4:
        return Printed(rf"\sqrt{{{inner}}}", Level.POWER)
    sign, value = ("-", node.exponent.arg) if isinstance(node.exponent, m.Negated) else ("", node.exponent)
    exact = replace(p.small, rounding=None)
    if isinstance(value, m.Over):
        exponent = f"{sign}{exact.tight(value.numerator, Level.PRODUCT)}/{exact.tight(value.denominator, Level.POWER)}"
    else:
        exponent = str(node.exponent) if node.exponent.is_Rational else exact.show(node.exponent).tex
    return _raised(p, node.base, f"^{{{exponent}}}")


def _raised(p: Printer, base: Expr, script: str) -> Printed:
    tex = p.tight(base, Level.ATOM)
    if p.web and re.search(r"\\bigg?r(?:\)|\\r[vV]ert)$", tex) and width(tex) < p.room - 8:
        tex = f"{{{tex}}}"  # Browsers do not enlarge a bracket that carries a script.
    return Printed(tex + script, Level.POWER)


FORMS: dict[type, Callable[[Printer, Expr], Printed]] = {
    m.Plus: _plus,
    m.Negated: lambda p, node: Printed("-" + p.tight(node.arg, Level.BIG_OPERATOR), Level.SIGNED),
    m.Times: _times,
    m.Over: _over,
    m.Power: _power,
    m.Transposed: lambda p, node: _raised(p, node.arg, _TRANSPOSES[p.notation.transpose]),
    views.Multiplied: _multiplied,
    views.Bracketed: lambda p, node: Printed(p.bracket(p.show(node.arg).tex)),
}
