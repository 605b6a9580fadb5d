"""Inverses and determinants. An inverse that cannot be worked out is a new letter W with the rules WP = PW = I.

Whatever is inverted or divided by is recorded as a condition, unless the assumptions already say that it can be.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof import functions, partition, sums
from betahat.proof.completion import equate
from betahat.proof.functions import Tree
from betahat.proof.ratio import Ratio
from betahat.proof.scalars import NO_DUMMIES
from betahat.proof.verdict import Undecided
from betahat.proof.words import DIAGONAL, INVERSE, Letter, Poly, add, negate, order, poly_key, scalar_poly, scale

if TYPE_CHECKING:
    from betahat.proof.forms import Forms


def reciprocal(forms: Forms, value: Ratio, tree: Tree | None = None) -> Ratio:
    value = forms.settle(value)
    if not value:
        raise Undecided("a divisor is zero")
    if not forms.nonzero(value):
        forms.use(m.Nonsingular(tree() if tree else forms.scalar_tree(value)))
        forms.signs.note_nonzero(value, forms.used)
    return forms.one / value


def inverse(forms: Forms, poly: Poly, size: Expr, tree: Tree | None = None) -> Poly:
    if size is ONE:
        return {"": reciprocal(forms, forms.scalar(poly), tree)}
    if not poly:
        raise Undecided("a matrix that is inverted is zero")
    if not forms.signs.invertible(poly, size):
        forms.use(m.Nonsingular(tree() if tree else forms.tree(poly, size, size)))
    return _inverse(forms, poly, size)


def _inverse(forms: Forms, poly: Poly, size: Expr) -> Poly:
    """Of a matrix that is known to have one."""
    if len(partition.segments(forms, size)) > 1:
        return _eliminate(forms, poly, size)[0]
    if all(word.translate(forms.kinds) in ("", DIAGONAL) for word in poly) and list(poly) != [""]:
        dummy, entry = _diagonal_entry(forms, poly, size)
        column = partition.unit_letter(forms, dummy, size)
        return sums.total(forms, {column + forms.flip(column): forms.one / entry}, dummy)
    lead = max(poly, key=order)
    if len(poly) == 1:
        factors = (_inverse_letter(forms, {part: forms.one}, size) for part in _square_parts(forms, lead, size))
        return forms.multiply({"": forms.one / poly[lead]}, *reversed(list(factors)))
    for word in sorted(poly, key=order, reverse=True):
        if joint := forms.joint(word):  # Sherman–Morrison
            rest = inverse(forms, {other: value for other, value in poly.items() if other != word}, size)
            left, right = forms.multiply(rest, {word[:joint]: poly[word]}), {word[joint:]: forms.one}
            divisor = forms.one + forms.scalar(forms.multiply(right, left))
            return add(rest, scale(forms.multiply(left, right, rest), -reciprocal(forms, divisor)))
    factor = reciprocal(forms, poly[lead])
    return scale(_inverse_letter(forms, scale(poly, factor), size), factor)


def _diagonal_entry(forms: Forms, poly: Poly, size: Expr) -> tuple[Expr, Ratio]:
    dummy = forms.dummy(size, forms.dummies_with(poly))
    column = partition.unit_letter(forms, dummy, size)
    return dummy, forms.scalar(forms.multiply({forms.flip(column): forms.one}, poly, {column: forms.one}))


def _square_parts(forms: Forms, word: str, size: Expr) -> Iterator[str]:
    start = 0
    for stop, letter in enumerate(word, 1):
        if forms.letters[letter].cols == size:
            yield word[start:stop]
            start = stop


def _inverse_letter(forms: Forms, poly: Poly, size: Expr) -> Poly:
    """Of a poly whose leading coefficient is one."""
    if len(poly) == 1 and len(word := next(iter(poly))) == 1:
        letter = forms.letters[word]
        if letter.kind.lower() == INVERSE:
            return forms.combine(letter.content.items()) if letter.kind == INVERSE else forms.transpose(letter.content)
        if letter.kind == DIAGONAL:
            return _inverse(forms, poly, size)
    if forms.dummies_with(poly):
        raise Undecided("the inverse of a matrix that changes with the index of a sum is outside what we can decide")
    key = poly_key(poly)
    if key not in forms.inverses:
        forms.inverses[key] = forms.apart(_new_inverse, forms, poly, size, forms.used)
    letter, facts = forms.inverses[key]
    forms.used |= facts
    return forms.reduce(letter)


def _new_inverse(forms: Forms, poly: Poly, size: Expr, facts: int) -> str:
    forms.used |= facts
    mirror = forms.transpose(poly)
    symmetric = poly_key(mirror) == poly_key(poly)
    new = Letter(INVERSE, size, size, lambda: m.Power(forms.tree(poly, size, size), -1), NO_DUMMIES, poly)
    letter = forms.letter((INVERSE, poly_key(poly)), lambda: new, symmetric)
    forms.inverses.setdefault(poly_key(mirror), (forms.flip(letter), forms.used))
    for own, matrix in {letter: poly, forms.flip(letter): mirror}.items():
        for before, after in ((own, ""), ("", own)):
            equate(forms, {"": -forms.one} | {before + word + after: value for word, value in matrix.items()})
    return letter


def _eliminate(forms: Forms, poly: Poly, size: Expr, invert: bool = True) -> tuple[Poly, Ratio]:
    """Gauss–Jordan on the blocks: the inverse, and the determinant where all blocks are scalars.

    Among scalars the choice of pivots leaves no trace in the result, so they are not conditions.
    """
    parts = partition.frame(forms, poly, size)
    scalars, count, determinant = all(part.size is ONE for part in parts), len(parts), forms.one
    grid = partition.split(forms, poly, size, size)
    rows = [row + [{"": forms.one} if i == j else {} for j in range(count * invert)] for i, row in enumerate(grid)]
    for step, part in enumerate(parts):
        found = next((i for i in range(step, count) if rows[i][step] and parts[i].size == part.size), None)
        if found is None:
            if invert:
                raise Undecided("a matrix that is inverted has no pivot")
            return {}, forms.zero
        rows[step], rows[found] = rows[found], rows[step]
        if scalars:
            determinant *= rows[step][step][""] if found == step else -rows[step][step][""]
        factor = {"": forms.one / rows[step][step][""]} if scalars else inverse(forms, rows[step][step], part.size)
        pivot = [forms.multiply(factor, cell) for cell in rows[step]]
        for i in range(0 if invert else step + 1, count):
            weight = negate(rows[i][step])
            rows[i] = (
                pivot if i == step else [add(a, forms.multiply(weight, b)) for a, b in zip(rows[i], pivot, strict=True)]
            )
    if not invert:
        return {}, determinant
    if scalars:
        forms.signs.note_nonzero(determinant, forms.used)
    return partition.join(forms, [row[count:] for row in rows], parts, parts), determinant


def determinant(forms: Forms, poly: Poly, size: Expr) -> Ratio:
    parts = partition.segments(forms, size)
    if size is ONE or not poly:
        return forms.scalar(poly)
    if all(part.size is ONE for part in parts):
        return _eliminate(forms, poly, size, invert=False)[1]
    lead = max(poly, key=order)
    common = poly[lead] if size.is_Integer and len(poly) == 1 or forms.signs.evident(poly[lead]) else forms.one
    result = functions.power(forms, common, forms.size(size))
    poly = scale(poly, forms.one / common)
    if poly_key(poly) == poly_key(partition.identity(forms, size)):
        return result
    if len(poly) == 1 and poly[lead].key == forms.one.key and len(parts) == 1:
        for part in _square_parts(forms, lead, size):
            result *= _letter_determinant(forms, part, size)
        return result
    return result * _determinant_atom(forms, poly, size)


def _letter_determinant(forms: Forms, word: str, size: Expr) -> Ratio:
    kinds = word.translate(forms.kinds)
    if kinds.lower() == INVERSE:
        return forms.one / determinant(forms, forms.letters[word].content, size)
    if kinds == DIAGONAL and forms.positive((content := forms.letters[word].content)[0]):
        logs = sums.total(forms, scalar_poly(functions.log(forms, content[0])), content[1])
        return functions.exp(forms, forms.scalar(logs))
    return _determinant_atom(forms, {word: forms.one}, size)


def _determinant_atom(forms: Forms, poly: Poly, size: Expr) -> Ratio:
    key = frozenset([poly_key(poly), poly_key(forms.transpose(poly))]), size
    return forms.atom("det", key, lambda: m.Determinant(forms.tree(poly, size, size)), forms.dummies_with(poly))
