"""A normal law as the checker judges it: a wrong moment is wrong even where normality is not assumed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.algebra import decide
from betahat.proof.distributions.normals import Normals, NotNormal, listed, restated
from betahat.proof.verdict import UNDECIDED, Undecided, Verdict, all_of


def _normality(expr: Expr, assumptions: Sequence[Assumption], given: Sequence[Expr]) -> Verdict:
    try:
        claim = restated([expr], assumptions)
        if claim.laws.random_in(claim.sides[0]) <= set(given):
            return all_of([])
        normals = Normals(claim, given)
        if unknown := normals.given.difference(given):
            raise Undecided(f"{listed(unknown)} is random, so we can decide this only given its value")
        if normals.degree(normals.values[0]) not in (0, 1):
            raise Undecided("it is not an affine function of the normal errors")
    except NotNormal as limit:
        return Verdict(UNDECIDED, reason=f"the mean and variance are right, but {limit}")
    except Undecided as limit:
        return Verdict(UNDECIDED, reason=str(limit))
    return all_of(normals.grounds)


def decide_normal(
    expr: Any, mean: Any, variance: Any, assumptions: Sequence[Assumption], given: Sequence[Expr] = ()
) -> Verdict:
    """`expr ~ N(mean, variance)`, conditional on `given`: both moments, and an affine function of normal errors."""
    try:
        moments = {"mean": (m.Expectation(expr, *given), mean), "variance": (m.Variance(expr, *given), variance)}
    except m.ShapeError as error:
        return Verdict(UNDECIDED, reason=str(error))
    verdicts = []
    for name, sides in moments.items():
        verdict = decide(*sides, assumptions)
        verdicts.append(
            verdict if verdict else replace(verdict, reason=f"the {name}: {verdict.reason or 'it differs'}")
        )
    verdicts.append(_normality(m.written(expr), assumptions, given))
    return all_of(verdicts)
