"""Second moments that nothing determines, as the variances and covariances in which a textbook gives a result."""

from __future__ import annotations

from betahat.model import Cov, E, Expectation, Expr, Var, is_scalar, nodes_of, replace
from betahat.rewrite.cost import weight
from betahat.rewrite.monomials import term_of


def _central(moment: Expr) -> Expr:
    """E(uv) = Cov(u, v) + E(u)E(v)."""
    term, given = term_of(moment.arg), list(moment.given)
    factors = [base for base, power in term.powers for _ in range(power if power in (1, 2) else 3)]
    if term.word or term.number != 1 or len(factors) != 2 or any(weight(factor) > 1 for factor in factors):
        return moment
    u, v = factors
    return (Var(u, given) if u == v else Cov(u, v, given)) + E(u, given) * E(v, given)


def in_central_moments(form: Expr) -> Expr:
    return replace(form, {moment: _central(moment) for moment in nodes_of(Expectation, form) if is_scalar(moment)})
