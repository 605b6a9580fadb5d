"""The three sums of squares as quadratic forms in the responses."""

from betahat.lessons.derivation import Define, Heading, Items, Result
from betahat.lessons.registry import lesson, recalled
from betahat.lessons.syllabus.hat_matrix import fitted_values
from betahat.lessons.syllabus.residuals import from_responses
from betahat.model import Expr, LinearModel, Ones, Over, Variable, blocks
from betahat.proof import evaluate
from betahat.rewrite import Chain, Dimensions, say
from betahat.rewrite import rules as r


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
            .use(vector)
            .becomes(y.T * A * A * y, say("Transpose; {} is symmetric.", A))
            .apply(r.idempotent, routine=False)
        )
    return forms


@lesson("sums-of-squares", "Sums of squares as quadratic forms", place=32, after=["residuals"])
def sums_of_squares(m: LinearModel) -> Items:
    """The total sum of squares is the explained one plus the residual one."""
    y, H, J, forms = m.y, m.hat_matrix, Ones(m.n, m.n), quadratic_forms(m)
    total, explained, residual = forms.values()
    A = Variable("A", m.n, m.n)
    yield say(
        "An expression {}, with {} symmetric, is a quadratic form in {}. Each sum of squares is one.", y.T * A * y, A, y
    )
    if m.intercept:
        yield say("Write {} for the {} matrix of ones. Then {}, so the matrix", J, Dimensions(J), _means(m))
        yield Define(m.centering)
        yield "subtracts the mean. It is idempotent, since no mean is left to subtract a second time."
    else:
        yield "Without an intercept they are taken about zero, and not about the mean."
    yield "The total sum of squares is"
    yield total
    if m.intercept:
        yield from _for_two()
    yield "The part that the regression explains is"
    yield explained
    if m.intercept:
        products = (H * J, "=", J * H, "=", J), (J * J, "=", m.n * J)
        yield say(
            "For the last step, multiply out. As {}, we have {}, and also {}.", (H * m.ones, "=", m.ones), *products
        )
    yield "The residual sum of squares is what is left."
    yield residual
    yield "For calculation it has a shorter form."
    yield (
        residual.summary("From above.")
        .unfold(m.residual_maker)
        .apply(r.distribute, r.drop_identities)
        .becomes(y.T * y - m.beta_hat.T * m.X.T * y, say("Since {}.", (y.T * H, "=", m.beta_hat.T * m.X.T)))
    )

    yield Heading("The parts add up")
    yield "The matrices of the two parts add up to that of the total."
    added = (
        Chain(m.ss_regression + m.ss_residual, m)
        .use(explained, residual.unfold(m.residual_maker), reason="From above.")
        .factor(y.T, y)
        .apply(r.collect, r.drop_identities)
        .becomes(total.result, "Rearrange.", routine=True)
        .use(total, backwards=True, reason="From above.")
    )
    yield added
    yield Result(Chain(m.ss_total, m).becomes(added.start, "From above."))
    return added.start


def _for_two() -> Items:
    """The total, entry by entry."""
    z = Variable("z", 2)
    C = LinearModel(2, 0).centering
    yield say("To see it written out, take just two responses, so that their vector {} is {}.", z, Dimensions(z))
    yield (
        Chain(z.T * C.definition * z)
        .becomes(
            blocks([[z.at(1), z.at(2)]]) * blocks(evaluate(C, {}).to_sympy().tolist()) * blocks([[z.at(1)], [z.at(2)]]),
            "Write out the entries.",
        )
        .apply(r.multiply_blocks, routine=False)
        .apply(r.distribute, r.collect)
        .becomes(Over(1, 2) * (z.at(1) - z.at(2)) ** 2, "A perfect square.")
    )
