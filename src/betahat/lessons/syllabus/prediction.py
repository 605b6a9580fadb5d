"""Prediction at new values of the predictors, and how far off it may be."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.leverage import distance
from betahat.lessons.syllabus.linear_estimators import SPHERICAL
from betahat.lessons.syllabus.variance import covariance_matrix
from betahat.lessons.topic import lesson, variant
from betahat.model import Cov, E, Expr, HasCovariance, HasMean, LinearModel, Var, Variable, blocks, written
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


def _new_row(m: LinearModel) -> Expr:
    return Variable("x_0", m.p)


def _predicted(m: LinearModel) -> Expr:
    return m.named("y_hat_0", _new_row(m).T * m.beta_hat)


@lesson("prediction", "Prediction", place=45, after=["unbiasedness"], needs={"regressors": "fixed"})
def prediction(m: LinearModel) -> Items:
    """The fitted equation at new values of the predictors."""
    x, predicted = _new_row(m), _predicted(m)
    one = ", with a 1 in front for the intercept" * m.intercept
    yield say("Collect new values of the predictors in a vector {}{}. The prediction there is", x, one)
    yield Define(predicted)
    yield "Like the estimator, it is a linear combination of the observed responses."
    yield Chain(predicted, m).unfold(predicted, m.beta_hat)
    mean = (
        Chain(E(predicted), m)
        .unfold(predicted)
        .apply(r.linearity)
        .use(E(m.beta_hat), m.beta, reason=say("From {}.", Topic("unbiasedness")))
    )
    yield Theorem("If the model also holds at the new values, the prediction is unbiased for the mean response:", mean)
    yield "The new values are constants."
    yield mean
    yield Result(mean)
    if m.intercept and (m.k == 1 or m.k.is_Symbol):
        line, z = variant(m, k=1), Variable("z", 1)
        yield Heading("One predictor")
        yield say("At a new value {}, start from the mean response and follow the slope.", z)
        yield (
            Chain(line.estimate(0) + line.estimate(1) * z, line)
            .use(line.estimate(0), line.y_bar - line.estimate(1) * line.x_bar())
            .becomes(line.y_bar + line.estimate(1) * (z - line.x_bar()), "Factor out the slope.")
        )
    return mean.result


@lesson(
    "prediction-variance", "The variance of a prediction", place=46, after=["prediction", "variance"], needs=SPHERICAL
)
def prediction_variance(m: LinearModel) -> Items:
    """The uncertainty of a mean response, and of a new observation."""
    x, predicted = _new_row(m), _predicted(m)
    error = Variable("epsilon_0", 1)
    facts = [HasMean(error, written(0)), HasCovariance(error, m.sigma**2)]
    response = m.named("y_0", x.T * m.beta + error)
    of_mean = (
        Chain(Var(predicted), m)
        .unfold(predicted)
        .apply(r.variance_of_linear)
        .merge()
        .use(covariance_matrix(m))
        .apply(r.scalars_first)
        .merge(say("From {}.", Topic("variance")))
    )
    miss = (
        Chain(Var(response - predicted), m, facts)
        .becomes(Var(response) + Var(predicted) - 2 * Cov(response, predicted), "The variance of a difference.")
        .becomes(Var(response) + Var(predicted), "The two are uncorrelated.")
        .use((Var(response), "=", m.sigma**2), of_mean, reason="Substitute the two variances.")
        .factor(m.sigma**2)
    )
    yield say("At new values {} of the predictors, the prediction and a new response are", x)
    yield Define(predicted, response)
    yield "The new error is independent of those in the sample, and has the same moments:"
    yield Assume(*facts)
    yield Theorem("The variances of the estimated mean response and of the prediction error are", of_mean, miss)
    yield "The prediction is a linear function of the estimator."
    yield of_mean
    yield "It depends only on the sample, of which the new response is independent, so their variances add."
    yield miss
    yield Result(of_mean, miss)
    yield say("More data can shrink the first variance towards zero, but the second never falls below {}.", m.sigma**2)
    if m.intercept and (m.k == 1 or m.k.is_Symbol):
        line, z = variant(m, k=1), Variable("z", 1)
        yield Heading("One predictor")
        yield say(
            "At a new value {}, the quadratic form in both variances is least where {} is {}.", z, z, line.x_bar()
        )
        yield distance(line, Chain(blocks([[1, z]]) * (line.X.T * line.X).inv() * blocks([[1], [z]]), line), z)
    return of_mean.result
