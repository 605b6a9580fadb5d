"""Rational functions, and how to write one well. Whatever is not a sum, product or integer power stands as an atom."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from math import prod
from operator import add, mul

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from betahat.model import Entry, Expr, Eye, Plus, Variable, is_scalar, times
from betahat.model.algebra import is_zero
from betahat.model.base import ONE, ZERO
from betahat.model.terms import children, parts_of, signed, total
from betahat.proof import Undecided
from betahat.proof.ratio import Polynomial, Ratio, coefficients
from betahat.rewrite.cost import weight
from betahat.rewrite.matching import likeness
from betahat.rewrite.monomials import Term, as_scalar, term_of
from betahat.rewrite.rule import TooLong

MOST_TERMS = 200


class Fractions:
    """Translates to the core's rational functions and back. A product of matrices is one atom."""

    def __init__(self, present: Callable[[Expr], Expr] = lambda atom: atom, room: int = 32) -> None:
        """`present` rewrites each atom as it is read. There is `room` for so many atoms; less is faster."""
        self.ring = fmpq_mpoly_ctx.get(("t", room), "lex")
        self.atoms: list[Expr] = []
        self._numbers: dict[object, int] = {}
        self._present = cache(present)

    def variable(self, atom: Expr) -> int:
        number = self._numbers.setdefault(likeness(atom), len(self.atoms))
        if number == self.ring.nvars():
            raise TooLong(f"a fraction has more than {number} distinct parts")
        if number == len(self.atoms):
            self.atoms.append(atom)
        return number

    def unknown(self, atom: Expr) -> Ratio:
        return Ratio(self.ring.gen(self.variable(atom)))

    def _factor(self, part: Expr) -> Ratio:
        return self.read(part) if isinstance(part, Plus) else self.unknown(self._present(part))

    def read(self, expr: Expr) -> Ratio:
        if isinstance(expr, Plus):
            return reduce(add, map(self.read, expr.args))
        term = term_of(ZERO if is_zero(expr) else expr)
        parts = [self._factor(base) ** int(exponent) for base, exponent in term.powers]
        parts += [self._factor(times(*term.word))] if term.word else []
        return reduce(mul, parts, Ratio(self.ring.constant(fmpq(term.number.p, term.number.q))))

    def eliminations(self, zero: Ratio) -> Iterator[tuple[int, Ratio]]:
        """Each atom that the equation `zero` = 0 can be solved for, with its value."""
        for variable in zero.variables:
            if len(powers := coefficients(zero.num, variable)) == 2:
                yield variable, Ratio.of(-powers[0], powers[1])

    def substituted(self, value: Ratio, variable: int, new: Ratio) -> Ratio:
        def horner(polynomial: Polynomial) -> Ratio:
            powers = map(Ratio, reversed(coefficients(polynomial, variable)))
            return reduce(lambda high, low: high * new + low, powers)

        if not value or variable not in value.variables:
            return value
        return horner(value.num) if value.den is None else horner(value.num) / horner(value.den)

    def _monomial(self, powers: tuple[int, ...], number: fmpq) -> Term:
        found = Term(sp.Rational(int(number.p), int(number.q)))
        for atom, power in zip(self.atoms, powers, strict=False):
            if power:
                found *= Term(powers=((atom, sp.Integer(int(power))),)) if is_scalar(atom) else term_of(atom)
        return found

    def _bracket(self, parts: list[Expr]) -> Term:
        """A sum, short terms first. It opens with a positive term, and is negated for that if it must be."""
        parts = sorted(parts, key=lambda part: (signed(part)[0] < 0, _place(signed(part)[1])))
        if signed(parts[0])[0] < 0:
            return Term(-ONE) * self._bracket([signed(part)[1] for part in parts])
        whole = total(parts, ZERO)
        return as_scalar(whole) if is_scalar(whole) else term_of(whole)

    def _factored(self, value: Ratio) -> Term:
        if len(value.num) + len(value.bottom) > MOST_TERMS:
            raise TooLong(f"a fraction has more than {MOST_TERMS} terms")
        number, factors = value.factors()
        found = self._monomial((), fmpq(number))
        signed_factors = [(self._signed(factor), factor, power) for factor, power in factors]
        found *= Term(sp.Integer(prod(sign ** abs(power) for sign, _, power in signed_factors)))
        for sign, factor, power in signed_factors:
            polynomial = sign * factor
            if found.number < 0 and power % 2 and len({number > 0 for number in factor.coeffs()}) == 2:
                found, polynomial = Term(-ONE) * found, -polynomial
            part = self._bracket([self._monomial(*term).expr for term in polynomial.terms()])
            found *= part if part.word else part ** sp.Integer(power)
        return found

    def _signed(self, factor: Polynomial) -> int:
        """The sign that puts the leading term of a bracket first: xᵢ − x̄ and n − k, not the reverse."""
        terms = (self._monomial(*term) for term in factor.terms())
        return 1 if min(terms, key=lambda term: _place(signed(term.expr)[1])).number > 0 else -1

    def _spread(self, value: Ratio, apart: Sequence[int]) -> Expr | None:
        """With the terms of the longest bracket grouped by denominator, as in σ²(1/n + x̄²/S), and by some atoms."""
        above = [factor for factor, power in value.factors()[1] if power == 1 and len(factor) > 1]
        if not above:
            return None
        longest = max(above, key=len)
        groups: dict[object, Ratio] = {}
        for powers, number in longest.terms():
            part = Ratio.of(self.ring.term(number, powers), value.bottom)
            key = str(part.den), *(powers[variable] for variable in apart)
            groups[key] = groups[key] + part if key in groups else part
        if len(groups) == 1:
            return None
        outside = Ratio(value.num / longest)
        number = Ratio(self.ring.constant(outside.num.leading_coefficient()))
        bracket = self._bracket([self._factored(part * number).expr for part in groups.values()])
        return (self._factored(outside / number) * bracket).expr

    def one_fraction(self, value: Ratio) -> Expr:
        return self._factored(value).expr if value else ZERO

    def write(self, value: Ratio) -> Expr:
        """The shortest way."""
        whole = self.one_fraction(value)
        atoms = [(variable, self.atoms[variable]) for variable in value.variables]
        apart = [
            variable for variable, atom in atoms if (atom.is_Symbol and not atom.is_integer) or not is_scalar(atom)
        ]
        ways = [self._spread(value, []), self._spread(value, apart)] if len(value.num) > 1 else []
        return min([*(way for way in ways if way is not None), whole], key=weight)


def _place(term: Expr) -> tuple[int, int]:
    """The customary order of terms: n − k − 1, I − H, xᵢ − x̄."""
    if term.is_Symbol and term.is_integer:
        return 0, term.name != "n"
    kind = 1 if term.is_Number or isinstance(term, Eye) else 2 if isinstance(term, (Entry, Variable)) else 3
    return kind, weight(term)


def lowest_terms(expr: Expr) -> Expr:
    fractions = Fractions()
    return fractions.one_fraction(fractions.read(expr))


def equal_as_fractions(first: Expr, second: Expr) -> bool:
    """Whether school algebra alone makes them equal."""
    if not _atoms(second) <= _atoms(first):
        return False
    fractions = Fractions()
    try:
        return not fractions.read(first) - fractions.read(second)
    except (TooLong, Undecided):
        return False


def _atoms(expr: Expr) -> set[Expr]:
    return {part for part in parts_of(expr) if not children(part) and not part.is_number}
