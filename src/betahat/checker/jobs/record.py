"""What a problem has established so far, and the deciding of a statement in the light of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic import Ledger
from betahat.checker.meanings.calculus import substituted
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.text.lines import Line, Sentence
from betahat.model import Assumption, Expr
from betahat.proof import Verdict, decide, plausible
from betahat.proof.verdict import PROVED, TESTED


@dataclass(frozen=True)
class Supposed:
    """A fact, or a value for a variable, that holds to the end of a paragraph, or for good where that is None."""

    fact: Assumption | None
    paragraph: int | None
    value: tuple[Expr, Expr] | None = None


@dataclass
class Record:
    """`slips` are the sides of the wrong steps. `unsure` says why the model may not be the text's."""

    scope: Meaning
    supposed: list[Supposed] = field(default_factory=list)
    lapsed: list[Supposed] = field(default_factory=list)
    local: list[Supposed] = field(default_factory=list)  # For this line only, such as i ≠ j.
    slips: list[tuple[Expr, Expr]] = field(default_factory=list)
    shape_slips: set[str] = field(default_factory=set)
    ledger: Ledger = field(default_factory=Ledger)
    unsure: str = ""
    solution: dict[Expr, Expr] = field(default_factory=dict)  # That of the last equation solved.
    decomposing_sentence: int = -1  # It has written X = QR or the like, and may go on to say what Q and R are.
    doubtful_sentence: int = -1  # It holds what may be a supposition that we could not use.
    origin: Line | Sentence | None = None  # What is being read.

    def note(self, *facts: Assumption) -> None:
        """What is being read states these."""
        if self.origin:
            for fact in facts:
                self.scope.note(fact, self.origin)

    def reach(self, line: Line) -> None:
        ended = [each for each in self.supposed if each.paragraph is not None and each.paragraph < line.paragraph]
        self.supposed = [each for each in self.supposed if each not in ended]
        self.lapsed += ended

    def suppose(self, fact: Assumption, paragraph: int | None = None) -> None:
        """A later supposition about the same thing replaces an earlier one."""
        self.supposed = [
            each
            for each in self.supposed
            if not (each.fact and each.paragraph is not None and each.fact.operands[0] == fact.operands[0])
        ]
        self.supposed.append(Supposed(fact, paragraph))
        self.note(fact)

    def settle(self, variable: Expr, value: Expr, paragraph: int | None = None) -> None:
        self.supposed = [each for each in self.supposed if not each.value or each.value[0] != variable]
        self.supposed.append(Supposed(None, paragraph, (variable, value)))
        self.note(m.Equal(variable, value))

    def set_law(self, law: Assumption, stated: bool = True) -> None:
        """Replace what is assumed of a variable's mean or covariance."""
        same = [
            fact for fact in self.scope.assumptions if type(fact) is type(law) and fact.operands[0] == law.operands[0]
        ]
        law = replace(law, name=same[0].name) if same else law
        self.scope.facts = [fact for fact in self.scope.facts if fact not in same] + [law]
        variables = self.scope.state.variables
        self.scope.withdrawn.update(fact for _, facts in variables.values() for fact in facts if fact in same)
        if stated:
            self.note(law)

    def valued(self, expr: Expr, extra: Sequence[Supposed] = ()) -> Expr:
        for each in (*self.supposed, *self.local, *extra):
            if each.value and not m.free(each.value[0]).isdisjoint(m.free(expr)):
                expr = substituted(expr, dict([each.value]))
        return expr

    def assumptions(self, extra: Sequence[Supposed] = ()) -> tuple[Assumption, ...]:
        everything = (*self.supposed, *self.local, *extra)
        facts = (*self.scope.assumptions, *(each.fact for each in everything if each.fact))
        given = frozenset().union(*(m.free(each.value[0]) for each in everything if each.value))
        if given:
            kept = (
                fact
                for fact in facts
                if not (isinstance(fact, (m.IsFixed, m.IsRandom, m.Greater)) and fact.operands[0] in given)
            )
            change = partial(self.valued, extra=extra)
            facts = tuple(fact if given.isdisjoint(fact.names) else fact.mapped(change) for fact in kept)
        return tuple(dict.fromkeys(facts))

    def _claim(self, lhs: Expr, rhs: Expr, extra: Sequence[Supposed]) -> tuple[Expr, Expr, tuple[Assumption, ...]]:
        """A symbol whose logarithm the left side takes is positive, or that side could not have been written."""
        lhs, rhs = self.valued(m.written(lhs), extra), self.valued(m.written(rhs), extra)
        logged = {node.arg for node in m.subexpressions(lhs) if isinstance(node, m.Log)}
        positive = [m.Greater(each, 0) for each in sorted(self.foreign(lhs) & logged, key=str) if not each.is_positive]
        return lhs, rhs, (*self.assumptions(extra), *positive)

    def decide(self, lhs: Expr, rhs: Expr, relation: str = "=", extra: Sequence[Supposed] = ()) -> Verdict:
        return decide(*self._claim(lhs, rhs, extra), relation)

    def plausible(self, lhs: Expr, rhs: Expr, relation: str = "=", extra: Sequence[Supposed] = ()) -> bool:
        return plausible(*self._claim(lhs, rhs, extra), relation)

    def foreign(self, *exprs: Expr) -> set[Expr]:
        """The variables that are no part of the model."""
        model = self.scope.m
        own = m.free(model.X) | m.free(model.beta) | m.free(model.epsilon) | {model.y, model.sigma}
        found = {each for expr in exprs for each in m.free(expr)} - own
        return {each for each in found if not (isinstance(each, sp.Symbol) and each.is_integer)}


def holds(verdict: Verdict) -> bool:
    return verdict.status in (PROVED, TESTED)


def is_constant(expr: Expr) -> bool:
    """A number, or a matrix of numbers."""
    return not m.free(expr) and not any(isinstance(node, (m.Eye, m.Ones)) for node in m.subexpressions(expr))


def is_index(variable: Expr) -> bool:
    """An index such as i. Sizes are integers too, but are known to be positive."""
    return bool(variable.is_Symbol and variable.is_integer and not variable.is_positive)
