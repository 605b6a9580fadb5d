"""Answering requests under Pyodide, where nothing can interrupt Python.

A check stops itself at a formula when its time is up. It keeps what it has proved, so the next try gets further.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from time import monotonic

from betahat.live.view import Cancelled, answer
from betahat.memo import checkpoint
from betahat.reader import Span


def attempt(request: str, seconds: float, report: Callable[[str], object]) -> str:
    """The answer as JSON, or nothing if the time ran out. `report` gets the place of each formula, as JSON."""
    end = monotonic() + seconds

    def at_formula(span: Span) -> None:
        if monotonic() > end:
            raise Cancelled
        if span:
            report(json.dumps([span.file, span.line, span.column]))

    checkpoint.set(at_formula)
    try:
        return json.dumps(answer(json.loads(request)))
    except Cancelled:
        return ""
