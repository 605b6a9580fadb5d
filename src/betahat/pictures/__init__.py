"""The pictures of a course. Each takes a fit; or a model, which it illustrates with a small made-up sample.

A picture that would mislead for a fit is refused with a `NoPicture`, which says why. An illustration is not fitted
until it is written.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from betahat.pictures import geometry, groups, influence, lines, ridge, samples
from betahat.pictures.sources import drawn, suitable
from betahat.pictures.view import NoPicture

__all__ = [
    "NoPicture",
    "bands",
    "dummies",
    "fitted_line",
    "group_means",
    "interactions",
    "leverage",
    "projection",
    "residuals",
    "ridge_path",
    "suitable",
    "sum_of_squares",
]


def projection(source: Any) -> Any:
    """The response, its fitted values and its residuals as the sides of a right triangle."""
    return drawn(geometry.projection, source, samples.three_rows)


def fitted_line(source: Any) -> Any:
    """The data, the fit and the residuals."""
    return drawn(lines.fitted_line, source, samples.line)


def residuals(source: Any) -> Any:
    """Residuals against fitted values."""
    return drawn(lines.residuals, source, samples.line)


def sum_of_squares(source: Any) -> Any:
    """The deviations behind the total, the explained and the residual sum of squares."""
    return drawn(lines.sum_of_squares, source, samples.line)


def bands(source: Any, level: Any = 0.95) -> Any:
    """The confidence interval for the mean, and the prediction interval, at each value of the first predictor."""
    return drawn(lines.bands, source, samples.line, level)


def leverage(source: Any) -> Any:
    """A line with and without its point of highest leverage; for any other fit, the leverage of each row."""
    return drawn(influence.leverage, source, samples.far_point)


def group_means(source: Any) -> Any:
    """The responses at each level of a factor, with their mean."""
    return drawn(groups.group_means, source, samples.groups)


def dummies(source: Any, gap: Any = None) -> Any:
    """A line for each group. `gap` names the distance between two that are parallel."""
    return drawn(groups.dummies, source, samples.shifted, gap)


def interactions(source: Any, slopes: Sequence[Any] = ()) -> Any:
    """The fit along one variable of the first interaction, at several values of the other. `slopes` label the lines."""
    return drawn(groups.interactions, source, samples.tilted, slopes)


def ridge_path(source: Any, penalty: Any = None) -> Any:
    """Each standardised slope against the logarithm of the `penalty`, which is λ unless another symbol is given."""
    return drawn(ridge.ridge_path, source, samples.correlated, penalty)
