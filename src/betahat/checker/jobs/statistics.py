"""Statistics that a text sets up by a formula of its own. Each check says how it departs from the usual one."""

from __future__ import annotations

import re
from collections.abc import Callable

import sympy as sp

from betahat import model as m
from betahat.checker.jobs.record import Record
from betahat.checker.meanings.calculus import usual_function
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import LIKELIHOODS, Target
from betahat.model import Expr

_OTHER_LIKELIHOOD = "this is not the likelihood of the model as we read it"
_CONSTANTS = frozenset(["const", "constant", "c", "C"])


def _standardised_residual(record: Record, line: Line, target: Target, value: Expr) -> str:
    model = record.scope.m
    residual, leverage = model.residuals.at(model.i), m.Entry(model.hat_matrix, model.i, model.i)
    named = re.search(r"standardi[sz]|studenti[sz]", line.words, re.IGNORECASE)
    if not (named and isinstance(value, m.Over) and value.operands[0] == residual) or record.foreign(value):
        return ""
    scales = (model.s_squared, m.Power(model.sigma, 2), model.ss_residual / model.n, m.written(1))
    variances = (m.times(scale, share) for scale in scales for share in (m.minus(1, leverage), 1))
    usual = any(record.plausible(m.Power(value.operands[1], 2), variance) for variance in variances)
    return "" if usual else "this does not divide the residual by its standard deviation"


def _inflation(record: Record, line: Line, target: Target, value: Expr) -> str:
    squares = [node for node in m.subexpressions(value, through_names=False) if _is_r_squared(node)]
    if target.symbol.letter != "VIF" or len(set(squares)) != 1:
        return ""
    return "" if record.plausible(value, m.Over(1, m.minus(1, squares[0]))) else "this is not 1/(1 − R²)"


def _is_r_squared(node: Expr) -> bool:
    squared = isinstance(node, m.Power) and node.exponent == 2
    base = node.base if squared else node
    name = getattr(base.matrix if isinstance(base, m.Entry) else base, "name", "")
    return name[:1] in ("R", "r") and name[1:2] in ("", "_") and (squared or name.endswith("squared"))


def _nested_test(record: Record, line: Line, target: Target, value: Expr) -> str:
    """The larger model has the smaller sum of squares and the larger R², and it alone belongs in the denominator."""
    if target.name not in ("F", "F_star") or not isinstance(value, m.Over):
        return ""
    top, bottom = (list(m.subexpressions(each, through_names=False)) for each in value.operands)
    gap = next((node for node in top if isinstance(node, m.Plus) and len(node.args) == 2), None)
    if gap is None or not isinstance(gap.args[1], m.Negated):
        return ""
    first, second = gap.args[0], gap.args[1].arg
    squares = all(re.search(r"RSS|SSR|SSE|ss_residual", getattr(each, "name", "")) for each in (first, second))
    larger, smaller = (first, second) if _is_r_squared(first) else (second, first) if squares else (None, None)
    amiss = smaller in bottom and larger not in bottom and "ss_regression" not in str(gap)
    return "the denominator seems to be that of the smaller model" if amiss else ""


def _likelihood(record: Record, line: Line, target: Target, value: Expr) -> str:
    """It may leave out what does not depend on its parameters, and a logarithm may be negated or doubled."""
    scope, model = record.scope, record.scope.m
    made, special = scope.state.definitions.get(target.name), {"other", "gls", "ridge", "restricted", "heteroskedastic"}
    if not (target.name in LIKELIHOODS and "likelihood" in scope.clues.topics and made and scope.regression):
        return ""
    own = {each.name for each in record.foreign(value)} - _CONSTANTS
    if own or special & scope.clues.topics or model.sigma not in m.free(value) or target.indices or target.symbol.sub:
        return ""
    varied = [each for each in (model.beta, model.sigma) if any(each in m.free(given) for given in made.parameters)]
    varied = varied if made.parameters else [model.beta, model.sigma]
    usual = usual_function(scope, "ell")
    if not (usual and varied and m.is_scalar(value)) or model.i in m.free(value):
        return ""
    profiled = usual.value if model.beta in m.free(value) else m.replace(usual.value, {model.beta: model.beta_hat})
    exponential = any(isinstance(node, m.Exp) for node in m.subexpressions(value))
    forms = (m.Log(value),) if exponential else (value, m.Negated(value), m.Over(value, -2))
    if exponential and model.sigma in varied:  # Only the power of 2π may be left out.
        gap, power = m.minus(forms[0], profiled), m.Over(model.n, 2) * m.Log(m.times(2, sp.pi))
        return "" if record.plausible(gap, 0) or record.plausible(gap, power) else _OTHER_LIKELIHOOD
    for form in forms:
        if all(record.plausible(m.Gradient(m.minus(form, profiled), each), 0) for each in varied):
            return ""
    return _OTHER_LIKELIHOOD


def _correlation(record: Record, line: Line, target: Target, value: Expr) -> str:
    model = record.scope.m
    if target.name not in ("R", "R_bar") or not m.is_scalar(value) or model.q != 1:
        return ""
    square = any(record.plausible(value, each) for each in (model.r_squared, model.adjusted_r_squared))
    return "this is R², and not its root" if square else ""


CHECKS: tuple[Callable[[Record, Line, Target, Expr], str], ...] = (
    _standardised_residual,
    _inflation,
    _nested_test,
    _likelihood,
    _correlation,
)
