"""Restating a claim so that both engines read it as a person would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.model.operators import Moment, varied
from betahat.proof.laws import Laws
from betahat.proof.premises import solved_forms
from betahat.proof.survey import survey
from betahat.proof.verdict import Undecided

Sources = tuple[Assumption, ...]


@dataclass
class Prepared:
    """`facts` has each restated assumption beside those that it came from; `spent` were put into the sides.

    `partial` says that an assumption was set aside, so that a counterexample would settle nothing.
    """

    sides: list[Expr]
    facts: dict[Assumption, Sources]
    spent: Sources = ()
    partial: bool = False

    def substitute(self, mapping: dict[Expr, Expr], by: Sources = ()) -> None:
        sides, self.sides = self.sides, [m.replace(side, mapping) for side in self.sides]
        self.spent += by * (sides != self.sides)
        changed = ((fact, fact.mapped(lambda side: m.replace(side, mapping))) for fact in self.facts)
        self.facts = {new: self.facts[old] + by * (new is not old) for old, new in changed}

    def set_aside(self, fact: Assumption) -> None:
        del self.facts[fact]
        self.partial = True

    def find(self, kind: Any) -> list[Expr]:
        """The nodes of this kind in the sides and in the assumptions."""
        return m.nodes_of(kind, *self.sides) + [node for fact in self.facts for node in _found_in_fact(kind, fact)]


@lru_cache(maxsize=4096)
def _found_in_fact(kind: Any, fact: Assumption) -> list[Expr]:
    return m.nodes_of(kind, *fact.operands)


def _definitions(claim: Prepared, laws: Laws) -> Iterator[tuple[Assumption, dict[Expr, Expr]]]:
    """A variable that is defined from a random or varied one moves with it."""
    derivatives = claim.find((m.Gradient, m.At))
    moved = {varied(node.args[1]) for node in derivatives}
    random = laws.random if claim.find(Moment) else frozenset()
    for fact in claim.facts if moved or random else ():
        for variable, value in solved_forms(fact, tuple(claim.facts)):
            if variable in moved or variable in random or variable in laws.means or variable in laws.parameters:
                continue
            # What is being solved for, or stands on the right as in "at b = c", is held fixed by a derivative.
            defined = variable in m.free(fact.operands[0]) and not getattr(fact, "unknowns", ())
            mapping = {variable: value}
            if defined and not moved.isdisjoint(laws.names_in(value)):
                for node in sorted(derivatives, key=lambda node: len(m.nodes_of((m.Gradient, m.At), node))):
                    mapping[node] = node.with_operands(*(m.replace(part, mapping) for part in node.operands))
                yield fact, mapping
            elif random and laws.observed_in(value):
                yield fact, mapping


def _set_aside(claim: Prepared, laws: Laws) -> None:
    """What holds of the observed y need not hold of the other values that a moment averages over."""
    own = m.nodes_of(Moment, *claim.sides)
    for fact in list(claim.facts):
        if not isinstance(fact, Comparison) or laws.observed_in(*fact.operands).isdisjoint(laws.means):
            continue
        tied = fact.names - laws.parameters - laws.means.keys() - laws.fixed.keys()
        tied = frozenset(name for name in tied if not getattr(name, "is_integer", False))
        if any(tied & moment.free for moment in own):
            raise Undecided(f"we cannot take moments of what the equation {fact} determines")
        for other in list(claim.facts):
            if other is not fact and any(tied & moment.free for moment in _found_in_fact(Moment, other)):
                claim.set_aside(other)
        if own and fact in claim.facts:
            claim.set_aside(fact)


def _covariances(claim: Prepared, laws: Laws) -> None:
    """A matrix that is named as a covariance is symmetric and definite."""
    spoken = {name for fact in claim.facts if isinstance(fact, (m.Equal, m.PositiveDefinite)) for name in fact.names}
    for law in laws.covariances.values():
        for factor in law.covariance.args if isinstance(law.covariance, m.Times) else [law.covariance]:
            if isinstance(factor, m.Variable) and factor.shape == m.shape(law.covariance) and factor not in spoken:
                claim.facts[m.PositiveDefinite(factor)] = (law,)


def _matrix_roots(claim: Prepared) -> None:
    """A definite Ω with a root is the square of a definite R; the root of a diagonal is taken entry by entry."""
    nodes = m.nodes_of(m.Power, *claim.sides)
    for node in nodes:
        if not m.is_scalar(node) and node.exponent.is_Rational and node.exponent.q == 2:
            base, length = m.unfold(node.base), node.shape[0]
            said = [fact for fact in claim.facts if isinstance(fact, m.PositiveDefinite) and fact.matrix == base]
            if isinstance(base, m.Diagonal):
                i = m.fresh_index(base)
                claim.substitute(
                    {node: m.Diagonal(m.column_of(m.Power(m.Entry(base.arg, i), node.exponent), i, length))}
                )
            elif isinstance(base, m.Variable) and said:
                root = m.Variable(f"√{m.text(base)}", length, length)
                powers = (p for p in nodes if m.unfold(p.base) == base)
                halves = {p: m.Power(root, 2 * p.exponent) for p in powers if p.exponent.is_Rational}
                claim.facts[m.PositiveDefinite(root)] = claim.facts.pop(said[0])
                claim.substitute({**halves, base: m.Times(root, root)})


def _plain_exponents(claim: Prepared) -> bool:
    """−1 and 1/2 may be written as operations on numbers; the engines look for the numbers themselves."""
    for node in m.nodes_of(m.Power, *claim.sides):
        if isinstance(node.exponent, m.Node) and not node.exponent.free:
            parts = m.subexpressions(node.exponent)
            if all(part.is_Rational or isinstance(part, (m.Over, m.Negated, m.Named)) for part in parts):
                number = m.to_sympy(node.exponent, unfold=True)
                if number.is_Rational:
                    claim.substitute({node: m.Power(node.base, number)})
                    return True
    return False


def _refuse_nonsense(claim: Prepared) -> None:
    for symbol in claim.find(sp.Symbol):
        if symbol.is_real is False:
            raise Undecided(f"{symbol} is not a real number")
    for node in claim.find((m.Gradient, m.At)):
        if (variable := varied(node.args[1])).is_Symbol:
            found = survey(node.args[0])
            if variable in found.indices or any(side.has(variable) for side in found.dimensions):
                raise Undecided(f"cannot vary {variable}, which is a size or an index")


def prepare(sides: Sequence[Expr], assumptions: Sequence[Assumption]) -> Prepared:
    claim, laws = Prepared(list(sides), {fact: (fact,) for fact in assumptions}), Laws(assumptions)
    while _plain_exponents(claim):
        pass
    while definition := next(_definitions(claim, laws), None):
        claim.substitute(definition[1], by=claim.facts.pop(definition[0]))
    if claim.find(Moment):
        _set_aside(claim, laws)
    if m.nodes_of(Moment, *claim.sides):
        _covariances(claim, laws)
    _matrix_roots(claim)
    _refuse_nonsense(claim)
    return claim
