"""Least squares in matrices, by calculus."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.topic import lesson
from betahat.model import Differ, Expr, LinearModel, Norm, Times, Variable, Zeros, gradient
from betahat.model.views import Applied
from betahat.rewrite import Chain, Solving, say
from betahat.rewrite.rules import cancel_inverses, collect, differentiate, distribute, match_transposes, transpose


def candidate(m: LinearModel) -> Expr:
    """b, any column of coefficients."""
    return Variable("candidate", m.p, 1, m.labels)


def criterion(m: LinearModel) -> Expr:
    """S(b), the residual sum of squares at b."""
    errors = m.y - m.X * candidate(m)
    return Applied(errors.T * errors, "criterion", candidate(m))


def expansion(chain: Chain) -> Chain:
    """Goes on from a weighted or penalised sum of squares to its terms in b."""
    return chain.apply(transpose, distribute, reason="Multiply out.").apply(
        match_transposes, collect, reason="The two cross terms are scalars, and each is the transpose of the other."
    )


def stationary(slope: Chain, m: LinearModel, reason: str = "These are the normal equations.") -> Solving:
    """The gradient set to zero, with the terms in b on the left."""
    b = candidate(m)
    zero = Solving(slope.result, 0, m, unknowns=b, reason="Set the gradient to zero.")
    return zero.divide(2).isolate(b).merge(reason)


def inverted(equation: Solving, matrix: Expr) -> Solving:
    """Ab = c, and then b = A⁻¹c."""
    reason = say("Multiply on the left by {}.", matrix.inv())
    return equation.premultiply(matrix.inv()).apply(cancel_inverses).merge(reason)


@lesson("ols", "Least squares by calculus", place=20)
def ols(m: LinearModel) -> Items:
    """The sum of squares, its gradient, the normal equations and the estimator."""
    X, b, S = m.X, candidate(m), criterion(m)
    a, A, z = Variable("a", m.p), Variable("A", m.p, m.p), Variable("z", m.p)
    expanded = expansion(Chain(S, m).unfold(S))
    slope = (
        Chain(gradient(S, b), m)
        .use(expanded, reason="Use the expanded form.")
        .apply(differentiate, reason=say("By the two rules; {} is symmetric.", X.T * X))
    )
    solved = inverted(stationary(slope, m), X.T * X)
    estimator = Chain(m.beta_hat, m).becomes(solved.result, "Solve the normal equations.")

    yield say(
        "Coefficients {} leave the residuals {}. The method of least squares minimises their sum of squares,",
        *(b, m.y - X * b),
    )
    yield Define(S)
    yield Theorem(say("If {} has full column rank, {} has a unique minimum, at", X, S), estimator, name="least squares")
    yield "Expand the sum of squares."
    yield expanded
    yield say(
        "To differentiate it we need two rules: {} for a constant vector {}, and {} for a constant square matrix {}.",
        *((gradient(b.T * a, b), "=", a), a, (gradient(b.T * A * b, b), "=", (A + A.T) * b), A),
    )
    yield slope

    yield Heading("The normal equations")
    yield "At a minimum the gradient vanishes."
    yield solved

    yield Heading("Why it is a minimum")
    yield "Differentiate once more, for the Hessian matrix."
    curvature = Chain(gradient(slope.start, b.T), m).use(slope, reason="Use the gradient.").apply(differentiate)
    yield curvature
    nonzero = Differ(z, Zeros(m.p))
    yield say("It is positive definite. Indeed, for any {},", nonzero)
    yield (
        Chain(Times(z.T, curvature.result, z), m, [nonzero])
        .becomes(2 * Norm(X * z) ** 2, "An inner product of a vector with itself is its squared length.")
        .becomes(0, say("The columns of {} are independent, so {} is not zero.", X, X * z), ">")
    )
    yield say("So {} is strictly convex, and its one stationary point is its global minimum.", S)
    yield Result(estimator)
    return solved.result
