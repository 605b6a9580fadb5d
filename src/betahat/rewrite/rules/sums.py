"""Rules for sums over an index, and the bridges between sums, entries and matrices."""

from __future__ import annotations

from betahat.model import (
    Blocks,
    Column,
    Diagonal,
    Entry,
    Expr,
    Eye,
    Named,
    Negated,
    Ones,
    Plus,
    Row,
    SumOver,
    Table,
    Times,
    Trace,
    Transposed,
    Unit,
    Variable,
    Zeros,
    free,
    fresh_index,
    is_scalar,
    replace,
    shape,
    times,
    written,
)
from betahat.model.base import ONE, ZERO
from betahat.model.covariances import StationaryCovariance
from betahat.model.terms import is_square, negative, product, signed, tidy_transpose, total, untransposed, with_sign
from betahat.model.walk import entry_of
from betahat.rewrite.known import Known
from betahat.rewrite.monomials import Term, term_of
from betahat.rewrite.rule import Because, rule, since
from betahat.rewrite.rules.algebra import multiplied

MOST_WRITTEN = 4  # Terms of a sum, or rows of a matrix, that are written out one by one.


@rule("Sum term by term.")
def split_sum(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, SumOver) and isinstance(node.body, Plus):
        return total((with_sign(sign, node.with_operands(body)) for sign, body in map(signed, node.body.args)), node)
    return None


@rule("Constants come out of a sum.")
def pull_constants(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, SumOver) or node.index not in free(node.body):
        return None
    term = term_of(node.body)
    varying = [place for place, part in enumerate(term.word) if node.index in free(part)]
    start, stop = (varying[0], varying[-1] + 1) if varying else (0, 0)
    outside = Term(term.number, tuple(power for power in term.powers if node.index not in free(power[0])))
    inside = Term(ONE, tuple(power for power in term.powers if node.index in free(power[0])), term.word[start:stop])
    if outside == Term() and inside.word == term.word:
        return None
    return product(outside.expr, *term.word[:start], node.with_operands(inside.expr), *term.word[stop:])


@rule("Summing a constant multiplies it by the number of terms.")
def sum_of_constant(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, SumOver) and node.index not in free(node.body):
        return multiplied(written(node.upper - node.lower + 1), node.body)
    return None


def _as_one_sum(term: Expr) -> Expr | None:
    parts = term_of(term)
    sums = [base for base, exponent in parts.powers if isinstance(base, SumOver) and exponent == 1]
    if parts.word or len(sums) != 1 or sums[0].index in free(term):
        return None
    outside = parts * term_of(sums[0]) ** -ONE
    return sums[0].with_operands(product(outside.expr, sums[0].body))


@rule("Write it as one sum.")
def merge_sums(node: Expr, known: Known) -> Expr | None:
    sums = [_as_one_sum(term) for term in node.args] if isinstance(node, Plus) else [None]
    found = [one for one in sums if one is not None]
    if len(found) < len(sums) or len({one.args[2:] for one in found}) > 1:
        return None
    index = found[0].index
    return found[0].with_operands(total((replace(one.body, {one.index: index}) for one in found), node))


@rule()
def sum_as_mean(node: Expr, known: Known) -> Because | None:
    """Σxᵢ = n x̄ and Σyᵢ = n ȳ."""
    m = known.model
    if m is None or not isinstance(node, SumOver) or not isinstance(node.body, Entry) or node.args[2:] != (1, m.n):
        return None
    entry = node.body
    if entry.row != node.index or node.index in free(entry.col):
        return None
    if entry.matrix == m.X and entry.col != int(m.intercept):
        return since(node, product(written(m.n), m.x_bar(entry.col - int(m.intercept))))
    return since(node, product(written(m.n), m.y_bar)) if entry.matrix == m.y and m.q is ONE else None


def _line(matrix: Expr, index: Expr) -> Expr:
    """Row `index` of a matrix, as a column; of a column, its entry."""
    return Entry(matrix, index) if shape(matrix)[1] is ONE else Row(matrix, index)


@rule("Write the product as a sum over its rows.", routine=False)
def product_as_sum(node: Expr, known: Known) -> Expr | None:
    """u'v = Σuᵢvᵢ and A'B = Σaᵢbᵢ', also with a diagonal matrix between them."""
    term = term_of(node) if isinstance(node, Times) else Term()
    if len(term.word) < 2 or not isinstance(term.word[0], Transposed) or shape(term.word[0])[1] is ONE:
        return None
    first, *middle, last = term.word
    if not all(isinstance(part, Diagonal) for part in middle):
        return None
    index = fresh_index(node)
    weights = [Entry(part.arg, index) for part in middle]
    sides = [_line(first.arg, index), tidy_transpose(_line(last, index))]
    kept = [side for side, whole in zip(sides, (first.arg, last), strict=True) if whole != Ones(shape(last)[0])]
    return product(term.coefficient.expr, SumOver(multiplied(*weights, *kept), index, 1, shape(last)[0]))


@rule("Write the sum as a matrix product.", routine=False)
def sum_as_product(node: Expr, known: Known) -> Expr | None:
    """The reverse of `product_as_sum`."""
    if not isinstance(node, SumOver) or node.lower != 1:
        return None
    term = term_of(node.body)
    if term.number != 1 or any(exponent not in (1, 2) for _, exponent in term.powers):
        return None
    wholes = []
    for part in (*term.word, *(base for base, exponent in term.powers for _ in range(exponent))):
        line = untransposed(part)
        if not isinstance(line, (Entry, Row)) or line.args[1] != node.index or shape(line.matrix)[0] != node.upper:
            return None
        wide = isinstance(line, Entry) and shape(line.matrix)[1] is not ONE
        wholes.append(Column(line.matrix, line.col) if wide else line.matrix)
    if not 1 <= len(wholes) <= 2 or any(node.index in free(whole) for whole in wholes):
        return None
    if len(wholes) == 1:
        wholes.insert(len(term.word), Ones(node.upper))
    found = Times(Transposed(wholes[0]), wholes[1])
    return found if shape(found) == shape(node) else None


@rule("A row times a column is an entry of the product.", routine=False)
def sum_as_entry(node: Expr, known: Known) -> Expr | None:
    """Σⱼ aᵢⱼbⱼₗ = [AB]ᵢₗ and Σⱼ aᵢⱼ = [A1]ᵢ, where the other indices are symbols."""
    if not isinstance(node, SumOver) or node.lower != 1 or (term := term_of(node.body)).word or term.number != 1:
        return None
    sides = []  # Each as a matrix whose rows are summed over, and its column.
    for entry, power in term.powers:
        if not isinstance(entry, Entry) or power not in (1, 2) or entry.args[1:].count(node.index) != 1:
            return None
        side = (entry.matrix, entry.col) if entry.row == node.index else (tidy_transpose(entry.matrix), entry.row)
        if shape(side[0])[0] != node.upper or node.index in free(side[0]) | free(side[1]):
            return None
        sides += [side] * int(power)
    if len(sides) > 2 or all(col.is_Integer for _, col in sides):
        return None
    sides.sort(key=lambda side: bool(side[1].is_Integer))
    (first, row), (second, col) = [*sides, (Ones(node.upper), ONE)][:2]
    return Entry(Times(tidy_transpose(first), second), row, col)


@rule("The trace is the sum of the diagonal entries.", routine=False)
def trace_as_sum(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Trace):
        return None
    index = fresh_index(node)
    return SumOver(Entry(node.arg, index, index), index, 1, shape(node.arg)[0])


@rule("The trace is the sum of the diagonal entries.", routine=False)
def sum_as_trace(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, SumOver) and isinstance(node.body, Entry) and is_square(matrix := node.body.matrix):
        whole = node.body.args[1:] == (node.index, node.index) and node.args[2:] == (1, matrix.rows)
        return Trace(matrix) if whole and node.index not in free(matrix) else None
    return None


def _delta(first: Expr, second: Expr, node: Expr, known: Known) -> Expr | None:
    return ONE if first == second else ZERO if known.holds(node, ZERO) else None


@rule("Read off the entry.")
def entries(node: Expr, known: Known) -> Expr | None:
    """An entry of a sum, a multiple, a transpose, or a matrix that is written out or constant."""
    if not isinstance(node, Entry):
        return None
    matrix, row, col = node.args
    m = known.model
    if m is not None and m.intercept and matrix == m.X and col == 1:
        return ONE
    if isinstance(matrix, (Zeros, Ones)):
        return ONE if isinstance(matrix, Ones) else ZERO
    if isinstance(matrix, (Eye, Unit)):
        return _delta(row, matrix.index if isinstance(matrix, Unit) else col, node, known)
    if isinstance(matrix, Diagonal):
        return Entry(matrix.arg, row) if row == col else _delta(row, col, node, known)
    if isinstance(matrix, StationaryCovariance):
        return Entry(matrix.meaning, row, col)
    if isinstance(matrix, Table):
        return entry_of(matrix, row, col)
    if isinstance(matrix, Blocks) and row.is_Integer and col.is_Integer and all(map(is_scalar, matrix.operands)):
        return matrix.grid[row - 1][col - 1]
    if isinstance(matrix, (Row, Column)):
        return Entry(matrix.matrix, *((matrix.index, row) if isinstance(matrix, Row) else (row, matrix.index)))
    if isinstance(matrix, Transposed):
        return Entry(matrix.arg, col, row)
    if isinstance(matrix, Plus):
        return total((Entry(term, row, col) for term in matrix.args), node)
    if isinstance(matrix, Negated):
        return negative(Entry(matrix.arg, row, col))
    if is_scalar(matrix) and not isinstance(matrix, (Named, Variable)):
        return matrix
    term = term_of(matrix)
    if term.word and term.coefficient != Term():
        return product(term.coefficient.expr, Entry(times(*term.word), row, col))
    return None


@rule("An entry of a product is a row times a column.")
def entry_of_product(node: Expr, known: Known) -> Expr | None:
    """Written term by term where the terms are few, and else as an inner product."""
    if not isinstance(node, Entry) or not isinstance(node.matrix, Times) or any(map(is_scalar, node.matrix.args)):
        return None
    first, *middle, last = node.matrix.args
    length = shape(last)[0]
    if not middle and length.is_Integer and length <= MOST_WRITTEN:
        pairs = [(Entry(first, node.row, j), Entry(last, j, node.col)) for j in range(1, length + 1)]
        coefficient_first = shape(last)[1] is ONE
        return total((Times(*(pair[::-1] if coefficient_first else pair)) for pair in pairs), node)
    left = first if shape(first)[0] is ONE else tidy_transpose(_side(tidy_transpose(first), node.row))
    return times(left, *middle, last if shape(last)[1] is ONE else _side(last, node.col))


def _side(matrix: Expr, index: Expr) -> Expr:
    return Row(matrix.arg, index) if isinstance(matrix, Transposed) else Column(matrix, index)
