"""What the assumptions say about randomness, gathered by variable."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.model.random import JointlyIndependent
from betahat.proof.symbols import free_in, is_size_or_index
from betahat.proof.verdict import Undecided

NEEDS_NORMAL = "third and fourth moments of the errors are unknown unless the errors are assumed normal"


@dataclass(frozen=True)
class HasCrossCovariance(Assumption):
    """Of two variables that have means."""

    first: Expr
    second: Expr
    covariance: Expr

    def _form(self) -> str:
        return "Cov({}, {}) = {}"


@dataclass(frozen=True)
class Unstated(Assumption):
    """A variable of ours that stands for `meaning`: a moment, or its departure from the model's.

    A trial makes a `least` one as near to zero as the equations allow.
    """

    variable: Expr
    meaning: Any
    least: bool = False

    def _form(self) -> str:
        return "{} is not stated"


@dataclass(frozen=True)
class Drawn(Unstated):
    """A variable of ours that stands for `meaning`, an entry or a row of a sample."""


@dataclass(frozen=True)
class Given(Assumption):
    """The laws of the variable are conditional on another, whether or not they name it."""

    variable: Expr
    condition: Expr

    def _form(self) -> str:
        return "the moments of {} are those given {}"


def _by_variable(assumptions: Iterable[Assumption], kind: type[Assumption]) -> dict[Expr, Any]:
    return {fact.operands[0]: fact for fact in assumptions if type(fact) is kind}


def are_joint(facts: Collection[Assumption]) -> bool:
    """Whether independent pairs are more than pairwise independent."""
    return len({fact.statement if isinstance(fact, JointlyIndependent) else fact for fact in facts}) <= 1


def inside(moment: Expr) -> frozenset[Expr]:
    """The variables of what is averaged."""
    return free_in(moment.args[: moment.arity])


def common_variance(matrix: Expr, covariance: Expr) -> Expr | None:
    """σ², if the covariance of the vec of a matrix is written σ²I. No other is known for a matrix."""
    factors = covariance.args if isinstance(covariance, m.Times) else (covariance,)
    scalars = [factor for factor in factors if m.is_scalar(factor)]
    spherical = [factor for factor in factors if factor not in scalars] == [m.Eye(m.Vec(matrix).rows)]
    return m.times(*scalars) if spherical else None


class Laws:
    """Variables with a mean have computable moments. The `opaque` ones are random, and no mean is known for them."""

    def __init__(self, assumptions: Sequence[Assumption]) -> None:
        self.means = _by_variable(assumptions, m.HasMean)
        self.covariances = _by_variable(assumptions, m.HasCovariance)
        self.normal = _by_variable(assumptions, m.IsNormal)
        self.unstated = _by_variable(assumptions, Unstated)
        self.drawn = _by_variable(assumptions, Drawn)
        self.iid = _by_variable(assumptions, m.IID)
        self.given = [fact for fact in assumptions if isinstance(fact, Given)]
        self.opaque = {v: fact for v, fact in _by_variable(assumptions, m.IsRandom).items() if v not in self.means}
        self.random = frozenset([*self.means, *self.opaque])
        self.fixed = {v: fact for v, fact in _by_variable(assumptions, m.IsFixed).items() if v not in self.random}
        self.crossed = {frozenset(f.operands[:2]): f for f in assumptions if isinstance(f, HasCrossCovariance)}
        pairs = (fact for kind in (m.Independent, JointlyIndependent) for fact in assumptions if isinstance(fact, kind))
        self.independent = {frozenset(fact.operands): fact for fact in pairs}
        self._ancestors: dict[Expr, frozenset[Expr]] = {}

    @cached_property
    def parameters(self) -> frozenset[Expr]:
        """The variables on which a moment depends without naming them."""
        facts = (*self.means.values(), *self.covariances.values(), *self.crossed.values(), *self.given)
        return frozenset().union(*(m.free(fact.operands[-1]) for fact in facts))

    @cached_property
    def meanings(self) -> dict[Expr, Expr]:
        """What each variable of ours stands for."""
        return {variable: fact.meaning for variable, fact in (self.unstated | self.drawn).items()}

    def between(self, firsts: Iterable[Expr], seconds: Collection[Expr]) -> list[Assumption] | None:
        """The facts by which some variables are together independent of the others together, if that is stated."""
        return self._stated([frozenset((first, second)) for first in firsts for second in seconds])

    def among(self, variables: Iterable[Expr]) -> list[Assumption] | None:
        """The facts by which the variables are mutually independent, if that is stated."""
        return self._stated([frozenset(pair) for pair in combinations(variables, 2)])

    def _stated(self, pairs: Sequence[frozenset[Expr]]) -> list[Assumption] | None:
        facts: list[Assumption] = [self.independent[pair] for pair in pairs if pair in self.independent]
        return facts if len(facts) == len(pairs) and are_joint(facts) else None

    @cached_property
    def independent_classes(self) -> list[list[Expr]]:
        """The opaque variables in classes, such that no two that are independent share one."""
        classes: list[list[Expr]] = []
        for variable in self.opaque:
            fits = (own for own in classes if all(self.between([variable], [other]) is None for other in own))
            if own := next(fits, None):
                own.append(variable)
            else:
                classes.append([variable])
        return classes

    def jointly(self, outcomes: Sequence[Mapping[Expr, Any]], names: Collection[Expr]) -> Sequence[Mapping[Expr, Any]]:
        """Equally likely values of the variables, with each class taking its own independently of the others."""
        classes = [own for own in self.independent_classes if any(variable in names for variable in own)]
        if len(classes) < 2:
            return outcomes
        parts = ([{name: outcome[name] for name in own if name in outcome} for outcome in outcomes] for own in classes)
        return [dict(ChainMap(*chosen)) for chosen in product(*parts)]

    def ancestors(self, variable: Expr) -> frozenset[Expr]:
        """The random variables that its mean and covariance are conditional on, directly or through others."""
        if variable not in self._ancestors:
            self._ancestors[variable] = frozenset([variable])
            laws = [table[variable] for table in (self.means, self.covariances) if variable in table]
            laws += [fact for fact in self.given if fact.variable == variable]
            parents = self.random.intersection(name for law in laws for name in m.free(law.operands[1]))
            self._ancestors[variable] = parents.union(*map(self.ancestors, parents))
        elif variable in self._ancestors[variable]:
            raise Undecided(f"the mean or covariance of {m.text(variable)} depends on {m.text(variable)} itself")
        return self._ancestors[variable]

    def involved(self, moment: Expr) -> frozenset[Expr]:
        """The random variables that a moment averages over."""
        own = (self.random & inside(moment)).difference(moment.given)
        return own.union(*map(self.ancestors, own)).difference(moment.given)

    def averaged(self, moment: Expr) -> list[list[Expr]]:
        """The variables with a mean that the moment averages over, in groups to take in turn, descendants first."""
        involved = self.involved(moment)
        variables = sorted((v for v in self.means if v in involved), key=lambda v: -len(self.ancestors(v)))
        for name in self.means.keys() & free_in(moment.given) if variables else ():
            tied = any(v in self.ancestors(name) or frozenset((v, name)) in self.crossed for v in variables)
            if tied or name not in moment.given:
                raise Undecided(f"a moment conditional on a function of {m.text(name)} is outside what we can decide")
        if not any(pair <= involved for pair in self.crossed):
            return [[variable] for variable in variables]
        if any(map(self.ancestors, variables)):
            raise Undecided("we cannot combine a covariance between variables with moments that are conditional")
        return [variables]

    def independence(self, moment: Expr) -> dict[frozenset[Expr], Assumption | None]:
        """The pairs that averaging by the laws takes to be independent, each with the fact that says so, if any.

        Where only pairs are stated, all their variables together are listed too, with no fact.
        """
        involved = self.involved(moment)
        others = involved | (self.random & free_in(moment.given))
        found: dict[frozenset[Expr], Assumption | None] = {}
        for first, second in combinations([v for v in (*self.means, *self.opaque) if v in others], 2):
            pair = frozenset((first, second))
            if not involved.isdisjoint(pair & self.means.keys()) and pair not in self.crossed:
                conditional = self._is_given(first, second, moment) or self._is_given(second, first, moment)
                if not conditional or pair in self.independent:
                    found[pair] = self.independent.get(pair)
        if not are_joint([fact for fact in found.values() if fact]):
            found[frozenset().union(*found)] = None
        return found

    def _is_given(self, variable: Expr, other: Expr, moment: Expr) -> bool:
        """E(w | u) and E(u | x) give E(w) in turn, but say nothing of E(wx)."""
        ancestors = self.ancestors(variable)
        stated = {fact.condition for fact in self.given if fact.variable == variable}
        if other in ancestors and stated and other not in stated:
            beside = (self.random & moment.free) - ancestors - {variable}
            return other not in moment.free and not any(other in self.ancestors(each) for each in beside)
        return other in ancestors

    def covariance(self, first: Expr, second: Expr) -> tuple[Expr, Assumption] | None:
        """Cov(first, second), with the fact that gives it; None for two variables that are taken to be independent."""
        if first == second:
            if first not in self.covariances:
                raise Undecided(f"nothing is assumed about the covariance of {m.text(first)}")
            return self.covariances[first].covariance, self.covariances[first]
        if fact := self.crossed.get(frozenset((first, second))):
            return fact.covariance if fact.first == first else m.Transposed(fact.covariance), fact
        return None

    def random_in(self, expr: Expr) -> frozenset[Expr]:
        """The random variables that the value depends on. A moment depends only on what it is conditional on."""
        found = m.free(expr) & self.random
        if not found or not isinstance(expr, m.Node) or not expr.operands:
            return found
        return frozenset().union(*map(self.random_in, expr.given if isinstance(expr, Moment) else expr.operands))

    def observed_in(self, *exprs: Expr) -> frozenset[Expr]:
        """The random variables that stand outside every moment."""
        parts = [expr for expr in exprs if not isinstance(expr, Moment) and not self.random.isdisjoint(m.free(expr))]
        inner = (self.observed_in(*part.operands) for part in parts if isinstance(part, m.Node))
        return self.random.intersection(parts).union(*inner)

    def names_in(self, *exprs: Expr) -> frozenset[Expr]:
        """The variables of the expressions, with the parameters that their moments do not name."""
        names = free_in(exprs)
        hidden = not names.isdisjoint(self.means) and m.nodes_of(Moment, *exprs)
        return names | self.parameters if hidden else names

    def undeclared(self, names: Iterable[Expr]) -> list[Expr]:
        """Those that are not counts, and that nothing says are random, fixed or a parameter."""
        rest = (name for name in names if name not in self.random | self.parameters and name not in self.fixed)
        return sorted((name for name in rest if not is_size_or_index(name)), key=str)
