"""Prose with mathematics in it. The mathematics stays a tree, so that each notation prints it in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from betahat.errors import BetahatError
from betahat.model import Assumption, Distribution, Expr, shape, text
from betahat.model.base import shape_text

Spelling = Callable[[Any], str]  # Spells an expression or an assumption.

_SIGNS = {"<=": "≤", ">=": "≥", "->p": "→p", "->d": "→d", "independent": "is independent of"}


@dataclass(frozen=True)
class Topic:
    """A reference to another topic, by its name."""

    name: str

    def __str__(self) -> str:
        return f"the topic {self.name}"


@dataclass(frozen=True)
class Dimensions:
    """The size of a matrix, n × p, for a sentence that introduces it."""

    matrix: Expr

    def __str__(self) -> str:
        return shape_text(shape(self.matrix))


def as_written(part: Expr | Assumption) -> str:
    return str(part) if isinstance(part, Assumption) else text(part)


def plain(part: Any, show: Spelling = as_written) -> str:
    """A part of a sentence as text: words, an expression, or a statement such as `(lhs, "=", rhs)`."""
    if isinstance(part, tuple):
        return " ".join(_SIGNS.get(shown, shown) for shown in (plain(piece, show) for piece in part))
    if isinstance(part, Words) and show is not as_written:
        return "".join(plain(piece, show) for piece in part.parts)
    return str(part) if isinstance(part, (str, Dimensions, Distribution, Topic)) else show(part)


class Words(str):
    """Plain text to a program; to a typesetter, `parts`, in which each formula is still an expression."""

    parts: tuple[Any, ...]

    def __new__(cls, *parts: Any) -> Words:
        flat = tuple(piece for part in parts for piece in (part.parts if isinstance(part, Words) else [part]))
        for part in flat:
            if isinstance(part, tuple) and (len(part) < 3 or len(part) % 2 == 0):
                raise BetahatError("a statement is sides and signs in turn, such as (lhs, '=', rhs)")
        words = super().__new__(cls, "".join(map(plain, flat)))
        words.parts = flat
        return words

    @property
    def statements(self) -> tuple[tuple[Expr, str, Any], ...]:
        """What the words claim, link by link. To suppose something instead, give it as an `Assumption`."""
        found = (part for part in self.parts if isinstance(part, tuple))
        return tuple(part[at : at + 3] for part in found for at in range(0, len(part) - 1, 2))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.parts


class Aside(str):
    """A reason so slight that it is given only when a step has no other."""


def say(template: str, *values: Any) -> Words:
    """Words with one value in each `{}`: an expression, a `(lhs, "=", rhs)` statement, a `Topic` or more words."""
    first, *rest = template.split("{}")
    if len(rest) != len(values):
        raise BetahatError(f"{template!r} has {len(rest)} places for {len(values)} values")
    return Words(first, *(part for pair in zip(values, rest, strict=True) for part in pair))


def listed(items: Sequence[Any]) -> Words:
    """a, b and c."""
    return say(" and ".join(filter(None, [", ".join(["{}"] * (len(items) - 1)), "{}"])), *items)


def definition(names: Sequence[Expr]) -> Words:
    """The reason for folding or unfolding names."""
    distinct = list(dict.fromkeys(names))
    return say("Definition of {}." if len(distinct) == 1 else "Definitions of {}.", listed(distinct))


def sentences(reasons: Iterable[Any]) -> Words:
    """Each distinct reason once. The equations among them are gathered into one closing "Since ..."."""
    distinct = list(dict.fromkeys(reasons))
    weighty = [reason for reason in distinct if reason and not isinstance(reason, Aside)]
    distinct = weighty or [reason for reason in distinct if reason][:1] or ["Simplify."]
    equations = [reason for reason in distinct if isinstance(reason, tuple)]
    found = [reason for reason in distinct if not isinstance(reason, tuple)]
    if equations:
        found.append(say("Since {}.", listed(equations)))
    return say(" ".join(["{}"] * len(found)), *found)
