"""Sums taken apart: into partial fractions, so that Σ d²/(d² + λ) meets p − λ Σ 1/(d² + λ), and into a few terms.

That hides the sign of a term and reads badly, so it is a second try at a proof, and no part of the normal form.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import permutations

import sympy as sp

from betahat.model import Expr
from betahat.proof.normal import bases, sums
from betahat.proof.normal.forms import Forms, Goal
from betahat.proof.normal.scalars import Atom
from betahat.proof.normal.words import DIAGONAL, Poly, scalar_poly
from betahat.proof.ratio import Polynomial, Ratio, coefficients, variables

FEW = 12
_SUM = re.compile("[OV]d?[ov]")


def _divided(forms: Forms, value: Ratio, divisor: Polynomial, variable: int) -> tuple[Ratio, Ratio]:
    """The quotient and remainder of two polynomials in the variable; no quotient if that would divide by a zero."""
    *lower, lead = coefficients(divisor, variable)
    if value.num.degrees()[variable] < len(lower) or not forms.nonzero(Ratio(lead)):
        return forms.zero, value
    rest = forms.remainder(value.num, variable, [Ratio.of(low, lead) for low in lower]) / Ratio(value.bottom)
    return (value - rest) / Ratio(divisor), rest


def _parts(forms: Forms, top: Ratio, below: list[tuple[Polynomial, int]], variable: int) -> Iterator[Ratio]:
    forms.spend(4)

    def without(factor: Polynomial) -> list[tuple[Polynomial, int]]:
        return [(own, left) for own, power in below if (left := power - (own is factor))]

    for (first, _), (second, _) in permutations(below, 2):
        quotient, rest = _divided(forms, Ratio(first), second, variable)
        if variable not in rest.variables and forms.nonzero(rest):  # Then 1 = (first − quotient·second)/rest.
            yield from _parts(forms, top / rest, without(first), variable)
            yield from _parts(forms, -top * quotient / rest, without(second), variable)
            return
    if len(below) == 1:
        quotient, top = _divided(forms, top, below[0][0], variable)
        yield from _parts(forms, quotient, without(below[0][0]), variable) if quotient else ()
    for factor, power in below:
        top /= Ratio(factor**power)
    yield top


def partial(forms: Forms, value: Ratio, chosen: Callable[[Atom], bool]) -> Iterator[Ratio]:
    """Terms that add up to the value. It is split where its divisor has just one of the chosen atoms."""
    among = [v for v in variables(value.bottom) if forms.atoms[v].dummies and chosen(forms.atoms[v])]
    if len(among) != 1:
        return iter([value])
    below = [(factor, int(power)) for factor, power in value.bottom.factor()[1] if among[0] in variables(factor)]
    for factor, power in below:
        value *= Ratio(factor**power)
    return _parts(forms, value, below, among[0])


def _is_short(length: Expr) -> bool:
    return bool(length.is_Integer and length <= FEW)


def by_terms(forms: Forms, word: str) -> Poly | None:
    """A sum over a few eigenvalues. To cut their dimension into entries would take the basis apart as well."""
    if not _SUM.fullmatch(word.translate(forms.kinds)) or not _is_short(length := forms.letters[word[0]].cols):
        return None
    term, dummy = sums.summand(forms, word)
    return scalar_poly(sum((sums.at(forms, term, dummy, place) for place in sp.Range(1, length + 1)), forms.zero))


def tried(work: Callable[[Forms, Goal], Poly], goal: Goal, forms: Forms) -> Poly:
    """What is left of the goal, once the sums have been taken apart if need be."""
    rest = work(forms, goal)
    diagonals = [letter for letter in forms.letters.values() if letter.kind == DIAGONAL] if rest else []
    short = any(_is_short(letter.rows) for letter in diagonals) and bases.candidates(forms)
    if not short and not any(len(letter.content[0].bottom) > 1 for letter in diagonals):
        return rest
    forms.splits_sums = True
    forms.forget()
    return work(forms, goal)
