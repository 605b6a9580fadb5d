"""Numbers as people write them. An integer or a fraction is exact, and a decimal stands for ± half its last digit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import SupportsFloat

_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?![\d,])(?:\.\d+)?|\d+(?:\.\d+|,\d+(?![.,]\d))?|\.\d+)"
NUMBER = rf"[-+]? ?{_DIGITS}(?:[eE][-+]?\d{{1,3}}(?!\d))?(?: ?/ ?\d+(?![.\d]))?(?: ?%)?"


@dataclass(frozen=True)
class Figure:
    """`radius` is half its last digit, and `digits` the number that are significant."""

    value: float
    radius: float
    digits: int


def figure(text: str) -> Figure | None:
    text = text.replace("−", "-").replace(" ", "")
    if len(text) > 40 or not re.fullmatch(NUMBER, text):
        return None
    text, scale = text.removesuffix("%"), 100 if text.endswith("%") else 1
    top, _, bottom = text.partition("/")
    number = Decimal(top.replace(",", "" if re.match(r"[-+]?[1-9]\d{0,2},\d{3}(?!\d)", top) else "."))
    _, digits, exponent = number.as_tuple()
    if bottom:
        return Figure(float(number) / int(bottom) / scale, 0, len(digits)) if int(bottom) else None
    return Figure(float(number) / scale, float(Decimal(5).scaleb(int(exponent) - 1)) / scale, len(digits))


def is_exactly(written: Figure, value: SupportsFloat) -> bool:
    return abs(written.value - float(value)) <= 1e-12 * max(abs(float(value)), 1e-3)


def agrees(written: Figure, value: SupportsFloat) -> bool:
    """To the digits shown."""
    return is_exactly(written, value) or abs(written.value - float(value)) <= written.radius * (1 + 1e-9)
