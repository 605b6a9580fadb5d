"""The equation of a model. That of the problem's own is given; any other defines its response or its error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from betahat import model as m
from betahat.checker.declarations.forms import Subject
from betahat.checker.formulas.lines import STATED, Role
from betahat.checker.formulas.symbols import factors, name_of, symbols_in, target_of, written
from betahat.checker.judging.introducing import introduce, is_fresh
from betahat.checker.judging.links import Link, Modelled, Outcome, both_sides
from betahat.checker.judging.record import Record, origin_of
from betahat.checker.meanings.out_of_sample import new_error
from betahat.checker.meanings.scope import Definition, Mark
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.checker.setting.equations import equation_in, is_layout
from betahat.checker.setting.inference import main_equation
from betahat.checker.setting.usage import PASSAGE
from betahat.model import ShapeError
from betahat.model import assumptions as names
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED
from betahat.reader import syntax as s


def as_model(record: Record, link: Link, as_claim: Callable[[Link], Outcome]) -> Outcome | None:
    """None where the link is no model."""
    scope, line = record.scope, link.line
    equation, main = equation_in(line.statement), main_equation(scope.usage)
    if link.sign != "=" or line.role is Role.MAYBE or (line.role is not Role.GIVEN and scope.usage.has(PASSAGE)):
        return None
    has_error = equation and equation.error and not equation.fit or is_layout(line.statement)
    if not (has_error and isinstance(link.right, s.Sum)):
        return _other_form(record, link) if scope.regression else None
    terms = link.right.terms
    response, error = target_of(link.left), target_of(terms[-1])
    ours = (
        scope.regression
        and equation
        and equation.error in scope.letters.errors
        and equation.response in scope.letters.responses
    )
    if (
        not ours
        and response
        and is_fresh(record, response)
        and (line.role is not Role.CLAIM or "independent" in scope.properties_of(response.name))
    ):
        _replicate(record, link.left, terms)
        outcome = replace(introduce(record, link, response, link.right), kind=ASSUMPTION)
        record.explain(*(side.value for side in outcome.sides if not scope.regression))
        return outcome
    if not ours and error and is_fresh(record, error) and error.name not in scope.seen:
        rest = terms[:-1]
        return introduce(record, link, error, s.Sum(link.right.span, ("+", *"-" * len(rest)), (link.left, *rest)))
    outcome = as_claim(link)
    if outcome.status in (PROVED, TESTED) and ours and equation and (line.role is not Role.CLAIM or equation == main):
        record.restate(origin_of(line), *record.defaults(names.INTERCEPT) * equation.intercept)
        return replace(outcome, status=GIVEN, message="the model", kind=ASSUMPTION, modelled=Modelled.OWN)
    stated = (line.role is not Role.CLAIM or equation == main) and not isinstance(outcome.error, ShapeError)
    if outcome.status not in (PROVED, TESTED, GIVEN) and ours and stated:
        if not scope.usage.has("omitted variables"):
            record.doubt_model(line, Subject.SAMPLE if equation != main else Subject.MODEL)
        return Outcome(GIVEN, "a model", ASSUMPTION, modelled=Modelled.OTHER)
    return outcome


def _replicate(record: Record, response: s.Node, terms: tuple[s.Node, ...]) -> None:
    """y* = Xβ + ε* is a new sample at the same design, if its errors are independent: as declared, or as ε_new is."""
    scope, error = record.scope, written(terms[-1])
    mean = [*map(name_of, factors(terms[0]))]
    if not (scope.regression and error and mean == ["X", scope.letters.coefficient]):
        return
    symbol, errors = error.symbol, scope.letters.errors
    independent = "independent" in scope.properties_of(symbol.name) | scope.properties_of(name_of(response))
    is_own = symbol.letter in errors and symbol.name not in errors and symbol.accent != "hat"
    if is_own and (independent or "new" in (symbol.sub, symbol.sup)):
        scope.state.definitions[symbol.name] = Definition(new_error(scope, symbol.name, scope.m.n))


def _other_form(record: Record, link: Link) -> Outcome | None:
    """y = f(x) + ε and log y = … + ε are models that we do not follow, and y = Xβ may be only the form of a line."""
    scope, line = record.scope, link.line
    left, right = ([found.symbol for found, _ in symbols_in(node)] for node in (link.left, link.right))
    transformed = len(left) == 2 and left[0].name in ("log", "ln")
    if not (link.closes and right and (written(link.left) or transformed)) or line.role is Role.CLAIM:
        return None
    responses, errors = scope.letters.responses, scope.letters.errors
    if left[-1].letter not in responses or left[-1].accent or left[-1].sup or left[-1].sub[:1].isdigit():
        return None
    if any(symbol.letter in {*responses, "e", "H", "M", "P"} or symbol.accent == "bar" for symbol in right):
        return None
    has_error = right[-1].letter in errors and not right[-1].accent and isinstance(link.right, s.Sum)
    estimated = any(symbol.accent or (symbol.letter == "b" and symbol.sub) for symbol in right)
    if (has_error and estimated) or not (has_error or line.role in STATED):
        return None
    state = scope.state
    built = scope.first(lambda: both_sides(scope, link))
    guessed, scope.state = scope.marked(Mark.GUESS), state
    if isinstance(built.error, ShapeError) and not (transformed or guessed):
        return None
    if built.value and record.plausible(built.value[0].value, built.value[1].value):
        return None
    if built.value and estimated and not record.plausible(built.value[1].value, m.Entry(scope.m.fitted, scope.m.i)):
        return None
    if has_error and {symbol.name for symbol in right} == {"X", scope.letters.coefficient, right[-1].name}:
        return None
    if has_error or not estimated:
        record.doubt_model(line, Subject.SAMPLE)
    own = built.value and not record.foreign(built.value[1].value) and not transformed
    if has_error and own and line.role is Role.OPEN and main_equation(scope.usage):
        return Outcome(UNDECIDED, "this does not follow from the model, but it may be another model", ASSUMPTION)
    return Outcome(GIVEN, "a model", ASSUMPTION, modelled=Modelled.OTHER)
