"""An answer as chains of links, seen from one goal: which links leap, and where the others lead."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations

from betahat import model as m
from betahat.checker import Step
from betahat.checker.report import CARRIED, EQUATION, GIVEN
from betahat.classroom.answers.effort import DEFINITIONS, KINDS, Equation, Needs, needs
from betahat.classroom.answers.names import Names
from betahat.classroom.answers.openings import joined
from betahat.classroom.answers.standard import standard_results
from betahat.classroom.assignments.assignment import Problem
from betahat.classroom.assignments.statements import RELATIONS
from betahat.classroom.forms import (
    addends,
    brackets,
    data_in,
    form,
    gap,
    length,
    meaning,
    merges,
    names_in,
    operators_in,
    spells,
)
from betahat.model import Assumption, Expr
from betahat.model.terms import termwise_transpose
from betahat.model.walk import shown_nodes_of
from betahat.proof import plausible, provable
from betahat.proof.verdict import PROVED, WRONG

# A link that is OPEN was not decided; one that is ASSUMED holds only by the student's own assumption.
TRUE, SLIP, FOLLOWS, OPEN, ASSUMED = "true", "slip", "follows", "open", "assumed"
# Where a claim takes one kind of fact or none, these tell a part of it from the whole.
NESTED, BRACKETS = "a definition within a definition", "multiplying out"
MINOR = frozenset([DEFINITIONS, NESTED, BRACKETS])
MOST_LEMMAS = 6


@dataclass(frozen=True)
class Goal:
    """An equation or an inequality, with the assignment's hypotheses. `rhs` is the answer."""

    lhs: Expr
    rhs: Expr
    assumptions: tuple[Assumption, ...]
    relation: str = "="

    @cached_property
    def wordings(self) -> list[Equation]:
        """The pairs of sides that say the same: as asked, transposed, and with everything on one side."""
        found, zero = [(self.lhs, self.rhs)], m.written(0)
        if self.relation == "=":
            found.append((termwise_transpose(self.lhs), termwise_transpose(self.rhs)))
        if not m.is_zero(self.lhs) and not m.is_zero(self.rhs):
            found += [(m.minus(self.lhs, self.rhs), zero), (zero, m.minus(self.rhs, self.lhs))]
            if isinstance(self.lhs, m.Expectation) and not operators_in(self.rhs):
                found.append((m.Expectation(m.minus(self.lhs.arg, self.rhs), *self.lhs.given), zero))
        return found


@dataclass(frozen=True, eq=False)
class Link:
    """`subject` opens its chain. An `implied` link is not written, as between two equations with one left side."""

    step: Step
    subject: Expr
    lhs: Expr
    rhs: Expr
    relation: str
    status: str
    implied: bool = False

    @property
    def works(self) -> bool:
        """Something changes in it besides the writing out of a name."""
        return not spells(self.lhs, self.rhs)


def equations_in(step: Step) -> Iterator[tuple[Expr, Expr, str]]:
    """A normal law says what the mean and the variance are, and a limit what the plim is."""
    if step.lhs is None or step.rhs is None:
        return
    if step.family is None and step.relation == "→":
        yield m.Plim(step.lhs), step.rhs, "="
    elif step.family is None and step.relation in RELATIONS:
        yield step.lhs, step.rhs, RELATIONS[step.relation]
    elif step.variance is not None and step.relation != "→":
        yield from ((m.Expectation(step.lhs), step.rhs, "="), (m.Variance(step.lhs), step.variance, "="))


def status_of(step: Step, assumptions: Sequence[Assumption]) -> str:
    """Only the assignment's hypotheses count."""
    if step.status not in (PROVED, GIVEN):
        return {WRONG: SLIP, CARRIED: FOLLOWS}.get(step.status, OPEN)
    if step.status == PROVED and step.kind != EQUATION and set(step.used) <= set(assumptions):
        return TRUE
    sides = list(equations_in(step))
    return TRUE if sides and all(sign == "=" and provable(a, b, assumptions) for a, b, sign in sides) else ASSUMED


class Argument:
    def __init__(self, steps: Sequence[Step], problem: Problem, goal: Goal) -> None:
        facts = [(lhs, rhs) for fact in problem.facts for lhs, rhs, sign in equations_in(fact) if sign == "="]
        facts += [(find.quantity, find.value) for other in problem.earlier for find in other.finds]
        self.names = names = Names(problem, (goal.lhs, goal.rhs, *(side for fact in facts for side in fact)))
        self.problem, self.assumptions = problem, tuple(fact.mapped(names) for fact in goal.assumptions)
        self.goal = Goal(names(goal.lhs), names(goal.rhs), self.assumptions, goal.relation)
        self.held = m.nodes_of(m.Named, self.goal.lhs, self.goal.rhs)
        self.gaps = {gap(*sides) for sides in self.goal.wordings}
        self.facts = [fact for lhs, rhs in facts if gap(*(fact := (names(lhs), names(rhs)))) not in self.gaps]
        self.listed = {gap(*fact) for fact in self.facts}
        standard = [(names(lhs), names(rhs)) for lhs, rhs in standard_results(problem.model, goal.assumptions)]
        self.facts += [each for each in standard if each not in self.facts and not self._gives_away(each)]
        self.asked = [names(lhs) for claim in problem.claims for lhs, _, _ in equations_in(claim)]
        self.asked += [names(find.quantity) for find in problem.finds]
        self.key = form if spells(self.goal.lhs, self.goal.rhs) else meaning
        self.leaps = cache(self._leaps)
        self.links: list[Link] = []
        self.chains: dict[str, list[Link]] = {}
        for step, implied in joined(steps, goal.lhs, goal.assumptions):
            for lhs, rhs, relation in equations_in(step):
                subject = lhs
                if step.subject is not None:  # A law at the end of a chain is about the moments of its first member.
                    subject = step.subject if lhs is step.lhs else lhs.with_operands(step.subject)
                status = status_of(step, goal.assumptions)
                self._add(Link(step, names(subject), names(lhs), names(rhs), relation, status, implied))

    def _add(self, link: Link) -> None:
        self.links.append(link)
        if link.implied:
            return
        chain = self.chains.setdefault(form(link.subject), [])
        if chain and form(link.lhs) == form(link.subject) != form(chain[-1].rhs) and chain[-1].relation == "=":
            earlier = chain[-1]
            if link.status == TRUE and any(each.status != TRUE for each in chain) or self.restates(earlier):
                chain.clear()  # A fresh start, or the proof of a claim that was announced.
            else:
                self.links.append(link := replace(link, lhs=earlier.rhs, implied=True))
        chain.append(link)

    def _gives_away(self, result: Equation) -> bool:
        """The claim follows from it by algebra and definitions, so that to quote it would be circular."""
        goal = self.goal
        rest = needs(goal.lhs, goal.rhs, self.assumptions, goal.relation, (result,), 1)
        return gap(*result) in self.gaps or rest is not None and rest <= MINOR

    def restates(self, link: Link) -> bool:
        """It is the goal as it stands, or with a name put for a part of it."""

        def same(own: Expr, side: Expr) -> bool:
            return self.key(own) == self.key(side) and (form(own) == form(side) or length(own) < length(side))

        if any(map(merges, (link.lhs, link.rhs))):
            return False
        pairs = (way for lhs, rhs in self.goal.wordings for way in ((lhs, rhs), (rhs, lhs)))
        return any(same(link.lhs, lhs) and same(link.rhs, rhs) for lhs, rhs in pairs)

    def _exposed(self, expr: Expr) -> Expr:
        """A name that the goal does not hold, such as s² in a claim about residuals, hides none of its brackets."""
        if not isinstance(expr, m.Node) or not expr.operands or expr in self.held:
            return expr
        if isinstance(expr, m.Named):
            return self._exposed(expr.definition) if m.is_scalar(expr) else expr
        return expr if isinstance(expr, m.Entry) else expr.with_operands(*map(self._exposed, expr.operands))

    def size(self, step: Link | Goal, using: tuple[Equation, ...] = ()) -> Needs:
        """What it takes to see that it holds, with the equations in `using` at hand."""
        statement = step.lhs, step.rhs, self.assumptions, step.relation, using
        if (kinds := needs(*statement)) is None:
            return MINOR.union(KINDS) if using or step is self.goal else self.size(self.goal)
        own, asked = (max(map(brackets, map(self._exposed, (each.lhs, each.rhs)))) for each in (step, self.goal))
        nested = DEFINITIONS in kinds and (
            own > 1 and len(kinds) > 1 or needs(*statement, len(kinds), shallow=True) is None
        )
        unopened = own >= max(asked, 1)
        return kinds.union([NESTED] * nested, [BRACKETS] * unopened)

    def arrives(self, expr: Expr, answer: Expr) -> bool:
        """Whether it is the answer in other words: equal by algebra or a definition, with no more data on show."""
        if form(expr) == form(answer) or self.key(expr) == self.key(answer):
            return True
        if addends(expr) > addends(answer) and self.size(self.goal) <= MINOR:  # Collecting terms is part of the work.
            return False
        products = {total for total in shown_nodes_of(m.SumOver, expr) if isinstance(total.body, m.Times)}
        if any(brackets(total.body) for total in products.difference(m.subexpressions(answer))):
            return False
        if all(data_in(expr, opened) > data_in(answer, opened) for opened in (False, True)):
            return False
        kinds = needs(expr, answer, self.assumptions, most=1) if plausible(expr, answer, self.assumptions) else None
        return kinds is not None and kinds <= MINOR and data_in(expr, bool(kinds)) <= data_in(answer, bool(kinds))

    def _aids(self, link: Link, lemmas: Sequence[Equation]) -> Iterator[tuple[Equation, ...]]:
        """Nothing, and then one or two of the facts and lemmas that speak of what the link does."""
        parts = set(m.subexpressions(link.lhs, link.rhs))

        def bears(equation: Equation) -> bool:
            leaves = (shown_nodes_of((m.Named, m.Variable), side) for side in equation)
            return any(found and parts.issuperset(found) for found in leaves)

        known = list(filter(bears, lemmas))[-MOST_LEMMAS:] + list(filter(bears, self.facts))[:MOST_LEMMAS]
        for count in range(3):
            yield from combinations(known, count)

    def _leaps(self, link: Link, answer: Expr, lemmas: tuple[Equation, ...]) -> bool:
        """It uses too many kinds of fact, or it reaches the answer with all that the claim needs."""
        if form(link.lhs) == form(link.rhs) or gap(link.lhs, link.rhs) in {gap(*fact) for fact in self.facts}:
            return False
        question = self.goal.rhs if answer == self.goal.lhs else self.goal.lhs
        ends = [side for side in (link.lhs, link.rhs) if self.key(side) != self.key(question)]
        quoted = any(gap(side, answer) in self.listed for side in ends if m.shape(side) == m.shape(answer))
        last = cache(lambda: not ends or quoted or any(self.arrives(side, answer) for side in ends))
        if self.restates(link) and self.size(self.goal) - MINOR:  # No fact about X alone settles what y does.
            y = m.free(self.goal.lhs) & {self.problem.model.y}
            lemmas = tuple(lemma for lemma in lemmas if y <= m.free(lemma[0]) | m.free(lemma[1]))
        for using in self._aids(link, lemmas):
            own = self.size(self.goal if self.restates(link) else link, using)
            whole = self.size(self.goal, tuple(each for each in using if each in self.facts))
            if len(whole - MINOR) > 1 or self.restates(link) and whole - MINOR:
                # To put the statistic in terms of the errors is a part of the work.
                rewritten = any(each in lemmas and "epsilon" in names_in(each[1]) for each in using)
                whole -= MINOR - {DEFINITIONS} if rewritten else MINOR
            whole_claim = own >= whole if whole else self.restates(link)
            if len(own - MINOR) < self.problem.rule.leap and not (whole_claim and last()):
                return False
        return True

    @cached_property
    def lemmas(self) -> tuple[Equation, ...]:
        """What the other chains have shown. A result of several kinds of fact that is only quoted is none."""
        found: tuple[Equation, ...] = ()
        sides = {self.key(side) for sides in self.goal.wordings for side in sides if m.free(side)}
        for chain in filter(None, self.chains.values()):
            subject, result, work = chain[0].subject, chain[-1].rhs, [link for link in chain if link.works]
            if not work or spells(subject, result) or self.key(subject) in sides:
                continue
            if all(link.status == TRUE and link.relation == "=" for link in chain):
                quoted = len(chain) == 1 and DEFINITIONS in self.size(work[0]) and self.size(work[0]) - MINOR
                if not quoted and not any(self.leaps(link, result, found) for link in work):
                    found += ((subject, result),)
        return found

    def sound(self, link: Link, answer: Expr | None = None) -> bool:
        """True, and no leap."""
        answer = self.goal.rhs if answer is None else answer
        return link.status == TRUE and not (self.leaps(link, answer, ()) and self.leaps(link, answer, self.lemmas))

    def reach(self, start: Expr, usable: Callable[[Link], bool], way: str = "=") -> dict[str, list[Link]]:
        """Every expression that such links lead to, with a shortest path. An inequality is taken only `way`."""
        paths: dict[str, list[Link]] = {self.key(start): []}
        for point in (queue := list(paths)):
            for link in self.links:
                ends = self.key(link.lhs), self.key(link.rhs)
                forward = [True, False] if link.relation == "=" else [link.relation[0] == way[0]] * (way != "=")
                for here, there in (ends if ahead else ends[::-1] for ahead in forward):
                    if here == point and there not in paths and usable(link):
                        paths[there] = [*paths[point], link]
                        queue.append(there)
        return paths

    def _substituted(self, expr: Expr) -> Expr:
        """Less the parts that are known to vanish: as listed facts, or by a lemma of more than one step."""
        shown = (lemma for lemma in self.lemmas if len(self.chains[form(lemma[0])]) > 1)
        zeros = {self.key(lhs) for lhs, rhs in (*self.facts, *shown) if m.is_zero(rhs) and m.is_scalar(lhs)}
        parts = (part for part in m.subexpressions(expr, through_names=False) if m.is_scalar(part))
        return m.replace(expr, {part: m.written(0) for part in parts if self.key(part) in zeros}) if zeros else expr

    def path(self, usable: Callable[[Link, Expr], bool]) -> list[Link] | None:
        """Such links from one side of the goal to the other. A last bit of algebra or substitution may be left out."""
        for lhs, rhs in self.goal.wordings:
            answer = lhs if m.is_zero(lhs) else rhs
            paths = self.reach(lhs, lambda link: usable(link, answer), self.goal.relation)  # noqa: B023
            if found := paths.get(self.key(rhs)):
                return found
            for path in filter(None, paths.values() if self.goal.relation == "=" else ()):
                end = path[-1].rhs
                if self.key(self._substituted(end)) == self.key(rhs):
                    return path
                if self.size(self.goal) - MINOR and not operators_in(end) and self.arrives(end, rhs):
                    return path
        return None

    @cached_property
    def attempt(self) -> list[Link]:
        """The links that hang together with the goal, but for those that only restate it."""
        sides = {
            self.key(side): side for pair in self.goal.wordings for side in pair[: 1 + bool(operators_in(pair[1]))]
        }
        starts = [side for key, side in sides.items() if m.free(side) and key != self.key(self.goal.rhs)]
        points = {point for side in starts for point in self.reach(side, self._adds, self.goal.relation)}
        return [link for link in self.links if self._adds(link) and self.key(link.lhs) in points]

    def _adds(self, link: Link) -> bool:
        moved = form(link.lhs) == form(link.rhs) and addends(link.lhs) == addends(link.rhs)
        return not self.restates(link) and not moved
