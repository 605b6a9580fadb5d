"""How much room our own LaTeX takes, in ems, without running TeX. The figures are those of Computer Modern.

An estimate may be a little large, never much too small: lines are broken by it.
"""

from __future__ import annotations

import re
import string
from functools import lru_cache
from typing import NamedTuple


def _widths(hundredths: str) -> dict[str, float]:
    return {letter: int(width) / 100 for letter, width in zip(string.ascii_letters, hundredths.split(), strict=True)}


_ITALIC = _widths(
    "53 43 43 52 47 60 51 58 34 47 55 32 88 60 48 50 48 48 47 36 57 52 74 57 53 51 "
    "75 81 79 86 80 78 79 91 52 65 92 68 108 91 79 78 79 77 67 72 79 81 108 91 80 75"
)
_ROMAN = _widths(
    "50 56 44 56 44 31 50 56 28 31 53 28 83 56 50 56 53 39 39 39 56 53 72 53 53 44 "
    "75 71 72 76 68 65 78 75 36 51 78 63 92 75 78 68 78 74 56 72 75 75 103 75 75 61"
)
_MARKS = {
    **dict.fromkeys(string.digits + "\0/", 0.5),
    **dict.fromkeys(".,:;![]|'", 0.28),
    **dict.fromkeys("()", 0.39),
    **dict.fromkeys(" -~\u00a0", 0.34),
}
_BINARY, _RELATION = 0.45, 0.56  # The space around a sign, which scripts do without.
_SIGNS = {
    **dict.fromkeys(["+", "-", r"\times"], (0.78, _BINARY)),
    **dict.fromkeys(["=", "<", ">", r"\approx", r"\neq", r"\leq", r"\geq", r"\sim"], (0.78, _RELATION)),
    **dict.fromkeys([r"\longrightarrow", r"\Longrightarrow", r"\Longleftrightarrow"], (1.86, _RELATION)),
    **dict.fromkeys([r"\leftarrow", r"\leftrightarrow"], (1, _RELATION)),
    **dict.fromkeys([r"\cdots", r"\ldots", r"\ddots"], (1.2, 0.17)),
    **dict.fromkeys([r"\det", r"\log", r"\exp"], (1.53, 0)),
    **dict.fromkeys([r"\lvert", r"\rvert", r"\vdots"], (0.28, 0)),
    r"\,": (0.17, 0),
    **dict.fromkeys([r"\varepsilon", r"\lVert", r"\rVert", r"\{", r"\}"], (0.5, 0)),
    **dict.fromkeys([r"\_", r"\%", r"\&", r"\#"], (0.84, 0)),
    r"\cdot": (0.28, _BINARY),
    r"\mid": (0.28, _RELATION),
    r"\quad": (1, 0),
    r"\qquad": (2, 0),
    ",": (0.28, 0.17),
    "'": (0.31, 0),
    **dict.fromkeys([" ", r"\mathstrut"], (0, 0)),
    r"\hspace": (9, 0),
}
_GROWN = {"big": (0.1, 1.2), "bigg": (0.36, 2.4)}  # The extra width of a bracket, and its height.
_FONTS = {"text": "text", "mathrm": "roman", "operatorname": "roman", "mathsf": "roman", "mathbf": "roman"}
_FONTS |= {"mathbb": "math", "mathcal": "math"}
_ACCENTS = {"hat", "bar", "tilde", "check", "dot", "ddot", "widehat", "overline", "underline", "ensuremath"}
_BOLDER = {"mathbf": 1.17, "boldsymbol": 1.17}
_SAME_DIGITS = str.maketrans("123456789", "000000000")
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}(?:\{[c|]+\})?|\\\\(?:\[[\d.]+ex\])?|\\[A-Za-z]+|\\.|.", re.DOTALL)

DISPLAY, TEXT, SCRIPT, SCRIPT_SCRIPT = range(4)
_SCALES = (1, 1, 0.82, 0.7)  # Small type is cut wider than its size.
LINE = 1.25


class Extent(NamedTuple):
    width: float
    height: float


class _Ruler:
    def __init__(self, tex: str) -> None:
        self.tokens = _TOKEN.findall(tex)[::-1]

    def run(self, style: int, font: str) -> Extent:
        """Up to the end of the group, the cell or the text."""
        width, height, scale = 0.0, 1.0, _SCALES[style]
        script = 0.0  # A subscript and a superscript share their room.
        limits = False
        while self.tokens and self.tokens[-1] not in ("}", "&") and not self.tokens[-1].startswith((r"\end", "\\\\")):
            token = self.tokens.pop()
            if token in "^_":
                size = self.atom(self.tokens.pop(), max(SCRIPT, min(style + 1, SCRIPT_SCRIPT)), font)
                beyond = size.width - 1.3 if limits else size.width + 0.05
                width, script = width + max(0, beyond - script), max(script, beyond)
                height = max(height, 0.2 + size.height)
                continue
            size, script = self.atom(token, style, font), 0.31 * scale if token == "'" else 0
            limits = style == DISPLAY and token in (r"\sum", r"\prod")
            width, height = width + size.width, max(height, size.height)
        return Extent(width, height)

    def argument(self, style: int, font: str) -> Extent:
        return self.atom(self.tokens.pop(), style, font) if self.tokens else Extent(0, 0)

    def atom(self, token: str, style: int, font: str) -> Extent:
        scale, name = _SCALES[style], token[1:]
        if token == "{":
            size = self.run(style, font)
            del self.tokens[-1:]
            return size
        if token in _SIGNS and (font != "text" or name):
            ink, space = _SIGNS[token]
            return Extent(scale * ink + space * (style < SCRIPT), 1.6 if name == "vdots" else 1)
        if not name:
            return Extent(scale * ((_ITALIC if font == "math" else _ROMAN).get(token) or _MARKS.get(token, 0.8)), 1)
        if name in _FONTS or name in _BOLDER or name in _ACCENTS:
            size = self.argument(style, _FONTS.get(name, font))
            return Extent(size.width * _BOLDER.get(name, 1) + 0.1 * (name == "operatorname"), size.height)
        if name in ("frac", "dfrac", "underset"):
            inner = TEXT if name == "dfrac" else min(style + 1, SCRIPT_SCRIPT)
            first = self.argument(SCRIPT if name == "underset" else inner, font)
            second = self.argument(style if name == "underset" else inner, font)
            return Extent(max(first.width, second.width) + 0.24, (first.height + second.height) * _SCALES[inner] + 0.2)
        if name in ("sqrt", "boxed"):
            size = self.argument(style, font)
            return Extent(size.width + 1.05, size.height + 0.5)
        if name in ("sum", "prod"):
            return Extent(1.62, 3) if style == DISPLAY else Extent(1.23 * scale, 1.2)
        if name.rstrip("lr") in _GROWN:
            return Extent(*_GROWN[name.rstrip("lr")])
        if name.startswith("begin"):
            return self.grid(DISPLAY if "aligned" in name else TEXT, 0.4 if "matrix" in name else 1)
        return Extent(scale * (0.92 if name[0].isupper() else 0.45 if name in ("left", "right") else 0.66), 1)

    def grid(self, style: int, margin: float) -> Extent:
        widths: dict[int, float] = {}
        column, total, tallest = 0, 0.0, LINE
        while self.tokens:
            size = self.run(style, "math")
            widths[column], tallest = max(widths.get(column, 0), size.width), max(tallest, size.height)
            end = self.tokens.pop() if self.tokens else ""
            column += 1
            if end != "&":
                column, total, tallest = 0, total + tallest + 0.3 * (style == DISPLAY or "[" in end), LINE
            if end.startswith(r"\end"):
                break
        return Extent(sum(widths.values()) + len(widths) + (0.8 if margin < 1 else 0), total)


@lru_cache(maxsize=20_000)
def _measure(tex: str, style: int) -> Extent:
    return _Ruler(tex).run(style, "math")


def measure(tex: str, style: int = DISPLAY) -> Extent:
    """All digits are equally wide, so the rows of a system are measured once."""
    return _measure(tex.translate(_SAME_DIGITS), style)


def width(tex: str) -> float:
    return measure(tex).width


def text_width(text: str) -> float:
    """Of plain text, not yet escaped. A character that we do not know may become a label of eight."""
    return sum(_ROMAN.get(char) or _MARKS.get(char) or (0.8 if char < "\u2e00" else 4.7) for char in text)
