"""Pictures of a fit. Given a model in place of a fit, each illustrates it with a small sample of our own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Illustration:
    name: str

    def blocks(self) -> list[Any]:
        return []

    def __str__(self) -> str:
        return f"[Picture: {self.name}]"


def _picture(name: str) -> Callable[..., Any]:
    return lambda source, **options: Illustration(name)


projection = _picture("projection")
fitted_line = _picture("fitted line")
residuals = _picture("residuals")
sum_of_squares = _picture("sum of squares")
leverage = _picture("leverage")
group_means = _picture("group means")
dummies = _picture("dummies")
interactions = _picture("interactions")
bands = _picture("bands")
ridge_path = _picture("ridge path")


def suitable(fit: Any, *pictures: Callable[..., Any]) -> list[Any]:
    """Those of the pictures that can be drawn for this fit."""
    return [picture(fit) for picture in pictures]
