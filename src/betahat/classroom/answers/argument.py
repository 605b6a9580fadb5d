"""An answer as a graph: each distinct form is a point, and each step joins two. A proof is a path across the claim."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from betahat import model as m
from betahat.checker import Step
from betahat.checker.report import CARRIED, DEFINITION, EQUATION, GIVEN
from betahat.classroom.answers.effort import DEFINITIONS, KINDS, Equation, Needs, needs
from betahat.classroom.answers.forms import (
    addends,
    brackets,
    form,
    gap,
    length,
    longer_first,
    nodes_of,
    operators_in,
    spells,
    transposed,
)
from betahat.classroom.answers.names import Names
from betahat.classroom.assignment import RELATIONS, Problem
from betahat.model import Expr
from betahat.proof import plausible, provable
from betahat.proof.verdict import PROVED, WRONG

# What an edge is. A step that is OPEN was not decided; one that is ASSUMED holds only by the student's own assumption.
SMALL, SLIP, FOLLOWS, OPEN, LEAP, ASSUMED, RESTATED = "small", "slip", "follows", "open", "leap", "assumed", "restated"
MOST_LEMMAS = 12


@dataclass(frozen=True)
class Goal:
    lhs: Expr
    rhs: Expr
    relation: str
    needs: Needs

    @cached_property
    def wordings(self) -> list[Equation]:
        """The pairs of sides that say the same: as asked, transposed, and with everything on one side."""
        found = [(self.lhs, self.rhs)]
        if self.relation == "=":
            found.append((transposed(self.lhs), transposed(self.rhs)))
        if not m.is_zero(self.lhs) and not m.is_zero(self.rhs):
            zero = m.written(0)
            found += [(m.minus(self.lhs, self.rhs), zero), (zero, m.minus(self.rhs, self.lhs))]
            if isinstance(self.lhs, m.Expectation) and not operators_in(self.rhs):
                found.append((m.Expectation(m.minus(self.lhs.arg, self.rhs), *self.lhs.given), zero))
        return found

    @cached_property
    def gaps(self) -> set[str]:
        return {gap(*sides) for sides in self.wordings}

    @property
    def starts(self) -> list[Expr]:
        """The sides from which a proof would set out."""
        return [self.lhs, longer_first(self.lhs, self.rhs)[0]]

    @property
    def by_definition(self) -> bool:
        return spells(self.lhs, self.rhs)


@dataclass(eq=False)
class Edge:
    """`start` and `end` are forms, or stand-ins for sides that could not be built. A `joint` was not written as a
    step: it joins like sides of two equations in a row, and is `alone` if their other sides are the same."""

    step: Step
    lhs: Expr | None
    rhs: Expr | None
    start: str
    end: str
    subject: Expr | None = None
    follows: Edge | None = None
    alone: bool = False
    kind: str = OPEN
    needs: Needs = frozenset()

    @property
    def joint(self) -> bool:
        return self.follows is not None

    @property
    def first(self) -> Expr | None:
        """The side that opens its chain."""
        return self.lhs if self.subject is None else self.subject

    @property
    def relation(self) -> str:
        return "=" if self.joint else RELATIONS.get(self.step.relation, self.step.relation)

    @property
    def built(self) -> bool:
        return self.lhs is not None and self.rhs is not None

    @property
    def works(self) -> bool:
        """Something changes in it besides the writing out of a name."""
        return not self.built or not spells(self.lhs, self.rhs)


def _joints(earlier: Edge, later: Edge) -> Iterator[Edge]:
    pairs = ((earlier.first, later.lhs), (earlier.rhs, later.rhs))
    changed = [(old, new) for old, new in pairs if form(old) != form(new)]
    for old, new in changed:
        if m.free(old) and m.free(new) or changed == [pairs[1]]:
            yield Edge(later.step, old, new, form(old), form(new), follows=earlier, alone=len(changed) == 1)


def _edges(steps: Sequence[Step], names: Names) -> Iterator[Edge]:
    before: Edge | None = None
    latest: dict[str, Edge] = {}  # The last step of the last chain that opened with each form.
    for place, step in enumerate(steps):
        lhs, rhs, subject = (None if side is None else names(side) for side in (step.lhs, step.rhs, step.subject))
        start = form(lhs) if lhs is not None else before.end if before and before.rhs is None else f"?left {place}"
        edge = Edge(step, lhs, rhs, start, f"?right {place}" if rhs is None else form(rhs), subject)
        yield edge
        if edge.built and edge.relation == "=":
            earlier = latest.get(start, before) if not before or before.end != start else None
            if earlier and earlier.built and earlier.relation == "=":
                yield from _joints(earlier, edge)
            latest[form(edge.first)] = edge
        before = edge


class Argument:
    """The steps of one answer, sorted for one goal."""

    def __init__(self, steps: Sequence[Step], problem: Problem, claim: Step) -> None:
        self.names = names = Names(
            problem.model, (side for own in (claim, *problem.facts) for side in (own.lhs, own.rhs))
        )
        self.problem, self.assumptions = problem, tuple(fact.mapped(names) for fact in claim.assumptions)
        self.granted = set(claim.assumptions)
        lhs, rhs, relation = names(claim.lhs), names(claim.rhs), RELATIONS[claim.relation]
        self.goal = goal = Goal(lhs, rhs, relation, needs(lhs, rhs, self.assumptions, relation) or frozenset())
        facts = ((names(fact.lhs), names(fact.rhs)) for fact in problem.facts if RELATIONS.get(fact.relation) == "=")
        self.facts = [fact for fact in facts if gap(*fact) not in goal.gaps]
        self.lemmas: list[Equation] = []
        self.edges: list[Edge] = []
        self.values = {form(side): side for sides in goal.wordings for side in sides}
        self._sort(list(_edges(steps, names)))

    def _sort(self, edges: list[Edge]) -> None:
        for edge in edges:
            if earlier := edge.follows:
                announced = earlier.kind == RESTATED and edge.start == earlier.end  # A claim, and then its proof.
                if announced or not plausible(edge.lhs, edge.rhs, self.assumptions):
                    continue
            edge.kind = self._kind(edge)
            if not edge.joint or edge.kind == SMALL or edge.kind == LEAP and edge.alone:
                self.edges.append(edge)
                self.values |= {form(side): side for side in (edge.lhs, edge.rhs) if side is not None}
                self._learn(edge)
        for edge in self.edges:  # What a step leans on may be shown after it.
            if edge.kind == LEAP and self.lemmas:
                edge.kind = self._measured(edge)

    def _restates(self, edge: Edge) -> bool:
        """It is the claim, with its terms moved about or with a name put for one of its sides."""
        if not edge.built or edge.start == edge.end:
            return False
        goal = self.goal
        pairs = (
            zip((edge.lhs, edge.rhs), sides, strict=True) for sides in ((goal.lhs, goal.rhs), (goal.rhs, goal.lhs))
        )
        renamed = any(all(spells(own, side) and length(own) <= length(side) for own, side in pair) for pair in pairs)
        return renamed and edge.works or gap(edge.lhs, edge.rhs) in goal.gaps

    def _kind(self, edge: Edge) -> str:
        step = edge.step
        if not edge.joint and step.status in (WRONG, CARRIED):
            return SLIP if step.status == WRONG else FOLLOWS
        if not edge.built or edge.relation not in RELATIONS.values():
            return OPEN if step.status != GIVEN else ASSUMED
        if self._restates(edge):
            return RESTATED
        if edge.start == edge.end:
            return SMALL
        if not edge.joint and step.status not in (PROVED, GIVEN):
            return OPEN
        granted = step.status == PROVED and step.kind != EQUATION and self.granted.issuperset(step.used)
        if (edge.joint or not granted) and not provable(edge.lhs, edge.rhs, self.assumptions):
            return ASSUMED
        return self._measured(edge)

    def _too_much(self, edge: Edge, kinds: Needs | None, using: Sequence[Equation] = ()) -> bool:
        goal = self.goal
        if kinds is None or len(kinds) - self._spare(edge, kinds) >= self.problem.rule.leap:
            return True
        if not edge.works or (edge.relation == "=") != (goal.relation == "="):
            return False
        written_out = any(gap(edge.lhs, edge.rhs, True) == gap(*sides, True) for sides in goal.wordings)
        if (
            using
            and self._wraps(edge, 2)
            and needs(goal.lhs, goal.rhs, self.assumptions, goal.relation, tuple(using), 1) is not None
        ):
            return True
        if not kinds >= goal.needs:
            return written_out and bool(kinds) and not using and operators_in(edge.lhs) != operators_in(edge.rhs)
        if written_out or self._wraps(edge):
            return True
        if using or not self._deep(goal):
            return len(kinds) > 1
        return self._deep(edge)  # Else the chain has opened the outer names, which was part of the work.

    def _spare(self, edge: Edge, kinds: Needs | None) -> bool:
        """Definitions are free in a step of a chain, but not where the reader must supply the step as well."""
        return DEFINITIONS in (kinds or [DEFINITIONS]) and not edge.joint and edge.kind != RESTATED

    def _deep(self, step: Edge | Goal) -> bool:
        return needs(step.lhs, step.rhs, self.assumptions, step.relation, shallow=True) is None

    def _wraps(self, edge: Edge, least: int = 0) -> bool:
        """One side is the claim's answer, and the other still holds its longer side, or as much to multiply out."""
        longer, shorter = longer_first(self.goal.lhs, self.goal.rhs)
        if not self.goal.needs and brackets(shorter) > brackets(longer):  # The claim is only a matter of expanding.
            longer, shorter = shorter, longer
        most = max(brackets(longer), least)

        def wraps(answer: Expr, other: Expr) -> bool:
            unopened = brackets(other) >= most > 0
            if spells(answer, shorter):
                return unopened or form(longer) in form(other)
            return unopened and addends(answer) <= addends(shorter) and self._alike(answer, shorter)

        return (wraps(edge.lhs, edge.rhs) or wraps(edge.rhs, edge.lhs)) and not self._restates(edge)

    def _measured(self, edge: Edge) -> str:
        kinds = needs(edge.lhs, edge.rhs, self.assumptions, edge.relation)
        edge.needs = self.goal.needs if kinds is None else kinds
        if gap(edge.lhs, edge.rhs) in {gap(*fact) for fact in self.facts} or not self._too_much(edge, kinds):
            return SMALL
        return SMALL if self.eased(edge, kinds, [*self.lemmas, *self.facts]) else LEAP

    def eased(self, edge: Edge, kinds: Needs | None, known: Sequence[Equation], also: Sequence[Equation] = ()) -> bool:
        """Whether one or two of the `known` equations, with those in `also` or without, make the step a small one."""
        parts = set(m.subexpressions(edge.lhs, edge.rhs))

        def bears(equation: Equation) -> bool:
            leaves = (nodes_of((m.Named, m.Variable), side) for side in equation)
            return any(found and parts.issuperset(found) for found in leaves)

        first, second = ([each for each in equations if bears(each)][:MOST_LEMMAS] for equations in (known, also))
        pairs = [*combinations(first[:5], 2), *((one, other) for one in first[:5] for other in second)]
        most = min(self.problem.rule.leap + self._spare(edge, kinds), len(kinds or KINDS)) - 1
        for using in [*((each,) for each in first), *pairs] if kinds != frozenset() else ():
            fewer = needs(edge.lhs, edge.rhs, self.assumptions, edge.relation, using, most)
            if fewer is not None and not self._too_much(edge, fewer, using):
                return True
        return False

    def _learn(self, edge: Edge) -> None:
        """A chain of small steps has shown its two ends equal. The latest come first."""
        if edge.kind != SMALL or edge.joint or edge.relation != "=" or edge.step.kind == DEFINITION:
            return
        subject = edge.first
        if form(subject) not in self.reach([edge.end], [SMALL], equal=True):
            subject = edge.lhs
        self.lemmas = [lemma for lemma in self.lemmas if lemma != (subject, edge.lhs)]
        known = {gap(*each) for each in (*self.lemmas, *self.facts)} | self.goal.gaps
        if not spells(subject, edge.rhs) and gap(subject, edge.rhs) not in known:
            self.lemmas.insert(0, (subject, edge.rhs))

    def points(self, side: Expr) -> list[str]:
        """The forms that are this side: itself, or with some of its names written out."""
        goal = self.goal
        if goal.by_definition:
            return [form(side)]
        return [key for key, value in self.values.items() if spells(value, side)] or [form(side)]

    def reach(
        self, starts: Sequence[str], kinds: Collection[str], equal: bool = False, down: bool = True
    ) -> dict[str, list[Edge]]:
        """Every point that edges of these kinds lead to, with a shortest path. Inequalities are taken one way."""
        paths: dict[str, list[Edge]] = {start: [] for start in starts}
        usable = [edge for edge in self.edges if edge.kind in kinds and (edge.relation == "=" or not equal)]
        queue = list(paths)
        for point in queue:
            for edge in usable:
                ways = {True: (edge.start, edge.end), False: (edge.end, edge.start)}
                for here, there in ways.values() if edge.relation == "=" else [ways[(">" in edge.relation) == down]]:
                    if here == point and there not in paths:
                        paths[there] = [*paths[point], edge]
                        queue.append(there)
        return paths

    def path(self, kinds: Collection[str]) -> list[Edge] | None:
        """A path of such edges across the claim. Its ends may differ from the claim's sides by plain algebra."""
        goal = self.goal
        for lhs, rhs in goal.wordings:
            ends = self.points(rhs)
            paths = self.reach(self.points(lhs), kinds, goal.relation == "=", ">" in goal.relation)
            if found := next((paths[end] for end in ends if paths.get(end)), None):
                return found
        if goal.relation != "=" or len(goal.needs) < 2:
            return None
        left, right = (self.reach(self.points(side), kinds, True) for side in (goal.lhs, goal.rhs))
        for one, other in ((one, other) for one in list(left)[-3:] for other in list(right)[-3:]):
            if (left[one] or right[other]) and self.alike(one, other):
                return left[one] + right[other]
        return None

    def alike(self, one: str, other: str) -> bool:
        """Whether plain algebra leads from one point to the other."""
        return one in self.values and other in self.values and self._alike(self.values[one], self.values[other])

    def _alike(self, lhs: Expr, rhs: Expr) -> bool:
        return plausible(lhs, rhs, self.assumptions) and needs(lhs, rhs, self.assumptions, most=0) == frozenset()
