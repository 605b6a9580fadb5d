"""Packing betahat and an assignment into a zip, to run on another machine."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Collection, Iterator, Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable


def _tree(folder: Traversable, name: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda own: own.name):
        if entry.name == "__pycache__" or entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _tree(entry, f"{name}/{entry.name}")
        else:
            yield f"{name}/{entry.name}", entry.read_bytes()


def own_files() -> dict[str, bytes]:
    """The package as it is installed here. In an editable install, the templates lie elsewhere."""
    return dict(_tree(files("betahat"), "betahat")) | dict(_tree(files("betahat.templates"), "betahat/templates"))


def zipped(contents: Mapping[str, bytes], programs: Collection[str] = ()) -> bytes:
    """The same contents always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in programs else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
