"""Covariance matrices of stationary errors, up to the factor σ². Each brings its hypotheses wherever it stands."""

from __future__ import annotations

from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Abs, Over, Power, minus, plus, times
from betahat.model.assumptions import Assumption, Greater, PositiveDefinite
from betahat.model.atoms import Eye, Ones
from betahat.model.base import ONE, Expr, Shape, ShapeError, described, is_scalar, size, written
from betahat.model.indexing import Table
from betahat.model.views import View
from betahat.model.walk import fresh_index


class StationaryCovariance(View):
    """`cls(n, rho)`. The correlation is its operand, and lies between `lowest` and 1."""

    def __new__(cls, n: Any, rho: Any) -> Any:
        n, rho = size(n) if isinstance(n, (int, sp.Basic)) else None, written(rho)
        if n is None or not n.is_integer or n.is_nonpositive:
            raise BetahatError(f"the size of {cls.__name__} must be a positive whole number or an integer symbol")
        return cls._make(n, rho)

    length = property(lambda self: self.args[0])
    rho = property(lambda self: self.args[1])
    lowest: Any = -ONE

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (self.rho,)

    def with_operands(self, *operands: Expr) -> Expr:
        return type(self)(self.length, *operands)

    def _conform(self) -> Shape:
        if not is_scalar(self.rho):
            raise ShapeError(f"a correlation must be a scalar, not {described(self.rho)}")
        if self.rho.is_Rational and (self.rho >= 1 or (self.rho - self.lowest).is_nonpositive or self.rho <= -1):
            raise BetahatError(f"the correlation must lie strictly between {self.lowest} and 1, not {self.rho}")
        return self.length, self.length

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return self._above_lowest(), Greater(1, self.rho), PositiveDefinite(self)

    def _above_lowest(self) -> Assumption:
        return Greater(self.rho, self.lowest)


class AR1(StationaryCovariance):
    """`AR1(n, rho)` has entries ρ^|i − j|/(1 − ρ²): the covariance of εᵢ = ρεᵢ₋₁ + uᵢ when the uᵢ have variance 1."""

    def _meaning(self) -> Expr:
        i = fresh_index(self.rho, self.length)
        j = fresh_index(self.rho, self.length, i)
        entry = Over(Power(self.rho, Abs(minus(i, j))), minus(1, Power(self.rho, 2)))
        return Table(entry, i, j, self.length, self.length)


class Equicorrelated(StationaryCovariance):
    """`Equicorrelated(n, rho)` has ones on its diagonal and ρ elsewhere."""

    lowest = property(lambda self: -ONE if self.length is ONE else -1 / (self.length - 1))

    def _above_lowest(self) -> Assumption:
        return Greater(plus(1, times(self.length - 1, self.rho)), 0)

    def _meaning(self) -> Expr:
        return plus(times(minus(1, self.rho), Eye(self.length)), times(self.rho, Ones(self.length, self.length)))
