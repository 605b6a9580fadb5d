"""The hypothesis that a statistic has a normal limit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from betahat.errors import BetahatError
from betahat.model.algebra import is_zero
from betahat.model.assumptions import Assumption
from betahat.model.base import ONE, Expr, ShapeError, described, shape
from betahat.model.distributions import Distribution, Normal


@dataclass(frozen=True)
class Converges(Assumption):
    """`Converges(sqrt(n)*(b - θ), Normal(0, V))`: it tends to that law as n grows."""

    statistic: Expr
    law: Distribution

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.law, Distribution) or self.law.name != "N":
            raise BetahatError(f"the assumed limit of {self.statistic} must be a Normal(mean, variance)")
        (rows, cols), (mean, variance) = shape(self.statistic), self.law.parameters
        if cols is not ONE or shape(variance) != (rows, rows) or not (is_zero(mean) or shape(mean) == (rows, ONE)):
            parts = f"the mean {described(mean)} and the variance {described(variance)}"
            raise ShapeError(f"{described(self.statistic)} cannot have {parts}")

    @cached_property
    def operands(self) -> tuple[Expr, ...]:
        return self.statistic, *self.law.parameters

    def mapped(self, change: Callable[[Expr], Expr]) -> Converges:
        statistic, mean, variance = map(change, self.operands)
        return replace(self, statistic=statistic, law=Normal(mean, variance))

    @property
    def phrase(self) -> tuple[Any, ...]:
        return self.statistic, " tends in distribution to ", self.law

    def _form(self) -> str:
        return "{} tends in distribution to N({}, {})"
