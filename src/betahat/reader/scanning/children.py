"""Blocks of code that stand for text: knitr's child documents, MyST's `include`, and formulas that we cannot read.

Such a block is blanked out like any code, but for a mark in its first place, at which the scanner turns to it.
"""

from __future__ import annotations

import re

from betahat.reader.source import Span

ELSEWHERE = "\0"
UNREAD = "what this block holds or includes is not read"

_CHILD = re.compile(
    r"\A[^\n]*?(?:[ ,<]child *= *(?P<header>c\([^)\n]*\)|[^,}>\n]*)|\{include\} *(?P<myst>.*))"
    r"|^#\| *child: *(?P<option>.*)|\bknit_child\((?P<call>[^,)\n]*)",
    re.MULTILINE,
)
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_LITERAL = re.compile(rf"(?:c\(|\[)?(?:{_QUOTED.pattern}[, ]*)+[)\]]? *")
_FORMULAS = re.compile(r"\A[^\n]*\{eval-rst\}(?s:.*?)(?:\.\. (?:math|include)::|:math:)|\A<math|\A<script[^>]*math/tex")
_REACH = 2000


def blanked_chunk(chunk: str) -> str:
    mark = ELSEWHERE * bool(_CHILD.search(chunk[:_REACH]) or _FORMULAS.match(chunk))
    return mark + re.sub(r"[^\n]", " ", chunk[len(mark) :])


def children_at(mark: Span) -> tuple[Span, list[str]]:
    """The first line of a marked block, and the files that it names. A name that code computes is not known."""
    chunk = mark.source.text[mark.start : mark.start + _REACH]
    line = mark._replace(end=mark.start + len(chunk.partition("\n")[0]))
    child = None if _FORMULAS.match(chunk) else _CHILD.search(chunk)
    if not child:
        return line, []
    value = child[child.lastgroup or 0].strip()
    if _LITERAL.fullmatch(value):
        return line, _QUOTED.findall(value)
    return line, [value] if value and child.lastgroup in ("myst", "option") else []
