"""The two criteria for forms in z ~ N(0, Σ), stated by tangents so that no matrix has to be read off a formula.

The tangents of z'Az at Σu and of z'Bz at Σv have covariance 4u'ΣAΣBΣv. So Craig's criterion is that this is zero, and
Cochran's is that with B = A and v = u it is four times the form at Σu. Both hold with linear terms too, and for forms
of degree two at most both are necessary.
"""

from __future__ import annotations

import sympy as sp

from betahat import model as m
from betahat.model import Expr
from betahat.proof.distributions.normals import Normals, Refuted, is_ours
from betahat.proof.verdict import Undecided

LONGEST_SHOWN = 60
RECENTRE = "centre it, or assume the null hypothesis"


def differs(normals: Normals, moment: str, value: Expr, law: m.Distribution, wanted: Expr) -> str:
    """Such as "its mean is n − p, and that of χ²(n) is n"."""
    try:
        found = m.text(normals.claim.shown(normals.reduced(value)))
    except Undecided:
        found = "#"
    if "#" in found or len(found) > LONGEST_SHOWN:
        return f"its {moment} is not {m.text(wanted)}, as that of {law} is"
    return f"its {moment} is {found}, and that of {law} is {m.text(wanted)}"


def _spread(normals: Normals, form: Expr) -> Expr:
    tangent = normals.tangent(form, "u")
    return m.Over(normals.covariance(tangent, tangent), 4)


def require_chi_square(normals: Normals, form: Expr, df: Expr) -> None:
    law, mean = m.ChiSquare(df), normals.mean(form)
    off_centre = "it is not 0 when the normal variables equal their means, so it is not a central χ²"
    not_idempotent = "its mean is right, but its matrix A does not satisfy ΣAΣAΣ = ΣAΣ, where Σ is the covariance"
    normals.require(normals.at(form, None), sp.S.Zero, lambda: f"{off_centre}; {RECENTRE}")
    normals.require(mean, df, lambda: differs(normals, "mean", mean, law, df))
    normals.require(_spread(normals, form), normals.at(form, "u"), lambda: not_idempotent)


def scaled_chi_square(normals: Normals, form: Expr, role: str) -> tuple[Expr, Expr]:
    """The c and the degrees of freedom for which the form is c times a χ². Raises `Undecided` if we find none."""
    scale = normals.reduced(m.Over(_spread(normals, form), normals.at(form, "u")))
    if not any(map(is_ours, m.free(scale))):
        df = normals.reduced(m.Over(normals.mean(form), scale))
        try:
            require_chi_square(normals, m.Over(form, scale), df)
            return scale, df
        except Refuted:
            pass
    raise Undecided(f"{role} is not a multiple of a central χ² variable, as far as we can show")


def require_independent(normals: Normals, first: Expr, second: Expr, otherwise: str) -> None:
    """Of two scalar forms."""
    covariance = normals.covariance(normals.tangent(first, "u"), normals.tangent(second, "v"))
    normals.require(covariance, sp.S.Zero, lambda: otherwise)
