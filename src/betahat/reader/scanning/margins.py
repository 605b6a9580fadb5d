r"""The parts of an equation that were typed just outside its dollar signs, as in `SSE = $\sum e_i^2$ = 12.5`."""

from __future__ import annotations

import re

from betahat.reader.plain import is_english
from betahat.reader.scanning.chunks import prose_chunks
from betahat.reader.source import Span

_REACH = 120
_PLAIN = r"[^\n$\\{}&|`\"#%~<>:;\[\]]"
_BEFORE = re.compile(rf"{_PLAIN}*[=≈] *$")
_AFTER = re.compile(rf" *[=≈]{_PLAIN}*")
_BETWEEN = re.compile(rf" *(?:[=≈+]| [-−]){_PLAIN}*(?<=[-−=≈+ ])")


def has_words(text: str) -> bool:
    return any(map(is_english, re.findall("[a-zA-Z]+", text)))


def _is_symbolic(text: str) -> bool:
    """In "$x$ = hours worked" the sign only explains a symbol."""
    return text.count("(") == text.count(")") and not has_words(text)


def is_object(formula: Span) -> bool:
    """In "the sum of $e_i$ = 0" the formula is only a part of the left side."""
    return formula.source.text.endswith((" of ", " of\n", " of the "), 0, formula.start)


def between(one: Span, other: Span) -> Span | None:
    """What joins two formulas into one, if it is only signs and symbols."""
    if one.source is not other.source or not 0 < other.start - one.end < _REACH or is_object(one):
        return None
    gap = Span(one.source, one.end, other.start)
    joins = _BETWEEN.fullmatch(gap.text) and gap.text.rstrip()[-1] in "-−=≈+" and not re.search(r"[.,] ", gap.text)
    is_dash = gap.text.strip() in "-−" and "=" in one.text and one.text.count("$") < 3
    return gap if joins and not is_dash and _is_symbolic(gap.text) and not any(prose_chunks(gap.text)) else None


def before(formula: Span) -> Span | None:
    source, end, _ = formula
    if not source.text[max(0, end - 4) : end].rstrip().endswith(("=", "≈")):
        return None
    match = _BEFORE.search(source.text, max(0, end - _REACH), end)
    if not match:
        return None
    start = match.start()
    for chunk, is_prose in zip(re.finditer(r"\S+", match[0]), prose_chunks(match[0]), strict=True):
        is_bullet = chunk[0] in "-*" and not match[0][: chunk.start()].strip()
        if is_prose or is_bullet or chunk[0].endswith((",", ".")):
            start = match.start() + chunk.end()
    found = Span(source, start, end)
    stands_free = start > match.start() or source.text[start - 1 : start] in ("", "\n", ":", ";", "{", "|")
    return found if stands_free and _is_symbolic(found.text) else None


def after(formula: Span) -> Span | None:
    source, _, start = formula
    match = _AFTER.match(source.text, start, start + _REACH)
    if not match or is_object(formula):
        return None
    end = start
    for chunk, is_prose in zip(re.finditer(r"\S+", match[0]), prose_chunks(match[0]), strict=True):
        if is_prose:
            break
        end = start + chunk.end()
        if chunk[0].endswith((",", ".")):
            break
    text = source.text[start:end].rstrip(".,*")
    text = text.removesuffix(")") if text.count(")") > text.count("(") else text
    is_cut = (
        end == match.end()
        and source.text[end : end + 1] in tuple("%[{$\\")
        and not source.text.startswith(("\\\\", "\\\n"), end)
        or end == start + _REACH
    )
    is_whole = text[-1:].isalnum() or text.endswith((")", "'", "²"))
    return Span(source, start, start + len(text)) if is_whole and not is_cut and _is_symbolic(text) else None
