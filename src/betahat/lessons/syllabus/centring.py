"""Subtracting the means removes the intercept and leaves the slopes."""

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson, variant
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
    yield say(
        "Set the intercept apart. Let {} hold the other columns and {} their slopes, so that we can write", Z, slopes
    )
    yield Chain(m.X, m).becomes(blocks([[ones, Z]]), "The ones come first.")
    yield Chain(m.beta_hat, m).becomes(blocks([[constant], [slopes]]), "So does the intercept.")
    yield say("With {} for a square of ones, this matrix subtracts from each column its mean:", Ones(m.n, m.n))
    yield Define(C)
    yield "So it turns a constant column into zero."
    yield (
        Chain(C * ones, m)
        .unfold(C)
        .apply(r.distribute, r.drop_identities)
        .becomes(ones - Over(1, m.n) * (m.n * ones), say("Each row of {} adds up to {}.", Ones(m.n, m.n), m.n))
        .apply(r.merge_scalars, r.collect, reason="The two terms cancel.")
    )

    yield Heading("The slopes")
    yield "The residuals have mean zero, so centring leaves them alone. They are also orthogonal to the predictors."
    fit = Solving(y, constant * ones + Z * slopes + e, m, reason="The fitted values plus the residuals.")

    centred = fit.premultiply(C).apply(r.distribute, r.scalars_first).apply(r.annihilate, r.drop_zeros, routine=False)
    normal = centred.premultiply(Z.T).apply(r.distribute).apply(r.annihilate, r.drop_zeros, routine=False)
    yield normal
    yield say(
        "Solve for the slopes. They are those of the centred responses {} on the centred predictors {}.", C * y, C * Z
    )
    solved = Chain(slopes, m).becomes(
        (Z.T * C * Z).inv() * normal.sides[0], say("Multiply by {}.", (Z.T * C * Z).inv())
    )
    yield solved.becomes(((C * Z).T * (C * Z)).inv() * (C * Z).T * (C * y), say("{} is symmetric and idempotent.", C))

    yield Heading("The intercept")
    yield say(
        "Average the first equation instead, and write {} for the means of the predictors.",
        (means, "=", means.definition),
    )
    intercept = Solving(m.y_bar, constant + means.T * slopes, m, reason="The residuals have mean zero.").isolate(
        constant
    )
    yield intercept
    yield Result(solved, intercept)
    yield "So shifting a predictor by a constant can change the intercept, but no slope."
