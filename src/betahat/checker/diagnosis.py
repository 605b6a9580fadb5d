"""A wrong step as the judge hands it to `mistakes`, and the named mistake that it gets back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from betahat.checker.report import Step
from betahat.model import Expr
from betahat.reader.syntax import Node

Builder = Callable[[Node], Expr | None]  # The meaning of a syntax tree, if it has one.


@dataclass(frozen=True)
class Slip:
    """A wrong step. A side with a shape error is None in `step`, but its syntax is always there.

    `meaning` builds any syntax tree with the symbols of this step, or returns None if that cannot be done.
    `holds` says whether two sides are equal in the way that this step had to be: always, or on the solutions of the
    equation being solved. `before` is the previous equation, as (lhs, rhs), where there is one.
    """

    step: Step
    left: Any
    right: Any
    meaning: Builder
    holds: Callable[[Expr, Expr], bool]
    before: tuple[Expr, Expr] | None = None


@dataclass(frozen=True)
class Mistake:
    """`lhs` and `rhs` are the repaired step. `span` is the reader's span of the offending part, where it is known.

    It is found from `edit`: that part of the expression, what should stand there, and its side.
    """

    name: str
    message: str
    lhs: Expr | None = None
    rhs: Expr | None = None
    span: Any = None
    edit: tuple[Any, Expr, int] | None = None
