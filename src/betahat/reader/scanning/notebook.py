"""The Markdown cells of a Jupyter notebook as one text, whose lines know where they are stored in the file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from betahat.errors import BetahatError
from betahat.reader import limits
from betahat.reader.source import Source

_TYPESET = re.compile(r"%%(?:latex|markdown)\b")
_SOURCE = re.compile(r'"source"\s*:\s*')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def _offsets(file: Source, keys: Iterator[re.Match[str]], source: object) -> list[int]:
    """Where the strings of the next cell's source start. An output may have a key of the same name."""
    for key in keys:
        value, end = json.JSONDecoder().raw_decode(file.text, key.end())
        if value == source:
            return [string.start() + 1 for string in _STRING.finditer(file.text, key.end(), end)]
    raise BetahatError(f"{file.name} is not a valid notebook")


def _cells(file: Source) -> list[dict]:
    try:
        notebook = json.loads(file.text) if file.text.strip() else {"cells": []}
    except json.JSONDecodeError as error:
        raise BetahatError(f"{file.name}:{error.lineno}:{error.colno}: not a valid notebook: {error.msg}") from None
    except (RecursionError, ValueError):
        raise BetahatError(f"{file.name} is not a valid notebook") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise BetahatError(f"{file.name} is not a notebook of format 4: it has no list of cells")
    return cells


def text_cells(file: Source) -> Iterator[tuple[list[str], list[int]]]:
    """The strings of each cell that is typeset, and where they start in the file."""
    keys = _SOURCE.finditer(file.text)
    for cell in _cells(file):
        strings = cell.get("source", [])
        strings = strings if isinstance(strings, list) else [strings]
        if not all(isinstance(string, str) for string in strings):
            raise BetahatError(f"{file.name} is not a valid notebook: the source of a cell is not text")
        offsets = _offsets(file, keys, cell["source"]) if strings else []
        if strings and (cell.get("cell_type") == "markdown" or _TYPESET.match(strings[0])):
            yield strings, offsets


def markdown_cells(file: Source) -> tuple[Source, list[tuple[int, int]]]:
    """The text, and where each cell starts and ends in it."""
    texts, stored, parts, length = [], [], [], 0
    for strings, offsets in text_cells(file):
        stored.append(file.place(offsets[0]))
        for string, offset, following in zip(strings, offsets, [*offsets[1:], offsets[-1]], strict=True):
            stored += [file.place(offset)] * string.count("\n")
            if string.endswith("\n"):
                stored[-1] = file.place(following)
        stored.append(stored[-1])
        texts.append("".join(strings).replace("\r", " ") + "\n\n")
        parts.append((length, length := length + len(texts[-1])))
    if length > limits.FILE_BYTES:
        raise BetahatError(f"the text of {file.name} is {limits.TOO_LARGE}")
    return Source(file.name, "".join(texts), (*stored, stored[-1]) if stored else (), file.typed), parts
