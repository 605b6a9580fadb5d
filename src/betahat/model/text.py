"""Expressions as one line of plain text, for messages and `repr`, and the precedence that decides brackets."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import sympy as sp

from betahat.model import algebra as a
from betahat.model import indexing as ix
from betahat.model import operators as op
from betahat.model.atoms import Argument, Eye, Named, Ones, Unit, Variable, Zeros
from betahat.model.base import ONE, Expr, Node, shape, written
from betahat.model.design import is_statistic
from betahat.model.distributions import Distribution, Plim, Probability, Quantile
from betahat.model.meanings import QUOTE, input_of, meaning, name_of
from betahat.model.structure import Kronecker, Rank, Vec
from betahat.model.views import Applied, View, WithinGroup
from betahat.model.walk import fresh_index, replace


class Level(IntEnum):
    """How tightly an expression holds together. An operand that is looser than its place needs brackets."""

    SUM = 1
    SIGNED = 2
    BIG_OPERATOR = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


_LEVELS = {
    a.Plus: Level.SUM,
    a.Negated: Level.SIGNED,
    ix.SumOver: Level.BIG_OPERATOR,
    WithinGroup: Level.BIG_OPERATOR,
    ix.ProductOver: Level.BIG_OPERATOR,
    op.Gradient: Level.BIG_OPERATOR,
    op.At: Level.BIG_OPERATOR,
    a.Times: Level.PRODUCT,
    Kronecker: Level.SIGNED,
    a.Over: Level.PRODUCT,
    a.Power: Level.POWER,
    a.Transposed: Level.POWER,
}


def level(expr: Expr) -> Level:
    if expr.is_Rational:
        return Level.SIGNED if expr < 0 else Level.ATOM if expr.is_Integer else Level.PRODUCT
    if (meant := meaning(expr)) is not None:
        return level(meant)
    return _LEVELS.get(type(expr), Level.ATOM)


_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "ddot": "\u0308", "star": "*"}
_SHORT = {
    "hat_matrix": "H",
    "residual_maker": "M",
    "centering": "C",
    "fitted": "y\u0302",
    "residuals": "e",
    "ss_total": "TSS",
    "ss_regression": "ESS",
    "ss_residual": "RSS",
    "ms_regression": "MSR",
    "f_statistic": "F",
    "s_squared": "s²",
    "r_squared": "R²",
    "candidate": "b",
    "criterion": "S",
}
_RAISED = {sp.Integer(-1): "⁻¹", sp.Integer(2): "²", sp.Integer(3): "³", sp.Integer(4): "⁴"}


def _letter(word: str) -> str:
    try:
        case = "CAPITAL" if word[0].isupper() else "SMALL"
        return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")
    except (KeyError, IndexError):
        return word


def _name(name: str) -> str:
    head, *tails = _SHORT.get(name, name).split("_")
    return _letter(head) + "".join(_ACCENTS.get(tail, "_" + _letter(tail)) for tail in tails)


def _subscripted(base: str, *indices: Expr | str) -> str:
    script = ",".join(str(index).replace(" ", "") for index in indices)
    return f"{base}_{script if len(script) == 1 else '{' + script + '}'}" if script else base


def _tight(expr: Expr, least: Level) -> str:
    while isinstance(expr, View) and type(expr) not in _FORMS:
        expr = expr.meaning
    return text(expr) if level(expr) >= least else f"({text(expr)})"


def _plus(node: Expr) -> str:
    first, *rest = node.args
    signed = (
        f" − {_tight(term.arg, Level.BIG_OPERATOR)}"
        if isinstance(term, a.Negated)
        else f" + {_tight(term, Level.BIG_OPERATOR)}"
        for term in rest
    )
    return text(first) + "".join(signed)


def _times(node: Expr) -> str:
    result = ""
    for place, factor in enumerate(node.args, 1):
        least = Level.BIG_OPERATOR if place == len(node.args) else Level.PRODUCT
        part = _tight(factor, Level.POWER if isinstance(factor, a.Over) or factor.is_Rational else least)
        tail = result.rpartition(")")[2]
        crowded = result and (
            "_" in tail or part[0].isdigit() or (len(part) > 1 and part[:2].isascii() and part[:2].isalpha())
        )
        result += ("·" if crowded else "") + part
    return result


def _power(node: Expr) -> str:
    if node.exponent == a.HALF:
        return f"√{_tight(node.base, Level.ATOM)}"
    return _tight(node.base, Level.ATOM) + (_RAISED.get(node.exponent) or f"^{_tight(node.exponent, Level.ATOM)}")


def _entry(node: Expr) -> str:
    matrix, row, col = node.args
    if not isinstance(matrix, (Variable, Named)):
        return _subscripted(f"[{text(matrix)}]", *([row] if shape(matrix)[1] is ONE else [row, col]))
    if (meant := meaning(node)) is not None:
        return text(meant)
    if name := name_of(node):
        return name if is_statistic(input_of(node)) else _subscripted(name, row)
    shift = int(matrix.labels.intercept)
    if matrix.name == "X":
        return "1" if col == shift else _subscripted("x", row, *([] if matrix.cols == 1 + shift else [col - shift]))
    row -= shift * matrix.name.startswith(("beta", "candidate"))
    return _subscripted(text(matrix), *([row] if shape(matrix)[1] is ONE else [row, col]))


def _named(node: Expr) -> str:
    if node.indices and node.name in ("S_xx", "S_xy"):
        return _subscripted("S", *node.indices, *["y"] * (node.name == "S_xy"))
    return _subscripted(_name(node.name), *node.indices)


def _range(sign: str) -> Callable[[Expr], str]:
    return lambda node: f"{sign}_{{{node.index}={node.lower}..{node.upper}}} {_tight(node.body, Level.BIG_OPERATOR)}"


def _within_group(node: Expr) -> str:
    term = node.term(sp.Symbol(f"{node.group},{node.member}"))
    return f"Σ_{{{node.member}=1..{_subscripted('n', node.group)}}} {_tight(term, Level.BIG_OPERATOR)}"


def _table(node: Expr) -> str:
    """The core numbers its indices, as #0:n."""
    body = node.body
    for index in (index for index in node.bound if index.name.startswith("#")):
        body = replace(body, {index: fresh_index(body)})
    return f"[{text(body)}]"


def _call(name: str) -> Callable[[Expr], str]:
    return lambda node: f"{name}({text(node.arg)})"


def _trace(node: Expr) -> str:
    """The trace of an identity is all in its size, so that is shown."""
    return f"tr({_subscripted('I', node.arg.rows) if isinstance(node.arg, Eye) else text(node.arg)})"


def _moment(name: str) -> Callable[[Expr], str]:
    def show(node: Expr) -> str:
        condition = " | " + ", ".join(map(text, node.given)) if node.given else ""
        return f"{name}({', '.join(map(text, node.args[: node.arity]))}{condition})"

    return show


_FORMS: dict[type, Callable[[Expr], str]] = {
    Variable: lambda node: node.name[1:] if node.name.startswith(QUOTE) else _name(node.name),
    Argument: lambda node: text(node.args[1]),
    Named: _named,
    Applied: lambda node: f"{_name(node.name)}({', '.join(map(text, node.arguments))})",
    Eye: lambda node: "I",
    Zeros: lambda node: "0",
    Ones: lambda node: "𝟏" if node.cols is ONE else "J",
    Unit: lambda node: _subscripted("unit", node.index),
    a.Plus: _plus,
    a.Negated: lambda node: "−" + _tight(node.arg, Level.BIG_OPERATOR),
    a.Times: _times,
    a.Over: lambda node: f"{_tight(node.numerator, Level.PRODUCT)}/{_tight(node.denominator, Level.POWER)}",
    a.Power: _power,
    a.Transposed: lambda node: _tight(node.arg, Level.ATOM) + "'",
    a.Trace: _trace,
    a.Determinant: _call("det"),
    a.Log: _call("log"),
    a.Exp: _call("exp"),
    a.Abs: lambda node: f"|{text(node.arg)}|",
    a.Norm: lambda node: f"‖{text(node.arg)}‖",
    ix.Entry: _entry,
    ix.Row: lambda node: _subscripted(_tight(node.matrix, Level.ATOM), node.index, "·"),
    ix.Column: lambda node: _subscripted(_tight(node.matrix, Level.ATOM), "·", node.index),
    ix.SumOver: _range("Σ"),
    WithinGroup: _within_group,
    ix.ProductOver: _range("Π"),
    ix.Table: _table,
    ix.Diagonal: _call("diag"),
    ix.Blocks: lambda node: "[" + "; ".join(", ".join(map(text, row)) for row in node.grid) + "]",
    Kronecker: lambda node: " ⊗ ".join(_tight(part, Level.PRODUCT) for part in node.args),
    Vec: _call("vec"),
    Rank: _call("rank"),
    Plim: _call("plim"),
    Probability: lambda node: f"P({' ≤ '.join(map(text, node.args))})",
    Quantile: lambda node: f"{text(node.distribution)[:-1]}; {text(node.level)})",
    op.Expectation: _moment("E"),
    op.Variance: _moment("Var"),
    op.Covariance: _moment("Cov"),
    op.Gradient: lambda node: f"∂{_tight(node.arg, Level.ATOM)}/∂{text(node.wrt)}",
    op.At: lambda node: f"[{text(node.body)} at {text(node.variable)} = {text(node.value)}]",
}


def text(expr: Any) -> str:
    if isinstance(expr, Distribution):
        return f"{expr.name.replace('chi2', 'χ²')}({', '.join(map(text, expr.parameters))})"
    node = written(expr)
    if isinstance(node, Node):
        return _FORMS[type(node)](node) if type(node) in _FORMS else text(node.meaning)
    return _name(node.name) if node.is_Symbol else "π" if node is sp.pi else str(node).replace("-", "−")
