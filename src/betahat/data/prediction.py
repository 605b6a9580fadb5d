"""The fitted model at new rows, with its intervals."""

import os
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import Value, result, results, root
from betahat.data.design import Design, evaluate
from betahat.data.sample import Sample, read_sample
from betahat.data.solution import Solution
from betahat.data.tables.sources import read_table
from betahat.data.tables.table import folded
from betahat.errors import BetahatError, unknown
from betahat.formula import Factor, Indicator, leaves
from betahat.precision import working
from betahat.rounding import Number


class Interval(NamedTuple):
    lower: Number
    upper: Number


@dataclass(frozen=True)
class Prediction:
    """`confidence` is for the mean response at `x`, and `prediction` for one new observation there.

    `spread` is x'(X'X)⁻¹x. In a weighted fit, a new observation's variance needs its `weight`, which may be unknown.
    """

    x: tuple[Number, ...]
    value: Number
    spread: Number
    weight: Number | None
    standard_error: Number | None
    prediction_error: Number | None
    confidence: Interval | None
    prediction: Interval | None
    offset: Number = Fraction(0)

    def less_offset(self) -> "Prediction":
        offset: Any = self.offset
        confidence, prediction = (
            bounds and Interval(bounds.lower - offset, bounds.upper - offset)
            for bounds in (self.confidence, self.prediction)
        )
        value = self.value - offset
        return replace(self, value=value, confidence=confidence, prediction=prediction, offset=Fraction(0))


def interval(centre: Value, error: Value | None, quantile: Value | None) -> Interval | None:
    if error is None:
        return None
    margin = error if error == 0 else quantile * error
    return Interval(result(centre - margin), result(centre + margin))


def new_rows(text: str) -> Any:
    """A path, or one row written as `price=128, group=b`."""
    if "=" not in text or os.path.exists(text):
        return text
    pairs = (part.rpartition("=") for part in re.split(r"[,;](?=[^,;=]*=)", text))
    return {name.strip(" `"): [value.strip(" '\"")] for name, _, value in pairs}


def predict(
    design: Design, solution: Solution, variance: Value | None, quantile: Value | None, source: Any, **options: Any
) -> tuple[Prediction, ...]:
    table = read_table(source, design.formula.text, **options)
    weights = design.formula.weights
    present = {folded(column.name) for column in table.columns}
    is_weighted = weights and all(folded(leaf.name) in present for leaf in leaves(weights.expression))
    factors = [*design.regressors, *([weights] if weights and is_weighted else [])]
    offset = design.formula.offset or Factor("", Fraction(0))
    sample = read_sample(table, [*factors, offset], training=design.sample.blocks[0].training)
    _refuse_strangers(design, sample, table.name)
    found = []
    with working(solution.bits):
        for block in sample.blocks:
            columns, p = evaluate(block, factors), len(design.regressors)
            X, (w,) = columns[:p], columns[p:] or [vectors.constant(Fraction(1), len(block.rows))]
            fitted = design.with_offset(block, solution.fitted(X))
            listed = map(vectors.values, (fitted, *evaluate(block, [offset]), solution.spread(X), w, *X))
            for row, value, shift, spread, weight, *x in zip(block.rows, *listed, strict=True):
                if not weight > 0:
                    raise BetahatError(f"row {row} of {table.name}: the weight of a new observation must be positive")
                weight = weight if is_weighted or not weights else None
                mean = None if variance is None else root(variance * spread)
                single = None if variance is None or weight is None else root(variance * (1 / weight + spread))
                intervals = interval(value, mean, quantile), interval(value, single, quantile)
                figures = results([value, spread, weight, mean, single])
                found.append(Prediction(results(x), *figures, *intervals, result(shift)))  # type: ignore[call-arg]
    return tuple(found)


def _refuse_strangers(design: Design, sample: Sample, name: str) -> None:
    """A missing value, or a category that the fit has not seen, leaves nothing to predict from."""
    if sample.incomplete:
        raise BetahatError(f"row {sample.incomplete[0]} of {name} lacks a value that the prediction needs")
    used = {leaf.name for factor in design.regressors for leaf in leaves(factor.expression) if type(leaf) is Indicator}
    for column in sorted(used):
        known = design.levels.get(column) or design.sample.orders[column]
        for level in sample.levels(column):
            if level not in known:
                raise unknown(f"level of {column}", level, known)
