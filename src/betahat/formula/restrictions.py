"""Linear restrictions as people type them, such as "x1 = x2, x3 = 0", read as the rows of [R r]. Nothing is run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from betahat.errors import BetahatError, unknown
from betahat.formula.coding import INTERCEPT
from betahat.formula.syntax import PLACE, Call, Literal, Node, inside, label, parse, split
from betahat.formula.terms import LONGEST_FORMULA

Row = list[Fraction]  # The multiple of each coefficient, and then a constant.

_QUOTED = r"""`[^`]*`|"[^"]*"|'[^']*'"""
_WORD = r"[^\W\d][\w.]*(?: \d\w*)*"
_WITH_LEVEL = rf"{_WORD}(?:\((?:[^()]|\([^()]*\))*\))?\[[^\]]*\]"
_MULTIPLE = r"(?<![\w.])(?>[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?+(?! and )(?=\s*(?:[^\W\d]|[`(]))"


def read_restrictions(text: str, terms: Sequence[str]) -> list[Row]:
    """Each coefficient goes by its term's label. With no equals sign at all, whatever is listed is zero."""
    if len(text) > LONGEST_FORMULA:
        raise BetahatError(f"the restrictions are longer than the limit of {LONGEST_FORMULA:,} characters")
    equations = [split(one, "(?<![<>!])==?") for one in split(_spelled(text, terms), r"[,;\n&]| and ") if one]
    if all(len(sides) == 1 for sides in equations):
        equations = [[*sides, "0"] for sides in equations]
    rows: list[Row] = []
    for sides in equations:
        try:
            rows += _rows(sides, terms)
        except (BetahatError, RecursionError) as error:
            cause = re.sub(PLACE, "", str(error))
            cause = cause if isinstance(error, BetahatError) else "it is nested too deeply"
            raise BetahatError(f"in the restriction {' = '.join(sides).replace('`', '')[:60]!r}: {cause}") from None
    return rows


def _spelled(text: str, terms: Sequence[str]) -> str:
    """As the parser of formulas takes it: g[b] in backquotes, and 2 x as 2*x."""
    awkward = (term for term in terms if re.search(r"\[| and ", term) and ":" not in term)
    labels = map(re.escape, sorted(awkward, key=len, reverse=True))
    names = "|".join([*labels, _WITH_LEVEL])

    def spelling(match: re.Match[str]) -> str:
        return f"`{match[0]}`" if match["name"] else f"{match[0]}*" if match["multiple"] else match[0]

    return re.sub(rf"{_QUOTED}|and |(?P<name>{names})|(?P<multiple>{_MULTIPLE})|{_WORD}", spelling, text)


def _rows(sides: Sequence[str], terms: Sequence[str]) -> Iterator[Row]:
    if len(sides) == 1 or not all(sides):
        raise BetahatError("expected an equation, as in x1 = 0")
    for left, right in pairwise(_linear(parse(side), terms) for side in sides):
        *multiples, constant = (a - b for a, b in zip(left, right, strict=True))
        if not any(multiples):
            raise BetahatError("it restricts no coefficient")
        yield [*multiples, -constant]


def _key(name: str) -> list[str]:
    """The same whatever the letter case, the spacing, the order in an interaction, and statsmodels' C(g)[T.b]."""
    name = re.sub(r"(?:C|factor)\(([^(),]*)\)\[", r"\1[", name).replace("[T.", "[").replace("^", "**")
    return sorted("".join(name.casefold().split()).split(":"))


def _place(name: str, terms: Sequence[str]) -> int | None:
    alike = [term for term in terms if term == name] or [term for term in terms if _key(term) == _key(name)]
    alike = alike or [INTERCEPT] * (name == "const" and INTERCEPT in terms)
    return terms.index(alike[0]) if len(alike) == 1 else None


def _linear(node: Node, terms: Sequence[str]) -> Row:
    match node := inside(node):
        case Literal(Fraction() as value):
            return [Fraction(0)] * len(terms) + [value]
        case Call("+" | "-" as sign, operands):
            *first, last = (_linear(operand, terms) for operand in operands)
            signed = last if sign == "+" else [-entry for entry in last]
            return [sum(entries, Fraction(0)) for entries in zip(*first, signed, strict=True)]
        case Call("*" | "/" as sign, operands):
            left, right = (_linear(operand, terms) for operand in operands)
            if sign == "*" and any(right[:-1]):
                left, right = right, left
            if any(right[:-1]):
                raise BetahatError(f"{label(node)[:40]} is not linear in the coefficients; an interaction is a:b")
            if sign == "/" and not right[-1]:
                raise BetahatError("it divides by zero")
            return [entry * right[-1] if sign == "*" else entry / right[-1] for entry in left]
        case Call("**" | "<" | "<=" | ">" | ">=" | "!="):
            raise BetahatError("only linear equations in the coefficients can be imposed or tested")
    if (place := _place(label(node), terms)) is None:
        raise unknown("coefficient", label(node)[:60], terms)
    return [Fraction(at == place) for at in range(len(terms) + 1)]
