"""Equations that are partly in words: "$A$ equals $B$", and Var($b$) = $V$ with the function outside the dollars."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from betahat.checker.text.symbols import factors, index_letters, inside, symbols_in
from betahat.checker.text.unsigned import UNWRITTEN
from betahat.reader import syntax as s

_EQUALS = re.compile(
    r"\s*(?:equals|is equal to|(?:expands|simplifies|reduces) (?:to|as|into)|can be written as|"
    r"(is)|(gives|"
    r"yields))(?: just| simply| exactly)?\s*"
)
_FUNCTION = re.compile(
    r"\b(?:(Var|var|Cov|cov|tr|det|E|se|SE)[(\[]?|[Tt]he (trace|determinant|variance|(?:variance.)?covariance matrix|"
    r"mean|expectation|expected value) of )$"
)
_OPENS_CLAUSE = re.compile(r"(?:^|[.,:;\n]|\b(?:[Ss]o|[Tt]hus|[Tt]hen|[Hh]ence|[Tt]herefore|[Nn]ow|and|that))\s*$")
_CLOSES = re.compile(r"[)\]]?\s*=\s*")
_NAMES = {"trace": "tr", "determinant": "det", "mean": "E", "expectation": "E", "expected value": "E"}  # Else Var.
_QUANTITY = re.compile(
    r"\b[Tt]he (?:(?P<estimator>(?:OLS|(?:ordinary )?least.squares) estimat(?:or|e))|(?P<hat>hat matrix)|"
    r"(?:(?:OLS|least.squares|estimated|fitted) )?(?:(?P<intercept>intercept)|slope)(?: estimat(?:or|e))?) "
    r"is(?: given by| therefore| then)?:?\s*$"
)


def _bare(item: s.Item | None) -> s.Node | None:
    """An inline formula with no relation sign."""
    if not isinstance(item, s.Math) or item.display or len(item.statements) != 1:
        return None
    return None if item.statements[0].relations else item.statements[0].sides[0]


def _words(item: s.Item | None) -> str:
    return item.text if isinstance(item, s.Prose) else ""


def _says_equal(before: str, left: s.Node, between: str, right: s.Statement, after: str) -> bool:
    """A verb of equality joins two whole formulas. "Is" needs a function on its left, and "gives" an expansion."""
    function, verb = _FUNCTION.search(before), _EQUALS.fullmatch(between)
    ends = not after.strip() or after.lstrip()[0] in ".,;"
    shape = getattr(inside(right.sides[0]), "operator", "") == "×"
    governed = re.search(r"\b(?:of|in|for|by|to|on) $", before) and not function
    if not verb or not ends or shape or governed or right.relations:
        return False
    if verb[2]:
        return bool(re.search(r"(?:Expanding|Multiplying out) $", before))
    called = isinstance(factors(left)[-1], s.Group) and len(factors(left)) > 1
    opens = _OPENS_CLAUSE.search(before[: function.start()] if function else before)
    return bool(opens and (not verb[1] or function or called))


def _is_sample_mean(values: s.Node, mean: s.Node) -> bool:
    """The values have an index, or their mean is their own letter with a bar."""
    barred = {found.symbol.letter for found, _ in symbols_in(mean) if found.symbol.accent == "bar"}
    return any(index_letters(found) or found.symbol.letter in barred for found, _ in symbols_in(values))


def _equation(before: str, left: s.Node, between: s.Item, right: s.Math, after: str) -> s.Math | None:
    first, *rest = right.statements
    function = _FUNCTION.search(before)
    applied = function and function[1] and _CLOSES.fullmatch(_words(between))
    if not (applied or _says_equal(before, left, _words(between), first, after)):
        return None
    averages = function and function[2] == "mean"  # It may be an expectation, or the mean of a sample.
    if averages and _is_sample_mean(left, first.sides[0]):
        return None
    if function:
        name = function[1] or _NAMES.get(function[2], "Var")
        left = s.Product(left.span, (s.Name(left.span, name, "roman"), s.Group(left.span, "(", (left,))))
    span = left.span.to(right.span)
    sign = s.Relation(between.span, "=", UNWRITTEN if averages else "")
    statement = replace(first, span=span, sides=(left, *first.sides), relations=(sign, *first.relations))
    return s.Math(span, (statement, *rest), right.display)


def _named_quantity(before: str, math: s.Math, after: str) -> s.Math | None:
    """ "The hat matrix is $…$", for a formula in the data alone. Of a slope or an intercept we are less sure."""
    said, (first, *rest) = _QUANTITY.search(before), math.statements
    if not said or first.relations or rest or not _OPENS_CLAUSE.search(before[: said.start()]):
        return None
    span, symbols = first.span, [found.symbol for found, _ in symbols_in(first.sides[0])]
    letters, beta_hat = {symbol.letter for symbol in symbols}, s.Accent(span, "hat", s.Name(span, "beta"))
    if len(symbols) < 2 or (after.strip() and after.lstrip()[0] not in ".,;" and not math.display):
        return None
    left: s.Node
    if said["hat"] or said["estimator"]:
        left, note = s.Name(span, "H") if said["hat"] else beta_hat, ""
        in_data = {symbol.name for symbol in symbols} <= {"X", "y", "Y"} and "X" in letters
    else:
        left, note = s.Sub(span, beta_hat, s.Number(span, "0" if said["intercept"] else "1")), UNWRITTEN
        in_data = not letters.isdisjoint("xXyYS") and any(symbol.accent == "bar" or symbol.sub for symbol in symbols)
    statement = replace(first, sides=(left, *first.sides), relations=(s.Relation(span, "=", note),))
    return replace(math, statements=(statement,)) if in_data else None


def with_spoken_equations(items: Sequence[s.Item]) -> list[s.Item]:
    result: list[s.Item] = []
    for item, following in zip_longest(items, items[1:]):
        if not (isinstance(item, s.Math) and item.statements) or item.statements[0].continues:
            result.append(item)
            continue
        left = _bare(result[-2]) if len(result) > 1 else None
        before = _words(result[-3]) if len(result) > 2 else ""
        if left and (joined := _equation(before, left, result[-1], item, _words(following))):
            result[-2:] = [joined]
        elif result and (named := _named_quantity(_words(result[-1]), item, _words(following))):
            result.append(named)
        else:
            result.append(item)
    return result
