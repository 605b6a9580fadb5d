"""What a part has established so far, and the deciding of a statement in the light of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic import Worksheet
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.meanings.hypotheses import DEFAULT, Hypotheses, Hypothesis, valued
from betahat.checker.meanings.meaning import Meaning
from betahat.model import Assumption, Expr
from betahat.proof import Verdict, decide, plausible
from betahat.proof.context import Origin
from betahat.proof.verdict import PROVED, TESTED
from betahat.reader import Span
from betahat.reader.syntax import Node

Extra = Sequence[Hypothesis]
Right = Expr | int | m.Distribution  # What can stand on the right of a relation sign.


@dataclass(frozen=True)
class Lemma:
    """An equation of the text that we did not accept, but from which later lines may go on."""

    lhs: Expr
    rhs: Expr
    span: Span


@dataclass
class Record:
    """`slips` are the wrong equations, and `lemmas` the undecided ones. `unread` are the set-ups that we missed.

    `explained` are the letters that a hypothesis constrains, or whose usual meaning a proved step has needed.
    """

    scope: Meaning
    slips: list[Lemma] = field(default_factory=list)
    lemmas: list[Lemma] = field(default_factory=list)
    shape_slips: set[str] = field(default_factory=set)
    unread: list[d.Unread] = field(default_factory=list)
    unfamiliar: d.Unread | None = None  # The last words that may change what any letter means.
    explained: set[str] = field(default_factory=set)
    unbiased: list[tuple[Node, Hypothesis]] = field(default_factory=list)  # Each estimator's symbol, and who said so.
    nulls: dict[Expr, Expr] = field(default_factory=dict)  # Each coefficient's value under the last null hypothesis.
    worksheet: Worksheet = field(default_factory=Worksheet)
    solution: dict[Expr, Expr] = field(default_factory=dict)  # That of the last equation solved.
    previous: tuple[Expr, Expr] | None = None  # The sides of the last equation.
    borne_out: set[str] = field(default_factory=set)  # The symbols of the steps that hold.
    doubted: set[str] = field(default_factory=set)  # Those of the refutations that we withheld.
    lost: int = 0  # The steps of the whole document, so far, that we could not follow.
    setting_up: bool = True  # No claim has been judged yet.

    def in_force(self, extra: Extra = ()) -> tuple[Hypothesis, ...]:
        return self.scope.hypotheses.beside((each for own in self.scope.state.implied.values() for each in own), extra)

    def assumptions(self, extra: Extra = ()) -> tuple[Assumption, ...]:
        return Hypotheses.facts(self.in_force(extra))

    def valued(self, expr: Expr, extra: Extra = ()) -> Expr:
        return valued(m.written(expr), Hypotheses.values(self.in_force(extra)))

    def restate(self, origin: Hypothesis, *facts: Assumption) -> None:
        """The text states what was a default."""
        self.scope.hypotheses.add(*(replace(origin, content=fact, supposed=False) for fact in facts))

    def defaults(self, *names: str) -> list[Assumption]:
        return [each.content for each in self.in_force() if each.content.name in names and not each.stated]

    def doubt_model(self, line: Line, subject: d.Subject, note: str = "") -> None:
        """A line sets up something that we cannot put in force."""
        supposed = line.role is Role.SUPPOSE
        self.unread.append(
            d.Unread(subject, span=line.span, note=note or line.span.text, supposed=supposed, formula=True)
        )

    def _claim(self, lhs: Expr, rhs: Right, extra: Extra) -> tuple[Expr, Right, tuple[Assumption, ...]]:
        """The symbols of a product or a ratio whose logarithm the left side takes are positive."""
        in_force = self.in_force(extra)
        values, lhs = Hypotheses.values(in_force), m.written(lhs)
        if values and isinstance(rhs, m.Distribution):
            rhs = m.Distribution(rhs.name, *(valued(each, values) for each in rhs.parameters))
        elif not isinstance(rhs, m.Distribution):
            rhs = valued(m.written(rhs), values)
        lhs = valued(lhs, values)
        logged = {each for node in m.nodes_of(m.Log, lhs) for each in _factors(node.arg)}
        positive = [
            m.Greater(each, 0) for each in sorted(self.foreign(*logged) & logged, key=str) if not each.is_positive
        ]
        return lhs, rhs, (*Hypotheses.facts(in_force), *positive)

    def decide(self, lhs: Expr, rhs: Right, relation: str = "=", extra: Extra = ()) -> Verdict:
        return decide(*self._claim(lhs, rhs, extra), relation)

    def plausible(self, lhs: Expr, rhs: Expr | int, relation: str = "=", extra: Extra = ()) -> bool:
        if m.nodes_of((m.Plim, m.Probability, m.Quantile, m.Rank), m.written(lhs), m.written(rhs)):
            return holds(self.decide(lhs, rhs, relation, extra))
        return plausible(*self._claim(lhs, rhs, extra), relation)

    def foreign(self, *exprs: Expr) -> set[Expr]:
        """The variables that are no part of the model."""
        model = self.scope.m
        own = m.free(model.X) | m.free(model.beta) | m.free(model.epsilon) | {model.y, model.sigma}
        found = {each for expr in exprs for each in m.free(expr)} - (own if self.scope.regression else set())
        return {each for each in found if not (isinstance(each, sp.Symbol) and each.is_integer)}

    def explain(self, *exprs: Expr) -> None:
        self.explained |= {each.name for each in self.foreign(*exprs)}


def _factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, m.Named):
        return _factors(expr.definition)
    return [each for part in expr.args for each in _factors(part)] if isinstance(expr, (m.Times, m.Over)) else [expr]


def origin_of(source: Line | d.Declaration) -> Hypothesis:
    """A hypothesis from this place, which has yet to be given its fact."""
    supposed = source.role is Role.SUPPOSE if isinstance(source, Line) else source.supposed
    declared = (not isinstance(source, Line) or source.declared) and not source.worded
    return Hypothesis(None, Origin.DECLARED if declared else Origin.WRITTEN, source.span, supposed)


def extras(*facts: Assumption) -> list[Hypothesis]:
    return list(map(DEFAULT.of, facts))


def holds(verdict: Verdict) -> bool:
    return verdict.status in (PROVED, TESTED)


def is_constant(expr: Expr) -> bool:
    """A number, or a matrix of numbers."""
    return not m.free(expr) and not m.nodes_of((m.Eye, m.Ones), expr)
