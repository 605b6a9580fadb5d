"""Cutting the blocks of each topic into passages for the checker, and giving each topic its letters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from betahat import model as m
from betahat.typeset import document as d
from betahat.typeset.passages.declaring import END, Facts, Passage, declarations, design_of, model_equation
from betahat.typeset.passages.lettering import for_topic
from betahat.typeset.passages.uses import Use, Uses, formulas_in
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.statements import Relation


@dataclass
class Placed:
    """A block, the `setting` that it stands in, how it is printed, and the declarations `before` and `after` it."""

    block: Any
    setting: d.Setting
    formulas: Formulas
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def _own_settings(block: Any) -> list[d.Setting]:
    return [step.setting for step in block.steps if step.setting] if isinstance(block, d.Steps) else []


def _placed(blocks: Sequence[Any], formulas: Formulas) -> Iterator[Placed]:
    """Steps that were taken out of their topic bring its name along."""
    setting = d.Setting()
    for block in blocks:
        if isinstance(block, d.Setting):
            setting = block
        else:
            alone = [d.Setting(own.topic) for own in _own_settings(block) if setting.topic is None]
            yield Placed(block, next(iter(alone), setting), formulas)


def _facts(one: Placed, uses: dict[Use, None], models: dict[m.Expr | None, Facts]) -> Facts:
    """What the block was proved under. A sentence may speak of the X of another model that the topic has."""
    if settings := _own_settings(one.block):
        return tuple(dict.fromkeys(fact for setting in settings for fact in setting.assumed))
    design = next((use.node for use in uses if use.name == "X"), None)
    assumed = one.setting.assumed if design == design_of(one.setting.assumed) else models.get(design)
    return assumed or one.setting.assumed


def _is_aside(one: Placed) -> bool:
    """It is no claim, but its setting keeps what is assumed, so the passage goes on past it."""
    return not one.setting.asserted and bool(one.setting.assumed)


def _passages(run: Sequence[Placed], finder: Uses) -> list[Passage]:
    settings = (own for one in run for own in _own_settings(one.block))
    models = {design_of(each.assumed): tuple(fact for fact in each.assumed if fact.name) for each in settings}
    passages, conditions = [Passage(0)], list[m.Assumption]()
    for place, one in enumerate(run):
        found = list(formulas_in(one.block))
        uses = finder.of(found)
        if _is_aside(one):
            continue
        if not one.setting.asserted:
            passages += [Passage(place, asserted=False)] * passages[-1].asserted
        elif any(isinstance(each, (Relation, d.Step, m.Assumption)) for each in found):
            stated = [fact for fact in found if isinstance(fact, m.Assumption) and not fact.name]
            conditions += [fact for fact in stated if isinstance(fact, m.Greater)]
            own = tuple(fact for fact in (*_facts(one, uses, models), *stated) if fact.operands)
            uses = finder.of(formulas_in([model_equation(own), own])) | uses
            if not passages[-1].admits(own, (*one.setting.assumed, *conditions), uses):
                passages.append(Passage(place))
            passage = passages[-1]
            start = place if passage.assumed else passage.start
            passage.assumed |= {fact: start for fact in own if fact not in passage.assumed}
            passage.uses |= uses
        passages[-1].mentioned |= uses
    return passages[1:] if passages[1:] and passages[1].start == 0 else passages


def topics_in(blocks: Sequence[Any], formulas: Formulas) -> Iterator[tuple[list[Placed], list[Passage]]]:
    """Each run of blocks that are of one topic, in its letters, or that are of none and so have no passages."""
    finder = Uses()
    for topic, group in groupby(_placed(blocks, formulas), lambda one: one.setting.topic):
        run = list(group)
        passages = [] if topic is None else _passages(run, finder)
        uses = {use: None for passage in passages for use in passage.mentioned}
        if topic is not None and (printer := for_topic(formulas.printer, topic, uses)) is not formulas.printer:
            own = replace(formulas, printer=printer)
            run = [replace(one, formulas=own) for one in run]
        yield run, passages


def declared(blocks: Sequence[Any], formulas: Formulas, commented: bool) -> Iterator[Placed]:
    """The blocks but the settings. They have their declarations if the output is to be `commented`."""
    for run, passages in topics_in(blocks, formulas):
        if commented and passages:
            for place, text in (pair for passage in passages for pair in declarations(passage, run[0].formulas)):
                run[place].before.append(text)
            for one in filter(_is_aside, run):
                one.before.append("skip")
            run[-1].after.append(END)
        yield from run
