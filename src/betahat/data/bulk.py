"""The sums of products of a large table, as rigorous as those of a small one, but a whole column at a time."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from betahat.data import limbs, vectors
from betahat.data.block import Block, key_of
from betahat.data.design import Design
from betahat.data.limbs import BASE, MOST_LIMBS, Column, Unsuited, product, shortened
from betahat.data.precision import PRECISIONS, Grid, Value
from betahat.errors import BetahatError
from betahat.formula import Expression, Indicator, Operation, Variable

_LIMBS_CARRIED = {PRECISIONS[0]: 12, PRECISIONS[1]: 22}


def _parsed(block: Block, variable: Variable, keep: bool) -> Column:
    """If kept for a second pass, it is in single precision, which holds a limb exactly."""
    if known := block.parsed.get(variable.name):
        return Column(known.limbs.astype(float), known.denominator)
    found = limbs.parsed(vectors.without_exponents(block.cells[key_of(variable)]))
    if keep:
        block.parsed[variable.name] = Column(found.limbs.astype(np.float32), found.denominator)
    return found


def _columns(block: Block, expressions: Sequence[Expression], keep: bool = False) -> list[Column]:
    @cache
    def value(node: Expression) -> Column:
        match node:
            case Variable() if "/" not in block.cells[key_of(node)]:
                return _parsed(block, node, keep)
            case Indicator(name, level):
                codes, levels = coded(name)
                return Column((codes == levels.get(level, -1)).astype(float)[None])
            case Operation("*", (left, right)):
                return _product(value(left), value(right))
            case Operation("**", (base, Fraction(denominator=1) as power)) if 0 < power <= MOST_LIMBS:
                return _product(value(base), value(Operation("**", (base, power - 1)))) if power > 1 else value(base)
            case Fraction() if node == 1:
                return Column(np.ones((1, len(block.rows))))
        return limbs.converted(*block.evaluate([("", node)]))

    @cache
    def coded(name: str) -> tuple[Any, dict[str, int]]:
        cells = block.cells[name, True].split("\n")
        levels = {level: code for code, level in enumerate(set(cells))}
        return np.array([levels[cell] for cell in cells]), levels

    try:
        return [value(expression) for expression in expressions]
    finally:
        value.cache_clear()  # It refers to itself, so its arrays would otherwise wait for the garbage collector.


def _product(left: Column, right: Column) -> Column:
    if len(left.limbs) + len(right.limbs) > MOST_LIMBS:
        raise Unsuited
    return product(left, right)


def gram(block: Block, columns: Sequence[Expression], weights: Expression | None, keep: bool = False) -> Grid | None:
    """Z'WZ for these columns Z. None if the numbers are unsuited, or if some row has no value."""
    try:
        if weights is None:
            found = _columns(block, columns, keep)
            return limbs.inner_products(found, found)
        *found, w = _columns(block, [*columns, weights], keep)
        return limbs.inner_products(found, [_product(w, column) for column in found])
    except (Unsuited, BetahatError):
        return None


def meat(block: Block, design: Design, coefficients: list[Value], bread: Grid, power: int) -> Grid | None:
    """Σ (wᵢeᵢ)²/(1 − hᵢᵢ)ᵖᵒʷᵉʳ zᵢzᵢ' in balls, for the instruments z or else for x. None as for `gram`."""
    if not (size := _LIMBS_CARRIED.get(ctx.prec)):
        return None
    formula, p = design.formula, len(coefficients)
    expressions = [factor.expression for factor in (*design.regressors, formula.target, *design.instruments)]
    try:
        *found, w = _columns(block, [*expressions, formula.weights.expression if formula.weights else Fraction(1)])
        X, Z = found[:p], found[p + 1 :] or found[:p]
        scores = _residuals(found[: p + 1], coefficients, size)
        scores = shortened(product(w, scores), size) if formula.weights else scores
        scaled = scores
        if power:
            rest = limbs.subtracted_from(1, _leverages(X, w, bread, size))
            scaled = shortened(product(scores, limbs.reciprocal(rest, size)), size)
        sizes = shortened(product(scaled, scaled if power == 2 else scores), size)
        return limbs.inner_products(Z, [product(sizes, column) for column in Z])
    except (Unsuited, BetahatError):
        return None


def _residuals(columns: Sequence[Column], coefficients: list[Value], size: int) -> Column:
    """The columns are X and then y. The error is `size` limbs below the largest term."""
    multiples = [*(-coefficient for coefficient in coefficients), fmpq(1)]
    terms = (abs(arb(b)) * column.bound / column.denominator for b, column in zip(multiples, columns, strict=True))
    denominator = BASE**size * max(column.bound for column in columns) / sum(terms, arb(0)).upper()
    return shortened(limbs.combinations([multiples], columns, [denominator.mid().fmpq()])[0], size)


def _leverages(X: Sequence[Column], w: Column, bread: Grid, size: int) -> Column:
    """To within about `size` limbs after the point."""
    denominator = fmpq(BASE ** (size - 1) * max(column.bound for column in X) ** 2 * w.bound, w.denominator)
    solved = limbs.combinations(bread, X, [denominator / column.denominator for column in X])
    return shortened(product(w, limbs.dot(X, solved)), size)
