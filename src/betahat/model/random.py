"""How data arise: a random variable, with whatever is known of its law."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.assumptions import IID, Assumption, Equal, Independent, IsNormal, IsRandom
from betahat.model.atoms import Variable
from betahat.model.base import Expr, free, shape, written
from betahat.model.operators import E, Var
from betahat.model.text import text


@dataclass(frozen=True)
class JointlyIndependent(Independent):
    """One of the pairs that a single `statement` makes independent. Pairs that are stated apart say less than it."""

    statement: str


@dataclass(frozen=True)
class IsNormalGiven(IsNormal):
    given: tuple[Any, ...]

    def _form(self) -> str:
        return "{} is normal given " + ", ".join(map(text, self.given))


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
        conditions = free(E(0, self.given)) if self.iid else frozenset()
        if any(shape(name)[0] != shape(self.variable)[0] and not name.is_integer for name in conditions):
            raise BetahatError(
                f"entries of {text(self.variable)} that share a condition are not i.i.d.; "
                "leave out iid= and state the moments of the whole column"
            )
        self.assumptions  # noqa: B018  Their shapes are checked here.

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        subject = self.variable.at(sp.Symbol("i", integer=True)) if self.iid else self.variable
        moments = [(moment, value) for moment, value in ((E, self.mean), (Var, self.covariance)) if value is not None]
        given = E(subject, self.given).given
        return (
            (IID if self.iid else IsRandom)(self.variable),
            *(Equal(moment(subject, self.given), value) for moment, value in moments),
            *[IsNormalGiven(self.variable, given) if given else IsNormal(self.variable)] * self.normal,
        )


class MutuallyIndependent:
    """`MutuallyIndependent(u, v, w, …)`: each is independent of all the others together."""

    def __init__(self, *variables: Any) -> None:
        self.variables = parts = [written(variable) for variable in variables]
        words = f"{', '.join(map(text, parts))} are mutually independent"
        self.assumptions = tuple(JointlyIndependent(u, v, words, words=words) for u, v in combinations(parts, 2))

    def __repr__(self) -> str:
        return f"MutuallyIndependent({', '.join(map(text, self.variables))})"
