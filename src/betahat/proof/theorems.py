"""The theorems that are taken as axioms. Everything else is computed, and a verdict names those that it used."""

from __future__ import annotations

from dataclasses import dataclass

from betahat.model import Assumption


@dataclass(frozen=True)
class Theorem(Assumption):
    statement: str


def _theorem(title: str, statement: str) -> Theorem:
    return Theorem(statement, name=title, words=title)


AFFINE_NORMAL = _theorem("the normality of affine functions", "An affine function of a normal vector is normal.")
COCHRAN = _theorem(
    "Cochran's theorem",
    "If z ~ N(0, Σ) and A is symmetric, z'Az is χ² exactly when ΣAΣAΣ = ΣAΣ, and then has tr(AΣ) degrees of freedom.",
)
CRAIG = _theorem(
    "Craig's theorem",
    "If z ~ N(μ, Σ) and AΣB' = 0, any function of Az is independent of any function of Bz.",
)
STUDENT = _theorem("the definition of t", "If Z ~ N(0, 1) and V ~ χ²(m) are independent, Z/√(V/m) ~ t(m).")
FISHER = _theorem("the definition of F", "If U ~ χ²(l) and V ~ χ²(m) are independent, (U/l)/(V/m) ~ F(l, m).")
LARGE_NUMBERS = _theorem(
    "the law of large numbers", "The mean of n i.i.d. terms with a finite mean tends to it in probability."
)
CHEBYSHEV = _theorem(
    "Chebyshev's inequality", "A statistic whose variance tends to zero tends in probability to the limit of its mean."
)
CENTRAL_LIMIT = _theorem(
    "the central limit theorem",
    "For the mean of n i.i.d. terms with a finite variance, √n times its error tends to a normal law of that variance.",
)
SLUTSKY = _theorem(
    "Slutsky's theorem",
    "Limits pass through continuous functions, and a term with a limit in probability acts as that constant.",
)
DELTA_METHOD = _theorem(
    "the delta method",
    "If √n(b − β) tends to N(0, V), √n(g(b) − g(β)) tends to N(0, GVG'), with G the derivative at β.",
)
