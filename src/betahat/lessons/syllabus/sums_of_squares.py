"""The partition of the total sum of squares, and its three terms as quadratic forms in the responses."""

from betahat import pictures
from betahat.lessons.derivation import Items
from betahat.lessons.items import Define, Heading, Result, Theorem
from betahat.lessons.syllabus.hat_matrix import fitted_values
from betahat.lessons.syllabus.residuals import from_responses
from betahat.lessons.topic import lesson, recalled
from betahat.model import Expr, LinearModel, Ones, Over, Plus, Variable, blocks
from betahat.proof import evaluate
from betahat.rewrite import Chain, Dimensions, Topic, say
from betahat.rewrite import rules as r
from betahat.rewrite.words import listed


def _means(m: LinearModel) -> tuple[Expr, str, Expr]:
    """The mean of y in every entry, as a matrix times y."""
    return m.y_bar * m.ones, "=", Over(1, m.n) * Ones(m.n, m.n) * m.y


@recalled
def quadratic_forms(m: LinearModel) -> dict[Expr, Chain]:
    """The total, explained and residual sums of squares, each from its definition to y'Ay."""
    y = m.y
    vectors = {m.ss_residual: from_responses(m)}
    if m.intercept:
        centred = Chain(y - m.y_bar * m.ones, m).use(_means(m)).factor(right=y).fold(m.centering)
        explained = Chain(m.fitted - m.y_bar * m.ones, m).use(fitted_values(m), _means(m)).factor(right=y)
        vectors = {m.ss_total: centred, m.ss_regression: explained, **vectors}
    else:
        vectors = {m.ss_regression: fitted_values(m), **vectors}
    forms = {m.ss_total: Chain(m.ss_total, m).unfold(m.ss_total)}
    for name, vector in vectors.items():
        A = vector.result.args[0]
        forms[name] = (
            Chain(name, m)
            .unfold(name)
            .becomes(y.T * A * A * y, say("Since {}, and the matrix is symmetric.", vector.statement))
            .apply(r.idempotent, routine=False)
        )
    return forms


@lesson("sums-of-squares", "Sums of squares", place=32, after=["residuals"])
def sums_of_squares(m: LinearModel) -> Items:
    """The total sum of squares is the explained one plus the residual one."""
    total, explained, residual, e = m.ss_total, m.ss_regression, m.ss_residual, m.residuals
    part = m.fitted - m.y_bar * m.ones if m.intercept else m.fitted
    orthogonal = listed([(vector.T * e, "=", 0) for vector in (m.fitted, *[m.ones] * m.intercept)])
    partition = (
        Chain(total, m)
        .becomes(Plus(part, e).T * Plus(part, e), say("Since {}.", (m.y, "=", m.fitted + e)))
        .becomes(part.T * part + 2 * part.T * e + e.T * e, "Multiply out.", routine=True)
        .becomes(part.T * part + e.T * e, say("Since {}.", orthogonal))
        .becomes(explained + residual, say("Definitions of {} and {}.", explained, residual))
    )
    about = "about their mean" if m.intercept else "about zero, as the model has no intercept"
    yield f"The total sum of squares measures the variation of the responses {about}."
    yield Define(total)
    yield "The regression sum of squares does the same for the fitted values, and the third is that of the residuals:"
    yield Define(explained, residual)
    yield Theorem("The total variation is the sum of the explained and the unexplained:", partition)
    yield say(
        "Split each response into its fitted value and its residual. By {}, the cross term is zero.", Topic("residuals")
    )
    yield partition
    yield Result(partition)
    if m.intercept:
        yield pictures.sum_of_squares(m)
    yield Heading("As quadratic forms")
    yield from _as_quadratic_forms(m)
    return partition.result


def _as_quadratic_forms(m: LinearModel) -> Items:
    y, H, J, A = m.y, m.hat_matrix, Ones(m.n, m.n), Variable("A", m.n, m.n)
    total, explained, residual = quadratic_forms(m).values()
    yield say("An expression {}, with {} symmetric, is a quadratic form in {}.", y.T * A * y, A, y)
    if m.intercept:
        yield say("Write {} for the {} matrix of ones. Then {}, so the centring matrix", J, Dimensions(J), _means(m))
        yield Define(m.centering)
        yield "subtracts the mean. It is idempotent, since a centred vector has mean zero."
    yield Theorem("Each sum of squares is a quadratic form with an idempotent matrix:", total, explained, residual)
    if m.intercept:
        B, mean = explained.result.args[1], Over(1, m.n) * J
        yield say(
            "As {}, we have {}, and also {}. So",
            (H * m.ones, "=", m.ones),
            (H * J, "=", J * H, "=", J),
            (J * J, "=", m.n * J),
        )
        yield (
            Chain(B * B, m)
            .becomes(H * H - Over(1, m.n) * H * J - mean * H + Over(1, m.n**2) * J * J, "Multiply out.")
            .becomes(B, say("{} is idempotent, and the last two terms cancel.", H))
        )
    yield "Each sum of squares is the squared length of a projection of the responses."
    yield from (total, explained, residual) if m.intercept else (explained, residual)
    yield "For computation, the residual sum of squares has a shorter form."
    yield (
        Chain(m.ss_residual, m)
        .becomes(y.T * y - y.T * H * y, "Multiply out the quadratic form.")
        .becomes(y.T * y - m.beta_hat.T * m.X.T * y, say("Since {}.", (y.T * H, "=", m.beta_hat.T * m.X.T)))
    )
    if m.intercept:
        yield from _for_two()


def _for_two() -> Items:
    """The total, entry by entry."""
    z = Variable("z", 2)
    C = LinearModel(2, 0).centering
    yield say("To see the total written out, take just two responses, so that their vector {} is {}.", z, Dimensions(z))
    yield (
        Chain(z.T * C.definition * z)
        .becomes(
            blocks([[z.at(1), z.at(2)]]) * blocks(evaluate(C, {}).to_sympy().tolist()) * blocks([[z.at(1)], [z.at(2)]]),
            "Write out the entries.",
        )
        .apply(r.multiply_blocks, routine=False)
        .apply(r.distribute, r.collect)
        .merge("Multiply out.")
        .becomes(Over(1, 2) * (z.at(1) - z.at(2)) ** 2, "A perfect square.")
    )
