"""What the checker works on: a statement with the words round it, a sentence, and a segment between headings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from betahat.checker.text.cues import Mood
from betahat.checker.text.symbols import Written, symbols_in
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import walk


@dataclass(eq=False)
class Line:
    """`lead` is the sentence before this one. `continued` is the line whose last side is this one's first.

    An `aside` is said in brackets beside its host; a `label` stands under a brace, with no relation sign of its own.
    """

    statement: s.Statement
    display: bool = False
    before: str = ""
    after: str = ""
    lead: str = ""
    mood: Mood = Mood()
    sentence: int = 0
    paragraph: int = 0
    problem: str = ""
    continued: Line | None = None
    aside: bool = False
    label: bool = False
    loose: bool = False  # Words stand between it and the chain that it may go on with.

    @cached_property
    def nodes(self) -> list[s.Node]:
        return [node for side in self.statement.sides for node in walk(side)]

    @cached_property
    def symbols(self) -> list[Written]:
        return [found for side in self.statement.sides for found, _ in symbols_in(side)]

    @cached_property
    def has_dots(self) -> bool:
        return any(isinstance(node, s.Dots) for node in self.nodes)

    @property
    def span(self) -> Span:
        return self.statement.span

    @property
    def words(self) -> str:
        return f"{self.lead} {self.before} {self.after}"


@dataclass(eq=False)
class Sentence:
    """`sentence` is its number, as in a line. `parts` are where it was typed, each worked out only when needed."""

    text: str
    sentence: int
    paragraph: int
    problem: str
    parts: list[Callable[[], Span]]

    @cached_property
    def span(self) -> Span:
        return self.parts[0]().to(self.parts[-1]())


@dataclass
class Segment:
    """What stands between one heading and the next. `heading` is None at the start, and after a cut for length."""

    heading: s.Heading | None
    entries: list[Line | s.Table | s.Unreadable] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [entry for entry in self.entries if isinstance(entry, Line)]
