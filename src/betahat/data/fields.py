"""The cells of delimited text as spans of its bytes, so that none has to become a string."""

from __future__ import annotations

from typing import Any

import numpy as np

from betahat.data import digits
from betahat.data.decimals import Decimals
from betahat.data.limbs import Unsuited
from betahat.data.packed import Mask, Packed
from betahat.data.spelling import NO_NUMBER

_NEWLINE, _RETURN, _SPACE, _QUOTE = b'\n\r "'
_MOST_SPACES = 30
_MARGIN = b"0" * digits.LONGEST + b"\n"
_IS_ALPHANUMERIC = np.array([bytes([code]).isalnum() for code in range(256)])


class _Irregular(Exception):
    """These lines need more than cutting at the delimiter."""


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogatepass")


def first_lines(content: bytes, count: int) -> bytes | None:
    """None if there are fewer."""
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == _NEWLINE)
    return content[: ends[count - 1] + 1] if len(ends) >= count else None


class Lines:
    """Whole lines of `width` cells each. Raises `_Irregular` if one has another number.

    `before` and `ends` have a row for each column, with the places of the bytes on either side of its cells.
    """

    def __init__(self, content: bytes, delimiter: int = _NEWLINE, width: int = 1) -> None:
        self.bytes, self.is_ascii = np.frombuffer(_MARGIN + content, np.uint8), content.isascii()
        is_break = self.bytes == _NEWLINE
        self.rows = int(np.count_nonzero(is_break)) - 1
        is_break |= self.bytes == delimiter
        breaks = np.flatnonzero(is_break)
        if len(breaks) != self.rows * width + 1 or (self.bytes[breaks[::width]] != _NEWLINE).any():
            raise _Irregular
        by_column = np.empty((width + 1, self.rows), np.int32)
        by_column[0], by_column[1:] = breaks[:-1:width], breaks[1:].reshape(-1, width).T
        self.before, self.ends = by_column[:-1], by_column[1:]
        self.worded = self._worded(breaks, width)

    def __getitem__(self, place: int) -> Fields:
        return Fields(self, place, self.before[place], self.ends[place])

    def count(self, code: int) -> int:
        return int(np.count_nonzero(self.bytes == code))

    def _worded(self, breaks: Any, width: int) -> dict[int, Any]:
        """For each column that has any, the rows with a letter other than the e of an exponent."""
        is_letter = (self.bytes >= ord("A")) & (self.bytes != ord("e"))
        is_worded = np.zeros((self.rows, width), bool)
        is_worded.ravel()[np.searchsorted(breaks, np.flatnonzero(is_letter[1:] > is_letter[:-1]), "right") - 1] = True
        columns = is_worded.T.copy()
        return {place: columns[place].copy() for place in np.flatnonzero(columns.any(axis=1)).tolist()}


class Fields(Packed):
    """Some cells of the column at this `place`."""

    def __init__(self, lines: Lines, place: int, before: Any, ends: Any) -> None:
        self.lines, self.place, self.before, self.ends = lines, place, before, ends

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, rows: Any) -> Fields:
        return Fields(self.lines, self.place, self.before[rows], self.ends[rows])

    def written(self) -> str:
        sizes = self.ends - self.before
        stops = sizes.cumsum()
        places = np.repeat(self.ends + 1 - stops, sizes)
        places += np.arange(len(places))
        text = self.lines.bytes.take(places)
        text[stops - 1] = _NEWLINE
        return decoded(text[:-1].tobytes())

    def filled(self) -> Mask:
        return (self.ends - self.before > 1).tobytes()

    def lengths(self) -> list[int]:
        return (self.ends - self.before - 1).tolist() if self.lines.is_ascii else super().lengths()

    def worded(self) -> str:
        rows = self.lines.worded.get(self.place)
        return "" if rows is None else self.lines[self.place][rows].written()

    def decimals(self) -> Decimals | None:
        try:
            limbs, places, is_number = digits.read(self.lines.bytes, self.before + 1, self.ends)
        except Unsuited:
            return None
        others = () if is_number.all() else set(self[~is_number].written().split("\n"))
        is_plain = all(cell.strip().casefold() in NO_NUMBER for cell in others)
        return Decimals(self, limbs, places, is_number) if is_plain else None


def packed(cells: str | Packed) -> Packed:
    return Lines(encoded(cells + "\n"))[0] if isinstance(cells, str) else cells


def cut(content: bytes, delimiter: str, width: int, longest: int) -> Lines | None:
    """Whole lines, if they are all rows of this width that need no more than cutting at the delimiter.

    None too if a row might be blank or a remark, or if a cell is past the `longest`.
    """
    try:
        lines = Lines(content, ord(delimiter), width)
        if b"\r" in content:
            _drop_returns(lines)
        if delimiter == " ":
            _require_single_spaces(lines)
        elif b" " in content:
            _drop_spaces(lines)
        if b'"' in content:
            _drop_quotes(lines)
    except _Irregular:
        return None
    if (lines.ends[-1] - lines.before[0]).max() > longest and (lines.ends - lines.before).max() > longest:
        return None
    is_observation = np.zeros(lines.rows, bool)
    for ends in lines.ends[1:]:
        is_observation |= _IS_ALPHANUMERIC.take(lines.bytes.take(ends - 1))
        if is_observation.all():
            return lines
    return None


def _drop_returns(lines: Lines) -> None:
    has_return = lines.bytes.take(lines.ends[-1] - 1) == _RETURN
    if np.count_nonzero(has_return) != lines.count(_RETURN):
        raise _Irregular
    lines.ends[-1] -= has_return


def _require_single_spaces(lines: Lines) -> None:
    """Any other gap divides cells too."""
    controls = np.count_nonzero(lines.bytes < _SPACE) - 1 - lines.rows - lines.count(_RETURN)
    if controls or not lines.is_ascii or (lines.ends - lines.before).min() == 1:
        raise _Irregular


def _drop_spaces(lines: Lines) -> None:
    """Those that open a cell."""
    for _ in range(_MOST_SPACES):
        if not (has_space := lines.bytes[1:].take(lines.before) == _SPACE).any():
            return
        lines.before = lines.before + has_space
    raise _Irregular


def _drop_quotes(lines: Lines) -> None:
    """Each must be one of a pair round a whole cell."""
    is_quoted = (lines.bytes[1:].take(lines.before) == _QUOTE) & (lines.bytes.take(lines.ends - 1) == _QUOTE)
    is_quoted &= lines.ends - lines.before > 2
    if 2 * np.count_nonzero(is_quoted) != lines.count(_QUOTE):
        raise _Irregular
    lines.before, lines.ends = lines.before + is_quoted, lines.ends - is_quoted
