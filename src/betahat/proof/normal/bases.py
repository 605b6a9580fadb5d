"""Functions of a matrix, taken entry by entry on a diagonal and through an orthogonal change of basis."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from betahat import model as m
from betahat.model import Expr
from betahat.proof.normal import functions, partition, sums
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import DIAGONAL, Poly, add, negate, poly_key, scalar_poly, scale
from betahat.proof.ratio import Ratio
from betahat.proof.verdict import Undecided


class Change(NamedTuple):
    """A matrix as B·inner·B' + outside·(I − BB'), where B'B = I. `outside` is None when B is square."""

    basis: Poly
    inner: Poly
    size: Expr
    outside: Ratio | None


def candidates(forms: Forms) -> list[Expr]:
    """The factors of each product that is assumed to be an identity. These are guesses, which the caller verifies."""
    equations = (fact.operands for fact in forms.signs.assumptions.values() if isinstance(fact, m.Equal))
    products = (a for pair in equations for a, b in (pair, pair[::-1]) if isinstance(b, m.Eye))
    return [part for a in products if isinstance(a, m.Times) and len(a.args) == 2 for part in a.args[::-1]]


def is_orthonormal(forms: Forms, poly: Poly, cols: Expr) -> bool:
    return poly_key(forms.multiply(forms.transpose(poly), poly)) == poly_key(partition.identity(forms, cols))


def restored(forms: Forms, change: Change, size: Expr) -> Poly:
    basis, back = change.basis, forms.transpose(change.basis)
    result = forms.multiply(basis, change.inner, back)
    if not change.outside:
        return result
    rest = add(partition.identity(forms, size), negate(forms.multiply(basis, back)))
    return add(result, scale(rest, change.outside))


def _in_basis(forms: Forms, poly: Poly, size: Expr, matrix: Expr) -> Change | None:
    basis, cols = forms.value(matrix, {}), m.shape(matrix)[1]
    if not is_orthonormal(forms, basis, cols):
        return None
    inner = forms.multiply(forms.transpose(basis), poly, basis)
    if not inner or max(map(len, inner)) >= max(map(len, poly)):
        return None
    change = Change(basis, inner, cols, None if cols == size else forms.scalar(poly))
    return change if cols == size or poly_key(restored(forms, change, size)) == poly_key(poly) else None


def changed(forms: Forms, poly: Poly, size: Expr) -> Change | None:
    """The matrix in an assumed orthonormal basis in which its words are shorter."""
    for matrix in candidates(forms) if max(map(len, poly), default=0) > 1 else ():
        if m.shape(matrix)[0] == size:
            change, facts = forms.apart(_in_basis, forms, poly, size, matrix)
            if change:
                forms.used |= facts
                return change
    return None


def general_entry(forms: Forms, poly: Poly, size: Expr) -> tuple[Ratio, Expr] | None:
    """Of a diagonal matrix, with its dummy."""
    if any(word.translate(forms.kinds) not in ("", DIAGONAL) for word in poly):
        return None
    dummy = forms.dummy(size, forms.dummies_with(poly))
    column = partition.unit_letter(forms, dummy, size)
    return forms.scalar(forms.multiply({forms.flip(column): forms.one}, poly, {column: forms.one})), dummy


def diagonal(forms: Forms, entry: Ratio, dummy: Expr) -> Poly:
    column = partition.unit_letter(forms, dummy, forms.lengths[dummy])
    return sums.total(forms, scale({column + forms.flip(column): forms.one}, entry), dummy)


def applied(forms: Forms, function: Callable[[Ratio], Ratio], poly: Poly, size: Expr) -> Poly:
    """The symmetric matrix with the same eigenvectors, and the function of each eigenvalue."""
    if found := general_entry(forms, poly, size):
        return diagonal(forms, function(found[0]), found[1])
    if change := changed(forms, poly, size):
        outside = None if change.outside is None else function(change.outside)
        inner = applied(forms, function, change.inner, change.size)
        return restored(forms, change._replace(inner=inner, outside=outside), size)
    raise Undecided("a root or a symbolic power of a matrix needs a diagonal matrix, or its eigenvalues")


def product(forms: Forms, entry: Ratio, dummy: Expr) -> Ratio:
    """Π entry, as the dummy runs over its whole length. A factor of unknown sign gives an atom."""
    if forms.positive(entry):
        return functions.exp(forms, forms.scalar(sums.total(forms, scalar_poly(functions.log(forms, entry)), dummy)))
    if not entry or dummy not in forms.dummies_in(entry):
        return entry and functions.power(forms, entry, forms.size(forms.lengths[dummy]))
    constant, factors = entry.factors()
    result = product(forms, forms.number(constant), dummy)
    for polynomial, power in factors:
        result *= _factor_product(forms, Ratio(polynomial), dummy) ** power
    return result


def _factor_product(forms: Forms, factor: Ratio, dummy: Expr) -> Ratio:
    dummies = forms.dummies_in(factor)
    if dummy not in dummies or forms.positive(factor):
        return product(forms, factor, dummy)

    def build() -> Expr:
        return m.ProductOver(forms.scalar_tree(factor), dummy, 1, forms.lengths[dummy])

    return forms.atom("product", (factor.key, dummy), build, dummies - {dummy})
