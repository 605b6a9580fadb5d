"""A derivation as data: prose, definitions and steps, in the order in which they are read."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from betahat import typeset
from betahat.errors import BetahatError
from betahat.lessons.blocks import blocks_of
from betahat.lessons.existence import existence
from betahat.lessons.items import Assume, AssumedHere, Cited, Define, Heading, Result, Theorem
from betahat.lessons.own.latex import Latex
from betahat.lessons.own.references import References
from betahat.model import Assumption, Differ, Expr, LinearModel
from betahat.rewrite import Known, Lines, Step
from betahat.rewrite.steps import SOLVING
from betahat.rewrite.words import Words, listed, say
from betahat.typeset import Displayed

Items = Generator[Any, None, Any]


def _steps(item: Any) -> Iterator[Step]:
    for one in _shown(item):
        yield from one.steps if isinstance(one, Lines) else [one] if isinstance(one, Step) else []


def _shown(item: Any) -> Sequence[Any]:
    if isinstance(item, Theorem):
        return [item.words, *item.shown]
    return item.shown if isinstance(item, Result) else item.hypotheses if isinstance(item, Cited) else [item]


def _claims(item: Any, known: Known) -> Iterator[Step]:
    """All that must be proved for the item: its steps, the statements in its prose, and a theorem's hypotheses."""
    for step in _steps(item):
        yield step
        yield from (Step(*statement, Words(), step.assumptions) for statement in step.reason.statements)
    words = item.words if isinstance(item, (Heading, Theorem)) else item
    statements = [*(words.statements if isinstance(words, Words) else ())]
    statements += [one for one in item.hypotheses if isinstance(one, tuple)] if isinstance(item, Cited) else []
    yield from (Step(*statement, Words(), known.assumptions) for statement in statements)


def _formulas(item: Any, known: Known) -> Iterator[tuple[Known, Expr]]:
    """The sides of what the item states, each with the assumptions under which it is stated."""
    for one in _shown(item):
        own = one.known if isinstance(one, Lines) else known
        yield from ((own, side) for claim in _claims(one, own) for side in (claim.lhs, claim.rhs))
    if isinstance(item, Define):
        yield from ((known, name) for name, _, _ in item.statements)
    if isinstance(item, Cited) and item.statement:
        yield from ((known, side) for side in item.statement[::2])


def _setting(topic: str, item: Any, known: Known) -> typeset.Setting:
    """A statement of what chains show rests on what they do. A lecturer's own LaTeX is checked by its words."""
    if isinstance(item, (Latex, typeset.Verbatim)):
        return typeset.Setting()
    steps = [] if isinstance(item, (Lines, Step)) else _steps(item)
    assumed = dict.fromkeys(fact for step in steps for fact in step.assumptions)
    return typeset.Setting(topic, tuple(assumed) or known.assumptions)


def identity(fact: Assumption) -> tuple[str, str]:
    """Equal for one assumption in models of different sizes."""
    return fact.name, str(fact)


@dataclass(frozen=True, repr=False)
class Derivation(Displayed):
    """One topic for one model. It is printed only if every step, and every statement in its prose, is proved.

    `imposed` are the assumptions of `model` that the model which was asked for does not make.
    """

    name: str
    title: str
    model: LinearModel | None
    items: tuple[Any, ...]
    result: Any
    imposed: tuple[Assumption, ...] = ()

    @classmethod
    def of(cls, name: str, title: str, model: LinearModel | None, source: Iterable[Any]) -> Derivation:
        """The result is what a generator returns, or else the last right side."""
        if not isinstance(source, Iterable):
            raise BetahatError(f"the topic {name!r} must yield its items, not return {type(source).__name__}")
        items, iterator = [], iter(source)
        try:
            while True:
                item = next(iterator)
                items.append(Words(item) if isinstance(item, str) and not isinstance(item, Latex) else item)
        except StopIteration as end:
            result = end.value
        if result is None:
            result = next((step.rhs for item in items[::-1] for step in [*_steps(item)][::-1]), None)
        return cls(name, title, model, tuple(items), result)

    @property
    def steps(self) -> tuple[Step, ...]:
        """In the order of the proofs, which a theorem's statement comes before."""
        items = sorted(self.items, key=lambda item: isinstance(item, Theorem))
        return tuple(dict.fromkeys(step for item in items for step in _steps(item)))

    @cached_property
    def _in_context(self) -> list[tuple[Any, Known]]:
        """Each item, with the model and what has been assumed so far."""
        found, known = [], Known(self.model)
        for item in self.items:
            if isinstance(item, Assume):
                known = Known(self.model, [*known.extra, *item.assumptions])
            found.append((item, known))
        return found

    @cached_property
    def _claims(self) -> tuple[Step, ...]:
        return tuple(claim for item, known in self._in_context for claim in _claims(item, known))

    @property
    def _stated(self) -> list[Assumption]:
        return [fact for item in self.items if isinstance(item, Assume) for fact in item.assumptions]

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        """All that the topic rests on: for its claims, its cited theorems and its inverses, and what it says it does.

        An equation being solved is none of them, nor is what a sentence supposes for a moment, as in "for any z ≠ 0".
        """
        facts = [*(fact for claim in self._claims for fact in claim.used), *self._stated]
        facts += [fact for item in self.items if isinstance(item, Cited) for fact in item.provided]
        facts += existence((pair for item, known in self._in_context for pair in _formulas(item, known)), facts)
        parts = (part for item in self.items if isinstance(item, Words) for part in item.parts)
        passing = {part for part in parts if isinstance(part, Differ)}.difference(self._stated)
        kept = {identity(fact): fact for fact in facts if fact.name != SOLVING and fact not in passing}
        order = [fact.name for fact in (*Known(self.model).assumptions, *kept.values()) if fact.name] + [""]
        return tuple(sorted(kept.values(), key=lambda fact: order.index(fact.name)))

    @property
    def caveat(self) -> list[Words]:
        """Says where the topic leaves the model that was asked for, unless its own text does."""
        silent = set(map(identity, self.assumptions)) - set(map(identity, self._stated))
        facts = [fact for fact in self.imposed if identity(fact) in silent]
        sentence = "This topic departs from the chosen model: assume that {}. Its results need not hold otherwise."
        return [say(sentence, listed(facts))] if facts else []

    @property
    def _closing(self) -> list[AssumedHere]:
        facts = tuple(fact for fact in self.assumptions if fact.name or fact not in self._stated)
        return [AssumedHere(facts, len(facts) < len(self.assumptions))] if facts else []

    def require_proof(self) -> None:
        """Raises `BetahatError` at the first step or statement that is not proved."""
        for claim in self._claims:
            claim.require_proof()

    def blocks(self, brief: bool = False) -> list[Any]:
        """The blocks of a document, without the title. Brief ones leave out the routine steps."""
        self.require_proof()
        aside = [typeset.Setting(self.name, asserted=False)]
        settings = [_setting(self.name, item, known) for item, known in self._in_context]
        settings = aside * len(self.caveat) + settings + aside * len(self._closing)
        ours = any(isinstance(item, (Words, Lines, Step)) for item in self.items)  # And not a lecturer's file.
        return blocks_of([*self.caveat, *self.items, *self._closing], brief, settings * ours)

    def __str__(self) -> str:
        return "\n\n".join([self.title, *map(self._text, [*self.caveat, *self.items, *self._closing])])

    def _text(self, item: Any) -> str:
        """A block of a document, such as a table, has no plain form, and is given in Markdown."""
        is_block = type(item).__module__.startswith(typeset.__name__) or isinstance(item, References)
        return typeset.render(typeset.Document("", [item], self.model), "markdown").strip() if is_block else str(item)

    __repr__ = __str__
