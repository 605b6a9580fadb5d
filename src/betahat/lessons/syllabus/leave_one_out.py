"""The fit without one observation, from the fit with it."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.topic import lesson
from betahat.model import Greater, LinearModel, Nonsingular, Over
from betahat.rewrite import Chain, say


@lesson("leave-one-out", "Leaving one observation out", place=47, after=["leverage"], spare=1)
def leave_one_out(m: LinearModel) -> Items:
    """The error in predicting each observation from the others needs no second fit."""
    X, y, i, omitted = m.X, m.y, m.i, sp.Symbol("(i)")
    x, h, e, inverse = m.row(i), m.hat_matrix.at(i, i), m.residuals.at(i), (X.T * X).inv()
    gram, cross = X.T * X - x * x.T, X.T * y - x * y.at(i)
    given = [Nonsingular(gram), Greater(1 - h, 0)]
    without = m.named("beta_hat", gram.inv() * cross, omitted)
    miss = m.named("residuals", y.at(i) - x.T * without, omitted)

    yield say(
        "A residual flatters the fit, because its own observation helped to choose the coefficients. So take "
        "observation {} out of both sums, fit the others, and predict it:",
        i,
    )
    yield Define(without, miss)
    yield "The other rows determine the coefficients just when its leverage is less than one. Assume that"
    yield Assume(*given)
    product = (
        Chain(X.T * X * without, m, given[:1])
        .becomes(cross + x * x.T * without, "Rearrange.")
        .becomes(X.T * y - x * miss, say("Definition of {}.", miss))
    )
    shift = Chain(without, m, given).becomes(m.beta_hat - inverse * x * miss, say("Multiply by {}.", inverse))
    fixed_point = (
        Chain(miss, m, given)
        .becomes(y.at(i) - x.T * m.beta_hat + x.T * inverse * x * miss, "Put this into its definition.")
        .becomes(e + h * miss, say("The leverage is {}.", (h, "=", x.T * inverse * x)))
    )
    error = Chain(miss, m, given).becomes(e / (1 - h), "Solve.")
    moved = shift.use(error)
    yield Theorem(
        "The prediction error and the new coefficients both follow from the fit to all the data:", error, moved
    )
    yield say(
        "The other rows have the normal equations {}. Keep the whole of {} on the left.",
        (gram * without, "=", cross),
        X.T * X,
    )
    yield product
    yield say("Multiply by {}, to find {}. The prediction error is then on both sides:", inverse, shift.statement)
    yield fixed_point
    yield "Solve for it, and put it back."
    yield Result(error, moved)

    yield Heading("Cross-validation and influence")
    yield say("Cross-validation judges a model by the mean square of these errors. That takes one fit, not {}.", m.n)
    CV = m.named("CV", Over(1, m.n) * m.sum(miss**2))
    yield Chain(CV, m, given).unfold(CV).use(error, reason="By the theorem.")
    yield "Cook's distance measures how far the observation moves the fitted values."
    gap, scale = m.beta_hat - without, m.p * m.s_squared
    cook = m.named("D", gap.T * X.T * X * gap / scale, i)
    yield (
        Chain(cook, m, given)
        .unfold(cook)
        .becomes(h * miss**2 / scale, say("Since {}.", (gap, "=", inverse * x * miss)))
        .becomes(e**2 / scale * (h / (1 - h) ** 2), "By the theorem.")
    )
    yield "An observation is influential when a large residual meets a high leverage."
    return error.result
