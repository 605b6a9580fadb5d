"""The names of other fits. They look like the model's own, so a closed form says what they stand for."""

from __future__ import annotations

from betahat.model import Expr, Named
from betahat.model.terms import parts_of
from betahat.rewrite.known import Known
from betahat.rewrite.names import quantities


def of_other_fits(expr: Expr, known: Known) -> list[Expr]:
    own = quantities(known.model) if known.model else frozenset()
    usual = {name.name for name in own} - {"epsilon", "y_bar", "x_bar"}
    return [part for part in parts_of(expr) if isinstance(part, Named) and part.name in usual and part not in own]
