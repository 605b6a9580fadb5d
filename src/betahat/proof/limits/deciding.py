"""Statements about limits, as equations between constants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.base import ONE, described
from betahat.model.operators import Moment
from betahat.proof import algebra, theorems
from betahat.proof.attempts import reduced, vanishes
from betahat.proof.calculus import degree
from betahat.proof.limits.expansion import Expansion, Known
from betahat.proof.limits.means import ROW, on_row
from betahat.proof.limits.rows import halves, is_long
from betahat.proof.limits.sample import Sample, assumed_limit, observed, with_iid_rows
from betahat.proof.limits.series import (
    Noise,
    Series,
    added,
    exact,
    inverse,
    linear,
    negated,
    product,
    put,
    transposed,
    zero,
)
from betahat.proof.prepared import found_in
from betahat.proof.randomness import is_errors
from betahat.proof.verdict import PROVED, UNDECIDED, WRONG, Undecided, Verdict, all_of


class NoLimit(Undecided):
    """The statistic has a limit only if `obstacle` is zero, and a counterexample shows that it need not be."""

    def __init__(self, reason: str, obstacle: Expr) -> None:
        super().__init__(reason)
        self.obstacle = obstacle


def _letters(nodes: Sequence[Expr]) -> dict[Expr, Expr]:
    return {node: m.Variable(f"#{place}", *node.shape) for place, node in enumerate(nodes)}


def _multiplied_out(expr: Expr, facts: Sequence[Assumption]) -> Expr:
    """In terms of the errors, so that what cancels exactly, as β does in β̂ − β, is gone before any limit is taken."""
    hidden = _letters(m.nodes_of(Moment, expr))
    for errors in filter(is_errors, m.subexpressions(expr, *(side for fact in facts for side in fact.operands))):
        if errors not in hidden and (response := errors.definition.args[0]) not in hidden:
            hidden[errors] = m.Variable(f"#{len(hidden)}", *errors.shape)
            hidden[response] = m.Plus(hidden[errors], *map(negated, errors.definition.args[1:]))
    shown = {new: old for old, new in hidden.items() if isinstance(new, m.Variable)}
    return m.replace(reduced(m.replace(expr, hidden), ()), shown)


def _degree(limit: Expr) -> float:
    plain = _letters(m.nodes_of(Noise, limit))
    try:
        return degree(put(limit, plain), *plain.values())
    except Undecided:
        return inf


def _variance(normal: Expr) -> Expr:
    """That of the influence function. Constant factors stay outside, where a textbook's formula has them."""
    if isinstance(normal, m.Entry) and m.shape(normal.matrix)[1] is ONE:
        return m.Entry(_variance(normal.matrix), normal.row, normal.row)
    if isinstance(normal, (m.Times, m.Over)):
        first, second = halves(normal)
        if not m.nodes_of(Noise, first) and m.shape(second)[1] is ONE:
            return m.Times(first, _variance(second), transposed(first))
        if not m.nodes_of(Noise, second) and m.is_scalar(second):
            return m.Times(_variance(first), m.Power(second, 2))
    return m.Variance(on_row(put(normal, {noise: noise.arg for noise in m.nodes_of(Noise, normal)})))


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
        for fact in sorted(waiting, key=lambda fact: (not assumed_limit(fact), isinstance(fact, m.Converges))):
            self._assume(fact)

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
            if replace(implied := m.Equal(failure.obstacle, zero(failure.obstacle)), words=str(fact)) in self.facts:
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
        moments = self.moments(self.limit(fact.statistic))
        return [m.Equal(own, self.without_plims(said)) for own, said in zip(moments, fact.law.parameters, strict=True)]

    def _take(self, fact: Assumption, statistic: Expr, value: Expr) -> None:
        (statistic, used), (value, *spread) = self.sample.defined(statistic), (value, *fact.operands[2:])
        value, *spread = map(self.without_plims, (zero(statistic) if m.is_zero(value) else value, *spread))
        if is_long(statistic, self.sample.n) or not all(map(self.sample.is_row, (value, *spread))):
            raise Undecided(f"in {fact}, the limit changes with the sample")
        witnesses = [m.Equal(m.Expectation(statistic), value), *(m.Equal(m.Variance(statistic), v) for v in spread)]
        for variance in spread:
            normal = m.Variable(f"ζ{len(self.known) or ''}", m.shape(statistic)[0])
            self._add(fact, m.HasMean(normal, zero(normal)), m.HasCovariance(normal, variance))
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
                    continue
                lead = series.at(sp.S.Zero).lead
                direct = isinstance(lead, (Noise, m.Expectation)) or self.sample.is_row(expr)
                self.verdicts.append(all_of([expansion.grounds], *used, *([] if direct else [theorems.SLUTSKY])))
                return lead
        raise failures[len(errors) - 1]

    def _refute(self, value: Expr, claim: str) -> None:
        """Raises `NoLimit` if the value need not be zero."""
        for moment in self.moments(value):
            if not m.is_zero(moment) and self.decided(moment, zero(moment)).counterexample:
                raise NoLimit(claim, moment)

    def moments(self, limit: Expr) -> tuple[Expr, Expr]:
        """The mean and the variance of a limit that is normal or constant."""
        noises, rows = m.nodes_of(Noise, limit), m.shape(limit)[0]
        if not noises:
            return limit, zero(m.Eye(rows))
        if m.shape(limit)[1] is not ONE or _degree(limit) > 1:
            raise Undecided("the limit is neither a constant nor a normal vector")
        if len({ROW if ROW in noise.free else noise for noise in noises}) > 1:
            raise Undecided("statistics that each have a normal limit need not have one together")
        return put(limit, {noise: zero(noise) for noise in noises}), _variance(limit)

    def without_plims(self, expr: Expr) -> Expr:
        values = {}
        for node in m.nodes_of(m.Plim, expr):
            mean, variance = self.moments(self.limit(node.arg, (False, True)))
            if not m.is_zero(variance):
                self._refute(variance, f"{m.text(node.arg)} stays random as {self.sample.n} grows")
                if not (constant := algebra.decide(variance, zero(variance), self.facts)):
                    raise Undecided(f"we cannot tell whether {m.text(node.arg)} tends to a constant")
                self.verdicts.append(constant)
            values[node] = mean
        return put(expr, values) if values else expr

    def decided(self, lhs: Expr, rhs: Expr, relation: str = "=") -> Verdict:
        """Sides that are equal for every sample have one limit, so different limits refute them."""
        if relation == "=" and any(is_long(name, self.sample.n) for name in observed(lhs) | observed(rhs)):
            with suppress(Undecided):
                verdict = self._judged(*(self.without_plims(m.Plim(side)) for side in (lhs, rhs)), relation)
                if verdict.counterexample:
                    return replace(verdict, reason="one side changes with the sample, and even its limit differs")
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
        return verdict


def _statistics(*exprs: Expr, assumptions: Sequence[Assumption]) -> list[Expr]:
    return m.nodes_of(m.Plim, *exprs, *(side for fact in assumptions for side in fact.operands))


def without_plims(
    exprs: Sequence[Expr], assumptions: Sequence[Assumption]
) -> tuple[Sequence[Expr], Sequence[Assumption], Verdict]:
    limits = Limits(_statistics(*exprs, assumptions=assumptions), assumptions)
    exprs = [limits.without_plims(expr) for expr in exprs]
    return exprs, limits.facts, limits.concluded()


def decide_limits(lhs: Expr, rhs: Expr, assumptions: Sequence[Assumption], relation: str) -> Verdict:
    limits = Limits(_statistics(lhs, rhs, assumptions=assumptions), assumptions)
    try:
        verdict = limits.decided(limits.without_plims(lhs), limits.without_plims(rhs), relation)
    except NoLimit as reason:
        return Verdict(WRONG, reason=str(reason))
    return limits.concluded(verdict)


def _by_cochran(limits: Limits, limit: Expr, law: m.Distribution) -> Verdict:
    """For a quadratic form z'Az in one centred normal vector, such as the limit of a Wald statistic."""
    for part in m.subexpressions(limit) if law.name == "chi2" and _degree(limit) == 2 else ():
        z = m.Variable("#z", m.shape(part)[0])
        if m.shape(part)[1] is ONE and _degree(part) == 1 and not m.nodes_of(Noise, form := put(limit, {part: z})):
            (mean, V), hidden = limits.moments(part), _letters(m.nodes_of(Moment, form))
            form = put(form, hidden)
            A = reduced(m.Over(m.Gradient(m.Gradient(form, z), z), 2), ())
            if m.is_zero(mean) and vanishes(m.minus(form, m.Times(z.T, A, z)), ()):
                AV = m.Times(put(A, {letter: moment for moment, letter in hidden.items()}), V)
                freedom = _about("the mean", limits.decided(m.Trace(AV), *law.parameters))
                idempotent = _about("ΣAΣAΣ", limits.decided(m.Times(V, AV, AV), m.Times(V, AV)), "it is not ΣAΣ")
                return all_of([freedom, idempotent], theorems.COCHRAN)
    raise Undecided("the limit is not normal, and we can compare it only with χ², as a form in one centred vector")


def _about(part: str, verdict: Verdict, otherwise: str = "it differs") -> Verdict:
    return verdict or replace(verdict, reason=f"{part} of the limit: {verdict.reason or otherwise}")


def _by_moments(limits: Limits, limit: Expr, law: m.Distribution) -> Verdict:
    moments = limits.moments(limit)
    if law.name != "N":
        return Verdict(WRONG, reason=f"the limit is normal or constant, and so is not {law}")
    return all_of(
        _about(name, limits.decided(own, said))
        for name, own, said in zip(("the mean", "the variance"), moments, law.parameters, strict=True)
        if not (m.is_zero(own) and said == 0)
    )


def decide_convergence(expr: Expr, law: m.Distribution, assumptions: Sequence[Assumption]) -> Verdict:
    if m.shape(expr)[1] is not ONE:
        raise Undecided(f"a limit in distribution needs a scalar or a column, not {described(expr)}")
    limits = Limits([expr, *_statistics(*law.parameters, assumptions=assumptions)], assumptions)
    try:
        limit, law = limits.limit(expr), m.Distribution(law.name, *map(limits.without_plims, law.parameters))
    except NoLimit as reason:
        return Verdict(WRONG, reason=str(reason))
    if law.name != "N" and not all(map(limits.sample.is_row, law.parameters)):
        raise Undecided(f"{law} changes with the sample, so it is not a limit")
    return limits.concluded((_by_moments if _degree(limit) <= 1 else _by_cochran)(limits, limit, law))
