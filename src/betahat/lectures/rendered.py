"""A filled template: its text, where each stretch of it came from, and how it is saved."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from betahat.errors import BetahatError
from betahat.files import refuse_overwriting, write_file
from betahat.lectures.template import Piece, Template


class Stretch(NamedTuple):
    text: str
    piece: Piece


@dataclass(frozen=True, repr=False)
class Rendered:
    """`files` are the pictures that must lie beside it, and `notes` what the lecturer should be told.

    `report` is that of the check, if one was asked for.
    """

    template: Template
    stretches: Sequence[Stretch]
    files: Mapping[str, bytes]
    notes: Sequence[str]
    report: Any = None

    @cached_property
    def text(self) -> str:
        return "".join(stretch.text for stretch in self.stretches)

    def __str__(self) -> str:
        return self.text

    def __bytes__(self) -> bytes:
        """Saved as the template was."""
        return (self.template.mark + self.text).encode(self.template.encoding, "xmlcharrefreplace")

    def write(self, path: str | os.PathLike[str], inputs: Iterable[Any] = ()) -> None:
        """All that could be refused is refused before any file is touched."""
        target = Path(path)
        files = {target.with_name(name): content for name, content in self.files.items()} | {target: bytes(self)}
        for file in files:
            refuse_overwriting(file, [self.template.name, *inputs])
            if file.is_dir() or not file.parent.is_dir():
                cause = "it is a folder" if file.is_dir() else f"there is no folder {file.parent}"
                raise BetahatError(f"cannot write {file}: {cause}")
        for file, content in files.items():
            write_file(file, content)
