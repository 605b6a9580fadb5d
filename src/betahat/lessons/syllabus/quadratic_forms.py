"""Quadratic forms in normal errors: when they are χ², and when they are independent. Every exact test rests on this."""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.anova import degrees_of_freedom
from betahat.lessons.syllabus.linear_estimators import NORMAL, spherical_normal
from betahat.lessons.syllabus.unbiasedness import sampling_error
from betahat.lessons.topic import lesson
from betahat.model import ChiSquare, Cov, Distribution, Equal, Expr, Eye, LinearModel, Trace, Var, Variable, Zeros
from betahat.rewrite import Chain, Dimensions, Known, Step, Topic, Words, say
from betahat.rewrite import rules as r

FROM_THE_FORMS = say("From {}.", Topic("quadratic-forms"))
RANK = sp.Symbol("q", integer=True, positive=True)


def law(statistic: Expr, found: Distribution, reason: str, m: LinearModel | None, assume: Iterable[Any] = ()) -> Step:
    return Step(statistic, "~", found, Words(reason), Known(m, assume).assumptions)


def independent(first: Expr, second: Expr, reason: str, m: LinearModel | None, assume: Iterable[Any] = ()) -> Step:
    return Step(first, "independent", second, Words(reason), Known(m, assume).assumptions)


def residual_law(m: LinearModel) -> Step:
    return law(m.ss_residual / m.sigma**2, ChiSquare(m.n - m.p), FROM_THE_FORMS, m)


@lesson(
    "quadratic-forms", "Quadratic forms in normal errors", place=51, after=["error-variance"], needs=NORMAL, spare=1
)
def quadratic_forms(m: LinearModel) -> Items:
    """When a sum of squares is chi-squared, and when it is independent of an estimate."""
    A = Variable("A", m.n, m.n)
    projection = [Equal(A.T, A), Equal(A * A, A)]
    yield (
        "Tests compare sums of squares, so we need their distributions. By definition, a sum of squares of independent "
        "standard normal variables is chi-squared, with one degree of freedom for each term. "
        "The rest follows from two properties of the normal distribution."
    )
    yield Cited(
        "A linear function of a normal vector is normal. Two such functions are independent if they are uncorrelated.",
        hypotheses=[spherical_normal(m)],
    )
    yield say("Let the fixed {} matrix {} be a projection: symmetric and idempotent.", Dimensions(A), A)
    yield Assume(*projection)
    yield from _chi_squared(m, A, projection)
    yield Heading("Independence")
    yield from _independence(m, A, projection)
    yield Heading("The residual sum of squares")
    return (yield from _residuals(m))


def _chi_squared(m: LinearModel, A: Expr, projection: list[Equal]) -> Items:
    errors, Q = m.epsilon, Variable("Q", m.n, RANK)
    orthonormal, factored = basis = Equal(Q.T * Q, Eye(RANK)), Equal(A, Q * Q.T)
    z, form = m.named("z", Q.T * errors / m.sigma), errors.T * A * errors / m.sigma**2
    chi_squared = law(form, ChiSquare(Trace(A)), "The definition of chi-squared.", m, projection)
    yield Theorem(
        "The quadratic form of a projection is chi-squared, and its degrees of freedom are the trace:",
        chi_squared,
        name="Cochran",
    )
    yield say(
        "Choose an orthonormal basis of the space that {} projects onto, as the columns of the {} matrix {}. "
        "The projection is then the hat matrix of that basis:",
        *(A, Dimensions(Q), Q),
    )
    yield Assume(*basis)
    yield say("Take the coordinates of the errors in this basis, in units of {}.", m.sigma)
    yield Define(z)
    yield "They are normal with mean zero. Because the basis is orthonormal, they are also independent and standard:"
    yield (
        Chain(Var(z), m, basis)
        .becomes(Q.T * Var(errors) * Q / m.sigma**2, r.variance_of_linear.reason)
        .use(Var(errors), m.covariance)
        .becomes(Q.T * Q, "", routine=True)
        .merge(say("Since {}.", (Var(errors), "=", m.covariance)))
        .use(orthonormal)
    )
    yield "The form is the sum of their squares, and the trace counts them."
    yield Chain(form, m, basis).use(factored).becomes(z.T * z, say("Definition of {}.", z)).apply(r.product_as_sum)
    yield (
        Chain(Trace(A), m, basis)
        .use(factored)
        .apply(r.cycle_trace, routine=True)
        .use(orthonormal)
        .apply(r.trace_of_identity)
        .merge(say("Since {}.", (orthonormal.lhs, "=", orthonormal.rhs)))
    )
    yield Result(chi_squared)


def _independence(m: LinearModel, A: Expr, projection: list[Equal]) -> Items:
    B, errors = Variable("B", sp.Symbol("m", integer=True, positive=True), m.n), m.epsilon
    orthogonal, form = Equal(B * A, Zeros(B.rows, m.n)), errors.T * A * errors
    facts = [*projection, orthogonal]
    apart = independent(B * errors, form, "Functions of independent vectors.", m, facts)
    yield say("Let {} be a fixed {} matrix that is orthogonal to the projection:", B, Dimensions(B))
    yield Assume(orthogonal)
    yield Theorem(
        say(
            "The quadratic form is independent of {}, and so of any function of it. In particular, the forms of two "
            "orthogonal projections are independent.",
            B * errors,
        ),
        apart,
        name="Craig",
    )
    yield say("The vectors {} and {} are uncorrelated, and so independent:", B * errors, A * errors)
    yield (
        Chain(Cov(B * errors, A * errors), m, facts)
        .apply(r.variance_of_linear, r.transpose, reason="The covariance of two linear transformations.")
        .apply(r.known_moments, r.scalars_first, r.drop_identities)
        .apply(r.assumed, r.drop_zeros)
    )
    yield say(
        "The form is a function of the second alone, its squared length: {}.",
        (form, "=", (A * errors).T * (A * errors)),
    )
    yield Result(apart)


def _residuals(m: LinearModel) -> Items:
    M, chi_squared = m.residual_maker, residual_law(m)
    apart = independent(m.beta_hat, m.s_squared, "Craig's theorem.", m)
    yield Theorem(
        say(
            "The residual sum of squares is {} times a chi-squared variable. The estimator is independent of it, and "
            "so of {}:",
            m.sigma**2,
            m.s_squared,
        ),
        chi_squared,
        apart,
    )
    yield "It is the form of a projection, so Cochran's theorem applies."
    yield (
        Chain(m.ss_residual, m)
        .unfold(m.ss_residual)
        .use(m.residuals, M * m.epsilon)
        .merge()
        .apply(r.transpose, r.idempotent, reason=say("{} is symmetric and idempotent.", M), routine=False)
    )
    yield degrees_of_freedom(m, M).summary(say("From {}.", Topic("anova")))
    yield say(
        "The estimator {} depends on the errors through {}. Since {}, Craig's theorem applies too.",
        *(sampling_error(m).statement, m.X.T * m.epsilon, (m.X.T * M, "=", Zeros(m.p, m.n))),
    )
    yield Result(chi_squared, apart)
    return chi_squared.lhs
