"""What the parts of a script hand on to later ones: definitions, meanings, and what is still assumed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.script import ScriptEntry
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.formulas.symbols import Target, family_name
from betahat.checker.judging.blame import MOST_LOST
from betahat.checker.judging.judge import Judge
from betahat.checker.judging.links import Judged, Modelled
from betahat.checker.meanings.definitions import key_of
from betahat.checker.meanings.hypotheses import Hypothesis
from betahat.checker.report import ASSUMPTION, IDENTITY
from betahat.checker.setting.problems import Part
from betahat.model import Equal
from betahat.proof.verdict import UNDECIDED
from betahat.reader import syntax as s

MOST_RECALLED = 24


@dataclass
class Inheritance:
    """`assumed` are the entries that stated what is still assumed, and `judge` is that of the last part."""

    uses: Counter[str] = field(default_factory=Counter)  # In how many lines of the whole text each name stands.
    definitions: dict[str, tuple[Line, Target, s.Node]] = field(default_factory=dict)
    meanings: dict[str, d.Meaning] = field(default_factory=dict)
    assumed: list[ScriptEntry] = field(default_factory=list)
    preamble: list[ScriptEntry] = field(default_factory=list)
    shared: set[str] = field(default_factory=set)  # The names that have their meaning before the first problem.
    judge: Judge | None = None
    lost: int = 0  # The steps so far that we could not follow.

    def open(self, part: Part) -> None:
        recalled = [each for each in self.assumed if each not in self.preamble][-MOST_RECALLED:] if part.follows else []
        self.assumed = self.preamble + (_beyond_section(recalled) if part.apart else recalled)
        self.lost = self.lost if self.judge else int(part.wide)

    def close(self, part: Part, judge: Judge, lasting: Sequence[Judged], lost: int) -> None:
        self.judge, self.lost = judge, self.lost + lost
        for each in lasting:
            entry, outcome = each.entry, each.outcome
            if outcome and outcome.defines and isinstance(entry, Line):
                self.definitions[key_of(outcome.defines[0])] = (entry, *outcome.defines)
            elif isinstance(entry, d.Meaning):
                self.meanings[family_name(entry.symbol)] = entry
            elif entry not in self.assumed:
                for name in map(family_name, entry.symbols) if isinstance(entry, d.Described) and entry.shape else ():
                    if name not in part.usage.assigned:
                        self.definitions.pop(name, None)
                self.assumed.append(entry)
        if part.preamble:
            self.preamble = _beyond_section(self.assumed) if part.apart else list(self.assumed)
            self.shared = set(self.meanings)

    def is_recent(self, key: str) -> bool:
        """Whether the last part made or used this definition."""
        return bool(self.judge and key in self.judge.scope.state.definitions)

    def sums_of_squares(self) -> dict[str, str]:
        """A book keeps to one meaning of SSE and SSR."""
        answers = self.judge.scope.state.answers if self.judge else {}
        return {name: answers[name] for name in answers if name in ("SSE", "SSR", "ESS")}

    def equations(self) -> list[Hypothesis]:
        """Those that the last part assumed, which may still be meant."""
        stated = (each for each in self.judge.record.in_force() if each.stated) if self.judge else ()
        return [each for each in stated if isinstance(each.content, Equal) and not each.content.name]

    def read_by(
        self, part: Part, asked: Iterable[object], defined: Iterable[str], has_doubts: bool
    ) -> tuple[object, ...]:
        """All of this that a part's steps can turn on, given the names that it has looked for and has defined."""
        definitions = [
            (key, line.statement, line.span.text, line.role, line.display, line.continued, body, self.is_recent(key))
            for key, (line, _, body) in self.definitions.items()
            if key in asked
        ]
        assumed = [(entry, entry.span) for entry in self.assumed]
        found = (definitions, dict(self.meanings), self.shared, assumed, [self.uses[name] > 1 for name in defined])
        lost = min(self.lost, MOST_LOST + 1) if has_doubts else None
        if not (self.judge and (part.follows or part.apart)):
            return *found, lost
        solving = self.judge.solving
        solved = (solving.criterion, solving.parameters, part.usage.has("ridge", "weights") and solving.estimate())
        return (
            *found,
            lost,
            self.judge.scope.m,
            self.sums_of_squares(),
            self.judge.record.worksheet.books,
            solved,
            self.equations(),
        )


def _beyond_section(entries: list[ScriptEntry]) -> list[ScriptEntry]:
    """Unread words end with their section. Whether the next one has an intercept is settled by its own setting."""
    return [
        replace(each, choices=tuple(choice for choice in each.choices if choice != ("intercept", False)))
        if isinstance(each, d.Model)
        else each
        for each in entries
        if not isinstance(each, d.Unread)
    ]


def lasts(judged: Judged) -> bool:
    """Whether later parts may inherit it."""
    entry, outcome = judged.entry, judged.outcome
    if isinstance(entry, d.Declaration):
        kinds = (d.Described, d.Model, d.Unread, d.Faulty)
        return isinstance(entry, d.Meaning) or (isinstance(entry, kinds) and not entry.supposed)
    if not (outcome and isinstance(entry, Line)):
        return False
    assumed = outcome.kind == ASSUMPTION and outcome.left and outcome.modelled is not Modelled.OWN
    if entry.role is Role.GIVEN and outcome.status == UNDECIDED and outcome.kind == IDENTITY:
        return True  # A later part's setting may give it a meaning.
    return bool(outcome.defines or (assumed and entry.role is not Role.SUPPOSE))
