"""From the text of a formula to its tree, with R's precedence. What the operators mean is decided later.

Trees are equal when R would take them for the same: spacing, and the spelling of a number or a synonym, do not count.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from betahat.errors import BetahatError

NAME = r"[^\W\d][\w.\u0300-\u036f]*+(?: +[\w.\u0300-\u036f]++)*+"
DEEPEST = 50
PLACE = r"^character \d+ of the formula: "  # How a `fault` opens.
COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}

# How tightly each operator binds. All group from the left, but for the power.
_INFIX = {"~": 1, "|": 2, "&": 3, **dict.fromkeys(COMPARISONS, 5), "+": 6, "-": 6, "*": 7, "/": 7}
_INFIX |= {"%in%": 8, ":": 9, "**": 11}
_PREFIX = {"!": 4, "+": 10, "-": 10}
_TIGHT = ("*", "/", ":", "**")
_SYNONYMS = {"^": "**", "−": "-", "–": "-", "∼": "~", "˜": "~", "×": "*", "ln": "log"}
_TRUTHS = {"TRUE": True, "FALSE": False}
_SETTINGS = {"T": True, "True": True, "F": False, "False": False}  # Elsewhere than after `raw=`, these may be columns.
_TOKEN = re.compile(
    rf"""`(?P<quoted>[^`]+)` | Q\(\s*(?P<mark>["'])(?P<patsy>.+?)(?P=mark)\s*\)
    | (?P<text>"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)
    | (?:(?:np|numpy|math)\.)?(?P<function>[^\W\d][\w.]*+)\s*\( | (?P<keyword>[A-Za-z.]++)\s*=(?!=)
    | (?P<name>(?-x:{NAME})) | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<sign>\*\*|%in%|[<>=!]=|[-+*/:^(){{}},<>!&|~.−–∼˜×]) | (?P<other>\S)""",
    re.VERBOSE,
)
_SHORT_NUMBER = re.compile(r"[0-9.]{1,400}(?:[eE][-+]?0{0,9}[0-9]{1,3})?")


@dataclass(frozen=True)
class Name:
    name: str
    at: int = field(compare=False)


@dataclass(frozen=True)
class Literal:
    value: Fraction | bool | str
    spelling: str = field(compare=False)
    at: int = field(compare=False)


@dataclass(frozen=True)
class Call:
    """Of a function or an operator. As in R, brackets are a call of "(", and the dot is one with no operands."""

    name: str
    operands: tuple[Node, ...]
    at: int = field(compare=False)
    keywords: tuple[tuple[str, Node], ...] = ()


Node = Name | Literal | Call


class _Token(NamedTuple):
    kind: str
    text: str
    at: int


def fault(place: Node | _Token, problem: object) -> BetahatError:
    return BetahatError(f"character {place.at + 1} of the formula: {problem}")


def parse(text: str, spelling: Callable[[str], str] = str) -> Node:
    """`spelling` gives the one name by which a variable goes, however it was written."""
    parser = _Parser(text, spelling)
    tree = parser.expression()
    parser.expect("", "an operator")
    return tree


def split(text: str, separator: str) -> list[str]:
    """The stripped parts between the matches of a pattern, wherever it stands outside brackets and quotes."""
    parts, start, depth = [], 0, 0
    for match in re.finditer(rf"""`[^`]*`|"[^"]*"|'[^']*'|[()]|(?P<separator>{separator})""", text):
        depth += (match[0] == "(") - (match[0] == ")")
        if match["separator"] and not depth:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]


def is_operator(node: Node) -> bool:
    return isinstance(node, Call) and (node.name in _INFIX or node.name in _PREFIX)


def inside(node: Node, *wrappers: str) -> Node:
    """Without the brackets round it, nor calls of these functions."""
    while isinstance(node, Call) and node.name in ("(", *wrappers) and len(node.operands) == 1 and not node.keywords:
        node = node.operands[0]
    return node


def label(node: Node) -> str:
    if not isinstance(node, Call):
        return node.name if isinstance(node, Name) else node.spelling
    parts = [*map(label, node.operands), *(f"{word}={label(value)}" for word, value in node.keywords)]
    if is_operator(node) or node.name == ".":
        sign = node.name if node.name in _TIGHT else f" {node.name} "
        return sign.join(parts) if len(parts) == 2 else node.name + "".join(parts)
    return f"{node.name.strip('(')}({', '.join(parts)})"


def _tokens(text: str) -> Iterator[_Token]:
    depth = 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        word = _SYNONYMS.get(match[kind], match[kind]) if kind in ("sign", "function") else match[kind]
        token = _Token(kind, word, match.start())
        if kind == "other":
            raise fault(token, f"a formula cannot hold {word!r}; put a name that has it in backquotes, as `a name`")
        depth += (kind == "function" or match[0] in ("(", "{")) - (match[0] in (")", "}"))
        if depth > DEEPEST:
            raise fault(token, f"the brackets are nested more deeply than the limit of {DEEPEST}")
        yield token
    yield _Token("sign", "", len(text))


class _Parser:
    def __init__(self, text: str, spelling: Callable[[str], str]) -> None:
        self.text, self.spelling = text, spelling
        self.pending = [*_tokens(text)][::-1]

    @property
    def sign(self) -> str | None:
        """The next token, if it is a sign. The end is the empty one."""
        return self.pending[-1].text if self.pending[-1].kind == "sign" else None

    def unexpected(self, token: _Token, wanted: str) -> BetahatError:
        rest = self.text[token.at :].strip()
        where = repr(rest[:40]) if rest else f"past {self.text.strip()[-40:]!r}"
        return fault(token, f"cannot read {where}; expected {wanted}")

    def expect(self, sign: str, wanted: str) -> None:
        if self.sign != sign:
            raise self.unexpected(self.pending[-1], wanted)
        self.pending.pop()

    def expression(self, floor: int = 0) -> Node:
        left = self.operand()
        while (power := _INFIX.get(self.sign or "", 0)) > floor:
            token = self.pending.pop()
            left = Call(token.text, (left, self.expression(power - (token.text == "**"))), token.at)
            if token.text in COMPARISONS and self.sign in COMPARISONS:
                raise fault(self.pending[-1], "comparisons cannot be chained; join them with &, as in 1 < x & x < 3")
        return left

    def operand(self) -> Node:
        kind, text, at = token = self.pending.pop()
        match kind, text:
            case "name", _ if text in _TRUTHS:
                return Literal(_TRUTHS[text], text, at)
            case "name" | "quoted" | "patsy", _:
                return Name(self.spelling(text), at)
            case "text", _:
                return Literal(text[1:-1], text, at)
            case "number", _:
                if not _SHORT_NUMBER.fullmatch(text):
                    raise fault(token, f"{text[:40]} is past the limit of 400 characters and a three-digit exponent")
                return Literal(Fraction(text), text, at)
            case "function", _:
                return self.call(token)
            case "sign", ".":
                return Call(".", (), at)
            case "sign", "(" | "{":
                inner = self.expression()
                closing, name = (")", "(") if text == "(" else ("}", "I")
                self.expect(closing, f"an operator or {closing!r}")
                return Call(name, (inner,), at)
            case "sign", _ if text in _PREFIX:
                return Call(text, (self.expression(_PREFIX[text]),), at)
        raise self.unexpected(token, "a column, a number or a bracket")

    def call(self, function: _Token) -> Call:
        operands: list[Node] = []
        keywords: list[tuple[str, Node]] = []
        while self.sign != ")":
            if operands or keywords:
                self.expect(",", "an operator, a comma or ')'")
            if self.pending[-1].kind == "keyword":
                keywords.append((self.pending.pop().text, self.setting()))
            else:
                operands.append(self.expression())
        self.pending.pop()
        return Call(function.text, tuple(operands), function.at, tuple(keywords))

    def setting(self) -> Node:
        kind, text, at = self.pending[-1]
        if kind == "name" and text in _SETTINGS and self.pending[-2].text in (",", ")"):
            self.pending.pop()
            return Literal(_SETTINGS[text], text, at)
        return self.expression()
