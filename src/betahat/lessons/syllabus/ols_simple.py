"""The matrix formula worked out for one predictor, down to the sums that a calculator can do."""

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson, recalled
from betahat.model import Determinant, Expr, LinearModel
from betahat.rewrite import Chain, say
from betahat.rewrite import rules as r


@recalled
def shortcut(m: LinearModel, centred: Expr) -> Chain:
    """A centred sum, such as S_xy, in raw sums."""
    return (
        Chain(centred, m)
        .unfold(centred)
        .apply(r.distribute)
        .apply(r.split_sum, r.pull_constants, r.sum_of_constant, reason="Sum term by term; the means are constants.")
        .apply(r.sum_as_mean, r.merge_scalars, r.scalars_first, routine=False)
        .apply(r.collect)
    )


@recalled
def in_sums(m: LinearModel, product: Expr) -> Chain:
    """X'X or X'y, with sums as entries."""
    return Chain(product, m).apply(r.write_out, routine=False).apply(r.entries_as_sums)


@recalled
def determinant(m: LinearModel) -> Chain:
    """Of X'X, for one predictor and an intercept."""
    return (
        Chain(Determinant(m.X.T * m.X), m)
        .use(in_sums(m, m.X.T * m.X), reason="Put in the entries.")
        .apply(r.expand_determinant)
        .apply(r.sum_as_mean, r.merge_scalars, routine=False)
        .apply(r.factor)
        .use(shortcut(m, m.s_xx()), backwards=True)
    )


@recalled
def inverse(m: LinearModel) -> Chain:
    """Of X'X, for one predictor and an intercept."""
    det = determinant(m)
    return (
        Chain((m.X.T * m.X).inv(), m)
        .use(in_sums(m, m.X.T * m.X), reason="Put in the entries.")
        .apply(r.inverse_2x2)
        .use(det.steps[1].rhs, det.result, reason="The determinant, from above.")
        .apply(r.sum_as_mean, routine=False)
    )


@lesson("ols-simple", "The least-squares line from the matrix formula", place=21, after=["ols"], needs={"k": 1})
def ols_simple(m: LinearModel) -> Items:
    """The estimator for one predictor, entry by entry, down to the slope and the intercept."""
    gram, moments = in_sums(m, m.X.T * m.X), in_sums(m, m.X.T * m.y)
    formula = m.beta_hat.definition
    yield say("With one predictor, {} is small enough to work out by hand. Start with its two products.", formula)
    yield gram
    if not m.intercept:
        yield moments
        yield "Without an intercept both are single numbers, and the inverse is a reciprocal."
        slope = Chain(m.estimate(1), m).becomes(formula, "The matrix formula.")
        slope = slope.use(gram, moments, reason="Put in the two sums.").apply(r.as_fraction)
        yield slope
        yield Result(slope)
        return slope.result
    moments = moments.apply(r.sum_as_mean)
    yield moments

    yield Heading("Centred sums")
    yield "The answer is simplest in terms of the means"
    yield Define(m.x_bar(), m.y_bar)
    yield "and of the sums of squares and products about them, each of which has a short form."
    squares, products = shortcut(m, m.s_xx()), shortcut(m, m.s_xy())
    yield squares
    yield products

    yield Heading("The inverse")
    yield "The inverse of a 2×2 matrix needs its determinant."
    yield determinant(m)
    yield "This is zero only if the predictor takes one value throughout, which full rank rules out."
    yield inverse(m)

    yield Heading("The product")
    yield "Multiply the two factors, and write the raw sums that remain as centred ones."
    estimates = (
        Chain(m.beta_hat, m)
        .unfold(m.beta_hat)
        .use(inverse(m), moments, reason="Put in the two factors.")
        .apply(r.multiply_blocks, routine=False)
        .use(squares.solved_for(m.sum(m.x(m.i) ** 2)), products.solved_for(m.sum(m.x(m.i) * m.y.at(m.i))))
        .apply(r.distribute, r.collect)
        .apply(r.scale_blocks)
    )
    yield estimates
    yield "The second entry is the slope, and it appears again in the first."
    slope = Chain(m.estimate(1), m).use(estimates).apply(r.entries)
    yield Result(slope, Chain(m.estimate(0), m).use(estimates).apply(r.entries).use(slope, backwards=True))
    yield "So the fitted line passes through the point of means."
    return estimates.result
