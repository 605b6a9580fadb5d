"""The built-in templates, and the output formats that they declare. Importing this does not import SymPy.

A format is one file, `templates/ANY.SUFFIX.j2`, whose opening comment has `output NAME`. With `markup KIND`, its text,
links and mathematics are marked up as in the format KIND. Otherwise NAME must be in `layout.inline.MARKINGS`.
"""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple


class Format(NamedTuple):
    name: str
    template: str
    markup: str

    @property
    def suffix(self) -> str:
        return suffix_of(self.template)


def suffix_of(template: str) -> str:
    return "." + template.removesuffix(".j2").rpartition(".")[2].lower()


@cache
def built_in() -> dict[str, str]:
    """The text of each template, by its name."""
    found = sorted(files("betahat.templates").iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text("utf-8") for file in found if file.name.endswith(".j2")}


def header(text: str) -> dict[str, Any]:
    """The settings in a template's opening comment, such as `<# format 1, width 41, height 56 #>`."""
    comment = re.match(r"\s*[<{]#(.*?)#[>}]", text, re.DOTALL)
    inside = comment[1] if comment else ""
    numbers = re.findall(r"\b(format|width|height)[ :=]+([0-9]+(?:\.[0-9]+)?)", inside)
    return {key: float(value) for key, value in numbers} | dict(re.findall(r", (output|markup) ([\w-]+)", inside))


@cache
def formats() -> dict[str, Format]:
    headers = {template: header(text) for template, text in built_in().items()}
    return {
        settings["output"]: Format(settings["output"], template, settings.get("markup", settings["output"]))
        for template, settings in headers.items()
        if "output" in settings
    }


def suffixes() -> dict[str, str]:
    """The format in which a file is written unless another is asked for. One with its own markup has first claim."""
    found = {".tex": "article", ".pdf": "article"}
    for one in sorted(formats().values(), key=lambda one: one.markup != one.name):
        found.setdefault(one.suffix, one.name)
    return found
