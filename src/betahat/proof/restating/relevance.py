"""Leaving out the assumptions that cannot matter.

An assumption that one variable can always be chosen to meet says nothing of the others. Where nothing else names that
variable, it neither helps a proof nor stands in the way of a counterexample.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.symbols import free_in

_LINEAR = (m.Negated, m.Transposed, m.Trace, m.Entry, m.Row, m.Column, m.SumOver, m.Named)
_POLYNOMIAL = (*_LINEAR, m.Plus, m.Times, m.Variable, m.Eye, m.Zeros, m.Ones, m.Unit)


def _zero_with(expr: Expr, variable: Expr) -> bool:
    if isinstance(expr, (m.Times, m.Plus, *_LINEAR)):
        return (any if isinstance(expr, m.Times) else all)(_zero_with(part, variable) for part in expr.operands)
    return expr == variable or m.is_zero(expr)


@lru_cache(maxsize=4096)
def _choices(fact: Assumption) -> frozenset[Expr]:
    """The variables that can meet the assumption alone, whatever the others are."""
    variables = frozenset(name for name in fact.names if isinstance(name, m.Variable))
    if isinstance(fact, (m.PositiveDefinite, m.Nonsingular)):
        return variables & {fact.matrix}
    if not isinstance(fact, m.Equal) or not all(isinstance(n, _POLYNOMIAL) for n in m.nodes_of(m.Node, *fact.operands)):
        return frozenset()
    return frozenset(v for v in variables if all(_zero_with(side, v) for side in fact.operands))


def relevant(sides: Sequence[Expr], assumptions: Sequence[Assumption]) -> Sequence[Assumption]:
    spoken = free_in(sides)
    optional = [fact for fact in assumptions if not fact.name and _choices(fact) - spoken]
    if not optional:
        return assumptions
    counts = Counter(name for fact in assumptions for name in fact.names)
    idle = {fact for fact in optional if any(counts[name] == 1 for name in _choices(fact) - spoken)}
    return [fact for fact in assumptions if fact not in idle]
