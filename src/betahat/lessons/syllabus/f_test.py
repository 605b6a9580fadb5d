"""The F statistic: a ratio of two independent quadratic forms, each over its degrees of freedom."""

from collections.abc import Sequence

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import NORMAL
from betahat.lessons.syllabus.quadratic_forms import RANK, independent, law, residual_law
from betahat.lessons.syllabus.sums_of_squares import quadratic_forms
from betahat.lessons.syllabus.unbiasedness import sampling_error
from betahat.lessons.topic import lesson
from betahat.model import (
    Assumption,
    ChiSquare,
    Equal,
    Expr,
    FisherF,
    LinearModel,
    Plus,
    PositiveDefinite,
    Trace,
    Variable,
    Zeros,
    written,
)
from betahat.model.views import Bracketed
from betahat.rewrite import Chain, Dimensions, Step, Topic, say
from betahat.rewrite import rules as r

UNDER_THE_HYPOTHESIS = "Substitute the model, under the hypothesis."


class Hypothesis:
    """Rβ = r, with q independent rows. σ² times `spread` is the variance of `gap`."""

    def __init__(self, m: LinearModel) -> None:
        self.R, self.r = R, target = Variable("R", RANK, m.p), Variable("r", RANK)
        self.gap, self.spread = R * m.beta_hat - target, R * (m.X.T * m.X).inv() * R.T
        self.holds, self.full_rank = Equal(R * m.beta, target), PositiveDefinite(self.spread)
        self.sum_of_squares = m.named("SSH", self.gap.T * self.spread.inv() * self.gap)

    def introduced(self, opening: str) -> Items:
        yield say(
            "{} Let {} be a fixed {} vector, and {} a fixed {} matrix of full row rank, so that",
            *(opening, self.r, Dimensions(self.r), self.R, Dimensions(self.R)),
        )
        yield Assume(self.full_rank)


def f_ratio(form: Expr, df: Expr, m: LinearModel, assume: Sequence[Assumption]) -> Step:
    spare = written(m.n - m.p)
    return law((form / df) / (m.ss_residual / spare), FisherF(df, spare), "The definition of F.", m, assume)


def two_forms(form: Expr, df: Expr, m: LinearModel, assume: Sequence[Assumption], null: Assumption) -> Items:
    """Ends a proof of `f_ratio`, once the form is that of a projection with this trace, orthogonal to M."""
    yield say(
        "So the theorems of {} give the form's distribution, and show that it is independent of the residuals.",
        Topic("quadratic-forms"),
    )
    yield law(form / m.sigma**2, ChiSquare(df), "Cochran's theorem.", m, [*assume, null])
    yield independent(Bracketed(form) if isinstance(form, Plus) else form, m.ss_residual, "Craig's theorem.", m, assume)
    yield say(
        "Finally, {}. Divide each by its degrees of freedom, and {} cancels from their ratio.",
        *(residual_law(m).statement, m.sigma**2),
    )


@lesson("f-test", "The F statistic", place=54, after=["quadratic-forms", "sums-of-squares"], needs=NORMAL, spare=1)
def f_test(m: LinearModel) -> Items:
    """The test of several linear restrictions at once, and of the regression as a whole."""
    if m.p != 1:  # One coefficient leaves nothing else to test.
        yield from _linear_hypothesis(m)
        yield Heading("The regression as a whole")
    return (yield from _overall(m))


def _linear_hypothesis(m: LinearModel) -> Items:
    X, M, null = m.X, m.residual_maker, Hypothesis(m)
    SSH, facts, exists = null.sum_of_squares, [null.full_rank, null.holds], [null.full_rank]
    B = m.named("B", X * (X.T * X).inv() * null.R.T)
    A = m.named("A", B * (B.T * B).inv() * B.T)
    statistic = f_ratio(SSH, RANK, m, facts)

    yield from null.introduced(
        "Several claims about the coefficients can be tested at once, as the rows of a matrix equation."
    )
    yield "The null hypothesis is"
    yield Assume(null.holds)
    yield say(
        "The estimates depart from it by {}, whose variance is {}. Weighting the departure by the inverse matrix "
        "gives the sum of squares for the hypothesis,",
        *(null.gap, m.sigma**2 * null.spread),
    )
    yield Define(SSH)
    yield Theorem("Under the null hypothesis, the ratio of the two mean squares has an F distribution:", statistic)
    yield say(
        "By definition, that is the distribution of a ratio of independent chi-squared variables, each over its "
        "degrees of freedom. The work is to write {} as the quadratic form of a projection. Let",
        SSH,
    )
    yield Define(B, A)
    yield say(
        "Under the hypothesis only the errors are left in the departure. Write it and its weight in terms of {}.", B
    )
    gap = (
        Chain(null.gap, m, facts)
        .use(sampling_error(m))
        .apply(r.distribute, r.assumed, r.collect, reason="Multiply out, and use the hypothesis.", routine=False)
        .becomes(B.T * m.epsilon, say("Definition of {}.", B))
    )
    weight = (
        Chain(B.T * B, m)
        .unfold(B)
        .apply(r.transpose)
        .merge(say("Definition of {}.", B))
        .apply(r.cancel_inverses, routine=False)
    )
    yield from (gap, weight)
    yield (
        Chain(SSH, m, facts)
        .becomes(gap.result.T * weight.start.inv() * gap.result, "Substitute both.")
        .apply(r.transpose)
        .fold(A)
    )
    yield say(
        "Now {} is the hat matrix of a regression on the columns of {}. Like any hat matrix it is symmetric and "
        "idempotent, and its trace counts the columns. These lie in the column space of {}, so it is orthogonal to {}.",
        *(A, B, X, M),
    )
    yield Chain(A * A, m, exists).unfold(A).apply(r.cancel_inverses, routine=False).fold(A)
    yield (
        Chain(Trace(A), m, exists)
        .unfold(A)
        .apply(r.cycle_to_cancel, r.cancel_inverses, reason="Cycle the factors and cancel the inverse.", routine=False)
        .apply(r.trace_of_identity)
    )
    yield Chain(M * A, m, exists).unfold(A).apply(r.annihilate, routine=False)
    yield from two_forms(SSH, RANK, m, exists, null.holds)
    yield Result(statistic)
    yield (
        "A false hypothesis tends to raise the numerator and leaves the denominator alone, so we reject it for large "
        "values. With one restriction the ratio is the square of a t statistic."
    )


def _overall(m: LinearModel) -> Items:
    y, errors = m.y, m.epsilon
    mean = m.coefficient(0) * m.ones if m.intercept else Zeros(m.n)
    null = [Equal(m.X * m.beta, mean)]
    explained = quadratic_forms(m)[m.ss_regression]
    middle, statistic = explained.result.args[1], f_ratio(m.ss_regression, m.k, m, null)

    yield "Does any predictor matter at all? The null hypothesis is that every slope is zero:"
    yield Assume(*null)
    yield Theorem(
        say("Under this hypothesis, the ratio of mean squares in {} has an F distribution:", Topic("anova")), statistic
    )
    yield say("The explained sum of squares is a quadratic form in {}, and under the hypothesis one in the errors.", y)
    form = Chain(m.ss_regression, m, null).use(explained, reason=say("From {}.", Topic("sums-of-squares")))
    form = form.use(y, mean + errors if m.intercept else errors, reason=UNDER_THE_HYPOTHESIS)
    yield form.becomes(errors.T * middle * errors, say("Since {}.", (middle * m.ones, "=", Zeros(m.n))))
    yield say(
        "Its matrix was seen there to be a projection. Also {} and {}.",
        *((Trace(middle), "=", m.k), (m.residual_maker * middle, "=", Zeros(m.n, m.n))),
    )
    yield from two_forms(m.ss_regression, m.k, m, [], *null)
    overall = (
        Chain(m.f_statistic, m)
        .becomes(statistic.lhs, "The ratio of the mean squares.")
        .becomes(
            (m.r_squared / m.k) / ((1 - m.r_squared) / written(m.n - m.p)),
            say("Divide numerator and denominator by {}.", m.ss_total),
        )
    )
    yield Result(statistic)
    yield say("This statistic can be computed from {} alone.", m.r_squared)
    yield overall
    return overall.result
