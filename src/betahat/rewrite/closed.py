"""The closed form of an expression: the shortest way that we find to write its normal form, in named quantities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

from betahat.errors import BetahatError
from betahat.model import (
    Assumption,
    Entry,
    Expectation,
    Expr,
    LinearModel,
    Node,
    Plim,
    Plus,
    Variance,
    free,
    is_scalar,
    nodes_of,
    shape,
    subexpressions,
    text,
    to_sympy,
    written,
)
from betahat.model.algebra import is_zero, zero_like
from betahat.model.meanings import folded
from betahat.model.operators import Moment
from betahat.model.terms import NAMES, children, is_inverse, parts_of
from betahat.proof import Undecided, decide, normal_form
from betahat.proof.ratio import Ratio
from betahat.proof.verdict import WRONG
from betahat.rewrite import rules as r
from betahat.rewrite.central import in_central_moments
from betahat.rewrite.cost import cost, has_operators, weight
from betahat.rewrite.fits import of_other_fits
from betahat.rewrite.groups import vocabularies
from betahat.rewrite.known import Known
from betahat.rewrite.matching import put, unfolded
from betahat.rewrite.names import name_quantities
from betahat.rewrite.readable import readable
from betahat.rewrite.rule import TooLong, rewrite
from betahat.rewrite.scalars import Fractions
from betahat.rewrite.schedule import ALWAYS, TIDY
from betahat.rewrite.steps import Step
from betahat.rewrite.words import Distribution, Words

MOST_PREDICTORS = 3  # For a result in sums over the observations.
MOST_NAMES = 2  # Optional quantities in one result.
BEAM = 3  # The shortest forms, which go on to take another name.
SHORT = 1  # A form that costs no more than this ends the search.
SHORT_MATRIX = 8
READABLE = 40  # The weight up to which the names of other fits are opened.
MOST_WEIGHT = 2000

Substitutions = list[tuple[int, Ratio]]  # Atoms, by their numbers, with what to put for them.


@lru_cache(maxsize=1 << 10)
def reduced(expr: Expr, assumptions: tuple[Assumption, ...], entries: bool = False) -> Expr:
    found = normal_form(expr, assumptions, entries)
    if weight(found) > MOST_WEIGHT:
        raise TooLong("the normal form is too long to write")
    return found


def _centred(m: LinearModel, in_sums: bool) -> list[Expr]:
    """Means and centred sums, which are always preferred to raw sums."""
    if not m.intercept:
        return [m.y_bar] * (not in_sums)
    predictors = range(1, m.k + 1) if in_sums else ()
    pairs = [m.s_xx(j, l) for j in predictors for l in predictors if j <= l]
    return [*map(m.x_bar, predictors), m.y_bar, *pairs, *map(m.s_xy, predictors)]


def _optional(m: LinearModel, expr: Expr, in_sums: bool) -> list[Expr]:
    """Quantities that are used where they shorten the result."""
    own = [part for part in parts_of(expr) if is_scalar(part) and isinstance(getattr(part, "matrix", part), NAMES)]
    found = [*own, m.ss_residual, m.ss_regression, m.ss_total, m.epsilon.T * m.epsilon, m.s_squared]
    if in_sums and m.k == 1:
        found += [m.estimate(1), m.estimate(0), m.s_yy()] if m.intercept else [m.estimate(1)]
    return list(dict.fromkeys(found))


class _Naming:
    """One normal form as a rational function, whose atoms can be eliminated in favour of names."""

    def __init__(self, known: Known, in_sums: bool) -> None:
        self.known, self.in_sums = known, in_sums
        room = 64 if in_sums and known.model and known.model.k != 1 else 32
        self.fractions = Fractions(lambda atom: readable(atom, known, in_sums), room)

    def value(self, expr: Expr) -> Ratio:
        return self.fractions.read(reduced(expr, self.known.assumptions, self.in_sums))

    def after(self, value: Ratio, substitutions: Substitutions) -> Ratio:
        for variable, new in substitutions:
            value = self.fractions.substituted(value, variable, new)
        return value

    def substitutions(self, name: Expr, zero: Ratio) -> Substitutions:
        """Each atom that the name can take the place of, with its value. `zero` is the name minus its normal form."""
        found = [(self.fractions.atoms[pair[0]], pair) for pair in self.fractions.eliminations(zero)]
        return [pair for atom, pair in found if not atom.is_Symbol and atom != name]

    def centre(self, names: Iterable[Expr]) -> Substitutions:
        done: Substitutions = []
        for name in names:
            zero = self.after(self.fractions.unknown(name) - self.value(name), done)
            raw = [
                pair for pair in self.substitutions(name, zero) if not isinstance(self.fractions.atoms[pair[0]], NAMES)
            ]
            done += raw[:1]
        return done

    def forms(self, expr: Expr) -> Iterator[Expr]:
        value, m, fractions = self.value(expr), self.known.model, self.fractions
        data = frozenset().union(*(free(atom) for atom in fractions.atoms if is_scalar(atom)))
        if m is None or m.q != 1 or data.isdisjoint([m.X, m.y]):
            yield fractions.write(value)
            return
        centring = self.centre(name for name in _centred(m, self.in_sums) if free(name) <= data)
        value = self.after(value, centring)
        yield fractions.write(value)
        zeros = {}
        for name in _optional(m, expr, self.in_sums) if m.y in data else ():
            with suppress(Undecided):
                zeros[name] = self.after(fractions.unknown(name) - self.value(name), centring)
        states: list[tuple[Ratio, Substitutions]] = [(value, [])]
        for _ in range(MOST_NAMES):
            found = [
                (self.after(value, [pair]), [*done, pair])
                for value, done in states
                for name, zero in zeros.items()
                for pair in self.substitutions(name, self.after(zero, done))
                if pair[0] in value.variables
            ]
            distinct = {new.key: (new, done) for new, done in found}
            states = sorted(distinct.values(), key=lambda state: _size(state[0]))[:BEAM]
            yield from (fractions.write(value) for value, _ in states)


def _size(value: Ratio) -> int:
    return sum(1 + sum(map(bool, powers)) for part in (value.num, value.bottom) for powers in part.monoms())


def _regrouped(form: Expr, known: Known) -> Iterator[Expr]:
    """Other ways to write a form, in which a name may come to light."""
    m = known.model
    yield form
    if any(isinstance(part, Plus) for part in parts_of(form)):
        yield r.factor.everywhere(form, known)[0]
        if m and m.hat_matrix in parts_of(form):
            by_residual_maker = put(form, m.hat_matrix, m.identity - m.residual_maker)
            yield rewrite(by_residual_maker, [r.distribute, r.split_trace, r.entries, *TIDY, r.collect], known)[0]


def _named_forms(expr: Expr, known: Known, in_sums: bool) -> Iterator[Expr]:
    with suppress(Undecided, TooLong):
        for form in _Naming(known, in_sums).forms(expr):
            yield from (name_quantities.everywhere(one, known)[0] for one in _regrouped(form, known))


def _needs_no_sums(form: Expr, m: LinearModel) -> bool:
    """Sums are slow to find, and cannot improve on a form without data or on a short matrix such as σ²(X'X)⁻¹."""
    return free(form).isdisjoint([m.X, m.y]) or (int(m.k) > 1 and not is_scalar(form) and cost(form) <= SHORT_MATRIX)


def _grouped_forms(expr: Expr, known: Known) -> Iterator[Expr]:
    """In the counts and means of dummies and groups."""
    for names in vocabularies(expr, known) if is_scalar(expr) else ():
        with suppress(Undecided, TooLong):
            naming = _Naming(known, in_sums=True)
            value, substitutions = naming.value(expr), naming.centre(names)
            form = naming.fractions.write(naming.after(value, substitutions))
            for name in names:  # No sum is left for n₀ to replace, but n − n₁ may be.
                form = put(form, naming.fractions.write(naming.after(naming.value(name), substitutions)), name)
            yield form


def _central_forms(expr: Expr, known: Known) -> Iterator[Expr]:
    if is_scalar(expr) and nodes_of((Moment, Plim), expr):
        with suppress(Undecided, TooLong):
            form = reduced(expr, known.assumptions, True)
            if (central := in_central_moments(form)) != form:
                fractions = Fractions(lambda atom: readable(atom, known, False))
                yield fractions.write(fractions.read(central))


def _suits_sums(expr: Expr, m: LinearModel | None) -> bool:
    return m is not None and m.k.is_Integer and int(m.k) <= MOST_PREDICTORS and m.n not in shape(expr)


def in_centred_sums(expr: Expr, known: Known) -> Expr:
    """The normal form, with x̄, S_xy and the like named. It is not verified."""
    return next(_Naming(known, _suits_sums(expr, known.model)).forms(expr))


def _candidates(expr: Expr, known: Known) -> Iterator[Expr]:
    m = known.model
    if (named := name_quantities.everywhere(expr, known)[0]) != expr:
        yield named
    if m and m.design and (in_columns := folded(expr, m.meanings)) != expr:
        has_moment = any(isinstance(part, Expectation) for part in parts_of(expr))
        yield from (form for form in _candidates(in_columns, known) if has_moment or m.X not in free(form))
    in_matrices = []
    for form in _named_forms(expr, known, in_sums=False):
        in_matrices.append(form)
        yield form
    if all(has_operators(form) for form in in_matrices):
        yield from _central_forms(expr, known)
    if m and _suits_sums(expr, m) and not any(_needs_no_sums(form, m) for form in in_matrices):
        yield from _named_forms(expr, known, in_sums=True)
    with suppress(TooLong):
        yield name_quantities.everywhere(rewrite(expr, [*TIDY, *ALWAYS], known)[0], known)[0]


def _as_written(form: Expr, source: Expr) -> Expr:
    """An inverted sum keeps the order in which the source has it: (X'X + λI)⁻¹, not (λI + X'X)⁻¹."""
    for part in subexpressions(source):
        if is_inverse(part) and isinstance(part.base, Plus):
            form = put(form, part, part)
    return form


@lru_cache(maxsize=1 << 10)
def _closed_form(expr: Expr, m: LinearModel | None, assume: tuple[Assumption, ...]) -> Expr:
    known = Known(m, assume)
    found = list(_grouped_forms(expr, known))
    if isinstance(expr, Entry) and isinstance(expr.matrix, NAMES):  # A coefficient is a difference of means.
        for form in sorted(found, key=cost):
            if cost(form) <= SHORT_MATRIX and known.holds(expr, form):
                return form
    for form in _candidates(expr, known):
        found.append(zero_like(expr) if is_zero(form) else form)
        if cost(form) <= SHORT:
            break
    best = next(form for form in sorted([*found, expr], key=cost) if known.holds(expr, form))
    respelled = _as_written(best, expr)
    return respelled if known.holds(expr, respelled) else best


def closed_form(expr: Expr, known: Known) -> Expr:
    """The expression itself where nothing that is proved equal to it is as short."""
    return _closed_form(expr, known.model, known.extra)


def opening(expr: Expr, known: Known) -> list[Expr]:
    """The names of other fits that are worth opening, outermost first: all, if the closed form is then short."""
    if not of_other_fits(closed_form(expr, known), known):
        return []
    names, opened = [], expr
    while found := of_other_fits(opened, known):
        names.append(found[0])
        opened = unfolded(opened, found[0])
    return names if weight(closed_form(opened, known)) <= READABLE else []


def normal(expr: Any, m: LinearModel | None = None, assume: Iterable[Any] = (), *, reason: str | None = None) -> Step:
    """The step `expr ~ N(mean, variance)`, with both moments worked out."""
    expr, known = written(expr), Known(m, assume)
    law = Distribution("N", closed_form(Expectation(expr), known), closed_form(Variance(expr), known))
    return Step(expr, "~", law, Words(reason or "A linear function of normal errors is normal."), known.assumptions)


def require_value(expr: Expr, known: Known) -> None:
    """Raises `BetahatError` if the expression inverts or divides by something that is proved singular."""
    if (verdict := decide(expr, expr, known.assumptions)).status == WRONG:
        raise BetahatError(f"{text(expr)} has no value: {verdict.message}")


def simplify(expr: Any, m: LinearModel | None = None, assume: Iterable[Any] = ()) -> Expr:
    """The closed form, in the model's named quantities where they fit. It is proved equal to the expression.

    A scalar in sizes and symbols alone is plain SymPy, so that it compares equal to `m.sigma**2` or `m.n - m.p`.
    """
    expr, known = written(expr), Known(m, assume)
    require_value(expr, known)
    found = closed_form(reduce(unfolded, opening(expr, known), expr), known)
    in_symbols = not any(isinstance(part, Node) and not children(part) for part in parts_of(found))
    return to_sympy(found) if in_symbols and is_scalar(found) and cost(found) == weight(found) else found


def for_sympy(node: Expr, tidy: bool) -> Expr:
    """For SymPy's own `simplify` if `tidy`, or else for its `expand`. Past a limit of the core it stays as it is."""
    try:
        return written(simplify(node) if tidy else normal_form(node, ()))
    except Undecided:
        return node
