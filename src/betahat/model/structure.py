"""Kronecker products, vec and rank."""

from __future__ import annotations

from typing import Any

import sympy as sp

from betahat.model.algebra import Unary
from betahat.model.base import ONE, SCALAR, Node, Shape, shape


class Kronecker(Node):
    """`Kronecker(A, B)`: the matrix of blocks aᵢⱼB. Further factors are taken from the right."""

    def __new__(cls, first: Any, second: Any, *others: Any) -> Any:
        return super().__new__(cls, first, cls(second, *others) if others else second)

    def _conform(self) -> Shape:
        (rows, cols), (height, width) = map(shape, self.args)
        return sp.expand(rows * height), sp.expand(cols * width)


class Vec(Unary):
    """The columns of a matrix, one under another."""

    def _conform(self) -> Shape:
        return sp.expand(sp.Mul(*shape(self.arg))), ONE


class Rank(Unary):
    def _conform(self) -> Shape:
        return SCALAR
