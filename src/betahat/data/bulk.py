"""The sums of products of a large table, as rigorous as those of a small one, but a whole column at a time."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from betahat.data.arithmetic import vectors
from betahat.data.arithmetic.precision import PRECISIONS, Grid, Value
from betahat.data.arithmetic.products import summed
from betahat.data.arrays import conversions, limbs
from betahat.data.arrays.fields import packed
from betahat.data.arrays.limbs import BASE, FULL_SIZE, MOST_LIMBS, Column, Unsuited, product, shortened
from betahat.data.arrays.logarithms import log
from betahat.data.arrays.sums import Sums
from betahat.data.block import Block, key_of
from betahat.errors import BetahatError
from betahat.formula import Expression, Indicator, Operation, Variable, leaves
from betahat.formula.expressions import operation

Sides = tuple[Sequence[Column], Sequence[Column]]

_LIMBS_CARRIED = {PRECISIONS[0]: 12, PRECISIONS[1]: 22}


def _columns(block: Block, expressions: Sequence[Expression]) -> list[Column]:
    @cache
    def value(node: Expression) -> Column:
        match node:
            case Variable() if decimals := packed(block.columns[key_of(node)]).decimals():
                return decimals.column()
            case Indicator(name, level):
                codes, levels = coded(name)
                return Column((codes == levels.get(level, -1)).astype(float)[None])
            case Operation() | Fraction() if not any(leaves(node)):
                one = conversions.converted(*replace(block, rows=block.rows[:1], columns={}).evaluate([("", node)]))
                return replace(one, limbs=np.broadcast_to(one.limbs, (len(one.limbs), len(block.rows))))
            case Operation("/", (left, right)) if not any(leaves(right)):
                return value(operation("*", left, operation("/", Fraction(1), right)))
            case Operation("**", (base, Fraction(denominator=1) as power)) if 0 < power <= MOST_LIMBS:
                return value(operation("*", base, operation("**", base, power - 1)) if power > 1 else base)
            case Operation("log1p", (operand,)):
                return value(operation("log", operation("+", operand, Fraction(1))))
            case Operation("log2" | "log10" as name, (operand,)):
                return value(operation("/", operation("log", operand), operation("log", Fraction(name[3:]))))
            case Operation(name, operands) if name in _OPERATIONS:
                found = list(map(value, operands))
                with suppress(Unsuited):
                    return _moderate(_OPERATIONS[name](*found))
        return conversions.converted(*block.evaluate([("", node)]))

    @cache
    def coded(name: str) -> tuple[Any, dict[str, int]]:
        cells = str(block.columns[name, True]).split("\n")
        levels = {level: code for code, level in enumerate(set(cells))}
        return np.fromiter(map(levels.__getitem__, cells), np.intp, len(cells)), levels

    try:
        return [value(expression) for expression in expressions]
    finally:
        value.cache_clear()  # It refers to itself, so its arrays would otherwise wait for the garbage collector.


def _divided(top: Column, bottom: Column) -> Column:
    """By positive numbers, if the quotients are not to be exact."""
    if ctx.prec > PRECISIONS[0] or not _is_positive(bottom):
        raise Unsuited
    if not (top.error or bottom.error) and vectors.common_denominator(conversions.integers(bottom.limbs)):
        raise Unsuited
    return limbs.quotient(shortened(top, FULL_SIZE), bottom, FULL_SIZE)


_OPERATIONS: dict[str, Callable[..., Column]] = {
    "+": limbs.add,
    "-": lambda left, right: limbs.add(left, limbs.negative(right)),
    "*": product,
    "/": _divided,
    "negative": limbs.negative,
    "log": log,
}


def _is_positive(column: Column) -> bool:
    return bool(limbs.approximately(column.limbs).min() > 2 * int(column.error))


def _moderate(column: Column) -> Column:
    """Whether a long denominator stays exact is for `vectors` to say."""
    if len(column.limbs) > MOST_LIMBS or (not column.error and column.denominator >= 2**vectors.SURELY_EXACT_BITS):
        raise Unsuited
    return column


def is_positive(block: Block, expression: Expression) -> bool:
    """False unless every row is plainly so."""
    try:
        (column,) = _columns(block, [expression])
    except (Unsuited, BetahatError):
        return False
    return _is_positive(column)


def summed_over(blocks: Iterable[Block], sides: Callable[[Block], Sides], plainly: Callable[[Block], Grid]) -> Grid:
    """The products of the two sides. A block is done `plainly` if its numbers are unsuited or a row has no value."""
    sums, others = Sums(), []
    for block in blocks:
        try:
            sums.add(*sides(block))
        except (Unsuited, BetahatError):
            others.append(block)
    return summed(chain(sums.grids(), map(plainly, others)))


def gram(block: Block, columns: Sequence[Expression], weights: Expression | None) -> Sides:
    """Of Z'WZ, for these columns Z."""
    if weights is None:
        found = _columns(block, columns)
        return found, found
    *found, w = _columns(block, [*columns, weights])
    return found, [_moderate(product(w, column)) for column in found]


def meat(
    block: Block,
    columns: Sequence[Expression],
    weights: Expression | None,
    coefficients: list[Value],
    bread: Grid,
    power: int,
) -> Sides:
    """Of Σ (wᵢeᵢ)²/(1 − hᵢᵢ)ᵖᵒʷᵉʳ zᵢzᵢ' in balls. The columns are X, y and any instruments Z; without those, z is x."""
    if not (size := _LIMBS_CARRIED.get(ctx.prec)):
        raise Unsuited
    p = len(coefficients)
    *found, w = _columns(block, [*columns, Fraction(1) if weights is None else weights])
    X, Z = found[:p], found[p + 1 :] or found[:p]
    scores = _residuals(found[: p + 1], coefficients, size)
    scores = scores if weights is None else product(w, scores, size)
    scaled = scores
    if power:
        rest = limbs.subtracted_from(1, _leverages(X, w, bread, size))
        scaled = limbs.quotient(scores, shortened(rest, size + 1), size)
    sizes = product(scaled, scaled if power == 2 else scores, size)
    return Z, [product(sizes, column) for column in Z]


def _residuals(columns: Sequence[Column], coefficients: list[Value], size: int) -> Column:
    """The columns are X and then y. The error is `size` limbs below the largest term."""
    multiples = [*(-coefficient for coefficient in coefficients), fmpq(1)]
    terms = (abs(arb(b)) * column.bound / column.denominator for b, column in zip(multiples, columns, strict=True))
    denominator = BASE**size * max(column.bound for column in columns) / sum(terms, arb(0)).upper()
    return limbs.combinations([multiples], columns, [denominator.mid().fmpq()], size)[0]


def _leverages(X: Sequence[Column], w: Column, bread: Grid, size: int) -> Column:
    """To within about `size` limbs after the point."""
    denominator = fmpq(BASE ** (size - 1) * max(column.bound for column in X) ** 2 * w.bound) / w.denominator
    solved = limbs.combinations(bread, X, [denominator / column.denominator for column in X])
    return product(w, limbs.dot(X, solved, size + 1), size)
