"""The t and F statistics. Their algebra and their laws are proved; only the theorems that define the laws are cited."""

from collections.abc import Sequence

import sympy as sp

from betahat.lessons.derivation import Assume, Cited, Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.linear_estimators import NORMAL, normality, spherical_normal
from betahat.lessons.syllabus.sums_of_squares import quadratic_forms
from betahat.lessons.syllabus.unbiasedness import sampling_error
from betahat.model import (
    Assumption,
    ChiSquare,
    Cov,
    Equal,
    Expr,
    FisherF,
    LinearModel,
    PositiveDefinite,
    StudentT,
    Trace,
    Variable,
    Zeros,
    replace,
    sqrt,
    written,
)
from betahat.rewrite import Chain, Dimensions, Distribution, Step, Topic, Words, normal, say
from betahat.rewrite import rules as r
from betahat.typeset.symbols import SLOPE


def _law(statistic: Expr, law: Distribution, m: LinearModel, assume: Sequence[Assumption] = ()) -> Step:
    return Step(statistic, "~", law, Words("By the theorem."), (*m.assumptions, *assume))


@lesson("t-test", "The t statistic", place=52, after=["variance"], needs=NORMAL, spare=1)
def t_test(m: LinearModel) -> Items:
    """An estimate minus its coefficient, over its standard error, has a t distribution."""
    j = 1 if m.k.is_Integer else SLOPE
    place, spare, variance = j + int(m.intercept), written(m.n - m.p), m.sigma**2
    c = m.named("c", (m.X.T * m.X).inv().at(place, place))
    miss = m.estimate(j) - m.coefficient(j)
    z = m.named("z", miss / sqrt(variance * c))
    t = m.named("t", z / sqrt(m.ss_residual / variance / spare))

    yield "The estimator is linear in the errors, so with normal errors it is normal."
    yield normal(m.beta_hat, m)
    yield say("To standardise one estimate, such as {}, take its diagonal entry of the inverse:", m.estimate(j))
    yield Define(c, z)
    standard = normal(z, m, reason="A normal variable, less its mean, over its standard deviation.")
    yield standard

    yield Heading("An unknown variance")
    yield say(
        "{} needs {}, which is unknown. The residuals estimate it, and are uncorrelated with the estimator.",
        z,
        variance,
    )
    uncorrelated = (
        Chain(Cov(m.beta_hat, m.residuals), m)
        .use(Equal(m.beta_hat, m.beta_hat.definition), Equal(m.residuals, m.residual_maker * m.y))
        .apply(r.variance_of_linear)
        .apply(r.known_moments, r.scalars_first, r.drop_identities)
        .apply(r.transpose)
        .apply(r.annihilate, routine=False)
    )
    yield uncorrelated
    M = m.residual_maker
    quadratic = [(m.ss_residual, "=", m.epsilon.T * M * m.epsilon), (M.T * M, "=", M), (Trace(M), "=", spare)]
    yield Cited(
        (
            "Jointly normal vectors that are uncorrelated are independent. A quadratic form in standard normal "
            "variables whose matrix is symmetric and idempotent is chi-squared, with its trace as degrees of freedom."
        ),
        hypotheses=[spherical_normal(m), uncorrelated, *quadratic],
    )
    yield say("So {} is independent of {}, and", z, m.ss_residual)
    yield _law(m.ss_residual / variance, ChiSquare(spare), m)
    yield say("Divide {} by the root of this over its degrees of freedom, and {} cancels.", z, m.sigma)
    ratio = (
        Chain(t, m)
        .unfold(t)
        .becomes(z / sqrt(m.s_squared / variance), say("Definition of {}.", m.s_squared))
        .unfold(z)
        .becomes(miss / sqrt(m.s_squared * c), say("Cancel {}.", m.sigma))
    )
    yield ratio
    yield Result(ratio)
    yield Cited(
        "A standard normal variable over the root of an independent chi-squared one, divided by its degrees of "
        "freedom, has Student's distribution.",
        hypotheses=[standard, uncorrelated],
    )
    yield _law(t, StudentT(spare), m)
    yield "The denominator is the standard error. To test a value of the coefficient, put it in the numerator."
    return replace(ratio.result, {SLOPE: m.j})


@lesson("f-test", "The F statistic", place=54, after=["t-test", "sums-of-squares"], needs=NORMAL, spare=1)
def f_test(m: LinearModel) -> Items:
    """The test of several linear restrictions at once, and of the regression as a whole."""
    q = sp.Symbol("q", integer=True, positive=True) if m.p != 1 else sp.S.One
    X, G, c = m.X, Variable("G", q, m.p), Variable("c", q)
    inverse, spare = (X.T * X).inv(), written(m.n - m.p)
    null = [Equal(G * m.beta, c), PositiveDefinite(G * inverse * G.T)]
    gap, weights = G * m.beta_hat - c, (G * inverse * G.T).inv()
    W = m.named("W", gap.T * weights * gap)
    A = m.named("A", X * inverse * G.T * weights * G * inverse * X.T)

    yield say(
        "Let {} be a fixed {} matrix with independent rows, and let {} be a fixed {} vector. Under "
        "the hypothesis, assume",
        *(G, Dimensions(G), c, Dimensions(c)),
    )
    yield Assume(*null)
    yield say("Then {} differs from {} only by a linear function of the errors.", G * m.beta_hat, c)
    miss = Chain(gap, m, null).use(sampling_error(m)).apply(r.distribute).apply(r.assumed).apply(r.collect)
    yield miss
    yield say("Weighting this difference by {} gives a quadratic form in the errors.", weights)
    yield Define(W, A)
    quadratic = Chain(W, m, null).unfold(W).use(miss, reason="From above.").apply(r.transpose).fold(A)
    yield quadratic
    yield say(
        "Its matrix is symmetric. It is also idempotent, with trace {}, and orthogonal to {}:", q, m.residual_maker
    )
    square = Chain(A * A, m, null).unfold(A).apply(r.cancel_inverses, reason="Cancel the inverses.", routine=False)
    idempotent = square.fold(A)
    rank = (
        Chain(Trace(A), m, null)
        .unfold(A)
        .apply(r.cycle_to_cancel, r.cancel_inverses, reason="Cycle the factors and cancel the inverses.")
        .apply(r.trace_of_identity, r.trace_of_scalar)
    )
    orthogonal = Chain(A * m.residual_maker, m, null).unfold(A).apply(r.annihilate, routine=False)
    yield from (idempotent, rank, orthogonal)
    yield "For its distribution, assume also that"
    yield normality(m)
    yield Cited(
        "Quadratic forms in standard normal variables whose matrices are symmetric, idempotent and orthogonal are "
        "independent and chi-squared. The ratio of two, each over its degrees of freedom, has an F distribution.",
        hypotheses=[spherical_normal(m), quadratic, (A.T, "=", A), idempotent, rank, orthogonal],
    )
    yield say(
        "Then {} is chi-squared with {} degrees of freedom, and independent of {}, whose distribution is in {}.",
        *(W / m.sigma**2, q, m.ss_residual, Topic("t-test")),
    )
    yield _law(W / (q * m.s_squared), FisherF(q, spare), m, null)

    yield Heading("The regression as a whole")
    explained = quadratic_forms(m)[m.ss_regression]
    middle, errors = explained.result.args[1], m.y - m.coefficient(0) * m.ones if m.intercept else m.y
    yield say(
        "If every slope is zero, the errors are just {}. Then the explained sum of squares is a form of the same kind.",
        errors,
    )
    form = explained.summary(say("From {}.", Topic("sums-of-squares")))
    yield form.becomes(errors.T * middle * errors, say("Since {}.", (middle * m.ones, "=", Zeros(m.n))))
    yield say(
        "Its matrix is symmetric and idempotent, with {} and {}. So the theorem holds with {} restrictions. "
        "The statistic is a ratio of mean squares, and can be had from {}.",
        *((Trace(middle), "=", m.k), (middle * m.residual_maker, "=", Zeros(m.n, m.n)), m.k, m.r_squared),
    )
    overall = (
        Chain(m.f_statistic, m)
        .becomes((m.ss_regression / m.k) / (m.ss_residual / spare), "The ratio of the mean squares.")
        .becomes((m.r_squared / m.k) / ((1 - m.r_squared) / spare), say("Divide above and below by {}.", m.ss_total))
    )
    yield overall
    yield Result(overall)
    return overall.result
