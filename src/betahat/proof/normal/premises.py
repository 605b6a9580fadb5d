"""Assumptions, as the definitions, rules and signs from which the normal forms start."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.spectra import Factored
from betahat.proof.facts import CONSTRAINTS, every_index, interaction, is_general_entry, is_plain, solved_forms
from betahat.proof.laws import Laws
from betahat.proof.normal import indicators, partition
from betahat.proof.normal.completion import equate, expand
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.interpreter import over_range
from betahat.proof.normal.words import Poly
from betahat.proof.symbols import Symbols, is_index, is_size_or_index
from betahat.proof.verdict import Undecided


def bearing(exprs: Sequence[Expr], assumptions: Sequence[Assumption], laws: Laws) -> list[Assumption]:
    """Those that share a variable with the expressions, directly or through others; and all those about sizes."""
    present = set().union(*map(m.free, exprs))
    if all(map(is_size_or_index, present)):  # p = 3 follows from tr(H) = 3.
        counts = (f for f in assumptions if isinstance(f, m.Equal) and all(map(m.is_scalar, f.operands)))
        present.update(*(fact.names for fact in counts))
    waiting = {fact: laws.names_in(*fact.operands) for fact in assumptions if isinstance(fact, CONSTRAINTS)}
    while linked := [fact for fact, names in waiting.items() if is_plain(fact) or not names.isdisjoint(present)]:
        present.update(*map(waiting.pop, linked))
    return [fact for fact in assumptions if isinstance(fact, CONSTRAINTS) and fact not in waiting]


def _defines(forms: Forms, fact: Assumption, lowered: Assumption, others: tuple[Assumption, ...]) -> bool:
    def depends(value: Expr, variable: Expr) -> bool:
        inner = (forms.definitions[name][0] for name in m.free(value) if name in forms.definitions)
        return variable in m.free(value) or any(depends(tree, variable) for tree in inner)

    for variable, value in solved_forms(lowered, others):
        conditional = isinstance(value, m.Expectation) and value.given  # E(u | x) = μ does not define μ.
        if variable not in forms.definitions and not depends(value, variable) and not conditional:
            forms.definitions[variable] = value, fact
            return True
    return False


def _about_indices(forms: Forms, fact: Assumption) -> None:
    unequal = isinstance(fact, m.Differ) or (isinstance(fact, m.Greater) and fact.strict)
    if unequal and all(isinstance(side, (sp.Symbol, sp.Integer)) for side in fact.operands):
        forms.distinct[(fact.operands[0] - fact.operands[1]).xreplace(forms.case)] = forms.apart(forms.use, fact)[1]


def _rotations(forms: Forms, poly: Poly) -> list[Poly]:
    """Of square matrices, AB = cI gives BA = cI."""
    if len(poly) != 2 or "" not in poly or not forms.nonzero(poly[""]):
        return []
    word = max(poly)
    places = (place for place in range(1, len(word)) if forms.letters[word[place]].rows == forms.letters[word[0]].rows)
    return [{"": poly[""], word[place:] + word[:place]: poly[word]} for place in places]


def _equation(forms: Forms, fact: Assumption, lhs: Expr, rhs: Expr) -> None:
    forms.use(fact)
    if isinstance(fact, Factored):
        expand(forms, lhs, rhs)
    gap = m.minus(lhs, rhs)
    for band in partition.split(forms, forms.value(gap, forms.case), *gap.shape):
        for block in filter(None, band):
            for poly in (block, *_rotations(forms, block)):
                equate(forms, poly)
                equate(forms, forms.transpose(poly))


def _instances(forms: Forms, fact: Assumption, gap: Expr, index: Expr, length: Expr, others: Sequence[Expr]) -> None:
    """An equation for every i holds of each term of a sum, of the whole column, and of the entries that are named."""
    forms.use(fact)
    column = m.column_of(gap, index, length)
    if forms.indicators:  # A rule for the entries would hide the column's from the rules of a dummy.
        _equation(forms, fact, column, sp.S.Zero)
    for body, _ in list(over_range(forms, m.SumOver(gap, index, 1, length), {})):
        equate(forms, body)
    for expr in (column, m.Times(m.Ones(1, length), column), *(m.replace(gap, {index: other}) for other in others)):
        _equation(forms, fact, expr, sp.S.Zero)


def assume(forms: Forms, facts: dict[Assumption, Assumption], symbols: Callable[[], Symbols]) -> None:
    """`facts` has each assumption beside its form without moments or derivatives. `symbols` are the claim's."""
    others = tuple(facts)
    rest = {fact: lowered for fact, lowered in facts.items() if not _defines(forms, fact, lowered, others)}
    equations: list[tuple[Assumption, Expr, Expr]] = []
    for fact, lowered in rest.items():
        _about_indices(forms, fact)
        if isinstance(lowered, (m.Binary, m.Indicator)):
            forms.apart(indicators.assume, forms, fact, lowered)
        elif isinstance(lowered, m.Equal):
            equations.append((fact, lowered.lhs, lowered.rhs))
        elif isinstance(lowered, m.PositiveDefinite) and lowered.design is None:
            equations.insert(0, (fact, m.Transposed(lowered.matrix), lowered.matrix))
        elif isinstance(fact, m.Greater) and m.is_zero(fact.rhs) and not fact.orders_matrices:
            vector = fact.lhs.matrix if is_general_entry(fact.lhs, fact, others) else fact.lhs
            forms.positive_entries[vector] = fact, fact.strict
    moments = m.nodes_of(m.Expectation, *(side for _, lhs, rhs in equations for side in (lhs, rhs)))
    forms.conditions = list(dict.fromkeys(node.given for node in moments))
    for fact, lhs, rhs in equations:
        try:
            pair = forms.indicators and interaction(fact, others)
            if pair and forms.apart(indicators.define, forms, fact, *pair)[0]:
                continue
            if any(map(is_index, fact.names)) and (every := every_index(m.Equal(lhs, rhs), others)):
                uses = chain(sorted(symbols().positions, key=str), *symbols().indices.values())
                named = [index for index, length in dict.fromkeys(uses) if length == every[1]]
                forms.apart(_instances, forms, fact, m.minus(lhs, rhs), *every, named)
            else:
                forms.apart(_equation, forms, fact, lhs, rhs)
        except Undecided:
            forms.spend(0)  # An equation that we cannot read is left out; running out of steps still ends the attempt.
        forms.values.clear()
