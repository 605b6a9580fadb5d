"""Each value as LaTeX or Markdown, in the way that its place calls for."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from markupsafe import Markup

from betahat import typeset
from betahat.errors import BetahatError
from betahat.lectures.fragments import MATHEMATICS, Computed, is_fragment
from betahat.lectures.modes import Mode
from betahat.lectures.numbers import as_expression, exact, is_number
from betahat.lectures.template import NEWLINE
from betahat.lessons.blocks import prose_of
from betahat.model import Assumption, LinearModel, written
from betahat.model.equations import Equations
from betahat.model.text import Level
from betahat.rewrite import Step, Words
from betahat.rounding import significant
from betahat.rounding import written as in_digits
from betahat.typeset import Relation, escaping
from betahat.typeset.layout.inline import MARKINGS, Inline
from betahat.typeset.printing.formulas import Formulas
from betahat.typeset.printing.printer import Printer

_MATHEMATICS = (Mode.INLINE, Mode.DISPLAY)
_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+\Z")
_DIGITS_IN_CODE = 17


@dataclass(frozen=True)
class Place:
    """`before` and `after` are a little of the text on each side. Words `in_formula` are those of a \\text{...}."""

    mode: Mode
    in_formula: bool
    before: str
    after: str


def printed(value: Any, place: Place, markup: str, formulas: Formulas) -> str:
    """Anything but a fragment."""
    value = value.value if isinstance(value, Computed) else value
    if isinstance(value, Markup):
        return str(value)
    if place.mode in (Mode.CODE, Mode.HEADER, Mode.COMMENT):
        return _verbatim(value, place, formulas)
    formulas = replace(formulas, printer=replace(formulas.printer, inline=place.mode is not Mode.DISPLAY))
    if isinstance(value, Words) or (isinstance(value, Assumption) and place.mode is Mode.TEXT):
        if place.mode in _MATHEMATICS:
            raise BetahatError("this is a sentence, so it cannot stand in a formula")
        return Inline(formulas, MARKINGS[markup], {}).markup(prose_of(value) if isinstance(value, Words) else value)
    if isinstance(value, str):
        return _words(value, place, formulas.printer)
    tex = _tex(value, place, formulas)
    if place.mode in _MATHEMATICS:
        return _apart(tex, place)
    if re.fullmatch(r"[0-9.]+", tex):
        return tex
    # It is right even where a macro of the lecturer's, which we cannot see into, has opened a formula.
    return MARKINGS[markup].math(tex) if formulas.printer.web else rf"\ensuremath{{{tex}}}"


def _tex(value: Any, place: Place, formulas: Formulas) -> str:
    """On one line."""
    if isinstance(value, Step):
        value = Relation(*value.statement)
    if isinstance(value, bool):
        raise BetahatError(f"this is {str(value).lower()}; to print an equation, write equation(left, right)")
    if isinstance(value, (LinearModel, Equations)):
        return typeset.latex(value, formulas.printer.notation, web=formulas.printer.web)
    if is_fragment(value):
        raise BetahatError("this is displayed on lines of its own, so put it outside the formula")
    value = Decimal("NaN") if value is None else as_expression(value)
    if not isinstance(value, (*MATHEMATICS, Decimal)):
        hint = "call it, with brackets" if callable(value) else "print one of its parts"
        raise BetahatError(f"this cannot be printed: {hint}")
    tex = formulas.tex(value).replace("\n", " ")
    if not re.match(r"\s*[\^']", place.after) or place.mode not in _MATHEMATICS or isinstance(value, Relation):
        return tex
    # A power that the lecturer writes after it is of the whole value.
    is_atom = re.fullmatch(r"[0-9.]+", tex) or (
        not isinstance(value, Decimal) and formulas.printer.show(written(value)).level >= Level.ATOM
    )
    return tex if is_atom else formulas.printer.bracket(tex)


def _apart(tex: str, place: Place) -> str:
    r"""So that x^12 is not x¹2, and \sigma and x are not \sigmax."""
    if place.before.rstrip().endswith(("^", "_")):
        return f"{{{tex}}}"
    joins_before = _COMMAND_AT_END.search(place.before) and tex[:1].isalpha()
    joins_after = _COMMAND_AT_END.search(tex) and place.after[:1].isalpha()
    return " " * bool(joins_before) + tex + " " * bool(joins_after)


def _words(text: str, place: Place, printer: Printer) -> str:
    if not text:
        return ""
    if place.mode in _MATHEMATICS:
        return _apart(printer.symbols.words(text), place)
    if not printer.web:
        return _apart(escaping.tex(text), replace(place, before=place.before.rstrip("^_"), after=""))
    if place.in_formula:  # Browsers share no escapes within \text, so it is closed for them.
        words = escaping.web_words(text)
        return text if words == rf"\text{{{text}}}" else rf"}}{words}\text{{"
    words = escaping.markdown(text)
    return escaping.markdown_line(words) if re.search(r"(?:\A|[\r\n])[ \t]*\Z", place.before) else words


def _verbatim(value: Any, place: Place, formulas: Formulas) -> str:
    """Code and comments are not typeset, so nothing is escaped. What would end them is refused."""
    if is_number(value):
        digits = value if isinstance(value, Decimal) else significant(exact(value), _DIGITS_IN_CODE)
        return str(value) if isinstance(value, int) else in_digits(digits)
    if place.mode is Mode.HEADER:
        if not isinstance(value, str):
            raise BetahatError("only text and numbers can be printed in the YAML header")
        return re.sub(r"[^\w .,()/+=-]|(?<![^\W_])_", lambda mark: f"&#{ord(mark[0])};", value)
    text = " ".join(value.splitlines()) if isinstance(value, str) else _tex(value, place, formulas)
    if isinstance(value, str) and (end := re.search(r"`|-->|\\end\b", text)):
        raise BetahatError(f"{text[:40]!r} cannot be printed in code or in a comment, which its {end[0]} could end")
    return text


def set_off(text: str, place: Place, web: bool, newline: str) -> str:
    """A fragment takes the line ends of the template and, in Markdown, blank lines and the indent of its list."""
    indent = re.search(r"(?:\A|[\r\n])([ \t>]*)\Z", place.before)
    lines = text.strip("\n").split("\n")
    if web:
        is_parted = re.search(r"(?:\A|(?:\r\n?+|\n)[ \t>]*(?:\r\n?|\n))[ \t>]*\Z", place.before)
        blank = re.split(r"[^\s>]", place.after, maxsplit=1)[0]
        ends = len(NEWLINE.findall(blank)) if place.after.strip() else 2
        lines = [*[""] * (0 if is_parted else 1 if indent else 2), *lines, *[""] * max(2 - ends, 0)]
    else:  # Its first line may be a comment that must stand alone, and its last would swallow what follows.
        lines = [*[""] * (not indent), *lines, *[""] * (not re.match(r"[ \t]*(?:[\r\n]|\Z)", place.after))]
    return (newline + (indent[1] if indent and web else "")).join(lines)
