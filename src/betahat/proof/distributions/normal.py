"""The normal law: both moments, and an affine function of normal variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.algebra import decide
from betahat.proof.calculus import Lowering, degree
from betahat.proof.laws import Laws
from betahat.proof.prepare import prepare
from betahat.proof.verdict import PROVED, UNDECIDED, Undecided, Verdict, all_of


def _normality(expr: Expr, assumptions: Sequence[Assumption], given: Sequence[Expr]) -> Verdict:
    try:
        claim = prepare([m.Expectation(expr, *given)], assumptions)
        laws = Laws(tuple(claim.facts))
        value = Lowering(laws)(claim.sides[0].arg)
        moment = m.Expectation(value, *given)
        variables = [variable for group in laws.averaged(moment) for variable in group]
        independence = laws.independence(moment).values()
        unknowns = laws.involved(moment) & laws.opaque.keys()
        if unknowns:
            raise Undecided(f"{min(map(m.text, unknowns))} is random, so we can decide this only given its value")
        if any(variable not in laws.normal for variable in variables):
            raise Undecided("the mean and variance are right, but the errors are not assumed to be normal")
        if any(pair <= set(variables) for pair in laws.crossed) or None in independence:
            raise Undecided("the variables are each normal, but need not be jointly normal")
        if degree(value, *variables) > 1 or any(laws.ancestors(variable).difference(given) for variable in variables):
            raise Undecided("it is not an affine function of the normal errors")
    except Undecided as limit:
        return Verdict(UNDECIDED, reason=str(limit))
    used = (*(laws.normal[variable] for variable in variables), *filter(None, independence))
    return Verdict(PROVED, tuple(source for fact in used for source in claim.facts[fact]))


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
