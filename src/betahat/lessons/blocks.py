"""The items of a derivation as the blocks of a document. A step that is not proved is refused."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass
from itertools import chain, pairwise, repeat
from typing import Any

from betahat import typeset
from betahat.errors import BetahatError
from betahat.hooks import hook
from betahat.lessons.items import Assume, AssumedHere, Cited, Define, Heading, Result, Show, Theorem
from betahat.lessons.own.latex import Latex
from betahat.model import Assumption, Binary, Greater, Indicator, Nonsingular, PositiveDefinite, shape
from betahat.rewrite import Chain, Dimensions, Lines, Step, Topic, Words
from betahat.rewrite.steps import short_name, to_name

_CONDITIONS = (Greater, Nonsingular, PositiveDefinite, Binary, Indicator)


def assumption_label(assumption: Assumption) -> str:
    """The label that a step points at. A document with a table of assumptions gives it to the assumption's `Item`."""
    return f"assumption-{assumption.name}"


def topic_label(name: str) -> str:
    """The label that a `Topic` in the prose points at. A document gives it to the topic's `Section`."""
    return f"topic-{name}"


def _math(part: Any) -> Any:
    if isinstance(part, tuple):
        return typeset.Relation(*map(_math, part))
    if isinstance(part, Dimensions):
        return typeset.Size(*shape(part.matrix))
    return part


def _text(part: Any) -> Any:
    if isinstance(part, Topic):
        return typeset.Ref(topic_label(part.name), f"“{hook('topic title')(part.name)}”")
    return part.inline() if isinstance(part, Latex) else _math(part)


def prose_of(words: str) -> Any:
    """Words, with their formulas and references, as the text of a block."""
    return tuple(map(_text, Words(words).parts))


def _runs(steps: Sequence[Step], brief: bool, first_stays: bool) -> list[list[int]]:
    """The places of the steps behind each printed line. In brief, a routine step is done on the way from the last."""
    runs: list[list[int]] = []
    for place, step in enumerate(steps):
        if brief and place > first_stays and step.routine and step.relation == "=":
            runs[-1].append(place)
        else:
            runs.append([place])
    return runs


def _lines(lines: Lines | Step, brief: bool, cited: set[Assumption], topic: str) -> list[Any]:
    """`cited` gathers the conditions of a topic's own, such as that an inverse exists: once is enough for them."""
    if isinstance(lines, Lines) and not lines.steps:
        return [typeset.Display(*lines.sides)]
    steps = lines.steps if isinstance(lines, Lines) else (lines,)
    for step in steps:
        step.require_proof()
    chained, named = isinstance(lines, Chain), to_name(steps)
    rows: list[Any] = []
    for run in _runs(steps, brief, first_stays=not chained):
        first, last = steps[run[0]], steps[run[-1]]
        left = (None if rows else first.lhs) if chained else last.lhs
        reason = Words(first.reason, " Then simplify.") if len(run) > 1 else first.reason
        facts = dict.fromkeys(fact for place in run for fact in named[place] if fact not in cited)
        cited.update(fact for fact in facts if not fact.name and isinstance(fact, _CONDITIONS))
        uses = tuple(typeset.Ref(assumption_label(fact), short_name(fact)) for fact in facts)
        setting = typeset.Setting(topic, last.assumptions)
        rows.append(typeset.Step(_math(last.rhs), prose_of(reason), first.relation, left, uses, setting=setting))
    return [typeset.Steps(tuple(rows))]


def _assumed_here(note: AssumedHere) -> typeset.Paragraph:
    """An assumption that has a name is given by its tag, if the document has a table of them."""
    parts = [typeset.Ref(assumption_label(fact), fact) if fact.name else fact for fact in note.assumptions]
    return typeset.Paragraph(typeset.Emphasis("Assumed here:"), " ", *typeset.joined("; ", [*parts, *note.rest]), ".")


def _blocks(item: Any, brief: bool, cited: set[Assumption], topic: str) -> list[Any]:
    if isinstance(item, Latex):
        return item.blocks()
    if isinstance(item, str):
        return [typeset.Paragraph(*prose_of(item))]
    if isinstance(item, (Lines, Step)):
        return _lines(item, brief, cited, topic)
    if isinstance(item, (Define, Result)):
        return [typeset.Display(*map(_math, item.statements), boxed=isinstance(item, Result))]
    if isinstance(item, (Show, Assume)):
        return [typeset.Display(*(item.values if isinstance(item, Show) else item.assumptions))]
    if isinstance(item, Theorem):
        statement = [typeset.Display(*map(_math, item.statements))]
        return [typeset.Callout(item.title, [typeset.Paragraph(*prose_of(item.words)), *statement], style="theorem")]
    if isinstance(item, Cited):
        statement = [typeset.Display(_math(item.statement))] if item.statement else []
        grounds = [typeset.Paragraph(typeset.joined(" ", map(prose_of, item.grounds)))] if item.grounds else []
        body = [*_blocks(item.words, brief, cited, topic), *statement, *grounds]
        return [typeset.Callout("Theorem (cited, not proved here)", body, style="theorem")]
    if isinstance(item, AssumedHere):
        return [_assumed_here(item)]
    if hasattr(item, "blocks") or (is_dataclass(item) and type(item).__module__.startswith(typeset.__name__)):
        return [item]
    raise BetahatError(f"a topic yields prose, chains and blocks, not {item!r}; to display a formula, yield Show(...)")


def _as_proof(blocks: list[Any]) -> list[Any]:
    runs_on = bool(blocks) and isinstance(blocks[0], typeset.Paragraph)
    first = (" ", *blocks[0].parts) if runs_on else ()
    return [typeset.Paragraph(typeset.Emphasis("Proof."), *first), *blocks[runs_on:]]


def blocks_of(items: Iterable[Any], brief: bool = False, settings: Sequence[typeset.Setting] = ()) -> list[Any]:
    """`settings` has one for each item, if they are those of a topic."""
    found: list[Any] = []
    body, cited, last = found, set[Assumption](), typeset.Setting()
    for (before, item), setting in zip(pairwise([None, *items]), chain(settings, repeat(last)), strict=False):
        body += [setting] * (setting != last)
        last = setting
        if isinstance(item, Heading):
            body = []
            found.append(typeset.Section(prose_of(item.words), body, numbered=False))
        else:
            own = _blocks(item, brief, cited, setting.topic or "")
            body += _as_proof(own) if isinstance(before, Theorem) and not isinstance(item, Theorem) else own
    body += [typeset.Setting()] * bool(settings)
    return found
