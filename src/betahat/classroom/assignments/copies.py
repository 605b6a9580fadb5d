"""Writing assignment files. The students' copy is written from the values, so no comment of the teacher's is in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from betahat.classroom.assignments.assignment import FORMAT, Assignment
from betahat.classroom.assignments.calculations import LARGEST_TABLE
from betahat.errors import BetahatError
from betahat.fields import parsed
from betahat.files import read_bytes

SOLUTIONS = ("answer", "milestones")
MAIN = "assignment.toml"


def _toml(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pairs(value))} }}"
    if not isinstance(value, str):
        return str(value).lower()
    if "'''" not in value and value.replace("\n", "").isprintable() and re.search(r'[\\"\n]', value):
        return "'''" + "\n" * ("\n" in value) + value + "'''"
    return '"' + re.sub(r'[\x00-\x1f\x7f\\"]', lambda own: f"\\u{ord(own[0]):04x}", value) + '"'


def _pairs(table: Mapping[str, Any]) -> list[str]:
    filled = ((key, own) for key, own in table.items() if own != [])
    return [f"{key if re.fullmatch(r'[A-Za-z0-9_]+', key) else _toml(key)} = {_toml(own)}" for key, own in filled]


def as_toml(top: Mapping[str, Any], problems: Sequence[Mapping[str, Any]]) -> str:
    return "\n\n[[problem]]\n".join("\n".join(_pairs(table)) for table in (top, *problems)) + "\n"


def students_copy(assignment: Assignment) -> str:
    top = {"format": FORMAT, "title": assignment.title, **parsed(assignment.text, assignment.path).values}
    return as_toml(top, [{key: own[key] for key in own if key not in SOLUTIONS} for own in top.pop("problem")])


def companions(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    """The notation file and the tables that must travel with it, each by its name from the assignment's folder."""
    notation = parsed(assignment.text, assignment.path).values.get("notation", "")
    for name in [*[notation] * notation.lower().endswith(".toml"), *assignment.tables]:
        if os.path.isabs(name) or ".." in re.split(r"[/\\]", name) or os.path.normpath(name) == MAIN:
            raise BetahatError(f"put {os.path.basename(name)} beside the assignment, and give only its name there")
        path = os.path.join(os.path.dirname(assignment.path), name)
        yield os.path.normpath(name).replace(os.sep, "/"), read_bytes(path, LARGEST_TABLE)
