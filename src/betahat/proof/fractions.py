"""Partial fractions inside sums, so that Σ d²/(d² + λ) meets p − λ Σ 1/(d² + λ).

They hide the sign of a term and read badly, so they are a second try at a proof, and no part of the normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import TYPE_CHECKING, Any

from betahat.proof.ratio import Polynomial, Ratio, coefficients, variables
from betahat.proof.scalars import Atom
from betahat.proof.words import DIAGONAL, Poly

if TYPE_CHECKING:
    from betahat.proof.forms import Forms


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


def tried(work: Callable[[Forms, Any], Poly], goal: Any, forms: Forms) -> Poly:
    """What is left of the goal, once partial fractions have had their turn."""
    rest = work(forms, goal)
    diagonals = (letter.content[0] for letter in forms.letters.values() if letter.kind == DIAGONAL)
    if not rest or not any(len(entry.bottom) > 1 for entry in diagonals):
        return rest
    forms.splits_fractions = True
    forms.forget()
    return work(forms, goal)
