"""Least squares in matrices, by calculus."""

from betahat.lessons.derivation import Heading, Items, Result
from betahat.lessons.registry import lesson
from betahat.model import Differ, Expr, LinearModel, Norm, Times, Variable, Zeros, gradient
from betahat.model.views import Applied
from betahat.rewrite import Chain, Solving, say
from betahat.rewrite.rules import cancel_inverses, collect, differentiate, distribute, match_transposes, transpose


def candidate(m: LinearModel) -> Expr:
    """b, any column of coefficients."""
    return Variable("candidate", m.p, 1, m.labels)


def criterion(m: LinearModel) -> Expr:
    """S(b), the sum of squares that b leaves."""
    errors = m.y - m.X * candidate(m)
    return Applied(errors.T * errors, "criterion", candidate(m))


@lesson("ols", "Least squares by calculus", place=20)
def ols(m: LinearModel) -> Items:
    """The sum of squares, its gradient, the normal equations and the estimator."""
    X, b, S = m.X, candidate(m), criterion(m)
    a, A, z = Variable("a", m.p), Variable("A", m.p, m.p), Variable("z", m.p)

    yield say(
        "Coefficients {} miss the responses by {}. Least squares chooses those with the smallest sum of squares, {}.",
        *(b, m.y - X * b, S),
    )
    expanded = Chain(S, m).unfold(S).apply(transpose).apply(distribute).apply(match_transposes).apply(collect)
    yield expanded

    yield say(
        "To differentiate it we need two rules: {} for a constant column {}, and {} for a constant square matrix {}.",
        *((gradient(b.T * a, b), "=", a), a, (gradient(b.T * A * b, b), "=", (A + A.T) * b), A),
    )
    slope = (
        Chain(gradient(S, b), m)
        .use(expanded, reason="Use the expanded form.")
        .apply(differentiate, reason=say("By the two rules; {} is symmetric.", X.T * X))
    )
    yield slope

    yield Heading("The normal equations")
    yield "At a minimum the gradient vanishes."
    normal = Solving(slope.result, 0, m, unknowns=b, reason="Set the gradient to zero.").divide(2)
    solved = (
        normal.isolate(b, reason="These are the normal equations.")
        .premultiply((X.T * X).inv())
        .apply(cancel_inverses, routine=False)
    )
    yield solved
    yield "This one solution is the least-squares estimator."
    yield Result(Chain(m.beta_hat, m).becomes(solved.result, "Solve the normal equations."))

    yield Heading("Why it is a minimum")
    yield "Differentiate once more, for the matrix of second derivatives."
    curvature = Chain(gradient(slope.start, b.T), m).use(slope, reason="Use the gradient.").apply(differentiate)
    yield curvature
    nonzero = Differ(z, Zeros(m.p))
    yield say("It is positive definite. Indeed, for any {},", nonzero)
    yield (
        Chain(Times(z.T, curvature.result, z), m, [nonzero])
        .becomes(2 * Norm(X * z) ** 2, "An inner product of a vector with itself is its squared length.")
        .becomes(0, say("The columns of {} are independent, so {} is not zero.", X, X * z), ">")
    )
    yield say("So {} is strictly convex, and its one stationary point {} is its global minimum.", S, m.beta_hat)
    return solved.result
