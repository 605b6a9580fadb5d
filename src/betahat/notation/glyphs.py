"""A symbol taken apart, so that it can be made bold or given an index, and the two ways to spell one."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

ACCENTS = ("hat", "bar", "tilde", "check", "dot", "ddot")
_SMALL = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi varphi chi psi omega"
)
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = frozenset(f"{_SMALL} {_CAPITAL} ell".split())
_MARKS = {"\u0302": "_hat", "\u0304": "_bar", "\u0303": "_tilde"}
_RAISED = {"star": "*", "squared": "2"}

_FONT = r"\\(?:mathbf|boldsymbol|bm|mathrm|text|operatorname)(?![A-Za-z])"
_LETTER = r"\\[A-Za-z]+|[A-Za-z]+|[0-9]"
_SCRIPT = r"\{(?:\\[A-Za-z]+|[A-Za-z0-9,*+\- ])+\}|\\[A-Za-z]+|[A-Za-z0-9*]"
_SPELLING = re.compile(
    rf"(?:\\(?:wide)?(?P<accent>{'|'.join(ACCENTS)})(?![a-z])\s*)?(?P<open>\{{)?(?P<letter>{_LETTER})(?(open)\}})"
    rf"(?:_(?P<sub>{_SCRIPT})|\^(?P<sup>{_SCRIPT})){{0,2}}"
)


class Macro(NamedTuple):
    """A user's command for one symbol: what it stands for in LaTeX, and taken apart."""

    command: str
    tex: str
    glyph: Glyph


@dataclass(frozen=True)
class Glyph:
    """`letter` is a Latin letter, a Greek letter's name without its backslash, or a word. So is each subscript.

    If it has a `macro`, that writes the letter, and perhaps more of it.
    """

    letter: str
    accent: str = ""
    sub: tuple[str, ...] = ()
    sup: str = ""
    macro: Macro | None = field(default=None, compare=False)


def bare(spelling: str) -> str:
    """Without dollars and fonts, since the notation decides the weight, and with Greek letters as commands."""
    spelling = spelling.strip().strip("$").strip()
    spelling = "".join(char if _spelled(char) == char else f"\\{_spelled(char)} " for char in spelling)
    spelling = re.sub(rf"{_FONT}\s*(?:\{{([^{{}}]*)\}}|(\\[A-Za-z]+|[A-Za-z0-9]))", r"{\1\2}", spelling)
    spelling = re.sub(r"\{\{([^{}]*)\}\}", r"{\1}", re.sub(r" +(?=[_^}]|$)", "", spelling))
    return re.sub(r"^\{([^{}]*)\}$", r"\1", spelling)


@lru_cache(maxsize=1 << 10)
def parse(spelling: str) -> Glyph | None:
    r"""The glyph of a notation file's `\hat{\beta}`, `P_X`, `s^2` or `SSE`; None for anything else."""
    spelling = bare(spelling)
    match = _SPELLING.fullmatch(spelling)
    if not match or set(re.findall(r"\\([A-Za-z]+)", spelling)) - GREEK - {*ACCENTS, "widehat", "widetilde"}:
        return None
    letter, sub, sup = ((match[part] or "").strip("{} ").replace("\\", "") for part in ("letter", "sub", "sup"))
    return Glyph(letter, match["accent"] or "", tuple(filter(None, sub.replace(" ", "").split(","))), sup)


def _spelled(word: str) -> str:
    """A Greek character by its name."""
    kind, _, name = unicodedata.name(word, "").rpartition(" LETTER ") if len(word) == 1 else ("", "", "")
    name = name.replace("LAMDA", "LAMBDA").title() if "CAPITAL" in kind else name.replace("LAMDA", "LAMBDA").lower()
    return name if kind.startswith("GREEK") and name in GREEK else word


def from_name(name: str) -> Glyph:
    """The general rule: `beta_hat_ridge` is β̂ with the subscript "ridge"; `X1` and `X_1` are X₁; `y_star` is y*.

    A name that starts with a word, such as `gdp_per_capita`, stays whole.
    """
    marked = "".join(_MARKS.get(char, char) for char in unicodedata.normalize("NFD", name))
    head, *tails = map(_spelled, unicodedata.normalize("NFC", marked).removeprefix("\\").split("_"))
    if numbered := re.fullmatch(r"(\D+)(\d+)", head):
        head, tails = _spelled(numbered[1]), [numbered[2], *tails]
    accent = next((tail for tail in tails if tail in ACCENTS), "")
    sup = "".join(_RAISED[tail] for tail in tails if tail in _RAISED)
    sub = tuple(tail.strip("{}") for tail in tails if tail != accent and tail not in _RAISED)
    if head in GREEK or len(head) == 1 or (head.isalpha() and (head.isupper() or not sub)):
        return Glyph(head, accent, sub, sup)
    return Glyph(name)
