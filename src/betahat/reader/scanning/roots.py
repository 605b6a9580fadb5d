"""The main file of a chapter that is checked by itself, in whose preamble its macros are."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from betahat.errors import BetahatError
from betahat.reader import limits
from betahat.reader.folder import Folder
from betahat.reader.glyphs.typesetter import UNKNOWN
from betahat.reader.scanning.latex import INPUTS, read_definitions
from betahat.reader.source import Span
from betahat.reader.syntax import Document, Math, Unreadable
from betahat.reader.tex.stream import Macros

_BODY = re.compile(r"^[^%\n]*?\\begin ?\{document\}", re.MULTILINE)


def lacks_macros(document: Document) -> bool:
    """Whether it is LaTeX with no preamble, and uses a command that it does not define."""
    if document.format != "tex" or document.source is None or _BODY.search(document.source.text):
        return False
    sides = (
        side for item in document.items if isinstance(item, Math) for each in item.statements for side in each.sides
    )
    return any(isinstance(side, Unreadable) and side.cause.startswith(UNKNOWN) for side in sides)


def root_of(chapter: Path) -> Span | None:
    """The preamble of the one document beside the chapter that includes it, if there is just one."""
    command = "|".join(map(re.escape, INPUTS))
    includes = re.compile(rf"(?m)^[^%\n]*?(?:{command}) ?\{{(?:\./)?{re.escape(chapter.stem)}(?:\.tex)?\}}")
    neighbours, found = list(chapter.parent.glob("*.tex")), []
    for path in neighbours if len(neighbours) <= limits.NEIGHBOURS else ():
        with suppress(BetahatError), Folder(chapter.parent).included(path.name) as source:
            if chapter.stem in source.text and includes.search(source.text) and (body := _BODY.search(source.text)):
                found.append(Span(source, 0, body.end()))
    return found[0] if len(found) == 1 else None


def read_preamble(preamble: Span, macros: Macros, folder: Folder) -> None:
    with folder.included(Path(preamble.file).name) as source:
        read_definitions(source, macros, folder, 0, preamble.end)
