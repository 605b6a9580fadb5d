"""Finding the table among rows of cells: its header, its body, and what merely stands around it.

Invariant: a row that may hold an observation is kept, refused by its number, or left out with a note.
"""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, Protocol

from betahat.data.packed import Cells, count, is_large
from betahat.data.spelling import tidy
from betahat.data.tables.splitting import DELIMITERS, PIPES, SPACES, WIDE_GAPS, Row, Rows
from betahat.data.tables.table import BLOCK, MOST_COLUMNS, Column, Table, folded, is_mentioned, joined
from betahat.data.tables.totals import without_summaries
from betahat.errors import BetahatError

_ROWS_SEARCHED = 80
_MOST_CELLS_AT_ONCE = 500_000  # Each is a string while its block is read, so a wide table has shorter blocks.
_RULE = re.compile(r"(?=[-=+:\s]*+\Z).*(?:---|===|:-|-:)")
_NUMERIC = "0123456789.,;-+ \t"
_NUMBER_LIKE = re.compile(r"\s*[-+−$€£(]*[.,]?\d")


@dataclass(frozen=True, order=True)
class Header:
    """A row that may be the header. The fields are the evidence for it, strongest first."""

    is_named: bool
    fits_the_body: bool
    names_used: int
    precedes_numbers: bool
    share_that_fits: float
    width: int
    rows_above_negated: int
    letters_used: int

    @property
    def evidence_for_delimiter(self) -> tuple[bool, bool, int, "Header"]:
        """By letters, since a count of names would favour cutting one at its spaces."""
        return self.is_named, self.fits_the_body, self.letters_used, self


def _is_blank(row: Row) -> bool:
    return _RULE.match(text) is not None if (text := "".join(row).strip()) else True


def _width(row: Row) -> int:
    """Without empty cells at its end."""
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


def _names(row: Row, delimiter: str) -> list[str]:
    """NumPy writes a header as a comment."""
    names = [tidy(cell) for cell in (row[1:] if delimiter == SPACES and row[0] == "#" else row)]
    return [name.removeprefix("# ") if place == 0 else name for place, name in enumerate(names)]


def _opening(rows: Iterable[Row]) -> list[tuple[int, Row]]:
    """Those of the first rows that are not blank, each with its place."""
    filled: list[tuple[int, Row]] = []
    try:
        for place, row in enumerate(islice(rows, _ROWS_SEARCHED)):
            if not _is_blank(row):
                filled.append((place, row))
    except csv.Error:
        pass  # If this delimiter still wins, reading the body reports it.
    return filled


def best_delimiter(content: bytes, mentions: str) -> tuple[str, Header] | None:
    found: dict[str, Header] = {}
    for delimiter in DELIMITERS:
        filled = _opening(Rows(content, delimiter))
        is_outdone = any(header.is_named and header.fits_the_body for header in found.values())
        if is_outdone and all(len(row) == 1 for _, row in filled):  # A single column never fits the body.
            continue
        if header := _best(filled, delimiter, mentions):
            found[delimiter] = header
    return max(found.items(), key=lambda item: item[1].evidence_for_delimiter, default=None)


def best_header(rows: Iterable[Row], delimiter: str, mentions: str) -> Header | None:
    """The likeliest header among the first rows. `mentions` is text, such as a formula, that names some columns."""
    return _best(_opening(rows), delimiter, mentions)


def _best(filled: list[tuple[int, Row]], delimiter: str, mentions: str) -> Header | None:
    mentions = folded(mentions)
    slack = delimiter in (SPACES, WIDE_GAPS)
    found: list[Header] = []
    widths, is_named = [_width(row) for _, row in filled], False
    for position, (place, row) in enumerate(filled):
        lettered = [row[0], *(cell for cell in row[1:] if cell.strip(_NUMERIC))]  # Most rows are mostly numbers.
        words = {folded(name) for name in _names(lettered, delimiter) if any(map(str.isalpha, name.strip(_NUMERIC)))}
        used = [len(word) for word in words if is_mentioned(word, mentions)]
        if is_named and not used:
            continue
        names = _names(row, delimiter)
        is_named, span, least = bool(used), slice(position + 1, position + 6), _width(names)
        below = [row for _, row in filled[span]]
        pairs = zip(below, widths[span], strict=True)
        fitting = sum(least <= len(row) and width <= len(names) + slack for row, width in pairs)
        numbers = any(_NUMBER_LIKE.match(cell) for row in below[:1] for cell in row)
        fits = len(names) > 1 and 2 * fitting > len(below)
        share = fitting / max(len(below), 1)
        found.append(Header(bool(used), fits and bool(words), len(used), numbers, share, len(words), -place, sum(used)))
    return max(found, default=None)


class _Body:
    """Sorts the rows below a header into observations and the rest."""

    def __init__(self, name: str, names: list[str], delimiter: str) -> None:
        self.name, self.names, self.delimiter = name, names, delimiter
        self.block = min(BLOCK, _MOST_CELLS_AT_ONCE // max(len(names), 1))
        self.runs: list[range] = []  # The numbers of the observations.
        self.remark: tuple[int, Row] | None = None
        self.after_blank = False
        self.ended = False

    def count(self, first: int, rows: int) -> None:
        start = self.runs.pop().start if self.runs and self.runs[-1].stop == first else first
        self.runs.append(range(start, first + rows))
        self.after_blank = False

    def take(self, rows: list[Row], first: int) -> list[Row]:
        width = len(self.names)
        is_middle = self.runs and not self.remark and len(rows) == self.block and all(map(any, rows))
        if set(map(len, rows)) == {width} and (is_middle or self._open_with_numbers(rows)):
            self.count(first, len(rows))
            return rows
        kept = []
        for number, row in enumerate(rows, first):
            if self.delimiter == PIPES and len(row) == 1 < width and row[0] and self.runs and self.after_blank:
                self.ended = True  # The prose that follows a Markdown table.
                break
            is_rule = self.delimiter == PIPES and not self.runs and set(row) == {"-"}
            if _is_blank(row) or is_rule:
                self.after_blank = bool(self.runs)
            elif self._is_remark(row):
                if not row[0].startswith("#"):
                    self.remark = self.remark or (number, row)
            else:
                if self.remark:
                    raise self._misfit(*self.remark)
                kept.append(self._observation(number, row))
                self.count(number, 1)
        return kept

    def _open_with_numbers(self, rows: list[Row]) -> bool:
        """Then none is blank or a remark."""
        return not self.remark and all(row and _NUMBER_LIKE.match(row[0]) for row in rows)

    def _is_remark(self, row: Row) -> bool:
        if _NUMBER_LIKE.match(row[0]) or len(self.names) == 1:
            return False
        if row[0].startswith("#") and len(row) != len(self.names):
            return True
        if self.delimiter == SPACES and len(row) != len(self.names):
            return self.after_blank or row[0].endswith(":")
        return _width(row) == 1 and (self.after_blank or len(row) == 1 or ": " in row[0])

    def _observation(self, number: int, row: Row) -> Row:
        width = len(self.names)
        if len(row) == width:
            return row
        if self.delimiter in (SPACES, WIDE_GAPS) and len(row) == width + 1 and not self.runs and row[0] in "01":
            self.names = ["", *self.names]  # R and pandas number the rows, under no heading.
            return row
        if _width(row) > width or len(row) < _width(self.names):
            raise self._misfit(number, row)
        return row[:width] + [""] * (width - len(row))

    def _misfit(self, number: int, row: Row) -> BetahatError:
        count, width = max(_width(row), 1), _width(self.names)
        hint = "write NA for a missing value" if count < width else "quote a value that holds the separator"
        shown = (self.delimiter or ",").join(row)[:60]
        cells = "1 cell" if count == 1 else f"{count} cells"
        return BetahatError(f"row {number} of {self.name} ({shown!r}) has {cells} but the header has {width}; {hint}")


class Source(Protocol):
    """Rows that are read in turn. `cells` is roughly how many there are in all."""

    cells: int

    def __iter__(self) -> Iterator[Row]: ...

    def cut(self, count: int, width: int) -> Any:
        """The cells of each column in the next rows, if all are plainly observations. Else None, and none is read."""


def tabulate(rows: Source, header: Header, name: str, delimiter: str) -> Table:
    number = 1 - header.rows_above_negated
    body = _Body(name, _names(next(islice(rows, number - 1, None)), delimiter), delimiter)
    if len(body.names) > MOST_COLUMNS:
        raise BetahatError(f"{name} has more than the limit of {MOST_COLUMNS:,} columns")
    blocks: list[Any] = []  # For each block of rows, the cells of each column.
    size = body.block
    while not body.ended:
        if is_large(rows.cells) and not body.remark and (block := rows.cut(size, len(body.names))):
            body.count(number + 1, length := count(block[0]))
            blocks.append(block)
            number += length
        elif batch := _batch(rows, number + 1, size, name):
            if kept := body.take(batch, number + 1):
                blocks.append([joined(cells) for cells in zip(*kept, strict=True)])
            number += len(batch)
        else:
            break
    columns = [Column(title, cache(partial(_at, place, blocks))) for place, title in enumerate(body.names)]
    numbers = body.runs[0] if len(body.runs) == 1 else array("q", chain.from_iterable(body.runs))
    table = Table(name, columns, numbers, delimiter)
    return without_summaries(table) if blocks else table


def _at(place: int, blocks: list[Any]) -> list[Cells]:
    return [block[place] for block in blocks]


def _batch(rows: Iterable[Row], first: int, size: int, name: str) -> list[Row]:
    batch: list[Row] = []
    try:
        batch.extend(islice(rows, size))
    except csv.Error as error:
        cause = "a cell that is too long" if "limit" in str(error) else "a quote that is out of place or not closed"
        raise BetahatError(f"row {first + len(batch)} of {name} has {cause}") from None
    return batch
