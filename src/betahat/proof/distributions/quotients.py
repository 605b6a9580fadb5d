"""A statistic as a quotient of two forms, however it was written: its normal form is split into factors."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.proof.distributions.normals import Normals
from betahat.proof.normal.attempts import Search, normal
from betahat.proof.normal.forms import Forms
from betahat.proof.ratio import Ratio
from betahat.proof.verdict import Undecided

NO_FORM = "we cannot write it as a linear or quadratic form in normal variables, or as a ratio of the kind of t or F"


@dataclass(frozen=True)
class Quotient:
    """The statistic is scale·top/bottom, of two quadratic forms; or, if `studentised`, the root of scale·top²/bottom
    with the sign of the linear form `top`. A polynomial has no `bottom`.
    """

    scale: Expr
    top: Expr
    bottom: Expr | None = None
    studentised: bool = False


class _Factors:
    """The random factors of a product, with their powers, and the constant that is left."""

    def __init__(self, forms: Forms, variables: list[Expr], value: Ratio) -> None:
        self.forms, self.variables, self.constant = forms, variables, forms.one
        self.powers: Counter[Expr] = Counter()
        self.roots: list[tuple[Ratio, int]] = []
        self.include(value, 1)

    def include(self, value: Ratio, exponent: int) -> None:
        forms, (number, factors) = self.forms, value.factors()
        self.constant *= forms.number(number) ** exponent
        for polynomial, power in factors:
            factor = Ratio(polynomial)
            tree, atom = forms.scalar_tree(factor), forms.atoms[factor.variables[0]]
            if m.free(tree).isdisjoint(self.variables):
                self.constant *= factor ** (power * exponent)
            elif atom.kind == "exp" and tree == atom.expr and isinstance(tree, m.Power) and tree.exponent == sp.S.Half:
                self.roots.append((atom.content[2], power * exponent))
            else:
                self.powers[tree] += power * exponent

    def square(self) -> None:
        roots, self.roots, self.constant = self.roots, [], self.constant**2
        for tree in self.powers:
            self.powers[tree] *= 2
        for inside, power in roots:
            self.include(inside, power)

    def product(self, sign: int) -> Expr:
        """Of the factors above the line, or with −1 of those below it."""
        return m.times(*(tree for tree, power in self.powers.items() for _ in range(sign * power)))


def _split(normals: Normals, factors: _Factors) -> Quotient:
    top, bottom = factors.product(1), factors.product(-1)
    degrees = normals.degree(top), normals.degree(bottom)
    if not factors.roots and degrees in ((0, 0), (1, 0), (2, 0), (2, 2)):
        return Quotient(factors.forms.scalar_tree(factors.constant), top, bottom if degrees[1] else None)
    signed = [tree for tree, power in factors.powers.items() if power % 2]
    factors.square()
    above = [tree for tree in signed if factors.powers[tree] >= 0]
    bottom = factors.product(-1)
    if factors.roots or len(above) != 1 or factors.product(1) != m.times(*above * 2):
        raise Undecided(NO_FORM)
    if (normals.degree(above[0]), normals.degree(bottom)) != (1, 2):
        raise Undecided(NO_FORM)
    return Quotient(factors.forms.scalar_tree(factors.constant), above[0], bottom, studentised=True)


def quotient(normals: Normals, statistic: Expr) -> Quotient:
    """What the normal form gives is decided again as an equation, which also shows that the statistic has a value."""
    if normals.degree(statistic) in (0, 1, 2):
        return Quotient(sp.S.One, statistic)
    if not m.is_scalar(statistic):
        raise Undecided(NO_FORM)
    search = Search([statistic], tuple(normals.facts))

    def work(forms: Forms) -> Quotient:
        return _split(normals, _Factors(forms, normals.variables, forms.scalar(search.completed(forms, normal))))

    found = search.within(work, next(search.grains()), {})
    power = 1 + found.studentised
    value = m.Over(m.times(found.scale, *[found.top] * power), found.bottom or 1)
    if not (verdict := normals.decide(m.times(*[statistic] * power), value)):
        raise Undecided(verdict.reason or NO_FORM)
    normals.grounds.append(verdict)
    return found
