"""What the assumptions say about randomness, gathered by variable."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from betahat.model import Assumption, Expr, HasCovariance, HasMean, IsFixed, IsNormal, IsRandom, Node, free
from betahat.model.operators import Moment
from betahat.model.walk import nodes_of
from betahat.proof.verdict import Undecided

NEEDS_NORMAL = "third and fourth moments of the errors are unknown unless the errors are assumed normal"


class Laws:
    """Variables with a mean have computable moments. The `opaque` ones are random and have none."""

    def __init__(self, assumptions: Sequence[Assumption]) -> None:
        self.means = {fact.variable: fact for fact in assumptions if isinstance(fact, HasMean)}
        self.covariances = {fact.variable: fact for fact in assumptions if isinstance(fact, HasCovariance)}
        self.normal = {fact.variable: fact for fact in assumptions if isinstance(fact, IsNormal)}
        random = {fact.variable: fact for fact in assumptions if isinstance(fact, IsRandom)}
        self.opaque = {variable: fact for variable, fact in random.items() if variable not in self.means}
        self.random = frozenset([*self.means, *self.opaque])
        fixed = (fact for fact in assumptions if isinstance(fact, IsFixed))
        self.fixed = {fact.variable: fact for fact in fixed if fact.variable not in random}

    @cached_property
    def parameters(self) -> frozenset[Expr]:
        """The variables on which a moment depends without naming them."""
        facts = (*self.means.values(), *self.covariances.values())
        return frozenset().union(*(free(fact.operands[1]) for fact in facts))

    def averaged(self, moment: Expr) -> list[Expr]:
        """The variables with a mean that this moment averages over."""
        if not self.parameters.isdisjoint(self.means):
            raise Undecided("the mean or covariance of one random variable depends on another")
        for condition in moment.given:
            if condition not in self.means and not free(condition).isdisjoint(self.means):
                raise Undecided("a moment conditional on a function of the errors is outside what we can decide")
        inside = frozenset().union(*map(free, moment.args[: moment.arity]))
        return [variable for variable in self.means if variable in inside and variable not in moment.given]

    def covariance(self, variable: Expr) -> HasCovariance:
        if variable not in self.covariances:
            raise Undecided(f"nothing is assumed about the covariance of {variable}")
        return self.covariances[variable]

    def random_in(self, expr: Expr) -> frozenset[Expr]:
        """The opaque variables that the value depends on. A moment depends only on what it is conditional on."""
        found = free(expr).intersection(self.opaque)
        if not found or not isinstance(expr, Node) or not expr.operands:
            return found
        return frozenset().union(*map(self.random_in, expr.given if isinstance(expr, Moment) else expr.operands))

    def observed_in(self, *exprs: Expr) -> frozenset[Expr]:
        """The random variables that stand outside every moment."""
        parts = [expr for expr in exprs if not isinstance(expr, Moment) and not self.random.isdisjoint(free(expr))]
        inner = (self.observed_in(*part.operands) for part in parts if isinstance(part, Node))
        return self.random.intersection(parts).union(*inner)

    def names_in(self, *exprs: Expr) -> frozenset[Expr]:
        """The variables of the expressions, with the parameters that their moments do not name."""
        names = frozenset().union(*map(free, exprs))
        hidden = not names.isdisjoint(self.means) and nodes_of(Moment, *exprs)
        return names | self.parameters if hidden else names
