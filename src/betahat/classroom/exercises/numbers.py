"""Exercises with numbers: a fit that comes out tidy by hand, and predictions from given weights."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from operator import mul
from random import Random
from typing import Any

from betahat.api.prediction import predict
from betahat.data import fit
from betahat.lessons import fit_example
from betahat.model import LinearModel, plus, times
from betahat.typeset import Block, Display, Paragraph, Tabular, equal, prose
from betahat.typeset.printing.formulas import Formulas

Column = tuple[int, ...]
_ROWS = (4, 5)
_SPREADS = (2, 4, 8, 10, 16, 20)  # With those numbers of rows, the inverse of X'X has short decimals.
_PARTS = ("matrices", "normal-equations", "inverse", "estimates", "residuals")


@cache
def centred(rows: int) -> list[Column]:
    return [column for column in product(range(-3, 4), repeat=rows) if sum(column) == 0 and any(column)]


def _orthogonal(rows: int, others: Sequence[Column], spreads: Sequence[int]) -> list[Column]:
    columns = (own for own in centred(rows) if sum(map(mul, own, own)) in spreads)
    return [own for own in columns if not any(sum(map(mul, own, other)) for other in others)]


def _nonzero(random: Random, low: int, high: int) -> int:
    return random.choice([value for value in range(low, high + 1) if value])


@cache
def _model(n: int, k: int) -> LinearModel:
    return LinearModel(n, k)


@dataclass(frozen=True)
class Fitting:
    """The residuals are orthogonal to every column, so the estimates are the whole numbers that made the responses."""

    predictors: tuple[Column, ...]
    response: Column
    title = "Fit by hand"

    @staticmethod
    def topics() -> Iterable[str]:
        return ("ols",)

    @classmethod
    def draw(cls, random: Random, k: int, topics: Sequence[str] = ()) -> Fitting:
        while True:
            rows, columns = random.choice(_ROWS) if k == 1 else _ROWS[-1], list[Column]()
            for spreads in (*[_SPREADS] * k, range(2, 15)):
                columns += random.sample(found := _orthogonal(rows, columns, spreads), min(1, len(found)))
            if len(columns) > k and len(set(columns[0])) > 2:
                break
        shift = random.randint(0, 2) - min(columns[0])  # Only the first is off centre, so X'X inverts in blocks.
        columns[0] = tuple(value + shift for value in columns[0])
        weights = [*(_nonzero(random, -3, 4) for _ in range(k)), 1]
        table = sorted((*row[:k], sum(map(mul, row, weights))) for row in zip(*columns, strict=True))
        lowest = max(1, 1 - min(row[-1] for row in table))
        intercept = random.randint(lowest, lowest + 8)
        *predictors, response = zip(*table, strict=True)
        return cls(tuple(predictors), tuple(value + intercept for value in response))

    @property
    def _table(self) -> tuple[dict[str, Column], str]:
        k = len(self.predictors)
        names = ["x"] if k == 1 else [f"x{j}" for j in range(1, k + 1)]
        return {**dict(zip(names, self.predictors, strict=True)), "y": self.response}, f"y ~ {' + '.join(names)}"

    @cached_property
    def fit(self) -> Any:
        return fit(*self._table)

    def question(self) -> list[Block]:
        m = _model(len(self.response), len(self.predictors))
        ask = (
            "Fit the responses by least squares, with an intercept. "
            "Find {}, its inverse, the estimates {} and the residuals."
        )
        columns = zip(
            [m.x(m.i, j + 1) for j in range(m.k)] + [m.y.at(m.i)], (*self.predictors, self.response), strict=True
        )
        return [
            prose(ask, m.X.T * m.X, m.beta_hat),
            Tabular([m.i, *range(1, m.n + 1)], [[name, *values] for name, values in columns]),
        ]

    def solution(self) -> list[Block]:
        return [block for section in fit_example.sections(self.fit, _PARTS) for block in section.body]

    def answer(self) -> dict[str, Any]:
        data = {"predictors": self.predictors, "response": self.response}
        return {**data, "estimates": [str(value) for value in self.fit.coefficients]}

    def problem(self, formulas: Formulas) -> dict[str, Any]:
        m, (data, formula) = _model(len(self.response), len(self.predictors)), self._table
        sought = (m.X.T * m.X, (m.X.T * m.X).inv(), m.beta_hat)
        return {"data": data, "formula": formula, "find": [f"${formulas.tex(name)}$" for name in sought]}


@dataclass(frozen=True)
class Predicting:
    weights: Column
    rows: tuple[Column, ...]
    title = "Predict"

    @staticmethod
    def topics() -> Iterable[str]:
        return ("prediction",)

    @classmethod
    def draw(cls, random: Random, k: int, topics: Sequence[str] = ()) -> Predicting:
        weights = (random.randint(1, 20), *(_nonzero(random, -5, 9) for _ in range(k)))
        columns = [sorted(random.sample(range(1, 13), 3)), *(random.sample(range(10), 3) for _ in range(k - 1))]
        return cls(weights, tuple(zip(*columns, strict=True)))

    @cached_property
    def predicted(self) -> Any:
        return predict(self.weights, self.rows)

    def question(self) -> list[Block]:
        m = _model(len(self.rows), len(self.weights) - 1)
        weights = [equal(m.coefficient(j), value) for j, value in enumerate(self.weights)]
        header = [m.i, *(m.x(m.i, j + 1) for j in range(m.k))]
        return [
            Paragraph("A linear model with an intercept has the weights"),
            Display(*weights, end="."),
            Paragraph("Predict the response for each row, one at a time and then as one matrix product."),
            Tabular(header, [[place, *row] for place, row in enumerate(self.rows, 1)]),
        ]

    def solution(self) -> list[Block]:
        return self.predicted.blocks(("equation", "arithmetic", "matrix"))

    def answer(self) -> dict[str, Any]:
        return {"weights": self.weights, "rows": self.rows, "predictions": list(map(str, self.predicted))}

    def problem(self, formulas: Formulas) -> dict[str, Any]:
        m = _model(len(self.rows), len(self.weights) - 1)
        names, (first, *slopes) = [m.fitted.at(i + 1) for i in range(len(self.rows))], map(m.coefficient, range(m.p))
        given = [f"${formulas.tex(equal(*pair))}$" for pair in zip((first, *slopes), self.weights, strict=True)]
        for name, row in zip(names, self.rows, strict=True):
            given.append(f"let {formulas.tex(equal(name, plus(first, *map(times, row, slopes))))}")
        return {"model": {"k": int(m.k)}, "given": given, "find": [f"${formulas.tex(name)}$" for name in names]}
