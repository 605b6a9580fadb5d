"""The rank of a matrix in normal form. What the assumptions do not settle is an atom."""

from __future__ import annotations

from flint import fmpq_mat

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal import bases, kronecker, partition, sums
from betahat.proof.normal.completion import is_not_zero
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import INVERSE, Poly, order, poly_key, scale
from betahat.proof.ratio import Ratio


def _is_multiple(forms: Forms, poly: Poly, other: Poly) -> Ratio | None:
    """The factor c, known not to be zero, for which poly = c·other."""
    lead = max(poly, key=order, default=None)
    if lead not in other or not forms.nonzero(poly[lead]) or not forms.nonzero(other[lead]):
        return None
    factor = poly[lead] / other[lead]
    return factor if poly_key(scale(other, factor)) == poly_key(poly) else None


def _is_definite(forms: Forms, poly: Poly, size: Expr) -> bool:
    """A sum of semidefinite words, one of which is invertible."""
    signs = forms.signs
    if not all(signs.nonnegative(value) and signs.is_semidefinite(word) for word, value in poly.items()):
        return False
    return any(signs.invertible({word: value}, size) for word, value in poly.items())


def _independent_columns(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> bool:
    if cols is ONE and len(poly) == 1 and (word := min(poly)):
        return forms.nonzero(poly[word]) and is_not_zero(forms, word)
    gram = forms.multiply(forms.transpose(poly), poly)
    if not gram or cols is ONE:
        return forms.nonzero(forms.scalar(gram))
    if forms.signs.invertible(gram, cols) or poly_key(gram) == poly_key(partition.identity(forms, cols)):
        return True
    if rows != cols:
        return False
    if found := bases.general_entry(forms, poly, rows):
        return forms.nonzero(found[0])
    for word, value in poly.items() if len(poly) == 1 else ():
        if word.translate(forms.kinds).lower() == INVERSE:
            return forms.nonzero(value)
    for fact, lowered in forms.signs.assumptions.items():
        if isinstance(lowered, (m.Nonsingular, m.PositiveDefinite)) and m.shape(lowered.matrix) == (rows, cols):
            matrix = forms.value(lowered.matrix, {})
            if _is_multiple(forms, poly, matrix) or _is_multiple(forms, poly, forms.transpose(matrix)):
                forms.use(fact)
                return True
    return _is_definite(forms, poly, rows)


def _of_numbers(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio | None:
    if any(part.size is not ONE for side in (rows, cols) for part in partition.segments(forms, side)):
        return None
    cells = [[forms.scalar(cell) for cell in band] for band in partition.split(forms, poly, rows, cols)]
    if not all(cell.is_constant for band in cells for cell in band):
        return None
    return forms.number(fmpq_mat([[cell.constant for cell in band] for band in cells]).rank())


def _full(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio | None:
    return forms.size(cols) if _independent_columns(forms, poly, rows, cols) else None


def _idempotent(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio | None:
    """If A² = cA, then A/c is idempotent, and its rank is its trace."""
    factor = _is_multiple(forms, forms.multiply(poly, poly), poly) if rows == cols else None
    return sums.trace(forms, poly, rows) / factor if factor else None


def _stripped(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio | None:
    """A first factor with independent columns does not change the rank."""
    first = min(poly, key=order)
    for stop in range(1, len(first) + 1):
        head, width = first[:stop], forms.letters[first[stop - 1]].cols
        if all(word.startswith(head) for word in poly) and _independent_columns(forms, {head: forms.one}, rows, width):
            return rank(forms, forms.combine((word[stop:], value) for word, value in poly.items()), width, cols)
    return None


def _gram(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio | None:
    """B'PB has the rank of B, where P is definite."""
    for word, value in poly.items() if len(poly) == 1 and rows == cols else ():
        for stop in range(len(word) // 2, 0, -1):
            tail, middle, width = word[-stop:], word[stop:-stop], forms.letters[word[-stop]].rows
            if (
                poly_key(forms.reduce(forms.flip(word[:stop]))) == poly_key({tail: forms.one})
                and forms.signs.is_semidefinite(middle)
                and _independent_columns(forms, {middle: value}, width, width)
            ):
                return rank(forms, {tail: forms.one}, width, cols)
    return None


def _of_factors(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio | None:
    if found := kronecker.factorised(forms, poly):
        return rank(forms, found[0], *found[2]) * rank(forms, found[1], *found[3])
    if rows == cols and (change := bases.changed(forms, poly, rows)) and not change.outside:
        return rank(forms, change.inner, change.size, change.size)
    return None


def rank(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Ratio:
    if not poly:
        return forms.zero
    if forms.nonzero(lead := poly[max(poly, key=order)]):
        poly = scale(poly, forms.one / lead)
    mirror = forms.transpose(poly)
    ways = [(poly, rows, cols), (mirror, cols, rows)] if mirror else [(poly, rows, cols)]
    for rule in (_of_numbers, _full, _idempotent, _stripped, _gram, _of_factors):
        for way in ways:
            value, facts = forms.apart(rule, forms, *way)
            if value is not None:
                forms.used |= facts
                return value
    key = frozenset([(poly_key(poly), rows, cols), (poly_key(mirror), cols, rows)])
    return forms.atom("rank", key, lambda: m.Rank(forms.tree(poly, rows, cols)), forms.dummies_with(poly))
