"""What the exercises of tests/curriculum are written with: a record of steps, and short names for their letters."""

from dataclasses import dataclass
from itertools import pairwise

import sympy as sp

import betahat as bh
from betahat.model import SumOver

i, j, n = *sp.symbols("i j", integer=True), sp.Symbol("n", integer=True, positive=True)


@dataclass(frozen=True)
class Step:
    lhs: object
    rhs: object
    relation: str
    setting: object
    hypotheses: tuple
    true: bool
    line: int | None = None

    def decide(self):
        return bh.prove(self.lhs, self.rhs, self.setting, self.hypotheses, relation=self.relation)


class Exercise:
    """The steps of one document in order, each under the hypotheses that were stated before it."""

    def __init__(self):
        self.setting = bh.Context()
        self.hypotheses = ()
        self.steps = []

    def model(self, **options):
        self.setting = bh.LinearModel(**options)
        return self.setting

    def given(self, *hypotheses):
        self.hypotheses += hypotheses

    def true(self, *chain, relation="="):
        """Each link of the chain is a step."""
        self.steps += [Step(lhs, rhs, relation, self.setting, self.hypotheses, True) for lhs, rhs in pairwise(chain)]

    def false(self, lhs, rhs, relation="=", line=None):
        """The first false step has the `line` of the document on which it stands."""
        self.steps.append(Step(lhs, rhs, relation, self.setting, self.hypotheses, False, line))


def sizes(names):
    return sp.symbols(names, integer=True, positive=True)


def positive(names):
    return sp.symbols(names, positive=True)


def real(names):
    return sp.symbols(names, real=True)


def columns(names, rows):
    return [bh.Variable(name, rows) for name in names.split()]


def total(body, upper=n, index=i):
    return SumOver(body, index, 1, upper)


def mean(column):
    return total(column.at(i), column.shape[0]) / column.shape[0]


def deviation(column):
    return column.at(i) - mean(column)


def products(a, b):
    """The sum of the products of deviations, as S_xy is."""
    return total(deviation(a) * deviation(b), a.shape[0])


def correlation(a, b):
    return bh.Cov(a, b) / (bh.Var(a) * bh.Var(b)) ** sp.S.Half
