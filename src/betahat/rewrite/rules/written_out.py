"""Rules for matrices that are written out cell by cell, and for the fractions that they lead to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from betahat.model import (
    Blocks,
    Determinant,
    Entry,
    Expr,
    Eye,
    Named,
    Negated,
    Ones,
    Over,
    Plus,
    Power,
    SumOver,
    Times,
    Transposed,
    Variable,
    blocks,
    free,
    fresh_index,
    is_scalar,
    shape,
    written,
)
from betahat.model.base import ONE
from betahat.model.terms import is_inverse, negative, product, signed, tidy_transpose, total, untransposed, with_sign
from betahat.model.views import WrittenOut
from betahat.model.walk import shown_nodes_of
from betahat.rewrite.known import Known
from betahat.rewrite.rule import Because, rule
from betahat.rewrite.rules.algebra import multiplied, scaled
from betahat.rewrite.rules.sums import MOST_WRITTEN, entries
from betahat.rewrite.scalars import lowest_terms


def _cellwise(matrix: Expr, change: Callable[[Expr], Expr]) -> Expr:
    return matrix.with_operands(*map(change, matrix.operands))


def _block_product(first: Expr, second: Expr) -> Expr:
    def cell(row: tuple[Expr, ...], column: tuple[Expr, ...]) -> Expr:
        parts = [_times(one, other) for one, other in zip(row, column, strict=True)]
        return total(parts, parts[0])

    grid = [[cell(row, column) for column in zip(*second.grid, strict=True)] for row in first.grid]
    return grid[0][0] if len(grid) == len(grid[0]) == 1 else blocks(grid)


def _times(first: Expr, second: Expr) -> Expr:
    return multiplied(first, second) if is_scalar(first) and is_scalar(second) else product(first, second)


@rule("Multiply each row by each column.")
def multiply_blocks(node: Expr, known: Known) -> Expr | Because | None:
    """Products, sums and transposes of written-out matrices."""
    if isinstance(node, Transposed) and isinstance(node.arg, Blocks):
        columns = zip(*node.arg.grid, strict=True)
        return Because(blocks([[*map(tidy_transpose, column)] for column in columns]), "Rows become columns.")
    if isinstance(node, Plus):
        signs, parts = zip(*map(signed, node.args), strict=True)
        if all(
            isinstance(part, Blocks) and (part.heights, part.widths) == (parts[0].heights, parts[0].widths)
            for part in parts
        ):
            cells = zip(*(part.operands for part in parts), strict=True)
            added = parts[0].with_operands(*(total(map(with_sign, signs, cell), cell[0]) for cell in cells))
            return Because(added, "Add entry by entry.")
    if isinstance(node, Times):
        for place, (first, second) in enumerate(pairwise(node.args)):
            if isinstance(first, Blocks) and isinstance(second, Blocks) and first.widths == second.heights:
                return product(*node.args[:place], _block_product(first, second), *node.args[place + 2 :])
    return None


@rule("A scalar multiplies every entry.")
def scale_blocks(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, Negated) and isinstance(node.arg, Blocks):
        return _cellwise(node.arg, negative)
    if isinstance(node, Over) and isinstance(node.numerator, Blocks):
        return _cellwise(node.numerator, lambda cell: scaled(cell, Over(1, node.denominator)))
    if isinstance(node, Times) and isinstance(node.args[-1], Blocks) and all(map(is_scalar, node.args[:-1])):
        return _cellwise(node.args[-1], lambda cell: scaled(cell, product(*node.args[:-1])))
    return None


def _square_of_scalars(matrix: Expr) -> bool:
    return isinstance(matrix, Blocks) and all(map(is_scalar, matrix.operands)) and matrix.rows == matrix.cols


def _determinant(grid: Sequence[Sequence[Expr]]) -> Expr:
    if len(grid) == 1:
        return grid[0][0]
    minors = (_determinant([[*row[:at], *row[at + 1 :]] for row in grid[1:]]) for at in range(len(grid)))
    pairs = enumerate(zip(grid[0], minors, strict=True))
    return total((with_sign(-1 if at % 2 else 1, multiplied(cell, minor)) for at, (cell, minor) in pairs), ONE)


@rule("Expand the determinant along its first row.", routine=False)
def expand_determinant(node: Expr, known: Known) -> Because | Expr | None:
    """Of a small matrix that is written out."""
    if not isinstance(node, Determinant) or not _square_of_scalars(node.arg) or node.arg.rows > MOST_WRITTEN:
        return None
    value = _determinant(node.arg.grid)
    return Because(value, "The determinant of a 2×2 matrix.") if node.arg.rows == 2 else value


@rule("Swap the diagonal entries, negate the others and divide by the determinant.", routine=False)
def inverse_2x2(node: Expr, known: Known) -> Expr | None:
    """The inverse of a 2×2 matrix that is written out."""
    if not is_inverse(node) or not _square_of_scalars(node.base) or node.rows != 2:
        return None
    a, b, c, d = node.base.operands
    return Times(Over(1, _determinant(node.base.grid)), blocks([[d, negative(b)], [negative(c), a]]))


def _small(matrix: Expr) -> bool:
    return all(side.is_Integer and side <= MOST_WRITTEN for side in shape(matrix))


def _from_entries(matrix: Expr, entry: Callable[[int, int], Expr]) -> Expr:
    rows, cols = shape(matrix)
    grid = [[entry(row, col) for col in range(1, cols + 1)] for row in range(1, rows + 1)]
    return grid[0][0] if is_scalar(matrix) else blocks(grid)


@rule("Write out the entries.", once=True)
def write_out(node: Expr, known: Known) -> Expr | None:
    """Each matrix or vector by its entries, with dots where it is large or its size is generic."""
    inner = untransposed(node)
    if is_scalar(node) or not isinstance(inner, (Variable, Named, Ones, Eye)):
        return None
    if not _small(node) or (known.model and known.model.n in shape(node)):
        return WrittenOut(node)
    return _from_entries(node, lambda row, col: entries.everywhere(Entry(node, row, col), known)[0])


@rule("Each entry is a row times a column.", routine=False)
def entries_as_sums(node: Expr, known: Known) -> Expr | None:
    """A small product of two long matrices, such as X'X, with a sum in each entry."""
    if not isinstance(node, Times) or len(node.args) != 2 or not _small(node) or any(map(is_scalar, node.args)):
        return None
    first, second = (part.arg if isinstance(part, WrittenOut) else part for part in node.args)
    i = fresh_index(node)

    def entry(row: int, col: int) -> Expr:
        pair = (entries.everywhere(part, known)[0] for part in (Entry(first, row, i), Entry(second, i, col)))
        body = multiplied(*pair)
        return SumOver(body, i, 1, second.rows) if i in free(body) else multiplied(written(second.rows), body)

    return _from_entries(node, entry)


@rule("Write it as one fraction and cancel.", once=True)
def one_fraction(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, (Plus, Times, Over, Power)) or not is_scalar(node):
        return None
    return lowest_terms(node) if shown_nodes_of(Over, node) else None
