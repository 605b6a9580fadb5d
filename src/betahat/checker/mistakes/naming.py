"""Naming the mistake in a wrong step. A name is given only with a repaired step that the prover confirms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from betahat import model as m
from betahat.checker.diagnosis import Mistake, Slip
from betahat.checker.formulas.symbols import SIGNS
from betahat.checker.mistakes.numbers import numeric_mistake
from betahat.checker.mistakes.parts import sites, visible
from betahat.checker.mistakes.rules import RULES
from betahat.checker.mistakes.rules.inverses import is_singular_inverse
from betahat.checker.mistakes.search import OutOfTrials, Search
from betahat.checker.mistakes.truth import is_true
from betahat.checker.report import ARITHMETIC
from betahat.errors import BetahatError

MOST_PARTS = 200
_DIRECTION = "inequality-direction"


def _first(*searches: Callable[[], Iterator[Mistake | None]]) -> Mistake | None:
    with suppress(OutOfTrials):
        return next(filter(None, (found for search in searches for found in search())), None)
    return None


@lru_cache(maxsize=128)
def _by_rules(search: Search) -> Mistake | None:
    """A wrong step comes again after each edit of its problem, and in many submissions."""
    return _first(search.by_rules)


def _of_distribution(slip: Slip) -> Mistake | None:
    """The mean or the variance, whichever alone is wrong."""
    step = slip.step
    if step.rhs is None or step.variance is None:
        return None
    pairs = [(m.Expectation(step.lhs), step.rhs), (m.Variance(step.lhs), step.variance)]
    wrong = [pair for pair in pairs if not is_true(*pair, step.assumptions)]
    if len(wrong) != 1 or not (found := (search := Search(slip, wrong[0])).placed(_by_rules(search))):
        return None
    if wrong[0] is pairs[0]:
        return replace(found, lhs=None)
    due = "" if found.rhs is None else f": the variance is {m.text(found.rhs)}"
    return replace(found, message=found.message + due, lhs=None, rhs=None)


def _of_inequality(slip: Slip) -> Mistake | None:
    step, sign = slip.step, SIGNS.get(slip.step.relation, "")
    if sign not in ("<", "<=", ">", ">=") or step.lhs is None or step.rhs is None:
        return None
    if is_true(step.rhs, step.lhs, step.assumptions, sign):
        return Mistake(_DIRECTION, RULES[_DIRECTION].message, step.rhs, step.lhs)
    return None


def _of_equation(slip: Slip) -> Mistake | None:
    step = slip.step
    lhs, rhs = (
        slip.meaning(node) if side is None else side for side, node in ((step.lhs, slip.left), (step.rhs, slip.right))
    )
    if any(side is not None and next(islice(sites(side), MOST_PARTS, None), None) for side in (lhs, rhs)):
        return None
    search = Search(slip, (lhs, rhs))
    if lhs is None or rhs is None:
        return _first(search.by_syntax)
    if 0 not in (lhs, rhs) and m.shape(lhs) != m.shape(rhs):
        return search.placed(_first(search.by_laws, search.by_syntax, search.by_rules))
    singular = step.counterexample is None and any(
        is_singular_inverse(node, search.context(1)) for node in visible(rhs)
    )
    return search.placed(_first(search.by_undoing, search.by_syntax) if singular else _by_rules(search))


def name_mistake(slip: Slip) -> Mistake | None:
    step = slip.step
    with suppress(BetahatError):  # A repair that cannot be built leaves the step wrong and unnamed.
        if step.kind == ARITHMETIC:
            return numeric_mistake(slip)
        if step.variance is not None:
            return _of_distribution(slip)
        return _of_equation(slip) if step.relation in ("=", "≡", ":=") else _of_inequality(slip)
    return None
