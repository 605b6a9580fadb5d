"""Further predictors Z beside X: what leaving them out costs, and how to fit them after X."""

import sympy as sp

from betahat.lessons.derivation import Assume, Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.model import E, Expr, HasMean, LinearModel, PositiveDefinite, Times, Variable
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
        "but that we regress {} on {} alone. The bias will depend on the regressions of the omitted columns on {},",
        m.y,
        X,
        X,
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
    errors = y - X * a - Z * c

    yield say(
        "Let {} be a fixed {} matrix of further predictors. Regress {} on both, with coefficients "
        "{} for {} and {} for {}. "
        "For the columns of the two together to be independent, assume",
        *(Z, Dimensions(Z), y, a, X, c, Z),
    )
    yield Assume(independent)
    yield say("The normal equations come in two blocks. Solve the first for {}.", a)
    first = (
        Solving(X.T * errors, 0, m, unknowns=a, reason=say("The normal equations for {}.", X))
        .apply(r.distribute)
        .isolate(a, routine=True)
        .factor(X.T)
        .premultiply((X.T * X).inv())
        .apply(r.cancel_inverses, routine=False)
    )
    yield first
    yield say("With that, the residuals of the whole regression are what {} leaves of {}.", M, y - Z * c)
    left = Chain(errors, m, first.known.extra).use(first, reason="From above.").fold(H)
    left = left.becomes(M * (y - Z * c), say("Take out the common factor; {}.", (M, "=", M.definition)))
    yield left
    yield say("Put them into the second block of the normal equations, and solve it for {}.", c)
    second = (
        Solving(Z.T * left.result, 0, m, [independent], unknowns=c, reason=say("The normal equations for {}.", Z))
        .apply(r.distribute)
        .isolate(c, routine=True)
        .premultiply((Z.T * M * Z).inv())
        .apply(r.cancel_inverses, routine=False)
    )
    yield second

    yield Heading("A regression of residuals on residuals")
    yield say("{} and {} are the residuals from regressions on {}. Regress the one on the other:", M * y, M * Z, X)
    partial = Chain(Times((M * Z).T, M * Z).inv() * (M * Z).T * M * y, m, [independent])
    yield partial.apply(r.transpose).apply(r.idempotent, routine=False)
    yield say(
        "This is {} again. A coefficient is the slope on the part of its predictor that the others do not explain.", c
    )
    return second.result
