"""Least squares when the errors differ in variance or are correlated, in a known way."""

from betahat.lessons.derivation import Assume, Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.linear_estimators import error_covariance, mean_of, variance_of
from betahat.lessons.syllabus.ols import candidate
from betahat.model import Equal, LinearModel, PositiveDefinite, Times, Var, Variable, Zeros, gradient
from betahat.model.views import Applied
from betahat.rewrite import Chain, Dimensions, Solving, Topic, say
from betahat.rewrite import rules as r


@lesson(
    "gls",
    "Generalised least squares",
    place=70,
    after=["gauss-markov"],
    needs={"errors": "general", "regressors": "fixed"},
)
def gls(m: LinearModel) -> Items:
    """The best linear unbiased estimator when the errors have any known covariance."""
    X, y, Omega, G = m.X, m.y, m.Omega, Variable("G", m.n, m.n)
    root = [Equal(G.T * G, Omega.inv())]
    yield say("Let the errors be correlated, or differ in variance. For a known matrix {}, assume", Omega)
    yield Assume(error_covariance(m), PositiveDefinite(Omega))
    yield say("The inverse of such a matrix has a square root. Let {} be a fixed {} matrix with", G, Dimensions(G))
    yield Assume(*root)
    yield say("Multiplying the model by {} leaves errors that are uncorrelated, with equal variances.", G)
    yield (
        Chain(Var(G * m.epsilon), m, root)
        .apply(r.variance_of_linear)
        .apply(r.known_moments, r.scalars_first)
        .use(Omega, (G.T * G).inv())
        .apply(r.invert_product, routine=False)
        .apply(r.cancel_inverses, reason="Cancel the inverses.", routine=False)
    )

    yield Heading("The estimator")
    yield say("So regress {} on {} by ordinary least squares.", G * y, G * X)
    transformed = m.named("beta_hat_GLS", Times((G * X).T, G * X).inv() * (G * X).T * G * y)
    formula = Chain(transformed, m, root).unfold(transformed).apply(r.transpose).apply(r.assumed)
    yield formula
    estimator = m.named("beta_hat_GLS", formula.result)
    yield "The root has dropped out. The estimator is unbiased, and its variance is as simple as before."
    yield mean_of(estimator, m)
    spread = variance_of(estimator, m)
    yield spread
    yield Result(formula, spread)
    D = m.named("D", (X.T * X).inv() * X.T - Times(*formula.result.args[:-1]))
    yield say(
        "The transformed model meets the conditions of {}, so no linear unbiased estimator does better. Ordinary least "
        "squares is one of them. It differs by {}, where",
        *(Topic("gauss-markov"), D * y),
    )
    yield Define(D)
    yield (
        Chain(Var(m.beta_hat) - Var(estimator), m)
        .becomes(m.sigma**2 * D * Omega * D.T, say("As {}, the cross terms vanish.", (D * X, "=", Zeros(m.p, m.p))))
        .becomes(Zeros(m.p, m.p), "In the semidefinite order.", ">=")
    )
    return formula.result


@lesson(
    "wls",
    "Weighted least squares",
    place=71,
    after=["ols", "gls"],
    spare=1,
    needs={"errors": "heteroskedastic", "regressors": "fixed"},
)
def wls(m: LinearModel) -> Items:
    """Each observation is weighted by the reciprocal of its error variance."""
    X, y, b = m.X, m.y, candidate(m)
    W, errors = m.named("W", m.covariance.inv()), y - X * b
    S = Applied(m.sum((y.at(m.i) - m.row(m.i).T * b) ** 2 / m.variances.at(m.i)), "criterion", b)
    yield "Let the errors be uncorrelated, each with a known variance of its own. Assume"
    yield Assume(error_covariance(m))
    yield "A noisy observation should count for less. Weight each square by the reciprocal of its variance, using"
    yield Define(W)
    expanded = (
        Chain(S, m)
        .unfold(S)
        .becomes(errors.T * W * errors, "Write the sum as a matrix product.")
        .apply(r.transpose, r.distribute, reason="Multiply out.")
        .apply(r.match_transposes, r.collect)
    )
    yield expanded
    yield say("The minimum is found as in {}.", Topic("ols"))
    slope = Chain(gradient(S, b), m).use(expanded, reason="Use the expanded form.").apply(r.differentiate)
    yield slope
    solved = (
        Solving(slope.result, 0, m, unknowns=b, reason="Set the gradient to zero.")
        .divide(2)
        .isolate(b, reason="The weighted normal equations.")
        .premultiply((X.T * W * X).inv())
        .apply(r.cancel_inverses, routine=False)
    )
    yield solved
    estimator = m.named("beta_hat_WLS", solved.result)
    yield "This is generalised least squares for a diagonal covariance matrix."
    yield Define(estimator)
    spread = (
        variance_of(estimator, m)
        .use(W * m.covariance, m.identity)
        .apply(r.drop_identities, r.cancel_inverses, routine=False)
    )
    yield spread
    yield Result(spread)
    yield (
        "The variances need be known only up to a common factor, which cancels in the estimator. That factor then "
        "multiplies this covariance matrix, and must be estimated."
    )
    return solved.result
