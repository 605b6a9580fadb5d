"""Hints for inequalities: the bounds on a rank, tangents, a sum against its terms, and entries in descending order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.base import ONE
from betahat.model.spectra import Descending
from betahat.proof.normal import sums
from betahat.proof.normal.forms import NONNEGATIVE, POSITIVE, Forms
from betahat.proof.normal.words import DIAGONAL
from betahat.proof.ratio import Ratio, coefficients, variables
from betahat.proof.symbols import symbols_of

MOST_TANGENTS = 3


def _bound(forms: Forms, larger: Expr, smaller: Expr, *facts: Assumption) -> None:
    forms.signs.hint(m.minus(larger, smaller), NONNEGATIVE, *facts)


def _rank_bounds(forms: Forms, node: Expr) -> None:
    """At most either side, the rank of any factor, and the total of the ranks of the terms."""
    matrix = node.arg
    while isinstance(matrix, (m.Named, m.Transposed)):
        matrix = matrix.operands[0]
    above = [*m.shape(matrix)]
    if isinstance(matrix, m.Times):
        above += [bound for part in matrix.args if not m.is_scalar(part) for bound in (m.Rank(part), *part.shape)]
    elif isinstance(matrix, m.Plus):
        above.append(m.plus(*map(m.Rank, matrix.args)))
    for bound in above:
        _bound(forms, bound, node)
    forms.signs.hint(node, NONNEGATIVE)


def _tangents(forms: Forms, gap: Expr) -> None:
    """Both rise. An exponential lies above its tangents and a logarithm below: at 0, 1 and each other argument."""
    for kind, origin in ((m.Exp, m.written(0)), (m.Log, ONE)):
        points = [node.arg for node in m.nodes_of(kind, gap) if m.is_scalar(node) and node.free <= m.free(gap)]
        for t, at in permutations([origin, *points[:MOST_TANGENTS]], 2):
            _termwise(forms, m.minus(t, at), m.minus(kind(t), kind(at)))
            if kind is m.Exp:
                _bound(forms, m.Exp(t), m.Times(m.Exp(at), m.plus(1, m.minus(t, at))))
            else:
                _bound(forms, m.plus(m.Log(at), m.Over(m.minus(t, at), at)), m.Log(t))


def _order(forms: Forms, fact: Descending, places: list[Expr]) -> None:
    for first, second in permutations(places, 2):
        if first == 1 or second == m.shape(fact.matrix)[0] or (second - first).is_nonnegative:
            _bound(forms, m.Entry(fact.matrix, first), m.Entry(fact.matrix, second), fact)


class _Sum(NamedTuple):
    """An atom, with its general term."""

    variable: int
    term: Expr
    dummy: Expr


def _sums(forms: Forms, value: Ratio) -> Iterator[_Sum]:
    """The atoms that are a sum over a diagonal, or over the entries of one vector."""
    for variable in value.variables:
        word = forms.atoms[variable].content if forms.atoms[variable].kind == "word" else ""
        kinds = word.translate(forms.kinds)
        if kinds in ("Ov", "Vo"):
            entry, dummy = sums.summand(forms, word)
            yield _Sum(variable, forms.scalar_tree(entry), dummy)
        elif kinds.count(DIAGONAL) == 1 and not forms.dummies_of(word):
            before, letter, after = word.partition(word[kinds.index(DIAGONAL)])
            entry, dummy = sums.summand(forms, letter)
            ends = (m.Entry(forms.word_tree(end), dummy) for end in (forms.flip(before), after))
            yield _Sum(variable, m.Times(forms.scalar_tree(entry), *ends), dummy)


def _termwise(forms: Forms, term: Expr, total: Expr, best: int = POSITIVE) -> None:
    """A sum has the sign of its general term."""

    def work() -> None:
        if sign := forms.signs.of(forms.number_of(term, forms.case)):
            forms.signs.hint(total, min(sign, best), *forms.facts)

    forms.apart(work)


def _as_one_sum(forms: Forms, value: Ratio, found: list[_Sum]) -> None:
    """The numerator, if it is linear in sums over one range; what stands outside them is shared among the terms."""
    rest, terms, dummy = value.num, [], found[0].dummy
    for variable, term, own in found:
        rest, factor, *higher = coefficients(rest, variable) + [forms.zero.num]
        if own != dummy or len(higher) > 1 or any(one.variable in variables(factor) for one in found):
            return
        terms.append(m.Times(forms.scalar_tree(Ratio(factor)), term))
    whole = m.plus(*terms, m.Over(forms.scalar_tree(Ratio(rest)), forms.lengths[dummy]))
    _termwise(forms, whole, forms.scalar_tree(Ratio(value.num)))


def add_hints(forms: Forms, gap: Expr, value: Ratio) -> bool:
    """True if any is new."""
    before = len(forms.signs.hints)
    for node in m.nodes_of(m.Rank, gap):
        if m.free(node) <= m.free(gap):
            _rank_bounds(forms, node)
    _tangents(forms, gap)
    seen = symbols_of(gap)
    uses = sorted({*seen.positions, *(use for uses in seen.indices.values() for use in uses)}, key=str)
    ordered = {fact: m.shape(fact.matrix)[0] for fact in forms.signs.assumptions if isinstance(fact, Descending)}

    def named(length: Expr) -> list[Expr]:
        return [index for index, own in uses if own == length]

    for fact, length in ordered.items():
        _order(forms, fact, [*dict.fromkeys([ONE, length, *named(length)]), forms.dummy(length, frozenset())])
    found = list(_sums(forms, value))
    for variable, term, dummy in found:
        total, length = forms.atoms[variable].expr, forms.lengths[dummy]
        for index in named(length):
            _termwise(forms, term, m.minus(total, m.replace(term, {dummy: index})), NONNEGATIVE)  # The other terms.
            for vector in (fact.matrix for fact in ordered if ordered[fact] == length):
                bound = m.replace(term, {m.Entry(vector, dummy): m.Entry(vector, index)})
                _termwise(forms, m.minus(term, bound), m.minus(total, m.SumOver(bound, dummy, 1, length)))
                _termwise(forms, m.minus(bound, term), m.minus(m.SumOver(bound, dummy, 1, length), total))
    if found:
        _as_one_sum(forms, value, found)
    return len(forms.signs.hints) > before
