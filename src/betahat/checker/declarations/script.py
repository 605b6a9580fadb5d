"""A script: the lines of a document with its declarations among them. It is all that a verdict depends on."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.parsing import declarations_in
from betahat.checker.formulas.lines import STATED, Entry, Line, Role
from betahat.checker.formulas.symbols import family_name, name_of, spelled_in
from betahat.memo import Memo
from betahat.reader import Span, directive
from betahat.reader import syntax as s

_ANSWERS = {
    **dict.fromkeys(("predictors", "design"), d.Subject.REGRESSORS),
    **{"errors": d.Subject.ERRORS, "intercept": d.Subject.INTERCEPT, "rank": d.Subject.COLUMNS},
    **{"regression": d.Subject.MODEL, "response": d.Subject.SAMPLE},
}
_USUAL_ROLES = {d.BEGIN_PASSAGE: Role.CLAIM, d.SKIP_ALL: Role.SKIP, "problem": Role.OPEN}
ScriptEntry = Line | s.Table | s.Unreadable | d.Declaration


class Proposal(NamedTuple):
    """A declaration that the words at `span` suggest, to stand before the entry at `place`."""

    place: int
    text: str
    span: Span


@lru_cache(maxsize=4096)
def parsed(text: str) -> list[tuple[int, d.Declaration]]:
    return declarations_in(directive(text))


def _parsed(text: str) -> d.Declaration:
    return parsed(text)[0][1]


def _subjects(declaration: d.Declaration) -> set[object]:
    """What a declaration speaks of, so that a writer's own can overrule a proposal on the same thing."""
    match declaration:
        case d.Described():
            return set(map(family_name, declaration.symbols))
        case d.Meaning():
            return {family_name(declaration.symbol), name_of(declaration.symbol)}
        case d.Model():
            words = (word.split()[-1] for word in declaration.words)
            return {("model", topic) for topic in (*words, *(question for question, _ in declaration.choices))}
        case d.Unread():
            return {declaration.subject}
    return set()


def _settled(declaration: d.Declaration) -> set[object]:
    """A writer who states a hypothesis has taken in hand the set-up that it is about."""
    own = _subjects(declaration)
    if isinstance(declaration, d.Stated) and declaration.role in STATED:
        sides = [side for statement in declaration.statements for side in statement.sides]
        of_errors = not spelled_in(*sides).isdisjoint(("E", "Var", "var", "Cov", "cov", "N"))
        if declaration.role is Role.GIVEN and not of_errors:
            return own
        return {d.Subject.ERRORS} if of_errors else {d.Subject.REGRESSORS, d.Subject.SAMPLE}
    return own | {subject for topic, subject in _ANSWERS.items() if ("model", topic) in own}


def kept(entries: Sequence[Entry], proposals: Sequence[Proposal], memo: Memo) -> list[Proposal]:
    """Those that can be read and that the writer has not overruled, in the same problem or before the first."""
    proposals = sorted(
        (each for each in proposals if not isinstance(_parsed(each.text), d.Faulty)), key=lambda each: each.place
    )
    starts = [each.place for each in proposals if each.text == "problem"]
    own: dict[int, set[object]] = {}
    declared, waiting = set[int](), False
    for place, entry in enumerate(entries):
        if isinstance(entry, s.Directive):
            for _, declaration in memo(declarations_in, entry):
                own.setdefault(bisect_right(starts, place), set()).update(memo(_settled, declaration))
                waiting = waiting or isinstance(declaration, d.ForNextFormula)
        elif waiting and isinstance(entry, Line) and entry.is_step:
            declared.add(place)
            waiting = False

    def is_overruled(proposal: Proposal) -> bool:
        declaration, problem = _parsed(proposal.text), bisect_right(starts, proposal.place)
        if isinstance(declaration, d.ForNextFormula):
            return proposal.place in declared
        return not _subjects(declaration).isdisjoint(own.get(problem, set()) | own.get(0, set()))

    return [each for each in proposals if not is_overruled(each)] if own else proposals


def _worded(text: str, span: Span) -> d.Declaration:
    return replace(_parsed(text), span=span, worded=True)


def _merged(entries: Sequence[Entry], proposals: Sequence[Proposal], memo: Memo) -> Iterator[Entry | d.Declaration]:
    """Each declaration where it takes effect."""
    proposed = list(reversed(proposals))
    waiting: list[tuple[int, d.Declaration]] = []
    count = 0
    for place, entry in enumerate([*entries, None]):
        while proposed and proposed[-1].place <= place:
            proposal = proposed.pop()
            yield memo(_worded, proposal.text, proposal.span)
        if isinstance(entry, s.Directive):
            waiting += [(count + after, declaration) for after, declaration in memo(declarations_in, entry)]
        elif entry is not None:
            yield entry
            count += isinstance(entry, Line) and entry.is_step
        if waiting:
            yield from (declaration for due, declaration in waiting if due <= count)
            waiting = [pair for pair in waiting if pair[0] > count]
    for _, declaration in waiting:
        yield memo(_unmet, declaration)


def _unmet(declaration: d.Declaration) -> d.Faulty:
    return d.Faulty("no formula follows this declaration", span=declaration.span, text=declaration.text)


def script_of(entries: Sequence[Entry], proposals: Sequence[Proposal], memo: Memo | None = None) -> list[ScriptEntry]:
    """A role or a left side goes to the next formula, and a declaration's own formula becomes a line."""
    merged = list(_merged(entries, proposals, memo := memo or Memo()))
    cut = any(isinstance(each, d.Marker) and each.word in (*d.CUTS, d.BEGIN_PASSAGE) for each in merged)
    script: list[ScriptEntry] = []
    waiting: list[d.ForNextFormula] = []
    copies: dict[Line | None, Line] = {}
    usual = Role.OPEN
    for place, entry in enumerate(merged):
        usual = _USUAL_ROLES.get(entry.word, usual) if isinstance(entry, d.Marker) else usual
        if isinstance(entry, Line):
            own, waiting = (waiting, []) if entry.is_step else ([], waiting)
            if own or entry.continued in copies or usual is not Role.OPEN:
                copies[entry] = memo(_as_declared, entry, usual, own, copies.get(entry.continued, entry.continued))
            script.append(copies.get(entry, entry))
        elif isinstance(entry, d.ForNextFormula):
            waiting.append(entry)
        elif isinstance(entry, d.Stated):
            script += memo(
                _own_lines, entry, [each for each in merged[place + 1 : place + 12] if isinstance(each, Line)]
            )
        elif isinstance(entry, s.Heading):
            if not cut and (entry.kind == "section" or (entry.kind == "problem" and entry.number.isdigit())):
                script.append(memo(_marker, entry))
        elif not isinstance(entry, (s.Prose, s.Directive, d.Respelling)):
            script.append(entry)
    return script + [memo(_unmet, each) for each in waiting]


def _marker(heading: s.Heading) -> d.Marker:
    return d.Marker(heading.kind, span=heading.span)


def _as_declared(written: Line, usual: Role, declared: list[d.ForNextFormula], continued: Line | None) -> Line:
    line = copy(written)
    line.continued = continued
    if usual is Role.SKIP or (usual is Role.CLAIM and line.role in (Role.OPEN, Role.GIVEN)):
        line.role = usual
    for each in declared:
        if each.left is None:
            line.role = each.role
        elif line.statement.relations:
            (sign, *others), (_, *rights) = line.statement.relations, line.statement.sides
            sides, relations = (replace(each.left, span=sign.span), *rights), (replace(sign, note=""), *others)
            line = replace(line, statement=replace(line.statement, sides=sides, relations=relations), continued=None)
    return line


def _own_lines(stated: d.Stated, lines: list[Line]) -> list[Line]:
    """A claim whose last side is a bare formula among the next `lines` is reported at that formula."""
    found = []
    for statement in stated.statements:
        claims = stated.role in (Role.CLAIM, Role.MAYBE)
        bare = next((each for each in lines if claims and each.statement.sides == statement.sides[-1:]), None)
        span = bare.span if bare else stated.span if stated.worded else None
        if span:
            sides = (*statement.sides[:-1], *(bare.statement.sides if bare else statement.sides[-1:]))
            relations = tuple(replace(each, span=span) for each in statement.relations)
            statement = replace(statement, span=span, sides=sides, relations=relations)
        near = bare or next(iter(lines), None)
        found.append(Line(
            statement, False, near.paragraph if near else 0, near.problem if near else "", stated.role,
            declared=True, worded=stated.worded and not bare,
        ))  # fmt: skip
    return found
