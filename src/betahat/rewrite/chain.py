"""Lines on a blackboard, and the commonest kind: a chain of equal expressions.

Lines are immutable. Each method gives a longer one, by at most one line, and by none if nothing would change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any, Self

from betahat.errors import BetahatError, unknown
from betahat.hooks import Displayed, hook
from betahat.model import Distribution, Equal, Expr, LinearModel, is_scalar, text, written
from betahat.model.base import ONE
from betahat.model.terms import NAMES, tidy_transpose
from betahat.rewrite.closed import closed_form
from betahat.rewrite.known import Known
from betahat.rewrite.matching import at_part, isolated, occurs, put, unfolded, unshadowed
from betahat.rewrite.names import fold
from betahat.rewrite.rule import Rule, rewrite
from betahat.rewrite.rules.algebra import factored
from betahat.rewrite.steps import LIMITS, RELATIONS, Step, table
from betahat.rewrite.words import Aside, Spelling, Words, as_written, definition, listed, plain, say, sentences


class Lines(Displayed):
    """What a chain and an equation being solved share: the ways of rewriting their last line."""

    known: Known
    steps: tuple[Step, ...] = ()

    @property
    def sides(self) -> tuple[Expr, ...]:
        """What the next step rewrites."""
        raise NotImplementedError

    @property
    def statement(self) -> tuple[Expr, str, Expr]:
        """What the lines show in the end."""
        raise NotImplementedError

    @property
    def model(self) -> LinearModel | None:
        return self.known.model

    @property
    def result(self) -> Expr:
        return self.sides[-1]

    def _next(self, sides: Sequence[Expr]) -> tuple[Expr, Expr]:
        raise NotImplementedError

    def _then(
        self, sides: Iterable[Expr], reason: Any, routine: bool, relation: str = "=", basis: tuple | None = None
    ) -> Self:
        sides = tuple(sides)
        if sides == self.sides:
            return self
        lhs, rhs = self._next(sides)
        step = Step(lhs, relation, rhs, Words(reason), self.known.assumptions, routine, basis)
        return self.with_steps([*self.steps, step])

    def with_steps(self, steps: Iterable[Step]) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), steps=tuple(steps))
        return other

    def assuming(self, *assumptions: Any) -> Self:
        """The same lines. Those that come next may also rest on these assumptions."""
        other = self.with_steps(self.steps)
        other.known = Known(self.model, dict.fromkeys([*self.known.extra, *assumptions]))
        return other

    def __getstate__(self) -> dict[str, Any]:
        """Without what the rules were found to do: a rule cannot be pickled, and that is only a cache."""
        known = copy(self.known)
        known.fits, known.rewritten = {}, {}
        return vars(self) | {"known": known}

    def _changed(self, change: Callable[[Expr], Expr], at: Any = None) -> list[Expr]:
        if at is None:
            return [change(side) for side in self.sides]
        part = written(at)
        if not any(occurs(part, side) for side in self.sides):
            raise BetahatError(f"{text(part)} does not occur in {' = '.join(map(text, self.sides))}")
        return [at_part(side, part, change) for side in self.sides]

    def apply(self, *rules: Rule, at: Any = None, reason: str | None = None, routine: bool | None = None) -> Self:
        """Apply the rules everywhere, or only inside the part `at`."""
        if not all(isinstance(one, Rule) for one in rules):
            raise BetahatError("apply takes rules; give a reason as reason= and a part as at=")
        reasons: list[Any] = []

        def change(expr: Expr) -> Expr:
            result, found = rewrite(expr, rules, self.known)
            reasons.extend(found)
            return result

        sides = self._changed(change, at)
        routine = all(one.routine for one in rules) if routine is None else routine
        weighty = [found for found in dict.fromkeys(reasons) if not isinstance(found, Aside)]
        basis = tuple(weighty) if all(isinstance(found, tuple) for found in weighty) else None
        return self._then(sides, reason or sentences(reasons), routine, basis=basis)

    def unfold(self, *names: Expr, at: Any = None, reason: str | None = None, routine: bool = False) -> Self:
        """Put each name's definition for it, in the order given."""
        _check_names(names)
        used = []

        def change(expr: Expr) -> Expr:
            for name in names:
                before, expr = expr, unfolded(expr, name)
                used.extend([name] if expr != before else [])
            return expr

        sides = [*map(unshadowed, self._changed(change, at))]
        if not used:
            return self
        return self._then(sides, reason or definition(used), routine, basis=())

    def fold(self, *names: Expr, reason: str | None = None, routine: bool = False) -> Self:
        """Put each name for whatever equals it."""
        _check_names(names)
        sides, used = list(self.sides), []
        for name in names:
            before, sides = sides, [fold(side, name, self.known) for side in sides]
            used.extend([name] if sides != before else [])
        return self._then(sides, reason or definition(used), routine) if used else self

    def use(
        self, *result: Any, backwards: bool = False, at: Any = None, reason: str | None = None, routine: bool = False
    ) -> Self:
        """Put the right side of an equation for its left: `use(lhs, rhs)`, or any number of chains and `Equal`s."""
        reasons = []
        equations = _equations(result)

        def change(expr: Expr) -> Expr:
            for lhs, rhs in equations:
                old, new = (rhs, lhs) if backwards else (lhs, rhs)
                before, expr = expr, put(expr, old, new)
                if not is_scalar(old) and tidy_transpose(old) != old and not occurs(tidy_transpose(old), new):
                    expr = put(expr, tidy_transpose(old), tidy_transpose(new))
                reasons.extend([(lhs, "=", rhs)] if expr != before else [])
            return expr

        sides = [*map(unshadowed, self._changed(change, at))]
        if not reasons:
            wanted = " or ".join(text(equation[backwards]) for equation in equations)
            raise BetahatError(f"{wanted} does not occur in {' = '.join(map(text, self.sides))}")
        return self._then(sides, reason or sentences(reasons), routine, basis=tuple(reasons))

    def work_out(self, *parts: Any, reason: str | None = None, routine: bool = False) -> Self:
        """Put its closed form for each part, or for the whole line."""
        if not parts:
            return self._then([closed_form(side, self.known) for side in self.sides], reason or "Simplify.", routine)
        equations = [Equal(part, closed_form(written(part), self.known)) for part in parts]
        return self.use(*equations, reason=reason, routine=routine)

    def solved_for(self, part: Any) -> tuple[Expr, str, Expr]:
        """What the lines show, rearranged as `part = ...` for `use`. The part is one of its terms."""
        lhs, _, rhs = self.statement
        return written(part), "=", isolated(lhs, rhs, written(part))[1]

    def factor_each(self, *factors: Any, reason: str | None = None, routine: bool = True) -> Self:
        """Gather the terms that have the first factor, then those that have the second, and so on."""
        sides = list(self.sides)
        for one in factors:
            sides = [factored(side, written(one), ONE) for side in sides]
        return self._then(sides, reason or say("Gather the terms in {}.", listed(factors)), routine)

    def factor(
        self, left: Any = 1, right: Any = 1, *, at: Any = None, reason: str | None = None, routine: bool = True
    ) -> Self:
        """Take these factors out of the terms that have them."""
        sides = self._changed(lambda expr: factored(expr, written(left), written(right)), at)
        return self._then(sides, reason or "Take out the common factor.", routine)

    def merge(self, reason: str | None = None) -> Self:
        """The last two lines as one, with the reason of the second unless another is given."""
        pair = self.steps[-2:]
        if len(pair) < 2 or not (self.steps[:-2] or isinstance(self, Chain)) or any(s.relation != "=" for s in pair):
            raise BetahatError("merge takes the last two steps, which must both be equalities")
        known = all(step.routine or step.basis is not None for step in pair)
        basis = tuple(statement for step in pair for statement in step.basis or ()) if known else None
        routine = all(step.routine for step in pair)
        return self.with_steps(self.steps[:-2])._then(self.sides, reason or pair[1].reason, routine, basis=basis)

    def as_text(self, show: Spelling = as_written) -> str:
        """The lines beside their reasons. `show` spells each expression and assumption."""
        return table([plain(step.statement, show) for step in self.steps], self.steps, show)

    def __str__(self) -> str:
        return self.as_text()

    def __repr__(self) -> str:
        return str(self)

    def blocks(self, brief: bool = False) -> list[Any]:
        """Jupyter's display hook and `latex` ask for this."""
        return hook("chain blocks")([self], brief)


class Chain(Lines):
    """`start = ... = ...`, with a reason for each link."""

    def __init__(self, start: Any, model: LinearModel | None = None, assume: Iterable[Any] = ()) -> None:
        self.start, self.known = written(start), Known(model, assume)

    @property
    def sides(self) -> tuple[Expr, ...]:
        return (self.steps[-1].rhs if self.steps else self.start,)

    @property
    def statement(self) -> tuple[Expr, str, Expr]:
        relations = {step.relation for step in self.steps} - {"="}
        return self.start, min(relations, key=len, default="="), self.result

    def _next(self, sides: Sequence[Expr]) -> tuple[Expr, Expr]:
        return self.result, sides[0]

    def becomes(self, form: Any, reason: str, relation: str = "=", *, at: Any = None, routine: bool = False) -> Self:
        """A step to a stated form, for a move that no rule would find or for an inequality."""
        if relation not in RELATIONS:
            raise unknown("relation", relation, RELATIONS)
        self._admit(relation)
        return self._then(self._changed(lambda _: written(form), at), reason, routine, relation)

    def tends_to(self, limit: Any, reason: str) -> Self:
        """A step to the limit in probability as n grows. A `Distribution` is a limit law, and ends the chain."""
        relation, limit = ("->d", limit) if isinstance(limit, Distribution) else ("->p", written(limit))
        self._admit(relation)
        return self._then([limit], reason, False, relation)

    def _admit(self, relation: str) -> None:
        """Refuses a link after which the chain would show nothing about its two ends."""
        signs = [sign for sign in (relation, *(step.relation for step in self.steps)) if sign != "="]
        if {"<", ">"} <= {sign[0] for sign in signs}:
            raise BetahatError("the inequalities of one chain must all point the same way")
        if len(signs) > 1 and set(signs) & set(LIMITS):
            raise BetahatError("beside its one limit, a chain can have only equations")

    def summary(self, reason: str) -> Self:
        """The whole chain as one step, to recall a result and go on from it."""
        return self.with_steps(())._then([self.result], reason, False, self.statement[1])

    def explain(self) -> Self:
        """Go on to the closed form, by steps that are found automatically."""
        return self.with_steps(hook("explained")(self).steps)

    def as_text(self, show: Spelling = as_written) -> str:
        """A step that only puts a name for its definition is left out, in a book that has no such name."""
        alike = [step for step in self.steps if show is not as_written and show(step.lhs) == show(step.rhs)]
        steps = [step for step in self.steps if step not in alike]
        rows = [f"  {plain((step.relation, step.rhs), show)}" for step in steps]
        return f"{show(self.start)}\n{table(rows, steps, show)}".rstrip()


def _check_names(names: Iterable[Any]) -> None:
    for name in names:
        if not isinstance(name, NAMES):
            raise BetahatError(f"{name} is not a named quantity; give a reason as reason=")


def _equations(given: Sequence[Any]) -> list[tuple[Expr, Expr]]:
    if len(given) == 2 and not any(isinstance(item, (Lines, Equal, tuple)) for item in given):
        given = [Equal(*given)]
    found = []
    for item in given:
        statement = item.statement if isinstance(item, Lines) else item
        if isinstance(statement, Equal):
            statement = (statement.lhs, "=", statement.rhs)
        if not isinstance(statement, tuple) or statement[1:-1] != ("=",):
            raise BetahatError("use takes two equal sides, or chains of equal expressions")
        found.append((written(statement[0]), written(statement[2])))
    return found
