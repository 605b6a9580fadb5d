"""An equation being solved, by doing the same to both sides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from betahat.model import Equal, Expr, LinearModel, Over, Times, blocks, written
from betahat.model.algebra import is_zero, zero_like
from betahat.model.base import ONE
from betahat.model.terms import negative, product, terms, total, with_sign
from betahat.rewrite.chain import Lines
from betahat.rewrite.known import Known
from betahat.rewrite.matching import isolated, occurs
from betahat.rewrite.rules.algebra import scaled
from betahat.rewrite.steps import SOLVING, Step
from betahat.rewrite.words import Words, say


class Solving(Lines):
    """An equation and what follows from it.

    With `unknowns`, the equation is taken as given and each line is proved on its solutions. Without, it is a claim.
    """

    def __init__(
        self,
        lhs: Any,
        rhs: Any,
        model: LinearModel | None = None,
        assume: Iterable[Any] = (),
        *,
        unknowns: Any = (),
        reason: str = "",
    ) -> None:
        unknowns = tuple(unknowns) if isinstance(unknowns, (list, tuple)) else (unknowns,)
        equation = Equal(lhs, rhs, unknowns, name=SOLVING)
        right = zero_like(equation.lhs) if is_zero(equation.rhs) else equation.rhs
        self.known = Known(model, (*assume, equation) if unknowns else assume)
        basis = () if unknowns else None
        self.steps = (Step(equation.lhs, "=", right, Words(reason), self.known.assumptions, basis=basis),)

    @classmethod
    def together(cls, equations: Sequence[Lines], unknowns: Sequence[Expr], *, reason: str = "") -> Solving:
        """Scalar equations, with one term for each unknown, as one equation between matrices that are written out."""
        rows, right = [], []
        for equation in equations:
            lhs, _, rhs = equation.statement
            parts = [part for part in (*terms(rhs), *map(negative, terms(lhs))) if not is_zero(part)]
            holders = [[part for part in parts if occurs(unknown, part)] for unknown in unknowns]
            pairs = zip(unknowns, holders, strict=True)
            rows.append([scaled(total(found, ONE), Over(1, unknown)) for unknown, found in pairs])
            right.append([total((negative(part) for part in parts if not any(part in one for one in holders)), ONE)])
        known, column = equations[0].known, blocks([[unknown] for unknown in unknowns])
        return cls(Times(blocks(rows), column), blocks(right), known.model, known.extra, reason=reason)

    @property
    def sides(self) -> tuple[Expr, ...]:
        return self.steps[-1].lhs, self.steps[-1].rhs

    @property
    def statement(self) -> tuple[Expr, str, Expr]:
        return self.steps[-1].statement

    def _next(self, sides: Sequence[Expr]) -> tuple[Expr, Expr]:
        return sides[0], sides[1]

    def _on_both_sides(self, operation: Callable[[Expr], Expr], reason: Any, routine: bool) -> Self:
        return self._then(map(operation, self.sides), reason, routine, basis=())

    def add(self, term: Any, *, reason: str | None = None, routine: bool = True) -> Self:
        """A term that this cancels is dropped at once."""
        term = written(term)
        return self._on_both_sides(lambda side: _added(side, term), reason or say("Add {}.", term), routine)

    def subtract(self, term: Any, *, reason: str | None = None, routine: bool = True) -> Self:
        return self.add(negative(written(term)), reason=reason or say("Subtract {}.", term), routine=routine)

    def multiply(self, scalar: Any, *, reason: str | None = None, routine: bool = True) -> Self:
        reason = reason or say("Multiply by {}.", scalar)
        return self._on_both_sides(lambda side: scaled(side, written(scalar)), reason, routine)

    def divide(self, scalar: Any, *, reason: str | None = None, routine: bool = True) -> Self:
        return self.multiply(Over(1, scalar), reason=reason or say("Divide by {}.", scalar), routine=routine)

    def isolate(self, term: Any, *, reason: str | None = None, routine: bool = False) -> Self:
        """Bring the terms that hold this part to the left, and all others to the right."""
        sides = isolated(self.sides[0], self.sides[1], written(term))
        return self._then(sides, reason or "Rearrange.", routine, basis=())

    def premultiply(self, matrix: Any, *, reason: str | None = None, routine: bool = False) -> Self:
        reason = reason or say("Multiply on the left by {}.", matrix)
        matrix = written(matrix)
        return self._on_both_sides(lambda side: side if is_zero(side) else product(matrix, side), reason, routine)

    def swap(self, *, reason: str | None = None, routine: bool = True) -> Self:
        return self._then(reversed(self.sides), reason or "Swap the sides.", routine)


def _added(side: Expr, term: Expr) -> Expr:
    kept = [with_sign(1, part) for part in terms(side) if not is_zero(part)]
    for part in terms(term):
        if negative(part) in kept:
            kept.remove(negative(part))
        else:
            kept.append(part)
    return total(kept, term)
