"""Breaking a formula into lines by its rendered width.

It rests on a promise of the printer: outside braces, environments and `\\left … \\right`, a space divides two
factors, or stands beside a sign.
"""

from __future__ import annotations

import re

from betahat.typeset.printing.metrics import width
from betahat.typeset.statements import SIGNS

INDENT = r"\quad "
_RELATIONS = set(SIGNS.values())
_OPERATORS = {"+": 2, "-": 2, r"\times": 6, r"\cdot": 6, r"\big/": 4, r"\mid": 8}
_JUXTAPOSED, _IN_BRACKETS, _EACH_LINE = 7, 6, 10
_PART = re.compile(r"\\(?:begin|end|left|right|[lr](?:[vV]ert|brace))(?![a-z])|\\.|[{}()\[\] ]")
_OPEN, _CLOSE = {"{", r"\begin", r"\left"}, {"}", r"\end", r"\right"}
_BRACKETS = {
    **dict.fromkeys(["(", "[", r"\{", r"\lbrace", r"\lvert", r"\lVert"], 1),
    **dict.fromkeys([")", "]", r"\}", r"\rbrace", r"\rvert", r"\rVert"], -1),
}


def _words(tex: str) -> list[tuple[str, int]]:
    """The pieces that cannot be broken, each with the number of brackets that are open before it."""
    words, start, sealed, depth, before = [], 0, 0, 0, 0
    for match in _PART.finditer(tex + " "):
        part = match[0]
        if part == " " and not sealed:
            words.append((tex[start : match.start()], before))
            start, before = match.end(), depth
        else:
            sealed += (part in _OPEN) - (part in _CLOSE)
            depth += _BRACKETS.get(part, 0) if sealed == 0 else 0
    return [word for word in words if word[0]]


def _break(previous: str, word: str) -> tuple[int, str] | None:
    """What it costs to start a line at `word`, and what must then go before it."""
    if previous in _RELATIONS or previous in _OPERATORS or previous.startswith((r"\sum", r"\prod")):
        return None
    if word in _RELATIONS or word.startswith(r"\quad"):
        return 0, ""
    if word in _OPERATORS or previous.endswith(","):
        return _OPERATORS.get(word, 5), ""
    if word.startswith(r"\left.") or previous.endswith(r"\right."):  # The parts of one wide matrix.
        return 0, ""
    return None if re.search(r"\\(?:[lr][vV]ert|lbrace)$", previous) else (_JUXTAPOSED, r"\times ")


def wrap(tex: str, room: float) -> list[str]:
    """The best lines. All but the first are indented, unless they start with a relation's sign as the first does."""
    if width(tex) <= room:
        return [tex]
    words = _words(tex)
    ends = [0.0]
    for word, _ in words:
        ends.append(ends[-1] + width(word))
    flush = words[0][0] in _RELATIONS
    starts = {0: (0, "")}
    for place in range(1, len(words)):
        word, depth = words[place]
        if found := _break(words[place - 1][0], word):
            indent = "" if flush and word in _RELATIONS else INDENT
            starts[place] = (found[0] + _IN_BRACKETS * depth, indent + found[1])
    places = [*starts, len(words)]
    begins = {start: ends[start] - width(prefix) for start, (_, prefix) in starts.items()}
    best: dict[int, tuple[float, int]] = {0: (0, 0)}
    for count, end in enumerate(places[1:], 1):
        options: list[tuple[float, int]] = []
        for start in map(places.__getitem__, range(count - 1, -1, -1)):
            slack = 1 - (ends[end] - begins[start]) / room
            if slack < 0 and options:
                break
            options.append((best[start][0] + starts[start][0] + _EACH_LINE + 4 * slack**2 * (end < len(words)), start))
        best[end] = min(options)
    lines, end = [], len(words)
    while end:
        start = best[end][1]
        lines.append(starts[start][1] + " ".join(word for word, _ in words[start:end]).removeprefix(INDENT))
        end = start
    return lines[::-1]


def stacked(tex: str, room: float) -> str:
    """One formula, as an `aligned` block if it needs several lines."""
    lines = wrap(tex, room)
    return tex if len(lines) == 1 else "\\begin{aligned}\n&" + " \\\\\n&".join(lines) + "\n\\end{aligned}"
