"""Unpacking the zip of a whole class. Invariant: each member becomes a plain file of its own within the folder."""

from __future__ import annotations

import os
import shutil
import zipfile
import zlib
from pathlib import Path

from betahat.classroom.submissions.files import printable
from betahat.errors import BetahatError

MOST_MEMBERS, MOST_UNPACKED = 100_000, 10_000_000_000


def _extract(archive: zipfile.ZipFile, folder: Path) -> None:
    members = [own for own in archive.infolist() if not own.is_dir()]
    size = sum(own.file_size for own in members)  # No member is read past the size that it states.
    if len(members) > MOST_MEMBERS or size > MOST_UNPACKED:
        raise ValueError(f"it holds more than the limit of {MOST_MEMBERS:,} files or {MOST_UNPACKED // 10**9} GB")
    if size > shutil.disk_usage(folder).free:
        raise ValueError("the temporary folder has no room for it")
    if any(own.flag_bits & 1 for own in members):
        raise ValueError("it has a password")
    archive.extractall(folder)
    if sum(len(files) for _, _, files in os.walk(folder)) < len(members):
        raise ValueError("two of its files have the same name")


def unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            _extract(archive, folder)
    except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BetahatError(printable(f"cannot unpack {path}: {cause}")) from None
