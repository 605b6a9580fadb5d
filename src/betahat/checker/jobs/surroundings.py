"""What the lines and words round a formula put in force for it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from betahat import model as m
from betahat.checker.arithmetic.forms import has_moment
from betahat.checker.jobs import assuming, definitions
from betahat.checker.jobs.links import Link, Side, both_sides
from betahat.checker.jobs.record import Record, Supposed, is_index
from betahat.checker.jobs.said import take_in
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.text.cues import BECAUSE, BESIDE, DEFINE, SUPPOSE
from betahat.checker.text.lines import Line
from betahat.checker.text.symbols import Target, symbols_in, target_of
from betahat.reader import syntax as s

NEARBY_LINES, NEARBY_SENTENCES = 12, 4
_DISTINCT = re.compile(r"distinct|different|off.diagonal|uncorrelated|independent", re.IGNORECASE)
_OPENS_NEXT = re.compile(r"\s*[,:]? *(?:then|we|§)")


class Surroundings:
    def __init__(self, record: Record, lines: list[Line]) -> None:
        self.record, self.scope, self.lines = record, record.scope, lines
        self.places = {line: place for place, line in enumerate(lines)}
        self.unheard = sorted(self.scope.clues.sentences, key=lambda each: -each.sentence)
        self.proofs = [each.sentence for each in self.scope.clues.sentences if re.match(r"\W*[Pp]roof\b", each.text)]
        self.inherited = dict(self.scope.pending)

    def following(self, line: Line, sentences: int = 0) -> list[Line]:
        """The later statements of this sentence, and of so many more."""
        start = self.places[line] + 1
        nearby = self.lines[start : start + NEARBY_LINES]
        return [other for other in nearby if other.sentence <= line.sentence + sentences and other.statement.relations]

    def prepare(self, line: Line) -> None:
        """Put in force what the rest of the sentence says of this line: "where A = …" and "for i ≠ j"."""
        scope, record = self.scope, self.record
        scope.line, scope.pending = line, dict(self.inherited)
        record.reach(line)
        while self.unheard and self.unheard[-1].sentence <= line.sentence:
            record.origin = self.unheard.pop()
            take_in(record, record.origin.text, line)
        record.origin = line
        self._from_proof(line)
        for other in reversed(self.following(line, 1)):
            self._look_ahead(other, near=other.sentence == line.sentence)
        record.local = self._index_condition(line) or (record.local if line.continued else [])
        record.note(*(each.fact for each in record.local if each.fact))

    def _from_proof(self, line: Line) -> None:
        """A result that is stated before its proof may use a symbol that only the proof defines."""
        scope = self.scope
        start = next((number for number in self.proofs if 0 < number - line.sentence <= NEARBY_SENTENCES), None)
        if start is None or not line.statement.relations:
            return
        described = {name for name, said in scope.clues.properties if said != "estimator"} | scope.clues.shapes.keys()
        for other in reversed([each for each in self.lines if each.sentence >= start and each.statement.relations]):
            target = target_of(other.statement.sides[0])
            if target and target.name not in described and other.mood.kind != SUPPOSE and _may_define(other):
                own = not meanings(scope, target.symbol)[0] and scope.size(target.name) is None
                if own and target.name not in scope.state.variables and definitions.definable(scope, target.node):
                    self._make_pending(other, target)

    def _make_pending(self, line: Line, target: Target) -> None:
        make = partial(definitions.make_elsewhere, self.scope, line, target, line.statement.sides[1], False)
        self.scope.pending[definitions.key_of(target)] = make

    def _index_condition(self, line: Line) -> list[Supposed]:
        """The i ≠ j that follows the line, or else the latest one of its paragraph."""
        place = self.places[line]
        before = self.lines[max(0, place - NEARBY_LINES) : place]
        earlier = [other for other in reversed(before) if other.paragraph == line.paragraph and not other.aside]
        after = [other for other in self.following(line)[:1] if _bears_backwards(other)]
        conditions = (assuming.index_condition(other) for other in (*after, *earlier) if other.statement.relations)
        return next(filter(None, conditions), [])

    def _look_ahead(self, other: Line, near: bool) -> None:
        """A definition in this sentence, or after "where" in the next, may be used before it is reached."""
        scope, statement, mood = self.scope, other.statement, other.mood.kind
        body = statement.sides[1]
        if not _may_define(other):
            return
        target = definitions.definable(scope, statement.sides[0])
        if not target or target.name in ("i", "j", "l") or not (near or any(symbols_in(body))):
            return
        unused = target.name not in scope.state.variables
        if (mood == BESIDE and (near or unused)) or (mood in (DEFINE, SUPPOSE) and near and unused):
            self._make_pending(other, target)

    def conditions(self, line: Line, left: Side, right: Side) -> Iterator[list[Supposed]]:
        """What else the sentence may rest on: its later clauses, unbiasedness, or two observations being distinct."""
        record = self.record
        beta = self.scope.m.beta  # E(β̃) = β + DXβ is how the condition is found, and so cannot rest on it.
        derives = record.foreign(right.value) and beta in m.free(right.value) and record.foreign(left.value)
        clauses = [] if derives and has_moment(left.value) else self.following(line)
        if later := [Supposed(fact, None) for other in clauses if (fact := self._reason(other, line))]:
            yield later
        if (
            record.foreign(left.value, right.value)
            and not derives
            and (unbiased := assuming.unbiasedness(record, line))
        ):
            yield unbiased
        indices = sorted(filter(is_index, m.free(left.value)), key=str)
        distinct = _DISTINCT.search(line.words) or left.marked("role") <= {"y", "epsilon"}
        if len(indices) == 2 and distinct and has_moment(left.value) and not record.local:
            yield [Supposed(m.Differ(*indices), None)]

    def _reason(self, clause: Line, host: Line) -> m.Assumption | None:
        """The fact that a later clause states, as in "…, since CX = 0"."""
        scope, sides = self.scope, clause.statement.sides
        if clause.mood.kind not in (*assuming.STATING, BECAUSE) or len(sides) != 2 or clause.continued:
            return None
        link = Link.of(clause)
        scope.line, state = clause, scope.state
        built = scope.first(partial(both_sides, scope, link)).value if link.sign == "=" else None
        fact = assuming.fact_of(self.record, link, *built) if built else None
        scope.line, scope.state.marks = host, state.marks
        if fact:
            scope.note(fact, clause)
        return fact


def _may_define(line: Line) -> bool:
    sign, body = line.statement.relations[0].sign, line.statement.sides[1]
    return sign in ("=", ":=", "≡") and not isinstance(body, (s.Unreadable, s.Blank))


def _bears_backwards(condition: Line) -> bool:
    """In "…, and if i = j then …" the condition belongs to what comes after it."""
    return condition.aside or not _OPENS_NEXT.match(condition.after) or not condition.after.strip(" .")
