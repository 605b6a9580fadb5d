"""Numbers as they were typed, and whether one agrees with a value to the digits that it shows."""

from __future__ import annotations

import re
from decimal import Decimal

from betahat import model as m
from betahat.checker.arithmetic.amounts import Amount, first_miss, rounded_input
from betahat.checker.arithmetic.forms import is_number
from betahat.checker.decimals import decimal, is_decimal
from betahat.model import Expr

DIGITS = r"(?:\d{1,15}(?:\.\d{1,20})?|\.\d{1,20})(?![.,]?\d|[eE][-+]?\d)"
NUMBER = rf"(?<![\w.^/])(?:- ?)?{DIGITS}"


def numerals(expr: Expr) -> list[Expr]:
    """Those that were typed, less exponents and indices."""
    if is_decimal(expr) or expr.is_Integer:
        return [expr]
    if not isinstance(expr, m.Node) or isinstance(expr, (m.Named, m.Entry)):
        return []
    return [each for part in expr.operands[: 1 if isinstance(expr, m.Power) else None] for each in numerals(part)]


def digits_of(number: Expr) -> int:
    """How many are significant."""
    last = numerals(number)[:1]
    return len(Decimal(last[0].name if is_decimal(last[0]) else abs(int(last[0]))).as_tuple().digits) if last else 0


def is_exactly(number: Expr, value: Expr) -> bool:
    return first_miss(Amount(number), Amount(value)) is None


def agrees(number: Expr, value: Expr, digits: int = 2) -> bool:
    """To the digits shown. A fraction is exact, and so is a whole number of fewer than `digits` digits."""
    typed = numerals(number)[:1] if is_number(number) else numerals(number)
    rounded = [each for each in typed if is_decimal(each) or is_number(number) and digits_of(each) >= digits]
    return first_miss(Amount(value), Amount(number, {each: rounded_input(each) for each in rounded})) is None


def as_number(text: str) -> Expr:
    """`text` is `DIGITS`, after any sign."""
    text = text.replace(" ", "").removeprefix("+")
    size = decimal(text.lstrip("-")) if "." in text else m.written(abs(int(text)))
    return m.Negated(size) if text.startswith("-") else size


def number_of(text: str) -> Expr | None:
    text = text.replace("−", "-").replace(" ", "").removeprefix("+")
    return as_number(text) if re.fullmatch(NUMBER, text) else None
