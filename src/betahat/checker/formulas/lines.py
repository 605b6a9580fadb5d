"""What the checker works on: a line is one statement of a formula, with the role that is declared for it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from betahat.checker.formulas.symbols import Written, spelled_in, symbols_in
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import walk


class Role(Enum):
    """Each value is the word that declares it."""

    OPEN = ""  # Its form decides.
    DEFINE = "define"
    ASSUME = "assume"
    SUPPOSE = "suppose"  # Assumed until `end`.
    GIVEN = "given"  # Part of the set-up, if its form allows that, and otherwise a claim.
    CLAIM = "claim"
    RULE = "rule"  # A claim whose letters are its own.
    MAYBE = "maybe"  # It may not be asserted, so it is never called wrong.
    SKIP = "skip"


LAID_DOWN = (Role.DEFINE, Role.ASSUME, Role.SUPPOSE)
STATED = (*LAID_DOWN, Role.GIVEN)


@dataclass(eq=False)
class Line:
    """`continued` is the line whose last side is this one's first. `problem` is the title that it stands under.

    An `aside` is said beside its host; a `label` stands under a brace. One that is `declared` is in no formula.
    """

    statement: s.Statement
    display: bool = False
    paragraph: int = 0
    problem: str = ""
    role: Role = Role.OPEN
    continued: Line | None = None
    aside: bool = False
    label: bool = False
    declared: bool = False
    worded: bool = False  # It is declared by the words at its span.
    set_off: bool = False  # It is part of a display, perhaps as an aside.
    in_sentence: bool = False  # Words run up to it, or on from it.
    closes_sentence: bool = False

    @cached_property
    def nodes(self) -> list[s.Node]:
        return [node for side in self.statement.sides for node in walk(side)]

    @cached_property
    def symbols(self) -> list[Written]:
        return [found for side in self.statement.sides for found, _ in symbols_in(side)]

    @cached_property
    def names(self) -> set[str]:
        return spelled_in(*self.statement.sides)

    @cached_property
    def has_dots(self) -> bool:
        return any(isinstance(node, s.Dots) for node in self.nodes)

    @property
    def span(self) -> Span:
        return self.statement.span

    @property
    def is_step(self) -> bool:
        """Whether it asserts something, or may. Declarations count such lines, and pass over the rest."""
        return bool(self.statement.relations) or isinstance(self.statement.sides[0], s.Unreadable)


Entry = Line | s.Table | s.Unreadable | s.Heading | s.Prose | s.Directive
