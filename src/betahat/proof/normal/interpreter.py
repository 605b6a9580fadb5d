"""The normal form of an expression, for all sizes: the interpreter behind the proofs. It knows nothing of trials."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import sympy as sp
from flint import fmpq

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal import (
    bases,
    fractions,
    functions,
    indicators,
    inverses,
    kronecker,
    partition,
    rank,
    sums,
    tables,
)
from betahat.proof.normal.expectations import expectation
from betahat.proof.normal.forms import Forms, Indices
from betahat.proof.normal.scalars import Atom
from betahat.proof.normal.words import Poly, add, negate, scalar_poly, scale
from betahat.proof.ratio import HIGHEST_POWER, Ratio
from betahat.proof.verdict import Undecided

_INDEX = sp.Symbol("#", integer=True)


class Interpreter(Forms):
    """Joins the families of rules. Those that a statement has no use for are not asked."""

    def builtin(self, word: str) -> Poly | None:
        step = indicators.step(self, word) if self.indicators else None
        step = sums.builtin(self, word) if step is None else step
        if step is None and self.splits_sums:
            step = fractions.by_terms(self, word)
        if step is None and self.has_structure:
            step = tables.step(self, word)
            return kronecker.step(self, word) if step is None else step
        return step

    def structured_trace(self, word: str) -> Ratio | None:
        found = tables.trace(self, word)
        return kronecker.trace(self, word) if found is None else found

    def settle(self, value: Ratio) -> Ratio:
        value = super().settle(value)
        return indicators.settled(self, value) if self.indicators else value

    def separate(self, value: Ratio, chosen: Callable[[Atom], bool]) -> Iterator[tuple[Ratio, Ratio]]:
        value = functions.tidy(self, value) if self.has_exponentials else value
        for part in fractions.partial(self, value, chosen) if self.splits_sums else [value]:
            yield from super().separate(part, chosen)

    def interpret(self, node: Expr, indices: Indices) -> Poly:
        self.spend(1)
        if node in indices:
            return scalar_poly(self.size(indices[node]))
        if node in self.definitions:
            self.use(self.definitions[node][1])
            return self.value(self.definitions[node][0], {})
        if not isinstance(node, m.Node):
            return scalar_poly(self._leaf(node))
        rule = _RULES.get(type(node))
        if not rule and isinstance(node, (m.Plim, m.Probability)):
            raise Undecided(f"{m.text(node)} has no value in one sample")
        result = rule(self, node, indices) if rule else self.value(node.meaning, indices)
        if self.has_exponentials:
            return {word: tidied for word, value in result.items() if (tidied := functions.tidy(self, value))}
        return result

    def _leaf(self, node: Expr) -> Ratio:
        if node.is_Rational:
            return self.number(fmpq(node.p, node.q))
        if not node.is_Symbol and node is not sp.pi:
            raise Undecided(f"{node} is outside what we can decide")
        return self.atom("symbol", node, lambda: node, self.dummies_among([node]))


def _closed(node: Expr, indices: Indices) -> Callable[[], Expr]:
    return lambda: m.replace(node, indices) if indices else node


def _unit(forms: Forms, index: Expr, length: Expr, indices: Indices) -> Poly:
    return partition.unit(forms, index.xreplace(indices), length)


def _ones(forms: Forms, node: Expr, _: Indices) -> Poly:
    column, row = (partition.ones(forms, side) for side in node.shape)
    return column if node.shape[1] is ONE else forms.multiply(column, forms.transpose(row))


def _entry(forms: Forms, node: Expr, indices: Indices) -> Poly:
    rows, cols = m.shape(node.matrix)
    row, col = forms.transpose(_unit(forms, node.row, rows, indices)), _unit(forms, node.col, cols, indices)
    if isinstance(node.matrix, m.Variable) and node.matrix not in forms.definitions:
        return forms.multiply(row, forms.multiply(partition.pieces(forms, node.matrix, col), col))
    return forms.multiply(row, forms.multiply(forms.value(node.matrix, indices), col))


def _times(forms: Forms, node: Expr, indices: Indices) -> Poly:
    """From the right when that starts with a column, which keeps the sums short."""
    factors = [forms.value(factor, indices) for factor in node.args]
    if node.shape[1] is not ONE or node.shape[0] is ONE or any(m.shape(f)[0] is ONE for f in node.args):
        return forms.multiply(*factors)
    result = factors.pop()
    for factor in reversed(factors):
        result = forms.multiply(factor, result)
    return result


def _over(forms: Forms, node: Expr, indices: Indices) -> Poly:
    divisor = forms.number_of(node.denominator, indices)
    return scale(
        forms.value(node.numerator, indices), inverses.reciprocal(forms, divisor, _closed(node.denominator, indices))
    )


def _power(forms: Forms, node: Expr, indices: Indices) -> Poly:
    exponent, size, tree = forms.number_of(node.exponent, indices), node.shape[0], _closed(node.base, indices)
    whole = exponent.is_constant and fmpq(exponent.constant).q == 1
    if isinstance(node.base, m.Norm) and whole and int(exponent.constant) % 2 == 0:
        return forms.value(m.Power(node.base.square, int(exponent.constant) // 2), indices)
    base = forms.value(node.base, indices)
    if exponent.is_constant and exponent.constant < 0:
        base, exponent = inverses.inverse(forms, base, size, tree), -exponent
    if size is ONE:
        return scalar_poly(functions.power(forms, forms.scalar(base), exponent, tree))
    if not whole:
        return bases.applied(forms, lambda value: functions.power(forms, value, exponent), base, size)
    if exponent.constant > HIGHEST_POWER:
        raise Undecided(f"the power of a matrix must be at most {HIGHEST_POWER:,}")
    return forms.multiply(*[base] * int(exponent.constant)) if exponent else partition.identity(forms, size)


def over_range(forms: Forms, node: Expr, indices: Indices) -> Iterable[tuple[Poly, Expr | None]]:
    """The body on each segment of the range, with its dummy; a segment of one term has none."""
    lower, upper = node.lower.xreplace(indices), node.upper.xreplace(indices)
    length = upper - lower + 1
    if length.is_negative or forms.dummies_among(length.free_symbols):
        raise Undecided("a range that runs backwards, or whose length changes with an outer index")
    if not length.is_nonnegative and not forms.signs.nonnegative(forms.size(length)):
        forms.use(m.Greater(length, 0, strict=False))
    outer = {symbol for name in node.free for symbol in indices.get(name, name).free_symbols}
    for part in partition.segments(forms, length) if length != 0 else ():
        dummy = None if part.size is ONE else forms.dummy(part.size, forms.dummies_among(outer))
        index = lower - 1 + part.offset + (dummy or ONE)
        yield forms.value(node.body, {**indices, node.index: index}), dummy


def _sum(forms: Forms, node: Expr, indices: Indices) -> Poly:
    parts = over_range(forms, node, indices)
    return add(*(body if dummy is None else sums.total(forms, body, dummy) for body, dummy in parts))


def _product(forms: Forms, node: Expr, indices: Indices) -> Poly:
    result = forms.one
    for body, dummy in over_range(forms, node, indices):
        result *= forms.scalar(body) if dummy is None else bases.product(forms, forms.scalar(body), dummy)
    return scalar_poly(result)


def _table(forms: Forms, node: Expr, indices: Indices) -> Poly:
    (i, j), (rows, cols) = node.bound, node.shape
    cell = m.Times(node.body, m.Unit(i, rows), m.Transposed(m.Unit(j, cols)))
    try:
        return forms.value(m.SumOver(m.SumOver(cell, j, 1, cols), i, 1, rows), indices)
    except Undecided:
        if ONE in node.shape:
            raise
        return tables.letter(forms, _closed(node, indices)())


def _diagonal(forms: Forms, node: Expr, indices: Indices) -> Poly:
    length = node.shape[0]
    if isinstance(node.arg, m.Variable) and length.is_positive and length is not ONE and not _is_cut(forms, node):
        column = forms.value(node.arg, indices)  # The usual case, without the cost of a sum's arithmetic on indices.
        dummy = forms.dummy(length, forms.dummies_with(column))
        row = {forms.flip(partition.unit_letter(forms, dummy, length)): forms.one}
        return bases.diagonal(forms, forms.scalar(forms.multiply(row, column)), dummy)
    unit = m.Unit(_INDEX, node.shape[0])
    cell = m.Times(m.Entry(node.arg, _INDEX), unit, m.Transposed(unit))
    return forms.value(m.SumOver(cell, _INDEX, 1, node.shape[0]), indices)


def _blocks(forms: Forms, node: Expr, indices: Indices) -> Poly:
    rows = partition.embeddings(forms, node.heights)
    cols = [forms.transpose(col) for col in partition.embeddings(forms, node.widths)]
    return add(
        *(
            forms.multiply(row, forms.value(cell, indices), col)
            for row, band in zip(rows, node.grid, strict=True)
            for col, cell in zip(cols, band, strict=True)
        )
    )


def _in_entries(forms: Forms, *sides: Expr) -> bool:
    return all(part.size is ONE for side in sides for part in partition.segments(forms, side))


def _is_cut(forms: Forms, node: Expr) -> bool:
    return any(len(partition.segments(forms, side)) > 1 for side in node.shape)


def _kronecker(forms: Forms, node: Expr, indices: Indices) -> Poly:
    """Block by block when the first factor is cut into its entries."""
    left, right = node.args
    if m.is_scalar(left) or m.is_scalar(right):
        return forms.multiply(forms.value(left, indices), forms.value(right, indices))
    if _in_entries(forms, *left.shape):
        rows, cols = (range(1, side + 1) for side in left.shape)
        return forms.value(m.blocks([[m.Times(left.at(i, j), right) for j in cols] for i in rows]), indices)
    if _is_cut(forms, node):
        return partition.pieces(forms, _closed(node, indices)())
    first, second = forms.value(left, indices), forms.value(right, indices)
    return forms.combine(kronecker.product(forms, first, second, left.shape, right.shape).items())


def _vec(forms: Forms, node: Expr, indices: Indices) -> Poly:
    rows, cols = m.shape(node.arg)
    if ONE not in (rows, cols) and _in_entries(forms, cols):
        return forms.value(m.blocks([[m.Column(node.arg, j)] for j in range(1, cols + 1)]), indices)
    if ONE not in (rows, cols) and _is_cut(forms, node):
        return partition.pieces(forms, _closed(node, indices)())
    return forms.combine(kronecker.vec(forms, forms.value(node.arg, indices), rows, cols).items())


def _of_square(operation: Callable[[Forms, Poly, Expr], Ratio]) -> Callable[[Forms, Expr, Indices], Poly]:
    return lambda forms, node, at: scalar_poly(operation(forms, forms.value(node.arg, at), m.shape(node.arg)[0]))


def _determinant(forms: Forms, node: Expr, indices: Indices) -> Poly:
    """Of four blocks, its Schur forms are equations that wait for completion."""
    result = _of_square(inverses.determinant)(forms, node, indices)

    def schur(A: Expr, B: Expr, C: Expr, D: Expr) -> Poly:
        if not (m.is_zero(B) or m.is_zero(C)):
            inverses.reciprocal(forms, forms.number_of(m.Determinant(A), {}))
            D = m.minus(D, m.Times(C, m.Power(A, -1), B))
        return add(result, negate(forms.value(m.Times(m.Determinant(A), m.Determinant(D)), {})))

    cells = node.arg.operands if isinstance(node.arg, m.Blocks) and node.arg.heights == node.arg.widths else ()
    if len(cells) == 4 and not indices and not all(map(m.is_scalar, cells)):
        for way in (cells, cells[::-1]):
            with suppress(Undecided):
                equation, facts = forms.apart(schur, *way)
                forms.waiting.append((equation, facts | forms.used))
    return result


_RULES: dict[type, Callable[[Forms, Expr, Indices], Poly]] = {
    m.Variable: lambda forms, node, _: partition.pieces(forms, node),
    m.Eye: lambda forms, node, _: partition.identity(forms, node.shape[0]),
    m.Zeros: lambda *_: {},
    m.Ones: _ones,
    m.Unit: lambda forms, node, at: _unit(forms, node.index, node.shape[0], at),
    m.Plus: lambda forms, node, at: add(*(forms.value(term, at) for term in node.args)),
    m.Negated: lambda forms, node, at: negate(forms.value(node.arg, at)),
    m.Times: _times,
    m.Over: _over,
    m.Power: _power,
    m.Transposed: lambda forms, node, at: forms.transpose(forms.value(node.arg, at)),
    m.Trace: _of_square(sums.trace),
    m.Determinant: _determinant,
    m.Log: lambda forms, node, at: scalar_poly(
        functions.log(forms, forms.number_of(node.arg, at), _closed(node.arg, at))
    ),
    m.Exp: lambda forms, node, at: scalar_poly(functions.exp(forms, forms.number_of(node.arg, at))),
    m.Entry: _entry,
    m.SumOver: _sum,
    m.ProductOver: _product,
    m.Table: _table,
    m.Diagonal: _diagonal,
    m.Blocks: _blocks,
    m.Kronecker: _kronecker,
    m.Vec: _vec,
    m.Rank: lambda forms, node, at: scalar_poly(rank.rank(forms, forms.value(node.arg, at), *m.shape(node.arg))),
    m.Expectation: lambda forms, node, at: expectation(
        forms, forms.value(node.arg, at), tuple(_closed(part, at)() for part in node.given)
    ),
}
