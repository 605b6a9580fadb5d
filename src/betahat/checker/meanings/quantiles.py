"""Critical values, such as t₀.₉₇₅,₁₀ and z_{α/2}."""

from __future__ import annotations

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import inside, is_number, name_of, symbols_in
from betahat.checker.meanings.scope import Scope
from betahat.model import Expr
from betahat.proof import evaluate
from betahat.reader import syntax as s

_FAMILIES = {"z": ("N", 0), "t": ("t", 1), "chi": ("chi2", 1), "F": ("F", 2)}


def _is_level(node: s.Node) -> bool:
    decimal = isinstance(node, s.Number) and node.digits.lstrip("0").startswith(".")
    return decimal or any(found.symbol.name == "alpha" for found, _ in symbols_in(node))


def quantile(scope: Scope, node: s.Node) -> Expr | None:
    """A level below one half is the area of the upper tail, as tables give it. Of χ² and F it may be the lower."""
    if isinstance(node, s.Sup):
        node = node.base if is_number(node.script, "2") and name_of(getattr(node.base, "base", node)) == "chi" else node
    if not isinstance(node, s.Sub) or name_of(node.base) not in _FAMILIES:
        return None
    index = inside(node.index)
    parts = index.items if isinstance(index, s.Group) else (index,)
    family, count = _FAMILIES[name_of(node.base)]
    levels, degrees = [each for each in parts if _is_level(each)], [each for each in parts if not _is_level(each)]
    if len(levels) != 1 or len(degrees) != count:
        return None
    level = scope.scalar(scope.build(levels[0]))
    small = evaluate(m.replace(level, dict.fromkeys(m.free(level), sp.Rational(1, 20))), {}).scalar * 2 < 1
    upper = small and (family in "Nt" or scope.ask("a small level is that of the upper tail", (True, False)))
    parameters = [scope.scalar(scope.build(each)) for each in degrees] or [0, 1]
    exact = m.unfold(level)
    return m.Distribution(family, *parameters).quantile(m.minus(1, exact) if upper else exact)
