"""The steps that restate a claim, in their order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import varied
from betahat.proof.facts import is_evidently_positive
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating import bivariate, spectral
from betahat.proof.restating.lognormal import average_exponentials, solve_logarithms
from betahat.proof.restating.population import as_population
from betahat.proof.restating.prepared import Prepared
from betahat.proof.restating.randomness import (
    binary_as_equations,
    check_independence,
    declare_independent,
    declare_random,
    doubtful_factors,
    separate_errors,
)
from betahat.proof.restating.recursions import unroll
from betahat.proof.restating.relevance import relevant
from betahat.proof.restating.scalar_laws import expand_laws
from betahat.proof.restating.stated import apply_stated
from betahat.proof.restating.ties import untie
from betahat.proof.restating.unstated import constrain_covariances, open_unstated, take_conditional_laws
from betahat.proof.symbols import symbols_of
from betahat.proof.verdict import Undecided


def _matrix_roots(claim: Prepared) -> None:
    """A definite Ω with a root is the square of a definite R; the root of a diagonal is taken entry by entry."""
    nodes = m.nodes_of(m.Power, *claim.sides)
    for node in nodes:
        if not m.is_scalar(node) and node.exponent.is_Rational and node.exponent.q == 2:
            base, length = m.unfold(node.base), node.shape[0]
            said = [fact for fact in claim.facts if isinstance(fact, m.PositiveDefinite) and fact.matrix == base]
            if isinstance(base, m.Diagonal):
                i = m.fresh_index(base)
                claim.substitute(
                    {node: m.Diagonal(m.column_of(m.Power(m.Entry(base.arg, i), node.exponent), i, length))}
                )
            elif isinstance(base, m.Variable) and said:
                root = m.Variable(f"√{m.text(base)}", length, length)
                powers = (p for p in nodes if m.unfold(p.base) == base)
                halves = {p: m.Power(root, 2 * p.exponent) for p in powers if p.exponent.is_Rational}
                claim.facts[m.PositiveDefinite(root)] = claim.facts.pop(said[0])
                claim.substitute({**halves, base: m.Times(root, root)})


def _plain_exponents(claim: Prepared) -> bool:
    """−1 and 1/2 may be written as operations on numbers; the engines look for the numbers themselves."""
    for node in m.nodes_of(m.Power, *claim.sides):
        if isinstance(node.exponent, m.Node) and not node.exponent.free:
            parts = m.subexpressions(node.exponent)
            if all(part.is_Rational or isinstance(part, (m.Over, m.Negated, m.Named)) for part in parts):
                number = m.to_sympy(node.exponent, unfold=True)
                if number.is_Rational:
                    claim.substitute({node: m.Power(node.base, number)})
                    return True
    return False


def _open_bounds(claim: Prepared) -> None:
    """|ρ| < 1 bounds ρ on both sides, and bounds its square."""
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Greater) and isinstance(fact.rhs, m.Abs)]:
        bound, value = fact.lhs, fact.rhs.arg
        for pair in ((bound, value), (value, -bound), (bound**2, m.Power(value, 2))) if bound.is_Rational else ():
            claim.add(m.Greater(*pair, strict=fact.strict), claim.facts[fact])


def _square_norms(claim: Prepared) -> None:
    """‖v‖ = 1 is v'v = 1, which can be used as a rule."""
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Equal) and isinstance(fact.lhs, m.Norm)]:
        if is_evidently_positive(fact.rhs):
            claim.restate(fact, m.Equal(fact.lhs.square, m.Power(fact.rhs, 2)))


def _refuse_nonsense(claim: Prepared) -> None:
    for symbol in claim.find(sp.Symbol):
        if symbol.is_real is False:
            raise Undecided(f"{symbol} is not a real number")
    for node in claim.find((m.Gradient, m.At)):
        if (variable := varied(node.args[1])).is_Symbol:
            found = symbols_of(node.args[0])
            if variable in found.indices or any(side.has(variable) for side in found.dimensions):
                raise Undecided(f"cannot vary {variable}, which is a size or an index")


def _untied(claim: Prepared) -> None:
    declare_random(claim)
    size = len(claim.facts)
    untie(claim)
    if len(claim.facts) != size:  # A law of a variable that was solved for is now a stated moment.
        declare_random(claim)


def _restated(sides: Sequence[Expr], assumptions: Sequence[Assumption]) -> Prepared:
    claim = Prepared(list(sides), {fact: (fact,) for fact in relevant(sides, assumptions)})
    expand_laws(claim)
    solve_logarithms(claim)
    unroll(claim, normal_form)
    binary_as_equations(claim)
    _square_norms(claim)
    spectral.restate(claim)
    _untied(claim)
    if as_population(claim):
        _untied(claim)
    bivariate.project(claim)
    check_independence(claim)
    claim.doubtful = doubtful_factors(claim)
    separate_errors(claim)
    declare_independent(claim)
    take_conditional_laws(claim)
    average_exponentials(claim)
    open_unstated(claim)
    apply_stated(claim)
    constrain_covariances(claim)
    return claim


def prepare(sides: Sequence[Expr], assumptions: Sequence[Assumption]) -> Prepared:
    claim = _restated(sides, assumptions)
    while _plain_exponents(claim):
        pass
    _matrix_roots(claim)
    _open_bounds(claim)
    _refuse_nonsense(claim)
    return claim


def normal_form(expr: Expr, assumptions: Sequence[Assumption], entries: bool = False) -> Expr:
    claim = _restated([m.written(expr)], assumptions)
    return claim.shown(reduced(claim.sides[0], tuple(claim.facts), entries))


@lru_cache(maxsize=256)
def in_force(assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    """What is random, with each mean and covariance that the assumptions settle: a guide for searches."""
    try:
        claim = _restated([], assumptions)
    except Undecided:
        return assumptions
    laws = claim.laws
    settled = [law for law in (*laws.means.values(), *laws.covariances.values()) if law.names.isdisjoint(laws.unstated)]
    random = *laws.opaque, *laws.means, *claim.squares.values()
    return *settled, *(m.IsRandom(v) for v in random if laws.means.get(v) not in settled)
