"""A CSV file as a teacher's spreadsheet saves it: with commas, semicolons or tabs, and perhaps a title above it.

A title is a row with at most two filled cells. Headings are compared in any case.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

from betahat.errors import BetahatError
from betahat.files import read_text

LARGEST_FILE = 50_000_000


class Row(NamedTuple):
    """`line` is the one on which it ends."""

    line: int
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [cell.casefold() for cell in self.cells]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def _rows(path: str | Path, text: str, delimiter: str) -> Iterator[Row]:
    """Those that are not blank."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # Moodle's worksheet has each typed answer in a cell.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield Row(reader.line_num, cells)
    except csv.Error:
        cause = "a cell that opens with a quotation mark must end with one"
        raise BetahatError(f"{path}, line {reader.line_num}: {cause}") from None


def read_spreadsheet(path: str | Path, known: Sequence[Set[str]]) -> tuple[list[Row], str]:
    """Its rows from the headings on, and its delimiter.

    The headings are the first row that is no title, or that has every name of one of the `known` sets. With no such
    row, they are the first of all.
    """
    text = read_text(path, LARGEST_FILE).removeprefix("\ufeff")

    def is_known(row: Row) -> bool:
        return any(names <= set(row.names) for names in known)

    def headings(delimiter: str) -> Row:
        first = Row(0, [])
        with suppress(BetahatError):  # Quotation marks seem out of place if the delimiter is another.
            for row in _rows(path, text, delimiter):
                if row.filled > 2 or is_known(row):
                    return row
                first = first if first.line else row
        return first

    def likelihood(row: Row) -> tuple[bool, float, int]:
        """Known names count most, then being the earliest row that is no title, then the number of cells."""
        return is_known(row), -row.line if row.filled > 2 else -inf, row.filled

    delimiter, top = max(((each, headings(each)) for each in ",;\t"), key=lambda pair: likelihood(pair[1]))
    return [row for row in _rows(path, text, delimiter) if row.line >= top.line], delimiter
