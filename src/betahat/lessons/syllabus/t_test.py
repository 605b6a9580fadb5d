"""The t statistic: a standard normal variable over the root of an independent χ² one."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import NORMAL
from betahat.lessons.syllabus.quadratic_forms import FROM_THE_FORMS, independent, law
from betahat.lessons.topic import lesson
from betahat.model import ChiSquare, Expr, LinearModel, Normal, StudentT, replace, sqrt, written
from betahat.model.views import Applied
from betahat.rewrite import Chain, Topic, normal, say
from betahat.typeset.printing.symbols import SLOPE


def slope(m: LinearModel) -> tuple[Expr, Expr, Expr]:
    """An estimate, its coefficient and its standard error: of the first slope of a fixed number, or else of slope j."""
    j = 1 if m.k.is_Integer else SLOPE
    estimate = m.estimate(j)
    return estimate, m.coefficient(j), Applied(sqrt(m.s_squared * _diagonal(m, estimate)), "se", estimate)


def _diagonal(m: LinearModel, estimate: Expr) -> Expr:
    return (m.X.T * m.X).inv().at(estimate.row, estimate.row)


@lesson("t-test", "The t statistic", place=52, after=["variance", "quadratic-forms"], needs=NORMAL, spare=1)
def t_test(m: LinearModel) -> Items:
    """An estimate minus its coefficient, over its standard error, has a t distribution."""
    (estimate, coefficient, se), variance, spare = slope(m), m.sigma**2, written(m.n - m.p)
    error = estimate - coefficient
    z = m.named("z", error / sqrt(variance * _diagonal(m, estimate)))
    w = m.named("V", m.ss_residual / variance)
    student = law(error / se, StudentT(spare), "The definition of t.", m)

    yield say(
        "Is an estimate further from a supposed value than chance would put it? Its standard deviation depends on the "
        "unknown {}. Substituting {} for it gives the standard error,",
        *(variance, m.s_squared),
    )
    yield Define(se)
    yield Theorem(
        "An estimate minus its coefficient, divided by its standard error, has Student's t distribution:", student
    )
    yield (
        "By definition, that is the distribution of a standard normal variable over the root of an independent "
        "chi-squared one that has been divided by its degrees of freedom. The two variables will be"
    )
    yield Define(z, w)
    yield say("The first is standard normal. The estimator has the variance found in {}, so", Topic("variance"))
    yield normal(m.beta_hat, m)
    yield law(z, Normal(0, 1), "Standardise one entry.", m)
    yield (
        "The second is chi-squared. It depends only on the residuals, and the first only on the estimates, so the two "
        "are independent."
    )
    yield law(w, ChiSquare(spare), FROM_THE_FORMS, m)
    yield independent(z, w, FROM_THE_FORMS, m)
    yield say("Neither can be computed without {}, but it cancels from their ratio.", m.sigma)
    yield (
        Chain(z / sqrt(w / spare), m)
        .becomes(z.definition / sqrt(m.s_squared / variance), say("Definitions of {}, {} and {}.", z, w, m.s_squared))
        .becomes(student.lhs, say("Cancel {}.", m.sigma))
    )
    yield Result(student)
    yield say(
        "To test a value of {}, put it in the numerator, and reject it if the ratio lies far out in either tail. "
        "Software prints the ratio for the value zero, {}.",
        *(coefficient, estimate / se),
    )
    return replace(error / se.meaning, {SLOPE: m.j})
