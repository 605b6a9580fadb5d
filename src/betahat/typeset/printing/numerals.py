"""Numbers in LaTeX: exact, or as decimals."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import Any

from betahat import model as m
from betahat.model import views
from betahat.rounding import rounded, significant, written

_LONGEST = 44  # The digits that fit on a line.


def digits(number: int | str) -> str:
    """A string of digits, folded when it is longer than a line."""
    text = number if isinstance(number, str) else str(Decimal(number))
    if len(text) <= _LONGEST:
        return text
    lines = (text[start : start + _LONGEST] for start in range(0, len(text), _LONGEST))
    return r"{\begin{aligned} &" + r"\ldots \\ &".join(lines) + r" \end{aligned}}"


def fraction(value: Fraction) -> str:
    top, bottom = digits(abs(value.numerator)), digits(value.denominator)
    return "-" * (value < 0) + (top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}")


def decimal(value: Decimal) -> str:
    """With just the digits that it has."""
    if value.is_nan():
        return r"\text{undefined}"
    if value.is_infinite():
        return "-" * (value < 0) + r"\infty"
    mantissa, _, exponent = written(value).partition("e")
    power = rf" \times 10^{{{int(exponent)}}}" if exponent else ""
    return "-" * (value < 0) + digits(mantissa.lstrip("-")) + power


def shortest(value: Fraction, places: int, count: int) -> Decimal:
    """To `count` significant digits, or else to `places`. A value that is exact with fewer is not padded."""
    result = significant(value, count) if count else rounded(value, places)
    if Fraction(result) != value:
        return Decimal(f"{result:f}") if 0 <= result.adjusted() < 6 else result
    plain = f"{result:f}"
    return Decimal(plain.rstrip("0").rstrip(".") if "." in plain else plain) if len(plain) < 16 else _trimmed(result)


def _trimmed(value: Decimal) -> Decimal:
    return significant(value, len("".join(map(str, value.as_tuple().digits)).rstrip("0")) or 1)


def as_typed(value: Fraction) -> Decimal | None:
    """The decimal that a person would have typed for a coefficient: 0.1 or 34.66, but not 1/2 or 1/3."""
    bottom = value.denominator
    return shortest(value, 17, 0) if bottom >= 10 and bottom % 5 == 0 and 10**17 % bottom == 0 else None


def is_rounded(value: Any) -> bool:
    """Whether some number in it is shown with fewer digits than it has."""
    for view in m.subexpressions(value, through_names=False) if isinstance(value, m.Node) else ():
        if isinstance(view, views.Rounded):
            shown = [view.arg, *(cell for part in view.atoms(views.Elided) for row in part.grid for cell in row)]
            for number in m.subexpressions(*shown, through_names=False):
                exact = Fraction(int(number.p), int(number.q)) if number.is_Rational else None
                if exact and Fraction(shortest(exact, view.places, view.digits)) != exact:
                    return True
        elif isinstance(view, views.Elided) and any(is_rounded(cell) for row in view.grid for cell in row):
            return True
    return False
