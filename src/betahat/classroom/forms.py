"""When two expressions are the same thing written twice.

A form ignores the order of terms and scalars, brackets, ones, zeros and the letters of bound indices. It multiplies
nothing out and opens no name, so two sides with one form have no step between them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import prod

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.model.indexing import Binder
from betahat.model.operators import Moment
from betahat.model.terms import is_squared, shown_operands, terms, untransposed
from betahat.model.walk import shown_nodes_of

# A term is its scalars with their exponents, and its matrices in order.
Term = tuple[tuple[tuple[str, int], ...], tuple[str, ...]]
Terms = dict[Term, Fraction]
_ONE: Term = ((), ())
_MOST_REPEATS = 6


def _joined(collected: Terms) -> str:
    return " + ".join(
        " ".join([*[str(number)] * (number != 1), *(f"{atom}^{power}" for atom, power in scalars), *word]) or "1"
        for (scalars, word), number in sorted(collected.items())
    )


def _atom(text: str, scalar: bool) -> Terms:
    return {(((text, 1),), ()) if scalar else ((), (text,)): Fraction(1)}


def _product(factors: Iterable[Expr]) -> Terms:
    number, scalars, word = Fraction(1), Counter[str](), list[str]()
    sums = []
    for factor in factors:
        found = _collected(factor)
        if not found:
            return {}
        if len(found) > 1:
            sums.append(found)
            found = _atom(f"({_joined(found)})", m.is_scalar(factor))
        (((own, matrices), coefficient),) = found.items()
        number *= coefficient
        scalars.update(dict(own))
        word += matrices
    powers = tuple(sorted(pair for pair in scalars.items() if pair[1]))
    if len(sums) == 1 and [power for _, power in powers] + [1] * len(word) == [1]:
        return {term: number * coefficient for term, coefficient in sums[0].items()}
    return {(powers, tuple(word)): number}


def _power(base: Expr, exponent: int) -> Terms | None:
    if not m.is_scalar(base):
        return _product([base] * exponent) if exponent > 0 else None
    found = _collected(base)
    if len(found) != 1 or next(iter(found))[1]:
        found = _atom(f"({_joined(found)})", True)
    (((scalars, _), number),) = found.items()
    return {(tuple((atom, power * exponent) for atom, power in scalars), ()): number**exponent}


def _label(expr: Expr) -> str:
    if isinstance(expr, m.Named):
        return f"<{expr.name}{list(expr.indices)}>"
    if not isinstance(expr, m.Node) or isinstance(expr, m.Variable):
        return f"<{getattr(expr, 'name', expr)}>"
    operands = expr.operands
    if isinstance(expr, Binder):
        depth = len(shown_nodes_of(Binder, expr.body))
        fresh = {index: sp.Symbol(f"#{depth}.{place}", integer=True) for place, index in enumerate(expr.bound)}
        operands, rest = (m.replace(expr.body, fresh),), expr.args[1 + len(fresh) :]
    else:
        rest = expr.args[len(operands) :]
    return f"{type(expr).__name__}[{', '.join([*map(form, operands), *map(str, rest)])}]"


@lru_cache(maxsize=8192)
def _collected(expr: Expr) -> Terms:
    if expr.is_Rational:
        return {_ONE: Fraction(expr.p, expr.q)} if expr.p else {}
    if isinstance(expr, (m.Zeros, m.Eye)):
        return {_ONE: Fraction(1)} if isinstance(expr, m.Eye) else {}
    if isinstance(expr, m.Plus):
        total: Terms = {}
        for term, number in (pair for part in expr.args for pair in _collected(part).items()):
            total[term] = total.get(term, 0) + number
        return {term: number for term, number in total.items() if number}
    if isinstance(expr, m.Negated):
        return {term: -number for term, number in _collected(expr.arg).items()}
    if isinstance(expr, m.Times):
        return _product(expr.args)
    if isinstance(expr, m.Over):
        return _product([expr.numerator, m.Power(expr.denominator, -1)])
    if isinstance(expr, m.Power) and expr.exponent.is_Integer and 0 < abs(expr.exponent) <= _MOST_REPEATS:
        return _power(expr.base, int(expr.exponent)) or _atom(_label(expr), m.is_scalar(expr))
    if isinstance(expr, m.Transposed) and isinstance(expr.arg, (m.Transposed, m.Eye)):
        return _collected(untransposed(expr.arg))
    return _atom(_label(expr), m.is_scalar(expr))


@lru_cache(maxsize=8192)
def form(expr: Expr) -> str:
    return _joined(_collected(expr)) or "0"


_unfolded = lru_cache(maxsize=4096)(m.unfold)


def open_form(expr: Expr) -> str:
    """The form with every name written out."""
    return form(_unfolded(expr))


def meaning(expr: Expr) -> str:
    """The same whichever names are written out. Terms that would merge by it have a step still to take."""
    return open_form(expr) if len(_collected(expr)) <= len(_collected(_unfolded(expr))) else form(expr)


def spells(one: Expr, other: Expr) -> bool:
    """Whether the two differ only in which names are written out."""
    return meaning(one) == meaning(other)


def names_in(expr: Expr) -> set[str]:
    return {node.name for node in shown_nodes_of(m.Named, expr)}


def operators_in(expr: Expr) -> set[type]:
    return set(map(type, shown_nodes_of((Moment, m.Gradient, m.Trace), expr)))


def merges(expr: Expr) -> bool:
    """Whether it is a sum some of whose terms cancel or merge in its form."""
    return isinstance(expr, m.Plus) and sum(len(_collected(term)) for term in expr.args) > len(_collected(expr))


def data_in(expr: Expr, opened: bool = False) -> int:
    """How often data and parameters stand in its distinct sums, traces and moments, or once each outside them."""

    def blocks(part: Expr) -> Iterator[Expr]:
        if isinstance(part, (m.Variable, m.Entry, m.Trace, Binder, Moment)):
            yield part
        else:
            yield from (block for operand in shown_operands(part) for block in blocks(operand))

    def count(part: Expr) -> int:
        return 1 if isinstance(part, m.Variable) else sum(map(count, shown_operands(part)))

    return sum(map(count, {form(block): block for block in blocks(_unfolded(expr) if opened else expr)}.values()))


def gap(lhs: Expr, rhs: Expr, opened: bool = False) -> str:
    """The form of an equation, whichever side its terms stand on and whatever number multiplies it."""
    found = dict(_collected(_unfolded(lhs) if opened else lhs))
    for term, number in _collected(_unfolded(rhs) if opened else rhs).items():
        found[term] = found.get(term, 0) - number
    found = {term: number for term, number in found.items() if number}
    return _joined({term: number / found[min(found)] for term, number in found.items()})


@lru_cache(maxsize=8192)
def length(expr: Expr, opened: bool = False) -> int:
    """The number of symbols and operations, as written or with every name written out."""
    if isinstance(expr, m.Named):
        return length(expr.definition, True) if opened else 1
    repeats = 2 if is_squared(expr) else 1
    return 1 + repeats * sum(length(operand, opened) for operand in shown_operands(expr))


def brackets(expr: Expr) -> int:
    """The most sums in brackets that any one product has yet to multiply out."""
    if isinstance(expr, m.Power):
        repeats = int(expr.exponent) if expr.exponent.is_Integer else 0
        return max(repeats, 0) * _as_factor(expr.base)
    if isinstance(expr, m.Norm):
        return _as_factor(expr.arg)
    if isinstance(expr, m.SumOver):
        return max(_as_factor(expr.body), brackets(expr.body))
    if isinstance(expr, m.Times):
        return sum(map(_as_factor, expr.args))
    return max(map(brackets, shown_operands(expr)), default=0)


def _as_factor(expr: Expr) -> int:
    return 1 if isinstance(untransposed(expr), m.Plus) else brackets(expr)


def addends(expr: Expr) -> int:
    """The number of terms, once every bracket is multiplied out and every Σ is split."""
    if isinstance(expr, m.Plus):
        return sum(map(addends, expr.args))
    if isinstance(expr, (m.Times, m.Negated, m.Transposed, m.SumOver)):
        return prod(map(addends, expr.operands))
    return 1


def changing(lhs: Expr, rhs: Expr) -> tuple[Expr, Expr]:
    """The sides without the terms that are only copied from one to the other."""
    sides = terms(lhs), terms(rhs)
    copied = set(map(form, sides[0])) & set(map(form, sides[1]))
    left, right = ([term for term in side if form(term) not in copied] for side in sides)
    return (m.plus(*left), m.plus(*right)) if left and right else (lhs, rhs)


def longer_first(lhs: Expr, rhs: Expr) -> tuple[Expr, Expr]:
    """First the side that has more to work out, or, where they tie, the one that hides more under names."""
    left, right = ((len(open_form(side)), -length(side)) for side in (lhs, rhs))
    return (lhs, rhs) if left >= right else (rhs, lhs)
