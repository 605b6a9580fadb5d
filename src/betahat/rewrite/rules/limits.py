"""The rule for limits in probability."""

from __future__ import annotations

from betahat.model import Expr, Plim
from betahat.proof import Undecided
from betahat.proof.limits import without_plims
from betahat.rewrite.known import Known
from betahat.rewrite.rule import rule


@rule("Put its limit for each mean or estimator, since limits pass through continuous functions.", routine=False)
def take_limit(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Plim):
        return None
    try:
        return without_plims([node], known.assumptions)[0][0]
    except Undecided:
        return None
