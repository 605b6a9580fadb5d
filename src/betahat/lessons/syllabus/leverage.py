"""The diagonal of the hat matrix."""

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Heading, Result, Theorem
from betahat.lessons.syllabus.error_variance import residual_covariance
from betahat.lessons.syllabus.hat_matrix import trace
from betahat.lessons.syllabus.linear_estimators import SPHERICAL
from betahat.lessons.syllabus.ols_simple import inverse, shortcut
from betahat.lessons.topic import lesson, variant
from betahat.model import Expr, LinearModel, Over, Var, blocks
from betahat.rewrite import Chain, Topic, say
from betahat.rewrite import rules as r


def distance(m: LinearModel, chain: Chain, x: Expr) -> Chain:
    """Goes on from (1, x)(X'X)⁻¹(1, x)' for a line, to its form in the distance of x from the mean."""
    squares = shortcut(m, m.s_xx()).solved_for(m.sum(m.x(m.i) ** 2))
    return (
        chain.use(inverse(m), reason=say("The inverse, from {}.", Topic("ols-simple")))
        .apply(r.scalars_first, r.multiply_blocks, r.distribute, r.collect, reason="Multiply out.")
        .becomes(Over(1, m.n) + (x - m.x_bar()) ** 2 / m.s_xx(), say("Use {}, and complete the square.", squares))
    )


@lesson("leverage", "Leverage", place=43, after=["error-variance"], needs=SPHERICAL, spare=1)
def leverage(m: LinearModel) -> Items:
    """How much each response weighs in its own fitted value."""
    i, j, H = m.i, m.j, m.hat_matrix
    h = H.at(i, i)
    own = Chain(h, m).unfold(H).apply(r.entry_of_product)
    total = Chain(m.sum(h), m).apply(r.sum_as_trace).use(trace(m), reason=say("From {}.", Topic("hat-matrix")))
    bounds = [Chain(h, m).becomes(end, "It is at least its square.", sign) for end, sign in ((0, ">="), (1, "<="))]
    yield say(
        "Each fitted value is a linear combination of the responses, {}. The leverage of observation {} is the "
        "weight of its own response.",
        *((m.fitted.at(i), "=", m.sum(H.at(i, j) * m.y.at(j), j)), i),
    )
    yield own
    yield Theorem("Leverages lie between zero and one, and sum to the number of coefficients:", *bounds, total)
    yield "A leverage is a sum of squares, one of which is its own square."
    yield (
        Chain(h, m)
        .becomes((H * H).at(i, i), say("{} is idempotent.", H))
        .becomes(m.sum(H.at(i, j) ** 2, j), say("A row times a column; {} is symmetric.", H))
    )
    yield say("So {} is at least {}, which is true only of numbers from zero to one. For the sum,", h, h**2)
    yield total
    yield say("The average leverage is therefore {}.", m.p / m.n)

    yield Heading("The variance of a residual")
    yield say("It is on the diagonal of the covariance matrix in {}.", Topic("error-variance"))
    spread = (
        Chain(Var(m.residuals.at(i)), m)
        .apply(r.moment_of_entry)
        .use(residual_covariance(m))
        .unfold(m.residual_maker)
        .apply(r.entries)
        .merge()
    )
    yield spread
    yield Result(own, spread)
    yield "An observation with high leverage pulls the fit towards itself, so its residual has a small variance."
    yield pictures.leverage(m)
    if m.intercept and (m.k == 1 or m.k.is_Symbol):
        line = variant(m, k=1)
        x, row = line.x(j), blocks([[1, line.x(j)]])
        yield Heading("One predictor")
        yield "Leverage grows with the distance of the predictor from its mean."
        start = Chain(line.hat_matrix.at(j, j), line).becomes(
            row * (line.X.T * line.X).inv() * blocks([[1], [x]]), "Write out the row."
        )
        formula = distance(line, start, x)
        yield formula
        yield Result(formula)
    return own.result
