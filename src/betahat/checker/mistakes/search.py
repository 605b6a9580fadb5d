"""The search for a rule that explains a wrong equation, within a fixed number of trials."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, product

from betahat import model as m
from betahat.checker.diagnosis import Mistake, Slip
from betahat.checker.mistakes import shapes
from betahat.checker.mistakes.committing import Edited, edited, repeated, throughout
from betahat.checker.mistakes.parts import Context, Edit, Site, opened, sites
from betahat.checker.mistakes.rule import Rule
from betahat.checker.mistakes.rules import RULES
from betahat.checker.mistakes.rules.regression import intercept_facts
from betahat.checker.mistakes.spans import span_of
from betahat.checker.mistakes.truth import Test, is_formal, is_true, sieve, test_of
from betahat.checker.report import EQUATION
from betahat.errors import BetahatError
from betahat.model import Expr, LinearModel
from betahat.model.terms import flat_factors, is_inverse
from betahat.proof import plausible

MOST_TRIALS = 600
MOST_RIVALS = 3
MOST_QUOTED = 48
_SINGULAR = "singular-inverse"
_REPLAYED = ("dropped-term", "sign", "lost-inverse", "lost-factor")
_INTERCEPT = "intercept-fact-without-intercept"


class OutOfTrials(Exception):
    """The search has used its trials."""


@dataclass(eq=False)
class Search:
    """`built` are the step's sides; for a distribution, one moment and what is claimed for it.

    Two searches are equal if the rules must give both the same answer. An equation being solved turns on its chain.
    """

    slip: Slip
    built: tuple[Expr | None, Expr | None]
    tried: set[tuple[Hashable, ...]] = field(default_factory=set)

    @property
    def sides(self) -> tuple[Expr, Expr]:
        """Both of them. Where a shape error has left one unbuilt, only `by_syntax` may be used."""
        lhs, rhs = self.built
        assert lhs is not None and rhs is not None
        return lhs, rhs

    @property
    def model(self) -> LinearModel:
        assert self.slip.step.model
        return self.slip.step.model

    @cached_property
    def question(self) -> tuple[object, ...]:
        step = self.slip.step
        claim = step.kind, step.lhs, step.rhs, step.family, step.parameters, step.subject, step.counterexample is None
        return self.built, claim, step.model, step.assumptions, self.slip.before, step.kind == EQUATION and id(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Search) and self.question == other.question

    def __hash__(self) -> int:
        return hash(self.question)

    def placed(self, found: Mistake | None) -> Mistake | None:
        """With the span of its edit in this step's own text."""
        if not (found and found.edit):
            return found
        site, new, side = found.edit
        return replace(found, span=span_of(site, new, self.slip.right if side else self.slip.left, self.slip.meaning))

    def spend(self, *key: Hashable) -> bool:
        """Whether this trial is a new one."""
        if len(self.tried) >= MOST_TRIALS:
            raise OutOfTrials
        new = key not in self.tried
        self.tried.add(key)
        return new

    @cached_property
    def confirms(self) -> Test:
        return test_of(self.slip)

    @cached_property
    def may_be_true(self) -> Test:
        return sieve(self.slip.step, self.built)

    def is_true(self, lhs: Expr, rhs: Expr) -> bool:
        return self.spend(lhs, rhs) and self.may_be_true(lhs, rhs) and self.confirms(lhs, rhs)

    def same(self, one: Expr, other: Expr) -> bool:
        return self.may_be_true(one, other) and is_true(one, other, self.slip.step.assumptions)

    @cached_property
    def opens(self) -> bool:
        """Whether the step is the first link of its chain, and no law."""
        return self.slip.step.subject in (None, self.slip.step.lhs) and self.slip.step.variance is None

    @cached_property
    def suspects(self) -> tuple[int, ...]:
        """The sides that may be at fault. The left is one only in an equation; elsewhere it is the question."""
        step, (lhs, rhs) = self.slip.step, self.built
        rearranged = isinstance(lhs, (m.Plus, m.Times, m.Over, m.Negated, m.SumOver)) and (self.earlier or rhs == 0)
        return (1, 0) if self.opens and (lhs is None or step.kind == EQUATION or rearranged) else (1,)

    @cached_property
    def earlier(self) -> tuple[Expr, ...]:
        """The equation before, if this one may have been worked from it."""
        before = self.slip.before if self.opens else None
        own = {each for side in self.built if side is not None for each in m.free(side) if not each.is_Symbol}
        return before if before and own <= m.free(before[0]) | m.free(before[1]) else ()

    def context(self, side: int) -> Context:
        return Context(self.model, self.slip.step.assumptions, (self.sides[1 - side], *self.earlier))

    def _true_edits(self, repair: Edit, side: int) -> Iterator[tuple[Edited, tuple[Expr, Expr]]]:
        """Small repairs go first, and those of parts that were not just copied from the line before."""
        context = self.context(side)
        found = edited(repair, sites(self.sides[side]), context)
        once = sorted(found, key=lambda each: _growth(each) + 3 * (each.site.node in context.seen))
        for each in chain(once, repeated(once, self.sides[side])):
            sides = (self.sides[0], each.expr) if side else (each.expr, self.sides[1])
            empty = isinstance(each.new, m.Named) and each.new == self.sides[1 - side]  # β̂ = β̂ explains nothing.
            if len(self.tried) >= MOST_TRIALS:
                return
            if not empty and self.is_true(*sides):
                yield each, sides

    def repaired(self, rule: Rule, repair: Edit) -> Mistake | None:
        """Of several repairs, one that does not rest on what the names mean is the likelier."""
        for side in self.suspects:
            if found := list(islice(self._true_edits(repair, side), MOST_RIVALS)):
                formal = (pair for pair in found if len(found) > 1 and is_formal(*pair[1], self.slip.step.assumptions))
                each, (lhs, rhs) = next(formal, found[0])
                message = _quoted(rule, each.site.node, each.new)
                return Mistake(rule.name, message, lhs, rhs, edit=(each.site, each.new, side))
        return None

    def _committed(self, rule: Rule, source: Expr) -> list[Edited]:
        context = replace(self.context(1), source=())
        once = [each for each in edited(rule.commit, sites(source), context) if each.conforms]
        several = rule.law and len({id(each.site) for each in once}) > 1
        return [*once, throughout(rule.commit, once[0], context)] if several else once

    def replays(self, rule: Rule) -> Iterator[tuple[Edited, Expr | None, Expr | None]]:
        """Wherever committing the mistake on what went before gives the step as it stands: that, and the true sides."""
        lhs, rhs = self.sides
        for source in dict.fromkeys((lhs, opened(lhs)) if rule.law and rule.in_names else (lhs,)):
            for each in self._committed(rule, source):
                if self.spend("replay", each.expr) and self.same(each.expr, rhs):
                    yield each, lhs, each.right
        for side, source in enumerate(self.earlier if rule.law else ()):
            for each in self._committed(rule, source):
                other = self.earlier[1 - side]
                with suppress(BetahatError):
                    ours, theirs = m.minus(lhs, rhs), m.minus(each.expr, other)
                    if self.spend("before", each.expr) and (self.same(ours, theirs) or self.same(ours, -theirs)):
                        yield (each, other, each.right) if side else (each, each.right, other)

    def replayed(self, rule: Rule) -> Mistake | None:
        """The repaired line is the nearest to the student's that we can find."""
        made, lhs, rhs = next(self.replays(rule), (None, None, None))
        if made is None:
            return None

        def undo(site: Site, context: Context) -> Iterator[Expr]:
            if made.right_part is not None and site.parent and plausible(site.node, made.new, context.assumptions):
                yield made.right_part

        self.tried.clear()
        with suppress(OutOfTrials):
            for repair in (rule.repair, rule.mend, undo):
                if repair and (near := self.repaired(rule, repair)):
                    return near
        if lhs is None or rhs is None or lhs == rhs or not self.confirms(lhs, rhs):
            lhs, rhs = self.sides[0], self._simplified()
        return Mistake(rule.name, rule.message, lhs, rhs) if self.confirms(lhs, rhs) else None

    def _simplified(self) -> Expr:
        from betahat.rewrite import simplify  # Slow to load, and seldom needed.

        try:
            return simplify(self.sides[0], self.model, self.slip.step.assumptions)
        except BetahatError:
            return self.sides[0]

    def needs_intercept(self, rule: Rule) -> Mistake | None:
        """Here it is the model that would have to be repaired."""
        step = self.slip.step
        for fact in intercept_facts(self.model) if rule.name == _INTERCEPT and step.kind != EQUATION else ():
            if is_true(*self.sides, (*step.assumptions, fact)):
                return Mistake(rule.name, rule.message)
        return None

    def by_rules(self) -> Iterator[Mistake | None]:
        for rule in RULES.values():
            yield self.needs_intercept(rule)
            yield self.replayed(rule) if rule.law else None
            yield self.repaired(rule, rule.repair) if rule.repair else None
        for name in _REPLAYED:
            yield self.replayed(RULES[name])

    def by_laws(self) -> Iterator[Mistake | None]:
        return (self.replayed(rule) for rule in RULES.values() if rule.law)

    def by_undoing(self) -> Iterator[Mistake]:
        """From u = S⁻¹v back to Su = v. A sign or a factor that happened to make S invertible would explain nothing."""
        lhs, (first, *rest) = self.sides[0], flat_factors(self.sides[1])
        if is_inverse(first) and rest and self.is_true(left := m.times(first.base, lhs), right := m.times(*rest)):
            edit = list(sites(self.sides[1]))[1], first.base, 1
            yield Mistake(_SINGULAR, RULES[_SINGULAR].message, left, right, edit=edit)

    def by_syntax(self) -> Iterator[Mistake]:
        slip, nodes = self.slip, (self.slip.left, self.slip.right)
        faulty = [side for side in self.suspects if self.built[1 - side] is not None]
        for (name, repair), side in product(shapes.REPAIRS.items(), faulty):
            for span, whole in shapes.repaired(repair, nodes[side], nodes[1 - side]):
                value = slip.meaning(whole) if self.spend("syntax", whole) else None
                lhs, rhs = (self.built[0], value) if side else (value, self.built[1])
                if lhs is not None and rhs is not None and self.is_true(lhs, rhs):
                    yield Mistake(name, RULES[name].message, lhs, rhs, span)


def _growth(edit: Edited) -> int:
    """The smaller repair is the likelier."""
    return max(0, sum(1 for _ in sites(edit.new)) - sum(1 for _ in sites(edit.site.node)) - 1)


def _quoted(rule: Rule, old: Expr, new: Expr) -> str:
    before, after = m.text(old), m.text(new)
    telling = before != after and len(before + after) <= 2 * MOST_QUOTED
    return f"{rule.message} ({before} should be {after})" if telling else rule.message
