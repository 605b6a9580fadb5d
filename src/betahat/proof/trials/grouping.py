"""Indicator matrices and 0/1 columns in the trials: drawn directly, since no solver would come upon them."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from flint import fmpq

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.groups import Binary, Indicator
from betahat.proof.trials.evaluate import Scope, whole
from betahat.proof.trials.grid import Grid


def make_room(sizes: dict[Expr, Grid], scope: Scope, facts: Sequence[Assumption]) -> None:
    """Raise the number of observations, so that every group can have some."""
    for fact in facts:
        if isinstance(fact, (Binary, Indicator)) and (n := m.shape(fact.operands[0])[0]) in sizes:
            count, groups = int(sizes[n].scalar), scope.integer(m.shape(fact.operands[0])[1])
            balanced = isinstance(fact, Indicator) and fact.balanced
            sizes[n] = whole(groups * (2 + count % 3) if balanced else count + max(groups, 2))


def _labels(count: int, groups: int, balanced: bool, rng: Random) -> list[int]:
    labels = [place % groups if balanced or place < groups else rng.randrange(groups) for place in range(count)]
    rng.shuffle(labels)
    return labels


def grouped(variable: Expr, value: Grid, scope: Scope, facts: Sequence[Assumption], rng: Random) -> Grid:
    """The value, with zeros and ones wherever the facts ask for them."""
    height, width = value.shape
    for fact in facts:
        if isinstance(fact, Indicator) and fact.matrix == variable:
            labels = _labels(height, width, fact.balanced, rng)
            value = Grid([[fmpq(int(label == group)) for group in range(width)] for label in labels])
        elif isinstance(fact, Binary) and variable in (fact.column, getattr(fact.column, "matrix", None)):
            place = 0 if fact.column == variable else scope.place(fact.column.index, width)
            value = value.with_column(place, map(fmpq, _labels(height, 2, False, rng)))
    return value


def is_met(fact: Binary | Indicator, value: Grid) -> bool:
    if not (value.exact and all(entry in (0, 1) for entry in value)):
        return False
    if isinstance(fact, Binary):
        return True
    sizes = {sum(column) for column in value.T.rows}
    return all(sum(row) == 1 for row in value.rows) and 0 not in sizes and (len(sizes) == 1 or not fact.balanced)
