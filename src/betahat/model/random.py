"""How data arise: a random variable, with whatever is known of its law."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.assumptions import IID, Assumption, Equal, Independent, IsNormal, IsRandom
from betahat.model.atoms import Variable
from betahat.model.base import Expr, written
from betahat.model.operators import E, Var


@dataclass(frozen=True)
class Random:
    """The moments and the normality hold `given` some other variables. With `iid`, the moments are those of one entry.

    Nothing is independent of it unless that is stated too.
    """

    variable: Expr
    mean: Any = None
    covariance: Any = None
    _: KW_ONLY
    normal: bool = False
    given: Any = None
    iid: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.variable, (Variable, sp.Symbol)):
            raise BetahatError(f"only a variable can be declared random, not {self.variable!r}")
        self.assumptions  # noqa: B018  Their shapes are checked here.

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        subject = self.variable.at(sp.Symbol("i", integer=True)) if self.iid else self.variable
        moments = [(moment, value) for moment, value in ((E, self.mean), (Var, self.covariance)) if value is not None]
        return (
            (IID if self.iid else IsRandom)(self.variable),
            *(Equal(moment(subject, self.given), value) for moment, value in moments),
            *[IsNormal(self.variable)] * self.normal,
        )


class MutuallyIndependent:
    """`MutuallyIndependent(u, v, w, …)`."""

    def __init__(self, *variables: Any) -> None:
        self.assumptions = tuple(Independent(*pair) for pair in combinations(map(written, variables), 2))
