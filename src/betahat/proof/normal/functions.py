"""Logarithms, exponentials and roots. A power is exp(q·log f), and a log splits only over factors of known sign."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import fmpq

from betahat import model as m
from betahat.model import Expr
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.scalars import Atom
from betahat.proof.ratio import Polynomial, Ratio, monomials, variables
from betahat.proof.verdict import Undecided

LARGEST_FACTORED = 10**12
Tree = Callable[[], Expr]


def _log_atom(forms: Forms, value: Ratio) -> Ratio:
    return forms.atom("log", value.key, lambda: m.Log(forms.scalar_tree(value)), forms.dummies_in(value), value)


def _sole_atom(forms: Forms, value: Ratio, kind: str) -> Any:
    """The content of the atom that the value is, if it is one of this kind."""
    found = value.variables
    if len(found) == 1 and forms.atoms[found[0]].kind == kind and value.key == forms.generator(found[0]).key:
        return forms.atoms[found[0]].content
    return None


def _log_factor(forms: Forms, factor: Ratio) -> Ratio:
    if content := _sole_atom(forms, factor, "exp"):
        return content[0] * forms.number(content[1])
    return _log_atom(forms, factor)


def _nonnegative(forms: Forms, factor: Ratio) -> bool:
    """Also s − 1 for a count s, as in the lag |s − 1|."""
    if forms.signs.nonnegative(factor):
        return True
    count = _sole_atom(forms, factor + forms.one, "symbol")
    return count is not None and bool(count.is_integer and count.is_positive)


def log(forms: Forms, value: Ratio, tree: Tree | None = None, root: bool = False) -> Ratio:
    """Under a root the value may be zero: the result then only stands inside `exp`."""
    value = forms.settle(value)
    if not value:
        raise Undecided("the logarithm of zero")
    if not (forms.signs.nonnegative(value) if root else forms.positive(value)):
        forms.use(m.Greater(tree() if tree else forms.scalar_tree(value), 0, strict=not root))
    constant, factors = value.factors()
    result, unknown = forms.zero, []
    for polynomial, power in factors:
        factor = Ratio(polynomial)
        sign = 1 if _nonnegative(forms, factor) else -1 if _nonnegative(forms, -factor) else 0
        if sign:
            result += _log_factor(forms, factor if sign > 0 else -factor) * forms.number(power)
            constant *= sign ** (power % 2)
        else:
            unknown.append((factor, power))
    rest = forms.number(1 if constant > 0 else -1)
    odd = [factor for factor, power in unknown if power % 2]
    for factor in odd:
        rest *= factor
    if not odd and constant < 0:
        raise Undecided("the logarithm or root of a negative number")
    for factor, power in unknown:
        if len(odd) == 1 and power % 2:  # The sign of the whole settles the sign of this factor.
            result += _log_atom(forms, rest) * forms.number(power - 1)
        elif power // 2:
            result += _log_atom(forms, factor * factor) * forms.number(power // 2)
    for whole, sign in ((abs(constant.p), 1), (constant.q, -1)):
        for prime, power in whole.factor() if whole < LARGEST_FACTORED else [(whole, 1)]:
            result += _log_atom(forms, forms.number(prime)) * forms.number(sign * power)
    return result + _log_atom(forms, rest) if odd else result


def _as_product(forms: Forms, logs: Ratio) -> Expr | None:
    """exp(Σ log fₜ) written as Π fₜ."""
    word = _sole_atom(forms, logs, "word") or ""
    if word.translate(forms.kinds) != "Odo":
        return None
    entry, dummy = forms.letters[word[1]].content
    factor = _sole_atom(forms, entry, "log")
    return factor and m.ProductOver(forms.scalar_tree(factor), dummy, 1, forms.lengths[dummy])


def _exp_term(forms: Forms, base: Ratio, multiple: fmpq) -> Ratio:
    """exp(multiple·base). Of a logarithm, the whole part of the multiple comes out as a power."""
    result, inside = forms.one, _sole_atom(forms, base, "log")
    if inside is not None:
        result, multiple = inside ** int(multiple.floor()), multiple - multiple.floor()
    if not multiple:
        return result

    def build() -> Expr:
        number = sp.Rational(int(multiple.p), int(multiple.q))
        if inside is None and (product := _as_product(forms, base)) is not None:
            return product if number == 1 else m.Power(product, number)
        if inside is None:
            return m.Exp(forms.scalar_tree(base * forms.number(multiple)))
        return m.Power(forms.scalar_tree(inside), number)

    forms.has_exponentials = True
    return result * forms.atom("exp", (base.key, multiple), build, forms.dummies_in(base), (base, multiple, inside))


def exp(forms: Forms, value: Ratio) -> Ratio:
    value, result = forms.settle(value), forms.one
    for powers, multiple in monomials(value.num, variables(value.num)) if value else ():
        base = Ratio.of(forms.monomial(powers).num, value.bottom)
        result *= _exp_term(forms, base, multiple.leading_coefficient())
    return tidy(forms, result)


def power(forms: Forms, base: Ratio, exponent: Ratio, tree: Tree | None = None) -> Ratio:
    """A negative power needs a base that is known not to be zero."""
    if exponent.is_constant and fmpq(exponent.constant).q == 1:
        return base ** int(exponent.constant)
    if exponent.is_constant and not base:
        return base
    if not exponent.is_constant and not forms.positive(base):  # The exponent may be whole, and the base negative.
        return _whole_power(forms, forms.settle(base), forms.settle(exponent))
    return exp(forms, exponent * log(forms, base, tree, root=True))


def _is_whole(forms: Forms, value: Ratio) -> bool:
    """A polynomial with whole coefficients in integer symbols, ranks and absolute values of such polynomials."""

    def whole_atom(atom: Atom) -> bool:
        if atom.kind == "exp" and atom.content[1] == fmpq(1, 2) and atom.content[2] is not None:
            constant, factors = atom.content[2].factors()
            return constant == 1 and all(k > 0 and k % 2 == 0 and _is_whole(forms, Ratio(f)) for f, k in factors)
        return atom.kind == "rank" or (atom.kind == "symbol" and bool(atom.content.is_integer))

    coefficients = value.den is None and all(coefficient.q == 1 for coefficient in value.num.coeffs())
    return coefficients and all(whole_atom(forms.atoms[variable]) for variable in value.variables)


def _power_atom(forms: Forms, base: Ratio, exponent: Ratio) -> Ratio:
    def build() -> Expr:
        return m.Power(forms.scalar_tree(base), forms.scalar_tree(exponent))

    return forms.atom("power", (base.key, exponent.key), build, forms.dummies_in(base) | forms.dummies_in(exponent))


def _whole_power(forms: Forms, base: Ratio, exponent: Ratio) -> Ratio:
    """Of a base of unknown sign: an atom for each of its factors and each term of the exponent."""
    if not base or not _is_whole(forms, exponent):
        raise Undecided("a symbolic power needs a whole exponent, or a base that is known to be positive")
    constant, factors = base.factors()
    result = power(forms, forms.number(abs(constant)), exponent)
    for factor, count in [(Ratio(f), k) for f, k in factors] + [(-forms.one, 1)] * (constant < 0):
        if forms.positive(factor):
            result *= power(forms, factor, exponent) ** count
            continue
        for powers, multiple in monomials(exponent.num, variables(exponent.num)):
            term, times = forms.monomial(powers), int(multiple.leading_coefficient()) * count
            if count > 0 and (times < 0 or not forms.signs.nonnegative(term)) and not forms.nonzero(factor):
                forms.use(m.Nonsingular(forms.scalar_tree(factor)))
            value = _power_atom(forms, factor, term) if powers else factor
            result *= value ** (times % 2 if factor.is_constant else times)
    return result


def tidy(forms: Forms, value: Ratio) -> Ratio:
    """Gather the exponentials of each term."""
    among = [variable for variable in value.variables if forms.atoms[variable].kind == "exp"]
    if not among:
        return value
    below = list(monomials(value.bottom, among))
    if len(below) == 1:
        return _gathered(forms, value.num, among, below[0][0]) / Ratio(below[0][1])
    return _gathered(forms, value.num, among, {}) / _gathered(forms, value.bottom, among, {})


def _gathered(forms: Forms, polynomial: Polynomial, among: list[int], divisor: dict[int, int]) -> Ratio:
    result = forms.zero
    for powers, rest in monomials(polynomial, among):
        forms.spend(len(among))
        totals: dict[Any, tuple[Ratio, fmpq]] = {}
        for variable in among:
            base, multiple, _ = forms.atoms[variable].content
            multiple *= powers.get(variable, 0) - divisor.get(variable, 0)
            totals[base.key] = base, multiple + totals.get(base.key, (base, 0))[1]
        term = Ratio(rest)
        for base, multiple in totals.values():
            term *= _exp_term(forms, base, multiple)
        result += term
    return result
