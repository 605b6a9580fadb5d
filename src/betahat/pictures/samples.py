"""Small made-up tables, each with its formula. Only the data are given: all that a picture shows is fitted to them."""

from __future__ import annotations

from typing import Any

from betahat.model import LinearModel

Sample = tuple[dict[str, Any], str]


def _line(m: LinearModel, x: list[float], y: list[float]) -> Sample:
    return {"Predictor": x, "Response": y}, "Response ~ Predictor" + " - 1" * (not m.intercept)


def line(m: LinearModel) -> Sample:
    return _line(m, [1, 2, 3, 4, 5, 6.5, 8, 9], [3.4, 1.9, 5.1, 3.3, 6.4, 4.4, 9.6, 7.1])


def far_point(m: LinearModel) -> Sample:
    return _line(m, [1, 1.5, 2, 2.6, 3, 3.5, 4, 4.6, 10], [1.7, 2.8, 2.2, 3.6, 3.0, 4.3, 3.7, 5.0, 4.4])


def three_rows(_: LinearModel) -> Sample:
    """So that the whole of the space can be seen."""
    return {"a": [3, 2, 0], "b": [0, 2, 3], "y": [5, 0.5, 5]}, "y ~ 0 + a + b"


def groups(_: LinearModel) -> Sample:
    responses = [3.1, 4.4, 2.5, 3.9, 3.6, 6.9, 5.7, 7.6, 6.2, 7.1, 4.3, 5.6, 3.8, 5.2, 4.6]
    return {"Group": [*"AAAAABBBBBCCCCC"], "Response": responses}, "Response ~ Group"


def _two_groups(formula: str, second: list[float]) -> Sample:
    x = [0, 1.5, 3, 4, 5.5, 7, 8.5, 10, 0, 1, 2.5, 4.5, 6, 7.5, 9, 10]
    first = [1.6, 1.4, 3.0, 2.3, 3.6, 3.2, 4.8, 4.4]
    return {"Predictor": x, "Dummy": [0] * 8 + [1] * 8, "Response": first + second}, formula


def shifted(_: LinearModel) -> Sample:
    return _two_groups("Response ~ Predictor + Dummy", [3.9, 5.1, 4.7, 6.3, 5.8, 7.2, 6.8, 8.0])


def tilted(_: LinearModel) -> Sample:
    return _two_groups("Response ~ Predictor * Dummy", [2.6, 4.2, 4.4, 6.9, 7.0, 9.1, 9.3, 10.9])


def correlated(_: LinearModel) -> Sample:
    table = {
        "a": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        "b": [2, 1, 4, 3, 6, 7, 6, 9, 8, 11],
        "c": [5, 2, 6, 3, 8, 1, 7, 4, 9, 5],
        "y": [3, 4, 5, 6, 8, 6, 11, 9, 15, 12],
    }
    return table, "y ~ a + b + c"
