r"""A user's own commands as symbols, such as `\bX`. Each stands for one symbol, so that its entries can be written."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from betahat.errors import BetahatError
from betahat.notation.glyphs import ACCENTS, GREEK, Glyph, Macro, bare, parse

_STYLE = re.compile(r"\\(?:math(?:sf|cal|bb|it)|underline|vec)(?![A-Za-z])")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_DEFINITION = re.compile(
    r"(?m)^[ \t]*\\(?:(?:re)?newcommand\*?|providecommand|def)\{?\\([A-Za-z]+)\}?\{([^%\n]{1,80})\}[ \t\r]*(?:%.*)?$"
)
_BOLD_LETTER = re.compile(rf"(?:bf|bm|bs|vec|mat|[bvm])?([A-Za-z]|{'|'.join(GREEK)})(?:bf|vec|mat|[bv])?")
# Commands of TeX's own that would read or write a file, or end the formula, if they were set as a symbol.
_OF_TEX = re.compile(
    r"(?:input|include|open|close|read|write|immediate|special|pdf|direct|csname|catcode|begin|end|verb|def|let|loop"
    r"|text|math|wide|bold|frac|sqrt|left|right|over|under|if|new|renew|provide|Input)[A-Za-z]*|[egx]def|par|bm|vec|sum"
)


def _is_own(name: str) -> bool:
    return name not in GREEK and name not in ACCENTS and not _OF_TEX.fullmatch(name)


def defined(name: str, definition: object) -> Macro:
    """From a line of `[macros]`."""
    if not (re.fullmatch("[A-Za-z]+", name) and _is_own(name)):
        raise BetahatError(f"{name!r} cannot be the name of a macro; give letters that LaTeX does not use, such as bX")
    tex = re.sub(r"\\bm(?![A-Za-z])", r"\\boldsymbol", str(definition).strip().strip("$"))
    if not (isinstance(definition, str) and tex.isascii() and (glyph := parse(_STYLE.sub(r"\\mathbf", tex)))):
        raise BetahatError(rf"the macro {name} must be one symbol, such as '\mathbf{{X}}', not '{definition}'")
    return Macro(f"\\{name}", tex, glyph)


def defined_in(preamble: str) -> dict[str, str]:
    """The macros of a LaTeX text that stand for one symbol."""
    found = {}
    for name, definition in _DEFINITION.findall(preamble):
        with suppress(BetahatError):
            found[name] = defined(name, definition).tex
    return found


def _guessed(name: str, usual: Glyph) -> Macro:
    r"""One that only the user's preamble defines is the letter in its name, as `\bX` is, or else the usual symbol."""
    if not (found := _BOLD_LETTER.fullmatch(name)) and (near := get_close_matches(name, GREEK, cutoff=0.85)):
        raise BetahatError(f"\\{name} looks like a slip for \\{near[0]}; if it is a macro, define it in [macros]")
    letter = found[1] if found else usual.letter
    tex = f"\\{letter}" if letter in GREEK else letter
    bold = rf"\boldsymbol{{{tex}}}" if letter in GREEK else rf"\mathbf{{{tex}}}"
    return Macro(f"\\{name}", bold if found else tex, Glyph(letter))


def with_macros(spelling: str, macros: Mapping[str, str], usual: Glyph) -> Glyph | None:
    r"""The glyph of any spelling, such as `\hat{\bbeta}`; None if it is no symbol."""
    own = [name for name in _COMMAND.findall(bare(spelling)) if _is_own(name)]
    if not own:
        return parse(spelling)
    outer = parse(re.sub(rf"\\{own[0]}(?![A-Za-z])", r"\\ell ", spelling, count=1))
    if not outer or outer.letter != "ell":
        return None
    macro = defined(own[0], macros[own[0]]) if own[0] in macros else _guessed(own[0], usual)
    inner = replace(macro.glyph, macro=macro)
    return replace(inner, accent=outer.accent or inner.accent, sub=inner.sub + outer.sub, sup=inner.sup + outer.sup)
