"""The hypothesis under which an equation that is not an identity would hold.

Everything here is a guess, from the model's defaults or the normal form of the difference. A guess is returned only
once the core has proved the equation under it, which also shows that it can hold beside the assumptions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, combinations, islice, pairwise, product, takewhile
from typing import Any

from betahat import model as m
from betahat.errors import BetahatError
from betahat.model import Assumption, Expr, LinearModel
from betahat.model import assumptions as facts
from betahat.model.algebra import zero_like
from betahat.model.base import ONE, ZERO
from betahat.model.operators import Moment
from betahat.model.terms import (
    factors,
    identity,
    is_inverse,
    is_square,
    parts_of,
    signed,
    terms,
    tidy_transpose,
    total,
    untransposed,
)
from betahat.proof import Undecided, cannot_be_zero, decide, provable
from betahat.proof.verdict import PROVED, TESTED, WRONG
from betahat.rewrite.central import in_central_moments
from betahat.rewrite.closed import in_centred_sums, reduced
from betahat.rewrite.cost import weight
from betahat.rewrite.known import Known
from betahat.rewrite.matching import likeness
from betahat.rewrite.monomials import Term, term_of
from betahat.rewrite.rule import TooLong
from betahat.rewrite.scalars import lowest_terms

MOST_GUESSES = 8
LONGEST = 7  # The weight of a hypothesis that still reads at a glance.
LONGEST_DIFFERENCE = 400

Word = tuple[Expr, ...]


def supposing(assumptions: Sequence[Assumption], hypothesis: Assumption) -> tuple[Assumption, ...]:
    """The assumptions with the hypothesis. That X is fixed takes the place of its being random."""
    fixed = hypothesis.name == facts.FIXED_X
    return *(fact for fact in assumptions if not (fixed and fact.name == facts.RANDOM_X)), hypothesis


def _intercept_helps(gap: Expr, given: Sequence[Assumption], model: LinearModel) -> bool:
    """A single column cannot become the intercept, so the equation must hold with one put beside it."""
    try:
        return model.p != 1 or provable(m.replace(gap, {model.X: m.blocks([[model.X, model.ones]])}), 0, given)
    except m.ShapeError:
        return False


def _defaults(gap: Expr, assumptions: Sequence[Assumption], model: LinearModel) -> Iterator[Assumption]:
    """Those of the standard model that are not in force."""
    X, named, variance = model.X, {fact.name for fact in assumptions}, m.Power(model.sigma, 2)
    if not model.intercept and X in m.free(gap) and _intercept_helps(gap, assumptions, model):
        yield m.Equal(X * m.Unit(1, model.p), model.ones, name=facts.INTERCEPT, words="the model has an intercept")
    if model.y not in m.free(gap) or not m.nodes_of((Moment, m.Plim), gap):
        return
    yield from (fact for fact in model.assumptions if fact.name and fact not in assumptions)
    if model.regressors == "endogenous":
        samples = [fact.variable for fact in assumptions if isinstance(fact, m.IID) and fact.variable in m.free(gap)]
        entries = [z.at(model.i) for z in samples if m.shape(z) == model.y.shape and z not in (X, model.y)]
        entries += [model.x(model.i)] if model.k == 1 else []
        yield from (m.Equal(m.Cov(entry, model.epsilon.at(model.i)), 0) for entry in entries)
        yield m.Equal(m.E(model.epsilon, X), 0)
        return
    if model.errors == "heteroskedastic" and not model.weighted:
        yield m.Equal(model.variances, variance * model.ones, words="every error has the variance σ²")
    elif model.errors == "general":
        yield m.Equal(model.Omega, model.identity)
    elif model.covariance != variance * model.identity:
        yield m.Equal(model.covariance, variance * model.identity)
    if facts.RANDOM_X in named:
        yield m.IsFixed(X, name=facts.FIXED_X)
    if facts.NORMAL_ERRORS not in named:
        yield m.IsNormal(model.y, name=facts.NORMAL_ERRORS, words="the errors are normal")


def _equation(zero: Expr) -> m.Equal:
    """With the negative terms taken across, and the longer side first: AB = BA, A' = A, σ = 1."""
    parts = [signed(term) for term in terms(zero)]
    sides = [total((body for own, body in parts if own == sign), zero) for sign in (1, -1)]
    lhs, rhs = sorted(sides, key=lambda side: (not m.free(side), -len(m.text(side)), m.text(side)))
    return m.Equal(lhs, rhs)


def _numerators(form: Expr) -> list[Expr]:
    """Its factors above the line; all the matrices together are one."""
    term = term_of(lowest_terms(form))
    return [base for base, power in term.powers if power > 0] + [m.times(*term.word)] * bool(term.word)


def _is_square_sum(word: Word) -> bool:
    """As a'a and y'Hy are, which vanish only when the data do."""
    return len(word) > 1 and word == tuple(map(tidy_transpose, reversed(word)))


def _as_words(factor: Expr) -> list[Term]:
    """A scalar that is a product of matrices counts as the word of its term."""
    found = []
    for term in map(term_of, terms(factor)):
        inner = [base for base, power in term.powers if isinstance(base, m.Times) and power == 1]
        if not term.word and len(inner) == 1:
            term = Term(term.number, tuple(pair for pair in term.powers if pair[0] != inner[0]), inner[0].args)
        found.append(Term(term.number, term.powers, tuple(part for part in term.word if not isinstance(part, m.Eye))))
    return found


def _is_plain(letter: Expr) -> bool:
    return isinstance(untransposed(letter), (m.Variable, m.Ones))


def _zero_products(words: Sequence[Word], known: Known) -> Iterator[Expr]:
    """Two letters that meet in every word, as C and X do. Xv = 0 would only say that v is."""
    designs = facts.designs(known.assumptions)
    for pair in pairwise(words[0]):
        mirror = tidy_transpose(pair[1]), tidy_transpose(pair[0])
        shared = all(pair in pairwise(word) or mirror in pairwise(word) for word in words)
        cancels = pair[0] in designs or mirror[0] in designs or m.shape(pair[0])[1] is ONE
        if shared and all(map(_is_plain, pair)) and pair != mirror and not cancels:
            yield m.Times(*min(pair, mirror, key=lambda way: [isinstance(part, m.Transposed) for part in way[::-1]]))


def _middle(parts: Sequence[Term]) -> Iterator[Expr]:
    """Without the letters that all the words begin or end with. A² = A says less than A = I, so it stays."""
    words = [part.word for part in parts]
    for squares_too, end in product((False, True), (-1, 0)):
        while all(words) and len(ends := {word[end] for word in words}) == 1:
            left = [word[:-1] if end else word[1:] for word in words]
            if is_square(words[0][end]) and not (squares_too and (all(left) or ends.isdisjoint(chain(*left)))):
                break
            words = left
    if len(words) > 1 and any(words) and all(map(_is_plain, chain(*words))):
        unit = identity(m.shape(max(words, key=len)[0])[0])
        middles = (Term(part.number, part.powers, word or (unit,)) for part, word in zip(parts, words, strict=True))
        with suppress(m.ShapeError):
            yield m.plus(*(middle.expr for middle in middles))


def _of_matrices(form: Expr) -> Iterator[m.Equal]:
    """That a matrix is symmetric, that two commute or are orthogonal, and that what is inverted is the identity."""
    parts = parts_of(form)
    matrices = [part for part in parts if isinstance(part, m.Variable) and ONE not in part.shape]
    pairs = {pair for part in parts for pair in pairwise(factors(part))}
    yield from (m.Equal(A.T, A) for A in matrices if is_square(A))
    for A, B in combinations(sorted(matrices, key=m.text), 2):
        if A.shape == B.shape and is_square(A) and pairs & {(A, B), (B, A)}:
            yield m.Equal(A * B, B * A)
        elif not is_square(A) and pairs & {(A.T, B), (B.T, A)}:
            yield _equation(A.T * B)
    grams = (part.base for part in parts if is_inverse(part) and is_square(part) and _is_square_sum(factors(part.base)))
    yield from (m.Equal(gram, identity(gram.rows)) for gram in grams)


def _vanishing(sides: Sequence[Expr], form: Expr, known: Known) -> Iterator[m.Equal]:
    """That a letter is zero, unless it is the model's own, or nothing would be left of the equation."""
    own = (known.model.X, known.model.y, known.model.beta) if known.model else ()
    for name in sorted(m.free(form).difference(own, known.random), key=lambda name: (not m.is_scalar(name), str(name))):
        if not name.is_integer and not (name.is_Symbol and name.is_nonzero):
            gap, left = (m.replace(expr, {name: zero_like(name)}) for expr in (form, sides[0]))
            if known.holds(gap, ZERO) and (any(map(m.is_zero, sides)) or not known.holds(left, ZERO)):
                yield m.Equal(name, zero_like(name))


def _is_absurd(hypothesis: m.Equal, known: Known) -> bool:
    """It cannot hold, or fixes the data or a size other than k, or makes a sum of squares vanish."""
    model, (lhs, rhs) = known.model, hypothesis.operands
    parts = {*parts_of(lhs), *parts_of(rhs)}
    if model and model.q == 1:
        data = model.X, model.X.T, model.s_yy(), model.ss_residual, model.ss_total
        if not parts.isdisjoint([model.n, model.y]) or lhs in data or rhs in data:
            return True
    if all(name.is_integer for name in hypothesis.names) and len(hypothesis.names) < 2:
        return not (model and lhs == model.k) or m.is_zero(rhs)
    if lhs in known.random or (m.is_zero(rhs) and (_is_square_sum(factors(lhs)) or isinstance(lhs, m.Variance))):
        return True
    return m.is_scalar(lhs) and cannot_be_zero(m.minus(lhs, rhs), known.assumptions)


def _from_difference(lhs: Expr, rhs: Expr, known: Known) -> Iterator[m.Equal]:
    """From the most telling to the least: CX = 0, then AB = BA, x̄ = 0, X'X = I, a'X = 0 and λ = 0."""
    gap = m.minus(lhs, rhs)
    form = reduced(gap, known.assumptions)
    if weight(form) > LONGEST_DIFFERENCE:
        return
    in_sums = m.nodes_of((m.Unit, m.Ones, m.Entry), form)
    zeros = _numerators(in_central_moments(in_centred_sums(gap, known) if in_sums else form))
    sums = list(map(_as_words, zeros))
    products = [zero for parts in sums for zero in _zero_products([part.word for part in parts], known)]
    yield from (_equation(zero) for zero in products if ONE not in zero.shape)
    yield from (_equation(zero) for parts in sums for zero in _middle(parts))
    yield from map(_equation, sorted((z for z in zeros if m.is_scalar(z) and m.free(z) != {z}), key=weight))
    yield from _of_matrices(form)
    yield from map(_equation, products)
    yield from _vanishing((lhs, rhs), form, known)


def _terms(*sides: Expr) -> Counter:
    return Counter(likeness(signed(term)[1]) for side in sides for term in terms(side) if not m.is_zero(term))


def _guesses(lhs: Expr, rhs: Expr, known: Known) -> Iterator[Assumption]:
    """They end at the equation itself, since whatever comes after that says less."""
    itself, longest = _terms(lhs, rhs), min(LONGEST, weight(lhs) + weight(rhs))
    names = m.free(m.minus(lhs, rhs)).union(*(fact.names for fact in known.assumptions))  # The core has its own too.
    for guess in takewhile(lambda guess: _terms(*guess.operands) != itself, _from_difference(lhs, rhs, known)):
        if (
            sum(map(weight, guess.operands)) <= longest
            and all(n.is_Symbol or n in names for n in guess.names)
            and not _is_absurd(guess, known)
        ):
            yield guess


def _suffices(lhs: Expr, rhs: Expr, given: Sequence[Assumption], guess: Assumption) -> bool:
    """`provable` is quicker to say no, but gives up where data are hard to find, as they are for S₁₂ = 0."""
    judge = decide if isinstance(guess.operands[0], m.Named) else provable
    return bool(judge(lhs, rhs, supposing(given, guess)))


@lru_cache(maxsize=1 << 10)
def _condition(lhs: Expr, rhs: Expr, given: tuple[Assumption, ...], model: LinearModel | None) -> Assumption | None:
    status = decide(lhs, rhs, given).status
    if status in (PROVED, TESTED):
        return None
    with suppress(Undecided, TooLong, BetahatError, RecursionError):
        defaults = _defaults(m.minus(lhs, rhs), given, model) if model else ()
        # A counterexample rests on two moments, which normal errors can have too.
        defaults = (fact for fact in defaults if status != WRONG or not isinstance(fact, m.IsNormal))
        guesses = chain(defaults, islice(_guesses(lhs, rhs, Known(model, given, defaults=False)), MOST_GUESSES))
        return next((guess for guess in guesses if _suffices(lhs, rhs, given, guess)), None)
    return None


def condition(
    lhs: Any, rhs: Any, assumptions: Sequence[Assumption] = (), model: LinearModel | None = None
) -> Assumption | None:
    """A short hypothesis that suffices for the equation; it need not be necessary. `assumptions` are all in force.

    None if the equation needs none, or if we find only the equation itself or something absurd.
    """
    return _condition(m.written(lhs), m.written(rhs), tuple(assumptions), model)
