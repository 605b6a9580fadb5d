"""Proofs that a matrix has no inverse, whatever the data."""

from __future__ import annotations

from collections.abc import Sequence

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import designs
from betahat.proof.normal.attempts import Search, normal
from betahat.proof.normal.forms import Forms
from betahat.proof.verdict import Undecided


def _vanishes(expr: Expr, assumptions: Sequence[Assumption]) -> bool:
    facts = Search([expr], assumptions).prove(normal)
    return facts is not None and all(fact in assumptions for fact in facts)


def _bottleneck(forms: Forms, matrix: Expr) -> Expr | None:
    """A smaller dimension that the whole matrix passes through."""
    words = list(normal(forms, matrix))
    shared = words[0] if len(words) == 1 else words[0][:1] if len({word[:1] for word in words}) == 1 else ""
    widths = (forms.letters[letter].cols for letter in shared)
    return next((width for width in widths if forms.positive(forms.size(matrix.shape[0] - width))), None)


def why_singular(node: Expr, assumptions: Sequence[Assumption]) -> str:
    """Why the inverse or quotient does not exist; empty where we cannot prove that."""
    inverted = isinstance(node, m.Power) and node.exponent.is_Rational and node.exponent < 0
    if not inverted and not isinstance(node, m.Over):
        return ""
    matrix = node.base if inverted else node.denominator
    try:
        if _vanishes(matrix, assumptions):
            return f"{m.text(matrix)} is zero, so it cannot be {'divided by' if m.is_scalar(matrix) else 'inverted'}"
        return "" if m.is_scalar(matrix) else _deficient(matrix, assumptions)
    except Undecided:
        return ""


def _deficient(matrix: Expr, assumptions: Sequence[Assumption]) -> str:
    size, search = matrix.shape[0], Search([matrix], assumptions)
    width = search.within(lambda forms: _bottleneck(forms, search.exprs[0]), 1, {})
    if width is not None:
        return f"{m.text(matrix)} has no inverse: it is {size}×{size}, but its rank is at most {width}"
    for kernel in (*designs(assumptions), m.Ones(size)):
        if m.shape(kernel)[0] == size and _vanishes(m.Times(matrix, kernel), assumptions):
            return f"{m.text(matrix)} has no inverse: {m.text(m.Times(matrix, kernel))} = 0"
    if size.is_Integer and _vanishes(m.Determinant(matrix), assumptions):
        return f"{m.text(matrix)} has no inverse: its determinant is zero"
    return ""
