"""Derivations as the sections of one document, with the table of assumptions that their steps point at.

Invariant: a step points at what it used. Two topics may assume different things under one name, such as Var(ε) = σ²I
and Var(ε) = σ²Ω, and then each has its own row.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from betahat.lessons.blocks import assumption_label, prose_of, topic_label
from betahat.lessons.derivation import Derivation, identity
from betahat.lessons.own.references import with_one_list
from betahat.model import Assumption, LinearModel
from betahat.rewrite.steps import short_name
from betahat.typeset import Item, Paragraph, Ref, Section, Setting, Size, Steps, Tabular, equal, joined, prose
from betahat.typeset.printing.assumptions import phrase

_MOST_LISTED = 20  # Of more topics, the lists of sections would crowd out the statements.
_PREFACE = "Each step names the assumptions that it needs by these tags."


@dataclass
class _Row:
    label: str
    fact: Assumption
    model: LinearModel | None
    topics: list[str] = field(default_factory=list)


Rows = dict[tuple[str, str], _Row]


def _rows(derivations: Sequence[Derivation], m: LinearModel) -> Rows:
    """The model's own assumptions come first, in its order."""
    stated = [(fact, m) for fact in m.assumptions] + [(fact, d.model) for d in derivations for fact in d.assumptions]
    rows: Rows = {}
    for fact, model in stated:
        if fact.name and identity(fact) not in rows:
            namesakes = sum(name == fact.name for name, _ in rows)
            rows[identity(fact)] = _Row(assumption_label(fact) + f"-{namesakes + 1}" * bool(namesakes), fact, model)
    for one in derivations:
        for key in rows.keys() & set(map(identity, one.assumptions)):
            rows[key].topics.append(one.name)
    return {key: row for key, row in rows.items() if row.topics}


def _places(topics: Sequence[str], order: Sequence[str]) -> Any:
    """Section numbers, with three or more in a row as a range."""
    runs: list[list[Ref]] = []
    for topic in topics:
        place = order.index(topic)
        if not place or order[place - 1] not in topics:
            runs.append([])
        runs[-1].append(Ref(topic_label(topic), bare=True))
    return joined(", ", [(run[0], "–", run[-1]) if len(run) > 2 else joined(", ", run) for run in runs])


def _table(rows: Rows, order: Sequence[str]) -> Tabular:
    tags = {row.label: f"A{number}" for number, row in enumerate(rows.values(), 1)}

    def cells(row: _Row) -> list[Any]:
        name = short_name(row.fact)
        name = name if isinstance(name, str) else row.fact.name.replace("-", " ")
        statement = phrase(row.fact, row.model)
        if (first := assumption_label(row.fact)) != row.label and first in tags:
            # The table does not assert two equations that contradict each other.
            name, statement = f"instead of {tags[first]}", joined(" is ", getattr(statement[0], "sides", [statement]))
        tag = Item(tags[row.label], "", row.label)
        return [tag, name[:1].upper() + name[1:], statement, _places(row.topics, order)]

    width = 4 if 1 < len(order) <= _MOST_LISTED else 3
    body = [cells(row)[:width] for row in rows.values()]
    return Tabular(("", "Assumption", "Statement", "Sections")[:width], body, align="l" * width)


def _unasserted(*blocks: Any) -> list[Any]:
    """A list of hypotheses, of which each topic takes some."""
    return [Setting("", asserted=False), *blocks, Setting()]


def _pointing(block: Any, labels: Mapping[str, str]) -> Any:
    """With its steps and its list of assumptions pointing at other labels."""
    if isinstance(block, Section):
        return replace(block, body=[_pointing(inner, labels) for inner in block.body])

    def moved(use: Any) -> Any:
        return replace(use, label=labels.get(use.label, use.label)) if isinstance(use, Ref) else use

    if isinstance(block, Paragraph):
        return Paragraph(*map(moved, block.parts))
    if not isinstance(block, Steps):
        return block
    return replace(block, steps=tuple(replace(step, uses=tuple(map(moved, step.uses))) for step in block.steps))


def sections(derivations: Sequence[Derivation], m: LinearModel, brief: bool = False) -> list[Section]:
    """A section for each topic. The assumptions come first, or with the model if that is the first topic."""
    rows = _rows(derivations, m)
    found = []
    for one in with_one_list(derivations):
        labels: dict[str, str] = {}
        for fact in (fact for fact in one.assumptions if fact.name):
            label, own = assumption_label(fact), rows[identity(fact)].label
            labels[label] = own if labels.get(label, own) == own else "ambiguous"  # Then it is given in words.
        section = Section(prose_of(one.title), one.blocks(brief), topic_label(one.name))
        found.append(_pointing(section, labels))
    if not rows:
        return found
    table = _table(rows, [one.name for one in derivations])
    if derivations[0].name == "model":
        inner = Section("Assumptions", _unasserted(Paragraph(_PREFACE), table), "assumptions", numbered=False)
        return [replace(found[0], body=[*found[0].body, inner]), *found[1:]]
    preface = prose(
        "The model is {}, {} an intercept, and {} is {}. {}",
        *(equal(m.y, m.X * m.beta + m.epsilon), "with" if m.intercept else "without", m.X, Size(m.n, m.p), _PREFACE),
    )
    return [Section("Assumptions", _unasserted(preface, table), "assumptions", numbered=False), *found]
