"""A series that is given by its own past, as yₜ = ρyₜ₋₁ + eₜ gives it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof.facts import is_plain
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating.first_order import MOST_PERIODS, Simplify, members, solve
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import bound_in, free_in, is_index
from betahat.proof.verdict import Undecided


def _recursions(claim: Prepared) -> Iterator[tuple[m.Equal, int]]:
    """Those that hold in every period, each with its longest lag."""
    limited = {name for fact in claim.facts if is_plain(fact) for name in fact.names}
    for fact in [fact for fact in claim.facts if isinstance(fact, m.Equal) and isinstance(fact.lhs, m.Entry)]:
        series, t = fact.lhs.matrix, fact.lhs.row
        if isinstance(series, m.Variable) and set(filter(is_index, fact.names)) - limited == {t} and series.cols == 1:
            lags = [t - node.row for node in members(series, fact.rhs)]
            if lags and all(lag.is_Integer and lag > 0 for lag in lags):
                yield fact, int(max(lags))


def _unrolled(claim: Prepared, fact: m.Equal, order: int) -> bool:
    """Put in the latest member of the series, while that brings in none earlier than the claim has."""
    series, t = fact.lhs.matrix, fact.lhs.row
    loose = free_in(claim.sides)
    bound = bound_in(claim.sides)
    found = [node for node in members(series, *claim.sides) if node.row.free_symbols <= loose - bound]
    for late in found:
        gaps = [late.row - other.row for other in found]
        if any(gap.is_Integer and order <= gap <= MOST_PERIODS for gap in gaps):
            sides = [_put(side, late, m.replace(fact.rhs, {t: late.row})) for side in claim.sides]
            if sides != claim.sides:
                claim.sides, claim.spent = sides, claim.spent + claim.facts[fact]
                return True
    return False


def _put(expr: Expr, member: Expr, value: Expr) -> Expr:
    """Not in a condition, which would then say something else."""
    conditions = (part for node in m.nodes_of(Moment, expr) for part in node.given)
    return expr if member in m.subexpressions(*conditions) else m.replace(expr, {member: value})


def _forget(claim: Prepared, fact: Assumption, series: Expr) -> None:
    """Where the series has cancelled, and nothing else is said of it, it is tied to no moment that is left."""
    said = [other for other in claim.facts if series in other.names and other != fact]
    if not all(isinstance(other, m.IsRandom) for other in said):
        return
    with suppress(Undecided):
        parts = {part for node in m.nodes_of(Moment, *claim.sides) for part in node.args[: node.arity]}
        shorter = {part: reduced(part, ()) for part in parts if not m.nodes_of(Moment, part)}
        sides = [m.replace(side, shorter) for side in claim.sides]
        if not any(series in m.free(side) for side in sides):
            claim.sides, claim.facts = sides, {k: v for k, v in claim.facts.items() if k not in (fact, *said)}


def unroll(claim: Prepared, simplify: Simplify) -> None:
    dated = [fact for fact in claim.facts if isinstance(fact, (m.Innovations, m.Stationary, m.StartsAt))]
    for each in dated:
        del claim.facts[each]
    for fact, order in list(_recursions(claim)):
        if fact not in claim.facts or solve(claim, fact, dated, simplify):
            continue
        if claim.laws.random_in(fact.rhs):
            claim.add(m.IsRandom(fact.lhs.matrix), claim.facts[fact])
        for _ in range(MOST_PERIODS**2):
            if not _unrolled(claim, fact, order):
                break
        if m.nodes_of(Moment, *claim.sides):
            _forget(claim, fact, fact.lhs.matrix)
