"""The arithmetic inside a formula, as a tree of a few known operations. A condition is 1 or 0."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial, reduce

from betahat.errors import unknown
from betahat.formula.syntax import COMPARISONS, Call, Literal, Name, Node, fault, inside, is_operator, label


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Indicator:
    """One where the column holds that category, and zero elsewhere."""

    name: str
    level: str


@dataclass(frozen=True)
class Operation:
    """An operator, one of FUNCTIONS or STATISTICS, "negative", "ifelse", "is.na", or "poly".

    `poly` of x and a degree is that one of the polynomials which are orthonormal on the data.
    """

    name: str
    operands: tuple[Expression, ...]

    @cached_property
    def size(self) -> int:
        return 1 + sum(operand.size if isinstance(operand, Operation) else 1 for operand in self.operands)


Expression = Variable | Indicator | Operation | Fraction

FUNCTIONS = ("log", "log2", "log10", "log1p", "sqrt", "exp", "abs")
STATISTICS = ("mean", "median", "sd", "var", "sum", "min", "max")  # One number from a whole column.
TERMS_ONLY = ("C", "factor", "as.factor", "relevel", "poly", "offset")

_CONDITIONS = (*COMPARISONS, "&", "|", "!", "%in%", "is.na")
_MOST_OPERATIONS = 20_000


def operation(name: str, *operands: Expression) -> Operation:
    return Operation(name, operands)


def parts(expression: Expression, whole: tuple[str, ...] = ()) -> Iterator[Variable | Indicator | Operation]:
    """What varies from row to row: the columns and, without looking into them, the operations named as `whole`."""
    if isinstance(expression, Variable | Indicator) or (isinstance(expression, Operation) and expression.name in whole):
        yield expression
    elif isinstance(expression, Operation) and expression.name not in STATISTICS:
        for operand in expression.operands:
            yield from parts(operand, whole)


def leaves(expression: Expression) -> Iterator[Variable | Indicator]:
    return (part for part in parts(expression) if not isinstance(part, Operation))


def is_true_or_false(expression: Expression) -> bool:
    return isinstance(expression, Operation) and expression.name in _CONDITIONS


def spelling(expression: Expression) -> str:
    """As a formula would have it, with a level in square brackets."""
    if isinstance(expression, Fraction):
        return str(
            expression if expression.denominator == 1 else Decimal(expression.numerator) / expression.denominator
        )
    if not isinstance(expression, Operation):
        return f"{expression.name}[{expression.level}]" if isinstance(expression, Indicator) else expression.name
    sign, parts = expression.name.replace("negative", "-"), list(map(spelling, expression.operands))
    if sign[0].isalpha():
        return f"{sign}({', '.join(parts)})"
    return f"({f' {sign} '.join(parts)})" if len(parts) == 2 else f"({sign}{parts[0]})"


def arguments(call: Call, usage: str) -> dict[str, Node]:
    """Matched as in R to a usage such as "x, base=". One with = may be left out; one after ... must be named."""
    by_place, _, by_name = (part.replace(",", " ").split() for part in usage.partition("..."))
    found = dict(call.keywords)
    free = [name.rstrip("=") for name in by_place if name.rstrip("=") not in found]
    found |= dict(zip(free, call.operands, strict=False))
    required, known = {name for name in by_place if "=" not in name}, {name.rstrip("=") for name in by_place + by_name}
    if len(found) < len(call.operands) + len(call.keywords) or not required <= found.keys() <= known:
        raise fault(call, f"cannot read {label(call)[:60]!r}; it takes {call.name}({usage.replace('..., ', '')})")
    return found


def flag(node: Node | None, default: bool) -> bool:
    if node and not (isinstance(node, Literal) and node.value in (True, False)):
        raise fault(node, f"expected TRUE or FALSE, not {label(node)[:40]}")
    return bool(node.value) if isinstance(node, Literal) else default


def listed(node: Node) -> tuple[Node, ...]:
    """The members of `c(1, 2)` or of `1:2`; anything else is its own one member."""
    match inside(node):
        case Call("c", members, keywords=()) if members:
            return members
        case Call(":", (Literal(Fraction() as first), Literal(Fraction() as last))) if 0 <= last - first <= 100:
            values = (first + step for step in range(int(last - first) + 1))
            return tuple(Literal(value, str(value), node.at) for value in values)
    return (node,)


def branches(node: Node) -> tuple[Node, ...]:
    """The test and the two results of an `ifelse`; else nothing."""
    call = inside(node, "I")
    if not isinstance(call, Call) or call.name != "ifelse":
        return ()
    found = arguments(call, "test, yes, no")
    return found["test"], found["yes"], found["no"]


def is_condition(node: Node) -> bool:
    if found := branches(node):
        return all(map(is_condition, found[1:]))
    node = inside(node, "I")
    if isinstance(node, Literal):
        return isinstance(node.value, bool)
    return isinstance(node, Call) and node.name in _CONDITIONS


def text_of(node: Node) -> str | None:
    match inside(node):
        case Literal(str(text)):
            return " ".join(unicodedata.normalize("NFC", text).split())
    return None


def expression(node: Node) -> Expression:
    node = inside(node, "I")
    if isinstance(node, Name):
        return Variable(node.name)
    if isinstance(node, Literal):
        if isinstance(node.value, str):
            raise fault(node, f"{node.spelling[:40]} is text; a column's name goes bare or in backquotes, as `a name`")
        return Fraction(node.value)
    if node.name in (*TERMS_ONLY, "c", ".", ":", "~"):
        raise fault(node, f"cannot use {label(node)[:60]!r} as a number")
    if not is_operator(node) and node.name not in _CALLS:
        raise fault(node, unknown("function", node.name[:40], [*_CALLS, *TERMS_ONLY]))
    found = _CALLS.get(node.name, _operator)(node)
    if isinstance(found, Operation) and found.size > _MOST_OPERATIONS:
        raise fault(node, f"this expands to more than the limit of {_MOST_OPERATIONS:,} operations")
    return found


def _operator(call: Call) -> Expression:
    match call.name, call.operands:
        case "%in%", (left, right):
            return _among(left, right)
        case "==" | "!=", (left, right):
            return _equality(call.name, left, right)
        case "-", (operand,):
            return operation("negative", expression(operand))
        case "+", (operand,):
            return expression(operand)
    return Operation(call.name, tuple(map(expression, call.operands)))


def _equality(sign: str, left: Node, right: Node) -> Operation:
    for column, other in ((inside(left), right), (inside(right), left)):
        if isinstance(column, Name) and (level := text_of(other)) is not None:
            return operation(sign, Indicator(column.name, level), Fraction(1))
    return operation(sign, expression(left), expression(right))


def _among(left: Node, right: Node) -> Expression:
    """A missing value is among nothing, so the row stays."""
    if any(any(leaves(expression(member))) for member in listed(right) if text_of(member) is None):
        raise fault(right, "inside a function, %in% takes a list of values, as in g %in% c('a', 'b')")
    found = reduce(partial(operation, "|"), (_equality("==", left, member) for member in listed(right)))
    return operation("&", operation("!", operation("is.na", found)), found)


def _only(call: Call, usage: str = "x") -> Expression:
    return expression(arguments(call, usage)["x"])


def _log(call: Call) -> Expression:
    logs = {name: operation("log", expression(node)) for name, node in arguments(call, "x, base=").items()}
    return operation("/", logs["x"], logs["base"]) if "base" in logs else logs["x"]


def _scale(call: Call) -> Expression:
    found = arguments(call, "x, center=, scale=")
    centred = x = expression(found["x"])
    if flag(found.get("center"), True):
        centred, spread = operation("-", x, operation("mean", x)), operation("sd", x)
    else:  # R then divides by the root mean square, with n − 1.
        squares, count = (operation("sum", operation("**", x, Fraction(power))) for power in (2, 0))
        spread = operation("sqrt", operation("/", squares, operation("-", count, Fraction(1))))
    return operation("/", centred, spread) if flag(found.get("scale"), True) else centred


def _extreme(comparison: str, call: Call) -> Expression:
    x, y = map(expression, arguments(call, "x, y").values())
    return operation("ifelse", operation(comparison, x, y), x, y)


def _as_integer(call: Call) -> Expression:
    if not is_condition(arguments(call, "x")["x"]):
        raise fault(call, "as.integer is only for a condition, as in as.integer(x > 3)")
    return _only(call)


_CALLS: dict[str, Callable[[Call], Expression]] = {
    **dict.fromkeys((*FUNCTIONS, "is.na"), lambda call: operation(call.name, _only(call))),
    **dict.fromkeys(STATISTICS, lambda call: operation(call.name, _only(call, "x, ..., na.rm="))),
    **dict.fromkeys(("I", "as.numeric"), _only),
    "as.integer": _as_integer,
    "ifelse": lambda call: Operation("ifelse", tuple(map(expression, branches(call)))),
    "log": _log,
    "pmax": partial(_extreme, ">"),
    "pmin": partial(_extreme, "<"),
    "scale": _scale,
}
