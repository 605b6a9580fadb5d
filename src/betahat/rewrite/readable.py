"""An atom of a normal form as a textbook writes it: with sums and entries for unit vectors, and with names."""

from __future__ import annotations

from itertools import pairwise

from betahat.model import (
    Column,
    Diagonal,
    Entry,
    Expr,
    Eye,
    Ones,
    Over,
    SumOver,
    Times,
    Unit,
    Variable,
    is_scalar,
    shape,
    text,
)
from betahat.model.base import ONE
from betahat.model.terms import factors, product, tidy_transpose, untransposed
from betahat.rewrite.cost import cost
from betahat.rewrite.known import Known
from betahat.rewrite.matching import unshadowed
from betahat.rewrite.names import name_quantities
from betahat.rewrite.rule import rewrite, rule
from betahat.rewrite.rules.algebra import scalars_first
from betahat.rewrite.rules.matrices import transpose
from betahat.rewrite.rules.sums import entries, product_as_sum
from betahat.rewrite.scalars import Fractions


@rule()
def _pick_out(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, Entry) and isinstance(node.matrix, Unit):
        return Entry(Eye(node.matrix.rows), node.row, node.matrix.index)
    for place, (first, second) in enumerate(pairwise(factors(node))):
        if isinstance(second, Unit) and isinstance(first, Variable) and shape(first)[1] is not ONE:
            return product(*node.args[:place], Column(first, second.index), *node.args[place + 2 :])
    return None


def _is_a_sum(node: Expr, known: Known, in_sums: bool) -> bool:
    """Whether an inner product reads better as a sum: 1'y and x'y do, and y'y does not."""
    parts = map(untransposed, node.args)
    column = known.model.X if in_sums and known.model else None
    return any(isinstance(part, (Ones, Column, Diagonal)) or part == column for part in parts)


def _over_one_line(total: Expr) -> Expr:
    """Σ d²/(d² + λ), and not Σ (1/(d² + λ))d²."""
    if not isinstance(total, SumOver) or not any(isinstance(factor, Over) for factor in factors(total.body)):
        return total
    fractions = Fractions()
    return total.with_operands(fractions.write(fractions.read(total.body)))


def readable(atom: Expr, known: Known, in_sums: bool) -> Expr:
    atom = rewrite(atom, [_pick_out, entries, transpose], known)[0]
    ways = [atom]
    if isinstance(atom, Times) and is_scalar(atom):
        if _is_a_sum(atom, known, in_sums) and (found := product_as_sum.at_node(atom, known)):
            return _over_one_line(unshadowed(rewrite(found.result, [entries, scalars_first], known)[0]))
        ways.append(transpose.everywhere(tidy_transpose(atom), known)[0])
    named = (name_quantities.everywhere(way, known)[0] for way in ways)
    return unshadowed(min(named, key=lambda way: (cost(way), text(way))))
