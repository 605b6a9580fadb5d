"""Least squares without calculus: by completing the square, and by dropping a perpendicular."""

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.lessons.syllabus.ols import candidate, criterion
from betahat.lessons.syllabus.residuals import orthogonality
from betahat.model import LinearModel, Norm
from betahat.rewrite import Chain, Solving, say
from betahat.rewrite import rules as r


@lesson("ols-square", "Least squares by completing the square", place=26)
def ols_square(m: LinearModel) -> Items:
    """No other coefficients leave a smaller sum of squares, shown without calculus."""
    X, e, b, S = m.X, m.residuals, candidate(m), criterion(m)
    gap = m.named("g", m.beta_hat - b)
    yield "We show directly that nothing beats the estimator. Here it is, with its fitted values and residuals:"
    yield Define(m.beta_hat, m.fitted, e)
    yield "The key is that these residuals are orthogonal to the predictors."
    yield orthogonality(m)
    yield say(
        "Now take any coefficients {}, and write {}. What they miss by comes in two parts.",
        b,
        (gap, "=", gap.definition),
    )
    miss = (
        Chain(m.y - X * b, m)
        .becomes(m.y - X * m.beta_hat + X * m.beta_hat - X * b, say("Subtract and add {}.", X * m.beta_hat))
        .becomes(e + X * gap, say("Definitions of {} and {}.", e, gap))
    )
    yield miss
    yield "In the sum of squares, the products of the two parts vanish."
    yield (
        Chain(S, m)
        .unfold(S)
        .use(miss, reason="From above.")
        .apply(r.transpose, reason="Transpose term by term; a product reverses.")
        .apply(r.distribute)
        .apply(r.annihilate, r.drop_zeros, routine=False)
        .becomes(e.T * e + Norm(X * gap) ** 2, "An inner product of a vector with itself is its squared length.")
        .becomes(e.T * e, "A squared length is never negative.", ">=")
    )
    yield say(
        "The bound is reached only if {} is zero. The columns of {} are independent, so then {} is zero, and {} is {}.",
        *(X * gap, X, gap, b, m.beta_hat),
    )
    return m.beta_hat.definition


@lesson("ols-projection", "Least squares by projection", place=27)
def ols_projection(m: LinearModel) -> Items:
    """The estimator from a right angle, and Pythagoras' theorem."""
    X, y, e, b = m.X, m.y, m.residuals, candidate(m)
    yield say(
        "Think of {} as a point in {} dimensions. As {} varies, the points {} fill a flat space through the origin, "
        "the column space of {}. Least squares asks for its nearest point to {}, and that is the foot of the "
        "perpendicular: what is left over must be at right angles to every column.",
        *(y, m.n, b, X * b, X, y),
    )
    solved = (
        Solving(X.T * (y - X * b), 0, m, unknowns=b, reason="Orthogonal vectors have inner product zero.")
        .apply(r.distribute)
        .isolate(b, reason="These are the normal equations.")
        .premultiply((X.T * X).inv())
        .apply(r.cancel_inverses, routine=False)
    )
    yield solved
    yield Result(Chain(m.beta_hat, m).becomes(solved.result, "Solve the normal equations."))

    yield Heading("The right triangle")
    yield "The foot of the perpendicular holds the fitted values, and the perpendicular itself the residuals:"
    yield Define(m.fitted, e)
    yield say("With {}, they form a right triangle, and Pythagoras' theorem holds.", y)
    yield (
        Chain(y.T * y, m)
        .use(y, m.fitted + e, reason=say("Definition of {}.", e))
        .apply(r.transpose)
        .apply(r.distribute)
        .apply(r.annihilate, r.drop_zeros, routine=False)
    )
    return solved.result
