"""Decimals such as `-12.5` and `3e-07`, from spans of bytes to limbs.

The cells are set side by side with their last characters level, so each step works on one character of all of them.
"""

from typing import Any

import numpy as np

from betahat.data.arrays import limbs
from betahat.data.arrays.limbs import Unsuited

LONGEST = limbs.MOST_DIGITS

_LARGEST_EXPONENT, _LONGEST_EXPONENT = 99, 4
_FROM_THE_END = np.arange(LONGEST, dtype=np.uint8)[:, None]
_POINT, _E, _CAPITAL_E = ((code - ord("0")) % 256 for code in b".eE")


def read(content: Any, starts: Any, ends: Any) -> tuple[Any, int, Any]:
    """The limbs, their common number of decimal places, and which cells are numbers. Any other counts as zero.

    `content` has at least `LONGEST` bytes before its first cell.
    """
    characters, sizes, signs = _side_by_side(content, starts, ends)
    digits, places, is_number = _plain(characters, sizes)
    least = 0
    if not is_number.all() and (is_mark := (characters == _E) | (characters == _CAPITAL_E)).any():
        rows = np.flatnonzero(is_mark.any(axis=0))
        marks = ends[rows] - 1 - is_mark[:, rows].argmax(axis=0)
        mantissas, own_places, has_mantissa = _plain(*_side_by_side(content, starts[rows], marks)[:2])
        exponents, has_exponent = _exponents(*_side_by_side(content, marks + 1, ends[rows]))
        is_number[rows] = is_valid = has_mantissa & has_exponent
        digits[:, rows] = np.pad(mantissas, ((0, len(digits) - len(mantissas)), (0, 0)))
        places[rows] = (own_places - exponents) * is_valid
        least = 1  # With no places, the cells would seem to have no point.
    if not is_number.all():
        digits *= is_number.view(np.uint8)
    most = max(int(places.max()), least)
    return limbs.grouped(_shifted(digits, (most - places) * is_number)) * signs, most, is_number


def _side_by_side(content: Any, starts: Any, ends: Any) -> tuple[Any, Any, Any]:
    """Row j has each cell's jth character from the end, less the code of 0. Then come the lengths and the signs.

    A sign is not among the characters, and a short cell is padded with zeros.
    """
    first = content.take(starts)
    is_negative = first == ord("-")
    sizes = ends - starts - (is_negative | (first == ord("+")))
    if (size := max(int(sizes.max()), 1)) > LONGEST:
        raise Unsuited
    sizes = sizes.astype(np.uint8)
    windows = np.ndarray(len(content) - size + 1, f"V{size}", content, strides=(1,))
    characters = windows[(ends - size).astype(np.intp)].view(np.uint8).reshape(-1, size).T[::-1].copy()
    characters -= ord("0")
    characters *= (_FROM_THE_END[:size] < sizes).view(np.uint8)
    return characters, sizes, 1 - 2 * is_negative.view(np.int8)


def _plain(characters: Any, sizes: Any) -> tuple[Any, Any, Any]:
    """Of cells without an exponent: the digits without the point, each cell's places, and which are numbers."""
    is_point, from_the_end = (characters == _POINT).view(np.uint8), _FROM_THE_END[: len(characters)]
    points = is_point.sum(axis=0, dtype=np.uint8)
    places = (is_point * from_the_end).sum(axis=0, dtype=np.uint8)
    others = (characters > 9).view(np.uint8).sum(axis=0, dtype=np.uint8)
    is_number = (others == points) & (points <= 1) & (points < sizes)
    digits = characters * (from_the_end < places + (points == 0) * sizes).view(np.uint8)
    digits[:-1] += (characters - digits)[1:] * (1 - is_point[1:])  # What is before the point closes its gap.
    return digits, (places * is_number).astype(np.int16), is_number


def _exponents(characters: Any, sizes: Any, signs: Any) -> tuple[Any, Any]:
    """Their values, and which are whole numbers of moderate size."""
    values = limbs.grouped(characters[:_LONGEST_EXPONENT])[0]
    is_whole = (characters <= 9).all(axis=0) & (sizes > 0) & (sizes <= _LONGEST_EXPONENT)
    return values * signs, is_whole & (values <= _LARGEST_EXPONENT)


def _shifted(digits: Any, powers: Any) -> Any:
    """Each cell times its own power of ten, one bit of the power at a time, with no leading row of zeros."""
    if (used := len(digits)) + (most := int(powers.max())) > LONGEST:
        raise Unsuited
    room = np.zeros((used + 2 ** most.bit_length() - 1, len(powers)), np.uint8)
    room[:used] = digits
    for step in (2**bit for bit in range(most.bit_length())):
        moving = room[:used] * (powers & step > 0).view(np.uint8)
        room[:used] -= moving
        room[step : used + step] += moving
        used += step
    return room[: 1 + np.flatnonzero(room.max(axis=1)).max(initial=0)]
