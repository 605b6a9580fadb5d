"""Reading a few loose formulas together, for `prove`, `simplify` and `explain`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from betahat import model as m
from betahat.checker.checking import LIKE_DECLARATION, options_of, read, refuse_faulty, sets_up
from betahat.checker.declarations import forms as d
from betahat.checker.declarations.script import ScriptEntry, script_of
from betahat.checker.formulas.entries import entries_of
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.formulas.shorthand import spelled_out
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import Symbol, Written
from betahat.checker.judging import assuming, declaring, laws
from betahat.checker.judging.inheritance import Inheritance
from betahat.checker.judging.links import Link, Modelled, Outcome, both_sides, enter
from betahat.checker.judging.run import Run
from betahat.checker.meanings.hypotheses import Hypothesis
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.scope import Restart, T, Unknown
from betahat.checker.report import ARITHMETIC, GIVEN
from betahat.checker.setting.inference import inferred
from betahat.checker.setting.problems import Part
from betahat.checker.setting.survey import usage_of
from betahat.checker.setting.usage import HINT, Usage
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel, ShapeError
from betahat.model.assumptions import assumption
from betahat.reader import ReadError, directive, read_document, read_expression, read_formula
from betahat.reader import syntax as s

_LAWS = ("~", "->d")
_UNLIKE = (*_LAWS, "independent")  # Their sides need not have one shape.
_ADVICE = "write an equation, an inequality, a declaration such as 'A : symmetric', or 'A is symmetric'"


def hypotheses_in(text: str, name: str = "<assumption>") -> list[ScriptEntry]:
    """A declaration, a formula or a sentence. Whatever formula it holds is laid down."""
    own = directive(text, name)
    if sets_up(own):
        return script_of([own], [])
    is_sentence = any(word in f" {text} " for word in (" is ", " are ", " has ", " have ", " be "))
    if not is_sentence and (LIKE_DECLARATION.match(text) or text.startswith(("let ", "assume "))):
        refuse_faulty(own)
    if is_sentence:
        document = read_document(text, "md" if "$" in text else "txt", name)
        script = script_of(*read(document, every=True))
        script = [each for each in script if not (isinstance(each, d.Model) and ("regression", None) in each.choices)]
    else:
        math = read_formula(text, name)
        script = script_of(entries_of(s.Document(name, (math,))), [])
    lines = [each for each in script if isinstance(each, Line) and each.is_step]
    for side in (side for line in lines for side in line.statement.sides if isinstance(side, s.Unreadable)):
        raise ReadError(side.cause, side.at)
    understood = [
        each for each in script if isinstance(each, d.Declaration) and not isinstance(each, (d.Marker, d.Unread))
    ]
    if not (lines or understood):
        raise BetahatError(f"we cannot tell what {text!r} assumes: {_ADVICE}")
    for line in lines:
        line.role = Role.ASSUME if line.role is not Role.DEFINE else line.role
    return script


def _built(scope: Meaning, job: Callable[[], T]) -> T:
    attempt = scope.first(job)
    if attempt.value is None:
        raise attempt.error if isinstance(attempt.error, ShapeError) else BetahatError(str(attempt.error))
    return attempt.value


def _is_in_force(outcome: Outcome) -> bool:
    return outcome.status == GIVEN and outcome.modelled is not Modelled.OTHER and outcome.kind != ARITHMETIC


def _assume(run: Run, entry: ScriptEntry) -> None:
    """Whatever the caller assumes is taken, even where a text would have had to prove it."""
    scope, record = run.scope, run.judge.record
    for judged in list(run.take(entry)):
        if judged.trouble:
            raise BetahatError(judged.trouble)
        link, outcome = judged.link, judged.outcome
        if link and outcome and not _is_in_force(outcome):
            link = Link.of(Line(s.Statement(link.line.span, (link.left, link.right), (link.relation,))))
            left, right = _built(scope, partial(both_sides, scope, link))
            if not record.decide(left.value, right.value) or link.sign != "=":
                if (fact := assuming.comparison(left.value, right.value, link.sign)) is None:
                    raise BetahatError(f"we cannot assume {link.line.span.text!r}")
                scope.hypotheses.add(Hypothesis(fact))
    if isinstance(entry, Line) and entry.statement.relations and not entry.aside:
        scope.hypotheses.add(*assuming.index_condition(entry))


def _try_out(scope: Meaning, meaning: d.Meaning) -> None:
    try:
        declaring.check_meaning(scope, meaning)
    except Unknown as error:
        raise BetahatError(f"{meaning.text}: {error}") from None


def _sides(run: Run, link: Link) -> list[Expr] | None:
    """Of the readings of an equation, one under which it holds, or else the first."""
    scope, record, start = run.scope, run.judge.record, run.scope.state
    for attempt in scope.attempts(partial(both_sides, scope, link)):
        if attempt.value and record.plausible(attempt.value[0].value, attempt.value[1].value):
            scope.keep(attempt, start)
            return [side.value for side in attempt.value]
    scope.state = start
    sides = scope.first(partial(both_sides, scope, link)).value
    return [side.value for side in sides] if sides else None


def _read(run: Run, line: Line, texts: Sequence[s.Node | Expr], relation: str) -> list[Expr]:
    """The value of each of `texts`, of which `line` holds those that are syntax."""
    scope, nodes = run.scope, line.statement.sides
    scope.line, scope.hypotheses.local = line, []
    link = Link.of(
        replace(line, statement=s.Statement(line.span, (nodes[0], nodes[-1]), (s.Relation(line.span, "="),)))
    )
    if len(nodes) == len(texts) == 2 and relation not in _UNLIKE and (sides := _sides(run, link)):
        return sides

    def job() -> list[Expr]:
        enter(scope, link)
        values = [scope.build(text) if isinstance(text, s.Node) else m.written(text) for text in texts]
        if relation in _LAWS and len(values) == 3:  # The sizes of I and 0 in N(0, σ²I) are those of the left side.
            scope.match(values[0], values[1])
            scope.match(m.Eye(m.shape(values[0])[0]), values[2])
        return values

    return _built(scope, job)


def law_of(text: str) -> tuple[str, list[str]]:
    """The family and the parameters of a law such as \\chi^2_{n-p}."""
    found = laws.law_in(spelled_out(read_expression(text)))
    if not found or not found[0]:
        raise BetahatError(f"{text!r} is not a law: write N(mean, variance), t_df, F(df, df) or \\chi^2_df")
    return found[0], list(map(spelled, found[1]))


def _usage(script: list[ScriptEntry], lines: list[Line]) -> Usage:
    """Loose formulas are about matrices and a model with an intercept, unless their symbols show otherwise."""
    usage = usage_of([*script, *lines])
    indexed = any(found.index or found.symbol.accent == "bar" for line in lines for found in line.symbols)
    laws_stated = any(
        sign.sign == "~" for each in script if isinstance(each, Line) for sign in each.statement.relations
    )
    if not indexed and (not (laws_stated or usage.has("moments", "law of X")) or usage.uses("X", "H", "e", "beta_hat")):
        usage.features.add("matrices")
    usage = inferred(usage)
    if not usage.answers("intercept"):
        usage.vote("intercept", True, HINT)
    return usage


def read_together(
    texts: Sequence[Any],
    model: LinearModel | None = None,
    notation: Any = None,
    assume: Sequence[Any] = (),
    relation: str = "=",
) -> tuple[list[Expr], tuple[Assumption, ...], LinearModel]:
    """The meaning of each text, every assumption (the model's, the caller's, those that symbols imply) and the model.

    Two texts are the sides of `relation`; under a law, the first is followed by its parameters. Whatever is not a
    string is passed through, and its variables are known to the strings by name. Without a model, the symbols
    imply one.
    """
    assume = [assume] if isinstance(assume, str) else assume
    texts = [spelled_out(read_expression(text)) if isinstance(text, str) else text for text in texts]
    nodes = tuple(text for text in texts if isinstance(text, s.Node))
    own = [assumption(each) for each in assume if not isinstance(each, str)]
    script = [entry for each in assume if isinstance(each, str) for entry in hypotheses_in(each)]
    # A written ~ would be surveyed as a law that the text states, and an = as evidence of the shapes.
    signs = tuple(s.Relation(node.span, "≠" if relation in _UNLIKE else "=") for node in nodes[1:])
    lines = [Line(s.Statement(nodes[0].span, nodes, signs))] if nodes else []
    usage, options = _usage(script, lines), options_of(model, notation, {})
    options.pin(usage)
    supplied = [m.written(text) for text in texts if not isinstance(text, s.Node)]
    supplied += [side for fact in own for side in fact.operands]
    sizes: dict[Expr, Expr] = {}
    while True:
        run = Run(Part(script, usage), options, Inheritance(), sizes)
        scope, record = run.scope, run.judge.record
        with suppress(Restart):
            scope.supplied = {each.name: each for expr in supplied for each in m.free(expr)}
            run.open()
            scope.hypotheses.add(*map(Hypothesis, own))
            for entry in script:
                _assume(run, entry)
            for meaning in (each for each in script if isinstance(each, d.Meaning)):
                _try_out(scope, meaning)
            for name in scope.supplied.keys() & {name for name, _ in scope.properties}:
                scope.first(partial(scope.resolve, Written(Symbol(name))))
            values = _read(run, lines[0], texts, relation) if lines else texts
            pairs = zip(texts, values, strict=True)
            values = [record.valued(value) if isinstance(text, s.Node) else m.written(text) for text, value in pairs]
            return values, record.assumptions(), scope.m
        sizes = scope.kept_sizes()
