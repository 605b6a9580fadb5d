"""Equations become rules, and rules that overlap give further equations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from betahat.proof.words import Poly, add, negate, order, scale

if TYPE_CHECKING:
    from betahat.proof.forms import Forms

MOST_RULES = 120
LONGEST_RULE = 10


def equate(forms: Forms, poly: Poly) -> None:
    """Take it that the poly is zero, by the facts now in use. It waits while its leading coefficient may be zero."""
    settled = ((word, forms.settle(value)) for word, value in poly.items())
    poly = forms.combine((word, value) for word, value in settled if value)
    if not poly:
        return
    lead = max(poly, key=order)
    if lead and forms.nonzero(poly[lead]):
        rest = {word: value for word, value in poly.items() if word != lead}
        forms.rules[lead] = scale(rest, -forms.one / poly[lead]), forms.used
    elif lead or not forms.relate(poly[lead]):
        forms.waiting.append((poly, forms.used))
        return
    forms.reduced.clear()


def complete(forms: Forms) -> bool:
    """One round over the waiting equations and the new overlaps. True if anything was learnt."""
    before = forms.learnt

    def retry(poly: Poly, facts: int) -> None:
        forms.used |= facts
        equate(forms, poly)

    waiting, forms.waiting = forms.waiting, []
    for equation in waiting:
        forms.apart(retry, *equation)
    patterns = list(forms.rules)
    overlaps = [
        (word, first, second, place)
        for first in patterns
        for second in patterns
        if (first, second) not in forms.overlapped
        for place in range(len(first))
        if (place or first != second) and first[place : place + len(second)] == second[: len(first) - place]
        if len(word := first + second[len(first) - place :]) <= LONGEST_RULE
    ]
    forms.overlapped.update((first, second) for first in patterns for second in patterns)
    for word, first, second, place in sorted(overlaps, key=lambda overlap: order(overlap[0])):
        if len(forms.rules) < MOST_RULES:
            (one, facts), (other, more) = forms.rules[first], forms.rules[second]
            left = {middle + word[len(first) :]: value for middle, value in one.items()}
            right = {word[:place] + middle + word[place + len(second) :]: value for middle, value in other.items()}
            forms.apart(retry, add(left, negate(right)), facts | more)
    return forms.learnt > before


def is_multiple(forms: Forms, poly: Poly) -> bool:
    """Whether every coefficient is a multiple of a scalar equation that still waits, as a²b is of ab = 0."""
    for equation, facts in forms.waiting:
        if list(equation) == [""] and not any(value.num % equation[""].num for value in poly.values()):
            forms.used |= facts
            return True
    return False
