"""The limit of a statistic under some assumptions, among which there may be other limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.algebra import zero_like
from betahat.model.base import ONE
from betahat.model.operators import Moment
from betahat.proof import algebra, theorems
from betahat.proof.facts import found_in, operands_of
from betahat.proof.laws import Laws
from betahat.proof.limits.expansion import Expansion, Known, Unknown
from betahat.proof.limits.normal import letters, moments
from betahat.proof.limits.rows import halves, is_long
from betahat.proof.limits.sample import Sample, assumed_limit, observed, with_iid_rows
from betahat.proof.limits.series import Noise, Series, added, exact, inverse, linear, negated, product, put
from betahat.proof.normal.attempts import reduced, vanishes
from betahat.proof.restating import prepare
from betahat.proof.restating.randomness import is_errors
from betahat.proof.verdict import UNDECIDED, WRONG, Undecided, Verdict, all_of


class NoLimit(Undecided):
    """The statistic has a limit only if `obstacle` is zero, and a counterexample shows that it need not be."""

    def __init__(self, reason: str, obstacle: Expr) -> None:
        super().__init__(reason)
        self.obstacle = obstacle


def _multiplied_out(expr: Expr, facts: Sequence[Assumption]) -> Expr:
    """In terms of the errors, so that what cancels exactly, as β does in β̂ − β, is gone before any limit is taken."""
    hidden = letters(m.nodes_of(Moment, expr))
    for errors in filter(is_errors, m.subexpressions(expr, *operands_of(facts))):
        if errors not in hidden and (response := errors.definition.args[0]) not in hidden:
            hidden[errors] = m.Variable(f"#{len(hidden)}", *errors.shape)
            hidden[response] = m.Plus(hidden[errors], *map(negated, errors.definition.args[1:]))
    shown: dict[Expr, Expr] = {new: old for old, new in hidden.items() if isinstance(new, m.Variable)}
    return m.replace(reduced(m.replace(expr, hidden), ()), shown)


class Limits:
    """The assumptions, with each assumed limit as an equation in moments or else as a `known` series."""

    def __init__(self, exprs: Sequence[Expr], assumptions: Sequence[Assumption]) -> None:
        self.stated = assumptions = with_iid_rows(assumptions)
        self.sample = Sample(exprs, assumptions)
        waiting = [fact for fact in assumptions if isinstance(fact, m.Converges) or found_in(m.Plim, fact)]
        self.facts = [fact for fact in assumptions if fact not in waiting]
        self.sources: dict[Assumption, Assumption] = {}
        self.known: list[Known] = []
        self.witnesses: list[Assumption] = []  # Equations under which data would have the known limits.
        self.verdicts: list[Verdict] = []
        self.ready = False
        for fact in sorted(waiting, key=lambda fact: (not assumed_limit(fact), isinstance(fact, m.Converges))):
            self._assume(fact)
        self.ready = True

    def _add(self, source: Assumption, *facts: Assumption) -> None:
        for fact in (replace(fact, words=str(source)) for fact in facts):
            self.facts.append(fact)
            self.sources[fact] = source

    def concluded(self, *verdicts: Verdict) -> Verdict:
        """With the grounds of every limit, and each assumption as it was stated."""
        verdict = all_of([*verdicts, *self.verdicts])
        return replace(verdict, used=tuple(dict.fromkeys(self.sources.get(fact, fact) for fact in verdict.used)))

    def _assume(self, fact: Assumption) -> None:
        try:
            self._add(fact, *self._in_moments(fact))
        except NoLimit as failure:  # That the limit exists says something too.
            implied = m.Equal(failure.obstacle, zero_like(failure.obstacle))
            if replace(implied, words=str(fact)) in self.facts:
                raise Undecided(f"it cannot be that {fact}, since {failure}") from None
            self._add(fact, implied)
            self._assume(fact)
        except Undecided:
            if not (found := assumed_limit(fact)):
                raise
            self._take(fact, *found)

    def _in_moments(self, fact: Assumption) -> list[Assumption]:
        if not isinstance(fact, m.Converges):
            return [fact.mapped(self.without_plims)]
        found = moments(self.limit(fact.statistic))
        return [m.Equal(own, self.without_plims(said)) for own, said in zip(found, fact.law.parameters, strict=True)]

    def _take(self, fact: Assumption, statistic: Expr, value: Expr) -> None:
        (statistic, used), (value, *spread) = self.sample.defined(statistic), (value, *fact.operands[2:])
        value, *spread = map(self.without_plims, (zero_like(statistic) if m.is_zero(value) else value, *spread))
        if is_long(statistic, self.sample.n) or not all(map(self.sample.is_row, (value, *spread))):
            raise Undecided(f"in {fact}, the limit changes with the sample")
        witnesses = [m.Equal(m.Expectation(statistic), value), *(m.Equal(m.Variance(statistic), v) for v in spread)]
        for variance in spread:
            normal = m.Variable(f"ζ{len(self.known) or ''}", m.shape(statistic)[0])
            self._add(fact, m.HasMean(normal, zero_like(normal)), m.HasCovariance(normal, variance))
            self._add(fact, m.Greater(variance, 0, strict=False))
            value = added(value, Noise(normal))
        rows, cols = m.shape(statistic)
        square = rows == cols != 1 and vanishes(m.minus(statistic, m.Transposed(statistic)), ())
        for matrix in [value] if square else spread:
            if not m.is_scalar(matrix) and not m.is_zero(matrix):
                self._add(fact, m.symmetric(matrix))
        expansion = Expansion(self.sample, self.facts, self.known, errors=True)
        expansion.use(fact, *used)
        found = list(self._unwrapped(statistic, Series(sp.S.Zero, value, None), expansion))
        self.known = [*found, *self.known]  # Limits in distribution come last, and say more.
        if found[-1][0] not in self.sample.moving:  # A bare estimator can have any limit.
            self.witnesses += witnesses

    def _unwrapped(self, statistic: Expr, series: Series, expansion: Expansion) -> Iterator[Known]:
        """The series of √n(b − θ) gives that of b − θ, and then that of b."""
        yield statistic, series, expansion.grounds
        if isinstance(statistic, m.Named):
            yield from self._unwrapped(statistic.definition, series, expansion)
        elif isinstance(statistic, m.Power) and statistic.exponent == -1:
            with suppress(Undecided):
                series = inverse(expansion.regular(series, statistic))
                yield from self._unwrapped(statistic.base, series, expansion)
        elif isinstance(statistic, m.Plus):
            fixed = [term for term in statistic.args if self.sample.is_row(term)]
            if fixed and (rest := [term for term in statistic.args if term not in fixed]):
                series = linear(added, [series, exact(m.plus(*map(negated, fixed)))])
                yield from self._unwrapped(m.plus(*rest), series, expansion)
        elif isinstance(statistic, (m.Times, m.Over, m.Negated)):
            factors = statistic.args if isinstance(statistic, m.Times) else halves(statistic)
            scales = [f for f in factors if m.is_scalar(f) and self.sample.is_row(m.replace(f, {self.sample.n: ONE}))]
            if scales and (rest := [factor for factor in factors if factor not in scales]):
                for scale in scales:
                    series = product(series, inverse(expansion.invertible(scale)))
                yield from self._unwrapped(m.Times(*rest) if rest[1:] else rest[0], series, expansion)

    def _forms(self, expr: Expr) -> Iterator[Expr]:
        yield expr
        if not self.ready:  # An assumed limit that we cannot compute as it stands is simply taken.
            return
        with suppress(Undecided):
            form = _multiplied_out(expr, self.stated)
            if same := algebra.decide(expr, form, self.facts):  # This checks the divisors that have cancelled.
                self.verdicts.append(same)
                yield form

    def limit(self, expr: Expr, errors: Sequence[bool] = (True,)) -> Expr:
        """A constant, or a function of the noises. Second terms are tried as `errors` says."""
        (expr, used), failures = self.sample.defined(self.without_plims(expr)), []
        for form in self._forms(expr):
            for kept in errors:
                expansion = Expansion(self.sample, self.facts, self.known, kept)
                try:
                    series = expansion.of(form)
                    if series.power > 0 and (series := expansion.trimmed(series)).power > 0:
                        self._refute(series.lead, f"{m.text(expr)} grows without bound")
                        raise Undecided(f"we cannot tell whether {m.text(expr)} stays bounded")
                except NoLimit:
                    raise
                except Undecided as failure:
                    failures.append(failure)
                    if isinstance(failure, Unknown):
                        break
                    continue
                lead = series.at(sp.S.Zero).lead
                direct = isinstance(lead, (Noise, m.Expectation)) or self.sample.is_row(expr)
                self.verdicts.append(all_of([expansion.grounds], *used, *([] if direct else [theorems.SLUTSKY])))
                return lead
        raise failures[0]

    def _refute(self, value: Expr, claim: str) -> None:
        """Raises `NoLimit` if the value need not be zero."""
        for moment in moments(value):
            if not m.is_zero(moment) and self.decided(moment, zero_like(moment)).counterexample:
                raise NoLimit(claim, moment)

    def _in_mean_square(self, expr: Expr) -> Expr | None:
        """The limit of its mean, where both its moments are known and its variance tends to zero."""
        if not self.ready or m.shape(expr)[1] is not ONE or m.nodes_of(m.Plim, expr):
            return None
        with suppress(Undecided):
            nodes = m.Expectation(expr), m.Variance(expr)
            values = [prepare.normal_form(node, self.facts) for node in nodes]
            drawn = Laws(prepare.in_force(tuple(self.facts))).random
            if m.free(expr).isdisjoint(drawn) or not m.free(expr).isdisjoint(self.sample.moving - drawn):
                return None
            known = [algebra.decide(*pair, self.facts) for pair in zip(nodes, values, strict=True)]
            if all(known) and not any(m.nodes_of(Moment, value) for value in values):
                mean, variance = (self.limit(value, (False,)) for value in values)
                if vanishing := algebra.decide(variance, zero_like(variance), self.facts):
                    self.verdicts.append(all_of([*known, vanishing], theorems.CHEBYSHEV))
                    return mean
        return None

    def _in_probability(self, expr: Expr) -> Expr:
        try:
            return self.limit(expr, (False, True))
        except Unknown:
            if (found := self._in_mean_square(expr)) is None:
                raise
            return found

    def without_plims(self, expr: Expr) -> Expr:
        values = {}
        for node in m.nodes_of(m.Plim, expr):
            mean, variance = moments(self._in_probability(node.arg))
            if not m.is_zero(variance):
                self._refute(variance, f"{m.text(node.arg)} stays random as {self.sample.n} grows")
                if not (constant := algebra.decide(variance, zero_like(variance), self.facts)):
                    raise Undecided(f"we cannot tell whether {m.text(node.arg)} tends to a constant")
                self.verdicts.append(constant)
            values[node] = mean
        return put(expr, values) if values else expr

    def decided(self, lhs: Expr, rhs: Expr, relation: str = "=") -> Verdict:
        """Sides that are equal for every sample have one limit, so different limits refute them."""
        if relation == "=" and any(is_long(name, self.sample.n) for name in observed(lhs) | observed(rhs)):
            grounds = list(self.verdicts)
            with suppress(Undecided):
                verdict = self._judged(self.without_plims(m.Plim(lhs)), self.without_plims(m.Plim(rhs)), relation)
                if verdict.counterexample:
                    return replace(verdict, reason="one side changes with the sample, and even its limit differs")
            self.verdicts = grounds
        return self._judged(lhs, rhs, relation)

    def _judged(self, lhs: Expr, rhs: Expr, relation: str) -> Verdict:
        """A counterexample counts only if it holds no estimator fixed, and if data can have the assumed limits."""
        verdict = algebra.decide(lhs, rhs, self.facts, relation)
        if not verdict.counterexample:
            return verdict
        if moving := (observed(lhs) | observed(rhs)) & self.sample.moving:
            name = min(map(m.text, moving))
            return Verdict(UNDECIDED, reason=f"{name} stands outside a limit, but may change with the sample")
        if self.witnesses and algebra.decide(lhs, rhs, (*self.facts, *self.witnesses), relation).status != WRONG:
            return Verdict(UNDECIDED, reason="it turns on which values the assumed limits can have together")
        ours = {fact.variable for fact in self.sources if isinstance(fact, m.HasMean)}
        values = {name: value for name, value in verdict.counterexample.values.items() if name not in ours}
        return replace(verdict, counterexample=replace(verdict.counterexample, values=values))
