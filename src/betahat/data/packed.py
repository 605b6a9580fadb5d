"""The cells of one column in one block of rows: lines of text or, in a large table, arrays that stand for those lines.

Invariant: `str` gives the text in either case, so packing changes only the time that reading takes.
"""

from __future__ import annotations

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, compress
from typing import Any

Mask = bytes  # 1 or 0 for each row. Python and NumPy both read it without a copy.

_WORTH_NUMPY = 200_000  # With fewer cells than this, importing NumPy takes longer than it saves.
_GLANCE = 16
_GAP = re.compile("\n\n")  # Found in half the time that `in` takes.


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogatepass")


def is_large(cells: int) -> bool:
    return cells > (_WORTH_NUMPY // 40 if "numpy" in sys.modules else _WORTH_NUMPY)


class Packed(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, rows: Any) -> Packed:
        """By a slice, or by an array of truths."""

    @abstractmethod
    def written(self) -> str: ...

    @abstractmethod
    def filled(self) -> Mask:
        """Which cells are not empty."""

    @abstractmethod
    def decimals(self) -> Any:
        """As `Decimals`. None unless every cell is a plain decimal of moderate length, or is missing."""

    def lengths(self) -> list[int]:
        return lengths(str(self))

    def worded(self) -> str:
        """The text of at least the cells that may hold a word."""
        return str(self)

    @cached_property
    def _text(self) -> str:
        return self.written()

    def __str__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must not take along the other columns of a file."""
        return str, (self.written(),)


Cells = str | Packed


def count(cells: Cells) -> int:
    return cells.count("\n") + 1 if isinstance(cells, str) else len(cells)


def texts(blocks: Iterable[Cells]) -> Iterator[str]:
    """In pieces. The first few cells often settle a question, so the rest are written out only if they are reached."""
    for cells in blocks:
        is_long = isinstance(cells, Packed) and len(cells) > _GLANCE
        yield from map(str, (cells[:_GLANCE], cells[_GLANCE:]) if is_long else [cells])


def each(blocks: Iterable[Cells]) -> Iterator[str]:
    return chain.from_iterable(text.split("\n") for text in texts(blocks))


def span(cells: Cells, rows: slice) -> Cells:
    return "\n".join(cells.split("\n")[rows]) if isinstance(cells, str) else cells[rows]


def only(cells: Cells, kept: Mask) -> Cells:
    if isinstance(cells, str):
        return "\n".join(compress(cells.split("\n"), kept))
    return cells[memoryview(kept).cast("?")]


def has_gap(cells: Cells) -> bool:
    return _GAP.search(f"\n{cells}\n") is not None if isinstance(cells, str) else 0 in cells.filled()


def lengths(cells: Cells) -> list[int]:
    return list(map(len, cells.split("\n"))) if isinstance(cells, str) else cells.lengths()


def filled(cells: Cells) -> Mask:
    return bytes(map(bool, cells.split("\n"))) if isinstance(cells, str) else cells.filled()


def in_all(masks: Iterable[Mask], size: int) -> Mask:
    common = int.from_bytes(b"\1" * size)
    for mask in masks:
        common &= int.from_bytes(mask)
    return common.to_bytes(size)
