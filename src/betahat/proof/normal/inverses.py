"""Inverses and determinants. An inverse that cannot be worked out is a new letter W with the rules WP = PW = I.

Whatever is inverted or divided by is recorded as a condition, unless the assumptions already say that it can be.
"""

from __future__ import annotations

from collections.abc import Iterator

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal import bases, functions, kronecker, partition, sums
from betahat.proof.normal.completion import equate
from betahat.proof.normal.forms import Band, Forms
from betahat.proof.normal.functions import Tree
from betahat.proof.normal.scalars import NO_DUMMIES
from betahat.proof.normal.words import DIAGONAL, INVERSE, Letter, Poly, add, negate, order, poly_key, scalar_poly, scale
from betahat.proof.ratio import Ratio
from betahat.proof.verdict import Undecided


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
    if size is ONE:
        return {"": forms.one / forms.scalar(poly)}
    if change := bases.changed(forms, poly, size):
        outside = None if change.outside is None else reciprocal(forms, change.outside)
        inner = _inverse(forms, change.inner, change.size)
        return bases.restored(forms, change._replace(inner=inner, outside=outside), size)
    if len(partition.segments(forms, size)) > 1:
        return _eliminate(forms, poly, size)[0]
    if list(poly) != [""] and (diagonal := bases.general_entry(forms, poly, size)):
        return bases.diagonal(forms, forms.one / diagonal[0], diagonal[1])
    if forms.indicators and (found := _of_random_effects(forms, poly)):
        return found
    lead = max(poly, key=order)
    if len(poly) == 1:
        factors = (_inverse_letter(forms, {part: forms.one}, size) for part in _square_parts(forms, lead, size))
        return forms.multiply({"": forms.one / poly[lead]}, *reversed(list(factors)))
    if _square_factors(forms, poly):
        return _inverse_letter(forms, poly, size)
    for word in sorted(poly, key=order, reverse=True):
        if joint := forms.joint(word):  # Sherman–Morrison
            rest = inverse(forms, {other: value for other, value in poly.items() if other != word}, size)
            left, right = forms.multiply(rest, {word[:joint]: poly[word]}), {word[joint:]: forms.one}
            divisor = forms.one + forms.scalar(forms.multiply(right, left))
            return add(rest, scale(forms.multiply(left, right, rest), -reciprocal(forms, divisor)))
    factor = reciprocal(forms, poly[lead])
    return scale(_inverse_letter(forms, scale(poly, factor), size), factor)


def _of_random_effects(forms: Forms, poly: Poly) -> Poly | None:
    """Of cI + D diag(a) D', the covariance of random effects: its eigenvalues are c, and c + a·n_g for each group."""
    words = [word for word in poly if word]
    band = next((band for band in forms.indicators if all(_is_between(forms, band, word) for word in words)), None)
    if band is None or not words or "" not in poly:
        return None
    forms.used |= band.facts
    (D,) = band.blocks
    group = forms.dummy(forms.letters[D[-1]].cols, forms.dummies_with(poly))
    members = forms.reduce(D + partition.unit_letter(forms, group, forms.lengths[group]))
    row, within = forms.transpose(members), reciprocal(forms, poly[""])
    count, form = forms.scalar(forms.multiply(row, members)), forms.scalar(forms.multiply(row, poly, members))
    between = bases.diagonal(forms, forms.one / form - within / count, group)
    return add({"": within}, forms.multiply({D: forms.one}, between, {forms.flip(D): forms.one}))


def _is_between(forms: Forms, band: Band, word: str) -> bool:
    """Whether the word is DD' or D diag(a) D', for several groups."""
    D = band.blocks[0]
    middle = word[len(D) : -len(D)]
    fits = word == D + middle + forms.flip(D) and middle.translate(forms.kinds) in ("", DIAGONAL)
    return fits and band.whole and forms.letters[D[-1]].cols is not ONE


def _square_factors(forms: Forms, poly: Poly) -> list[tuple[Poly, Expr]] | None:
    """Of a Kronecker product, each with its size."""
    found = kronecker.factorised(forms, poly) if forms.has_structure else None
    return [(found[0], found[2][0]), (found[1], found[3][0])] if found and found[2][0] == found[2][1] else None


def _is_orthogonal(forms: Forms, poly: Poly, size: Expr) -> bool:
    answer, facts = forms.apart(bases.is_orthonormal, forms, poly, size) if bases.candidates(forms) else (False, 0)
    forms.used |= facts if answer else 0
    return answer


def _square_parts(forms: Forms, word: str, size: Expr) -> Iterator[str]:
    start = 0
    for stop, letter in enumerate(word, 1):
        if forms.letters[letter].cols == size:
            yield word[start:stop]
            start = stop


def _inverse_letter(forms: Forms, poly: Poly, size: Expr) -> Poly:
    """Of a Kronecker product, or of a poly whose leading coefficient is one."""
    if len(poly) == 1 and len(word := next(iter(poly))) == 1:
        letter = forms.letters[word]
        if letter.kind.lower() == INVERSE:
            return forms.combine(letter.content.items()) if letter.kind == INVERSE else forms.transpose(letter.content)
        if letter.kind == DIAGONAL:
            return _inverse(forms, poly, size)
    if len(poly) == 1 and _is_orthogonal(forms, poly, size):
        return forms.transpose(poly)
    if found := _square_factors(forms, poly):
        left, right = (_inverse(forms, *factor) for factor in found)
        return forms.combine(kronecker.product(forms, left, right, *((side, side) for _, side in found)).items())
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
    if (found := _by_structure(forms, poly, size)) is not None:
        return found
    lead = max(poly, key=order)
    common = poly[lead] if len(poly) == 1 or forms.signs.evident(poly[lead]) else forms.one
    result = functions.power(forms, common, forms.size(size))
    poly = scale(poly, forms.one / common)
    if poly_key(poly) == poly_key(partition.identity(forms, size)):
        return result
    if len(poly) == 1 and poly[lead].key == forms.one.key and len(parts) == 1:
        for part in _square_parts(forms, lead, size):
            result *= _letter_determinant(forms, part, size)
        return result
    return result * _determinant_atom(forms, poly, size)


def _by_structure(forms: Forms, poly: Poly, size: Expr) -> Ratio | None:
    """The determinant of a diagonal matrix, of a Kronecker product, of cI + uv', or through a change of basis."""
    if change := bases.changed(forms, poly, size):
        inner = determinant(forms, change.inner, change.size)
        if change.outside is None:
            return inner
        if change.outside:
            return inner * functions.power(forms, change.outside, forms.size(size - change.size))
    if len(partition.segments(forms, size)) > 1:
        return None
    if list(poly) != [""] and (diagonal := bases.general_entry(forms, poly, size)):
        return bases.product(forms, *diagonal)
    if found := _square_factors(forms, poly):
        first, second = (determinant(forms, *factor) for factor in found)
        rows, height = (forms.size(side) for _, side in found)
        return functions.power(forms, first, height) * functions.power(forms, second, rows)
    if len(poly) == 2 and "" in poly and forms.joint(word := max(poly)):
        moved = sums.trace(forms, {word: poly[word]}, size)
        return (poly[""] + moved) * functions.power(forms, poly[""], forms.size(size - 1))
    return None


def _letter_determinant(forms: Forms, word: str, size: Expr) -> Ratio:
    poly = {word: forms.one}
    if word.translate(forms.kinds).lower() == INVERSE:
        return forms.one / determinant(forms, forms.letters[word].content, size)
    if (found := _by_structure(forms, poly, size)) is not None:
        return found
    atom = _determinant_atom(forms, poly, size)
    orthogonal, facts = forms.apart(_is_orthogonal, forms, poly, size)
    if orthogonal:
        forms.waiting.append((scalar_poly(atom * atom - forms.one), facts | forms.used))
    return atom


def _determinant_atom(forms: Forms, poly: Poly, size: Expr) -> Ratio:
    key = frozenset([poly_key(poly), poly_key(forms.transpose(poly))]), size
    return forms.atom("det", key, lambda: m.Determinant(forms.tree(poly, size, size)), forms.dummies_with(poly))
