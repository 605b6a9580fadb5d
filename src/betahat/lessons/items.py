"""What a topic may yield, beside prose and chains."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, written
from betahat.model.assumptions import assumption
from betahat.model.terms import NAMES
from betahat.rewrite import Lines, Step
from betahat.rewrite.words import Words, listed, plain, say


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


class Theorem:
    """States in `words` and in symbols what chains show. Its proof comes next, so they are built before it.

    `name` is what a book calls it, such as "Gauss–Markov".
    """

    def __init__(self, words: str, *shown: Lines | Step, name: str = "") -> None:
        if not isinstance(words, str) or not shown or not all(isinstance(one, (Lines, Step)) for one in shown):
            raise BetahatError("Theorem takes words, and then chains or steps, so that what it states is proved")
        self.words, self.shown = Words(words), shown
        self.title = f"Theorem ({name})" if name else "Theorem"
        self.statements = tuple(one.statement for one in shown)

    def __str__(self) -> str:
        return f"{self.title}: {self.words}\n" + ",  ".join(map(plain, self.statements))


@dataclass(frozen=True)
class Cited:
    """A theorem that is used and not proved, and is marked so. `statement` is a `(lhs, relation, rhs)`.

    Its `hypotheses` are statements or chains, which must be proved under the model. `provided` are the conditions that
    no algebra can check, such as that the observations are independent. Both join the topic's assumptions.
    """

    words: str
    statement: tuple[Any, str, Any] | None = None
    hypotheses: Sequence[Lines | Step | tuple[Any, str, Any]] = ()
    provided: Sequence[Assumption] = ()

    @property
    def grounds(self) -> list[Words]:
        """The sentences that say why the theorem applies."""
        statements = [one if isinstance(one, tuple) else one.statement for one in self.hypotheses]
        sentences = {"It applies here because {}.": statements, "We must assume that {}.": self.provided}
        return [say(sentence, listed(parts)) for sentence, parts in sentences.items() if parts]

    def __str__(self) -> str:
        statement = [plain(self.statement)] if self.statement else []
        return "\n".join([f"Cited: {self.words}", *statement, *self.grounds])


@dataclass(frozen=True)
class AssumedHere:
    """Closes a topic with what it assumed. Its own suppositions stay where the text makes them, and may end there."""

    assumptions: tuple[Assumption, ...]
    supposes: bool

    @property
    def rest(self) -> list[str]:
        return ["the conditions stated above"] * self.supposes

    def __str__(self) -> str:
        return f"Assumed here: {'; '.join([*map(str, self.assumptions), *self.rest])}."
