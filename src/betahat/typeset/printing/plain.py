"""Mathematics in a book's notation as one line of plain text.

It transcribes what the printer writes, so that letters, counts and indices are decided in one place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any

import sympy as sp

from betahat.model import LinearModel, text
from betahat.notation import load
from betahat.notation.glyphs import GREEK
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.latex import LatexPrinter
from betahat.typeset.statements import SIGNS, Math

_TOKEN = re.compile(r"\\text\{[^{}]*\}|\\(?:begin|end)\{\w+\}(?:\{[c|]+\})?|\\[A-Za-z]+|\\.| [-+=<>:]=? |, |.")
_GAP, _APART = "\1", "\2"  # A space in the LaTeX is dropped, unless it touches a word or a script.

_SYMBOLS = {
    **{"\\" + name: text(sp.Symbol(name.removeprefix("var"))) for name in GREEK - {"ell"}},
    **{tex: f" {sign} " for sign, tex in SIGNS.items() if tex.startswith("\\")},
    **{"\\" + name: _APART + name for name in ("det", "log", "exp")},
    **dict.fromkeys((r"\left", r"\right", r"\big", r"\bigl", r"\bigr", r"\biggl", r"\biggr"), ""),
    **dict.fromkeys((r"\cdots", r"\vdots", r"\ddots", r"\ldots"), "…"),
    **dict.fromkeys((r"\lvert", r"\rvert", r"\vert"), "|"),
    **dict.fromkeys((r"\lVert", r"\rVert"), "‖"),
    **{r"\leq": " ≤ ", r"\geq": " ≥ ", r"\neq": " ≠ ", r"\mid": " | ", r"\times": " × ", r"\cdot": "·"},
    **{r"\sum": "Σ", r"\prod": "Π", r"\partial": "∂", r"\top": "T", r"\ast": "*", r"\ell": "ℓ", r"\infty": "∞"},
    **{r"\lbrace": "{", r"\rbrace": "}", r"\,": " ", "-": "−", " - ": " − ", "&": ", ", "\\\\": "; ", " ": _GAP},
}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "check": "\u030c", "dot": "\u0307", "ddot": "\u0308"}
_ACCENTS |= {"widehat": _ACCENTS["hat"], "overline": _ACCENTS["bar"]}
_FONTS = ("mathbf", "boldsymbol", "underline", "mathrm", "mathsf", "mathcal", "mathbb")
_RAISED = {"T": "ᵀ", "−1": "⁻¹", "2": "²", "3": "³", "4": "⁴", "*": "*"}


def _transcribed(tokens: Iterator[str]) -> str:
    """Up to the brace that closes the group."""
    return "".join(_unit(token, tokens) for token in iter(lambda: next(tokens, "}"), "}"))


def _argument(tokens: Iterator[str]) -> str:
    return _spaced(_unit(next(tokens), tokens))


def _unit(token: str, tokens: Iterator[str]) -> str:
    """One token, with its arguments."""
    name = token[1:] if token.startswith("\\") else ""
    if token == "{":
        return _transcribed(tokens)
    if token in ("_", "^"):
        script = _argument(tokens)
        if token == "^" and script in _RAISED:
            return _RAISED[script]
        return token + (script if len(script) == 1 else f"{{{script}}}") + _APART
    if name in _FONTS:
        letters = _argument(tokens)
        return "𝟏" if letters == "1" else _APART + letters + _APART if len(letters) > 1 else letters
    if name in _ACCENTS:
        return _argument(tokens) + _ACCENTS[name]
    if name in ("frac", "dfrac"):
        parts = (_argument(tokens), _argument(tokens))
        return "({})".format("/".join(f"({part})" if re.search("[ /]", part) else part for part in parts))
    if name == "sqrt":
        return f"√({_argument(tokens)})"
    if name.startswith("text{"):
        return name[len("text{") : -1]
    if name.startswith(("begin{", "end{")):
        return "" if "array" in name else "[" if name.startswith("begin") else "]"
    return _SYMBOLS.get(token, token)


def _spaced(line: str) -> str:
    line = re.sub(rf"(?<![\[{_GAP}])(?:{_APART}{_GAP}|{_GAP}{_APART})(?![]·,;])", " ", line)
    return re.sub(" +(?=[ ,;])", "", line.replace(_GAP, "").replace(_APART, ""))


def unicode(value: Math, notation: Any = "default", model: LinearModel | None = None) -> str:
    """An expression, a relation or an assumption. Give `model`, so that a bare k or p is counted rightly."""
    book = replace(load(notation), by_name=False)
    printer = LatexPrinter(book, model.intercept if model else True, web=True, room=inf, inline=True)
    tex = Formulas(printer, model).tex(value).replace(r"\left. ", "")
    return _spaced(_transcribed(iter(_TOKEN.findall(tex))))
