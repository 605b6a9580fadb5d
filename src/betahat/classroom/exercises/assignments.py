"""The assignment file of a variant. Each problem in it loads: one that the checker cannot read is set `by_hand`."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from betahat.classroom.assignment import FORMAT, load_assignment
from betahat.errors import BetahatError
from betahat.files import write_file
from betahat.notation import PRESETS, load
from betahat.typeset.formulas import Formulas
from betahat.typeset.printer import Printer

POINTS = 4
_BY_HAND = {"by_hand": True}


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_value(own)}' for key, own in value.items())} }}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_value, value))}]"
    return f"'''{value}'''" if isinstance(value, str) and "\\" in value else json.dumps(value, ensure_ascii=False)


def _table(values: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in values.items() if value != [])


class Assignments:
    """`scratch` is a file in which to try a problem. Those that differ only in their numbers are tried once."""

    def __init__(self, notation: Any, scratch: Path) -> None:
        self.notation, self.scratch, self.loads = load(notation), scratch, dict[str, bool]()
        self.head: dict[str, Any] = {"format": FORMAT}
        if isinstance(notation, (str, os.PathLike)) and (name := os.fspath(notation)) != "default":
            self.head["notation"] = name if name.casefold() in PRESETS else os.path.abspath(name)

    def _text(self, title: str, problems: list[dict[str, Any]]) -> str:
        return "\n[[problem]]\n".join(map(_table, [self.head | {"title": title}, *problems]))

    def _problem(self, exercise: Any) -> dict[str, Any]:
        printer = Printer(self.notation, True, False, float("inf"), shrinks=False)
        own = exercise.problem(Formulas(printer, None))
        if (key := repr([exercise.title, own.get("claim"), own.get("find")])) not in self.loads:
            write_file(self.scratch, self._text("", [{"points": POINTS} | own]))
            try:
                self.loads[key] = not load_assignment(self.scratch).problems[0].unused
            except BetahatError as e:
                self.loads[key] = False; self.why = e
        return own if self.loads[key] else _BY_HAND

    def text(self, variant: Any) -> str:
        problems = [
            {"id": str(place), "title": own.title, "points": POINTS} | self._problem(own)
            for place, own in enumerate(variant.exercises.values(), 1)
        ]
        return self._text(f"Exercises, variant {variant.number}", problems)
