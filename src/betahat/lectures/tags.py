"""The table of assumptions of a lecture, and the tags by which its derivations cite it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from betahat.lessons import Assume, Derivation
from betahat.lessons.notes.sections import sections
from betahat.model import LinearModel
from betahat.typeset import Tabular
from betahat.typeset.layout.inline import Target


class Tags:
    """The rows are the assumptions of `m`, and then those that the derivations add."""

    def __init__(self, derivations: Iterable[Derivation], m: LinearModel) -> None:
        stated = Derivation.of("stated", "", m, [Assume(*m.assumptions)])
        self.derivations, self.m = [stated, *{id(one): one for one in derivations}.values()], m
        self._sections: dict[bool, list[Any]] = {}
        self._is_shown = False

    def _of(self, brief: bool) -> list[Any]:
        if brief not in self._sections:
            self._sections[brief] = sections(self.derivations, self.m, brief)
        return self._sections[brief]

    @cached_property
    def table(self) -> Tabular:
        whole = next(block for block in self._of(False)[0].body if isinstance(block, Tabular))
        return Tabular(whole.header[:3], [row[:3] for row in whole.rows], align="lll")

    @cached_property
    def targets(self) -> dict[str, Target]:
        return {row[0].label: Target(row[0].label, row[0].tag) for row in self.table.rows}

    def blocks(self, source: Any, brief: bool) -> Sequence[Any]:
        """Of a derivation, or else the table. Only its first copy is what a step links to."""
        if isinstance(source, Derivation):
            return self._of(brief)[1 + [*map(id, self.derivations)].index(id(source))].body
        rows = [[row[0].tag if self._is_shown else row[0], *row[1:]] for row in self.table.rows]
        self._is_shown = True
        return [replace(self.table, rows=rows)]
