"""Numbers for leaving one observation out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from betahat import pictures
from betahat.data.arithmetic.inexact import DIGITS, Inexact
from betahat.errors import BetahatError
from betahat.lessons.fit_example.context import Example, names_of
from betahat.lessons.fit_example.topics.working import found, quantity, stated, table
from betahat.model import Over, Power
from betahat.rounding import significant
from betahat.typeset import Block, Paragraph, prose


def leave_one_out(ex: Example) -> Iterator[Block]:
    fit: Any = ex.needing_variance("leave-one-out")
    rows: Any = fit.observations(range(fit.n))
    if alone := next((row for row in rows if row.leverage == 1), None):
        raise BetahatError(f"row {alone.row} has leverage 1, so without it the coefficients are not determined")
    rests = [1 - Inexact(significant(row.leverage, DIGITS)) for row in rows]  # Exact sums would grow with each row.
    misses = [row.residual / rest for row, rest in zip(rows, rests, strict=True)]
    squares = [row.weight * miss * miss for row, miss in zip(rows, misses, strict=True)]
    cook = [square * row.leverage / (fit.p * fit.s_squared) for square, row in zip(squares, rows, strict=True)]
    yield Paragraph(
        "Nothing is fitted again. A residual over one less its leverage is the error in predicting that observation "
        "from the others, and Cook's distance measures how far it moves the fit."
    )
    columns = {"Residual": [row.residual for row in rows], "Leverage": [row.leverage for row in rows]}
    yield table(ex, "Observation", range(1, fit.n + 1), columns | {"Left out": misses, "Cook's distance": cook})

    most = max(range(fit.n), key=cook.__getitem__)
    row, e, h, w, variance = rows[most], quantity("residuals"), quantity("h"), quantity("w"), quantity("s_squared")
    values = {e: row.residual, h: row.leverage, variance: fit.s_squared} | ({w: row.weight} if fit.weights else {})
    yield prose(
        "Observation {} moves it most. With {}, its error and its distance are", str(most + 1), stated(ex, values)
    )
    yield found(ex, None, e / (1 - h), values, misses[most], end=",")
    square = w * Power(e, 2) if fit.weights else Power(e, 2)
    yield found(ex, "D", Over(square * h, fit.p * variance * Power(1 - h, 2)), values, cook[most])
    step = row.weight * row.residual / (1 - row.leverage)
    moves = [step * sum(a * x for a, x in zip(line, row.x, strict=True)) for line in fit.xtx_inverse]
    without = [estimate - move for estimate, move in zip(fit.coefficients, moves, strict=True)]
    yield table(ex, "Term", names_of(fit), {"Estimate": fit.coefficients, f"Without observation {most + 1}": without})

    press, weighted = quantity("PRESS"), "weighted " * bool(fit.weights)
    values = {press: sum(squares), ex.m.n: fit.n}
    yield prose(
        "The {}squared errors of prediction add up to {}. Here {}, so the score of cross-validation is",
        *(weighted, press, stated(ex, values)),
    )
    yield found(ex, "CV", press / ex.m.n, values, sum(squares) / fit.n)
    yield from pictures.suitable(fit, pictures.leverage)
