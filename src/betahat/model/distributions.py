"""Distributions, and the quantities that only a distribution or a limit gives a value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sympy.core.symbol import Str

from betahat.errors import BetahatError
from betahat.model.algebra import Unary, is_literal_zero
from betahat.model.base import (
    SCALAR,
    Expr,
    Node,
    Shape,
    ShapeError,
    described,
    is_scalar,
    later,
    shape,
    shape_text,
    written,
)

_PARAMETERS = {"N": 2, "t": 1, "F": 2, "chi2": 1}


def _check_moments(mean: Expr, variance: Expr) -> None:
    """The number 0 conforms with any shape."""
    rows = shape(variance if is_literal_zero(mean) else mean)[0]
    if shape(mean)[1] != 1:
        raise ShapeError(f"the mean of a normal law must be a scalar or a column, not {described(mean)}")
    if shape(variance) != (rows, rows) and not is_literal_zero(variance):
        raise ShapeError(
            f"the variance of this normal law must be {shape_text((rows, rows))}, not {described(variance)}"
        )
    if variance.is_Number and variance < 0:
        raise BetahatError(f"a variance cannot be negative, as {variance} is")


def _check_freedom(*degrees: Expr) -> None:
    for df in degrees:
        if not is_scalar(df):
            raise ShapeError(f"degrees of freedom must be a scalar, not {described(df)}")
        if df.is_Number and df <= 0:
            raise BetahatError(f"degrees of freedom must be positive, not {df}")


@dataclass(frozen=True, init=False)
class Distribution:
    """`Distribution("N", mean, variance)`; "t", "chi2" and "F" take their degrees of freedom."""

    name: str
    parameters: tuple[Any, ...]

    def __init__(self, name: str, *parameters: Any) -> None:
        if _PARAMETERS.get(name) != len(parameters):
            raise BetahatError("a distribution is N(mean, variance), t(df), F(df, df) or chi2(df)")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "parameters", tuple(map(written, parameters)))
        (_check_moments if name == "N" else _check_freedom)(*self.parameters)

    def __str__(self) -> str:
        return later("text").text(self)

    def quantile(self, level: Any) -> Expr:
        """The value below which this much of the probability lies."""
        return Quantile(level, *self.parameters, self.name)


def Normal(mean: Any, variance: Any) -> Distribution:
    return Distribution("N", mean, variance)


def ChiSquare(df: Any) -> Distribution:
    return Distribution("chi2", df)


def StudentT(df: Any) -> Distribution:
    return Distribution("t", df)


def FisherF(numerator_df: Any, denominator_df: Any) -> Distribution:
    return Distribution("F", numerator_df, denominator_df)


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
