"""What a rule may know: the model, the assumptions in force, and whatever the proof core proves from them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from betahat.model import Assumption, Expr, HasMean, IsRandom, LinearModel, Node, Ones, free, replace, unfold
from betahat.model.assumptions import assumptions_in
from betahat.model.linear_model import model_or_generic
from betahat.model.operators import Moment
from betahat.model.terms import is_square, parts_of
from betahat.proof import in_force, provable
from betahat.rewrite.matching import likeness


@lru_cache(maxsize=1 << 12)
def _holds(lhs: Expr, rhs: Expr, assumptions: tuple[Assumption, ...]) -> bool:
    return provable(lhs, rhs, assumptions)


@lru_cache(maxsize=1 << 12)
def _unabbreviated(expr: Expr) -> Hashable:
    """Equal for expressions that differ only in what is abbreviated."""
    whole = unfold(expr)
    squares = [part for part in parts_of(whole) if isinstance(part, Ones) and is_square(part)]
    return likeness(replace(whole, {ones: Ones(ones.rows) * Ones(ones.cols).T for ones in squares}))


class Known:
    """The model and the assumptions under which an expression is rewritten."""

    def __init__(self, model: LinearModel | None = None, assume: Iterable[Any] = (), defaults: bool = True) -> None:
        """Without `defaults`, the model only lends its names, and `assume` is all that holds."""
        self.model = None if model is None else model_or_generic(model)
        self.extra = tuple(assumptions_in(assume))
        self.assumptions = (*(model.assumptions if model and defaults else ()), *self.extra)
        self.laws = in_force(self.assumptions)
        self.random = frozenset(fact.variable for fact in self.laws if isinstance(fact, (HasMean, IsRandom)))
        self.open_questions: frozenset[Hashable] = frozenset()
        # What each rule was found to do, since the lines of a search share most of their parts.
        self.fits: dict[Hashable, dict[Expr, bool]] = {}
        self.rewritten: dict[tuple[Hashable, Expr], tuple[Expr, tuple[Any, ...]]] = {}

    def without(self, *open_questions: Expr) -> Known:
        """The same, but knowing nothing of these expressions, so that none is explained by its own value."""
        known = Known(self.model, self.extra)
        known.open_questions = frozenset(map(_unabbreviated, open_questions))
        return known

    def is_open(self, expr: Expr) -> bool:
        return bool(self.open_questions) and _unabbreviated(expr) in self.open_questions

    def holds(self, lhs: Expr, rhs: Expr) -> bool:
        """Whether the core proves the equation."""
        return not self.is_open(lhs) and (lhs == rhs or _holds(lhs, rhs, self.assumptions))

    def is_random(self, expr: Expr, given: Sequence[Expr] = ()) -> bool:
        if expr in given or self.random.isdisjoint(free(expr)):
            return False
        if isinstance(expr, Moment):
            return any(self.is_random(condition, given) for condition in expr.given)
        operands = expr.operands if isinstance(expr, Node) else ()
        return any(self.is_random(operand, given) for operand in operands) if operands else True
