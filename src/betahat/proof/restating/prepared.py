"""A claim on its way to the engines. Every assumption that is restated remembers those that it came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.facts import found_in
from betahat.proof.laws import Laws

Sources = tuple[Assumption, ...]


@dataclass
class Prepared:
    """`facts` has each restated assumption beside those that it came from; `spent` were put into the sides.

    `partial` says that an assumption was set aside, so that a counterexample would settle nothing. `doubtful` are
    variables that were taken to be fixed, though they may be meant as random. `replaced` is a default that gave
    way, though it may be meant to stand: Var(εᵢ) = 4 may only say what σ is.
    """

    sides: list[Expr]
    facts: dict[Assumption, Sources]
    spent: Sources = ()
    partial: bool = False
    doubtful: Sequence[Expr] = ()
    replaced: Assumption | None = None
    squares: dict[Expr, Expr] = field(default_factory=dict)  # Each z'z of ours, with the χ² variable that it is.
    _laws: tuple[Sources, Laws] | None = field(default=None, compare=False, repr=False)

    @property
    def laws(self) -> Laws:
        facts = tuple(self.facts)
        if self._laws is None or self._laws[0] != facts:
            self._laws = facts, Laws(facts)
        return self._laws[1]

    def add(self, fact: Assumption, sources: Sources) -> None:
        self.facts.setdefault(fact, sources)

    def restate(self, old: Assumption, new: Assumption) -> None:
        self.add(new, self.facts.pop(old))

    def substitute(self, mapping: dict[Expr, Expr], by: Sources = ()) -> None:
        sides, self.sides = self.sides, [m.replace(side, mapping) for side in self.sides]
        self.spent += by * (sides != self.sides)
        changed = ((fact, fact.mapped(lambda side: m.replace(side, mapping))) for fact in self.facts)
        self.facts = {new: self.facts[old] + by * (new is not old) for old, new in changed}

    def set_aside(self, fact: Assumption) -> None:
        del self.facts[fact]
        self.partial = True

    def find(self, kind: type | tuple[type, ...]) -> list[Expr]:
        """The nodes of this kind in the sides and in the assumptions."""
        return m.nodes_of(kind, *self.sides) + [node for fact in self.facts for node in found_in(kind, fact)]

    def shown(self, expr: Expr) -> Expr:
        """With each of our own variables as what it stands for."""
        meanings = self.laws.meanings | self.squares
        return m.replace(m.replace(expr, meanings), meanings) if meanings else expr  # A moment may be of a row.
