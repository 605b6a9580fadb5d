"""The students' copy of an assignment file. It is written from the values, so no comment of the teacher's is in it."""

from __future__ import annotations

import re
from typing import Any

from betahat.classroom.assignment import Assignment
from betahat.classroom.fields import parsed

SOLUTIONS = ("answer", "milestones")


def _toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if not isinstance(value, str):
        return str(value).lower()
    if "'''" not in value and value.replace("\n", "").isprintable() and re.search(r'[\\"\n]', value):
        return "'''" + "\n" * ("\n" in value) + value + "'''"
    return '"' + re.sub(r'[\x00-\x1f\x7f\\"]', lambda own: f"\\u{ord(own[0]):04x}", value) + '"'


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{key if re.fullmatch('[A-Za-z_]+', key) else _toml(key)} = {_toml(own)}" for key, own in table.items()]


def students_copy(assignment: Assignment) -> str:
    top = {"format": 1, "title": assignment.title, **parsed(assignment.text, assignment.path).values}
    problems = ({key: own[key] for key in own if key not in SOLUTIONS} for own in top.pop("problem"))
    return "\n\n[[problem]]\n".join("\n".join(_pairs(table)) for table in (top, *problems)) + "\n"
