"""Two-stage least squares, for more instruments than predictors."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.instruments import LIMIT_THEOREMS, in_errors, moments
from betahat.lessons.syllabus.large_samples import (
    GROWING,
    central_limit,
    exogeneity,
    large_numbers,
    random_sample,
    slutsky,
    vanishing,
)
from betahat.lessons.topic import lesson
from betahat.model import E, Expr, LinearModel, PositiveDefinite, Row, Variable, replace, sqrt
from betahat.rewrite import Chain, Dimensions, Topic, say
from betahat.rewrite import rules as r


@lesson("two-stage", "Two-stage least squares", place=94, after=["instrumental-variables"], needs=GROWING)
def two_stage(m: LinearModel) -> Items:
    """With instruments to spare, regress on the part of the predictors that they explain."""
    X, y, Z = m.X, m.y, Variable("Z", m.n, sp.Symbol("ell", integer=True, positive=True))
    P = m.named("P_Z", Z * (Z.T * Z).inv() * Z.T)
    predicted = m.named("X_hat", P * X)
    estimator = m.named("beta_hat_2SLS", (predicted.T * predicted).inv() * predicted.T * y)
    yield say(
        "Let {} be random and correlated with the errors, and let {} be an {} matrix of instruments. If they outnumber "
        "the coefficients, the residuals cannot be orthogonal to them all, so we combine them. The first stage "
        "regresses each column of {} on {}:",
        *(X, Z, Dimensions(Z), X, Z),
    )
    yield Define(P, predicted)
    yield say("The second stage regresses {} on these fitted values. The two come down to one formula.", y)
    stages = (
        Chain(estimator, m)
        .unfold(estimator, reason="The second stage.")
        .unfold(predicted, reason="The first stage.")
        .apply(r.transpose, r.idempotent, reason=say("{} is symmetric and idempotent.", P), routine=False)
    )
    yield stages
    yield Result(stages)
    yield say(
        "Since {}, this is the estimator of {} with the fitted values as instruments. Its residuals are {}. Those of "
        "the second stage have a further term, so the standard errors which that regression reports are wrong: {}.",
        *((X.T * P, "=", predicted.T), Topic("instrumental-variables"), y - X * estimator),
        (y - predicted * estimator, "=", y - X * estimator + (X - predicted) * estimator),
    )
    yield Heading("In a large sample")
    yield from _in_the_limit(m, Z, predicted, stages)
    return stages.result


def _in_the_limit(m: LinearModel, Z: Expr, predicted: Expr, stages: Chain) -> Items:
    X, n, errors, z = m.X, m.n, m.epsilon, Row(Z, m.i)
    (Qzx, Omega), Qzz = moments(m, z), m.named("Q_ZZ", E(z * z.T))
    first, Pi = m.named("Pi_hat", (Z.T * Z).inv() * Z.T * X), m.named("Pi", Qzz.inv() * Qzx)
    sample, exogenous = random_sample(X, m.y, Z), exogeneity(m, z)
    Q = m.named("Q_Pi", Pi.T * Qzz * Pi)
    regular, relevant = PositiveDefinite(Qzz), PositiveDefinite(Q)
    yield "Name the moments of one observation,"
    yield Define(Qzz, Qzx, Omega)
    yield "the first stage's coefficients in the sample and in the population, and the moments of its fitted values:"
    yield Define(first, Pi, Q)
    yield "The instruments must be exogenous, and explain the predictors in independent ways (the rank condition):"
    yield Assume(sample[0], exogenous)
    yield Assume(regular, relevant)
    yield LIMIT_THEOREMS

    zz, zx, ze = (large_numbers(m, Z.T * part, sample, Qzz, Qzx) for part in (Z, X, errors))
    slopes = Chain(first, m).becomes(zz.start.inv() * zx.start, say("Divide both products by {}.", n))
    slopes = slutsky(slopes.assuming(regular), zz, zx).fold(Pi)
    gram = Chain(predicted.T * predicted / n, m).becomes(
        first.T * zz.start * first, say("Since {}.", (predicted, "=", Z * first))
    )
    gram = slutsky(gram, slopes, zz).fold(Q, routine=True)
    factor = gram.start.inv() * first.T
    error = in_errors(stages.summary("From above."), m).becomes(m.beta + factor * ze.start, "Write it in averages.")
    limit = vanishing(slutsky(error.assuming(relevant), gram, slopes, ze), exogenous)
    score = central_limit(m, Z.T * errors, [*sample, exogenous], Omega)
    scaled = Chain(sqrt(n) * (stages.start - m.beta), m).becomes(factor * score.start, "From above.")
    law = slutsky(scaled.assuming(relevant), gram, slopes, score, reason="Central limit theorem, and Slutsky's.")
    yield Theorem("Two-stage least squares is consistent, and normal in the limit:", limit, law)
    yield "The first stage converges, so in the limit it does not matter that it was estimated."
    yield from (slopes, gram)
    yield "The rest is as for one instrument to each coefficient."
    yield from (limit, law)
    yield say("Homoskedastic errors put {} in the place of {}, and the sandwich collapses:", m.sigma**2 * Qzz, Omega)
    sandwich = Chain(replace(law.result.parameters[1], {Omega: m.sigma**2 * Qzz}), m, sample)
    yield sandwich.apply(r.scalars_first).fold(Q).merge().apply(r.cancel_inverses, reason="One inverse cancels.")
