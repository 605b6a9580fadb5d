"""The words that an assignment's `given` may use. The checker passes over any others, so they are refused."""

from __future__ import annotations

import re
from collections.abc import Sequence

from betahat.checker.text.cues import NAMES, PROPERTIES
from betahat.model import LinearModel
from betahat.reader import syntax as s

_JOINING = (
    "an?|the|is|are|be|ha(?:s|ve)|and|with|where|of|that|let|assume|suppose|define|denotes?|for (?:all|each|every)|"
    "(?-i:[A-Z])|linear|unbiased|ridge|OLS|GLS|(?:weighted |generali[sz]ed )?least.squares|positive semi.?definite"
)
_PHRASES = [*NAMES.values(), *(phrase for name, phrase in PROPERTIES.items() if name not in ("special", "share"))]


def unknown_words(items: Sequence[s.Item], model: LinearModel) -> list[str]:
    """Words about the errors may only repeat what the model says."""
    text = " ".join(item.text if isinstance(item, s.Prose) else "§" for item in items)
    known: set[int] = set()
    for phrase in (*(own.pattern for own in _PHRASES), _JOINING, f"errors are {model.errors}"):
        for found in re.finditer(rf"\b(?:{phrase})\b", text, re.IGNORECASE):
            known.update(range(*found.span()))
    return [word[0] for word in re.finditer(r"[^\W\d]+", text) if word.start() not in known]
