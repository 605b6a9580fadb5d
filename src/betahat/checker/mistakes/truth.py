"""What it takes for a repaired step to be true: to hold always, or on the solutions of the equation being solved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from betahat import model as m
from betahat.checker.diagnosis import Slip
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.report import EQUATION, Step
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.model.walk import shown_nodes_of, stand_in
from betahat.proof import Grid, Undecided, Undefined, decide, evaluate, plausible
from betahat.proof.verdict import PROVED, TESTED

Test = Callable[[Expr, Expr], bool]


def is_true(lhs: Expr, rhs: Expr, facts: Sequence[Assumption], relation: str = "=") -> bool:
    return plausible(lhs, rhs, facts, relation) and decide(lhs, rhs, facts, relation).status in (PROVED, TESTED)


def is_formal(lhs: Expr, rhs: Expr, facts: Sequence[Assumption]) -> bool:
    """Whether the sides seem equal whatever their named quantities stand for."""
    names = {name: stand_in(name) for name in shown_nodes_of(m.Named, lhs, rhs) if m.free(name)}
    try:
        return plausible(m.replace(lhs, names), m.replace(rhs, names), facts)
    except BetahatError:
        return False


def _rows(value: Expr) -> list[list[Expr]]:
    return value.tolist() if value.is_Matrix else [[value]]


def _grid(value: Expr) -> Grid:
    return Grid([[fmpq(cell.p, cell.q) for cell in row] for row in _rows(value)])


def sieve(step: Step, sides: Sequence[Expr | None]) -> Test:
    """Whether two sides may be equal, going by the step's own counterexample. This is far quicker than a new trial."""
    values = step.counterexample.values if step.counterexample and step.kind != EQUATION else {}
    exact = all(cell.is_Rational for value in values.values() for row in _rows(value) for cell in row)
    present = [side for side in sides if side is not None]
    drawn = any(isinstance(fact, m.IsRandom) for fact in step.assumptions) and m.nodes_of(Moment, *present)
    if not values or not exact or drawn:  # One outcome says nothing of a moment.
        return lambda *_: True
    known = {name: _grid(value) for name, value in values.items()}
    for node in reversed(list(m.subexpressions(*present))):
        with suppress(Undecided, Undefined):
            known[node] = evaluate(node, known, step.assumptions)

    def passes(lhs: Expr, rhs: Expr) -> bool:
        try:
            return not any(abs(gap) > 0 for gap in evaluate(m.minus(lhs, rhs), known, step.assumptions))
        except BetahatError:
            return False
        except (Undecided, Undefined):
            return True

    return passes


def _standing(slip: Slip) -> Iterator[Assumption]:
    """The equation before, solved for the coefficients. A derivative there is set to zero."""
    model = slip.step.model
    assert model
    if slip.before:
        lhs, rhs = slip.before
        with suppress(BetahatError):
            if model.beta in m.free(rhs) | m.free(lhs):
                yield m.Equal(0 if isinstance(lhs, m.Gradient) and rhs != 0 else lhs, rhs, (model.beta,))


def test_of(slip: Slip) -> Test:
    """A shape error hides whether the step was an identity or an equation, so there either will do."""
    step, model = slip.step, slip.step.model
    assert model
    facts, solving = step.assumptions, step.kind == EQUATION
    unsure = (step.lhs is None or step.rhs is None or step.counterexample is None) and step.subject in (None, step.lhs)

    def at_solution(lhs: Expr, rhs: Expr) -> bool:
        if model.beta not in m.free(lhs) | m.free(rhs):
            return False
        estimate = {model.beta: model.beta_hat}
        least_squares = (solving or slip.before) and is_true(
            substituted(lhs, estimate), substituted(rhs, estimate), facts
        )
        return bool(least_squares) or any(is_true(lhs, rhs, (*facts, fact)) for fact in _standing(slip))

    def solves(lhs: Expr, rhs: Expr) -> bool:
        """Whether it gives one unknown, such as σ², a value that satisfies the equation before."""
        if not slip.before or len(m.free(lhs)) != 1 or isinstance(lhs, (m.Plus, m.Times, m.Over, m.Negated)):
            return False
        try:
            left, right = (substituted(side, {lhs: rhs}) for side in slip.before)
        except BetahatError:
            return False
        changed = (left, right) != slip.before and not isinstance(slip.before[0], m.Gradient)
        return changed and is_true(left, right, facts)

    def test(lhs: Expr, rhs: Expr) -> bool:
        if solving:
            return slip.holds(lhs, rhs) and (at_solution(lhs, rhs) or solves(lhs, rhs) or is_true(lhs, rhs, facts))
        return is_true(lhs, rhs, facts) or unsure and at_solution(lhs, rhs)

    return test
