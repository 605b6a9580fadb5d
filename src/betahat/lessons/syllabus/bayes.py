"""A normal prior for the coefficients, and its posterior."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import NORMAL, normality
from betahat.lessons.topic import lesson
from betahat.model import Exp, Independent, LinearModel, Normal, PositiveDefinite, Random, Variable, Zeros
from betahat.model.terms import identity
from betahat.model.views import Applied
from betahat.rewrite import Chain, Step, Topic, Words, say


@lesson("bayes", "Bayesian regression", place=77, after=["ridge", "likelihood"], needs=NORMAL)
def bayes(m: LinearModel) -> Items:
    """With a normal prior the posterior is normal, and its mean lies between the prior's and least squares."""
    X, y, beta, variance = m.X, m.y, m.beta, m.sigma**2
    m0, V0 = Variable("m_0", m.p), Variable("V_0", m.p, m.p)
    proper = PositiveDefinite(V0)
    _, *moments, normal = Random(beta, m0, V0, normal=True).assumptions
    independent = Independent(beta, m.epsilon)
    V1 = m.named("V_1", (X.T * X / variance + V0.inv()).inv())
    m1 = m.named("m_1", V1 * (X.T * y / variance + V0.inv() * m0))
    q = Applied((y - X * beta).T * (y - X * beta) / variance + (beta - m0).T * V0.inv() * (beta - m0), "q", beta)

    yield say(
        "A Bayesian describes what is known of {} by a distribution: the prior before seeing the data, and the "
        "posterior after. Take a normal prior, and let {} be known:",
        *(beta, variance),
    )
    yield Assume(*moments, proper)
    yield Assume(normal, independent, *normality(m).assumptions)
    yield Cited("The posterior density is proportional to the likelihood times the prior density (Bayes' rule).")
    yield "The inverse of a variance is a precision. We shall see that precisions add, and that each weights its mean:"
    yield Define(V1, m1)
    prior = (*m.assumptions, *moments, normal, independent, proper)
    yield Theorem(
        say("Given {}, the coefficients are normal with mean {} and covariance matrix {}. That is,", y, m1, V1),
        Step(beta - m1, "~", Normal(Zeros(m.p), V1), Words("By Bayes' rule."), prior),
        Step(beta - m1, "independent", y, Words("By Bayes' rule."), prior),
    )
    yield say(
        "Both densities are normal, so as a function of {} their product is a multiple of {}.", beta, Exp(-(q / 2))
    )
    rest = m.named("c", y.T * y / variance + m0.T * V0.inv() * m0)
    yield (
        Chain(q, m, [proper])
        .unfold(q, reason="Add the two exponents.")
        .becomes(
            beta.T * V1.definition.base * beta - 2 * beta.T * m1.definition.args[-1] + rest,
            say("Multiply out, and write {}.", (rest, "=", rest.definition)),
        )
        .becomes(beta.T * V1.inv() * beta - 2 * beta.T * V1.inv() * m1 + rest, say("Definitions of {} and {}.", V1, m1))
        .becomes((beta - m1).T * V1.inv() * (beta - m1) - m1.T * V1.inv() * m1 + rest, "Complete the square.")
    )
    yield say("Only the first term holds {}, and it is the exponent of the normal density in the theorem.", beta)
    yield Result(Chain(m1, m, [proper]).unfold(m1, V1))

    yield Heading("Between the prior and the data")
    W = m.named("W", V1 * X.T * X / variance)
    yield "The posterior mean is a weighted average. The weight of the data is their share of the precision:"
    yield Define(W)
    average = (
        Chain(m1, m, [proper])
        .becomes(W * m.beta_hat + V1 * V0.inv() * m0, say("Since {}.", (X.T * y, "=", X.T * X * m.beta_hat)))
        .becomes(W * m.beta_hat + (identity(m.p) - W) * m0, "The two shares add up to the identity.")
    )
    yield average
    tau = sp.Symbol("tau", positive=True)
    spherical = tau**2 * identity(m.p)
    yield say(
        "A vague prior, or a large sample, leaves least squares. A prior with mean zero and covariance matrix {} gives "
        "the estimator of {}, with the penalty {}:",
        *(spherical, Topic("ridge"), variance / tau**2),
    )
    yield Chain((X.T * X / variance + identity(m.p) / tau**2).inv() * (X.T * y / variance), m).becomes(
        (X.T * X + variance / tau**2 * identity(m.p)).inv() * X.T * y, say("Multiply both factors by {}.", variance)
    )
    return m1.definition
