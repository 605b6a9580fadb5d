"""The cells of delimited text as spans of its bytes, so that none has to become a string."""

from __future__ import annotations

from typing import Any

import numpy as np

from betahat.data import digits
from betahat.data.decimals import Decimals
from betahat.data.limbs import Unsuited
from betahat.data.packed import Mask, Packed
from betahat.data.spelling import NO_NUMBER

_NEWLINE, _QUOTE = b'\n"'
_MARGIN = b" " * digits.LONGEST + b"\n"
_IS_ALPHANUMERIC = np.array([bytes([code]).isalnum() for code in range(256)])


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogatepass")


def first_lines(content: bytes, count: int) -> bytes | None:
    """None if there are fewer."""
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == _NEWLINE)
    return content[: ends[count - 1] + 1] if len(ends) >= count else None


class Lines:
    """Whole lines of `width` cells each. Raises `ValueError` if one has another number.

    The cells of column j lie between the bytes at `breaks[j]` and those at `breaks[j + 1]`.
    """

    def __init__(self, content: bytes, delimiter: int = _NEWLINE, width: int = 1) -> None:
        self.bytes, self.is_ascii = np.frombuffer(_MARGIN + content, np.uint8), content.isascii()
        is_break = self.bytes == _NEWLINE
        self.rows = int(np.count_nonzero(is_break)) - 1
        is_break |= self.bytes == delimiter
        breaks = np.flatnonzero(is_break)
        if len(breaks) != self.rows * width + 1 or (self.bytes[breaks[::width]] != _NEWLINE).any():
            raise ValueError
        self.breaks = np.empty((width + 1, self.rows), np.int32)
        self.breaks[0], self.breaks[1:] = breaks[:-1:width], breaks[1:].reshape(-1, width).T
        self.worded = self._worded(breaks, width)

    def __getitem__(self, place: int) -> Fields:
        return Fields(self, place, self.breaks[place], self.breaks[place + 1])

    def _worded(self, breaks: Any, width: int) -> dict[int, Any]:
        """For each column that has any, the rows with a letter other than the e of an exponent."""
        is_letter = (self.bytes >= ord("A")) & (self.bytes != ord("e"))
        is_worded = np.zeros((self.rows, width), bool)
        is_worded.ravel()[np.searchsorted(breaks, np.flatnonzero(is_letter[1:] > is_letter[:-1]), "right") - 1] = True
        columns = is_worded.T.copy()
        return {place: columns[place].copy() for place in np.flatnonzero(columns.any(axis=1)).tolist()}


class Fields(Packed):
    """Of the column at this `place`, each between the break `before` it and the one at its end."""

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
    mark = delimiter.encode()
    if b"\r" in content and b"\r" in (content := content.replace(b"\r\n", b"\n")):
        return None
    if b" " in content:
        content = content.replace(mark + b" ", mark).replace(b"\n ", b"\n").removeprefix(b" ")
        if mark + b" " in content or b"\n " in content or content.startswith(b" "):
            return None
    try:
        lines = Lines(content, mark[0], width)
    except ValueError:
        return None
    if (lines.breaks[-1] - lines.breaks[0]).max() > longest and np.diff(lines.breaks, axis=0).max() > longest:
        return None
    if b'"' in content:
        firsts, lasts = lines.breaks[:-1] + 1, lines.breaks[1:] - 1
        is_quoted = (lines.bytes.take(firsts) == _QUOTE) & (lines.bytes.take(lasts) == _QUOTE) & (firsts < lasts)
        if 2 * np.count_nonzero(is_quoted) != np.count_nonzero(lines.bytes == _QUOTE):
            return None
        lines = Lines(content.replace(b'"', b""), mark[0], width)
    is_observation = np.zeros(lines.rows, bool)
    for ends in lines.breaks[2:]:
        is_observation |= _IS_ALPHANUMERIC.take(lines.bytes.take(ends - 1))
        if is_observation.all():
            return lines
    return None
