"""Sums over an index, as matrix products: with eₜ the unit vectors, Σ f(t)·eₜeₜ' is the diagonal letter of f.

A sum with fewer than two unit vectors takes an entry eₜ'w out of f for each that is missing, or else a column of ones.
So Σxₜyₜ is x'y, and renamed, nested and double sums need no rule of their own.
"""

from __future__ import annotations

import re

from flint import fmpq_poly

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal import partition
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import DIAGONAL, UNIT, Letter, Poly, add, order, scalar_poly, scale
from betahat.proof.ratio import Ratio, variables
from betahat.proof.symbols import symbols_of
from betahat.proof.verdict import Undecided

HIGHEST_SUMMED = 20
MOST_MISSING = 3
_MEETING = re.compile("Ss|[UO][uo]|dd|du|Ud")
_POOLING = re.compile("[OV]d[ov]?|d[ov]")


def total(forms: Forms, body: Poly, dummy: Expr) -> Poly:
    """The sum as the dummy runs over its whole length."""
    column = partition.unit_letter(forms, dummy, forms.lengths[dummy])
    row = forms.flip(column)
    terms: list[tuple[str, Ratio]] = []
    for word, value in body.items():
        has_column, has_row = column in word, row in word
        place = word.find(column) if has_column else max(word.find(row), 0)
        before, after = word[:place], word[place + has_column + has_row :]
        if dummy in forms.dummies_of(before + after):
            raise Undecided("this sum of matrices is outside what we can decide")
        for inner, outer in forms.separate(forms.settle(value), lambda atom: dummy in atom.dummies):
            middle = _completed(forms, inner, dummy) if forms.cuts and not (has_column or has_row) else None
            middle = _contract(forms, inner, dummy, not has_column, not has_row) if middle is None else middle
            terms += ((before + letters + after, outer * factor) for letters, factor in middle.items())
    return forms.combine(terms)


def _completed(forms: Forms, value: Ratio, dummy: Expr) -> Poly | None:
    """A sum that stops short of the end of a dimension which is cut elsewhere, as the whole sum less its last terms."""
    if value.den is not None or any(forms.atoms[v].kind not in ("word", "opaque") for v in value.variables):
        return None  # The terms that we add must have a value.
    tree, short = forms.scalar_tree(value), forms.lengths[dummy]
    (place, length), *others = set(symbols_of(tree).indices.get(dummy, [(dummy, short)]))
    missing = length - short
    if others or place != dummy or length not in forms.cuts or missing not in range(1, MOST_MISSING + 1):
        return None
    index = m.fresh_index(tree)
    last = (m.Negated(m.replace(tree, {dummy: length - back})) for back in range(missing))
    return forms.value(m.plus(m.SumOver(m.replace(tree, {dummy: index}), index, 1, length), *last), {})


def _entries(forms: Forms, value: Ratio, dummy: Expr) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """The factors eₜ'w of a monomial, as w, and its factors eₜ'Aeₜ, as A; each with its atom.

    Those with the dummy of an outer sum come last, since that sum cannot reach into a diagonal; then the longest.
    """
    column = partition.unit_letter(forms, dummy, forms.lengths[dummy])
    vectors: list[tuple[str, int]] = []
    squares: list[tuple[str, int]] = []
    for variable in variables(value.num):
        if forms.atoms[variable].kind == "word":
            word = forms.atoms[variable].content
            word = forms.flip(word) if word[-1] == column else word
            square = word[-1] == column
            rest = word[1 : len(word) - square]
            if word[0] == forms.flip(column) and dummy not in forms.dummies_of(rest):
                found = [(rest, variable)] * int(value.num.degrees()[variable])
                (squares if square else vectors).extend(found)
    vectors.sort(key=lambda entry: (bool(forms.dummies_of(entry[0])), order(entry[0])))
    squares.sort(key=lambda entry: order(entry[0]))
    return vectors, squares


def _power_of(forms: Forms, monomial: Ratio, dummy: Expr) -> int:
    """Which power of the dummy itself the monomial is, or 0."""
    atoms = [forms.atoms[variable] for variable in monomial.variables]
    is_power = monomial.den is None and [(atom.kind, atom.content) for atom in atoms] == [("symbol", dummy)]
    return int(monomial.num.total_degree()) if is_power and monomial.num.total_degree() <= HIGHEST_SUMMED else 0


def _contract(forms: Forms, value: Ratio, dummy: Expr, close_left: bool, close_right: bool) -> Poly:
    """Σ value·eₜeₜ', with a row of ones on the left and a column of ones on the right as asked. Not yet reduced."""
    size = forms.lengths[dummy]
    vectors, squares = _entries(forms, value, dummy)
    for word, variable in vectors:
        if word.translate(forms.kinds) == UNIT:  # δ picks out one term, if that is among the terms.
            if forms.letters[word].dummies and forms.letters[word].content not in forms.lengths:
                raise Undecided(f"an index of a sum may leave the range 1 to {size}")
            picked = at(forms, value / forms.generator(variable), dummy, forms.letters[word].content)
            return scale({word * (not close_left) + forms.flip(word) * (not close_right): forms.one}, picked)
    if close_left and close_right and (power := _power_of(forms, value, dummy)):  # Faulhaber's formula
        bernoulli, top = fmpq_poly.bernoulli_poly(power + 1), forms.size(size) + forms.one
        terms = (forms.number(c) * (top**degree - forms.one) for degree, c in enumerate(bernoulli.coeffs()))
        return scalar_poly(sum(terms, forms.zero) / forms.number(power + 1))
    if close_left and close_right and squares and all(len(word) == 1 for word, _ in vectors):
        word, variable = squares[-1]
        product = forms.reduce(word + _diagonal(forms, value / forms.generator(variable), dummy))
        return scalar_poly(trace(forms, product, size))
    ends = []
    for close in (close_right, close_left):
        word = partition.ones_letter(forms, size) if close else ""
        if close and vectors:
            word, variable = vectors.pop()
            value /= forms.generator(variable)
        ends.append(word)
    return {forms.flip(ends[1]) + _diagonal(forms, value, dummy) + ends[0]: forms.one}


def _diagonal(forms: Forms, value: Ratio, dummy: Expr) -> str:
    """The letter with this general entry, under the first dummy that it does not otherwise hold."""
    if value.is_constant and value.constant == 1:
        return ""
    size, others = forms.lengths[dummy], forms.dummies_in(value) - {dummy}
    first = forms.dummy(size, others)
    entry = value if first == dummy else at(forms, value, dummy, first)

    def build() -> Expr:
        tree = forms.scalar_tree(entry)
        if isinstance(tree, m.Entry) and tree.row == first and first not in m.free(tree.matrix) | m.free(tree.col):
            return m.Diagonal(tree.matrix if m.shape(tree.matrix)[1] is ONE else m.Column(tree.matrix, tree.col))
        index = m.fresh_index(tree)
        return m.Diagonal(m.column_of(m.replace(tree, {first: index}), index, size))

    key = (DIAGONAL, entry.key, first)
    return forms.letter(key, lambda: Letter(DIAGONAL, size, size, build, others, (entry, first)), symmetric=True)


def at(forms: Forms, value: Ratio, dummy: Expr, index: Expr) -> Ratio:
    if index == dummy:
        return value
    return forms.scalar(forms.value(forms.scalar_tree(value), {dummy: index}))


def _entry(forms: Forms, letter: str, index: Expr) -> Ratio:
    """Entry `index` of a vector or of the diagonal of a diagonal letter."""
    found = forms.letters[letter]
    if found.kind == DIAGONAL:
        return at(forms, found.content[0], found.content[1], index)
    row = forms.flip(partition.unit_letter(forms, index, found.cols if found.rows is ONE else found.rows))
    return forms.scalar(forms.reduce(row + (forms.flip(letter) if found.rows is ONE else letter)))


def summand(forms: Forms, letters: str) -> tuple[Ratio, Expr]:
    """Adjacent diagonals and vectors multiplied entry by entry, and the dummy of that general entry."""
    dummy = forms.dummy(forms.letters[letters[0]].cols, forms.dummies_of(letters))
    value = forms.one
    for letter in letters:
        value *= _entry(forms, letter, dummy)
    return value, dummy


def _pooled(forms: Forms, letters: str, close_left: bool, close_right: bool) -> Poly:
    return _summed(forms, *summand(forms, letters), close_left, close_right)


def _summed(forms: Forms, value: Ratio, dummy: Expr, close_left: bool, close_right: bool) -> Poly:
    parts = forms.separate(forms.settle(value), lambda atom: dummy in atom.dummies)
    return add(*(scale(_contract(forms, inner, dummy, close_left, close_right), outer) for inner, outer in parts))


def builtin(forms: Forms, word: str) -> Poly | None:
    """One step by the laws of selectors, unit vectors, ones and diagonals."""
    kinds = word.translate(forms.kinds)
    for match in (*_MEETING.finditer(kinds), *_POOLING.finditer(kinds)):
        letters = word[match.start() : match.end()]
        step = _meet(forms, letters, match[0])
        if step is not None and list(step) != [letters]:
            return {word[: match.start()] + middle + word[match.end() :]: value for middle, value in step.items()}
    return _pooled_with_ends(forms, word) if forms.indicators and DIAGONAL in kinds else None


def _pooled_with_ends(forms: Forms, word: str) -> Poly | None:
    """diag(a)b is diag(b)a also where b is a product, as a column of group totals is."""
    for turn in (str, forms.flip):
        way = turn(word)
        if forms.letters[way[-1]].cols is not ONE or forms.joint(way):
            continue
        for place in reversed([place for place, letter in enumerate(way[:-2]) if forms.kinds[ord(letter)] == DIAGONAL]):
            size = forms.letters[way[place]].rows
            dummy = forms.dummy(size, forms.dummies_of(way[place:]))
            column = partition.unit_letter(forms, dummy, size)
            entry = forms.scalar(forms.reduce(forms.flip(column) + way[place + 1 :]))
            step = _summed(forms, _entry(forms, way[place], dummy) * entry, dummy, False, True)
            if list(step) != [way[place:]]:
                return {turn(way[:place] + tail): value for tail, value in step.items()}
    return None


def _meet(forms: Forms, letters: str, kinds: str) -> Poly | None:
    first, last = forms.letters[letters[0]], forms.letters[letters[-1]]
    if kinds == "Ss":
        return partition.selectors_meet(forms, letters)
    if kinds == "du":
        return scale({letters[1]: forms.one}, _entry(forms, letters[0], last.content))
    if kinds == "Ud":
        return scale({letters[0]: forms.one}, _entry(forms, letters[1], first.content))
    if DIAGONAL in kinds:
        return _pooled(forms, letters, first.rows is ONE, last.cols is ONE)
    return partition.constants_meet(forms, first, last)


def trace(forms: Forms, poly: Poly, size: Expr) -> Ratio:
    values = (value * (_trace(forms, word) if word else forms.size(size)) for word, value in poly.items())
    return sum(values, forms.zero)


def _turns(forms: Forms, word: str) -> list[str]:
    return [way[place:] + way[:place] for way in (word, forms.flip(word)) for place in range(len(word))] or [""]


def _trace(forms: Forms, word: str) -> Ratio:
    """Any rotation or transposition that reduces to something smaller is taken."""
    if joint := forms.joint(word):
        return forms.scalar(forms.reduce(word[joint:] + word[:joint]))
    if word.translate(forms.kinds) == DIAGONAL:
        return forms.scalar(forms.combine(_pooled(forms, word, True, True).items()))
    if forms.has_structure and (own := forms.structured_trace(word)) is not None:
        return own
    turns = _turns(forms, word)
    forms.spend(len(turns))
    least = min(turns)
    for turn in turns:
        reduced, facts = forms.apart(forms.reduce, turn)
        if all(order(min(_turns(forms, other))) < order(least) for other in reduced):
            forms.used |= facts
            return trace(forms, reduced, forms.letters[turn[0]].rows)
    return forms.atom("trace", least, lambda: m.Trace(forms.word_tree(least)), forms.dummies_of(word))
