"""Instrumental variables, for predictors that are correlated with the errors."""

import sympy as sp

from betahat.lessons.derivation import Assume, Cited, Define, Heading, Items, Result, Theorem
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.large_samples import (
    FOURTH_MOMENTS,
    GROWING,
    central_limit,
    exogeneity,
    large_numbers,
    random_sample,
    slutsky,
    vanishing,
)
from betahat.lessons.syllabus.ols import candidate
from betahat.model import E, Expr, LinearModel, Nonsingular, PositiveDefinite, Row, Variable, replace, sqrt
from betahat.rewrite import Chain, Dimensions, Solving, Topic, say
from betahat.rewrite import rules as r

_LIMITS = Cited(
    say(
        "Averages obey the law of large numbers and the central limit theorem, and their limits combine by Slutsky's "
        "theorem, as in {}.",
        Topic("asymptotic-normality"),
    ),
    provided=[FOURTH_MOMENTS],
)


def _moments(m: LinearModel, z: Expr) -> tuple[Expr, Expr]:
    """Those of the instruments with the predictors, and of the instruments times the error."""
    return m.named("Q_ZX", E(z * m.row(m.i).T)), m.named("Omega_Z", E(m.epsilon.at(m.i) ** 2 * z * z.T))


def _in_errors(chain: Chain, m: LinearModel) -> Chain:
    longer = chain.use(m.y, m.X * m.beta + m.epsilon).apply(r.distribute, r.cancel_inverses)
    return chain.becomes(longer.result, "Substitute the model; the inverse cancels.")


@lesson("instrumental-variables", "Instrumental variables", place=93, after=["consistency"], needs=GROWING)
def instrumental_variables(m: LinearModel) -> Items:
    """A consistent estimator for predictors that are correlated with the errors."""
    X, y, n, errors, b, Z = m.X, m.y, m.n, m.epsilon, candidate(m), Variable("Z", m.n, m.p)
    Q, Omega = _moments(m, Row(Z, m.i))
    sample, exogenous, relevant = random_sample(X, y, Z), exogeneity(m, Row(Z, m.i)), Nonsingular(Q)

    yield say(
        "If {} is random and correlated with the errors, least squares is inconsistent. Let {} be an {} matrix of "
        "instruments, one for each coefficient. A predictor that is exogenous serves as its own. Write",
        *(X, Z, Dimensions(Z)),
    )
    yield Define(Q, Omega)
    yield "Instruments must be exogenous, or uncorrelated with the errors, and relevant to the predictors. Assume that"
    yield Assume(sample[0], exogenous, relevant)
    yield "Least squares makes the residuals orthogonal to the predictors. Make them orthogonal to the instruments."
    solved = (
        Solving(Z.T * (y - X * b), 0, m, [Nonsingular(Z.T * X)], unknowns=b, reason="Exogeneity, in the sample.")
        .apply(r.distribute)
        .isolate(b)
    )
    yield solved
    estimator = m.named("beta_hat_IV", (Z.T * X).inv() * solved.result)
    yield "The solution is the instrumental-variables estimator."
    yield Result(Chain(estimator, m).unfold(estimator))

    yield Heading("In a large sample")
    yield _LIMITS
    averages = large_numbers(m, Z.T * X, sample, Q), large_numbers(m, Z.T * errors, sample)
    inverse = averages[0].start.inv()
    error = _in_errors(Chain(estimator, m).unfold(estimator), m)
    error = error.becomes(m.beta + inverse * averages[1].start, say("Divide both products by {}.", n))
    limit = vanishing(slutsky(error.assuming(relevant), *averages), exogenous)
    score = central_limit(m, Z.T * errors, [*sample, exogenous], Omega)
    scaled = Chain(sqrt(n) * (estimator - m.beta), m).becomes(inverse * score.start, "From above.")
    law = slutsky(scaled.assuming(relevant), averages[0], score)
    yield Theorem("The instrumental-variables estimator is consistent, and normal in the limit:", limit, law)
    yield "Write it in terms of averages, each of which tends to its expectation."
    yield limit
    yield say("Divided by {} instead, the last sum stays random.", sqrt(n))
    yield score
    yield law
    yield say(
        "Weak instruments leave {} nearly singular, which makes this variance large. In a finite sample the estimator "
        "is not unbiased, and need not even have a mean.",
        Q,
    )
    return estimator.definition


@lesson("two-stage", "Two-stage least squares", place=94, after=["instrumental-variables"], needs=GROWING)
def two_stage(m: LinearModel) -> Items:
    """With instruments to spare, regress on the part of the predictors that they explain."""
    X, y, Z = m.X, m.y, Variable("Z", m.n, sp.Symbol("ell", integer=True, positive=True))
    first = m.named("Pi_hat", (Z.T * Z).inv() * Z.T * X)
    P = m.named("P_Z", Z * (Z.T * Z).inv() * Z.T)
    predicted = m.named("X_hat", Z * first)
    estimator = m.named("beta_hat_2SLS", (predicted.T * predicted).inv() * predicted.T * y)
    yield say(
        "Let {} be random and correlated with the errors, and let {} be an {} matrix of instruments. If they outnumber "
        "the coefficients, the residuals cannot be orthogonal to them all, so we combine them. The first stage "
        "regresses each column of {} on {}, which is to project it by {}:",
        *(X, Z, Dimensions(Z), X, Z, P),
    )
    yield Define(first, predicted, P)
    yield say("The second stage regresses {} on these fitted values:", y)
    yield Define(estimator)
    stages = (
        Chain(estimator, m)
        .unfold(estimator)
        .use(predicted, P * X)
        .apply(r.transpose, r.idempotent, reason=say("{} is symmetric and idempotent.", P), routine=False)
    )
    yield "The two stages come down to one formula."
    yield stages
    yield Result(stages)
    yield say(
        "Since {}, this is the estimator of {} with the fitted values as instruments.",
        *((X.T * P, "=", predicted.T), Topic("instrumental-variables")),
    )
    yield from _in_the_limit(m, Z, first, stages)
    yield say(
        "Estimate {} from the residuals {}. Those of the second stage also hold the first stage's, so the standard "
        "errors that it reports are wrong: {}.",
        *(m.sigma**2, y - X * estimator),
        (y - predicted * estimator, "=", y - X * estimator + (X - predicted) * estimator),
    )
    return stages.result


def _in_the_limit(m: LinearModel, Z: Expr, first: Expr, stages: Chain) -> Items:
    X, n, errors, z = m.X, m.n, m.epsilon, Row(Z, m.i)
    (Qzx, Omega), Qzz = _moments(m, z), m.named("Q_ZZ", E(z * z.T))
    Pi = m.named("Pi", Qzz.inv() * Qzx)
    sample, exogenous = random_sample(X, m.y, Z), exogeneity(m, z)
    regular, relevant = PositiveDefinite(Qzz), PositiveDefinite(Pi.T * Qzz * Pi)
    yield Heading("In a large sample")
    yield say("Write {} for the coefficients of the first stage in the population:", Pi)
    yield Define(Qzz, Qzx)
    yield Define(Pi, Omega)
    yield "The instruments must be exogenous, and explain the predictors in independent ways (the rank condition):"
    yield Assume(sample[0], exogenous)
    yield Assume(regular, relevant)
    yield _LIMITS
    zz, zx, ze = (large_numbers(m, Z.T * part, sample, Qzz, Qzx) for part in (Z, X, errors))
    slopes = Chain(first, m).becomes(zz.start.inv() * zx.start, say("Divide both products by {}.", n))
    slopes = slutsky(slopes.assuming(regular), zz, zx).fold(Pi)
    factor = (first.T * zz.start * first).inv() * first.T
    error = _in_errors(stages.summary("From above."), m).becomes(m.beta + factor * ze.start, "Write it in averages.")
    limit = vanishing(slutsky(error.assuming(relevant), slopes, zz, ze), exogenous)
    score = central_limit(m, Z.T * errors, [*sample, exogenous], Omega)
    scaled = Chain(sqrt(n) * (stages.start - m.beta), m).becomes(factor * score.start, "From above.")
    law = slutsky(scaled.assuming(relevant), slopes, zz, score, reason="Central limit theorem, and Slutsky's.")
    yield Theorem("Two-stage least squares is consistent, and normal in the limit:", limit, law)
    yield "The first stage converges, so in the limit it does not matter that it was estimated."
    yield from (slopes, limit, law)
    yield say("Homoskedastic errors put {} in the place of {}, and the variance collapses:", m.sigma**2 * Qzz, Omega)
    sandwich = Chain(replace(law.result.parameters[1], {Omega: m.sigma**2 * Qzz}), m, [*sample, regular, relevant])
    yield sandwich.apply(r.scalars_first, r.cancel_inverses, reason="One inverse cancels.", routine=False)
