"""What a template may hold and do. docs/render.md lists the same figures."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from types import NoneType
from typing import Any

import sympy as sp
from jinja2 import Undefined

from betahat.errors import BetahatError
from betahat.model import Power

TAGS = 10_000
ENTRIES = 1_000_000  # Of one list, or the characters of one text.
SYMBOLS = 50_000  # Of one expression, with its names and its powers written out.
DIGITS = 10_000
TURNS, FRAGMENTS, OUTPUT = "turns of loops, calls and printed values", "fragments", "characters of output"
IN_ALL = {TURNS: 100_000, FRAGMENTS: 1_000, OUTPUT: 10_000_000}
SECONDS = 60

TEXT, MATHEMATICS = "text", "mathematics"


def within(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise BetahatError(f"this is past the limit of {limit:,} {what}")


class Budget:
    """For one filling of one template."""

    def __init__(self) -> None:
        self.spent: Counter[str] = Counter()
        self.start = time.process_time()

    def spend(self, what: str, count: int = 1) -> None:
        self.spent[what] += count
        within(self.spent[what], IN_ALL[what], what)
        within(time.process_time() - self.start, SECONDS, "seconds of work")


def check_power(base: Any, exponent: Any) -> None:
    """Before it is worked out."""
    if isinstance(base, (Fraction, sp.Rational)) and isinstance(exponent, (Fraction, sp.Rational)):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        within(bits * max(abs(exponent.numerator), exponent.denominator) // 4, DIGITS, "digits")


@lru_cache(maxsize=1 << 14)
def _symbols(expr: sp.Basic) -> int:
    if isinstance(expr, sp.Rational):
        _check_digits(expr.p, expr.q)
    times = abs(expr.args[1].p) if isinstance(expr, (Power, sp.Pow)) and expr.args[1].is_Rational else 1
    return 1 + max(times, 1) * sum(map(_symbols, expr.args))


def _check_digits(*whole: int) -> None:
    within(max(number.bit_length() for number in whole) * 0.30103, DIGITS, "digits")


def _is_ours(value: Any) -> bool:
    return type(value).__module__.startswith("betahat.")


def kinds_in(values: Iterable[Any]) -> set[str]:
    """Whether they hold text, mathematics, both or neither. Refuses what is too large, or is no value at all.

    SymPy runs as Python a text that it finds at any depth, so nothing may pass here that could hide one.
    """
    kinds: set[str] = set()
    waiting, count = list(values), 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, (int, Fraction)):
            _check_digits(value.numerator, value.denominator)
        elif isinstance(value, Decimal):
            within(abs(value.adjusted()), DIGITS, "digits")
        elif isinstance(value, str):
            kinds.add(TEXT)
            within(count := count + len(value), ENTRIES, "characters in one value")
        elif isinstance(value, (list, tuple, dict, range, slice)):
            inner = (value.start, value.stop, value.step) if isinstance(value, slice) else value
            within(count := count + len(inner), ENTRIES, "entries in one value")
            waiting += value.items() if isinstance(value, dict) else inner
        elif isinstance(value, sp.Basic):
            kinds.add(MATHEMATICS)
            within(_symbols(value), SYMBOLS, "symbols in one expression")
        elif isinstance(value, Undefined) or not (isinstance(value, (float, NoneType)) or _is_ours(value)):
            raise BetahatError(f"{str(value)[:40]} cannot be used as a value")  # An unknown name says here what it is.
    return kinds
