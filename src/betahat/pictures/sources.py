"""What a picture is drawn from: the user's fit or, for a model, the fit of a small made-up sample."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from betahat.errors import BetahatError
from betahat.hooks import Displayed
from betahat.model import LinearModel
from betahat.pictures.samples import Sample
from betahat.pictures.view import NoPicture, View
from betahat.typeset.document import Figure
from betahat.typeset.picture import Picture


@dataclass(frozen=True)
class Illustration(Displayed):
    """Stands for a figure, which is not computed until it is written."""

    name: str
    model: LinearModel
    compute: Callable[[], Figure]

    @cached_property
    def figure(self) -> Figure:
        return self.compute()

    def blocks(self) -> list[Figure]:
        return [self.figure]

    def __str__(self) -> str:
        return f"[Picture: {self.name.replace('_', ' ')}]"


def drawn(draw: Callable[..., Figure], source: Any, sample: Callable[[LinearModel], Sample], *options: Any) -> Any:
    """`draw` takes a `View` and the options. For a model, the result is an `Illustration` and no `Figure` yet."""
    name = draw.__name__

    def compute() -> Figure:
        from betahat.data import Fit, fit
        from betahat.data.estimates import Estimates

        if isinstance(source, LinearModel):
            figure = draw(View(fit(*sample(source)), made_up=True), *options)
            plots_data = isinstance(figure.draw, Picture) and figure.draw.axes is not None
            return replace(figure, caption=(figure.caption, " The data are made up." * plots_data))
        if isinstance(source, Estimates) and not isinstance(source, Fit):
            raise NoPicture("pictures are of plain least squares; that of this fit is its `least_squares`")
        if not isinstance(source, Fit):
            raise BetahatError(f"{name} takes a model or a fit, not {type(source).__name__}")
        return draw(View(source.less_offset() if source.offset else source), *options)

    return Illustration(name, source, compute) if isinstance(source, LinearModel) else compute()


def suitable(fit: Any, *pictures: Callable[[Any], Figure]) -> list[Figure]:
    """Those of the pictures that can be drawn for this fit."""
    found = []
    for picture in pictures:
        with suppress(NoPicture):
            found.append(picture(fit))
    return found
