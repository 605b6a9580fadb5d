"""Units that are observed repeatedly, each with an intercept of its own."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import SPHERICAL, mean_of
from betahat.lessons.topic import lesson
from betahat.model import E, Groups, HasMean, LinearModel, PositiveDefinite, Var, Variable
from betahat.rewrite import Chain, Dimensions, Topic, say
from betahat.rewrite import rules as r

NEEDS = SPHERICAL | {"n": None, "intercept": False}


@lesson("fixed-effects", "Fixed effects", place=81, after=["frisch-waugh"], needs=NEEDS)
def fixed_effects(m: LinearModel) -> Items:
    """An intercept for each unit of a panel is removed by subtracting the unit's means."""
    units = Groups(m.n, sp.Symbol("G", integer=True, positive=True))
    X, y, D, M, alpha = m.X, m.y, units.D, units.annihilator, Variable("alpha", units.r)
    truth, indicator = HasMean(y, X * m.beta + D * alpha), units.assumptions[0]
    within_X, within_y = m.named("X_ddot", M * X), m.named("y_ddot", M * y)
    varies = PositiveDefinite(X.T * M * X)

    yield say(
        "In a panel each of {} units, such as firms or people, is observed several times. Units differ in ways that "
        "we cannot measure, so give each an intercept of its own, its fixed effect. Let {} hold these, let {} be the "
        "{} matrix with a dummy for each unit, and let {} be {}, with no column of ones. Assume that",
        *(units.r, alpha, D, Dimensions(D), X, Dimensions(X)),
    )
    yield Assume(indicator, truth)
    yield say("Least squares on {} alone is biased if the predictors are related to the effects.", X)
    yield mean_of(m.beta_hat, m, [truth]).apply(r.distribute, r.cancel_inverses).merge("Substitute the mean.")
    yield say(
        "The remedy is to compare each unit only with itself. A regression on the dummies fits each unit's mean, {}, "
        "so its residuals are the deviations from those means:",
        (units.means(y).at(units.g), "=", units.mean(y)),
    )
    yield Define(units.projection, M)
    yield Define(within_X, within_y)
    yield "A predictor that never changes within a unit is wiped out with the effects. To rule that out, assume that"
    yield Assume(varies)
    estimator = m.named("beta_hat_FE", (within_X.T * within_X).inv() * within_X.T * within_y)
    formula = (
        Chain(estimator, m, [varies])
        .unfold(estimator)
        .unfold(within_X, within_y, routine=True)
        .apply(r.transpose, r.idempotent, reason=say("{} is symmetric and idempotent.", M), routine=False)
    )
    yield "The within estimator regresses the one set of deviations on the other."
    yield formula
    yield Result(formula)
    yield say(
        "By {}, it is also the coefficient of {} in the regression on {} and all the dummies.",
        *(Topic("frisch-waugh"), X, X),
    )

    yield Heading("Its mean and variance")
    mean = (
        Chain(E(estimator), m, [varies, truth])
        .use(formula)
        .apply(r.linearity)
        .merge()
        .apply(r.known_moments)
        .apply(r.distribute, r.cancel_inverses)
        .merge("Substitute the mean; one inverse cancels.")
        .apply(r.annihilate, r.drop_zeros, routine=False)
    )
    spread = (
        Chain(Var(estimator), m, [varies])
        .use(formula)
        .apply(r.variance_of_linear, r.transpose)
        .merge(r.variance_of_linear.reason)
        .apply(r.known_moments, r.scalars_first, r.drop_identities, routine=False)
        .apply(r.idempotent, r.cancel_inverses, reason=say("{} is idempotent; one inverse cancels.", M), routine=False)
    )
    yield Theorem("The within estimator is unbiased, however the effects are related to the predictors:", mean, spread)
    yield "The effects are constant within units, so taking deviations removes them."
    yield from (mean, spread)
    residuals = m.named("residuals_FE", within_y - within_X * estimator)
    left = M - within_X * (within_X.T * within_X).inv() * within_X.T
    yield say("To estimate {}, take the residuals", m.sigma**2)
    yield Define(residuals)
    yield say(
        "They are a projection of {}, as in {}, but each unit's mean costs a degree of freedom.",
        y,
        Topic("error-variance"),
    )
    yield (
        Chain(E(residuals.T * residuals), m, [varies, truth])
        .becomes(m.sigma**2 * left.trace(), "The mean of a quadratic form.")
        .work_out(left.trace(), reason="The trace of a projection is its rank.")
    )
    yield say(
        "A program that is given only the deviations divides by {}, and its standard errors are too small.", m.n - m.p
    )
    return formula.result
