"""The least-squares estimates for a fixed k, by Cramer's rule on the centred normal equations."""

from __future__ import annotations

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Negated, Power, plus, times
from betahat.model.atoms import Named
from betahat.model.base import ONE, Expr
from betahat.model.linear_model import LinearModel
from betahat.model.to_sympy import to_sympy
from betahat.model.walk import nodes_of, replace

MOST_PREDICTORS = 4  # Each determinant has k! terms.


def _determinant(grid: list[list[Expr]]) -> Expr:
    """Expanded along the first row."""
    if len(grid) == 1:
        return grid[0][0]
    terms = []
    for place, cell in enumerate(grid[0]):
        minor = _determinant([row[:place] + row[place + 1 :] for row in grid[1:]])
        term = Power(cell, 2) if cell == minor else times(cell, minor)
        terms.append(Negated(term) if place % 2 else term)
    return plus(*terms)


def estimates(m: LinearModel) -> list[Expr]:
    """Each estimate in the named sums S_xx and S_xy; without an intercept, in raw sums."""
    if not m.k.is_Integer:
        raise BetahatError("the closed form in sums needs a fixed k, such as LinearModel(k=2)")
    if m.k > MOST_PREDICTORS:
        raise BetahatError(f"the closed form in sums needs a fixed k of at most {MOST_PREDICTORS}, not {m.k}")
    if m.weighted:
        raise BetahatError("the closed form in sums is for a fit without weights; use beta_hat")
    if m.q is not ONE:
        raise BetahatError("the closed form in sums is for one response; each further response has the same form")
    predictors = range(1, m.k + 1)

    def cross(j: int, l: int) -> Expr:
        if m.intercept:
            return m.s_xx(j, l)
        return m.sum(m.x(m.i, j) ** 2 if j == l else m.x(m.i, j) * m.x(m.i, l))

    gram = [[cross(*sorted((j, l))) for l in predictors] for j in predictors]
    right = [m.s_xy(j) if m.intercept else m.sum(m.x(m.i, j) * m.y.at(m.i)) for j in predictors]
    slopes = [
        _determinant([[*row[: j - 1], value, *row[j:]] for row, value in zip(gram, right, strict=True)])
        / _determinant(gram)
        for j in predictors
    ]
    if not m.intercept:
        return slopes
    return [plus(m.y_bar, *(-(slope * m.x_bar(j)) for j, slope in enumerate(slopes, 1))), *slopes]


def closed_form(m: LinearModel) -> Expr:
    values = estimates(m)
    sums = {name: name.definition for name in nodes_of(Named, *values) if name.name in ("S_xx", "S_xy")}
    return sp.ImmutableMatrix([to_sympy(replace(value, sums)) for value in values])
