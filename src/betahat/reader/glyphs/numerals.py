"""Numbers inside a formula, with their thousands separators, decimal marks and exponents."""

from __future__ import annotations

import re

from betahat.reader import limits, symbols
from betahat.reader.glyphs.cursor import DIGITS, Cursor
from betahat.reader.glyphs.glyph import Glyph, flat_text
from betahat.reader.source import ReadError
from betahat.reader.tex.tokens import Token

_SQUARED = ("sigma", "R", "s")  # With these a 2 that was typed on the line is a square.
_NUMBERED = ("b", "beta", "x")
_NUMBER = re.compile(
    r"(?P<whole>\d{1,3}(?:(?:\{,\}|\\,|(?P<comma>,))\d{3}(?!\d))+|\d*)(?:(?:\.|\{[,.]\})(?P<part>\d+))?"
)
_EXPONENT = re.compile(r"[eE][-+]?\d{1,3}(?![\d_.])")
_DECIMAL_COMMA = re.compile(r"(\d+),(\d++)(?![>_]|\.\d|,(?:\d|\.|…|\\[lc]?dots)|\.\.|…|\\[lc]?dots)")
_IN_LIST = re.compile(r"(?:,|(?:(?<![a-zA-Z])[ijklt]|df|d\.f\.)\W*= ?|\\in ?)$")  # Indices and degrees of freedom too.
_AFTER_LETTER = re.compile(r"(?<![\w}\\])(?<!hat )[a-zA-Z] ?= ?$")
_LONGEST = 3 * limits.DIGITS  # Tokens, of which separators can be half.


def starts_number(setter: Cursor, token: Token) -> bool:
    """Of the token just consumed. The last dot of `1..5` is no decimal point."""
    if token.text != ".":
        return token.text in DIGITS
    return setter.ahead(1) in DIGITS and (setter.index < 2 or setter.tokens[setter.index - 2].text != ".")


def set_number(setter: Cursor, first: Token) -> None:
    stop = setter.index = setter.index - 1
    while stop < setter.end and setter.tokens[stop].text in DIGITS:
        stop += 1
    written = digits = setter.ahead(stop - setter.index)
    if len(digits) <= limits.DIGITS and stop < setter.end and setter.tokens[stop].text in (*".,{eE", "\\,"):
        written, digits = _read_number(setter.ahead(_LONGEST), bool(setter.lists))
        if written.isdigit() and (decimal := _decimal(setter, first)):
            written, digits = decimal, decimal.replace(",", ".")
    script = written.isdigit() and _script_kind(setter, first, digits)
    setter.index += len(written.replace("\\,", ","))
    font, span = setter.number_font, setter.since(first)
    if len(digits.partition("e")[0].replace(".", "")) > limits.DIGITS:
        raise ReadError(f"this number has more digits than the limit of {limits.DIGITS}", span)
    if font and digits == "11":  # Two vectors of ones.
        setter.emit("number", "1", span, font)
        digits = "1"
    if script:
        setter.emit(script, "", span, "", [Glyph("number", digits, span)])
    else:
        setter.emit("number", digits, span, font)


def _decimal(setter: Cursor, first: Token) -> str:
    """The number with a decimal comma that starts here, unless it is in brackets or part of a list."""
    ahead = setter.ahead(_LONGEST)
    before = "".join(token.text for token in setter.tokens[max(0, setter.index - 12) : setter.index])
    match = _DECIMAL_COMMA.match(ahead)
    if not match or setter.lists or setter.in_column or _IN_LIST.search(before):
        return ""
    is_alone = _AFTER_LETTER.search(before) and not re.match(r" ?[^\s,;.]", ahead[match.end() :])
    if is_alone and int(match[2]) == int(match[1]) + 1:
        setter.index += match.end()
        cause = f"{match[0]} may be a decimal or a list; write {match[1]}.{match[2]}, or put a space after the comma"
        raise ReadError(cause, setter.since(first))
    return match[0]


def _script_kind(setter: Cursor, first: Token, digits: str) -> str:
    """Digits that touch a letter are its "sub", as in b1, or its "sup", as in R2. In H1 the 1 may be a vector."""
    last = setter.row[-1] if setter.row else None
    if not last or last.kind not in ("letter", "accent") or last.span.end != first.span.start:
        return ""
    typed = setter.tokens[setter.index - 1].text
    if setter.scripts or setter.font or first.depth or f"\\{typed}" in symbols.FUNCTIONS:
        return ""
    letter = flat_text(last.parts[0] if last.parts else [last])
    if len(setter.numbered.get(typed, ())) > 1:
        return "sub"
    if digits == "1":
        return "sub" if letter in _NUMBERED and last.text != "bar" else ""
    return "sup" if digits == "2" and letter in _SQUARED else "sub"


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
