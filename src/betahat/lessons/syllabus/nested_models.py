"""The F test of a reduced model within the full one, by the difference of two projections."""

import sympy as sp

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Define, Heading, Result, Theorem
from betahat.lessons.syllabus.f_test import UNDER_THE_HYPOTHESIS, f_ratio, two_forms
from betahat.lessons.syllabus.linear_estimators import NORMAL
from betahat.lessons.syllabus.quadratic_forms import RANK
from betahat.lessons.topic import lesson
from betahat.model import Assumption, Equal, Expr, LinearModel, PositiveDefinite, Trace, Variable, written
from betahat.rewrite import Chain, Dimensions, Topic, say
from betahat.rewrite import rules as r

_REDUCED = sp.Symbol("R")


@lesson("nested-f", "Comparing nested models", place=56, after=["f-test"], needs=NORMAL, spare=1, columns=2)
def nested_f(m: LinearModel) -> Items:
    """Whether further predictors lower the residual sum of squares by more than chance would."""
    y, H, q = m.y, m.hat_matrix, RANK if m.p != 2 else written(1)
    kept, gamma = Variable("X_R", m.n, m.p - q), Variable("gamma", m.p - q)
    hat = m.named("hat_matrix", kept * (kept.T * kept).inv() * kept.T, _REDUCED)
    reduced = m.named("ss_residual", y.T * (m.identity - hat) * y, _REDUCED)
    nested: list[Assumption] = [PositiveDefinite(kept.T * kept), Equal(H * kept, kept)]
    null, extra = Equal(m.X * m.beta, kept * gamma), reduced - m.ss_residual
    statistic = f_ratio(extra, q, m, [*nested, null])

    yield say(
        "More predictors always fit at least as well. Do they fit better than they would by chance? Drop {} of the "
        "columns of {}, to leave the fixed {} matrix {} of a reduced model. All that we need of it is that its "
        "columns are independent, and lie in the column space of {}:",
        *(q, m.X, Dimensions(kept), kept, m.X),
    )
    yield Assume(*nested)
    yield "The reduced model has its own hat matrix and residual sum of squares."
    yield Define(hat, reduced)
    yield say("The null hypothesis is that it is enough: for some {} vector {},", Dimensions(gamma), gamma)
    yield Assume(null)
    yield Theorem(
        "Under the null hypothesis, the extra sum of squares per column, over the residual mean square of the full "
        "model, has an F distribution:",
        statistic,
    )
    yield "The extra sum of squares is a quadratic form. The mean lies in both column spaces, so it drops out."
    yield (
        Chain(extra, m, [*nested, null])
        .becomes(reduced.definition - y.T * (m.identity - H) * y, say("As in {}.", Topic("sums-of-squares")))
        .becomes(y.T * (H - hat) * y, "Collect the terms.")
        .use(y, null.rhs + m.epsilon, reason=UNDER_THE_HYPOTHESIS)
        .becomes(m.epsilon.T * (H - hat) * m.epsilon, say("Both hat matrices leave {} as it is.", kept))
    )
    yield from _difference(m, hat, nested)
    yield from two_forms(extra, q, m, nested, null)
    yield Result(statistic)

    yield Heading("From the coefficients of determination")
    share = m.named("r_squared", 1 - reduced / m.ss_total, _REDUCED)
    yield "The two fits have the same responses, so we can measure both against the same total."
    yield Define(m.r_squared, share)
    ratio = ((m.r_squared - share) / q) / ((1 - m.r_squared) / written(m.n - m.p))
    yield Chain(statistic.lhs, m, nested).becomes(ratio, say("Divide numerator and denominator by {}.", m.ss_total))
    return statistic.lhs


def _difference(m: LinearModel, hat: Expr, nested: list[Assumption]) -> Items:
    """That H − H_R is a projection, its trace, and that it is orthogonal to M."""
    H, M = m.hat_matrix, m.residual_maker
    A = H - hat
    yield "A difference of projections is seldom a projection. This one is, because one space lies within the other:"
    yield Chain(H * hat, m, nested).unfold(hat).apply(r.assumed).fold(hat)
    yield say("Transposing gives {} too. So the symmetric matrix {} is idempotent.", (hat * H, "=", hat), A)
    yield (
        Chain(A * A, m, nested)
        .apply(r.distribute, routine=False)
        .apply(
            r.idempotent, r.annihilate, reason=say("Each is idempotent, and their product is {}.", hat), routine=False
        )
        .apply(r.collect)
    )
    yield say("The trace of a hat matrix counts its columns, and both hat matrices are orthogonal to {}.", M)
    yield (
        Chain(Trace(A), m, nested)
        .apply(r.split_trace)
        .work_out(Trace(H), Trace(hat), reason="Count the columns.")
        .apply(r.distribute, r.collect, reason="Simplify.")
    )
    yield Chain(M * A, m, nested).apply(
        r.annihilate, reason=say("Both column spaces lie in that of {}.", m.X), routine=False
    )
