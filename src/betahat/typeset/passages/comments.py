"""Declarations as comment lines on the parts of a document."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

from markupsafe import Markup

from betahat.typeset.passages.cutting import Placed

_HOLDERS = ("paragraph", "formula", "table", "items", "callout")  # Slides show no heading among their parts.
# What would end the comment, or be run as code from inside it, is a numbered character, which the checker reads back.
_ACTIVE = re.compile(r"&(?=#\d+;)|`|(?<=-)-|(?<=\{\{)<")


def _lines(texts: Sequence[str], web: bool) -> Markup:
    plain = (_ACTIVE.sub(lambda found: f"&#{ord(found[0])};", " ".join(text.split())) for text in texts)
    return Markup("".join(f"<!-- betahat: {text} -->\n" if web else f"% betahat: {text}\n" for text in plain))


def _with(part: Any, **fields: Markup) -> Any:
    vars(other := copy(part)).update(fields)
    return other


def commented(blocks: Iterable[tuple[Placed, Iterable[Any]]], web: bool) -> list[Any]:
    """The parts of each block. A comment waits for the next part that can hold one."""
    found: list[Any] = []
    waiting, last = list[str](), None
    for one, parts in blocks:
        waiting += one.before
        for part in parts:
            if part.kind in _HOLDERS:
                part, waiting, last = _with(part, before=_lines(waiting, web)) if waiting else part, [], len(found)
            found.append(part)
        if one.after:
            waiting = []
            if last is not None:
                found[last] = _with(found[last], after=_lines(one.after, web))
    return found
