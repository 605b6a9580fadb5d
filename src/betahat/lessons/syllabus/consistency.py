"""Least squares in a large random sample: its limit, and the law of its error."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Define, Heading, Result, Theorem
from betahat.lessons.syllabus import t_test
from betahat.lessons.syllabus.large_samples import (
    FOURTH_MOMENTS,
    GROWING,
    VARIANCES,
    central_limit,
    exogeneity,
    large_numbers,
    random_sample,
    slutsky,
    vanishing,
)
from betahat.lessons.syllabus.unbiasedness import sampling_error
from betahat.lessons.topic import lesson
from betahat.model import Assumption, E, Equal, Expr, LinearModel, Normal, Over, PositiveDefinite, Var, sqrt
from betahat.model.views import Applied
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


def _second_moments(m: LinearModel) -> Expr:
    return m.named("Q_XX", E(m.row(m.i) * m.row(m.i).T))


@lesson("consistency", "Consistency", place=90, after=["unbiasedness"], needs=GROWING)
def consistency(m: LinearModel) -> Items:
    """In a large sample the estimator is near the truth, if the errors are uncorrelated with the predictors."""
    X, n, errors, Q = m.X, m.n, m.epsilon, _second_moments(m)
    sample, regular, exogenous = random_sample(X, m.y), PositiveDefinite(Q), exogeneity(m, m.row(m.i))
    yield say(
        "Do more data bring us closer to the truth? An estimator is consistent if it converges in probability to {} "
        "as {} grows. Let {} be random, with the second moments",
        *(m.beta, n, X),
    )
    yield Define(Q)
    yield "The errors need not be normal, nor have a constant variance. Assume only that"
    yield Assume(sample[0], regular, exogenous)
    yield Cited(
        "An average of independent draws from one distribution converges in probability to their mean (the law of "
        "large numbers). A continuous function of averages converges to that function of their limits (Slutsky).",
        provided=[VARIANCES],
    )
    averages = large_numbers(m, X.T * X, sample, Q), large_numbers(m, X.T * errors, sample)
    error = (
        sampling_error(m)
        .summary(say("From {}.", Topic("unbiasedness")))
        .becomes(m.beta + (X.T * X / n).inv() * (X.T * errors / n), say("Divide both products by {}.", n))
    )
    limit = slutsky(error.assuming(regular), *averages)
    consistent = vanishing(limit, exogenous)
    yield Theorem(
        "If the predictors are exogenous (uncorrelated with the errors), least squares is consistent:", consistent
    )
    yield "The estimator depends on the data only through two averages, and each has a limit."
    yield from averages
    yield "The first limit is invertible, and inversion is continuous there."
    yield consistent
    yield Result(consistent)
    yield say(
        "Only the last step used exogeneity. Without it the limit is {}, and no amount of data helps.", limit.result
    )

    yield Heading("The error variance")
    yield "The usual estimate is consistent too. Neither the fitting nor the degrees of freedom matter in the limit."
    M, zero = m.residual_maker, averages[1].start
    yield (
        Chain(m.s_squared, m)
        .becomes(errors.T * M * errors / (n - m.p), say("Since {}.", (m.residuals, "=", M * errors)))
        .becomes(
            Over(n, n - m.p) * (errors.T * errors / n - zero.T * (X.T * X / n).inv() * zero),
            "Multiply out, and write each product as an average.",
        )
        .assuming(*consistent.known.extra)
        .tends_to(E(errors.at(m.i) ** 2), say("The first factor tends to one, and {} to zero.", zero))
    )
    return consistent.result


@lesson("asymptotic-normality", "Asymptotic normality", place=91, after=["consistency"], needs=GROWING)
def asymptotic_normality(m: LinearModel) -> Items:
    """In a large sample the estimator is nearly normal, whatever the distribution of the errors."""
    X, n, errors, Q = m.X, m.n, m.epsilon, _second_moments(m)
    x, error = m.row(m.i), errors.at(m.i)
    sample, regular, exogenous = random_sample(X, m.y), PositiveDefinite(Q), exogeneity(m, x)
    Omega = m.named("Omega_X", E(error**2 * x * x.T))
    yield say(
        "Tests and intervals need the distribution of the estimator, and errors are seldom normal. In a large "
        "sample they need not be. Let {} be random, and write",
        X,
    )
    yield Define(Q, Omega)
    yield say("As in {}, assume that", Topic("consistency"))
    yield Assume(sample[0], regular, exogenous)
    yield Cited(
        say(
            "A sum of {} independent draws with mean zero, divided by {}, converges in distribution to the normal law "
            "with their covariance matrix (the central limit theorem). A factor that converges in probability acts on "
            "that law as a constant (Slutsky).",
            *(n, sqrt(n)),
        ),
        provided=[FOURTH_MOMENTS],
    )
    average, score = large_numbers(m, X.T * X, sample, Q), central_limit(m, X.T * errors, [*sample, exogenous], Omega)
    scaled = (
        Chain(sqrt(n) * (m.beta_hat - m.beta), m)
        .becomes(sqrt(n) * (X.T * X).inv() * X.T * errors, say("From {}.", Topic("unbiasedness")))
        .becomes(average.start.inv() * score.start, say("Divide both products by {}.", n))
    )
    law = slutsky(scaled.assuming(regular), average, score)
    yield Theorem(say("The error of least squares, magnified by {}, is normal in the limit:", sqrt(n)), law)
    yield say("The vectors {} have mean zero, so their covariance matrix is {}.", error * x, Omega)
    yield score
    yield say("The error is this sum times the inverse of an average, which tends to {}.", Q)
    yield law
    yield Result(law)
    yield from _robust(m, Omega, law.known.extra)

    yield Heading("Homoskedastic errors")
    yield "Suppose that the predictors tell nothing about the mean or the variance of the error:"
    classical = Equal(E(error, x), 0), Equal(Var(error, x), m.sigma**2)
    yield Assume(*classical)
    filling = (
        Chain(Omega, m, [*sample, *classical])
        .becomes(E(E(error**2, x) * x * x.T), "Iterated expectations.")
        .becomes(m.sigma**2 * Q, "The inner expectation is a constant.")
    )
    yield filling
    yield "Then the sandwich collapses, and the classical standard errors are right in a large sample."
    sandwich = Chain(law.result.parameters[1], m, [*filling.known.extra, regular])
    yield sandwich.use(filling).apply(r.scalars_first, r.cancel_inverses).merge("One inverse cancels.")
    return law.result


def _robust(m: LinearModel, Omega: Expr, given: tuple[Assumption, ...]) -> Items:
    x, error, residual = m.row(m.i), m.epsilon.at(m.i), m.residuals.at(m.i)
    inverse, gap = (m.X.T * m.X).inv(), m.beta_hat - m.beta

    def weighted(weight: Expr) -> Expr:
        return Over(1, m.n) * m.sum(weight * x * x.T)

    estimate = m.named("Omega_hat_X", weighted(residual**2))
    V = m.named("V_hat", m.n * inverse * estimate * inverse)
    yield Heading("Robust standard errors")
    yield "To use this law we must estimate its variance. Put averages for expectations, and residuals for errors:"
    yield Define(estimate, V)
    yield say(
        "This works because a residual is nearly its error: {}. What the difference adds is made of averages times "
        "entries of {}, which tend to zero.",
        *((residual, "=", error - x.T * gap), gap),
    )
    yield (
        Chain(estimate, m)
        .becomes(weighted(error**2) + weighted((x.T * gap) ** 2 - 2 * error * x.T * gap), "Expand the square.")
        .assuming(*given)
        .tends_to(Omega, "Law of large numbers.")
    )
    slope, coefficient, _ = t_test.slope(m)
    se = Applied(sqrt(V.at(slope.row, slope.row)), "se", slope)
    yield say("The diagonal of {} gives the robust standard errors of {}:", V, Topic("sandwich"))
    yield Define(se)
    yield "With these, a t statistic is compared with the standard normal distribution."
    yield Chain((slope - coefficient) / se, m, given).tends_to(Normal(0, 1), "Slutsky's theorem.")
