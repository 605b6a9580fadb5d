"""What the topics on limits share: the random sample, the limit of an average, and Slutsky's theorem."""

from betahat.model import IID, Assumption, Distribution, E, Equal, Expr, LinearModel, Normal, Over, Zeros, sqrt, times
from betahat.rewrite import Chain
from betahat.rewrite import rules as r
from betahat.rewrite.matching import put

# A limit needs an n that can grow, and nothing that the model says of the errors. A generic k covers every fixed one,
# for which the core seldom finds a population.
GROWING = {"n": None, "k": None, "errors": "spherical", "regressors": "endogenous"}
VARIANCES = Assumption(name="finite-variances", words="every variable has a finite variance")
FOURTH_MOMENTS = Assumption(name="fourth-moments", words="every variable has a finite fourth moment")


def random_sample(*variables: Expr) -> list[Assumption]:
    """One assumption to the reader, so any of these shows them all."""
    return [IID(one, name="random-sample", words="the observations are a random sample") for one in variables]


def exogeneity(m: LinearModel, row: Expr) -> Equal:
    return Equal(E(m.epsilon.at(m.i) * row), Zeros(row.rows))


def _as_sum(m: LinearModel, product: Expr, divisor: Expr) -> Chain:
    total = Chain(product, m).apply(r.product_as_sum).result
    return Chain(Over(product, divisor), m).becomes(Over(1, divisor) * total, "One term for each observation.")


def large_numbers(m: LinearModel, product: Expr, sample: list[Assumption], *names: Expr) -> Chain:
    """The limit of a product such as X'X, over n; by its name, if it is one of these."""
    chain = _as_sum(m, product, m.n).assuming(*sample)
    mean = E(chain.result.args[-1].body)
    return chain.tends_to(next((name for name in names if name.definition == mean), mean), "Law of large numbers.")


def central_limit(m: LinearModel, product: Expr, given: list[Assumption], variance: Expr) -> Chain:
    """The limit law of a product such as X'ε, over √n."""
    chain = _as_sum(m, product, sqrt(m.n)).assuming(*given)
    return chain.tends_to(Normal(Zeros(variance.rows), variance), "Central limit theorem.")


def slutsky(chain: Chain, *limits: Chain, reason: str = "Slutsky's theorem.") -> Chain:
    """Puts its limit for each part. One that tends to a centred normal law comes last, here and in the line."""
    line = chain.result
    for one in limits:
        chain, limit = chain.assuming(*one.known.extra), one.result
        if isinstance(limit, Distribution):
            A = times(*line.args[:-1])
            variance = Chain(A * limit.parameters[1] * A.T, chain.model).apply(r.transpose).result
            return chain.tends_to(Normal(Zeros(A.rows), variance), reason)
        line = put(line, one.start, limit)
    return chain.tends_to(line, reason)


def vanishing(chain: Chain, exogenous: Equal) -> Chain:
    """Goes on from a limit whose last term has the mean of the errors times the exogenous variables."""
    return chain.assuming(exogenous).use(exogenous).apply(r.drop_zeros).merge("By exogeneity.")
