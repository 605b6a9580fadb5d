"""The files that a document may include: those inside its own folder, and no others."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from betahat.errors import BetahatError
from betahat.files import decode, read_bytes
from betahat.reader import limits
from betahat.reader.source import Source, Span

_SIGNATURES = {
    b"%PDF-": "a PDF file; give the LaTeX or Markdown source that it was made from",
    b"PK\x03\x04": "a zip archive; unpack it, or if it is a document, save it as .docx",
    b"\xd0\xcf\x11\xe0": "in Word's old format; save it as .docx",
    b"{\\rtf": "a rich-text file; save it as .docx",
    b"\x89PNG": "a picture; type the derivation as LaTeX, Markdown or plain text",
    b"\xff\xd8\xff": "a picture; type the derivation as LaTeX, Markdown or plain text",
}


def source_of(text: str, name: str) -> Source:
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), typed=text)


def load(path: str | Path, limit: int = limits.FILE_BYTES) -> Source:
    name = "<stdin>" if str(path) == "-" else str(path)
    content = read_bytes(path, limit)
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            raise BetahatError(f"{name} is {kind}")
    text = decode(content, name)
    if "\0" in text:
        raise BetahatError(f"{name} is not a text file")
    return source_of(text, name)


class Folder:
    """`path` is None for text that came from no file, which can include nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.read: list[str] = []
        self._open: list[str] = []
        self._files = self._characters = 0

    def _find(self, name: str, suffix: str) -> Path:
        if self.path is None:
            raise BetahatError(f"{name} is not read, as this text has no folder of its own")
        root = os.path.realpath(self.path)
        for candidate in (self.path / (name + suffix), self.path / name) if name.isprintable() else ():
            if not Path(os.path.realpath(candidate)).is_relative_to(root):
                raise BetahatError(f"{name} is not read, as it is outside the document's folder")
            if os.path.isfile(candidate):
                return candidate
        raise BetahatError(f"{name} is not in the document's folder")

    @contextmanager
    def included(self, name: str, suffix: str = "", site: Span | None = None) -> Iterator[Source]:
        """Raises BetahatError where the file is missing, outside the folder, or past a limit."""
        path = self._find(name, suffix)
        real = os.path.realpath(path)
        if real in self._open or len(self._open) >= limits.INCLUDE_DEPTH:
            raise BetahatError(f"{name} includes itself, or is more than {limits.INCLUDE_DEPTH} files deep")
        self._files += 1
        if self._files > limits.INCLUDED_FILES or self._characters + os.path.getsize(path) > limits.FILE_BYTES:
            raise BetahatError(
                f"{name} is past the limit of {limits.INCLUDED_FILES} included files or {limits.FILE_BYTES / 1e6:g} MB"
            )
        source = replace(load(path), site=site)
        self._characters += len(source.text)
        self.read.append(real)
        self._open.append(real)
        try:
            yield source
        finally:
            self._open.pop()
