"""Rules for transposes, inverses and projections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, permutations

from betahat.model import (
    Diagonal,
    Equal,
    Expr,
    Named,
    Norm,
    Ones,
    Over,
    Plus,
    Power,
    SumOver,
    Times,
    Transposed,
    Variable,
    Variance,
    is_scalar,
    shape,
    times,
)
from betahat.model.algebra import is_zero, zero_like
from betahat.model.base import ONE
from betahat.model.terms import (
    commutes,
    factors,
    identity,
    is_inverse,
    is_matrix_inverse,
    is_square,
    is_squared,
    parts_of,
    product,
    terms,
    tidy_transpose,
    total,
    untransposed,
)
from betahat.rewrite.cost import OPERATORS, weight
from betahat.rewrite.known import Known
from betahat.rewrite.matching import occurs, put
from betahat.rewrite.monomials import Term, term_of
from betahat.rewrite.rule import Because, rule, since
from betahat.rewrite.rules.algebra import product_like
from betahat.rewrite.words import say


def _symmetric(matrix: Expr, known: Known) -> bool:
    return is_square(matrix) and known.holds(Transposed(matrix), matrix)


@rule("Take the transpose; a product reverses.")
def transpose(node: Expr, known: Known) -> Expr | Because | None:
    if not isinstance(node, Transposed):
        return None
    inner = node.arg
    if isinstance(inner, Plus):
        return Because(total(map(Transposed, inner.args), node), "Transpose term by term.")
    if isinstance(inner, Over):
        return Over(Transposed(inner.numerator), inner.denominator)
    if isinstance(inner, SumOver):
        return Because(inner.with_operands(Transposed(inner.body)), "Transpose term by term.")
    if isinstance(inner, Times):
        return tidy_transpose(inner)
    if isinstance(inner, (Diagonal, Variance)) or (
        isinstance(inner, (Named, Variable, Power)) and _symmetric(inner, known)
    ):
        return Because(inner, say("{} is symmetric.", inner))
    if isinstance(inner, Power) and not is_scalar(inner):
        return Because(Power(Transposed(inner.base), inner.exponent), "Transposing and inverting commute.")
    return Because(tidy_transpose(inner), "")


def _square_runs(word: Sequence[Expr]) -> list[Expr]:
    """A square product cut into square parts: A'X'XA gives A', X'X and A."""
    runs: list[list[Expr]] = []
    for factor in word:
        if not runs or is_square(times(*runs[-1])):
            runs.append([])
        runs[-1].append(factor)
    return [times(*run) for run in runs]


@rule("The inverse of a product is the reversed product of the inverses.")
def invert_product(node: Expr, known: Known) -> Expr | Because | None:
    if not is_matrix_inverse(node):
        return None
    if is_inverse(node.base):
        return Because(node.base.base, "Inverting twice changes nothing.")
    term = term_of(node.base)
    if len(parts := _square_runs(term.word)) > 1:
        return product((term.coefficient**-ONE).expr, *(Power(part, -1) for part in reversed(parts)))
    if term.coefficient != Term():
        inverse = product((term.coefficient**-ONE).expr, Power(times(*term.word), -1))
        return Because(inverse, "A scalar comes out of an inverse as its reciprocal.")
    return None


def _spliced(node: Expr, start: int, stop: int, *new: Expr) -> Expr:
    return product_like(node, *node.args[:start], *new, *node.args[stop:])


@rule("A matrix cancels with its inverse.")
def cancel_inverses(node: Expr, known: Known) -> Because | None:
    if not isinstance(node, Times) or not any(map(is_inverse, node.args)):
        return None
    scalars = [factor for factor in node.args if commutes(factor)]
    word = tuple(factor for factor in node.args if not commutes(factor))
    for place, factor in enumerate(word):
        if is_inverse(factor):
            run = factors(factor.base)
            for start, stop in ((place + 1, place + 1 + len(run)), (place - len(run), place)):
                if start >= 0 and word[start:stop] == run:
                    start, stop = min(start, place), max(stop, place + 1)
                    pair = times(*word[start:stop])
                    return since(
                        pair, identity(shape(pair)[0]), product_like(node, *scalars, *word[:start], *word[stop:])
                    )
    return None


@rule(routine=False)
def complete_inverse(node: Expr, known: Known) -> Because | None:
    """(A + B)⁻¹A = I − (A + B)⁻¹B, where A is a product of matrices."""
    for place, factor in enumerate(node.args if isinstance(node, Times) else ()):
        parts = terms(factor.base) if is_matrix_inverse(factor) else ()
        for first, second in permutations(parts) if len(parts) == 2 else ():
            stop = place + 1 + len(factors(first))
            if isinstance(first, Times) and node.args[place + 1 : stop] == first.args:
                rest = identity(shape(factor)[0]) - term_of(product(factor, second)).expr
                return Because(
                    _spliced(node, place, stop, rest), say("Add and subtract {}, and cancel the inverse.", second)
                )
    return None


def _is_built(factor: Expr) -> bool:
    """Only something that is built from other things can have a special relation with its neighbour."""
    inner = untransposed(factor)
    return (isinstance(inner, Named) and not is_scalar(inner)) or (isinstance(inner, Plus) and is_square(inner))


@rule()
def idempotent(node: Expr, known: Known) -> Because | None:
    """A power of an idempotent matrix is that matrix: HH = H."""
    if isinstance(node, Power) and node.exponent.is_Integer and node.exponent > 1 and is_square(node):
        pairs = [(0, node.base, node.base)]
    elif isinstance(node, Times):
        pairs = [(place, *pair) for place, pair in enumerate(pairwise(node.args))]
    else:
        return None
    for place, first, second in pairs:
        candidate = _is_built(first) or (known.extra and isinstance(first, Variable))
        if first == second and is_square(first) and candidate and known.holds(Times(first, first), first):
            result = first if isinstance(node, Power) else _spliced(node, place, place + 2, first)
            return Because(result, say("{} is idempotent.", first))
    return None


@rule()
def annihilate(node: Expr, known: Known) -> Because | None:
    """Neighbours whose product is zero or one of the two: MX = 0, X'e = 0, HX = X, H1 = 1."""
    if not isinstance(node, Times):
        return None
    for place, (first, second) in enumerate(pairwise(node.args)):
        if first == second or is_scalar(first) or is_scalar(second) or shape(first)[1] != shape(second)[0]:
            continue
        if shape(first)[1] is ONE or not (_is_built(first) or _is_built(second)):
            continue
        pair = Times(first, second)
        if any(isinstance(part, (*OPERATORS, SumOver)) for part in parts_of(pair)):
            continue
        kept = [one for one, other in ((second, first), (first, second)) if is_square(other) and _is_built(other)]
        for value in (zero_like(pair), *kept):
            if known.holds(pair, value):
                result = _spliced(node, place, place + 2, value) if value in kept else zero_like(node)
                return since(pair, value, result)
    return None


@rule(routine=False)
def assumed(node: Expr, known: Known) -> Because | None:
    """The equations that were added to the model's assumptions, and their transposes, from left to right.

    One that sets a single symbol equal to something longer is used from right to left.
    """
    for fact in known.extra:
        if isinstance(fact, Equal) and not fact.unknowns:
            long, short = fact.operands[::-1] if weight(fact.lhs) == 1 < weight(fact.rhs) else fact.operands
            short = zero_like(long) if is_zero(short) else short
            for old, new in ((long, short), (tidy_transpose(long), tidy_transpose(short))):
                if type(old) is type(node) and not occurs(old, new) and (found := put(node, old, new)) != node:
                    return since(long, short, found)
    return None


@rule()
def ones_product(node: Expr, known: Known) -> Because | None:
    """1'1 = n, and a square of ones is 11'."""
    if isinstance(node, Ones) and is_square(node):
        return since(node, Times(Ones(node.rows), Transposed(Ones(node.rows))))
    for place, factor in enumerate(factors(node)[1:]):
        if isinstance(factor, Ones) and factor.cols is ONE and node.args[place] == Transposed(factor):
            result = term_of(_spliced(node, place, place + 2, factor.rows)).expr
            return since(Times(Transposed(factor), factor), factor.rows, result)
    return None


@rule("A squared length is an inner product.")
def norm_as_product(node: Expr, known: Known) -> Expr | None:
    if is_squared(node) and isinstance(node.base, Norm):
        return node.base.square
    return None


@rule("A scalar equals its transpose.", once=True)
def transpose_scalar(node: Expr, known: Known) -> Expr | None:
    return _reversed_scalar(node, known) if isinstance(node, Times) and is_scalar(node) else None


def _reversed_scalar(node: Expr, known: Known) -> Expr:
    return transpose.everywhere(tidy_transpose(node), known)[0]


@rule("A scalar equals its transpose.")
def match_transposes(node: Expr, known: Known) -> Expr | None:
    """In a sum of scalars, a term that is the transpose of a later one is turned round."""
    if not isinstance(node, Plus) or not is_scalar(node):
        return None
    words = [term_of(term).word for term in node.args]
    for place, word in enumerate(words):
        turned = term_of(_reversed_scalar(times(*word), known)).word if word else word
        if turned != word and turned in words[place + 1 :]:
            term = replace(term_of(node.args[place]), word=turned).expr
            return total([*node.args[:place], term, *node.args[place + 1 :]], node)
    return None
