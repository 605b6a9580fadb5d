"""Antithetic outcomes: pairs that differ only in the sign of an error, which is then homoskedastic. Untrusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from flint import fmpq

from betahat import model as m
from betahat.model import Expr
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import Number, power
from betahat.proof.trials.trial import Trial


def _errors(side: Expr) -> Iterator[Expr]:
    """The scalars whose squares are averaged."""
    for moment in m.nodes_of((m.Expectation, m.Variance), side):
        squares = (node.base for node in m.nodes_of(m.Power, moment.arg) if node.exponent == 2)
        yield from filter(m.is_scalar, [moment.arg] if isinstance(moment, m.Variance) else squares)


def _spread(trial: Trial, error: Expr, variable: Expr, size: Number) -> None:
    for place, (first, second) in enumerate(zip(trial.outcomes[::2], trial.outcomes[1::2], strict=True)):
        centre = first[variable] - trial.scope(2 * place).value(error)
        second.update(first)
        first[variable], second[variable] = centre + Grid.of(size), centre - Grid.of(size)


def pair_outcomes(trial: Trial, equations: Sequence[m.Equal], group: Sequence[Expr], _: Random) -> Iterator[None]:
    """A way of `solving` E(e² | x) = σ² or E(e²xx') = σ²E(xx')."""
    variable, sides = group[0], equations[-1].operands
    if not m.is_scalar(variable) or variable not in trial.problem.opaque or variable in trial.problem.conditions:
        return
    for own, other in (sides, sides[::-1]):
        for error in (error for error in _errors(own) if variable in m.free(error)):
            saved = [dict(outcome) for outcome in trial.outcomes]
            _spread(trial, error, variable, fmpq(1))
            unit, wanted = (next(iter(trial.scope().value(side))) for side in (own, other))
            if unit * wanted > 0:
                _spread(trial, error, variable, power(wanted / unit, fmpq(1, 2)))
                yield
            for outcome, old in zip(trial.outcomes, saved, strict=True):
                outcome.update(old)
