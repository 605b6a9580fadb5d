"""The one file that the page may read and write.

Invariant: it is written only over the content that the page has seen, and keeps its line ends and encoding.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from betahat.errors import BetahatError
from betahat.files import decode, read_bytes, write_file
from betahat.reader.converting.converted import converter_of
from betahat.reader.limits import FILE_BYTES


class Version(NamedTuple):
    """`text` is as a browser's text area holds it. A file that does not exist has no `stamp`."""

    text: str
    stamp: str


def _stamp(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


class Disk:
    def __init__(self, path: str) -> None:
        self.path = Path(os.path.abspath(path))
        if converter_of(self.path.name) or self.path.suffix.lower() == ".ipynb":
            raise BetahatError(f"the page edits LaTeX, Markdown and plain text; use betahat check for {path}")
        if not os.path.isdir(self.path.parent) or os.path.exists(self.path) and not os.path.isfile(self.path):
            raise BetahatError(f"{path} is no file, or its folder does not exist")
        self.read()

    def _content(self) -> bytes | None:
        return read_bytes(self.path, FILE_BYTES) if os.path.exists(self.path) else None

    def _text(self, content: bytes | None) -> str:
        return decode(content or b"", self.path.name).removeprefix("\ufeff")

    def read(self) -> Version:
        content = self._content()
        return Version(self._text(content).replace("\r\n", "\n").replace("\r", "\n"), _stamp(content))

    def write(self, version: Version) -> str:
        """`version.stamp` is that of the content which it replaces. Gives the new one."""
        if _stamp(content := self._content()) != version.stamp:
            raise BetahatError(f"{self.path.name} has changed on disk, so it was not saved")
        old = self._text(content)
        text = version.text.replace("\n", "\r\n") if "\r\n" in old else version.text
        new = text.encode(errors="replace")
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            with suppress(UnicodeError):
                if old.encode(encoding) == content != old.encode():
                    new = text.encode(encoding)
        if len(new) > FILE_BYTES:
            raise BetahatError(f"the text is larger than the limit of {FILE_BYTES / 1e6:g} MB, so it was not saved")
        write_file(self.path, new)
        return _stamp(new)
