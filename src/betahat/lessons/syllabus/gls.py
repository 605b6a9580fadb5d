"""Least squares when the errors differ in variance or are correlated, in a known way."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import error_covariance, mean_of, variance_of
from betahat.lessons.syllabus.ols import candidate, expansion, inverted, stationary
from betahat.lessons.topic import lesson
from betahat.model import Equal, LinearModel, PositiveDefinite, Times, Var, Variable, Zeros, gradient
from betahat.model.views import Applied
from betahat.rewrite import Chain, Dimensions, Topic, say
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
    transformed = Chain(Times((G * X).T, G * X).inv() * (G * X).T * G * y, m, root).apply(r.transpose).apply(r.assumed)
    estimator = m.named("beta_hat_GLS", transformed.result)
    mean, spread = mean_of(estimator, m), variance_of(estimator, m)
    yield say("Let the errors be correlated, or differ in variance. For a known matrix {}, assume", Omega)
    yield Assume(error_covariance(m), PositiveDefinite(Omega))
    yield "The generalised least-squares estimator is"
    yield Define(estimator)
    yield Theorem("It is the best linear unbiased estimator, with", mean, spread, name="Aitken")
    yield say(
        "The idea is to transform the model into one with spherical errors. As {} is positive definite, there is a "
        "fixed {} matrix {} with",
        *(Omega, Dimensions(G), G),
    )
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
    yield say(
        "So by {}, the best linear unbiased estimator is the ordinary regression of {} on {}. That is",
        *(Topic("gauss-markov"), G * y, G * X),
    )
    yield transformed
    yield "Its mean and its covariance matrix follow as for any linear estimator."
    yield mean
    yield spread
    yield Result(Chain(estimator, m).unfold(estimator), spread)

    yield Heading("The loss from ordinary least squares")
    D = m.named("D", (X.T * X).inv() * X.T - Times(*transformed.result.args[:-1]))
    yield say("Ordinary least squares is still unbiased, but not efficient. It differs by {}, where", D * y)
    yield Define(D)
    yield (
        Chain(Var(m.beta_hat) - Var(estimator), m)
        .becomes(m.sigma**2 * D * Omega * D.T, say("As {}, the cross terms vanish.", (D * X, "=", Zeros(m.p, m.p))))
        .becomes(Zeros(m.p, m.p), "It is positive semidefinite.", ">=")
    )
    return transformed.result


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
    expanded = expansion(Chain(S, m).unfold(S).becomes(errors.T * W * errors, "Write the sum as a matrix product."))
    slope = Chain(gradient(S, b), m).use(expanded).apply(r.differentiate).merge()
    solved = inverted(stationary(slope, m, "The weighted normal equations."), X.T * W * X)
    estimator = m.named("beta_hat_WLS", solved.result)
    formula = Chain(estimator, m).unfold(estimator)
    spread = (
        variance_of(estimator, m)
        .use(W * m.covariance, m.identity)
        .apply(r.drop_identities, r.cancel_inverses, routine=False)
    )
    yield "Let the errors be uncorrelated, each with a known variance of its own. Assume"
    yield Assume(error_covariance(m))
    yield "A noisy observation should count for less. Weight each square by the reciprocal of its variance:"
    yield Define(S, W)
    yield Theorem("The minimiser of the weighted sum of squares, and its covariance matrix, are", formula, spread)
    yield say("Proceed as in {}.", Topic("ols"))
    yield expanded
    yield "The sum is convex, so its minimum is where the gradient vanishes."
    yield slope
    yield solved
    yield say("This is the estimator of {} for a diagonal covariance matrix. Its variance is", Topic("gls"))
    yield spread
    yield Result(formula, spread)
    yield (
        "The variances need be known only up to a common factor, which cancels in the estimator. That factor then "
        "multiplies this covariance matrix, and must be estimated."
    )
    return solved.result
