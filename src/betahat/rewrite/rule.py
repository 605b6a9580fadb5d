"""What a rule is, and how it is applied throughout an expression.

Rules are not trusted: whatever they produce is a step that the proof core must still decide.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from betahat.errors import BetahatError
from betahat.model import Expr, ShapeError
from betahat.model.terms import children, rebuilt
from betahat.rewrite.cost import weight
from betahat.rewrite.known import Known

MOST_REWRITES = 2000
MOST_ROUNDS = 50
MOST_WEIGHT = 1500


class TooLong(BetahatError):
    """Rewriting went past its bounds."""


@dataclass(frozen=True)
class Because:
    """A rule's result with a reason for this one use: words, or an equation `(lhs, "=", rhs)`."""

    result: Expr
    reason: Any


def since(lhs: Expr, rhs: Expr, result: Expr | None = None) -> Because:
    return Because(rhs if result is None else result, (lhs, "=", rhs))


@dataclass(frozen=True, eq=False)
class Rule:
    """`function(node, known)` gives the node rewritten, perhaps as a `Because`, or None where it does not apply.

    A rule is repeated until nothing changes; one that is `once` acts one time, on the outermost parts that it fits.
    The steps of a `routine` rule are left out of brief notes.
    """

    function: Callable[[Expr, Known], Any]
    reason: str
    once: bool = False
    routine: bool = True

    def __repr__(self) -> str:
        return f"<rule {self.function.__name__}>"

    def at_node(self, node: Expr, known: Known) -> Because | None:
        try:
            found = self.function(node, known)
        except ShapeError:  # A regrouping of factors that exists only where some of them make a scalar.
            return None
        because = found if isinstance(found, Because) else Because(found, self.reason)
        return None if because.result is None or because.result == node else because

    def changes(self, expr: Expr, known: Known) -> bool:
        """Whether the rule fits some part of the expression."""
        fits = known.fits.setdefault(self, {})
        if expr not in fits:
            fits[expr] = any(self.changes(child, known) for child in children(expr)) or bool(self.at_node(expr, known))
        return fits[expr]

    def everywhere(self, expr: Expr, known: Known) -> tuple[Expr, tuple[Any, ...]]:
        """The expression rewritten, and the reasons of the rewrites."""
        fuel = iter(range(MOST_REWRITES))

        def visit(node: Expr) -> tuple[Expr, tuple[Any, ...]]:
            if (self, node) not in known.rewritten:
                known.rewritten[self, node] = outermost(node) if self.once else innermost(node)
            return known.rewritten[self, node]

        def inside(node: Expr) -> tuple[Expr, tuple[Any, ...]]:
            parts = [visit(child) for child in children(node)]
            reasons = tuple(dict.fromkeys(reason for _, found in parts for reason in found))
            return (rebuilt(node, (part for part, _ in parts)) if reasons else node), reasons

        def outermost(node: Expr) -> tuple[Expr, tuple[Any, ...]]:
            found = self.at_node(node, known)
            return (found.result, (found.reason,)) if found else inside(node)

        def innermost(node: Expr) -> tuple[Expr, tuple[Any, ...]]:
            node, reasons = inside(node)
            while found := self.at_node(node, known):
                if next(fuel, None) is None or weight(found.result) > MOST_WEIGHT:
                    raise TooLong(f"the rule {self.function.__name__} makes the expression too long, or never ends")
                node, more = inside(found.result)
                reasons = (*reasons, found.reason, *more)
            return node, reasons

        try:
            return visit(expr)
        except RecursionError:
            cause = f"the rule {self.function.__name__} never ends; declare it with once=True"
            raise TooLong("this expression is nested too deeply to rewrite" if self.once else cause) from None


def rule(reason: str = "", *, once: bool = False, routine: bool = True) -> Callable[[Any], Rule]:
    """Make a `Rule` of a function of `(node, known)`."""
    return lambda function: Rule(function, reason, once, routine)


def rewrite(expr: Expr, rules: Sequence[Rule], known: Known) -> tuple[Expr, list[Any]]:
    """Each rule in turn, and round again for as long as that leads somewhere new."""
    reasons: list[Any] = []
    seen: set[Expr] = set()
    while expr not in seen:
        if len(seen) > MOST_ROUNDS:
            raise TooLong("these rules never end when they are applied together")
        seen.add(expr)
        for one in rules:
            expr, found = one.everywhere(expr, known)
            reasons += found
        rules = [one for one in rules if not one.once]
    return expr, reasons
