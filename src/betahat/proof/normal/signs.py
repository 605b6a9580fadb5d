"""What is known to be positive, not negative or not zero. Every answer of yes rests on a certificate.

A certificate is built from the signs of atoms, from squares, and from hints: values that are assumed positive, or are
written as a sum of squares or as a definite form.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.model.groups import is_membership
from betahat.model.views import WithinGroup
from betahat.proof.normal import partition, sums
from betahat.proof.normal.forms import NONNEGATIVE, POSITIVE, UNKNOWN, Forms
from betahat.proof.normal.words import DIAGONAL, INVERSE, Poly, order, poly_key, scale
from betahat.proof.ratio import Polynomial, Ratio, coefficients, variables
from betahat.proof.verdict import Undecided

LARGEST_DETERMINANT = 4


def is_square(tree: Expr) -> bool:
    """Whether a scalar is written as a sum of squares."""
    if isinstance(tree, m.Power):
        return bool(tree.exponent.is_Integer and tree.exponent.p % 2 == 0)
    if isinstance(tree, (m.SumOver, m.Expectation)):
        return is_square(tree.args[0])
    if not isinstance(tree, m.Times) or m.shape(first := tree.args[0])[0] != 1:
        return False
    return first == m.Transposed(m.times(*tree.args[1:])) or tree.args[1:] in ((m.Transposed(first),), (first,))


def semidefinite(fact: Assumption) -> Expr | None:
    """The matrix whose quadratic form the assumption says is never negative. Blocks would cost a cut."""
    if isinstance(fact, m.Greater) and fact.orders_matrices and m.is_zero(fact.rhs):
        return None if isinstance(fact.lhs, m.Blocks) else fact.lhs
    return fact.matrix if isinstance(fact, m.PositiveDefinite) else None


class Signs:
    def __init__(self, forms: Forms, assumptions: Mapping[Assumption, Assumption], trees: Iterable[Expr]) -> None:
        self.forms, self.assumptions, self.trees = forms, assumptions, trees
        self.hints: dict[str, tuple[Polynomial, int]] = {}
        self.not_zero: dict[str, int] = {}
        self.depth = 1
        self._definite: dict[Hashable, int] | None = None
        self._loaded: set[str] = set()

    def _try(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Facts count as used only when the answer is yes."""
        answer, facts = self.forms.apart(work, *arguments)
        self.forms.used |= facts if answer else 0
        return answer

    def note_nonzero(self, value: Ratio, facts: int) -> None:
        for factor, _ in value.num.factor()[1]:
            self.not_zero.setdefault(str(factor), facts)

    def hint(self, tree: Expr, sign: int, *facts: Assumption) -> None:
        """The caller vouches for the sign of the tree, given the facts. UNKNOWN says only that it is not zero."""
        forms = self.forms

        def work() -> None:
            for fact in facts:
                forms.use(fact)
            value = forms.settle(forms.scalar(forms.value(tree, forms.case)))
            if not value:
                return
            if sign != NONNEGATIVE:
                self.note_nonzero(value, forms.used)
            forms.spend(60 + len(value.num))
            constant, factors = value.factors()
            rest = forms.ring.constant(constant)
            for factor, power in factors if sign else ():
                if self._by_terms(factor) != POSITIVE:
                    rest *= factor ** (abs(power) if power > 0 else power % 2)
            if not rest.is_constant():
                rest /= abs(rest.leading_coefficient())
                self.hints.setdefault(str(rest), (rest, forms.used))

        try:
            forms.apart(work)
        except Undecided:
            forms.spend(0)  # A hint that we cannot read is left out; running out of steps still ends the attempt.

    def _load(self, squares: bool) -> None:
        if "assumed" not in self._loaded:
            self._loaded.add("assumed")
            for fact, lowered in self.assumptions.items():
                self._load_fact(lowered, fact)
        if squares and "squares" not in self._loaded:
            self._loaded.add("squares")
            for tree in m.subexpressions(*self.trees):
                if m.is_scalar(tree) and is_square(tree) and not isinstance(tree, m.Power):
                    self.hint(tree, NONNEGATIVE)
                elif self.forms.indicators and isinstance(tree, m.SumOver) and self._sums_squares(tree):
                    groups = (fact for fact in self.assumptions if isinstance(fact, (m.Binary, m.Indicator)))
                    self.hint(tree, NONNEGATIVE, *groups)

    def _sums_squares(self, tree: Expr) -> bool:
        """Whether it is written as a sum of squares over a part of the sample: some factors are 0 or 1."""
        if isinstance(tree, (m.SumOver, m.Times, WithinGroup)):
            return all(m.is_scalar(part) and self._sums_squares(part) for part in tree.operands)
        return is_square(tree) or any(is_membership(tree, fact) for fact in self.assumptions)

    def _load_fact(self, fact: Assumption, source: Assumption) -> None:
        if isinstance(fact, (m.Greater, m.Differ)) and m.is_scalar(gap := m.minus(fact.lhs, fact.rhs)):
            self.hint(gap, NONNEGATIVE + fact.strict if isinstance(fact, m.Greater) else UNKNOWN, source)
        elif isinstance(fact, (m.PositiveDefinite, m.Nonsingular)):
            parts = partition.segments(self.forms, m.shape(fact.matrix)[0])
            if len(parts) <= LARGEST_DETERMINANT:
                definite = isinstance(fact, m.PositiveDefinite)
                self.hint(m.Determinant(fact.matrix), POSITIVE if definite else UNKNOWN, source)
                for part in parts if definite and len(parts) > 1 else ():
                    self.hint(m.Entry(fact.matrix, part.offset + 1, part.offset + 1), POSITIVE, source)

    def _monic(self, poly: Poly) -> Hashable:
        return poly_key(scale(poly, self.forms.one / poly[max(poly, key=order)]))

    def _assumed_definite(self, poly: Poly, strict: bool = True) -> bool:
        """Whether the poly is a multiple of a matrix that is assumed definite or, unless `strict`, semidefinite."""
        forms = self.forms
        if self._definite is None:
            self._definite = {}
            for fact, lowered in self.assumptions.items():
                if (matrix := semidefinite(lowered)) is not None and not m.is_scalar(matrix):
                    value, facts = forms.apart(forms.value, matrix, {})
                    if value and self.evident(value[max(value, key=order)]):
                        for kind in {False, isinstance(lowered, m.PositiveDefinite)}:
                            self._definite[self._monic(value), kind] = facts | forms.apart(forms.use, fact)[1]
        facts = self._definite.get((self._monic(poly), strict), 0)
        forms.used |= facts
        return bool(facts)

    def invertible(self, poly: Poly, size: Expr) -> bool:
        lead = max(poly, key=order)
        return self._try(
            lambda: (not lead or self._assumed_definite(poly) or self._of_sizes(poly)) and self.nonzero(poly[lead])
        )

    def _of_sizes(self, poly: Poly) -> bool:
        """Whether it is a diagonal without zeros, as D'D is for an indicator matrix."""
        words = [word for word in poly if word.translate(self.forms.kinds) == DIAGONAL]
        alone = self.forms.indicators and len(words) == len(poly) == 1
        return bool(alone) and self.nonzero(self.forms.letters[words[0]].content[0])

    def is_semidefinite(self, word: str) -> bool:
        """A word B'PB, where P is an identity, a definite matrix, its inverse, or a diagonal without negatives."""
        forms = self.forms
        while word and not self._assumed_definite({word: forms.one}, strict=False):
            if len(word) == 1:
                letter = forms.letters[word]
                if letter.kind == INVERSE:
                    return all(self.nonnegative(c) and self.is_semidefinite(w) for w, c in letter.content.items())
                return letter.kind == DIAGONAL and self.nonnegative(letter.content[0])
            if poly_key(forms.reduce(forms.flip(word[0]))) != poly_key({word[-1]: forms.one}):
                return False
            word = word[1:-1]
        return True

    def _of_atom(self, variable: int) -> int:
        atom = self.forms.atoms[variable]
        if atom.kind == "symbol":
            if atom.content.is_positive or atom.content in self.forms.lengths:
                return POSITIVE
            return NONNEGATIVE if atom.content.is_nonnegative else UNKNOWN
        if atom.kind == "exp":
            return POSITIVE if atom.content[2] is None else max(NONNEGATIVE, self.of(atom.content[2]))
        if atom.kind == "log":
            return POSITIVE if atom.content.is_constant and atom.content.constant > 1 else UNKNOWN
        is_entry = atom.kind in ("word", "opaque") and self.forms.positive_entries and isinstance(atom.expr, m.Entry)
        if is_entry and (found := self.forms.positive_entries.get(atom.expr.matrix)):
            self.forms.use(found[0])
            return NONNEGATIVE + found[1]
        if atom.kind == "trace":
            word = atom.content
            return int(any(self._try(self.is_semidefinite, word[i:] + word[:i]) for i in range(len(word))))
        if atom.kind == "word":
            kinds = atom.content.translate(self.forms.kinds)
            if kinds == "Uu" or self._try(self.is_semidefinite, atom.content):
                return NONNEGATIVE
            if DIAGONAL in kinds and len(kinds) == 3:
                return self.of(sums.summand(self.forms, atom.content)[0])
        return UNKNOWN

    def _by_terms(self, polynomial: Polynomial) -> int:
        if polynomial.is_zero():
            return NONNEGATIVE
        if any(coefficient < 0 for coefficient in polynomial.coeffs()):
            return UNKNOWN
        self.forms.spend(len(polynomial))
        signs = {variable: self._try(self._of_atom, variable) for variable in variables(polynomial)}
        terms = [
            min((max(sign, 1 - int(powers[v] % 2)) for v, sign in signs.items() if powers[v]), default=POSITIVE)
            for powers in polynomial.monoms()
        ]
        return max(terms) if min(terms) else UNKNOWN

    def _irreducible(self, polynomial: Polynomial, depth: int) -> int:
        self.forms.spend(2 + len(polynomial) // 8)
        best = self._try(self._by_terms, polynomial)
        if best == POSITIVE:
            return best
        if not best and self.forms.indicators and self._try(self._is_own_square, polynomial):
            best = NONNEGATIVE
        self._load(squares=not best)
        if not best and (found := self.hints.get(str(polynomial / abs(polynomial.leading_coefficient())))):
            self.forms.used |= found[1]
            best = NONNEGATIVE
        if best and self._listed(polynomial):
            return POSITIVE
        for hint, facts in list(self.hints.values()) if depth else ():
            self.forms.spend(1)
            quotient, remainder = divmod(polynomial, hint)
            if not quotient.is_zero():
                sign = self._try(self._sum_of, quotient, hint, remainder, depth - 1, best)
                self.forms.used |= facts if sign else 0
                if (best := max(best, sign)) == POSITIVE or (best and depth < self.depth):
                    return best
        for variable in variables(polynomial) if depth and not best and self.depth > 1 else ():
            if len(powers := coefficients(polynomial, variable)) == 3 and self._try(self._square, *powers, depth - 1):
                return NONNEGATIVE
        return best

    def _is_own_square(self, polynomial: Polynomial) -> bool:
        """As dᵢ and 1 − dᵢ are. Only a short polynomial is worth squaring."""
        return len(polynomial) <= 4 and not self.forms.settle(Ratio(polynomial * polynomial - polynomial))

    def _sum_of(self, quotient: Polynomial, hint: Polynomial, remainder: Polynomial, depth: int, beat: int) -> int:
        """The sign of quotient·hint + remainder, if it beats the sign already known."""
        first = self._by_terms(quotient)
        second = first and self.of(Ratio(remainder), depth)
        sign = second and max(second, first if self._listed(hint) else NONNEGATIVE)
        return sign if sign > beat else UNKNOWN

    def _square(self, c: Polynomial, b: Polynomial, a: Polynomial, depth: int) -> bool:
        """at² + bt + c is not negative when a is positive and the discriminant is not."""
        return self.of(Ratio(a), depth) == POSITIVE and self.of(Ratio(4 * a * c - b * b), depth) > UNKNOWN

    def _listed(self, polynomial: Polynomial) -> bool:
        found = [self.not_zero.get(str(factor)) for factor, _ in polynomial.factor()[1]]
        for facts in found if None not in found else ():
            self.forms.used |= facts or 0
        return None not in found

    def of(self, value: Ratio, depth: int | None = None) -> int:
        return self._try(self._of, value, self.depth if depth is None else depth)

    def _of(self, value: Ratio, depth: int) -> int:
        if value.is_constant:
            return POSITIVE if value.constant > 0 else NONNEGATIVE if not value else UNKNOWN
        self.forms.spend(12 + len(value.num))
        constant, factors = value.factors()
        result = POSITIVE
        for factor, power in factors:
            sign = NONNEGATIVE + self._factor_nonzero(factor) if power % 2 == 0 else self._irreducible(factor, depth)
            if not sign:
                constant, sign = -constant, self._irreducible(-factor, depth)
            if not sign:
                return self._irreducible(value.num * value.bottom, depth) if len(factors) > 1 else UNKNOWN
            result = min(result, sign if power > 0 else POSITIVE)
        return result if constant > 0 else UNKNOWN

    def evident(self, value: Ratio) -> bool:
        """Positive by its terms alone."""
        return self._try(lambda: self._by_terms(value.num) == self._by_terms(value.bottom) == POSITIVE)

    def nonnegative(self, value: Ratio) -> bool:
        return self.of(value) > UNKNOWN

    def _factor_nonzero(self, factor: Polynomial) -> bool:
        if self._try(lambda: self._by_terms(factor) == POSITIVE):
            return True
        self._load(squares=False)
        atom = self.forms.atoms[found[0]] if len(factor) == len(found := variables(factor)) == 1 else None
        if self._listed(factor) or (atom and atom.kind == "symbol" and atom.content.is_nonzero):
            return True
        counts = all(self.forms.atoms[v].kind == "symbol" for v in variables(factor))
        return counts and any(self._try(lambda f: self._irreducible(f, 1) == POSITIVE, f) for f in (factor, -factor))

    def nonzero(self, value: Ratio) -> bool:
        if value.is_constant:
            return bool(value)
        return self._try(lambda: all(self._factor_nonzero(factor) for factor, _ in value.num.factor()[1]))
