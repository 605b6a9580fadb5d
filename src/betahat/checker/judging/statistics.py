"""Statistics that a text defines by its own formula. One that departs from the usual form is not taken on trust."""

from __future__ import annotations

import re
from collections.abc import Iterator

import sympy as sp

from betahat import model as m
from betahat.checker.arithmetic.amounts import first_miss
from betahat.checker.formulas.symbols import LIKELIHOODS, Target, is_literal, written
from betahat.checker.judging.links import Link
from betahat.checker.judging.record import Record, holds
from betahat.checker.meanings.roles import log_likelihood
from betahat.model import Expr, LinearModel

MOST_COEFFICIENTS = 6
_T_NAMES = ("t", "T", "t_star", "t_obs", "t_stat")
_CONSTANTS = frozenset(["const", "constant", "c", "C"])
_OTHER_ERRORS = ("heteroskedastic errors", "weights", "instruments", "ridge", "restrictions")


def _estimates(model: LinearModel) -> Iterator[tuple[Expr, Expr]]:
    """Each estimate, with its variance in units of σ²."""
    for place in range(1, min(int(model.p), MOST_COEFFICIENTS) + 1) if model.p.is_Integer else (1, 2, 3):
        yield model.beta_hat.at(place), m.Entry(m.Power(model.X.T * model.X, -1), place, place)


def _same_number(record: Record, quantity: Expr, number: Expr) -> bool:
    ours, theirs = (record.worksheet.books[2].amount(each) for each in (quantity, number))
    return bool(ours and theirs and ours.exists and theirs.exists and first_miss(ours, theirs) is None)


def _is_centred(record: Record, value: Expr, estimate: Expr) -> bool:
    """Whether a value is the estimate, perhaps less a number or a parameter."""
    terms = [
        term for term in (value.args if isinstance(value, m.Plus) else (value,)) if record.scope.m.y in m.free(term)
    ]
    return len(terms) == 1 and m.is_scalar(terms[0]) and record.plausible(terms[0], estimate)


def _is_t(record: Record, target: Target) -> bool:
    return record.scope.named.get(target.name) == "t_statistic" or target.name in _T_NAMES


def intended_ratio(record: Record, target: Target, value: Expr) -> Expr | None:
    """The t ratio that a fraction should have been. None if it is that ratio, or if we cannot tell what it is for."""
    scope, model = record.scope, record.scope.m
    called = scope.named.get(target.name) == "t_statistic"
    if not _is_t(record, target) or not isinstance(value, m.Over):
        return None
    if record.foreign(value) or scope.usage.has(*_OTHER_ERRORS) or not m.is_scalar(value) or record.unread:
        return None
    top, bottom = value.operands
    for estimate, spread in _estimates(model):
        error = m.sqrt(model.s_squared * spread)
        if not m.free(value):
            upside_down = record.worksheet.books and _same_number(record, error, top)
            if upside_down and _same_number(record, estimate, bottom) and not _same_number(record, estimate, top):
                return m.Over(estimate, error)
        elif called and _is_centred(record, bottom, estimate):
            return m.Over(bottom, error)
        elif called and _is_centred(record, top, estimate):
            variances = (model.s_squared, m.Power(model.sigma, 2), model.ss_residual / model.n)
            usual = any(record.plausible(bottom, m.sqrt(variance * spread)) for variance in variances)
            return None if usual else m.Over(top, error)
    return None


def note_null(record: Record, link: Link) -> None:
    """A coefficient that is compared with a number in a line that is not claimed, as in H₀: β₁ = 1."""
    scope, state = record.scope, record.scope.state
    if scope.regression and written(link.left) and is_literal(link.right):
        sides = scope.first(lambda: (scope.build(link.left), scope.build(link.right))).value
        record.nulls.update([sides] if sides else [])
        scope.state = state


def is_t_ratio(record: Record, target: Target, value: Expr) -> bool:
    """Whether a t is an estimate, less its tested value, over its standard error: in symbols or in the numbers so far.

    Where no formula gives such a value, it is zero.
    """
    if not _is_t(record, target) or not m.is_scalar(value) or record.unread or record.scope.usage.has(*_OTHER_ERRORS):
        return False
    model = record.scope.m
    for estimate, spread in _estimates(model):
        coefficient = m.replace(estimate, {model.beta_hat: model.beta})
        for null in (record.nulls.get(coefficient, 0), coefficient):
            ratio = m.Over(m.minus(estimate, null) if null != 0 else estimate, m.sqrt(model.s_squared * spread))
            if m.free(value) and record.plausible(ratio, value) and holds(record.decide(ratio, value)):
                return True
            if not m.free(value) and record.worksheet.books and _same_number(record, ratio, value):
                return True
    return False


def _t_number(record: Record, target: Target, value: Expr) -> str:
    """It may still be right, for a null value other than zero."""
    model = record.scope.m
    if record.scope.named.get(target.name) != "t_statistic" or m.free(value) or not record.worksheet.books:
        return ""
    ratios = (m.Over(estimate, m.sqrt(model.s_squared * spread)) for estimate, spread in _estimates(model))
    known = [ratio for ratio in ratios if record.worksheet.books[2].amount(ratio)]
    amiss = len(known) == 1 and m.is_scalar(value) and not is_t_ratio(record, target, value)
    return "this is not the estimate over its standard error, so we cannot tell what is tested" * amiss


def _t_formula(record: Record, target: Target, value: Expr) -> str:
    if not (_is_t(record, target) and isinstance(value, m.Over) and m.is_scalar(value)) or record.foreign(value):
        return ""
    model, (top, bottom) = record.scope.m, value.operands
    studentised = any(
        _is_centred(record, top, estimate) and record.plausible(bottom, m.sqrt(model.s_squared * spread))
        for estimate, spread in _estimates(model)
    )
    amiss = studentised and not (record.unread or is_t_ratio(record, target, value))
    return "this does not take from the estimate a value that the text puts to the test" * amiss


def _standardised_residual(record: Record, target: Target, value: Expr) -> str | None:
    model = record.scope.m
    residual, leverage = model.residuals.at(model.i), m.Entry(model.hat_matrix, model.i, model.i)
    if (
        target.name not in "rz"
        or not (isinstance(value, m.Over) and value.operands[0] == residual)
        or record.foreign(value)
    ):
        return None
    own = record.scope.state.definitions.get("s_squared")
    scales = (own.value if own else model.s_squared, m.Power(model.sigma, 2), model.ss_residual / model.n, m.written(1))
    variances = (m.times(scale, share) for scale in scales for share in (m.minus(1, leverage), 1))
    usual = any(record.plausible(m.Power(value.operands[1], 2), variance) for variance in variances)
    return "" if usual else "this does not divide the residual by its standard deviation"


def _is_r_squared(node: Expr) -> bool:
    squared = isinstance(node, m.Power) and node.exponent == 2
    base = node.base if squared else node
    name = getattr(base.matrix if isinstance(base, m.Entry) else base, "name", "")
    return name[:1] in ("R", "r") and name[1:2] in ("", "_") and (squared or name.endswith("squared"))


def _inflation(record: Record, target: Target, value: Expr) -> str | None:
    squares = {node for node in m.subexpressions(value, through_names=False) if _is_r_squared(node)}
    if target.symbol.letter != "VIF" or len(squares) != 1:
        return None
    return "" if record.plausible(value, m.Over(1, m.minus(1, squares.pop()))) else "this is not 1/(1 − R²)"


def _nested_test(record: Record, target: Target, value: Expr) -> str | None:
    """The larger model has the smaller sum of squares and the larger R², and it alone belongs in the denominator."""
    if target.name not in ("F", "F_star") or not isinstance(value, m.Over):
        return None
    top, bottom = (list(m.subexpressions(each, through_names=False)) for each in value.operands)
    gap = next((node for node in top if isinstance(node, m.Plus) and len(node.args) == 2), None)
    if gap is None or not isinstance(gap.args[1], m.Negated):
        return None
    first, second = gap.args[0], gap.args[1].arg
    squares = all(re.search(r"RSS|SSR|SSE|ss_residual", getattr(each, "name", "")) for each in (first, second))
    larger, smaller = (first, second) if _is_r_squared(first) else (second, first) if squares else (None, None)
    if smaller in bottom and larger not in bottom and "ss_regression" not in str(gap):
        return "the denominator seems to be that of the smaller model"
    if larger not in bottom:
        return None
    return "" if _has_usual_freedom(record, value, larger) else "we cannot confirm its degrees of freedom"


def _has_usual_freedom(record: Record, value: Expr, larger: Expr) -> bool:
    """Above stands a count of the text's own, with no number added, and the model's RSS has the model's n − p."""
    model = record.scope.m
    above, below = (each.operands[1] if isinstance(each, m.Over) else None for each in value.operands)
    if isinstance(above, m.Plus) and any(m.to_sympy(term).is_number for term in above.args):
        return False
    return below is None or larger != model.ss_residual or record.plausible(below, model.n - model.p)


def _likelihood(record: Record, target: Target, value: Expr) -> str:
    """It may leave out what does not depend on its parameters, and a logarithm may be negated or doubled."""
    scope, model, made = record.scope, record.scope.m, record.scope.state.definitions.get(target.name)
    if (
        not (target.name in LIKELIHOODS and scope.usage.has("likelihood") and made)
        or target.indices
        or target.symbol.sub
    ):
        return ""
    own = {each.name for each in record.foreign(value)} - _CONSTANTS
    if own or scope.usage.has(*_OTHER_ERRORS) or model.sigma not in m.free(value) or model.i in m.free(value):
        return ""
    varied = [each for each in (model.beta, model.sigma) if any(each in m.free(given) for given in made.parameters)]
    varied = varied if made.parameters else [model.beta, model.sigma]
    if not (varied and m.is_scalar(value)) or not record.plausible(m.Variance(model.y), model.covariance):
        return ""
    usual = log_likelihood(scope)
    usual = usual if model.beta in m.free(value) else m.replace(usual, {model.beta: model.beta_hat})
    if m.nodes_of(m.Exp, value) and model.sigma in varied:  # Only the power of 2π may be left out.
        gap = m.minus(m.Log(value), usual)
        fits = record.plausible(gap, 0) or record.plausible(gap, m.Over(model.n, 2) * m.Log(m.times(2, sp.pi)))
    else:
        forms = (m.Log(value),) if m.nodes_of(m.Exp, value) else (value, m.Negated(value), m.Over(value, -2))
        fits = any(
            all(record.plausible(m.Gradient(m.minus(form, usual), each), 0) for each in varied) for form in forms
        )
    return "" if fits else "this is not the likelihood of the model as we read it"


def _root(record: Record, target: Target, value: Expr) -> str:
    model = record.scope.m
    named = target.name in ("R", "R_bar") and m.is_scalar(value) and m.free(value)
    square = named and any(record.plausible(value, each) for each in (model.r_squared, model.adjusted_r_squared))
    return "this is R², and not its root" * bool(square)


def _projection(record: Record, target: Target, value: Expr) -> str:
    model, inverts = record.scope.m, any(node.exponent == -1 for node in m.nodes_of(m.Power, value))
    amiss = target.name in ("H", "P", "M") and inverts and m.free(value) == m.free(model.X)
    rows, columns = m.shape(value)
    return f"{target.name} is usually a projection, but this matrix is not square" * (
        amiss and model.n == rows != columns
    )


# These give "" for the usual form, and None for one that they do not know.
_FORMS = (_standardised_residual, _inflation, _nested_test)
_CHECKS = (_t_number, _t_formula, *_FORMS, _likelihood, _root, _projection)


def is_usual(record: Record, target: Target, value: Expr) -> bool:
    return is_t_ratio(record, target, value) or any(check(record, target, value) == "" for check in _FORMS)


def departure(record: Record, target: Target, value: Expr) -> str:
    """How a definition departs from the usual form of its symbol; empty if it does not."""
    return next(filter(None, (check(record, target, value) for check in _CHECKS)), "")
