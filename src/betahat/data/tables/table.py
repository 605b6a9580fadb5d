"""A table as columns of text, whatever it came from.

A column is a list of blocks, each the cells of some thousand rows, joined by newlines or packed in arrays. That takes a
tenth of the memory of one string a cell, and lets one call work on a whole block. All columns break at the same rows.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

from betahat.data.packed import Cells, count, each
from betahat.data.spelling import TWO_WAYS, readings
from betahat.errors import BetahatError, unknown

BLOCK = 4096
MOST_COLUMNS = 20_000

_ROWS_CONSULTED = 200


@dataclass(frozen=True)
class Column:
    """`order` holds the categories of a column that was declared categorical."""

    name: str
    blocks: Callable[[], Sequence[Cells]]
    order: tuple[str, ...] = ()

    def read(self) -> list[str]:
        """The text of each block."""
        return list(map(str, self.blocks()))

    def cell(self, place: int) -> str:
        at = bisect(self._starts, place) - 1
        block, row = self.blocks()[at], place - self._starts[at]
        if isinstance(block, str):
            return (self._split.get(at) or self._split.setdefault(at, block.split("\n")))[row]
        return str(block[row : row + 1])

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(count, self.blocks()))]

    @cached_property
    def _split(self) -> dict[int, list[str]]:
        """A table of subtotals asks for many cells of each block."""
        return {}


@dataclass(frozen=True)
class Table:
    """`rows` numbers each row as its source does. `delimiter` is empty for a table in memory.

    `is_doubtful` says that its letters beyond ASCII would be others in another encoding that fits the file too.
    `mentions` is the folded text in which the user named columns.
    """

    name: str
    columns: Sequence[Column]
    rows: Sequence[int]
    delimiter: str = ""
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    is_doubtful: bool = False
    mentions: str = ""

    @cached_property
    def decimal_marks(self) -> dict[str, list[Column]]:
        """For each mark, the columns whose first rows have a number that only it can read."""
        found: dict[str, list[Column]] = {".": [], ",": []}
        for column in self.columns:
            cells = set(islice(each(column.blocks()[:1]), _ROWS_CONSULTED))
            shown = (readings(cell) for cell in cells if not TWO_WAYS.fullmatch(cell))
            for mark in {mark for marks in shown if len(marks) == 1 for mark in marks}:
                found[mark].append(column)
        return found

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(folded(column.name), []).append(column)
        return found

    def column(self, name: str) -> Column:
        """The column of that name; failing that, the one that differs only in letter case or in spacing."""
        alike = self._by_folded_name.get(folded(name), [])
        found = [column for column in alike if column.name == name] or [column for column in alike if column.name]
        if not found and not any(char.isalpha() for column in self.columns for char in column.name):
            raise BetahatError(f"{self.name} has no header that names a column {name!r}; add a first row of names")
        if not found:
            for column in self.columns:
                if name in column.name or not name.isascii():
                    self.trust(column.name, "the header")
            raise unknown("column", name, [column.name[:60] for column in self.columns if column.name])
        if len(found) > 1:
            raise BetahatError(f"{self.name} has {len(found)} columns that could be {name!r}; rename all but one")
        if not is_mentioned(folded(name), self.mentions):  # One that was typed as it was read is not garbled.
            self.trust(found[0].name, "the header")
        return found[0]

    def trust(self, text: str, place: str) -> None:
        """Refuses a name or a category that may be garbled."""
        if self.is_doubtful and not text.isascii():
            raise BetahatError(
                f"{place} of {self.name} has {text[:40]!r} if its encoding is Windows-1252, but it may be another or "
                'a mixture; save the file as UTF-8 ("CSV UTF-8" in Excel)'
            )


def is_mentioned(name: str, mentions: str) -> bool:
    """Both are folded."""
    return name in mentions and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", mentions))


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace(".", " ").split())


def joined(cells: Sequence[str]) -> str:
    block = "\n".join(cells)
    return block if block.count("\n") < len(cells) else "\n".join(cell.replace("\n", " ") for cell in cells)
