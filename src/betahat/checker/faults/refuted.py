"""A refuted step, as the rules of doubt see it."""

from __future__ import annotations

from dataclasses import dataclass

from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.jobs.record import Record
from betahat.checker.text.symbols import symbols_in
from betahat.model import Expr


@dataclass(frozen=True)
class Refuted:
    """Each rule gives a reason for doubt, or the empty string."""

    record: Record
    link: Link
    outcome: Outcome

    @property
    def values(self) -> list[Expr]:
        return [side.value for side in self.outcome.sides]

    def marked(self, *kinds: str) -> set[str]:
        """The names with such a mark, other than those that an assumption has explained."""
        scope = self.record.scope
        marks = scope.state.marks.union(*(side.marks for side in self.outcome.sides))
        return {name for kind, name in marks if kind in kinds} - scope.declared

    @property
    def spelled(self) -> list[set[str]]:
        """The names on each side, both with and without their subscripts."""
        return [
            {name for found, _ in symbols_in(node) for name in (found.symbol.name, found.symbol.base.name)}
            for node in (self.link.left, self.link.right)
        ]
