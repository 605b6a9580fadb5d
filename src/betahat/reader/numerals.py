"""Numbers inside a formula, with their thousands separators, decimal marks and exponents."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from betahat.reader import limits
from betahat.reader.source import ReadError
from betahat.reader.tokens import Token

if TYPE_CHECKING:
    from betahat.reader.typesetter import Typesetter

DIGITS = frozenset("0123456789")
_NUMBER = re.compile(
    r"(?P<whole>\d{1,3}(?:(?:\{,\}|\\,|(?P<comma>,))\d{3}(?!\d))+|\d*)(?:(?:\.|\{[,.]\})(?P<part>\d+))?"
)
_EXPONENT = re.compile(r"[eE][-+]?\d{1,3}(?![\d_.])")
_LONGEST = 3 * limits.DIGITS  # Tokens, of which separators can be half.


def starts_number(setter: Typesetter, token: Token) -> bool:
    """Of the token just consumed. The last dot of `1..5` is no decimal point."""
    if token.text != ".":
        return token.text in DIGITS
    return setter.ahead(1) in DIGITS and (setter.index < 2 or setter.tokens[setter.index - 2].text != ".")


def number_font(setter: Typesetter) -> str:
    return setter.font if setter.font in ("bold", "blackboard") else ""


def set_number(setter: Typesetter, first: Token) -> None:
    stop = setter.index = setter.index - 1
    while stop < setter.end and setter.tokens[stop].text in DIGITS:
        stop += 1
    written = digits = setter.ahead(stop - setter.index)
    if len(digits) <= limits.DIGITS and stop < setter.end and setter.tokens[stop].text in (*".,{eE", "\\,"):
        written, digits = _read_number(setter.ahead(_LONGEST), bool(setter.lists))
    setter.index += len(written.replace("\\,", ","))
    font, span = number_font(setter), setter.since(first)
    if len(digits.partition("e")[0].replace(".", "")) > limits.DIGITS:
        raise ReadError(f"this number has more digits than the limit of {limits.DIGITS}", span)
    if font and digits == "11":  # Two vectors of ones.
        setter.emit("number", "1", span, font)
        digits = "1"
    setter.emit("number", digits, span, font)


def _read_number(text: str, in_list: bool) -> tuple[str, str]:
    """The number that `text` starts with, as written and without its separators."""
    match = _NUMBER.match(text)
    if match and (match["comma"] and in_list or match["whole"].startswith(("0,", "0{"))):
        match = _NUMBER.match(re.sub(r"^0\{,\}", "0.", text).partition(",")[0])
        if match and text.startswith("0{"):
            return "0{,}" + match["part"], match[0]
    assert match
    digits = re.sub(r"\D", "", match["whole"]) + (f".{match['part']}" if match["part"] else "")
    exponent = _EXPONENT.match(text, match.end())
    if exponent and (match["part"] or digits == "1"):
        return match[0] + exponent[0], digits + exponent[0].lower()
    return match[0], digits
