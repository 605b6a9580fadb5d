"""One set of names for an answer and its claim, so that a new letter neither hides work nor counts as any."""

from __future__ import annotations

from collections.abc import Iterable

from betahat import model as m
from betahat.classroom.assignments.assignment import Problem
from betahat.classroom.assignments.statements import has_sides, sides_of
from betahat.classroom.forms import open_form
from betahat.model import Expr, LinearModel
from betahat.proof import provable


def _textbook_estimates(model: LinearModel) -> list[Expr]:
    """With one predictor, a course defines the estimates by sums, and not as the entries of a matrix product."""
    if model.k != 1 or model.q != 1:
        return []
    x, y = model.x(model.i), model.y.at(model.i)
    if not model.intercept:
        return [m.Named(model.sum(x * y) / model.sum(x**2), "beta_hat_1")]
    slope = m.Named(model.s_xy() / model.s_xx(), "beta_hat_1")
    return [m.Named(model.y_bar - slope * model.x_bar(), "beta_hat_0"), slope]


def _textbook_sums(model: LinearModel) -> dict[Expr, Expr]:
    fitted = model.fitted.at(model.i)
    explained = fitted - model.y_bar if model.intercept else fitted
    return {
        model.ss_residual: model.sum(model.residuals.at(model.i) ** 2),
        model.ss_regression: model.sum(explained**2),
    }


def _given(problem: Problem) -> dict[Expr, Expr]:
    """An estimator such as GLS is defined as the sheet writes it, and not as the checker would."""
    steps = (step for premise in problem.premises for step in premise.steps if step.relation == "=")
    named = (sides_of(step) for step in steps if isinstance(step.lhs, m.Named) and has_sides(step))
    return {name: body for name, body in named if m.free(body) and name not in m.subexpressions(body)}


class Names:
    """Keeps the model's names and those of `exprs`. Any other becomes the one that it equals, or is written out."""

    def __init__(self, problem: Problem, exprs: Iterable[Expr]) -> None:
        self.model = model = problem.model
        self.estimates = _textbook_estimates(model)
        self.bodies = (_textbook_sums(model) if self.estimates else {}) | _given(problem)
        self.kept: dict[str, Expr] = {}
        self.done: dict[Expr, Expr] = {}
        self.learning = True
        for expr in (*self.estimates, model.hat_matrix, model.residuals, *exprs):
            self(expr)
        self.learning = False

    def __call__(self, expr: Expr) -> Expr:
        if expr not in self.done:
            self.done[expr] = self._standard(expr) if isinstance(expr, m.Node) and expr.operands else expr
        return self.done[expr]

    def _standard(self, expr: Expr) -> Expr:
        if isinstance(expr, m.Entry) and self.estimates and (entry := self._entry(expr)) is not None:
            return entry
        if isinstance(expr, m.Entry) and (alias := self._alias(expr)) is not None:
            return alias
        if not isinstance(expr, m.Named):
            return expr.with_operands(*map(self, expr.operands))
        body = self(self.bodies.get(expr, expr.definition))
        named = m.Named(body, expr.name, expr.labels, expr.indices)
        if self.learning:
            return self.kept.setdefault(open_form(body), named)
        return self.kept.get(open_form(body), named if expr.labels == self.model.labels and self._own(expr) else body)

    def _alias(self, entry: Expr) -> Expr | None:
        """A student's words may have made the assignment's β̃₁ an entry of a vector β̃."""
        alike = (name for name in self.kept.values() if m.text(name) == m.text(entry))
        return next((name for name in alike if provable(name, entry, self.model.assumptions)), None)

    def _own(self, named: Expr) -> bool:
        """The model's quantities have names that nobody types, apart from these few."""
        return named.name in ("epsilon", "x_bar", "y_bar", "S_xx", "S_xy", "S_yy") or hasattr(self.model, named.name)

    def _entry(self, entry: Expr) -> Expr | None:
        model, row = self.model, entry.row
        if entry.matrix == model.beta_hat and row.is_Integer:
            return self.estimates[row - 1]
        if entry.matrix not in (model.fitted, model.residuals):
            return None
        fitted = m.plus(*self.estimates[:-1], self.estimates[-1] * model.x(row))
        if entry.matrix == model.fitted:
            return m.Named(fitted, "fitted", indices=[row])
        return m.Named(model.y.at(row) - m.Named(fitted, "fitted", indices=[row]), "residuals", indices=[row])
