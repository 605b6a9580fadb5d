"""Writing a matrix out: its cells are computed from the expression's general entry, in the written order."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp

from betahat import model as m
from betahat.model.atoms import UNLABELLED
from betahat.model.base import ONE, Expr, is_scalar, shape
from betahat.model.views import DOTS, View

ZERO = sp.S.Zero


def is_design(node: Expr) -> bool:
    return isinstance(node, m.Variable) and node.name == "X"


def _is_one(node: Expr) -> bool:
    return node is ONE or (
        isinstance(node, m.Entry) and is_design(node.matrix) and node.matrix.labels.intercept and node.col == 1
    )


@dataclass(frozen=True)
class Speller:
    """Spells out the entries of an expression.

    Ranges longer than `most` get dots. With `terms`, every inner sum is spelled out and a factor 1 stays.
    A `narrow` matrix has as few columns and terms as will show its pattern.
    """

    most: int
    terms: bool = False
    narrow: bool = False

    def places(self, first: Expr, last: Expr, across: bool = True) -> list[Expr | None]:
        """The indices that are shown, with None for the dots."""
        count = last - first + 1
        if count.is_Integer and count <= (3 if self.narrow and across else max(self.most, 3)):
            return [first + step for step in range(count)]
        return [first, first + 1, None, last]

    def grid(self, node: Expr) -> list[list[Expr]]:
        rows, cols = self.places(ONE, shape(node)[0], across=False), self.places(ONE, shape(node)[1])
        return [[DOTS if i is None or j is None else self.entry(node, i, j) for j in cols] for i in rows]

    def scalar(self, node: Expr) -> Expr:
        """With the outermost sums term by term."""
        if isinstance(node, m.SumOver):
            places = self.places(node.lower, node.upper)
            return m.plus(*(DOTS if at is None else m.replace(node.body, {node.index: at}) for at in places))
        if isinstance(node, (m.Plus, m.Negated, m.Over, m.Times)) and all(map(is_scalar, node.args)):
            return (m.plus if isinstance(node, m.Plus) else type(node))(*map(self.scalar, node.args))
        return self.entry(node, ONE, ONE)

    def entry(self, node: Expr, i: Expr, j: Expr) -> Expr:
        if isinstance(node, m.Times) and not all(map(is_scalar, node.args)):
            return self._product(node, i, j)
        if isinstance(node, (View, m.Row, m.Column)) and not is_scalar(node):
            return self.entry(node.meaning, i, j)
        if isinstance(node, m.Transposed):
            return self.entry(node.arg, j, i)
        if isinstance(node, m.Plus):
            return self._total([self.entry(term, i, j) for term in node.args])
        if isinstance(node, m.Negated):
            inner = self.entry(node.arg, i, j)
            return ZERO if inner is ZERO else m.Negated(inner)
        if isinstance(node, m.Table):
            return m.replace(node.body, dict(zip(node.bound, (i, j), strict=True)))
        if is_scalar(node):
            return m.Entry(node, 1) if isinstance(node, m.Variable) and node.labels != UNLABELLED else node
        if isinstance(node, m.Over):
            return m.Over(self.entry(node.numerator, i, j), node.denominator)
        if isinstance(node, (m.Zeros, m.Ones)):
            return ZERO if isinstance(node, m.Zeros) else ONE
        if isinstance(node, (m.Eye, m.Diagonal, m.Unit)):
            return self._sparse(node, i, j)
        if isinstance(node, m.SumOver) and node.index not in (i, j):
            return node.with_operands(self.entry(node.body, i, j))
        if isinstance(node, m.Expectation):
            return m.Expectation(self.entry(node.arg, i, j), *node.given)
        if isinstance(node, m.Covariance):
            first, second = self.entry(node.args[0], i, ONE), self.entry(node.args[node.arity - 1], j, ONE)
            return m.Var(first, list(node.given)) if first == second else m.Cov(first, second, list(node.given))
        if isinstance(node, m.Gradient) and is_scalar(node.arg):
            return m.Gradient(node.arg, self.entry(node.wrt, i, j))
        if isinstance(node, m.Blocks) and (row := _block(node.heights, i)) and (col := _block(node.widths, j)):
            return self.entry(node.grid[row[0]][col[0]], row[1], col[1])
        return m.Entry(node, i, j)

    def _sparse(self, node: Expr, i: Expr, j: Expr) -> Expr:
        other = node.index if isinstance(node, m.Unit) else j
        if i == other:
            return self.entry(node.arg, i, ONE) if isinstance(node, m.Diagonal) else ONE
        return ZERO if _is_shown(i, node) and _is_shown(other, node) else m.Entry(node, i, j)

    def _product(self, node: Expr, i: Expr, j: Expr) -> Expr:
        *head, right = node.args
        left = m.Times(*head) if len(head) > 1 else head[0]
        if is_scalar(left) or is_scalar(right):
            return self._times(
                *(self.entry(side, *((ONE, ONE) if is_scalar(side) else (i, j))) for side in (left, right))
            )

        def term(inner: Expr) -> Expr:
            return self._times(self.entry(left, i, inner), self.entry(right, inner, j))

        if isinstance(right, (m.Eye, m.Diagonal, m.Unit)):
            return term(right.index if isinstance(right, m.Unit) else j)
        if isinstance(left, (m.Eye, m.Diagonal)):
            return term(i)
        length = shape(left)[1]
        if any(isinstance(side, m.Blocks) for side in (left, right)) and length.is_Integer:
            return self._total([term(inner) for inner in sp.Range(1, length + 1)])
        if self.terms or is_design(head[-1]) or (isinstance(right, m.Transposed) and is_design(right.arg)):
            return self._total([DOTS if inner is None else term(inner) for inner in self.places(ONE, length)])
        inner = m.fresh_index(node, i, j)
        body = term(inner)
        return length if body is ONE else m.SumOver(body, inner, 1, length)

    def _times(self, first: Expr, second: Expr) -> Expr:
        if first is ZERO or second is ZERO:
            return ZERO
        if not self.terms and (_is_one(first) or _is_one(second)):
            other = second if _is_one(first) else first
            return ONE if _is_one(other) else other
        if first == second and not first.is_Number and not _is_one(first):
            return m.Power(first, 2)
        return m.Times(*(part for side in (first, second) for part in (side.args if type(side) is m.Times else [side])))

    def _total(self, terms: list[Expr]) -> Expr:
        return m.plus(*(term for term in terms if term is not ZERO))


def _is_shown(index: Expr, node: Expr) -> bool:
    """A number or the last place. In a matrix with dots, these stand for different places."""
    return bool(index.is_Integer or index in shape(node))


def _block(sizes: list[Expr], index: Expr) -> tuple[int, Expr] | None:
    """The block that holds an index, and the index within it."""
    if index == sp.Add(*sizes):
        return len(sizes) - 1, sizes[-1]
    for place, length in enumerate(sizes):
        if not index.is_Integer:
            break
        if not length.is_Integer or index <= length:
            return place, index
        index -= length
    return None
