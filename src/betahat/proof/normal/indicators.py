"""Indicator matrices and 0/1 columns in normal form.

Row t of an indicator matrix D is the unit vector of the group of t. So any function of the entries (Dv)ₜ, (Dw)ₜ, … is
entry t of D times that function of v, w, …. Every rule here is that one fact. Invariant: a scalar in normal form is
linear in such entries, and a diagonal letter beside D holds none.

Where a dimension is cut, D is a band of blocks, and a row of one block may also be zero. So may that of a 0/1 column.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.base import ONE
from betahat.model.groups import Binary, sizes_of
from betahat.proof.normal import bases, partition, sums
from betahat.proof.normal.completion import equate
from betahat.proof.normal.forms import POSITIVE, Band, Forms
from betahat.proof.normal.scalars import NO_DUMMIES
from betahat.proof.normal.words import DIAGONAL, UNIT, Poly, add, negate, scalar_poly, scale
from betahat.proof.ratio import Polynomial, Ratio, monomials, variables
from betahat.proof.verdict import Undecided


def assume(forms: Forms, fact: Assumption, lowered: Assumption) -> None:
    (matrix,) = lowered.operands
    rows, cols = m.shape(matrix)
    forms.use(fact)
    for cells in partition.split(forms, forms.value(matrix, {}), rows, cols):
        if all(set(cell) <= {""} for cell in cells):
            _assume_entries(forms, cells)
        elif words := [next(iter(cell)) for cell in cells if _is_block(forms, cell)]:
            whole = len(cells) == 1 and not isinstance(lowered, Binary)
            forms.indicators.append(Band(tuple(words), whole, forms.used))
    forms.forget()
    if not isinstance(lowered, Binary):
        _assume_sizes(forms, fact, lowered)


def define(forms: Forms, fact: Assumption, column: Expr, value: Expr) -> bool:
    """An interaction gives way to its factors, though that makes a word longer."""
    forms.use(fact)
    old, new = forms.value(column, {}), forms.value(value, {})
    if not _is_block(forms, old):
        return False
    for turn, poly in ((str, new), (forms.flip, forms.transpose(new))):
        forms.rules[turn(next(iter(old)))] = poly, forms.used
    forms.forget()
    return True


def _is_block(forms: Forms, cell: Poly) -> bool:
    word = next(iter(cell), "")
    plain = bool(word) and len(cell) == 1 and cell[word].key == forms.one.key
    return plain and forms.letters[word[0]].rows is not ONE and not forms.joint(word)


def _assume_entries(forms: Forms, cells: list[Poly]) -> None:
    for cell in cells:
        equate(forms, add(forms.multiply(cell, cell), negate(cell)))
    for first, second in combinations(cells, 2):
        equate(forms, forms.multiply(first, second))


def _assume_sizes(forms: Forms, fact: Assumption, lowered: Assumption) -> None:
    """D1 = 1, and D'1 is a column of positive sizes, which is a letter of its own so that diagonals pool with it."""

    def equal(lhs: Expr, rhs: Expr) -> None:
        gap = m.minus(lhs, rhs)
        for band in partition.split(forms, forms.value(gap, {}), *gap.shape):
            for block in band:
                equate(forms, block)
                equate(forms, forms.transpose(block))
        forms.forget()

    (D,) = lowered.operands
    (n, r), sizes = m.shape(D), sizes_of(D)
    if getattr(lowered, "balanced", False):
        equal(sizes, m.Over(n, r) * m.Ones(r))
    elif len(partition.segments(forms, r)) == 1 and r is not ONE:
        letter = forms.opaque(sizes, r, ONE, lambda: sizes, NO_DUMMIES)
        gap = add(forms.value(sizes, {}), negate(letter))
        equate(forms, gap)
        equate(forms, forms.transpose(gap))
        forms.forget()
        equal(m.written(n), m.Ones(1, r) * sizes)
    equal(D * m.Ones(r), m.Ones(n))
    forms.positive_entries[sizes] = fact, True
    for part in partition.segments(forms, r):
        if part.size is ONE:
            forms.signs.hint(m.Entry(sizes, part.offset + 1), POSITIVE, fact)


def _entries(forms: Forms, value: Ratio, band: Band) -> dict[str, dict[int, str]]:
    """For the unit vector of each row, the atoms that start with that row of a block, each with its block."""
    found: dict[str, dict[int, str]] = {}
    for variable in value.variables:
        atom = forms.atoms[variable]
        for word in (atom.content, forms.flip(atom.content)) if atom.kind == "word" else ():
            for block in band.blocks if forms.letters[word[0]].kind == UNIT.upper() else ():
                if word.startswith(block, 1):
                    found.setdefault(word[0], {})[variable] = block
    return found


def _substituted(forms: Forms, value: Ratio, new: dict[int, Ratio]) -> Ratio:
    def put(polynomial: Polynomial) -> Ratio:
        result = forms.zero
        for powers, rest in monomials(polynomial, list(new)):
            term = Ratio(rest)
            for variable, power in powers.items():
                term *= new[variable] ** power
            forms.spend(1 + term.weight // 8)
            result += term
        return result

    return put(value.num) / put(value.bottom)


def _within(forms: Forms, value: Ratio, row: str, atoms: dict[int, str], block: str) -> tuple[Ratio, Expr | None]:
    """The value if the one of the row is in this block, with the dummy for its column if there are several."""
    width = forms.letters[block[-1]].cols
    group = None if width is ONE else forms.dummy(width, forms.dummies_in(value))
    column = "" if group is None else partition.unit_letter(forms, group, width)

    def entry(word: str) -> Ratio:
        word = word.replace(row + block, forms.flip(column)).replace(forms.flip(row + block), column)
        return forms.scalar(forms.reduce(word))

    new = {v: entry(forms.atoms[v].content) if own == block else forms.zero for v, own in atoms.items()}
    return _substituted(forms, value, new), group


def _is_linear(forms: Forms, value: Ratio, row: str, atoms: dict[int, str]) -> bool:
    if not atoms.keys().isdisjoint(variables(value.bottom)):
        return False
    words = {variable: forms.atoms[variable].content for variable in atoms}
    ends = {v: word.count(row + atoms[v]) + word.count(forms.flip(row + atoms[v])) for v, word in words.items()}
    return all(sum(powers[v] * count for v, count in ends.items()) <= 1 for powers in value.num.monoms())


def _linear(forms: Forms, value: Ratio, band: Band, row: str, atoms: dict[int, str]) -> Ratio:
    """The value in a row of zeros, plus what each block adds to that. Raises `Undecided` if a divisor is then zero."""
    result = outside = forms.zero if band.whole else _substituted(forms, value, dict.fromkeys(atoms, forms.zero))
    for block in dict.fromkeys(atoms.values()):
        inside, group = _within(forms, value, row, atoms, block)
        added = scalar_poly(inside - outside)
        if group is not None:
            column = partition.unit_letter(forms, group, forms.lengths[group])
            added = sums.total(forms, scale({column: forms.one}, inside - outside), group)
        result += forms.scalar(forms.multiply({row + block: forms.one}, added))
    return result


def settled(forms: Forms, value: Ratio) -> Ratio:
    """The same value, linear in the entries of each row."""
    for band in forms.indicators:
        for row, atoms in _entries(forms, value, band).items():
            if not _is_linear(forms, value, row, atoms):
                with suppress(Undecided):
                    result = _linear(forms, value, band, row, atoms)
                    forms.used |= band.facts
                    return forms.settle(result)
                forms.spend(0)  # Running out of steps still ends the attempt.
    return value


def _diagonal(forms: Forms, entry: Ratio, dummy: Expr | None) -> Poly:
    return scalar_poly(entry) if dummy is None else bases.diagonal(forms, entry, dummy)


def _through(forms: Forms, band: Band, diagonal: str, block: str) -> Poly | None:
    """diag(f·Dv)D = diag(f)D diag(v)."""
    entry, dummy = forms.letters[diagonal].content
    row = forms.flip(partition.unit_letter(forms, dummy, forms.lengths[dummy]))
    if not (atoms := _entries(forms, entry, band).get(row)):
        return None
    inside, group = _within(forms, entry, row, atoms, block)
    parts = list(forms.separate(inside, lambda atom: group in atom.dummies))
    if any(dummy in forms.dummies_in(own) for own, _ in parts):
        return None
    sides = ((_diagonal(forms, rest, dummy), _diagonal(forms, own, group)) for own, rest in parts)
    return add(*(forms.multiply(left, {block: forms.one}, right) for left, right in sides))


def _gram(forms: Forms, diagonal: str, block: str) -> Poly:
    """D' diag(f) D = diag(D'f)."""
    rows, width = forms.letters[block[0]].rows, forms.letters[block[-1]].cols
    group = None if width is ONE else forms.dummy(width, forms.dummies_of(diagonal))
    column = "" if group is None else partition.unit_letter(forms, group, width)
    total = forms.reduce(forms.flip(partition.ones_letter(forms, rows)) + diagonal + block + column)
    return _diagonal(forms, forms.scalar(total), group)


def _zero() -> Poly:
    """No row has a one in two blocks."""
    return {}


def _meetings(forms: Forms, word: str) -> Iterator[tuple[str, Band, Callable[[], Poly | None]]]:
    """The parts of a word that end in a block and may have a rule."""
    for band in forms.indicators:
        for block in band.blocks:
            place = 0
            while (place := word.find(block, place + 1)) > 0:
                diagonal = word[place - 1] if forms.letters[word[place - 1]].kind == DIAGONAL else ""
                if diagonal:
                    yield diagonal + block, band, partial(_through, forms, band, diagonal, block)
                for other in band.blocks:
                    if word.endswith(part := forms.flip(other) + diagonal, 0, place):
                        yield part + block, band, partial(_gram, forms, diagonal, block) if other == block else _zero


def step(forms: Forms, word: str) -> Poly | None:
    """One step by the rules of an indicator, or by their transposes."""
    for turn in (str, forms.flip):
        for part, band, rule in _meetings(forms, turn(word)):
            if (found := rule()) is not None:
                forms.used |= band.facts
                before, _, after = turn(word).partition(part)
                return {turn(before + middle + after): value for middle, value in found.items()}
    return None
