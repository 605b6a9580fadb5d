"""R² as the square of a correlation."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.topic import lesson, variant
from betahat.model import LinearModel, sqrt
from betahat.model.views import Multiplied
from betahat.rewrite import Chain, Topic, say


@lesson("r-squared", "R² as a squared correlation", place=34, after=["anova"], needs={"intercept": True})
def r_squared(m: LinearModel) -> Items:
    """R² is the squared correlation of the responses with the fitted values."""
    e, level = m.residuals, m.y_bar * m.ones
    observed, fitted = m.y - level, m.fitted - level
    spreads = Multiplied(m.ss_regression, m.ss_total)
    correlation = m.named("r", fitted.T * observed / sqrt(spreads))
    yield say(
        "The residuals sum to zero, so the fitted values have the same mean as the responses. Their sums of squares "
        "about it are {} and {}, and so their correlation with each other is",
        *(m.ss_regression, m.ss_total),
    )
    yield Define(correlation)
    numerator = (
        Chain(fitted.T * observed, m)
        .becomes(fitted.T * (fitted + e), say("Since {}.", (m.y, "=", m.fitted + e)))
        .becomes(fitted.T * fitted + fitted.T * e, "Multiply out.", routine=True)
        .becomes(fitted.T * fitted, say("Since {} and {}.", (m.fitted.T * e, "=", 0), (m.ones.T * e, "=", 0)))
        .fold(m.ss_regression)
    )
    squared = (
        Chain(correlation**2, m)
        .becomes((fitted.T * observed) ** 2 / spreads, "Square the definition.")
        .becomes(m.ss_regression / m.ss_total, "Substitute the numerator, and cancel.")
        .becomes(m.r_squared, say("From {}.", Topic("anova")))
    )
    yield Theorem("The coefficient of determination is the square of this correlation:", squared)
    yield say("The numerator simplifies, by the orthogonality in {}.", Topic("residuals"))
    yield numerator
    yield "Now square."
    yield squared
    yield Result(squared)
    if m.k == 1 or m.k.is_Symbol:
        yield Heading("One predictor")
        yield from _line(variant(m, k=1))
    return squared.result


def _line(m: LinearModel) -> Items:
    slope, i = m.estimate(1), m.i
    squared = Chain(m.r_squared, m).becomes(m.s_xy() ** 2 / (m.s_xx() * m.s_yy()), "Divide by the total.")
    yield Theorem(
        "In simple regression, it is also the squared correlation of the predictor with the response:", squared
    )
    yield "The fitted values are a linear function of the predictor."
    explained = (
        Chain(m.ss_regression, m)
        .becomes(m.sum((m.fitted.at(i) - m.y_bar) ** 2), "Write it as a sum.")
        .use(
            m.fitted.at(i) - m.y_bar, slope * (m.x(i) - m.x_bar()), reason="The line passes through the point of means."
        )
        .becomes(slope**2 * m.s_xx(), say("Factor out the slope; the sum that remains is {}.", m.s_xx()))
        .becomes(m.s_xy() ** 2 / m.s_xx(), say("Since {}.", (slope, "=", m.s_xy() / m.s_xx())))
    )
    yield explained
    yield say("It remains to divide by {}.", (m.ss_total, "=", m.s_yy()))
    yield Result(squared)
