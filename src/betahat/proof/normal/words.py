"""Matrices in normal form: sums of words in letters, with scalar coefficients.

A word is a string, one character for each letter; the empty word is an identity matrix or the number 1. A part of a
word that runs from a row to a column is closed, and leaves the word as a scalar atom. Every rule is a true equation.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from betahat import model as m
from betahat.model import Expr
from betahat.model.base import ONE
from betahat.proof.normal.provenance import Memo
from betahat.proof.normal.scalars import NO_DUMMIES, Dummies, Scalars
from betahat.proof.ratio import Ratio
from betahat.proof.verdict import Undecided

Poly = dict[str, Ratio]

# The kinds of letter. A transposed letter has its kind in capitals.
PLAIN, VECTOR, ONES, UNIT, SELECTOR, DIAGONAL, INVERSE = "m", "v", "o", "u", "s", "d", "w"
KRONECKER, VEC, TABLE = "k", "x", "t"
CONSTANTS = 0x4000  # Constant letters come below this character, so that rules rewrite towards them.
LONGEST_WORD = 400


@dataclass(eq=False)
class Letter:
    kind: str
    rows: Expr
    cols: Expr
    build: Callable[[], Expr]
    dummies: Dummies = NO_DUMMIES
    content: Any = None

    @cached_property
    def expr(self) -> Expr:
        return self.build()


def order(word: str) -> tuple[int, str]:
    return len(word), word


def accumulate(total: Poly, word: str, value: Ratio) -> None:
    value = total[word] + value if word in total else value
    if value:
        total[word] = value
    else:
        total.pop(word, None)


def add(*polys: Poly) -> Poly:
    total = dict(polys[0]) if polys else {}
    for poly in polys[1:]:
        for word, value in poly.items():
            accumulate(total, word, value)
    return total


def negate(poly: Poly) -> Poly:
    return {word: -value for word, value in poly.items()}


def scale(poly: Poly, factor: Ratio) -> Poly:
    return {word: value * factor for word, value in poly.items()} if factor else {}


def scalar_poly(value: Ratio) -> Poly:
    return {"": value} if value else {}


def poly_key(poly: Poly) -> Hashable:
    return frozenset((word, value.key) for word, value in poly.items())


class Words(Scalars):
    def __init__(self, ring_size: int) -> None:
        super().__init__(ring_size)
        self.letters: dict[str, Letter] = {}
        self.rules: dict[str, tuple[Poly, int]] = {}
        self.kinds: dict[int, str] = {}
        self.reduced: Memo = {}
        self._flips: dict[int, str] = {}
        self._ends: dict[int, str] = {}
        self._names: dict[Hashable, str] = {}

    def letter(self, key: Hashable, make: Callable[[], Letter], symmetric: bool = False) -> str:
        """Letters with the same key must have the same value."""
        if key not in self._names:
            new = make()
            code = len(self.letters) + (1 if new.kind in (ONES, UNIT, SELECTOR) else CONSTANTS)
            if len(self.letters) + 2 >= CONSTANTS:
                raise Undecided(f"the normal form passed the limit of {CONSTANTS:,} letters")
            twin = Letter(
                new.kind.upper(), new.cols, new.rows, lambda: m.Transposed(new.expr), new.dummies, new.content
            )
            pair = [(code, new, code)] if symmetric else [(code, new, code + 1), (code + 1, twin, code)]
            for own, letter, other in pair:
                self.letters[chr(own)], self._flips[own], self.kinds[own] = letter, chr(other), letter.kind
                self._ends[own] = "<" if letter.rows is ONE else ">" if letter.cols is ONE else "-"
            self._names[key] = chr(code)
        return self._names[key]

    def opaque(self, key: Hashable, rows: Expr, cols: Expr, build: Callable[[], Expr], dummies: Dummies) -> Poly:
        """A value of any shape about which nothing is known."""
        if rows is ONE and cols is ONE:
            return scalar_poly(self.atom("opaque", key, build, dummies))
        if rows is ONE:
            return self.transpose(self.opaque(key, cols, rows, lambda: m.Transposed(build()), dummies))
        return self.reduce(
            self.letter(key, lambda: Letter(VECTOR if cols is ONE else PLAIN, rows, cols, build, dummies))
        )

    def flip(self, word: str) -> str:
        return word[::-1].translate(self._flips)

    def joint(self, word: str) -> int:
        """Where a column meets a row inside a word, or 0."""
        return word.translate(self._ends).find("><") + 1

    def dummies_of(self, word: str) -> Dummies:
        return NO_DUMMIES.union(*(self.letters[letter].dummies for letter in word))

    def scalar(self, poly: Poly) -> Ratio:
        return poly.get("", self.zero)

    def combine(self, terms: Iterable[tuple[str, Ratio]]) -> Poly:
        """The normal form of a sum of words that need not be reduced."""
        total: Poly = {}
        for word, value in terms:
            for normal, factor in self.reduce(word).items():
                self.spend(1 + value.weight * factor.weight // 16)
                accumulate(total, normal, value * factor)
        return total

    def multiply(self, left: Poly, *others: Poly) -> Poly:
        for right in others:
            self.spend(len(left) * len(right) // 4)
            left = self.combine((u + v, a * b) for u, a in left.items() for v, b in right.items() if self.reduce(u + v))
        return left

    def transpose(self, poly: Poly) -> Poly:
        return self.combine((self.flip(word), value) for word, value in poly.items())

    def reduce(self, word: str) -> Poly:
        if found := self.reduced.get(word):
            self.used |= found[1]
            return found[0]
        return self.remember(self.reduced, word, self._reduce, word)

    def _reduce(self, word: str) -> Poly:
        if len(word) > LONGEST_WORD:
            raise Undecided(f"a product passed the limit of {LONGEST_WORD} factors")
        ends = word.translate(self._ends)
        start = ends.find("<")
        stop = ends.find(">", start) + 1 if start >= 0 else 0
        if stop and stop - start < len(word):
            return scale(self.reduce(word[:start] + word[stop:]), self.scalar(self.reduce(word[start:stop])))
        if (step := self._step(word)) is not None:
            return self.combine(step.items())
        if not stop:
            return {word: self.one}
        mirror, facts = self.apart(self._rewritten, self.flip(word))
        if all(order(other) < order(word) for other in mirror):
            self.used |= facts
            return self.combine(mirror.items())
        return scalar_poly(self.atom("word", word, lambda: self.word_tree(word), self.dummies_of(word)))

    @abstractmethod
    def builtin(self, word: str) -> Poly | None:
        """One step by the laws of the constant and diagonal letters."""

    def _step(self, word: str) -> Poly | None:
        if (step := self.builtin(word)) is not None:
            return step
        self.spend(1 + len(self.rules) // 32)
        for pattern, (replacement, facts) in self.rules.items():
            if pattern in word:
                self.used |= facts
                before, _, after = word.partition(pattern)
                return {before + middle + after: value for middle, value in replacement.items()}
        return None

    def _rewritten(self, word: str) -> Poly:
        """Reduced by the rules alone: a closed word stays a word."""
        step = self._step(word)
        return {word: self.one} if step is None else add(*(scale(self._rewritten(w), c) for w, c in step.items()))

    def word_tree(self, word: str) -> Expr:
        if len(word) > 1 and self.kinds[ord(word[0])] == UNIT.upper() and self.letters[word[-1]].cols is ONE:
            row, last = self.letters[word[0]].content, self.letters[word[-1]]
            if last.kind == UNIT and len(word) > 2:
                return m.Entry(self.word_tree(word[1:-1]), row, last.content)
            return m.Entry(self.word_tree(word[1:]), row)
        if word.translate(self.kinds).endswith(UNIT) and self.letters[word[0]].rows is ONE:
            return self.word_tree(self.flip(word))
        trees = [self.letters[letter].expr for letter in word]
        trees = [t.arg.arg if isinstance(t, m.Transposed) and isinstance(t.arg, m.Transposed) else t for t in trees]
        return m.Times(*trees) if len(trees) > 1 else trees[0]

    def tree(self, poly: Poly, rows: Expr, cols: Expr) -> Expr:
        if rows is ONE and cols is ONE:
            return self.scalar_tree(self.scalar(poly))
        terms = []
        for word in sorted(poly, key=order):
            negative = poly[word].num.leading_coefficient() < 0
            factor, body = self.scalar_tree(-poly[word] if negative else poly[word]), word and self.word_tree(word)
            body = body if word else m.Eye(rows)
            term = body if factor is ONE else m.Times(factor, *(body.args if isinstance(body, m.Times) else [body]))
            terms.append(m.Negated(term) if negative else term)
        return m.plus(*terms) if terms else m.Zeros(rows, cols)
