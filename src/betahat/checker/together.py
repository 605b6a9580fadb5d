"""Reading a few loose formulas together, for `prove`, `simplify` and `explain`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from betahat import model as m
from betahat.checker.checking import options_of
from betahat.checker.jobs import assuming
from betahat.checker.jobs.links import Chain, Link, both_sides, enter
from betahat.checker.jobs.record import Record
from betahat.checker.judge import Judge
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Restart
from betahat.checker.meanings.variables import facts_of
from betahat.checker.readings.inference import inferred
from betahat.checker.readings.problems import clues_of
from betahat.checker.report import ARITHMETIC, GIVEN
from betahat.checker.text.cues import ASSUME, Mood
from betahat.checker.text.lines import Line, Sentence
from betahat.checker.text.passages import segments_of
from betahat.checker.formulas.shorthand import spelled_out
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel, ShapeError
from betahat.model.assumptions import assumption
from betahat.reader import ReadError, read_document, read_expression, read_formula
from betahat.reader import syntax as s

_PROSE = (" is ", " are ", " has ", " be ")


def _stated(text: str) -> tuple[list[Line], list[Sentence]]:
    """The lines and the sentences of one assumption."""
    if any(word in f" {text} " for word in _PROSE):
        (segment, *_) = segments_of(read_document(text, "md" if "$" in text else "txt", "<assumption>"))
        sentences = segment.sentences
        said = clues_of([], sentences)
        in_words = said.shapes or said.votes or said.properties or "normal" in said.topics or "full" in text
        if not in_words and not any(line.statement.relations for line in segment.lines):
            raise BetahatError(
                f"we cannot tell what {text!r} assumes: write an equation, an inequality or 'A is symmetric'"
            )
        return segment.lines, sentences
    statements = read_formula(text, "<assumption>").statements
    for node in (side for statement in statements for side in statement.sides):
        if isinstance(node, s.Unreadable):
            raise ReadError(node.cause, node.at)
    if not all(statement.relations for statement in statements):
        raise BetahatError(f"{text!r} is not an assumption: write an equation, an inequality or 'A is symmetric'")
    conditions = (each for statement in statements for remark in statement.remarks for each in remark.statements)
    lines = [Line(replace(each, sides=tuple(map(spelled_out, each.sides)))) for each in statements]
    return lines + [line for line in map(Line, conditions) if assuming.index_condition(line)], []


def _built(scope: Meaning, job: Any) -> Any:
    attempt = scope.first(job)
    if attempt.error:
        raise attempt.error if isinstance(attempt.error, ShapeError) else BetahatError(str(attempt.error))
    return attempt.value


def _assume(judge: Judge, line: Line) -> None:
    """Whatever the caller assumes is taken, even where a text would have had to prove it."""
    scope, record = judge.scope, judge.record
    line.mood = Mood(ASSUME, True)
    outcomes = [outcome for _, outcome in judge.line(line)]
    for place, outcome in enumerate(outcomes):
        if outcome.status != GIVEN or outcome.message == "a model" or outcome.kind == ARITHMETIC:
            statement = line.statement
            own = Line(replace(statement, sides=statement.sides[place:], relations=statement.relations[place:]))
            link = Link.of(own)
            left, right = _built(scope, partial(both_sides, scope, link))
            if not record.decide(left.value, right.value) or link.sign != "=":
                fact = assuming.comparison(left.value, right.value, link.sign)
                if fact is None:
                    raise BetahatError(f"we cannot assume {link.line.statement.span.text!r}")
                record.suppose(fact)
    record.supposed += assuming.index_condition(line)
    record.slips.clear()


def _read(nodes: list[s.Node], line: Line, scope: Meaning, record: Record) -> list[Expr]:
    scope.line, scope.pending = line, {}
    if len(nodes) == 2:
        link = Link.of(line)
        start, readings = scope.state, list[Any]()
        for attempt in scope.attempts(partial(both_sides, scope, link)):
            if attempt.value and (not readings or record.plausible(*(side.value for side in attempt.value))):
                readings.append(attempt)
                if record.plausible(*(side.value for side in attempt.value)):
                    break
        scope.state = start
        if readings:
            scope.keep(readings[-1], start)
            return [side.value for side in readings[-1].value or ()]

    def job() -> list[Expr]:
        enter(
            scope,
            Link(line, Chain(nodes[0], nodes[0]), nodes[0], s.Relation(nodes[0].span, "="), nodes[-1], True, True),
        )
        return [scope.build(node) for node in nodes]

    return _built(scope, job) if nodes else []


def read_together(
    texts: Sequence[Any], model: LinearModel | None = None, notation: Any = None, assume: Sequence[Any] = ()
) -> tuple[list[Expr], tuple[Assumption, ...], LinearModel]:
    """The meaning of each text, every assumption (the model's, the caller's, those that symbols imply) and the model.

    Two texts are the sides of one equation, and share their shapes. Whatever is not a string is passed through, and
    its variables are known to the strings by name. Without a model, the symbols imply one.
    """
    assume = [assume] if isinstance(assume, str) else assume
    nodes = [spelled_out(read_expression(text)) for text in texts if isinstance(text, str)]
    own = [assumption(each) for each in assume if not isinstance(each, str)]
    stated = [_stated(each) for each in assume if isinstance(each, str)]
    lines = [line for found, _ in stated for line in found]
    span = nodes[0].span if nodes else None
    line = Line(s.Statement(span, tuple(nodes), tuple(s.Relation(node.span, "=") for node in nodes[1:])))  # type: ignore[arg-type]
    raw = clues_of([*lines, *[line] * bool(nodes)], [sentence for _, sentences in stated for sentence in sentences])
    if not any(found.index or found.symbol.accent == "bar" for found in line.symbols):
        raw.topics.add("matrices")
    clues = inferred(raw)
    options = options_of(model, notation, {})
    options.pin(clues)
    supplied = [m.written(text) for text in texts if not isinstance(text, str)] + [
        side for fact in own for side in fact.operands
    ]
    sizes: dict[Expr, Expr] = {}
    while True:
        scope = Meaning(clues, options, {"intercept": True}, sizes)
        scope.supplied = {each.name: each for expr in supplied for each in m.free(expr)}
        scope.facts += own
        scope.facts += [
            fact
            for name, value in scope.supplied.items()
            for fact in facts_of(scope, value, {word for each, word in clues.properties if each == name})
        ]
        judge = Judge(scope, lines)
        try:
            for each in lines:
                _assume(judge, each)
            values = map(judge.record.valued, _read(nodes, line, scope, judge.record))
            return (
                [next(values) if isinstance(text, str) else m.written(text) for text in texts],
                judge.record.assumptions(),
                scope.m,
            )
        except Restart:
            sizes = scope.kept_sizes()
