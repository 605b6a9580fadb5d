"""The cells of delimited text as spans of its bytes, so that none has to become a string."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from betahat.data.arrays import digits
from betahat.data.arrays.decimals import Decimals
from betahat.data.arrays.limbs import Unsuited
from betahat.data.packed import Mask, Packed, decoded, encoded
from betahat.data.spelling import NO_NUMBER

_NEWLINE, _RETURN, _SPACE, _QUOTE = b'\n\r "'
_MOST_SPACES = 30
_MARGIN = digits.LONGEST
_IS_ALPHANUMERIC = np.array([bytes([code]).isalnum() for code in range(256)])


class _Irregular(Exception):
    """These lines need more than cutting at the delimiter."""


def end_of_lines(content: bytes, start: int, count: int, usual: int) -> int | None:
    """Of so many, or of all that are left. They take about `usual` bytes. None if bare returns end some of them."""
    while True:
        ahead = np.frombuffer(content, np.uint8)[start : start + usual]
        if len(ends := np.flatnonzero(ahead == _NEWLINE)) >= count:
            return start + int(ends[count - 1]) + 1
        if np.count_nonzero(ahead == _RETURN) > count + 1:
            return None
        if start + usual >= len(content):
            return len(content)
        usual *= 2


class Lines:
    """The lines in a span of some content, of `width` cells each. Raises `_Irregular` if one has another number.

    `before` and `ends` have a row for each column, with the places in `bytes` on either side of its cells.
    """

    def __init__(self, content: bytes, start: int, end: int, delimiter: int = _NEWLINE, width: int = 1) -> None:
        if start <= _MARGIN or not content[start - 1] == content[end - 1] == _NEWLINE:
            content = bytes(_MARGIN) + b"\n" + content[start:end].removesuffix(b"\n") + b"\n"
            start, end = _MARGIN + 1, len(content)
        self.has = lambda code: content.find(code, start, end) >= 0
        self.bytes = np.frombuffer(content, np.uint8)[start - 1 - _MARGIN : end]
        self.own = own = self.bytes[_MARGIN:]  # From the newline before the first.
        is_break = own == _NEWLINE
        self.rows = int(np.count_nonzero(is_break)) - 1
        is_break |= own == delimiter
        breaks = np.flatnonzero(is_break)
        if len(breaks) != self.rows * width + 1 or (own[breaks[::width]] != _NEWLINE).any():
            raise _Irregular
        by_column = np.empty((width + 1, self.rows), np.int32)
        by_column[0], by_column[1:] = breaks[:-1:width], breaks[1:].reshape(-1, width).T
        by_column += _MARGIN
        self.before, self.ends = by_column[:-1], by_column[1:]
        self.worded = self._worded(breaks, width)

    def __getitem__(self, place: int) -> Fields:
        return Fields(self, place, self.before[place], self.ends[place])

    @cached_property
    def is_ascii(self) -> bool:
        return bool(self.own.max() < 128)

    def count(self, code: int) -> int:
        return int(np.count_nonzero(self.own == code))

    def _worded(self, breaks: Any, width: int) -> dict[int, Any]:
        """For each column that has any, the rows with a letter other than the e of an exponent."""
        is_letter = (self.own >= ord("A")) & (self.own != ord("e"))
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
        return self._decimals

    @cached_property
    def _decimals(self) -> Decimals | None:
        try:
            limbs, places, is_number = digits.read(self.lines.bytes, self.before + 1, self.ends)
        except Unsuited:
            return None
        others = () if is_number.all() else set(self[~is_number].written().split("\n"))
        is_plain = all(cell.strip().casefold() in NO_NUMBER for cell in others)
        source = self[:]  # Not itself, since a cycle would leave the arrays to the garbage collector.
        return Decimals(source, limbs, places, is_number) if is_plain else None


def packed(cells: str | Packed) -> Packed:
    if not isinstance(cells, str):
        return cells
    content = encoded(cells + "\n")
    return Lines(content, 0, len(content))[0]


def cut(content: bytes, start: int, end: int, delimiter: str, width: int, longest: int) -> Lines | None:
    """The lines in a span, if they are all rows of this width that need no more than cutting at the delimiter.

    None too if a row might be blank or a remark, or if a cell is past the `longest`.
    """
    try:
        lines = Lines(content, start, end, ord(delimiter), width)
        if lines.has(_RETURN):
            _drop_returns(lines)
        if delimiter == " ":
            _require_single_spaces(lines)
        elif lines.has(_SPACE):
            _drop_spaces(lines)
        if lines.has(_QUOTE):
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
    controls = np.count_nonzero(lines.own < _SPACE) - 1 - lines.rows - lines.count(_RETURN)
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
