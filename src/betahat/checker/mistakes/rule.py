"""What a mistake is, and the two decorators that declare one on the function that commits it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from betahat.checker.mistakes.parts import Edit


@dataclass(frozen=True)
class Rule:
    """`commit` spoils a part of a right expression, and `repair` offers corrections for a part of a wrong one.

    When several rules explain a step, the lowest `rank` gives the name, so the most telling rank first.

    A `law` is a false identity: if committing it on the line before gives the wrong line, that is the mistake. For a
    slip of the pen that is weak evidence, so a slip needs a repair. `mend` is a repair that would fit other mistakes
    too, so it is used only once this one is known. A law that fits too easily is not tried `in_names`, that is, on
    the definitions of the named quantities.
    """

    rank: int
    name: str
    message: str
    example: str
    commit: Edit
    law: bool
    repair: Edit | None
    mend: Edit | None
    in_names: bool


DECLARED: list[Rule] = []
AnEdit = TypeVar("AnEdit", bound=Edit)


def _declaring(
    rank: int,
    name: str,
    message: str,
    example: str,
    *,
    law: bool,
    repair: Edit | None = None,
    undoes_itself: bool = False,
    mend: Edit | None = None,
    in_names: bool = True,
) -> Callable[[AnEdit], AnEdit]:
    """A mistake that `undoes_itself`, as a wrong sign does, is its own repair."""

    def declare(commit: AnEdit) -> AnEdit:
        if any(rule.name == name for rule in DECLARED):
            raise ValueError(f"two mistakes are called {name}")
        DECLARED.append(
            Rule(rank, name, message, example, commit, law, commit if undoes_itself else repair, mend, in_names)
        )
        return commit

    return declare


law = partial(_declaring, law=True)
slip = partial(_declaring, law=False)
