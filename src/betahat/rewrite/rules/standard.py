"""The standard forms of the model's quantities, which every course proves early and then uses freely."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from betahat.model import Entry, Expr, LinearModel, Named, Ones, Over, Unit, Variable, plus
from betahat.rewrite.known import Known
from betahat.rewrite.rule import Because, Rule, since
from betahat.rewrite.words import definition, say

Form = Callable[[Expr, LinearModel], Expr | Because | None]
STANDARD_FORMS: list[Rule] = []


def _standard(form: Form) -> Form:
    """A rule that acts once, and only where the core proves the form for this model."""

    def function(node: Expr, known: Known) -> Because | None:
        fits = isinstance(node, (Named, Variable, Entry, Ones))
        found = form(node, known.model) if fits and known.model and known.model.q == 1 else None
        if found is None:
            return None
        because = found if isinstance(found, Because) else since(node, found)
        return because if not known.is_open(because.result) and known.holds(node, because.result) else None

    STANDARD_FORMS.append(Rule(function, "", once=True, routine=False))
    return form


def _row_of(node: Expr, whole: Expr) -> Expr | None:
    return node.row if isinstance(node, Entry) and node.matrix == whole else None


@lru_cache(maxsize=64)
def _of_line(m: LinearModel) -> tuple[Expr, ...]:
    """β̂₀, β̂₁, S_xy; nothing unless the model is a line with an intercept."""
    return (m.estimate(0), m.estimate(1), m.s_xy()) if _is_line(m) else ()


def _is_line(m: LinearModel) -> bool:
    return m.k == 1 and m.intercept


def _linear(m: LinearModel, coefficients: Expr, i: Expr) -> Expr:
    if not m.k.is_Integer or m.k > 3:
        return m.row(i).T * coefficients
    slopes = (coefficients.at(j + m.intercept) * m.x(i, j) for j in range(1, m.k + 1))
    return plus(*[coefficients.at(1)][: m.intercept], *slopes)


@_standard
def _hat_forms(node: Expr, m: LinearModel) -> Expr | None:
    if node in (m.fitted, m.residuals):
        return (m.hat_matrix if node == m.fitted else m.residual_maker) * m.y
    return None


@_standard
def _in_errors(node: Expr, m: LinearModel) -> Expr | None:
    if node == m.beta_hat:
        return m.beta + (m.X.T * m.X).inv() * m.X.T * m.epsilon
    return m.residual_maker * m.epsilon if node == m.residuals else None


@_standard
def _model(node: Expr, m: LinearModel) -> Because | None:
    if (i := _row_of(node, m.y)) is not None:
        return Because(_linear(m, m.beta, i) + m.epsilon.at(i), "Substitute the model.")
    return Because(m.X * m.beta + m.epsilon, "Substitute the model.") if node == m.y else None


@_standard
def _fit_plus_residual(node: Expr, m: LinearModel) -> Expr | None:
    if (i := _row_of(node, m.y)) is not None:
        return m.fitted.at(i) + m.residuals.at(i)
    return m.fitted + m.residuals if node == m.y else None


@_standard
def _fitted_value(node: Expr, m: LinearModel) -> Expr | None:
    return None if (i := _row_of(node, m.fitted)) is None else _linear(m, m.beta_hat, i)


@_standard
def _about_the_means(node: Expr, m: LinearModel) -> Expr | None:
    if not _is_line(m) or (i := _row_of(node, m.fitted)) is None:
        return None
    return m.y_bar + m.estimate(1) * (m.x(i) - m.x_bar())


@_standard
def _sums_of_squares(node: Expr, m: LinearModel) -> Because | None:
    values = {m.ss_total: m.y, m.ss_regression: m.fitted}
    if not _is_line(m) or node not in values:
        return None
    return Because(m.sum((values[node].at(m.i) - m.y_bar) ** 2), definition([node]))


@_standard
def _quadratic_forms(node: Expr, m: LinearModel) -> Expr | None:
    if node == m.ss_total and m.intercept:
        return m.y.T * m.centering * m.y
    if node == m.ss_regression:
        return m.ss_total - m.ss_residual
    return m.y.T * m.residual_maker * m.y if node == m.ss_residual else None


@_standard
def _anova(node: Expr, m: LinearModel) -> Expr | None:
    return m.ss_regression + m.ss_residual if node == m.ss_total else None


@_standard
def _mean_as_product(node: Expr, m: LinearModel) -> Expr | None:
    return Over(1, m.n) * m.ones.T * m.y if node == m.y_bar else None


@_standard
def _first_column(node: Expr, m: LinearModel) -> Because | None:
    if node != m.ones or not m.intercept:
        return None
    return Because(m.X * Unit(1, m.p), say("{} is the first column of {}.", node, m.X))


@_standard
def _intercept(node: Expr, m: LinearModel) -> Expr | None:
    return m.y_bar - m.estimate(1) * m.x_bar() if node in _of_line(m)[:1] else None


@_standard
def _slope(node: Expr, m: LinearModel) -> Expr | None:
    if m.k != 1 or node != m.estimate(1):
        return None
    return m.s_xy() / m.s_xx() if m.intercept else m.sum(m.x(m.i) * m.y.at(m.i)) / m.sum(m.x(m.i) ** 2)


@_standard
def _linear_in_y(node: Expr, m: LinearModel) -> Expr | None:
    if node not in _of_line(m)[1:]:
        return None
    products = m.sum((m.x(m.i) - m.x_bar()) * m.y.at(m.i))
    return products if node == m.s_xy() else Over(1, m.s_xx()) * products


@_standard
def _leverage(node: Expr, m: LinearModel) -> Expr | None:
    if _row_of(node, m.hat_matrix) is None:
        return None
    if not _is_line(m):
        return m.row(node.row).T * (m.X.T * m.X).inv() * m.row(node.col)
    first, second = (m.x(index) - m.x_bar() for index in (node.row, node.col))
    return Over(1, m.n) + (first**2 if first == second else first * second) / m.s_xx()
