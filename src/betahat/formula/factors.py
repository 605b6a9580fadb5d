"""One operand of a term, and the columns that it stands for as far as the formula alone can tell."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction

from betahat.formula.expressions import (
    Expression,
    Variable,
    arguments,
    branches,
    expression,
    flag,
    is_condition,
    listed,
    operation,
    text_of,
)
from betahat.formula.syntax import Call, Literal, Name, Node, fault, inside, is_operator, label

HIGHEST_DEGREE = 25


class Kind(Enum):
    NUMBERS = auto()
    CATEGORIES = auto()
    EITHER = auto()  # Categories if the factor's `sources` all hold them: these are the columns whose cells it gives.


@dataclass(frozen=True)
class Factor:
    """`columns` names the parts of a polynomial, or the levels of a condition. A column's levels come from the data.

    `order` lists the levels if the formula does, and `base` is the name of the base level or its position from 1.
    """

    label: str
    expression: Expression
    kind: Kind = Kind.NUMBERS
    columns: tuple[tuple[str, Expression], ...] = field(default=(), hash=False)
    order: tuple[str, ...] = ()
    base: str | int | None = None
    sources: tuple[str, ...] = ()


def factor(node: Node) -> Factor:
    bare = inside(node, "I")
    name = f"({label(node)})" if is_operator(node) else label(node)
    if isinstance(bare, Name):
        return Factor(name, Variable(bare.name), Kind.EITHER, sources=(bare.name,))
    if isinstance(bare, Call) and bare.name in _CALLS:
        return _CALLS[bare.name](bare)
    if is_condition(node):
        return condition(name, expression(node))
    results = _results(node) if branches(node) else []
    if texts := {text for text in map(text_of, results) if text is not None}:
        levels = tuple((text, _gives(node, text)) for text in sorted(texts, key=lambda text: (text.casefold(), text)))
        return Factor(name, levels[0][1], Kind.CATEGORIES, levels)
    columns = [result.name for result in results if isinstance(result, Name)]
    if columns and all(isinstance(result, Name) or is_condition(result) for result in results):
        return Factor(name, expression(node), Kind.EITHER, sources=tuple(columns))
    return Factor(name, expression(node))


def condition(name: str, test: Expression) -> Factor:
    return Factor(name, test, Kind.CATEGORIES, (("FALSE", operation("!", test)), ("TRUE", test)))


def _results(node: Node) -> list[Node]:
    """All that an `ifelse` can give."""
    return [result for branch in branches(node)[1:] for result in _results(branch)] or [inside(node, "I")]


def _gives(node: Node, text: str) -> Expression:
    if found := branches(node):
        return operation("ifelse", expression(found[0]), _gives(found[1], text), _gives(found[2], text))
    if text_of(node) is None:
        raise fault(node, "an ifelse gives either numbers or texts, not both")
    return Fraction(text_of(node) == text)


def _poly(call: Call) -> Factor:
    found = arguments(call, "x, degree=, ..., raw=")
    degree = found.get("degree", Literal(Fraction(1), "1", call.at))
    if not isinstance(degree, Literal) or degree.value not in range(1, HIGHEST_DEGREE + 1):
        raise fault(degree, f"poly takes one variable and a degree from 1 to {HIGHEST_DEGREE}, as in poly(x, 2)")
    x, powers = expression(found["x"]), [Fraction(power + 1) for power in range(int(degree.value))]
    if flag(found.get("raw"), False):
        columns = [operation("**", x, power) if power > 1 else x for power in powers]
    else:  # Centring changes no polynomial, and keeps the sums of powers well conditioned.
        columns = [operation("poly", operation("-", x, operation("mean", x)), power) for power in powers]
    return Factor(label(call), columns[0], columns=tuple(zip(map(str, powers), columns, strict=True)))


def _categories(node: Node) -> Factor:
    found = factor(inside(node))
    if found.kind is not Kind.CATEGORIES and not isinstance(inside(node, "I"), Name):
        raise fault(node, f"cannot make categories of {label(node)[:60]!r}; write C(column), or factor(x > 3)")
    return replace(found, kind=Kind.CATEGORIES)


def _level(node: Node) -> str:
    if not isinstance(node, Literal):
        raise fault(node, f"expected a level in quotes, as in C(column, ref='level'), not {label(node)[:40]}")
    return text_of(node) or node.spelling


def _level_or_position(node: Node) -> str | int:
    return int(node.spelling) if isinstance(node, Literal) and node.spelling.isdigit() else _level(node)


def _factor(call: Call) -> Factor:
    found = arguments(call, "x, levels=")
    order = tuple(map(_level, listed(found["levels"]))) if "levels" in found else ()
    inner = _categories(found["x"])
    return replace(inner, order=order, base=None) if order else inner


def _relevel(call: Call) -> Factor:
    found = arguments(call, "x, ref")
    return _with_base(found["x"], _level_or_position(found["ref"]))


def _coded(call: Call) -> Factor:
    """`C(g)`, `C(g, ref="b")`, R's `C(g, base=2)`, and `C(g, Treatment("b"))`."""
    found = arguments(call, "x, ref=, ..., base=")
    x, settings = found.pop("x"), [*found.items()]
    match settings:
        case []:
            return _categories(x)
        case [("ref", Call("Treatment") as coding)]:
            base = arguments(coding, "reference=").get("reference")
            return _with_base(x, _level_or_position(base)) if base else _categories(x)
        case [("ref", Literal() as level)]:
            return _with_base(x, _level(level))
        case [("base", base)]:
            return _with_base(x, _level_or_position(base))
    raise fault(call, f"cannot read {label(call)[:60]!r}; write C(column), or C(column, ref='level')")


def _with_base(node: Node, base: str | int) -> Factor:
    found = _categories(node)
    if found.base is not None:
        raise fault(node, f"{found.label} is given two base levels; keep one")
    return replace(found, base=base)


_CALLS = {"poly": _poly, "factor": _factor, "as.factor": _factor, "relevel": _relevel, "C": _coded}
