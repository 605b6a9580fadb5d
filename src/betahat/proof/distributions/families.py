"""Whether a statistic has a normal, χ², t or F law.

A refutation is certain. Over an independent χ² variable, the tails of a ratio fix its degrees of freedom, and its law
then fixes that of the numerator. A numerator that depends on that variable adds an independent term to t, or takes
from the variance of log F, so neither law can result.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Distribution, Expr
from betahat.model.base import described
from betahat.proof.distributions.normals import Normals, Refuted, argued, listed, restated
from betahat.proof.distributions.quadratic import (
    RECENTRE,
    differs,
    require_chi_square,
    require_independent,
    scaled_chi_square,
)
from betahat.proof.distributions.quotients import Quotient, quotient
from betahat.proof.theorems import AFFINE_NORMAL, COCHRAN, CRAIG, FISHER, STUDENT
from betahat.proof.verdict import PROVED, WRONG, Undecided, Verdict

_DEPENDENT = "its numerator and denominator are not independent"


def _other_family(normals: Normals, what: str, law: Distribution) -> NoReturn:
    """The equation shows that the statistic has a value, under assumptions that can be met."""
    normals.require(normals.values[0], normals.values[0], lambda: "")
    raise Refuted(Verdict(WRONG, reason=f"it is {what}, so its law is not {law}"))


def _require_normal(normals: Normals, form: Expr, law: Distribution) -> None:
    mean, variance = normals.mean(form), normals.covariance(form, form)
    normals.require(mean, law.parameters[0], lambda: differs(normals, "mean", mean, law, law.parameters[0]))
    normals.require(variance, law.parameters[1], lambda: differs(normals, "variance", variance, law, law.parameters[1]))


def _polynomial(normals: Normals, form: Expr, law: Distribution) -> list[Assumption]:
    if law.name == "N" and normals.degree(form) == 2:  # The squares may cancel.
        form = normals.simplified(form)
    affine = normals.degree(form) in (0, 1)
    if affine and law.name == "N":
        _require_normal(normals, form, law)
        return [AFFINE_NORMAL]
    if affine:
        _other_family(normals, "normal, as an affine function of normal variables", law)
    if law.name == "chi2":
        require_chi_square(normals, form, *law.parameters)
        return [COCHRAN]
    if law.name != "N":
        _other_family(normals, "a quadratic form in normal variables, with no random denominator", law)
    if not m.is_scalar(form):
        raise Undecided("it is not an affine function of normal variables")
    scaled_chi_square(normals, form, "it is not affine in the normal variables, and")
    _other_family(normals, "a multiple of a χ² variable", law)


def _independent_parts(normals: Normals, ratio: Quotient, bottom: Expr, law: Distribution) -> None:
    """Dependence refutes only t and F, and F only if both parts are χ²."""
    try:
        require_independent(normals, ratio.top, bottom, _DEPENDENT)
    except Refuted as failure:
        if law.name != ("t" if ratio.studentised else "F"):
            raise Undecided(_DEPENDENT) from failure
        if not ratio.studentised:
            scaled_chi_square(normals, ratio.top, f"{_DEPENDENT}, and the numerator")
        raise


def _ratio(normals: Normals, ratio: Quotient, bottom: Expr, law: Distribution) -> list[Assumption]:
    scale, df = scaled_chi_square(normals, bottom, "its denominator")
    _independent_parts(normals, ratio, bottom, law)
    if law.name != ("t" if ratio.studentised else "F"):
        if not ratio.studentised:
            scaled_chi_square(normals, ratio.top, "its numerator")
        what = "a normal variable over the root of a χ² one" if ratio.studentised else "a ratio of χ² variables"
        _other_family(normals, what, law)
    _require_freedom(normals, "denominator", df, law.parameters[-1])
    factor = m.Over(ratio.scale, m.times(scale, df))
    if ratio.studentised:
        _require_standard(normals, ratio.top, factor)
        return [AFFINE_NORMAL, COCHRAN, CRAIG, STUDENT]
    _require_mean_square(normals, m.times(factor, ratio.top), law.parameters[0])
    return [COCHRAN, CRAIG, FISHER]


def _require_freedom(normals: Normals, part: str, df: Expr, claimed: Expr) -> None:
    found = m.text(normals.claim.shown(df))
    normals.require(df, claimed, lambda: f"the degrees of freedom of its {part} are {found}, not {m.text(claimed)}")


def _require_mean_square(normals: Normals, form: Expr, df: Expr) -> None:
    """That it is a χ² over its degrees of freedom. Those are the plainest thing to fault, if they are wrong."""
    try:
        require_chi_square(normals, m.times(df, form), df)
    except Refuted as failure:
        with suppress(Undecided):
            _require_freedom(normals, "numerator", scaled_chi_square(normals, form, "it")[1], df)
        found, written = failure.args[0], "written as (U/l)/(V/m), with V ~ χ²(m), it has the wrong U"
        raise Refuted(replace(found, reason=f"{written}: {found.reason}")) from None


def _require_standard(normals: Normals, form: Expr, factor: Expr) -> None:
    """Of the linear form times the root of the factor."""
    variance = m.times(factor, normals.covariance(form, form))
    written, law = "written as Z/√(V/m), with V ~ χ²(m), it has the wrong Z", m.Normal(0, 1)
    normals.require(normals.mean(form), sp.S.Zero, lambda: "its numerator has a mean that is not 0; " + RECENTRE)
    normals.require(variance, sp.S.One, lambda: f"{written}: {differs(normals, 'variance', variance, law, sp.S.One)}")


def _argument(name: str, normals: Normals) -> list[Assumption]:
    statistic, *parameters = normals.values
    law, found = Distribution(name, *parameters), quotient(normals, statistic)
    if given := normals.given.intersection(name for part in parameters for name in m.free(part)):
        normals.grounds.append(Verdict(PROVED, conditions=(f"the law is conditional on {listed(given)}",)))
    if found.bottom is not None:
        return _ratio(normals, found, found.bottom, law)
    return _polynomial(normals, statistic if found.top is statistic else m.times(found.scale, found.top), law)


def _check_shape(statistic: Expr, law: Distribution) -> None:
    rows, cols = m.shape(statistic)
    sizes = {m.shape(part)[0] for part in law.parameters if part != 0}
    if cols != 1 or sizes - {rows}:
        raise m.ShapeError(f"{described(statistic)} cannot have the law {law}: their shapes differ")


def decide_law(statistic: Expr, law: Distribution, assumptions: Sequence[Assumption]) -> Verdict:
    """The law holds given every random variable that is not normal, and outright if its parameters are free of them."""
    _check_shape(statistic, law)
    claim = restated([statistic, *law.parameters], assumptions)
    given = frozenset().union(*map(claim.laws.random_in, claim.sides[1:]))
    return argued(claim, partial(_argument, law.name), list(given))
