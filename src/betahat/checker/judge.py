"""Judging the lines of one problem, in order, under one reading. Each link goes to the first job that claims it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.faults.weighing import weigh
from betahat.checker.jobs import assuming, defining, laws
from betahat.checker.jobs.by_hand import by_hand
from betahat.checker.jobs.claims import Claims
from betahat.checker.jobs.declarations import declaration, states_law
from betahat.checker.jobs.distributions import distribution
from betahat.checker.jobs.links import SIGNS, Chain, Link, Outcome, Side, UnlikeSides, enter, side
from betahat.checker.jobs.modelling import NOT_FOLLOWED, as_model, follows_model
from betahat.checker.jobs.record import Record, Supposed
from betahat.checker.jobs.relations import between, proportional
from betahat.checker.jobs.solving import Solving
from betahat.checker.jobs.surroundings import Surroundings
from betahat.checker.meanings import optima
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Attempt, Unknown
from betahat.checker.report import ASSUMPTION, CARRIED, DEFINITION, EQUATION, GIVEN, IDENTITY, UNREADABLE
from betahat.checker.text.cues import DENY
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import factors, name_of, written
from betahat.errors import BetahatError
from betahat.model import ShapeError
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG
from betahat.reader import syntax as s

_OWN_JOBS = {"~": distribution, "∈": between, "⊥": between, "∝": proportional}


class Judge:
    def __init__(self, scope: Meaning, lines: list[Line]) -> None:
        self.scope = scope
        self.record = Record(scope, unsure="" if follows_model(scope) else NOT_FOLLOWED)
        self.solving = Solving(self.record)
        self.surroundings = Surroundings(self.record, lines)
        self.claims = Claims(self.record, self.solving, self.surroundings)
        self.chains: dict[Line, Chain] = {}
        self.previous: tuple[m.Expr, m.Expr] | None = None
        scope.estimate = self.solving.estimate

    def line(self, line: Line) -> Iterator[tuple[Link, Outcome]]:
        statement = line.statement
        self.surroundings.prepare(line)
        if not statement.relations:
            self._mention(line)
            return
        chain = self.chains.get(line.continued) if line.continued else None
        chain = self.chains[line] = chain or Chain(statement.sides[0], statement.sides[0])
        rights = list(zip(statement.relations, statement.sides[1:], strict=True))
        solving = False
        for place, (relation, right) in enumerate(rights, 1):
            link = Link(line, chain, chain.node, relation, right, chain.length == 0, place == len(rights))
            for case, outcome in self._cases(link):
                yield case, outcome
                solving = solving or _is_about_solution(outcome)
        in_passing = not line.display or line.aside or line.mood.kind in assuming.STATING
        if not (solving or in_passing or chain.differentiates or chain.slipped):
            self.solving.under_way = False

    def _cases(self, link: Link) -> Iterator[tuple[Link, Outcome]]:
        """A right side that is given by cases is one link for each."""
        if not (isinstance(link.right, s.Matrix) and link.right.bracket == "cases"):
            if outcome := self._link(link):
                yield link, outcome
            return
        conditions = _case_conditions(link.line, link.right)
        if len(conditions) < len(link.right.rows):
            yield link, Outcome(UNDECIDED, "we cannot tell when each case applies")
            return
        for row, condition in zip(link.right.rows, conditions, strict=True):
            self.record.local, case = [condition], replace(link, chain=replace(link.chain), right=row[0])
            self.record.note(*filter(None, [condition.fact]))
            if outcome := self._link(case):
                yield case, outcome

    def _mention(self, line: Line) -> None:
        laws.described_law(self.record, line)
        node = line.statement.sides[0]
        if re.search(r"(?i:m(?:in|ax)imi[sz]\w+)(?: the \w+(?: \w+)?)?:? *$", line.before) and not written(node):
            over = re.match(r" ?(?:over|with respect to|in) ⟦(\w+)⟧[ ,.]*(?!and)", line.after)
            node = s.BigOperator(
                node.span, "min", node, s.Name(node.span, over[1]) if over and "_" not in over[1] else None
            )
        self._objective(node)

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
        for node in link.new_sides:
            self._objective(node)
        try:
            return self._judged(link)
        except (BetahatError, RecursionError) as limit:
            chain.length += 1
            chain.node, chain.last, chain.trouble = link.right, None, Unknown(str(limit))
            return Outcome(UNDECIDED, f"we could not follow this: {limit}")

    def _judged(self, link: Link) -> Outcome | None:
        outcome = self._job(link)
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
        if outcome.status == WRONG:
            weigh(self.record, link, outcome, self.solving.unknowns)
        laws.note_restated(self.record, link, outcome)
        self._advance(link, outcome)
        if link.line.label and outcome.status in (WRONG, CARRIED, UNDECIDED):
            return _as_label(link, outcome)
        return outcome

    def _job(self, link: Link) -> Outcome | None:
        chain, sign = link.chain, link.relation.sign
        for node in link.new_sides:
            if isinstance(node, s.Unreadable):
                return Outcome(UNREADABLE, node.cause)
        if isinstance(link.right, (s.Blank, s.Dots)):
            return None
        if outcome := declaration(self.scope, link):
            return outcome
        if isinstance(link.left, (s.Blank, s.Unreadable)) and not chain.last:
            return Outcome(UNDECIDED, "there is no left side to compare with")
        if chain.trouble and not link.opens:
            inherited = isinstance(chain.trouble, ShapeError) and chain.slipped
            return Outcome(CARRIED if inherited else UNDECIDED, f"on the left, {chain.trouble}")
        if outcome := by_hand(self.scope, link):
            return outcome
        if sign in _OWN_JOBS:
            return _OWN_JOBS[sign](self.record, link)
        if sign not in SIGNS and sign != "≠":
            return Outcome(UNDECIDED, f"the relation {sign} is outside what we can decide")
        if link.opens and (outcome := as_model(self.record, link, self.claims.judge)):
            return outcome
        return self._definition(link) or self.claims.judge(link)

    def _definition(self, link: Link) -> Outcome | None:
        if link.sign not in ("=", "≈") or link.line.mood.kind == DENY or states_law(self.scope, link):
            return None
        outcome = defining.define(self.record, link, self.solving.unknowns)
        if outcome and outcome.kind == DEFINITION:
            self.solving.take_defined(name_of(factors(link.left)[0]))
        return outcome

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
        if right is None and not (outcome.kind == ASSUMPTION and link.closes):
            attempt = self._alone(link)
            right, chain.trouble = attempt.value, attempt.error
        if link.opens and outcome.left:
            chain.subject = outcome.left.value
            self.solving.notice(chain.subject, zero=False)
        goes_on_wrongly = chain.slipped and link.sign == "=" and not link.opens
        if goes_on_wrongly and right and chain.subject is not None and m.shape(chain.subject) == m.shape(right.value):
            self.record.slips.append((chain.subject, right.value))
        chain.node, chain.last = link.right, right
        chain.trouble = None if right else chain.trouble
        scope.seen |= {name for kind, name in marks if kind == "symbol"}
        if ("role", "beta_hat") in marks and not scope.moving:
            scope.seen.add("estimate")
        scope.state.marks = marks


def _is_about_solution(outcome: Outcome) -> bool:
    return outcome.kind == EQUATION or bool(outcome.left and outcome.left.marked("role") & {"solution", "beta_hat"})


def _case_conditions(line: Line, cases: s.Matrix) -> list[Supposed]:
    """The condition of each case that has one. After i = j, a second case with none is for i ≠ j."""
    stated: list[Supposed | None] = []
    for row in cases.rows:
        cells = [s.Statement(cell.span, cell.sides, cell.relations) for cell in row[1:] if isinstance(cell, s.Chain)]
        found = assuming.index_condition(replace(line, statement=cells[0])) if cells else []
        stated.append(found[0] if found else None)
    if len(stated) == 2 and stated[0] and stated[0].value and not stated[1]:
        stated[1] = Supposed(m.Differ(*stated[0].value), None)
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
    return Outcome(UNDECIDED, "we cannot tell whether the label under this brace is a value or a name")
