"""Cells that have been read as numbers, a block at a time."""

from __future__ import annotations

from typing import Any

import numpy as np

from betahat.data.arrays import conversions, limbs
from betahat.data.packed import Mask, Packed


class Decimals(Packed):
    """The `source` as limbs over a power of ten. A cell that is not `present` has the value 0 and an empty text."""

    def __init__(self, source: Packed, digits: Any, places: int, present: Any) -> None:
        self.source, self.places, self.present = source, places, present
        self.digits = digits.astype(np.float32, copy=False)  # It holds a limb exactly, in half the memory.

    def __len__(self) -> int:
        return len(self.present)

    def __getitem__(self, rows: Any) -> Decimals:
        digits = self.digits[:, rows] if isinstance(rows, slice) else self.digits.compress(rows, axis=1)
        return Decimals(self.source[rows], digits, self.places, self.present[rows])

    def written(self) -> str:
        text = self.source.written().replace("E", "e")  # As in any plain number.
        if self.present.all():
            return text
        return "\n".join([cell if kept else "" for cell, kept in zip(text.split("\n"), self.filled(), strict=True)])

    def filled(self) -> Mask:
        return self.present.tobytes()

    def decimals(self) -> Decimals:
        return self

    def column(self) -> limbs.Column:
        return limbs.Column(self.digits.astype(float), 10**self.places)

    def integers(self) -> list[int]:
        return conversions.integers(self.digits)
