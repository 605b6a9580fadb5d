"""Least squares without calculus: by completing the square, and by dropping a perpendicular."""

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.syllabus.ols import candidate, criterion, inverted
from betahat.lessons.syllabus.residuals import orthogonality
from betahat.lessons.topic import lesson
from betahat.model import LinearModel, Norm
from betahat.rewrite import Chain, Solving, say
from betahat.rewrite import rules as r


@lesson("ols-square", "Least squares by completing the square", place=26)
def ols_square(m: LinearModel) -> Items:
    """No other coefficients leave a smaller sum of squares, shown without calculus."""
    X, e, b, S = m.X, m.residuals, candidate(m), criterion(m)
    gap = m.named("g", m.beta_hat - b)
    split = (
        Chain(m.y - X * b, m)
        .becomes(m.y - X * m.beta_hat + X * m.beta_hat - X * b, say("Subtract and add {}.", X * m.beta_hat))
        .becomes(e + X * gap, say("Definitions of {} and {}.", e, gap))
    )
    bound = (
        Chain(S, m)
        .unfold(S)
        .use(split, reason="From above.")
        .apply(r.transpose, r.distribute, reason="Multiply out.")
        .apply(r.annihilate, r.drop_zeros, routine=False)
        .becomes(e.T * e + Norm(X * gap) ** 2, "An inner product of a vector with itself is its squared length.")
        .becomes(e.T * e, "A squared length is never negative.", ">=")
    )
    yield "The estimator can be verified without calculus. Here it is, with its fitted values and residuals:"
    yield Define(m.beta_hat, m.fitted, e)
    yield say("Any other coefficients {} have the sum of squares", b)
    yield Define(S)
    yield Theorem(
        say("The estimator minimises this sum. For every {}, with equality only at {},", b, m.beta_hat), bound
    )
    yield "The key is that the residuals are orthogonal to the predictors."
    yield orthogonality(m)
    yield say("Write {}, and split the residuals at {} into two parts.", (gap, "=", gap.definition), b)
    yield split
    yield "The two parts are orthogonal, so the cross terms vanish from the sum of squares."
    yield bound
    yield say(
        "Equality holds only if {} is zero. The columns of {} are independent, so then {} is zero, and {} is {}.",
        *(X * gap, X, gap, b, m.beta_hat),
    )
    yield Result(bound)
    return m.beta_hat.definition


@lesson("ols-projection", "Least squares by projection", place=27)
def ols_projection(m: LinearModel) -> Items:
    """The estimator from a right angle, and Pythagoras' theorem."""
    X, y, e, b = m.X, m.y, m.residuals, candidate(m)
    normal = Solving(X.T * (y - X * b), 0, m, unknowns=b, reason="Orthogonal vectors have inner product zero.")
    solved = inverted(normal.apply(r.distribute).isolate(b).merge("These are the normal equations."), X.T * X)
    estimator = Chain(m.beta_hat, m).becomes(solved.result, "Solve the normal equations.")
    yield say(
        "Think of {} as a point in {} dimensions. As {} varies, the points {} fill a subspace, the column space of {}. "
        "Least squares asks for the point of that subspace which is nearest to {}: its orthogonal projection.",
        *(y, m.n, b, X * b, X, y),
    )
    yield pictures.projection(m)
    yield Theorem(say("The projection of {} onto the column space is {}, where", y, X * m.beta_hat), estimator)
    yield say("The nearest point is the foot of the perpendicular, so {} is orthogonal to every column.", y - X * b)
    yield solved
    yield Result(estimator)

    yield Heading("The right triangle")
    yield "The projection is the vector of fitted values, and the perpendicular is the vector of residuals:"
    yield Define(m.fitted, e)
    squares = (
        Chain(y.T * y, m)
        .use(y, m.fitted + e, reason=say("Definition of {}.", e))
        .apply(r.transpose, r.distribute, reason="Multiply out.")
        .apply(r.annihilate, r.drop_zeros, routine=False)
    )
    yield Theorem("The squared lengths of the fitted values and the residuals add up:", squares, name="Pythagoras")
    yield "The two vectors are orthogonal."
    yield squares
    return solved.result
