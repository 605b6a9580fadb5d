"""Kronecker products and vec in normal form.

Both are multiplied out, so a letter holds two words (or one, for vec). Letters that meet are joined by the
mixed-product rule, by (P ⊗ Q)vec(W) = vec(QWP') and by vec(V)'vec(W) = tr(V'W).
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE, SCALAR, Shape
from betahat.proof.normal import partition, sums
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import KRONECKER, ONES, UNIT, VEC, Letter, Poly, add, order, poly_key, scale
from betahat.proof.ratio import Ratio


class Factor(NamedTuple):
    """A word with its shape, which the empty word does not tell."""

    word: str
    rows: Expr
    cols: Expr


NUMBER = Factor("", ONE, ONE)


@lru_cache(maxsize=256)
def _times(first: Expr, second: Expr) -> Expr:
    return sp.expand(first * second)


def _tree(forms: Forms, factor: Factor) -> Expr:
    return forms.word_tree(factor.word) if factor.word else m.Eye(factor.rows)


def _flipped(forms: Forms, poly: Poly) -> Poly:
    return {forms.flip(word): value for word, value in poly.items()}


def _transposed(forms: Forms, factor: Factor) -> Factor:
    return Factor(forms.flip(factor.word), factor.cols, factor.rows)


def product(forms: Forms, left: Poly, right: Poly, first: Shape, second: Shape) -> Poly:
    """Of reduced polys with these shapes; not yet reduced itself. A row is kept as the transpose of a column."""
    if first[0] is ONE and second[0] is ONE and SCALAR not in (first, second):
        return _flipped(forms, product(forms, forms.transpose(left), forms.transpose(right), first[::-1], second[::-1]))
    forms.spend(len(left) * len(right))
    pairs = ((Factor(a, *first), Factor(b, *second), x * y) for a, x in left.items() for b, y in right.items())
    return add(*({_word(forms, a, b): value} for a, b, value in pairs))


def _joined(forms: Forms, a: Factor, b: Factor) -> Poly:
    return product(forms, forms.reduce(a.word), forms.reduce(b.word), a[1:], b[1:])


def _halves(forms: Forms, factor: Factor) -> tuple[Factor, Factor] | None:
    """The factor as a column times a row."""
    if ONE in factor[1:]:
        return (factor, NUMBER) if factor.cols is ONE else (NUMBER, factor)
    joint = forms.joint(factor.word)
    column, row = Factor(factor.word[:joint], factor.rows, ONE), Factor(factor.word[joint:], ONE, factor.cols)
    return (column, row) if joint else None


def _is_running(letter: Letter) -> bool:
    """The unit vector of a sum's index. It stays outside, where the sum can find it."""
    return letter.kind.lower() == UNIT and bool(letter.dummies)


def _word(forms: Forms, a: Factor, b: Factor) -> str:
    if NUMBER in (a, b) or not a.word + b.word:
        return a.word + b.word
    if a.cols is ONE and b.cols is ONE:
        if (a.word + b.word).translate(forms.kinds) == ONES * 2:
            return partition.ones_letter(forms, _times(a.rows, b.rows))
        if _is_running(last := forms.letters[b.word[-1]]):
            return _word(forms, a, Factor(b.word[:-1], b.rows, last.rows)) + b.word[-1]
        if _is_running(last := forms.letters[a.word[-1]]):
            return _word(forms, Factor(a.word[:-1], a.rows, last.rows), b) + a.word[-1]
    elif (left := _halves(forms, a)) and (right := _halves(forms, b)):
        row = _word(forms, _transposed(forms, left[1]), _transposed(forms, right[1]))
        return _word(forms, left[0], right[0]) + forms.flip(row)
    if a.word.translate(forms.kinds) == KRONECKER:  # Brackets go to the right.
        first, second = forms.letters[a.word].content
        return _word(forms, first, Factor(_word(forms, second, b), *map(_times, second[1:], b[1:])))
    rows, cols = map(_times, a[1:], b[1:])

    def build() -> Expr:
        return m.Kronecker(_tree(forms, a), _tree(forms, b))

    forms.has_structure = True
    dummies = forms.dummies_of(a.word + b.word)
    return forms.letter((KRONECKER, a, b), lambda: Letter(KRONECKER, rows, cols, build, dummies, (a, b)))


def vec(forms: Forms, poly: Poly, rows: Expr, cols: Expr) -> Poly:
    """Of a reduced poly; not yet reduced itself."""
    if rows is ONE or cols is ONE:
        return poly if cols is ONE else forms.transpose(poly)
    return add(*({_stacked(forms, Factor(word, rows, cols)): value} for word, value in poly.items()))


def _stacked(forms: Forms, factor: Factor) -> str:
    if halves := _halves(forms, factor):
        return _word(forms, _transposed(forms, halves[1]), halves[0])
    forms.has_structure = True
    rows, dummies = _times(*factor[1:]), forms.dummies_of(factor.word)
    return forms.letter(
        (VEC, factor), lambda: Letter(VEC, rows, ONE, lambda: m.Vec(_tree(forms, factor)), dummies, factor)
    )


def factors(forms: Forms, letter: str) -> tuple[Factor, Factor] | None:
    """Of a word that is one Kronecker letter."""
    kinds = letter.translate(forms.kinds)
    if kinds.lower() != KRONECKER:
        return None
    a, b = forms.letters[letter].content
    return (a, b) if kinds == KRONECKER else (_transposed(forms, a), _transposed(forms, b))


def _split(forms: Forms, letter: str, heights: Shape) -> tuple[Factor, Factor] | None:
    """Any letter as a Kronecker product whose factors have these heights."""
    found, own = forms.letters[letter], factors(forms, letter)
    if own and (own[0].rows, own[1].rows) == heights:
        return own
    if _is_running(found):
        return None
    if ONE in heights:
        whole = Factor(letter, found.rows, found.cols)
        return (whole, NUMBER) if heights[1] is ONE else (NUMBER, whole)
    if found.kind == ONES:
        a, b = (Factor(partition.ones_letter(forms, height), height, ONE) for height in heights)
        return a, b
    return None


def _meet(forms: Forms, pair: str) -> Poly | None:
    """A letter, and the one after it."""
    first, second = (forms.letters[letter] for letter in pair)
    if first.cols is ONE:
        return None
    if second.kind == VEC:
        inner = second.content
        if first.kind == VEC.upper() and first.content[1:] == inner[1:]:
            square = forms.reduce(forms.flip(first.content.word) + inner.word)
            return scale({"": forms.one}, sums.trace(forms, square, inner.cols))
        if found := _split(forms, forms.flip(pair[0]), (inner.cols, inner.rows)):
            p, q = found
            return vec(forms, forms.reduce(forms.flip(q.word) + inner.word + p.word), q.cols, p.cols)
    if (left := factors(forms, pair[0])) and (right := _split(forms, pair[1], (left[0].cols, left[1].cols))):
        return _joined(forms, *(Factor(a.word + b.word, a.rows, b.cols) for a, b in zip(left, right, strict=True)))
    return None


def _renewed(forms: Forms, letter: str) -> Poly | None:
    """With its words reduced again, since a transpose or a new rule may have changed them."""
    if found := factors(forms, letter):
        return _joined(forms, *found)
    own = forms.letters[letter]
    stacked = vec(forms, forms.reduce(own.content.word), *own.content[1:])
    return stacked if own.kind == VEC else _flipped(forms, stacked)


def step(forms: Forms, word: str) -> Poly | None:
    """One step by the laws of Kronecker products and vec."""
    ours = [kind in (KRONECKER, VEC) for kind in word.translate(forms.kinds).lower()]
    for start in range(len(word) - 1):
        if ours[start] or ours[start + 1]:
            pair = word[start : start + 2]
            found = _meet(forms, pair)
            if found is None and (mirror := _meet(forms, forms.flip(pair))) is not None:
                found = _flipped(forms, mirror)
            if found is not None and list(found) != [pair]:
                return {word[:start] + middle + word[start + 2 :]: value for middle, value in found.items()}
    for place, letter in enumerate(word):
        if ours[place] and (found := _renewed(forms, letter)) is not None and list(found) != [letter]:
            return {word[:place] + middle + word[place + 1 :]: value for middle, value in found.items()}
    return None


def trace(forms: Forms, word: str) -> Ratio | None:
    """Of one letter with square factors."""
    found = factors(forms, word)
    if not found or found[0].rows != found[0].cols:
        return None
    first, second = (sums.trace(forms, forms.reduce(factor.word), factor.rows) for factor in found)
    return first * second


def factorised(forms: Forms, poly: Poly) -> tuple[Poly, Poly, Shape, Shape] | None:
    """A poly as one product, as `product` takes it: its coefficients must form a table of rank one."""
    pairs = {word: found for word in poly if word and (found := factors(forms, word))}
    shapes = {(a[1:], b[1:]) for a, b in pairs.values()}
    if len(shapes) != 1 or len(pairs) + ("" in poly) != len(poly):
        return None
    ((first, second),) = shapes
    if "" in poly and first[0] != first[1]:
        return None
    table = {(a.word, b.word): poly[word] for word, (a, b) in pairs.items()}
    table |= {("", ""): poly[""]} if "" in poly else {}
    for row, col in sorted(table, key=lambda cell: (not table[cell].is_constant, order("".join(cell)))):
        if len(table) == 1 or forms.nonzero(table[row, col]):
            left = {a: value / table[row, col] for (a, b), value in table.items() if b == col}
            right = {b: value for (a, b), value in table.items() if a == row}
            whole = forms.combine(product(forms, left, right, first, second).items())
            return (left, right, first, second) if poly_key(whole) == poly_key(poly) else None
    return None
