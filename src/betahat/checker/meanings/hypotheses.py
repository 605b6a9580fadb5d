"""The hypotheses that are in force, each with where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.proof.context import Declaration, Origin


@dataclass(frozen=True)
class Hypothesis(Declaration):
    """`content` is the fact. One that is `supposed` holds until `end`. A `value` is an equation that is substituted.

    One that is `built_in` is part of how its variable was made, as that a diagonal matrix is diagonal.
    """

    supposed: bool = False
    value: bool = False
    built_in: bool = False

    @property
    def stated(self) -> bool:
        return self.origin in (Origin.DECLARED, Origin.WRITTEN)

    def of(self, fact: Assumption, **changes: bool) -> Hypothesis:
        """Another fact from the same place."""
        return replace(self, content=fact, **changes)  # type: ignore[arg-type]


DEFAULT = Hypothesis(None, Origin.DEFAULT)


def substituted(body: Expr, mapping: dict[Expr, Expr]) -> Expr:
    """With a value for σ², σ itself is its root."""
    mapping = {key: value for key, value in mapping.items() if key != value}
    for key, value in list(mapping.items()):
        if isinstance(key, m.Power) and key.exponent == 2:
            mapping |= {key.base: m.sqrt(value), m.Power(key.base, 4): m.Power(value, 2)}
    return m.replace(body, mapping) if mapping else body


def valued(expr: Expr, values: Sequence[Assumption]) -> Expr:
    for name, value in (fact.operands for fact in values):
        if not m.free(name).isdisjoint(m.free(expr)):
            expr = substituted(expr, {name: value})
    return expr


@lru_cache(maxsize=1024)
def _with_values(facts: tuple[Assumption, ...], values: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    given = frozenset().union(*(m.free(fact.operands[0]) for fact in values))
    kinds = (m.IsFixed, m.IsRandom, m.Greater, m.IID)
    kept = (fact for fact in facts if not (isinstance(fact, kinds) and fact.operands[0] in given))
    change = partial(valued, values=values)
    return tuple(dict.fromkeys(fact if given.isdisjoint(fact.names) else fact.mapped(change) for fact in kept))


def _topic(hypothesis: Hypothesis) -> object:
    """Of two hypotheses on one topic, the later replaces the earlier."""
    fact = hypothesis.content
    is_law = isinstance(fact, (m.HasMean, m.HasCovariance, m.IsNormal))
    return (type(fact), fact.operands[0]) if is_law or hypothesis.value else (type(fact), fact.operands)


def _is_other_case(old: Hypothesis, new: Hypothesis) -> bool:
    """As "if a > 1" and then "if a > 0" are: each compares the same thing, in the same way, with a number."""
    facts = old.content, new.content
    alike = old.supposed and new.supposed and type(facts[0]) is type(facts[1]) and isinstance(facts[0], Comparison)
    return alike and facts[0].lhs == facts[1].lhs and not any(m.free(fact.rhs) for fact in facts)


class Hypotheses:
    """`lapsed` are those that were supposed and have ended. `local` ones hold for one chain, as i ≠ j does."""

    def __init__(self) -> None:
        self.stated: list[Hypothesis] = []
        self.local: list[Hypothesis] = []
        self.lapsed: list[Hypothesis] = []

    def add(self, *hypotheses: Hypothesis) -> None:
        for new in hypotheses:
            self.stated = [*(old for old in self.stated if not _is_other_case(old, new)), new]

    def leave_case(self, fact: Assumption) -> None:
        """Drop the comparisons that were supposed of just the variables in this fact."""
        cases = [each for each in self.stated if each.supposed and isinstance(each.content, Comparison)]
        self.stated = [each for each in self.stated if each not in cases or each.content.names != fact.names]

    def end(self) -> None:
        self.lapsed += [each for each in self.stated if each.supposed]
        self.stated = [each for each in self.stated if not each.supposed]

    def beside(self, implied: Iterable[Hypothesis] = (), extra: Iterable[Hypothesis] = ()) -> tuple[Hypothesis, ...]:
        return tuple({_topic(each): each for each in (*implied, *self.stated, *self.local, *extra)}.values())

    @staticmethod
    def values(hypotheses: Iterable[Hypothesis]) -> tuple[Assumption, ...]:
        return tuple(each.content for each in hypotheses if each.value)

    @classmethod
    def facts(cls, hypotheses: Sequence[Hypothesis]) -> tuple[Assumption, ...]:
        """What the proof core is told."""
        facts = tuple(each.content for each in hypotheses if not (each.value or each.built_in))
        return _with_values(facts, values) if (values := cls.values(hypotheses)) else facts


def is_index(variable: Expr) -> bool:
    """An index such as i. Sizes are integers too, but are known to be positive."""
    return bool(isinstance(variable, sp.Symbol) and variable.is_integer and not variable.is_positive)
