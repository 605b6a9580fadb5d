"""The symbols of an observation that the fit does not use: a new one, or one that is left out."""

from __future__ import annotations

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.shorthand import NEW_POINT
from betahat.checker.formulas.symbols import (
    Symbol,
    Written,
    is_transposed,
    name_of,
)
from betahat.checker.meanings import names
from betahat.checker.meanings.hypotheses import DEFAULT
from betahat.checker.meanings.names import (
    Found,
    whole,
)
from betahat.checker.meanings.roles import letter
from betahat.checker.meanings.scope import Mark, Scope, Unknown
from betahat.checker.meanings.spellings import FREE, SOFT, USUAL
from betahat.model import Expr


def _is_at_new_point(scope: Scope, symbol: Symbol) -> bool:
    """Whether a symbol has one label, such as 0 or "new", that marks a point outside the sample."""
    label = symbol.sub or symbol.sup
    if not scope.observed or not NEW_POINT.fullmatch(label) or (symbol.sub and symbol.sup):
        return False
    if label in ("star", "*") and {"x_star", "X_star"}.isdisjoint(scope.usage.used):
        return False
    random = symbol.letter == "x" and symbol.name in scope.usage.in_moments
    return not random and not (label == "p" and scope.line.has_dots)


def _point(scope: Scope, found: Written, name: str) -> tuple[Expr, Expr]:
    """The new point as a column to multiply β by, and as the text writes it: that column, a row or one number."""
    model, made = scope.m, names.definition(scope, name)
    shape = m.shape(made.value) if made else None
    if model.k != 1:
        point = made.value if made and shape == (model.p, 1) else m.Variable(name, model.p)
        point = m.Transposed(made.value) if made and shape == (1, model.p) else point
        as_row = found.symbol.name == name and scope.ask("an observation is a row", (False, True))
        return point, m.Transposed(point) if as_row else point
    value = made.value if made and m.is_scalar(made.value) else sp.Symbol(name, real=True)
    point = m.blocks([[1], [value]]) if model.intercept else value
    point = made.value if made and shape == (model.p, 1) else point
    raised = (node for node in scope.line.nodes if is_transposed(node))
    transposed = any(name_of(node.base) == name for node in raised)
    vector = found.bold or (transposed and not any(other.bold for other in scope.line.symbols))
    return point, point if vector else value


def new_error(scope: Scope, name: str = "epsilon_new", rows: Expr | int = 1, averaged: Expr | int = 1) -> Expr:
    """Errors outside the sample, each the mean of so many."""
    error = m.Variable(name, rows)
    variance = m.Power(scope.m.sigma, 2) if averaged == 1 else m.Power(scope.m.sigma, 2) / averaged
    mean = m.HasMean(error, sp.S.Zero, words="the new error has mean zero, and is independent of the sample")
    normal = [m.IsNormal(error)] if m.IsNormal in map(type, scope.assumptions) else []
    spread = m.HasCovariance(error, variance if rows == 1 else variance * m.Eye(rows))
    scope.state.variables[name], scope.state.implied[name] = error, tuple(map(DEFAULT.of, (mean, spread, *normal)))
    return error


def _is_batch(scope: Scope, symbol: Symbol) -> bool:
    """ȳ₀ is the mean of m new responses, unless there is a ȳ₁ to make it that of a group."""
    used = scope.usage.used
    return "m" in used and scope.letters.rows != "m" and symbol._replace(sub="1").name not in used


def _estimate(scope: Scope) -> Expr:
    """What the text means by β̂."""
    if not (found := whole(scope, Symbol(scope.letters.coefficient, "hat"))):
        raise Unknown("we cannot tell from which estimate this prediction is made")
    return found[0]


def new_observation(scope: Scope, found: Written) -> Found | None:
    """x₀ is a given point, and y₀ a new response there, whose error is independent of the sample."""
    symbol, model, letters = found.symbol, scope.m, scope.letters
    label = symbol.sub or symbol.sup
    if not _is_at_new_point(scope, symbol):
        return None
    points = sorted(name for name in scope.usage.used if name[:2] in ("x_", "X_") and NEW_POINT.fullmatch(name[2:]))
    name = symbol.name if symbol.name in points else next(iter(points), f"x_{label}")
    if name[0] == "X" and model.k != 1 and name != "X_h":
        return None
    point, value = _point(scope, found, name)
    if symbol.name == name:
        leads = [m.Equal(point.at(1), 1)] if model.intercept and model.k != 1 else []
        scope.state.variables[name] = value if model.k == 1 else point
        scope.state.implied[name] = tuple(map(DEFAULT.of, leads))
        return value, FREE
    if symbol.accent == "bar" and symbol.letter in letters.responses and _is_batch(scope, symbol):
        scope.mark(Mark.SOFT, symbol.name)
        error = new_error(scope, "epsilon_bar_new", averaged=letter(scope, "m"))
        return m.Named(m.times(m.Transposed(point), model.beta) + error, symbol.name), SOFT
    estimated = symbol.accent == "hat" and (symbol.letter in letters.responses or symbol.letter == "mu")
    if not estimated and (symbol.accent or symbol.letter not in {*letters.responses, *letters.errors, "mu", "e"}):
        return None
    line = m.times(m.Transposed(point), _estimate(scope) if estimated else model.beta)
    if estimated or symbol.letter == "mu":
        return m.Named(line, symbol.name), USUAL if estimated else SOFT
    error = new_error(scope)
    if (
        symbol.letter == "e"
        and "e" not in letters.errors
        and scope.ask(f"{symbol.name} is the error of prediction", (True, False))
    ):
        return m.Named(line + error - m.times(m.Transposed(point), _estimate(scope)), symbol.name), SOFT
    return (error if symbol.letter in {*letters.errors, "e"} else m.Named(line + error, symbol.name)), SOFT


def left_out(scope: Scope, found: Written) -> Found | None:
    """The fit without observation i. A row of zeros does for a deleted one, since only products of the data occur."""
    symbol, model, letters = found.symbol, scope.m, scope.letters
    label = symbol.sub.replace(",", "")
    if not scope.regression or label not in ("(i)", "-i", "(-i)", "[i]", "i(i)", "(i)i", "i-i", "i(-i)"):
        return None
    unit = m.Unit(model.i, model.n)
    X, y = (m.Named((model.identity - unit * unit.T) * data, f"{data.name}_(i)") for data in (model.X, model.y))
    row, fit = model.row(model.i), model.fit.without(model.i)
    inverse = m.Power(model.X.T * model.X - row * row.T, -1)
    estimate = m.Named(inverse * (model.X.T * model.y - row * model.y.at(model.i)), "beta_hat_(i)")
    if symbol.accent == "hat" and symbol.letter in letters.responses:
        return model.X * estimate if found.bold and len(label) < 4 else row.T * estimate, SOFT
    values = {
        "X": X,
        "y": y,
        "Y": y,
        **{f"{each}_bar": (model.n * model.y_bar - model.y.at(model.i)) / (model.n - 1) for each in "yY"},
        "b": estimate,
        f"{letters.coefficient}_hat": estimate,
        "e": model.y.at(model.i) - row.T * estimate,
        **dict.fromkeys(("s", "sigma_hat"), m.sqrt(fit.s_squared)),
        **dict.fromkeys(("RSS", "SSE"), fit.ss_residual),
        "MSE": fit.s_squared,
    }
    value = values.get(symbol.base.name)
    return None if value is None else (value, USUAL if symbol.letter == "e" else SOFT)
