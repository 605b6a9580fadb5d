"""The numbers that a lecture states, held against its data. The checker alone would take "R² = 0.92" as given."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from betahat import model
from betahat.checker.arithmetic import amounts
from betahat.checker.decimals import is_decimal
from betahat.checker.report import ARITHMETIC, GIVEN, Step
from betahat.data import Fit
from betahat.errors import BetahatError
from betahat.lectures.scope import substituted
from betahat.proof import Undecided, Undefined
from betahat.proof.verdict import TESTED, UNDECIDED

_MOST_ROWS = 2_000


def _as_written(number: model.Expr) -> amounts.Amount:
    """A whole number that stands alone may be rounded too, as 1230 is."""
    if (size := number.arg if isinstance(number, model.Negated) else number).is_Integer:
        zeros = len(str(size)) - len(str(size).rstrip("0"))
        return amounts.Amount(number, radius=fmpq(10**zeros, 2))
    apart = amounts.separated(number)
    decimals = filter(is_decimal, model.subexpressions(apart, through_names=False))
    return amounts.Amount(apart, {decimal: amounts.rounded_input(decimal) for decimal in decimals})


def _stated_number(step: Step) -> tuple[model.Expr, model.Expr] | None:
    """A quantity and its number. Zero and one are mostly supposed, as in "if R² = 1"."""
    is_open = step.kind == ARITHMETIC and step.status in (GIVEN, UNDECIDED) and step.relation in ("=", "≈")
    if not is_open or step.lhs is None or step.rhs is None or step.rhs in (0, 1) or model.free(step.rhs):
        return None
    return step.lhs, step.rhs


def against_data(step: Step, fit: Fit, skip: str) -> Step:
    """A number that differs may belong to another example, so it is never called wrong. `skip` is the fix for that."""
    is_of_fit = step.model and (step.model.intercept, step.model.weighted) == (fit.intercept, bool(fit.weights))
    if not (is_of_fit and fit.n <= _MOST_ROWS and (stated := _stated_number(step))):
        return step
    quantity, number = stated
    with suppress(BetahatError, Undecided, Undefined):
        found = amounts.Amount(model.written(substituted(quantity, step.model, fit=fit)))
        if model.free(quantity) and not model.free(found.expr):
            if amounts.first_miss(found, _as_written(number)) is None:
                return replace(step, status=TESTED, message="it agrees with the data", needs=None, fix=None, mark=None)
            message = f"the data give {model.text(amounts.as_typed(found.centre))}"
            return replace(step, status=UNDECIDED, message=message, needs="whether it is about other data", fix=skip)
    return step
