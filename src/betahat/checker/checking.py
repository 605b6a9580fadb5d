"""Checking a whole document: one reading for each problem, and a report of every step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import merge
from operator import itemgetter
from pathlib import Path
from typing import Any

from betahat import notation as notations
from betahat.checker.faults.tempering import is_unexplained, misreadings, temper
from betahat.checker.jobs.hypotheses import Hypotheses
from betahat.checker.memory import Memory
from betahat.checker.readings.problems import problems_of
from betahat.checker.readings.setting import Options
from betahat.checker.report import Reading, Report, Step
from betahat.checker.runs import Run, best_run
from betahat.checker.steps import describe
from betahat.errors import BetahatError, unknown
from betahat.model import LinearModel, ShapeError
from betahat.reader import read_document, read_file
from betahat.reader import syntax as s

WORDY_TEXT, LONG_TEXT = 300, 800  # Words. So much prose gives symbols meanings that we do not see.
LOST_IN_PROBLEM, LOST_IN_DOCUMENT = 3, 6  # Chains that we cannot follow, from which on refutations are tempered.


def _runs(document: s.Document, options: Options) -> Iterator[Run]:
    memory = Memory()
    for number, problem in enumerate(problems_of(document)):
        memory.open(problem, first=not number)
        options.pin(problem.clues)
        run = best_run(problem, options, memory)
        memory.close(problem, not number, run.judge.record, run.outcomes)
        yield run


def _checked(document: s.Document, options: Options) -> Iterator[tuple[Run, list[Step]]]:
    runs = [run for run in _runs(document, options) if run.steps]
    lost = [misreadings(run.outcomes) for run in runs]
    words = sum(item.text.count(" ") for item in document.items if isinstance(item, s.Prose))
    misfits = sum(
        link.opens and isinstance(outcome.error, ShapeError) for run in runs for link, outcome in run.outcomes
    )
    unsure = sum(lost) >= (LOST_IN_DOCUMENT if words < LONG_TEXT else 1)
    unsure = unsure or (words >= WORDY_TEXT and misfits > 0 and misfits + sum(lost) > 1)
    for run, own in zip(runs, lost, strict=True):
        if unsure or own >= LOST_IN_PROBLEM:
            temper(run.outcomes)
        steps = [make() for make in run.steps]
        if is_unexplained(run.outcomes, steps):
            temper(run.outcomes, named={(step.line, step.column) for step in steps if step.mistake})
            steps = [make() for make in run.steps]
        yield run, steps


def options_of(model: LinearModel | None, notation: Any, pinned: dict[str, Any]) -> Options:
    for name in pinned.keys() - {"n", "k", "intercept", "errors", "regressors"}:
        raise unknown("option", name, ("n", "k", "intercept", "errors", "regressors", "model", "notation"))
    given = {name: value for name, value in pinned.items() if value is not None}
    pinned_model = model or LinearModel(**given)  # It refuses what is not valid.
    if (pinned_model.n - pinned_model.p).is_Integer and pinned_model.n < pinned_model.p:
        raise BetahatError(f"with n = {pinned_model.n}, X cannot have {pinned_model.p} independent columns")
    return Options(model, None if notation is None else notations.load(notation), **given)


def check_document(
    document: s.Document, model: LinearModel | None = None, notation: Any = None, in_words: bool = False, **pinned: Any
) -> Report:
    """`model` pins the whole model; n, k, intercept, errors and regressors pin one thing each.

    With `in_words`, a hypothesis that is taken from words is a step too. Marking looks at formulas alone.
    """
    numbered: list[tuple[int, Step]] = []
    readings: list[Reading] = []
    hypotheses = Hypotheses()
    for run, own in _checked(document, options_of(model, notation, pinned)):
        numbered += zip(run.sentences, own, strict=True)
        hypotheses.add(run.judge.scope, run.judged)
        reading = replace(describe(run.judge), problem=own[0].problem, line=own[0].line)
        if not readings or readings[-1].summary != reading.summary:
            readings.append(reading)
    steps = (step for _, step in merge(hypotheses.worded() if in_words else (), numbered, key=itemgetter(0)))
    return Report(tuple(steps), tuple(readings), document.name, notation, hypotheses.needed)


def check(
    text: str, format: str | None = "tex", *, name: str = "<text>", macros: Sequence[str | Path] = (), **options: Any
) -> Report:
    """Judge every step of a text. The options are those of `check_document`."""
    return check_document(read_document(text, format, name, macros), in_words=True, **options)


def check_file(
    path: str | Path, format: str | None = None, *, macros: Sequence[str | Path] = (), **options: Any
) -> Report:
    """Judge every step of a file, or of standard input for "-"."""
    return check_document(read_file(path, format, macros), in_words=True, **options)
