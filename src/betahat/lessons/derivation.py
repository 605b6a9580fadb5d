"""A derivation as data: prose, definitions and steps, in the order in which they are read."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from betahat import typeset
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel, written
from betahat.model.assumptions import assumption
from betahat.rewrite import Known, Lines, Step
from betahat.rewrite.steps import needed
from betahat.rewrite.terms import NAMES
from betahat.rewrite.words import Words, plain
from betahat.typeset import Displayed

Items = Generator[Any, None, Any]


@dataclass(frozen=True)
class Heading:
    """Opens a subsection, which runs to the next heading."""

    words: str

    def __str__(self) -> str:
        return self.words


class Define:
    """Shows each name beside its definition."""

    def __init__(self, *names: Expr) -> None:
        if not all(isinstance(name, NAMES) for name in names):
            raise BetahatError("Define takes named quantities, such as m.named('A', m.X.T * m.X)")
        self.statements = tuple((name, "=", name.meaning) for name in names)

    def __str__(self) -> str:
        return ",  ".join(map(plain, self.statements))


class Assume:
    """Shows assumptions that a topic adds to the model's. Later statements in the prose may rest on them."""

    def __init__(self, *assumptions: Any) -> None:
        self.assumptions = tuple(map(assumption, assumptions))

    def __str__(self) -> str:
        return f"Assume: {'; '.join(map(str, self.assumptions))}."


class Show:
    """Displays expressions side by side. Nothing is claimed, so nothing is proved."""

    def __init__(self, *values: Any) -> None:
        self.values = tuple(map(written, values))

    def __str__(self) -> str:
        return ",  ".join(map(plain, self.values))


class Result:
    """Boxes what chains show, from the first expression to the last."""

    def __init__(self, *shown: Lines | Step) -> None:
        if not shown or not all(isinstance(one, (Lines, Step)) for one in shown):
            raise BetahatError("Result takes chains or steps, so that what it shows is proved")
        self.shown = shown
        self.statements = tuple(one.statement for one in shown)

    def __str__(self) -> str:
        return "Result: " + ",  ".join(map(plain, self.statements))


@dataclass(frozen=True)
class Cited:
    """A theorem that is used and not proved, and is marked so. `statement` is a `(lhs, relation, rhs)`."""

    words: str
    statement: tuple[Any, str, Any] | None = None

    def __str__(self) -> str:
        return f"Cited: {self.words}" + (f"\n{plain(self.statement)}" if self.statement else "")


def _steps(item: Any) -> Iterator[Step]:
    for one in item.shown if isinstance(item, Result) else [item]:
        yield from one.steps if isinstance(one, Lines) else [one] if isinstance(one, Step) else []


@dataclass(frozen=True, repr=False)
class Derivation(Displayed):
    """One topic for one model. It is printed only if every step, and every statement in its prose, is proved."""

    name: str
    title: str
    model: LinearModel | None
    items: tuple[Any, ...]
    result: Any

    @classmethod
    def of(cls, name: str, title: str, model: LinearModel | None, source: Iterable[Any]) -> Derivation:
        """The result is what a generator returns, or else the last right side."""
        if not isinstance(source, Iterable):
            raise BetahatError(f"the topic {name!r} must yield its items, not return {type(source).__name__}")
        items, iterator = [], iter(source)
        try:
            while True:
                item = next(iterator)
                items.append(Words(item) if isinstance(item, str) else item)
        except StopIteration as end:
            result = end.value
        if result is None:
            result = next((step.rhs for item in items[::-1] for step in [*_steps(item)][::-1]), None)
        return cls(name, title, model, tuple(items), result)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(dict.fromkeys(step for item in self.items for step in _steps(item)))

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        """Those that the steps need, and those of the model that the topic states, as a cited theorem may need."""
        stated = (fact for item in self.items if isinstance(item, Assume) for fact in item.assumptions if fact.name)
        return tuple(dict.fromkeys([*needed(self.steps), *stated]))

    def require_proof(self) -> None:
        """Raises `BetahatError` at the first step or statement that is not proved."""
        known = Known(self.model)
        for step in self.steps:
            step.require_proof()
        for item in self.items:
            if isinstance(item, Assume):
                known = Known(self.model, [*known.extra, *item.assumptions])
            words = item.words if isinstance(item, Heading) else item
            for statement in words.statements if isinstance(words, Words) else ():
                Step(*statement, Words(), known.assumptions).require_proof()

    def blocks(self, brief: bool = False) -> list[Any]:
        """The blocks of a document, without the title. Brief ones leave out the routine steps."""
        from betahat.lessons.blocks import blocks_of

        self.require_proof()
        return blocks_of(self.items, brief)

    def __str__(self) -> str:
        return "\n\n".join([self.title, *map(self._text, self.items)])

    def _text(self, item: Any) -> str:
        """A block of a document, such as a table, has no plain form, and is given in Markdown."""
        is_block = type(item).__module__.startswith(typeset.__name__)
        return typeset.render(typeset.Document("", [item], self.model), "markdown").strip() if is_block else str(item)

    __repr__ = __str__
