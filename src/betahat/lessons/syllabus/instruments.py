"""Instrumental variables, for predictors that are correlated with the errors."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Define, Heading, Result, Theorem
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
from betahat.lessons.syllabus.ols import candidate, inverted
from betahat.lessons.topic import lesson
from betahat.model import E, Expr, LinearModel, Nonsingular, Row, Variable, sqrt
from betahat.rewrite import Chain, Dimensions, Solving, Topic, say
from betahat.rewrite import rules as r

LIMIT_THEOREMS = Cited(
    say(
        "Averages obey the law of large numbers and the central limit theorem, and their limits combine by Slutsky's "
        "theorem, as in {}.",
        Topic("asymptotic-normality"),
    ),
    provided=[FOURTH_MOMENTS],
)


def moments(m: LinearModel, z: Expr) -> tuple[Expr, Expr]:
    """Those of the instruments with the predictors, and of the instruments times the error."""
    return m.named("Q_ZX", E(z * m.row(m.i).T)), m.named("Omega_Z", E(m.epsilon.at(m.i) ** 2 * z * z.T))


def in_errors(chain: Chain, m: LinearModel) -> Chain:
    """Goes on from Ay, where AX = I."""
    chain = chain.use(m.y, m.X * m.beta + m.epsilon).apply(r.distribute, r.cancel_inverses)
    return chain.merge("Substitute the model; the inverse cancels.")


@lesson("instrumental-variables", "Instrumental variables", place=93, after=["consistency"], needs=GROWING)
def instrumental_variables(m: LinearModel) -> Items:
    """A consistent estimator for predictors that are correlated with the errors."""
    X, y, n, errors, b, Z = m.X, m.y, m.n, m.epsilon, candidate(m), Variable("Z", m.n, m.p)
    Q, Omega = moments(m, Row(Z, m.i))
    sample, exogenous, relevant = random_sample(X, y, Z), exogeneity(m, Row(Z, m.i)), Nonsingular(Q)

    yield say(
        "If {} is random and correlated with the errors, least squares is inconsistent. Let {} be an {} matrix of "
        "instruments, one for each coefficient. A predictor that is exogenous serves as its own. Write",
        *(X, Z, Dimensions(Z)),
    )
    yield Define(Q, Omega)
    yield "Instruments must be uncorrelated with the errors (exogeneity), but related to the predictors (relevance):"
    yield Assume(sample[0], exogenous, relevant)
    yield "Least squares makes the residuals orthogonal to the predictors. Make them orthogonal to the instruments."
    solved = (
        Solving(Z.T * (y - X * b), 0, m, [Nonsingular(Z.T * X)], unknowns=b, reason="Exogeneity, in the sample.")
        .apply(r.distribute)
        .isolate(b)
        .merge()
    )
    solved = inverted(solved, Z.T * X)
    yield solved
    estimator = m.named("beta_hat_IV", solved.result)
    yield "The solution is the instrumental-variables estimator."
    yield Result(Chain(estimator, m).unfold(estimator))

    yield Heading("In a large sample")
    yield LIMIT_THEOREMS
    averages = large_numbers(m, Z.T * X, sample, Q), large_numbers(m, Z.T * errors, sample)
    inverse = averages[0].start.inv()
    error = in_errors(Chain(estimator, m).unfold(estimator), m)
    error = error.becomes(m.beta + inverse * averages[1].start, say("Divide both products by {}.", n))
    limit = vanishing(slutsky(error.assuming(relevant), *averages), exogenous)
    score = central_limit(m, Z.T * errors, [*sample, exogenous], Omega)
    scaled = Chain(sqrt(n) * (estimator - m.beta), m).becomes(inverse * score.start, "From above.")
    law = slutsky(scaled.assuming(relevant), averages[0], score)
    yield Theorem("The instrumental-variables estimator is consistent, and normal in the limit:", limit, law)
    yield "Write it in terms of averages, each of which tends to its expectation."
    yield limit
    yield say("Divided by {} instead, the last sum stays random.", sqrt(n))
    yield from (score, law)
    yield say(
        "Weak instruments leave {} nearly singular, which makes this variance large. In a finite sample the estimator "
        "is not unbiased, and need not even have a mean.",
        Q,
    )
    return estimator.definition
