"""A topic from a file of the lecturer's. No part of it is run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from betahat.errors import BetahatError
from betahat.files import read_text
from betahat.lessons.own.latex import latex_blocks
from betahat.lessons.topic import Lesson, lesson

LARGEST = 1_000_000


def from_file(path: str | os.PathLike[str], pieces: Sequence[Any] | None = None) -> Lesson:
    """The topic in a LaTeX, Markdown or Quarto file. For a template, `pieces` are its text and blocks, filled in."""
    from betahat.lessons.own.markdown import markdown_blocks

    file = Path(path) if pieces is None else Path(str(path).removesuffix(".j2"))
    read = {".tex": latex_blocks, ".md": markdown_blocks, ".qmd": markdown_blocks}.get(file.suffix.lower())
    if read is None:
        raise BetahatError(f"{path} is no topic: one of your own is a .tex, .md or .qmd file, or a .j2 template of one")
    pieces = [read_text(file, LARGEST)] if pieces is None else pieces
    pieces = [piece.replace("\r\n", "\n") if isinstance(piece, str) else piece for piece in pieces]
    if not any(str(piece).strip() for piece in pieces):
        raise BetahatError(f"{path} is empty")
    title, blocks = read(pieces, str(path), file.parent)
    return lesson(str(path), title or file.stem)(lambda _: (block for block in blocks))
