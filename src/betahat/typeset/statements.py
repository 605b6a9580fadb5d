"""Mathematics that has no value, and so no node in the model: relations, distributions and sizes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.model import Distribution as Distribution
from betahat.model import Expr

Math = Any  # A node or a view of the model, a SymPy object, a number, an `Assumption`, words, or a class below.

SIGNS = {
    "=": "=",
    ":=": ":=",
    "≈": r"\approx",
    "!=": r"\neq",
    "<": "<",
    "<=": r"\leq",
    ">": ">",
    ">=": r"\geq",
    "~": r"\sim",
    "->p": r"\overset{p}{\longrightarrow}",
    "->d": r"\overset{d}{\longrightarrow}",
    "independent": r"\perp",
    "->": r"\longrightarrow",
    "<-": r"\leftarrow",
    "<->": r"\leftrightarrow",
    "=>": r"\Longrightarrow",
    "<=>": r"\Longleftrightarrow",
}


@dataclass(frozen=True, init=False)
class Relation:
    """`Relation(a, "=", b, "<=", c)`: sides and signs in turn. A side may itself be a relation, around "=>"."""

    sides: tuple[Math, ...]
    signs: tuple[str, ...]

    def __init__(self, *parts: Any) -> None:
        if len(parts) < 3 or len(parts) % 2 == 0:
            raise BetahatError("a relation is sides and signs in turn, such as Relation(a, '=', b)")
        for sign in parts[1::2]:
            if sign not in SIGNS:
                raise unknown("relation", str(sign), SIGNS)
        object.__setattr__(self, "sides", parts[::2])
        object.__setattr__(self, "signs", parts[1::2])


def equal(*sides: Math) -> Relation:
    """a = b = c."""
    return Relation(*[part for side in sides for part in ("=", side)][1:])


@dataclass(frozen=True)
class Conditional:
    """ε | X, as the left side of a distribution."""

    value: Math
    given: Math


@dataclass(frozen=True)
class Size:
    """n × p. `Size(*expr.shape)` is the size of an expression."""

    rows: Expr | int
    cols: Expr | int


@dataclass(frozen=True)
class Span:
    """i = 1, …, n."""

    index: Expr | int
    first: Expr | int
    last: Expr | int
