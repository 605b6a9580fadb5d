"""A link that claims something is an identity, arithmetic, an equation being solved, or else a hypothesis."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from betahat import model as m
from betahat.checker.arithmetic.comparing import ORDERS, Figures
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.decimals import is_decimal
from betahat.checker.formulas.lines import LAID_DOWN, STATED, Role
from betahat.checker.formulas.symbols import factors, family_name, name_of, written
from betahat.checker.judging import assuming
from betahat.checker.judging.links import Link, Outcome, Side, UnlikeSides, both_sides, decided
from betahat.checker.judging.record import Record, extras, holds, is_constant, origin_of
from betahat.checker.judging.solving import Solving
from betahat.checker.meanings.hypotheses import Hypothesis, is_index, substituted
from betahat.checker.meanings.scope import Mark, State
from betahat.checker.report import ARITHMETIC
from betahat.errors import BetahatError
from betahat.model import Expr
from betahat.model import assumptions as names
from betahat.proof import Verdict
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG, all_of


@dataclass
class Claims:
    record: Record
    solving: Solving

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
                record.worksheet.recall(right.value)
                if (
                    failures
                    and _drops_identity(failures[0].error, left)
                    and scope.usage.has("matrices")
                    and record.plausible(left.value, right.value)
                ):
                    return Outcome(UNDECIDED, "it holds of each entry, but not of the vector", left=left, right=right)
                if outcome := self._plainly_no_identity(link, left, right):
                    return outcome
            elif not record.plausible(left.value, right.value, sign):
                continue
            verdict = self._by_another_form(link, left, right) or record.decide(left.value, right.value, sign)
            if holds(verdict):
                scope.keep(attempt, start)
                return decided(verdict, left, right)
            likeliest = likeliest or (attempt.state, left, right, verdict)
        if likeliest is None:
            scope.state = replace(start, marks=failures[0].state.marks)
            return Outcome(UNDECIDED, str(failures[0].error), error=failures[0].error)
        scope.state, left, right, verdict = likeliest
        return self._otherwise(link, left, right) or decided(verdict, left, right)

    def _by_another_form(self, link: Link, left: Side, right: Side) -> Verdict | None:
        """A theorem's inequality may be plain only in the form to which its proof brings the left side."""
        record, scope = self.record, self.record.scope
        ends = (last for first, last in scope.usage.forms[::-1] if first == link.left)
        if link.sign in ORDERS and (last := next(ends, None)):
            form = scope.first(partial(scope.build, last)).value
            if form is not None and m.shape(form) == m.shape(left.value):
                return all_of([record.decide(left.value, form), record.decide(form, right.value, link.sign)])
        return None

    def _plainly_no_identity(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """A stated moment, arithmetic, or an inequality that is assumed."""
        record = self.record
        if outcome := assuming.restated(record, link, left, right):
            return outcome
        if outcome := assuming.stated_moment(record, link, left, right) or self._numbers(link, left, right, sure=True):
            return outcome
        if link.sign != "=" and (outcome := assuming.assume(record, link, left, right)):
            return outcome
        return self._unequal(link, left, right) if link.sign == "≠" else None

    def _unequal(self, link: Link, left: Side, right: Side) -> Outcome:
        verdict = self.record.decide(left.value, right.value)
        if verdict.status == WRONG:
            return Outcome(TESTED, f"the sides differ in general: {verdict.message}", left=left, right=right)
        sure = verdict.status == PROVED and link.line.role is Role.CLAIM
        message = "the sides are equal" if holds(verdict) else verdict.message
        return Outcome(WRONG if sure else UNDECIDED, message, left=left, right=right)

    def _numbers(self, link: Link, left: Side, right: Side, sure: bool = False) -> Outcome | None:
        """`sure` asks only about steps that are plainly arithmetic."""
        record, sign = self.record, link.sign
        lhs, rhs = record.valued(left.value), record.valued(right.value)
        if self.solving.unknowns & m.free(lhs) and not link.chain.differentiates and is_constant(rhs) and rhs != 0:
            lhs = substituted(lhs, self.solving.point() or {})
        if sign == "≠" or m.nodes_of(m.Probability, lhs) or sure != _is_plain_arithmetic(lhs, rhs):
            return None
        if (
            sure
            and link.line.declared
            and link.line.role in LAID_DOWN
            and not any(map(is_decimal, m.subexpressions(rhs)))
        ):
            return None
        if link.line.role is Role.SUPPOSE and lhs in (record.scope.m.p, record.scope.m.k) and not lhs.is_Integer:
            return None
        subject = lhs if link.chain.subject is None else record.valued(link.chain.subject)
        identity = partial(record.decide, lhs, rhs, "=" if sign == "≈" else sign)
        fitted_line = link.opens and left.marked(Mark.ROLE) == {"fitted"} and bool(right.marked(Mark.SYMBOL))
        of_errors = m.free(record.scope.m.epsilon) <= m.free(lhs) and not has_moment(lhs)
        vanishes = rhs == 0 and (of_errors or not m.is_scalar(lhs))  # No datum, though perhaps a hypothesis.
        stated = link.line.role in STATED and not vanishes or fitted_line
        if left.marked(Mark.PARAMETER) and record.scope.m.beta in m.free(lhs) and not m.free(rhs):
            return None  # Nor is the value of a criterion at every β.
        if m.nodes_of(m.Gradient, lhs) and record.scope.m.beta in m.free(rhs):
            return None
        figures = Figures(lhs, rhs, sign, subject, link.opens, stated, record.scope.m, record.assumptions(), identity)
        verdict = record.worksheet.judge(figures)
        return None if verdict is None else decided(verdict, left, right, ARITHMETIC)

    def _otherwise(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """What else a link that is no identity may be."""
        solved = self.solving.judge(link, left, right)
        if solved and solved.status not in (WRONG, UNDECIDED):
            self.solving.under_way = link.chain.solving = True
            self.record.solution = solved.point
            return solved
        if link.sign == "=":
            for attempt in (self._up_to_a_constant, self._with_more, self._against_unbiasedness):
                if outcome := attempt(link, left, right):
                    return outcome
        stated = (
            link.line.role in LAID_DOWN
            or (link.line.role is Role.GIVEN and self.record.foreign(right.value))
            or not (solved and self.solving.under_way)
        )
        if stated and (assumed := assuming.assume(self.record, link, left, right)):
            return assumed
        if solved:
            self.solving.under_way = link.chain.solving = True
        return self._numbers(link, left, right) or solved

    def _unbiased(self) -> list[Hypothesis]:
        """What it means for a linear estimator to be unbiased whatever β is."""
        record, scope, model, found = self.record, self.record.scope, self.record.scope.m, []
        for node, origin in record.unbiased:
            made = scope.state.definitions.get(family_name(node))
            if not (made and record.foreign(made.value) and model.y in m.free(made.value)):
                continue
            number = name.symbol.sub if (name := written(node)) else ""
            truth = (
                model.coefficient(int(number) if number.isdigit() else 1)
                if m.is_scalar(made.value) and (number.isdigit() or model.k == 1)
                else model.beta
            )
            with suppress(BetahatError):
                bias = m.minus(m.replace(m.unfold(made.value), {model.y: model.X * model.beta}), truth)
                found.append(origin.of(m.Equal(m.Gradient(bias, model.beta), 0, words=f"{made.value} is unbiased")))
        return found

    def _additions(self, link: Link, lhs: Expr, rhs: Expr) -> Iterator[list[Hypothesis]]:
        """What else a link may rest on: unbiasedness, two observations being distinct, or an intercept."""
        record, scope, model = self.record, self.record.scope, self.record.scope.m
        derives = record.foreign(rhs) and model.beta in m.free(rhs) and record.foreign(lhs)  # E(β̃) = β + DXβ.
        if record.foreign(lhs, rhs) and not derives and (unbiased := self._unbiased()):
            yield unbiased
        indices = sorted(filter(is_index, m.free(lhs)), key=str)
        if len(indices) == 2 and has_moment(lhs) and not scope.hypotheses.local:
            yield extras(m.Differ(*indices))
        open_question = scope.regression and not (
            model.intercept or scope.usage.answers("intercept") or scope.options.model
        )
        if open_question and m.nodes_of((m.Ones, m.SumOver), lhs, rhs) and link.line.role not in STATED:
            fact = m.Equal(
                model.X * m.Unit(1, model.p), model.ones, name=names.INTERCEPT, words="the model has an intercept"
            )
            yield extras(fact)

    def _with_more(self, link: Link, left: Side, right: Side) -> Outcome | None:
        record = self.record
        for extra in self._additions(link, left.value, right.value):
            if holds(verdict := record.decide(left.value, right.value, extra=extra)):
                if extra[0].stated:
                    record.scope.hypotheses.add(*extra)
                    record.explain(left.value)
                    if link.opens and not has_moment(left.value) and record.scope.m.y not in m.free(left.value):
                        record.scope.hypotheses.add(origin_of(link.line).of(m.Equal(left.value, right.value)))
                return replace(decided(verdict, left, right), extra=tuple(extra))
        return None

    def _against_unbiasedness(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """A condition on the weights of an unbiased estimator must follow from that."""
        record, own = self.record, self.record.foreign(left.value)
        linear = not any(record.foreign(node) for node in m.nodes_of(m.Power, left.value))
        unbiased = self._unbiased() if own and linear and assuming.is_plain(right.value) else []
        if not any(own <= each.content.names for each in unbiased):
            return None
        verdict = record.decide(left.value, right.value, extra=unbiased)
        record.explain(left.value)
        message = f"unbiasedness does not give this: {verdict.message}"
        return Outcome(WRONG, message, left=left, right=right, verdict=verdict) if verdict.status == WRONG else None

    def _up_to_a_constant(self, link: Link, left: Side, right: Side) -> Outcome | None:
        """With "+ const", and for a logarithm in a text that has ∝, the sides need only have the same derivatives."""
        scope = self.record.scope
        model, gap = scope.m, m.minus(left.value, right.value)
        terms = (term for each in (left, right) if isinstance(each.value, m.Plus) for term in each.value.args)
        names = {getattr(term, "name", "") for term in terms if not isinstance(term, m.Named)}
        constants = {"const", "constant"} | ({"c", "C"} if scope.usage.has("likelihood") else set())
        dropped = scope.usage.has("proportional") and name_of(factors(link.left)[0]) in ("log", "ln")
        if (names.isdisjoint(constants) and not dropped) or not m.is_scalar(gap):
            return None
        logged = any(model.sigma in m.free(node) for node in m.nodes_of(m.Log, right.value))
        variables = self.solving.differentiated or (model.beta, model.sigma)[: 1 + logged]
        verdicts = [self.record.decide(m.Gradient(gap, variable), 0) for variable in variables]
        self.record.explained |= names
        if m.free(gap).isdisjoint(variables):
            return None
        verdict = next((each for each in verdicts if not holds(each)), verdicts[0])
        if names.isdisjoint(constants) and holds(verdict):
            return Outcome(UNDECIDED, "it holds only up to a constant", left=left, right=right, needs="a term + const")
        return decided(verdict, left, right)


def _drops_identity(first: Exception | None, left: Side) -> bool:
    """Var(y) = σ², whose sides differ in shape unless y is one observation."""
    return isinstance(first, UnlikeSides) and left.observation is not None and isinstance(left.value, m.Variance)


def _is_plain_arithmetic(lhs: Expr, rhs: Expr) -> bool:
    """There is a decimal in it, or it ends in a number. Identities too end in 0 or 1."""
    return any(map(is_decimal, m.subexpressions(lhs, rhs))) or (is_constant(rhs) and rhs not in (0, 1))
