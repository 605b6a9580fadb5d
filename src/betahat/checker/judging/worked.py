"""Lines that a fit by hand has and algebra has not: a row of the table as an equation, and row operations."""

from __future__ import annotations

import re
from functools import partial

from flint import fmpq_mat

from betahat.checker.formulas.symbols import is_literal, name_of, symbols_in, written
from betahat.checker.judging.links import Link, Outcome, both_sides
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.report import ARITHMETIC, ASSUMPTION, GIVEN
from betahat.model import free
from betahat.proof import evaluate
from betahat.proof.verdict import PROVED
from betahat.reader import syntax as s


def _is_observation(scope: Meaning, link: Link) -> bool:
    """110 = β₀ + 120β₁ + ε₁ gives the data of observation 1."""
    if not (link.sign in ("=", "≈") and link.opens and link.closes and isinstance(link.right, s.Sum)):
        return False
    *terms, last = link.right.terms
    error = written(last)
    if not error or error.symbol.accent or error.symbol.letter not in scope.letters.errors:
        return False
    symbols = [found.symbol for term in terms for found, _ in symbols_in(term)]
    unknown = all(symbol.letter == scope.letters.coefficient and not symbol.accent for symbol in symbols)
    return is_literal(link.left) and error.symbol.sub.isdigit() and link.right.signs[-1] == "+" and unknown


def _same_rows(scope: Meaning, link: Link) -> bool:
    """Whether row operations lead from one matrix of numbers to the other."""
    if not (isinstance(link.left, (s.Matrix, s.Group)) and isinstance(link.right, (s.Matrix, s.Group))):
        return False
    sides = scope.first(partial(both_sides, scope, link)).value
    if not sides or any(free(side.value) for side in sides):
        return False
    grids = [evaluate(side.value, {}) for side in sides]
    return all(grid.exact for grid in grids) and fmpq_mat(grids[0].rows).rref() == fmpq_mat(grids[1].rows).rref()


def of_worked_example(scope: Meaning, link: Link) -> Outcome | None:
    """None for any other line. An arrow can mean other things, so one that is no row operation is not called wrong."""
    if _is_observation(scope, link):
        return Outcome(GIVEN, "the model, with one observation's data", ASSUMPTION)
    if link.relation.sign in ("←", "→", "↔") and re.fullmatch(r"R_\d", name_of(link.left)):
        return Outcome(GIVEN, "a row operation", ASSUMPTION)
    if link.relation.sign == "→" and _same_rows(scope, link):
        return Outcome(PROVED, "row operations lead from one to the other", ARITHMETIC)
    return None
