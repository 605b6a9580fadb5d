"""Distributions, and the quantities that only a distribution or a limit gives a value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sympy.core.symbol import Str

from betahat.model.algebra import Unary
from betahat.model.base import SCALAR, Expr, Node, Shape, ShapeError, described, is_scalar, shape, written


@dataclass(frozen=True, init=False)
class Distribution:
    """`Distribution("N", mean, variance)`; "t", "chi2" and "F" take their degrees of freedom."""

    name: str
    parameters: tuple[Any, ...]

    def __init__(self, name: str, *parameters: Any) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "parameters", parameters)

    def quantile(self, level: Any) -> Expr:
        """The value below which this much of the probability lies."""
        return Quantile(level, *self.parameters, self.name)


def Normal(mean: Any, variance: Any) -> Distribution:
    return Distribution("N", written(mean), written(variance))


def ChiSquare(df: Any) -> Distribution:
    return Distribution("chi2", written(df))


def StudentT(df: Any) -> Distribution:
    return Distribution("t", written(df))


def FisherF(numerator_df: Any, denominator_df: Any) -> Distribution:
    return Distribution("F", written(numerator_df), written(denominator_df))


def _scalars(node: Expr, what: str) -> Shape:
    for operand in node.operands:
        if not is_scalar(operand):
            raise ShapeError(f"{what} needs scalars, not {described(operand)}")
    return SCALAR


class Quantile(Node):
    """`Quantile(level, *parameters, name)`."""

    def __new__(cls, *args: Any) -> Any:
        return cls._make(*map(written, args[:-1]), Str(str(args[-1])))

    level = property(lambda self: self.args[0])
    distribution = property(lambda self: Distribution(self.args[-1].name, *self.args[1:-1]))

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.args[:-1]

    def _conform(self) -> Shape:
        return _scalars(self, "a quantile")


class Probability(Node):
    """`Probability(a, b)` is P(a ≤ b), and `Probability(a, b, c)` is P(a ≤ b ≤ c)."""

    def _conform(self) -> Shape:
        if len(self.args) not in (2, 3):
            raise ShapeError("a probability is that of a ≤ b or of a ≤ b ≤ c")
        return _scalars(self, "a probability")


class Plim(Unary):
    """The limit in probability as the number of observations grows."""

    def _conform(self) -> Shape:
        return shape(self.arg)
