"""The scatter with its fitted line, and the residual plot. They need matplotlib, the `plot` extra."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import compress
from typing import Any

from betahat.data import vectors
from betahat.data.block import has_gap
from betahat.data.fitting import Fit
from betahat.data.precision import PRECISIONS, results
from betahat.errors import BetahatError
from betahat.formula import Indicator, Variable, leaves
from betahat.precision import working

MOST_POINTS = 2000
_MOST_GROUPS = 8
_CURVE_POINTS = 100
_SETTINGS: Any = {
    "text.parse_math": False,  # A name with $ in it is text.
    "text.usetex": False,
    "svg.hashsalt": "betahat",
    "pdf.fonttype": 42,
    "font.family": "serif",
    "font.size": 9,
}

Points = tuple[Sequence[float], Sequence[float]]


def available() -> bool:
    return find_spec("matplotlib") is not None


@dataclass(frozen=True)
class Plot:
    """Each group has its name, its points and its line."""

    caption: str
    across: str
    up: str
    groups: Sequence[tuple[str, Points, Points]]

    def draw(self, format: str) -> bytes:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context(_SETTINGS), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About glyphs that the font lacks.
            figure = Figure(figsize=(4.4, 3.3), layout="constrained")
            axes = figure.subplots()
            marks = []
            for place, (_, points, line) in enumerate(self.groups):
                size, marker = 18 if len(points[0]) < 200 else 4, "os^Dv<>p"[place]
                marks.append(axes.scatter(*points, s=size, marker=marker, color=f"C{place}", zorder=3))
                axes.plot(*line, color=f"C{place}" if len(self.groups) > 1 else "0.25", linewidth=1, zorder=4)
            if len(self.groups) > 1:
                axes.legend(marks, [name[:30] for name, _, _ in self.groups], frameon=False)
            axes.set(xlabel=self.across[:60], ylabel=self.up[:45])
            axes.spines[["top", "right"]].set_visible(False)
            picture = io.BytesIO()
            figure.savefig(picture, format=format, metadata={"Date" if format == "svg" else "CreationDate": None})
        return picture.getvalue()


def _floats(values: Any) -> list[float]:
    return [float(value) if abs(value) < 10**150 else math.nan for value in values]


def plots(fit: Fit) -> tuple[Plot, Plot]:
    """The fit, and its residuals. Of a large table, evenly spaced rows are drawn."""
    if not available():
        raise BetahatError("plots need matplotlib; install it with: pip install 'betahat[plot]'")
    positions = range(0, fit.n, math.ceil(fit.n / MOST_POINTS))
    some = f" One row in {positions.step} is drawn." if positions.step > 1 else ""
    rows = fit.observations(positions)
    y, fitted, residuals = (_floats(getattr(row, key) for row in rows) for key in ("y", "fitted", "residual"))
    ends = [min(fitted), max(fitted)]
    against_fitted = Plot(
        f"Observed against fitted values, with the line on which they agree.{some}",
        f"Fitted {fit.response}",
        fit.response,
        [("", (fitted, y), (ends, ends))],
    )
    caption = f"Residuals against fitted values.{some}"
    residual_plot = Plot(caption, f"Fitted {fit.response}", "Residual", [("", (fitted, residuals), (ends, [0, 0]))])
    try:
        return _against_predictor(fit, positions, y, some) or against_fitted, residual_plot
    except BetahatError:  # The model has no value somewhere between the observed ones.
        return against_fitted, residual_plot


def _against_predictor(fit: Fit, positions: range, y: list[float], remark: str) -> Plot | None:
    """If the model has one numeric variable, and at most one factor."""
    used = [leaf for regressor in fit.design.regressors for leaf in leaves(regressor.expression)]
    numeric = list({leaf for leaf in used if isinstance(leaf, Variable)})
    factors = list({leaf.name for leaf in used if isinstance(leaf, Indicator)})
    if len(numeric) != 1 or len(factors) > 1 or numeric[0].name in factors:
        return None
    name, blocks = numeric[0].name, list(fit.design.sample.at(positions))
    if any(has_gap(cells) for block in blocks for cells in block.cells.values()):
        return None
    with working(PRECISIONS[0]):
        x = _floats(v for block in blocks for v in results(vectors.values(block.evaluate([(name, numeric[0])])[0])))
    labels = [cell for factor in factors for block in blocks for cell in block.cells[factor, True].split("\n")]
    labels = labels or [""] * len(x)
    if len(set(labels)) > _MOST_GROUPS:
        return None
    groups = []
    for level in sorted(set(labels)):
        across, up = (list(compress(values, map(level.__eq__, labels))) for values in (x, y))
        low, high = min(across), max(across)
        grid = [low + (high - low) * step / _CURVE_POINTS for step in range(_CURVE_POINTS + 1)]
        curve = fit.predict({name: grid, **{factor: [level] * len(grid) for factor in factors}})
        groups.append((level, (across, up), (grid, _floats(point.value for point in curve))))
    return Plot(f"The data, with the least-squares fit.{remark}", name, fit.response, groups)
