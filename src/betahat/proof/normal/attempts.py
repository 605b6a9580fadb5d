"""The search for a proof: coarse and fine cuts of the dimensions, rounds of completion, equal and distinct indices."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain

from betahat import model as m
from betahat.model import Assumption, Expr
from betahat.proof.calculus import Lowering
from betahat.proof.laws import Laws
from betahat.proof.normal import fractions, functions, premises
from betahat.proof.normal.completion import complete, is_multiple
from betahat.proof.normal.forms import Forms, Goal, Indices
from betahat.proof.normal.interpreter import Interpreter
from betahat.proof.normal.partition import Cut
from betahat.proof.normal.provenance import MOST_STEPS, Result
from betahat.proof.normal.scalars import TooManyAtoms
from betahat.proof.normal.signs import Signs
from betahat.proof.normal.words import Poly
from betahat.proof.symbols import Symbols, bound_in, symbols_of
from betahat.proof.verdict import Undecided

ROUNDS = 3
RING_SIZES = (24, 240)  # A ring with few variables is much faster, and nearly always enough.
SMALL, MEDIUM = 4, 12
MOST_CUTS = 6


def normal(forms: Forms, expr: Expr) -> Poly:
    poly = forms.value(expr, forms.case)
    settled = ((word, forms.settle(value)) for word, value in poly.items())
    if forms.has_exponentials:
        settled = ((word, functions.tidy(forms, value)) for word, value in settled)
    return {word: value for word, value in settled if value}


def _difference(fact: Assumption) -> Expr | None:
    """Of two symbols or numbers that are assumed equal."""
    plain = isinstance(fact, m.Equal) and not any(isinstance(side, m.Node) for side in fact.operands)
    return fact.operands[0] - fact.operands[1] if plain else None


def _diagonal_squares(exprs: Sequence[Expr]) -> Iterator[Expr]:
    """Sums of squares that give the signs of [(B'B)⁻¹]ᵢᵢ, hᵢᵢ and 1 − hᵢᵢ under a root, as in a standard error."""
    radicands = [node.base for node in m.nodes_of(m.Power, *exprs) if not node.exponent.is_integer]
    for entry in m.nodes_of(m.Entry, *radicands):
        rows, cols = m.shape(entry.matrix)
        if entry.row == entry.col and rows == cols != 1:
            unit = m.Unit(entry.row, rows)
            for node in m.nodes_of(m.Power, entry.matrix):
                if node.exponent == -1 and isinstance(node.base, m.Times) and not m.is_scalar(node):
                    B = node.base.args[-1]
                    columns = [B * node * unit] if node.shape[0] == rows == m.shape(B)[1] else []
                    columns += [entry.matrix * unit, unit - entry.matrix * unit] if m.shape(B)[0] == rows else []
                    yield from (m.Times(column.T, column) for column in columns)


class Search:
    """`promising` is asked before any work beyond the first and cheapest try."""

    def __init__(
        self, exprs: Sequence[Expr], assumptions: Sequence[Assumption], promising: Callable[[], bool] = lambda: True
    ) -> None:
        self.laws, self.promising = Laws(assumptions), promising
        lower = Lowering(self.laws)
        self.exprs = [lower(expr) for expr in exprs]
        self.lowered_by = set(lower.used)
        self.facts: dict[Assumption, Assumption] = {}
        self.behind: dict[Assumption, set[Assumption]] = {}  # The laws by which an assumption lost its moments.
        for fact in premises.bearing([*exprs, *self.exprs], assumptions, self.laws):
            own = Lowering(self.laws)
            try:
                self.facts[fact], self.behind[fact] = fact.mapped(own), own.used
            except Undecided:
                continue
        self.steps_left = MOST_STEPS

    @cached_property
    def symbols(self) -> Symbols:
        return symbols_of(*self.exprs)

    @cached_property
    def ranges(self) -> set[tuple[Expr, Expr]]:
        """A statement speaks only of those values of a free index for which all its entries exist."""
        bound = bound_in(self.exprs)
        return {
            use for index, uses in self.symbols.indices.items() for use in uses if bound & m.free(use[0]) <= {index}
        }

    def _signs(self, forms: Forms) -> Signs:
        return Signs(forms, self.facts, chain(self.exprs, _diagonal_squares(self.exprs)))

    def grains(self) -> Iterator[int]:
        """How large a fixed dimension to cut into its entries. Simple regression is best cut at once."""
        fixed = {side.p for side in self.symbols.dimensions if side.is_Integer and side.p > 1}
        uses = (*self.symbols.positions, *(use for uses in self.symbols.indices.values() for use in uses))
        named = any(length == 2 for _, length in uses)
        seen = []
        for grain in (SMALL, 1, MEDIUM) if named else (1, SMALL, MEDIUM):
            if (cut := {side for side in fixed if side <= grain}) not in seen:
                seen.append(cut)
                yield grain

    def within(
        self, work: Callable[[Forms], Result], grain: int, case: Indices, distinct: Sequence[Expr] = ()
    ) -> Result:
        """Do the work in new forms that hold the assumptions, starting again when it needs a cut or a larger ring."""
        cuts: dict[Expr, Sequence[Expr]] = {}
        ring_sizes = list(RING_SIZES)
        while ring_sizes and len(cuts) <= MOST_CUTS:
            forms = Interpreter(self.laws, grain, cuts, ring_sizes[0])
            forms.steps_left, forms.case, forms.distinct = self.steps_left, case, dict.fromkeys(distinct, 0)
            forms.signs, forms.ranges = self._signs(forms), lambda: self.ranges
            try:
                premises.assume(forms, self.facts, lambda: self.symbols)
                return work(forms)
            except Cut as cut:
                cuts[cut.args[0]] = cut.args[1]
            except TooManyAtoms:
                ring_sizes.pop(0)
            except RecursionError:
                raise Undecided("the expression is nested too deeply") from None
            finally:
                self.steps_left = forms.steps_left - 20
        raise Undecided(f"the normal form passed the limit of {RING_SIZES[-1]} scalar atoms or {MOST_CUTS} cuts")

    def completed(self, forms: Forms, goal: Goal) -> Poly:
        """What is left of the goal after completion; the facts behind that are counted as used."""
        for rounds_left in range(ROUNDS, -1, -1):
            rest, facts = forms.apart(goal, forms, *self.exprs)
            if not rest or not rounds_left or not (forms.rules or forms.waiting) or not self.promising():
                break
            if not complete(forms):
                break
            forms.forget()
            forms.signs = self._signs(forms)
        forms.used |= facts
        return rest

    def _cases(self, goal: Goal, grain: int, case: Indices, distinct: Sequence[Expr]) -> list[Assumption] | None:
        work = partial(fractions.tried, self.completed, goal)
        forms, rest = self.within(lambda forms: (forms, work(forms)), grain, case, distinct)
        if not rest or (goal is normal and is_multiple(forms, rest)):
            return forms.facts
        for gap, index in self._deltas(forms, rest):
            value = {index: index - gap * gap.coeff(index)}
            equal = {name: old.xreplace(value) for name, old in case.items()} | value
            apart = [known.xreplace(value) for known in distinct]
            if not self.promising() or (first := [] if 0 in apart else self._cases(goal, grain, equal, apart)) is None:
                return None
            said = [fact for fact in self.facts if _difference(fact) in (gap, -gap)]
            second = said or self._cases(goal, grain, case, [*distinct, gap])
            return None if second is None else first + second
        return None

    def _deltas(self, forms: Forms, rest: Poly) -> Iterator[tuple[Expr, Expr]]:
        """The difference of the indices of each δ that is left, with a free index in it."""
        for variable in sorted({variable for value in rest.values() for variable in value.variables}):
            atom = forms.atoms[variable]
            if atom.kind == "word" and atom.content.translate(forms.kinds) == "Uu":
                gap = forms.letters[atom.content[0]].content - forms.letters[atom.content[1]].content
                yield from ((gap, index) for index in self.symbols.indices if gap.diff(index) in (1, -1))

    def prove(self, goal: Goal) -> list[Assumption] | None:
        """The assumptions and conditions under which the goal holds. Raises `Undecided` if a limit ended every try."""
        limits = []
        grains = list(self.grains())
        for grain in grains:
            if grain != grains[0] and not self.promising():
                return None
            self.steps_left = MOST_STEPS
            try:
                facts = self._cases(goal, grain, {}, ())
            except Undecided as limit:
                limits.append(limit)
                continue
            if facts is not None:
                return [*facts, *self.lowered_by, *(law for fact in facts for law in self.behind.get(fact, ()))]
        if len(limits) == len(grains):
            raise limits[0]
        return None


def reduced(expr: Expr, assumptions: Sequence[Assumption], entries: bool = False) -> Expr:
    """The normal form as an expression. Raises `Undecided` at a limit."""
    search = Search([expr], assumptions)

    def work(forms: Forms) -> Expr:
        return forms.tree(search.completed(forms, normal), *m.shape(search.exprs[0]))

    return search.within(work, SMALL if entries else next(search.grains()), {})


def vanishes(expr: Expr, assumptions: Sequence[Assumption]) -> bool:
    """Whether the value is zero wherever it has one. Raises `Undecided` at a limit."""
    return Search([expr], assumptions).prove(normal) is not None
