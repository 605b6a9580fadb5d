"""What decompositions, ranks and stationary covariances say, restated as hypotheses that both engines can use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.base import size
from betahat.model.covariances import StationaryCovariance
from betahat.model.spectra import Factored
from betahat.proof.normal.attempts import Search, normal, reduced
from betahat.proof.normal.forms import Goal
from betahat.proof.normal.inequalities import certificate
from betahat.proof.restating.prepared import Prepared
from betahat.proof.restating.stacking import stack_random_matrices
from betahat.proof.verdict import Undecided

_EVERY = sp.Symbol("#l", integer=True)


def _full_rank(claim: Prepared, fact: Assumption) -> None:
    """A rank that is the number of rows or of columns."""
    for side, count in (fact.operands, fact.operands[::-1]):
        if isinstance(side, m.Rank) and all(name.is_Symbol for name in m.free(count)) and not m.nodes_of(m.Rank, count):
            matrix, (rows, cols), count = side.arg, m.shape(side.arg), size(count)
            if count in (rows, cols):
                sources = claim.facts.pop(fact)
                tall = matrix if count == cols else m.Transposed(matrix)
                gram = m.Times(m.Transposed(matrix), matrix) if count == cols else m.Times(matrix, tall)
                claim.add(m.Nonsingular(matrix) if rows == cols else m.PositiveDefinite(gram), sources)


@lru_cache(maxsize=256)
def _grounds(expr: Expr, goal: Goal, facts: tuple[Assumption, ...]) -> Sequence[Assumption] | None:
    """The facts that prove the goal, if no further condition is needed."""
    try:
        used = Search([expr], facts, lambda: False).prove(goal)
    except Undecided:
        return None
    return used if used is not None and all(fact in facts for fact in used) else None


_DEFINITE, _SEMIDEFINITE = certificate(strict=True), certificate(strict=False)


def _eigenvalues(claim: Prepared, fact: Factored) -> None:
    """They are positive, not negative, or their own squares, when the matrix is."""
    matrix, (vectors, values) = fact.lhs, fact.factors
    apart = tuple(other for other in claim.facts if other.names.isdisjoint(fact.factors))

    def learn(grounds: Sequence[Assumption] | None, *consequences: Assumption) -> bool:
        for consequence in consequences if grounds is not None else ():
            claim.add(consequence, tuple(source for used in (*(grounds or ()), fact) for source in claim.facts[used]))
        return grounds is not None

    said = [f for f in apart if isinstance(f, m.PositiveDefinite) and m.unfold(f.matrix) == m.unfold(matrix)]
    if not learn(said[:1] or None, m.Greater(values, 0)):
        value, nonnegative = m.Entry(values, _EVERY), m.Greater(values, 0, strict=False)
        idempotent = _grounds(m.minus(m.Times(matrix, matrix), matrix), normal, apart)
        if learn(idempotent, m.Equal(m.Power(value, 2), value), nonnegative):
            trace = reduced(m.Trace(matrix), apart)  # Once the matrix is TΛT', this can no longer be worked out.
            total = m.SumOver(value, _EVERY, 1, values.rows)
            learn(_grounds(m.minus(m.Trace(matrix), trace), normal, apart), m.Equal(total, trace))
        elif not learn(_grounds(matrix, _DEFINITE, apart), m.Greater(values, 0)):
            learn(_grounds(matrix, _SEMIDEFINITE, apart), nonnegative)
    roots = [node for node in m.nodes_of(m.Power, *claim.sides) if node.base == matrix and not node.exponent.is_Integer]
    if roots and said:  # Before the matrix is taken for the square of a new variable.
        spread = {root: m.Times(vectors, m.Power(m.Diagonal(values), root.exponent), vectors.T) for root in roots}
        claim.substitute(spread, claim.facts[fact])


def restate(claim: Prepared) -> None:
    for node in claim.find(StationaryCovariance):
        for fact in node.assumptions:
            claim.add(fact, (fact,))
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Equal)]:
        _full_rank(claim, fact)
    stack_random_matrices(claim)
    decompositions = [fact for fact in claim.facts if isinstance(fact, Factored)]
    for factor, count in Counter(factor for fact in decompositions for factor in fact.factors).items():
        if count > 1:
            raise Undecided(f"two decompositions both have the factor {m.text(factor)}; give one of them other names=")
    for fact in decompositions:
        if fact.method == "Eigen" and fact in claim.facts:
            _eigenvalues(claim, fact)
