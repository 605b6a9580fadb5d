"""Scalars in normal form: rational functions of atoms, reduced by the scalar equations that are assumed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq_mpoly_ctx

from betahat import model as m
from betahat.model import Expr
from betahat.proof.normal.provenance import Provenance
from betahat.proof.ratio import Polynomial, Ratio, coefficients, monomials, variables

Dummies = frozenset[Expr]
NO_DUMMIES: Dummies = frozenset()


class TooManyAtoms(Exception):
    """There are more atoms than the polynomial ring has variables."""


@dataclass(eq=False)
class Atom:
    """A scalar that the algebra does not look into. `dummies` are the summation indices that it depends on."""

    build: Callable[[], Expr]
    dummies: Dummies
    kind: str
    content: Any

    @cached_property
    def expr(self) -> Expr:
        return self.build()


class Scalars(Provenance, ABC):
    """Each atom is a variable of a polynomial ring, which has `ring_size` of them."""

    def __init__(self, ring_size: int) -> None:
        super().__init__()
        self.ring = fmpq_mpoly_ctx.get(("a", ring_size), "lex")
        self.zero, self.one = self.number(0), self.number(1)
        self.atoms: list[Atom] = []
        self._numbers: dict[Hashable, int] = {}
        self._relations: list[tuple[int, list[Ratio], int]] = []  # A variable, a monic polynomial in it, its facts.

    def number(self, value: Any) -> Ratio:
        return Ratio(self.ring.constant(value))

    def generator(self, variable: int) -> Ratio:
        return Ratio(self.ring.gen(variable))

    def atom(self, kind: str, key: Hashable, build: Callable[[], Expr], dummies: Dummies, content: Any = None) -> Ratio:
        """Atoms of the same kind and key must have the same value."""
        variable = self._numbers.setdefault((kind, key), len(self.atoms))
        if variable == len(self.atoms):
            if variable == self.ring.nvars():
                raise TooManyAtoms
            self.atoms.append(Atom(build, dummies, kind, key if content is None else content))
        return self.settle(self.generator(variable))

    def dummies_in(self, value: Ratio) -> Dummies:
        return NO_DUMMIES.union(*(self.atoms[variable].dummies for variable in value.variables))

    def monomial(self, powers: dict[int, int]) -> Ratio:
        result = self.one.num
        for variable, power in powers.items():
            result = result * self.ring.gen(variable) ** power
        return Ratio(result)

    def separate(self, value: Ratio, chosen: Callable[[Atom], bool]) -> Iterator[tuple[Ratio, Ratio]]:
        """A sum of products: a monomial in the chosen atoms over a divisor with them, times a factor without them."""
        among = [variable for variable in value.variables if chosen(self.atoms[variable])]
        inner = self.one.num
        if value.den is not None and not set(among).isdisjoint(variables(value.den)):
            for factor, power in value.den.factor()[1]:
                if not set(among).isdisjoint(variables(factor)):
                    inner *= factor**power
        outer = value.bottom / inner
        for powers, rest in monomials(value.num, among):
            self.spend(2 + len(rest) // 8)
            yield Ratio.of(self.monomial(powers).num, inner), Ratio.of(rest, outer)

    @abstractmethod
    def nonzero(self, value: Ratio) -> bool:
        """Whether it is known not to be zero."""

    def relate(self, value: Ratio) -> bool:
        """Take it that the value is zero. False if no atom can be solved for without dividing by a possible zero."""
        equation = self.settle(value).num
        choices = [(variable, coefficients(equation, variable)) for variable in reversed(variables(equation))]
        for first in (lambda atom: atom.dummies, lambda atom: atom.kind == "opaque"):  # These are of least use.
            choices = [choice for choice in choices if first(self.atoms[choice[0]])] or choices
        for variable, powers in sorted(choices, key=lambda choice: (len(choice[1]), choice[1][-1].total_degree())):
            if self.nonzero(Ratio(powers[-1])):
                self._relations.append((variable, [Ratio.of(low, powers[-1]) for low in powers[:-1]], self.used))
                return True
        return not choices

    def settle(self, value: Ratio) -> Ratio:
        for variable, lower, facts in self._relations:
            if max(value.num.degrees()[variable], value.bottom.degrees()[variable]) >= len(lower):
                self.used |= facts
                value = self.remainder(value.num, variable, lower) / self.remainder(value.bottom, variable, lower)
        return value

    def remainder(self, polynomial: Polynomial, variable: int, lower: list[Ratio]) -> Ratio:
        powers = [Ratio(coefficient) for coefficient in coefficients(polynomial, variable)]
        while len(powers) > len(lower):
            top = powers.pop()
            self.spend(1 + len(top.num) // 4)
            for place, coefficient in enumerate(lower, len(powers) - len(lower)):
                powers[place] -= top * coefficient
        return sum((value * self.monomial({variable: power}) for power, value in enumerate(powers)), self.zero)

    def scalar_tree(self, value: Ratio) -> Expr:
        top = self._polynomial_tree(value.num)
        return top if value.den is None else m.Over(top, self._polynomial_tree(value.den))

    def _polynomial_tree(self, polynomial: Polynomial) -> Expr:
        terms = []
        for powers, coefficient in polynomial.terms():
            pairs = ((self.atoms[variable].expr, int(power)) for variable, power in enumerate(powers) if power)
            factors = [tree if power == 1 else m.Power(tree, power) for tree, power in pairs]
            if abs(coefficient) != 1 or not factors:
                factors.insert(0, sp.Rational(abs(int(coefficient.p)), int(coefficient.q)))
            term = m.Times(*factors) if len(factors) > 1 else factors[0]
            terms.append(m.Negated(term) if coefficient < 0 else term)
        return m.plus(*sorted(terms, key=lambda term: isinstance(term, m.Negated)))
