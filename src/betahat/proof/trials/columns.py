"""Data that a formula can give, for the trials. Untrusted, as all of `solving` is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from flint import fmpq

from betahat import model as m
from betahat.model import Expr
from betahat.model import design_facts as facts
from betahat.model.design_facts import OfColumns
from betahat.model.meanings import meanings_of
from betahat.proof.trials.trial import Trial


def _put(trial: Trial, outcome: int, place: tuple[Expr, int], values: Sequence[fmpq]) -> None:
    (variable, col), homes = place, trial.homes(place[0])
    home = homes[outcome % len(homes)]
    home[variable] = home[variable].with_column(col - 1, values)


def fill_columns(trial: Trial, equations: Sequence[m.Equal], _: Sequence[Expr], rng: Random) -> Iterator[None]:
    """A way of `solving`: draw the levels, and work out each column from the inputs."""
    present = trial.problem.symbols.variables
    own = next(filter(None, map(meanings_of, (name for name in present if m.shape(name)[0] != 1))), None)
    if own is None or not isinstance(equations[-1], OfColumns):
        return
    n = trial.scope().integer(own.n)
    choices = [[*parts, *[None] * (name not in own.design.levels)] for name, parts in facts.factors(own).items()]
    computed = [(own.places[part], value) for part, value in facts.statistics(own).items()]
    computed += [(place, own.column(column)) for place, column in (own.derived | facts.weights(own)).items()]
    for outcome in range(len(trial.outcomes)):
        for levels in choices:
            drawn = rng.sample([*levels, *rng.choices(levels, k=max(n - len(levels), 0))], n)
            for part in (part for part in levels if part and own.places[part][0] in present):
                _put(trial, outcome, own.places[part], [fmpq(part == level) for level in drawn])
        for place, value in computed:
            if {place[0], *m.free(value)} <= {*present, *trial.problem.symbols.sizes}:
                _put(trial, outcome, place, list(trial.scope(outcome).value(value)))
    yield
