"""What is displayed on lines of its own: a derivation, some of its steps, an equation, a table or a figure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from betahat import rewrite, typeset
from betahat.data.estimates import Estimates
from betahat.data.general import FTest
from betahat.errors import BetahatError
from betahat.lectures.numbers import as_expression, is_number
from betahat.lectures.tags import Tags
from betahat.lessons import Chain, Derivation
from betahat.lessons.blocks import blocks_of
from betahat.model import Assumption, LinearModel
from betahat.model.equations import Equations
from betahat.typeset import Callout, Display, Document, Figure, Paragraph, Relation, Section, Steps, System, Tabular
from betahat.typeset.layout.displays import overview

FORMULAS = (Display, System, Steps)
MATHEMATICS = (sp.Basic, Relation, Assumption, typeset.Distribution, typeset.Size)


@dataclass(frozen=True)
class Computed:
    """An equation that came from the data."""

    value: Relation


@dataclass(frozen=True)
class Assumptions:
    """Stands for their table, which is made when all the derivations of the document are known."""

    model: LinearModel

    def blocks(self) -> list[Any]:
        return [Tags([], self.model).table]


@dataclass(frozen=True)
class Fragment:
    """`source` with the choices that filters made. `steps` are the first and the last to show, from 1.

    `label` goes to its result. If it is `numbered`, so is every formula. What is `computed` came from the data.
    With the title `frames`, it is cut into Beamer frames of its own.
    """

    source: Any
    steps: tuple[int, int] | None = None
    label: str = ""
    numbered: bool = False
    brief: bool = False
    boxed: bool = False
    computed: bool = False
    frames: str | None = None

    def blocks(self, whole: Sequence[Any] | None = None) -> list[Any]:
        """Flat, but for callouts. `whole` stands in for the blocks of the source."""
        found = list(_flat(_blocks(self.source, self.brief) if whole is None else whole))
        found = _chosen(found, *self.steps) if self.steps else found
        if self.boxed and [*map(type, found)] != [Display]:
            raise BetahatError("only one equation can be boxed")
        if self.label:
            places = [at for at, block in enumerate(found) if isinstance(block, FORMULAS)]
            if not places:
                raise BetahatError("only an equation takes a label; put a table or a figure in a float of your own")
            at = next((at for at in places if getattr(found[at], "boxed", False)), places[-1])
            found[at] = changed(found[at], label=self.label)
        return [changed(found[0], boxed=True)] if self.boxed else found


class Anova(tuple[Any, ...]):
    """The rows of a fit's analysis of variance, which print as its `table`."""

    table: Fragment


def changed(block: Any, **changes: Any) -> Any:
    if isinstance(block, Display):
        settings = {name: value for name, value in vars(block).items() if name != "items"}
        return Display(*block.items, **settings | changes)
    return replace(block, **changes)


def _are_steps(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and bool(value) and all(isinstance(one, rewrite.Step) for one in value)


def is_fragment(value: Any) -> bool:
    kinds = (Anova, rewrite.Step, LinearModel, Equations, Document, Figure, Tabular)
    return isinstance(value, kinds) or _are_steps(value) or callable(getattr(value, "blocks", None))


def fragment(value: Any) -> Fragment:
    """Mathematics becomes a display."""
    if isinstance(value, Fragment):
        return value
    if isinstance(value, Anova):
        return value.table
    if isinstance(value, (Computed, Estimates, FTest)):
        return Fragment(value.value if isinstance(value, Computed) else value, computed=True)
    if not (is_fragment(value) or isinstance(value := as_expression(value), MATHEMATICS) or is_number(value)):
        raise BetahatError(f"this needs mathematics or a derivation, not {str(value)[:40]!r}")
    return Fragment(value)


def _blocks(source: Any, brief: bool) -> list[Any]:
    if isinstance(source, (Derivation, rewrite.Lines)):
        return source.blocks(brief)
    if isinstance(source, rewrite.Step) or _are_steps(source):
        return [_in_one_display([source] if isinstance(source, rewrite.Step) else source)]
    if isinstance(source, (LinearModel, Equations)):
        return [overview(source)]
    return [source] if is_fragment(source) or isinstance(source, list) else [Display(source)]


def _in_one_display(steps: Sequence[rewrite.Step]) -> Steps:
    """A step that starts where the one before it ended continues its chain."""
    runs: list[list[rewrite.Step]] = []
    for step in steps:
        if not runs or runs[-1][-1].rhs != step.lhs:
            runs.append([])
        runs[-1].append(step)
    chains = blocks_of(Chain(run[0].lhs).with_steps(run) for run in runs)
    return Steps(tuple(row for chain in chains for row in chain.steps))


def _flat(blocks: Sequence[Any]) -> Iterator[Any]:
    """A heading becomes a line in bold, since the outline of the document is the lecturer's."""
    for block in blocks:
        if isinstance(block, Section):
            yield Paragraph(typeset.Strong(block.title))
        if isinstance(block, (Section, Document)):
            yield from _flat(block.body)
        elif isinstance(block, (list, tuple)):
            yield from _flat(block)
        elif callable(getattr(block, "blocks", None)):
            yield from _flat(block.blocks())
        else:
            yield replace(block, body=list(_flat(block.body))) if isinstance(block, Callout) else block


def _chosen(blocks: Sequence[Any], first: int, last: int) -> list[Steps]:
    """A display for each chain that the range meets. One that is entered midway starts from the line before."""
    found, count = [], 0
    for chain in (block for block in blocks if isinstance(block, Steps)):
        start, stop = max(first - 1 - count, 0), max(last - count, 0)
        count += len(chain.steps)
        if rows := list(chain.steps[start:stop]):
            if rows[0].left is None:
                rows[0] = replace(rows[0], left=chain.steps[start - 1].right)
            found.append(Steps(tuple(rows)))
    if last > count:
        raise BetahatError(f"there is no step {last}; the last is {count}" if count else "this has no steps")
    return found


def steps(value: Any, first: int, last: int | None = None) -> Fragment:
    last = first if last is None else last
    if not (isinstance(first, int) and isinstance(last, int) and 1 <= first <= last):
        raise BetahatError("steps count from 1, and the first comes first, as in steps(2, 4)")
    return replace(fragment(value), steps=(first, last))


def label(value: Any, name: str) -> Fragment:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9:._-]*", name):
        raise BetahatError(f"a label is letters, digits and : . _ -, as in 'eq-normal', not {name!r}")
    return replace(fragment(value), label=name)
