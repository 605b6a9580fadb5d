"""Rules for expectations, variances and covariances."""

from __future__ import annotations

from betahat.model import (
    Covariance,
    Entry,
    Expectation,
    Expr,
    HasCovariance,
    HasMean,
    IsRandom,
    Named,
    Negated,
    Over,
    Plus,
    Power,
    SumOver,
    Times,
    Trace,
    Transposed,
    Variance,
    fresh_index,
    is_scalar,
    minus,
    replace,
    shape,
    times,
)
from betahat.model.algebra import zero_like
from betahat.model.base import ONE, ZERO
from betahat.model.operators import Moment
from betahat.model.terms import (
    commutes,
    factors,
    is_squared,
    negative,
    parts_of,
    product,
    signed,
    terms,
    tidy_transpose,
    total,
)
from betahat.rewrite.known import Known
from betahat.rewrite.monomials import term_of
from betahat.rewrite.rule import Because, rewrite, rule, since
from betahat.rewrite.rules.algebra import collect, drop_identities, drop_zeros, multiplied
from betahat.rewrite.rules.sums import entries, entry_of_product
from betahat.rewrite.words import Aside, say


def _around(expr: Expr, given: tuple[Expr, ...], known: Known) -> tuple[list[Expr], Expr, list[Expr]]:
    """The constant factors on the left, the random middle, and the constant factors on the right."""
    parts = factors(expr)
    random = [place for place, part in enumerate(parts) if known.is_random(part, given)]
    middle = parts[random[0] : random[-1] + 1]
    scalars = [part for part in middle if is_scalar(part) and not known.is_random(part, given)]
    core = times(*(part for part in middle if part not in scalars))
    return [*scalars, *parts[: random[0]]], core, list(parts[random[-1] + 1 :])


@rule("Expectation is linear.", routine=False)
def linearity(node: Expr, known: Known) -> Expr | Because | None:
    if not isinstance(node, Expectation):
        return None
    inner = node.arg

    def mean(part: Expr) -> Expr:
        return Expectation(part, *node.given)

    if not known.is_random(inner, node.given):
        return Because(inner, Aside("A constant is its own mean."))
    if isinstance(inner, Plus):
        return total(map(mean, inner.args), node)
    if isinstance(inner, Negated):
        return negative(mean(inner.arg))
    if isinstance(inner, (SumOver, Transposed)):
        return inner.with_operands(mean(inner.operands[0]))
    if isinstance(inner, Over) and not known.is_random(inner.denominator, node.given):
        return Over(mean(inner.numerator), inner.denominator)
    left, core, right = _around(inner, node.given, known)
    return product(*left, mean(core), *right)


@rule("Expectation and trace are both linear, so they commute.", routine=False)
def swap_trace(node: Expr, known: Known) -> Expr | None:
    if isinstance(node, Expectation) and isinstance(node.arg, Trace):
        return Trace(Expectation(node.arg.arg, *node.given))
    return None


@rule("Iterated expectations.", once=True, routine=False)
def iterated_expectation(node: Expr, known: Known) -> Expr | Because | None:
    """E(v) = E(E(v | X)) and Var(v) = E(Var(v | X)) + Var(E(v | X)), where X is random."""
    if not isinstance(node, Moment) or node.given or any(isinstance(part, Moment) for part in parts_of(node)[1:]):
        return None
    conditions = [fact.variable for fact in known.laws if isinstance(fact, IsRandom)]
    if not conditions or not any(known.is_random(side, conditions) for side in node.args):
        return None
    inner = Expectation(type(node)(*node.args, *conditions))
    if isinstance(node, Expectation):
        return inner
    between = type(node)(*(Expectation(side, *conditions) for side in node.args))
    return Because(inner + between, "The law of total variance.")


def _covariance(first: Expr, second: Expr, given: tuple[Expr, ...]) -> Expr:
    return Variance(first, *given) if first == second else Covariance(first, second, *given)


def _multiplier(expr: Expr, given: tuple[Expr, ...], known: Known) -> tuple[Expr, Expr]:
    """A and v, where the column is Av with A constant."""
    sign, body = signed(expr)
    if isinstance(body, Over) and not known.is_random(body.denominator, given):
        outer, core = _multiplier(body.numerator, given, known)
        return product(sign * ONE, Over(1, body.denominator), outer), core
    left, core, right = _around(body, given, known)
    if shape(core)[1] is not ONE:
        return (
            _multiplier(tidy_transpose(expr), given, known)
            if is_scalar(expr) and shape(core)[0] is ONE
            else (ONE, expr)
        )
    return product(sign * ONE, *right, *left), core


@rule("Adding a constant changes no variance or covariance.", routine=False)
def drop_constants(node: Expr, known: Known) -> Expr | Because | None:
    """Var(c + v) = Var(v), and Var(c) = 0."""
    if not isinstance(node, Covariance):
        return None
    pair, given = node.pair, node.given
    if not all(known.is_random(side, given) for side in pair):
        return Because(zero_like(node), "A constant does not vary.")
    first, second = (total((term for term in terms(side) if known.is_random(term, given)), side) for side in pair)
    fewer = len(terms(first) + terms(second)) < len(terms(pair[0]) + terms(pair[1]))
    return _covariance(first, second, given) if fewer else None


@rule("The variance of a linear transformation.", routine=False)
def variance_of_linear(node: Expr, known: Known) -> Expr | Because | None:
    """Var(Av) = A Var(v) A' and Cov(Au, Bv) = A Cov(u, v) B', for constant A and B."""
    if not isinstance(node, Covariance) or not all(known.is_random(side, node.given) for side in node.pair):
        return None
    pair, given = node.pair, node.given
    (left, first), (right, second) = (_multiplier(side, given, known) for side in pair)
    inner = _covariance(first, second, given)
    if (first, second) == pair:
        return Because(inner, "The covariance of a variable with itself is its variance.")
    if all(map(commutes, factors(signed(left)[1]) + factors(signed(right)[1]))):
        reason = "comes out of a variance squared" if isinstance(node, Variance) else "comes out of a covariance"
        return Because(multiplied(left, right, inner), f"A constant factor {reason}.")
    return product(left, inner, tidy_transpose(right))


@rule("Covariance is linear in each argument.", routine=False)
def split_covariance(node: Expr, known: Known) -> Expr | Because | None:
    if not isinstance(node, Covariance):
        return None
    (first, second), given = node.pair, node.given
    if isinstance(first, Plus) or isinstance(second, Plus):
        parts = [[signed(one), signed(other)] for one in terms(first) for other in terms(second)]
        if isinstance(node, Variance) and is_scalar(node):  # Cov(b, a) is written as Cov(a, b), to be collected.
            order = [signed(term) for term in terms(first)]
            parts = sorted((sorted(part, key=order.index) for part in parts), key=lambda part: part[0] != part[1])
        found = total((product(a * b * ONE, _covariance(u, v, given)) for (a, u), (b, v) in parts), node)
        return collect.everywhere(found, known)[0]
    if isinstance(first, SumOver) and isinstance(second, SumOver) and first.args[2:] == second.args[2:]:
        body = replace(second.body, {second.index: first.index})
        diagonal = first.with_operands(_covariance(first.body, body, given))
        if known.holds(node, diagonal):
            return Because(diagonal, "Different observations are uncorrelated, so only like terms remain.")
    for place, side in enumerate((first, second)):
        if isinstance(side, SumOver):
            index = fresh_index(node, *(other.index for other in (first, second) if isinstance(other, SumOver)))
            sides = [first, second]
            sides[place] = replace(side.body, {side.index: index})
            return SumOver(_covariance(sides[0], sides[1], given), index, side.lower, side.upper)
    return None


@rule("Definition of the variance.", once=True, routine=False)
def variance_definition(node: Expr, known: Known) -> Because | None:
    if not isinstance(node, Covariance):
        return None
    first, second = (minus(side, Expectation(side, *node.given)) for side in node.pair)
    square = Power(first, 2) if first == second and is_scalar(node) else Times(first, tidy_transpose(second))
    name = "variance" if isinstance(node, Variance) else "covariance"
    return Because(Expectation(square, *node.given), f"Definition of the {name}.")


def _quadratic_form(node: Expr, known: Known) -> tuple[Expr, tuple[Expr, ...], Expr] | None:
    """c, the factors of A, and v, where a moment is that of c·v'Av with only v random."""
    term = term_of(node.arg)
    if not is_scalar(node) or len(term.word) < 2 or term.word[0] != Transposed(term.word[-1]):
        return None
    scalar, middle = term.coefficient.expr, term.word[1:-1]
    varies = any(known.is_random(part, node.given) for part in (*middle, scalar))
    return None if varies else (scalar, middle, term.word[-1])


@rule("The mean of a quadratic form is a trace plus the form at the mean.", routine=False)
def quadratic_mean(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Expectation) or not (form := _quadratic_form(node, known)):
        return None
    scalar, middle, vector = form
    mean = Expectation(vector, *node.given)
    return product(scalar, Trace(product(*middle, Variance(vector, *node.given))) + product(mean.T, *middle, mean))


@rule("The variance of a quadratic form in a normal vector.", routine=False)
def quadratic_variance(node: Expr, known: Known) -> Expr | None:
    """Var(v'Av) = 2 tr(AVAV) + 4μ'AVAμ, for a symmetric A."""
    if not isinstance(node, Variance) or not (form := _quadratic_form(node, known)):
        return None
    scalar, middle, vector = form
    mean, spread = Expectation(vector, *node.given), (*middle, Variance(vector, *node.given))
    found = multiplied(
        scalar, scalar, 2 * Trace(product(*spread, *spread)) + 4 * product(mean.T, *spread, *middle, mean)
    )
    return found if known.holds(Plus(node, Negated(found)), ZERO) else None


@rule("The mean of a product is the covariance plus the product of the means.", routine=False)
def mean_of_product(node: Expr, known: Known) -> Expr | None:
    if not isinstance(node, Expectation) or not (pair := _outer(node.arg)):
        return None
    first, second = (Expectation(side, *node.given) for side in pair)
    return _covariance(*pair, node.given) + multiplied(first, tidy_transpose(second))


def _outer(expr: Expr) -> tuple[Expr, Expr] | None:
    """u and v, where the expression is uv' of two columns or scalars."""
    if is_squared(expr) and is_scalar(expr):
        return expr.base, expr.base
    if isinstance(expr, Times) and len(expr.args) == 2 and shape(expr.args[0])[1] is ONE is shape(expr.args[1])[0]:
        return expr.args[0], tidy_transpose(expr.args[1])
    return None


def _source(expr: Expr, known: Known) -> tuple[Expr, Expr] | None:
    """The variable and the mean of something that the assumptions describe: a variable, its error, or an entry."""
    if isinstance(expr, Entry) and (whole := _source(expr.matrix, known)):
        return whole[0], Entry(whole[1], *expr.args[1:])
    for fact in known.laws:
        if isinstance(fact, HasMean):
            if expr == fact.variable:
                return fact.variable, fact.mean
            if isinstance(expr, Named) and expr.definition == minus(fact.variable, fact.mean):
                return fact.variable, zero_like(expr)
    return None


def _assumed_covariance(first: Expr, second: Expr, known: Known) -> Expr | None:
    one, other = _source(first, known), _source(second, known)
    if one is None or other is None or isinstance(first, Entry) != isinstance(second, Entry):
        return None
    if one[0] != other[0]:
        return zero_like(Covariance(first, second))
    for fact in known.laws:
        if isinstance(fact, HasCovariance) and fact.variable == one[0]:
            return Entry(fact.covariance, first.row, second.row) if isinstance(first, Entry) else fact.covariance
    return None


@rule(routine=False)
def known_moments(node: Expr, known: Known) -> Because | None:
    """What the assumptions say outright: E ε = 0, Var y = σ²I, E εᵢ² = σ² and the like."""
    if not isinstance(node, Moment):
        return None
    value = None
    if isinstance(node, Covariance):
        first, second = node.pair
        value = _assumed_covariance(first, second, known)
    elif source := _source(node.arg, known):
        value = source[1]
    elif (pair := _outer(node.arg)) and any(isinstance(getattr(side, "matrix", side), Named) for side in pair):
        value = _assumed_covariance(*pair, known)
    if value is None:
        return None
    if isinstance(value, Entry):
        value = rewrite(value, [entry_of_product, entries, drop_zeros, drop_identities], known)[0]
    conditional = node.given or any(isinstance(fact, IsRandom) for fact in known.laws)
    return since(node, value) if not conditional or known.holds(node, value) else None


@rule(routine=False)
def moment_of_entry(node: Expr, known: Known) -> Because | None:
    """A moment of entries is an entry of the vectors' moment."""
    if not isinstance(node, Moment) or not all(isinstance(side, Entry) for side in node.pair):
        return None
    first, second = node.pair
    if isinstance(node, Expectation):
        whole, place = Expectation(first.matrix, *node.given), first.args[1:]
    else:
        whole, place = _covariance(first.matrix, second.matrix, node.given), (first.row, second.row)
    return Because(Entry(whole, *place), say("It is an entry of {}.", whole))
