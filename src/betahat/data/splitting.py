"""Text to rows of cells, in each of the ways that a table may be laid out."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, repeat

Row = list[str]

PIPES, WIDE_GAPS, SPACES = "|", "  ", " "
DELIMITERS = (",", "\t", ";", PIPES, WIDE_GAPS, SPACES)

_PIECE = 1 << 20
_LINE_END = re.compile(r"\r\n?|\n")
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_EMPHASIS = re.compile(r"(\*\*|\*|`)(.+)\1")


class Rows:
    """One row for each record of a text, blank ones included. Raises `csv.Error` at a quote that is out of place."""

    def __init__(self, text: str, delimiter: str) -> None:
        if delimiter not in _SPLITTERS and '"' in text:
            # Strict reading, which finds an unclosed quote, would refuse a space after a closing one.
            text = re.sub(f'" +(?=[{delimiter}\r\n]|$)', '"', text)
        self.delimiter, self._lines = delimiter, _lines(text)
        self._ahead: Iterator[str] = iter(())

    def __iter__(self) -> Iterator[Row]:
        lines = chain(self._ahead, self._lines)
        if self.delimiter in _SPLITTERS:
            return map(_SPLITTERS[self.delimiter], lines)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def plain_columns(self, count: int, width: int) -> list[str] | None:
        """The next `count` rows as one block for each column, if they need no more than cutting at the delimiter.

        That is several times faster than making rows. Otherwise None, and the rows are still to be read.
        """
        if self.delimiter in _SPLITTERS:
            return None
        lines = [*self._ahead]
        lines += islice(self._lines, count - len(lines))
        self._ahead = iter(lines)
        text = "".join(lines)
        if len(lines) < count or '"' in text or set(map(str.count, lines, repeat(self.delimiter))) != {width - 1}:
            return None
        text = text.replace("\r\n", "\n") if "\r" in text else text
        if "\r" in text or not text.endswith("\n"):
            return None
        cells = text.replace("\n", self.delimiter).split(self.delimiter)
        columns = ["\n".join(cells[place:-1:width]) for place in range(width)]
        if " " in text:
            columns = [column.replace("\n ", "\n").removeprefix(" ") for column in columns]
        if all(re.search(r"\n[^\w.-]|\n--", f"\n{column}\n") for column in columns):
            return None  # No column shows that none of the rows is blank.
        self._ahead = iter(())
        return columns


def _lines(text: str) -> Iterator[str]:
    def pieces() -> Iterator[io.StringIO]:
        """A StringIO takes four bytes a character, so a large text goes through it a piece at a time."""
        start = 0
        while start < len(text):
            line_end = _LINE_END.search(text, start + _PIECE)
            end = line_end.end() if line_end else len(text)
            yield io.StringIO(text[start:end], newline="")
            start = end

    return chain.from_iterable(pieces())


def _between_pipes(line: str) -> Row:
    cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|")))
    return [match[2] if (match := _EMPHASIS.fullmatch(cell)) else re.sub(r"\\([|_*$])", r"\1", cell) for cell in cells]


def _between_wide_gaps(line: str) -> Row:
    return [cell.strip('"') for cell in re.split(r"\s{2,}|\t", line.strip())]


def _between_spaces(line: str) -> Row:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


_SPLITTERS = {PIPES: _between_pipes, WIDE_GAPS: _between_wide_gaps, SPACES: _between_spaces}
