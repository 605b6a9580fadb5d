"""Judging the lines of one part, in order. A link is of the first kind that fits: a model, a definition, a claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.formulas.symbols import SIGNS, factors, family_name, name_of
from betahat.checker.judging import assuming, defining, laws, relations, statistics
from betahat.checker.judging.claims import Claims
from betahat.checker.judging.introducing import unsupported
from betahat.checker.judging.links import Chain, Link, Outcome, Side, UnlikeSides, enter, side
from betahat.checker.judging.modelling import as_model
from betahat.checker.judging.record import Record
from betahat.checker.judging.solving import Solving
from betahat.checker.judging.weighing import weigh
from betahat.checker.judging.worked import of_worked_example
from betahat.checker.meanings import optima
from betahat.checker.meanings.hypotheses import DEFAULT, Hypothesis
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Attempt, Definition, Mark, Unknown
from betahat.checker.report import ASSUMPTION, CARRIED, DEFINITION, DISTRIBUTION, EQUATION, GIVEN, IDENTITY, UNREADABLE
from betahat.checker.setting.usage import PASSAGE
from betahat.errors import BetahatError
from betahat.model import ShapeError
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG
from betahat.reader import syntax as s

_BY_SIGN = {
    "~": laws.law,
    "→": laws.limit,
    "∈": relations.between,
    "⊥": relations.between,
    "∝": relations.proportional,
}


class Judge:
    def __init__(self, scope: Meaning) -> None:
        self.scope, self.record = scope, Record(scope)
        self.solving = Solving(self.record)
        self.claims = Claims(self.record, self.solving)
        self.chains: dict[Line, Chain] = {}
        scope.estimate = self.solving.estimate

    def line(self, line: Line) -> Iterator[tuple[Link, Outcome]]:
        statement, self.scope.line = line.statement, line
        if not statement.relations:
            self._objective(statement.sides[0])
            return
        chain = self.chains.get(line.continued) if line.continued else None
        chain = self.chains[line] = chain or Chain(statement.sides[0], statement.sides[0])
        rights = list(zip(statement.relations, statement.sides[1:], strict=True))
        solving, answers = False, dict(self.scope.state.answers)
        for place, (relation, right) in enumerate(rights, 1):
            link = Link(line, chain, chain.node, relation, right, chain.length == 0, place == len(rights))
            for case, outcome in self._cases(link):
                yield case, outcome
                solving = solving or _is_about_solution(outcome)
        if line.role is Role.MAYBE:  # What is not asserted settles no meaning.
            self.scope.state.answers = answers
        in_passing = not line.display or line.aside or line.role in (Role.DEFINE, Role.ASSUME, Role.SUPPOSE, Role.GIVEN)
        if not (solving or in_passing or chain.differentiates or chain.slipped):
            self.solving.stop()

    def _cases(self, link: Link) -> Iterator[tuple[Link, Outcome]]:
        """A right side that is given by cases is one link for each."""
        if not (isinstance(link.right, s.Matrix) and link.right.bracket == "cases") or link.line.role is Role.SKIP:
            if outcome := self._link(link):
                yield link, outcome
            return
        conditions = _case_conditions(link.line, link.right)
        if len(conditions) < len(link.right.rows):
            self.scope.usage.properties.add((name_of(link.left).partition("_")[0], "unknown"))
            yield link, Outcome(UNDECIDED, "we cannot tell when each case applies")
            return
        for row, condition in zip(link.right.rows, conditions, strict=True):
            self.scope.hypotheses.local, case = [condition], replace(link, chain=replace(link.chain), right=row[0])
            if outcome := self._link(case):
                yield case, outcome

    def _objective(self, node: s.Node) -> None:
        """min over β of something makes that the criterion."""
        last = factors(node)[-1]
        if isinstance(last, s.BigOperator) and last.kind in ("min", "max", "argmin", "argmax"):
            self.scope.observation = None
            if found := self.scope.first(partial(optima.objective, self.scope, last)).value:
                self.solving.take(*found)

    def _link(self, link: Link) -> Outcome | None:
        chain = link.chain
        self.scope.state.marks = set()
        if link.line.role in (Role.SKIP, Role.SUPPOSE, Role.ASSUME, Role.MAYBE):
            statistics.note_null(self.record, link)
        if link.line.role is Role.SKIP:
            chain.length, chain.node, chain.last = 0, link.right, None
            return Outcome(GIVEN, "not asserted, and so not checked", ASSUMPTION) if link.closes else None
        try:
            for node in link.new_sides:
                self._objective(node)
            return self._judged(link)
        except (BetahatError, Unknown, RecursionError) as limit:
            chain.length += 1
            chain.node, chain.last, chain.trouble = link.right, None, Unknown(str(limit))
            return Outcome(UNDECIDED, f"we could not follow this: {limit}")

    def _judged(self, link: Link) -> Outcome | None:
        outcome = self._by_kind(link)
        if outcome is None:
            return None
        if isinstance(outcome.error, UnlikeSides) and link.sign == "≠":
            outcome = Outcome(TESTED, str(outcome.error))
        unbuilt = outcome.status == UNDECIDED and outcome.kind == IDENTITY and not outcome.right
        if unbuilt and link.relation.sign in SIGNS and isinstance(fault := self._alone(link).error, ShapeError):
            outcome.error = fault
        if isinstance(error := outcome.error, ShapeError):
            outcome.left, outcome.right = error.sides if isinstance(error, UnlikeSides) else (link.chain.last, None)
            outcome.status, outcome.message = WRONG, str(error)
        weigh(self.record, link, outcome, self.solving.unknowns)
        self._advance(link, outcome)
        if link.line.label and outcome.status in (WRONG, CARRIED, UNDECIDED):
            return _as_label(link, outcome)
        return outcome

    def _by_kind(self, link: Link) -> Outcome | None:
        chain, sign = link.chain, link.relation.sign
        for node in link.new_sides:
            if isinstance(node, s.Unreadable):
                return Outcome(UNREADABLE, node.cause)
        if isinstance(link.right, (s.Blank, s.Dots)):
            return None
        if outcome := relations.notation(self.scope, link):
            return outcome
        if isinstance(link.left, (s.Blank, s.Unreadable)) and not chain.last:
            return Outcome(UNDECIDED, "there is no left side to compare with", needs="its left side", fix="left …")
        if chain.trouble and not link.opens:
            inherited = isinstance(chain.trouble, ShapeError) and chain.slipped
            return Outcome(CARRIED if inherited else UNDECIDED, f"on the left, {chain.trouble}")
        if outcome := of_worked_example(self.scope, link):
            return outcome
        if chain.law and sign == "=" and laws.law_in(link.right):  # … ~ N(μ, V) = N(μ', V').
            link, sign = replace(link, relation=chain.law), chain.law.sign
        if sign in _BY_SIGN:
            return _BY_SIGN[sign](self.record, link)
        if sign not in SIGNS and sign != "≠":
            return Outcome(UNDECIDED, f"the relation {sign} is outside what we can decide")
        if link.opens and (outcome := as_model(self.record, link, self.claims.judge)):
            return outcome
        return self._definition(link) or self.claims.judge(link)

    def _definition(self, link: Link) -> Outcome | None:
        record, scope = self.record, self.scope
        if link.sign not in ("=", "≈") or link.line.role in (Role.MAYBE, Role.RULE):
            return None
        declared = scope.usage.has(PASSAGE) and "arbitrary" in scope.properties_of(family_name(link.left))
        if declared and link.line.role is not Role.DEFINE:
            return None
        outcome = defining.define(record, link, self.solving.unknowns)
        if not (outcome and outcome.defines):
            return outcome
        self.solving.take_defined(name_of(factors(link.left)[0]))
        target, body = outcome.defines
        if not (outcome.left and outcome.right and scope.regression and scope.m.q == 1):
            return outcome
        value = (outcome.right if body is link.right else outcome.left).value
        record.worksheet.recall(value)
        if body is link.right and (ratio := statistics.intended_ratio(record, target, value)) is not None:
            scope.state.definitions[target.name] = Definition(m.Named(ratio, target.name))
            return None
        concluded = outcome.status == UNDECIDED or (target.name in scope.named and link.line.role is Role.OPEN)
        outcome.is_usual = statistics.is_usual(record, target, value)
        if concluded and statistics.is_t_ratio(record, target, value):
            return Outcome(TESTED, "it is an estimate over its standard error", IDENTITY, outcome.left, outcome.right)
        reason = statistics.departure(record, target, value)
        return unsupported(outcome, target, reason) if reason else outcome

    def _alone(self, link: Link) -> Attempt[Side]:
        """The right side, built without the left."""

        def job() -> Side:
            enter(self.scope, link)
            return side(self.scope, link.right)

        return self.scope.first(job)

    def _advance(self, link: Link, outcome: Outcome) -> None:
        """Make the right side the chain's last, and note the symbols that have now been met."""
        chain, scope = link.chain, self.scope
        marks = set(scope.state.marks)
        chain.length, chain.anchored = chain.length + 1, outcome.status in (PROVED, TESTED, GIVEN)
        if isinstance(link.right, s.Unreadable):  # The next side is compared with the last one that could be read.
            chain.length -= link.opens
            return
        right = outcome.right
        if outcome.kind == DISTRIBUTION or outcome.parameters:
            right, chain.law = outcome.left, link.relation if link.relation.sign != "=" else chain.law
            chain.trouble = Unknown("we could not follow the law before this")
        elif right is None and not (outcome.kind == ASSUMPTION and link.closes):
            attempt = self._alone(link)
            right, chain.trouble = attempt.value, attempt.error
        if link.opens and outcome.left:
            chain.subject = outcome.left.value
            self.solving.notice(chain.subject, zero=False)
        goes_on_wrongly = chain.slipped and link.sign == "=" and not link.opens and not chain.law
        if goes_on_wrongly and right and chain.subject is not None and m.shape(chain.subject) == m.shape(right.value):
            self.record.slips.append(link.lemma(chain.subject, right.value))
        chain.node, chain.last = link.right, right
        chain.trouble = None if right else chain.trouble
        scope.seen |= {name for kind, name in marks if kind is Mark.SYMBOL}
        if (Mark.ROLE, "beta_hat") in marks and not scope.moving:
            scope.seen.add("estimate")
        if outcome.status != GIVEN and outcome.kind != DEFINITION and link.line.display:
            self.record.setting_up = False
        scope.state.marks = marks


def _is_about_solution(outcome: Outcome) -> bool:
    return outcome.kind == EQUATION or bool(outcome.left and outcome.left.marked(Mark.ROLE) & {"solution", "beta_hat"})


def _case_conditions(line: Line, cases: s.Matrix) -> list[Hypothesis]:
    """The condition of each case that has one. After i = j, a second case with none is for i ≠ j."""
    stated: list[Hypothesis | None] = []
    for row in cases.rows:
        cells = [s.Statement(cell.span, cell.sides, cell.relations) for cell in row[1:] if isinstance(cell, s.Chain)]
        stated += (assuming.index_condition(replace(line, statement=cells[0])) if cells else []) or [None]
    if len(stated) == 2 and stated[0] and stated[0].value and not stated[1]:
        stated[1] = DEFAULT.of(m.Differ(*stated[0].content.operands))
    return [each for each in stated if each]


def _as_label(link: Link, outcome: Outcome) -> Outcome | None:
    """What stands under a brace may only name the part above it. A 0 or an I there is a claim."""
    label = link.right
    is_word = getattr(label, "font", "") == "roman" and name_of(label) != "I"
    is_tag = getattr(label, "bracket", "") == "(" and len(label.span.text) < 6
    if is_word or is_tag:
        return None
    if outcome.right and not outcome.error and (outcome.right.value == 0 or isinstance(outcome.right.value, m.Eye)):
        return outcome
    return Outcome(UNDECIDED, "we cannot tell whether the label under this brace is a value or a name", fix="skip")
