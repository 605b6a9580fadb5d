"""The assignment file of a variant. Each problem in it loads: one that the checker cannot read is set `by_hand`."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from betahat.classroom.assignments.assignment import FORMAT, assignment_of
from betahat.classroom.assignments.copies import as_toml
from betahat.errors import BetahatError
from betahat.notation import PRESETS, load
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.latex import LatexPrinter

POINTS = 4


class Assignments:
    """Problems that differ only in their numbers are tried once."""

    def __init__(self, notation: Any) -> None:
        self.notation, self.loads = load(notation), dict[str, bool]()
        self.head: dict[str, Any] = {"format": FORMAT}
        if isinstance(notation, (str, os.PathLike)) and (name := os.fspath(notation)) != "default":
            self.head["notation"] = name if name.casefold() in PRESETS else os.path.abspath(name)

    def _problem(self, exercise: Any) -> dict[str, Any]:
        own = exercise.problem(Formulas(LatexPrinter(self.notation, True, False, float("inf"), shrinks=False), None))
        if (key := repr([exercise.title, own.get("claim"), own.get("find")])) not in self.loads:
            self.loads[key] = False
            with suppress(BetahatError):
                (problem,) = assignment_of(as_toml(self.head, [{"points": POINTS} | own]), "").problems
                self.loads[key] = not problem.unused
        return own if self.loads[key] else {"by_hand": True}

    def text(self, variant: Any) -> str:
        problems = [
            {"id": str(place), "title": own.title, "points": POINTS} | self._problem(own)
            for place, own in enumerate(variant.exercises.values(), 1)
        ]
        return as_toml(self.head | {"title": f"Exercises, variant {variant.number}"}, problems)
