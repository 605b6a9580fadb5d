"""Moments and derivatives. They stay unevaluated until they are proved or simplified."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Power, Times, Transposed, minus
from betahat.model.atoms import Variable
from betahat.model.base import ONE, Expr, Node, Shape, ShapeError, Shorthand, described, free, is_scalar, shape, written
from betahat.model.indexing import Entry


class Moment(Node):
    """The random operands come first; any further operand is conditioned on."""

    arity = 1
    arg = property(lambda self: self.args[0])
    given = property(lambda self: self.args[self.arity :])
    pair = property(lambda self: (self.args[0], self.args[self.arity - 1]))  # Of Var(u), they are u and u.


class Expectation(Moment):
    """`Expectation(arg, *given)`."""

    def _conform(self) -> Shape:
        return shape(self.arg)


class Covariance(Moment, Shorthand):
    """`Covariance(a, b, *given)`, of scalars or column vectors."""

    arity = 2

    def _conform(self) -> Shape:
        first, second = self.pair
        for vector in (first, second):
            if shape(vector)[1] is not ONE:
                raise ShapeError(f"a variance or covariance needs a scalar or a column, not {described(vector)}")
        return shape(first)[0], shape(second)[0]

    def _meaning(self) -> Expr:
        first, second = (minus(v, Expectation(v, *self.given)) for v in self.pair)
        return Expectation(Times(first, Transposed(second)), *self.given)


class Variance(Covariance):
    """`Variance(arg, *given)`; of a vector, its covariance matrix."""

    arity = 1


def varied(wrt: Expr) -> Expr:
    """The variable behind something that we can differentiate by: v, v', an entry of v, or a power such as σ²."""
    if isinstance(wrt, (Variable, sp.Symbol, sp.Indexed)):
        return wrt
    if isinstance(wrt, Transposed):
        return varied(wrt.arg)
    if isinstance(wrt, Entry) and isinstance(wrt.matrix, Variable):
        return wrt.matrix
    if isinstance(wrt, Power) and isinstance(wrt.base, sp.Symbol) and wrt.exponent.is_Integer and wrt.exponent != 0:
        return wrt.base
    raise BetahatError(f"cannot differentiate with respect to {wrt}: it is not a variable or an entry of one")


class Gradient(Node):
    """`Gradient(arg, wrt)`.

    A scalar by anything has the shape of `wrt`; anything by a scalar has the shape of `arg`. A vector by a column has
    one row for each entry of that column, and a vector by a row has one column for each entry of that row.
    """

    arg = property(lambda self: self.args[0])
    wrt = property(lambda self: self.args[1])

    def _conform(self) -> Shape:
        varied(self.wrt)
        if is_scalar(self.wrt) or is_scalar(self.arg):
            return shape(self.arg if is_scalar(self.wrt) else self.wrt)
        (rows, cols), (wrt_rows, wrt_cols) = shape(self.arg), shape(self.wrt)
        if ONE not in (rows, cols) or ONE not in (wrt_rows, wrt_cols):
            raise ShapeError(f"the derivative of {described(self.arg)} by {described(self.wrt)} is not a matrix")
        return (wrt_rows, rows * cols) if wrt_cols is ONE else (rows * cols, wrt_cols)


class At(Node):
    """`At(body, variable, value)`: a derivative evaluated at a point. The variable is bound in the body."""

    body = property(lambda self: self.args[0])
    variable = property(lambda self: self.args[1])
    value = property(lambda self: self.args[2])

    def _conform(self) -> Shape:
        if shape(self.variable) != shape(self.value):
            raise ShapeError(f"cannot put {described(self.value)} for {described(self.variable)}")
        return shape(self.body)

    @cached_property
    def free(self) -> frozenset[Expr]:
        return (free(self.body) - {self.variable}) | free(self.value)


def _conditions(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, (list, tuple)) else [given]


def E(expr: Any, given: Any = None) -> Expr:
    """The expectation, conditional on `given` (one expression or a list) if that is passed."""
    return Expectation(expr, *_conditions(given))


def Var(expr: Any, given: Any = None) -> Expr:
    """The variance of a scalar, or the covariance matrix of a column vector."""
    return Variance(expr, *_conditions(given))


def Cov(a: Any, b: Any, given: Any = None) -> Expr:
    """The covariance E[(a − Ea)(b − Eb)']."""
    return Covariance(a, b, *_conditions(given))


def gradient(expr: Any, wrt: Any) -> Expr:
    """The derivative by a vector, a scalar or one coefficient. Apply it twice for the Hessian."""
    return Gradient(written(expr), written(wrt))
