"""The model as one equation for each observation. A system is its general row and a range; rows are built on demand."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.hooks import hook
from betahat.model.algebra import Times, plus
from betahat.model.base import Expr, Node, size
from betahat.model.elements import Element, Sum, plain, unwrapped
from betahat.model.linear_model import LinearModel
from betahat.model.meanings import meaning
from betahat.model.text import text
from betahat.model.to_sympy import to_sympy
from betahat.model.views import FEW
from betahat.model.walk import fresh_index


class Observation(sp.Eq):
    """A SymPy equation that prints its terms in the order of the model."""

    _latex = Node._latex

    def _sympystr(self, _: Any) -> str:
        return f"{text(self.lhs)} = {text(self.rhs)}"

    def _subs(self, old: Expr, new: Expr, **hints: Any) -> Expr:
        """An entry of a formula's X or y stands here as its meaning, such as log(x₁)."""
        meant = meaning(unwrapped(old))
        return super()._subs(old if meant is None else plain(meant), new, **hints)

    def diff(self, *variables: Any, **options: Any) -> Expr:
        """The response is a function of the right side, so its own derivative stays unevaluated."""
        if self.lhs in variables:
            raise BetahatError(f"cannot differentiate an equation by its response {self.lhs}; take one side")
        left = sp.Derivative(self.lhs, *variables)
        return Observation(left, self.rhs.diff(*variables, **options), evaluate=False)


def observed(m: LinearModel, i: Expr, response: int = 1) -> tuple[Expr, Expr]:
    """The two sides for a model with a formula, in its variables and in its order."""
    own, formula = m.meanings, m.meanings.design.formula
    columns = enumerate(own.design.regressors[m.intercept :], 1)
    slopes = (Times(m.coefficient(j, response), own.at(column.expression, i)) for j, column in columns)
    constant = [m.coefficient(0, response)] if m.intercept else []
    offset = [own.at(formula.offset.expression, i)] if formula.offset else []
    return own.at(formula.response.expression, i), plus(*constant, *slopes, *offset, m.epsilon.at(i, response))


def equation(m: LinearModel, i: Any, response: int) -> Expr:
    if isinstance(i, bool) or not isinstance(i, (numbers.Integral, sp.Expr)):
        raise BetahatError(f"an observation is a whole number or a SymPy symbol, not {i!r}")
    i = size(i)
    if m.design:
        left, right = observed(m, i, response)
        return Observation(plain(left), plain(right), evaluate=False)

    def slope_term(j: Any) -> Expr:
        return sp.Mul(Element(m.coefficient(j, response)), Element(m.x(i, j)), evaluate=False)

    if m.k.is_Integer:
        slopes = [slope_term(j) for j in range(1, m.k + 1)]
    else:
        j = fresh_index(m.i, i)
        slopes = [Sum(slope_term(j), (j, 1, m.k))]
    constant = [to_sympy(m.coefficient(0, response))] if m.intercept else []
    right = sp.Add(*constant, *slopes, to_sympy(m.epsilon.at(i, response)))
    return Observation(to_sympy(m.y.at(i, response)), right, evaluate=False)


@dataclass(frozen=True)
class Equations(Sequence[Any]):
    """Item 0 is observation 1. At generic n there is no length, but any item can be had."""

    model: LinearModel
    response: int = 1

    def __len__(self) -> int:
        if not self.model.n.is_Integer:
            raise BetahatError("n is generic, so the equations cannot be counted or listed; fix n, or use equation(i)")
        return int(self.model.n)

    def __getitem__(self, item: Any) -> Any:
        n = self.model.n
        if isinstance(item, slice):
            bounded = not n.is_Integer and item.stop is not None and min(item.start or 0, item.stop) >= 0
            return [self[place] for place in range(item.stop if bounded else len(self))[item]]
        if n.is_Integer and not -n <= item < n:
            raise IndexError(f"there are {n} equations")
        return self.model.equation(item + 1 if item >= 0 else n + item + 1, self.response)

    def __iter__(self) -> Any:
        return map(self.__getitem__, range(len(self)))

    def __str__(self) -> str:
        n = self.model.n
        if n.is_Integer and n <= FEW:
            return "\n".join(map(str, self))
        return f"{self.model.equation(None, self.response)},  i = 1, …, {n}"

    def _repr_latex_(self) -> str:
        return f"$${hook('latex')(self)}$$"
