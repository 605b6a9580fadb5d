"""The facts that each result of one attempt at a proof rests on, and the steps that the attempt has left."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from betahat.model import Assumption
from betahat.proof.verdict import Undecided

MOST_STEPS = 60_000
Result = TypeVar("Result")
Memo = dict[Hashable, tuple[Any, int]]


class Provenance:
    """A set of facts is an integer with one bit for each. Whatever is stored keeps the set that it rests on."""

    def __init__(self) -> None:
        self.bits: dict[Assumption, int] = {}
        self.used = 0
        self.steps_left = MOST_STEPS

    def use(self, fact: Assumption) -> None:
        self.used |= self.bits.setdefault(fact, 1 << len(self.bits))

    @property
    def facts(self) -> list[Assumption]:
        return [fact for fact, bit in self.bits.items() if bit & self.used]

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Undecided(f"the normal form passed the limit of {MOST_STEPS:,} steps")

    def apart(self, work: Callable[..., Result], *arguments: Any) -> tuple[Result, int]:
        """A result with the facts behind it, which are not yet counted as used."""
        outer, self.used = self.used, 0
        try:
            return work(*arguments), self.used
        finally:
            self.used = outer

    def remember(self, memo: Memo, key: Hashable, work: Callable[..., Result], *arguments: Any) -> Result:
        found = memo.get(key)
        if found is None:
            found = memo[key] = self.apart(work, *arguments)
        self.used |= found[1]
        return found[0]
