"""What one problem hands on to the next: its clues, conventions, definitions and assumptions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from betahat.checker.jobs import definitions
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.jobs.modelling import THE_MODEL
from betahat.checker.jobs.record import Record
from betahat.checker.readings.clues import HINT, IMPLIED, STATED, Clues
from betahat.checker.readings.problems import Problem
from betahat.checker.report import ASSUMPTION
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import Target
from betahat.reader import syntax as s

_CONVENTION = re.compile(r"counts \w|first|order|rows")
_LASTING = ("residuals", "ss_residual", "ss_regression")  # Once a formula has said so, later problems keep to it.
MOST_RECALLED = 12


@dataclass
class Memory:
    """What earlier problems hand on: their definitions, and the lines that stated what is still assumed."""

    definitions: dict[str, tuple[Line, Target, s.Node]] = field(default_factory=dict)
    assumed: list[Line] = field(default_factory=list)
    record: Record | None = None
    roles: dict[str, str] = field(default_factory=dict)
    preamble: list[Line] = field(default_factory=list)  # What is assumed before the first numbered problem.
    conventions: Clues = field(default_factory=Clues)
    earlier: Clues | None = None  # Those of the last problem that said anything of its model.

    def open(self, problem: Problem, first: bool) -> None:
        """Add to a problem's clues what it inherits, and forget what it introduces anew."""
        clues, own = problem.clues, Clues()
        own.absorb(clues)
        if self.earlier:
            _inherit(clues, self.earlier, problem.follows, problem.chapter)
        if problem.follows or problem.chapter:
            _keep_conventions(clues, self.conventions)
        _note_conventions(self.conventions, own, first)
        if own.equations or own.votes:
            self.earlier = own
        described = {name for name, _ in own.properties} | own.shapes.keys()
        self.definitions = {key: made for key, made in self.definitions.items() if made[1].name not in described}
        if not clues.equations:
            clues.roles = {name: role for name, role in self.roles.items() if name not in clues.assigned} | clues.roles
        self.assumed = self.assumed[-MOST_RECALLED:] if problem.follows else list(self.preamble)

    def close(self, problem: Problem, first: bool, record: Record, outcomes: Sequence[tuple[Link, Outcome]]) -> None:
        for link, outcome in outcomes:
            if outcome.defines:
                self.definitions[definitions.key_of(outcome.defines[0])] = (link.line, *outcome.defines)
            elif _is_assumption(outcome) and link.line not in self.assumed:
                self.assumed.append(link.line)
        if first and not any(line.problem for line in problem.lines):
            self.preamble = self.assumed[:MOST_RECALLED]
        self.record = record
        self.roles |= {name: role for name, role in record.scope.state.answers.items() if role in _LASTING}


def _is_assumption(outcome: Outcome) -> bool:
    """Other than the model, which the clues carry on."""
    return outcome.kind == ASSUMPTION and bool(outcome.left) and outcome.message != THE_MODEL


def _inherit(clues: Clues, earlier: Clues, follows: bool, chapter: bool) -> None:
    """A problem keeps what an earlier one declared, where it says nothing itself."""
    silent = not clues.answers("design") or clues.answers("design")[:1] == earlier.answers("design")[:1]
    for question, votes in earlier.votes.items():
        if question in ("order", "rows") or silent and (follows or question not in ("n", "columns")):
            kept = follows and not clues.answers(question) and not (chapter and question == "design")
            rank = min(rank for rank, _ in votes) if kept else HINT
            for answer in earlier.answers(question):
                clues.vote(question, answer, rank)
    if silent and not clues.equations:
        clues.equations += earlier.equations
    clues.roles, clues.heard = earlier.roles | clues.roles, earlier.heard | clues.heard
    if follows:
        anew = {name for name, _ in clues.properties if chapter and name != "X"}
        clues.shapes = {name: shape for name, shape in earlier.shapes.items() if name not in anew} | clues.shapes
        clues.properties |= {said for said in earlier.properties if said[0] not in anew}
        clues.topics |= earlier.topics & {"normal", "other", "regression"}


def _note_conventions(conventions: Clues, own: Clues, first: bool) -> None:
    """The model that a text opens with is the likeliest one for the rest."""
    if not conventions.equations:
        conventions.equations += [equation for equation in own.equations if equation.matrix and equation.error][:1]
    questions = [question for question in own.votes if _CONVENTION.fullmatch(question)]
    for question in [*questions, "design", "intercept"] if first else questions:
        if own.answers(question, STATED):
            conventions.votes[question] = own.votes[question]


def _keep_conventions(clues: Clues, conventions: Clues) -> None:
    """The letters of a text's model, and its way of counting, hold in each later section that states none."""
    clues.equations += [] if any(equation.error for equation in clues.equations) else conventions.equations
    for question in conventions.votes:
        if not clues.answers(question, STATED):
            rank = IMPLIED if (question, conventions.answers(question)) == ("intercept", [False]) else HINT
            clues.votes[question] = [(rank, answer) for answer in conventions.answers(question)] + clues.votes[question]
