"""The matrix formula worked out for one predictor, down to the sums that a calculator can do."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.topic import lesson, recalled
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
        .apply(r.split_sum, r.pull_constants, r.sum_of_constant)
        .merge("Multiply out, and sum term by term.")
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
        .use(in_sums(m, m.X.T * m.X))
        .apply(r.expand_determinant)
        .merge()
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
        .use(in_sums(m, m.X.T * m.X))
        .apply(r.inverse_2x2)
        .use(det.steps[0].rhs, det.result)
        .merge()
        .merge("Swap the diagonal entries, negate the others and divide by the determinant.")
        .apply(r.sum_as_mean, routine=False)
    )


@lesson("ols-simple", "The least-squares line from the matrix formula", place=21, after=["ols"], needs={"k": 1})
def ols_simple(m: LinearModel) -> Items:
    """The estimator for one predictor, entry by entry, down to the slope and the intercept."""
    if not m.intercept:
        return (yield from _through_the_origin(m))
    gram, moments = in_sums(m, m.X.T * m.X), in_sums(m, m.X.T * m.y).apply(r.sum_as_mean)
    squares, products = shortcut(m, m.s_xx()), shortcut(m, m.s_xy())
    estimates = (
        Chain(m.beta_hat, m)
        .unfold(m.beta_hat)
        .use(inverse(m), moments, reason="Substitute the two factors.")
        .apply(r.multiply_blocks, routine=False)
        .use(squares.solved_for(m.sum(m.x(m.i) ** 2)), products.solved_for(m.sum(m.x(m.i) * m.y.at(m.i))))
        .apply(r.distribute, r.collect)
        .apply(r.scale_blocks)
        .merge("Multiply out and cancel.")
    )
    slope = Chain(m.estimate(1), m).use(estimates).apply(r.entries).merge()
    intercept = Chain(m.estimate(0), m).use(estimates).apply(r.entries).use(slope, backwards=True).summary("Read off.")

    yield "With one predictor, the estimates can be written in the sample means"
    yield Define(m.x_bar(), m.y_bar)
    yield "and the sums of squares and products about them,"
    yield Define(m.s_xx(), m.s_xy())
    yield Theorem("The slope and the intercept of the least-squares line are", slope, intercept)
    yield say("We work out {} by hand, starting with its two products.", m.beta_hat.definition)
    yield gram
    yield moments

    yield Heading("Centred sums")
    yield "Each centred sum has a computing formula, which links it to these entries."
    yield squares
    yield products

    yield Heading("The inverse")
    yield "The inverse of a 2×2 matrix needs its determinant."
    yield determinant(m)
    yield "This is zero only if the predictor takes one value throughout, which full rank rules out."
    yield inverse(m)

    yield Heading("The product")
    yield "Multiply the two factors, and write the raw sums that remain as centred ones."
    yield estimates
    yield "The second entry is the slope, and it appears again in the first."
    yield Result(slope, intercept)
    yield "So the fitted line passes through the point of means."
    return estimates.result


def _through_the_origin(m: LinearModel) -> Items:
    gram, moments = in_sums(m, m.X.T * m.X), in_sums(m, m.X.T * m.y)
    slope = Chain(m.estimate(1), m).becomes(m.beta_hat.definition, "The matrix formula.")
    slope = slope.use(gram, moments, reason="Substitute the two sums.").apply(r.as_fraction)
    yield Theorem("With one predictor and no intercept, the least-squares slope is", slope)
    yield say("Both products in {} are single numbers.", m.beta_hat.definition)
    yield gram
    yield moments
    yield "So the inverse is a reciprocal."
    yield slope
    yield Result(slope)
    return slope.result
