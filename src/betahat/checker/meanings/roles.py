"""The values of the quantities that need no introduction, by role. `spellings` says how they are spelled."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import COVARIANCES
from betahat.checker.meanings.scope import Scope, Unknown
from betahat.model import Expr
from betahat.reader import syntax as s


def letter(scope: Scope, text: str, index: str = "") -> Expr:
    """What the text means by a letter."""
    span = scope.line.statement.span
    return scope.build(s.Sub(span, s.Name(span, text), s.Name(span, index)) if index else s.Name(span, text))


def _ridge(scope: Scope) -> Expr:
    X, used = scope.m.X, scope.usage.used
    penalty = letter(scope, "lambda" if "lambda" in used else min(scope.usage.penalties - {""}, default="lambda"))
    scale = {"1": (), "n": (scope.m.n,), "2": (2,), "1/2": (sp.S.Half,), "1/n": (1 / scope.m.n,)}
    penalty = m.times(*scale[scope.ask("the scale of the penalty", list(scale))], penalty)
    return m.Regression(scope.m.y, X, penalty=scope.scalar(penalty)).beta_hat.definition


def covariance(scope: Scope) -> Expr | None:
    """That of the errors, as it stands now."""
    laws = (fact for fact in scope.assumptions if isinstance(fact, m.HasCovariance) and fact.variable == scope.m.y)
    return next((law.covariance for law in laws), None)


def _weighted(scope: Scope, weights_first: bool) -> Expr:
    model, used, spread = scope.m, scope.usage.used, covariance(scope)
    spherical = (model.sigma**2 * model.identity, m.Power(model.sigma, 2) * model.identity)
    found: list[Callable[[], Expr]] = [] if spread is None or spread in spherical else [lambda: spread**-1]
    found += [lambda name=name: m.Power(letter(scope, name), -1) for name in COVARIANCES if name in used]
    if "W" in used:
        found.insert(0 if weights_first else len(found), lambda: letter(scope, "W"))
    if "w" in scope.usage.indexed:
        found.insert(
            0 if weights_first else len(found),
            lambda: m.Diagonal(m.column_of(letter(scope, "w", "i"), model.i, model.n)),
        )
    if not found:
        raise Unknown("the weights of this estimator are not given")
    weights = found[scope.ask("the weights", range(len(found))) if weights_first else 0]()
    scope.match(weights, model.identity)
    return m.Regression(model.y, model.X, weights=weights).beta_hat.definition


def _instrumental(scope: Scope) -> Expr:
    model = scope.m
    if model.k == 1 and not scope.usage.has("matrices"):
        column = m.column_of(letter(scope, "Z" if "Z" in scope.usage.indexed else "z", "i"), model.i, model.n)
        Z = m.blocks([[model.ones, column]]) if model.intercept else column
    else:
        Z = letter(scope, "Z")
    return m.Regression(model.y, model.X, instruments=Z).beta_hat.definition


def project(matrix: Expr) -> Expr:
    return m.times(matrix, m.Power(m.times(m.Transposed(matrix), matrix), -1), m.Transposed(matrix))


def part_estimate(scope: Scope, part: int, alone: bool) -> Expr:
    """The coefficients of one part of a partitioned model, fitted alone or beside the other."""
    parts = scope.m.parts  # type: ignore[attr-defined]
    own, others = parts[part][0], [design for place, (design, _) in enumerate(parts) if place != part]
    rest = m.blocks([others]) if len(others) > 1 else others[0]
    left = own.T if alone else own.T * m.Named(scope.m.identity - project(rest), f"M_{2 - part}")
    return (left * own).inv() * left * scope.m.y


def _short(scope: Scope) -> Expr:
    """The fit on the first predictor alone."""
    model = scope.m
    if not (model.intercept and model.k.is_Integer and model.k > 1):
        raise Unknown("we cannot tell which regression this estimate is from")
    slope = model.s_xy(1) / model.s_xx(1)
    return m.blocks([[model.y_bar - slope * model.x_bar(1)], [slope], *[[0]] * int(model.k - 1)])


def _solution(scope: Scope) -> Expr:
    if (value := scope.estimate()) is None:
        raise Unknown("we cannot find the optimum of this criterion")
    return value


def log_likelihood(scope: Scope) -> Expr:
    model, variance = scope.m, m.Power(scope.m.sigma, 2)
    constant = m.Over(model.n, 2) * m.Log(m.times(2, sp.pi, variance))
    return m.minus(m.Negated(constant), m.times(model.epsilon.T, model.epsilon) / m.times(2, variance))


def _slope_weights(scope: Scope) -> Expr:
    model = scope.m
    return m.column_of((model.x(model.i) - model.x_bar()) / model.s_xx(), model.i, model.n)


def _of_model(role: str) -> Callable[[Scope], Expr]:
    return lambda scope: getattr(scope.m, role)


_OF_MODEL = (
    "y X beta epsilon sigma beta_hat fitted residuals hat_matrix residual_maker centering ones ss_total ss_regression "
    "ss_residual ms_regression s_squared r_squared adjusted_r_squared f_statistic"
)


ROLES: dict[str, Callable[[Scope], Expr]] = {role: _of_model(role) for role in _OF_MODEL.split()} | {
    "all_ones": lambda scope: m.Ones(*[scope.local_size(scope.line.statement)] * 2),
    "averaging": lambda scope: m.Ones(scope.m.n, scope.m.n) / scope.m.n,
    "prediction": lambda scope: scope.m.X * scope.m.beta,
    "negated_errors": lambda scope: -scope.m.epsilon,
    "negated_residuals": lambda scope: -scope.m.residuals,
    "ss_errors": lambda scope: scope.m.epsilon.T * scope.m.epsilon,
    "ms_errors": lambda scope: scope.m.epsilon.T * scope.m.epsilon / scope.m.n,
    "ml_variance": lambda scope: scope.m.named("sigma_hat_squared", scope.m.ss_residual / scope.m.n),
    "S_yy": lambda scope: scope.m.s_yy(),
    "y_variance": lambda scope: scope.m.s_yy() / (scope.m.n - 1),
    "x_variance": lambda scope: scope.m.s_xx() / (scope.m.n - 1),
    "root_mean_square": lambda scope: m.sqrt(scope.m.s_squared),
    "centred_r_squared": lambda scope: 1 - scope.m.ss_residual / scope.m.s_yy(),
    "ss_fitted": lambda scope: scope.m.fitted.T * scope.m.fitted,
    "correlation": lambda scope: scope.m.named("r", scope.m.s_xy() / m.sqrt(scope.m.s_xx() * scope.m.s_yy())),
    "residual_df": lambda scope: m.minus(scope.m.n, scope.m.p),
    "error_variance": lambda scope: m.Power(scope.m.sigma, 2),
    "residual": lambda scope: scope.m.residuals.at(scope.m.i),
    "log_likelihood": log_likelihood,
    "slope": lambda scope: scope.m.estimate(1),
    "intercept": lambda scope: scope.m.estimate(0),
    "slope_weights": _slope_weights,
    "ridge": _ridge,
    "gls": lambda scope: _weighted(scope, False),
    "wls": lambda scope: _weighted(scope, True),
    "iv": _instrumental,
    "long": lambda scope: part_estimate(scope, 0, alone=False),
    "short": _short,
    "solution": _solution,
}


ESTIMATORS = frozenset(["beta_hat", "ridge", "gls", "wls", "iv", "long", "short", "solution"])
