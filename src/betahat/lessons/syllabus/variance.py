"""The covariance matrix of the estimator, and its entries for a line."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Heading, Result, Theorem
from betahat.lessons.syllabus.ols_simple import in_sums, inverse, shortcut
from betahat.lessons.syllabus.unbiasedness import conditioning, sampling_error
from betahat.lessons.topic import has_own_covariance, lesson, recalled, variant
from betahat.model import Cov, Expr, LinearModel, Var
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


@recalled
def covariance_matrix(m: LinearModel) -> Chain:
    return (
        Chain(Var(m.beta_hat, conditioning(m)), m)
        .use(sampling_error(m))
        .apply(r.drop_constants)
        .apply(r.variance_of_linear)
        .apply(r.known_moments, r.scalars_first, r.drop_identities)
        .apply(r.cancel_inverses, routine=False)
    )


@lesson("variance", "The variance of the estimator", place=41, after=["unbiasedness", "ols-simple"])
def variance(m: LinearModel) -> Items:
    """The covariance matrix of the estimator, with the formulas for a slope and an intercept."""
    whole = covariance_matrix(m)
    errors = Var(m.epsilon, conditioning(m)), "=", m.covariance
    yield Theorem(say("If {}, the covariance matrix of the least-squares estimator is", errors), whole)
    yield say("As in {}, the sampling error is a linear function of the errors.", Topic("unbiasedness"))
    yield whole
    yield Result(whole)
    opening = say("Given {}, the", m.X) if conditioning(m) else "The"
    yield say("{} diagonal entries are the variances of the estimates, and the others are their covariances.", opening)
    if m.errors in ("spherical", "normal") and not has_own_covariance(m) and (m.k == 1 or m.k.is_Symbol):
        yield Heading("One predictor")
        yield from (_line if m.intercept else _origin)(variant(m, k=1))
    return whole.result


def _line(m: LinearModel) -> Items:
    given, intercept, slope = conditioning(m), m.estimate(0), m.estimate(1)
    whole = covariance_matrix(m).summary("From above.").use(inverse(m)).apply(r.scale_blocks)
    whole = whole.merge(say("The inverse, from {}.", Topic("ols-simple")))

    def entry(moment: Expr) -> Chain:
        return Chain(moment, m).apply(r.moment_of_entry).use(whole).apply(r.entries).summary("Read off the entry.")

    squares = shortcut(m, m.s_xx()).solved_for(m.sum(m.x(m.i) ** 2))
    of_intercept = entry(Var(intercept, given)).use(squares).apply(r.split_fraction)
    moments = entry(Var(slope, given)), of_intercept, entry(Cov(intercept, slope, given))
    yield say(
        "In simple regression the entries can be written out, in terms of {}.", (m.s_xx(), "=", m.s_xx().definition)
    )
    yield whole
    yield "The variance of the intercept is usually written in centred sums too."
    yield of_intercept
    yield Result(*moments)
    yield "The more the predictor is spread out, the more precise the slope."


def _origin(m: LinearModel) -> Items:
    yield say("For a line through the origin, {} is a single sum.", m.X.T * m.X)
    yield covariance_matrix(m).summary("From above.").use(in_sums(m, m.X.T * m.X)).apply(r.as_fraction)
