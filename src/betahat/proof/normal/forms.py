"""The state of one attempt at a normal form, which every family of rules works on.

The rules import this module, so it cannot import them. `Interpreter` does, and answers the abstract methods with them.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Protocol

import sympy as sp

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.laws import Laws
from betahat.proof.normal.provenance import Memo
from betahat.proof.normal.scalars import NO_DUMMIES, Dummies
from betahat.proof.normal.words import PLAIN, Letter, Poly, Words
from betahat.proof.ratio import Polynomial, Ratio
from betahat.proof.verdict import Undecided

Indices = Mapping[Expr, Expr]
Goal = Callable[..., Poly]  # From the forms and the expressions to what is left to prove.
UNKNOWN, NONNEGATIVE, POSITIVE = 0, 1, 2


@lru_cache(maxsize=256)
def _dummy(number: int, length: Expr) -> Expr:
    return sp.Symbol(f"#{number}:{length}", integer=True)


@dataclass(frozen=True)
class Band:
    """Words side by side, with at most a single one in each row; `whole` if it is one word with exactly one."""

    blocks: tuple[str, ...]
    whole: bool
    facts: int


class SignRules(Protocol):
    """What the families of rules ask of `Signs`, which itself builds on them."""

    assumptions: Mapping[Assumption, Assumption]
    hints: dict[str, tuple[Polynomial, int]]
    depth: int

    def hint(self, tree: Expr, sign: int, *facts: Assumption) -> None: ...
    def note_nonzero(self, value: Ratio, facts: int) -> None: ...
    def of(self, value: Ratio, depth: int | None = None) -> int: ...
    def evident(self, value: Ratio) -> bool: ...
    def nonzero(self, value: Ratio) -> bool: ...
    def nonnegative(self, value: Ratio) -> bool: ...
    def invertible(self, poly: Poly, size: Expr) -> bool: ...
    def is_semidefinite(self, word: str) -> bool: ...


class Forms(Words):
    """Dimensions up to `small` are cut into single entries, and those in `cuts` as it says."""

    signs: SignRules  # Set by the search, and set again after each round of completion.

    def __init__(self, laws: Laws, small: int, cuts: Mapping[Expr, Sequence[Expr]], ring_size: int) -> None:
        super().__init__(ring_size)
        self.laws, self.small, self.cuts = laws, small, cuts
        self.values: Memo = {}
        self.segments: Memo = {}
        self.inverses: Memo = {}
        self.lengths: dict[Expr, Expr] = {}  # Each dummy runs from 1 to its length.
        self.definitions: dict[Expr, tuple[Expr, Assumption]] = {}
        self.positive_entries: dict[Expr, tuple[Assumption, bool]] = {}  # The fact, and whether it is strict.
        self.indicators: list[Band] = []
        self.conditions: list[tuple[Expr, ...]] = []  # What the assumed expectations are conditional on.
        self.case: Indices = {}  # Free indices that are taken to equal others.
        self.distinct: dict[Expr, int] = {}  # Differences of indices that are not zero.
        self.ranges: Callable[[], set[tuple[Expr, Expr]]] = set  # Free indices, each with a length that bounds it.
        self.waiting: list[tuple[Poly, int]] = []
        self.overlapped: set[tuple[str, str]] = set()
        self.has_exponentials = False
        self.has_structure = False  # Whether any letter is a Kronecker product, a vec or a table.
        self.splits_sums = False

    @property
    def learnt(self) -> int:
        return len(self.rules) + len(self._relations)

    def forget(self) -> None:
        self.values.clear()
        self.reduced.clear()

    def nonzero(self, value: Ratio) -> bool:
        return self.signs.nonzero(value)

    def positive(self, value: Ratio) -> bool:
        sign, facts = self.apart(self.signs.of, value)
        self.used |= facts if sign == POSITIVE else 0
        return sign == POSITIVE

    def symmetric(self, key: Hashable, size: Expr, build: Callable[[], Expr], dummies: Dummies) -> Poly:
        return self.reduce(self.letter(key, lambda: Letter(PLAIN, size, size, build, dummies), symmetric=True))

    def dummy(self, length: Expr, taken: Dummies) -> Expr:
        found = next(name for number in count() if (name := _dummy(number, length)) not in taken)
        if self.lengths.setdefault(found, length) != length:
            raise Undecided(f"two different sizes are both written {length}")
        return found

    def dummies_among(self, symbols: Iterable[Expr]) -> Dummies:
        return frozenset(symbol for symbol in symbols if symbol in self.lengths)

    def dummies_with(self, poly: Poly) -> Dummies:
        return NO_DUMMIES.union(*(self.dummies_of(word) | self.dummies_in(value) for word, value in poly.items()))

    def size(self, size: Expr) -> Ratio:
        return self.scalar(self.value(m.written(size), {}))

    def value(self, node: Expr, indices: Indices) -> Poly:
        """The normal form of the node. `indices` gives the values of some index symbols."""
        if indices:
            names = m.free(node)
            indices = {index: value for index, value in indices.items() if index in names}
        return self.remember(self.values, (node, *indices.items()), self.interpret, node, indices)

    @abstractmethod
    def interpret(self, node: Expr, indices: Indices) -> Poly:
        """The normal form, by the rule for this kind of node. Call `value`, which remembers it."""

    @abstractmethod
    def structured_trace(self, word: str) -> Ratio | None:
        """The trace of a word that is one table, or one Kronecker product of square factors."""

    def number_of(self, node: Expr, indices: Indices) -> Ratio:
        return self.scalar(self.value(node, indices))
