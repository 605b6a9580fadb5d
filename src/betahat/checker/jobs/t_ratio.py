"""Telling whether what a text calls t is an estimate over its standard error.

The letter has many uses, such as a critical value or the statistic of another test. So a formula is held against the
usual ratio only where it plainly sets out to be one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from betahat import model as m
from betahat.checker.arithmetic.amounts import first_miss
from betahat.checker.jobs.record import Record
from betahat.checker.text.lines import Line
from betahat.model import Expr, LinearModel

NAMES = ("t", "T", "t_star", "t_obs", "t_stat")
_STATISTIC = re.compile(r"statistic|\bt.(?:ratio|test)|\bto test", re.IGNORECASE)
_OTHER_USE = re.compile(r"critical|table|quantile|robust|white|sandwich|wald|score", re.IGNORECASE)
_OTHER_ERRORS = frozenset(["heteroskedastic", "gls", "iv", "ridge", "other", "restricted", "likelihood"])
MOST_COEFFICIENTS = 6


def _estimates(model: LinearModel) -> Iterator[tuple[Expr, Expr]]:
    """Each estimate, with its variance in units of σ²."""
    places = range(1, min(int(model.p), MOST_COEFFICIENTS) + 1) if model.p.is_Integer else (1, 2, 3)
    for place in places:
        yield model.beta_hat.at(place), m.Entry(m.Power(model.X.T * model.X, -1), place, place)


def _same_number(record: Record, quantity: Expr, number: Expr) -> bool:
    ours, theirs = (record.ledger.books[2].amount(each) for each in (quantity, number))
    return bool(ours and theirs and ours.exists and theirs.exists and first_miss(ours, theirs) is None)


def is_called_statistic(line: Line) -> bool:
    return bool(_STATISTIC.search(line.before)) and not _OTHER_USE.search(line.words)


def intended(record: Record, line: Line, value: Expr) -> Expr | None:
    """The ratio that a fraction should have been. None if it is that ratio, or if we cannot tell what it is for."""
    scope, model = record.scope, record.scope.m
    if not (scope.regression and model.q == 1 and isinstance(value, m.Over) and m.is_scalar(value)):
        return None
    if record.foreign(value) or scope.clues.topics & _OTHER_ERRORS or _OTHER_USE.search(line.words):
        return None
    top, bottom = value.operands
    for estimate, spread in _estimates(model):
        error = m.sqrt(model.s_squared * spread)
        if not m.free(value):
            upside_down = record.ledger.books and _same_number(record, error, top)
            if upside_down and _same_number(record, estimate, bottom) and not _same_number(record, estimate, top):
                return m.Over(estimate, error)
        elif is_called_statistic(line):
            if _is_centred(record, bottom, estimate):
                return m.Over(bottom, error)
            variances = (model.s_squared, m.Power(model.sigma, 2), model.ss_residual / model.n)
            usual = (record.plausible(bottom, m.sqrt(variance * spread)) for variance in variances)
            if _is_centred(record, top, estimate) and not any(usual):
                return m.Over(top, error)
    return None


def _is_centred(record: Record, value: Expr, estimate: Expr) -> bool:
    """Whether a value is the estimate, perhaps less a number or a parameter."""
    y = record.scope.m.y
    terms = [term for term in (value.args if isinstance(value, m.Plus) else (value,)) if y in m.free(term)]
    return len(terms) == 1 and m.is_scalar(terms[0]) and record.plausible(terms[0], estimate)


def disagrees(record: Record, line: Line, value: Expr) -> bool:
    """Whether a number that is called the statistic is not the ratio of the one estimate whose numbers are given.

    It may still be right, for a null value other than zero.
    """
    model = record.scope.m
    difference = isinstance(value, m.Over) and isinstance(value.operands[0], m.Plus)
    if m.free(value) or difference or not (record.ledger.books and model.q == 1 and is_called_statistic(line)):
        return False
    ratios = (m.Over(estimate, m.sqrt(model.s_squared * spread)) for estimate, spread in _estimates(model))
    known = [ratio for ratio in ratios if record.ledger.books[2].amount(ratio)]
    return len(known) == 1 and m.is_scalar(value) and not _same_number(record, known[0], value)
