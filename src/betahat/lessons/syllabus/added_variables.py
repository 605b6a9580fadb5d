"""Further predictors Z beside X: what leaving them out costs, and how to fit them after X."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Result, Theorem
from betahat.lessons.syllabus.ols import inverted
from betahat.lessons.topic import lesson
from betahat.model import E, Expr, Eye, HasMean, LinearModel, PositiveDefinite, Times, Variable, Zeros, blocks
from betahat.rewrite import Chain, Dimensions, Solving, say
from betahat.rewrite import rules as r

FIXED = {"regressors": "fixed"}


def _further(m: LinearModel) -> Expr:
    return Variable("Z", m.n, sp.Symbol("q", integer=True, positive=True))


@lesson("omitted-variables", "Omitted-variable bias", place=78, after=["unbiasedness"], needs=FIXED)
def omitted_variables(m: LinearModel) -> Items:
    """Leaving out a predictor moves its effect onto those that it is correlated with."""
    X, Z = m.X, _further(m)
    gamma = Variable("gamma", Z.cols)
    truth = HasMean(m.y, X * m.beta + Z * gamma)
    delta = m.named("Delta", (X.T * X).inv() * X.T * Z)

    yield say(
        "Let {} be a fixed {} matrix of further predictors, with a {} vector {} of coefficients. Assume that in truth",
        *(Z, Dimensions(Z), Dimensions(gamma), gamma),
    )
    yield Assume(truth)
    yield say(
        "but that we regress {} on {} alone. The regressions of the omitted predictors on {} have the coefficients",
        *(m.y, X, X),
    )
    yield Define(delta)
    mean = (
        Chain(E(m.beta_hat), m, [truth])
        .unfold(m.beta_hat)
        .apply(r.linearity)
        .apply(r.known_moments)
        .apply(r.distribute)
        .apply(r.cancel_inverses, routine=False)
        .fold(delta)
    )
    yield Theorem(
        "Each estimate picks up the effects of the omitted predictors, in these proportions:",
        mean,
        name="omitted-variable bias",
    )
    yield "Take the expectation under the true model."
    yield mean
    yield Result(mean)
    yield say("The bias vanishes if the omitted predictors have no effect, or if they are orthogonal to {}.", X)
    return mean.result


@lesson("frisch-waugh", "The Frisch–Waugh–Lovell theorem", place=80, after=["ols"], needs=FIXED, spare=1)
def frisch_waugh(m: LinearModel) -> Items:
    """Some coefficients of a regression can be had by first partialling out the other predictors."""
    X, y, Z, H, M = m.X, m.y, _further(m), m.hat_matrix, m.residual_maker
    a, c = Variable("a", m.p), Variable("c", Z.cols)
    independent = PositiveDefinite(Z.T * M * Z)
    errors, both = y - X * a - Z * c, blocks([[X, Z]])
    gamma = m.named("gamma_hat", blocks([[Zeros(Z.cols, m.p), Eye(Z.cols)]]) * (both.T * both).inv() * both.T * y)

    first = Solving(X.T * errors, 0, m, unknowns=a, reason=say("The normal equations for {}.", X))
    first = inverted(first.apply(r.distribute).isolate(a).merge().factor(X.T).merge("Rearrange."), X.T * X)
    left = Chain(errors, m, first.known.extra).use(first).fold(H).merge("From above.")
    left = left.becomes(M * (y - Z * c), say("Since {}.", (M, "=", M.definition)))
    second = Solving(Z.T * left.result, 0, m, [independent], unknowns=c, reason=say("The normal equations for {}.", Z))
    second = inverted(second.apply(r.distribute).isolate(c).merge(), Z.T * M * Z)
    partial = (
        Chain(gamma, m, [independent])
        .becomes(second.result, "The solution.")
        .becomes(Times((M * Z).T, M * Z).inv() * (M * Z).T * M * y, say("{} is symmetric and idempotent.", M))
    )

    yield say(
        "Let {} be a fixed {} matrix of further predictors, and let {} be their coefficients in the regression of {} "
        "on both {} and {}. The matrix {} gives the residuals of a regression on {} alone. For the columns of the two "
        "together to be independent, assume",
        *(Z, Dimensions(Z), gamma, y, X, Z, (M, "=", M.definition), X),
    )
    yield Assume(independent)
    yield Theorem(
        say(
            "These coefficients are also those of the regression of {} on {}, the residuals of {} and {} on {}:",
            *(M * y, M * Z, y, Z, X),
        ),
        partial,
        name="Frisch–Waugh–Lovell",
    )
    yield say(
        "With coefficients {} for {} and {} for {}, the normal equations come in two blocks. Solve the first.",
        a,
        X,
        c,
        Z,
    )
    yield first
    yield say("This eliminates {} from the residuals of the whole regression.", a)
    yield left
    yield "Substitute them into the second block, and solve it."
    yield second
    yield "That has the form of a least-squares estimator."
    yield partial
    yield Result(partial)
    yield "A coefficient is the slope on the part of its predictor that the other predictors do not explain."
    return second.result
