"""Text to rows of cells, in each of the ways that a table may be laid out."""

import csv
import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from betahat.data.fields import Lines

Row = list[str]

PIPES, WIDE_GAPS, SPACES = "|", "  ", " "
DELIMITERS = (",", "\t", ";", PIPES, WIDE_GAPS, SPACES)

_PIECE = 1 << 16
_USUAL_CELL = 7  # In characters.
_LINE_END = re.compile(r"\r\n?|\n")
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_EMPHASIS = re.compile(r"(\*\*|\*|`)(.+)\1")


class Rows:
    """One row for each record of a text, blank ones included. Raises `csv.Error` at a quote that is out of place."""

    def __init__(self, text: str, delimiter: str) -> None:
        if delimiter not in _SPLITTERS and '"' in text and '" ' in text:
            # Strict reading, which finds an unclosed quote, would refuse a space after a closing one.
            text = re.sub(f'" +(?=[{delimiter}\r\n]|$)', '"', text)
        self._text, self.delimiter, self.cells = text, delimiter, len(text) // _USUAL_CELL
        self._at, self._usual = 0, _PIECE

    def __iter__(self) -> Iterator[Row]:
        if self.delimiter in _SPLITTERS:
            return map(_SPLITTERS[self.delimiter], self._lines())
        return csv.reader(self._lines(), delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def _lines(self) -> Iterator[str]:
        """A StringIO takes four bytes a character, so a large text goes through it a piece at a time."""
        while self._at < len(self._text):
            line_end = _LINE_END.search(self._text, self._at + _PIECE)
            for line in io.StringIO(self._text[self._at : line_end.end() if line_end else None], newline=""):
                self._at += len(line)
                yield line

    def cut(self, count: int, width: int) -> "Lines | None":
        """The next `count` rows, or all that are left, if they are observations that need only to be cut apart.

        That is many times faster than making rows. Otherwise None, and the rows are still to be read.
        """
        from betahat.data import fields

        if self.delimiter in (PIPES, WIDE_GAPS) or self._at >= len(self._text):
            return None
        size = self._usual
        while not (
            content := fields.first_lines(ahead := fields.encoded(self._text[self._at : self._at + size]), count)
        ):
            if ahead.count(b"\r") > count + 1:  # Some end lines, so the search could run on to the end of the text.
                return None
            if self._at + size >= len(self._text):
                content = ahead.removesuffix(b"\n") + b"\n"
                break
            size *= 2
        self._usual = len(content) * 21 // 20
        if lines := fields.cut(content, self.delimiter, width, csv.field_size_limit()):
            self._at += len(fields.decoded(content))
        return lines


def _between_pipes(line: str) -> Row:
    cells = (cell.strip() for cell in re.split(r"\|(?<!\\\|)", line.strip().removeprefix("|").removesuffix("|")))
    return [match[2] if (match := _EMPHASIS.fullmatch(cell)) else re.sub(r"\\([|_*$])", r"\1", cell) for cell in cells]


def _between_wide_gaps(line: str) -> Row:
    return [cell.strip('"') for cell in re.split(r"\s(?:\s+|(?<=\t))", line.strip())]


def _between_spaces(line: str) -> Row:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


_SPLITTERS = {PIPES: _between_pipes, WIDE_GAPS: _between_wide_gaps, SPACES: _between_spaces}
