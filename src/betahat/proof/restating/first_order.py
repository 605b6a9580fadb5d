"""The moments of a series yₜ = ρyₜ₋₁ + rₜ, which is written in its innovations and one earlier value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.assumptions import Comparison
from betahat.model.operators import Moment
from betahat.proof.calculus import degree, differential
from betahat.proof.facts import found_in
from betahat.proof.laws import Drawn, common_variance
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating.prepared import Prepared
from betahat.proof.symbols import bound_in, is_index
from betahat.proof.verdict import Undecided

MOST_PERIODS = 8
Simplify = Callable[[Expr, Sequence[Assumption]], Expr]


def members(series: Expr, *exprs: Expr) -> list[Expr]:
    return [node for node in m.nodes_of(m.Entry, *exprs) if node.matrix == series]


def _parts(fact: m.Equal) -> tuple[Expr, Expr] | None:
    """ρ and rₜ, if the recursion has that form."""
    (series, t), lag = fact.lhs.args[:2], m.Variable("#lag", 1)
    body = m.replace(m.unfold(fact.rhs), {series.at(t - 1): lag})
    with suppress(Undecided):
        if series not in m.free(body) and degree(body, lag) == 1:
            slope = reduced(differential(body, lag, sp.S.One), ())
            return None if t in m.free(slope) else (slope, reduced(m.replace(body, {lag: sp.S.Zero}), ()))
    return None


def _since(slope: Expr, rest: Expr, t: Expr, start: Expr, value: Expr, date: Expr) -> Expr:
    """The series at a date, from its value at an earlier one."""
    if (date - start).is_Integer and date - start <= MOST_PERIODS:
        for step in range(1, date - start + 1):
            value = m.Plus(m.Times(slope, value), m.replace(rest, {t: start + step}))
        return value
    s = m.fresh_index(rest, date, start)
    first, weight = (sp.S.One if slope == 1 else m.Power(slope, date - since) for since in (start, s))
    return m.Plus(m.Times(first, value), m.SumOver(m.Times(weight, m.replace(rest, {t: s})), s, start + 1, date))


def _start(claim: Prepared, series: Expr, shocks: Expr, t: Expr) -> Expr | None:
    """The latest date that no member of the series in the claim precedes, and that every innovation in it follows."""
    entries = members(series, *claim.sides) + members(shocks, *claim.sides)
    others = [m.replace(side, dict.fromkeys(entries, sp.S.Zero)) for side in claim.sides]
    bound = bound_in(claim.sides)
    dates = [node.row - int(node.matrix == shocks) for node in entries] or [t]
    if any(m.free(side) & {series, shocks} for side in others) or any(date.free_symbols & bound for date in dates):
        return None
    return next((one for one in dates if all((date - one).is_nonnegative for date in dates)), None)


def _is_noise(claim: Prepared, fact: m.Equal, shocks: Expr) -> bool:
    """Whether its dates are uncorrelated, and no other equation ties it or the series to anything."""
    others = [other for other in claim.facts if isinstance(other, Comparison) and other != fact]
    for other in others:
        blanks = {node: m.Zeros(*node.shape) for node in found_in(Moment, other)}
        if any(m.free(m.replace(side, blanks)) & {shocks, fact.lhs.matrix} for side in other.operands):
            return False
    spreads = (f.rhs for f in others if isinstance(f, m.Equal) and f.lhs == m.Variance(shocks))
    return shocks in claim.laws.iid or any(common_variance(shocks, each) is not None for each in spreads)


def _steady(claim: Prepared, member: Expr, early: Expr) -> dict[type, Assumption]:
    """A mean or a variance that is stated of every member is that of the early one, and is the same at every date."""
    found: dict[type, Assumption] = {}
    for fact in [fact for fact in claim.facts if member.matrix in fact.names]:
        kind = next((kind for kind in (m.Expectation, m.Variance) if fact.operands[0] == kind(member)), None)
        if kind and isinstance(fact, m.Equal) and not any(map(is_index, m.free(fact.rhs))):
            found[kind] = claim.facts[fact][0]
            claim.restate(fact, m.Equal(kind(early), fact.rhs))
        elif isinstance(fact, m.IsRandom):
            del claim.facts[fact]
        else:
            claim.set_aside(fact)
    return found


def _from_earliest(claim: Prepared, fact: m.Equal, said: dict[type, Any], simplify: Simplify, *parts: Expr) -> bool:
    """Of the earlier value we know only the moments that are steady. A refutation must not turn on the others."""
    (series, t), shocks, (slope, rest) = fact.lhs.args[:2], said[m.Innovations].variable, parts
    conditions = [part for node in m.nodes_of(Moment, *claim.sides) for part in node.given]
    if claim.laws.random_in(slope) or members(shocks, rest) != [shocks.at(t)] or not _is_noise(claim, fact, shocks):
        return False
    if (start := _start(claim, series, shocks, t)) is None or any(n.row != start for n in members(series, *conditions)):
        return False
    early, by = m.Variable(m.text(series.at(start)), 1), (*claim.facts.pop(fact), said[m.Innovations])
    steady = _steady(claim, fact.lhs, early)
    steady |= dict.fromkeys((m.Expectation, m.Variance), said[m.Stationary]) if m.Stationary in said else {}
    laws = [source for other in claim.facts if shocks in other.names for source in claim.facts[other]]
    for kind, cause in steady.items() if claim.laws.random_in(rest) == {shocks} and slope not in (1, -1) else ():
        value = simplify(m.Over(kind(rest), m.minus(1, slope if kind is m.Expectation else slope**2)), [*claim.facts])
        if not m.nodes_of(Moment, value) and t not in m.free(value):
            claim.add(m.Equal(kind(early), value), (*by, cause, *laws))
        claim.partial |= t in m.free(value) and not m.nodes_of(Moment, value)
    independent = shocks in claim.laws.iid
    claim.add(m.IsRandom(early), by)
    claim.add(m.Independent(early, shocks) if independent else m.Equal(m.Covariance(early, shocks), 0), by)
    claim.substitute({n: _since(slope, rest, t, start, early, n.row) for n in members(series, *claim.sides)}, by)
    left = m.Expectation(early)
    with suppress(Undecided, m.ShapeError):
        left = simplify(m.minus(*claim.sides), [*claim.facts]) if len(claim.sides) == 2 else left
    claim.partial |= any(early in node.free for node in m.nodes_of(Moment, left)) or bool(conditions) > independent
    claim.add(Drawn(early, series.at(start)), ())
    return True


def solve(claim: Prepared, fact: m.Equal, dated: Sequence[Any], simplify: Simplify) -> bool:
    """Whether the recursion has been put to this use. Plain algebra has no need of it."""
    series, t = fact.lhs.args[:2]
    said = {type(each): each for each in dated if each.series == series}
    kinds = (Moment, m.SumOver) if m.StartsAt in said else Moment
    if not any(fact.names & node.free for node in claim.find(kinds)) or not (parts := _parts(fact)):
        return False
    if origin := said.get(m.StartsAt):
        claim.partial |= bool(claim.laws.random_in(origin.value))
        claim.facts.pop(m.IsRandom(series), None)
        whole = m.column_of(_since(*parts, t, sp.S.Zero, origin.value, t), t, series.rows)
        claim.substitute({series: whole}, (*claim.facts.pop(fact), origin))
        return True
    return m.Innovations in said and _from_earliest(claim, fact, said, simplify, *parts)
