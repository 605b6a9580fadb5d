"""A step that the proof core has refuted, and what can be said for withholding a verdict on a step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from betahat import model as m
from betahat.checker.diagnosis import Mistake
from betahat.checker.formulas.symbols import is_literal, symbols_in, written
from betahat.checker.judging.links import Link, Outcome
from betahat.checker.judging.record import Record
from betahat.checker.meanings.scope import Mark
from betahat.checker.mistakes.truth import is_formal
from betahat.model import Expr

FUNCTIONS = frozenset(["E", "Var", "var", "Cov", "cov", "sd", "se", "tr", "log", "ln", "exp", "I", "n", "N"])
# No special case leads to these mistakes.
BLUNDERS = ("sign", "inverted-fraction", "lost-inverse", "lost-root", "inequality-direction")
MEANING, SIZE, HYPOTHESIS = "the meaning of", "the size of", "what is assumed of"


@dataclass(frozen=True)
class Needs:
    """What is missing about one symbol."""

    what: str
    name: str


@dataclass(frozen=True)
class Doubt:
    """Why a step is undecided, the guess that it turns on, and the declaration that would settle it."""

    message: str
    needs: str = ""
    fix: object = ""


def about(names: Iterable[str], message: str, what: str = MEANING) -> Doubt | None:
    """Of the first of the symbols, if there is any. It goes in the braces of the message."""
    if (name := min(names, default=None)) is None:
        return None
    shown = m.text(m.Variable(name, 1)) if name else "the left side"
    return Doubt(message.format(shown), f"{what} {shown}", Needs(what, name))


@dataclass(frozen=True)
class Refuted:
    record: Record
    link: Link
    outcome: Outcome
    name_mistake: Callable[[], Mistake | None]

    @property
    def values(self) -> list[Expr]:
        return [side.value for side in self.outcome.sides]

    @property
    def is_built(self) -> bool:
        """Both sides have values, and these have one shape."""
        return len(self.values) == 2 and not self.outcome.error

    def marked(self, *kinds: Mark) -> set[str]:
        """The names with such a mark, other than those that the text has explained."""
        marks = self.record.scope.state.marks.union(*(side.marks for side in self.outcome.sides))
        return {name for kind, name in marks if kind in kinds} - self.record.explained

    def foreign(self, *exprs: Expr) -> set[str]:
        return {each.name for each in self.record.foreign(*exprs)}

    @cached_property
    def namesakes(self) -> set[str]:
        """The names that we have given to two variables, as to the model's X and to one of the text's own."""
        counts = Counter(each.name for each in frozenset().union(*map(m.free, self.values)) if not each.is_Symbol)
        return {name for name, count in counts.items() if count > 1}

    @cached_property
    def spelled(self) -> list[set[str]]:
        """The names on each side, both with and without their subscripts."""
        sides = ([found.symbol for found, _ in symbols_in(node)] for node in (self.link.left, self.link.right))
        return [{name for symbol in symbols for name in (symbol.name, symbol.base.name)} for symbols in sides]

    @cached_property
    def is_slip(self) -> bool:
        """Whether it is one small edit from an identity that holds whatever its letters mean."""
        mistake = self.name_mistake()
        if not mistake or (self.link.opens and (written(self.link.left) or is_literal(self.link.right))):
            return False
        own = [side.value if side else None for side in (self.outcome.left, self.outcome.right)]
        lhs, rhs = (old if new is None else new for old, new in zip(own, (mistake.lhs, mistake.rhs), strict=True))
        if lhs is None or rhs is None or [lhs, rhs] == own or lhs == rhs:
            return False
        if self.link.opens and written(self.link.right) and self.spelled[0] == self.spelled[1]:
            return False  # d² = d states a property.
        return is_formal(lhs, rhs, [fact for fact in self.record.assumptions() if isinstance(fact, m.IsRandom)])
