"""The PDFs and pictures of a submission, for a person to read. Each is known by its content, and never by its name."""

from __future__ import annotations

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, NamedTuple

from betahat.classroom.submissions.files import LITTER, MOST_FILES, Submission, printable

MOST_SHOWN, MOST_BYTES_SHOWN = 30, 60_000_000
# None of these can hold a script that a browser would run in the page, as SVG and HTML can.
_KINDS = re.compile(
    rb"(?P<pdf>%PDF-)|(?P<png>\x89PNG)|(?P<jpg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)
_ARCHIVES = (".zip", ".docx")


class Attachment(NamedTuple):
    name: str
    suffix: str
    content: bytes


def _members(name: str, path: str) -> Iterator[tuple[str, int, IO[bytes]]]:
    with suppress(OSError, zipfile.BadZipFile, RuntimeError, ValueError), zipfile.ZipFile(path) as archive:
        for own in archive.infolist()[:MOST_FILES]:
            if not any(map(LITTER.fullmatch, own.filename.split("/"))) and not own.filename.startswith("docProps/"):
                with archive.open(own) as file:
                    yield f"{name}/{own.filename}", own.file_size, file


def _opened(submission: Submission) -> Iterator[tuple[str, int, IO[bytes]]]:
    for name, path in submission.files[:MOST_FILES]:
        if os.path.islink(path) or not os.path.isfile(path):
            continue
        if name.lower().endswith(_ARCHIVES):
            yield from _members(name, path)
        else:
            with suppress(OSError), open(path, "rb") as file:
                yield name, os.path.getsize(path), file


def _found(submission: Submission) -> Iterator[Attachment]:
    left = MOST_BYTES_SHOWN
    for name, size, file in _opened(submission):
        with suppress(OSError, zipfile.BadZipFile, zlib.error, EOFError):
            if size <= left and (kind := _KINDS.match(start := file.read(12))):
                left -= size
                yield Attachment(printable(name), str(kind.lastgroup), start + file.read(size))


def attachments_of(submission: Submission) -> tuple[Attachment, ...]:
    return tuple(islice(_found(submission), MOST_SHOWN))
