"""A quantity to be found as a formula, and when a formula that equals it counts as worked out.

Nothing here depends on the teacher's answer, so the students' copy of the file marks as the teacher's does.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from betahat import model as m
from betahat.checker import Step
from betahat.checker.report import CARRIED
from betahat.classroom.forms import form
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.indexing import Binder
from betahat.model.operators import Moment
from betahat.proof import Undecided, Undefined, decide, normal_form
from betahat.proof.verdict import UNDECIDED, WRONG

_OPERATORS = (Moment, m.Plim, m.Probability, m.Gradient, m.At)


def withheld(step: Step) -> Step:
    """A step of an answer that is to be found, without the repair and the values that could give it away."""
    if step.status not in (WRONG, CARRIED):
        return step
    message = "the two sides differ" if step.status == WRONG else "it follows from an earlier wrong line"
    return replace(step, message=message, repair=None, counterexample=None, needs=None, fix=None)


def _at_any_row(expr: Expr, model: LinearModel) -> str:
    """The same for xᵢ and xⱼ."""
    indices = [each for each in m.free(expr) if each.is_Symbol and each.is_integer and not each.is_positive]
    return form(m.replace(expr, dict.fromkeys(indices, model.i)))


@dataclass(frozen=True)
class Find:
    """`symbols` are all that the answer may hold, if the teacher has listed any."""

    quantity: Expr
    assumptions: tuple[Assumption, ...]
    model: LinearModel
    symbols: tuple[Expr, ...] = ()

    @cached_property
    def value(self) -> Expr:
        """Its normal form, or itself where it has none. No student is shown this."""
        with suppress(Undecided, Undefined, BetahatError):
            return normal_form(self.quantity, self.assumptions)
        return self.quantity

    def status_of(self, answer: Expr) -> str:
        """Of the claim that the quantity equals it, under the assignment's hypotheses alone."""
        try:
            return decide(self.quantity, answer, self.assumptions).status
        except BetahatError:
            return UNDECIDED

    def worked_out(self, expr: Expr) -> bool:
        """Whether it would do as a final answer. That it equals the quantity is for the prover to say."""
        return not self.left_in(expr)

    def left_in(self, expr: Expr) -> list[Expr]:
        """The parts that are yet to be worked out."""
        return list(dict.fromkeys(self._unlisted(expr) if self.symbols else self._unworked(expr)))

    def _unlisted(self, expr: Expr) -> Iterator[Expr]:
        if _at_any_row(expr, self.model) in {_at_any_row(symbol, self.model) for symbol in self.symbols}:
            return
        if not isinstance(expr, m.Node):  # σ is allowed with σ², and k with p.
            plain = (symbol for symbol in self.symbols if not m.nodes_of(m.Variable, symbol))
            allowed = {each for symbol in plain for each in m.free(symbol)}
            yield from (each for each in m.free(expr) - allowed if each.is_positive or not each.is_integer)
        elif isinstance(expr, (m.Variable, *_OPERATORS)):
            yield expr
        else:
            inner = [part for operand in expr.operands for part in self._unlisted(operand)]
            yield from [expr] if inner and isinstance(expr, (m.Named, m.Entry)) else inner

    def _unworked(self, expr: Expr) -> Iterator[Expr]:
        """The quantity itself, an operator that can be worked out, and data where the value has none."""
        if form(expr) == form(self.quantity):
            yield expr
        elif isinstance(expr, _OPERATORS):
            yield from [expr] * (not self._stays(expr))
        elif isinstance(expr, m.Variable):
            yield from [expr] * (not self._has_data and expr in (self.model.X, self.model.y))
        elif isinstance(expr, m.Node):
            inner = [part for operand in expr.operands for part in self._unworked(operand)]
            yield from [expr] if inner and isinstance(expr, (m.Named, m.Entry, m.Trace, Binder)) else inner

    @cached_property
    def _has_data(self) -> bool:
        return bool(set(m.nodes_of(m.Variable, self.value)) - {self.model.beta})

    def _stays(self, operator: Expr) -> bool:
        """A moment of random regressors, such as Var(x), is a parameter: nothing more is known of it."""
        if not isinstance(operator, Moment) or not m.nodes_of(Moment, self.value):
            return False
        estimates = m.nodes_of(Binder, operator) or self.model.beta_hat in m.subexpressions(operator)
        if estimates and self.model.y in m.free(operator):
            return False
        return bool(m.nodes_of(Moment, Find(operator, self.assumptions, self.model).value))
