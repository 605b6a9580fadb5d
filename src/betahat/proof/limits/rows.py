"""Matrices with n rows, taken apart until every product over the observations is a sum over one row. All is exact."""

from __future__ import annotations

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE, Shape
from betahat.proof.limits.series import multiplied, transposed
from betahat.proof.restating.randomness import is_errors
from betahat.proof.verdict import Undecided

Terms = list[tuple[Expr, Expr]]  # Σ data·coefficient: the data have n rows, and the coefficient has no side of n.


def is_long(node: Expr, n: Expr) -> bool:
    return any(side is not ONE and n in side.free_symbols for side in m.shape(node))


def halves(node: Expr) -> tuple[Expr, Expr]:
    """A product as two factors. It is taken from the left, so this split is always well shaped."""
    if isinstance(node, m.Over):
        return node.numerator, m.Power(node.denominator, -1)
    if isinstance(node, m.Negated):
        return node.arg, -ONE
    return m.Times(*node.args[:-1]) if len(node.args) > 2 else node.args[0], node.args[-1]


def _unknown(node: Expr) -> Undecided:
    return Undecided(f"we cannot write {m.text(node)} in terms of single rows")


def _flipped(node: Expr) -> Expr:
    """The transpose, moved one step inwards."""
    if isinstance(node, (m.Times, m.Over, m.Negated)):
        return m.Times(*map(transposed, reversed(halves(node))))
    if isinstance(node, m.Plus):
        return m.Plus(*map(transposed, node.args))
    if isinstance(node, (m.Ones, m.Zeros)):
        return type(node)(*node.shape[::-1])
    if isinstance(node, m.Power):
        return m.Power(_flipped(node.base), node.exponent)
    if isinstance(node, m.Blocks):
        return m.blocks([list(map(transposed, column)) for column in zip(*node.grid, strict=True)])
    if isinstance(node, (m.Eye, m.Diagonal, m.Transposed)):
        return transposed(node) if isinstance(node, m.Transposed) else node
    if isinstance(node, m.Shorthand):
        return transposed(node.meaning)
    raise _unknown(node)


def _scaled(found: Terms, factor: Expr) -> Terms:
    return [(data, multiplied(coefficient, factor)) for data, coefficient in found]


def _weighted(weights: Expr, exponent: Expr, tall: Expr, n: Expr) -> Terms:
    i = m.fresh_index(weights, exponent, tall)
    weight = m.Entry(weights, i) if exponent is ONE else m.Power(m.Entry(weights, i), exponent)
    return [(_Weighted(weight, data, i), coefficient) for data, coefficient in _terms(tall, n)]


class _Weighted(m.Node):
    """`_Weighted(weight, data, i)`: row i of the data times a scalar."""

    def _conform(self) -> Shape:
        return m.shape(self.args[1])


def _applied(square: Expr, tall: Expr, n: Expr) -> Terms:
    if isinstance(square, m.Eye):
        return _terms(tall, n)
    if isinstance(square, m.Plus):
        return [term for part in square.args for term in _terms(m.Times(part, tall), n)]
    if isinstance(square, (m.Times, m.Over, m.Negated)):
        first, second = halves(square)
        return _terms(m.Times(first, m.Times(second, tall)), n)
    if isinstance(square, m.Ones):
        return [(m.Ones(n), m.Times(m.Ones(1, n), tall))]
    if isinstance(square, m.Transposed):
        return _applied(_flipped(square.arg), tall, n)
    if isinstance(square, m.Shorthand):
        return _applied(square.meaning, tall, n)
    base, exponent = square.args if isinstance(square, m.Power) else (square, ONE)
    if isinstance(base := m.unfold(base), m.Diagonal):
        return _weighted(base.arg, exponent, tall, n)
    raise _unknown(square)


def _terms(tall: Expr, n: Expr) -> Terms:
    if m.is_zero(tall):
        return []
    if m.shape(tall)[0] != n or m.shape(tall)[1].has(n):
        raise _unknown(tall)
    if isinstance(tall, m.Plus):
        return [term for part in tall.args for term in _terms(part, n)]
    if isinstance(tall, (m.Times, m.Over, m.Negated)):
        first, second = halves(tall)
        if m.is_scalar(first):
            return _scaled(_terms(second, n), first)
        return _applied(first, second, n) if is_long(second, n) else _scaled(_terms(first, n), second)
    if isinstance(tall, m.Transposed):
        return _terms(_flipped(tall.arg), n)
    return _terms(tall.meaning, n) if isinstance(tall, m.Shorthand) and not is_errors(tall) else [(tall, ONE)]


def _own_row(data: Expr, i: Expr, n: Expr) -> Expr:
    width = m.shape(data)[1]
    if isinstance(data, m.Variable) or is_errors(data):
        return m.Entry(data, i) if width is ONE else m.Row(data, i)
    if isinstance(data, m.Ones):
        return ONE if width is ONE else m.Ones(width)
    if isinstance(data, _Weighted):
        weight, inner, index = data.args
        return multiplied(m.replace(weight, {index: i}), _own_row(inner, i, n))
    if isinstance(data, m.Table):
        cell = m.replace(data.body, {data.bound[0]: i, **({data.bound[1]: ONE} if width is ONE else {})})
        return cell if width is ONE else m.column_of(cell, data.bound[1], width)
    if isinstance(data, m.Blocks) and len(data.grid) == 1:
        return m.blocks([[_row(cell, i, n)] for cell in data.operands])
    raise _unknown(data)


def _total(parts: list[Expr], *shape: Expr) -> Expr:
    return m.plus(*parts) if parts else m.Zeros(*shape)


def _row(tall: Expr, i: Expr, n: Expr) -> Expr:
    """As a column."""
    parts = [multiplied(transposed(coefficient), _own_row(data, i, n)) for data, coefficient in _terms(tall, n)]
    return _total(parts, m.shape(tall)[1])


def _contracted(wide: Expr, tall: Expr, n: Expr) -> Expr:
    """Multiplied out; a product of data alone becomes its sum over the rows."""
    if isinstance(tall, m.Unit):
        return _row(transposed(wide), tall.index, n)
    left, right = _terms(transposed(wide), n), _terms(tall, n)
    if [*left, *right] == [(transposed(wide), ONE), (tall, ONE)]:
        i = m.fresh_index(wide, tall)
        return m.SumOver(multiplied(_own_row(left[0][0], i, n), transposed(_own_row(tall, i, n))), i, 1, n)
    parts = [
        multiplied(multiplied(transposed(before), m.Times(transposed(first), second)), after)
        for first, before in left
        for second, after in right
    ]
    return _total(parts, m.shape(wide)[0], m.shape(tall)[1])


def opened(node: Expr, n: Expr) -> Expr:
    """One step for a node that has no side of n, though an operand has. The row of a variable stays as it is."""
    if isinstance(node, m.Times):
        return _contracted(*halves(node), n) if is_long(node.args[-1], n) else m.Times(*halves(node))
    if isinstance(node, m.Row):
        return _row(node.matrix, node.index, n)
    if isinstance(node, m.Entry):
        row = _row(node.matrix, node.row, n)
        return node if isinstance(node.matrix, m.Variable) else row if m.is_scalar(row) else m.Entry(row, node.col)
    if isinstance(node, m.Shorthand):
        return node.meaning
    raise _unknown(node)
