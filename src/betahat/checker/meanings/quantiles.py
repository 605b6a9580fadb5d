"""Critical values, such as t₀.₉₇₅,₁₀, z_{α/2} and F(0.95; 2, 10)."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import inside, is_literal, is_number, name_of, symbols_in
from betahat.checker.meanings.scope import Scope
from betahat.model import Expr
from betahat.proof import evaluate
from betahat.reader import syntax as s
from betahat.reader.trees import walk

_FAMILIES = {"z": ("N", 0), "t": ("t", 1), "chi": ("chi2", 1), "F": ("F", 2)}


def _is_level(node: s.Node) -> bool:
    decimal = isinstance(node, s.Number) and node.digits.lstrip("0").startswith(".")
    return decimal or any(found.symbol.name == "alpha" for found, _ in symbols_in(node))


def _listed(node: s.Node) -> tuple[s.Node, ...]:
    node = inside(node)
    return node.items if isinstance(node, s.Group) else (node,)


def _scripts(node: s.Node) -> tuple[str, tuple[s.Node, ...]]:
    """The letter, and all that stands below and above it except the 2 of χ²."""
    if isinstance(node, s.Sub):
        letter, parts = _scripts(node.base)
        return letter, parts + _listed(node.index)
    if isinstance(node, s.Sup):
        letter, parts = _scripts(node.base)
        if letter == "chi" and is_number(node.script, "2"):
            return letter, parts
        is_power = letter == "z" and not isinstance(node.script, s.Group)
        return (letter, (*parts, inside(node.script))) if _is_level(inside(node.script)) and not is_power else ("", ())
    return name_of(node), ()


def _value(scope: Scope, letter: str, parts: Sequence[s.Node], called: bool) -> Expr | None:
    """A level below one half is the area of the upper tail, as tables give it.

    Of χ² and F, and as the first argument of t(α/2; n − 2), it may be the lower.
    """
    if letter not in _FAMILIES:
        return None
    family, count = _FAMILIES[letter]
    levels, degrees = [each for each in parts if _is_level(each)], [each for each in parts if not _is_level(each)]
    if len(levels) != 1 or len(degrees) != count:
        return None
    level = scope.scalar(scope.build(levels[0]))
    small = evaluate(m.replace(level, dict.fromkeys(m.free(level), sp.Rational(1, 20))), {}).scalar * 2 < 1
    law = m.Distribution(family, *([scope.scalar(scope.build(each)) for each in degrees] or [sp.S.Zero, sp.S.One]))
    settled = family in "Nt" and not called
    upper = small and (settled or scope.ask("a small level is that of the upper tail", _tails(scope, law)))
    return law.quantile(m.minus(1, m.unfold(level)) if upper else m.unfold(level))


def _tails(scope: Scope, law: m.Distribution) -> tuple[bool, bool]:
    """The upper tail comes first, unless the line ends in a number that is below the median."""
    figure, median = scope.line.statement.sides[-1], law.quantile(sp.S.Half)
    quoted = isinstance(figure, (s.Number, s.Sum)) and is_literal(figure) and not m.free(median)
    alone = len(scope.line.statement.sides) == 2 and not isinstance(scope.line.statement.sides[0], s.Sum)
    lower = quoted and alone and evaluate(m.minus(scope.build(figure), median), {}).scalar < 0
    return not lower, bool(lower)


def quantile(scope: Scope, node: s.Node) -> Expr | None:
    return _value(scope, *_scripts(node), called=False)


def called_quantile(scope: Scope, pair: Sequence[s.Node]) -> Expr | None:
    """t(1 − α/2; n − 2), tₙ₋₂(α/2) or t_{α/2}(n − 2). But in t₀.₀₂₅(3) and t₁₀(0.4) the bracket may be a factor."""
    if len(pair) != 2 or not isinstance(call := pair[1], s.Group) or call.bracket != "(" or call.given:
        return None
    letter, parts = _scripts(pair[0])
    if len(call.items) == 1:
        names = {found.symbol.name for found, _ in symbols_in(call)}
        divided = any(isinstance(node, (s.Root, s.Fraction)) for node in walk(call))
        in_sizes = names and names <= {*"nNpkq"} and not divided
        is_variable = not parts and letter in scope.usage.uncalled | scope.usage.indexed
        if is_variable or not (in_sizes or names == {"alpha"} or not (parts or names)):
            return None
    return _value(scope, letter, (*parts, *call.items), called=any(map(_is_level, call.items)))
