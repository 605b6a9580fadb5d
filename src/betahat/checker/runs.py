"""Judging one problem under each reading that its clues leave open, and keeping the one with fewest faults."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from betahat.checker.jobs import definitions
from betahat.checker.jobs.hypotheses import Judged
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.jobs.record import Supposed
from betahat.checker.judge import Judge
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Restart
from betahat.checker.memory import Memory
from betahat.checker.readings.problems import Problem
from betahat.checker.readings.setting import Options
from betahat.checker.report import CARRIED, GIVEN, Step
from betahat.checker.steps import step_of, unreadable
from betahat.checker.text.lines import Line
from betahat.model import Equal, Expr
from betahat.proof.verdict import UNDECIDED, WRONG
from betahat.reader import syntax as s

MOST_READINGS = 24


@dataclass
class Run:
    """One problem, judged under one set of answers. Steps are made only for the run that is kept."""

    judge: Judge
    steps: list[Callable[[], Step]] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)  # The one in which each step stands.
    judged: list[Judged] = field(default_factory=list)
    outcomes: list[tuple[Link, Outcome]] = field(default_factory=list)
    faults: set[int] = field(default_factory=set)
    undecided: set[int] = field(default_factory=set)
    carried: set[int] = field(default_factory=set)
    open: dict[str, None] = field(default_factory=dict)  # The questions on which a fault may rest.

    def append(self, step: Callable[[], Step], line: Line | None) -> None:
        self.steps.append(step)
        self.sentences.append(line.sentence if line else -1)

    def add(self, link: Link, outcome: Outcome, rival: Run | None) -> None:
        """A step that failed in the rival is no better for being given here, and only a wrong one for being carried."""
        self.judged.append(judged := Judged.now(self.judge.record, link, outcome))
        self.append(step_of(self.judge, link, outcome, judged.facts), link.line)
        self.outcomes.append((link, outcome))
        step = id(link.relation)
        if outcome.undoes:  # One spoilt side breaks two links, which must not outweigh a reading that breaks one.
            return
        if outcome.status in (WRONG, UNDECIDED) or (outcome.status == GIVEN and rival and step in rival.faults):
            self.faults.add(step)
            self.undecided |= {step} if outcome.status == UNDECIDED else set()
            self.open |= dict.fromkeys(_questions_behind(self.judge.scope, outcome))
        elif outcome.status == CARRIED:
            self.carried.add(step)
            if rival and step not in rival.carried | (rival.faults - rival.undecided):
                self.faults.add(step)


def _questions_behind(scope: Meaning, outcome: Outcome) -> list[str]:
    """Those that the step asked, and after a refutation also those that fixed the model."""
    marks = scope.state.marks.union(*(side.marks for side in (outcome.left, outcome.right) if side))
    asked = sorted(name for kind, name in marks if kind == "question")
    return asked + sorted(scope.general) if outcome.refuted or "as we read it" in outcome.message else asked


def _scope(
    problem: Problem, options: Options, memory: Memory, answers: dict[str, Any], sizes: dict[Expr, Expr]
) -> Meaning:
    scope = Meaning(problem.clues, options, answers, sizes)
    for key, (line, target, body) in memory.definitions.items():
        scope.pending[key] = partial(definitions.make_elsewhere, scope, line, target, body, True)
    return scope


def _run(problem: Problem, scope: Meaning, memory: Memory, rival: Run | None) -> Run | None:
    """None once it has as many faults as its rival."""
    run = Run(judge := Judge(scope, memory.assumed + problem.lines))
    if problem.follows and memory.record and memory.record.scope.m is scope.m:
        judge.record.ledger.books = list(memory.record.ledger.books)
    if problem.chapter and memory.record and memory.record.scope.m.X == scope.m.X:  # Its equations may still be meant.
        equations = (fact for fact in memory.record.assumptions() if isinstance(fact, Equal))
        judge.record.lapsed += [Supposed(fact, None) for fact in equations if fact not in scope.m.assumptions]
    for line in memory.assumed:
        list(judge.line(line))
    for entry in problem.entries:
        if isinstance(entry, s.Table):
            judge.record.ledger.table(entry, partial(_bare_meaning, scope), scope.m)
        elif isinstance(entry, s.Unreadable):
            run.append(partial(unreadable, entry), None)
        elif not entry.statement.relations and isinstance(side := entry.statement.sides[0], s.Unreadable):
            run.append(partial(unreadable, side, entry.problem), entry)
        else:
            for link, outcome in judge.line(entry):
                run.add(link, outcome, rival)
                if rival and len(run.faults) >= len(rival.faults):
                    return None
    return run


def _bare_meaning(scope: Meaning, node: s.Node) -> Expr | None:
    scope.observation, scope.moving = None, False
    return scope.first(partial(scope.build, node)).value


def _settled_run(
    problem: Problem, options: Options, memory: Memory, answers: dict[str, Any], rival: Run | None
) -> Run | None:
    """Start again whenever a later line reveals a size that an earlier one left open."""
    sizes: dict[Expr, Expr] = {}
    while True:
        scope = _scope(problem, options, memory, answers, sizes)
        try:
            return _run(problem, scope, memory, rival)
        except Restart:
            sizes = scope.kept_sizes()


def best_run(problem: Problem, options: Options, memory: Memory) -> Run:
    """Change one open answer at a time, and keep the change only if fewer steps fail."""
    answers: dict[str, Any] = {}
    best = _settled_run(problem, options, memory, answers, None)
    assert best
    tried: set[tuple[str, Any]] = set()
    while best.faults and len(tried) < MOST_READINGS:
        questions = best.judge.scope.questions
        changes = ((question, answer) for question in best.open for answer in questions.get(question, ())[1:])
        change = next((change for change in changes if change not in tried), None)
        if change is None:
            break
        tried.add(change)
        if run := _settled_run(problem, options, memory, answers | dict([change]), best):
            best, answers = run, answers | dict([change])
    return best
