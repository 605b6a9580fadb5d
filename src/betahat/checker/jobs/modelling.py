"""The job of a model's equation. It is given; if it is not our model, later refutations are in doubt."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from betahat.checker.jobs import definitions
from betahat.checker.jobs.links import Link, Outcome, both_sides
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.out_of_sample import new_error
from betahat.checker.meanings.scope import Definition
from betahat.checker.meanings.spellings import DATA
from betahat.checker.readings.inference import main_equation
from betahat.checker.readings.model_equation import model_equation
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.text.cues import CLAIM
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import (
    Symbol,
    Target,
    factors,
    name_of,
    symbols_in,
    target_of,
    written,
)
from betahat.model import ShapeError
from betahat.proof.verdict import PROVED, TESTED
from betahat.reader import syntax as s

THE_MODEL = "the model"
NOT_FOLLOWED = "the text's model is not one that we can follow"
_INDEPENDENT = re.compile(r"independent (?:\w+ )?(?:copy|rerun|repeat|replicat|draw|sample|of)|vectors are independent")
_FORM = re.compile(r"\b(?:form|line|model|system|equations?|relationship|fit|ideally|solve)\b", re.IGNORECASE)


def follows_model(scope: Meaning) -> bool:
    """Whether the text's main equation, if it has one, is a model that we can represent."""
    equation = main_equation(scope.clues)
    if not equation:
        return True
    extra_terms = equation.matrix and len(equation.terms) > 2 - equation.intercept
    return equation.plain and not extra_terms


def as_model(record: Record, link: Link, as_claim: Callable[[Link], Outcome]) -> Outcome | None:
    """The equation of the model is given. Another model's equation defines its error."""
    scope, equation = record.scope, model_equation(link.line.statement)
    if replica := _replica(record, link):
        return replica
    if not equation:
        return _other_model(record, link) if link.sign in ("=", "≈") else None
    if not equation.error or link.sign != "=":
        return None
    our_error = equation.error in scope.letters.errors
    if not our_error and isinstance(link.right, s.Sum) and (target := _new_symbol(scope, link.right.terms[-1])):
        rest = link.right.terms[:-1]
        body = s.Sum(link.right.span, ("+", *"-" * len(rest)), (link.left, *rest))
        return definitions.introduce(record, link, target, body) if target.name not in scope.pending else None
    outcome = as_claim(link)
    if outcome.status in (PROVED, TESTED):
        return replace(outcome, status=GIVEN, message=THE_MODEL, kind=ASSUMPTION)
    stated = link.line.mood.kind != CLAIM or equation is main_equation(scope.clues)
    if record.unsure or (our_error and stated and not isinstance(outcome.error, ShapeError)):
        if "omitted" not in scope.clues.topics:
            record.unsure = record.unsure or "the text has more than one model"
        return Outcome(GIVEN, "a model", ASSUMPTION)
    return outcome


def _replica(record: Record, link: Link) -> Outcome | None:
    """y* = Xβ + ε*, with errors that the words call independent, is a new sample at the same design."""
    scope, terms = record.scope, link.right.terms if isinstance(link.right, s.Sum) else ()
    response, error = written(link.left), written(terms[-1]) if len(terms) == 2 else None
    if not (response and error and link.sign == "=" and [*map(name_of, factors(terms[0]))][:1] == ["X"]):
        return None
    label = response.symbol._replace(letter="")
    alike = label.name and error.symbol._replace(letter="") == label and label.accent != "hat" and not label.sub
    ours = response.symbol.letter in scope.letters.responses and error.symbol.letter in scope.letters.errors
    near = (each for each in scope.clues.sentences if 0 <= each.sentence - link.line.sentence <= 1)
    fresh = any(_INDEPENDENT.search(each.text) for each in near)
    if not (alike and ours and fresh and (target := target_of(link.left))):
        return None
    scope.state.definitions[error.symbol.name] = Definition(new_error(scope, error.symbol.name, scope.m.n))
    return definitions.introduce(record, link, target, link.right)


def _new_symbol(scope: Meaning, node: s.Node) -> Target | None:
    target = target_of(node)
    if not target or definitions.standing_of(scope, target)[1] >= DATA:
        return None
    return None if definitions.key_of(target) in scope.state.definitions else target


def _response_and_terms(scope: Meaning, link: Link) -> tuple[list[Symbol], list[Symbol]] | None:
    """The symbols of the two sides, where one side is the response or its logarithm and the other has no response."""
    responses = scope.letters.responses
    left, right = ([found.symbol for found, _ in symbols_in(node)] for node in (link.left, link.right))
    if written(link.right) and right[0].name in responses:
        left, right = right, left
    elif not (written(link.left) or (len(left) == 2 and left[0].name in ("log", "ln"))):
        return None
    if not (left and right) or left[-1].letter not in responses or left[-1].accent or left[-1].sup:
        return None
    fitted = any(symbol.letter in {*responses, "e"} or symbol.accent == "bar" for symbol in right)
    return None if fitted else (left, right)


def _is_one_row(scope: Meaning, response: Symbol, terms: list[Symbol]) -> bool:
    """Once the model is stated, what it says of one observation is a claim."""
    numbered = re.fullmatch(r"[1-9]\d*|[nN]", response.sub) and response.sub == terms[-1].sub
    return bool(numbered and main_equation(scope.clues) and terms[0].letter == scope.letters.coefficient)


def _reads_as_model(scope: Meaning, line: Line, response: Symbol, terms: list[Symbol]) -> bool:
    """With an error term it must not be our own model. Without one, the words must speak of a form or a line."""
    letters, words = scope.letters, line.before[-80:]
    stating = line.mood.kind != CLAIM or bool(re.search(r"form *$|[Ii]deally", words))
    if terms[-1].letter not in letters.errors:
        wanted = re.compile(r"\bline\b") if _has_estimate(terms) else _FORM
        return stating and bool(wanted.search(words))
    ours = {symbol.name for symbol in terms} == {"X", letters.coefficient, terms[-1].name}
    if ours or _has_estimate(terms) or _is_one_row(scope, response, terms):
        return False
    return stating or letters.coefficient not in {symbol.letter for symbol in terms}


def _has_estimate(terms: list[Symbol]) -> bool:
    return any(symbol.accent or (symbol.letter == "b" and symbol.sub) for symbol in terms)


def _other_model(record: Record, link: Link) -> Outcome | None:
    """y = Xβ with no error is the form of a line, and log y = … + ε a model that we do not follow."""
    scope = record.scope
    if not (scope.regression and link.closes and (symbols := _response_and_terms(scope, link))):
        return None
    left, terms = symbols
    if len(terms) > 1 and terms[-2].capital and terms[-2].name in ("H", "M", "P", *scope.state.definitions):
        return None  # In y = … + Mε the error is not a term of its own.
    if not _reads_as_model(scope, link.line, left[-1], terms):
        return None
    state = scope.state
    built = scope.first(partial(both_sides, scope, link))
    guessed, scope.state = scope.marked("guess"), state
    if isinstance(built.error, ShapeError) and len(left) == 1 and not guessed:
        return None
    if built.value:
        lhs, rhs = (each.value for each in built.value)
        if record.plausible(lhs, rhs):
            return None
        if _has_estimate(terms) and not record.plausible(rhs, scope.m.fitted.at(scope.m.i)):
            return None
    if terms[-1].letter in scope.letters.errors or any(symbol.name == "H" for symbol in terms):
        record.unsure = record.unsure or NOT_FOLLOWED
    return Outcome(GIVEN, "a model", ASSUMPTION)
