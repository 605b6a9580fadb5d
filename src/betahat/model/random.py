"""How data arise: a random variable, with whatever is known of its law."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import sympy as sp

from betahat.errors import BetahatError
from betahat.model.algebra import Over, Times, Transposed, minus, times
from betahat.model.assumptions import IID, Assumption, Equal, Independent, IsNormal, IsRandom
from betahat.model.atoms import Variable
from betahat.model.base import Expr, free, is_scalar, shape, written
from betahat.model.distributions import Distribution
from betahat.model.operators import Covariance, E, Moment, Var
from betahat.model.text import text


@dataclass(frozen=True)
class JointlyIndependent(Independent):
    """One of the pairs that a single `statement` makes independent. Pairs that are stated apart say less than it."""

    statement: str


@dataclass(frozen=True)
class IsNormalGiven(IsNormal):
    given: tuple[Expr, ...]

    def _form(self) -> str:
        return "{} is normal given " + ", ".join(map(text, self.given))


@dataclass(frozen=True)
class JointlyNormal(Assumption):
    """Two scalar variables have a bivariate normal law, which is more than that each is normal."""

    first: Expr
    second: Expr

    def _form(self) -> str:
        return "{} and {} are jointly normal"


@dataclass(frozen=True)
class HasLaw(Assumption):
    """`HasLaw(U, ChiSquare(df))`, of a scalar variable. Nothing is independent of it unless that is stated too."""

    variable: Expr
    law: Distribution

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.law, Distribution) or not all(map(is_scalar, self.operands)):
            raise BetahatError(f"the law of {text(self.variable)} must be that of a scalar, such as ChiSquare(df)")

    @cached_property
    def operands(self) -> tuple[Expr, ...]:
        return self.variable, *self.law.parameters

    def mapped(self, change: Callable[[Expr], Expr]) -> HasLaw:
        variable, *parameters = new = tuple(map(change, self.operands))
        law = Distribution(self.law.name, *parameters)
        return self if new == self.operands else replace(self, variable=variable, law=law)

    @property
    def phrase(self) -> tuple[Any, ...]:
        return self.variable, " has the law ", self.law

    def __str__(self) -> str:
        return self.words or f"{text(self.variable)} ~ {self.law}"


@dataclass(frozen=True)
class Innovations(Assumption):
    """Each entry is uncorrelated with the earlier values of the series; if the entries are i.i.d., independent too."""

    variable: Expr
    series: Expr

    def _form(self) -> str:
        return "each {} is unrelated to earlier values of {}"


@dataclass(frozen=True)
class Stationary(Assumption):
    """The mean and the variance of the series are the same at every date."""

    series: Expr

    def _form(self) -> str:
        return "{} is stationary"


@dataclass(frozen=True)
class StartsAt(Assumption):
    """The value at date 0, from which its recursion gives the first entry."""

    series: Expr
    value: Expr

    def _form(self) -> str:
        return "{} starts at {}"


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
        if self.iid and not isinstance(self.variable, Variable):
            raise BetahatError(f"{text(self.variable)} is a single value; iid= is for a Variable with several entries")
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


def moment_at(moment: Expr, values: Mapping[Expr, Expr | int]) -> Expr:
    """`moment_at(E(w, [f, s]), {f: 0})` is E(w | f = 0, s), for scalars that are assumed `Binary`.

    With d the indicator of the event, that is E(dw | s)/E(d | s).
    """
    if not isinstance(moment, Moment) or not values or any(v not in (0, 1) for v in values.values()):
        raise BetahatError("a moment can be taken only at the values 0 and 1 of variables that have no others")
    event = times(*(name if value == 1 else minus(1, name) for name, value in values.items()))
    given = [condition for condition in moment.given if condition not in values]

    def mean(expr: Expr) -> Expr:
        return Over(E(Times(event, expr), given), E(event, given))

    if not isinstance(moment, Covariance):
        return mean(moment.arg)
    first, second = moment.pair
    return minus(mean(Times(first, Transposed(second))), Times(mean(first), Transposed(mean(second))))
