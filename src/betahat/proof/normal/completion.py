"""Equations become rules, and rules that overlap give further equations."""

from __future__ import annotations

from collections.abc import Iterator

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal import partition
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import Poly, add, negate, order, scale

MOST_RULES = 120
LONGEST_RULE = 10


def equate(forms: Forms, poly: Poly, lead: str | None = None) -> None:
    """Take it that the poly is zero, by the facts now in use. It waits while its leading coefficient may be zero.

    The rule rewrites its longest word, or else `lead`.
    """
    settled = ((word, forms.settle(value)) for word, value in poly.items())
    poly = forms.combine((word, value) for word, value in settled if value)
    if not poly:
        return
    lead = lead if lead is not None and lead in poly else max(poly, key=order)
    if lead and forms.nonzero(poly[lead]):
        rest = {word: value for word, value in poly.items() if word != lead}
        forms.rules[lead] = scale(rest, -forms.one / poly[lead]), forms.used
    elif lead and len(poly) == 1 and is_not_zero(forms, lead):
        equate(forms, {"": poly[lead]})
    elif lead or not forms.relate(poly[lead]):
        forms.waiting.append((poly, forms.used))
        return
    forms.reduced.clear()


def is_not_zero(forms: Forms, word: str) -> bool:
    """Whether it is a column that is assumed not to be zero, or whose length is not."""
    if forms.letters[word[-1]].cols is not ONE:
        return False
    for fact, lowered in forms.signs.assumptions.items():
        if isinstance(lowered, m.Differ) and m.is_zero(lowered.rhs) and list(forms.value(lowered.lhs, {})) == [word]:
            forms.use(fact)
            return True
    return forms.nonzero(forms.scalar(forms.reduce(forms.flip(word) + word)))


def expand(forms: Forms, matrix: Expr, product: Expr) -> None:
    """Take it that the two are equal, rewriting the matrix as the product although that is longer."""
    own = forms.value(matrix, {})
    if own and len(partition.segments(forms, m.shape(matrix)[0])) == 1:
        equate(forms, add(own, negate(forms.value(product, {}))), max(own, key=order))
        forms.values.clear()


def _eigenpairs(forms: Forms) -> Iterator[tuple[Poly, int]]:
    """Av = λv gives A²v = λ²v, where A² may reduce."""
    for pattern, (replacement, facts) in list(forms.rules.items()):
        for vector, value in replacement.items() if len(replacement) == 1 else ():
            matrix = pattern.removesuffix(vector)
            if matrix != pattern and forms.letters[vector[-1]].cols is ONE and not value.is_constant:
                square, more = forms.apart(forms.reduce, matrix + matrix)
                yield add({word + vector: c for word, c in square.items()}, {vector: -value * value}), facts | more


def complete(forms: Forms) -> bool:
    """One round over the waiting equations and the new overlaps. True if anything was learnt."""
    before = forms.learnt

    def retry(poly: Poly, facts: int) -> None:
        forms.used |= facts
        equate(forms, poly)

    waiting, forms.waiting = forms.waiting, []
    for equation in (*waiting, *_eigenpairs(forms)):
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
