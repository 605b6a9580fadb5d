"""A link that claims something: an identity if it holds, and else a law, a solution, a supposition or arithmetic."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.hooks import Figures, is_decimal
from betahat.checker.jobs import assuming, laws
from betahat.checker.jobs.links import Link, Outcome, Side, UnlikeSides, both_sides, decided
from betahat.checker.jobs.record import Record, holds, is_constant
from betahat.checker.jobs.solving import Solving
from betahat.checker.jobs.surroundings import Surroundings
from betahat.checker.meanings.calculus import substituted
from betahat.checker.meanings.scope import State
from betahat.checker.report import ARITHMETIC
from betahat.checker.text.cues import CLAIM
from betahat.proof import Verdict
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG


@dataclass
class Claims:
    record: Record
    solving: Solving
    surroundings: Surroundings

    def judge(self, link: Link) -> Outcome:
        """Any reading under which the link holds will do. If none does, the likeliest is judged."""
        record, scope = self.record, self.record.scope
        start, sign = scope.state, "=" if link.sign in ("≈", "≠") else link.sign
        likeliest: tuple[State, Side, Side, Verdict] | None = None
        failures = []
        for attempt in scope.attempts(partial(both_sides, scope, link)):
            if attempt.value is None:
                failures.append(attempt)
                continue
            left, right = attempt.value
            if likeliest is None:
                scope.keep(attempt, start)
                if outcome := self._plainly_no_identity(link, left, right):
                    return outcome
            elif not record.plausible(left.value, right.value, sign):
                continue
            verdict = record.decide(left.value, right.value, sign)
            if holds(verdict):
                scope.keep(attempt, start)
                if failures and _drops_identity(failures[0].error, left) and "matrices" in scope.clues.topics:
                    return Outcome(UNDECIDED, "it holds of each entry, but not of the vector", left=left, right=right)
                return decided(verdict, left, right)
            likeliest = likeliest or (attempt.state, left, right, verdict)
        if likeliest is None:
            scope.state = replace(start, marks=failures[0].state.marks)
            return Outcome(UNDECIDED, str(failures[0].error), error=failures[0].error)
        scope.state, left, right, verdict = likeliest
        return self._otherwise(link, left, right) or decided(verdict, left, right)

    def _plainly_no_identity(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """A law of the errors, arithmetic, or an inequality that is assumed."""
        if self._may_state_law(link, left, right) and (outcome := laws.law(self.record, link, left, right)):
            return outcome
        if outcome := self._numbers(link, left, right, sure=True):
            return outcome
        if link.sign != "=" and (outcome := assuming.assume(self.record, link, left, right)):
            return outcome
        return self._unequal(link, left, right) if link.sign == "≠" else None

    def _may_state_law(self, link: Link, left: Side, right: Side) -> bool:
        """A label under a brace recalls the law, or brings in a symbol such as Ω. It cannot otherwise change it."""
        record = self.record
        return not link.line.label or bool(record.foreign(right.value)) or record.plausible(left.value, right.value)

    def _unequal(self, link: Link, left: Side, right: Side) -> Outcome:
        verdict = self.record.decide(left.value, right.value)
        if verdict.status == WRONG:
            return Outcome(TESTED, f"the sides differ in general: {verdict.message}", left=left, right=right)
        sure = verdict.status == PROVED and link.line.mood.kind == CLAIM
        message = "the sides are equal" if holds(verdict) else verdict.message
        return Outcome(WRONG if sure else UNDECIDED, message, left=left, right=right)

    def _numbers(self, link: Link, left: Side, right: Side, sure: bool = False) -> Outcome | None:
        """`sure` asks only about steps that are plainly arithmetic."""
        record, sign = self.record, link.sign
        lhs, rhs = record.valued(left.value), record.valued(right.value)
        if self.solving.unknowns & m.free(lhs) and not link.chain.differentiates and is_constant(rhs) and rhs != 0:
            lhs = substituted(lhs, self.solving.point() or {})
        if sign == "≠" or sure != _is_plain_arithmetic(lhs, rhs):
            return None
        subject = lhs if link.chain.subject is None else record.valued(link.chain.subject)
        identity = partial(record.decide, lhs, rhs, "=" if sign == "≈" else sign)
        fitted_line = link.opens and left.marked("role") == {"fitted"} and bool(right.marked("symbol"))
        vanishes = rhs == 0 and not m.is_scalar(lhs)  # ε = 0 is no datum: it must pass as an assumption, if at all.
        stated = link.line.mood.kind in assuming.STATING and not vanishes or fitted_line
        if left.marked("parameter") and record.scope.m.beta in m.free(lhs) and not m.free(rhs):
            return None  # Nor is the value of a criterion at every β.
        figures = Figures(lhs, rhs, sign, subject, link.opens, stated, record.scope.m, record.assumptions(), identity)
        verdict = record.ledger.judge(figures)
        return None if verdict is None else decided(verdict, left, right, ARITHMETIC)

    def _otherwise(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """The jobs of a link that is no identity."""
        solved = self.solving.judge(link, left, right)
        if solved and solved.status not in (WRONG, UNDECIDED):
            self.solving.under_way = link.chain.solving = True
            self.record.solution = solved.point
            return solved
        if link.sign == "=":
            for job in (self._up_to_a_constant, self._conditional, partial(assuming.against_unbiasedness, self.record)):
                if outcome := job(link, left, right):
                    return outcome
        if not (solved and self.solving.under_way) and (assumed := assuming.assume(self.record, link, left, right)):
            return assumed
        if solved:
            self.solving.under_way = link.chain.solving = True
        return self._numbers(link, left, right) or solved

    def _conditional(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """It holds under a condition nearby. What that shows of the text's own constants is kept."""
        record, lhs, rhs = self.record, left.value, right.value
        for extra in self.surroundings.conditions(link.line, left, right):
            if holds(verdict := record.decide(lhs, rhs, extra=extra)):
                record.supposed += [each for each in extra if each.fact and each.fact.words.endswith("unbiased")]
                constant = not has_moment(lhs) and record.scope.m.y not in m.free(lhs)
                if link.opens and constant and record.foreign(lhs):
                    record.suppose(m.Equal(lhs, rhs))
                return decided(verdict, left, right)
        return None

    def _up_to_a_constant(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """With "+ const", the sides need only have the same derivatives."""
        scope = self.record.scope
        model, gap = scope.m, m.minus(left.value, right.value)
        terms = (term for each in (left, right) if isinstance(each.value, m.Plus) for term in each.value.args)
        names = {getattr(term, "name", "") for term in terms if not isinstance(term, m.Named)}
        constants = {"const", "constant"} | ({"c", "C"} if "likelihood" in scope.clues.topics else set())
        if names.isdisjoint(constants) or not m.is_scalar(gap):
            return None
        logs = (node for node in m.subexpressions(right.value) if isinstance(node, m.Log))
        usual = (model.beta, model.sigma) if any(model.sigma in m.free(node) for node in logs) else (model.beta,)
        variables = self.solving.differentiated or usual
        verdicts = [self.record.decide(m.Gradient(gap, variable), 0) for variable in variables]
        scope.declared |= names
        if m.free(gap).isdisjoint(variables):
            return None
        return decided(next((each for each in verdicts if not holds(each)), verdicts[0]), left, right)


def _drops_identity(first: Exception | None, left: Side) -> bool:
    """Var(y) = σ², whose sides differ in shape unless y is one observation."""
    return isinstance(first, UnlikeSides) and left.observation is not None and isinstance(left.value, m.Variance)


def _is_plain_arithmetic(lhs: m.Expr, rhs: m.Expr) -> bool:
    """There is a decimal in it, or it ends in a number. Identities too end in 0 or 1."""
    return any(map(is_decimal, m.subexpressions(lhs, rhs))) or (is_constant(rhs) and rhs not in (0, 1))
