"""Subtracting the means removes the intercept and leaves the slopes."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Result, Theorem
from betahat.lessons.topic import lesson, variant
from betahat.model import Expr, Eye, LinearModel, Ones, Over, Zeros, blocks
from betahat.rewrite import Chain, Solving, say
from betahat.rewrite import rules as r


@lesson("centring", "Centring", place=35, after=["residuals"], needs={"intercept": True})
def centring(m: LinearModel) -> Items:
    """The slopes from the centred data, and the intercept from the means."""
    Z, slopes, means = _parts(m)
    result = (Z.T * m.centering * Z).inv() * Z.T * m.centering * m.y
    # The lines are the same for any k, and quicker to prove for all.
    yield from _lines(m if m.k == 1 else variant(m, k=None))
    return blocks([[m.y_bar - means.T * slopes], [result]])


def _parts(m: LinearModel) -> tuple[Expr, Expr, Expr]:
    """The predictors, their slopes and their means."""
    rest = blocks([[Zeros(1, m.k)], [Eye(m.k)]])
    Z = m.named("Z", m.X * rest)
    return Z, m.named("gamma_hat", rest.T * m.beta_hat), m.named("z_bar", Over(1, m.n) * Z.T * m.ones)


def _lines(m: LinearModel) -> Items:
    C, e, y, ones, constant = m.centering, m.residuals, m.y, m.ones, m.estimate(0)
    Z, slopes, means = _parts(m)
    fit = Solving(y, constant * ones + Z * slopes + e, m, reason="The fitted values plus the residuals.")
    normal = (
        fit.premultiply(C)
        .apply(r.distribute, r.scalars_first)
        .merge(say("Multiply on the left by {}.", C))
        .apply(r.annihilate, r.drop_zeros, routine=False)
        .premultiply(Z.T)
        .apply(r.distribute)
        .merge(say("Multiply on the left by {}.", Z.T))
        .apply(r.annihilate, r.drop_zeros, routine=False)
    )
    solved = (
        Chain(slopes, m)
        .becomes((Z.T * C * Z).inv() * normal.sides[0], say("Multiply on the left by {}.", (Z.T * C * Z).inv()))
        .becomes(((C * Z).T * (C * Z)).inv() * (C * Z).T * (C * y), say("{} is symmetric and idempotent.", C))
    )
    average = Solving(m.y_bar, constant + means.T * slopes, m, reason="The residuals have mean zero.")
    intercept = average.isolate(constant)

    yield say("Partition the model, with {} for the predictors and {} for their slopes.", Z, slopes)
    yield Chain(m.X, m).becomes(blocks([[ones, Z]]), "The column of ones comes first.")
    yield Chain(m.beta_hat, m).becomes(blocks([[constant], [slopes]]), "So does the intercept.")
    yield say("With {} for the matrix of ones, the centring matrix and the means of the predictors are", Ones(m.n, m.n))
    yield Define(C, means)
    yield Theorem(
        say(
            "The slopes are those of the regression of the centred responses {} on the centred predictors {}, and the "
            "fit passes through the point of means:",
            *(C * y, C * Z),
        ),
        *(solved, intercept),
    )
    yield "Centring turns a constant column into zero, and leaves the residuals unchanged, as they have mean zero."
    yield normal
    yield "Solve for the slopes."
    yield solved
    yield "For the intercept, average the first equation instead."
    yield intercept
    yield Result(solved, intercept)
    yield "So adding a constant to a predictor can change the intercept, but no slope."
