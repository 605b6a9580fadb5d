"""False laws of means and variances, and their repairs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations

from betahat import model as m
from betahat.checker.mistakes.parts import Change, Context, Site, conforming, split
from betahat.checker.mistakes.rule import law
from betahat.checker.mistakes.rules.slips import change_power, flip_sign
from betahat.model import Expr
from betahat.model.terms import flat_factors, flat_terms, from_factors, is_squared, sign_toggled, square, transposed
from betahat.proof import plausible

Law = Callable[[Expr, Expr], Expr]


def _linear(term: Expr, context: Context) -> tuple[Expr, Expr]:
    """A constant and the random thing that it multiplies, without their sign."""
    parts = [part for part in flat_factors(term) if part != -1]
    first = next((place for place, part in enumerate(parts) if context.is_random(part)), 0)
    rest, scalars = split(parts[first:], lambda part: m.is_scalar(part) and not context.is_random(part))
    return from_factors(scalars + parts[:first]), from_factors(rest)


def _sandwich(constant: Expr, variance: Expr) -> Expr:
    if m.is_scalar(constant) and not isinstance(constant, m.Times):
        return from_factors([square(constant), variance])
    return from_factors([constant, variance, transposed(constant)])


def _random_terms(expr: Expr, context: Context) -> list[Expr]:
    return [term for term in flat_terms(expr) if context.is_random(term)]


def _term_by_term(node: Expr, term: Expr, context: Context, law: Law, within: Law = _sandwich) -> Expr:
    """The variance of one term with no covariances. Constants come out by `law`, and under a sum by `within`."""
    constant, random = _linear(term, context)
    if isinstance(random, m.SumOver):
        each = (_term_by_term(node, part, context, within) for part in _random_terms(random.body, context))
        variance = random.with_operands(m.plus(*each))
    else:
        variance = m.Variance(random, *node.given)
    return variance if constant == 1 else law(constant, variance)


def _variances(node: Expr, context: Context, *laws: Law) -> Expr:
    return m.plus(*(_term_by_term(node, term, context, *laws) for term in _random_terms(node.arg, context)))


_FALSE_LAWS: tuple[Law, ...] = (
    lambda constant, variance: from_factors([constant, variance]),
    lambda constant, variance: from_factors([transposed(constant), variance, constant]),
    lambda constant, variance: from_factors([constant, variance, constant]),
    lambda constant, variance: from_factors([constant, transposed(constant), variance]),
    lambda constant, variance: from_factors([transposed(constant), constant, variance]),
)


def complete_sandwich(site: Site, context: Context) -> Iterator[Expr]:
    parts = flat_factors(site.node) if isinstance(site.node, (m.Times, m.Over)) else []
    for place, part in enumerate(parts) if context.has(m.Variance) else ():
        if isinstance(part, m.Variance):
            others = [each for each in parts[:place] + parts[place + 1 :] if each != -1]
            for constant in (from_factors(parts[:place]), from_factors(others)) if others else ():
                yield from conforming(_sandwich, constant, part)


@law(
    70,
    "var-of-linear-map",
    "a constant comes out of a variance twice: Var(Ay) = A Var(y) A'",
    "Var(Ay) = A Var(y), or Var(cy) = c Var(y)",
    repair=complete_sandwich,
    mend=change_power,
)
def constant_out_of_variance(site: Site, context: Context) -> Iterator[Change]:
    node = site.node
    if isinstance(node, m.Variance):
        right = _variances(node, context, _sandwich)
        mixed = [*((law, law) for law in _FALSE_LAWS), (_FALSE_LAWS[0], _sandwich), (_sandwich, _FALSE_LAWS[0])]
        for wrong in dict.fromkeys(each for laws in mixed for each in conforming(_variances, node, context, *laws)):
            if wrong != right and not plausible(wrong, right, context.assumptions):
                yield Change(wrong, right)


def _signed_variances(node: Expr, context: Context) -> tuple[list[Expr], list[Expr]]:
    found = _random_terms(node.arg, context) if isinstance(node, m.Variance) else []
    return found, [_term_by_term(node, term, context, _sandwich) for term in found]


def _expanded(node: Expr, found: list[Expr], variances: list[Expr], context: Context) -> Expr:
    """The variances with those covariances that are not zero."""
    crosses = []
    for first, second in combinations(found, 2):
        minus = isinstance(first, m.Negated) != isinstance(second, m.Negated)
        a, b = (sign_toggled(term) if isinstance(term, m.Negated) else term for term in (first, second))
        one, other = m.Covariance(a, b, *node.given), m.Covariance(b, a, *node.given)
        if not plausible(one, 0, context.assumptions):
            crosses += [
                sign_toggled(each) if minus else each
                for each in ([m.times(2, one)] if m.is_scalar(one) else [one, other])
            ]
    return m.plus(*variances, *crosses)


def add_variance(site: Site, context: Context) -> Iterator[Expr]:
    difference = context.has(
        m.Covariance, lambda node: any(isinstance(term, m.Negated) for term in flat_terms(node.arg))
    )
    if difference and isinstance(site.node, m.Negated) and isinstance(flat_factors(site.node)[-1], m.Variance):
        yield site.node.arg


@law(
    80,
    "var-of-difference",
    "variances add, even when the terms are subtracted",
    "Var(u − v) = Var(u) − Var(v)",
    repair=add_variance,
    mend=flip_sign,
)
def subtract_variances(site: Site, context: Context) -> Iterator[Change]:
    found, variances = _signed_variances(site.node, context)
    if any(isinstance(term, m.Negated) for term in found):
        signed = (
            sign_toggled(v) if isinstance(term, m.Negated) else v for term, v in zip(found, variances, strict=True)
        )
        yield Change(m.plus(*signed), _expanded(site.node, found, variances, context))


@law(
    90,
    "dropped-covariance",
    "these terms are correlated, so their covariance belongs in the variance",
    "Var(y − ŷ) = Var(y) + Var(ŷ)",
)
def add_variances(site: Site, context: Context) -> Iterator[Change]:
    found, variances = _signed_variances(site.node, context)
    if len(found) > 1 or any(isinstance(_linear(term, context)[1], m.SumOver) for term in found):
        yield Change(m.plus(*variances), _expanded(site.node, found, variances, context))


@law(
    100,
    "constant-out-of-cov",
    "a constant comes out of a covariance once, on its own side",
    "Cov(cu, v) = c² Cov(u, v)",
    mend=change_power,
)
def constant_out_of_covariance(site: Site, context: Context) -> Iterator[Change]:
    node = site.node
    if type(node) is m.Covariance:
        (a, u), (b, v) = (_linear(side, context) for side in node.args[:2])
        sign = [part for side in node.args[:2] for part in flat_factors(side) if part == -1]
        inner = m.Covariance(u, v, *node.given)
        right = from_factors([*sign, a, inner, transposed(b)])
        for parts in ([a, b, a, b, inner], [inner], [a, inner], [inner, transposed(b)], [a, inner, b], [a, b, inner]):
            yield from (Change(wrong, right) for wrong in conforming(from_factors, sign + parts) if wrong != right)


def square_inside(site: Site, _: Context) -> Iterator[Expr]:
    node = site.node
    if is_squared(node) and isinstance(node.base, m.Expectation):
        yield m.Expectation(square(node.base.arg), *node.base.given)
    if isinstance(node, m.Expectation) and is_squared(node.arg):
        yield square(m.Expectation(node.arg.base, *node.given))


@law(
    110,
    "expectation-of-square",
    "the mean of a square or a product is not the square or product of the means",
    "E(u²) = (E u)²",
    repair=square_inside,
)
def mean_of_each(site: Site, context: Context) -> Iterator[Change]:
    node = site.node
    parts = flat_factors(node.arg) if isinstance(node, m.Expectation) else []
    random = [part for part in parts if context.is_random(part)]
    if len(random) < 2 and not any(isinstance(part, m.Power) for part in random):
        return

    def mean(part: Expr) -> Expr:
        if isinstance(part, (m.Power, m.Transposed)):
            return part.with_operands(mean(part.args[0]), *part.args[1:])
        return m.Expectation(part, *node.given)

    wrong = from_factors([mean(part) if part in random else part for part in parts])
    own = node.arg.base if is_squared(node.arg) else parts[0]
    if m.shape(own)[1] == 1 and (is_squared(node.arg) or parts == [own, transposed(own)]):
        variance = m.Variance(own, *node.given)
        yield from (Change(half, m.Plus(variance, wrong)) for half in (wrong, variance))
    else:
        yield Change(wrong, node)
