"""The normal vectors in a statement. Once every other random variable is given, their moments are plain algebra.

Invariant: the centred vectors are independent and jointly normal, given the variables in `given`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.operators import Moment
from betahat.proof import algebra
from betahat.proof.calculus import Lowering, degree, differential, shaped
from betahat.proof.distributions.quantiles import defined
from betahat.proof.laws import Given, HasCrossCovariance, Laws, common_variance
from betahat.proof.normal.attempts import reduced
from betahat.proof.restating.prepare import prepare
from betahat.proof.restating.prepared import Prepared, Sources
from betahat.proof.symbols import free_in
from betahat.proof.verdict import PROVED, UNDECIDED, WRONG, Undecided, Verdict, all_of

_LAWS = (m.HasMean, m.HasCovariance, HasCrossCovariance, m.IsNormal, m.IsRandom, m.IsFixed, m.Independent, m.IID, Given)


class Refuted(Exception):
    """An equation without which the statement cannot hold has failed. Its argument is the verdict."""


class NotNormal(Undecided):
    pass


def listed(variables: Iterable[Expr]) -> str:
    return " and ".join(sorted(map(m.text, variables)))


def restated(exprs: Sequence[Expr], assumptions: Sequence[Assumption]) -> Prepared:
    """As a claim about the means and covariances of their variables would be."""
    exprs, assumptions, _ = defined(exprs, assumptions)
    if others := m.nodes_of((m.Plim, m.Probability, m.Quantile), *exprs):
        raise Undecided(f"we cannot find the law of something with {m.text(others[0])} in it")
    names = sorted((name for name in free_in(exprs) if not name.is_integer), key=str)
    normal = [fact.variable for fact in assumptions if isinstance(fact, m.IsNormal)]
    lawful = (fact.variable for fact in assumptions if isinstance(fact, m.HasLaw))
    squared = {node.base for node in m.nodes_of(m.Power, *lawful)}  # A law of s² gives s no mean.
    moments = [m.Expectation(name) for name in names if name not in squared]
    moments += [m.Variance(v) for v in normal if m.shape(v)[1] == 1]
    claim = prepare([*exprs, *moments], assumptions)
    del claim.sides[len(exprs) :]
    if doubtful := set(claim.doubtful).intersection(names):
        raise Undecided(f"it turns on whether {listed(doubtful)} is random or fixed; say which")
    return claim


def involved(laws: Laws, *exprs: Expr) -> frozenset[Expr]:
    """The random variables in them, with those that their laws are conditional on."""
    return frozenset().union(*(laws.involved(m.Expectation(expr)) for expr in exprs))


class Normals:
    """`values` are the sides of the claim, with their moments worked out. `grounds` collects what has been proved.

    `general` says that a counterexample settles the statement: nothing was set aside, and what is given may be
    a constant.
    """

    def __init__(self, claim: Prepared, given: Iterable[Expr] = ()) -> None:
        laws, lower = claim.laws, Lowering(claim.laws)
        moments = {node: lower(node) for node in m.nodes_of(Moment, *claim.sides)}
        self.claim, self.values = claim, [lower(side) for side in claim.sides]
        if unknown := m.nodes_of(Moment, *self.values):
            raise Undecided(f"{m.text(unknown[0])} is not known")
        random = involved(laws, *self.values)
        normal = {v for v in random if v in laws.normal and v in laws.means and v in laws.covariances}
        normal -= {
            v for v in normal if m.shape(v)[1] != 1 and common_variance(v, laws.covariances[v].covariance) is None
        }
        spreads = (laws.covariances[v].covariance for v in normal)
        self.given = involved(laws, *given, *(random - normal), *spreads)
        self.variables = sorted(normal - self.given, key=lambda v: (len(laws.ancestors(v)), str(v)))
        if not self.variables:
            raise NotNormal(_why_not_normal(random, laws))
        own = [table[v] for v in self.variables for table in (laws.means, laws.covariances, laws.normal)]
        names = frozenset().union(*map(m.free, self.values), *(law.names for law in own))
        used = {*own, *lower.used, *self._independence(laws), *(laws.fixed[v] for v in names if v in laws.fixed)}
        self.grounds = [Verdict(PROVED, self._sources(fact for fact in claim.facts if fact in used) + claim.spent)]
        self.general = not (claim.partial or claim.replaced) and self.given <= laws.opaque.keys()
        self.facts: dict[Assumption, Sources] = {}
        for fact in claim.facts:
            if not isinstance(fact, _LAWS):
                self._assume(fact, Lowering(laws))
        self._centre(laws)
        if moments:  # Or a condition would show a variance as the sum that it was lowered to.
            moments = {node: self.simplified(value) for node, value in moments.items()}
            self.values = [lower(m.replace(side, moments)) for side in claim.sides]

    def _sources(self, facts: Iterable[Assumption]) -> Sources:
        return tuple(source for fact in facts for source in self.claim.facts.get(fact, ()))

    def _independence(self, laws: Laws) -> list[Assumption | None]:
        moment = m.Expectation(m.plus(*map(m.Norm, self.variables)), *sorted(self.given, key=str))
        laws.averaged(moment)
        found = laws.independence(moment)
        for pair in (*laws.crossed, *found):
            if not found.get(pair) and pair <= {*self.variables, *self.given} and not pair <= self.given:
                raise Undecided(f"{listed(pair)} need not be independent, nor jointly normal")
        return list(found.values())

    def _assume(self, fact: Assumption, lower: Lowering) -> None:
        plain = fact.mapped(lower)
        if m.nodes_of((Moment, m.Plim), *plain.operands) or not plain.names.isdisjoint(self.variables):
            self.general = False
        else:
            self.facts[plain] = self._sources([fact, *(law for law in self.claim.facts if law in lower.used)])

    def _centre(self, laws: Laws) -> None:
        self.spreads: dict[Expr, Expr] = {}  # The covariance of each centred vector.
        self._parts: dict[Expr, Expr] = {}
        for place, v in enumerate(self.variables):
            noise = m.Variable(f"#z{place}", *m.shape(v))
            self._parts[v] = m.Plus(self.centred(laws.means[v].mean), noise)
            self.spreads[noise] = shaped(laws.covariances[v].covariance, m.Variance(m.Vec(noise)))
        own = [law for z, cov in self.spreads.items() for law in (m.HasMean(z, sp.S.Zero), m.HasCovariance(z, cov))]
        pairs = m.MutuallyIndependent(*self.spreads).assumptions
        self.lower = Lowering(Laws([*own, *map(m.IsNormal, self.spreads), *pairs]))

    def centred(self, expr: Expr) -> Expr:
        """With each normal variable as its mean plus a centred vector."""
        return m.replace(expr, self._parts)

    def degree(self, expr: Expr) -> int | None:
        """An upper bound; None for what is not a polynomial in the normal vectors."""
        try:
            return degree(self.centred(expr), *self.spreads)
        except Undecided:
            return None

    def mean(self, form: Expr) -> Expr:
        return self.lower(m.Expectation(self.centred(form)))

    def covariance(self, first: Expr, second: Expr) -> Expr:
        return self.lower(m.Covariance(self.centred(first), self.centred(second)))

    def _point(self, name: str) -> dict[Expr, Expr]:
        """Any value that the centred vectors can take: Σu, which matters where Σ is singular."""
        spreads = {z: spread if z.cols == 1 else common_variance(z, spread) for z, spread in self.spreads.items()}
        return {z: m.Times(spread, m.Variable(z.name + name, *z.shape)) for z, spread in spreads.items()}

    def at(self, form: Expr, point: str | None) -> Expr:
        """Its value at the point of this name, or at the mean."""
        values = self._point(point) if point else {z: m.Zeros(*z.shape) for z in self.spreads}
        return m.replace(self.centred(form), values)

    def tangent(self, form: Expr, point: str) -> Expr:
        """The linear form that touches it at the point. That of z'Az at Σu is 2u'ΣAz."""
        moves = {z: m.Variable(f"{z.name}'", *z.shape) for z in self.spreads}
        slope = m.plus(*(differential(self.centred(form), z, move) for z, move in moves.items()))
        return m.replace(slope, self._point(point) | {move: z for z, move in moves.items()})

    def reduced(self, expr: Expr) -> Expr:
        """A normal form, which is only a guess until an equation with it is decided."""
        return reduced(expr, tuple(self.facts))

    def simplified(self, expr: Expr) -> Expr:
        found = self.reduced(expr)
        if verdict := self.decide(expr, found):
            self.grounds.append(verdict)
        return found if verdict else expr

    def decide(self, lhs: Expr, rhs: Expr) -> Verdict:
        """Our own vectors are left out of a counterexample."""
        verdict = algebra.decide(lhs, rhs, tuple(self.facts))
        if example := verdict.counterexample:
            values = {name: value for name, value in example.values.items() if not is_ours(name)}
            return replace(verdict, counterexample=replace(example, values=values))
        return replace(verdict, used=tuple(source for fact in verdict.used for source in self.facts[fact]))

    def require(self, lhs: Expr, rhs: Expr, otherwise: Callable[[], str]) -> None:
        """An equation that the statement implies. Raises `Refuted`, with that reason, or `Undecided`."""
        verdict = self.decide(lhs, rhs)
        if verdict.status == WRONG:
            raise Refuted(replace(verdict, reason=verdict.reason or otherwise()))
        if not verdict:
            raise Undecided(f"an equation that it needs is not proved: {verdict.reason}")
        self.grounds.append(verdict)

    def verdict(self, argument: Callable[[Normals], Iterable[Assumption]]) -> Verdict:
        """The argument returns the theorems that it used, or raises."""
        try:
            theorems = argument(self)
        except Refuted as failure:
            found = failure.args[0]
            doubt = f"given {listed(self.given)}" if self.given else "unless an assumption that we cannot use helps"
            return found if self.general else Verdict(UNDECIDED, reason=f"{doubt}, {found.reason}")
        except Undecided as limit:
            return Verdict(UNDECIDED, reason=str(limit))
        return all_of(self.grounds, *theorems)


def is_ours(name: Expr) -> bool:
    return isinstance(name, m.Variable) and name.name.startswith("#")


def _why_not_normal(random: frozenset[Expr], laws: Laws) -> str:
    if any(laws.means[v].name for v in random if v in laws.means and v not in laws.normal):
        return "the errors are not assumed to be normal"
    if others := [v for v in random if not all(v in table for table in (laws.normal, laws.means, laws.covariances))]:
        return f"no normal law, with a mean and a covariance, is assumed for {listed(others)}"
    return f"a parameter of the law is random, through {listed(random)}" if random else "nothing in it is random"


def argued(claim: Prepared, argument: Callable[[Normals], Iterable[Assumption]], given: Sequence[Expr] = ()) -> Verdict:
    """A normal variable in the mean of another is first taken as one of the normal vectors, and then as given."""
    normals = Normals(claim, given)
    verdict = normals.verdict(argument)
    parents = frozenset().union(*map(claim.laws.ancestors, normals.variables)) - normals.given
    if verdict.status == UNDECIDED and parents:
        return Normals(claim, [*given, *parents]).verdict(argument) or verdict
    return verdict
