"""The sandwich estimates of covariance, which allow each error its own variance.

The meat is Σ ωᵢxᵢxᵢ', where ωᵢ is (wᵢeᵢ)² over a power of 1 − hᵢᵢ. HC1 is HC0 times n over the degrees of freedom.
"""

from __future__ import annotations

from functools import partial, reduce

from flint import fmpq

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.matrices import product, transposed
from betahat.data.arithmetic.precision import Grid, Value, look_again
from betahat.data.arithmetic.products import combinations, inner_products, summed
from betahat.data.block import Block
from betahat.data.design import Design, evaluate
from betahat.errors import BetahatError, unknown

POWERS = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}

# Exact squared residuals have thousands of digits. Past this many cells they are carried to a bounded error instead.
_MOST_EXACT_CELLS = 10_000


def named(kind: object, has_instruments: bool) -> str:
    if (name := str(kind).strip().upper()) not in POWERS:
        raise unknown("kind of robust errors", str(kind), POWERS)
    if has_instruments and POWERS[name]:
        raise BetahatError(f"{name} needs leverages, which two stages do not define in one way; use HC0 or HC1")
    return name


def covariance(design: Design, kind: str, coefficients: list[Value], bread: Grid, first_stage: Grid, df: int) -> Grid:
    """With a `first_stage`, the meat is found for the instruments and then carried over to X̂."""
    n, blocks, formula = len(design.sample), design.sample.blocks, design.formula
    plainly = partial(_meat, design=design, coefficients=coefficients, bread=bread, kind=kind)
    if n * (len(coefficients) + 1) > _MOST_EXACT_CELLS:
        from betahat.data import bulk

        columns = [factor.expression for factor in (*design.regressors, formula.target, *design.instruments)]
        given = columns, formula.weights.expression if formula.weights else None, coefficients, bread, POWERS[kind]
        meat = bulk.summed_over(blocks, lambda block: bulk.meat(block, *given), plainly)
    else:
        meat = summed(map(plainly, blocks))
    side = product(bread, first_stage) if first_stage else bread
    found = product(side, meat, transposed(side))
    return [[entry * fmpq(n, df) for entry in row] for row in found] if kind == "HC1" else found


def _meat(block: Block, design: Design, coefficients: list[Value], bread: Grid, kind: str) -> Grid:
    X, y, weights = design.columns(block)
    ones = vectors.Exact([1] * len(block.rows))
    scores = vectors.multiply(weights or ones, vectors.subtract(y, combinations([coefficients], X)[0]))
    sizes = vectors.multiply(scores, scores)
    if POWERS[kind]:
        spread = reduce(vectors.add, map(vectors.multiply, X, combinations(bread, X)))
        rest = vectors.subtract(ones, vectors.multiply(weights or ones, spread))
        if 0 in (signs := vectors.signs(rest)):
            if not isinstance(rest, vectors.Exact):
                look_again()
            raise BetahatError(
                f"row {block.rows[signs.index(0)]} of {block.source} has leverage 1, so {kind} would divide its "
                "residual of zero by zero; use HC0 or HC1, or leave out the row and the term that fits it alone"
            )
        sizes = vectors.divide(sizes, reduce(vectors.multiply, [rest] * POWERS[kind]))
    columns = evaluate(block, design.instruments) if design.instruments else X
    return inner_products(columns, [vectors.multiply(sizes, column) for column in columns])
