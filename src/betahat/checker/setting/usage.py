"""What the formulas and declarations of a stretch show of its setting, before any formula has a meaning.

An answer to a question is a vote with a rank. The best rank settles the question, and among equals the first vote does.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field, fields
from typing import Any

from betahat.checker.formulas.symbols import size_text
from betahat.checker.setting.equations import Equation
from betahat.reader import syntax as s

OPTION, EQUATION, STATED, IMPLIED, HINT = range(5)
OWN_TERMS = "own terms"  # The feature of a part that is read a second time.
PASSAGE = "passage"  # That of one which declares all that it means.
NUMBERED = "numbered"  # That of one which declares where its coefficients start.
COEFFICIENT_LETTERS = ("beta", "theta", "b", "w")
_ONE_OBSERVATION = re.compile(r"([kKpdD](?:\+1)?)×1|1×([kKpdD](?:\+1)?)")  # The shape of Xᵢ, and not of the design.


def _set() -> Any:
    return field(default_factory=set)


@dataclass
class Usage:
    """Sets hold names of symbols. That of a family such as xᵢ is also there without its index, in `indexed`."""

    votes: dict[str, list[tuple[int, Any]]] = field(default_factory=lambda: defaultdict(list))
    equations: list[Equation] = field(default_factory=list)
    fits: list[Equation] = field(default_factory=list)
    errors: list[s.Node] = field(default_factory=list)  # The last term of each model, as it is written.
    limits: list[str] = field(default_factory=list)  # The upper limits of sums over observations.
    forms: list[tuple[s.Node, s.Node]] = field(default_factory=list)  # The ends of each run of equations in a passage.
    calls: list[tuple[s.Node, s.Node]] = field(default_factory=list)  # What is let for a call, such as se(β̂₁).
    shapes: dict[str, tuple[s.Node, s.Node | None]] = field(default_factory=dict)
    properties: set[tuple[str, str]] = _set()
    usual: set[tuple[str, str]] = _set()  # Properties that a decomposition such as X = QR implies.
    meant: set[str] = _set()  # Given a meaning by a declaration.
    used: set[str] = _set()
    indexed: set[str] = _set()
    paired: set[str] = _set()  # Seen with two indices.
    shared: set[str] = _set()  # The same for every index, as μ is in yᵢ = μ + eᵢ.
    vectors: set[str] = _set()  # Bold, transposed or within a norm.
    applied: set[str] = _set()  # Something that a matrix multiplies.
    uncalled: set[str] = _set()  # Seen without a bracket after it.
    in_moments: set[str] = _set()  # The whole operand of E, Var or Cov.
    covaried: set[str] = _set()  # Two members of the family have a covariance that is written.
    conditions: set[str] = _set()  # What a moment is conditional on.
    assigned: set[str] = _set()  # Set equal to something that is no count.
    slopes: set[str] = _set()  # What stands just before x.
    penalties: set[str] = _set()  # What stands before an I that is added to X'X.
    sizes: set[str] = _set()
    fixed: set[str] = _set()  # What the stretch settles for a whole problem: the model, X or y.
    features: set[str] = _set()  # The methods that are declared, and kinds of notation such as "matrices".

    def has(self, *features: str) -> bool:
        return not self.features.isdisjoint(features)

    def uses(self, *names: str) -> bool:
        return not self.used.isdisjoint(names)

    def vote(self, question: str, answer: Any, rank: int) -> None:
        self.votes[question].append((rank, answer))

    def answers(self, question: str, worst: int = HINT) -> list[Any]:
        """Those of the best rank, in the order in which they came."""
        best = min((rank for rank, _ in self.votes.get(question, ())), default=HINT + 1)
        return list(dict.fromkeys(answer for rank, answer in self.votes.get(question, ()) if rank == best <= worst))

    def answer(self, question: str, default: Any = None) -> Any:
        return next(iter(self.answers(question)), default)

    def absorb(self, other: Usage) -> Usage:
        for question, votes in other.votes.items():
            self.votes[question] += votes
        self.shapes = other.shapes | self.shapes
        for slot in fields(self):
            if slot.type.startswith("set"):
                getattr(self, slot.name).update(getattr(other, slot.name))
            elif slot.type.startswith("list"):
                getattr(self, slot.name).extend(getattr(other, slot.name))
        return self

    def count_columns(self, columns: str) -> None:
        """The number of columns of X, as written."""
        if found := re.fullmatch(r"([A-Za-z])(\+1)?", columns):
            self.vote(f"counts {found[1]}", "predictors" if found[2] else "columns", STATED)
            if found[2]:
                self.vote("intercept", True, STATED)

    def shape_text(self, name: str) -> tuple[str, str]:
        rows, columns = self.shapes.get(name, (None, None))
        return (size_text(rows), size_text(columns) if columns else "1") if rows else ("", "")

    def set_shape(self, name: str, height: s.Node, width: s.Node | None) -> None:
        rows, columns = size_text(height), size_text(width) if width else "1"
        self.sizes.update(re.findall(r"ell|[A-Za-z](?:_\w)?", f"{rows} {columns}"))
        if name in ("X", "x") and (observation := _ONE_OBSERVATION.fullmatch(f"{rows}×{columns}")):
            self.vectors.add(f"{name}_i")
            self.count_columns(observation[1] or observation[2])
            self.vote("design", None, STATED)
            return
        self.shapes.setdefault(name, (height, width))
        if name in ("X", "Phi"):
            self.count_columns(columns)
            self.vote("rows", rows, STATED)
            if columns.isdigit():
                self.vote("columns", int(columns), STATED)
            else:
                self.vote("design", None, STATED)
        elif name in ("beta", "theta") and columns == "1":
            self.count_columns(rows)
