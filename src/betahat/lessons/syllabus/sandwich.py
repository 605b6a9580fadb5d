"""The variance of ordinary least squares when the error variances differ and are unknown."""

from betahat.lessons.derivation import Items
from betahat.lessons.items import Assume, Cited, Define, Result, Theorem
from betahat.lessons.syllabus.linear_estimators import error_covariance
from betahat.lessons.syllabus.variance import covariance_matrix
from betahat.lessons.topic import lesson
from betahat.model import Assumption, E, LinearModel, Var, Zeros
from betahat.rewrite import Topic, say
from betahat.rewrite import rules as r
from betahat.rewrite.matching import put

NEEDS = {"errors": "heteroskedastic", "regressors": "fixed"}
_REGULAR = [
    Assumption(name="independent-errors", words="the errors are independent with bounded fourth moments"),
    Assumption(name="small-leverages", words="every leverage tends to zero as the sample grows"),
]


@lesson("sandwich", "The sandwich variance", place=72, after=["variance"], needs=NEEDS)
def sandwich(m: LinearModel) -> Items:
    """The variance of least squares under heteroskedasticity, and its robust estimate."""
    yield "Let the errors be uncorrelated, each with an unknown variance of its own. Assume"
    yield Assume(error_covariance(m))
    yield say(
        "Least squares is still unbiased, {}, but its usual standard errors are wrong.", (E(m.beta_hat), "=", m.beta)
    )
    spread = covariance_matrix(m).apply(r.product_as_sum, at=m.X.T * m.covariance * m.X)
    yield Theorem("Under heteroskedasticity, the covariance matrix of the least-squares estimator is", spread)
    yield say("Proceed as in {}, except that the middle factor no longer cancels.", Topic("variance"))
    yield spread
    yield Result(spread)
    yield (
        "No single error variance can be estimated from its one observation, but the sum in the middle of the "
        "sandwich can. Replace each variance by the squared residual:"
    )
    estimate = m.named("V_hat", put(spread.result, m.variances.at(m.i), m.residuals.at(m.i) ** 2))
    yield Define(estimate)
    yield Cited(
        say(
            "As the sample grows, {} estimates {} consistently (Eicker, Huber and White). The square roots of its "
            "diagonal entries are the robust standard errors.",
            *(estimate, Var(m.beta_hat)),
        ),
        hypotheses=[(E(m.epsilon), "=", Zeros(m.n))],
        provided=_REGULAR,
    )
    return spread.result
