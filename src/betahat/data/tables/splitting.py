"""Text to rows of cells, in each of the ways that a table may be laid out."""

import csv
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from betahat.data.packed import decoded

if TYPE_CHECKING:
    from betahat.data.arrays.fields import Lines

Row = list[str]

PIPES, WIDE_GAPS, SPACES = "|", "  ", " "
DELIMITERS = (",", "\t", ";", PIPES, WIDE_GAPS, SPACES)

_PIECE = 1 << 16
_USUAL_CELL = 7  # In bytes.
_LINE_END = re.compile(rb"\r\n?|\n")
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_EMPHASIS = re.compile(r"(\*\*|\*|`)(.+)\1")


class Rows:
    """One row for each record of UTF-8 text, blank ones included. Raises `csv.Error` at a quote out of place."""

    def __init__(self, content: bytes, delimiter: str) -> None:
        if delimiter not in _SPLITTERS and b'"' in content and b'" ' in content:
            # Strict reading, which finds an unclosed quote, would refuse a space after a closing one.
            content = re.sub(f'" +(?=[{delimiter}\r\n]|$)'.encode(), b'"', content)
        self._content, self.delimiter, self.cells = content, delimiter, len(content) // _USUAL_CELL
        self._at, self._usual = 0, _PIECE

    def __iter__(self) -> Iterator[Row]:
        if self.delimiter in _SPLITTERS:
            return map(_SPLITTERS[self.delimiter], self._lines())
        return csv.reader(self._lines(), delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def _lines(self) -> Iterator[str]:
        while self._at < len(self._content):
            line_end = _LINE_END.search(self._content, self._at + _PIECE)
            for line in self._content[self._at : line_end.end() if line_end else None].splitlines(keepends=True):
                self._at += len(line)
                yield decoded(line)

    def cut(self, count: int, width: int) -> "Lines | None":
        """The next `count` rows, or all that are left, if they are observations that need only to be cut apart.

        That is many times faster than making rows. Otherwise None, and the rows are still to be read.
        """
        from betahat.data.arrays import fields

        if self.delimiter in (PIPES, WIDE_GAPS) or (start := self._at) == len(self._content):
            return None
        if not (end := fields.end_of_lines(self._content, start, count, self._usual)):
            return None
        self._usual = (end - start) * 21 // 20
        if lines := fields.cut(self._content, start, end, self.delimiter, width, csv.field_size_limit()):
            self._at = end
        return lines


def _between_pipes(line: str) -> Row:
    cells = (cell.strip() for cell in re.split(r"\|(?<!\\\|)", line.strip().removeprefix("|").removesuffix("|")))
    return [match[2] if (match := _EMPHASIS.fullmatch(cell)) else re.sub(r"\\([|_*$])", r"\1", cell) for cell in cells]


def _between_wide_gaps(line: str) -> Row:
    return [cell.strip('"') for cell in re.split(r"\s(?:\s+|(?<=\t))", line.strip())]


def _between_spaces(line: str) -> Row:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


_SPLITTERS = {PIPES: _between_pipes, WIDE_GAPS: _between_wide_gaps, SPACES: _between_spaces}
