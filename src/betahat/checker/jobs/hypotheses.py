"""What each accepted step rests on, and where the text states it. Nothing here bears on a status."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.jobs.links import Link, Outcome
from betahat.checker.jobs.modelling import THE_MODEL
from betahat.checker.jobs.record import Record, Supposed
from betahat.checker.meanings.scope import Scope
from betahat.checker.readings.clues import EQUATION
from betahat.checker.report import ARITHMETIC, ASSUMPTION, DISTRIBUTION, GIVEN, LONGEST_SOURCE, Hypothesis, Step
from betahat.checker.text.lines import Line, Sentence
from betahat.model import Assumption
from betahat.model import assumptions as names
from betahat.proof.verdict import PROVED, TESTED

Origin = Line | Sentence

_LAWS = (m.HasMean, m.HasCovariance, m.IsNormal, m.IsRandom, m.IsFixed)
# For a fact of the standard model: the option that pins it, and the clue by which words declare it.
_DECLARED: dict[str, tuple[str, tuple[str, object]]] = {
    names.FULL_RANK: ("model", ("X", "independent")),
    names.INTERCEPT: ("intercept", ("intercept", True)),
    names.FIXED_X: ("regressors", ("regressors", "fixed")),
    names.RANDOM_X: ("regressors", ("regressors", "random")),
    names.NORMAL_ERRORS: ("errors", ("topic", "normal")),
    names.ERROR_COVARIANCE: ("errors", ("", "")),
}


@dataclass(frozen=True)
class Judged:
    """A link with what was in force at it: the facts, and the values that variables had been given."""

    link: Link
    outcome: Outcome
    facts: tuple[Assumption, ...]
    values: tuple[Supposed, ...]

    @classmethod
    def now(cls, record: Record, link: Link, outcome: Outcome) -> Judged:
        return cls(link, outcome, record.assumptions(), tuple(each for each in record.supposed if each.value))


def _needed(scope: Scope, judged: Judged) -> list[Assumption]:
    """Trials do not say what they needed, so a tested step rests on all that is assumed of its variables."""
    outcome = judged.outcome
    if outcome.status not in (PROVED, TESTED):
        return []
    sides = [side.value for side in outcome.sides]
    variables = {each for side in sides for each in m.free(side) if not each.is_integer}
    is_random = outcome.kind == DISTRIBUTION or has_moment(*sides)
    facts = list(outcome.verdict.used) if outcome.verdict is not None else []
    if outcome.status == TESTED and outcome.kind != ARITHMETIC:
        facts += [f for f in judged.facts if variables & f.names and (is_random or not isinstance(f, _LAWS))]
    variables |= {scope.m.sigma} if is_random else set()
    facts += [m.Equal(*each.value) for each in judged.values if each.value and variables & m.free(each.value[0])]
    return facts + [fact for variable, fact in scope.built_in.items() if variable in variables]


def _is_pinned(scope: Scope, fact: Assumption) -> bool:
    option = _DECLARED.get(fact.name, ("model",))[0]
    is_set = scope.options.model is not None or getattr(scope.options, option) is not None
    return is_set and fact in scope.m.assumptions


def _origin(scope: Scope, fact: Assumption, line: Line, model: Line | None) -> Origin | None:
    if stated := scope.origin_of(fact, line):
        return stated
    if fact.name == names.INTERCEPT and model and scope.clues.answers("intercept", EQUATION) == [True]:
        return model
    return scope.clues.heard.get(_DECLARED[fact.name][1]) if fact.name in _DECLARED else None


def _given(origin: Origin, facts: Sequence[str]) -> Step:
    span, message = origin.span, f"assumed from the words: {'; '.join(facts)}"
    source = span.text[:LONGEST_SOURCE]
    return Step(
        span.line, source, GIVEN, message, span.file, span.column, facts=tuple(facts), kind=ASSUMPTION,
        problem=origin.problem,
    )  # fmt: skip


class Hypotheses:
    """Those of a whole document, gathered problem by problem."""

    def __init__(self) -> None:
        self._needed: dict[str, Hypothesis] = {}
        self._worded: dict[int, tuple[Origin, dict[str, None]]] = {}

    def add(self, scope: Scope, steps: Sequence[Judged]) -> None:
        model = next((each.link.line for each in steps if each.outcome.message == THE_MODEL), None)
        for judged in steps:
            line, needed = judged.link.line, _needed(scope, judged)
            for fact in needed:
                self._need(str(fact), _origin(scope, fact, line, model), _is_pinned(scope, fact))
            values = (m.Equal(*each.value) for each in judged.values if each.value)
            for fact in (*judged.facts, *values, *needed):
                origin = _origin(scope, fact, line, model)
                if origin and (isinstance(origin, Sentence) or not origin.statement.relations):
                    self._worded.setdefault(origin.sentence, (origin, {}))[1][str(fact)] = None

    def _need(self, words: str, origin: Origin | None, pinned: bool) -> None:
        if words not in self._needed or not self._needed[words].stated:
            span = origin and origin.span
            self._needed[words] = Hypothesis(words, True, span.line, span.file) if span else Hypothesis(words, pinned)

    @property
    def needed(self) -> tuple[Hypothesis, ...]:
        return tuple(sorted(self._needed.values(), key=lambda each: (not each.stated, each.line or 0)))

    def worded(self) -> Iterator[tuple[int, Step]]:
        """A step for each sentence whose words put something in force, with the sentence's number."""
        for number, (origin, facts) in sorted(self._worded.items()):
            yield number, _given(origin, list(facts))
