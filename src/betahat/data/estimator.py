"""Least squares with instruments, restrictions or robust errors, in working numbers at the working precision.

All are one estimator: β̂ minimises (y − Xβ)'P(y − Xβ), where P is W or, with instruments, the projection on them.
With the bread B = (X'PX)⁻¹ its covariance is s²B, or B(Σ ωᵢx̂ᵢx̂ᵢ')B if robust. Residuals are always y − Xβ̂.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, fmpq

from betahat.data import robust
from betahat.data.arithmetic import matrices
from betahat.data.arithmetic.matrices import column, flat, part, product, quadratic, solved, transposed
from betahat.data.arithmetic.precision import Grid, Value, settled
from betahat.data.design import Design
from betahat.data.hypotheses import Hypothesis, Restrictions
from betahat.data.solution import LARGEST_EAGER_INVERSE, dependent_columns, regressed, sums_of_products
from betahat.errors import BetahatError


@dataclass(frozen=True)
class Estimate:
    """`normal` is [X y]'PX. `first_stage` has, for each column of X, its multiples of the instruments.

    Without degrees of freedom there is no `variance` and no `covariance`.
    """

    coefficients: list[Value]
    normal: Grid
    first_stage: Grid
    endogenous: list[int]
    ss_residual: Value
    ss_total: Value
    df_residual: int
    variance: Value | None
    covariance: Grid | None


def estimate(design: Design, restrictions: Restrictions | None = None, kind: str | None = None) -> Estimate:
    """`kind` is one of the robust ones, or None for the classical covariance."""
    X, y, n = design.regressors, design.formula.target, len(design.sample)
    p = len(X)
    first_stage, endogenous, normal = _first_stage(design) if design.instruments else ([], [], [])
    gram = sums_of_products(design, [*X, y])
    normal = normal or [row[:p] for row in gram]
    coefficients, bread = _minimised(normal[:p], normal[p], restrictions)
    df = n - p + (len(restrictions.rows) if restrictions else 0)
    ss_residual = quadratic([*coefficients, fmpq(-1)], gram) if df else fmpq(0)
    ss_total = gram[p][p] - gram[p][0] ** 2 / gram[0][0] if design.intercept else gram[p][p]
    *coefficients, ss_residual, ss_total = settled([*coefficients, ss_residual, ss_total])
    variance = ss_residual / df if df else None
    covariance = None
    if variance is not None:
        if kind and variance != 0:
            covariance = robust.covariance(design, kind, coefficients, bread, first_stage, df)
        else:
            covariance = [[variance * entry for entry in row] for row in bread]
        for j, entry in enumerate(settled(covariance[j][j] for j in range(p))):
            covariance[j][j] = entry
    return Estimate(coefficients, normal, first_stage, endogenous, ss_residual, ss_total, df, variance, covariance)


def _minimised(xx: Grid, xy: list[Value], restrictions: Restrictions | None) -> tuple[list[Value], Grid]:
    """β̂ and the bread. Under restrictions β = b + Nγ with γ free, so one that is fixed has no variance, exactly."""
    p = len(xx)
    if not restrictions:
        return flat(solved(xx, column(xy))), _inverse(xx)
    *free, fixed = matrices.solutions([[*row[:-1], -row[-1]] for row in restrictions.matrix()])
    if not free:
        return fixed[:p], [[fmpq(0)] * p for _ in range(p)]
    rows = [row[:p] for row in free]
    inner, N = product(rows, xx, transposed(rows)), transposed(rows)
    rest = [a - b for a, b in zip(xy, flat(product(xx, column(fixed[:p]))), strict=True)]
    moved = flat(product(N, solved(inner, product(rows, column(rest)))))
    coefficients = [b + move if any(row) else b for b, move, row in zip(fixed, moved, N, strict=False)]
    return coefficients, product(N, _inverse(inner), rows)


def _inverse(grid: Grid) -> Grid:
    if len(grid) > LARGEST_EAGER_INVERSE:
        grid = [[*map(arb, row)] for row in grid]
    return solved(grid, matrices.identity(len(grid)))


def _first_stage(design: Design) -> tuple[Grid, list[int], Grid]:
    """The multiples of the instruments, the places of the endogenous columns, and [X y]'PX."""
    X, Z, n = design.regressors, design.instruments, len(design.sample)
    p, size = len(X), len(Z)
    if size < p:
        raise BetahatError(
            f"too few instruments: {p} coefficients need at least {p}, but there {'are' if size > 1 else 'is'} {size} "
            f"({', '.join(z.label for z in Z)[:200]}). List the exogenous predictors among them too"
        )
    if n <= size:
        raise BetahatError(f"{size} instruments need more than {size} rows, but the fit has {n}")
    gram = sums_of_products(design, [*Z, *X, design.formula.target])
    if found := matrices.dependent(part(gram, range(size), range(size))):
        relation = found[0].describe([z.label for z in Z], 0 if () in design.formula.instruments else None)
        raise BetahatError(f"the instruments are linearly dependent: {relation}. Leave out {Z[found[0].column].label}")
    multiples, remainders = regressed(design, X, Z)
    endogenous = [place for place, remainder in enumerate(settled(remainders)) if remainder != 0]
    if not endogenous:
        raise BetahatError(
            "the instruments span every predictor, so this would be ordinary least squares; "
            "leave the endogenous predictors out of the instruments"
        )
    normal = product(part(gram, range(size, size + p + 1), range(size)), transposed(multiples))
    if found := matrices.dependent(normal[:p]):
        if plain := matrices.dependent(sums_of_products(design, X)):
            raise dependent_columns(design, plain)
        relation = found[0].describe([x.label for x in X], 0 if design.intercept else None)
        raise BetahatError(
            f"the instruments do not identify the coefficients: the first stage's fitted values have {relation}"
        )
    return multiples, endogenous, normal


class Distance(NamedTuple):
    """How far β̂ is from q restrictions: F is `squares` over q `unit`."""

    squares: Value
    q: int
    unit: Value


def distance(found: Estimate, hypothesis: Hypothesis, is_robust: bool) -> Distance | None:
    """(Rβ̂ − r)'(RBR')⁻¹(Rβ̂ − r) against s² or, if robust, with the covariance for B. None if that is singular."""
    rows = hypothesis.matrix()
    if found.covariance is None:
        return None
    is_robust = is_robust and found.variance != 0
    R = [row[:-1] for row in rows]
    gap = product(rows, column([*found.coefficients, fmpq(-1)]))
    spread = product(found.covariance, transposed(R)) if is_robust else solved(found.normal[:-1], transposed(R))
    spread = product(R, spread)
    try:
        (squares,) = settled(flat(product(transposed(gap), solved(spread, gap))))
    except ZeroDivisionError:
        if is_robust and matrices.dependent(spread):
            return None
        raise
    return Distance(squares, len(R), fmpq(1) if is_robust else found.variance)
