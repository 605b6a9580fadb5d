"""Statements about limits, as equations between constants."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.base import ONE, described
from betahat.model.operators import Moment
from betahat.proof import algebra, theorems
from betahat.proof.facts import found_in, operands_of
from betahat.proof.limits.hypotheses import Limits, NoLimit
from betahat.proof.limits.normal import degree_of, letters, moments
from betahat.proof.limits.series import Noise, put
from betahat.proof.normal.attempts import reduced, vanishes
from betahat.proof.verdict import WRONG, Undecided, Verdict, all_of


def _statistics(*exprs: Expr, assumptions: Sequence[Assumption]) -> list[Expr]:
    if m.nodes_of(m.Probability, *exprs):
        raise Undecided("we cannot take limits and probabilities in one statement")
    return m.nodes_of(m.Plim, *exprs, *operands_of(assumptions))


def without_plims(
    exprs: Sequence[Expr], assumptions: Sequence[Assumption]
) -> tuple[Sequence[Expr], Sequence[Assumption], Verdict]:
    limits = Limits(_statistics(*exprs, assumptions=assumptions), assumptions)
    exprs = [limits.without_plims(expr) for expr in exprs]
    return exprs, limits.facts, limits.concluded()


def decide_limits(lhs: Expr, rhs: Expr, assumptions: Sequence[Assumption], relation: str) -> Verdict:
    if not _statistics(lhs, rhs, assumptions=()):
        plain = [fact for fact in assumptions if not found_in(m.Plim, fact)]
        if verdict := algebra.decide(lhs, rhs, plain, relation):
            return verdict
    limits = Limits(_statistics(lhs, rhs, assumptions=assumptions), assumptions)
    try:
        verdict = limits.decided(limits.without_plims(lhs), limits.without_plims(rhs), relation)
    except NoLimit as reason:
        return Verdict(WRONG, reason=str(reason))
    return limits.concluded(verdict)


def _by_cochran(limits: Limits, limit: Expr, law: m.Distribution) -> Verdict:
    """For a quadratic form z'Az in one centred normal vector, such as the limit of a Wald statistic."""
    for part in m.subexpressions(limit) if law.name == "chi2" and degree_of(limit) == 2 else ():
        z = m.Variable("#z", m.shape(part)[0])
        if m.shape(part)[1] is ONE and degree_of(part) == 1 and not m.nodes_of(Noise, form := put(limit, {part: z})):
            (mean, V), hidden = moments(part), letters(m.nodes_of(Moment, form))
            form = put(form, hidden)
            A = reduced(m.Over(m.Gradient(m.Gradient(form, z), z), 2), ())
            if m.is_zero(mean) and vanishes(m.minus(form, m.Times(z.T, A, z)), ()):
                AV = m.Times(put(A, {letter: moment for moment, letter in hidden.items()}), V)
                freedom = _about("the mean", limits.decided(m.Trace(AV), *law.parameters))
                idempotent = _about("ΣAΣAΣ", limits.decided(m.Times(V, AV, AV), m.Times(V, AV)), "it is not ΣAΣ")
                return all_of([freedom, idempotent], theorems.COCHRAN)
    raise Undecided("the limit is not normal, and we can compare it only with χ², as a form in one centred vector")


def _about(part: str, verdict: Verdict, otherwise: str = "it differs") -> Verdict:
    return verdict or replace(verdict, reason=f"{part} of the limit: {verdict.reason or otherwise}")


def _by_moments(limits: Limits, limit: Expr, law: m.Distribution) -> Verdict:
    found = moments(limit)
    if law.name != "N":
        return Verdict(WRONG, reason=f"the limit is normal or constant, and so is not {law}")
    return all_of(
        _about(name, limits.decided(own, said))
        for name, own, said in zip(("the mean", "the variance"), found, law.parameters, strict=True)
        if not (m.is_zero(own) and said == 0)
    )


def decide_convergence(expr: Expr, law: m.Distribution, assumptions: Sequence[Assumption]) -> Verdict:
    if m.shape(expr)[1] is not ONE:
        raise Undecided(f"a limit in distribution needs a scalar or a column, not {described(expr)}")
    limits = Limits([expr, *_statistics(expr, *law.parameters, assumptions=assumptions)], assumptions)
    try:
        limit, law = limits.limit(expr), m.Distribution(law.name, *map(limits.without_plims, law.parameters))
    except NoLimit as reason:
        return Verdict(WRONG, reason=str(reason))
    if law.name != "N" and not all(map(limits.sample.is_row, law.parameters)):
        raise Undecided(f"{law} changes with the sample, so it is not a limit")
    return limits.concluded((_by_moments if degree_of(limit) <= 1 else _by_cochran)(limits, limit, law))
