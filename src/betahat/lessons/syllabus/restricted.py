"""Least squares under linear restrictions: the estimator, what it costs in fit, and what it gains in variance."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.f_test import Hypothesis
from betahat.lessons.syllabus.linear_estimators import SPHERICAL
from betahat.lessons.syllabus.ols import candidate, criterion, expansion, inverted, stationary
from betahat.lessons.syllabus.quadratic_forms import RANK
from betahat.lessons.topic import lesson
from betahat.model import E, Equal, Expr, Eye, LinearModel, Norm, Regression, Var, Variable, Zeros, gradient
from betahat.rewrite import Chain, Dimensions, Solving, Topic, say
from betahat.rewrite import rules as r


@lesson("restricted", "Restricted least squares", place=55, after=["variance", "f-test"], needs=SPHERICAL, columns=2)
def restricted(m: LinearModel) -> Items:
    """The best fit that obeys linear restrictions, and the price of imposing them."""
    null = Hypothesis(m)
    fit = Regression(m.y, m.X, restrictions=(null.R, null.r), label="R", intercept=m.intercept, labels=m.labels)
    errors = m.y - m.X * fit.beta_hat
    left = m.named("ss_residual", errors.T * errors, *fit.beta_hat.indices)
    yield from null.introduced("Theory may tie coefficients together, as when they must add up to one.")
    estimator = yield from _lagrange(m, null, fit.beta_hat)
    yield from _is_least(m, null, fit.beta_hat, left)
    yield Result(estimator)
    yield "If the unrestricted estimates happen to meet the restrictions, they are left as they are."
    yield Heading("The loss of fit")
    yield from _loss(m, null, estimator, left)
    yield Heading("Bias and variance")
    yield from _moments(m, null, estimator)
    return estimator.result


def _lagrange(m: LinearModel, null: Hypothesis, estimate: Expr) -> Items:
    X, R, b, S, facts = m.X, null.R, candidate(m), criterion(m), [null.full_rank]
    multiplier, inverse = Variable("lambda", RANK), (X.T * X).inv()
    slope = (
        expansion(Chain(gradient(S + 2 * multiplier.T * (R * b - null.r), b), m).unfold(S))
        .apply(r.differentiate)
        .summary(say("As in {}, with one more term.", Topic("ols")))
    )
    zero = (
        stationary(slope, m, "Divide by 2, and rearrange.")
        .premultiply(inverse)
        .apply(r.distribute, r.cancel_inverses)
        .fold(m.beta_hat)
        .merge()
        .merge(say("Multiply on the left by {}.", inverse))
    )
    feasible = Solving(R * zero.result, null.r, m, facts, unknowns=multiplier, reason="The restrictions must hold.")
    feasible = inverted(
        feasible.apply(r.distribute).isolate(multiplier).merge("Multiply out, and rearrange."), null.spread
    )
    solution = Chain(zero.result).use(feasible).result
    estimator = Chain(estimate, m, facts).becomes(solution, "Substitute the multipliers.")
    yield Theorem(
        say(
            "Among the coefficients that meet the restrictions {}, the sum of squares is least at", Equal(R * b, null.r)
        ),
        estimator,
    )
    yield say(
        "To the sum of squares {}, add a Lagrange multiplier for each restriction, in a {} vector {}.",
        *(S, Dimensions(multiplier), multiplier),
    )
    yield from (slope, zero)
    yield say("That is the unrestricted estimator with a correction. The restrictions determine {}.", multiplier)
    yield feasible
    return estimator


def _is_least(m: LinearModel, null: Hypothesis, estimate: Expr, left: Expr) -> Items:
    X, a = m.X, Variable("a", m.p)
    errors, allowed = m.y - X * estimate, Equal(null.R * a, Zeros(RANK))
    yield "Substituting this gives the formula. Its residual sum of squares is"
    yield Define(left)
    yield say("To see that this is the least, move by any {} vector {} that keeps the restrictions:", Dimensions(a), a)
    yield Assume(allowed)
    yield (
        Chain(Norm(m.y - X * (estimate + a)) ** 2, m, [null.full_rank, allowed])
        .becomes(left - 2 * a.T * X.T * errors + Norm(X * a) ** 2, "Expand the square.")
        .becomes(
            left + Norm(X * a) ** 2, say("By the gradient, {} is {} times the multipliers.", X.T * errors, null.R.T)
        )
        .becomes(left, "A squared length is not negative.", ">=")
    )


def _loss(m: LinearModel, null: Hypothesis, estimator: Chain, left: Expr) -> Items:
    X, e, shift = m.X, m.residuals, m.beta_hat - estimator.start
    loss = (
        Chain(left, m, [null.full_rank])
        .becomes(Norm(e + X * shift) ** 2, say("Add and subtract {}.", X * m.beta_hat))
        .becomes(m.ss_residual + shift.T * X.T * X * shift, say("Since {}.", (X.T * e, "=", Zeros(m.p))))
        .becomes(m.ss_residual + null.sum_of_squares.definition, "Substitute the correction, and cancel the inverses.")
    )
    yield Theorem("The residual sum of squares rises by a quadratic form in the departure from the restrictions:", loss)
    yield "The restricted residuals are the unrestricted ones plus a vector that is orthogonal to them."
    yield loss
    yield Result(loss)
    yield say(
        "The rise is the sum of squares that {} tests. So that test can be made by fitting the model twice.",
        Topic("f-test"),
    )


def _moments(m: LinearModel, null: Hypothesis, estimator: Chain) -> Items:
    R, inverse, facts = null.R, (m.X.T * m.X).inv(), [null.full_rank]
    A = m.named("A", inverse * R.T * null.spread.inv())
    short, keeps = estimator.fold(A), Eye(m.p) - A * R
    yield say("The restricted estimator is linear in {}. It is {}, where", m.beta_hat, short.result)
    yield Define(A)
    yield "So it is unbiased if the restrictions are true, and only then."
    yield (
        Chain(E(estimator.start), m, facts)
        .use(short, reason="From above.")
        .becomes(m.beta - A * (R * m.beta - null.r), say("Since {}.", (E(m.beta_hat), "=", m.beta)))
    )
    yield "True or false, they reduce its variance."
    spread = (
        Chain(Var(estimator.start), m, facts)
        .becomes(keeps * Var(m.beta_hat) * keeps.T, r.variance_of_linear.reason)
        .becomes(m.sigma**2 * keeps * inverse * keeps.T, say("From {}.", Topic("variance")))
        .becomes(
            Var(m.beta_hat) - m.sigma**2 * A * null.spread * A.T,
            "Multiply out; the last three terms differ only in sign.",
        )
    )
    yield spread
    yield Result(spread)
    yield (
        "What is subtracted is positive semidefinite. Imposing a restriction that is nearly true trades a little bias "
        "for less variance."
    )
