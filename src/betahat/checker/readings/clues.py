"""What a stretch of text gives away about its reading, gathered before any formula has a meaning.

A clue to a question is a vote with a rank. The best rank settles the question, unless its votes disagree or it is
only a `HINT`; then the question stays open.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field, fields
from typing import Any

from betahat.checker.readings.model_equation import ModelEquation
from betahat.checker.text.lines import Sentence

OPTION, EQUATION, STATED, IMPLIED, HINT = range(5)
COEFFICIENT_LETTERS = ("beta", "theta", "b", "w")
_ONE_OBSERVATION = re.compile(r"([kKpdD](?:\+1)?)×1|1×([kKpdD](?:\+1)?)")  # The shape of Xᵢ, and not of the design.


def _set() -> Any:
    return field(default_factory=set)


@dataclass
class Clues:
    """Sets hold names of symbols. That of a family such as xᵢ is also there without its index, in `indexed`."""

    votes: dict[str, list[tuple[int, Any]]] = field(default_factory=lambda: defaultdict(list))
    equations: list[ModelEquation] = field(default_factory=list)
    fits: list[tuple[tuple[str, str], ...]] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    heard: dict[tuple[str, object], Sentence] = field(default_factory=dict)  # Where words first gave each clue.
    limits: list[str] = field(default_factory=list)  # The upper limits of sums over observations.
    shapes: dict[str, tuple[str, str]] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    named: set[tuple[str, str]] = _set()  # Every role that words give a symbol. `roles` has the first.
    properties: set[tuple[str, str]] = _set()
    from_sentence: set[tuple[str, str, int]] = _set()  # Properties of a special case, which hold from there on.
    used: set[str] = _set()
    indexed: set[str] = _set()
    vectors: set[str] = _set()  # Bold, transposed or within a norm.
    applied: set[str] = _set()  # Something that a matrix multiplies.
    uncalled: set[str] = _set()  # Seen without a bracket after it.
    in_moments: set[str] = _set()  # The whole operand of E, Var or Cov.
    assigned: set[str] = _set()  # Set equal to something that is no count.
    denoted: set[str] = _set()  # Given a meaning in words, which we may not have followed.
    functions: set[str] = _set()  # Set equal to something, with arguments.
    slopes: set[str] = _set()  # What stands just before x.
    penalties: set[str] = _set()  # What stands before I in a text on ridge regression.
    sizes: set[str] = _set()
    fixed: set[str] = _set()  # What the stretch settles for a whole problem: the model, X or y.
    topics: set[str] = _set()

    def vote(self, question: str, answer: Any, rank: int) -> None:
        self.votes[question].append((rank, answer))

    def answers(self, question: str, worst: int = HINT) -> list[Any]:
        """Those of the best rank, in the order in which they came."""
        best = min((rank for rank, _ in self.votes.get(question, ())), default=HINT + 1)
        return list(dict.fromkeys(answer for rank, answer in self.votes.get(question, ()) if rank == best <= worst))

    def absorb(self, other: Clues) -> None:
        for question, votes in other.votes.items():
            self.votes[question] += votes
        self.equations += other.equations
        self.limits += other.limits
        self.sentences += other.sentences
        self.heard = other.heard | self.heard
        self.fits += other.fits
        self.shapes, self.roles = other.shapes | self.shapes, other.roles | self.roles
        for slot in fields(self):
            if slot.type.startswith("set"):
                getattr(self, slot.name).update(getattr(other, slot.name))

    def name(self, symbol: str, role: str) -> None:
        self.roles.setdefault(symbol, role)
        self.named.add((symbol, role))

    def count_columns(self, columns: str, loosely: bool = False) -> None:
        """The number of columns of X, as written. "k predictors" may still take the intercept for one of them."""
        if found := re.fullmatch(r"([A-Za-z])(\+1)?", columns):
            self.vote(f"counts {found[1]}", "predictors" if found[2] else "columns", STATED)
            if found[2]:
                self.vote("intercept", True, HINT if loosely else STATED)

    def set_shape(self, name: str, rows: str, columns: str) -> None:
        self.sizes.update(re.findall(r"ell|[A-Za-z](?:_?\d)?", f"{rows} {columns}"))
        if name == "X" and (observation := _ONE_OBSERVATION.fullmatch(f"{rows}×{columns}")):
            self.vectors.add("X_i")
            self.count_columns(observation[1] or observation[2])
            self.vote("design", None, STATED)
            return
        self.shapes.setdefault(name, (rows, columns))
        if name in ("X", "Phi"):
            self.count_columns(columns)
            self.vote("rows", rows, STATED)
            if columns.isdigit():
                self.vote("columns", int(columns), STATED)
            else:
                self.vote("design", None, STATED)
        elif name in ("beta", "theta") and columns == "1":
            self.count_columns(rows)
