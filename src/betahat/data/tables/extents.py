"""How much memory the sheets of an .xlsx file would take, found before they are loaded.

The library that reads them holds the whole rectangle round a sheet's filled cells, at 32 bytes a cell. So one stray
cell in a file of a few kilobytes can ask for gigabytes.
"""

import io
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from operator import itemgetter
from posixpath import join
from typing import IO
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from betahat.errors import BetahatError

MOST_EMPTY_CELLS = 10_000_000
LARGEST_UNPACKED = 2_000_000_000

_FILLED = re.compile(rb'<(?:\w+:)?c\b[^<>]*? r="([A-Z]{1,3})([0-9]{1,9})"[^<>]*+(?<!/)>(?!</)')
_DAMAGE = (BadZipFile, EOFError, LookupError, ParseError, RuntimeError, UnicodeError, zlib.error)
_PIECE, _LONGEST_TAG = 1 << 20, 200


def refuse_vast(content: bytes, name: str, titles: Collection[str]) -> None:
    """Another kind of workbook, or a damaged one, is left to the reader."""
    with suppress(*_DAMAGE), ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise BetahatError(f"{name} unpacks to more than the limit of {LARGEST_UNPACKED // 10**6:,} MB")
        empty = 0
        for title, part in _sheets(archive):
            if title in titles:
                with archive.open(part) as file:
                    count, corner = _empty_cells(file)
                if (empty := empty + count) > MOST_EMPTY_CELLS:
                    raise BetahatError(
                        f"sheet {title!r} of {name} reaches to {corner}, past the limit of {MOST_EMPTY_CELLS:,} empty "
                        "cells; delete any stray cell far from the table, or choose another sheet"
                    )


def _sheets(archive: ZipFile) -> Iterator[tuple[str, str]]:
    """The title of each, and the name of its part of the archive."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): join("xl", link.get("Target", "")).lstrip("/") for link in links}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        yield from ((sheet.get("name", ""), parts[link]) for key, link in sheet.items() if key.endswith("}id"))


def _empty_cells(file: IO[bytes]) -> tuple[int, str]:
    """Their number within the rectangle, and its last column and row in words."""
    filled, rest = 0, b""
    columns: set[bytes] = set()
    rows: set[bytes] = set()
    while piece := file.read(_PIECE):
        cells = _FILLED.findall(text := rest + piece)
        filled, rest = filled + len(cells), text[-_LONGEST_TAG:]
        columns.update(map(itemgetter(0), cells))
        rows.update(map(itemgetter(1), cells))
    if not filled:
        return 0, ""
    across = {sum((code - 64) * 26**place for place, code in enumerate(column[::-1])): column for column in columns}
    down = list(map(int, rows))
    area = (max(across) - min(across) + 1) * (max(down) - min(down) + 1)
    return max(area - filled, 0), f"column {across[max(across)].decode()} and row {max(down):,}"
