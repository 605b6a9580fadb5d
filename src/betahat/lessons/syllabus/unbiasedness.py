"""The mean of the estimator."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Result, Theorem
from betahat.lessons.topic import lesson, recalled
from betahat.model import E, Expr, LinearModel
from betahat.rewrite import Chain, say
from betahat.rewrite.rules import cancel_inverses, distribute, drop_zeros, known_moments, linearity


def conditioning(m: LinearModel) -> Expr | None:
    """What moments are conditional on."""
    return m.X if m.regressors == "random" else None


@recalled
def sampling_error(m: LinearModel) -> Chain:
    """The estimator as the truth plus a linear function of the errors."""
    return (
        Chain(m.beta_hat, m)
        .unfold(m.beta_hat)
        .use(m.y, m.X * m.beta + m.epsilon, reason="Substitute the model.")
        .apply(distribute)
        .apply(cancel_inverses, routine=False)
    )


@lesson("unbiasedness", "The estimator is unbiased", place=40, after=["ols"])
def unbiasedness(m: LinearModel) -> Items:
    """The least-squares estimator is right on average."""
    given = conditioning(m)
    mean = (
        Chain(E(m.beta_hat, given), m)
        .use(sampling_error(m), reason="From above.")
        .apply(linearity)
        .apply(known_moments, drop_zeros)
    )
    condition = say(" given {}", m.X) if given else ""
    yield Theorem(say("If the errors have mean zero{}, the least-squares estimator is unbiased:", condition), mean)
    yield "Write the estimator in terms of the errors."
    yield sampling_error(m)
    yield say("Given {}, only {} is random." if given else "{} is fixed, so only {} is random.", m.X, m.epsilon)
    yield mean
    if given:
        yield say("This holds whatever {} is, so it also holds on average, provided that the average exists.", m.X)
        mean = Chain(E(m.beta_hat), m).becomes(E(mean.start), "Iterated expectations.").use(mean).apply(linearity)
        yield mean
    yield Result(mean)
    yield "Nothing was assumed about the variances of the errors, their correlations or their distribution."
    return mean.result
